"""Folds constants along the program's control flow, to find operations that must fail."""

import ast
import math
from collections.abc import Iterable, Sequence
from typing import Any

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.languages.python.semantics.program import COMPREHENSIONS, FUNCTIONS, Program
from unstuck.languages.python.semantics.value_types import OPERATORS, find_pure_function

_UNKNOWN: Any = object()
_MAX_MAGNITUDE, _MAX_EXPONENT = 10**18, 64
_FOLDED_FUNCTIONS = frozenset("int float len abs sqrt log log10 asin acos factorial".split())
_DIVISIONS = (ast.Div, ast.FloorDiv, ast.Mod)
_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)

type _Values = dict[str, Any]


def find_constant_errors(program: Program) -> list[CompilerDiagnostic]:
    folder = _ConstantFolder(program)
    for node in program.nodes:
        if isinstance(node, (ast.Module, *FUNCTIONS)):
            folder.fold_block(node.body, {}, set())
    return folder.warnings


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) < _MAX_MAGNITUDE


def _list_assigned_names(node: ast.AST) -> set[str]:
    return {
        child.id if isinstance(child, ast.Name) else str(getattr(child, "asname", None) or name)
        for child in ast.walk(node)
        if (name := getattr(child, "name", None))
        or (isinstance(child, ast.Name) and not isinstance(child.ctx, ast.Load))
    }


def _remove_names(values: _Values, names: Iterable[str]) -> None:
    for name in names:
        values.pop(name, None)


class _ConstantFolder:
    """A loop's body is folded with the values of its first iteration.

    `loop_names` are the variables that the enclosing loops change. They are unknown in code that
    the first iteration may skip.
    """

    def __init__(self, program: Program) -> None:
        self._program = program
        self.warnings: list[CompilerDiagnostic] = []

    def fold_block(self, block: Sequence[ast.stmt], values: _Values, loop_names: set[str]) -> None:
        for statement in block:
            match statement:
                case ast.If(test, body, alternative):
                    condition = self._fold_expression(test, values)
                    if condition is not _UNKNOWN:
                        self.fold_block(body if condition else alternative, values, loop_names)
                        continue
                    tested = {node.id for node in ast.walk(test) if isinstance(node, ast.Name)}
                    for branch in body, alternative:
                        branch_values = dict(values)
                        _remove_names(branch_values, loop_names | tested)
                        self.fold_block(branch, branch_values, loop_names)
                    if any(isinstance(node, ast.Continue) for node in ast.walk(statement)):
                        _remove_names(values, loop_names)
                case ast.While() | ast.For():
                    self._fold_loop(statement, values, loop_names)
                case ast.Assign([ast.Name(name)], value):
                    self._assign_name(name, self._fold_expression(value, values), values)
                    continue
                case ast.AugAssign(ast.Name(name), operator, value):
                    operands = values.get(name, _UNKNOWN), self._fold_expression(value, values)
                    self._assign_name(
                        name, self._apply_operator(statement, operator, *operands), values
                    )
                    continue
                case ast.Assign() | ast.AugAssign() | ast.Expr() | ast.Return():
                    for child in ast.iter_child_nodes(statement):
                        self._fold_expression(child, values)
                    if isinstance(statement, ast.Expr):
                        continue
            if isinstance(statement, _JUMPS):
                values.clear()
                return
            if values:
                _remove_names(values, _list_assigned_names(statement))

    def _fold_loop(self, loop: ast.While | ast.For, values: _Values, outer_names: set[str]) -> None:
        body_values, names = dict(values), _list_assigned_names(loop)
        if isinstance(loop, ast.While):
            condition = self._fold_expression(loop.test, body_values)
            if not condition:
                return
            is_entered = condition is not _UNKNOWN
        else:
            is_entered = False
            self._fold_expression(loop.iter, values)
            _remove_names(body_values, _list_assigned_names(loop.target))
        if not is_entered:
            _remove_names(body_values, outer_names)
        match loop:
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), [first, *others])):
                start = self._fold_expression(first, values) if others else 0
                is_stable = outer_names.isdisjoint(getattr(n, "id", "") for n in ast.walk(first))
                self._assign_name(name, start if is_stable else _UNKNOWN, body_values)
        self.fold_block(loop.body, body_values, outer_names | names)

    def _assign_name(self, name: str, value: object, values: _Values) -> None:
        values.pop(name, None)
        if value is _UNKNOWN or name in self._program.shared_names:
            return
        if not isinstance(value, list | dict) or self._keeps_length(name, isinstance(value, list)):
            values[name] = value

    def _keeps_length(self, name: str, is_list: bool) -> bool:
        """Whether the list or dictionary `name` is never passed on and never gains an item."""
        for use in self._program.reads.get(name, ()):
            match parent := self._program.parents[use]:
                case ast.Subscript(_, index, context):
                    is_item = isinstance(context, ast.Store) and not isinstance(index, ast.Slice)
                    if not (isinstance(context, ast.Load) or (is_list and is_item)):
                        return False
                case ast.For() | ast.FormattedValue() | ast.Compare():
                    pass
                case _ if not self._program.is_builtin_call(parent, "len", "print", "sum"):
                    return False
        parents = (self._program.parents[binding] for binding in self._program.bindings[name])
        return not any(isinstance(parent, ast.AugAssign) for parent in parents)

    def _fold_expression(self, node: ast.AST, values: _Values) -> Any:
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return values.get(name, _UNKNOWN)
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                return self._apply_operator(
                    node,
                    operator,
                    self._fold_expression(left, values),
                    self._fold_expression(right, values),
                )
            case ast.UnaryOp(operator, operand):
                return self._apply_operator(node, operator, self._fold_expression(operand, values))
            case ast.BoolOp(operator, operands):
                for operand in operands:
                    value = self._fold_expression(operand, values)
                    if value is _UNKNOWN or bool(value) == isinstance(operator, ast.Or):
                        break
                return value
            case ast.NamedExpr(ast.Name(name)):
                values.pop(name, None)
            case ast.IfExp() | ast.Lambda() | ast.Compare():
                return _UNKNOWN
        if isinstance(node, COMPREHENSIONS):
            return _UNKNOWN
        folded = {
            child: self._fold_expression(child, values) for child in ast.iter_child_nodes(node)
        }
        match node:
            case ast.List(items) | ast.Tuple(items):
                if not any(isinstance(item, ast.Starred) for item in items):
                    return ([_UNKNOWN] if isinstance(node, ast.List) else (_UNKNOWN,)) * len(items)
            case ast.Dict(keys) if all(isinstance(key, ast.Constant) for key in keys):
                return {folded[key]: _UNKNOWN for key in keys if key}
            case ast.Subscript(container, index):
                self._check_subscript(node, folded[container], folded[index])
            case ast.Call(callee, [argument], []) if folded[argument] is not _UNKNOWN:
                if getattr(callee, "attr", getattr(callee, "id", "")) in _FOLDED_FUNCTIONS:
                    return self._fold_call(node, folded[argument])
        return _UNKNOWN

    def _apply_operator(self, node: ast.AST, operator: ast.AST, *operands: Any) -> Any:
        right = operands[-1]
        if isinstance(operator, _DIVISIONS) and _is_number(right) and not right:
            left_node = getattr(node, "left", None)
            is_format = isinstance(operands[0], str) or isinstance(left_node, ast.JoinedStr)
            if not (is_format and isinstance(operator, ast.Mod)):
                divisor = getattr(node, "right", None) or getattr(node, "value", node)
                value = self._program.get_source(divisor)
                self._report_warning(Code.ZERO_DIVISOR, node, "division by zero", value=value)
            return _UNKNOWN
        is_expensive = isinstance(operator, ast.Pow | ast.LShift)
        if type(operator) in OPERATORS and all(map(_is_number, operands)):
            try:
                if not is_expensive or abs(right) <= _MAX_EXPONENT:
                    return OPERATORS[type(operator)][1](*operands)
            except ArithmeticError, TypeError, ValueError:
                pass
        return _UNKNOWN

    def _check_subscript(self, node: ast.Subscript, container: object, index: object) -> None:
        program = self._program
        slots = {"value": program.get_source(node.value)}
        if isinstance(container, dict):
            is_read = isinstance(node.ctx, ast.Load)
            if is_read and isinstance(index, str | int) and index not in container:
                self._report_warning(
                    Code.MISSING_KEY, node, "key not found", key=repr(index), **slots
                )
        elif isinstance(container, str | list | tuple) and isinstance(index, int):
            if _is_number(index) and not -len(container) <= index < len(container):
                slots |= {"index": str(index), "length": str(len(container))}
                self._report_warning(Code.INDEX_OUT_OF_RANGE, node, "index out of range", **slots)
        elif program.get_source(node.slice) == f"len({slots['value']})" and isinstance(
            program.trace_value(node.value), ast.List | ast.ListComp | ast.Constant
        ):
            self._report_warning(Code.INDEX_OUT_OF_RANGE, node, "index out of range", **slots)

    def _fold_call(self, node: ast.Call, argument: Any) -> Any:
        function = find_pure_function(self._program, node.func)
        is_small = not isinstance(argument, int) or argument <= _MAX_EXPONENT
        if not function or (function is math.factorial and not is_small):
            return _UNKNOWN
        try:
            return function(argument)
        except ValueError as error:
            code = Code.INVALID_NUMBER_STRING if isinstance(argument, str) else Code.OUTSIDE_DOMAIN
            slots = {"function": function.__name__, "value": repr(argument)}
            self._report_warning(code, node, str(error), **slots)
        except ArithmeticError, TypeError:
            pass
        return _UNKNOWN

    def _report_warning(self, code: Code, node: ast.AST, message: str, **slots: str) -> None:
        self.warnings.append(self._program.create_warning(code, node, message, **slots))
