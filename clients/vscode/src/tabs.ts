/** Relates documents to tabs. VS Code keeps a document open for minutes after its tab is closed. */
import {
  type Tab,
  TabInputCustom,
  TabInputNotebook,
  TabInputNotebookDiff,
  TabInputText,
  TabInputTextDiff,
  type TextDocument,
  type TextEditor,
  type Uri,
  window,
  workspace,
} from "vscode";
import { isSupportedDocument, NOTEBOOK_CELL_SCHEME } from "./documents";

function getTabUris({ input }: Tab): Uri[] {
  if (input instanceof TabInputTextDiff || input instanceof TabInputNotebookDiff) {
    return [input.original, input.modified];
  }
  const hasUri =
    input instanceof TabInputText ||
    input instanceof TabInputNotebook ||
    input instanceof TabInputCustom;
  return hasUri ? [input.uri] : [];
}

export function findTabs(uri: Uri): Tab[] {
  return window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter((tab) => getTabUris(tab).map(String).includes(String(uri)));
}

function findDocumentTabs(document: TextDocument): Tab[] {
  if (document.uri.scheme !== NOTEBOOK_CELL_SCHEME) return findTabs(document.uri);
  return workspace.notebookDocuments
    .filter((notebook) => notebook.getCells().some((cell) => cell.document === document))
    .flatMap((notebook) => findTabs(notebook.uri));
}

/** Some editors, such as a peek view, have no tab. */
export function isOpenInEditor(document: TextDocument): boolean {
  return (
    findDocumentTabs(document).length > 0 ||
    window.visibleTextEditors.some((editor) => editor.document === document)
  );
}

export function isInActiveTab(document: TextDocument): boolean {
  return findDocumentTabs(document).some((tab) => tab.isActive && tab.group.isActive);
}

/** Returns the editor of "this file": the source file in the active tab, never one beside it. */
export function getActiveSourceEditor(): TextEditor | undefined {
  return [window.activeTextEditor, ...window.visibleTextEditors].find(
    (editor) => editor && isSupportedDocument(editor.document) && isInActiveTab(editor.document),
  );
}
