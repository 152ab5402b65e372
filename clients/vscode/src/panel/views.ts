/** Creates the view models of the panel. */
import type { TextDocument, WorkspaceEdit } from "vscode";
import { getDisplayName } from "../documents";
import type { Help } from "../help";
import { INSTALL_PROMPT } from "../installer";
import type { Server } from "../server";
import type { Action, DiagnosticView, NoticeView } from "./messages";
import { createPreview } from "./preview";

export function createNotice(text: string, ...actions: Action[]): NoticeView {
  return { kind: "notice", text, actions };
}

export const NO_FILE_NOTICE = createNotice(
  "Open a C, C++ or Python file to see its errors explained here.",
  { label: "Open a sample", kind: "openSample" },
);

export function createServerNotice({ state, failure }: Server): NoticeView {
  switch (state) {
    case "starting":
    case "running":
      return createNotice("Unstuck is starting…");
    case "installing":
      return createNotice("Unstuck is installing its server…");
    case "missing":
      return createNotice(INSTALL_PROMPT, { label: "Install", kind: "install" });
    case "stopped":
      return createNotice(failure.message, failure.action, { label: "Restart", kind: "restart" });
  }
}

/** `edits` contains the edit of each of `help.fixes`, converted to VS Code's type. */
export function createDiagnosticView(
  document: TextDocument,
  help: Help,
  edits: WorkspaceEdit[],
): DiagnosticView {
  const text = document.getText();
  const { line, character } = help.range.start;
  return {
    kind: "diagnostic",
    key: JSON.stringify([String(document.uri), document.version, line, character, help.fixes]),
    file: getDisplayName(document),
    line: line + 1,
    severity: help.severity,
    message: help.message,
    explanation: help.explanation,
    compilerMessages: help.compilerMessages.map((compilerMessage) => compilerMessage.message),
    isFromChecker: help.compilerMessages.some(({ isFromChecker }) => isFromChecker),
    examples: help.examples,
    fixes: help.fixes.map(({ title, preferred }, index) => {
      const changes = (edits[index]?.get(document.uri) ?? []).map(({ range, newText }) => ({
        start: document.offsetAt(range.start),
        end: document.offsetAt(range.end),
        text: newText,
      }));
      return { title, preferred, change: createPreview(text, changes) };
    }),
    areFixesDisabled: help.level !== "fixes",
    hasRepair: help.repair !== null,
  };
}
