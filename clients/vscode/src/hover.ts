/** VS Code's hover starts with the diagnostics at the cursor, so the server's must not repeat them. */
import { Hover, MarkdownString, type Position, type TextDocument } from "vscode";
import { getVisibleDiagnostics } from "./diagnostics";

/** Makes the Markdown and the plain text of one message comparable. */
function removePunctuation(text: string): string {
  return text.replace(/[^\p{L}\p{N}]/gu, "");
}

/** Keeps a headline whose diagnostic is hidden, or is underlined elsewhere on the line. */
export function removeRepeatedHeadlines(
  hover: Hover | null | undefined,
  document: TextDocument,
  position: Position,
): Hover | undefined {
  const [content] = hover?.contents ?? [];
  if (!(content instanceof MarkdownString)) return undefined;
  const headlines = getVisibleDiagnostics(document.uri)
    .filter(({ range }) => {
      // VS Code underlines the word at an empty range.
      const word = range.isEmpty ? document.getWordRangeAtPosition(range.start) : undefined;
      return (word ?? range).contains(position);
    })
    .map(({ message }) => removePunctuation(message.split("\n", 1).join()));
  const blocks = content.value
    .split("\n\n")
    .filter((block) => !(block.startsWith("**") && headlines.includes(removePunctuation(block))));
  return blocks.length > 0 ? new Hover(new MarkdownString(blocks.join("\n\n"))) : undefined;
}
