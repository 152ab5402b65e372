"""Characters and Markdown that are pasted along with code from a document or a chat."""

import re
import unicodedata
from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.proposal import CERTAIN, DECISIVE, LOSSLESS, Proposal
from unstuck.rules.registry import PYTHON, C, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import PUNCTUATION
from unstuck.text.edits import Edit

_CODE_FENCE = re.compile(r"^[ \t]*(```)[\w+]*[ \t]*(?:\n|\Z)", re.MULTILINE)
_CURLY_QUOTED_STRING = re.compile(
    r"[“”„][^“”\"\n]*[“”\"]|[‘’][^‘’'\n]*[‘’']|\"[^“”\"\n]*[“”]|'[^‘’'\n]*[‘’]"
    r"|«[^«»\"\n]*»"
)
_ASCII_EQUIVALENTS = {
    **dict.fromkeys("“”„″«»", '"'),
    **dict.fromkeys("‘’′´", "'"),
    **dict.fromkeys("–—−‐", "-"),
    **{"‹": "<", "›": ">", "⁄": "/", "·": "*"},
    **dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\u00ad", ""),
    **{"×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!=", "\u2028": " ", "\u2029": " "},
}


@register_rule(
    "curly-quotes",
    "pasted-characters",
    languages=[PYTHON, C],
    priority=10,
    fixtures=[
        Fixture("print(“Hi”)", 'print("Hi")'),
        Fixture("int n = 2 × 3;", "int n = 2 * 3;", C),
    ],
)
def fix_pasted_characters(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Replace typographic quotes, dashes and spaces in the whole file, except inside strings."""
    text = snapshot.text
    if text.isascii():
        return
    edits = []
    string_end = 0
    for token in snapshot.tokens:
        if token.kind != PUNCTUATION or token.start < string_end:
            continue
        if match := _CURLY_QUOTED_STRING.match(text, token.start):
            string_end = match.end()
            offsets = (i for i in (token.start, string_end - 1) if text[i] in _ASCII_EQUIVALENTS)
            edits += [Edit(i, i + 1, _ASCII_EQUIVALENTS[text[i]]) for i in offsets]
        elif not token.text.isascii() and token.text not in "«»":  # Alone, it may be C++'s `<<`.
            new_text = _ASCII_EQUIVALENTS.get(token.text, unicodedata.normalize("NFKC", token.text))
            if new_text.isascii():
                edits.append(Edit(token.start, token.end, new_text))
    # The Python ranker underestimates this fix, because quoting the whole argument also compiles.
    is_operator = error.code is DiagnosticCode.INVALID_CHARACTER and (
        error.get_slot("character") in [*"×÷≤≥≠−–"]
    )
    if all(edit.text in ("'", '"') for edit in edits):
        yield Proposal(edits, "curly-quotes", Title("straight-quotes"), flags=CERTAIN)
    else:
        flags = (DECISIVE if is_operator else CERTAIN) | LOSSLESS
        yield Proposal(edits, "pasted-characters", Title("pasted-characters"), flags=flags)


@register_rule(
    "pasted-fences", languages=[C], priority=20, fixtures=[Fixture("```c\nint n;\n```", "int n;\n")]
)
def fix_code_fences(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Remove all Markdown code fences outside comments and strings."""
    if "`" not in snapshot.token_counts:
        return
    edits = [
        Edit(*fence.span(), "")
        for fence in _CODE_FENCE.finditer(snapshot.text)
        if snapshot.token_texts[snapshot.get_token_index(fence.start(1))] == "`"
    ]
    if any(edit.start <= error.start < edit.end for edit in edits):
        yield Proposal(edits, "pasted-fences", Title("pasted-fences"), flags=DECISIVE | LOSSLESS)
