"""Builds assignments, input, output and calls, and with its base classes any line of grammar.lark.

Each public method has the name of its rule, as lark requires. A statement rule returns a list.
"""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, NamedTuple

from lark import v_args

from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.control_builder import ControlBuilder
from unstuck.translation.parsing.declaration_builder import (
    SCALAR_TYPES,
    Bounds,
    DeclarationBuilder,
    Statements,
)
from unstuck.translation.parsing.expression_builder import (
    UnsupportedSyntaxError,
    fold_operands,
    get_operator,
    is_condition,
)
from unstuck.translation.parsing.syntax_tree import (
    UNKNOWN,
    Binary,
    Call,
    Expression,
    Name,
    Statement,
    Type,
    create_integer,
)

_INPUT_CONVERSIONS = SCALAR_TYPES | {"string_to_int": tree.INT, "string_to_real": tree.REAL}
IMPLICIT_RESULT = "result"
"""The variable that `add a and b` assigns, for a later `print the result`."""


class _Operation(NamedTuple):
    value: Expression
    in_place: tree.Assign | None = None
    """The meaning of the step if it names no variable for the result."""


def _split_conjunction(expression: Expression) -> Iterator[Expression]:
    match expression:
        case Binary("and", left, right, is_parenthesized=False):
            yield from (*_split_conjunction(left), *_split_conjunction(right))
        case _:
            yield expression


def _get_assignment(expression: Expression) -> tuple[Expression, Expression] | None:
    """Return both sides of a `target = value` that was parsed as a comparison."""
    match expression:
        case Binary("==", left, right, is_parenthesized=False) if tree.get_root_name(left):
            return left, right
    return None


def _create_assignment(target: Expression, value: Expression) -> Statements:
    """`x = int(input("Age?"))` is an input statement with a type and a prompt."""
    source, input_type = value, UNKNOWN
    match value:
        case Call(name, [argument]) if name.lower() in _INPUT_CONVERSIONS:
            source, input_type = argument, _INPUT_CONVERSIONS[name.lower()]
    match source:
        case Call(name, [] | [_] as arguments) if name.lower() == "input":
            return [tree.Input([target], [input_type], next(iter(arguments), None))]
        case Name(identifier) if identifier == "INPUT":
            return [tree.Input([target], [input_type])]
    return [tree.Assign(target, value)]


@v_args(inline=True)
class StatementBuilder(ControlBuilder, DeclarationBuilder):
    def line(self, statements: Statements) -> Statements:
        return statements

    def sequence(self, *parts: Statements) -> Statements:
        return [statement for part in parts for statement in part]

    def evaluate(self, call: Expression) -> Statements:
        return [tree.Evaluate(call)]

    def call_by_name(self, name: str, arguments: list[Expression] | None) -> Statements:
        return [tree.Evaluate(Call(str(name), arguments or []))]

    def input(self, prompt: str | None, *parts: Any) -> Statements:
        """A type that is named before one target also applies to the following ones."""
        statement = tree.Input([], [], self.string(prompt) if prompt else None)
        current_type = next((part for part in parts if _is_type(part)), UNKNOWN)
        for item_type, target in (part for part in parts if part and not _is_type(part)):
            current_type = item_type or current_type
            statement.targets.append(target)
            statement.types.append(current_type)
        return [statement]

    def input_item(self, described: Any, target: Expression, suffix_type: Any) -> Any:
        return suffix_type or described, target

    def description(self, *parts: Any) -> Type | None:
        is_word = any(
            isinstance(item, str) and item.lower() in ("word", "sentence") for item in parts
        )
        return next(filter(_is_type, parts), tree.STRING if is_word else None)

    def stream_input(self, *targets: Expression) -> Statements:
        return [tree.Input(list(targets), [UNKNOWN] * len(targets))]

    def input_elements(self, count: Expression, *words: str) -> Statements:
        name = str(words[-1])
        read = Call("append", [Name(name), Call("input", [], "phrase")], "phrase")
        loop = self.times_header(count)
        loop.body = [tree.Evaluate(read)]
        return [tree.Assign(Name(name), tree.ListLiteral([])), loop]

    def input_array(self, name: str, size: list[Bounds]) -> Statements:
        if size[1:]:
            raise UnsupportedSyntaxError("two dimensions")
        return self.input_elements(size[0][0], name)

    def output(self, *parts: Any) -> Statements:
        statement = tree.Output([])
        items = [
            item for part in parts if part for item in (part if type(part) is list else [part])
        ]
        if len(items) == 1 and isinstance(items[0], tree.TupleLiteral):
            items = items[0].items
        for item in items:
            match _get_assignment(item):
                case Name("end"), tree.Constant() as value:
                    statement.terminator = value
                case Name("sep"), tree.Constant() as value:
                    statement.separator = value
                case _:
                    statement.items.append(item)
        return [statement]

    def juxtaposed(self, *items: Any) -> list[Expression]:
        return [self.string(item) if isinstance(item, str) else item for item in items]

    def blank_output(self) -> Statements:
        return [tree.Output([])]

    def stream_output(self, *items: Expression) -> Statements:
        newline = tree.Constant("\\n", tree.STRING)
        values = [newline if item == Name("endl") else item for item in items]
        values = values[:-1] if values[-1] == newline else values
        return [tree.Output(values, tree.Constant("", tree.STRING))]

    def output_elements(self, *parts: Any) -> Statements:
        return [tree.ForEach(Name("element"), parts[-1], body=[tree.Output([Name("element")])])]

    def assignment(self, target: Expression, operator: str, value: Expression) -> Statements:
        """Split `a = 0 and b = 1` and `a = b = 0`, which parse as assignments of conditions."""
        first, *rest = _split_conjunction(value)
        is_number = not is_condition(first) and not isinstance(first, Name | Call | tree.Index)
        pairs = [pair for part in rest if (pair := _get_assignment(part))]
        if is_number and rest and len(pairs) == len(rest):
            return self.sequence(*(_create_assignment(*pair) for pair in [(target, first), *pairs]))
        if operator == "=" and self._chains_assignments and (inner := _get_assignment(value)):
            return [tree.Assign(*inner), tree.Assign(target, deepcopy(inner[0]))]
        return _create_assignment(target, value)

    def set_targets(self, *parts: Any) -> Statements:
        *targets, value = (part for part in parts if isinstance(part, Expression))
        assignments = [self.assignment(target, "to", deepcopy(value)) for target in targets]
        return self.sequence(*assignments, *(part for part in parts if isinstance(part, list)))

    def extra_assignment(self, target: Expression, value: Expression) -> Statements:
        return _create_assignment(target, value)

    def targets(self, *targets: Expression) -> Expression:
        return tree.TupleLiteral(list(targets))

    def multiple_assignment(self, targets: tree.TupleLiteral, *values: Expression) -> Statements:
        if len(values) == 2 and list(values) == targets.items[::-1]:
            return self.swap(*values)
        if len(values) == len(targets.items) and all(
            type(value) is tree.Constant for value in values
        ):
            return [tree.Assign(*pair) for pair in zip(targets.items, values, strict=True)]
        return [tree.Assign(targets, tree.TupleLiteral(list(values)) if values[1:] else values[0])]

    def store(self, value: Expression, target: Expression) -> Statements:
        return _create_assignment(target, value)

    def stored_operation(self, operation: _Operation, target: Any = None) -> Statements:
        if target is None and operation.in_place:
            return [operation.in_place]
        return [tree.Assign(target or Name(IMPLICIT_RESULT), operation.value)]

    def integer_division(self, dividend: Expression, divisor: Expression) -> _Operation:
        return self.binary_operation("quotient", [divisor], dividend)

    def chained_operation(self, first: _Operation, verb: str, operand: Expression) -> _Operation:
        return _Operation(Binary(get_operator(verb), first.value, operand))

    def subtraction(self, amount: Expression, target: Expression) -> _Operation:
        return self.binary_operation("subtract", [amount], target)

    def division_parts(self, dividend: Expression, divisor: Expression, *parts: Any) -> Statements:
        return [
            tree.Assign(target, self.division_phrase(noun, deepcopy(dividend), deepcopy(divisor)))
            for noun, target in parts
        ]

    def division_part(self, first: Any, second: Any) -> tuple[str, Expression]:
        return (first, second) if isinstance(first, str) else (second, first)

    def calculation(self, value: Expression) -> _Operation:
        if tree.get_root_name(value) or is_condition(value):
            raise UnsupportedSyntaxError("nothing to calculate")
        return _Operation(value)

    def list_operation(self, verb: str, first: Expression, rest: list[Expression]) -> _Operation:
        return _Operation(fold_operands(get_operator(verb), [first, *rest]))

    def binary_operation(self, verb: str, operands: list[Expression], other: Any) -> _Operation:
        operator, listed = get_operator(verb), fold_operands("+", operands)
        if operator in "*/" and operands[1:]:
            raise UnsupportedSyntaxError("several targets")
        target, operand = (listed, other) if operator in "*/" else (other, listed)
        in_place = tree.Assign(target, operand, operator) if tree.get_root_name(target) else None
        return _Operation(Binary(operator, target, operand), in_place)

    def update(self, target: Expression, operator: str, value: Expression) -> Statements:
        return [tree.Assign(target, value, get_operator(operator[:-1]))]

    def step_update(self, target: Expression, operator: str) -> Statements:
        return [tree.Assign(target, create_integer(1), operator[0])]

    def prefix_update(self, operator: str, target: Expression) -> Statements:
        return self.step_update(target, operator)

    def verb_update(self, verb: str, *parts: Any) -> Statements:
        *targets, amount = parts
        fixed = {"halve": ("/", 2), "square": ("^", 2), "negate": ("*", -1)}
        operator, default = fixed.get(verb.lower(), (get_operator(verb), 1))
        operand = amount or create_integer(default)
        return [tree.Assign(target, deepcopy(operand), operator) for target in targets]

    def case_conversion(self, target: Expression, word: str) -> Statements:
        return [tree.Assign(target, Call(word.lower(), [deepcopy(target)], "phrase"))]

    def rounding(self, target: Expression, direction: str | None, digits: str | None) -> Statements:
        return [tree.Assign(target, self.rounded(deepcopy(target), direction, digits))]

    def digit_removal(self, target: Expression) -> Statements:
        return [tree.Assign(target, create_integer(10), "div")]

    def prepend(self, item: Expression, target: Expression) -> Statements:
        return [tree.Evaluate(Call("prepend", [target, item], "phrase"))]

    def accumulation(self, verb: str, number: str) -> Statements:
        return [tree.Assign(Name("it"), self.number(number), get_operator(verb))]

    def doubling(self, target: Expression) -> Statements:
        return [tree.Assign(target, create_integer(2), "*")]

    def relative_update(self, verb: str, target: Expression, rate: Expression) -> Statements:
        return self.verb_update(verb, target, self.percentage(rate, deepcopy(target)))

    def no_operation(self) -> Statements:
        return [Statement()]

    def swap(self, *operands: Expression) -> Statements:
        return [tree.Evaluate(Call("swap", list(operands), "phrase"))]

    def append(self, item: Expression, container: Expression) -> Statements:
        return [tree.Evaluate(Call("append", [container, item], "phrase"))]

    def list_command(self, verb: str, container: Expression, order: str | None) -> Statements:
        is_descending = (order or "").lower().startswith("de")
        name = "sort_descending" if is_descending else f"{verb.lower()}_in_place"
        return [tree.Evaluate(Call(name, [container], "phrase"))]


def _is_type(value: object) -> bool:
    return isinstance(value, Type)
