"""Values of the wrong type for an operator or a function."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.python.semantics import causes
from unstuck.languages.python.semantics.operations import list_operands
from unstuck.languages.python.semantics.program import Program
from unstuck.rules.proposal import Proposal
from unstuck.rules.python.runtime_rules import (
    CLEAR,
    LIKELY,
    POSSIBLE,
    UNLIKELY,
    find_between,
    get_origin,
    propose_fix,
    register_runtime_rule,
    replace_node,
    wrap_node,
)
from unstuck.text.edits import Edit, create_insertion

_INTEGER_FUNCTIONS = ("range", "factorial", "chr", "randint", "randrange")


@register_runtime_rule(
    "convert-input",
    [Code.UNCONVERTED_INPUT],
    2200,
    ("age = input()\nprint(age >= 18)", "age = int(input())\nprint(age >= 18)"),
    ("a = input()\nb = input()\na / b", "a = float(input())\nb = float(input())\na / b"),
)
def convert_input(program: Program, node: Any, _warning: CompilerDiagnostic) -> Iterator[Proposal]:
    """Convert all the input in the enclosing formula, since each string would fail in turn."""
    formula = node
    while isinstance(program.parents[formula], ast.BinOp):
        formula = program.parents[formula]
    is_text = any(isinstance(getattr(part, "value", None), str) for part in _list_leaves(formula))
    operands = list_operands(node) if is_text else _list_leaves(formula)
    calls = dict.fromkeys(
        call for operand in operands for call in causes.find_input_calls(program, operand)
    )
    prompts = (prompt for call in calls for prompt in getattr(call, "args", ()))
    if any(program.is_builtin_call(prompt, "int", "float") for prompt in prompts):
        return  # In `input(int("Age: "))`, the conversion is misplaced, not missing.
    if is_text and isinstance(getattr(node, "op", None), ast.Mult):  # Text is repeated.
        calls = dict.fromkeys([*calls][-1:])
    parts = [*ast.walk(formula)]
    needs_integer = (
        is_text
        or isinstance(node, ast.Subscript)
        or any(isinstance(part, ast.FloorDiv | ast.Mod) for part in parts)
        or program.get_source(getattr(node, "func", node)).endswith(_INTEGER_FUNCTIONS)
    )
    has_fraction = (
        any(
            isinstance(part, ast.Div) or isinstance(getattr(part, "value", None), float)
            for part in parts
        )
        or isinstance(node, ast.Call)
        or "float(" in program.text
    )
    functions = ("int", "float") if needs_integer or not has_fraction else ("float", "int")
    # Without evidence for either type, `int` would reject input that the learner may expect.
    confidences = (CLEAR if (needs_integer or has_fraction) and not is_text else LIKELY, UNLIKELY)
    for function, confidence in zip(functions, confidences, strict=True):
        edits = (edit for call in calls for edit in wrap_node(program, call, f"{function}(", ")"))
        yield propose_fix(edits, confidence, function, Title("convert-input", function=function))
    if len(calls) > 1 and isinstance(getattr(node, "op", None), ast.Mult):
        yield propose_fix(wrap_node(program, [*calls][-1], "int(", ")"), UNLIKELY + 0.05, "repeat")


def _list_leaves(node: ast.AST) -> list[ast.expr]:
    return [
        leaf
        for operand in list_operands(node)
        for leaf in (_list_leaves(operand) if isinstance(operand, ast.BinOp) else [operand])
    ]


@register_runtime_rule(
    "read-number",
    [Code.INVALID_NUMBER_STRING],
    2210,
    ('n = int("Age: ")', 'n = int(input("Age: "))'),
    ('n = input(int("Age: "))', 'n = int(input("Age: "))'),
    ('n = int("2.5")', 'n = float("2.5")'),
    ('n = float("2,5")', 'n = float("2.5")'),
)
def fix_number_string(
    program: Program, node: Any, _warning: CompilerDiagnostic
) -> Iterator[Proposal]:
    text = getattr(program.trace_value(node.args[0]), "value", "")
    outer: Any = program.parents[node]
    if not isinstance(text, str):
        return
    if re.fullmatch(r"-?\d*\.\d+", text):
        yield propose_fix([replace_node(program, node.func, "float")], LIKELY)
        yield propose_fix(wrap_node(program, node.args[0], "float(", ")"), POSSIBLE)
    elif not isinstance(node.args[0], ast.Constant):
        return
    elif re.fullmatch(r"-?\d+,\d+", text):
        yield propose_fix(
            [replace_node(program, node.args[0], f'"{text.replace(",", ".")}"')], LIKELY
        )
    elif program.is_builtin_call(outer, "int", "float"):
        yield propose_fix([replace_node(program, node.func, "input")], CLEAR, "replace")
    elif program.is_builtin_call(outer, "input"):
        names = [(outer.func, ast.unparse(node.func)), (node.func, "input")]
        yield propose_fix([replace_node(program, *pair) for pair in names], CLEAR, "swap")
    else:
        is_prompt = text.rstrip().endswith((":", "?"))
        edits = wrap_node(program, node.args[0], "input(", ")")
        yield propose_fix(edits, CLEAR if is_prompt else POSSIBLE, "prompt")


@register_runtime_rule(
    "convert-to-string",
    [Code.INVALID_CONCATENATION],
    2220,
    ('n = 2\ntext = "Total: " + n', 'n = 2\ntext = "Total: " + str(n)'),
    ('n = 2\nprint("Total:" + n)', 'n = 2\nprint("Total:", n)'),
)
def convert_to_string(
    program: Program, node: Any, warning: CompilerDiagnostic
) -> Iterator[Proposal]:
    left, right = list_operands(node)
    is_left_string = warning.get_slot("left_type") == "str"
    text, value = (left, right) if is_left_string else (right, left)
    terms = list(causes.list_terms(program, text))
    if all(str(getattr(term, "value", "")).isdigit() for term in terms):  # As in `"5" + 1`.
        yield propose_fix(wrap_node(program, text, "int(", ")"), LIKELY, "digits")
    if isinstance(node, ast.AugAssign) and not is_left_string:
        yield propose_fix(wrap_node(program, right, "int(", ")"), POSSIBLE, "sum")
        return
    outer, parent = node, program.parents[node]
    while isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add):
        outer, parent = parent, program.parents[parent]
    is_literal = any(
        isinstance(leaf, ast.JoinedStr) or re.search(r"\D", str(getattr(leaf, "value", "")))
        for leaf in _list_leaves(node)
        if isinstance(leaf, ast.JoinedStr | ast.Constant) and program.get_source(leaf)[-1] in "'\""
    )
    # In `"Sum: " + a + b`, the numbers may be meant to be added first.
    following = program.parents[node].right if outer is not node else None  # type: ignore[attr-defined]
    is_clear = is_literal and isinstance(following, ast.Constant | None)
    is_clear &= warning.get_slot("type") in ("int", "float", "number")
    edits = wrap_node(program, value, "str(", ")")
    title = Title("convert-with-str", code=program.get_source(value))
    yield propose_fix(edits, CLEAR if is_clear else POSSIBLE, "str", title)
    if program.is_builtin_call(parent, "print") and outer is node:
        offset = find_between(program, left, right, "+")
        start = len(program.text[:offset].rstrip(" "))
        yield propose_fix([Edit(start, offset + 1, ",")], POSSIBLE + 0.05, "comma")


@register_runtime_rule(
    "decimal-point",
    [Code.DECIMAL_COMMA],
    2230,
    ("price = 2,50\nprint(price + 1)", "price = 2.50\nprint(price + 1)"),
    ("round(41,67, 1)", "round(41.67, 1)"),
)
def use_decimal_point(
    program: Program, node: Any, warning: CompilerDiagnostic
) -> Iterator[Proposal]:
    pairs = [
        pair for value in list_operands(node) for pair in causes.find_decimal_tuples(program, value)
    ]
    if get_origin(program, warning):
        offsets = {offset for pair in pairs for offset in causes.find_decimal_commas(program, pair)}
    else:
        offsets = set(
            causes.find_decimal_commas(program, node)[
                : len(node.args) - 1 - (warning.get_slot("function") == "round")
            ]
        )
    yield propose_fix((Edit(offset, offset + 1, ".") for offset in offsets), CLEAR)


@register_runtime_rule(
    "power-operator",
    [Code.CARET_AS_POWER],
    2240,
    ("r = 1.5\nprint(r ^ 2)", "r = 1.5\nprint(r ** 2)"),
)
def use_power_operator(
    program: Program, node: Any, warning: CompilerDiagnostic
) -> Iterator[Proposal]:
    """`**` binds as a mathematician reads `^`, so every `^` of the formula changes together."""
    while isinstance(program.parents[node], ast.BinOp):
        node = program.parents[node]
    offsets = (
        find_between(program, list_operands(part)[0], list_operands(part)[1], "^")
        for part in ast.walk(node)
        if isinstance(getattr(part, "op", None), ast.BitXor)
    )
    edits = (Edit(offset, offset + 1, "**") for offset in offsets)
    yield propose_fix(edits, CLEAR if warning.get_slot("operator") else LIKELY)


@register_runtime_rule(
    "use-result",
    [Code.NONE_RESULT],
    2250,
    ("a = [2, 1]\na = a.sort()\na[0]", "a = [2, 1]\na.sort()\na[0]"),
    ("a = [2, 1]\nb = a.sort()\nb[0]", "a = [2, 1]\nb = sorted(a)\nb[0]"),
    ("n = print(4)\nn + 1", "n = 4\nn + 1"),
    ('n = int(print("Age?"))', 'n = int(input("Age?"))'),
)
def fix_none_result(
    program: Program, _node: Any, warning: CompilerDiagnostic
) -> Iterator[Proposal]:
    call = get_origin(program, warning)
    match program.parents[call], call:
        case ast.Assign([target]), ast.Call(ast.Attribute(owner, name), arguments, keywords):
            owner = arguments[0] if name == "shuffle" and arguments else owner
            source = program.get_source(owner)
            if name in causes.IN_PLACE_METHODS and program.get_source(target) == source:
                yield propose_fix(
                    [Edit(program.get_start(target), program.get_start(call), "")], CLEAR
                )
            elif name == "sort":
                items = ", ".join([source, *map(program.get_source, keywords)])
                yield propose_fix([replace_node(program, call, f"sorted({items})")], LIKELY)
        case _, ast.Call(ast.Name("print") as callee, [argument], []):
            if isinstance(getattr(argument, "value", None), str):
                yield propose_fix([replace_node(program, callee, "input")], LIKELY, "input")
            else:
                edit = replace_node(program, call, program.get_source(argument))
                yield propose_fix([edit], POSSIBLE, "unwrap")


@register_runtime_rule(
    "integer-argument",
    [Code.INVALID_ARGUMENT, Code.INVALID_SUBSCRIPT, Code.NOT_ITERABLE, Code.INVALID_OPERANDS],
    2260,
    ("range(float(input()))", "range(int(input()))"),
    ("a = [1]\na[len(a) / 2]", "a = [1]\na[len(a) // 2]"),
    ("for i in 3:\n    pass", "for i in range(3):\n    pass"),
)
def use_integer(program: Program, node: Any, warning: CompilerDiagnostic) -> Iterator[Proposal]:
    if warning.code is Code.NOT_ITERABLE:
        if warning.get_slot("type") == "int" and hasattr(program.parents[node], "iter"):
            yield propose_fix(wrap_node(program, node, "range(", ")"), CLEAR, "range")
        return
    is_repetition = warning.get_slot("operator") == "*" and "str" in dict(warning.slots).values()
    needs_integer = warning.get_slot("function") in _INTEGER_FUNCTIONS or is_repetition
    if not (needs_integer or warning.code is Code.INVALID_SUBSCRIPT):
        return
    for operand in list_operands(node):
        for term in causes.list_terms(program, operand):
            match term:
                case ast.Call(ast.Name("float") as callee):
                    yield propose_fix([replace_node(program, callee, "int")], LIKELY, "int")
                case ast.BinOp(left, ast.Div(), right):
                    edit = create_insertion(find_between(program, left, right, "/"), "/")
                    yield propose_fix([edit], POSSIBLE, "floor")
