"""Block headers that are not followed by an indented body."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.proposal import (
    AMBIGUOUS,
    DECISIVE,
    IMPLAUSIBLE,
    NO_FLAGS,
    Proposal,
)
from unstuck.rules.python.blocks import (
    CLAUSES,
    DEFINITIONS,
    HEADERS,
    HEADERS_BY_KEYWORD,
    find_open_levels,
    get_names,
    propose_reindent,
)
from unstuck.rules.python.rows import (
    ends_with_colon,
    find_open_rows,
    find_statement_start,
    find_statement_stop,
    follows_blank_line,
    get_first_text,
    get_row_at,
    get_width,
)
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import (
    detect_indent_unit,
    find_block_end,
    insert_line_after,
)

_JUMPS = ("return", "break", "continue", "pass", "raise")
_MAX_BLOCK_ENDS, _MAX_UNMARKED_BLOCK_ENDS = 7, 3
"""Limits on the number of alternatives."""


@register_rule(
    *("missing-indent", "extra-indent", "empty-block"),
    languages=[PYTHON],
    priority=230,
    fixtures=[Fixture("if x:\nf()", "if x:\n    f()"), Fixture("if x:\n", "if x:\n    pass\n")],
)
def fix_missing_indent(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code != DiagnosticCode.MISSING_BLOCK or error.related_offset is None:
        return
    header = get_row_at(snapshot, error.related_offset)
    row = find_statement_stop(snapshot, header)
    body_level = snapshot.get_indentation(header) + detect_indent_unit(snapshot)
    has_body = row < snapshot.row_count and get_first_text(snapshot, row) not in CLAUSES
    is_aligned = get_width(snapshot, header) == get_width(snapshot, row)
    is_unwritten = is_aligned and _is_method(snapshot, header) and _is_method(snapshot, row)
    if has_body and not is_unwritten:
        yield from _indent_body(snapshot, header, row, body_level)
    is_empty = not has_body or follows_blank_line(snapshot, row)
    edit = insert_line_after(snapshot, row - 1, body_level + "pass")
    flags = DECISIVE if is_unwritten else NO_FLAGS
    yield Proposal([edit], "empty-block", Title("add-pass"), str(is_empty), flags)


def _indent_body(snapshot: Snapshot, header: int, row: int, level: str) -> Iterator[Proposal]:
    """Propose each extent of the body that starts at `row`, or unindent its `header` instead."""
    # The body may be unwritten, or an `else` may belong to an outer `if`.
    has_other_reading = follows_blank_line(snapshot, row) or (
        get_first_text(snapshot, header) == "else"
        and any(
            get_first_text(snapshot, r) in ("if", "elif")
            and get_width(snapshot, r) < get_width(snapshot, header)
            for r in find_open_rows(snapshot, header)
        )
    )
    statement = range(row, find_statement_stop(snapshot, row))
    precedes_body = get_width(snapshot, statement.stop) > get_width(snapshot, header)
    # A simple statement opens no block, so the deeper rows after it are the same body.
    is_first_of_body = precedes_body and get_first_text(snapshot, row) not in HEADERS
    stops = _find_block_stops(snapshot, header, row)
    for stop in stops:
        is_same_level = get_width(snapshot, stop) == get_width(snapshot, row)
        precedes_sibling = stop == statement.stop and _is_sibling_if(snapshot, header, stop)
        is_marked = precedes_sibling or _marks_block_end(snapshot, stop - 1, stop)
        is_arbitrary = is_same_level and not is_marked
        flags = AMBIGUOUS if is_arbitrary or has_other_reading else NO_FLAGS
        if any(_is_sibling_if(snapshot, header, inner) for inner in range(row + 1, stop)):
            flags = IMPLAUSIBLE
        elif not (flags or is_first_of_body) and (
            precedes_sibling or _is_only_body(snapshot, header, row, stop, stops)
        ):
            flags = DECISIVE
        rows = range(row, stop)
        yield propose_reindent(snapshot, rows, level, "missing-indent", "", flags, header)
    if precedes_body:
        next_level = snapshot.get_indentation(statement.stop)
        flags = DECISIVE if is_first_of_body else NO_FLAGS
        yield propose_reindent(
            snapshot, statement, next_level, "missing-indent", "like next", flags
        )
        yield propose_reindent(snapshot, statement, level, "missing-indent", "header alone")
    for outer_level in find_open_levels(snapshot, header):
        if len(outer_level) < len(snapshot.get_indentation(row)):
            rows = range(header, row)
            yield propose_reindent(snapshot, rows, outer_level, "extra-indent", "header")


def _is_only_body(snapshot: Snapshot, header: int, row: int, stop: int, stops: list[int]) -> bool:
    """Whether the body that starts at `row` can end only at `stop`, of all possible `stops`."""
    width = get_width(snapshot, row)
    keyword, name = snapshot.token_texts[snapshot.break_indices[header] + 1 :][:2]
    if keyword == "class" and _is_method(snapshot, row):
        members = (r for r in range(row, snapshot.row_count) if get_width(snapshot, r) <= width)
        return stop == next((r for r in members if not _is_method(snapshot, r)), snapshot.row_count)
    # A function, or the main guard, is more likely to be indented by mistake than to be nested.
    is_top_level = name == "__name__" or (keyword == "def" and not _is_method(snapshot, header))
    if width != get_width(snapshot, header) or (width and is_top_level):
        return False
    if get_first_text(snapshot, stop) in CLAUSES and get_width(snapshot, stop) == width:
        rows = (r for r in range(row, stop) if get_width(snapshot, r) == width)
        continues_header = keyword in HEADERS_BY_KEYWORD[get_first_text(snapshot, stop)]
        is_loop = keyword in ("for", "while")
        has_other_header = any(get_first_text(snapshot, r) in HEADERS for r in rows)
        if continues_header and not is_loop and not has_other_header:
            return True
    if stop != stops[-1]:
        return False
    # A function extends over one paragraph, unless that also has the call of the function.
    is_function = keyword == "def" and name not in get_names(snapshot, range(row, stop))
    has_earlier_end = any(_marks_block_end(snapshot, other - 1, other) for other in stops[:-1])
    is_set_apart = stop < snapshot.row_count or get_first_text(snapshot, stop - 1) == "return"
    return len(stops) == 1 or (is_function and is_set_apart and not has_earlier_end)


def _is_method(snapshot: Snapshot, row: int) -> bool:
    start = snapshot.break_indices[row] + 1
    return snapshot.token_texts[start : start + 4 : 3] == ["def", "self"]


def _find_block_stops(snapshot: Snapshot, header: int, first_row: int) -> list[int]:
    """Return the rows at which the unindented body of `header` could stop."""
    keyword, name = snapshot.token_texts[snapshot.break_indices[header] + 1 :][:2]
    width = get_width(snapshot, first_row)
    limit = find_block_end(snapshot, first_row, width)
    stops: list[int] = []
    row = first_row
    while (row := find_statement_stop(snapshot, row)) < limit:
        if get_width(snapshot, row) > width or ends_with_colon(snapshot, row - 1):
            continue
        previous = find_statement_start(snapshot, row - 1)
        if get_first_text(snapshot, previous) == "@":
            continue
        if len(stops) < _MAX_UNMARKED_BLOCK_ENDS or _marks_block_end(snapshot, previous, row):
            stops.append(row)
        is_call = keyword == "def" and name in get_names(snapshot, range(row, row + 1))
        is_main_guard = "__name__" in get_names(snapshot, range(row, row + 1))
        if is_main_guard or (is_call and follows_blank_line(snapshot, row)):
            return [*dict.fromkeys([*stops, row])][-_MAX_BLOCK_ENDS:]
        first_text = get_first_text(snapshot, row)
        is_definition = first_text in DEFINITIONS and keyword != "class"
        if is_definition and first_text != get_first_text(snapshot, first_row):
            return stops[:_MAX_BLOCK_ENDS]
    statement_stop = min(find_statement_stop(snapshot, first_row), snapshot.row_count)
    return [*stops[: _MAX_BLOCK_ENDS - 1], max(limit, statement_stop)]


def _is_sibling_if(snapshot: Snapshot, header: int, row: int) -> bool:
    """Whether the rows `header` and `row` are `if` statements of the same nested block."""
    are_aligned = get_width(snapshot, row) == get_width(snapshot, header) > 0
    return are_aligned and get_first_text(snapshot, header) == get_first_text(snapshot, row) == "if"


def _marks_block_end(snapshot: Snapshot, previous_row: int, row: int) -> bool:
    """Whether a keyword or a blank line suggests that a block ends between the two rows."""
    return (
        get_first_text(snapshot, previous_row) in _JUMPS
        or get_first_text(snapshot, row) in CLAUSES + DEFINITIONS
        or follows_blank_line(snapshot, row)
    )
