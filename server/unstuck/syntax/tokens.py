"""An error-tolerant lexer.

The gap between two lines of code is a token too, whose kind gives the change of indentation.
Line breaks ignore brackets, so that an unclosed bracket does not affect the rest of the file.
"""

import re
from typing import NamedTuple

NAME, NUMBER, STRING, CHARACTER, PUNCTUATION = "name", "number", "string", "character", "mark"
NEWLINE, INDENT, DEDENT = LINE_BREAKS = "NEWLINE", "INDENT", "DEDENT"
CLOSING_BRACKET = {"(": ")", "[": "]", "{": "}"}
OPENING_BRACKET = {closer: opener for opener, closer in CLOSING_BRACKET.items()}
_create_tuple = tuple.__new__
"""Twice as fast as the constructor of a `NamedTuple`."""


class Token(NamedTuple):
    kind: str
    text: str
    """For a line break, the same as its kind."""
    start: int
    end: int


class Lexer:
    def __init__(self, comment: str, tab_width: int, **kinds: str) -> None:
        """`comment` and the values of `kinds` are regular expressions, tried in that order."""
        alternatives = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items())
        # The empty alternative ends the scan, which would otherwise resume inside a last comment.
        self._pattern = re.compile(rf"(?:[ \t\n\f\v]+|{comment})*+(?:{alternatives}|)")
        self._tab_width = tab_width

    def get_indent_width(self, indentation: str) -> int:
        return len(indentation.expandtabs(self._tab_width))

    def tokenize(self, text: str, previous_indent_width: int = 0) -> list[Token]:
        """Return the tokens, with a line break at each end.

        `previous_indent_width` is the indentation of the line that precedes `text`.
        """
        tokens: list[Token] = []
        offset, line_end = 0, -1

        def add_line_break(end: int) -> None:
            nonlocal previous_indent_width
            prefix = text[text.rfind("\n", offset, end) + 1 : end]
            width = self.get_indent_width(prefix[: len(prefix) - len(prefix.lstrip(" \t"))])
            growth = width - previous_indent_width
            kind = INDENT if growth > 0 else DEDENT if growth < 0 else NEWLINE
            tokens.append(_create_tuple(Token, (kind, kind, offset, end)))
            previous_indent_width = width

        for match in self._pattern.finditer(text):
            if not (kind := match.lastgroup):
                break
            start, end = match.span(kind)
            if start > line_end:
                if not tokens or text.find("\n", offset, start) >= 0:
                    add_line_break(start)
                line_end = text.find("\n", start) % (len(text) + 1)  # -1 becomes the text's end.
            tokens.append(_create_tuple(Token, (kind, text[start:end], start, end)))
            offset = end
        if text.find("\n", offset) < 0:
            text += "\n"
            add_line_break(len(text))
            tokens[-1] = tokens[-1]._replace(end=len(text) - 1)
        else:
            add_line_break(len(text))
        return tokens
