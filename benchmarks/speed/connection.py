"""An LSP client for one language server process."""

import itertools
import json
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO, cast

import psutil
from programs import VALID_SOURCES, Program

from unstuck.lsp.stdio import read_in_background
from unstuck.text.lines import LineIndex

UNSTUCK_COMMAND = [sys.executable, "-m", "unstuck"]
SERVE_COMMAND = [*UNSTUCK_COMMAND, "serve"]
LEARNER_PYTHON = "python3.15"
_CLANGD = ["clangd", "--log=error", "--background-index=false", "--pch-storage=memory"]
_REFERENCE_SERVERS = {"c": _CLANGD, "cpp": _CLANGD, "python": ["ruff", "server"]}
_CAPABILITIES = {
    "textDocument": {
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
        "publishDiagnostics": {"relatedInformation": True, "versionSupport": True},
    },
    "workspace": {"workspaceEdit": {"documentChanges": True}},
}
_TIMEOUT_SECONDS = 240
_ERROR_SEVERITY = 1

Json = dict[str, Any]


def get_server_commands(language: str) -> dict[str, list[str]]:
    """Return Unstuck's command, then the reference server's if it is on PATH."""
    reference = _REFERENCE_SERVERS[language]
    return {"unstuck": SERVE_COMMAND} | (
        {reference[0]: reference} if shutil.which(reference[0]) else {}
    )


class Connection:
    def __init__(self, command: list[str], directory: Path) -> None:
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self._input = cast(BinaryIO, self._process.stdin)
        self._message_queue: SimpleQueue[Any] = SimpleQueue()
        self._request_ids = itertools.count()
        self._versions: dict[Path, int] = {}
        self._texts: dict[Path, str] = {}
        read_in_background(cast(BinaryIO, self._process.stdout), self._message_queue.put)
        params: Json = {
            "processId": None,
            "rootUri": directory.as_uri(),
            "capabilities": _CAPABILITIES,
        }
        if "unstuck" in command:
            params["initializationOptions"] = {"python": LEARNER_PYTHON}
        self._get_result("initialize", params)
        self._send_message("initialized", {})

    def close(self) -> None:
        self._input.close()
        self._process.wait(_TIMEOUT_SECONDS)

    def open(self, path: Path, program: Program) -> None:
        self._versions[path], self._texts[path] = 1, program.source
        item = {"languageId": program.language, "version": 1, "text": program.source}
        self._send_message("textDocument/didOpen", {"textDocument": {"uri": path.as_uri(), **item}})

    def open_notebook(self, path: Path, texts: list[str]) -> Path:
        """Return the path that identifies the last cell."""
        paths = [path / str(number) for number in range(len(texts))]
        self._versions |= dict.fromkeys(paths, 1)
        items = [
            {"uri": cell.as_uri(), "languageId": "python", "version": 1, "text": text}
            for cell, text in zip(paths, texts, strict=True)
        ]
        cells = [{"kind": 2, "document": item["uri"]} for item in items]
        notebook = {"uri": path.as_uri(), "notebookType": "jupyter-notebook", "version": 1}
        params = {"notebookDocument": notebook | {"cells": cells}, "cellTextDocuments": items}
        self._send_message("notebookDocument/didOpen", params)
        return paths[-1]

    def append(self, path: Path, text: str) -> None:
        lines = LineIndex(self._texts[path])
        line, character = lines.get_position(len(lines.text))
        end = {"line": line, "character": character}
        self._texts[path] += text
        self._versions[path] += 1
        change = {
            "textDocument": {"uri": path.as_uri(), "version": self._versions[path]},
            "contentChanges": [{"range": {"start": end, "end": end}, "text": text}],
            "wantDiagnostics": True,  # Turns off clangd's typing delay.
        }
        self._send_message("textDocument/didChange", change)

    def send_notification(self, event: str, path: Path) -> None:
        self._send_message(f"textDocument/{event}", {"textDocument": {"uri": path.as_uri()}})

    def wait_for_diagnostics(self, path: Path) -> list[Json]:
        """Wait for the diagnostics of the newest version."""

        def is_publication(message: Json) -> bool:
            params = message.get("params") or {}
            return (params.get("uri"), params.get("version")) == expected

        expected = path.as_uri(), self._versions[path]
        return list(self._wait_for_message(is_publication)["params"]["diagnostics"])

    def wait_for_fix(self, path: Path) -> bool:
        """Wait for the first error's code actions, and return whether one is a fix."""
        return self.request_fix(path, self.wait_for_diagnostics(path))

    def request_fix(self, path: Path, diagnostics: list[Json]) -> bool:
        if not diagnostics:
            return False
        first = min(diagnostics, key=lambda diagnostic: diagnostic["severity"])
        context = {"diagnostics": [first], "only": ["quickfix"]}
        params = {"textDocument": {"uri": path.as_uri()}, "range": first["range"]}
        actions = self._get_result("textDocument/codeAction", {**params, "context": context}) or []
        # One of ruff's edits only silences the message.
        return any(
            "edit" in action and "Disable for this line" not in action["title"]
            for action in actions
        )

    def request_hover(self, path: Path, position: Json) -> Any:
        params = {"textDocument": {"uri": path.as_uri()}, "position": position}
        return self._get_result("textDocument/hover", params)

    def measure_memory_mb(self) -> float:
        """Sum the resident memory of the server and its children; shared pages count in each."""
        server = psutil.Process(self._process.pid)
        return (
            sum(process.memory_info().rss for process in (server, *server.children(recursive=True)))
            / 1e6
        )

    def reject_false_errors(self, directory: Path, language: str) -> None:
        """A server that cannot find its headers stops early, which would make it look fast."""
        program = Program(language, VALID_SOURCES[language])
        self.open(path := program.write(directory, "valid"), program)
        for diagnostic in self.wait_for_diagnostics(path):
            if diagnostic["severity"] == _ERROR_SEVERITY:
                command, message = self._process.args, diagnostic["message"]
                raise SystemExit(f"{command!r} reports an error in a valid program: {message}")
        self.send_notification("didClose", path)
        path.unlink()

    def _send_message(self, method: str, params: Json, **fields: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self._input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._input.flush()

    def _get_result(self, method: str, params: Json) -> Any:
        request_id = next(self._request_ids)
        self._send_message(method, params, id=request_id)
        return self._wait_for_message(
            lambda message: message.get("id") == request_id and "method" not in message
        )["result"]

    def _wait_for_message(self, predicate: Callable[[Json], bool]) -> Json:
        while isinstance(message := self._message_queue.get(timeout=_TIMEOUT_SECONDS), dict):
            if predicate(message):
                return message
        raise SystemExit(f"The server stopped responding: {self._process.args!r}")
