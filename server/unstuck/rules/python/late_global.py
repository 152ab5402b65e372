"""A `global` or `nonlocal` statement that follows a use of its name."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.proposal import DECISIVE, NON_LOCAL, Proposal
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_tokens
from unstuck.text.edits import create_insertion


@register_rule(
    *("late-global", "module-global"),
    languages=[PYTHON],
    priority=683,
    fixtures=[
        Fixture("def f():\n  n = 1\n  global n\n", "def f():\n  global n\n  n = 1\n"),
        Fixture("n = 1\nglobal n\n", "n = 1\n"),
    ],
)
def fix_late_global(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Move the statement to the start of its function, after any docstring."""
    if error.code is not DiagnosticCode.USE_BEFORE_DECLARATION:
        return
    functions = snapshot.tree.find_enclosing_nodes(error.start, "function_definition")
    span = snapshot.get_enclosing_row_span(snapshot.get_token_index(error.start))
    code = snapshot.get_source_text(span.start, span.stop)
    if snapshot.tokens[span.start].start != error.start or ";" in code:
        return
    removal = replace_tokens(snapshot, span.start, span.stop)
    if not functions or not (body := functions[0].child_by_field_name("body")):
        yield Proposal([removal], "module-global", flags=DECISIVE)
        return
    first = next(
        statement
        for statement in body.named_children
        if [child.type for child in statement.children] != ["string"]
    )
    indentation = snapshot.lines.get_indentation(snapshot.lines.get_line_index(first.start_byte))
    edits = [create_insertion(first.start_byte, f"{code}\n{indentation}"), removal]
    title = Title("move-to-start", code=code)
    yield Proposal(edits, "late-global", title, flags=DECISIVE | NON_LOCAL)
