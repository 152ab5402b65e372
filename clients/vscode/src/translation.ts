/** Shows and saves the C++ of a pseudocode file. */
import path from "node:path";
import { commands, type TextDocument, Uri, ViewColumn, window, workspace } from "vscode";
import { formatComment } from "./documents";
import { createGeneratedUri, openSourceDocument } from "./generated-files";
import { escapeLinks } from "./notifications";
import { NOT_RUNNING_MESSAGE, type Server } from "./server";

export const CPP_SCHEME = "unstuck-cpp";

/** The result of `unstuck.translate`, which docs/server.md describes. */
type TranslateResult = { text: string } | { problem: string };

async function translateDocument(source: TextDocument, server: Server): Promise<TranslateResult> {
  if (!server.runningClient) return { problem: NOT_RUNNING_MESSAGE };
  return commands.executeCommand("unstuck.translate", { uri: String(source.uri) });
}

export async function generateCpp(source: TextDocument, server: Server): Promise<string> {
  const result = await translateDocument(source, server);
  return "text" in result ? result.text : formatComment(result.problem, "cpp");
}

/** Leaves the focus in the pseudocode editor. */
export async function showCpp(sourceUri = window.activeTextEditor?.document.uri): Promise<void> {
  if (!sourceUri) return;
  const name = `${path.posix.parse(sourceUri.path).name}.cpp`;
  const options = { viewColumn: ViewColumn.Beside, preserveFocus: true, preview: false };
  await window.showTextDocument(createGeneratedUri(CPP_SCHEME, name, sourceUri), options);
}

/** Saves the C++ of the preview at `uri`. The dialog asks before it overwrites a file. */
export async function saveCpp(
  server: Server,
  uri = window.activeTextEditor?.document.uri,
): Promise<void> {
  if (uri?.scheme !== CPP_SCHEME) return;
  const source = await openSourceDocument(uri);
  const defaultUri =
    source.uri.scheme === "file" ? Uri.joinPath(source.uri, "..", uri.path) : undefined;
  const file = await window.showSaveDialog({ defaultUri, filters: { "C++": ["cpp"] } });
  if (!file) return;
  // Translates again, because the preview lags behind the last edit.
  const result = await translateDocument(source, server);
  if ("problem" in result) {
    void window.showWarningMessage(escapeLinks(`No file was saved. ${result.problem}`), "OK");
    return;
  }
  await workspace.fs.writeFile(file, Buffer.from(result.text));
  await window.showTextDocument(file);
}
