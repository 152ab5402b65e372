"""The order in which types widen."""

from unstuck.translation.parsing.syntax_tree import (
    STRING,
    UNKNOWN,
    Type,
)

_WIDENING_ORDER = "unknown void bool int real char indexed list collection string".split()
_MAX_TYPE_DEPTH = 6


def join_types(first: Type, second: Type, is_fixed: bool = False, depth: int = 0) -> Type:
    """Return a type that holds both. With `is_fixed`, only the gaps in `first` are filled."""
    if first == UNKNOWN:
        return second
    if depth > _MAX_TYPE_DEPTH:
        return first
    if (first.is_container and second.is_container) or first.kind == second.kind == "tuple":
        pairs = zip(first.arguments, second.arguments, strict=False)
        arguments = tuple(join_types(*pair, is_fixed, depth + 1) for pair in pairs)
        wider = first if first.kind == "tuple" else max(first, second, key=_get_width)
        base = second.index_base if first.index_base is None else first.index_base
        return Type(wider.kind, arguments, first.name or second.name, base)
    if is_fixed or first.kind not in _WIDENING_ORDER:
        return first
    if first.kind == "indexed" and second.is_text:
        return STRING
    return max(first, second, key=_get_width)


def _get_width(value_type: Type) -> int:
    kind = value_type.kind
    return _WIDENING_ORDER.index(kind) if kind in _WIDENING_ORDER else len(_WIDENING_ORDER)
