/** The extension beside the real clangd and basedpyright. */
import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import { CodeServer, findExecutable } from "./code-server.ts";
import { BROKEN_C, BROKEN_PYTHON, FIXED_C, FIXED_PYTHON } from "./programs.ts";
import { createSequentialTest } from "./sequential-test.ts";

const codeServer = new CodeServer();
const CASES = [
  { name: "apples.c", broken: BROKEN_C, fixed: FIXED_C, line: "printf", source: "clang" },
  {
    name: "fruit.py",
    broken: BROKEN_PYTHON,
    fixed: FIXED_PYTHON,
    line: "if fruit",
    source: "basedpyright",
  },
];

const test = createSequentialTest(codeServer, () => {
  for (const { name, broken } of CASES) codeServer.writeFile(`course/${name}`, broken);
  codeServer.writeSettings({ "editor.inlayHints.enabled": "off" }); // They would alter `getText`.
  fs.mkdirSync(codeServer.resolvePath("bin"));
  fs.symlinkSync(findExecutable("unstuck"), codeServer.resolvePath("bin/unstuck"));
  fs.cpSync("test/servers-extension", codeServer.resolvePath("extensions/servers"), {
    recursive: true,
  });
  const env = {
    LANGUAGE_CLIENT: createRequire(import.meta.url).resolve("vscode-languageclient/node"),
    CLANGD: findExecutable("clangd"),
    BASEDPYRIGHT: findExecutable("basedpyright-langserver"),
  };
  return codeServer.start({ env, args: ["--disable-workspace-trust"] });
});

for (const { name, fixed, line, source } of CASES) {
  test(`beside ${source}, an error is listed once, explained and fixed`, async (workbench) => {
    await workbench.openFile(name);
    await workbench.runCommand("Problems: Focus on Problems View");
    await workbench.runCommand("Unstuck: Show Examples");
    await workbench.getPanelButton(new RegExp(`Error on line \\d of ${name}`)).waitFor();
    const sourceLabels = workbench.problems.locator(".marker-source");
    await sourceLabels.getByText(source, { exact: true }).first().waitFor();
    await sourceLabels.getByText("unstuck").waitFor({ state: "detached" });
    const headline = await workbench.panel.locator("h1").innerText();
    await workbench.moveCursorToLine(line);
    await workbench.page.keyboard.press("Home"); // clangd underlines the next line's first token.
    const hover = workbench.page.locator(".monaco-hover", { hasText: "An example" });
    await workbench.retryUntilVisible(hover, () => workbench.runCommand("Show or Focus Hover"));
    assert.ok((await hover.innerText()).includes(headline));
    await workbench.page.keyboard.press("Escape");
    await workbench.applyQuickFix("Insert ‘");
    await workbench.waitForText(fixed);
    await workbench.waitForProblemSources();
  });
}
