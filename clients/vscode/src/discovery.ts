/** Finds the server: `unstuck.serverPath`, then PATH, then the private environment. */
import { existsSync } from "node:fs";
import path from "node:path";
import type { PrivateEnvironment } from "./environment";
import { log } from "./log";
import { type Command, findOnPath, readOutput } from "./processes";
import { getPathSetting } from "./settings";

export interface ServerCommand extends Command {
  /** The version, origin and path, for the log and the status item. */
  description: string;
}

export class ServerPathError extends Error {
  constructor(configuredPath: string, cause: string) {
    super(
      `The setting unstuck.serverPath is "${configuredPath}", which ${cause}. ` +
        "Correct it, or clear it so that Unstuck finds its own server.",
    );
  }
}

/** Throws if `unstuck.serverPath` is invalid, because a fallback would hide the error. */
export async function findServer(
  environment: PrivateEnvironment,
): Promise<ServerCommand | undefined> {
  const configuredPath = getPathSetting("serverPath");
  if (configuredPath) {
    if (!path.isAbsolute(configuredPath)) {
      throw new ServerPathError(configuredPath, "is not a full path");
    }
    const server = await probeServer({ program: configuredPath, args: [] }, "the setting");
    if (server) return server;
    const cause = existsSync(configuredPath)
      ? "is not a working unstuck program"
      : "does not exist";
    throw new ServerPathError(configuredPath, cause);
  }
  for (const program of findOnPath("unstuck")) {
    const server = await probeServer({ program, args: [] }, "PATH");
    if (server) return server;
  }
  for (const command of await environment.listServers()) {
    const server = await probeServer(command, "the private environment");
    if (server) return server;
  }
  log.info("No server found");
  return undefined;
}

async function probeServer(command: Command, origin: string): Promise<ServerCommand | undefined> {
  const version = await readOutput({ ...command, args: [...command.args, "--version"] });
  if (!version || !/^unstuck \d/.test(version)) return undefined;
  return { ...command, description: `${version} from ${origin}: ${command.program}` };
}
