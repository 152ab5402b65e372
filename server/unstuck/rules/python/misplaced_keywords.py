"""Clauses and jump statements that are indented outside the statement that they need."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.rules.proposal import (
    DECISIVE,
    Proposal,
)
from unstuck.rules.python.blocks import (
    CLAUSES,
    HEADERS_BY_KEYWORD,
    INDENTATION_CODES,
    get_names,
    propose_reindent,
)
from unstuck.rules.python.rows import (
    find_open_rows,
    find_statement_stop,
    get_first_text,
    get_row_at,
    get_width,
)
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import (
    find_block_end,
)

_MAX_HEADERS, _MAX_HEADER_DISTANCE_ROWS = 3, 80


@register_rule(
    *("misplaced-keyword", "missing-indent"),
    languages=[PYTHON],
    priority=250,
    fixtures=[Fixture("def f():\n    g()\nreturn 1", "def f():\n    g()\n    return 1")],
)
def fix_misplaced_keyword(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Align a clause with its header, or move a jump statement into its function or loop."""
    if not snapshot.row_count or error.code in INDENTATION_CODES:
        return
    row = snapshot.get_row_index(snapshot.get_token_index(error.start))
    if error.code == DiagnosticCode.MISSING_EXCEPT:
        below = range(row, snapshot.row_count)
        row = next((r for r in below if get_first_text(snapshot, r) in ("except", "finally")), row)
    keyword = get_first_text(snapshot, row)
    if keyword not in HEADERS_BY_KEYWORD:
        return
    above = range(row - 1, max(row - _MAX_HEADER_DISTANCE_ROWS, -1), -1)
    headers = [r for r in above if get_first_text(snapshot, r) in HEADERS_BY_KEYWORD[keyword]]
    statement = range(row, find_statement_stop(snapshot, row))
    body_stop = find_block_end(snapshot, row, get_width(snapshot, row) + 1)
    for rank, header in enumerate(headers[:_MAX_HEADERS]):
        body_level = snapshot.get_indentation(min(find_statement_stop(snapshot, header), row))
        level = snapshot.get_indentation(header) if keyword in CLAUSES else body_level
        for rows in dict.fromkeys([statement, range(row, max(body_stop, statement.stop))]):
            variant = f"{rank} {rows == statement}"
            yield propose_reindent(snapshot, rows, level, "misplaced-keyword", variant)
        first_outside = find_block_end(snapshot, header, get_width(snapshot, header) + 1)
        if header + 1 < first_outside < row:
            rows = range(first_outside, row if keyword in CLAUSES else statement.stop)
            yield propose_reindent(snapshot, rows, body_level, "missing-indent", f"fell out {rank}")


@register_rule(
    "misplaced-keyword",
    languages=[PYTHON],
    priority=260,
    fixtures=[
        Fixture("if x:\n    f()\n  else:\n    g()", "if x:\n    f()\nelse:\n    g()"),
        Fixture(
            "if x:\n\tif y: f()\n\telse: g()\n\telse:\n\th()",
            "if x:\n\tif y: f()\n\telse: g()\nelse:\n\th()",
        ),
    ],
)
def fix_misaligned_clause(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Align a clause with the only open `if` or `try`, or the one whose body lines up."""
    row = get_row_at(snapshot, error.start)
    keyword = get_first_text(snapshot, row)
    if not 0 < row < snapshot.row_count - 1 or keyword not in CLAUSES:
        return
    is_on_keyword = snapshot.get_token_index(error.start) == snapshot.break_indices[row] + 1
    if not is_on_keyword and error.code not in (*INDENTATION_CODES, DiagnosticCode.MISSING_EXCEPT):
        return
    header_keywords = HEADERS_BY_KEYWORD["elif" if keyword in ("else", "elif") else "except"]
    open_rows = find_open_rows(snapshot, row)
    headers = [r for r in open_rows if get_first_text(snapshot, r) in header_keywords]
    body_level = snapshot.get_indentation(row + 1)
    is_body_aligned = {r: snapshot.get_indentation(r + 1) == body_level for r in headers}
    if len(headers) > 1:
        headers = [header for header in headers if is_body_aligned[header]]
    if len(headers) != 1 or headers[0] == row - 1:
        return
    header = headers[0]
    level, old_level = snapshot.get_indentation(header), snapshot.get_indentation(row)
    if level == old_level or ({*level, *old_level} == {" ", "\t"} and not is_body_aligned[header]):
        return
    names = [get_names(snapshot, range(r, r + 1)) for r in (header, row)]
    if keyword == "elif" and not names[0] & names[1]:
        return  # An unrelated condition may start a nested `if`.
    # A statement that is indented too little may have ended the `if` of this clause.
    width = get_width(snapshot, row)
    siblings = [r for r in range(header + 1, row) if get_width(snapshot, r) == width]
    keywords = [get_first_text(snapshot, r) for r in siblings]
    if [k for k in keywords if k in ("if", "elif", "else")][-1:] in (["if"], ["elif"]):
        return
    # The body is either at the right level already, or shifted as far as its clause.
    body_shift = get_width(snapshot, row + 1) - get_width(snapshot, header + 1)
    clause_shift = width - get_width(snapshot, header)
    is_new_statement = keyword == "elif" and clause_shift < 0  # It may be meant as an `if`.
    if body_shift == 0 or (body_shift == clause_shift and not is_new_statement):
        stop = find_block_end(snapshot, row, width + 1) if body_shift else row + 1
        yield propose_reindent(
            snapshot, range(row, stop), level, "misplaced-keyword", "only", DECISIVE
        )
