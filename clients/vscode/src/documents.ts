/** The documents that Unstuck supports. */
import { languages, type TextDocument } from "vscode";

export const NOTEBOOK_CELL_SCHEME = "vscode-notebook-cell";

/** Headers have the language `c` or `cpp`. Other schemes are copies, such as git revisions. */
const SOURCE_SELECTOR = [
  ...["c", "cpp", "python", "pseudocode"].flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ language, scheme })),
  ),
  { language: "python", scheme: NOTEBOOK_CELL_SCHEME },
];

/** The documents that are sent to the server: source files and course files. */
export const DOCUMENT_SELECTOR = [
  ...SOURCE_SELECTOR,
  { scheme: "file", pattern: "**/unstuck.toml" },
];

export function isSupportedDocument(document: TextDocument): boolean {
  return languages.match(SOURCE_SELECTOR, document) > 0;
}

export function formatComment(text: string, languageId: string): string {
  return text.replace(/^/gm, languageId === "python" ? "# " : "// ");
}

export function getDisplayName(document: TextDocument): string {
  if (document.uri.scheme === NOTEBOOK_CELL_SCHEME) return "this cell";
  return document.uri.path.slice(document.uri.path.lastIndexOf("/") + 1);
}
