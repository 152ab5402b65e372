"""Parses C++-style pseudocode into a tree of steps, nested by indentation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from unstuck.translation.parsing.lexer import INDENT_WIDTH, get_column_tolerance, split_lines

_BLOCK_KEYWORDS = (
    "if|for|while|loop|function|procedure|sub|subroutine|method|module|do|repeat|switch|case|select"
)
_END_OF_BLOCK = re.compile(
    rf"end[ _-]?(?:{_BLOCK_KEYWORDS})|next(?: \w)?|wend|fi|od", re.IGNORECASE
)
_DELIMITER_LINE = re.compile(
    r"begin|start|stop|end|then|\{|end[ _-]?(?:program|algorithm)|(?:algorithm|program)[ :]+\w.*",
    re.IGNORECASE,
)
_BLOCK_HEADER = re.compile(
    r"if\b.*\bthen|repeat|do"
    r"|(?:if|for|while|loop|function|procedure|subroutine)\b(?!.*\b(?:then|do) \w).*",
    re.IGNORECASE,
)
_ELSE_KEYWORD = re.compile(r"(?:else|elif|elseif|otherwise)\b", re.IGNORECASE)
_UNTIL = re.compile(r"until\b", re.IGNORECASE)


@dataclass(eq=False)
class Step:
    line: int
    """The zero-based line number."""
    text: str
    """Empty for a line that is only a comment."""
    comment: str = ""
    children: list[Step] = field(default_factory=list)
    depth: int = 0
    is_closed: bool = False
    """Whether a `}` line ends its block."""


class _Line(NamedTuple):
    step: Step
    column: int


def parse_outline(text: str) -> list[Step]:
    source_lines = split_lines(text)
    lines = [
        _Line(Step(line.number, line.text, line.comment), line.column) for line in source_lines
    ]
    column_tolerance = get_column_tolerance(source_lines)
    columns = [
        line.column
        for line in lines
        if not _DELIMITER_LINE.fullmatch(_strip_punctuation(line.step))
    ]
    if columns and max(columns) - min(columns) <= column_tolerance:
        lines = list(_indent_by_keywords(lines))
    return _build_tree(lines, column_tolerance)


def walk_steps(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from walk_steps(step.children)


def _strip_punctuation(step: Step) -> str:
    return step.text.rstrip(".;: ")


def _is_end_marker(step: Step) -> bool:
    return _strip_punctuation(step) == "}" or bool(
        _END_OF_BLOCK.fullmatch(_strip_punctuation(step))
    )


def _indent_by_keywords(lines: Sequence[_Line]) -> Iterator[_Line]:
    """Assign columns to an unindented file from its end markers or braces."""
    depth, remaining_end_count = (
        0,
        sum(_is_end_marker(other.step) or bool(_UNTIL.match(other.step.text)) for other in lines),
    )
    for line in lines:
        text = _strip_punctuation(line.step)
        ends = _is_end_marker(line.step) or bool(_UNTIL.match(text))
        is_else = depth > 0 and bool(_ELSE_KEYWORD.match(text.lstrip("} ")))
        remaining_end_count -= ends
        depth = max(depth - (ends or is_else), 0)
        yield line._replace(column=INDENT_WIDTH * depth)
        opens_block = text.endswith(" {") or _BLOCK_HEADER.fullmatch(text)
        depth += is_else or bool(opens_block and remaining_end_count > depth)


def _build_tree(lines: Sequence[_Line], column_tolerance: int) -> list[Step]:
    root_steps: list[Step] = []
    open_lines: list[_Line] = []
    comments: list[Step] = []
    for line in lines:
        step = line.step
        if not step.text:  # A comment attaches to the next step, whatever its indentation.
            comments.append(step)
            continue
        if _DELIMITER_LINE.fullmatch(_strip_punctuation(step)) and (
            _strip_punctuation(step).lower() != "stop" or line is lines[-1]
        ):
            continue
        previous_step = None
        while open_lines and open_lines[-1].column + column_tolerance >= line.column:
            previous_step = open_lines.pop().step
        if previous_step and step.text.startswith("}"):
            previous_step.is_closed = True
        if _is_end_marker(step):
            continue
        step.text = step.text.removeprefix("}").strip()
        siblings = open_lines[-1].step.children if open_lines else root_steps
        step.depth = len(open_lines)
        siblings += [*comments, step]
        comments = []
        open_lines.append(line)
    return root_steps + comments
