"""Converts between the syntax tree's types and C++ types."""

import re

from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.cpp_statements import Symbol
from unstuck.translation.parsing.syntax_tree import Type

_SCALAR_NAMES = {"int": "long long", "unknown": "long long", "real": "double"}
_SCALAR_PATTERNS = {
    r"(?:(?:unsigned|signed|short|long|int|size_t) ?)+": tree.INT,
    r"(?:long )?double|float": tree.REAL,
    "string": tree.STRING,
    "char": tree.CHAR,
    "bool": tree.BOOL,
}
USER_PREFIX = "user__"
"""Marks a name from the pseudocode in generated code, until its C++ spelling is chosen."""


def format_type(value_type: Type) -> str:
    arguments = ", ".join(map(format_type, value_type.arguments))
    match value_type.kind:
        case "list":
            return f"vector<{arguments}>"
        case "collection":
            return f"Collection<{arguments}>"
        case "indexed":
            return f"map<{value_type.name or 'long long'}, {arguments}>"
        case "tuple":
            return f"tuple<{arguments}>"
        case "record":
            return USER_PREFIX + value_type.name
        case "opaque":
            return value_type.name
    return _SCALAR_NAMES.get(value_type.kind, value_type.kind)


def convert_symbol(symbol: Symbol) -> tree.Variable:
    """Return the variable for a name that C++ code declares."""
    value_type = _parse_type(symbol.type)
    for _ in range(symbol.dimensions):
        value_type = Type("list", (value_type,), index_base=0)
    return tree.Variable(symbol.text, value_type, is_external=True)


def _parse_type(text: str) -> Type:
    text = text.replace("std::", "").removeprefix("const ").strip(" &")
    if vector := re.fullmatch(r"vector<(.*)>", text):
        return Type("list", (_parse_type(vector[1]),), index_base=0)
    scalars = (
        scalar for pattern, scalar in _SCALAR_PATTERNS.items() if re.fullmatch(pattern, text)
    )
    return next(scalars, Type("opaque", name=text))
