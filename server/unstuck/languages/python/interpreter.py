"""Finds the learner's Python interpreter, and runs it as a subprocess that compiles texts."""

import json
import os
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import IO, NamedTuple, cast

from unstuck.languages.background_tasks import overlap_background_task
from unstuck.languages.project import Project, cache_per_request
from unstuck.languages.python import compile_helper

SERVER_VERSION = sys.version_info[:2]
_STARTUP_TIMEOUT_SECONDS = 5.0
_MAX_HANDSHAKE_BYTES = 100_000
_EXECUTABLE_NAMES = ("python.exe", "python3.exe") if os.name == "nt" else ("python3", "python")
_APPLE_DEVELOPER_TOOLS = ("/Library/Developer/CommandLineTools", "/Applications/Xcode.app")


class _StartupError(Exception):
    """The message completes a sentence that begins with the interpreter's path."""


def format_version(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


class Interpreter:
    def __init__(self, path: str, is_trusted: bool) -> None:
        helper_source = Path(compile_helper.__file__).read_text("utf-8")
        self._command = [path, "-I", "-S", "-B", "-c", helper_source]
        # A version manager's shim reads the working directory to choose its version.
        self._working_directory = None if is_trusted else Path(__file__).parent
        self._start()

    def _start(self) -> None:
        try:
            self._process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=self._working_directory,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except (OSError, ValueError) as error:
            raise _StartupError("could not be started") from error
        self._requests = cast(IO[bytes], self._process.stdin)
        self._responses = cast(IO[bytes], self._process.stdout)
        lines: list[bytes] = []
        reader = threading.Thread(
            target=lambda: lines.append(self._responses.readline(_MAX_HANDSHAKE_BYTES)), daemon=True
        )
        reader.start()
        with overlap_background_task():
            reader.join(_STARTUP_TIMEOUT_SECONDS)
        try:
            handshake = json.loads(lines[0])
            self.version: tuple[int, ...] = tuple(handshake["version"])
            self.executable: str = handshake.get("executable") or self._command[0]
            self.builtins = frozenset(handshake["builtins"])
        except (LookupError, TypeError, ValueError) as error:
            self._process.kill()
            raise _StartupError("is not a working Python 3") from error
        self.close = weakref.finalize(self, kill_process, self._process)

    def compile_source(self, text: str, allow_await: bool) -> SyntaxError | list[tuple[str, str]]:
        """Call `compile_helper.compile_source` in the subprocess, restarting it if it exited."""
        if self._process.poll() is not None:
            self.close()
            try:
                self._start()
            except _StartupError:
                return compile_helper.compile_source(text, allow_await)
        try:
            self._requests.write(json.dumps([text, allow_await]).encode() + b"\n")
            self._requests.flush()
            response = json.loads(self._responses.readline())
        except OSError, ValueError:
            self.close()
            response = {}
        if "error" in response:
            return SyntaxError(response["error"], response["location"])
        if "warnings" not in response:  # Deep nesting makes the parser fail or crash.
            raise RecursionError
        return [(category, message) for category, message in response["warnings"]]


def kill_process(process: subprocess.Popen[bytes]) -> None:
    # Leaving the block closes the pipes, which fails if a request is still buffered.
    with suppress(OSError), process:
        process.kill()


class InterpreterSelection(NamedTuple):
    interpreter: Interpreter | None = None
    """None if the server's interpreter is used."""
    notice: str = ""
    executable: str = ""
    """The path that locates the learner's packages; empty if there is no working interpreter."""


@cache_per_request
def select_interpreter(project: Project) -> InterpreterSelection:
    """Examples and training programs, which have no `original_text`, use the server's."""
    if not project.python and project.original_text is None:
        return InterpreterSelection()
    path = _find_executable((project.python,)) if project.python else _find_default_interpreter()
    if path:
        with suppress(OSError):
            return _start_interpreter(path, project.is_trusted, Path(path).stat().st_mtime_ns)
    missing_path = path or project.python
    return (
        _select_fallback(missing_path, "was not found") if missing_path else InterpreterSelection()
    )


@lru_cache(maxsize=4)
def _start_interpreter(path: str, is_trusted: bool, _modified_ns: int) -> InterpreterSelection:
    """`_modified_ns` is part of the cache key, so that an upgraded interpreter is restarted."""
    real_path = Path(path).resolve()
    is_server_executable = real_path == Path(sys.executable).resolve()
    if is_server_executable or real_path.name == f"python{format_version(SERVER_VERSION)}":
        return InterpreterSelection(executable=path)
    try:
        interpreter = Interpreter(path, is_trusted)
    except _StartupError as error:
        if real_path.parent.name == "WindowsApps":  # A stub that only points to the Store.
            return InterpreterSelection()
        return _select_fallback(path, str(error))
    if interpreter.version != SERVER_VERSION:
        return InterpreterSelection(interpreter, executable=interpreter.executable)
    interpreter.close()
    return InterpreterSelection(executable=interpreter.executable)


def _select_fallback(path: str, reason: str) -> InterpreterSelection:
    version = format_version(SERVER_VERSION)
    notice = f"{path} {reason}, so Python files are checked as Python {version}."
    return InterpreterSelection(notice=notice)


@cache
def _find_default_interpreter() -> str | None:
    path = _find_executable(_EXECUTABLE_NAMES)
    # Without Apple's developer tools, /usr/bin/python3 is a stub that opens a dialog.
    is_stub = sys.platform == "darwin" and not any(map(os.path.isdir, _APPLE_DEVELOPER_TOOLS))
    return None if is_stub and path == "/usr/bin/python3" else path


def _find_executable(names: tuple[str, ...]) -> str | None:
    """Search PATH. Unlike `shutil.which`, never search the learner's working directory."""
    if Path(names[0]).name != names[0]:
        return str(Path(names[0]).absolute())
    paths = (
        f"{directory / name}{suffix}"
        for directory in filter(Path.is_absolute, map(Path, os.get_exec_path()))
        for name in names
        for suffix in ("", ".exe")
    )
    return next((path for path in filter(os.path.isfile, paths) if os.access(path, os.X_OK)), None)
