/** Decides which of the server's diagnostics are shown, and when. */
import {
  type Diagnostic,
  DiagnosticSeverity,
  type Disposable,
  EventEmitter,
  languages,
  type TextDocument,
  type Uri,
  window,
  workspace,
} from "vscode";
import { removeDuplicates } from "./duplicates";
import { getShowErrorsSetting } from "./settings";
import { isOpenInEditor } from "./tabs";

const SOURCE = "unstuck";
/** How long another extension has to report the same error. */
const DISPLAY_DELAY_MS = 1000;

interface DocumentDiagnostics {
  received: Diagnostic[];
  visible: Diagnostic[];
  version: number;
  timer?: NodeJS.Timeout;
}

function getExternalDiagnostics(uri: Uri): Diagnostic[] {
  return languages.getDiagnostics(uri).filter((diagnostic) => diagnostic.source !== SOURCE);
}

export function getVisibleDiagnostics(uri: Uri): Diagnostic[] {
  return languages.getDiagnostics(uri).filter((diagnostic) => diagnostic.source === SOURCE);
}

/** If another extension checks the language, new diagnostics are delayed to prevent flicker. */
export class DiagnosticStore implements Disposable {
  private readonly publishEmitter = new EventEmitter<Uri>();
  readonly onDidPublish = this.publishEmitter.event;
  private readonly collection = languages.createDiagnosticCollection(SOURCE);
  private readonly entries = new Map<TextDocument, DocumentDiagnostics>();
  private readonly externallyCheckedLanguages = new Set<string>();
  private readonly listeners = [
    workspace.onDidCloseTextDocument((document) => this.removeDocument(document)),
    languages.onDidChangeDiagnostics(({ uris }) => {
      for (const uri of uris) this.updateCollection(findDocument(uri));
    }),
    workspace.onDidChangeConfiguration(() => this.updateAllDocuments()),
    window.tabGroups.onDidChangeTabs(() => this.updateAllDocuments()),
    window.tabGroups.onDidChangeTabGroups(() => this.updateAllDocuments()),
    window.onDidChangeVisibleTextEditors(() => this.updateAllDocuments()),
  ];

  publish(uri: Uri, received: Diagnostic[]): void {
    const document = findDocument(uri);
    if (!document) return;
    const previousEntry = this.entries.get(document);
    clearTimeout(previousEntry?.timer);
    this.entries.set(document, {
      received,
      visible: previousEntry?.visible ?? [],
      version: document.version,
    });
    this.updateCollection(document);
    this.publishEmitter.fire(uri);
  }

  /** Includes hidden diagnostics. Returns undefined until the server has published any. */
  getDiagnostics(document: TextDocument): Diagnostic[] | undefined {
    return this.entries.get(document)?.received;
  }

  clear(): void {
    for (const document of this.entries.keys()) this.removeDocument(document);
  }

  dispose(): void {
    this.clear();
    for (const disposable of [...this.listeners, this.collection, this.publishEmitter]) {
      disposable.dispose();
    }
  }

  private removeDocument(document: TextDocument): void {
    clearTimeout(this.entries.get(document)?.timer);
    if (this.entries.delete(document)) this.collection.delete(document.uri);
  }

  private updateAllDocuments(): void {
    for (const document of this.entries.keys()) this.updateCollection(document);
  }

  private updateCollection(document: TextDocument | undefined, hasDelayElapsed = false): void {
    const entry = document && this.entries.get(document);
    if (!entry) return;
    const isOpen = isOpenInEditor(document);
    // A stale entry would bring back an error that the other extension has just cleared.
    if (isOpen && entry.version !== document.version) return;
    const filtered = isOpen ? this.filterDuplicates(document, entry.received) : [];
    const shouldDelay = this.externallyCheckedLanguages.has(document.languageId);
    const isVisible = (diagnostic: Diagnostic) =>
      entry.visible.some(
        (previous) =>
          previous.message === diagnostic.message ||
          previous.range.start.line === diagnostic.range.start.line,
      );
    const nextVisible = filtered.filter(
      (diagnostic) => hasDelayElapsed || isVisible(diagnostic) || !shouldDelay,
    );
    if (nextVisible.length < filtered.length) {
      entry.timer ??= setTimeout(() => {
        entry.timer = undefined;
        this.updateCollection(document, true);
      }, DISPLAY_DELAY_MS);
    }
    // `collection.set` triggers this method again, so an unchanged list must not be set.
    if (
      nextVisible.length !== entry.visible.length ||
      nextVisible.some((diagnostic, index) => diagnostic !== entry.visible[index])
    ) {
      entry.visible = nextVisible;
      this.collection.set(document.uri, nextVisible);
    }
  }

  private filterDuplicates(document: TextDocument, received: Diagnostic[]): Diagnostic[] {
    if (getShowErrorsSetting() === "always") return received;
    const external = getExternalDiagnostics(document.uri);
    if (external.some((diagnostic) => diagnostic.severity === DiagnosticSeverity.Error)) {
      this.externallyCheckedLanguages.add(document.languageId);
    }
    const isBlankLine = (line: number) =>
      line < document.lineCount && document.lineAt(line).isEmptyOrWhitespace;
    return removeDuplicates(received, external, isBlankLine);
  }
}

function findDocument(uri: Uri): TextDocument | undefined {
  const uriString = uri.toString();
  return workspace.textDocuments.find((document) => document.uri.toString() === uriString);
}
