"""Finds conditions that are written as in mathematics or English: `a < x < b`, `x == 1 || 2`."""

from collections.abc import Iterator

from tree_sitter import Node

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.diagnostics import create_fix
from unstuck.languages.c.lint import nodes
from unstuck.languages.c.lint.nodes import get_field, get_operands, get_operator, get_text
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import Edit, create_insertion

_DIRECTION_BY_OPERATOR = {"<": "<", "<=": "<", ">": ">", ">=": ">", "==": "="}
_LOGICAL_OPERATORS = ("&&", "||")
_BOOLEAN_OPERATORS = {*_DIRECTION_BY_OPERATOR, *_LOGICAL_OPERATORS, "!="}
_LITERAL_TYPES = ("number_literal", "char_literal", "string_literal")
_CONDITION_PARENT_TYPES = (
    *("parenthesized_expression", "condition_clause", "for_statement", "return_statement"),
    *("init_declarator", "assignment_expression", "conditional_expression"),
)


def find_invalid_conditions(snapshot: Snapshot) -> Iterator[CompilerDiagnostic]:
    for node in nodes.find_nodes(snapshot, "binary_expression"):
        operator = get_operator(node)
        if operator in _DIRECTION_BY_OPERATOR:
            yield from _lint_chain(snapshot, node, _DIRECTION_BY_OPERATOR[operator])
        elif operator in _LOGICAL_OPERATORS:
            yield from _lint_constant_operands(snapshot, node, operator)


def _lint_chain(snapshot: Snapshot, node: Node, direction: str) -> Iterator[CompilerDiagnostic]:
    links: list[Node] = []
    inner = get_field(node, "left")
    while _DIRECTION_BY_OPERATOR.get(get_operator(inner)) == direction:
        links.insert(0, inner)
        inner = get_field(inner, "left")
    if not links or not (parent := node.parent) or parent.has_error:
        return
    # Elsewhere, this may be a nested template that the parser misread.
    if parent.type not in _CONDITION_PARENT_TYPES and get_operator(parent) not in ("&&", "||"):
        return
    middle_operands, last = [get_field(link, "right") for link in links], get_field(node, "right")
    operands = map(nodes.strip_parentheses, (inner, *middle_operands, last))
    # `a == b == 0` and `a == b == (c < d)` do compare truth values.
    if direction == "=" and (
        get_text(snapshot, last) in ("0", "1", "true", "false")
        or any(get_operator(operand) in _BOOLEAN_OPERATORS for operand in operands)
    ):
        return
    space = " " * snapshot.text.startswith(" ", middle_operands[0].end_byte)
    edits = [
        create_insertion(n.end_byte, f"{space}&&{space}{get_text(snapshot, n)}")
        for n in middle_operands
    ]
    fix = create_fix(*edits, is_preferred=True, title=Title("split-comparison"))
    fixes = [] if any(map(nodes.has_side_effect, middle_operands)) else [fix]
    message = "comparisons are chained without a logical operator"
    first = get_text(snapshot, links[0])
    yield nodes.create_warning(
        DiagnosticCode.CHAINED_COMPARISON, message, node, *fixes, first=first
    )


def _lint_constant_operands(
    snapshot: Snapshot, node: Node, operator: str
) -> Iterator[CompilerDiagnostic]:
    """Reports a comparison and all the constants that follow it once, at the innermost `node`."""
    comparison, constant = get_operands(node)
    if constant.type not in _LITERAL_TYPES:
        return
    while get_operator(comparison) == operator:
        comparison = get_field(comparison, "right")
    comparison = nodes.strip_parentheses(comparison)
    relation, (subject, value) = get_operator(comparison), get_operands(comparison)
    # `assert(n == 0 && "message")` is an idiom.
    if relation not in ("==", "!=") or value.type != constant.type:
        return
    operations = [node]
    while get_operator(outer := operations[-1].parent) == operator and outer:
        if get_field(outer, "right").type != constant.type:
            break
        operations.append(outer)
    prefix = snapshot.text[subject.start_byte : value.start_byte]
    edits: list[Edit] = []
    # `x != 1 || x != 2` is always true, and `x == 1 && x == 2` is always false.
    suitable_operator = "||" if relation == "==" else "&&"
    for operation in operations:
        if operator != suitable_operator:
            edits.append(Edit(*get_field(operation, "operator").byte_range, suitable_operator))
        edits.append(create_insertion(get_field(operation, "right").start_byte, prefix))
    title = Title("compare-each", name=get_text(snapshot, subject))
    fix = create_fix(*edits, is_preferred=operator == suitable_operator, title=title)
    fixes = [] if nodes.has_side_effect(subject) else [fix]
    message = "a constant is an operand of a logical operator"
    text = get_text(snapshot, constant)
    yield nodes.create_warning(
        DiagnosticCode.CONSTANT_LOGICAL_OPERAND, message, constant, *fixes, constant=text
    )
