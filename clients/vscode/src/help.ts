/** The `unstuck/help` request, which docs/server.md describes. */
import { commands, type Position, type TextDocument } from "vscode";
import type { LanguageClient, Range, WorkspaceEdit } from "vscode-languageclient/node";
import type { Change } from "./panel/messages";

export interface Fix {
  title: string;
  preferred: boolean;
  edit: WorkspaceEdit;
}

export interface Help {
  level: "explain" | "examples" | "fixes";
  range: Range;
  severity: "error" | "warning";
  message: string;
  explanation: string;
  compilerMessages: { message: string; isFromChecker: boolean }[];
  examples: Change[];
  fixes: Fix[];
  repair: (Fix & { text: string }) | null;
}

/** Returns the statement that replaces all help, or null unless the course has turned help off. */
export function getHelpOffMessage(document: TextDocument): Thenable<string | null> {
  return commands.executeCommand("unstuck.getHelpOffMessage", { uri: String(document.uri) });
}

/** Returns help for the error that is nearest to `cursor`, or null if the document has none. */
export function requestNearestHelp(
  client: LanguageClient,
  document: TextDocument,
  cursor: Position,
): Promise<Help | null> {
  const params = client.code2ProtocolConverter.asTextDocumentPositionParams(document, cursor);
  return client.sendRequest("unstuck/help", { ...params, nearest: true });
}
