"""Fragments of a C++ expression, combined with only the parentheses that they need."""

from typing import NamedTuple

from unstuck.translation.parsing import syntax_tree as tree

TERNARY, OR, AND, BITWISE, COMPARISON, SHIFT, SUM, PRODUCT, UNARY, POSTFIX = range(10)
"""C++ precedence levels, lowest first."""
_PRECEDENCE = {"||": OR, "&&": AND, "&": BITWISE, "+": SUM, "-": SUM}
_PRECEDENCE |= dict.fromkeys("*/%", PRODUCT) | dict.fromkeys(tree.NEGATED_COMPARISONS, COMPARISON)


class Code(NamedTuple):
    text: str
    precedence: int = POSTFIX

    def parenthesize(self, minimum: int) -> str:
        return self.text if self.precedence >= minimum else f"({self.text})"


class UntranslatableError(Exception):
    """A step has no C++. The arguments are the key and the slots of its message."""

    def __init__(self, key: str, **slots: object) -> None:
        self.key, self.slots = key, slots


def combine_operands(left: Code, operator: str, right: Code) -> Code:
    precedence = _PRECEDENCE[operator]
    # Compilers warn about `a && b || c` and `a < b == c` without parentheses.
    is_logical_mix = operator == "||" and AND in (left.precedence, right.precedence)
    left_minimum = precedence + (precedence == COMPARISON)
    if is_logical_mix and left.precedence == AND:
        left_minimum = BITWISE
    right_minimum = BITWISE if is_logical_mix else precedence + 1
    text = f"{left.parenthesize(left_minimum)} {operator} {right.parenthesize(right_minimum)}"
    return Code(text, precedence)


def create_call(function: str, *arguments: Code) -> Code:
    return Code(f"{function}({', '.join(argument.text for argument in arguments)})")
