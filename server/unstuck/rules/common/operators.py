"""Operators and operands written as in algebra or in speech."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.common.tokens import (
    ARITHMETIC,
    COMPARISONS,
    find_operand_start,
    get_nearby_indices,
    is_identifier_or_number,
    is_tightly_bound,
    replace_span,
)
from unstuck.rules.proposal import AMBIGUOUS, CERTAIN, DECISIVE, LOSSLESS, NO_FLAGS, Proposal
from unstuck.rules.registry import PYTHON, C, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_tokens
from unstuck.syntax.tokens import NAME, NUMBER, STRING, Token
from unstuck.text.edits import compute_edit, create_insertion

_LOGICAL_OPERATORS = ("&&", "||", "and", "or")
_OPERATOR_BY_TOKEN_PAIR = {
    **{"=<": "<=", "=>": ">=", "=!": "!=", "===": "==", "!==": "!="},
    **{operator: operator for operator in ("<=", ">=", "!=", "==", "+=", "-=")},
}
"""The second group applies where a space splits the operator into two tokens."""
_ASSIGNMENT_CODES = (DiagnosticCode.INVALID_ASSIGNMENT_TARGET, DiagnosticCode.READ_ONLY_ASSIGNMENT)


@register_rule(
    "implied-product",
    languages=[PYTHON, C],
    priority=300,
    fixtures=[
        Fixture("y = 1 + x / 2pi", "y = 1 + x / (2 * pi)"),
        Fixture(
            "int f(int a, int c) { return 4ac; }", "int f(int a, int c) { return 4 * a * c; }", C
        ),
    ],
)
def fix_implied_products(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Insert `*` after a coefficient. As in algebra, the product stays one operand."""
    tokens = snapshot.tokens
    operator = " * " if snapshot.uses_spaces else "*"
    for index in get_nearby_indices(snapshot, error)[:-1]:
        number, factor = tokens[index : index + 2]
        if number.kind != NUMBER or number.end != factor.start:
            continue
        needs_parentheses = is_tightly_bound(snapshot, index)
        is_group = factor.text == "(" and needs_parentheses
        if not (factors := ["("] if is_group else split_factors(snapshot, factor)):
            continue
        edits = [compute_edit(factor.text, operator + operator.join(factors), factor.start)]
        flags = DECISIVE if needs_parentheses else NO_FLAGS
        if needs_parentheses:
            end = tokens[_find_power_stop(snapshot, index + (1 if is_group else 2)) - 1].end
            edits = [create_insertion(number.start, "("), *edits, create_insertion(end, ")")]
        # `1/2m` is also half of `m`, `0y` is no product, and `5.d` has a stray dot.
        is_fraction = tokens[index - 1].text == "/" and tokens[index - 2].kind == NUMBER
        if is_fraction or number.text == "0" or number.text.endswith("."):
            flags |= AMBIGUOUS
        yield Proposal(edits, "implied-product", flags=flags)


def split_factors(snapshot: Snapshot, token: Token) -> list[str]:
    """Return the declared names that `token` consists of: itself, its letters, or none."""
    if token.kind != NAME:
        return []
    # `from math import *` defines `pi` without a declaration.
    is_imported = token.text == "pi" and not snapshot.language.is_statically_typed
    if is_imported or snapshot.find_declaration(token.text, token.start):
        return [token.text]
    is_product = all(snapshot.find_declaration(letter, token.start) for letter in token.text)
    return list(token.text) if is_product else []


def _find_power_stop(snapshot: Snapshot, start: int) -> int:
    """Return the index after the brackets, members and exponents that begin at `start`."""
    texts, stop = snapshot.token_texts, start
    while stop < len(texts) - 2:
        if texts[stop] in ("(", "[") and stop in snapshot.matching_brackets:
            stop = snapshot.matching_brackets[stop] + 1
        elif texts[stop] in (".", "->", "**"):
            stop += 1 + (texts[stop + 1] == "-")
            stop += snapshot.tokens[stop].kind in (NAME, NUMBER)
        else:
            break
    return stop


@register_rule(
    "missing-operand",
    languages=[PYTHON, C],
    priority=320,
    fixtures=[Fixture("if x > 0 and < 9: pass", "if x > 0 and x < 9: pass")],
)
def fix_missing_operand(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Repeat the previous left operand, or the counter in `for (i = 0; < 9; i++)`."""
    texts, span = snapshot.token_texts, get_nearby_indices(snapshot, error)
    operands = []
    for index in (index for index in span if texts[index] in COMPARISONS):
        if texts[index - 1] == ";" and "=" in texts[span.start : index]:
            counter = texts[texts.index("=", span.start) - 1]
            yield Proposal([replace_tokens(snapshot, index, index, [counter])], "missing-operand")
        if texts[index - 1] not in _LOGICAL_OPERATORS:
            operands += [_get_left_operand(snapshot, index)] if index > span.start else []
        elif operands:
            is_only_variable = len(set(operands)) == 1 and operands[0][:1].isalpha()
            flags = DECISIVE if is_only_variable else NO_FLAGS
            edit = replace_tokens(snapshot, index, index, operands[-1:])
            yield Proposal([edit], "missing-operand", flags=flags)


def _get_left_operand(snapshot: Snapshot, comparison: int) -> str:
    """Return the code on the left of the token `comparison`, such as `a.x + b` in `a.x + b > 0`."""
    texts, start = snapshot.token_texts, find_operand_start(snapshot, comparison)
    while texts[start - 1] in (*ARITHMETIC, ".", "->"):
        if not is_identifier_or_number(snapshot, start - 2) and texts[start - 2] not in (")", "]"):
            return snapshot.get_source_text(start - 1, comparison)  # A unary operator.
        start = find_operand_start(snapshot, start - 1)
    return snapshot.get_source_text(start, comparison)


@register_rule(
    "reversed-assignment",
    languages=[PYTHON, C],
    priority=330,
    fixtures=[
        Fixture("a + b = total", "total = a + b"),
        Fixture("void f(int n) {\n2 * n = n;\n}", "void f(int n) {\nn = 2 * n;\n}", C),
    ],
)
def fix_reversed_assignment(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, span = snapshot.token_texts, get_nearby_indices(snapshot, error)
    if not span or error.code not in _ASSIGNMENT_CODES:
        return
    target = span.stop - 1 - (texts[span.stop - 1] == ";")
    if target < span.start + 2 or texts[span.start] in snapshot.language.keywords:
        return
    if texts[target - 1] == "=" and snapshot.tokens[target].kind == NAME:
        code = f"{texts[target]} = {snapshot.get_source_text(span.start, target - 1)}"
        edit = replace_span(snapshot, span.start, target + 1, code)
        is_new = snapshot.token_counts[texts[target]] > 1 and texts.index(texts[target]) == target
        # In Python, a literal on the left leaves the name as the only target.
        has_one_target = (
            not snapshot.language.is_statically_typed
            and target == span.start + 2
            and snapshot.tokens[span.start].kind in (NUMBER, STRING)
        )
        flags = DECISIVE if is_new or has_one_target else NO_FLAGS
        yield Proposal([edit], "reversed-assignment", Title("write", code=code), flags=flags)


@register_rule(
    "misspelt-operator",
    languages=[PYTHON, C],
    priority=340,
    fixtures=[
        Fixture("if x => 1: pass", "if x >= 1: pass"),
        Fixture("int n = 1 < = 2;", "int n = 1 <= 2;", C),
    ],
)
def fix_misspelled_operators(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    for index in get_nearby_indices(snapshot, error)[:-1]:
        pair = "".join(snapshot.token_texts[index : index + 2])
        if operator := _OPERATOR_BY_TOKEN_PAIR.get(pair):
            edit = replace_span(snapshot, index, index + 2, operator)
            yield Proposal([edit], "misspelt-operator", flags=CERTAIN | LOSSLESS)
            if pair == "!==":  # One character away from both `!=` and `==`.
                yield Proposal(
                    [edit._replace(text="==")], "misspelt-operator", variant="other", flags=LOSSLESS
                )
