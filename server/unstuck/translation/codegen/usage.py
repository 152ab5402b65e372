"""Finds how a program uses its variables, before their types are known."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto

from unstuck.translation.codegen.builtins import normalize_name
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.syntax_tree import (
    Binary,
    Expression,
    Name,
    Statement,
    Variable,
    get_integer,
)


class BaseEvidence(Enum):
    """What an index shows about the index base of its array or string."""

    ZERO = auto()
    """It is 0, or a loop counter that takes the value 0."""
    ONE = auto()
    """It is the length, or a loop counter that runs from 1 to the length."""
    LIKELY_ZERO = auto()
    LIKELY_ONE = auto()
    POSSIBLY_ONE = auto()


def has_division(expression: Expression) -> bool:
    match expression:
        case Binary(operator, left, right):
            return operator == "/" or has_division(left) or has_division(right)
    return False


def _get_variables(expression: Expression | None, operators: str = "") -> Iterator[Variable]:
    """Yield the variable that `expression` is or is an element of, also through `operators`."""
    match expression:
        case Binary(operator, left, right) if operator in operators.split():
            yield from (*_get_variables(left, operators), *_get_variables(right, operators))
        case Name() | tree.Index() if root := tree.get_root_name(expression):
            yield root.variable


class Usage:
    def __init__(
        self, statements: Sequence[Statement], functions: Mapping[str, tree.Function]
    ) -> None:
        self.indices: set[Variable] = set()
        """Variables in an index or an array size."""
        self.integers: set[Variable] = set()
        """Those, the operands of `mod` and `div`, loop bounds, and what is copied into them."""
        self.divided_to_limit: dict[Variable, int] = {}
        """For `while n > 0: n = n / 10`, maps `n` to the limit 0."""
        self.base_evidence: dict[BaseEvidence, list[Expression]] = defaultdict(list)
        self._functions = functions
        self._copies: list[tuple[Variable, Variable]] = []
        self._origins: dict[Variable, tree.For | int] = {}
        self._sizes: dict[Variable, Expression] = {}
        for statement in statements:
            self._record_statement(statement)
            for expression in tree.walk_expressions(statement):
                self._record_expression(expression, statement)
        self.integers |= self.indices
        while (
            sources := {source for copy, source in self._copies if copy in self.integers}
            - self.integers
        ):
            self.integers |= sources

    def _record_statement(self, statement: Statement) -> None:
        match statement:
            case tree.For(counter, start, end, stride):
                self._origins[counter.variable] = statement
                if stride is None or get_integer(stride):
                    self.integers.update(_get_variables(start, "+ -"), _get_variables(end, "+ - *"))
            case tree.Assign(target, _, "mod" | "div"):
                self.integers.update(_get_variables(target))
            case tree.Assign(Name() as target, value, "") | tree.Declare(target, _, value):
                self._record_value(target.variable, value)
            case tree.While(condition) | tree.DoWhile(Expression() as condition):
                self._record_divisions(condition, statement.body)

    def _record_value(self, variable: Variable, value: Expression | None) -> None:
        self._copies += [(variable, source) for source in _get_variables(value)]
        if (number := get_integer(value)) is not None:
            self._origins[variable] = number
        elif isinstance(value, tree.NewArray):
            self._sizes[variable] = value.sizes[0]
        elif isinstance(value, tree.ListLiteral):
            self._sizes[variable] = tree.create_integer(len(value.items))

    def _record_divisions(self, condition: Expression, body: Sequence[Statement]) -> None:
        limits = {
            test.left.variable: limit
            for test in tree.walk_expressions(condition)
            if isinstance(test, Binary) and isinstance(test.left, Name)
            if test.operator in tree.NEGATED_COMPARISONS
            if (limit := get_integer(test.right)) is not None
        }
        for statement in tree.walk_statements(body):
            match statement:
                case tree.Assign(Name() as name, value, operator) if name.variable in limits:
                    is_quotient = isinstance(value, Binary) and value.operator == "/"
                    if operator == "/" or (is_quotient and name in tree.get_operands(value)):
                        self.divided_to_limit[name.variable] = limits[name.variable]

    def _record_expression(self, expression: Expression, statement: Statement) -> None:
        match expression:
            case Binary("mod" | "div", left, right):
                self.integers.update(_get_variables(left, "+ -"), _get_variables(right))
            case tree.Index(container, index):
                self.indices.update(_get_variables(index, "+ - *"))
                is_assigned = any(expression is target for target in tree.get_targets(statement))
                if evidence := self._classify_index(container, index, is_assigned):
                    self.base_evidence[evidence].append(container)
            case tree.NewArray(sizes):
                self.indices.update(
                    variable for size in sizes for variable in _get_variables(size, "+ - *")
                )
            case tree.Call(name, arguments) if callee := self._functions.get(normalize_name(name)):
                for parameter, argument in zip(callee.parameters, arguments, strict=False):
                    self._copies += [(parameter, source) for source in _get_variables(argument)]
                    if parameter.type == tree.INT:
                        self.integers.add(parameter)

    def _classify_index(
        self, container: Expression, index: Expression, is_assigned: bool
    ) -> BaseEvidence | None:
        def is_length(value: Expression) -> bool:
            size = self._sizes.get(container.variable) if isinstance(container, Name) else None
            is_call = getattr(value, "name", "").lower() in ("length", "len", "size")
            return value == size or (is_call and tree.get_operands(value) == [container])

        origin = self._origins.get(index.variable) if isinstance(index, Name) else None
        if isinstance(origin, int):
            return {0: BaseEvidence.LIKELY_ZERO, 1: BaseEvidence.POSSIBLY_ONE}.get(origin)
        values = [index]
        if origin:
            values = [origin.start] if origin.is_inclusive is False else [origin.start, origin.end]
        numbers = list(map(get_integer, values))
        if 0 in numbers:
            return BaseEvidence.ZERO
        if any(map(is_length, values)):
            return BaseEvidence.ONE
        if numbers[0] is None and is_length(tree.add_offset(values[0], 1)):
            return BaseEvidence.LIKELY_ZERO
        if origin and 1 in numbers and values[1:]:
            return BaseEvidence.LIKELY_ONE if is_assigned else BaseEvidence.POSSIBLY_ONE
        return None
