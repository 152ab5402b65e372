"""Queries and edits on the syntax tree, for errors in C++ code that parses."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from unstuck.languages.c.lint.nodes import find_descendants, get_text, list_children
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import Edit, create_insertion

CLASS_TYPES = ("class_specifier", "struct_specifier")
_BLOCK_TYPES = ("compound_statement", "case_statement")
_INFIX_TYPES = ("binary_expression", "conditional_expression", "assignment_expression")
_PREFIX_TYPES = ("pointer_expression", "cast_expression", "unary_expression")


class Call(NamedTuple):
    node: Node
    name: str
    """The function's name, without `std::` and without the receiver."""
    name_node: Node
    receiver: Node | None
    """The object of a member function call."""
    arguments: list[Node]


class Function(NamedTuple):
    """A function's prototype or definition."""

    node: Node
    declarator: Node
    """From the name to the qualifiers after the parameters."""
    name: str
    owner: str
    """The name of the class; empty for a free function."""

    @property
    def parameters(self) -> list[Node]:
        return list_children(self.declarator.child_by_field_name("parameters"))

    @property
    def parameters_end(self) -> int:
        return (self.declarator.child_by_field_name("parameters") or self.declarator).end_byte

    @property
    def const_qualifier(self) -> Node | None:
        return next((c for c in self.declarator.children if c.type == "type_qualifier"), None)


def get_field_text(snapshot: Snapshot, node: Node, field_name: str) -> str:
    return get_text(snapshot, node.child_by_field_name(field_name))


def find_node(snapshot: Snapshot, offset: int, *node_types: str) -> Node | None:
    """Return the innermost node of one of `node_types` that contains `offset`."""
    return next(iter(snapshot.tree.find_enclosing_nodes(offset, *node_types)), None)


def find_call(snapshot: Snapshot, offset: int) -> Call | None:
    return read_call(snapshot, find_node(snapshot, offset, "call_expression"))


def read_call(snapshot: Snapshot, node: Node | None) -> Call | None:
    """Return None unless `node` is a call without a syntax error."""
    if not node or node.has_error or not (function := node.child_by_field_name("function")):
        return None
    name_node = function.child_by_field_name("field") or function
    receiver = function.child_by_field_name("argument") if name_node != function else None
    name = get_text(snapshot, name_node).removeprefix("std::")
    arguments = list_children(node.child_by_field_name("arguments"))
    return Call(node, name, name_node, receiver, arguments)


def find_functions(snapshot: Snapshot, name: str) -> Iterator[Function]:
    """Yield the prototypes and definitions of `name`, in any class or outside one."""
    for declarator in find_descendants(snapshot.tree.root, "function_declarator"):
        if (function := _read_function(snapshot, declarator)) and function.name == name:
            yield function


def find_function(snapshot: Snapshot, offset: int) -> Function | None:
    """Return the function whose declarator contains `offset`."""
    declarator = find_node(snapshot, offset, "function_declarator")
    return _read_function(snapshot, declarator) if declarator else None


def find_redeclarations(snapshot: Snapshot, function: Function) -> list[Function]:
    """Return the prototypes and the definition of `function`, itself included."""
    return [
        other
        for other in find_functions(snapshot, function.name)
        if other.owner == function.owner and len(other.parameters) == len(function.parameters)
    ]


def _read_function(snapshot: Snapshot, declarator: Node) -> Function | None:
    node = declarator.parent
    while node and node.type.endswith("_declarator"):
        node = node.parent
    if not node:
        return None
    qualifier, _, name = get_field_text(snapshot, declarator, "declarator").rpartition("::")
    owner = qualifier.partition("<")[0].strip()
    if node.parent and node.parent.type == "field_declaration_list" and node.parent.parent:
        owner = get_field_text(snapshot, node.parent.parent, "name")
    return Function(node, declarator, "".join(name.split()), owner)


def find_class(snapshot: Snapshot, name: str) -> Node | None:
    for node in find_descendants(snapshot.tree.root, *CLASS_TYPES):
        if node.child_by_field_name("body") and get_field_text(snapshot, node, "name") == name:
            return node
    return None


def replace_node(node: Node, text: str) -> Edit:
    return Edit(node.start_byte, node.end_byte, text)


def remove_node(snapshot: Snapshot, node: Node) -> Edit:
    """Remove `node` and the spaces after it, or else those before it."""
    text, start, end = snapshot.text, node.start_byte, node.end_byte
    if text.startswith(" ", end):
        return Edit(start, len(text) - len(text[end:].lstrip(" ")), "")
    return Edit(len(text[:start].rstrip(" ")), end, "")


def wrap_node(node: Node, prefix: str, suffix: str) -> list[Edit]:
    edits = create_insertion(node.start_byte, prefix), create_insertion(node.end_byte, suffix)
    return [edit for edit in edits if edit.text]


def cast_node(node: Node, type_name: str) -> list[Edit]:
    if node.type in _INFIX_TYPES:
        return wrap_node(node, f"({type_name})(", ")")
    return wrap_node(node, f"({type_name})", "")


def call_member(node: Node, member: str) -> list[Edit]:
    """Append `.member()` to the expression `node`."""
    if node.type in (*_INFIX_TYPES, *_PREFIX_TYPES):
        return wrap_node(node, "(", f").{member}()")
    return wrap_node(node, "", f".{member}()")


def qualify_name(snapshot: Snapshot, name: str) -> str:
    """Return the library's `name`, with `std::` unless the file has a `using` directive."""
    return name if "namespace" in snapshot.token_counts else f"std::{name}"


def is_in_block(statement: Node) -> bool:
    """Whether `statement` can become several without new braces."""
    return bool(statement.parent and statement.parent.type in _BLOCK_TYPES)


def change_return_type(functions: Iterable[Function], type_name: str) -> list[Edit]:
    type_nodes = (function.node.child_by_field_name("type") for function in functions)
    return [replace_node(node, type_name) for node in type_nodes if node]


def add_const(functions: Iterable[Function]) -> list[Edit]:
    return [
        create_insertion(f.parameters_end, " const") for f in functions if not f.const_qualifier
    ]
