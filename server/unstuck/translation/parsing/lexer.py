"""Splits a file into source lines, and a line into the tokens of grammar.lark."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from unstuck.translation.parsing.words import OPERATOR_SPELLINGS

_STEP_NUMBER = re.compile(
    r"(?:step ?(\d+(?:\.\d+)*) ?[.:)]-?|step (\d+(?:\.\d+)*)(?: -)?(?! [-+*/=])|[-•*]"
    r"|\(?(?:[a-h]|i{1,3}|iv)\)(?= )|(?:[a-h]|i{1,3}|iv)\.(?= )"
    r"|(\d+(?:\.\d+)*)(?:[.:)]|(?=\s+[^\W\d])))(?:\s|$|(?<=[.:)])(?=[^\W\d]))",
    re.IGNORECASE,
)
_CASE_HEADER = re.compile(r"(?im)^\s*(?:case|switch|select)\b")
_CASE_LABEL = re.compile(r"\d+(?::| to | or )", re.IGNORECASE)
_STRING = r""""(?:\\.|[^"\\])*+"|“[^”]*+”|(?<![\w\])])(?:'(?:\\.|[^'\\])*+'|‘[^’]*+’)"""
_COMMENT = re.compile(rf"({_STRING})|(?:(?:^|\s|(?<=[;{{}}]))(//)|\s[▷⊳]|\s#(?= \S))(.*)")
_COMMENT_LINE = re.compile(r"(?:#(?!\s*(?:include|define|pragma)\b)|/\*|[▷⊳])(.*?)(?:\*/)?$")
_TOKEN = re.compile(
    rf"(?:\bf(?=[\"']))?(?:{_STRING})|\bf'[^']*'"
    r"|(?:\d+(?:\.\d+)?|(?<![\w.\])])\.\d+)(?:e[-+]?\d+)?"
    r"|(?<=\w)['’]s\b|\b(?:down|up) to\b|[^\W\d²³][^\W²³]*(?:′|'(?!\w))?"
    r"|<--?|:=|<>|<<|>>|->|\+\+|--|&&|\|\||\.\.\.?"
    r"|(?://|\*\*)=?|[-+*/%&^<>=!]=|\S",
    re.IGNORECASE,
)
_ARROWS = ("←", "⟵", "⇐", "<-", "<--", ":=")
_CONDITION_WORDS = {"if", "elif", "elseif", "while", "until", "and", "or", "return"}
_HYPHENATED_HEADER = re.compile(r"(?m)^(?:\w+ )?([A-Z]\w*(?:-[A-Z]\w*)+) ?\(")
INDENT_WIDTH = 4
SUBSTEP_INDENT = 2


@dataclass
class SourceLine:
    number: int
    """The zero-based line number."""
    text: str
    """The step without its step number and comment."""
    start: int
    """The offset of `text` in the file."""
    line_end: int
    """The offset of the end of the line."""
    indentation: str
    """The leading whitespace of the line."""
    column: int
    """The column of `text`, plus an indent for each level of a step number such as `2.1`."""
    comment: str = ""
    step_number: str = ""
    is_numbered: bool = False
    quotient_text: str = ""
    """The step if its `//` is floor division instead of the start of a comment."""


def split_lines(text: str) -> list[SourceLine]:
    has_cases = bool(_CASE_HEADER.search(text))
    lines = text.split("\n")
    offsets = accumulate((len(line) + 1 for line in lines), initial=0)
    return [
        _split_line(number, offset, line, has_cases)
        for number, (line, offset) in enumerate(zip(lines, offsets, strict=False))
        if line.strip()
    ]


def _split_line(number: int, offset: int, line: str, has_cases: bool) -> SourceLine:
    text = line.strip()
    indentation = line[: line.index(text)]
    numbering = None if has_cases and _CASE_LABEL.match(text) else _STEP_NUMBER.match(text)
    step_number = "".join(numbering.groups("")) if numbering else ""
    if numbering:
        text = text[numbering.end() :].lstrip()
    start = len(line.rstrip()) - len(text)
    column = len(line[:start].expandtabs(INDENT_WIDTH)) + SUBSTEP_INDENT * step_number.count(".")
    result = SourceLine(number, text, offset + start, offset + len(line), indentation, column)
    result.step_number, result.is_numbered = step_number, bool(numbering)
    if comment_line := _COMMENT_LINE.match(text):
        result.text, result.comment = "", comment_line[1].strip()
    elif comment := next((match for match in _COMMENT.finditer(text) if not match[1]), None):
        result.text, result.comment = text[: comment.start()].strip(), comment[3].strip()
        result.quotient_text = text if comment[2] and result.text else ""
    return result


def get_column_tolerance(lines: Sequence[SourceLine]) -> int:
    """The text of step 10 starts one column after that of step 9, at the same depth."""
    return int(any(line.is_numbered for line in lines))


def join_hyphenated_names(lines: list[SourceLine]) -> None:
    """Make each procedure name such as `MERGE-SORT` one token. Offsets do not change."""
    names = set(_HYPHENATED_HEADER.findall("\n".join(line.text for line in lines)))
    calls = "".join(rf"|\b{name}(?= ?\()" for name in names)
    pattern = re.compile(rf"({_STRING})|\.heap-size\b{calls}")
    for line in lines:
        line.text = pattern.sub(lambda match: match[1] or match[0].replace("-", "_"), line.text)


def find_tokens(text: str) -> list[re.Match[str]]:
    return list(_TOKEN.finditer(text))


def tokenize(text: str) -> tuple[str, ...]:
    """Return the tokens of `text` in standard spelling, without its final punctuation."""
    tokens: list[str] = []
    for match in find_tokens(text):
        token = match[0]
        has_adjacent_operand = text[match.end() : match.end() + 1].strip()
        if (
            token == "<-"
            and has_adjacent_operand
            and _CONDITION_WORDS & {word.lower() for word in tokens}
        ):
            tokens += "<", "-"
        elif token in _ARROWS:
            tokens.append("←")
        elif token[0] in "“‘" and len(token) > 1:
            quote = '"' if token[0] == "“" else "'"
            tokens.append(f"{quote}{token[1:-1]}{quote}")
        elif token.lower() in ("'s", "’s"):
            continue
        elif token[-1] in "′'" and token[:-1].isidentifier():
            tokens.append(f"{token[:-1]}Prime")
        elif token in ('"', "'"):
            tokens.append(f"unmatched {token}")
        elif token.lower() in ("down to", "up to"):
            tokens.append(token.replace(" ", ""))
        elif token.lower() != "the":
            tokens.append(OPERATOR_SPELLINGS.get(token, token))
    while len(tokens) > 1 and tokens[-1] in (".", ";", "{"):
        tokens.pop()
    return tuple(tokens)


def mask_strings(text: str) -> str:
    return re.sub(_STRING, '""', text)
