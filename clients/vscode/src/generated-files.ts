/** Read-only files whose text is computed from a source document, and follows its edits. */
import {
  Disposable,
  EventEmitter,
  type FileChangeEvent,
  FileChangeType,
  type FileStat,
  FileSystemError,
  type FileSystemProvider,
  FileType,
  type TextDocument,
  Uri,
  workspace,
} from "vscode";
import type { DiagnosticStore } from "./diagnostics";
import type { Server } from "./server";

/** Equal to the server's delay between an edit and its check. */
const EDIT_DEBOUNCE_MS = 300;

export function createGeneratedUri(scheme: string, name: string, sourceUri: Uri): Uri {
  return Uri.from({ scheme, path: `/${name}`, query: String(sourceUri) });
}

export function openSourceDocument(generatedUri: Uri): Thenable<TextDocument> {
  return workspace.openTextDocument(Uri.parse(generatedUri.query));
}

function rejectChange(uri: Uri): never {
  throw FileSystemError.NoPermissions(uri);
}

/** A file system, because a reload restores its tabs but not those of a content provider. */
export class GeneratedFiles implements FileSystemProvider, Disposable {
  private readonly changeEmitter = new EventEmitter<FileChangeEvent[]>();
  readonly onDidChangeFile = this.changeEmitter.event;
  private readonly timers = new Map<TextDocument, NodeJS.Timeout>();
  private readonly listeners: Disposable;

  constructor(
    private readonly scheme: string,
    private readonly generateText: (source: TextDocument, server: Server) => Promise<string>,
    private readonly server: Server,
    diagnosticStore: DiagnosticStore,
  ) {
    this.listeners = Disposable.from(
      workspace.registerFileSystemProvider(scheme, this, {
        isCaseSensitive: true,
        isReadonly: true,
      }),
      workspace.onDidChangeTextDocument(({ document }) => this.scheduleRefresh(document.uri)),
      diagnosticStore.onDidPublish((uri) => this.scheduleRefresh(uri)), // The course may be new.
      server.onDidChangeState(() => this.scheduleRefresh()),
    );
  }

  async readFile(uri: Uri): Promise<Uint8Array> {
    const source = await openSourceDocument(uri);
    await this.server.waitForStart();
    return Buffer.from(await this.generateText(source, this.server));
  }

  /** VS Code reads a file again only if its `mtime` or `size` has changed. */
  stat = (): FileStat => ({ type: FileType.File, ctime: 0, mtime: Date.now(), size: 0 });
  watch = () => Disposable.from();
  readDirectory = () => [];
  createDirectory = rejectChange;
  writeFile = rejectChange;
  delete = rejectChange;
  rename = rejectChange;

  dispose(): void {
    for (const timer of this.timers.values()) clearTimeout(timer);
    this.listeners.dispose();
  }

  /** Refreshes the open files of `sourceUri`, or by default of every source. */
  private scheduleRefresh(sourceUri?: Uri): void {
    for (const document of workspace.textDocuments) {
      const { uri } = document;
      if (uri.scheme !== this.scheme || (sourceUri && uri.query !== String(sourceUri))) continue;
      clearTimeout(this.timers.get(document));
      const refresh = () => {
        this.timers.delete(document);
        this.changeEmitter.fire([{ type: FileChangeType.Changed, uri }]);
      };
      this.timers.set(document, setTimeout(refresh, EDIT_DEBOUNCE_MS));
    }
  }
}
