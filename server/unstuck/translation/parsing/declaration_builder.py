"""Builds types, declarations and function headers from their rules of grammar.lark.

Each public method has the name of its rule, as lark requires.
"""

from copy import deepcopy
from typing import Any, NamedTuple

from lark import v_args

from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.expression_builder import (
    ExpressionBuilder,
)
from unstuck.translation.parsing.syntax_tree import (
    UNKNOWN,
    UNSIZED_ARRAY,
    Expression,
    Name,
    Statement,
    Type,
    get_integer,
)

type Statements = list[Statement]
type Bounds = tuple[Expression, Expression | None]
"""A size, or a first and a last index."""
SCALAR_TYPES = {
    **dict.fromkeys(("int", "integer", "long", "whole"), tree.INT),
    **dict.fromkeys(("real", "float", "double", "decimal"), tree.REAL),
    **dict.fromkeys(("string", "str", "text"), tree.STRING),
    **dict.fromkeys(("char", "character"), tree.CHAR),
    **dict.fromkeys(("bool", "boolean"), tree.BOOL),
    "void": tree.VOID,
}


class _ArrayType(NamedTuple):
    element: Type | _ArrayType
    dimensions: list[Bounds | None]
    word: str = "array"


class _Declarator(NamedTuple):
    name: str
    dimensions: list[Bounds | None] | None = None
    type: Type | _ArrayType | None = None
    value: Expression | None = None


def _resolve_type(written: Type | _ArrayType | None) -> tuple[Type, list[Expression]]:
    """Return the type, and the sizes of an array if it has all of them."""
    if not isinstance(written, _ArrayType):
        return written or UNKNOWN, []
    result, sizes = _resolve_type(written.element)
    if written.word in ("stack", "queue", "collection"):
        return Type("collection" if written.word == "collection" else "list", (result,)), []
    for bounds in reversed(written.dimensions):
        if bounds is None:
            result = UNSIZED_ARRAY._replace(arguments=(result,))
            continue
        first, last = bounds
        base = None if last is None else get_integer(first) or 0
        sizes.insert(0, first if last is None else tree.add_offset(last, 1 - (base or 0)))
        result = Type("list", (result,), index_base=base)
    return result, [] if None in written.dimensions else sizes


def _combine_types(written: Any, dimensions: list[Bounds | None] | None) -> Any:
    """In `array a[5]`, the brackets size the array instead of adding a dimension."""
    if not dimensions:
        return written
    if isinstance(written, _ArrayType) and written.dimensions == [None]:
        return written._replace(dimensions=dimensions, word="array")
    return _ArrayType(written or UNKNOWN, dimensions)


def _create_declaration(declarator: _Declarator, written: Any, value: Any = None) -> tree.Declare:
    declared_type, sizes = _resolve_type(_combine_types(written, declarator.dimensions))
    value = declarator.value or deepcopy(value)
    if sizes:
        value = tree.NewArray(deepcopy(sizes), declared_type, value)
    return tree.Declare(Name(declarator.name), declared_type, value)


@v_args(inline=True)
class DeclarationBuilder(ExpressionBuilder):
    def record_header(self, name: str) -> Statement:
        return tree.Record(str(name))

    def function_header(self, keyword: str, prefix_type: Any, name: str, *rest: Any) -> Statement:
        parameters, suffix_type = rest
        result_type = _resolve_type(prefix_type or suffix_type)[0]
        result = tree.Variable(str(name), result_type)
        return tree.Function(str(name), parameters or [], result, keyword.lower())

    def described_function(self, keyword: str, name: str, names: list[str]) -> Statement:
        parameters = [tree.Variable(str(identifier), is_parameter=True) for identifier in names]
        return self.function_header(keyword, None, name, parameters, None)

    def typed_function_header(self, result_type: Type, name: str, parameters: Any) -> Statement:
        return self.function_header("function", result_type, name, parameters, None)

    def parameters(self, *parameters: tuple[tree.Variable, bool]) -> list[tree.Variable]:
        """A leading `BYREF` or `BYVAL` also applies to the parameters after it."""
        inherited = None
        for parameter, is_inherited in parameters:
            if is_inherited:
                inherited = parameter.is_reference
            elif parameter.is_reference is None:
                parameter.is_reference = inherited
        return [parameter for parameter, _ in parameters]

    def parameter(self, *parts: Any) -> tuple[tree.Variable, bool]:
        first_mode, prefix_type, second_mode, name, dimensions, suffix_type, last_mode = parts
        leading_mode = (first_mode or second_mode or "").lower()
        mode = (last_mode or leading_mode).lower()
        parameter_type = _resolve_type(_combine_types(prefix_type or suffix_type, dimensions))[0]
        variable = tree.Variable(str(name), parameter_type)
        variable.is_parameter = True
        variable.is_reference = not mode.startswith("byval") if mode else None
        return variable, leading_mode.startswith("by")

    def builtin_type(self, word: str, _suffix: str | None = None) -> Type:
        return SCALAR_TYPES[word.lower().removesuffix("s")]

    def record_type(self, name: str) -> Type:
        if name.lower().removesuffix("s") in ("number", "variable", "value"):
            return UNKNOWN
        return Type("record", name=str(name))

    def array_type(self, word: str, dimensions: Any, element: Any, size: Any) -> _ArrayType:
        dimensions = dimensions or size or [None]
        return _ArrayType(element or UNKNOWN, dimensions, word.lower().removesuffix("s"))

    def suffixed_array_type(self, element: Type, *parts: Any) -> _ArrayType:
        return _ArrayType(element, parts[-1] or [None])

    def matrix_type(self, rows: Expression, columns: Expression, _word: str) -> _ArrayType:
        return _ArrayType(UNKNOWN, [(rows, None), (columns, None)])

    def counted_array_type(self, _word: str, count: Expression, element: Type) -> _ArrayType:
        return _ArrayType(element, [(count, None)])

    def bounds(self, first: Expression, last: Expression | None) -> Bounds:
        return first, last

    def size(self, *parts: Any) -> list[Bounds]:
        return [(part, None) for part in parts if isinstance(part, Expression)]

    def dimensions(self, *items: Any) -> list[Any]:
        return list(items)

    declarators = operands = parameter_names = dimensions

    def names(self, *names: str) -> list[_Declarator]:
        return [_Declarator(str(name)) for name in names]

    def declarator(self, name: str, *parts: Any) -> _Declarator:
        return _Declarator(str(name), *parts)

    def listed_declarator(self, name: str, dimensions: Any, *items: Expression) -> _Declarator:
        return _Declarator(str(name), dimensions, None, tree.ListLiteral(list(items)))

    def declaration(self, declarators: list[_Declarator], written: Any, value: Any) -> Statements:
        """In `a, b : INTEGER, c : REAL` a type also applies to the untyped names before it."""
        statements: Statements = []
        for declarator in reversed(declarators):
            written = declarator.type or written
            statements.insert(0, _create_declaration(declarator, written, value))
        return statements

    field_declaration = declaration

    def typed_declaration(self, written: Any, declarators: list[_Declarator]) -> Statements:
        return self.declaration(declarators, written, None)

    def modified_declaration(self, word: str, written: Any, declarators: Any) -> Statements:
        statements = self.declaration(declarators, written, None)
        for statement in statements:
            assert isinstance(statement, tree.Declare)
            statement.modifier = "global" if word.lower() == "global" else "constant"
        return statements

    def array_declaration(self, written: Any, name: str, size: Any, value: Any) -> Statements:
        return self.declaration([_Declarator(str(name), size)], written, value)
