/** Shows a diff between a document and its read-only repaired version. */
import { commands, languages, type TextDocument, window, workspace } from "vscode";
import { formatComment, getDisplayName } from "./documents";
import { createGeneratedUri } from "./generated-files";
import type { Help } from "./help";
import { NOT_RUNNING_MESSAGE, type Server } from "./server";

export const REPAIR_SCHEME = "unstuck-repair";

/** The result of `unstuck.getRepair`, which docs/server.md describes. */
type RepairResult = (Pick<Help, "level" | "repair"> & { hasDiagnostics: boolean }) | null;

async function requestRepair(document: TextDocument): Promise<RepairResult> {
  return commands.executeCommand("unstuck.getRepair", { uri: String(document.uri) });
}

/** A comment gives any reservation, because a tab's title cannot follow the edits. */
export async function generateRepair(source: TextDocument, server: Server): Promise<string> {
  const addComment = (comment: string, text = source.getText()) =>
    `${formatComment(comment, source.languageId)}\n${text}`;
  if (!server.runningClient) return addComment(NOT_RUNNING_MESSAGE);
  const result = await requestRepair(source);
  if (result?.repair) {
    const { text, preferred } = result.repair;
    return preferred ? text : addComment("This is a guess. It may not be what you meant.", text);
  }
  const isCorrect = result?.level === "fixes" && !result.hasDiagnostics;
  return isCorrect ? source.getText() : addComment(describeMissingRepair(result));
}

export async function showRepairDiff(document: TextDocument): Promise<void> {
  const result = await requestRepair(document);
  if (!result?.repair) {
    void window.showInformationMessage(describeMissingRepair(result));
    return;
  }
  const name = getDisplayName(document);
  const uri = createGeneratedUri(REPAIR_SCHEME, name, document.uri);
  const repairedDocument = await workspace.openTextDocument(uri);
  await languages.setTextDocumentLanguage(repairedDocument, document.languageId);
  await commands.executeCommand("vscode.diff", document.uri, uri, `${name} ↔ suggested repair`);
}

function describeMissingRepair(result: RepairResult): string {
  if (result && result.level !== "fixes") return "Your course has turned off automatic fixes.";
  return result?.hasDiagnostics
    ? "Unstuck could not fix every error in this file."
    : "Unstuck found no error to fix.";
}
