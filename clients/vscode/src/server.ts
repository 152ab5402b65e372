/** Starts, monitors and stops the language server. */
import { homedir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { EventEmitter, window } from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  type Middleware,
  MessageType,
  RevealOutputChannelOn,
  ShowMessageNotification,
  type ShowMessageParams,
  State as ClientState,
} from "vscode-languageclient/node";
import { findServer, type ServerCommand, ServerPathError } from "./discovery";
import { DOCUMENT_SELECTOR } from "./documents";
import type { PrivateEnvironment } from "./environment";
import { INSTALL_PROMPT, type Installer } from "./installer";
import { log } from "./log";
import { escapeLinks, OPEN_SETTING, SHOW_LOG, showError } from "./notifications";
import type { Action } from "./panel/messages";
import type { Settings } from "./settings";
import type { ServerState } from "./status";

const SERVER_STATES: Record<ClientState, ServerState> = {
  [ClientState.Starting]: "starting",
  [ClientState.Running]: "running",
  [ClientState.Stopped]: "stopped",
  [ClientState.StartFailed]: "stopped",
};

const START_TIMEOUT_MS = 10_000;
export const NOT_RUNNING_MESSAGE = "Unstuck is not running.";
const CRASH_FAILURE = {
  message: "Unstuck has stopped, because its server crashed.",
  action: SHOW_LOG,
};

/** Suppresses notifications of protocol errors. The status item and the panel show the state. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

function showServerMessage({ type, message }: ShowMessageParams): void {
  const text = escapeLinks(message);
  const button = "OK"; // Without a button, VS Code truncates the text to one line.
  if (type === MessageType.Error) void window.showErrorMessage(text, button);
  else if (type === MessageType.Warning) void window.showWarningMessage(text, button);
  else void window.showInformationMessage(text, button);
}

export class Server {
  private readonly stateEmitter = new EventEmitter<{ state: ServerState; detail?: string }>();
  readonly onDidChangeState = this.stateEmitter.event;
  state: ServerState = "starting";
  /** Why `state` is "stopped", and the button that leads to the remedy. */
  failure: { message: string; action: Action } = CRASH_FAILURE;
  private client: LanguageClient | undefined;
  private taskQueue: Promise<void> | undefined;

  constructor(
    private readonly environment: PrivateEnvironment,
    private readonly installer: Installer,
    private readonly settings: Settings,
    private readonly middleware: Middleware,
  ) {
    settings.onDidChange(() => this.sendSettings());
  }

  get runningClient(): LanguageClient | undefined {
    return this.client?.isRunning() ? this.client : undefined;
  }

  /** Does nothing after the first start, even if that failed. */
  start(): void {
    if (!this.taskQueue) void this.restart();
  }

  /** Resolves when any start or installation has succeeded or failed. */
  async waitForStart(): Promise<void> {
    await this.taskQueue;
  }

  async restart(): Promise<void> {
    await this.enqueueTask(() => this.findAndStart());
    // Not queued, so that an unanswered prompt does not block a later restart.
    if (this.state === "missing" && (await this.installer.requestConsent())) await this.install();
  }

  install(): Promise<void> {
    return this.enqueueTask(async () => {
      await this.findAndStart(); // Another window or an earlier task may have installed the server.
      if (this.state !== "missing") return;
      this.setState("installing");
      if (await this.installer.install()) await this.findAndStart();
      else this.setState("missing", INSTALL_PROMPT);
    });
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.state === ClientState.Starting) {
      // A starting client cannot be stopped.
      await Promise.race([Promise.allSettled([client.start()]), sleep(START_TIMEOUT_MS)]);
    }
    // `dispose` kills an unresponsive server, and then rejects.
    await client?.dispose().catch((error: unknown) => log.warn(String(error)));
  }

  private enqueueTask(task: () => Promise<void>): Promise<void> {
    const previousTask = this.taskQueue ?? Promise.resolve();
    this.taskQueue = previousTask.then(task).catch(async (error: unknown) => {
      const reason = error instanceof Error ? error.message : String(error);
      log.error(reason);
      await this.stop();
      const action = error instanceof ServerPathError ? OPEN_SETTING : SHOW_LOG;
      this.failure = { message: `Unstuck could not start. ${reason}`, action };
      this.setState("stopped", reason);
      void showError(this.failure.message, action);
    });
    return this.taskQueue;
  }

  private async findAndStart(): Promise<void> {
    await this.stop();
    this.failure = CRASH_FAILURE;
    this.setState("starting");
    const command = await findServer(this.environment);
    if (command) await this.startClient(command);
    else this.setState("missing", INSTALL_PROMPT);
  }

  /** The client library restarts a crashed server, up to five crashes in three minutes. */
  private async startClient({ program, args, description }: ServerCommand): Promise<void> {
    log.info(`Using ${description}`);
    const client = new QuietClient(
      "unstuck",
      "Unstuck",
      { command: program, args: [...args, "serve"], options: { cwd: homedir() } },
      {
        documentSelector: DOCUMENT_SELECTOR,
        initializationOptions: () => this.settings.getServerSettings(),
        initializationFailedHandler: () => false,
        middleware: this.middleware,
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    this.client = client;
    client.onNotification(ShowMessageNotification.type, showServerMessage);
    client.onDidChangeState(({ newState }) => {
      if (client === this.client) this.setState(SERVER_STATES[newState], description);
    });
    await client.start();
    await this.sendSettings(); // The settings may have changed during startup.
  }

  private async sendSettings(): Promise<void> {
    await this.runningClient?.sendNotification(DidChangeConfigurationNotification.type, {
      settings: { unstuck: this.settings.getServerSettings() },
    });
  }

  private setState(state: ServerState, detail?: string): void {
    this.state = state;
    this.stateEmitter.fire({ state, detail });
  }
}
