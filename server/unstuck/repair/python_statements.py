"""Judges a Python fix by the syntax tree of the first line that it changes."""

import ast

from unstuck.languages.python.line_syntax import parse_line
from unstuck.languages.python.type_errors import always_raises
from unstuck.repair.candidate import Candidate
from unstuck.rules.python.plausibility import create_anomaly_counter
from unstuck.rules.python.rows import get_row_at
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import Edit, apply_edits


def creates_runtime_error(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Whether the line raises an exception whenever it runs."""
    return always_raises(_get_changed_line(snapshot, candidate), snapshot.declarations)


def creates_accidental_construct(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Whether the line compiles only as a construct that a learner would not write."""
    statement = parse_line(_get_changed_line(snapshot, candidate))
    added = set(candidate.added_texts)
    removed = set(candidate.get_removed(snapshot.token_texts))
    match statement:
        case ast.Expr(value) if "=" in removed - added:  # `f(x) = 4` to `f(x) == 4`.
            return not isinstance(value, ast.Call | ast.Dict | ast.List)
        case ast.AnnAssign(value=None) if ":" in added:  # `eggs 3` to `eggs: 3`.
            return True
        case ast.Expr() | ast.Assign() if (removed, added) == ({":"}, {","}):
            # A dictionary has become a set.
            return any(isinstance(node, ast.Set) for node in ast.walk(statement))
        case ast.Assign([_, *targets]):  # `a = (n, dtype=int)` without its parentheses.
            unpacks = any(isinstance(target, ast.Tuple | ast.List) for target in targets)
            return unpacks and not {*"(="}.isdisjoint(added | removed)
    return False


def has_anomaly(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Whether the line misuses a type or a function, as in `x / (a, 4)` and `(a > b)(c)`."""
    match statement := parse_line(_get_changed_line(snapshot, candidate)):
        case None:
            return False
        case ast.Expr(value):  # Pasted data has no effect either, so only the value is judged.
            statement = ast.Return(value)
    row = get_row_at(snapshot, candidate.proposal.edits[0].start)
    return create_anomaly_counter(snapshot, row).count_anomalies(statement) > 0


def _get_changed_line(snapshot: Snapshot, candidate: Candidate) -> str:
    """Return the line's new text, or an empty one if only its indentation changes."""
    lines, edits = snapshot.lines, candidate.proposal.edits
    line_index = lines.get_line_index(edits[0].start)
    start, end = lines.starts[line_index], lines.ends[line_index]
    local_edits = [Edit(e.start - start, e.end - start, e.text) for e in edits if e.end <= end]
    new_line = apply_edits(lines[line_index], local_edits)
    return "" if new_line.strip() == lines[line_index].strip() else new_line
