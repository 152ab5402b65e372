"""The LSP transport on standard input and output."""

import threading
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, BinaryIO

from pygls.io_ import StdoutWriter, run

END_OF_INPUT = object()
"""Delivered last, when the editor has closed the input stream."""


class Writer(StdoutWriter):
    def write(self, data: bytes) -> None:
        # An editor that exits also closes standard input, which ends the server. On Windows the
        # write fails with EINVAL, which pygls would report through the same pipe in an infinite
        # loop.
        with suppress(OSError):
            super().write(data)


def read_in_background(stream: BinaryIO, on_message: Callable[[object], object]) -> None:
    """Call `on_message` with each message as plain JSON, or with the exception from parsing it.

    pygls's own reader would switch to a pool thread and back for each header line.
    """
    receiver: Any = SimpleNamespace(structure_message=None, handle_message=on_message)

    def read_messages() -> None:
        try:
            run(
                threading.Event(),
                stream,
                receiver,
                error_handler=lambda error, _: on_message(error),
            )
        finally:
            on_message(END_OF_INPUT)

    threading.Thread(target=read_messages, name="unstuck-input", daemon=True).start()
