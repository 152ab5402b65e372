/** "Run and Explain" in a real VS Code. */
import assert from "node:assert/strict";
import fs from "node:fs";
import { CodeServer, findExecutable } from "./code-server.ts";
import { createSequentialTest } from "./sequential-test.ts";
import { ATTEMPT_TIMEOUT } from "./workbench.ts";

const FILE_NAME = "marks ${command:x} $(y);.py";
const PROGRAM = `marks = [7, 9, 8]
print("once", end="", file=open("runs", "a"), flush=True)
i = int(input("Index: "))
print(marks[i])
`;
const codeServer = new CodeServer();

const test = createSequentialTest(codeServer, () => {
  codeServer.writeFile(`course/${FILE_NAME}`, PROGRAM);
  fs.mkdirSync(codeServer.resolvePath("bin"));
  fs.symlinkSync(findExecutable("unstuck"), codeServer.resolvePath("bin/unstuck"));
  codeServer.writeSettings({ "terminal.integrated.gpuAcceleration": "off" }); // Text in the DOM.
  return codeServer.start({ args: ["--disable-workspace-trust"] });
});

test("a program is saved and run once, and its crash is a diagnostic", async (workbench) => {
  const { page, panel } = workbench;
  await workbench.retryUntilVisible(workbench.getEditor("marks"), () =>
    page.getByRole("treeitem", { name: /^marks/ }).dblclick(ATTEMPT_TIMEOUT),
  );
  await workbench.waitForStatus("Unstuck");
  await workbench.moveCursorToLine("marks = ");
  await page.keyboard.type(" + [6]");
  const terminal = page.locator(".xterm-rows").last();
  await workbench.retryUntilVisible(terminal, () =>
    page.getByRole("button", { name: "Run and Explain" }).dblclick(ATTEMPT_TIMEOUT),
  );
  await terminal.getByText("Index:").waitFor();
  assert.match(codeServer.readFile(`course/${FILE_NAME}`), /\[6\]/);
  await page.locator(".xterm-helper-textarea").last().pressSequentially("4\n");
  await page.locator(".squiggly-error").waitFor();
  assert.equal(codeServer.readFile("course/runs"), "once");
  await workbench.runCommand("Unstuck: Show Examples");
  await panel.getByText("has 4 items").first().waitFor();

  await workbench.moveCursorToLine("marks = ");
  await page.keyboard.type(" ");
  await page.locator(".squiggly-error").waitFor({ state: "detached" });
  codeServer.writeFile("course/unstuck.toml", 'level = "off"\n');
  await panel.getByText("Help is off for this course").waitFor();
});
