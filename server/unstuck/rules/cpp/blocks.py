"""Definitions and declarations that are in the wrong scope."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.lint.nodes import find_descendants
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.cpp.nodes import find_function, find_functions, find_node, wrap_node
from unstuck.rules.proposal import DECISIVE, NON_LOCAL, Proposal
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import insert_line_after
from unstuck.text.edits import create_insertion


@register_rule(
    "unbraced-case",
    languages=[CPP],
    priority=169,
    fixtures=[
        create_cpp_fixture(
            "switch (a) { case 1: int c = b; a = c; break; case 2: break; }",
            "switch (a) { case 1: { int c = b; a = c; break; } case 2: break; }",
        )
    ],
)
def fix_unbraced_case(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Put braces around each earlier `case` that declares a variable."""
    labels = snapshot.tree.find_enclosing_nodes(error.start, "case_statement")
    if error.code is not Code.JUMP_PAST_DECLARATION or not labels or not labels[0].parent:
        return
    edits = []
    for case in labels[0].parent.named_children:
        child_types = [child.type for child in case.children]
        if case.end_byte <= error.start and {"declaration", ":"} <= {*child_types}:
            edits.append(create_insertion(case.children[child_types.index(":")].end_byte, " {"))
            first, last = (
                snapshot.get_row_index(snapshot.get_token_index(offset))
                for offset in (case.start_byte, case.end_byte - 1)
            )
            closing_line = f"{snapshot.get_indentation(first)}}}"
            edits.append(
                insert_line_after(snapshot, last, closing_line)
                if last > first
                else create_insertion(case.end_byte, " }")
            )
    yield Proposal(edits, "unbraced-case", Title("brace-case"), flags=DECISIVE | NON_LOCAL)


@register_rule(
    "unqualified-method",
    languages=[CPP],
    priority=171,
    fixtures=[
        Fixture(
            "struct A { int n; int f(); };\nint f() { return n; }\n",
            "struct A { int n; int f(); };\nint A::f() { return n; }\n",
        )
    ],
)
def fix_unqualified_method(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A function that uses a member, and has the name of a method of that member's class."""
    if error.code is not Code.UNDECLARED_IDENTIFIER:
        return
    definition = find_node(snapshot, error.start, "function_definition")
    declarators = find_descendants(definition, "function_declarator") if definition else []
    if not declarators or not (function := find_function(snapshot, declarators[0].start_byte)):
        return
    owners = dict.fromkeys(method.owner for method in find_functions(snapshot, function.name))
    for owner in () if function.owner else filter(None, owners):
        edits = wrap_node(function.declarator, f"{owner}::", "")
        title = Title("write", code=f"{owner}::{function.name}")
        yield Proposal(edits, "unqualified-method", title, flags=DECISIVE)
