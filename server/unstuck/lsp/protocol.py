"""Extends pygls's protocol so that every request gets a response and no future leaks."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

from cattrs import BaseValidationError, transform_error
from lsprotocol import types
from pygls import exceptions
from pygls.protocol import LanguageServerProtocol

from unstuck.lsp.converters import (
    allow_markup_messages,
    allow_unknown_enum_values,
    compile_converters,
)
from unstuck.lsp.help import HELP, HelpRequest
from unstuck.lsp.stdio import END_OF_INPUT, Writer, read_in_background

_log = logging.getLogger(__name__)

# pygls's documents split lines at form feeds and misplace out-of-range columns, so its handlers for
# these notifications are removed.
_REPLACED_METHODS = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.NOTEBOOK_DOCUMENT_DID_OPEN,
    types.NOTEBOOK_DOCUMENT_DID_CHANGE,
    types.NOTEBOOK_DOCUMENT_DID_CLOSE,
)


class Protocol(LanguageServerProtocol):
    stop: Callable[[], None]
    """Ends `listen`; may be called from any thread."""

    async def listen(self, input_stream: BinaryIO, output_stream: BinaryIO) -> int:
        """Serve until the editor disconnects, and return the exit status."""
        for method in _REPLACED_METHODS:
            del self.fm.builtin_features[method]
        self.fm.builtin_features[types.WORKSPACE_EXECUTE_COMMAND] = self._execute_command
        self.set_writer(Writer(output_stream))
        allow_unknown_enum_values(self._converter)
        allow_markup_messages(self._converter)
        loop = asyncio.get_running_loop()
        message_queue: asyncio.Queue[Any] = asyncio.Queue()

        def enqueue_message(data: object) -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(message_queue.put_nowait, data)

        self.stop = lambda: enqueue_message(END_OF_INPUT)
        read_in_background(input_stream, enqueue_message)
        while (data := await message_queue.get()) is not END_OF_INPUT:
            if isinstance(data, dict) and data.get("method") == types.EXIT:
                break
            self._receive_message(data)
            # Start the request's handler now, before a later message changes the text.
            await asyncio.sleep(0)
        return 0 if self._shutdown else 1

    def prepare_converters(self) -> None:
        compile_converters(self._converter)

    def get_message_type(self, method: str) -> type[Any] | None:
        return HelpRequest if method == HELP else super().get_message_type(method)

    async def _execute_command(self, params: types.ExecuteCommandParams) -> Any:
        """Run in the request's task; pygls would start a second one, which cancellation misses."""
        # pygls validates the argument count only if `arguments` is a list.
        params.arguments = params.arguments or []
        command, arguments, _ = next(self.lsp_workspace__execute_command(params))
        return await command(*arguments)

    def _receive_message(self, data: Any) -> None:
        try:
            if self._validate_message(data):
                self.handle_message(self.structure_message(data))
        except exceptions.JsonRpcException as error:
            self._reject_message(data, error)

    def _validate_message(self, data: Any) -> bool:
        """Return whether to handle the message. Raise if its sender should get an error."""
        if isinstance(data, Exception):
            raise exceptions.JsonRpcParseError.of(data)
        if not isinstance(data, dict) or data.get("jsonrpc") != self.VERSION:
            raise exceptions.JsonRpcInvalidRequest("Not a JSON-RPC 2.0 message")
        if not isinstance(data.get("id", 0), int | str) and "method" in data:
            raise exceptions.JsonRpcInvalidRequest("id must be a number or a string")
        if _is_response(data):
            return True
        method = data.get("method")
        if not isinstance(method, str):
            raise exceptions.JsonRpcInvalidRequest("method must be a string")
        if self._shutdown:
            raise exceptions.JsonRpcInvalidRequest("The server has been shut down")
        if self._workspace is None and method != types.INITIALIZE:
            raise exceptions.JsonRpcServerNotInitialized
        if self._workspace is not None and method == types.INITIALIZE:
            raise exceptions.JsonRpcInvalidRequest("The server is already initialized")
        is_known = method in self.fm.features or method in self.fm.builtin_features
        if "id" in data and not (is_known and hasattr(self.get_message_type(method), "id")):
            raise exceptions.JsonRpcMethodNotFound.of(method)
        return is_known or method == types.CANCEL_REQUEST

    def _reject_message(self, data: Any, error: exceptions.JsonRpcException) -> None:
        fields = data if isinstance(data, dict) else {}
        if isinstance(error.__cause__, BaseValidationError):
            error = exceptions.JsonRpcInvalidParams.of("; ".join(transform_error(error.__cause__)))
        if _is_response(fields) or ("method" in fields and "id" not in fields):
            _log.warning("Ignored %s: %s", fields.get("method", "a response"), error)
            return
        request_id = fields["id"] if isinstance(fields.get("id"), int | str) else None
        # A plain dictionary, because lsprotocol would omit a null id.
        response = {"jsonrpc": self.VERSION, "id": request_id, "error": error.to_response_error()}
        self._send_data(response)

    def _execute_handler(self, msg_id: int | str, *args: Any, **kwargs: Any) -> None:
        super()._execute_handler(msg_id, *args, **kwargs)
        # pygls removes a future when it responds, which it never does for a notification.
        if future := self._request_futures.get(msg_id):
            future.add_done_callback(lambda _: self._request_futures.pop(msg_id, None))


def _is_response(data: dict[str, Any]) -> bool:
    return "method" not in data and "id" in data and ("result" in data or "error" in data)
