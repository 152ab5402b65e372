"""Runs libclang on a text and converts its diagnostics to plain data."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from ctypes import byref
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from clang import cindex

from unstuck.diagnostics.clang import classify_clang_message
from unstuck.diagnostics.diagnostic import FATAL, IN_TEMPLATE, CompilerDiagnostic
from unstuck.languages.background_tasks import overlap_background_task
from unstuck.languages.c.compiler.preambles import get_leading_includes
from unstuck.languages.c.compiler.precompiled_headers import PrecompiledHeaderCache
from unstuck.languages.c.diagnostics import Diagnostics
from unstuck.languages.c.lexer import COMMENT_PATTERN
from unstuck.languages.c.library import HEADERS_DIRECTORY
from unstuck.text.edits import Edit

_UNNAMED_TYPE_LOCATION = re.compile(r"\((lambda|(?:unnamed|anonymous) \w+) at .*?:\d+:\d+\)")
"""clang names such a type by a path and a line that the learner never sees."""
_GLOBAL_SCOPE_OPERATOR = re.compile(rf"([(,](?:\s|{COMMENT_PATTERN})*+:):")
"""In C, clang 18 loops forever on `(::`. After `,`, it can be a macro's parenthesized argument."""
# libclang reuses a preamble only for a file that exists; its content is always replaced.
_MAIN_FILE = str(Path(__file__).with_name("unstuck-input.c"))
_PREAMBLE_ON_FIRST_PARSE, _FOR_SERIALIZATION = 0x104, 0x10
_MAX_REMARK_COUNT = 60
_INSTANTIATION_NOTE_SUFFIXES = ("requested here", "required here", "needed here")

COMMON_FLAGS = (
    "--target=x86_64-linux-musl",
    "-nostdinc",
    f"-isystem{HEADERS_DIRECTORY / 'clang'}",
    f"-isystem{HEADERS_DIRECTORY / 'libc'}",
    "-fspell-checking",
    "-ferror-limit=30",
    "-Wall",
    "-Wconditional-uninitialized",
    "-Wno-unused-but-set-variable",
    "-Wno-char-subscripts",
)
"""The flags that C and C++ share."""


@cache
def _get_index() -> Any:
    # A thread for each parse costs more than a small parse, and the worker process isolates a
    # crash. But on Windows the main thread has far less than the 8 MB of stack that clang needs.
    if sys.platform != "win32":
        os.environ["LIBCLANG_NOTHREADS"] = "1"
    # Preambles are stored on disk: in memory, each reparse is slower than the previous one.
    return cindex.Index.create()


def _parse_unit(flags: Sequence[str], files: Sequence[tuple[str, bytes]], options: int = 0) -> Any:
    """`files` has the path and content of each buffer, starting with the main file."""
    arguments = [*map(os.fsencode, flags)]
    buffers = [(os.fsencode(path), content) for path, content in files]
    return _get_index().parse(buffers[0][0], arguments, buffers, options)


@lru_cache(maxsize=24)
def _get_c_unit(preamble: str, flags: tuple[str, ...]) -> Any:
    return _parse_unit(flags, [(_MAIN_FILE, preamble.encode())], _PREAMBLE_ON_FIRST_PARSE)


def _precompile_headers(text: str, flags: tuple[str, ...], path: Path) -> bool:
    # A complete unit defines its virtual tables, and `-w` defers no warning to the end of a unit.
    # Otherwise every check would repeat that work.
    with overlap_background_task():
        unit = _parse_unit((*flags, "-w"), [(f"{path}.h", text.encode())], _FOR_SERIALIZATION)
    if any(entry.severity >= cindex.Diagnostic.Error for entry in _list_diagnostics(unit)):
        return False
    try:
        unit.save(os.fsencode(path))
    except cindex.TranslationUnitSaveError:
        return False
    return True


_cpp_headers = PrecompiledHeaderCache(_precompile_headers)


def get_clang_diagnostics(
    text: str, flags: tuple[str, ...], buffers: Sequence[tuple[str, str]] = ()
) -> Diagnostics:
    """Compiles `text`. Warnings are returned as remarks, with their option as the category.

    `buffers` has the path and text of each header that overrides the file on disk.
    """
    try:
        return _compile_text(text, flags, buffers)
    except cindex.TranslationUnitLoadError:  # For example, a preamble's file was deleted.
        _get_c_unit.cache_clear()
        _cpp_headers.clear()
        return _compile_text(text, flags, buffers)


def _compile_text(
    text: str, flags: tuple[str, ...], buffers: Sequence[tuple[str, str]]
) -> Diagnostics:
    is_cpp = "-xc++" in flags
    if not is_cpp and "::" in text:
        text = _GLOBAL_SCOPE_OPERATOR.sub(r"\1 ", text)
    preamble, body_start = ("", 0) if is_cpp else get_leading_includes(text)
    body = text[body_start:].encode()
    headers = [(path, content.encode()) for path, content in buffers]
    files = [(_MAIN_FILE, preamble.encode() + body), *headers]
    if is_cpp:
        flags = _cpp_headers.get_flags(text, flags)
        # A reparse without a preamble would repeat the previous text's unlocated diagnostics.
        with overlap_background_task():
            unit = _parse_unit(flags, files)
    else:
        unit = _get_c_unit(preamble, flags)
        _reparse_unit(unit, files)

    def get_offset(location: Any) -> int | None:
        if not location.file or location.file.name != _MAIN_FILE:
            return None
        byte_offset = max(int(location.offset) - len(preamble), 0)
        if text.isascii():
            return body_start + byte_offset
        return body_start + len(body[:byte_offset].decode(errors="ignore"))

    diagnostics, remark_count = [], 0
    for diagnostic in _list_diagnostics(unit):
        is_remark = diagnostic.severity < cindex.Diagnostic.Error
        remark_count += is_remark
        if not is_remark or remark_count <= _MAX_REMARK_COUNT:
            diagnostics.append(_convert_diagnostic(diagnostic, get_offset))
    return diagnostics


def _reparse_unit(unit: Any, files: Sequence[tuple[str, bytes]]) -> None:
    """The bindings' `reparse` ignores a failure, after which every text would appear valid."""
    entries = [(os.fsencode(path), content, len(content)) for path, content in files]
    array = (cindex._CXUnsavedFile * len(entries))(*entries)
    with overlap_background_task():
        error_code = cindex.conf.lib.clang_reparseTranslationUnit(unit, len(entries), array, 0)
    if error_code:
        raise cindex.TranslationUnitLoadError(f"libclang reparse failed with code {error_code}")


# The bindings' `diagnostics`, `children` and `fixits` define a class on each access, which costs a
# sixth of a check. The next three functions read the same lists directly.
def _list_diagnostics(unit: Any) -> list[Any]:
    api = cindex.conf.lib
    indices = range(api.clang_getNumDiagnostics(unit))
    return [cindex.Diagnostic(api.clang_getDiagnostic(unit, index)) for index in indices]


def _list_notes(diagnostic: Any) -> list[Any]:
    api = cindex.conf.lib
    notes = api.clang_getChildDiagnostics(diagnostic)
    indices = range(api.clang_getNumDiagnosticsInSet(notes))
    return [cindex.Diagnostic(api.clang_getDiagnosticInSet(notes, index)) for index in indices]


def _iterate_fixits(diagnostic: Any) -> Iterator[tuple[Any, str]]:
    """Yields each range and replacement. Like the bindings, it stops at the first deletion."""
    for index in range(cindex.conf.lib.clang_getDiagnosticNumFixIts(diagnostic)):
        span = cindex.SourceRange()
        if not (text := cindex.conf.lib.clang_getDiagnosticFixIt(diagnostic, index, byref(span))):
            return
        yield span, text


def _convert_diagnostic(
    diagnostic: Any, get_offset: Callable[[Any], int | None]
) -> CompilerDiagnostic:
    notes = _list_notes(diagnostic)
    note_offsets = [offset for note in notes if (offset := get_offset(note.location)) is not None]
    message = _UNNAMED_TYPE_LOCATION.sub(r"(\1)", diagnostic.spelling)
    start = get_offset(diagnostic.location)
    category = FATAL if diagnostic.severity == cindex.Diagnostic.Fatal else diagnostic.option
    if start is None:  # It is in a header: report it at the instantiation or the `#include`.
        requests = (note for note in notes if note.spelling.endswith(_INSTANTIATION_NOTE_SUFFIXES))
        offsets = (get_offset(note.location) for note in requests)
        if (start := next((offset for offset in offsets if offset is not None), None)) is not None:
            note_offsets, category = [], FATAL if category == FATAL else IN_TEMPLATE
        else:
            start = note_offsets.pop(0) if note_offsets else 0
        if header := diagnostic.location.file:
            message += f" (in {Path(header.name).name}, line {diagnostic.location.line})"
    fixits = []
    for owner in (diagnostic, *notes):
        edits = [
            (get_offset(span.start), get_offset(span.end), text)
            for span, text in _iterate_fixits(owner)
        ]
        if edits and all(None not in edit for edit in edits):
            fixits.append(tuple(sorted(map(Edit._make, edits))))
    code, slots = classify_clang_message(message)
    return CompilerDiagnostic(
        "error" if diagnostic.severity >= cindex.Diagnostic.Error else "remark",
        message,
        start,
        start,
        tuple(fixits),
        related_offset=note_offsets[0] if note_offsets else None,
        category=category,
        code=code,
        slots=slots,
        notes=tuple(note.spelling for note in notes) if message.startswith("no matching") else (),
    )
