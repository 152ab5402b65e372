/** The panel's webview. It shows an example first and the fix on request, to encourage learning. */
import type { FixView, DiagnosticView, NoticeView, WebviewRequest, View } from "../panel/messages";
import {
  renderChange,
  createButton,
  type Child,
  createElement,
  renderInlineCode,
} from "./elements";

const EXAMPLE_PAGE_SIZE = 2;
const vscodeApi = acquireVsCodeApi();

let view: View | undefined;
let visibleExampleCount = 1;
let areFixesVisible = false;

function sendRequest(request: WebviewRequest): void {
  vscodeApi.postMessage(request);
}

/** Focuses the element with `focusId`, by default the one that had the focus before rendering. */
function render(focusId = document.hasFocus() ? document.activeElement?.id : undefined): void {
  if (!view) return;
  const parts = view.kind === "notice" ? renderNotice(view) : renderDiagnostic(view);
  document.querySelector("main")?.replaceWith(createElement("main", "", ...parts));
  if (focusId) document.getElementById(focusId)?.focus();
}

function makeFocusable(id: string, target: HTMLElement): HTMLElement {
  return Object.assign(target, { id, tabIndex: -1 });
}

function renderNotice({ text, actions }: NoticeView): Child[] {
  return [
    createElement("p", "notice", text),
    ...actions.map(({ label, kind }, index) =>
      createButton(kind, index ? "" : "primary", label, () => sendRequest({ kind })),
    ),
  ];
}

function renderDiagnostic(diagnostic: DiagnosticView): Child[] {
  const { severity, line, file, message, explanation, compilerMessages } = diagnostic;
  const location = `${severity === "error" ? "Error" : "Warning"} on line ${line} of ${file}`;
  return [
    createButton("location", `link location ${severity}`, location, () =>
      sendRequest({ kind: "goTo" }),
    ),
    createElement("h1", "", ...renderInlineCode(message)),
    createElement("p", "explanation", ...renderInlineCode(explanation)),
    diagnostic.examples.length > 0 && renderExamples(diagnostic),
    createElement(
      "section",
      "fixes",
      createElement("h2", "", "Your code"),
      ...renderFixes(diagnostic),
    ),
    compilerMessages.length > 0 &&
      createElement(
        "details",
        "",
        createElement(
          "summary",
          "",
          diagnostic.isFromChecker ? "Static check" : "Compiler message",
        ),
        ...compilerMessages.map((text) => createElement("pre", "", ...renderInlineCode(text))),
      ),
  ];
}

function renderExamples({ examples }: DiagnosticView): HTMLElement {
  const showMore = () => {
    const firstNewIndex = visibleExampleCount;
    visibleExampleCount += EXAMPLE_PAGE_SIZE;
    render(`example-${firstNewIndex}`);
  };
  return createElement(
    "section",
    "examples",
    createElement("h2", "", "How it is fixed in other code"),
    ...examples
      .slice(0, visibleExampleCount)
      .map((example, index) => makeFocusable(`example-${index}`, renderChange(example))),
    examples.length > visibleExampleCount &&
      createButton("more", "link", "More examples", showMore),
  );
}

function renderFixes(diagnostic: DiagnosticView): Child[] {
  if (diagnostic.areFixesDisabled) {
    return [createElement("p", "", "Your course has turned off automatic fixes.")];
  }
  const [firstFix] = diagnostic.fixes;
  if (!firstFix) return [createElement("p", "", "Unstuck found no fix for this problem.")];
  if (!areFixesVisible) {
    const revealFixes = () => {
      areFixesVisible = true;
      render("fixes");
    };
    return [
      createElement("p", "", "Try to fix it yourself first."),
      createButton(
        "reveal",
        "",
        firstFix.preferred ? "Show the fix" : "Show possible fixes",
        revealFixes,
      ),
    ];
  }
  const fixElements = diagnostic.fixes.map((fix, index) => renderFix(diagnostic, fix, index));
  const parts = firstFix.preferred
    ? [
        fixElements[0],
        fixElements.length > 1 &&
          createElement(
            "details",
            "",
            createElement("summary", "", "Other possible fixes"),
            ...fixElements.slice(1),
          ),
      ]
    : [createElement("p", "uncertain", describeUncertainty(fixElements.length)), ...fixElements];
  return [
    makeFocusable("fixes", createElement("div", "", ...parts)),
    diagnostic.hasRepair &&
      createButton("compare", "link", "Compare the whole file", () =>
        sendRequest({ kind: "compare" }),
      ),
  ];
}

function describeUncertainty(fixCount: number): string {
  return fixCount > 1
    ? "Unstuck cannot tell what you meant. These are guesses: choose one only if it is what you want."
    : "Unstuck cannot tell what you meant. This is one guess, and another change may be the right one.";
}

function renderFix({ key }: DiagnosticView, { title, preferred, change }: FixView, index: number) {
  const applyButton = createButton(`apply-${index}`, preferred ? "primary" : "", "Apply", () =>
    sendRequest({ kind: "apply", key, index }),
  );
  const titleElement = createElement("p", "", ...renderInlineCode(title));
  applyButton.ariaLabel = `Apply: ${titleElement.textContent}`;
  return createElement("div", "fix", titleElement, renderChange(change), applyButton);
}

function isSameDiagnostic(previous: View | undefined, next: View): boolean {
  if (previous?.kind !== "diagnostic" || next.kind !== "diagnostic") return false;
  return (
    previous.file === next.file && previous.line === next.line && previous.message === next.message
  );
}

window.addEventListener("message", ({ data }: MessageEvent<View>) => {
  if (JSON.stringify(data) === JSON.stringify(view)) return;
  if (!isSameDiagnostic(view, data)) {
    visibleExampleCount = 1;
    areFixesVisible = false;
    window.scrollTo(0, 0);
  }
  view = data;
  render();
});
sendRequest({ kind: "ready" });
