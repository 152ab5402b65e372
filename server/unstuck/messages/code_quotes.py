"""Selects the source fragments that messages quote to identify a position."""

import re
from collections.abc import Iterator

from unstuck.messages.templates import MAX_QUOTED_CHARACTERS
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import CLOSING_BRACKET, OPENING_BRACKET

# Fragments can end inside a token or an unterminated string, so the lexer is not used for them.
_LEXEME = re.compile(r"""\d*\.\d\w*|\\?\w+|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[-+*/%<>=!&|]+|\S""")
_OPERAND = re.compile(r"""\w|\.\d|["'].""")
_DECLARED_TYPE = re.compile(r"^(?:int|float|double|char) (?=\w+ ?=)")
_MAX_SUFFIX_CHARACTERS = 24
_MAX_CONTEXT_CHARACTERS = 160
"""The context on each side of a position. Bounds the cost of matching on very long lines."""


def format_line_number(snapshot: Snapshot, offset: int) -> str:
    return str(snapshot.get_original_line_number(offset))


def get_nearest_token_index(snapshot: Snapshot, offset: int) -> int:
    return min(snapshot.get_token_index(offset), len(snapshot.tokens) - 1)


def get_row_code(snapshot: Snapshot, row: int) -> str:
    """Return the code of `row` without indentation or comment, or "" if `row` is out of range."""
    if not 0 <= row < snapshot.row_count:
        return ""
    span = snapshot.get_row_span(row)
    return snapshot.get_source_text(span.start, span.stop)[: 2 * _MAX_CONTEXT_CHARACTERS]


def get_row_at_offset(snapshot: Snapshot, offset: int) -> int:
    """Return the row on the line of `offset`, or the previous row if that line has no code."""
    lines = snapshot.lines
    line_index = lines.get_line_index(offset)
    code_start = lines.starts[line_index] + len(lines.get_indentation(line_index))
    return snapshot.get_row_index(get_nearest_token_index(snapshot, max(offset, code_start)))


def get_adjacent_code(snapshot: Snapshot, start: int, end: int) -> tuple[str, str]:
    """Return the code before `start` and after `end` on their line, without a trailing comment."""
    lines = snapshot.lines
    line_start = lines.starts[lines.get_line_index(start)]
    line_end = lines.ends[lines.get_line_index(end)]
    if snapshot.row_count:
        row_span = snapshot.get_row_span(get_row_at_offset(snapshot, end))
        code_end = snapshot.tokens[row_span.stop].start
        line_end = min(line_end, code_end)
        start = min(start, code_end) if code_end >= line_start else start
    left = snapshot.text[max(line_start, start - _MAX_CONTEXT_CHARACTERS) : start]
    right = snapshot.text[end : min(line_end, end + _MAX_CONTEXT_CHARACTERS)]
    return left.lstrip(), right.rstrip()


def find_anchor_text(left: str, right: str) -> str:
    """Return the shortest suffix of `left` that is a complete operand and unique on the line."""
    line = _join_lexemes(left, right)
    for suffix in _iterate_operand_suffixes(left):
        spaced_suffix = _join_lexemes(suffix.removeprefix("…"))
        if line.find(spaced_suffix) == line.rfind(spaced_suffix):
            return suffix
    return left.rstrip()


def find_last_operand(left: str) -> str:
    """Return the shortest suffix of `left` that is a complete operand."""
    return next(_iterate_operand_suffixes(left), left.rstrip())


def _join_lexemes(*fragments: str) -> str:
    return f" {' '.join(lexeme for text in fragments for lexeme in _LEXEME.findall(text))} "


def _iterate_operand_suffixes(left: str) -> Iterator[str]:
    """Yield the suffixes of `left` that start with an operand, shortest first."""
    matches = list(_LEXEME.finditer(left))
    lexemes = [match[0] for match in matches]
    depth = 0
    for index in reversed(range(len(lexemes))):
        lexeme, suffix = lexemes[index], left[matches[index].start() :].rstrip()
        depth = max(depth + (lexeme in OPENING_BRACKET) - (lexeme in CLOSING_BRACKET), 0)
        follows_operand = index > 0 and _OPERAND.match(lexemes[index - 1])
        starts_group = lexeme in CLOSING_BRACKET and not follows_operand and lexeme != suffix
        is_too_long = len(suffix) > _MAX_SUFFIX_CHARACTERS
        if (starts_group or _OPERAND.match(lexeme)) and (not depth or is_too_long):
            yield "…" + suffix if depth else suffix


def get_statement_suffix(left: str) -> str:
    """Return the statement `left` without its declared type, truncated if too long to quote."""
    code = _DECLARED_TYPE.sub("", left.rstrip())
    is_short = len(code) <= MAX_QUOTED_CHARACTERS
    return code if is_short else "…" + code[-_MAX_SUFFIX_CHARACTERS:].lstrip()
