"""A missing closing bracket, whose position follows from the meaning of its line."""

import ast
from collections.abc import Iterator

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.rules.common.tokens import ARITHMETIC, COMPARISONS, ends_operand
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, Proposal
from unstuck.rules.python.plausibility import MAX_ROW_TOKENS, ParsedEdit, parse_edits
from unstuck.rules.python.rows import get_error_tokens
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.brackets import find_unclosed_brackets, iterate_outer_indices
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.syntax.tokens import CLOSING_BRACKET, NUMBER
from unstuck.text.edits import create_insertion

_MAX_ALTERNATIVES = 3


@register_rule(
    "unclosed-bracket",
    languages=[PYTHON],
    priority=835,
    fixtures=[
        Fixture("if abs(a - b < 1: f()", "if abs(a - b) < 1: f()"),
        Fixture('f(str(n + " m")', 'f(str(n) + " m")'),
        Fixture("n = int(input() + 1", "n = int(input()) + 1"),
    ],
)
def close_bracket_early(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Try every position, last first, and propose those that give a plausible statement."""
    span, texts = get_error_tokens(snapshot, error)
    surpluses = {b: texts.count(a) - texts.count(b) for a, b in CLOSING_BRACKET.items()}
    if sorted(surpluses.values()) != [0, 0, 1] or len(span) > MAX_ROW_TOKENS or texts[-1] == ",":
        return
    row, closer = snapshot.get_row_index(span.start), max(surpluses, key=surpluses.__getitem__)
    edits = (create_insertion(snapshot.tokens[index].end, closer) for index in reversed(span))
    parsed = [*parse_edits(snapshot, row, edits)]
    plausible = [item for item in parsed if not item.anomaly_count]
    is_only_at_end = [item.edit.start for item in parsed] == [snapshot.tokens[span[-1]].end]
    if not plausible or is_only_at_end:  # The statement may continue on the next row.
        return
    openers = {_find_new_pair(snapshot, item)[0] for item in plausible}
    if len(openers) == 1 and _closes_whole_operand(snapshot, plausible[0]):
        # `a[i] + 1` is about as common as `a[i + 1]`, so both stay.
        plausible = plausible[: 1 if closer == ")" else 2]
    elif plausible[0] is parsed[0] and len(plausible) > 1:
        sums = [item for item in plausible if _groups_sum(snapshot, item, parsed[0])]
        plausible = [sums[0], parsed[0]] if sums else []
    flags = DECISIVE | AMBIGUOUS if len(plausible) > 1 else DECISIVE
    for item in plausible[:_MAX_ALTERNATIVES]:
        yield Proposal([item.edit], "unclosed-bracket", flags=flags)


def _find_new_pair(snapshot: Snapshot, item: ParsedEdit) -> tuple[int, int]:
    """Return the index of the opener that `item` closes, and that of the token after the edit."""
    stop = snapshot.get_token_index(item.edit.start)
    start = snapshot.get_enclosing_row_span(stop).start
    return find_unclosed_brackets(snapshot, range(start, stop))[-1], stop


def _list_operators(snapshot: Snapshot, opener: int, stop: int) -> list[str]:
    """Return the operators and each `(` between two indices, outside inner brackets."""
    texts = (snapshot.token_texts[i] for i in iterate_outer_indices(snapshot, opener + 1, stop))
    return [text for text in texts if text in (*ARITHMETIC, *COMPARISONS, "(")]


def _closes_whole_operand(snapshot: Snapshot, item: ParsedEdit) -> bool:
    """Whether `item` is like `abs(a - b) < 1` or `a[i + 1] = 0`, and unlike `a[i % k] == 0`."""
    texts, (opener, stop) = snapshot.token_texts, _find_new_pair(snapshot, item)
    operators = {*_list_operators(snapshot, opener, stop)}
    has_one_number = sum(token.kind == NUMBER for token in snapshot.tokens[opener:stop]) == 1
    is_offset = bool(operators) and operators <= {*"+-("} and has_one_number
    is_call_or_index = ends_operand(snapshot, opener - 1) and (texts[opener] == "(" or is_offset)
    return is_call_or_index and texts[stop] in (*COMPARISONS, ":", "=")


def _groups_sum(snapshot: Snapshot, item: ParsedEdit, last: ParsedEdit) -> bool:
    """Whether `item` is like `(f - 32) * 5`, whose `(` would be redundant in the `last` fix."""
    texts, (opener, stop) = snapshot.token_texts, _find_new_pair(snapshot, item)
    operators = _list_operators(snapshot, opener, stop)
    if operators not in (["+"], ["-"]) or texts[stop] not in ARITHMETIC - {"+", "-"}:
        return False
    if opener not in snapshot.matching_brackets and last.line.rstrip().endswith("))"):
        return False  # One of several closers at the end is easily forgotten.
    removal = replace_token(snapshot, opener, " ")
    ungrouped = parse_edits(snapshot, snapshot.get_row_index(opener), [removal])
    is_redundant = any(ast.compare(other.statement, last.statement) for other in ungrouped)
    return is_redundant and texts[opener - 1] not in ("if", "elif", "while")
