"""`elif` and `else` clauses with the wrong keyword, and headers that lack a part."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.common.tokens import COMPARISONS, is_identifier_or_number, replace_span
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, NO_FLAGS, Proposal
from unstuck.rules.python.rows import (
    ends_with_colon,
    find_open_rows,
    follows_blank_line,
    get_error_tokens,
    get_first_text,
    get_row_at,
    get_width,
)
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import find_block_end, replace_token, replace_tokens
from unstuck.syntax.tokens import STRING
from unstuck.text.edits import Edit, create_insertion

_INCOMPLETE_KEYWORDS = ("if", "elif", "else", "while", "for", "def", "import")


@register_rule(
    "elif-without-if",
    languages=[PYTHON],
    priority=255,
    fixtures=[Fixture("x = 1\nelif x:\n    f()", "x = 1\nif x:\n    f()")],
)
def fix_elif_without_if(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Start a new `if`. It is decisive unless reindenting could attach the `elif` to one above."""
    span, texts = get_error_tokens(snapshot, error)
    if texts[:1] != ["elif"] or snapshot.get_token_index(error.start) != span.start:
        return
    row = snapshot.get_row_index(span.start)
    open_rows = find_open_rows(snapshot, row)
    is_first_in_block = bool(row) and ends_with_colon(snapshot, row - 1)
    has_open_if = any(get_first_text(snapshot, r) in ("if", "elif") for r in open_rows)
    # An unindented row may have ended the `if` too early, unless a blank line sets it apart.
    has_earlier_if = any(
        get_first_text(snapshot, r) in ("if", "elif")
        and get_width(snapshot, r) == get_width(snapshot, row)
        and not any(follows_blank_line(snapshot, below) for below in range(r + 1, row))
        for r in range(row)
    )
    is_only_fix = is_first_in_block or not (has_open_if or has_earlier_if)
    edit = replace_token(snapshot, span.start, "if")
    yield Proposal([edit], "elif-without-if", flags=DECISIVE if is_only_fix else NO_FLAGS)


@register_rule(
    "else-with-condition",
    languages=[PYTHON],
    priority=205,
    fixtures=[Fixture("if a > b: f()\nelse a <= b: g()", "if a > b: f()\nelse: g()")],
)
def fix_redundant_condition(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A last `else` that compares the operands of its `if` usually restates what `else` implies."""
    span, texts = get_error_tokens(snapshot, error)
    if texts[:1] != ["else"] or ":" not in texts[2:] or "if" in texts:
        return
    row = snapshot.get_row_index(span.start)
    width, colon = get_width(snapshot, row), span[texts.index(":")]
    next_row = find_block_end(snapshot, row, width + 1)
    is_last = get_width(snapshot, next_row) < width or (
        get_first_text(snapshot, next_row) not in ("elif", "else")
    )
    header = next(
        (r for r in find_open_rows(snapshot, row) if get_width(snapshot, r) <= width), row
    )
    operands = _get_compared_operands(snapshot, span)
    if not (is_last and operands and get_first_text(snapshot, header) == "if"):
        return
    if operands == _get_compared_operands(snapshot, snapshot.get_row_span(header)):
        flags, title = DECISIVE | AMBIGUOUS, Title("remove-else-condition")
        removal = Edit(snapshot.tokens[span.start].end, snapshot.tokens[colon].start, "")
        yield Proposal([removal], "else-with-condition", title, flags=flags)
        edit = replace_token(snapshot, span.start, "elif")
        yield Proposal([edit], "else-with-condition", variant="elif", flags=flags)


def _get_compared_operands(snapshot: Snapshot, header: range) -> set[str]:
    """Return the names and literals of a `header` with exactly one comparison, or an empty set."""
    texts = snapshot.token_texts
    condition = range(header.start + 1, next((i for i in header if texts[i] == ":"), header.stop))
    if sum(texts[index] in COMPARISONS for index in condition) != 1:
        return set()
    return {
        texts[index]
        for index in condition
        if is_identifier_or_number(snapshot, index) or snapshot.tokens[index].kind == STRING
    }


@register_rule(
    *("unfinished-statement", "elif-without-condition"),
    languages=[PYTHON],
    priority=225,
    fixtures=[
        Fixture("f()\nif ()\ng()", "f()\ng()"),
        Fixture("if x:\n  f()\nelse:\n", "if x:\n  f()\n"),
        Fixture("if x:\n  f()\nelif:\n  g()", "if x:\n  f()\nelse:\n  g()"),
    ],
)
def fix_bare_keyword(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Remove a row that has a keyword, but no condition, name or body."""
    lacks_block = error.code is DiagnosticCode.MISSING_BLOCK and error.related_offset is not None
    if not snapshot.row_count:
        return
    row = get_row_at(snapshot, (error.related_offset or 0) if lacks_block else error.start)
    span = snapshot.get_row_span(row)
    keyword, *rest = snapshot.token_texts[span.start : span.stop]
    if keyword not in _INCOMPLETE_KEYWORDS or not {*rest} <= {*"():"}:
        return
    width, next_width = get_width(snapshot, row), get_width(snapshot, row + 1)
    if next_width > width:
        if keyword == "elif":
            edit = replace_span(snapshot, span.start, span.stop, "else:")
            yield Proposal([edit], "elif-without-condition", flags=DECISIVE)
        return
    # The next row may be the body of the `else`, without its indentation.
    if keyword != "else" or next_width < width or get_first_text(snapshot, row + 1) == "elif":
        title = Title("remove-unfinished", code=snapshot.get_source_text(span.start, span.stop))
        edit = replace_tokens(snapshot, span.start, span.stop)
        is_only_statement = bool(row) and ends_with_colon(snapshot, row - 1) and next_width < width
        if not is_only_statement:
            yield Proposal([edit], "unfinished-statement", title, flags=DECISIVE | AMBIGUOUS)


@register_rule(
    "missing-loop-variable",
    languages=[PYTHON],
    priority=741,
    fixtures=[
        Fixture("for range(3):\n  f()", "for _ in range(3):\n  f()"),
        Fixture("for range(3):\n  f(n)", "for n in range(3):\n  f(n)"),
    ],
)
def add_loop_variable(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Use the only undefined name that the body reads, or `_` if there is none."""
    span, texts = get_error_tokens(snapshot, error)
    if texts[:1] != ["for"] or texts[-2:] != [")", ":"] or not {"in", ";"}.isdisjoint(texts):
        return
    row = snapshot.get_row_index(span.start)
    body_stop = snapshot.break_indices[find_block_end(snapshot, row, get_width(snapshot, row) + 1)]
    names = {
        snapshot.token_texts[index]: None
        for index in range(span.stop, body_stop)
        if snapshot.symbols[index] == UNDECLARED_SYMBOL
        and snapshot.token_texts[index + 1] not in ("(", "=")
    }
    edit = create_insertion(snapshot.tokens[span[1]].start, f"{next(iter(names), '_')} in ")
    flags = DECISIVE | AMBIGUOUS if len(names) > 1 else DECISIVE
    if texts[1] != "(":
        yield Proposal([edit], "missing-loop-variable", flags=flags)
