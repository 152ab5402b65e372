"""Initializes the local counters and arrays that would otherwise be read uninitialized."""

from collections.abc import Mapping

from tree_sitter import Node

from unstuck.translation.inference.search import Choices
from unstuck.translation.parsing.cpp_statements import (
    Statement,
    find_declarators,
    get_node_text,
    iter_identifiers,
    parse_statement,
    replace_nodes,
)
from unstuck.translation.parsing.outline import Step

_ZERO_INITIALIZED_TYPES = ("int", "long long", "float", "double", "bool")
_ACCUMULATING_OPERATORS = ("++", "--", "+=", "-=")


def initialize_to_zero(code: Mapping[Step, str], choices: Choices) -> dict[Step, str]:
    steps = sorted(code, key=lambda step: step.line, reverse=True)
    lines = {step: line for step in steps if (line := parse_statement(code[step]))}
    has_main = any(name.text == "main" for line in lines.values() for name in line.declared)
    result = dict(code)
    next_uses: dict[str, Node] = {}
    for step, line in lines.items():
        if not choices[step].is_verbatim and (step.depth or not has_main):
            result[step] = _add_initializers(line, next_uses)
        next_uses |= {get_node_text(node): node for node in [*iter_identifiers(line.text)][::-1]}
    return result


def _add_initializers(line: Statement, next_uses: Mapping[str, Node]) -> str:
    """`next_uses` has the first occurrence of each name after `line`."""
    names = {name.text for name in line.declared if name.type in _ZERO_INITIALIZED_TYPES}
    replacements = {}
    for identifier, wrappers in find_declarators(line.text):
        name = get_node_text(identifier)
        # A variable-length array takes no initializer.
        sizes = (get_node_text(wrapper.child_by_field_name("size")) for wrapper in wrappers)
        can_initialize = name in names and all(map(str.isdecimal, sizes))
        if can_initialize and name in next_uses and _needs_initial_value(next_uses[name]):
            node = wrappers[0] if wrappers else identifier
            replacements[node] = f"{get_node_text(node)} = {'{}' if wrappers else '0'}"
    return replace_nodes(line.text, replacements)


def _needs_initial_value(use: Node) -> bool:
    """Whether `use` accumulates a value, or accesses an element other than for input."""
    operand = use
    while operand.parent and operand.parent.type == "subscript_expression":
        operand = operand.parent
    parent = operand.parent or operand
    operator = get_node_text(parent.child_by_field_name("operator"))
    is_right_operand = parent.child_by_field_name("right") == operand
    if (operator == ">>" and is_right_operand) or parent.type == "pointer_expression":
        return False
    return operand != use or (operator in _ACCUMULATING_OPERATORS and not is_right_operand)
