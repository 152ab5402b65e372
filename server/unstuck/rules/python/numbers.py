"""Numbers written with a decimal comma or with thousands separators."""

from collections.abc import Iterator

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, Proposal
from unstuck.rules.python.line_patterns import find_line_matches
from unstuck.rules.python.rows import is_condition_row
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.syntax.tokens import NAME, NUMBER
from unstuck.text.edits import Edit

_UNARY_FUNCTIONS = frozenset("float int abs sqrt sin cos tan radians exp".split())
_GROUPED_DIGITS = r"[=<>*/+-] *([1-9]\d{0,2}(?:,\d{3})+)(?![\d,])"
_DOTTED_DIGITS = r"(?<![\w.])[1-9]\d{0,2}(?:(?:\.\d{3}){2}|\.\d{3}(?:\.000){2,})(?![\w.])"
"""Four groups may be an IP address, unless they end in zeros."""
_GROUP_DIGITS = 3


@register_rule(
    "written-thousands",
    languages=[PYTHON],
    priority=146,
    fixtures=[Fixture("price = 1,050,000", "price = 1050000")],
)
def remove_thousands_separators(
    snapshot: Snapshot, error: CompilerDiagnostic
) -> Iterator[Proposal]:
    if not (is_condition_row(snapshot, error) or find_line_matches(snapshot, error, r"\d,0+[1-9]")):
        return  # Elsewhere, `1,500` is a valid tuple.
    edits = [
        Edit(*match.span(1), match[1].replace(",", ""))
        for match in find_line_matches(snapshot, error, _GROUPED_DIGITS)
        if find_enclosing_bracket(snapshot, snapshot.get_token_index(match.start(1))) is None
    ]
    # `1,050` is also 1.05 with a decimal comma; `1,000` and `1,050,000` are not.
    is_ambiguous = all(len(e.text) <= 2 * _GROUP_DIGITS and e.text[-2:] != "00" for e in edits)
    flags = DECISIVE | AMBIGUOUS if is_ambiguous else DECISIVE
    yield Proposal(edits, "written-thousands", Title("remove-thousands"), flags=flags)


@register_rule(
    "dotted-thousands",
    languages=[PYTHON],
    priority=121,
    fixtures=[Fixture("people = 1.500.000", "people = 1500000")],
)
def remove_thousands_dots(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    edits = [
        Edit(*match.span(), match[0].replace(".", ""))
        for match in find_line_matches(snapshot, error, _DOTTED_DIGITS)
    ]
    yield Proposal(edits, "dotted-thousands", flags=DECISIVE)


@register_rule(
    "decimal-comma",
    languages=[PYTHON],
    priority=150,
    fixtures=[Fixture("x = 6371,01", "x = 6371.01"), Fixture("if x > 2,5: f()", "if x > 2.5: f()")],
)
def replace_decimal_commas(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Outside a condition, `2,5` is a valid tuple, so only a leading zero makes it an error."""
    span, texts = get_nearby_indices(snapshot, error), snapshot.token_texts
    commas = find_decimal_commas(snapshot, span)
    invalid = {
        index
        for index in commas
        if (texts[index + 1][0] == "0" and texts[index + 1].strip("0"))
        or (is_condition_row(snapshot, error) and find_enclosing_bracket(snapshot, index) is None)
    }
    if not invalid:
        return
    may_be_thousands = any(
        len(texts[index - 1]) <= len(texts[index + 1]) == _GROUP_DIGITS and texts[index - 1] != "0"
        for index in invalid
    )
    in_single_value = {index for index in commas if _is_in_single_value(snapshot, index, span)}
    edits = [replace_token(snapshot, index, ".") for index in sorted(invalid | in_single_value)]
    flags = DECISIVE | AMBIGUOUS if may_be_thousands else DECISIVE
    if not invalid <= in_single_value:
        flags = AMBIGUOUS
    yield Proposal(edits, "decimal-comma", Title("decimal-point"), flags=flags)


def find_decimal_commas(snapshot: Snapshot, span: range) -> list[int]:
    """Return the index of each `,` that touches two integers and is not in a list of numbers."""
    tokens, texts = snapshot.tokens, snapshot.token_texts
    return [
        index
        for index in span[1:-1]
        if texts[index] == ","
        and texts[index - 1].isdecimal()
        and texts[index + 1].isdecimal()
        and tokens[index - 1].end + 1 == tokens[index + 1].start
        and (texts[index - 1] == "0" or texts[index - 1][0] != "0")
        and not (texts[index - 2] == "," and tokens[index - 3].kind == NUMBER)
        and not (texts[index + 2] == "," and tokens[index + 3].kind == NUMBER)
    ]


def _is_in_single_value(snapshot: Snapshot, comma: int, span: range) -> bool:
    """Whether the code around `comma` expects one value, and not a list of them."""
    texts, opener = snapshot.token_texts, find_enclosing_bracket(snapshot, comma)
    if opener is None:
        prefix = texts[span.start : comma]
        return "=" not in prefix or "," not in prefix[: prefix.index("=")]
    callee = snapshot.tokens[opener - 1]
    if texts[opener] != "(":
        return False
    if callee.kind == NAME and callee.text not in snapshot.language.keywords:
        is_operand = texts[comma - 1] == "0" and texts[comma - 2] in ("+", "-", "*", "/")
        return callee.text in _UNARY_FUNCTIONS or is_operand
    return bool({texts[comma - 2], texts[comma + 2], callee.text} & {*"+-*/<>", "**", "<=", ">="})
