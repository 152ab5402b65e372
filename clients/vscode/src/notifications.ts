/** Notifications whose text may quote a learner's code or another program's output. */
import { commands, window } from "vscode";
import type { Action } from "./panel/messages";

/** VS Code would render `[a](command:b)` as a link. A zero-width space prevents that. */
export function escapeLinks(message: string): string {
  return message.replaceAll("](", "]\u200b(");
}

/** Buttons for a notification or the panel. `unstuck.KIND` is the command of each. */
export const SHOW_LOG: Action = { label: "Show Log", kind: "showLog" };
export const OPEN_SETTING: Action = { label: "Open the Setting", kind: "openServerSetting" };

export async function showError(message: string, action = SHOW_LOG): Promise<void> {
  if (await window.showErrorMessage(escapeLinks(message), action.label)) {
    await commands.executeCommand(`unstuck.${action.kind}`);
  }
}
