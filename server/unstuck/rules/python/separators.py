"""Two adjacent operands, where the context shows which symbol is missing between them."""

import sys
from collections.abc import Iterator
from itertools import pairwise

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.rules.common.tokens import ends_operand, is_identifier_or_number
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, Proposal
from unstuck.rules.python.plausibility import MAX_ROW_TOKENS, parse_edits
from unstuck.rules.python.rows import get_error_tokens
from unstuck.rules.python.signatures import COMMON_KEYWORD_ARGUMENTS, METHOD_SIGNATURES
from unstuck.rules.python.statements import BUILTIN_METHODS
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket, split_bracket_items
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_tokens
from unstuck.syntax.tokens import NAME, NUMBER, STRING

_BINARY_FUNCTIONS = frozenset("round max min randint pow".split())
"""Functions whose usual call has two arguments."""


@register_rule(
    *("missing-separator", "missing-keyword"),
    languages=[PYTHON],
    priority=845,
    fixtures=[
        Fixture("for k v in d: f(k, v)", "for k, v in d: f(k, v)"),
        Fixture('f.write(str(1) "a")', 'f.write(str(1) + "a")'),
        Fixture("f(key=lambda p p[1])", "f(key=lambda p: p[1])"),
    ],
)
def insert_separator(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    span, _ = get_error_tokens(snapshot, error)
    gaps = [index for index in span[1:] if _is_gap(snapshot, index)]
    if len(gaps) != 1 or len(span) > MAX_ROW_TOKENS:
        return
    gap = gaps[0]
    separator = _find_required_separator(snapshot, span, gap)
    separators = [separator] if separator else _find_plausible_separators(snapshot, span, gap)
    flags = DECISIVE | AMBIGUOUS if len(separators) > 1 else DECISIVE
    for separator in separators:
        edit = replace_tokens(snapshot, gap, gap, [separator])
        rule = "missing-keyword" if separator.isalpha() else "missing-separator"
        yield Proposal([edit], rule, flags=flags)


def _is_gap(snapshot: Snapshot, index: int) -> bool:
    """Whether an operand starts at token `index`, right after another. Strings may be adjacent."""
    left, right = snapshot.tokens[index - 1 : index + 1]
    if left.text == "not":
        return ends_operand(snapshot, index - 2) and is_identifier_or_number(snapshot, index)
    starts_operand = is_identifier_or_number(snapshot, index) or right.kind == STRING != left.kind
    is_suffix = left.kind == NUMBER and left.end == right.start
    return starts_operand and ends_operand(snapshot, index - 1) and not is_suffix


def _find_required_separator(snapshot: Snapshot, span: range, gap: int) -> str:
    """Return the only punctuation or keyword that fits before token `gap`, or ""."""
    texts, opener = snapshot.token_texts, find_enclosing_bracket(snapshot, gap)
    before, after = texts[span.start : gap], texts[gap : span.stop]
    is_in_signature = opener is not None and texts[opener - 2] == "def"
    # The words of a name such as `first name` are not used separately elsewhere.
    are_names = _is_used_alone(snapshot, gap - 1) and _is_used_alone(snapshot, gap)
    match before, after:
        case [*_, left], _ if is_in_signature:
            return "," if are_names or left == "self" else ""
        case [*_, "not"], _:
            return "in"
        case [*_, "for", _], _ if "in" not in after:
            return "in"
        case [*_, "for", _], [_, "in", *_]:
            return "," if are_names else ""
        case _, [_, "in", *_] if "[" in before and {"for", "if"}.isdisjoint(before + after):
            return "for"
        case ["with", *_, ")"], [_, ":"]:
            return "as"
        case ["from", module], [_] if module in sys.stdlib_module_names:
            return "import"
        case ["from", _, "import", *_], _ if are_names:
            return ","
        case ["import", _], [module, *_] if module in sys.stdlib_module_names:
            return ","
        case [*_, "lambda", _], _ if ":" not in after:
            return ":"
        case _, [name, "(", *_] if name in METHOD_SIGNATURES and name not in snapshot.declarations:
            return "."
        case ["super", *_, ")"], _:
            return "."
        case [*_, "self"], _ if before[-2:-1] not in (["("], [","]):
            return "."
        case _, [name, "=", *_] if name in COMMON_KEYWORD_ARGUMENTS and opener is not None:
            return ","
        case ["print", *_, ",", "end" | "sep"], _ if snapshot.tokens[gap].kind == STRING:
            return "="
        case [_], [_, "=", *value] if are_names and {"split", ","} & {*value}:
            return ","
        case [_], _ if "=" not in after and _is_new_variable(snapshot, span):
            return "="
    return ""


def _is_used_alone(snapshot: Snapshot, name_index: int) -> bool:
    """Whether the token is a name that also occurs with no operand next to it."""
    name = snapshot.tokens[name_index]
    return name.kind == NAME and any(
        text == name.text and not _is_gap(snapshot, index) and not _is_gap(snapshot, index + 1)
        for index, text in enumerate(snapshot.token_texts)
    )


def _is_new_variable(snapshot: Snapshot, span: range) -> bool:
    """Whether the row `span` starts with an undefined name that only later rows read."""
    texts, name = snapshot.token_texts, snapshot.token_texts[span.start]
    is_first_use = texts.index(name) == span.start
    is_called = (name, "(") in pairwise(texts)
    is_undefined = snapshot.symbols[span.start] == UNDECLARED_SYMBOL
    return is_first_use and is_undefined and not is_called and _is_used_alone(snapshot, span.start)


def _find_plausible_separators(snapshot: Snapshot, span: range, gap: int) -> list[str]:
    """Return the separators that suit the operands' types and the call, or none if most do."""
    texts, opener = snapshot.token_texts, find_enclosing_bracket(snapshot, gap)
    operands = snapshot.symbols[gap - 1 : gap + 1]
    if opener is None or UNDECLARED_SYMBOL in operands or texts[span.start] == "def":
        return []
    is_field = operands[0] == "FIELD" and texts[gap - 1] not in BUILTIN_METHODS
    if snapshot.tokens[gap - 1].kind == NAME and operands[0] != "VARIABLE" and not is_field:
        return []  # A function that lacks its parentheses.
    edits = {replace_tokens(snapshot, gap, gap, [text]): text for text in ",+*"}
    parsed = parse_edits(snapshot, snapshot.get_row_index(gap), edits)
    plausible = [edits[item.edit] for item in parsed if not item.anomaly_count]
    has_one_item = len(split_bracket_items(snapshot, opener)) == 1
    # `range(0 n)` lacks a comma, but `range(n 1)` may lack an operator.
    is_range = texts[opener - 1] == "range" and snapshot.tokens[gap - 1].kind == NUMBER
    if has_one_item and (is_range or texts[opener - 1] in _BINARY_FUNCTIONS):
        return [","] if "," in plausible else []
    is_symbol = snapshot.tokens[gap - 1].kind == STRING and texts[gap - 1][1:-1] in (*"*#-= ",)
    if is_symbol and plausible == [",", "*"]:
        return ["*", ","]
    is_call = texts[opener] == "(" and ends_operand(snapshot, opener - 1)
    is_only_fit = plausible in (["+"], [","]) and snapshot.tokens[gap].kind != NUMBER
    return plausible if is_only_fit and is_call else []
