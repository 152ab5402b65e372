"""Customizes the conversion of LSP messages to and from JSON."""

from enum import Enum, EnumType
from functools import cache

from cattrs import Converter
from lsprotocol import types
from pygls.protocol import JsonRPCResponseMessage

# Nested types come first, so that their containers are built from the registered hooks.
_SHARED_TYPES = (types.Position, types.Range, types.DiagnosticRelatedInformation, types.Diagnostic)
_RECEIVED_TYPES = (
    types.TextDocumentContentChangePartial,
    types.DidOpenTextDocumentNotification,
    types.DidChangeTextDocumentNotification,
    types.DidSaveTextDocumentNotification,
    types.CodeActionRequest,
)
_SENT_TYPES = (
    types.TextEdit,
    types.TextDocumentEdit,
    types.TextDocumentPositionParams,
    types.CodeAction,
    types.PublishDiagnosticsNotification,
    JsonRPCResponseMessage,
)


def allow_unknown_enum_values(converter: Converter) -> None:
    """LSP enumerations can grow, so the specification requires keeping unknown values."""
    for enum_type in vars(types).values():
        if isinstance(enum_type, EnumType):
            converter.register_structure_hook(enum_type, _structure_enum)
            converter.register_unstructure_hook(
                enum_type, lambda item: getattr(item, "value", item)
            )


def allow_markup_messages(converter: Converter) -> None:
    """Keep the `MarkupContent` message of LSP 3.18, to which lsprotocol would apply `str`.

    Code actions return other tools' diagnostics to the editor, which must recognize them.
    """
    structure = converter.get_structure_hook(types.Diagnostic)

    def structure_diagnostic(value: dict[str, object], diagnostic_type: type) -> object:
        diagnostic = structure(value, diagnostic_type)
        object.__setattr__(diagnostic, "message", value["message"])  # Bypasses the validator.
        return diagnostic

    converter.register_structure_hook(types.Diagnostic, structure_diagnostic)


def _structure_enum(value: object, enum_type: type[Enum]) -> object:
    try:
        return enum_type(value)
    except ValueError:
        return value


@cache
def compile_converters(converter: Converter) -> None:
    """Compile the hooks in advance for the messages between a save and its fix.

    cattrs compiles a hook on first use, and drops all unregistered hooks whenever it meets a new
    list type. Either would delay a fix by longer than the analysis takes.
    """
    for message_type in _SHARED_TYPES + _RECEIVED_TYPES:
        converter.register_structure_hook(message_type, converter.get_structure_hook(message_type))
    for sent_type in _SHARED_TYPES + _SENT_TYPES:
        converter.register_unstructure_hook(sent_type, converter.get_unstructure_hook(sent_type))
