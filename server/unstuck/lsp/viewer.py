"""Displays generated text in any editor."""

import itertools
import stat
from concurrent.futures import Future
from pathlib import Path

from lsprotocol import types
from lsprotocol.types import MessageType
from pygls.lsp.server import LanguageServer

from unstuck.lsp.markup import format_plain_text
from unstuck.lsp.open_files import OpenFiles
from unstuck.workers import temporary_directories


class Viewer:
    def __init__(self, server: LanguageServer, files: OpenFiles) -> None:
        self._server = server
        self._files = files
        self._directory: Path | None = None
        self._paths: dict[str, Path] = {}
        self._file_numbers = itertools.count(1)

    def show_document(self, stem: str, suffix: str, text: str, message: str) -> None:
        """Open `text` as a file; show the plain text `message` instead if the editor cannot."""
        if not self._files.client_features.show_document:
            self.show_plain_text(message)
            return
        try:
            path = self._paths.get(text)
            if not (path and path.exists()):  # The system may delete old temporary files.
                path = self._write_file(stem, suffix, text)
        except OSError:
            self.show_plain_text(message)
            return

        def handle_response(response: Future[types.ShowDocumentResult]) -> None:
            if response.cancelled():
                return
            if response.exception() or not (response.result() and response.result().success):
                self.show_plain_text(message)

        request = types.ShowDocumentParams(path.as_uri(), take_focus=True)
        self._server.window_show_document(request).add_done_callback(handle_response)

    def show_message(self, message: str, kind: MessageType = MessageType.Info) -> None:
        """`message` may quote code with backticks."""
        self.show_plain_text(format_plain_text(message), kind)

    def show_plain_text(self, text: str, kind: MessageType = MessageType.Info) -> None:
        self._server.window_show_message(types.ShowMessageParams(kind, text))

    def close(self) -> None:
        if self._directory:
            temporary_directories.remove_directory(self._directory)

    def _write_file(self, stem: str, suffix: str, text: str) -> Path:
        if not (self._directory and self._directory.exists()):
            self._directory = temporary_directories.create_directory()
        # Each text has its own file, because an editor does not reload one that it has open.
        path = self._directory / f"{stem}-{next(self._file_numbers)}{suffix}"
        path.write_text(text, encoding="utf-8", errors="replace")
        path.chmod(stat.S_IREAD)  # Edits saved here would be lost with the directory.
        self._paths[text] = path
        return path
