"""Block headers, such as `def` and `if` lines, in which a part is missing or misplaced."""

from collections.abc import Iterator
from itertools import pairwise

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.common.tokens import (
    COMPARISONS,
    ends_operand,
    find_operand_start,
    get_nearby_indices,
    is_identifier_or_number,
)
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, INVENTED, NO_FLAGS, Proposal
from unstuck.rules.python.line_patterns import LinePattern, register_line_patterns
from unstuck.rules.python.rows import get_error_tokens, get_row_at, get_width, is_condition_row
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import find_block_end, replace_tokens
from unstuck.text.edits import Edit, create_insertion

_HEADER_KEYWORD = r"^\s*(?:if|elif|else|for|while|def|class|try|except|finally|with)\b"

register_line_patterns(
    LinePattern("missing-parameters", r"^\s*def\s+\w+()\s*:", ["()"]),
    LinePattern("missing-parameters", r"^\s*def\s+\w+()\s*$", ["():"]),
    LinePattern(
        "missing-parameters",
        r"^\s*def\s+\w+(\s+)\w[\w, ]*():",
        ["(", ")"],
        Title("bracket-parameters"),
    ),
    LinePattern(
        "missing-keyword", r"^\s*()[a-z_]\w*\s*\([\w\s,=*]*\)\s*:\s*$", ["def "], flags=NO_FLAGS
    ),
    LinePattern(
        "missing-keyword",
        r"^\s*()[A-Z]\w*\s*(?:\([\w\s,.]*\))?\s*:\s*$",
        ["class "],
        flags=NO_FLAGS,
    ),
    LinePattern(
        "else-with-condition",
        r"^\s*else(?!\s*\(\s*\))(\s*[^:\s][^:]{0,60}):",
        [""],
        Title("remove-else-condition"),
        AMBIGUOUS,
    ),
    LinePattern(
        "missing-colon", rf"{_HEADER_KEYWORD}.*?[^\s:;,\\](\s*;|)\s*$", [":"], flags=NO_FLAGS
    ),
    LinePattern(
        "assignment-in-condition",
        r"(?<![=!<>+\-*/%:])=()(?!=)(?=.*:\s*$)",
        ["="],
        Title("compare"),
        NO_FLAGS,
    ),
    LinePattern(  # In `return total = 0`, the learner may want the value instead.
        "assignment-in-condition",
        r"^\s*(?:return|assert) +(?![\w.]* *=)(?:[^=()]|\([^=()]*\))*(?<![!<>+\-*/%:])=()(?!=)",
        ["="],
        Title("compare"),
        DECISIVE,
    ),
    LinePattern(
        "missing-name",
        r"^\s*def( *)\(.*\) *:",
        [" function"],
        Title("name-function"),
        DECISIVE | INVENTED,
    ),
    LinePattern(
        "quoted-parameter",
        r"""^\s*def +\w+ *\((["'])[^"']+(["'])\) *:""",
        ["", ""],
        Title("remove-quotes"),
        DECISIVE | AMBIGUOUS,
    ),
    LinePattern(
        "attribute-as-parameter",
        r"^\s*def +\w+ *\( *self *,(?:.*,)? *(self\.)\w+ *[,)]",
        [""],
        flags=DECISIVE,
    ),
    LinePattern(
        "equals-after-header", r"^\s*def +\w+ *\([\w, ]*\)( *= *)\S", [": return "], flags=DECISIVE
    ),
    LinePattern(
        "missing-keyword",
        r"^\s*()[A-Z][a-z]\w* *\((?:\w+\.)*[A-Z][a-z]\w*\) *:\s*$",
        ["class "],
        flags=DECISIVE,
    ),
    LinePattern(
        "def-for-class",
        r"^\s*(def) +[A-Z]\w* *\((?:\w+\.)+[A-Z]\w*\) *:",
        ["class"],
        flags=DECISIVE,
    ),
    priority=770,
    fixtures=[Fixture("def f: g()", "def f(): g()"), Fixture("if x\n  f()", "if x:\n  f()")],
)


@register_rule(
    "missing-self",
    languages=[PYTHON],
    priority=775,
    fixtures=[Fixture("class A:\n def f:\n  self.g()", "class A:\n def f(self):\n  self.g()")],
)
def fix_missing_self(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, span = snapshot.token_texts, get_nearby_indices(snapshot, error)
    if len(span) < 3 or texts[span.start] != "def" or texts[span.start + 2] != ":":
        return
    row = snapshot.get_row_index(span.start)
    body_stop = snapshot.break_indices[find_block_end(snapshot, row, get_width(snapshot, row) + 1)]
    if get_width(snapshot, row) and "self" in texts[span.stop : body_stop]:
        edit = create_insertion(snapshot.tokens[span.start + 1].end, "(self)")
        yield Proposal([edit], "missing-self", variant="(self)", flags=DECISIVE)


@register_rule(
    "def-in-call",
    languages=[PYTHON],
    priority=776,
    fixtures=[Fixture("def f(n): g()\ndef f(3)", "def f(n): g()\nf(3)")],
)
def remove_def_from_call(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A second `def` of a function, with neither a colon nor a body, is a call."""
    span, texts = get_error_tokens(snapshot, error)
    if texts[:1] != ["def"] or texts[-1] != ")":
        return
    row = snapshot.get_row_index(span.start)
    is_defined = ("def", texts[1]) in pairwise(snapshot.token_texts[: span.start])
    if is_defined and get_width(snapshot, row + 1) <= get_width(snapshot, row):
        edit = replace_tokens(snapshot, span.start, span.start + 1)
        yield Proposal([edit], "def-in-call", flags=DECISIVE)


@register_rule(
    "else-with-condition",
    languages=[PYTHON],
    priority=780,
    fixtures=[Fixture("if x: f()\nelse: x > 9\n  g()", "if x: f()\nelif x > 9:\n  g()")],
)
def fix_condition_after_else(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Python parses the condition as the body, so it may report the indented row below."""
    row = get_row_at(snapshot, error.start) - (error.code == DiagnosticCode.UNEXPECTED_INDENT)
    if row < 0 or get_width(snapshot, row + 1) <= get_width(snapshot, row):
        return
    span, tokens = snapshot.get_row_span(row), snapshot.tokens
    texts = snapshot.token_texts[span.start : span.stop]
    has_colon = texts[-1] == ":"
    condition = texts[2 : len(texts) - has_colon]
    if texts[:2] != ["else", ":"] or COMPARISONS.isdisjoint(condition[1:]) or texts[2] == "if":
        return
    if not any(t in (":", "print", "return") or t[-1] == "=" for t in {*condition} - COMPARISONS):
        edits = [Edit(tokens[span.start].start, tokens[span.start + 2].start, "elif ")]
        edits += [] if has_colon else [create_insertion(tokens[span[-1]].end, ":")]
        yield Proposal(edits, "else-with-condition", Title("test-with-elif"), "late", DECISIVE)


@register_rule(
    "missing-operand",
    languages=[PYTHON],
    priority=790,
    fixtures=[Fixture("if x < 5: f()\nelif < 9: g()", "if x < 5: f()\nelif x < 9: g()")],
)
def fix_elif_without_operand(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, span = snapshot.token_texts, get_nearby_indices(snapshot, error)
    if not span or texts[span.start] != "elif" or texts[span.start + 1] not in COMPARISONS:
        return
    row = snapshot.get_row_index(span.start)
    headers = (
        r for r in reversed(range(row)) if get_width(snapshot, r) <= get_width(snapshot, row)
    )
    header = snapshot.get_row_span(next(headers, row))
    comparison = next((index for index in header if texts[index] in COMPARISONS), None)
    if comparison is None or texts[header.start] not in ("if", "elif"):
        return
    if find_operand_start(snapshot, comparison) == header.start + 1:
        operand = snapshot.get_source_text(header.start + 1, comparison)
        edit = replace_tokens(snapshot, span.start + 1, span.start + 1, [operand])
        yield Proposal([edit], "missing-operand", variant="elif", flags=DECISIVE)


@register_rule(
    "missing-connective",
    languages=[PYTHON],
    priority=795,
    fixtures=[Fixture("if a and b > 0 c > 0: f()", "if a and b > 0 and c > 0: f()")],
)
def join_comparisons(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Insert `and` or `or` between two adjacent comparisons, starting with the row's own."""
    span, texts = get_error_tokens(snapshot, error)
    if not is_condition_row(snapshot, error):
        return
    gaps = [
        index
        for index, (left, right) in zip(span[1:], pairwise(texts), strict=True)
        if ends_operand(snapshot, index - 1)
        and (is_identifier_or_number(snapshot, index) or (left, right) == (")", "("))
        and snapshot.tokens[index - 1].end < snapshot.tokens[index].start
    ]
    bounds = sorted(
        [span.start, *gaps, *(i for i in span if snapshot.token_texts[i] in ("and", "or"))]
    )
    parts = (snapshot.token_texts[start:stop] for start, stop in pairwise([*bounds, span.stop]))
    has_comparison = dict(
        zip(bounds, (not COMPARISONS.isdisjoint(part) for part in parts), strict=True)
    )
    if all(
        has_comparison[start] and has_comparison[gap]
        for start, gap in pairwise(bounds)
        if gap in gaps
    ):
        for operator in sorted(["and", "or"], key=lambda operator: operator not in texts):
            edits = [replace_tokens(snapshot, gap, gap, [operator]) for gap in gaps]
            yield Proposal(edits, "missing-connective", flags=DECISIVE | AMBIGUOUS)
