"""Masks the names that libc++ declares through transitive includes, and libstdc++ does not.

With only `<iostream>`, libc++ declares `sqrt` and `count`. It would accept a program that lacks
`<cmath>`, and reject one with a global `int count;`. So the first letter of such a name is replaced
by its full-width form, which preserves every offset.
"""

import re

from unstuck.diagnostics.clang import set_clang_message
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.suggestions import remove_suggestion
from unstuck.languages.c.diagnostics import get_subject
from unstuck.languages.c.source import Source
from unstuck.syntax.tokens import NAME, PUNCTUATION

_FULL_WIDTH_SHIFT = ord("ａ") - ord("a")
_MASKED_LETTER = re.compile(r"\b[Ａ-Ｚａ-ｚ]")


def mask_names(source: Source, names: set[str]) -> str:
    """A name that is also used as a member is not masked, since the member may be the library's."""
    if not (names := names & {*re.findall(r"\w+", source.text)}):
        return source.text
    code = " ".join(t.text if t.kind in (NAME, PUNCTUATION) else "0" for t in source.tokens)
    names -= {*re.findall(r"(?:\.|->|(?<!std)::) ?(\w+)", code)}
    names -= {*re.findall(r"< (\w+) \. h >", code)}  # Part of a header's name.
    offsets = (
        token.start + word.start()
        for token in source.tokens
        if token.kind == NAME
        for word in re.finditer(r"\w+", token.text)
        if word[0] in names
    )
    characters = list(source.text)
    for offset in offsets:
        characters[offset] = chr(ord(characters[offset]) + _FULL_WIDTH_SHIFT)
    return "".join(characters)


def unmask_diagnostic(diagnostic: CompilerDiagnostic) -> CompilerDiagnostic:
    if _MASKED_LETTER.match(get_subject(diagnostic)) and diagnostic.get_slot("base_message"):
        # clang's suggestion is then the unmasked name, or one that resembles the masked name.
        diagnostic = remove_suggestion(diagnostic)
    fixits = tuple(
        tuple(edit._replace(text=_unmask_text(edit.text)) for edit in fixit)
        for fixit in diagnostic.fixits
    )
    return set_clang_message(diagnostic, _unmask_text(diagnostic.message))._replace(fixits=fixits)


def _unmask_text(text: str) -> str:
    return _MASKED_LETTER.sub(lambda letter: chr(ord(letter[0]) - _FULL_WIDTH_SHIFT), text)
