"""Symbolic values in a normal form, so that equivalent expressions are usually the same node.

Sums are polynomials, every comparison is `negative`, `zero` or the negation of one, and a branch
that selects the larger of two values is `max`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import prod, trunc

COUNTER, ENDLESS, INPUT, OUTPUT = "counter", "endless", "input", "output"
_MAX_POLYNOMIAL_TERMS = 16
_SEQUENCE_OPERATIONS = ("text", "template", "list", "array")
_SEQUENCE_DETAILS = ("+", "input", "string", "str", ".join", ".upper", ".lower", ".strip")


@dataclass(eq=False, slots=True)
class Value:
    """A node of the value graph. Only the nodes that describe a loop form cycles."""

    operation: str
    operands: tuple[Value, ...]
    detail: str | float
    is_real: bool
    index: int
    """The order of creation."""


type Polynomial = dict[tuple[Value, ...], float]
"""The coefficient of each product of values; the empty product is the constant term."""


class ValueGraph:
    def __init__(self) -> None:
        self._interned: dict[object, Value] = {}
        self.node_count = 0
        self.false, self.true = self.make_constant(0), self.make_constant(1)

    def make_unique(self, operation: str, detail: str | float = "", is_real: bool = False) -> Value:
        """Create a node that equals no other, and whose operands may be set later."""
        self.node_count += 1
        return Value(operation, (), detail, is_real, self.node_count)

    def make(
        self, operation: str, *operands: Value, detail: str | float = "", is_real: bool = False
    ) -> Value:
        key = operation, operands, detail, is_real
        if key not in self._interned:
            is_real = is_real or any(operand.is_real for operand in operands)
            self._interned[key] = self.make_unique(operation, detail, is_real)
            self._interned[key].operands = operands
        return self._interned[key]

    def make_constant(self, number: float) -> Value:
        return self.make("constant", detail=_round_number(number), is_real=number % 1 != 0)

    def add(self, left: Value, right: Value, factor: float = 1) -> Value:
        """Return `left + factor * right`."""
        terms = get_polynomial(left)
        if len(terms) > _MAX_POLYNOMIAL_TERMS:
            return self.make("add", left, right, detail=factor)
        for product, coefficient in get_polynomial(right).items():
            terms[product] = terms.get(product, 0) + factor * coefficient
        return self._make_sum(terms)

    def multiply(self, left: Value, right: Value) -> Value:
        factors = get_polynomial(left), get_polynomial(right)
        degree = sum(max(map(len, factor), default=0) for factor in factors)
        if max(prod(map(len, factors)), degree) > _MAX_POLYNOMIAL_TERMS:
            return self.make("multiply", left, right)
        terms: Polynomial = {}
        for left_product, left_coefficient in factors[0].items():
            for right_product, right_coefficient in factors[1].items():
                product = _sort_values(left_product + right_product)
                terms[product] = terms.get(product, 0) + left_coefficient * right_coefficient
        return self._make_sum(terms)

    def divide_integers(self, dividend: Value, divisor: Value) -> Value:
        """Assumes that neither is negative, so that all ways to extract digits agree."""
        if divisor.operation != "constant" or float(divisor.detail) < 1:
            return self.make("quotient", dividend, divisor)
        number, terms = float(divisor.detail), get_polynomial(dividend)
        if dividend.operation == "constant":
            return self.make_constant(trunc(float(dividend.detail) / number))
        if dividend.operation == "quotient":
            return self.make(
                "quotient", dividend.operands[0], self.multiply(dividend.operands[1], divisor)
            )
        exact = {
            product: coefficient / number
            for product, coefficient in terms.items()
            if coefficient % number == 0
            and any(factor.operation == "quotient" for factor in product)
        }
        if not exact:
            return self.make("quotient", dividend, divisor)
        rest = self._make_sum({product: terms[product] for product in terms.keys() - exact})
        return self.add(self._make_sum(exact), self.divide_integers(rest, divisor))

    def _make_sum(self, terms: Polynomial) -> Value:
        summands = [
            self.make_constant(coefficient)
            if not product
            else product[0]
            if (len(product), coefficient) == (1, 1)
            else self.make(
                "product", *product, detail=_round_number(coefficient), is_real=coefficient % 1 != 0
            )
            for product, coefficient in terms.items()
            if coefficient
        ] or [self.make_constant(0)]
        return summands[0] if len(summands) == 1 else self.make("sum", *_sort_values(summands))

    def compare(self, symbol: str, left: Value, right: Value) -> Value:
        """`symbol` is `<`, `<=`, `==` or `!=`."""
        if symbol == "<=":
            return self.negate(self.compare("<", right, left))
        if symbol == "!=":
            return self.negate(self.compare("==", left, right))
        difference = self.add(left, right, -1)
        if difference.operation == "constant":
            number = float(difference.detail)
            return self.make_constant(number < 0 if symbol == "<" else number == 0)
        terms = get_polynomial(difference)
        leading = max(
            filter(None, terms),
            key=lambda product: (product[-1].operation == COUNTER, product[-1].index),
        )
        opposite = self.add(right, left, -1)
        if symbol == "==":
            return self.make("zero", difference if terms[leading] > 0 else opposite)
        if terms[leading] < 0 and not difference.is_real:
            # For integers, `x < 0` is the negation of `-x - 1 < 0`.
            return self.negate(self.make("negative", self.add(opposite, self.true, -1)))
        return self.make("negative", difference)

    def to_condition(self, value: Value) -> Value:
        is_boolean = value.operation in ("negative", "zero", "not", "and")
        return value if is_boolean else self.compare("!=", value, self.false)

    def negate(self, condition: Value) -> Value:
        if condition.operation == "constant":
            return self.make_constant(not condition.detail)
        return (
            condition.operands[0] if condition.operation == "not" else self.make("not", condition)
        )

    def conjoin(self, conditions: Iterable[Value]) -> Value:
        operands = {
            operand
            for condition in conditions
            for operand in (condition.operands if condition.operation == "and" else [condition])
        } - {self.true}
        negated = {operand.operands[0] for operand in operands if operand.operation == "not"}
        if self.false in operands or operands & negated:
            return self.false
        if len(operands) < 2:
            return next(iter(operands), self.true)
        return self.make("and", *_sort_values(operands))

    def disjoin(self, conditions: Iterable[Value]) -> Value:
        return self.negate(self.conjoin(map(self.negate, conditions)))

    def select(self, condition: Value, then: Value, otherwise: Value) -> Value:
        if condition.operation == "constant" or then is otherwise:
            return then if condition.detail else otherwise
        if condition.operation == "not":
            return self.select(condition.operands[0], otherwise, then)
        if (then, otherwise) in ((self.true, self.false), (self.false, self.true)):
            return condition if then is self.true else self.negate(condition)
        if condition.operation == "negative" and then.operation != OUTPUT:
            for name, pair in ("min", (then, otherwise)), ("max", (otherwise, then)):
                if condition in (self.compare("<", *pair), self.compare("<=", *pair)):
                    return self.make_extremum(name, pair)
        return self.make("select", condition, then, otherwise)

    def make_extremum(self, name: str, operands: Iterable[Value]) -> Value:
        """`name` is `min` or `max`."""
        return self.make(name, *_sort_values(set(operands)))

    def select_output(
        self, condition: Value, then: Sequence[Value], otherwise: Sequence[Value]
    ) -> tuple[Value, ...]:
        """Join the output of two branches, with their common prefix and suffix outside."""
        start = count_common_prefix(then, otherwise)
        end = count_common_prefix(then[start:][::-1], otherwise[start:][::-1])
        branches = [items[start : len(items) - end] for items in (then, otherwise)]
        if not any(branches):
            return tuple(then)
        choice = self.select(condition, *(self.make(OUTPUT, *items) for items in branches))
        return (*then[:start], choice, *then[len(then) - end :])


def get_polynomial(value: Value) -> Polynomial:
    match value.operation:
        case "constant":
            return {(): float(value.detail)}
        case "product":
            return {value.operands: float(value.detail)}
        case "sum":
            return dict(
                term for operand in value.operands for term in get_polynomial(operand).items()
            )
    return {(value,): 1}


def is_sequence(value: Value) -> bool:
    """Whether `value` may be a string or a list, for which `+` is not commutative."""
    if value.operation in ("recurrence", "final", "select"):
        return is_sequence(value.operands[value.operation == "select"])
    return value.operation in _SEQUENCE_OPERATIONS or value.detail in _SEQUENCE_DETAILS


def count_common_prefix(first: Sequence[Value], second: Sequence[Value]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a is not b), min(len(first), len(second)))


def _round_number(number: float) -> float:
    """Remove rounding errors, so that `5 / 9.0 * x` equals `5 * x / 9.0`."""
    return number + 0.0 if number % 1 == 0 else float(f"{number:.12g}")


def _sort_values(values: Iterable[Value]) -> tuple[Value, ...]:
    return tuple(sorted(values, key=lambda value: value.index))
