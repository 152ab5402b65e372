"""Powers written with `^` or `**`, which C and C++ do not have."""

from collections.abc import Iterator
from typing import NamedTuple

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.includes.edits import find_includes, insert_include
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.token_ranges import MEMBER_OPERATORS, find_postfix_start
from unstuck.rules.common.tokens import (
    get_nearby_indices,
    is_identifier_or_number,
    is_tightly_bound,
)
from unstuck.rules.proposal import DECISIVE, LOSSLESS, Proposal
from unstuck.rules.registry import C, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import NAME, NUMBER
from unstuck.text.edits import Edit, create_insertion


class _Power(NamedTuple):
    """The token indices of both operands; the operator is between the two ranges."""

    base: range
    exponent: range


@register_rule(
    "caret-for-power",
    "stars-for-power",
    languages=[C],
    priority=590,
    fixtures=[create_c_fixture("return 1 / 2.5^2;", "return 1 / (2.5 * 2.5);")],
)
def fix_power_operator(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Rewrite every power on the error's row, and preserve the grouping of the expression."""
    tokens = snapshot.tokens
    span = get_nearby_indices(snapshot, error)
    powers = [power for index in span if (power := _parse_power(snapshot, index))]
    if not powers:
        return
    is_caret = tokens[powers[0].base.stop].text == "^"
    rule_id = "caret-for-power" if is_caret else "stars-for-power"
    # `a**b` may be a product with a repeated `*`.
    is_unambiguous = any(
        base.stop <= snapshot.get_token_index(error.start) < exponent.start
        and (tokens[base.stop].text == "^" or tokens[exponent.start].kind == NUMBER)
        for base, exponent in powers
    )
    flags = DECISIVE | LOSSLESS if is_unambiguous else LOSSLESS
    products = [edit for power in powers if (edit := _expand_to_product(snapshot, power))]
    if len(products) == len(powers):
        title = Title("multiply") if is_caret else ""
        yield Proposal(products, rule_id, title, "product", flags)
    edits = []
    for base, exponent in powers:
        edits += [
            create_insertion(tokens[base.start].start, "pow("),
            Edit(tokens[base.stop - 1].end, tokens[exponent.start].start, ", "),
            create_insertion(tokens[exponent.stop - 1].end, ")"),
        ]
    if "math.h" not in find_includes(snapshot, error.start):
        edits.append(insert_include(snapshot, "math.h", error.start))
    title = Title("use-pow") if is_caret else ""
    yield Proposal(sorted(edits), rule_id, title, "pow", flags)


def _parse_power(snapshot: Snapshot, index: int) -> _Power | None:
    texts = snapshot.token_texts
    is_double_star = texts[index] == "*" and snapshot.get_source_text(index, index + 2) == "**"
    if not (texts[index] == "^" or is_double_star) or not _ends_operand(snapshot, index - 1):
        return None
    start = operand = index + 1 + is_double_star
    if is_double_star and snapshot.symbols[start] in ("POINTER", "MATRIX"):
        return None
    operand += texts[operand] in ("+", "-")
    if not (is_identifier_or_number(snapshot, operand) or texts[operand] == "("):
        return None
    stop = snapshot.matching_brackets.get(operand, operand) + 1
    while texts[stop] in ("(", "[", *MEMBER_OPERATORS) and stop + 2 < len(texts):
        stop = snapshot.matching_brackets.get(stop, stop + 1) + 1
    base = find_postfix_start(snapshot, index)
    base -= texts[base - 1] == "*" and not _ends_operand(snapshot, base - 2)
    return _Power(range(base, index), range(start, stop))


def _ends_operand(snapshot: Snapshot, index: int) -> bool:
    is_closer = snapshot.token_texts[index] in (")", "]") and index in snapshot.matching_brackets
    return is_closer or (
        is_identifier_or_number(snapshot, index) and snapshot.symbols[index] != "TYPE"
    )


def _expand_to_product(snapshot: Snapshot, power: _Power) -> Edit | None:
    """Return None unless the exponent is 2 or 3 and the base can be evaluated repeatedly."""
    base, exponent = power
    exponent_text = snapshot.get_source_text(exponent.start, exponent.stop)
    texts, tokens = snapshot.token_texts, snapshot.tokens
    has_call = any(texts[index + 1] == "(" and tokens[index].kind == NAME for index in base[:-1])
    is_nested = any(_parse_power(snapshot, index) for index in base)
    has_side_effect = has_call or {"++", "--", "="} & {texts[index] for index in base}
    if exponent_text not in ("2", "3") or has_side_effect or is_nested:
        return None
    operator = " * " if snapshot.uses_spaces else "*"
    product = operator.join([snapshot.get_source_text(base.start, base.stop)] * int(exponent_text))
    # A `)` ends a cast, as in `1 / (float)r^2`.
    if texts[base.start - 1] in (")", "!", "~") or is_tightly_bound(snapshot, base.start):
        product = f"({product})"
    return Edit(tokens[base.start].start, tokens[exponent.stop - 1].end, product)
