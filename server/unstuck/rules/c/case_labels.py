"""Malformed `case` labels."""

from collections.abc import Iterator

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.common.tokens import get_nearby_indices, replace_span
from unstuck.rules.proposal import DECISIVE, LOSSLESS, Proposal
from unstuck.rules.registry import C, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.syntax.tokens import CHARACTER, NUMBER, PUNCTUATION, STRING


@register_rule(
    "case-list",
    "case-character",
    "case-colon",
    languages=[C],
    priority=575,
    fixtures=[
        create_c_fixture(*(f"switch (a) {{ case {label} break; }}" for label in labels))
        for labels in (
            ("1, 2:", "1: case 2:"),
            ("+:", "'+':"),
            ('"y":', "'y':"),
            ("1;", "1:"),
        )
    ],
)
def fix_case_label(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    tokens, texts = snapshot.tokens, snapshot.token_texts
    row, error_index = get_nearby_indices(snapshot, error), snapshot.get_token_index(error.start)
    labels = [i + 1 for i in row[:-1] if texts[i] == "case" and error_index in range(i + 1, i + 3)]
    for first in labels[:1]:
        last, value = first, tokens[first]
        while texts[last + 1] == "," and last + 2 < row.stop:
            last += 2
        character = value.text[1:-1] if value.kind == STRING else value.text
        is_character = value.kind in (STRING, PUNCTUATION) and len(character) == 1
        if texts[last + 1] == ":" and last > first:
            code = ": case ".join(texts[first : last + 1 : 2])
            edit = replace_span(snapshot, first, last + 1, code)
            title = Title("write", code=f"case {code}:")
            yield Proposal([edit], "case-list", title, flags=DECISIVE)
        elif texts[last + 1] == ":" and is_character:
            edit = replace_token(snapshot, first, f"'{character}'")
            title = Title("write-character", code=edit.text)
            yield Proposal([edit], "case-character", title, flags=DECISIVE)
        elif texts[first + 1] == ";" and value.kind in (NUMBER, CHARACTER):
            yield Proposal([replace_token(snapshot, first + 1, ":")], "case-colon", flags=DECISIVE)


@register_rule(
    "default-label",
    languages=[C],
    priority=511,
    fixtures=[
        create_c_fixture(*(f"switch (a) {{ {code}: break; }}" for code in (label, "default")))
        for label in ("else", "case default", "case else")
    ],
)
def fix_default_label(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    if texts[index : index + 2] in (["else", ":"], ["default", ":"]) and "switch" in texts[:index]:
        edit = replace_span(snapshot, index - (texts[index - 1] == "case"), index + 1, "default")
        yield Proposal([edit], "default-label", flags=DECISIVE | LOSSLESS)
