/** The user's settings, and the settings that are sent to the server. */
import { PVSC_EXTENSION_ID, PythonExtension } from "@vscode/python-extension";
import {
  commands,
  type Disposable,
  env,
  EventEmitter,
  extensions,
  type Uri,
  window,
  workspace,
} from "vscode";
import { log } from "./log";

export interface ServerSettings {
  companion: boolean;
  python: string | null;
  translationModel: string | null;
  trusted: boolean;
}

/** These settings have `machine` scope, so VS Code never reads them from a workspace. */
export function getPathSetting(name: "serverPath" | "translationModel"): string {
  return workspace.getConfiguration("unstuck").get(name, "").trim();
}

/** In a remote window, a setting with `machine` scope is listed only among the remote settings. */
export async function openServerSetting(): Promise<void> {
  const command = env.remoteName ? "openRemoteSettings" : "openSettings";
  await commands.executeCommand(`workbench.action.${command}`, { query: "unstuck.serverPath" });
}

export function getShowErrorsSetting(): "unlessShown" | "always" | "companion" {
  return workspace.getConfiguration("unstuck").get("showErrors", "unlessShown");
}

async function getPythonExtension(): Promise<PythonExtension | undefined> {
  // Workspace settings can select the interpreter, which the server would execute.
  const isAvailable = workspace.isTrusted && extensions.getExtension(PVSC_EXTENSION_ID);
  return isAvailable ? PythonExtension.api() : undefined;
}

async function getSelectedPython(resource: Uri): Promise<string | null> {
  try {
    const environments = (await getPythonExtension())?.environments;
    const selected = await environments?.resolveEnvironment(
      environments.getActiveEnvironmentPath(resource),
    );
    return selected?.executable.uri?.fsPath ?? null;
  } catch (error) {
    log.warn("The Python extension did not name its interpreter.", error);
    return null;
  }
}

export class Settings implements Disposable {
  private readonly changeEmitter = new EventEmitter<void>();
  readonly onDidChange = this.changeEmitter.event;
  private python: string | null = null;
  private pythonFile: Uri | undefined;
  private selectionListener: Disposable | undefined;
  private readonly listeners = [
    workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("unstuck")) this.changeEmitter.fire();
    }),
    workspace.onDidGrantWorkspaceTrust(() => {
      this.changeEmitter.fire();
      void this.updateSelectedPython();
    }),
    window.onDidChangeActiveTextEditor(() => this.updateSelectedPython()),
    extensions.onDidChange(() => this.updateSelectedPython()),
  ];

  constructor() {
    void this.updateSelectedPython();
  }

  getServerSettings(): ServerSettings {
    return {
      companion: getShowErrorsSetting() === "companion",
      python: this.python,
      translationModel: getPathSetting("translationModel") || null,
      trusted: workspace.isTrusted,
    };
  }

  dispose(): void {
    for (const disposable of [...this.listeners, this.selectionListener, this.changeEmitter]) {
      disposable?.dispose();
    }
  }

  /** Does nothing until a Python file is opened, to avoid activating the Python extension. */
  private async updateSelectedPython(): Promise<void> {
    const document = window.activeTextEditor?.document;
    if (document?.languageId === "python") this.pythonFile = document.uri;
    if (!this.pythonFile) return;
    const python = await getSelectedPython(this.pythonFile);
    if (python !== this.python) {
      this.python = python;
      this.changeEmitter.fire();
    }
    const extension = await getPythonExtension().catch(() => undefined);
    this.selectionListener ??= extension?.environments.onDidChangeActiveEnvironmentPath(() =>
      this.updateSelectedPython(),
    );
  }
}
