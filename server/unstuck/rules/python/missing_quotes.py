"""One missing quote, whose position follows from what is code and what is text."""

import ast
import builtins
import re
from collections.abc import Iterator
from itertools import pairwise

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.rules.common.quotes import MAX_LINE_LENGTH
from unstuck.rules.proposal import DECISIVE, Proposal
from unstuck.rules.python.plausibility import ParsedEdit, create_anomaly_counter, parse_edits
from unstuck.rules.python.rows import get_row_at
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import STRING
from unstuck.text.edits import create_insertion

_STRING_END = re.compile(
    r"(?=[,)\]}]|(?<=\w) :|(?<!\w ):|\.\w+\(| [+%*] |(?<! )[+%*] |[+%*]\S"
    r"| (?:and|or|if|in|for|else) )|(?<=\S)(?= *$)"
)
_STRING_START = re.compile(
    r"(?:(?<=[(\[{])|(?<=[,=+:] )|(?<=[,=+:])(?! )|(?<=return )|(?<= in ))(?:f(?=[A-Z{]))?+"
)
_PLAIN_LITERAL = re.compile(r"""[fr]?["'](.*)["']""")
_QUOTED_CODE = re.compile(
    r"^(?:end|sep) *=|^\w+ \+ $|[=!]=|\.\w+\(|\b(?:str|len|round|int)\(|^[^(\[]*[^(\[:;-][)\]]"
)
_QUOTED_OPERAND = re.compile(r"[+,%] *(\w+) *(?:$|[+,\[])|^ *(\w+) *(?=[+,]|$)")


@register_rule(
    *("unclosed-quote", "missing-quotes"),
    languages=[PYTHON],
    priority=825,
    fixtures=[
        Fixture('n = "a"\nf("Hi  + n + "!")', 'n = "a"\nf("Hi " + n + "!")'),
        Fixture('f("a", b", "c")', 'f("a", "b", "c")'),
    ],
)
def insert_missing_quote(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Use the only position that leaves no code in the string, and no text outside it."""
    if error.code is not DiagnosticCode.UNTERMINATED_STRING:
        return
    lines, line_index = snapshot.lines, snapshot.lines.get_line_index(error.start)
    line, line_start = lines[line_index], lines.starts[line_index]
    next_line = lines[line_index + 1] if line_index + 1 < len(lines) else ""
    unpaired = [quote for quote in "\"'" if re.sub(r"\w'\w", "", line).count(quote) % 2]
    if len(unpaired) != 1 or next_line.count(unpaired[0]) % 2 or len(line) > MAX_LINE_LENGTH:
        return
    quote, row = unpaired[0], get_row_at(snapshot, error.start)
    if re.search(rf"[^=, (]{quote * 2}\)", line):
        return  # The closing quote may be doubled instead.
    known_names = _list_known_names(snapshot, row)
    variables = {*snapshot.declarations, *create_anomaly_counter(snapshot, row).variable_types}
    candidates = []
    for pattern, parity in ((_STRING_END, 1), (_STRING_START, 0)):
        columns = (match.end() for match in pattern.finditer(line))
        edits = [
            create_insertion(line_start + column, quote)
            for column in columns
            if line.count(quote, 0, column) % 2 == parity
        ]
        for item in parse_edits(snapshot, row, edits):
            tokens = snapshot.language.lexer.tokenize(item.line)
            string = next(token for token in tokens if token.end > item.edit.start - line_start)
            is_code_valid = not item.anomaly_count and not _list_read_names(item) - known_names
            has_adjacent_strings = any(a.kind == b.kind == STRING for a, b in pairwise(tokens))
            if is_code_valid and not has_adjacent_strings and _is_text(string.text, variables):
                candidates.append((string.text == quote * 2, parity, item.edit))
    # `split(",)` also becomes `split("",)`.
    match [candidate for candidate in candidates if not candidate[0]] or candidates:
        case [(_, 1, edit)]:
            yield Proposal([edit], "unclosed-quote", flags=DECISIVE)
        case [(False, 0, edit)]:
            yield Proposal([edit], "missing-quotes", variant="open", flags=DECISIVE)


def _list_known_names(snapshot: Snapshot, row: int) -> set[str]:
    """An unclosed string can hide declarations from the parser, so a use outside `row` counts."""
    texts, span = snapshot.token_texts, snapshot.get_row_span(row)
    return {*dir(builtins), *snapshot.declarations, *texts[: span.start], *texts[span.stop :]}


def _list_read_names(item: ParsedEdit) -> set[str]:
    """Return the variables that the statement of `item` reads and does not assign."""
    nodes = [*ast.walk(item.statement)]
    callees = [node.func for node in nodes if isinstance(node, ast.Call)]
    names = [node for node in nodes if isinstance(node, ast.Name) and node not in callees]
    return {name.id for name in names} - {n.id for n in names if isinstance(n.ctx, ast.Store)}


def _is_text(literal: str, variables: set[str]) -> bool:
    """Whether `literal` is a string that holds no comparison or call, and none of `variables`."""
    if not (match := _PLAIN_LITERAL.fullmatch(literal)):
        return False
    content = re.sub(r"\{.*?\}", "", match[1])
    operands = {operand[1] or operand[2] for operand in _QUOTED_OPERAND.finditer(content)}
    return not _QUOTED_CODE.search(content) and operands.isdisjoint(variables)
