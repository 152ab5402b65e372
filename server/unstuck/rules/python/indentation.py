"""Rows that are indented too much, too little or inconsistently."""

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
    ProposalFlag,
)
from unstuck.rules.python.blocks import (
    CLAUSES,
    DEFINITIONS,
    HEADERS,
    INDENTATION_CODES,
    find_open_levels,
    propose_reindent,
)
from unstuck.rules.python.rows import (
    ends_with_colon,
    find_statement_start,
    find_statement_stop,
    get_first_text,
    get_row_at,
    get_width,
)
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import (
    detect_indent_unit,
    find_block_end,
)
from unstuck.text.edits import Edit

_TAB_COLUMNS = 4
"""How wide most editors display a tab."""
_MAX_LEVELS = 4


@register_rule(
    *("extra-indent", "uneven-indent", "missing-indent"),
    languages=[PYTHON],
    priority=240,
    fixtures=[
        Fixture("f()\n  g()", "f()\ng()"),
        Fixture("if x:\n    f()\n   g()", "if x:\n    f()\n    g()"),
    ],
)
def fix_wrong_indent(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code not in INDENTATION_CODES - {DiagnosticCode.MISSING_BLOCK}:
        return
    row = get_row_at(snapshot, error.start)
    width = get_width(snapshot, row)
    rule = "extra-indent" if error.code == DiagnosticCode.UNEXPECTED_INDENT else "uneven-indent"
    statement = range(row, find_statement_stop(snapshot, row))
    block = range(row, max(find_block_end(snapshot, row, width), statement.stop))
    levels = find_open_levels(snapshot, row)
    if row and ends_with_colon(snapshot, row - 1):
        levels.insert(0, levels[0] + detect_indent_unit(snapshot))
    # After a block and one outer statement, either that statement or this row is misplaced.
    previous = find_statement_start(snapshot, max(row - 1, 0))
    follows_block = previous and get_width(snapshot, previous - 1) >= width
    if (
        rule == "extra-indent"
        and follows_block
        and get_first_text(snapshot, previous) not in HEADERS
    ):
        flags, level = DECISIVE | AMBIGUOUS, snapshot.get_indentation(row)
        yield propose_reindent(snapshot, block, levels[0], rule, "0 True", flags)
        yield propose_reindent(
            snapshot, range(previous, row), level, "missing-indent", "above", flags
        )
    elif rule == "extra-indent" and _is_lone_statement(snapshot, block, previous):
        # The body of a header that is off by one column usually needs no change.
        body_width = get_width(snapshot, statement.stop)
        rows = statement if width % _TAB_COLUMNS and not body_width % _TAB_COLUMNS else block
        if not follows_block and not _get_level_flags(snapshot, rows, levels[0], levels):
            yield propose_reindent(snapshot, rows, levels[0], rule, f"0 {rows == block}", DECISIVE)
    for depth, level in enumerate(levels[:_MAX_LEVELS]):
        for rows in dict.fromkeys([block, statement]):
            flags = _get_level_flags(snapshot, rows, level, levels)
            yield propose_reindent(
                snapshot, rows, level, rule, f"{min(depth, 2)} {rows == block}", flags
            )
    # Alternatively, move the rows above, but not from a regular level to one irregular statement.
    is_outlier = rule == "extra-indent" and block == statement and width % _TAB_COLUMNS
    if row and not (is_outlier and " " in levels[0] and len(levels[0]) % _TAB_COLUMNS == 0):
        top = previous
        while top and get_width(snapshot, top - 1) >= get_width(snapshot, previous) > width:
            top -= 1
        level = snapshot.get_indentation(row)
        for start in dict.fromkeys([previous, top]):
            rule = "missing-indent" if get_width(snapshot, start) < width else "uneven-indent"
            yield propose_reindent(snapshot, range(start, row), level, rule, "above")


def _is_lone_statement(snapshot: Snapshot, block: range, previous: int) -> bool:
    """Whether the indented `block` is one statement, and nothing suggests a lost header for it."""
    width = get_width(snapshot, block.start)
    has_sibling = any(
        get_width(snapshot, row) == width and get_first_text(snapshot, row) not in CLAUSES
        for row in block[1:]
    )
    follows_one_line_block = block.start and get_first_text(snapshot, previous) in HEADERS
    return not (has_sibling or follows_one_line_block)


def _get_level_flags(
    snapshot: Snapshot, rows: range, level: str, levels: list[str]
) -> ProposalFlag:
    """Rate moving `rows` to `level`, one of the open `levels`, by their columns on screen."""
    old_column, new_column, *open_columns = (
        len(indentation.expandtabs(_TAB_COLUMNS))
        for indentation in (snapshot.get_indentation(rows.start), level, *levels)
    )
    keyword, max_column = get_first_text(snapshot, rows.start), max(open_columns)
    skips_level = any(new_column < column <= old_column <= max_column for column in open_columns)
    if skips_level and keyword not in (*CLAUSES, *DEFINITIONS, "return"):
        return IMPLAUSIBLE
    next_shift = get_width(snapshot, rows.stop) - get_width(snapshot, rows.start)
    # A `print` that ends a block could also report the result after that block.
    mixes_tabs = old_column % _TAB_COLUMNS and "\t" in "".join(levels)
    if keyword == "print" and next_shift < 0 and mixes_tabs:
        return AMBIGUOUS
    is_off_by_one = len(rows) == 1 and next_shift != 0 and abs(old_column - new_column) == 1
    is_regular = not any(column % _TAB_COLUMNS for column in open_columns)
    # A row that is deeper than every open block could be the body of a misplaced header.
    may_be_body = old_column >= max_column or ends_with_colon(snapshot, rows.start - 1)
    return DECISIVE if is_off_by_one and is_regular and not may_be_body else NO_FLAGS


@register_rule(
    "mixed-tabs",
    languages=[PYTHON],
    priority=270,
    fixtures=[Fixture("if x:\n    f()\n\tg()", "if x:\n    f()\n    g()")],
)
def fix_mixed_tabs(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if "\t" not in snapshot.text or error.code not in INDENTATION_CODES:
        return
    line_indices = [
        snapshot.lines.get_line_index(snapshot.tokens[i].end) for i in snapshot.break_indices[:-1]
    ]
    levels = {snapshot.lines.starts[i]: snapshot.lines.get_indentation(i) for i in line_indices}
    for columns in (_TAB_COLUMNS, 8, 2) if " " in "".join(levels.values()) else ():
        edits = [
            Edit(start, start + len(level), level.expandtabs(columns))
            for start, level in levels.items()
            if "\t" in level
        ]
        title = Title("spaces-throughout", columns=columns)
        flags = DECISIVE if columns == _TAB_COLUMNS else NO_FLAGS
        yield Proposal(edits, "mixed-tabs", title, str(columns), flags)
