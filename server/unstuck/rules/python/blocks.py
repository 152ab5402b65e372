"""Block keywords, and the proposal that the indentation rules share."""

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.title import Title
from unstuck.rules.proposal import (
    NO_FLAGS,
    Proposal,
    ProposalFlag,
)
from unstuck.rules.python.rows import (
    find_open_rows,
    follows_blank_line,
    get_first_text,
    get_width,
)
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import (
    detect_indent_unit,
    reindent_rows,
)
from unstuck.syntax.tokens import NAME

INDENTATION_CODES = {
    DiagnosticCode.MISSING_BLOCK,
    DiagnosticCode.MIXED_INDENTATION,
    DiagnosticCode.UNEXPECTED_INDENT,
    DiagnosticCode.UNEXPECTED_UNINDENT,
    DiagnosticCode.UNMATCHED_UNINDENT,
}
CLAUSES = ("else", "elif", "except", "finally")
DEFINITIONS = ("def", "class")
HEADERS = ("if", "for", "while", "try", "with", *CLAUSES, *DEFINITIONS)
HEADERS_BY_KEYWORD = {
    "else": ("if", "elif", "for", "while", "except"),
    "elif": ("if", "elif"),
    "except": ("try", "except"),
    "finally": ("try", "except", "else"),
    **dict.fromkeys(["return", "yield"], ("def",)),
    **dict.fromkeys(["break", "continue"], ("for", "while")),
}
"""The block headers, one of which must precede each keyword."""
_LOOKAHEAD_ROWS = 3


def find_open_levels(snapshot: Snapshot, row: int) -> list[str]:
    """Return the indentation of each block that is open above `row`, innermost first."""
    levels = [snapshot.get_indentation(open_row) for open_row in find_open_rows(snapshot, row)]
    return levels if "" in levels else [*levels, ""]


def propose_reindent(
    snapshot: Snapshot,
    rows: range,
    level: str,
    rule: str,
    variant: str,
    flags: ProposalFlag = NO_FLAGS,
    header: int | None = None,
) -> Proposal:
    """Propose the indentation `level` for `rows`. If they become a body, `header` is its row."""
    first, last = (
        snapshot.get_original_line_number(snapshot.tokens[snapshot.break_indices[row]].end)
        for row in (rows.start, rows.stop - 1)
    )
    lines = Title("line", first=first) if first == last else Title("lines", first=first, last=last)
    shift = snapshot.language.lexer.get_indent_width(level) - get_width(snapshot, rows.start)
    has_tabs = "\t" in level + snapshot.get_indentation(rows.start)
    unit = "tabs" if has_tabs else "spaces" if abs(shift) > 1 else "space"
    key = f"indent-{unit}" if shift > 0 else f"unindent-{unit}" if shift else "line-up"
    ends_file = rows.stop == snapshot.row_count
    features = {
        "moves one row": len(rows) == 1,
        "moves to the end": ends_file,
        "stops at a gap": not ends_file and follows_blank_line(snapshot, rows.stop),
        "crosses a gap": any(follows_blank_line(snapshot, row) for row in rows[1:]),
        "moved by": min(abs(shift), 12) / 4,
        "off the grid": len(level) % len(detect_indent_unit(snapshot) or " ") > 0,
        "ends in return": get_first_text(snapshot, rows.stop - 1) == "return",
        "starts after a gap": follows_blank_line(snapshot, rows.start),
    }
    if header is not None:  # A body tends to extend as far as the names in its header are used.
        header_names = get_names(snapshot, range(header, header + 1))
        below = range(rows.stop, min(rows.stop + _LOOKAHEAD_ROWS, snapshot.row_count))
        features["last uses header"] = bool(header_names & get_names(snapshot, rows[-1:]))
        features["rest uses header"] = bool(header_names & get_names(snapshot, below))
        variant += f" {get_first_text(snapshot, header) in DEFINITIONS}"
    title = Title(key, lines=lines, columns=abs(shift))
    return Proposal(reindent_rows(snapshot, rows, level), rule, title, variant, flags, features)


def get_names(snapshot: Snapshot, rows: range) -> set[str]:
    """Return the names in `rows`, except keywords and common built-ins."""
    tokens = snapshot.tokens[snapshot.break_indices[rows.start] : snapshot.break_indices[rows.stop]]
    return {t.text for t in tokens if t.kind == NAME}.difference(snapshot.language.literal_symbols)
