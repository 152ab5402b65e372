/** The messages between the extension and the webview. Every string is plain text. */

/** `[start, end)` in code points. */
export type Span = [number, number];

export interface Change {
  before: string;
  after: string;
  removed: Span[];
  added: Span[];
}

export interface FixView {
  title: string;
  preferred: boolean;
  change: Change;
}

export interface DiagnosticView {
  kind: "diagnostic";
  /** Identifies the document version and the fixes, so that a stale click is rejected. */
  key: string;
  file: string;
  line: number;
  severity: "error" | "warning";
  message: string;
  explanation: string;
  compilerMessages: string[];
  /** Whether a static check reported them, in a file that compiles. */
  isFromChecker: boolean;
  examples: Change[];
  fixes: FixView[];
  /** Whether the course's level of help excludes fixes. */
  areFixesDisabled: boolean;
  hasRepair: boolean;
}

/** A button that executes the command `unstuck.KIND`. */
export interface Action {
  label: string;
  kind: "compare" | "install" | "restart" | "openSample" | "showLog" | "openServerSetting";
}

export interface NoticeView {
  kind: "notice";
  text: string;
  actions: Action[];
}

export type View = DiagnosticView | NoticeView;

export type WebviewRequest =
  { kind: "ready" | "goTo" | Action["kind"] } | { kind: "apply"; key: string; index: number };
