"""A keyword without the statement that it belongs to."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.token_ranges import (
    find_function_body,
    find_previous_token,
    skip_line_break,
    starts_statement,
)
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, LOSSLESS, NO_FLAGS, Proposal
from unstuck.rules.registry import C, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket, iterate_outer_indices
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token, replace_tokens
from unstuck.syntax.tokens import INDENT, LINE_BREAKS

_STATEMENT_WORDS = ("if", "else", "for", "while", "switch", "printf", "scanf")


@register_rule(
    "unfinished-statement",
    "else-if-without-condition",
    languages=[C],
    priority=513,
    fixtures=[
        create_c_fixture(f"a++;\n    {code}\n    return a;", "a++;\n    return a;")
        for code in ("for", "if ()", "printf()")
    ],
)
def fix_unfinished_statement(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Remove keywords and empty parentheses at the end of a row, if no body follows them."""
    texts, nearby = snapshot.token_texts, get_nearby_indices(snapshot, error, rows_above=1)
    for start in (index for index in nearby if texts[index] in _STATEMENT_WORDS):
        stop = start + 1 + (texts[start : start + 2] == ["else", "if"])
        if texts[stop] == "(":
            stop += 1 + (texts[stop + 1] == ")")
        following = texts[skip_line_break(snapshot, stop)]
        is_next_statement = texts[stop] in LINE_BREAKS and following.isidentifier()
        if texts[start - 1] == "else" and texts[start] == "if":
            if stop == start + 1 and (following == "{" or is_next_statement):
                edit = replace_tokens(snapshot, start, stop)
                yield Proposal([edit], "else-if-without-condition", flags=DECISIVE | AMBIGUOUS)
        elif starts_statement(snapshot, start) and (
            following == "}"
            or (
                is_next_statement
                and texts[stop] != INDENT
                and "else" not in (following, texts[start])
            )
        ):
            title = Title("remove-unfinished", code=snapshot.get_source_text(start, stop))
            edit = replace_tokens(snapshot, start, stop)
            yield Proposal([edit], "unfinished-statement", title, flags=DECISIVE | AMBIGUOUS)


@register_rule(
    "else-without-if",
    languages=[C],
    priority=515,
    fixtures=[create_c_fixture("else if (a) b++;", "if (a) b++;")],
)
def fix_else_without_if(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The first branch of a chain is `else if`: no `if` precedes it in its block."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    is_balanced = snapshot.token_counts["{"] == snapshot.token_counts["}"]
    if texts[index : index + 2] != ["else", "if"] or not is_balanced:
        return
    opener = find_enclosing_bracket(snapshot, index)
    if opener and all(texts[i] != "if" for i in iterate_outer_indices(snapshot, opener + 1, index)):
        is_first = skip_line_break(snapshot, opener + 1) == index
        flags = DECISIVE | LOSSLESS if is_first else NO_FLAGS
        yield Proposal([replace_tokens(snapshot, index, index + 1)], "else-without-if", flags=flags)


@register_rule(
    "break-without-loop",
    languages=[C],
    priority=517,
    fixtures=[
        create_c_fixture("if (a) { b++; break; }", "if (a) { b++; }"),
        create_c_fixture("if (a) break;", "if (a) return 0;"),
    ],
)
def fix_break_without_loop(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """With a loop earlier in the function, a brace or a `;` is more likely to be misplaced."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    body = find_function_body(snapshot, index) if texts[index] == "break" else range(0)
    if error.code is not Code.OUTSIDE_LOOP or not body or texts[index + 1] != ";":
        return
    has_loop = not {"for", "while", "do", "switch"}.isdisjoint(texts[body.start : index])
    flags = NO_FLAGS if has_loop else DECISIVE | AMBIGUOUS
    if texts[find_previous_token(snapshot, index)] in (";", "}"):
        edit = replace_tokens(snapshot, index, index + 2)
        yield Proposal([edit], "break-without-loop", variant="remove", flags=flags)
    row = snapshot.get_enclosing_row_span(body.start - 2)
    header = texts[row.start : body.start]
    if header[:1] == ["void"] or "main" in header:
        edit = replace_token(snapshot, index, "return" if header[0] == "void" else "return 0")
        yield Proposal([edit], "break-without-loop", variant="return", flags=flags)
