"""Missing and extra braces. The indentation shows the intended block structure."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.token_ranges import is_block_start, skip_token
from unstuck.rules.proposal import DECISIVE, NO_FLAGS, Proposal
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import (
    find_block_end,
    insert_closing_brace,
    insert_line_after,
    replace_tokens,
)
from unstuck.syntax.tokens import DEDENT, INDENT, LINE_BREAKS
from unstuck.text.edits import create_insertion

_STATEMENT_STARTS = frozenset(
    "for if else while do return printf scanf break continue switch".split()
)
_TYPE_STARTS = frozenset(
    "int void float double char long unsigned short struct static TYPE".split()
)
_SEARCH_ROWS_ABOVE, _SEARCH_ROWS_BELOW, _MAX_BODY_ROWS = 150, 40, 30
_MAX_PROPOSALS_PER_ID, _MAX_BODY_HEADERS = 5, 2
_MAX_TOKENS_TO_PARAMETERS = 6
_UNDERINDENTED_COST, _MISALIGNED_COST, _UNMATCHED_COST, _NESTED_FUNCTION_COST = 0.5, 1, 2, 4
_CONSISTENT_COST = 1.5
"""If one edit brings the layout cost below this value, the indentation is reliable."""


class _RowOutline(NamedTuple):
    indent_width: int
    """Negative for an inserted row, which fits any indentation."""
    first_symbol: str
    braces: str
    is_function_header: bool


def _get_outline(snapshot: Snapshot, row: int) -> _RowOutline:
    span = snapshot.get_row_span(row)
    symbols = snapshot.symbols[span.start : span.stop]
    prefix = symbols[:_MAX_TOKENS_TO_PARAMETERS]
    is_header = symbols[0] in _TYPE_STARTS and "(" in prefix and "=" not in prefix
    braces = "".join(symbol for symbol in symbols if symbol in ("{", "}"))
    width = snapshot.get_indent_width(row)
    return _RowOutline(width, symbols[0], braces, is_header and symbols[-1] != ";")


def _compute_layout_cost(outlines: list[_RowOutline]) -> float:
    """Measure how much the braces disagree with the indentation and with C's nesting rules."""
    cost = 0.0
    open_widths: list[int] = []
    for width, first_symbol, braces, is_function_header in outlines:
        if first_symbol == "}":
            cost += _MISALIGNED_COST * (bool(open_widths) and 0 <= width != open_widths[-1])
        elif open_widths:
            cost += _NESTED_FUNCTION_COST * is_function_header
            cost += _UNDERINDENTED_COST * (width <= open_widths[-1] and first_symbol != "{")
        else:
            cost += _UNMATCHED_COST * (first_symbol in _STATEMENT_STARTS)
        for brace in braces:
            if brace == "{":
                open_widths.append(width)
            elif open_widths:
                open_widths.pop()
            else:
                cost += _UNMATCHED_COST
    return cost + _UNMATCHED_COST * len(open_widths)


@register_rule(
    "missing-brace",
    "extra-brace",
    languages=[C],
    priority=500,
    fixtures=[Fixture("void f() {\n    f();\n", "void f() {\n    f();\n}\n")],
)
def fix_unbalanced_braces(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts = snapshot.token_texts
    surplus = snapshot.token_counts["{"] - snapshot.token_counts["}"]
    if not surplus:
        return
    missing_brace, extra_brace = "}{" if surplus > 0 else "{}"
    error_row = snapshot.get_row_index(snapshot.get_token_index(error.start))
    rows = range(
        max(error_row - _SEARCH_ROWS_ABOVE, 0),
        min(error_row + _SEARCH_ROWS_BELOW, snapshot.row_count),
    )
    outlines = [_get_outline(snapshot, row) for row in rows]
    if rows.start:  # Start at a function, where no block is open.
        skipped = next((index for index, row in enumerate(outlines) if row.is_function_header), 0)
        rows, outlines = rows[skipped:], outlines[skipped:]

    def score_row_change(row: int, *replacement: _RowOutline) -> tuple[float, int]:
        """The row is negated, so that the last row wins among equal costs."""
        index = row - rows.start
        return _compute_layout_cost([*outlines[:index], *replacement, *outlines[index + 1 :]]), -row

    insertions, deletions = [], []
    for row, outline in zip(rows, outlines, strict=True):
        span = snapshot.get_row_span(row)
        if extra_brace in outline.braces:
            rest = outline._replace(braces=outline.braces.replace(extra_brace, "", 1))
            deletions.append(score_row_change(row, *[rest] * (len(span) > 1)))
        if missing_brace == "}":
            if texts[span[-1]] in (";", "}"):
                insertions.append(score_row_change(row, outline, _RowOutline(-1, "}", "}", False)))
        elif texts[span[-1]] in (")", "else", "do") and not is_block_start(snapshot, span.stop):
            insertions.append(score_row_change(row, outline._replace(braces=outline.braces + "{")))
    current_cost = _compute_layout_cost(outlines)
    min_cost = min((cost for cost, _ in insertions + deletions), default=0)
    for changes, rule_id, brace in (
        (insertions, "missing-brace", missing_brace),
        (deletions, "extra-brace", extra_brace),
    ):
        for rank, (cost, negated_row) in enumerate(sorted(changes)[:_MAX_PROPOSALS_PER_ID]):
            if min_cost < _CONSISTENT_COST <= cost - min_cost:
                break
            span = snapshot.get_row_span(-negated_row)
            if brace == extra_brace:
                brace_index = max(index for index in span if texts[index] == brace)
                edit = replace_tokens(snapshot, brace_index, brace_index + 1)
            elif brace == "}":
                edit = insert_closing_brace(snapshot, -negated_row)
            else:
                edit = replace_tokens(snapshot, span.stop, span.stop, ["{"])
            features = {  # The ranker was trained on these caps and scales.
                "order gained": min(current_cost - cost, 8) / 4,
                "order behind": min(cost - min_cost, 6) / 2,
                "order restored": cost < _CONSISTENT_COST,
                "brace rank": rank / 2,
                "next is outdented": texts[span.stop] == DEDENT,
            }
            yield Proposal([edit], rule_id, variant=brace, features=features)
    # Wrong indentation can favor only rows where a `}` ends the scope of a variable too early.
    if missing_brace == "}" and error.code is DiagnosticCode.NESTED_FUNCTION and error_row > 1:
        header_row = error_row - (texts[snapshot.get_row_span(error_row).start] == "{")
        yield Proposal(
            [insert_closing_brace(snapshot, header_row - 1)], "missing-brace", variant="}"
        )


@register_rule(
    "unbraced-body",
    languages=[C],
    priority=510,
    fixtures=[
        create_c_fixture(
            "if (a) a++; b++;\n    else b--;", "if (a) { a++; b++;\n    }\n    else b--;"
        )
    ],
)
def fix_unbraced_body(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Several statements under an `if` or a loop, without braces around them."""
    texts, error_index = snapshot.token_texts, snapshot.get_token_index(error.start)
    if texts[error_index] not in ("else", "break", "continue", *_TYPE_STARTS):
        return
    is_at_else = texts[error_index] == "else"
    last_row = snapshot.get_row_index(error_index) - is_at_else
    for row, keyword in islice(_find_unbraced_headers(snapshot, last_row), _MAX_BODY_HEADERS):
        body = skip_token(snapshot, keyword + 1)
        if texts[error_index] in _TYPE_STARTS and body + 1 < error_index:
            return  # Only a declaration directly after the header needs braces.
        width = snapshot.get_indent_width(row)
        end_row = last_row
        if not is_at_else:
            end_row = max(find_block_end(snapshot, row, width + 1) - 1, last_row)
        closing_edit = insert_line_after(snapshot, end_row, snapshot.get_indentation(row) + "}")
        if body < len(texts) and snapshot.tokens[body].end < closing_edit.start:
            edits = [replace_tokens(snapshot, body, body, ["{"]), closing_edit]
            title = Title("brace-body", code=snapshot.get_source_text(keyword, body))
            is_indented = texts[body] in LINE_BREAKS and snapshot.get_indent_width(end_row) > width
            # The indentation shows the body if the `else` is aligned with its `if`.
            is_aligned = (
                is_at_else
                and texts[keyword] == "if"
                and find_block_end(snapshot, row, width + 1) == last_row + 1 > row + 2
                and snapshot.get_indent_width(last_row + 1) == width
                and texts[body] == INDENT
            )
            flags = DECISIVE if is_aligned else NO_FLAGS
            yield Proposal(edits, "unbraced-body", title, str(is_indented), flags)


def _find_unbraced_headers(snapshot: Snapshot, last_row: int) -> Iterator[tuple[int, int]]:
    """Yield the row and token index of each `if` or loop without a `{`, from `last_row` up."""
    texts = snapshot.token_texts
    for row in range(last_row, max(last_row - _MAX_BODY_ROWS, -1), -1):
        span = snapshot.get_row_span(row)
        keyword = next((index for index in span if texts[index] in ("if", "for", "while")), None)
        has_brace = "{" in texts[span.start : span.stop + 2]
        if keyword and keyword + 1 in snapshot.matching_brackets and not has_brace:
            yield row, keyword


@register_rule(
    "missing-main",
    languages=[C],
    priority=520,
    fixtures=[Fixture("return 0;\n", "int main(void) {\nreturn 0;\n}\n")],
)
def fix_missing_main(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Statements outside any function, in a file that has no `main`."""
    error_index, counts = snapshot.get_token_index(error.start), snapshot.token_counts
    preceding = snapshot.token_texts[:error_index]
    if not snapshot.row_count or "main" in counts or preceding.count("{") != preceding.count("}"):
        return
    row = snapshot.get_row_index(error_index)
    if _get_outline(snapshot, row).first_symbol not in _STATEMENT_STARTS:
        return
    while (
        row and not (above := _get_outline(snapshot, row - 1)).braces and above.first_symbol != "#"
    ):
        row -= 1
    line_start = snapshot.text.rfind("\n", 0, snapshot.tokens[snapshot.break_indices[row]].end) + 1
    edits = [create_insertion(line_start, "int main(void) {\n")]
    if counts["{"] == counts["}"]:
        edits.append(insert_line_after(snapshot, snapshot.row_count - 1, "}"))
    yield Proposal(edits, "missing-main", Title("into-main"), flags=DECISIVE)
