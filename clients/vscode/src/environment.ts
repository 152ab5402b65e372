/** The extension's private Python environment, which the bundled uv creates and installs into. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { log } from "./log";
import {
  type Command,
  getExecutableName,
  getTrustedPath,
  IS_WINDOWS,
  runCommand,
} from "./processes";

const DIRECTORY_PREFIX = "env-";
/** Written last, so that an interrupted installation is never used. */
const COMPLETION_MARKER = "complete";
const VSIX_TARGET = `${process.platform}-${process.arch}`;
/** Explicit, because a 32-bit Python on PATH cannot install the server's libraries. */
const ARCHITECTURE = process.arch === "arm64" ? "aarch64" : "x86_64";

export class PrivateEnvironment {
  constructor(
    private readonly storageDirectory: string,
    private readonly bundledDirectory: string,
  ) {}

  /** Returns a command for each complete installation of the bundled wheel. */
  async listServers(): Promise<Command[]> {
    const { prefix } = await this.findWheel();
    return (await this.listDirectories(prefix)).filter(isComplete).map(getServerCommand);
  }

  async install(signal: AbortSignal, reportProgress: (message: string) => void): Promise<void> {
    const uv = this.findUv();
    const { wheel, prefix } = await this.findWheel();
    // An incomplete directory of this wheel is kept: another window may be installing into it.
    const outdatedDirectories = (await this.listDirectories(DIRECTORY_PREFIX)).filter(
      (directory) => !path.basename(directory).startsWith(prefix) || isComplete(directory),
    );
    const directory = await mkdtemp(path.join(this.storageDirectory, prefix));
    const onLine = (line: string) => {
      const name = /^Downloading ([\w-]+)/.exec(line)?.[1];
      if (name) reportProgress(`downloading ${name.startsWith("cpython") ? "Python" : name}`);
    };
    const env = getUvEnvironment(directory);
    const run = (program: string, ...args: string[]) =>
      runCommand({ program, args }, { cwd: directory, env, signal, onLine });
    try {
      reportProgress("setting up Python");
      const request = `cpython-${PYTHON_VERSION}-any-${ARCHITECTURE}`;
      await run(uv, "venv", "--no-project", "--allow-existing", "--python", request, directory);
      reportProgress("downloading libraries");
      const server = getServerCommand(directory);
      const constraints = path.join(this.bundledDirectory, "constraints.txt");
      // Only wheels: building a library from source needs a compiler.
      const options = ["--only-binary=:all:", "--compile-bytecode", "--constraints", constraints];
      await run(uv, "pip", "install", ...options, "--python", server.program, wheel);
      await run(server.program, ...server.args, "--version");
      await removeDirectory(env.UV_CACHE_DIR);
      await writeFile(path.join(directory, COMPLETION_MARKER), "");
    } catch (error) {
      await removeDirectory(directory);
      throw error;
    }
    await Promise.all(outdatedDirectories.map(removeDirectory));
  }

  private findUv(): string {
    const uv = path.join(this.bundledDirectory, "uv", VSIX_TARGET, getExecutableName("uv"));
    if (existsSync(uv)) return uv;
    throw new Error(
      `This extension was built for another kind of computer. Install unstuck-${VSIX_TARGET}.vsix.`,
    );
  }

  /** `prefix` contains the wheel's hash, and starts the directory name of each installation. */
  private async findWheel(): Promise<{ wheel: string; prefix: string }> {
    const name = (await readdir(this.bundledDirectory)).find((entry) => entry.endsWith(".whl"));
    if (!name) throw new Error("This build of the extension does not contain the server.");
    const wheel = path.join(this.bundledDirectory, name);
    const hash = createHash("sha256").update(await readFile(wheel));
    return { wheel, prefix: `${DIRECTORY_PREFIX}${hash.digest("hex").slice(0, 8)}-` };
  }

  private async listDirectories(prefix: string): Promise<string[]> {
    await mkdir(this.storageDirectory, { recursive: true });
    const names = (await readdir(this.storageDirectory)).filter((name) => name.startsWith(prefix));
    return names.map((name) => path.join(this.storageDirectory, name));
  }
}

/** Makes uv write only inside `directory`, and look for Python only in trusted directories. */
function getUvEnvironment(directory: string) {
  const searchPath = getTrustedPath().filter(
    // On macOS, running /usr/bin/python3 opens a dialog that offers Apple's developer tools.
    (entry) => process.platform !== "darwin" || entry !== "/usr/bin",
  );
  return {
    UV_TLS_CA_STORE: "system", // A school's proxy has its certificate in the system store.
    ...process.env,
    PATH: searchPath.join(path.delimiter),
    NO_COLOR: "1",
    UV_CACHE_DIR: path.join(directory, "cache"),
    UV_PYTHON_INSTALL_DIR: path.join(directory, "python"),
  };
}

function isComplete(directory: string): boolean {
  return existsSync(path.join(directory, COMPLETION_MARKER));
}

/** Uses isolated mode (`-I`), so that a learner's `random.py` is never imported. */
function getServerCommand(directory: string): Command {
  const program = path.join(directory, IS_WINDOWS ? "Scripts/python.exe" : "bin/python");
  return { program, args: ["-I", "-m", "unstuck"] };
}

async function removeDirectory(directory: string): Promise<void> {
  try {
    await rm(directory, { recursive: true, force: true, maxRetries: 5 });
  } catch (error) {
    log.warn(`Could not remove ${directory}`, error); // Windows locks a running server's files.
  }
}
