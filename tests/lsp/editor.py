"""A minimal LSP client for a real server process. It shares no code with the server."""

import itertools
import json
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from queue import SimpleQueue

import psutil

TIMEOUT_SECONDS = 60
SERVE_COMMAND = [sys.executable, "-m", "unstuck", "serve"]
FULL_CAPABILITIES = {
    "textDocument": {
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "publishDiagnostics": {"relatedInformation": True, "versionSupport": True},
    },
    "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}},
    "notebookDocument": {"synchronization": {}},
    "window": {"showDocument": {"support": True}},
}
_CODE_UNIT_COUNTS = {
    "utf-8": lambda code: 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000),
    "utf-16": lambda code: 1 + (code >= 0x10000),
    "utf-32": lambda code: 1,
}
ENCODINGS = list(_CODE_UNIT_COUNTS)


def get_position(text, offset, encoding="utf-16"):
    *previous_lines, line = re.split("\r\n|\r|\n", text[:offset])
    return {
        "line": len(previous_lines),
        "character": sum(_CODE_UNIT_COUNTS[encoding](ord(character)) for character in line),
    }


def get_cursor_offsets(text):
    """Return the offsets that are valid cursor positions."""
    return [
        offset
        for offset in range(len(text) + 1)
        if offset == 0 or text[offset - 1 : offset + 1] != "\r\n"
    ]


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


class Editor:
    def __init__(self, command=SERVE_COMMAND, **options):
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
        )
        self.encoding = "utf-16"
        self.received_messages = []
        self._unmatched_messages = []
        self._message_queue = SimpleQueue()
        self._ids = itertools.count(1)
        threading.Thread(target=self._read_messages, daemon=True).start()

    def _read_messages(self):
        with self.process.stdout as stream:
            while header := stream.readline():
                length = re.fullmatch(rb"Content-Length: (\d+)\r\n", header)
                if not length:
                    break
                while stream.readline().strip():
                    pass
                self._message_queue.put(json.loads(stream.read(int(length[1]))))
        self._message_queue.put(header)

    def initialize(self, capabilities=FULL_CAPABILITIES, encoding=None, settings=None):
        general = {"general": {"positionEncodings": [encoding]}} if encoding else {}
        params = {"processId": None, "initializationOptions": settings}
        result = self.get_result("initialize", params | {"capabilities": capabilities | general})
        self.server_capabilities = result["capabilities"]
        self.encoding = self.server_capabilities["positionEncoding"]
        self.send_notification("initialized", {})
        return self

    def configure(self, **settings):
        self.send_notification(
            "workspace/didChangeConfiguration", {"settings": {"unstuck": settings}}
        )

    def disconnect(self):
        self.process.stdin.close()
        return self.process.wait(TIMEOUT_SECONDS)

    def write(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def send_message(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def send_notification(self, method, params):
        self.send_message(method=method, params=params)

    def send_request(self, method, params):
        request_id = next(self._ids)
        self.send_message(id=request_id, method=method, params=params)
        return request_id

    def wait_for_response(self, request_id):
        return self.wait_for_message(
            lambda message: "method" not in message and message["id"] == request_id
        )

    def get_result(self, method, params):
        response = self.wait_for_response(self.send_request(method, params))
        assert "error" not in response, response
        return response["result"]

    def synchronize(self):
        """Return when the server has handled every message sent so far."""
        self.wait_for_response(self.send_request("test/ping", None))

    def wait_for_message(self, predicate):
        """Return the oldest message that matches `predicate` and has not been returned yet."""
        while not (match := next(filter(predicate, self._unmatched_messages), None)):
            message = self._message_queue.get(timeout=TIMEOUT_SECONDS)
            assert isinstance(message, dict), f"The stream ended with {message!r}"
            self.received_messages.append(message)
            self._unmatched_messages.append(message)
        self._unmatched_messages.remove(match)
        return match

    def wait_for_call(self, method):
        return self.wait_for_message(lambda message: message.get("method") == method)

    def get_call_params(self, method):
        """Return the parameters of every call of `method` so far."""
        self.synchronize()
        return [
            message["params"]
            for message in self.received_messages
            if message.get("method") == method
        ]

    def open(self, text, language="c", uri=None):
        buffer = Buffer(self, uri or f"untitled:Untitled-{next(self._ids)}", text)
        item = {"uri": buffer.uri, "languageId": language, "version": 1, "text": text}
        self.send_notification("textDocument/didOpen", {"textDocument": item})
        return buffer

    def open_file(self, path, text, language="c"):
        return self.open(text, language, path.as_uri())


class Buffer:
    def __init__(self, editor, uri, text):
        self.editor, self.uri, self.text, self.version = editor, uri, text, 1

    @property
    def document_params(self):
        return {"textDocument": {"uri": self.uri}}

    def get_range(self, start, end):
        encoding = self.editor.encoding
        return {
            "start": get_position(self.text, start, encoding),
            "end": get_position(self.text, end, encoding),
        }

    def find_range(self, substring):
        return self.get_range(
            self.text.index(substring), self.text.index(substring) + len(substring)
        )

    def get_position_params(self, substring):
        return self.document_params | {"position": self.find_range(substring)["start"]}

    def change(self, *changes):
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        self.editor.send_notification(
            "textDocument/didChange", {"textDocument": document, "contentChanges": changes}
        )

    def splice(self, start, end, new):
        """Edit the local text, and return the change to send."""
        change = {"range": self.get_range(start, end), "text": new}
        self.text = self.text[:start] + new + self.text[end:]
        return change

    def replace(self, old, new):
        start = self.text.index(old)
        self.change(self.splice(start, start + len(old), new))

    def save(self):
        self.editor.send_notification("textDocument/didSave", self.document_params)

    def close(self):
        self.editor.send_notification("textDocument/didClose", self.document_params)

    def wait_for_diagnostics(self, is_preliminary=False):
        """Return the next diagnostics that are published for the current version."""

        def is_current(message):
            params = message.get("params", {})
            if (params.get("uri"), params.get("version")) != (self.uri, self.version):
                return False
            return any("data" in entry for entry in params["diagnostics"]) == is_preliminary

        return self.editor.wait_for_message(is_current)["params"]["diagnostics"]

    def get_action_params(self, substring, **context):
        cursor = self.find_range(substring)["start"]
        selection = {"start": cursor, "end": cursor}
        return self.document_params | {
            "range": selection,
            "context": {"diagnostics": [], **context},
        }

    def request_actions(self, substring, **context):
        return self.editor.get_result(
            "textDocument/codeAction", self.get_action_params(substring, **context)
        )

    def request_hover(self, substring):
        return self.editor.get_result("textDocument/hover", self.get_position_params(substring))

    def request_help(self, substring):
        return self.editor.get_result("unstuck/help", self.get_position_params(substring))

    def apply_edit(self, workspace_edit):
        """Assert that the version is current and that every position exists."""
        if "changes" in workspace_edit:
            edits = workspace_edit["changes"][self.uri]
        else:
            (changes,) = workspace_edit["documentChanges"]
            assert changes["textDocument"] == {"uri": self.uri, "version": self.version}
            edits = changes["edits"]

        def find_offset(position):
            return next(
                offset
                for offset in get_cursor_offsets(self.text)
                if self.get_range(offset, offset)["start"] == position
            )

        spans = [
            (*map(find_offset, (edit["range"]["start"], edit["range"]["end"])), edit["newText"])
            for edit in edits
        ]
        self.change(*(self.splice(*span) for span in reversed(spans)))
