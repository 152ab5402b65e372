"""A long-lived `ty server` subprocess. It sees only the texts that it is sent, and packages."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
import weakref
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import IO, Any, NamedTuple, cast
from urllib.parse import quote_from_bytes

from ty import find_ty_bin

from unstuck.diagnostics.ty import TY_RULES
from unstuck.languages.python.interpreter import format_version, kill_process
from unstuck.text.lines import LineIndex

TIMEOUT_SECONDS = 4.0
_RETRY_DELAY_SECONDS = 30.0
"""After a timeout ty is not restarted for this long, so that it cannot delay every request."""
_OLDEST_VERSION, _NEWEST_VERSION = (3, 8), (3, 15)
_MAIN_FILE_NAME = "unstuck-input.py"
_FILE_CREATED, _FILE_DELETED = 1, 3


class TyError(Exception):
    """ty is not installed, exited, did not answer in time, or rejected a request."""


class TyDiagnostic(NamedTuple):
    rule: str
    message: str
    start: int
    end: int


def _format_uri(path: Path) -> str:
    """`Path.as_uri` imports an HTTP client, which takes as long as starting ty."""
    quoted = quote_from_bytes(os.fsencode(path.as_posix()), safe="/:")
    is_unc_path = quoted.startswith("//")
    return f"file:{quoted}" if is_unc_path else f"file:///{quoted.removeprefix('/')}"


class TyServer:
    def __init__(self, executable: str, version: tuple[int, ...]) -> None:
        """ty finds the packages of the interpreter `executable` without running it."""
        version = min(max(version, _OLDEST_VERSION), _NEWEST_VERSION)
        self._configuration = {
            "environment": {"python": executable, "python-version": format_version(version)},
            "rules": dict.fromkeys(TY_RULES, "error"),
        }
        self._process: subprocess.Popen[bytes] | None = None
        self._texts: dict[str, str] = {}
        self._counter = count(1)
        self._retry_time = 0.0

    def check_text(self, text: str, modules: Mapping[str, str]) -> list[TyDiagnostic]:
        """`modules` has the text of each local module that `text` can import, by file name."""
        result = self._query("diagnostic", {**modules, _MAIN_FILE_NAME: text})
        lines = LineIndex(text)

        def get_offset(position: dict[str, int]) -> int:
            return lines.get_offset(position["line"], position["character"])

        return [
            TyDiagnostic(
                item.get("code", ""),
                item["message"],
                get_offset(item["range"]["start"]),
                get_offset(item["range"]["end"]),
            )
            for item in result["items"]
        ]

    def list_completions(self, text: str, modules: Mapping[str, str], offset: int) -> list[str]:
        line, character = LineIndex(text).get_position(offset)
        position = {"line": line, "character": character}
        result = self._query("completion", {**modules, _MAIN_FILE_NAME: text}, position=position)
        return [item["label"] for item in result["items"]] if result else []

    def _query(self, method: str, texts: dict[str, str], **parameters: object) -> Any:
        if time.monotonic() < self._retry_time:
            raise TyError("ty did not answer in time")
        # Killing the process also ends a read or a write that is blocked on its pipes.
        watchdog = threading.Timer(TIMEOUT_SECONDS, self._handle_timeout)
        watchdog.daemon = True
        watchdog.start()
        try:
            if not self._process or self._process.poll() is not None:
                self._start()
            self._synchronize_documents(texts)
            document = {"uri": _format_uri(self._directory / _MAIN_FILE_NAME)}
            return self._send_request(f"textDocument/{method}", textDocument=document, **parameters)
        except (OSError, ValueError, LookupError) as error:
            if self._process:
                kill_process(self._process)
            raise TyError("ty is not installed or stopped working") from error
        finally:
            watchdog.cancel()

    def _handle_timeout(self) -> None:
        self._retry_time = time.monotonic() + _RETRY_DELAY_SECONDS
        if self._process:
            self._process.kill()

    def _start(self) -> None:
        """ty exits when its standard input closes, so it does not outlive this process."""
        # A private project directory keeps ty from any configuration of the learner's.
        self._directory = Path(tempfile.mkdtemp(prefix="unstuck-ty-"))
        weakref.finalize(self, shutil.rmtree, self._directory, ignore_errors=True)
        (self._directory / "ty.toml").write_bytes(b'rules.all = "ignore"')
        environment = dict.fromkeys(("XDG_CONFIG_HOME", "APPDATA"), str(self._directory))
        environment |= {"TY_MAX_PARALLELISM": "1", "SYSTEMROOT": os.environ.get("SYSTEMROOT", "")}
        self._process = subprocess.Popen(
            [find_ty_bin(), "server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
            cwd=self._directory.parent,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        weakref.finalize(self, kill_process, self._process)
        self._input = cast(IO[bytes], self._process.stdin)
        self._output = cast(IO[bytes], self._process.stdout)
        self._texts = {}
        self._send_request(
            "initialize",
            workspaceFolders=[{"uri": _format_uri(self._directory), "name": "unstuck"}],
            capabilities={
                "general": {"positionEncodings": ["utf-32"]},
                "textDocument": {"diagnostic": {}},
            },
            initializationOptions={
                "untrustedWorkspace": True,
                "configuration": self._configuration,
                "completions": {"autoImport": False},
            },
        )
        self._send_message("initialized", {})

    def _synchronize_documents(self, texts: dict[str, str]) -> None:
        """Texts stay in memory, but ty resolves an import only if an empty file is on disk."""
        for name in self._texts | texts:
            text, path = texts.get(name), self._directory / name
            if text == self._texts.get(name):
                continue
            document = {"uri": _format_uri(path), "version": next(self._counter)}
            if text is None:
                path.unlink()
                self._send_message("textDocument/didClose", {"textDocument": document})
                self._send_file_event(path, _FILE_DELETED)
            elif name in self._texts:
                change = {"textDocument": document, "contentChanges": [{"text": text}]}
                self._send_message("textDocument/didChange", change)
            else:
                path.touch()
                self._send_file_event(path, _FILE_CREATED)
                document |= {"languageId": "python", "text": text}
                self._send_message("textDocument/didOpen", {"textDocument": document})
        self._texts = texts

    def _send_file_event(self, path: Path, event_type: int) -> None:
        changes = [{"uri": _format_uri(path), "type": event_type}]
        self._send_message("workspace/didChangeWatchedFiles", {"changes": changes})

    def _send_message(self, method: str, parameters: object, **fields: int) -> None:
        message = {"jsonrpc": "2.0", "method": method, "params": parameters, **fields}
        body = json.dumps(message).encode()
        self._input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def _send_request(self, method: str, **parameters: object) -> Any:
        request_id = next(self._counter)
        self._send_message(method, parameters, id=request_id)
        self._input.flush()
        while True:
            length = int(self._output.readline().removeprefix(b"Content-Length:"))
            self._output.readline()
            message = json.loads(self._output.read(length))
            if message.get("id") == request_id and "method" not in message:
                return message["result"]
