"""Finds expressions that always raise in one line of a file that may not compile.

ty needs a valid file, so types are inferred here from literals and built-in functions alone.
"""

import ast
import builtins
import operator
from collections.abc import Callable, Container
from typing import Any

from unstuck.languages.python.line_syntax import parse_line
from unstuck.languages.python.semantics.value_types import (
    NUMBERS,
    OPERATORS,
    ValueType,
    fails_on_samples,
)

_RESULT_TYPE_BY_FUNCTION = {
    **{"print": "None", "input": "str", "str": "str", "int": "int", "len": "int"},
    **{"float": "float", "round": "number", "abs": "number", "range": "range"},
}
_STUB_BY_FUNCTION: dict[str, Callable[..., object]] = {
    "print": lambda *values: None,
    "input": lambda prompt=None: None,
    "str": lambda value=None, encoding=None, errors=None: None,
}
"""Functions that are not called on samples, and of which only the argument count is checked."""
_POSITIONAL_ONLY_FUNCTIONS = ("abs", "float", "input", "len", "range")
_TYPE_BY_DISPLAY = {ast.JoinedStr: "str", ast.Tuple: "tuple", ast.List: "list", ast.Set: "set"}


def always_raises(line: str, declared_names: Container[str]) -> bool:
    """Whether `line` has such an expression. A name in `declared_names` is not a built-in."""
    try:
        if statement := parse_line(line):
            _infer_type(statement, declared_names)
    except TypeError, AttributeError:
        return True
    return False


def _infer_type(node: ast.AST, declared_names: Container[str]) -> ValueType:
    """Return the type of `node`, with an empty name if it is unknown. Raise where `node` would."""
    types = {child: _infer_type(child, declared_names) for child in ast.iter_child_nodes(node)}
    match node:
        case ast.Constant(int() | float() | str() as value):
            return ValueType(type(value).__name__)
        case ast.Name(name, ast.Load()) if name in _RESULT_TYPE_BY_FUNCTION:
            return ValueType() if name in declared_names else ValueType("function", name)
        case ast.Attribute(value, attribute) if types[value].name:
            builtin = getattr(builtins, types[value].display, None)
            getattr(builtin or types[value].create_samples()[0], attribute)
        case ast.Subscript(value, index) if types[value].name:
            _check_operation(operator.getitem, types[value], types[index])
        case ast.BinOp(left, operation, right) if not isinstance(operation, ast.BitOr | ast.Mod):
            names = {types[left].name, types[right].name}
            if type(operation) in OPERATORS and ("" not in names or names & {"None", "function"}):
                _check_operation(OPERATORS[type(operation)][1], types[left], types[right])
                return ValueType("str" if "str" in names else "number" * (names <= {*NUMBERS}))
        case ast.For(_, iterable) if types[iterable].name:
            _check_operation(iter, types[iterable])
        case ast.Call(function, arguments, keywords) if types[function].name:
            if not (name := types[function].display):
                raise TypeError(f"{types[function].name} is not callable")
            if name in _POSITIONAL_ONLY_FUNCTIONS and any(keyword.arg for keyword in keywords):
                raise TypeError(f"{name} takes no keyword arguments")
            if not any(isinstance(argument, ast.Starred) for argument in arguments):
                callee = _STUB_BY_FUNCTION.get(name) or getattr(builtins, name)
                _check_operation(callee, *(types[argument] for argument in arguments))
            return ValueType(_RESULT_TYPE_BY_FUNCTION[name])
    return ValueType(_TYPE_BY_DISPLAY.get(type(node), ""))


def _check_operation(function: Callable[..., Any], *types: ValueType) -> None:
    if fails_on_samples(function, types):
        raise TypeError(f"{function.__name__} rejects {[item.name for item in types]}")
