"""Syntax tree access that the lints share. It covers the grammars of both C and C++."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node, QueryCursor

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic, SuggestedFix
from unstuck.languages.c.declarators import read_declarator
from unstuck.languages.c.symbols import compile_query, get_node_text
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import Edit, create_insertion

LINT_CATEGORY = "lint"
"""The category of a warning that clang does not report."""
LOOP_TYPES = ("for_statement", "while_statement", "do_statement", "for_range_loop")
_SIDE_EFFECT_TYPES = ("call_expression", "assignment_expression", "update_expression")
# All lints use one query, because compiling one for the C++ grammar is slow.
_QUERY = """
[(binary_expression) (for_statement) (while_statement) (declaration) (field_declaration)
 (function_definition) (call_expression) (preproc_def) (preproc_function_def)
 (preproc_include)] @node
"""


def find_nodes(snapshot: Snapshot, *node_types: str) -> list[Node]:
    """Returns the nodes of `node_types`, which must be in `_QUERY`; each type is in text order."""
    nodes_by_type = _index_nodes(snapshot)
    return [node for node_type in node_types for node in nodes_by_type[node_type]]


@lru_cache(maxsize=2)
def _index_nodes(snapshot: Snapshot) -> dict[str, list[Node]]:
    cursor = QueryCursor(compile_query(snapshot.language.grammar, _QUERY))
    nodes_by_type = defaultdict(list)
    for node in sorted(cursor.captures(snapshot.tree.root).get("node", ()), key=_get_start):
        nodes_by_type[node.type].append(node)
    return nodes_by_type


def _get_start(node: Node) -> int:
    return node.start_byte


def get_leaf(snapshot: Snapshot, offset: int) -> Node:
    root = snapshot.tree.root
    return root.descendant_for_byte_range(offset, offset + 1) or root


def get_text(snapshot: Snapshot, node: Node | None) -> str:
    return get_node_text(node, snapshot.text) if node else ""


def get_field(node: Node, name: str) -> Node:
    """Returns `node` itself if the field is missing, as it can be in a tree with errors."""
    return node.child_by_field_name(name) or node


def get_operands(node: Node) -> tuple[Node, Node]:
    return get_field(node, "left"), get_field(node, "right")


def get_operator(node: Node | None) -> str:
    """Returns the operator of a binary expression, or an empty string for any other node."""
    if not node or node.type != "binary_expression":
        return ""
    operator = get_field(node, "operator").type
    return {"or": "||", "and": "&&"}.get(operator, operator)


def get_declared_name(snapshot: Snapshot, node: Node) -> str:
    """Returns the name of a function definition, or the first name of a declaration."""
    declarator = read_declarator(node.child_by_field_name("declarator"))
    return get_text(snapshot, declarator.name) if declarator else ""


def list_children(node: Node | None) -> list[Node]:
    """Returns the named children of `node`, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def strip_parentheses(node: Node) -> Node:
    while node.type in ("parenthesized_expression", "condition_clause") and list_children(node):
        node = list_children(node)[-1]
    return node


def iterate_ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)


def find_ancestor(node: Node, *node_types: str) -> Node | None:
    return next((outer for outer in iterate_ancestors(node) if outer.type in node_types), None)


def find_descendants(node: Node, *node_types: str) -> list[Node]:
    """Returns them in text order, starting with `node` itself."""
    stack, descendants = [node], []
    while stack:
        if (current := stack.pop()).type in node_types:
            descendants.append(current)
        stack += reversed(current.named_children)
    return descendants


def find_references(snapshot: Snapshot, scope: Node, name: str) -> list[Node]:
    identifiers = find_descendants(scope, "identifier")
    return [node for node in identifiers if get_text(snapshot, node) == name]


def has_side_effect(node: Node) -> bool:
    return any(find_descendants(node, *_SIDE_EFFECT_TYPES))


def insert_statement(snapshot: Snapshot, offset: int, statement: str, sibling: Node) -> Edit:
    """Inserts `statement` before the token at `offset`, with the indentation of `sibling`."""
    lines = snapshot.lines
    line_start = lines.starts[lines.get_line_index(offset)]
    if snapshot.text[line_start:offset].strip():
        return create_insertion(offset, f"{statement} ")
    indentation = lines.get_indentation(lines.get_line_index(sibling.start_byte))
    return create_insertion(line_start, f"{indentation}{statement}\n")


def insert_before_statement(snapshot: Snapshot, node: Node, code: str) -> Edit:
    """Insert `code` before `node`: on a line of its own if `node` starts a line."""
    line_start = snapshot.lines.starts[snapshot.lines.get_line_index(node.start_byte)]
    indentation = snapshot.text[line_start : node.start_byte]
    separator = " " if indentation.strip() else f"\n{indentation}"
    return create_insertion(node.start_byte, code + separator)


def create_warning(
    code: DiagnosticCode, message: str, node: Node, *fixes: SuggestedFix, **slots: str
) -> CompilerDiagnostic:
    return CompilerDiagnostic(
        "warning",
        message,
        *node.byte_range,
        category=LINT_CATEGORY,
        suggested_fixes=fixes,
        canonical_message=code.value,  # It selects the examples of this cause.
        code=code,
        slots=(*slots.items(),),
    )
