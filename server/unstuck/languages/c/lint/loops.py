"""Finds a `;` that ends a `while` or `for` loop before its intended body."""

from collections.abc import Iterator

from tree_sitter import Node

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.languages.c.diagnostics import create_fix
from unstuck.languages.c.lint import nodes
from unstuck.languages.c.lint.nodes import get_field, get_text
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import LINE_BREAKS
from unstuck.text.edits import Edit

_SEARCH_TYPES = ("subscript_expression", "pointer_expression")


def find_empty_loops(snapshot: Snapshot) -> Iterator[CompilerDiagnostic]:
    """`while (getchar() != EOF);` and `for (n = 0; s[n]; n++);` do their work in the header."""
    for loop in nodes.find_nodes(snapshot, "while_statement", "for_statement"):
        body = get_field(loop, "body")
        if body.end_byte - body.start_byte != 1 or not loop.parent or loop.parent.has_error:
            continue
        index, texts = snapshot.get_token_index(body.start_byte), snapshot.token_texts
        next_index = index + 1 + (texts[index + 1] in LINE_BREAKS)
        # A `;` on its own line is deliberate.
        if texts[index - 1] != ")" or texts[next_index : next_index + 1] in ([], ["}"], ["#"]):
            continue
        loop_indent, next_indent = (
            snapshot.get_indent_width(snapshot.get_row_index(i))
            for i in (snapshot.get_token_index(loop.start_byte), next_index)
        )
        is_block, is_indented = texts[next_index] == "{", next_indent > loop_indent
        has_no_effect = _header_has_no_effect(snapshot, loop)
        is_while = loop.type == "while_statement"
        if (
            (is_block or has_no_effect)
            if is_while
            else (has_no_effect and (is_block or is_indented))
        ):
            is_preferred = has_no_effect and (is_block or is_indented)
            fix = create_fix(Edit(*body.byte_range, ""), is_preferred=is_preferred)
            keyword = loop.children[0].type
            message = f"{keyword} loop has empty body"
            yield nodes.create_warning(DiagnosticCode.EMPTY_LOOP, message, body, fix, loop=keyword)


def _header_has_no_effect(snapshot: Snapshot, loop: Node) -> bool:
    """Whether the header only tests variables, or in a `for` loop counts up or down to a limit."""
    condition = nodes.strip_parentheses(get_field(loop, "condition"))
    if loop.type == "for_statement":
        counter, update = get_field(condition, "left"), get_field(loop, "update")
        return (
            nodes.get_operator(condition) in ("<", "<=", ">", ">=")
            and counter.type == "identifier"
            and update.type == "update_expression"
            and not any(nodes.find_descendants(get_field(condition, "right"), *_SEARCH_TYPES))
        )
    # `while (1);` halts a microcontroller, and an interrupt or a thread may set a flag.
    names = [get_text(snapshot, node) for node in nodes.find_descendants(condition, "identifier")]
    return (
        any(name in snapshot.declarations and not name.isupper() for name in names)
        and not nodes.has_side_effect(condition)
        and not any(word in snapshot.text for word in ("volatile", "atomic", "thread"))
        and not any(
            nodes.get_operator(node) == ">>"
            for node in nodes.find_descendants(condition, "binary_expression")
        )
    )
