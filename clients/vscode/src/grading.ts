/** Grades the open file against a sheet of marks. The server shows the result. */
import {
  commands,
  type Memento,
  ProgressLocation,
  type TextDocument,
  Uri,
  window,
  workspace,
} from "vscode";
import { escapeLinks } from "./notifications";
import { findTabs } from "./tabs";

const LAST_SHEET_KEY = "sheet";

export async function gradeDocument(
  document: TextDocument,
  workspaceState: Memento,
): Promise<void> {
  if (document.uri.scheme !== "file") {
    void window.showInformationMessage("Only a saved C, C++ or Python file can be graded.");
    return;
  }
  const sheet = await chooseSheet(workspaceState.get(LAST_SHEET_KEY), document.uri);
  if (!sheet) return;
  await workspaceState.update(LAST_SHEET_KEY, sheet);
  if (!(await offerToSave([document.uri, Uri.parse(sheet)]))) return;
  const title = escapeLinks(`Grading ${workspace.asRelativePath(document.uri)}…`);
  await window.withProgress({ location: ProgressLocation.Notification, title }, () =>
    commands.executeCommand("unstuck.grade", { uri: String(document.uri), sheet }),
  );
}

/** Returns whether all of `uris` are saved. The server reads them from the disk. */
async function offerToSave(uris: Uri[]): Promise<boolean> {
  const unsavedUris = uris.filter((uri) => findTabs(uri).some((tab) => tab.isDirty));
  if (unsavedUris.length === 0) return true;
  const names = unsavedUris.map((uri) => workspace.asRelativePath(uri)).join(" and ");
  const message = escapeLinks(
    `Grading reads saved files, and there are unsaved changes in ${names}.`,
  );
  if (!(await window.showWarningMessage(message, "Save and Grade"))) return false;
  return (await Promise.all(unsavedUris.map((uri) => workspace.save(uri)))).every(Boolean);
}

/** Offers `lastSheet` but never assumes it, because it may belong to another assignment. */
async function chooseSheet(
  lastSheet: string | undefined,
  documentUri: Uri,
): Promise<string | undefined> {
  const title = `Choose the sheet of marks for ${workspace.asRelativePath(documentUri)}`;
  if (lastSheet) {
    const choices = [
      { label: workspace.asRelativePath(Uri.parse(lastSheet)), sheet: lastSheet },
      { label: "Another sheet…" },
    ];
    const selection = await window.showQuickPick(choices, { title });
    if (!selection || selection.sheet) return selection?.sheet;
  }
  const defaultUri = Uri.joinPath(documentUri, "..");
  const filters = { "Sheets of marks": ["csv", "xlsx"] };
  return (await window.showOpenDialog({ title, defaultUri, filters }))?.[0]?.toString();
}
