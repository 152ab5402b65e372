"""Builds syntax tree expressions from the expression rules of grammar.lark.

Each public method has the name of its rule, as lark requires.
"""

import re
from collections.abc import Callable
from copy import deepcopy
from functools import reduce
from itertools import batched
from string import Formatter
from typing import Any

from lark import Transformer, v_args

from unstuck.translation.parsing.syntax_tree import (
    BOOL,
    CHAR,
    NEGATED_COMPARISONS,
    REAL,
    STRING,
    UNKNOWN,
    Binary,
    Call,
    Conditional,
    Constant,
    Expression,
    Index,
    ListLiteral,
    Member,
    Name,
    NewArray,
    TupleLiteral,
    Type,
    Unary,
    create_integer,
    get_integer,
    negate,
)

type Predicate = Callable[[Expression], Expression]

OPERATORS = {
    **dict.fromkeys(("plus", "add", "increment", "increase", "sum"), "+"),
    **dict.fromkeys(("minus", "subtract", "deduct", "decrement", "decrease", "reduce"), "-"),
    **dict.fromkeys(("times", "x", "multiplied", "multiply", "product"), "*"),
    **dict.fromkeys(("divided", "divide"), "/"),
    **dict.fromkeys(("%", "modulo", "modulus", "remainder"), "mod"),
    **dict.fromkeys(("//", "quotient"), "div"),
    **dict.fromkeys(("&&", "but"), "and"),
    "||": "or",
    "**": "^",
    "=": "==",
}
_LESS_WORDS = {"less", "smaller", "lower", "fewer", "below", "under"}
_NAMED_CONSTANTS = {"∞": "infinity", "null": "nil", "none": "nil", "userinput": "input", "π": "pi"}
_NUMERIC_ADJECTIVES = {"positive": ">", "negative": "<"}
_MAX_INTEGER_DIGITS = 18
_ONE_CHARACTER = re.compile(r"\\.|[ -~]")
_FIXED_FORMAT = re.compile(r"\.(\d+)f")


class UnsupportedSyntaxError(Exception):
    """The grammar accepts the line, but the syntax tree cannot represent it."""


def get_operator(word: str) -> str:
    return OPERATORS.get(word.lower(), word.lower())


def fold_operands(operator: str, operands: list[Expression]) -> Expression:
    return reduce(lambda left, right: Binary(operator, left, right), operands)


def _compare_with(operator: str, right: Expression) -> Predicate:
    return lambda left: Binary(operator, left, right)


def _test_remainder(dividend: Expression, divisor: Expression, operator: str = "==") -> Expression:
    return Binary(operator, Binary("mod", dividend, divisor), create_integer(0))


def _get_direction(comparative: str) -> str:
    return "<" if comparative.lower() in _LESS_WORDS else ">"


@v_args(inline=True)
class ExpressionBuilder(Transformer[Any, Any]):
    def __init__(
        self, parse_expression: Callable[[str], Expression], chains_assignments: bool = True
    ) -> None:
        super().__init__(visit_tokens=False)
        self._parse_expression = parse_expression
        self._chains_assignments = chains_assignments

    def long_name(self, *words: str) -> str:
        has_article = words[0].lower() in ("a", "an") and len(words) > 1
        return "_".join(words[has_article:])

    longer_name = keyword_name = long_name

    def variable(self, name: str) -> Name:
        return Name(str(name))

    def number(self, text: str) -> Expression:
        if text.isdecimal() and len(text) <= _MAX_INTEGER_DIGITS:
            return create_integer(int(text))
        if not text.isascii():
            raise UnsupportedSyntaxError(text)
        return Constant(f"{text}.0" if text.isdecimal() else str(text), REAL)

    def string(self, text: str) -> Constant:
        is_character = text[0] == "'" and _ONE_CHARACTER.fullmatch(text[1:-1])
        return Constant(text[1:-1], CHAR if is_character else STRING)

    def format_string(self, text: str) -> Expression:
        parts: list[Expression] = []
        for literal, source, specification, _ in Formatter().parse(text[2:-1]):
            if literal or not parts:
                parts.append(Constant(literal, STRING))
            if source and not specification:
                parts.append(self.group(self._parse_expression(source)))
            elif source and (digits := _FIXED_FORMAT.fullmatch(specification or "")):
                arguments = [self._parse_expression(source), create_integer(int(digits[1]))]
                parts.append(Call("format_fixed", arguments, "phrase"))
            elif source is not None:
                raise UnsupportedSyntaxError(text)
        return fold_operands("+", parts or [Constant("", STRING)])

    def constant(self, word: str) -> Expression:
        name = word.lower()
        if name in ("true", "false"):
            return Constant(str(word), BOOL)
        if name == "string":
            return Constant("", STRING)
        return Call(_NAMED_CONSTANTS.get(name, name), [], "phrase")

    def group(self, expression: Expression) -> Expression:
        expression.is_parenthesized = True
        return expression

    def identity(self, expression: Expression) -> Expression:
        return expression

    def tuple_literal(self, *items: Expression) -> Expression:
        return TupleLiteral(list(items))

    def list_literal(self, *items: Expression) -> Expression:
        return ListLiteral(list(items))

    def index(self, container: Expression, *indices: Expression) -> Expression:
        if container == Name("length") and len(indices) == 1 and isinstance(indices[0], Name):
            return self.count_phrase(indices[0])
        return reduce(Index, indices, container)

    def slice(
        self, container: Expression, start: Expression | None, end: Expression | None
    ) -> Call:
        end = end or Call("length", [deepcopy(container)], "phrase")
        return Call("slice", [container, start or create_integer(0), end], "phrase")

    def member(self, owner: Expression, name: str) -> Expression:
        return Member(owner, str(name))

    def call(self, name: str, *arguments: Expression) -> Expression:
        if name.lower() in ("mod", "div") and len(arguments) == 2:
            return Binary(name.lower(), *arguments, is_parenthesized=True)
        return Call(str(name), list(arguments))

    def construction(self, name: str, *arguments: Expression) -> Expression:
        if name.lower() == "array" and arguments:
            return self.sized_construction(UNKNOWN, [(size, None) for size in arguments])
        return self.call(name, *arguments)

    def sized_construction(self, element: Type, dimensions: list[Any]) -> Expression:
        if None in dimensions:
            raise UnsupportedSyntaxError("missing size")
        array_type = reduce(lambda inner, _: Type("list", (inner,)), dimensions, element)
        return NewArray([size for size, _ in dimensions], array_type)

    def method_call(self, receiver: Expression, name: str, *arguments: Expression) -> Expression:
        if isinstance(receiver, Name) and receiver.identifier.lower() in ("math", "random"):
            return Call(str(name), list(arguments))
        return Call(str(name), [receiver, *arguments], "method")

    def cast(self, target_type: Type, operand: Expression) -> Expression:
        return Call(target_type.kind, [operand], "phrase")

    def floor(self, operand: Expression) -> Expression:
        return Call("floor", [operand])

    def ceiling(self, operand: Expression) -> Expression:
        return Call("ceiling", [operand])

    def absolute(self, operand: Expression) -> Expression:
        return Call("abs", [operand])

    def rounded(self, operand: Expression, direction: str | None, digits: str | None) -> Expression:
        name = {"up": "ceiling", "down": "floor"}.get((direction or "").lower(), "round")
        return Call(name, [operand, self.number(digits)] if digits else [operand])

    def noun_phrase(self, noun: str, operand: Expression) -> Expression:
        if noun.lower() in ("square", "cube"):
            return self.fixed_power(operand, f"{noun}d")
        if noun.lower() == "half":
            return Binary("/", operand, create_integer(2))
        if isinstance(operand, TupleLiteral):
            return self.list_phrase(noun, *operand.items)
        return Call(noun.lower(), [operand], "phrase")

    def compound_noun_phrase(self, prefix: str, suffix: str, operand: Expression) -> Expression:
        return Call(f"{prefix}_{suffix}".lower(), [operand], "phrase")

    def twice(self, operand: Expression) -> Expression:
        return Binary("*", create_integer(2), operand)

    def count_phrase(self, operand: Expression) -> Expression:
        return Call("length", [operand], "phrase")

    def list_phrase(self, noun: str, *operands: Expression) -> Expression:
        noun = noun.lower()
        if noun in ("sum", "product"):
            return self.group(fold_operands(OPERATORS[noun], list(operands)))
        if noun in ("average", "mean"):
            return Binary("/", fold_operands("+", list(operands)), create_integer(len(operands)))
        return Call(noun, list(operands), "phrase")

    def division_phrase(self, noun: str, dividend: Expression, divisor: Expression) -> Expression:
        return Binary(get_operator(noun), dividend, divisor)

    def unary(self, operator: str, operand: Expression) -> Expression:
        if operator == "√":
            return Call("sqrt", [operand])
        return {"+": operand, "-": Unary("-", operand)}.get(operator, Unary("not", operand))

    def power(self, base: Expression, exponent: Expression) -> Expression:
        return Binary("^", base, exponent)

    def fixed_power(self, base: Expression, word: str) -> Expression:
        return Binary("^", base, create_integer(2 if word.lower() in ("squared", "²") else 3))

    def binary(self, left: Expression, operator: str, right: Expression) -> Expression:
        return Binary(get_operator(operator), left, right)

    def offset(self, amount: str, comparative: str, base: Expression) -> Expression:
        """As an assigned value, `2 less than n` is a difference and not a comparison."""
        operand = self.variable(amount) if amount.isalpha() else self.number(amount)
        return Binary("-" if _get_direction(comparative) == "<" else "+", base, operand)

    def implicit_product(self, factor: str, operand: Expression) -> Expression:
        return Binary("*", self.number(factor), operand)

    def floor_product(self, quotient: Expression, operand: Expression) -> Expression:
        return Binary("*", self.floor(quotient), operand)

    def percentage(self, rate: Expression, whole: Expression) -> Expression:
        return Binary("/", Binary("*", rate, whole), Constant("100.0", REAL))

    def ternary(self, condition: Expression, *values: Expression) -> Expression:
        return Conditional(condition, *values)

    def conditional(
        self, value: Expression, condition: Expression, other: Expression
    ) -> Expression:
        return Conditional(condition, value, other)

    def logical_not(self, operand: Expression) -> Expression:
        return Unary("not", operand)

    def logical(self, left: Expression, word: str, right: Expression) -> Expression:
        """`a = 1 or 2` compares `a` with both values, and `a != 1 or 2` excludes both."""
        operator, last_test = get_operator(word), left
        while isinstance(last_test, Binary) and last_test.operator in ("and", "or"):
            last_test = last_test.right
        is_literal = isinstance(right, Constant) and right.type != BOOL
        if not (is_literal or get_integer(right)) or not isinstance(last_test, Binary):
            return Binary(operator, left, right)
        if last_test.operator != "!=" and (last_test.operator, operator) != ("==", "or"):
            return Binary(operator, left, right)
        test = Binary(last_test.operator, deepcopy(last_test.left), right)
        operator = "and" if last_test.operator == "!=" else "or"
        if last_test is left or not isinstance(left, Binary):
            return Binary(operator, left, test)
        return Binary(left.operator, left.left, Binary(operator, left.right, test))

    def test(self, subject: Expression, first: Predicate, *rest: Any) -> Expression:
        result = first(subject)
        for word, predicate in batched(rest, 2, strict=True):
            result = Binary(get_operator(word), result, predicate(deepcopy(subject)))
        return result

    def chained_test(self, *parts: Any) -> Expression:
        left, first_operator, middle, second_operator, right = parts
        first = self.binary(left, first_operator, middle)
        return Binary("and", first, self.binary(deepcopy(middle), second_operator, right))

    def plural_test(self, left: Expression, right: Expression, *words: Any) -> Expression:
        negation, predicate = words
        if isinstance(predicate, str):
            return Binary("!=" if negation else "==", left, right)
        predicate = self.predicate(negation, predicate)
        return Binary("and", predicate(left), deepcopy(predicate(right)))

    def predicate(self, negation: str | None, test: Predicate) -> Predicate:
        return (lambda subject: negate(test(subject))) if negation else test

    def equality(self, negation: str | None, right: Expression) -> Predicate:
        return _compare_with("!=" if negation else "==", right)

    def relation(self, operator: str, right: Expression) -> Predicate:
        return _compare_with(get_operator(operator), right)

    def comparative(self, word: str, equal: str | None, right: Expression) -> Predicate:
        return _compare_with(_get_direction(word) + ("=" if equal else ""), right)

    def reversed_comparative(self, equal: str, word: str, right: Expression) -> Predicate:
        return self.comparative(word, equal, right)

    def inclusive_bound(self, right: Expression, word: str) -> Predicate:
        return self.comparative(word, "equal", right)

    def equal_to(self, *parts: Any) -> Predicate:
        return _compare_with("==", parts[-1])

    def one_of(self, *values: Expression) -> Predicate:
        return lambda subject: self.group(
            fold_operands("or", [Binary("==", deepcopy(subject), value) for value in values])
        )

    def none_of(self, *values: Expression) -> Predicate:
        return self.predicate("not", self.one_of(*values))

    def remainder_test(self, remainder: Expression | str, divisor: Expression) -> Predicate:
        expected = create_integer(0) if isinstance(remainder, str) else remainder
        return lambda subject: Binary("==", Binary("mod", subject, divisor), expected)

    def different_from(self, right: Expression) -> Predicate:
        return _compare_with("!=", right)

    def extreme(self, word: str, right: Expression) -> Predicate:
        return _compare_with(">=" if word.lower() == "least" else "<=", right)

    def between(self, low: Expression, high: Expression, bound: str | None) -> Predicate:
        equal = "" if (bound or "").lower() == "exclusive" else "="
        return lambda subject: Binary(
            "and", Binary(f">{equal}", subject, low), Binary(f"<{equal}", deepcopy(subject), high)
        )

    def divisible(self, *parts: Any) -> Predicate:
        return lambda subject: fold_operands(
            "and", [_test_remainder(deepcopy(subject), divisor) for divisor in parts[::2]]
        )

    def divides(self, dividend: Expression) -> Predicate:
        return lambda subject: _test_remainder(dividend, subject)

    def member_of(self, container: Expression) -> Predicate:
        return lambda subject: Call("contains", [container, subject], "phrase")

    def contains(self, item: Expression) -> Predicate:
        return lambda subject: Call("contains", [subject, item], "phrase")

    def adjective(self, word: str, _noun: str | None = None) -> Predicate:
        word = word.lower()
        if word in _NUMERIC_ADJECTIVES:
            return _compare_with(_NUMERIC_ADJECTIVES[word], create_integer(0))
        if word in ("even", "odd"):
            operator = "==" if word == "even" else "!="
            return lambda subject: _test_remainder(subject, create_integer(2), operator)
        return lambda subject: Call(f"is_{word}", [subject], "phrase")


def is_condition(expression: Expression) -> bool:
    match expression:
        case Binary(operator=operator) | Unary(operator=operator):
            return operator in (*NEGATED_COMPARISONS, "and", "or", "not")
    return False
