"""Parentheses that call something by accident, are missing, or enclose the wrong code."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.python.semantics import spelling
from unstuck.languages.python.semantics.operations import find_misplaced_call
from unstuck.languages.python.semantics.program import FUNCTIONS, Program
from unstuck.rules.proposal import Proposal
from unstuck.rules.python.runtime_rules import (
    CLEAR,
    LIKELY,
    POSSIBLE,
    get_origin,
    propose_fix,
    register_runtime_rule,
    replace_node,
)
from unstuck.text.edits import Edit, create_insertion

_CLOSING_PARENTHESES = re.compile(r"(?:\s*\))*")
_OPERATOR_BEFORE_ARGUMENTS = re.compile(r" *\* *(?=\()")


def _get_callee_end(program: Program, call: ast.Call) -> int:
    """Return the offset after the callee and the parentheses around it."""
    match = _CLOSING_PARENTHESES.match(program.text, program.get_span(call.func)[1])
    return match.end() if match else 0


@register_runtime_rule(
    "multiply-number",
    [Code.CALLED_NUMBER],
    2300,
    ("a = 1\nprint(2(a + 1))", "a = 1\nprint(2 * (a + 1))"),
    ("s = 3\ns(s - 1)(s - 2)", "s = 3\ns * (s - 1) * (s - 2)"),
    ("a = 1\nprint(6 / a(a + 1))", "a = 1\nprint(6 / (a * (a + 1)))"),
)
def insert_multiplication(
    program: Program, node: Any, warning: CompilerDiagnostic
) -> Iterator[Proposal]:
    if isinstance(node.func, ast.Compare):
        return  # Two conditions lack `and` or `or`.
    calls: list[Any] = [node]
    while program.is_callee(calls[-1]):
        calls.append(program.parents[calls[-1]])
    ends = (_get_callee_end(program, call) for call in calls)
    edits = [Edit(end, program.text.index("(", end), " * ") for end in ends]
    outer = calls[-1]
    parent = program.parents[outer]
    is_divisor = isinstance(getattr(parent, "op", None), ast.Div | ast.FloorDiv | ast.Mod)
    if is_divisor and getattr(parent, "right", None) == outer:
        # `5/9(f - 32)` has a fraction as its first factor, but `t / 2(r + 1)` has two readings.
        start, end = program.get_span(outer)
        grouped = [create_insertion(start, "("), *edits, create_insertion(end, ")")]
        is_fraction = isinstance(getattr(parent, "left", None), ast.Constant) and isinstance(
            node.func, ast.Constant
        )
        yield propose_fix(grouped, POSSIBLE if is_fraction else LIKELY, "grouped")
        yield propose_fix(edits, LIKELY if is_fraction else POSSIBLE, "divisor")
    else:
        is_statement = isinstance(parent, ast.Expr)
        yield propose_fix(edits, POSSIBLE if is_statement else CLEAR)


@register_runtime_rule(
    "separate-items",
    [Code.MISSING_ITEM_SEPARATOR, Code.NOT_CALLABLE, Code.NOT_SUBSCRIPTABLE],
    2310,
    ("a = [(1, 2) (3, 4)]", "a = [(1, 2), (3, 4)]"),
    ("a = [[1, 2] [3, 4]]", "a = [[1, 2], [3, 4]]"),
    ("a = [1]\nprint(a(0))", "a = [1]\nprint(a[0])"),
    ("print(len[[1]])", "print(len([1]))"),
)
def fix_brackets(program: Program, node: Any, warning: CompilerDiagnostic) -> Iterator[Proposal]:
    is_call = isinstance(node, ast.Call)
    end = _get_callee_end(program, node) if is_call else program.get_span(node.value)[1]
    if warning.code is Code.MISSING_ITEM_SEPARATOR:
        is_item = isinstance(program.parents[node], ast.List | ast.Tuple | ast.Set)
        yield propose_fix([create_insertion(end, ",")], CLEAR if is_item else LIKELY)
    elif warning.get_slot("type") in (
        ("list", "dict", "tuple") if is_call else ("function", "class")
    ):
        old, new = ("(", "[]") if is_call else ("[", "()")
        start = program.text.index(old, end)
        edits = [Edit(start, start + 1, new[0]), Edit(warning.end - 1, warning.end, new[1])]
        title = Title(
            "square-brackets" if is_call else "round-brackets", name=warning.get_slot("value")
        )
        yield propose_fix(edits, CLEAR, "", title)


@register_runtime_rule(
    "call-function",
    [Code.FUNCTION_AS_VALUE],
    2320,
    ("def f():\n    pass\nf", "def f():\n    pass\nf()"),
    ("n = int(input)", "n = int(input())"),
    ("n = 2 * abs * (-1)", "n = 2 * abs(-1)"),
)
def call_function(program: Program, _node: Any, warning: CompilerDiagnostic) -> Iterator[Proposal]:
    function = get_origin(program, warning)
    end, name = program.get_span(function)[1], warning.get_slot("function")
    if gap := _OPERATOR_BEFORE_ARGUMENTS.match(program.text, end):
        yield propose_fix([Edit(*gap.span(), "")], CLEAR, "operator")
    elif (
        isinstance(function, ast.Attribute)
        or name in ("input", "exit", "quit", "random")
        or any(isinstance(binding, FUNCTIONS) for binding in program.bindings.get(name, ()))
    ):
        yield propose_fix([create_insertion(end, "()")], CLEAR, "", Title("call", name=name))


@register_runtime_rule(
    "move-parenthesis",
    [Code.MISPLACED_PARENTHESIS],
    2330,
    ("round((1.25, 1))", "round(1.25, 1)"),
    ("float(round(1.25), 1)", "float(round(1.25, 1))"),
    ("round(float(input(), 1))", "round(float(input()), 1)"),
    ('print("a").upper()', 'print("a".upper())'),
    ("print(2) * 3", "print(2 * 3)"),
    ("round(print(1.25), 1)", "print(round(1.25, 1))"),
)
def move_parenthesis(
    program: Program, node: Any, warning: CompilerDiagnostic
) -> Iterator[Proposal]:
    if call := get_origin(program, warning):
        yield from _extend_print(program, call)
        return
    part: Any = find_misplaced_call(program, node)
    start, end = program.get_span(part)
    if isinstance(part, ast.Tuple):
        edits = [Edit(start, start + 1, ""), Edit(end - 1, end, "")]
    elif part is node:
        edits = [
            create_insertion(program.text.rindex(",", start, end), ")"),
            Edit(end - 1, end, ""),
        ]
    else:
        edits = [Edit(end - 1, end, ""), create_insertion(warning.end, ")")]
    yield propose_fix(edits, CLEAR, type(part).__name__)


def _extend_print(program: Program, call: ast.Call) -> Iterator[Proposal]:
    """Make the call of `print` enclose the statement that uses its result."""
    statement = program.get_statement(call)
    if not isinstance(statement, ast.Expr) or not call.args or call.keywords:
        return
    (start, end), (outer_start, outer_end) = program.get_span(call), program.get_span(statement)
    if start == outer_start:
        last = call.args[-1]
        if isinstance(last, ast.BinOp):  # The parentheses also group this expression.
            edits = [create_insertion(program.get_start(last), "(")]
        else:
            edits = [Edit(end - 1, end, "")]
        yield propose_fix([*edits, create_insertion(outer_end, ")")], CLEAR, "extend")
    elif len(call.args) == 1:
        edits = [
            create_insertion(outer_start, "print("),
            replace_node(program, call, program.get_source(call.args[0])),
            create_insertion(outer_end, ")"),
        ]
        is_argument = isinstance(program.parents[call], ast.Call)
        yield propose_fix(edits if is_argument else (), CLEAR, "swap")


@register_runtime_rule(
    "fix-arguments",
    [Code.TOO_MANY_ARGUMENTS, Code.UNKNOWN_KEYWORD, Code.INVALID_ARGUMENT],
    2340,
    ('input().upper("a")', "input().upper()"),
    ('print(round(1.25, 1, "km"))', 'print(round(1.25, 1), "km")'),
    ('print(1, ednd="")', 'print(1, end="")'),
    ('print(round("Sum:", 1.25, 1))', 'print("Sum:", round(1.25, 1))'),
)
def fix_arguments(program: Program, node: Any, warning: CompilerDiagnostic) -> Iterator[Proposal]:
    name, arguments = warning.get_slot("function"), list(map(program.get_source, node.args))
    if warning.code is Code.UNKNOWN_KEYWORD:
        keyword = next(item for item in node.keywords if item.arg == warning.get_slot("keyword"))
        options = ["sep", "end"] if name == "print" else []
        for definition in program.bindings.get(name, ()):
            options += [part.arg for part in ast.walk(definition) if isinstance(part, ast.arg)]
        if suggestion := spelling.find_closest_name(keyword.arg, options):
            start = program.get_start(keyword)
            yield propose_fix([Edit(start, start + len(keyword.arg), suggestion)], CLEAR)
    elif warning.code is not Code.TOO_MANY_ARGUMENTS or node.keywords:
        return
    elif name in ("upper", "lower", "title", "capitalize"):
        start = program.text.index("(", _get_callee_end(program, node)) + 1
        yield propose_fix([Edit(start, warning.end - 1, "")], POSSIBLE, "remove")
    elif name == "round" and program.is_builtin_call(program.parents[node], "print"):
        for index, argument in enumerate(node.args[1:]):
            if isinstance(argument, ast.Constant) and isinstance(argument.value, int):
                call = f"round({', '.join(arguments[index : index + 2])})"
                text = ", ".join([*arguments[:index], call, *arguments[index + 2 :]])
                yield propose_fix([replace_node(program, node, text)], LIKELY, "round")
                return
