"""The body of an `if` or a loop is missing, or is still open at its `else`."""

from collections import Counter
from collections.abc import Iterator

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.token_ranges import (
    TYPE_KEYWORDS,
    find_expression_end,
    find_previous_token,
    skip_line_break,
    skip_token,
)
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, INVENTED, Proposal
from unstuck.rules.registry import C, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket, iterate_outer_indices
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import insert_line_after, replace_tokens
from unstuck.syntax.tokens import LINE_BREAKS
from unstuck.text.edits import create_insertion


def _find_header(snapshot: Snapshot, body_index: int) -> tuple[int, int]:
    """Return the first and last index of the header, such as `if (…)`, before `body_index`."""
    texts = snapshot.token_texts
    last = find_previous_token(snapshot, body_index)
    opener = snapshot.matching_brackets.get(last) if texts[last] == ")" else None
    return opener - 1 if opener else last, last


def _has_if_without_else(snapshot: Snapshot, span: range) -> bool:
    indices = iterate_outer_indices(snapshot, span.start, span.stop)
    counts = Counter(snapshot.token_texts[index] for index in indices)
    return counts["if"] > counts["else"]


@register_rule(
    "empty-body",
    languages=[C],
    priority=512,
    fixtures=[create_c_fixture("{ while (a) }", "{ while (a) { } }")],
)
def fix_missing_body(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Add a placeholder, like Python's `pass`. It is never preferred."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    # With a `}` too many, this one is more likely a mistyped `{`.
    if texts[index] == "}" and snapshot.token_counts["{"] >= snapshot.token_counts["}"]:
        first, last = _find_header(snapshot, index)
        if texts[first] in ("if", "else", "for", "while"):
            edit = create_insertion(snapshot.tokens[last].end, " { }")
            yield Proposal([edit], "empty-body", Title("add-empty-body"), flags=INVENTED)


@register_rule(
    "else-inside-body",
    languages=[C],
    priority=514,
    fixtures=[create_c_fixture("if (a) { a++; else b++; }", "if (a) { a++; } else { b++; }")],
)
def fix_else_inside_body(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """One pair of braces encloses both branches of an `if`."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    opener = find_enclosing_bracket(snapshot, index) if texts[index] == "else" else None
    if (
        opener is None
        or snapshot.token_counts["{"] != snapshot.token_counts["}"]
        or texts[_find_header(snapshot, opener)[0]] != "if"
        or skip_line_break(snapshot, opener + 1) == index
        or _has_if_without_else(snapshot, range(opener + 1, index))
        or not (closer := snapshot.matching_brackets.get(opener))
    ):
        return
    edits = [create_insertion(snapshot.tokens[index].start, "} ")]
    if texts[skip_line_break(snapshot, index + 1)] in ("{", "if"):
        edits.append(replace_tokens(snapshot, closer, closer + 1))
    else:
        edits.append(create_insertion(snapshot.tokens[index].end, " {"))
    # After a whole `if` with its `else`, an `else if` may be meant instead.
    flags = (
        DECISIVE | AMBIGUOUS
        if "else" in (texts[i] for i in iterate_outer_indices(snapshot, opener + 1, index))
        else DECISIVE
    )
    yield Proposal(edits, "else-inside-body", Title("close-before-else"), flags=flags)


@register_rule(
    "else-inside-body",
    languages=[C],
    priority=516,
    fixtures=[
        create_c_fixture(
            "if (a) {\n      while (b) {\n        b--;\n    else b++;",
            "if (a) {\n      while (b) {\n        b--;\n      }\n    }\n    else b++;",
        )
    ],
)
def fix_unclosed_body(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Close the blocks that are open between an `else` and the `if` that it is aligned with."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    surplus = snapshot.token_counts["{"] - snapshot.token_counts["}"]
    # `fix_unbalanced_braces` ranks the positions of a single missing brace.
    if texts[index] != "else" or texts[index - 1] not in LINE_BREAKS or surplus < 2:
        return
    row = snapshot.get_row_index(index)
    width = snapshot.get_indent_width(row)
    closers: list[str] = []
    for header_row in range(row - 1, -1, -1):
        span = snapshot.get_row_span(header_row)
        header_width = snapshot.get_indent_width(header_row)
        inner = texts[span.start : snapshot.break_indices[row]]
        if inner.count("{") - inner.count("}") > len(closers):
            closers.append(snapshot.get_indentation(header_row) + "}")
        if header_width <= width and texts[span.start] != "{":
            if header_width == width and closers and "if" in texts[span.start : span.stop]:
                edit = insert_line_after(snapshot, row - 1, "\n".join(closers))
                title = Title("close-before-else")
                yield Proposal([edit], "else-inside-body", title, flags=DECISIVE)
            return


@register_rule(
    "declaration-as-body",
    languages=[C],
    priority=509,
    fixtures=[
        create_c_fixture(
            "if (a)\n        int c;\n    c = b;\n    return 0;",
            "if (a) {\n        int c;\n    c = b;\n    }\n    return 0;",
        )
    ],
    applies_to_cpp=False,
)
def fix_declaration_as_body(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The body of an `if` is a declaration. Extend it over the statements that use the names."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    first, last = _find_header(snapshot, index)
    if texts[index] not in TYPE_KEYWORDS or texts[first] not in ("if", "else"):
        return
    end = find_expression_end(snapshot, index, (";",))
    names = {
        texts[i]
        for i in iterate_outer_indices(snapshot, index, end)
        if texts[i - 1] in (*TYPE_KEYWORDS, ",")
    }
    names -= TYPE_KEYWORDS
    stop = find_expression_end(snapshot, end, ())
    uses = [use for use in range(end, stop) if texts[use] in names]
    statement_ends = (
        skip_token(snapshot, other) - 1
        for other in iterate_outer_indices(snapshot, end, stop)
        if texts[other] in (";", "{")
    )
    if uses and (closer := next((other for other in statement_ends if other > uses[-1]), None)):
        line = snapshot.get_indentation(snapshot.get_row_index(first)) + "}"
        edits = [
            create_insertion(snapshot.tokens[last].end, " {"),
            insert_line_after(snapshot, snapshot.get_row_index(closer), line),
        ]
        title = Title("brace-body", code=snapshot.get_source_text(first, last + 1))
        yield Proposal(edits, "declaration-as-body", title, flags=DECISIVE | AMBIGUOUS)
