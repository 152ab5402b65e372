/** The Examples panel: tracks the cursor and handles the webview's requests. */
import { randomUUID } from "node:crypto";
import {
  commands,
  type Disposable,
  Position,
  Selection,
  TabInputTextDiff,
  type TextDocument,
  type TextEditor,
  Uri,
  type Webview,
  type WebviewView,
  type WebviewViewProvider,
  window,
  workspace,
  type WorkspaceEdit,
} from "vscode";
import { NOTEBOOK_CELL_SCHEME, isSupportedDocument, getDisplayName } from "../documents";
import { type Help, requestNearestHelp, getHelpOffMessage } from "../help";
import { log } from "../log";
import { REPAIR_SCHEME } from "../repair-diff";
import type { Server } from "../server";
import { isInActiveTab } from "../tabs";
import type { DiagnosticStore } from "../diagnostics";
import type { WebviewRequest, View } from "./messages";
import { createDiagnosticView, NO_FILE_NOTICE, createServerNotice, createNotice } from "./views";

export const PANEL_VIEW_ID = "unstuck.examples";
const CURSOR_DEBOUNCE_MS = 100;
/** Equal to the server's debounce delay for new diagnostics. */
const TYPING_DEBOUNCE_MS = 1500;

interface HelpContext {
  document: TextDocument;
  version: number;
  help: Help;
  edits: WorkspaceEdit[];
}

interface PanelContent {
  view: View;
  helpContext?: HelpContext;
}

export class ExamplesPanel implements WebviewViewProvider, Disposable {
  private webviewView: WebviewView | undefined;
  private content: PanelContent = { view: NO_FILE_NOTICE };
  private lastEditor: TextEditor | undefined;
  private timer: NodeJS.Timeout | undefined;
  private typingDeadline = 0;
  private refreshId = 0;
  private appliedKey: string | undefined;
  private readonly listeners: Disposable[];

  constructor(
    private readonly assetDirectory: Uri,
    private readonly server: Server,
    diagnosticStore: DiagnosticStore,
  ) {
    const scheduleRefresh = () => this.scheduleRefresh();
    this.listeners = [
      window.onDidChangeActiveTextEditor(scheduleRefresh),
      window.onDidChangeVisibleTextEditors(scheduleRefresh),
      window.onDidChangeTextEditorSelection(({ textEditor }) => {
        if (isSupportedDocument(textEditor.document)) scheduleRefresh();
      }),
      workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document !== this.getSourceEditor()?.document || !contentChanges.length) return;
        this.typingDeadline = Date.now() + TYPING_DEBOUNCE_MS;
        scheduleRefresh();
      }),
      server.onDidChangeState(scheduleRefresh),
      diagnosticStore.onDidPublish(scheduleRefresh),
    ];
  }

  resolveWebviewView(webviewView: WebviewView): void {
    this.server.start();
    this.webviewView = webviewView;
    webviewView.webview.options = {
      enableScripts: true,
      localResourceRoots: [this.assetDirectory],
    };
    webviewView.webview.html = this.renderHtml(webviewView.webview);
    webviewView.webview.onDidReceiveMessage((request: WebviewRequest) =>
      this.handleRequest(request),
    );
    webviewView.onDidChangeVisibility(() => this.scheduleRefresh());
    webviewView.onDidDispose(() => (this.webviewView = undefined));
  }

  /** Returns the editor of the source file, even if a log, diff or walkthrough has the focus. */
  getSourceEditor(): TextEditor | undefined {
    const visibleEditors = window.visibleTextEditors;
    this.lastEditor = [window.activeTextEditor, this.lastEditor, ...visibleEditors].find(
      (editor) => editor && visibleEditors.includes(editor) && isSupportedDocument(editor.document),
    );
    return this.lastEditor;
  }

  /** Opens the panel, after moving the cursor to `position` if it is given. */
  async open(position?: { line: number; character: number }, preserveFocus = false): Promise<void> {
    if (position) this.moveCursor(position);
    await commands.executeCommand(`${PANEL_VIEW_ID}.focus`, { preserveFocus });
  }

  dispose(): void {
    clearTimeout(this.timer);
    for (const disposable of this.listeners) disposable.dispose();
  }

  private scheduleRefresh(): void {
    const refreshId = ++this.refreshId;
    clearTimeout(this.timer);
    if (!this.webviewView?.visible) return;
    const delay = Math.max(CURSOR_DEBOUNCE_MS, this.typingDeadline - Date.now());
    this.timer = setTimeout(() => {
      this.computeContent()
        .then(async (content) => {
          if (refreshId !== this.refreshId) return;
          this.content = content;
          this.appliedKey = undefined; // A reopened document reuses versions, and thus keys.
          await this.webviewView?.webview.postMessage(content.view);
        })
        // A crash changes the server's state, which schedules another refresh.
        .catch((error: unknown) => log.warn(`No help for the panel: ${String(error)}`));
    }, delay);
  }

  private async computeContent(): Promise<PanelContent> {
    const client = this.server.runningClient;
    if (!client) return { view: createServerNotice(this.server) };
    const editor = this.getSourceEditor();
    if (!editor) {
      // A diff has no editor while it opens, and a notice would hide the revealed fix again.
      const previousDocument = this.content.helpContext?.document;
      const isOpening = previousDocument && isInActiveTab(previousDocument);
      return isOpening ? this.content : { view: NO_FILE_NOTICE };
    }
    const { document, selection } = editor;
    const version = document.version;
    const help = await requestNearestHelp(client, document, selection.active);
    if (!help) {
      const helpOffMessage = await getHelpOffMessage(document);
      return {
        view: createNotice(helpOffMessage ?? `No errors found in ${getDisplayName(document)}.`),
      };
    }
    const edits = await Promise.all(
      help.fixes.map((fix) => client.protocol2CodeConverter.asWorkspaceEdit(fix.edit)),
    );
    const view = createDiagnosticView(document, help, edits);
    return { view, helpContext: { document, version, help, edits } };
  }

  private async handleRequest(request: WebviewRequest): Promise<void> {
    const { helpContext } = this.content;
    switch (request.kind) {
      case "ready":
        this.scheduleRefresh();
        break;
      case "goTo":
        if (helpContext) this.moveCursor(helpContext.help.range.start);
        await this.focusEditor();
        break;
      case "apply":
        await this.applyFix(request.key, request.index);
        break;
      case "compare":
      case "install":
      case "restart":
      case "openSample":
      case "showLog":
      case "openServerSetting":
        await commands.executeCommand(`unstuck.${request.kind}`);
    }
  }

  private async applyFix(key: string, index: number): Promise<void> {
    if (key === this.appliedKey) return; // The button was pressed twice.
    const { view, helpContext } = this.content;
    const isCurrent =
      view.kind === "diagnostic" &&
      view.key === key &&
      helpContext?.document.version === helpContext?.version;
    const edit = isCurrent && helpContext?.edits[index];
    this.appliedKey = key;
    if (edit && (await workspace.applyEdit(edit))) {
      this.typingDeadline = 0;
      this.scheduleRefresh();
      await this.focusEditor(); // So that Undo applies to the document.
    } else {
      this.appliedKey = undefined;
      void window.showInformationMessage("The fix was not applied: the file has changed.");
    }
  }

  private moveCursor({ line, character }: { line: number; character: number }): void {
    const editor = this.getSourceEditor();
    if (!editor) return;
    const position = new Position(line, character);
    editor.selection = new Selection(position, position);
    editor.revealRange(editor.selection);
  }

  private async focusEditor(): Promise<void> {
    const editor = this.getSourceEditor();
    const input = window.tabGroups.activeTabGroup.activeTab?.input;
    if (input instanceof TabInputTextDiff && input.modified.scheme === REPAIR_SCHEME) {
      await commands.executeCommand("workbench.action.compareEditor.focusSecondarySide");
    } else if (editor?.viewColumn && editor.document.uri.scheme !== NOTEBOOK_CELL_SCHEME) {
      await window.showTextDocument(editor.document, editor.viewColumn);
    } else {
      // A notebook cell or diff side has no view column; showing it would open another tab.
      await commands.executeCommand("workbench.action.focusActiveEditorGroup");
    }
  }

  private renderHtml(webview: Webview): string {
    const getAssetUrl = (name: string) =>
      String(webview.asWebviewUri(Uri.joinPath(this.assetDirectory, name)));
    const nonce = randomUUID();
    const policy = [
      "default-src 'none'",
      `style-src ${webview.cspSource}`,
      `script-src 'nonce-${nonce}'`,
      "base-uri 'none'",
      "form-action 'none'",
    ];
    return `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
          <title>Examples</title>
          <link rel="stylesheet" href="${getAssetUrl("page.css")}">
        </head>
        <body><main></main><script nonce="${nonce}" src="${getAssetUrl("page.js")}"></script></body>
      </html>`;
  }
}
