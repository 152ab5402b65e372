/** The extension in a real VS Code, with the server on PATH, in an untrusted workspace. */
import assert from "node:assert/strict";
import fs from "node:fs";
import { CodeServer, findExecutable, waitUntil } from "./code-server.ts";
import {
  AMBIGUOUS_C,
  BROKEN_C,
  BROKEN_CPP,
  FIXED_CPP,
  NOTEBOOK,
  BROKEN_PYTHON,
  FIXED_C,
  FIXED_PYTHON,
  MARKUP,
  GRADING_FILES,
  PSEUDOCODE,
  UNFINISHED_CPP,
} from "./programs.ts";
import { createSequentialTest } from "./sequential-test.ts";
import { ATTEMPT_TIMEOUT } from "./workbench.ts";

const codeServer = new CodeServer();
const PYTHON = findExecutable("python3");

const test = createSequentialTest(codeServer, () => {
  codeServer.writeFile("course/apples.c", BROKEN_C);
  codeServer.writeFile("course/fruit.py", BROKEN_PYTHON);
  codeServer.writeFile("course/sides.c", AMBIGUOUS_C);
  codeServer.writeFile("course/pears.cpp", BROKEN_CPP);
  codeServer.writeFile("course/plums.ipynb", NOTEBOOK);
  codeServer.writeFile("course/echo.pseudo", PSEUDOCODE);
  codeServer.writeFile("course/unfinished.cpp", UNFINISHED_CPP);
  for (const [name, text] of Object.entries(GRADING_FILES))
    codeServer.writeFile(`course/class/${name}`, text);
  // A wrapper around the real server that records its process id and its input.
  const server = `#!/bin/bash
    [ "$1" = serve ] || exec "${findExecutable("unstuck")}" "$@"
    echo $$ > "${codeServer.resolvePath("pid")}"
    exec "${findExecutable("unstuck")}" "$@" < <("${findExecutable("tee")}" -a "${codeServer.resolvePath("sent")}")`;
  codeServer.writeFile("bin/unstuck", server, 0o755);
  codeServer.writeFile(
    "course/tools/unstuck",
    `#!/bin/sh\necho > "${codeServer.resolvePath("untrusted-server-ran")}"`,
    0o755,
  );
  const workspaceSettings = {
    "unstuck.serverPath": codeServer.resolvePath("course/tools/unstuck"),
    "unstuck.translationModel": codeServer.resolvePath("course/tools"),
  };
  codeServer.writeFile("course/.vscode/settings.json", JSON.stringify(workspaceSettings));
  fs.cpSync("test/stub-extension", codeServer.resolvePath("extensions/stub"), { recursive: true });
  const PATH = `${codeServer.resolvePath("course/tools")}:${codeServer.resolvePath("bin")}`;
  return codeServer.start({ env: { PATH, SELECTED_PYTHON: PYTHON } });
});

function getLastSentSettings(): string | undefined {
  return codeServer
    .readFile("sent")
    .match(/\{"companion":[^}]*\}/g)
    ?.at(-1);
}

test("a broken file opens the panel, with an example and the fix hidden", async (workbench) => {
  await workbench.openFile("apples.c");
  await workbench.getPanelButton("Error on line 4 of apples.c").waitFor();
  await workbench.page.locator(".squiggly-error").waitFor();
  assert.match(await workbench.panel.locator("h1").innerText(), /;/);
  assert.deepEqual(await workbench.panel.locator(".examples ins").allInnerTexts(), [";"]);
  const [before, after] = await workbench.panel.locator(".examples pre").allInnerTexts();
  assert.equal(after?.length, (before?.length ?? 0) + 1);
  assert.equal(await workbench.getPanelButton(/Apply/).count(), 0);
  await workbench.waitForStatus("Unstuck");
});

test("more examples, the fix and Apply work by keyboard", async (workbench) => {
  const { keyboard } = workbench.page;
  await workbench.getPanelButton("More examples").press("Enter");
  await workbench.panel.locator("#example-1:focus").waitFor();
  await workbench.showFixesButton.press("Enter");
  await workbench.panel.locator("#fixes:focus").waitFor();
  await keyboard.press("Tab");
  await workbench.panel.locator("#apply-0:focus").waitFor();
  await keyboard.press("Enter");
  await workbench.waitForText(FIXED_C);
  await workbench.panel.getByText("No errors found in apples.c.").waitFor();
  await workbench.page.locator(".squiggly-error").waitFor({ state: "detached" });
  await workbench.focusedEditor.waitFor();
  await keyboard.press("Control+z");
  await workbench.waitForText(BROKEN_C);
});

test("the diff shows the repaired file and changes nothing", async (workbench) => {
  await workbench.runCommand("Unstuck: Compare with the Repaired File");
  await workbench.getActiveTab("apples.c ↔").waitFor();
  await workbench.page.locator(".editor.modified .view-line", { hasText: "apples = 3;" }).waitFor();
  await workbench.runCommand("View: Close Editor");
  await workbench.waitForText(BROKEN_C);
});

test("a crashed server is restarted, and unsaved text is unchanged", async (workbench) => {
  await workbench.moveCursorToLine("return 0;");
  await workbench.page.keyboard.insertText(" // mine");
  const unsaved = BROKEN_C.replace("return 0;", "return 0; // mine");
  await workbench.waitForText(unsaved);
  const findDidOpen = () => codeServer.readFile("sent").match(/didOpen[^\r]*return 0; \/\/ mine/);
  assert.equal(findDidOpen(), null);
  process.kill(Number(codeServer.readFile("pid")), "SIGKILL");
  await waitUntil("a new server has the unsaved text", findDidOpen);
  await workbench.waitForStatus("Unstuck");
  await workbench.page.locator(".squiggly-error").waitFor();
  assert.equal(await workbench.getText(), unsaved);
  assert.equal(codeServer.readFile("course/apples.c"), BROKEN_C);
});

test("the restart command starts a new server, and the status item opens the log", async (workbench) => {
  const previousPid = codeServer.readFile("pid");
  await workbench.runCommand("Unstuck: Restart the Server");
  await waitUntil("another server runs", () => codeServer.readFile("pid") !== previousPid);
  await workbench.waitForStatus("Unstuck");
  const logLine = workbench.page.locator(".panel .view-line", { hasText: "from PATH" }).first();
  await workbench.retryUntilVisible(logLine, () => workbench.statusItem.click());
});

test("an error that another extension shows is hidden, and help still works", async (workbench) => {
  await workbench.runCommand("Problems: Focus on Problems View");
  await workbench.waitForProblemSources("unstuck");
  await workbench.moveCursorToLine("printf"); // Where gcc would report it.
  await workbench.runCommand("Stub: Report This Line");
  await workbench.waitForProblemSources("stub");
  await workbench.runCommand("Stub: Clear Errors");
  await workbench.waitForProblemSources("unstuck");
  await workbench.moveCursorToLine("int apples");
  await workbench.runCommand("Stub: Report This Line");
  await workbench.waitForProblemSources("stub");

  const example = workbench.page.locator(".monaco-hover .monaco-tokenized-source").first();
  await workbench.retryUntilVisible(example, () => workbench.runCommand("Show or Focus Hover"));
  await workbench.page.keyboard.press("Escape");

  await workbench.runCommand("View: Close Primary Side Bar");
  await workbench.applyQuickFix("Show examples of this mistake");
  await workbench.getPanelButton("Error on line 4 of apples.c").waitFor();
  await workbench.focusedEditor.waitFor();
  await workbench.applyQuickFix("Insert");
  await workbench.getLine("apples = 3;").waitFor();
  await workbench.runCommand("Stub: Clear Errors");
  await workbench.waitForProblemSources();
});

test("the panel does not parse code as HTML", async (workbench) => {
  await workbench.openFile("fruit.py");
  await workbench.runCommand("Unstuck: Show Examples");
  await workbench.getPanelButton("Error on line 2 of fruit.py").waitFor();
  await workbench.showFixesButton.click();
  const after = workbench.panel.locator(".fix .after pre").first();
  assert.equal(await after.innerText(), `if fruit == "${MARKUP}":`);
  assert.equal(await after.locator("ins").innerText(), ":");
  assert.equal(await workbench.panel.locator("img").count(), 0);
});

test("a fix for a stale document version is rejected", async (workbench) => {
  const staleButton = await workbench.panel.locator("#apply-0").elementHandle();
  await workbench.moveCursorToLine("fruit = input()");
  await workbench.page.keyboard.insertText("  # mine");
  await waitUntil("the panel is redrawn", () =>
    staleButton.evaluate((button) => !button.isConnected),
  );
  await staleButton.evaluate((button: HTMLElement) => button.click());
  await workbench.getNotification("the file has changed").waitFor();
  await workbench.panel.locator("#apply-0").click();
  await workbench.waitForText(FIXED_PYTHON.replace("input()", "input()  # mine"));
  await workbench.runCommand("Notifications: Clear All Notifications");
});

test("fixes are shown as equal choices if none is preferred", async (workbench) => {
  await workbench.openFile("sides.c");
  await workbench.runCommand("Unstuck: Show Examples");
  await workbench.getPanelButton("Error on line 4 of sides.c").waitFor();
  await workbench.getPanelButton("Show possible fixes").click();
  await workbench.panel.getByText("cannot tell what you meant").waitFor();
  assert.ok((await workbench.getPanelButton(/Apply/).count()) > 1);
  assert.equal(await workbench.panel.locator("button.primary").count(), 0);
  const secondFix = await workbench.panel.locator(".fix .after pre").nth(1).innerText();
  await workbench.getPanelButton(/Apply/).nth(1).click();
  await workbench.getLine(secondFix.split("\n")[0] ?? "").waitFor();
});

test("a C++ file is fixed from the panel", async (workbench) => {
  await workbench.openFile("pears.cpp");
  await workbench.runCommand("Unstuck: Show Examples");
  await workbench.getPanelButton("Error on line 4 of pears.cpp").waitFor();
  await workbench.applyFirstFix();
  await workbench.waitForText(FIXED_CPP);
});

test("a notebook cell is fixed from the panel", async (workbench) => {
  await workbench.openFile("plums.ipynb");
  const condition = workbench.page.locator(".notebook-editor .view-line", { hasText: "if plums" });
  // A notebook that is still opening moves the focus to its first cell.
  await workbench.retryUntilVisible(
    workbench.getPanelButton("Error on line 1 of this cell"),
    async () => {
      await condition.click(ATTEMPT_TIMEOUT);
      await workbench.runCommand("Unstuck: Show Examples");
    },
  );
  await workbench.applyFirstFix();
  await condition.filter({ hasText: "2:" }).waitFor();
  await workbench.waitForProblemSources();
});

test("a comment is turned into code", async (workbench) => {
  await workbench.openFile("unfinished.cpp");
  await workbench.moveCursorToLine("// print pears");
  await workbench.applyQuickFix("Turn these comments into code");
  await workbench.getLine("std::cout << pears").waitFor();
});

test("the light bulb shows pseudocode as C++", async (workbench) => {
  await workbench.openFile("echo.pseudo");
  await workbench.moveCursorToLine("print n");
  await workbench.applyQuickFix("Show these steps as C++");
  await workbench.getLine("cout << n").waitFor();
  await workbench.moveCursorToLine("cin >> n");
  await workbench.runCommand("View: Close All Editors in Group");
  await workbench.getEditor("echo.cpp").waitFor({ state: "detached" });
});

test("a file is graded against a sheet, which is remembered", async (workbench) => {
  await workbench.openFile("new.py", "class");
  const [grading, result] = [
    workbench.getNotification("Grading"),
    workbench.getNotification("Suggested"),
  ];
  await workbench.retryUntilVisible(grading.or(result).first(), async () => {
    await workbench.runCommand("Unstuck: Grade This File");
    await workbench.getQuickPickItem("marks.csv").click(ATTEMPT_TIMEOUT);
  });
  assert.match(
    await result.innerText(),
    /Suggested mark for new\.py: 7\. Nearest marked: .*\.py \(mark 7\)/,
  );
  assert.equal(await result.locator(".expanded .notification-list-item-message").count(), 1);
  assert.equal(await result.locator(".notification-list-item-message a").count(), 0);
  await workbench.retryUntilVisible(workbench.getQuickPickItem("class/marks.csv"), () =>
    workbench.runCommand("Unstuck: Grade This File"),
  );
  await workbench.page.keyboard.press("Escape");
  await workbench.runCommand("Notifications: Clear All Notifications");
  await workbench.runCommand("Unstuck: Show Examples");
  await workbench.panel.getByText("No errors found in new.py.").waitFor();
});

test("the walkthrough opens a sample, which is checked without being saved", async (workbench) => {
  const sample = workbench.page.getByRole("button", { name: "Open a Python sample" });
  await workbench.retryUntilVisible(sample, async () => {
    await workbench.runCommand("Welcome: Open Walkthrough...");
    await workbench.getQuickPickItem("Get started with Unstuck").click(ATTEMPT_TIMEOUT);
  });
  await workbench.retryUntilVisible(workbench.getEditor("Untitled-1"), () =>
    sample.click(ATTEMPT_TIMEOUT),
  );
  await workbench.getPanelButton("Error on line 4 of Untitled-1").waitFor();
});

test("the panel says when the course disables fixes", async (workbench) => {
  codeServer.writeFile("course/unstuck.toml", 'level = "examples"\n');
  await workbench.panel.getByText("Your course has turned off automatic fixes.").waitFor();
  fs.rmSync(codeServer.resolvePath("course/unstuck.toml"));
  await workbench.showFixesButton.waitFor();
});

test("companion mode shows no diagnostics, and still gives help", async (workbench) => {
  await workbench.waitForProblemSources("unstuck");
  await workbench.runCommand("Stub: Set Companion Mode");
  await workbench.waitForProblemSources();
  await workbench.moveCursorToLine("if guess");
  await workbench.page.keyboard.press("Control+Home");
  await workbench.page.keyboard.insertText("\n");
  await workbench.getPanelButton("Error on line 5 of Untitled-1").waitFor();
});

test("the interpreter is sent only after the workspace is trusted", async (workbench) => {
  const untrusted = { companion: true, python: null, translationModel: null, trusted: false };
  assert.equal(getLastSentSettings(), JSON.stringify(untrusted));
  assert.ok(!codeServer.readFile("sent").includes(PYTHON));
  await workbench.retryUntilVisible(
    workbench.page.locator(".workspace-trust-editor.trusted"),
    async () => {
      await workbench.runCommand("Workspaces: Manage Workspace Trust");
      await workbench.page.getByRole("button", { name: /^Trust(,|$)/ }).click(ATTEMPT_TIMEOUT);
    },
  );
  const trusted = JSON.stringify({ ...untrusted, python: PYTHON, trusted: true });
  await waitUntil("the settings are sent", () => getLastSentSettings() === trusted);
  assert.equal(codeServer.readFile("untrusted-server-ran"), "");
});

test("the user's translationModel is sent to the server", async (workbench) => {
  await workbench.runCommand("Stub: Set a Model");
  await waitUntil("the settings are sent", () =>
    getLastSentSettings()?.includes('"translationModel":"/mine"'),
  );
});

test("an invalid serverPath is reported, with no fallback", async (workbench) => {
  await workbench.runCommand("Stub: Set a Wrong Server");
  await workbench.getNotification("unstuck.serverPath").waitFor();
  await workbench.waitForStatus("Unstuck: stopped");
  await workbench.runCommand("Unstuck: Show Examples");
  await workbench.panel.getByText('main.js", which is not a working unstuck program').waitFor();
  // The modal Workspace Trust editor would intercept a real click.
  await workbench.getPanelButton("Open the Setting").dispatchEvent("click");
  await workbench.page.locator(".settings-editor").getByText("Server Path").first().waitFor();
});
