/** The entry point: creates the components and registers the commands. */
import { setTimeout as sleep } from "node:timers/promises";
import {
  commands,
  type ExtensionContext,
  languages,
  tasks,
  type TextDocument,
  Uri,
  window,
  workspace,
} from "vscode";
import type {
  TextDocumentIdentifier,
  TextDocumentPositionParams,
} from "vscode-languageclient/node";
import { generateRepair, REPAIR_SCHEME, showRepairDiff } from "./repair-diff";
import { DOCUMENT_SELECTOR, isSupportedDocument } from "./documents";
import { PrivateEnvironment } from "./environment";
import { gradeDocument } from "./grading";
import { GeneratedFiles } from "./generated-files";
import { removeRepeatedHeadlines } from "./hover";
import { Installer } from "./installer";
import { log } from "./log";
import { PANEL_VIEW_ID, ExamplesPanel } from "./panel/panel";
import { finishRun, runDocument } from "./run";
import { openSample } from "./samples";
import { Server } from "./server";
import { openServerSetting, Settings } from "./settings";
import { StatusItem } from "./status";
import { getActiveSourceEditor } from "./tabs";
import { CPP_SCHEME, generateCpp, saveCpp, showCpp } from "./translation";
import { DiagnosticStore } from "./diagnostics";

const PANEL_OPENED_KEY = "panelIntroduced";
const DOUBLE_CLICK_MS = 500;

let stopServer: (() => Promise<void>) | undefined;

/** Ignores calls while `command` is running, and the second call of a double click. */
function ignoreRepeats<Args extends unknown[]>(command: (...args: Args) => Promise<void>) {
  let isRunning = false;
  return async (...args: Args) => {
    if (isRunning) return;
    isRunning = true;
    const result = command(...args);
    void Promise.allSettled([result, sleep(DOUBLE_CLICK_MS)]).then(() => (isRunning = false));
    await result;
  };
}

export function activate(context: ExtensionContext): void {
  const { globalState, workspaceState, globalStorageUri, extensionUri } = context;
  const settings = new Settings();
  const status = new StatusItem();
  const diagnosticStore = new DiagnosticStore();
  const bundledDirectory = context.asAbsolutePath("bundled");
  const environment = new PrivateEnvironment(globalStorageUri.fsPath, bundledDirectory);
  const server = new Server(environment, new Installer(environment, globalState), settings, {
    handleDiagnostics: (uri, diagnostics) => diagnosticStore.publish(uri, diagnostics),
    provideHover: async (document, position, token, next) =>
      removeRepeatedHeadlines(await next(document, position, token), document, position),
    // Handled here, because the server would open the examples and the C++ as temporary files.
    executeCommand: (command, args: unknown[], next): unknown => {
      switch (command) {
        case "unstuck.showExamples":
          // The focus stays in the editor, so that the learner can type the fix.
          return panel.open((args[0] as TextDocumentPositionParams).position, true);
        case "unstuck.showCpp":
          return showCpp(Uri.parse((args[0] as TextDocumentIdentifier).uri));
        default:
          return next(command, args);
      }
    },
  });
  const panel: ExamplesPanel = new ExamplesPanel(
    Uri.joinPath(extensionUri, "dist"),
    server,
    diagnosticStore,
  );

  /** Every TOML file activates the extension, but only a course file needs the server. */
  function startServerForDocument(document: TextDocument): void {
    if (languages.match(DOCUMENT_SELECTOR, document)) server.start();
  }

  async function compareWithRepair(): Promise<void> {
    const editor = panel.getSourceEditor();
    // The panel explains what is missing.
    await (server.runningClient && editor ? showRepairDiff(editor.document) : panel.open());
  }

  async function withActiveFile(
    verb: string,
    action: (document: TextDocument) => Promise<void>,
  ): Promise<void> {
    const document = getActiveSourceEditor()?.document;
    if (!document) {
      void window.showInformationMessage(`Click in the program that you want to ${verb} first.`);
    } else await (server.runningClient ? action(document) : panel.open());
  }

  /** Opens the panel once per installation, because a beginner would not look for it. */
  async function openPanelOnFirstDiagnostic(): Promise<void> {
    const document = window.activeTextEditor?.document;
    if (globalState.get(PANEL_OPENED_KEY) || !document) return;
    if (!isSupportedDocument(document) || !diagnosticStore.getDiagnostics(document)?.length) return;
    await Promise.all([globalState.update(PANEL_OPENED_KEY, true), panel.open(undefined, true)]);
  }

  context.subscriptions.push(
    settings,
    status,
    diagnosticStore,
    panel,
    server.onDidChangeState(({ state, detail }) => {
      status.showState(state, detail);
      if (state !== "running") diagnosticStore.clear();
    }),
    diagnosticStore.onDidPublish(openPanelOnFirstDiagnostic),
    window.registerWebviewViewProvider(PANEL_VIEW_ID, panel),
    new GeneratedFiles(REPAIR_SCHEME, generateRepair, server, diagnosticStore),
    new GeneratedFiles(CPP_SCHEME, generateCpp, server, diagnosticStore),
    workspace.onDidOpenTextDocument(startServerForDocument),
    workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration("unstuck.serverPath")) await server.restart();
    }),
    commands.registerCommand("unstuck.openExamples", () => panel.open()),
    commands.registerCommand("unstuck.compare", compareWithRepair),
    commands.registerCommand("unstuck.openCpp", showCpp),
    commands.registerCommand("unstuck.keepCpp", (uri?: Uri) => saveCpp(server, uri)),
    commands.registerCommand("unstuck.gradeFile", () =>
      withActiveFile("grade", (document) => gradeDocument(document, workspaceState)),
    ),
    commands.registerCommand(
      "unstuck.runFile",
      ignoreRepeats(() => withActiveFile("run", runDocument)),
    ),
    tasks.onDidEndTask(finishRun),
    commands.registerCommand("unstuck.openSample", ignoreRepeats(openSample)),
    commands.registerCommand("unstuck.install", () => server.install()),
    commands.registerCommand("unstuck.restart", () => server.restart()),
    commands.registerCommand("unstuck.showLog", () => log.show()),
    commands.registerCommand("unstuck.openServerSetting", openServerSetting),
  );
  stopServer = () => server.stop();
  workspace.textDocuments.forEach(startServerForDocument);
}

export async function deactivate(): Promise<void> {
  await stopServer?.();
}
