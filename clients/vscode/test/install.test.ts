/**
 * The first run, with no server on PATH. The bundled uv installs the real wheel, with its libraries
 * from the package index and Python from a local mirror.
 */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { after } from "node:test";
import { CodeServer, findExecutable, waitUntil } from "./code-server.ts";
import { BROKEN_C, BROKEN_PYTHON, FIXED_C, FIXED_PYTHON } from "./programs.ts";
import { createPythonArchive, PythonMirror } from "./python-mirror.ts";
import { createSequentialTest } from "./sequential-test.ts";
import type { Workbench } from "./workbench.ts";

const INSTALL_TIMEOUT_MS = 600_000;
const STORAGE = "data/User/globalStorage/unstuck.unstuck";
const codeServer = new CodeServer();
const mirror = new PythonMirror();
after(() => mirror[Symbol.dispose]());

const test = createSequentialTest(codeServer, async () => {
  codeServer.writeFile("course/apples.c", BROKEN_C);
  codeServer.writeFile("course/fruit.py", BROKEN_PYTHON);
  const script = `#!/bin/sh\necho > "${codeServer.resolvePath("untrusted-python-ran")}"`;
  codeServer.writeFile("course/tools/python3.14", script, 0o755);
  const PATH = ["course/tools", "bin", "later-bin"]
    .map((name) => codeServer.resolvePath(name))
    .join(":");
  return codeServer.start({ env: { ...(await mirror.start(codeServer.rootDirectory)), PATH } });
});

function listEnvironments(): string[] {
  return fs.readdirSync(codeServer.resolvePath(STORAGE));
}

/** Returns the `home` of the only environment: the directory of its base interpreter. */
function readBaseDirectory(): string {
  const [environment = "", ...others] = listEnvironments();
  assert.deepEqual(others, []);
  return (
    /^home = (.*)/m.exec(codeServer.readFile(`${STORAGE}/${environment}/pyvenv.cfg`))?.[1] ?? ""
  );
}

function addPythonToPath(python: string, directory: string): void {
  fs.mkdirSync(codeServer.resolvePath(directory), { recursive: true });
  fs.symlinkSync(python, codeServer.resolvePath(`${directory}/python3`));
}

async function waitForInstallation(workbench: Workbench): Promise<void> {
  await workbench.waitForStatus("Unstuck: installing");
  await workbench.statusItem
    .filter({ hasNotText: "installing" })
    .waitFor({ timeout: INSTALL_TIMEOUT_MS });
  await workbench.waitForStatus("Unstuck");
}

/** Simulates an update of the extension: no installation matches the hash of its wheel. */
async function reinstall(workbench: Workbench): Promise<void> {
  const [environment = ""] = listEnvironments();
  fs.renameSync(
    codeServer.resolvePath(`${STORAGE}/${environment}`),
    codeServer.resolvePath(`${STORAGE}/env-outdated`),
  );
  await workbench.runCommand("Unstuck: Restart the Server");
  await waitForInstallation(workbench);
}

async function reloadWindow(workbench: Workbench): Promise<void> {
  await workbench.reloadWindow();
  await workbench.getActiveTab("apples.c").waitFor();
}

test("the prompt gives the size, and a failure names its cause", async (workbench) => {
  await workbench.openFile("apples.c");
  await workbench.waitForStatus("Unstuck: not installed");
  assert.equal(mirror.requestCount, 0);
  await workbench.getNotification("about 100 MB").getByRole("button", { name: "Install" }).click();
  await workbench.getNotification("127.0.0.1 refused the download (error 403 Forbidden)").waitFor();
  await workbench.waitForStatus("Unstuck: not installed");
  assert.deepEqual(listEnvironments(), []);
});

test("a failed installation is not retried when the window reloads", async (workbench) => {
  const { requestCount } = mirror;
  mirror.respond = () => undefined; // A retry would stall, with the status "installing".
  const countSearches = () => codeServer.readLog().match(/No server found/g)?.length ?? 0;
  const searchCount = countSearches();
  await reloadWindow(workbench);
  await workbench.waitForStatus("Unstuck: not installed");
  // The second start is queued behind any installation that the first one began.
  await workbench.runCommand("Unstuck: Restart the Server");
  await waitUntil("both starts have ended", () => countSearches() >= searchCount + 2);
  await workbench.waitForStatus("Unstuck: not installed");
  assert.equal(mirror.requestCount, requestCount);
});

test("a cancelled installation leaves no files", async (workbench) => {
  const { requestCount } = mirror;
  await workbench.statusItem.click();
  await waitUntil("uv requests Python", () => mirror.requestCount > requestCount);
  await workbench
    .getNotification("Installing Unstuck")
    .getByRole("button", { name: "Cancel" })
    .click();
  await workbench.waitForStatus("Unstuck: not installed");
  assert.deepEqual(listEnvironments(), []);
});

test("a package for another platform names the right one", async (workbench) => {
  const [directory = ""] = fs.globSync(codeServer.resolvePath("extensions/*/bundled/uv/*"));
  fs.renameSync(directory, `${directory}-other`);
  await workbench.statusItem.click();
  await workbench.getNotification(`Install unstuck-linux-${process.arch}.vsix`).waitFor();
  await workbench.waitForStatus("Unstuck: not installed");
  fs.renameSync(`${directory}-other`, directory);
});

test("with no Python on PATH, it downloads one and fixes a file", async (workbench) => {
  const archive = createPythonArchive();
  mirror.respond = (_, response) => response.end(archive);
  await workbench.statusItem.click();
  await waitForInstallation(workbench);
  assert.ok(readBaseDirectory().startsWith(codeServer.resolvePath(STORAGE)));
  assert.match(codeServer.readLog(), /Using unstuck \S+ from the private environment/);
  await workbench.panel.locator(".examples ins").waitFor();
  await workbench.applyFirstFix();
  await workbench.waitForText(FIXED_C);
});

test("the next start uses the same installation", async (workbench) => {
  const environments = listEnvironments();
  await workbench.runCommand("File: Save");
  await waitUntil("the file is saved", () => codeServer.readFile("course/apples.c") === FIXED_C);
  await workbench.page.locator(".tab.dirty").waitFor({ state: "detached" });
  await reloadWindow(workbench);
  await workbench.waitForStatus("Unstuck");
  assert.deepEqual(listEnvironments(), environments);
});

test("with Python 3.15 first on PATH, it downloads 3.14 and fixes a file", async (workbench) => {
  const args = ["python", "find", "--system", "--no-project", "3.15"];
  addPythonToPath(execFileSync("uv", args, { encoding: "utf8" }).trim(), "bin");
  await reinstall(workbench);
  assert.ok(readBaseDirectory().startsWith(codeServer.resolvePath(STORAGE)));
  await workbench.openFile("fruit.py");
  await workbench.runCommand("Unstuck: Show Examples");
  await workbench.getPanelButton("Error on line 2 of fruit.py").waitFor();
  await workbench.applyFirstFix();
  await workbench.waitForText(FIXED_PYTHON);
});

test("a Python 3.14 later on PATH is used without a download", async (workbench) => {
  const { requestCount } = mirror;
  addPythonToPath(fs.realpathSync(findExecutable("python3")), "later-bin");
  await reinstall(workbench);
  assert.ok(!readBaseDirectory().startsWith(codeServer.resolvePath(STORAGE)));
  assert.equal(mirror.requestCount, requestCount);
  assert.ok(!fs.existsSync(codeServer.resolvePath("untrusted-python-ran")));
});
