"""Joins continued lines, and tells steps from comments and descriptions, before parsing."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.dialects import Dialect
from unstuck.translation.parsing.lexer import (
    SourceLine,
    join_hyphenated_names,
    mask_strings,
    tokenize,
)
from unstuck.translation.parsing.line_parser import parse_line

_TITLE = re.compile(r"(?:algorithm|program|pseudocode)\b(?!.*[(=←])(?:[ :]+\w.*|:)?", re.IGNORECASE)
_PROMPT = re.compile(r"(?:prompt|ask) ", re.IGNORECASE)
_LEADING_CONNECTIVE = re.compile(r"(?:and|or) ", re.IGNORECASE)
_TRAILING_CONNECTIVE = re.compile(r"(?:[,&+]|\b(?:and|or))$", re.IGNORECASE)


def preprocess_lines(lines: Sequence[SourceLine], dialect: Dialect) -> list[SourceLine]:
    """Return modified copies of `lines`."""
    copies = [replace(line) for line in lines]
    _restore_floor_division(copies, dialect)
    copies = _join_continued_lines(copies)
    join_hyphenated_names(copies)
    _comment_out_descriptions(copies)
    return copies


def _restore_floor_division(lines: Sequence[SourceLine], dialect: Dialect) -> None:
    """`//` divides if it is followed by arithmetic on known names wherever it follows a step."""
    known_words = {word for line in lines for word in tokenize(line.text)} | {"then", "do"}

    def is_division(line: SourceLine) -> bool:
        left, right = tokenize(line.text), tokenize(line.comment)
        has_operand = right[:1] == ("=",) or any(map(str.isidentifier, left[1:]))
        is_known = all(word in known_words for word in right if word.isidentifier())
        is_arithmetic = has_operand and is_known and right != left[:1]
        return is_arithmetic and bool(parse_line(line.quotient_text))

    candidates = [line for line in lines if line.quotient_text]
    if dialect.name == "python" or all(map(is_division, candidates)):
        for line in filter(is_division, candidates):
            line.text, line.comment = line.quotient_text, ""


def _join_continued_lines(lines: Sequence[SourceLine]) -> list[SourceLine]:
    """A step that ends in a comma, an operator or an opening bracket goes on in the next line."""
    joined: list[SourceLine] = []
    remaining = list(lines)
    while remaining:
        line, length = remaining[0], 1
        while length < len(remaining) and _is_unfinished(line.text, remaining[length].text):
            line = replace(line, text=f"{line.text} {remaining[length].text}")
            length += 1
        if length > 1 and not parse_line(line.text):
            line, length = remaining[0], 1
        joined.append(line)
        del remaining[:length]
    return joined


def _is_unfinished(text: str, next_text: str) -> bool:
    is_open = mask_strings(text).count("[") > mask_strings(text).count("]")
    if is_open or _LEADING_CONNECTIVE.match(next_text):
        return True
    return bool(_TRAILING_CONNECTIVE.search(text)) and not (
        parse_line(text) or parse_line(next_text)
    )


def _comment_out_descriptions(lines: Sequence[SourceLine]) -> None:
    """Titles, the `Input:` and `Output:` lines above an algorithm, and prompts without a text."""
    steps = [line for line in lines if line.text]
    descriptions = [line for line in steps if _TITLE.fullmatch(line.text)]
    first_steps = [line for line in steps if line not in descriptions][:3]
    match [line.text.lower().partition(":")[0] for line in first_steps]:
        case ["input", "output", _]:
            has_other_input = any(map(_get_input_targets, steps[steps.index(first_steps[2]) :]))
            descriptions += first_steps[not has_other_input : 2]
    for line, following in pairwise(steps):
        is_prompt = _PROMPT.match(line.text) and '"' not in line.text
        if is_prompt and not _PROMPT.match(following.text) and _get_input_targets(following):
            prompt_words = set(tokenize(line.text.lower()))
            names = (tree.get_root_name(target) for target in _get_input_targets(following))
            is_same = any(
                name and name.identifier.lower().split("_")[-1] in prompt_words for name in names
            )
            descriptions += [line] * (is_same or line.text.lower().startswith("prompt"))
    for line in descriptions:
        line.text, line.comment = "", line.text or line.comment


def _get_input_targets(line: SourceLine) -> list[tree.Expression]:
    statement = next(iter(parse_line(line.text) or []), None)
    return statement.targets if isinstance(statement, tree.Input) else []
