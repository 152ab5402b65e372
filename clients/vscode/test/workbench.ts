/** A page object for the VS Code window. */
import { errors, type Locator, type Page } from "playwright-core";
import { waitUntil } from "./code-server.ts";

/** The Playwright options for one attempt of a retried action. */
export const ATTEMPT_TIMEOUT = { timeout: 15_000 };

/**
 * VS Code silently drops input: a focus change closes the Command Palette or a menu, and the light
 * bulb's refresh, up to 750 ms after the cursor moves, cancels a menu that is opening.
 */
async function retryOnTimeout(description: string, attempt: () => Promise<void>): Promise<void> {
  await waitUntil(description, async () => {
    try {
      await attempt();
      return true;
    } catch (error) {
      if (!(error instanceof errors.TimeoutError)) throw error;
      console.log(`Retrying until ${description}: ${error.message.split("\n", 1).join()}`);
      return false;
    }
  });
}

export class Workbench {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  get panel() {
    return this.page
      .frameLocator('iframe.webview[src*="extensionId=unstuck"]')
      .frameLocator("#active-frame");
  }

  get statusItem(): Locator {
    return this.page.locator('[id="unstuck.unstuck.unstuck.status"]');
  }

  get problems(): Locator {
    return this.page.locator(".markers-panel");
  }

  getPanelButton(name: string | RegExp): Locator {
    return this.panel.getByRole("button", { name });
  }

  /** The button's label depends on whether a fix is preferred. */
  get showFixesButton(): Locator {
    return this.getPanelButton(/^Show (the fix|possible fixes)/);
  }

  async applyFirstFix(): Promise<void> {
    await this.showFixesButton.click();
    await this.getPanelButton(/Apply/).first().click();
  }

  getNotification(text: string): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  /** Opens a file of the workspace, or of its subdirectory `directory`, from the explorer. */
  async openFile(name: string, directory?: string): Promise<void> {
    const getTreeItem = (name: string) => this.page.getByRole("treeitem", { name, exact: true });
    await this.retryUntilVisible(this.getEditor(name), async () => {
      await this.runCommand("File: Focus on Files Explorer");
      if (directory)
        await this.retryUntilVisible(getTreeItem(name), () =>
          getTreeItem(directory).click(ATTEMPT_TIMEOUT),
        );
      await getTreeItem(name).dblclick(ATTEMPT_TIMEOUT);
    });
  }

  getEditor(name: string): Locator {
    return this.page.locator(`.monaco-editor[data-uri*="${name}"]:visible`).first();
  }

  get focusedEditor(): Locator {
    return this.page.locator(".part.editor .monaco-editor.focused");
  }

  getActiveTab(title: string): Locator {
    return this.page.locator(".tab.active", { hasText: title });
  }

  /** Repeats `action`, which must be idempotent, until `result` is visible. */
  async retryUntilVisible(result: Locator, action: () => Promise<void>): Promise<void> {
    await retryOnTimeout(`${result.toString()} is visible`, async () => {
      if (!(await result.isVisible())) await action();
      await this.moveMouseAway();
      await result.waitFor(ATTEMPT_TIMEOUT);
    });
  }

  /** Returns a row of the Command Palette, a quick pick or a file dialog. */
  getQuickPickItem(label: string): Locator {
    const rows = this.page.locator(".quick-input-list .label-name");
    return rows.filter({ has: this.page.getByText(label, { exact: true }) }).first();
  }

  async runCommand(title: string): Promise<void> {
    await retryOnTimeout(`the palette runs ${title}`, async () => {
      const input = this.page.locator(".quick-input-widget input");
      // An open palette keeps its list, even if a command has become available since.
      if (await input.isVisible()) {
        await input.press("Escape", ATTEMPT_TIMEOUT);
        await input.waitFor({ ...ATTEMPT_TIMEOUT, state: "hidden" });
      }
      await this.page.keyboard.press("F1");
      await input.fill(`>${title}`, ATTEMPT_TIMEOUT);
      // A row without a highlight belongs to a stale list that is about to be replaced.
      await this.getQuickPickItem(title).locator(".highlight").first().click(ATTEMPT_TIMEOUT);
    });
    await this.moveMouseAway();
  }

  /** Unlike a browser reload, the command first saves the window's and the extension's state. */
  async reloadWindow(): Promise<void> {
    await Promise.all([
      this.page.waitForEvent("load"),
      this.runCommand("Developer: Reload Window"),
    ]);
  }

  async applyQuickFix(title: string): Promise<void> {
    const row = this.page.locator(".action-widget .monaco-list-row", { hasText: title }).first();
    await retryOnTimeout(`the menu runs ${title}`, async () => {
      await this.runCommand("Quick Fix...");
      // The menu ignores clicks until the pointer has moved.
      await row.hover({ ...ATTEMPT_TIMEOUT, force: true });
      await row.click(ATTEMPT_TIMEOUT);
    });
    await this.moveMouseAway();
  }

  getLine(text: string): Locator {
    return this.page.locator(".editor-instance .view-line", { hasText: text });
  }

  /** Moves the cursor to the end of the line that contains `text`. */
  async moveCursorToLine(text: string): Promise<void> {
    await this.getLine(text).click({ position: { x: 60, y: 5 } }); // Avoids the light bulb.
    await this.moveMouseAway();
    await this.page.keyboard.press("End");
  }

  /** A mouse left at the click position would open hovers that cover the next target. */
  private async moveMouseAway(): Promise<void> {
    await this.page.mouse.move(1, 1);
  }

  /** Returns the editor's text, including unsaved changes. */
  async getText(): Promise<string> {
    const lines = await this.page.locator(".editor-instance .view-line").evaluateAll((elements) =>
      elements.map((element) => ({
        top: parseFloat(element.style.top),
        text: element.textContent,
      })),
    );
    return lines
      .sort((a, b) => a.top - b.top)
      .map(({ text }) => text.replaceAll("\u00a0", " "))
      .join("\n");
  }

  async waitForText(text: string): Promise<void> {
    await waitUntil(`the editor contains:\n${text}`, async () => (await this.getText()) === text);
  }

  /** Waits until the Problems view, which must be open, lists exactly `sources`. */
  async waitForProblemSources(...sources: string[]): Promise<void> {
    const sourceLabels = this.problems.locator(".marker-source");
    await waitUntil(
      `the problems are from [${sources.join()}]`,
      async () => (await sourceLabels.allTextContents()).sort().join() === sources.join(),
    );
  }

  async waitForStatus(text: string, timeoutMs?: number): Promise<void> {
    const hasStatus = async () => (await this.statusItem.allInnerTexts()).join().trim() === text;
    await waitUntil(`the status is "${text}"`, hasStatus, timeoutMs);
  }
}
