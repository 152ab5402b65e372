"""Selects the C headers that are precompiled once and shared by many files and fixes."""

import re

from unstuck.languages.c.includes.directives import scan_directives
from unstuck.languages.c.library import is_bundled_header

_WHITESPACE_AND_COMMENTS = re.compile(r"(?:\s+|//[^\n\\]*\n|/\*(?s:.*?)\*/)*+")
_DIRECTIVE_END = re.compile(r"[ \t]*(?=\n|//|/\*)")


def get_leading_includes(text: str) -> tuple[str, int]:
    """Returns the leading standard includes of C as a canonical preamble, and their end offset."""
    headers, end = set(), 0
    for directive in scan_directives(text):
        is_c_header = not directive.is_quoted and is_bundled_header(directive.name)
        is_leading = _WHITESPACE_AND_COMMENTS.fullmatch(text, end, directive.start)
        match = _DIRECTIVE_END.match(text, directive.end)
        if not (is_c_header and is_leading and match):
            break
        headers.add(directive.name)
        end = match.end()
    # The empty declaration ends the preamble before the file's comments and macros.
    return "".join(f"#include <{header}>\n" for header in sorted(headers)) + ";\n", end
