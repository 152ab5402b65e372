"""Lists the `#include` directives of a source text."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from unstuck.languages.c.lexer import CHARACTER_PATTERN, COMMENT_PATTERN, STRING_PATTERN
from unstuck.languages.c.library import UMBRELLA_HEADER, is_standard_header

# Every check scans its text, and this is many times faster than the lexer. The last alternative
# is a block comment that continues past the end of the scanned range.
_DIRECTIVE_OR_SKIPPED = re.compile(
    rf"^(?:[^\S\n]|{COMMENT_PATTERN})*+(?P<directive>#[ \t]*(?:(?P<if>if(?:n?def)?\b)|"
    r'(?P<endif>endif\b)|include[ \t]*(?P<delimiter>[<"])(?P<name>[^>"\n]+)[>"]))'
    rf"|{COMMENT_PATTERN}|{STRING_PATTERN}|{CHARACTER_PATTERN}|/\*(?s:.*)",
    re.MULTILINE,
)


class Directive(NamedTuple):
    name: str
    is_quoted: bool
    start: int
    end: int
    conditional_depth: int
    """The number of enclosing `#if` blocks."""

    @property
    def is_standard(self) -> bool:
        return not self.is_quoted and is_standard_header(self.name)


@lru_cache(maxsize=16)
def scan_directives(text: str) -> tuple[Directive, ...]:
    """Returns the `#include` directives outside comments and string literals."""
    last_line_end = text.find("\n", text.rfind("include"))
    end = len(text) if last_line_end < 0 else last_line_end
    directives, depth = [], 0
    for match in _DIRECTIVE_OR_SKIPPED.finditer(text, 0, end) if "include" in text else ():
        depth += bool(match["if"]) - bool(match["endif"])
        if name := match["name"]:
            is_quoted = match["delimiter"] == '"'
            directives.append(Directive(name, is_quoted, *match.span("directive"), depth))
    return tuple(directives)


def find_included_headers(text: str) -> frozenset[str]:
    """`bits/extc++.h` counts as the umbrella header too, so that the library is precompiled."""
    headers = frozenset(directive.name for directive in scan_directives(text))
    return headers | {UMBRELLA_HEADER} if "bits/extc++.h" in headers else headers


def format_includes(paths: Iterable[str]) -> str:
    return "".join(f'#include "{path}"\n' for path in paths)
