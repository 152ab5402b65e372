"""Counts what is unlikely in a statement, such as `len(a - 1)` or `name.upper(+ rest)`.

ty cannot do this: the file may have more syntax errors, and a parameter without an annotation
has no type there. Here each use of a variable narrows its possible types.
"""

import ast
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace

from unstuck.rules.python.signatures import (
    ANY_VALUE,
    BOOLEAN,
    COLLECTION,
    DATA,
    FUNCTION_SIGNATURES,
    ITERABLE,
    METHOD_SIGNATURES,
    NUMBER,
    STRING,
    STRING_LIST,
    Signature,
    Types,
)

_MODULES_WITH_METHOD_NAMES = ("re", "os", "path", "string", "np", "numpy")
_UNAMBIGUOUS_METHODS = frozenset("append format join lower split strip upper".split())
"""Names that are rarely those of a field."""
_BOOLEAN_CONSUMERS = re.compile(r"print|bool|any|all|format|assert\w+")
_AUTOMATIC_FIELD = re.compile(r"(?<!\{)\{(?::[^{}]*)?\}")


@dataclass
class AnomalyCounter:
    """Visits statements in program order."""

    declared_names: Container[str]
    has_arrays: bool
    """Whether NumPy or pandas is in use, whose collections also behave like numbers."""
    variable_types: dict[str, Types] = field(default_factory=dict)
    signatures: dict[str, Signature] = field(default_factory=dict)
    """Those of the learner's functions."""
    function_name: str = ""
    """The name of the function whose body is being visited."""
    count: int = 0

    def count_anomalies(self, statement: ast.stmt) -> int:
        """Return the count for `statement`, and leave `variable_types` unchanged."""
        counter = replace(self, variable_types={**self.variable_types}, count=0)
        counter.visit_statement(statement)
        return counter.count

    def visit_statement(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Expr(value):
                self.infer_types(value)
                self.count += not isinstance(value, ast.Call | ast.Await | ast.Yield)
            case ast.Assign(targets, value):
                types = self._require_types(value, ANY_VALUE | Types.FUNCTION)
                for target in targets:
                    self._assign_types(target, ANY_VALUE if types is BOOLEAN else types)
            case ast.AugAssign(target, operator, value):
                self._infer_operation(target, operator, value)
            case ast.For(target, iterable):
                self._assign_item_types(target, iterable)
            case ast.If(test) | ast.While(test):
                self._require_types(test, ANY_VALUE)
                self.count += isinstance(test, ast.Tuple)
            case ast.FunctionDef(_, parameters):
                self.variable_types |= {parameter.arg: ANY_VALUE for parameter in parameters.args}
            case _:
                self._visit_children(statement)

    def infer_types(self, node: ast.AST) -> Types:
        match node:
            case ast.Constant(bool()):
                return BOOLEAN
            case ast.Constant(int() | float()):
                return NUMBER
            case ast.Constant(str()) | ast.JoinedStr():
                return STRING
            case ast.Name(name):
                is_function = name in self.signatures or self._find_builtin_signature(node)
                return self.variable_types.get(name, Types.FUNCTION if is_function else ANY_VALUE)
            case ast.Attribute(ast.Name("sys"), "argv" | "stdin"):
                return STRING_LIST
            case ast.Attribute(value, name):
                self._require_types(value, ANY_VALUE)
                return Types.FUNCTION if name in _UNAMBIGUOUS_METHODS else ANY_VALUE
            case ast.UnaryOp(ast.USub() | ast.UAdd() as operator, operand):
                self.count += isinstance(operator, ast.UAdd)
                return self._require_types(operand, NUMBER)
            case ast.BinOp(left, operator, right):
                return self._infer_operation(left, operator, right)
            case ast.Compare(left, [operator, *_], [right, *others]):
                self._check_comparison(left, operator, right)
                for other in others:
                    self.infer_types(other)
                return BOOLEAN
            case ast.BoolOp(_, values):
                for value in values:
                    self._require_types(value, ANY_VALUE)
                return BOOLEAN
            case ast.Subscript(value, index):
                return self._infer_subscript(value, index)
            case ast.Call():
                return self._infer_call(node)
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                for loop in loops:
                    self._assign_item_types(loop.target, loop.iter)
                for child in [*(test for loop in loops for test in loop.ifs), item]:
                    self._require_types(child, ANY_VALUE)
                return COLLECTION
            case ast.Tuple(items):
                self.count += any(isinstance(item, ast.Compare) for item in items)
        self._visit_children(node)
        is_collection = isinstance(node, ast.List | ast.Tuple | ast.Set | ast.Dict)
        return COLLECTION if is_collection else ANY_VALUE

    def _visit_children(self, node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            self.infer_types(child)

    def _require_types(self, node: ast.expr, allowed: Types) -> Types:
        """Return the `allowed` types that `node` may have. If there is none, count an anomaly."""
        types = self.infer_types(node) & allowed
        self.count += not types
        if isinstance(node, ast.Name) and types and not self.has_arrays:
            self.variable_types[node.id] = types
        return types or allowed

    def _assign_types(self, target: ast.expr, types: Types) -> None:
        if isinstance(target, ast.Name):
            self.variable_types[target.id] = types
        elif isinstance(target, ast.Tuple):
            for item in target.elts:
                self._assign_types(item, ANY_VALUE)
        else:
            self.infer_types(target)

    def _assign_item_types(self, target: ast.expr, iterable: ast.expr) -> None:
        types = _get_item_types(self._require_types(iterable, ITERABLE))
        is_range = isinstance(iterable, ast.Call) and _get_name(iterable.func) == "range"
        self._assign_types(target, NUMBER if is_range else types)

    def _infer_operation(self, left: ast.expr, operator: ast.operator, right: ast.expr) -> Types:
        match operator:
            case ast.Add():
                self.count += isinstance(left, ast.Constant) and left.value == 0
                return self._require_types(
                    right, _widen_collection(self._require_types(left, DATA))
                )
            case ast.Mult():
                types = self._require_types(left, DATA)
                other = self._require_types(right, DATA if NUMBER in types else NUMBER)
                return next((t for t in (types, other) if NUMBER not in t), types | other)
            case ast.Mod():
                types = self._require_types(left, NUMBER | STRING)
                self._require_types(right, ANY_VALUE if STRING in types else NUMBER)
                return types
            case ast.Sub() | ast.Div() | ast.FloorDiv() | ast.Pow():
                self._require_types(left, NUMBER)
                return self._require_types(right, NUMBER)
        return self.infer_types(left) | self.infer_types(right)

    def _check_comparison(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> None:
        types = _widen_collection(self._require_types(left, ANY_VALUE))
        if isinstance(operator, ast.In | ast.NotIn):
            self._require_types(right, ITERABLE)
        else:
            self._require_types(right, types | Types.FUNCTION)

    def _infer_subscript(self, value: ast.expr, index: ast.expr) -> Types:
        types = self._require_types(value, ITERABLE)
        if self.has_arrays:
            self.infer_types(index)
            return ANY_VALUE
        if isinstance(index, ast.Slice):
            for bound in filter(None, (index.lower, index.upper, index.step)):
                self._require_types(bound, NUMBER)
            return types
        match value, index:
            case ast.Constant(), ast.Constant():  # `","[1]`
                self.count += 1
            case _, ast.BinOp(_, _, ast.Subscript()):  # `a[i + a[j]]`
                self.count += 1
            case _, ast.BinOp(ast.Name(), ast.Mod(), ast.Constant()):  # `a[i % 2]`
                self.count += 1
            case _, ast.Subscript(ast.Name() as row, ast.Name()):  # `grid[row[column]]`
                self.count += NUMBER in self.infer_types(row)
        is_sequence = types in STRING | STRING_LIST or isinstance(index, ast.BinOp)
        self._require_types(index, NUMBER if is_sequence else NUMBER | STRING)
        return _get_item_types(types)

    def _infer_call(self, call: ast.Call) -> Types:
        name, arguments = _get_name(call.func), call.args
        signature = self._find_signature(call)
        if isinstance(call.func, ast.Attribute):
            self._require_types(call.func.value, signature.receiver)
        elif not name or self.variable_types.get(name) is NUMBER:
            self.count += not isinstance(call.func, ast.Subscript | ast.Lambda)
        for keyword in call.keywords:
            self.count += keyword.arg == "end" and name in FUNCTION_SIGNATURES
            self.infer_types(keyword.value)
        if any(isinstance(argument, ast.Starred) for argument in arguments):
            return signature.result
        self.count += len(arguments) > len(signature.parameters)
        self.count += len(arguments) + len(call.keywords) < signature.required_count
        for index, argument in enumerate(arguments):
            allowed = [*signature.parameters[index:], ANY_VALUE][0]
            if name in ("int", "float", "str") and isinstance(argument, ast.BinOp):
                allowed = NUMBER
            elif self.has_arrays and name != "len" and allowed & COLLECTION:
                allowed = ANY_VALUE | Types.FUNCTION
            self._require_types(argument, allowed)
            self.count += name != "print" and _is_literal_conversion(argument)
            self.count += name in self.signatures and isinstance(argument, ast.Compare)
        if name and name == self.function_name:
            self.count += not _is_smaller_problem(arguments)
        return signature.result

    def _find_signature(self, call: ast.Call) -> Signature:
        name, count = _get_name(call.func), len(call.args)
        match call:
            case ast.Call(ast.Name("int"), [_, ast.Constant(2 | 8 | 16)]):
                return Signature([STRING, NUMBER], 2, NUMBER)
            case ast.Call(ast.Name("min" | "max")):
                parameters = [NUMBER | STRING] * count if count > 1 else [COLLECTION]
                return Signature(parameters, 1, DATA)
            case ast.Call(ast.Name()) if name in self.signatures:
                return self.signatures[name]
            case ast.Call(ast.Attribute(ast.Constant(str(template)), "format")):
                count = len(_AUTOMATIC_FIELD.findall(template)) or count
                return Signature([ANY_VALUE] * count, count, STRING)
        allowed = DATA | Types.FUNCTION
        if _BOOLEAN_CONSUMERS.fullmatch(name):
            allowed |= BOOLEAN
        # A comparison is an unlikely argument, but a literal `True` is not.
        parameters = [allowed | BOOLEAN if _is_atom(item) else allowed for item in call.args]
        default = Signature(parameters, 0, Types.NONE if name == "print" else ANY_VALUE)
        return self._find_builtin_signature(call.func) or default

    def _find_builtin_signature(self, callee: ast.AST) -> Signature | None:
        match callee:
            case ast.Name(name) if name not in self.declared_names:
                return FUNCTION_SIGNATURES.get(name)
            case ast.Attribute(ast.Name("math" | "random"), name):
                return FUNCTION_SIGNATURES.get(name)
            case ast.Attribute(value, name) if _get_name(value) not in _MODULES_WITH_METHOD_NAMES:
                return None if name in self.declared_names else METHOD_SIGNATURES.get(name)
        return None


def _get_name(node: ast.AST) -> str:
    """Return the last name of `a` or `a.b`, or "" for any other expression."""
    match node:
        case ast.Name(name) | ast.Attribute(_, name):
            return name
    return ""


def _is_atom(node: ast.expr) -> bool:
    return isinstance(node, ast.Name | ast.Constant)


def _is_literal_conversion(node: ast.expr) -> bool:
    """Whether `node` is like `"Name: ".lower()`, where the method is meant for an outer call."""
    match node:
        case ast.Call(ast.Attribute(ast.Constant(), method)):
            return method in ("lower", "upper", "strip", "split", "replace")
    return False


def _get_item_types(types: Types) -> Types:
    return STRING if types in STRING | STRING_LIST else ANY_VALUE


def _widen_collection(types: Types) -> Types:
    """A list of strings can be added to, and compared with, any other list."""
    return types | COLLECTION if types & COLLECTION else types


def _is_smaller_problem(arguments: Sequence[ast.expr]) -> bool:
    """Whether a recursive call has arguments like `n - 1` or `s[1:]`, not `n` or `s[1:] + s[0]`."""
    match arguments:
        case [*_, ast.BinOp(left, ast.Add() | ast.Mult())]:
            return _is_atom(left)
    return not all(isinstance(argument, ast.Name) for argument in arguments)
