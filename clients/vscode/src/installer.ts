/** The user interface of the server's installation: consent, progress and failure. */
import { type Memento, ProgressLocation, window } from "vscode";
import type { PrivateEnvironment } from "./environment";
import { describeInstallError } from "./install-errors";
import { log } from "./log";
import { showError } from "./notifications";

const CONSENT_KEY = "installConsent";
/** docs/vscode.md has the measured size for each platform. */
export const INSTALL_PROMPT =
  "Unstuck needs to install its server, the program that checks your code. " +
  "This is one download of about 100 MB, the size of a phone app. " +
  "After that it works offline, and your code never leaves this computer.";

export class Installer {
  constructor(
    private readonly environment: PrivateEnvironment,
    private readonly globalState: Memento,
  ) {}

  /** Prompts unless an answer is stored. Consent also covers later versions of the extension. */
  async requestConsent(): Promise<boolean> {
    if (this.globalState.get(CONSENT_KEY) === undefined) {
      const answer = await window.showInformationMessage(INSTALL_PROMPT, "Install", "No Thanks");
      if (!answer) return false;
      await this.globalState.update(CONSENT_KEY, answer === "Install");
    }
    return this.globalState.get(CONSENT_KEY, false);
  }

  /** Returns whether the installation succeeded. A failure is reported to the user. */
  async install(): Promise<boolean> {
    // Consent is withdrawn until success, so that a failed, cancelled or interrupted
    // installation is not repeated when the window reloads.
    await this.globalState.update(CONSENT_KEY, false);
    const controller = new AbortController();
    try {
      await window.withProgress(
        { location: ProgressLocation.Notification, title: "Installing Unstuck", cancellable: true },
        (progress, token) => {
          token.onCancellationRequested(() => controller.abort());
          return this.environment.install(controller.signal, (message) =>
            progress.report({ message }),
          );
        },
      );
    } catch (error) {
      if (controller.signal.aborted) return false;
      const cause = describeInstallError(error instanceof Error ? error.message : String(error));
      log.error(cause);
      void showError(
        `Unstuck could not install its server. ${cause} ` +
          "To try again, click Unstuck in the status bar.",
      );
      return false;
    }
    await this.globalState.update(CONSENT_KEY, true);
    return true;
  }
}
