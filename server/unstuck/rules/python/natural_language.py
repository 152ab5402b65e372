"""Notation from English, pseudocode and school mathematics."""

import re
from collections.abc import Iterator

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.common.tokens import (
    COMPARISONS,
    ends_operand,
    replace_span,
)
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, Proposal
from unstuck.rules.python.line_patterns import (
    LinePattern,
    find_line_matches,
    propose_rewrite,
    register_line_patterns,
)
from unstuck.rules.python.rows import get_error_tokens, is_condition_row
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.text.edits import Edit

_BOUND = r"-?\w+(?:\(\w*\))?"
_RANGE_OPERATOR = r" *\.{2,3} *| +(?:to|through) +"
_RANGE = rf"(?P<first>{_BOUND})(?:{_RANGE_OPERATOR})(?P<last>{_BOUND})"
_LOOP_RANGE = (
    rf"(?:^\s*for +\w+(?= *=| +from )|(?= in\b))"
    rf"( *(?:=|from |in\b(?: range )?) *[(\[]?{_RANGE}[)\]]?) *:?\s*$"
)
_LIST_RANGE = rf"= *(\[{_RANGE}\])\s*$"
_DOTTED_RANGE = r"(?<![\w.])(?P<first>\d+)\.{2,3}(?P<last>\d+)(?![\w.])"
_RANGE_ARGUMENT = rf"\b(?:range|randint|randrange) *\( *{_BOUND}({_RANGE_OPERATOR}){_BOUND} *[,)]"
_REPEAT_LOOP = rf"^\s*((?i:repeat|loop) +({_BOUND})(?: +times)?) *:\s*$"
_PHRASE_BY_OPERATOR = {
    ">=": "(?:greater|more|bigger|higher) than or equal to",
    "<=": "(?:less|smaller|lower) than or equal to",
    ">": "(?:greater|more|bigger|higher) than",
    "<": "(?:less|smaller|lower) than",
    "!=": "(?:does )?not equals?(?: to)?|not ?==?",
    "==": "equals|equal to",
}
_PHRASE_GROUPS = "|".join(f"({phrase})" for phrase in _PHRASE_BY_OPERATOR.values())
_VERBAL_COMPARISON = rf"(?<=[\w)\]\"']) +(?:is +)?(?:{_PHRASE_GROUPS})(?: +|(?<==))(?=[\w\"'(-])"
_BETWEEN = r"\b((?P<value>\w+) +(?:is +)?between +(?P<low>-?[\w.]+) +and +(?P<high>-?[\w.]+))"
_CURRENCY = r"((?:\b[A-Z]{1,2})?[$€£] *)(?=\d)|(?<=\d)( *(?:R?\$|[€£]))(?!\w)"
_KEYWORD_BY_CONNECTIVE = {
    **dict.fromkeys(["and", "e", "y", "et", "und"], "and"),
    **dict.fromkeys(["or", "ou", "o", "oder"], "or"),
}
"""English, Portuguese, Spanish, French and German."""
_PERCENTAGE = r"(?:(?<!\*)\*|\w *=) *[\d.]+(%)(?=\s*(?:$|\)|\*(?!\*)))"

register_line_patterns(
    LinePattern("spoken-range", _RANGE_ARGUMENT, [", "], Title("comma-between-ends"), DECISIVE),
    LinePattern(
        "spoken-comparison", r"^\s*(?:if|elif|while) +\w+ +(not) +[\d\"']", ["!="], flags=DECISIVE
    ),
    LinePattern("spoken-membership", r"[\w)\]\"'] +(is +)(?:not +)?in\b", [""], flags=DECISIVE),
    LinePattern("spoken-remainder", r"[\w)\]] +(mod|MOD|modulo) +[\w(]", ["%"], flags=DECISIVE),
    LinePattern("foreign-keyword", r"^\s*([Oo]therwise) *:", ["else"], flags=DECISIVE),
    LinePattern(
        "condition-in-for",
        r"^\s*(for) +\(?\w+ *[<>!]=? *\w[^;]*:\s*$",
        ["while"],
        flags=DECISIVE | AMBIGUOUS,
    ),
    LinePattern(
        "spaced-thousands",
        r"[=<>*/+-] *[1-9]\d{0,2}( )\d{3}(?:( )\d{3})?\b",
        ["", ""],
        flags=DECISIVE | AMBIGUOUS,
    ),
    LinePattern("currency-symbol", _CURRENCY, ["", ""], flags=DECISIVE),
    LinePattern("written-power", r"[\w)](?:(²)|(³))", [" ** 2", " ** 3"], flags=DECISIVE),
    LinePattern("written-percent", _PERCENTAGE, [" / 100"], flags=DECISIVE | AMBIGUOUS),
    priority=140,
    fixtures=[
        Fixture("area = r²", "area = r ** 2"),
        Fixture("tip = 15%", "tip = 15 / 100"),
        Fixture("f(R$ 2.50, 3€)", "f(2.50, 3)"),
    ],
)


@register_rule(
    *("spoken-range", "spoken-repeat"),
    languages=[PYTHON],
    priority=110,
    fixtures=[
        Fixture("for i = 1 to n:\n  f()", "for i in range(1, n + 1):\n  f()"),
        Fixture("repeat 4:\n  f()", "for _ in range(4):\n  f()"),
        Fixture("f(1..5)", "f(range(1, 6))"),
    ],
)
def fix_range_notation(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    for regex, template in ((_LOOP_RANGE, " in {}"), (_LIST_RANGE, "list({})")):
        for match in find_line_matches(snapshot, error, regex):
            # Between two names, `..` is more likely a doubled attribute dot.
            if re.search(r"\b\d| to ", match[1]):
                code = template.format(_format_range(match))
                yield propose_rewrite(match, code, "spoken-range", DECISIVE)
    for match in find_line_matches(snapshot, error, _REPEAT_LOOP):
        yield propose_rewrite(match, f"for _ in range({match[2]})", "spoken-repeat", DECISIVE)
    matches = find_line_matches(snapshot, error, _DOTTED_RANGE)
    edits = [Edit(*match.span(), _format_range(match)) for match in matches]
    yield Proposal(edits, "spoken-range", Title("use-range"), "value")


def _format_range(match: re.Match[str]) -> str:
    """Return the `range` call for the groups `first` and `last`, which are both inclusive."""
    stop = last = match["last"]
    if re.fullmatch("-?[0-9]{1,18}", last):
        stop = str(int(last) + 1)
    elif not last.startswith("len("):
        stop = f"{last} + 1"
    return f"range({match['first']}, {stop})"


@register_rule(
    "spoken-comparison",
    languages=[PYTHON],
    priority=130,
    fixtures=[Fixture("if age is greater than 9: f()", "if age > 9: f()")],
)
def fix_verbal_comparisons(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if is_condition_row(snapshot, error):
        edits = [
            Edit(*match.span(), f" {operator} ")
            for match in find_line_matches(snapshot, error, _VERBAL_COMPARISON)
            for operator, phrase in zip(_PHRASE_BY_OPERATOR, match.groups(), strict=True)
            if phrase
        ]
        yield Proposal(edits, "spoken-comparison", flags=DECISIVE)
        for match in find_line_matches(snapshot, error, _BETWEEN):
            code = f"{match['low']} <= {match['value']} <= {match['high']}"
            yield propose_rewrite(match, code, "spoken-comparison", DECISIVE | AMBIGUOUS)


@register_rule(
    "foreign-connective",
    languages=[PYTHON],
    priority=131,
    fixtures=[
        Fixture("if a < 0 OR a > 9 AND NOT b: f()", "if a < 0 or a > 9 and not b: f()"),
        Fixture("if (a < 0) ou (a > 9): f()", "if (a < 0) or (a > 9): f()"),
    ],
)
def translate_connectives(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Replace each word that follows a comparison and means `and` or `or`."""
    span, texts = get_error_tokens(snapshot, error)
    first = next((index for index, text in enumerate(texts) if text in COMPARISONS), len(texts))
    edits: list[Edit] = []
    for offset, index in enumerate(span[:-1]):
        word = texts[offset].lower()
        keyword = "not" if word == "not" else _KEYWORD_BY_CONNECTIVE.get(word)
        if not keyword or keyword == texts[offset]:
            continue
        precedes_value = texts[offset + 1] == "(" or texts[offset + 1][0].isalnum()
        is_operand = bool(edits) and edits[-1].start == snapshot.tokens[index - 1].start
        is_infix = ends_operand(snapshot, index - 1) and precedes_value and not is_operand
        if word == "not" or (is_infix and (word == keyword or offset > first)):
            edits.append(replace_token(snapshot, index, keyword))
    yield Proposal(edits, "foreign-connective", flags=DECISIVE)


@register_rule(
    "converted-target",
    languages=[PYTHON],
    priority=160,
    fixtures=[Fixture("int(age) = input()", "age = int(input())")],
)
def fix_converted_target(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    span, texts = get_error_tokens(snapshot, error)
    match texts:
        case ["int" | "float" | "str" as type_name, "(", name, ")", "=", "input", "(", *_, ")"]:
            value = snapshot.get_source_text(span[texts.index("=") + 1], span.stop)
            code = f"{name} = {type_name}({value})"
            edit = replace_span(snapshot, span.start, span.stop, code)
            yield Proposal([edit], "converted-target", Title("write", code=code), flags=DECISIVE)
