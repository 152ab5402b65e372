"""Syntax from C, Java and JavaScript."""

from collections.abc import Iterator
from itertools import pairwise

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.proposal import AMBIGUOUS, CERTAIN, DECISIVE, NO_FLAGS, Proposal
from unstuck.rules.python.line_patterns import (
    LinePattern,
    find_line_matches,
    propose_rewrite,
    register_line_patterns,
)
from unstuck.rules.python.rows import get_error_tokens, get_first_text, get_width
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import detect_indent_unit, replace_token, replace_tokens
from unstuck.syntax.tokens import LINE_BREAKS
from unstuck.text.edits import Edit, compute_edit, create_insertion

FOREIGN_TYPE = "int|float|double|char|long|bool|boolean|string|String|str|var|let|const|void"
_COMMENT_TEXT = r"(?!\s*\d+\s*=)(?=[^=(\[]*$|\s*=|\s*[A-Za-z]+ [A-Za-z]+|\s*[\d\"'\[({])"
_COUNTING_LOOP = (
    r"\bfor\s*\(\s*(?:\w+\s+)?(\w+)\s*=\s*([^;]+?)\s*;\s*\1\s*(<=?)\s*([^;]+?)\s*;"
    r"\s*(?:\1\s*\+\+|\+\+\1|\1\s*\+=\s*1)\s*\)"
)
_TERNARY = r"(?:[^=!<>]=|\breturn)\s*(([^?=][^?]*?)\s*\?\s*([^:]+?)\s*:\s*(.+?))\s*;?\s*$"
_BLOCK_KEYWORDS = "if elif else for while def class try except finally function".split()
_SWITCH_LABELS = ("case", "default")
_MAX_LINE_LENGTH = 300

register_line_patterns(
    LinePattern("foreign-operator", r"(\s*&&\s*)|(\s*\|\|\s*)", [" and ", " or "]),
    LinePattern("foreign-operator", r"(?:^|[\s(])(!\s*)(?=[\w(])", ["not "]),
    LinePattern("foreign-increment", r"[\w\]](\s*\+\+)\s*;?\s*$", [" += 1"]),
    LinePattern("foreign-increment", r"[\w\]](\s*--)\s*;?\s*$", [" -= 1"]),
    LinePattern("foreign-elif", r"^\s*(else\s*:?\s*if|[Ee]lse ?[Ii]f|elsif)\b", ["elif"]),
    LinePattern(
        "else-with-condition", r"^\s*(else)\s*(?!if\b|\(\s*\))[\w(].*:", ["elif"], flags=NO_FLAGS
    ),
    LinePattern("foreign-keyword", r"^\s*(function|func|define|void|fun)\s+\w+\s*\(", ["def"]),
    LinePattern("foreign-keyword", r"^\s*(catch)\b", ["except"]),
    LinePattern("foreign-keyword", r"^\s*(throw(?: new)?)\s", ["raise"]),
    LinePattern("foreign-keyword", r"^\s*(foreach|for each)\s", ["for"]),
    LinePattern("foreign-keyword", r"[=(,]\s*(new\s+)\w+\s*\(", [""]),
    LinePattern(
        "foreign-keyword", r"^\s*(?:(?:el)?if|while|for)\b.*?(\s+(?:then|do)\b\s*:?)\s*$", [":"]
    ),
    LinePattern(
        "foreign-type", rf"(?:^|[(,])\s*((?:{FOREIGN_TYPE})\s+)(?!if\b|in\b|for\b)\w+\s*[=,)]", [""]
    ),
    LinePattern(
        "foreign-comment",
        rf"(?:^|[\s;:,)\]])(//+){_COMMENT_TEXT}",
        ["#"],
        Title("hash-comment"),
        NO_FLAGS,
    ),
    LinePattern("foreign-comment", r"(/\*).*?(\s*\*/)\s*$", ["#", ""], Title("hash-comment")),
    LinePattern("foreign-operator", r"[\w)\]](::|->)[A-Za-z_]", ["."], flags=NO_FLAGS),
    LinePattern("foreign-operator", r"(\^\^)", ["**"], flags=NO_FLAGS),
    LinePattern("foreign-keyword", r"^\s*(while|using)\b.* as \w+\s*:", ["with"], flags=NO_FLAGS),
    LinePattern("foreign-sigil", r"(\$)(?=\w)", [""], flags=NO_FLAGS),
    LinePattern(
        "foreign-for", r"^\s*for(\s*\()\w+ in .*(\))\s*:", [" ", ""], Title("unbracket-loop")
    ),
    priority=210,
    fixtures=[Fixture("x = a && b || c", "x = a and b or c"), Fixture("n++", "n += 1")],
)


@register_rule(
    *("foreign-for", "foreign-choice"),
    languages=[PYTHON],
    priority=212,
    fixtures=[
        Fixture("for (i = 1; i <= n; i++): f()", "for i in range(1, n + 1): f()"),
        Fixture('x = ok ? "a" : "b"', 'x = "a" if ok else "b"'),
    ],
)
def rewrite_foreign_statement(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    source = snapshot.text
    for match in find_line_matches(snapshot, error, _COUNTING_LOOP, _MAX_LINE_LENGTH):
        loop, counter, start, operator, stop = (source[slice(*span)] for span in match.regs)
        arguments = f"{start}, " * (start != "0") + stop + " + 1" * (operator == "<=")
        code = f"for {counter} in range({arguments})"
        edit = compute_edit(loop, code, match.start())
        yield Proposal([edit], "foreign-for", Title("write", code=code), flags=DECISIVE)
    for match in find_line_matches(snapshot, error, _TERNARY, _MAX_LINE_LENGTH):
        condition, if_true, if_false = (source[slice(*span)] for span in match.regs[2:])
        code = f"{if_true} if {condition} else {if_false}"
        yield propose_rewrite(match, code, "foreign-choice", DECISIVE)


@register_rule(
    "foreign-braces",
    languages=[PYTHON],
    priority=220,
    fixtures=[Fixture("if x {\n    f()\n}\n", "if x:\n    f()\n")],
)
def fix_brace_blocks(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, tokens = snapshot.token_texts, snapshot.tokens
    edits = []
    for row in range(snapshot.row_count if "{" in snapshot.token_counts else 0):
        span = snapshot.get_row_span(row)
        opener, keyword = span[-1], texts[span.start + (texts[span.start] == "}")]
        is_block = texts[opener] == "{" and texts[opener - 1] not in ("in", "==", "=", "(", ",")
        if not (is_block and keyword in _BLOCK_KEYWORDS and opener in snapshot.matching_brackets):
            continue
        colon = "" if texts[opener - 1] == ":" else ":"
        edits.append(Edit(tokens[opener - 1].end, tokens[opener].end, colon))
        closer = snapshot.matching_brackets[opener]
        if texts[closer + 1] in LINE_BREAKS:
            edits.append(replace_tokens(snapshot, closer, closer + 1))
        else:
            edits.append(Edit(tokens[closer].start, tokens[closer + 1].start, ""))
    yield Proposal(sorted(edits), "foreign-braces", Title("indent-for-braces"), flags=CERTAIN)


@register_rule(
    "switch-statement",
    languages=[PYTHON],
    priority=211,
    fixtures=[
        Fixture("switch x:\n  case 1: pass", "match x:\n  case 1: pass"),
        Fixture(
            "switch (x) {\ncase 1:\n  f()\n  break\ndefault:\n  g()\n}",
            "match (x):\n  case 1:\n    f()\n  case _:\n    g()",
        ),
    ],
)
def convert_switch(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Convert the whole statement: its header, braces, indentation, `break`s and `default`."""
    span, texts = get_error_tokens(snapshot, error)
    if len(texts) < 3 or texts[0] != "switch" or texts[-1] not in (":", "{"):
        return
    header, tokens = snapshot.get_row_index(span.start), snapshot.tokens
    width, label_width = get_width(snapshot, header), get_width(snapshot, header + 1)
    stop = header + 1
    while get_width(snapshot, stop) > width or (
        get_width(snapshot, stop) == width and get_first_text(snapshot, stop) in _SWITCH_LABELS
    ):
        stop += 1
    edits = [replace_token(snapshot, span.start, "match")]
    removed_rows = []
    if texts[-1] == "{":
        edits.append(Edit(tokens[span[-2]].end, tokens[span[-1]].end, ":"))
        removed_rows += [stop] if get_first_text(snapshot, stop) == "}" else []
    labels = [r for r in range(header + 1, stop) if get_width(snapshot, r) == label_width]
    break_count = 0
    for label, next_label in pairwise([*labels, stop]):
        if get_first_text(snapshot, label) == "default":
            edits.append(replace_token(snapshot, snapshot.break_indices[label] + 1, "case _"))
        last = next_label - 1
        is_top_level = get_width(snapshot, last) == get_width(snapshot, label + 1)
        if last > label + 1 and is_top_level and get_first_text(snapshot, last) == "break":
            removed_rows.append(last)
            break_count += 1
    edits += [
        replace_tokens(snapshot, s.start, s.stop) for s in map(snapshot.get_row_span, removed_rows)
    ]
    if label_width == width:
        unit = detect_indent_unit(snapshot)
        rows = (row for row in range(header + 1, stop) if row not in removed_rows)
        starts = (snapshot.lines.starts[snapshot.get_row_line_index(row)] for row in rows)
        edits += [create_insertion(start, unit) for start in starts]
    # Where only some cases end with `break`, the others may be meant to fall through.
    flags = DECISIVE | AMBIGUOUS if 0 < break_count < len(labels) - 1 else DECISIVE
    edits.sort(key=lambda edit: edit[:2])
    yield Proposal(edits, "switch-statement", Title("use-match"), flags=flags)
