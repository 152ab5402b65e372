/** What the extension shows and saves as documents are edited, closed and reloaded. */
import assert from "node:assert/strict";
import fs from "node:fs";
import { CodeServer, findExecutable, waitUntil } from "./code-server.ts";
import { BROKEN_C, FIXED_C, NOTEBOOK, PSEUDOCODE } from "./programs.ts";
import { createSequentialTest } from "./sequential-test.ts";
import { ATTEMPT_TIMEOUT } from "./workbench.ts";

const codeServer = new CodeServer();
const STUDENTS = ["ann", "bob", "cy", "new"];

const test = createSequentialTest(codeServer, () => {
  codeServer.writeFile("course/exam/unstuck.toml", '# Week 1\nlevel = "example"\n');
  codeServer.writeFile("course/apples.c", BROKEN_C);
  codeServer.writeFile("course/plums.ipynb", NOTEBOOK);
  codeServer.writeFile("course/echo.pseudo", PSEUDOCODE);
  for (const [index, student] of STUDENTS.entries()) {
    codeServer.writeFile(`course/${student}/main.py`, `print(int(input()) * ${index + 2})\n`);
  }
  codeServer.writeFile("course/marks.csv", "file,mark\nann/main.py,7\nbob/main.py,7\n");
  fs.mkdirSync(codeServer.resolvePath("bin"));
  fs.symlinkSync(findExecutable("unstuck"), codeServer.resolvePath("bin/unstuck"));
  return codeServer.start({ args: ["--disable-workspace-trust"] });
});

test("a course file's error is underlined whenever it is opened, even alone", async (workbench) => {
  await workbench.runCommand("Problems: Focus on Problems View");
  for (let count = 0; count < 2; count++) {
    await workbench.openFile("unstuck.toml", "exam");
    await workbench.page.locator(".squiggly-error").first().waitFor();
    await workbench.problems.getByText("‘level’").waitFor();
    await workbench.runCommand("View: Close Editor");
    await workbench.waitForProblemSources();
  }
});

test("code is quoted without backticks, and hover has one headline", async (workbench) => {
  await workbench.openFile("apples.c");
  await workbench.getPanelButton("Error on line 4 of apples.c").waitFor();
  await workbench.problems.getByText("‘;’").waitFor();
  const headline = await workbench.panel.locator("h1").innerText();
  const hover = workbench.page.locator(".monaco-hover", { hasText: "An example" });
  const countHeadlines = async () => {
    await workbench.retryUntilVisible(hover, () => workbench.runCommand("Show or Focus Hover"));
    const text = await hover.innerText();
    await workbench.page.keyboard.press("Escape");
    await hover.waitFor({ state: "hidden" });
    assert.doesNotMatch(text, /`/);
    return text.replace(/[‘’]/g, "").split(headline).length - 1;
  };
  await workbench.moveCursorToLine("int apples");
  assert.equal(await countHeadlines(), 1);
  await workbench.moveCursorToLine("int apples");
  await workbench.page.keyboard.press("Home"); // Outside the underline.
  assert.equal(await countHeadlines(), 1);
});

test("the diff follows edits, and a double click applies one fix that Undo reverts", async (workbench) => {
  const { page } = workbench;
  const getLine = (side: string, text: string) =>
    page.locator(`.editor.${side} .view-line`, { hasText: text });
  await workbench.showFixesButton.click();
  await workbench.getPanelButton("Compare the whole file").click();
  await getLine("modified", "apples = 3;").waitFor();
  await workbench.getPanelButton(/Apply: Insert ; after/).dblclick({ delay: 20 });
  await getLine("original", "apples = 3;").waitFor();
  await workbench.panel.getByText("No errors found in apples.c.").waitFor();
  assert.equal(await workbench.getNotification("not applied").count(), 0);
  await page.keyboard.press("Control+z");
  await getLine("original", "apples = 3;").waitFor({ state: "detached" });
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText("// mine");
  await getLine("modified", "// mine").waitFor();
  await getLine("modified", "apples = 3;").waitFor();

  codeServer.writeFile("course/unstuck.toml", 'level = "examples"\n');
  await getLine("modified", "turned off automatic fixes").waitFor();
  assert.equal(await getLine("modified", "apples = 3;").count(), 0);
  fs.rmSync(codeServer.resolvePath("course/unstuck.toml"));
  await workbench.runCommand("View: Close Editor");
});

test("a repeated key press applies one fix without a warning", async (workbench) => {
  await workbench.showFixesButton.click();
  await workbench.panel.locator("#apply-0").evaluate((button: HTMLElement) => {
    button.click();
    button.click();
  });
  await workbench.panel.getByText("No errors found in apples.c.").waitFor();
  assert.equal(await workbench.getText(), `${FIXED_C}// mine`);
  assert.equal(await workbench.getNotification("not applied").count(), 0);
  await workbench.runCommand("View: Revert and Close Editor");
});

test("a closed notebook's errors leave Problems, and return with it", async (workbench) => {
  await workbench.runCommand("Problems: Focus on Problems View");
  await workbench.waitForProblemSources();
  for (let count = 0; count < 2; count++) {
    await workbench.openFile("plums.ipynb");
    await workbench.waitForProblemSources("unstuck");
    await workbench.runCommand("View: Close All Editors");
    await workbench.waitForProblemSources();
  }
});

test("grading names its files, and never ignores unsaved marks", async (workbench) => {
  const { page } = workbench;
  await workbench.openFile("main.py", "new");
  await workbench.runCommand("View: Split Editor Right");
  await workbench.openFile("marks.csv");
  await workbench.moveCursorToLine("bob/main.py");
  await page.keyboard.insertText("\ncy/main.py,7");
  await workbench.runCommand("Unstuck: Grade This File");
  await workbench.getNotification("Click in the program that you want to grade").waitFor();

  await workbench.moveCursorToLine("print(");
  const prompt = workbench.getNotification("unsaved changes in marks.csv");
  await workbench.retryUntilVisible(prompt, async () => {
    await workbench.runCommand("Unstuck: Grade This File");
    await page.getByText("sheet of marks for new/main.py").waitFor(ATTEMPT_TIMEOUT);
    await workbench.getQuickPickItem("..").click(ATTEMPT_TIMEOUT);
    await workbench.getQuickPickItem("marks.csv").click(ATTEMPT_TIMEOUT);
  });
  await prompt.getByRole("button", { name: "Save and Grade" }).click();
  const result = await workbench.getNotification("Suggested mark for new/main.py: 7.").innerText();
  for (const student of STUDENTS.slice(0, -1)) {
    assert.ok(result.includes(`${student}/main.py (mark 7)`), result);
  }
  await workbench.runCommand("Notifications: Clear All Notifications");
  await workbench.runCommand("View: Close All Editors");
});

test("the C++ preview returns after a reload, and follows edits", async (workbench) => {
  await workbench.openFile("echo.pseudo");
  await workbench.runCommand("Unstuck: Show These Steps as C++");
  await workbench.getLine("cout << n").waitFor();
  await workbench.reloadWindow();
  await workbench.getLine("cout << n").waitFor();
  await workbench.moveCursorToLine("print n");
  await workbench.page.keyboard.insertText("\nn = 41;");
  await workbench.getEditor("echo.cpp").getByText("41").waitFor();
});

test("the saved C++ includes an edit that the preview does not show yet", async (workbench) => {
  const { page } = workbench;
  const savedFile = "course/echo.cpp";
  await page.keyboard.insertText("\nn = 42;");
  await workbench.retryUntilVisible(workbench.getEditor(savedFile), async () => {
    await page.keyboard.press("Control+2");
    await page.getByRole("button", { name: "Keep the C++ as a File" }).click(ATTEMPT_TIMEOUT);
    await workbench.getQuickPickItem("exam").waitFor(ATTEMPT_TIMEOUT); // Directory loaded.
    await page.keyboard.press("Enter");
  });
  await waitUntil("the file is written", () => codeServer.readFile(savedFile));
  assert.match(codeServer.readFile(savedFile), /cin >> n[^]*cout << n[^]*n = 41[^]*n = 42/);
});
