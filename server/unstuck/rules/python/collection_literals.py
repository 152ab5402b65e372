"""Lists and dictionaries whose regular structure shows where a bracket is missing."""

from collections.abc import Iterator
from itertools import pairwise

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.rules.proposal import DECISIVE, Proposal
from unstuck.rules.python.brackets import propose_wrap, split_items
from unstuck.rules.python.rows import get_row_at
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket, iterate_outer_indices
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import CLOSING_BRACKET, LINE_BREAKS, OPENING_BRACKET, PUNCTUATION
from unstuck.text.edits import create_insertion

_MAX_TOKENS = 400
_MIN_UNPAIRED_ITEMS = 3
"""Fewer items without a key could be a key and its value."""


@register_rule(
    "several-values",
    languages=[PYTHON],
    priority=705,
    fixtures=[Fixture("d = {'a': 1, 2, 'b': 3}", "d = {'a': [1, 2], 'b': 3}")],
)
def wrap_dictionary_values(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    opener = find_enclosing_bracket(snapshot, snapshot.get_token_index(error.start))
    if opener is None or error.code is not DiagnosticCode.MISSING_DICTIONARY_VALUE:
        return
    texts, items = snapshot.token_texts, split_items(snapshot, opener)
    keyed = [n for n, item in enumerate(items) if len(item) > 2 and texts[item[1]] == ":"]
    for first, stop in pairwise([*keyed, len(items)]):
        key, value, others = items[first][0], items[first][2], items[first + 1 : stop]
        kinds = {_get_item_kind(snapshot, item[0]) for item in others}
        if kinds != {_get_item_kind(snapshot, value)} or texts[value] == "{":
            continue
        if _get_item_kind(snapshot, key) not in kinds or len(others) >= _MIN_UNPAIRED_ITEMS:
            proposal = propose_wrap(snapshot, value, others[-1][-1] + 1, "[", "")
            yield Proposal(proposal.edits, "several-values", proposal.title, flags=DECISIVE)


def _get_item_kind(snapshot: Snapshot, first: int) -> object:
    token = snapshot.tokens[first]
    return token.text if token.kind == PUNCTUATION else token.kind


@register_rule(
    "unopened-list",
    languages=[PYTHON],
    priority=706,
    fixtures=[Fixture("rows = [1], [2]]", "rows = [[1], [2]]")],
)
def open_list(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Insert `[` before several items of one kind that end with an unmatched `]`."""
    texts, closer = snapshot.token_texts, snapshot.get_token_index(error.start)
    if error.code is DiagnosticCode.UNEXPECTED_INDENT:  # The list continues on this row.
        closer = snapshot.get_row_span(get_row_at(snapshot, error.start))[-1]
    elif error.code is not DiagnosticCode.UNMATCHED_BRACKET:
        return
    if texts[closer] != "]" or closer in snapshot.matching_brackets:
        return
    starts: list[int] = []
    index = closer
    while not starts or texts[index] == ",":
        index -= 1 + (texts[index - 1] in LINE_BREAKS)
        if index < 1:
            return
        starts.append(index := min(snapshot.matching_brackets.get(index, index), index))
        index -= 1
        if index and texts[index] in LINE_BREAKS and texts[index - 1] == ",":
            index -= 1
    is_value = texts[index] in ("=", "return", *LINE_BREAKS) and texts[closer + 1] in LINE_BREAKS
    if is_value and len(starts) > 1 and len({_get_item_kind(snapshot, i) for i in starts}) == 1:
        edit = create_insertion(snapshot.tokens[starts[-1]].start, "[")
        yield Proposal([edit], "unopened-list", flags=DECISIVE)


@register_rule(
    "unclosed-bracket",
    languages=[PYTHON],
    priority=707,
    fixtures=[Fixture("x = [[1, 2], [3, 4, [5, 6]]", "x = [[1, 2], [3, 4], [5, 6]]")],
)
def close_table_row(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Close an inner list once it has as many items as the one before it, and another starts."""
    if error.code not in (DiagnosticCode.UNCLOSED_BRACKET, DiagnosticCode.MISMATCHED_BRACKET):
        return
    texts, matches = snapshot.token_texts, snapshot.matching_brackets
    offset = error.start if error.related_offset is None else error.related_offset
    first = snapshot.get_enclosing_row_span(snapshot.get_token_index(offset)).start
    indices = [i for i in range(first, len(texts))[:_MAX_TOKENS] if texts[i] not in LINE_BREAKS]
    for position, opener in enumerate(indices[2:], 2):
        previous_closer, comma = indices[position - 2 : position]
        if texts[comma] != "," or OPENING_BRACKET.get(texts[previous_closer]) != texts[opener]:
            continue
        item_count = len(split_items(snapshot, matches.get(previous_closer, previous_closer)))
        outer = iterate_outer_indices(snapshot, opener + 1, matches.get(opener, len(texts)))
        commas = [index for index in outer if texts[index] == ","]
        if 0 < item_count <= len(commas):
            end = commas[item_count - 1]
            next_index = end + 1 + (texts[end + 1] in LINE_BREAKS)
            if texts[next_index : next_index + 1] == [texts[opener]]:
                edit = create_insertion(snapshot.tokens[end].start, CLOSING_BRACKET[texts[opener]])
                yield Proposal([edit], "unclosed-bracket", flags=DECISIVE)
