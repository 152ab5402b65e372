"""Compares the edits that make one line parse, by how plausible the resulting statement is."""

import ast
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from unstuck.languages.python.line_syntax import parse_line
from unstuck.rules.python.anomalies import AnomalyCounter
from unstuck.rules.python.rows import find_open_rows, get_first_text, get_width
from unstuck.rules.python.signatures import ANY_VALUE, Signature, Types
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import Edit

MAX_ROW_TOKENS = 80
"""Each candidate is parsed, so the time for a row is quadratic in its length."""
_MAX_CONTEXT_ROWS = 60
_ARRAY_NAMES = ("numpy", "np", "pandas", "pd", "df")


class ParsedEdit(NamedTuple):
    edit: Edit
    line: str
    """The line after the edit."""
    statement: ast.stmt
    anomaly_count: int


def parse_edits(snapshot: Snapshot, row: int, edits: Iterable[Edit]) -> Iterator[ParsedEdit]:
    """Yield the `edits` after which `row` parses. Of those that give one tree, yield the first."""
    line_index = snapshot.get_row_line_index(row)
    start, end = snapshot.lines.starts[line_index], snapshot.lines.ends[line_index]
    seen_trees = set()
    for edit in edits:
        line = snapshot.text[start : edit.start] + edit.text + snapshot.text[edit.end : end]
        if (statement := parse_line(line)) and (tree := ast.dump(statement)) not in seen_trees:
            seen_trees.add(tree)
            count = create_anomaly_counter(snapshot, row).count_anomalies(statement)
            yield ParsedEdit(edit, line, statement, count)


@lru_cache(maxsize=2)
def create_anomaly_counter(snapshot: Snapshot, row: int) -> AnomalyCounter:
    """Return a counter that has visited the rows above `row`."""
    texts = snapshot.token_texts
    has_arrays = any(name in snapshot.token_counts for name in _ARRAY_NAMES)
    definitions = {
        name
        for name, declarations in snapshot.declarations.items()
        if any(declaration.symbol != "MODULE" for declaration in declarations)
    }
    counter = AnomalyCounter(definitions, has_arrays)
    for above in range(max(row - _MAX_CONTEXT_ROWS, 0), row):
        span = snapshot.get_row_span(above)
        statement = parse_line(snapshot.get_source_text(span.start, span.stop))
        if isinstance(statement, ast.FunctionDef) and not statement.args.vararg:
            count, types = len(statement.args.args), ANY_VALUE | Types.FUNCTION
            required_count = count - len(statement.args.defaults)
            if not get_width(snapshot, above):  # A method has `self` too.
                signature = Signature([types] * count, required_count, ANY_VALUE)
                counter.signatures[statement.name] = signature
        if statement:
            counter.visit_statement(statement)
    functions = (
        texts[snapshot.get_row_span(header).start + 1]
        for header in find_open_rows(snapshot, row)
        if get_first_text(snapshot, header) == "def"
        and get_width(snapshot, header) == 0 < get_width(snapshot, row)
    )
    counter.function_name = next(functions, "")
    return counter
