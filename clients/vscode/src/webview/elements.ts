/** Builds elements from text nodes, so that a learner's code is never parsed as HTML. */
import type { Change, Span } from "../panel/messages";

export type Child = Node | string | false | undefined;

export function createElement(tag: string, className: string, ...children: Child[]): HTMLElement {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

export function createButton(
  id: string,
  className: string,
  label: string,
  onClick: () => void,
): HTMLElement {
  // The second click of a double click could hit a button that the first one has revealed.
  const onclick = ({ detail: clickCount }: MouseEvent) => {
    if (clickCount < 2) onClick();
  };
  return Object.assign(createElement("button", className, label), { id, onclick });
}

/** Renders the text between backticks as `<code>`. */
export function renderInlineCode(text: string): Child[] {
  return text
    .split(/`([^`\n]+|`)`/)
    .map((part, index) => (index % 2 ? createElement("code", "", part) : part));
}

export function renderChange({ before, after, removed, added }: Change): HTMLElement {
  const renderSide = (label: string, tag: string, code: string, spans: Span[]) =>
    createElement(
      "div",
      `side ${label.toLowerCase()}`,
      createElement("span", "label", label),
      createElement("pre", "", ...highlightSpans(code, spans, tag)),
    );
  return createElement(
    "div",
    "change",
    renderSide("Before", "del", before, removed),
    renderSide("After", "ins", after, added),
  );
}

function highlightSpans(code: string, spans: Span[], tag: string): Child[] {
  const codePoints = Array.from(code);
  let consumedOffset = 0;
  const parts = spans.flatMap(([start, end]) => {
    const unchangedText = codePoints.slice(consumedOffset, start).join("");
    consumedOffset = end;
    return [
      unchangedText,
      end > start && createElement(tag, "", codePoints.slice(start, end).join("")),
    ];
  });
  return [...parts, codePoints.slice(consumedOffset).join("")];
}
