"""Statements that share a line, are broken across lines, or contain a common typo."""

from collections.abc import Iterator
from itertools import pairwise

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.python.line_syntax import is_code
from unstuck.rules.common.tokens import (
    get_nearby_indices,
    is_identifier_or_number,
    replace_space_before,
)
from unstuck.rules.proposal import AMBIGUOUS, CERTAIN, DECISIVE, NO_FLAGS, Proposal
from unstuck.rules.python.line_patterns import LinePattern, register_line_patterns
from unstuck.rules.python.rows import get_error_tokens
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import CLOSING_BRACKET, INDENT, NAME, NUMBER, STRING
from unstuck.text.edits import Edit, create_insertion

BUILTIN_METHODS = frozenset([*dir(str), *dir(list), *dir(dict), *dir(set)])
_ASSIGNMENT_OPERATORS = ("=", "+=", "-=", "*=", "/=")
_INFIX_OPERATORS = frozenset([*"+-*/%.,=|&", "and", "or", "==", "in"])
_VALUE_ENDS = (*CLOSING_BRACKET.values(), "True", "False", "None")
_CONDITION_START = r"^\s*(?:if|elif|while)\b.*?(?<![=<>!])"
_MAX_ROW_TOKENS, _MAX_TITLE_TOKENS = 120, 3

register_line_patterns(
    LinePattern("return-in-lambda", r"\blambda\b[^:]*: *(return +)", [""], flags=DECISIVE),
    LinePattern("misspelt-operator", r"^\s*[\w.\[\]]+ *[-+*/]( +)=(?!=)", [""], flags=DECISIVE),
    LinePattern(
        "misspelt-operator", r"[\w)\]] *(?:\*( +)\*|/( +)/) *[\w(]", ["", ""], flags=DECISIVE
    ),
    LinePattern("else-with-brackets", r"^\s*else( *\( *\)) *:", [""], flags=DECISIVE),
    LinePattern("misspelt-operator", r"[\w)\]] *\*\*(\*) *[\w(]", [""], flags=DECISIVE),
    LinePattern("misspelt-operator", r"^\s*[\w.\[\]]+ *(=)[-+]=", [""], flags=DECISIVE),
    LinePattern("misspelt-operator", r"^\s*[\w.\[\]]+ *[-+*/]=(=)(?!=)", [""], flags=DECISIVE),
    LinePattern("misspelt-operator", rf"{_CONDITION_START}[\w)\]] (!) ", ["!="], flags=DECISIVE),
    LinePattern("reversed-not-in", rf"{_CONDITION_START} (in +not) ", ["not in"], flags=DECISIVE),
    LinePattern("repeated-if", rf"{_CONDITION_START}\b(?:and|or) +(if +)", [""], flags=DECISIVE),
    LinePattern("early-colon", rf"{_CONDITION_START}(:) *(?:and|or)\b.*:", [""], flags=DECISIVE),
    LinePattern("missing-with", r"^\s*()open\(.*\) +as +\w+ *:", ["with "], flags=DECISIVE),
    LinePattern("broken-shebang", r"\A()!/", ["#"], flags=DECISIVE),
    LinePattern("return-with-equals", r"^\s+return( *= *)(?!=)", [" "], flags=DECISIVE),
    LinePattern("import-for-input", r"[=(] *(import) *\(", ["input"], flags=DECISIVE),
    LinePattern("misspelt-conversion", r"[=(] *(in) *\(", ["int"], flags=DECISIVE),
    LinePattern("missing-row-index", r"[\w\]]\[ *(), *[\w:-]", [":"], flags=DECISIVE),
    LinePattern(
        "swapped-marks", r"\.(?:upper|lower)\(() *[=!]= *[^()]+(\))", [")", ""], flags=DECISIVE
    ),
    LinePattern(
        "misspelt-operator",
        rf"{_CONDITION_START}(?:(=+>|>==)|(=+<|<==)|(?<=[\w)\]] )(1=))(?![=<>])",
        [">=", "<=", "!="],
        flags=DECISIVE,
    ),
    LinePattern("foreign-keyword", r"\bfor .+ in .+ (where) ", ["if"], flags=DECISIVE),
    LinePattern(
        "empty-index-target",
        r"^\s*\w[^=]*?(\[\] *= *)\S.*?()\s*$",
        [".append(", ")"],
        flags=NO_FLAGS,
    ),
    LinePattern("repeated-with", r"^\s*with\b.*, *(with +)", [""], flags=DECISIVE),
    LinePattern("method-name", r"^\s*def( ?_{1,2}init_{1,2}) *\(", [" __init__"], flags=DECISIVE),
    priority=700,
    fixtures=[
        Fixture("f = lambda: return 1", "f = lambda: 1"),
        Fixture("n - = 1", "n -= 1"),
        Fixture("if a: or b: f()", "if a or b: f()"),
        Fixture("open(a) as b: f()", "with open(a) as b: f()"),
        Fixture("if n ==> 1: f()", "if n >= 1: f()"),
        Fixture("if n 1= 0: f()", "if n != 0: f()"),
        Fixture('if s.upper(== "Y"): f()', 'if s.upper()== "Y": f()'),
    ],
)


@register_rule(
    "joined-lines",
    languages=[PYTHON],
    priority=100,
    fixtures=[Fixture("x = 1 y = 2", "x = 1\ny = 2"), Fixture("up(4) left(9)", "up(4)\nleft(9)")],
)
def split_statements(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Split a row of complete statements, even where a `.` or an operator would also compile."""
    span, keywords = get_nearby_indices(snapshot, error), snapshot.language.keywords
    if not 0 < len(span) <= _MAX_ROW_TOKENS or snapshot.token_texts[span.start] in keywords:
        return
    boundaries = [*_find_boundaries(snapshot, span)]
    parts = [range(*bounds) for bounds in pairwise([span.start, *boundaries, span.stop])]
    if len(parts) < 2 or not all(is_code(snapshot.get_source_text(p.start, p.stop)) for p in parts):
        return
    if all(_is_independent(snapshot, *pair) for pair in pairwise(parts)):
        line_break = _get_line_break(snapshot, span.start)
        edits = [replace_space_before(snapshot, index, line_break) for index in boundaries]
        yield Proposal(edits, "joined-lines", _create_break_title(snapshot, parts[1]), "", DECISIVE)


def _find_boundaries(snapshot: Snapshot, span: range) -> Iterator[int]:
    """Yield the index of each name that directly follows a value, outside all brackets."""
    index = span.start
    while index < span[-1]:
        if snapshot.token_texts[index] in CLOSING_BRACKET:
            index = snapshot.matching_brackets.get(index, span.stop)
            if index >= span[-1]:
                return
        left, right = snapshot.tokens[index : index + 2]
        is_atom = left.kind == STRING or is_identifier_or_number(snapshot, index)
        is_suffix = left.kind == NUMBER and left.end == right.start
        is_name = right.kind == NAME and right.text not in snapshot.language.keywords
        index += 1
        if (is_atom or left.text in _VALUE_ENDS) and is_name and not is_suffix:
            yield index


def _is_independent(snapshot: Snapshot, first: range, second: range) -> bool:
    """Whether `second` cannot be a method call on `first`, or an operand of its last value."""
    texts, tokens = snapshot.token_texts, snapshot.tokens
    name, next_text = texts[second.start : second.start + 2]
    if name == "print" or next_text in _ASSIGNMENT_OPERATORS:
        return True
    is_call = texts[first.start + 1] in ("(", ".") and texts[first[-1]] == ")"
    if not is_call or texts[first.start] == "super":
        return False
    is_known = snapshot.symbols[second.start] != UNDECLARED_SYMBOL or name == texts[first.start]
    if next_text == ".":
        return is_known
    if name in BUILTIN_METHODS or texts[first.start + 1] == ".":
        return snapshot.symbols[second.start] == "FUNCTION"
    is_spaced = tokens[first[-1]].end < tokens[second.start].start
    return is_known or is_spaced or ("import", "*") in pairwise(texts)


@register_rule(
    "joined-lines",
    languages=[PYTHON],
    priority=214,
    fixtures=[Fixture("global n = 1", "global n\nn = 1")],
)
def split_global_assignment(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    span, texts = get_error_tokens(snapshot, error)
    match texts:
        case ["global" | "nonlocal", name, operator, *_] if operator in _ASSIGNMENT_OPERATORS:
            new_text = _get_line_break(snapshot, span.start) + name
            edit = create_insertion(snapshot.tokens[span[1]].end, new_text)
            title = Title("value-on-own-line", name=name)
            yield Proposal([edit], "joined-lines", title, "global", CERTAIN)


@register_rule(
    *("broken-line", "joined-lines"),
    languages=[PYTHON],
    priority=800,
    fixtures=[
        Fixture("x = 1 +\n  2", "x = 1 + \\\n  2"),
        Fixture("import os f()", "import os\nf()"),
    ],
)
def fix_line_breaks(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Continue a line that breaks next to an operator, or break the line at `error`."""
    texts, tokens, span = snapshot.token_texts, snapshot.tokens, get_nearby_indices(snapshot, error)
    error_index = snapshot.get_token_index(error.start)
    for index in (index for index in (span.start - 1, span.stop) if 0 < index < len(texts) - 1):
        has_comment = "#" in snapshot.text[tokens[index].start : tokens[index].end]
        if has_comment or _INFIX_OPERATORS.isdisjoint([texts[index - 1], texts[index + 1]]):
            continue
        next_row = snapshot.get_row_span(snapshot.get_row_index(index + 1))
        next_code = snapshot.get_source_text(next_row.start, next_row.stop)
        # A statement on the next row is not the missing operand, unless it is a call.
        is_statement = texts[index] != INDENT and is_code(next_code)
        if not is_statement or (texts[index + 1] != "print" and texts[index + 2] in ("(", ".")):
            edits, variant = (
                [create_insertion(tokens[index].start, " \\")],
                str(index < error_index),
            )
            flags = AMBIGUOUS if is_statement else NO_FLAGS
            yield Proposal(edits, "broken-line", Title("continue-line"), variant, flags)
    if error_index in span[2:] and tokens[error_index].kind == NAME:  # One word is no statement.
        previous = tokens[error_index - 1]
        start = previous.start if previous.text == ";" else previous.end
        edit = Edit(start, tokens[error_index].start, _get_line_break(snapshot, error_index))
        title = _create_break_title(snapshot, range(error_index, span.stop))
        yield Proposal([edit], "joined-lines", title)


def _get_line_break(snapshot: Snapshot, token_index: int) -> str:
    return "\n" + snapshot.get_indentation(snapshot.get_row_index(token_index))


def _create_break_title(snapshot: Snapshot, statement: range) -> Title:
    span = statement[:_MAX_TITLE_TOKENS]
    return Title("break-at", code=snapshot.get_source_text(span.start, span.stop))
