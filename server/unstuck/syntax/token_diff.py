"""Converts text edits to token-level differences."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix

from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import LINE_BREAKS, Token
from unstuck.text.edits import Edit, apply_edits

LINE_ENDING_TOKENS = frozenset(";,)]}{:\"'")
"""When inserted between two lines, these tokens are appended to the first line."""


class Hunk(NamedTuple):
    """Replaces the tokens from index `first` up to `stop` with `texts`, which have `symbols`."""

    first: int
    stop: int
    texts: tuple[str, ...]
    symbols: tuple[str, ...]

    @property
    def is_insertion(self) -> bool:
        return self.first == self.stop

    def get_removed[Item](self, items: list[Item]) -> list[Item]:
        """Slice a snapshot's tokens, token texts or symbols to those that are replaced."""
        return items[self.first : self.stop]

    def get_neighbors[Item](self, items: list[Item]) -> tuple[Item, Item]:
        """Return the items before and after those. A file always ends with a line break."""
        return items[self.first - 1], items[min(self.stop, len(items) - 1)]


def compute_hunks(snapshot: Snapshot, edits: Sequence[Edit]) -> tuple[Hunk, ...]:
    """Return the hunks of `edits`. Edits with the same tokens nearly always give equal hunks."""
    tokens, breaks = snapshot.tokens, snapshot.break_indices
    # Only the rows that `edits` touch are tokenized again.
    row = bisect_right(breaks, edits[0].start, key=lambda index: tokens[index].end) - 1
    row = max(min(row, len(breaks) - 2), 0)
    stop_row = bisect_left(breaks, edits[-1].end, row + 1, key=lambda index: tokens[index].start)
    first, stop = breaks[row], breaks[min(stop_row, len(breaks) - 1)] + 1
    start = tokens[first].start
    local_edits = [Edit(edit.start - start, edit.end - start, edit.text) for edit in edits]
    text = apply_edits(snapshot.text[start : tokens[stop - 1].end], local_edits)
    indent_width = snapshot.get_indent_width(row - 1) if row else 0
    new_tokens = snapshot.language.lexer.tokenize(text, indent_width)
    return _diff_tokens(snapshot, range(first, stop), new_tokens)


def compute_hunks_to_target(snapshot: Snapshot, target: str) -> tuple[Hunk, ...]:
    new_tokens = snapshot.language.lexer.tokenize(target)
    return _diff_tokens(snapshot, range(len(snapshot.tokens)), new_tokens)


def diff_token_texts(old: list[str], new: list[str]) -> list[tuple[int, int, int, int]]:
    """Return `(old_start, old_stop, new_start, new_stop)` for each run of differing tokens."""
    prefix = Prefix.similarity(old, new)
    suffix = Postfix.similarity(old[prefix:], new[prefix:])
    old, new = old[prefix : len(old) - suffix], new[prefix : len(new) - suffix]
    if not old or not new:
        return [(prefix, prefix + len(old), prefix, prefix + len(new))] if old or new else []
    runs = []
    old_start = new_start = prefix
    for old_index, new_index, size in Indel.opcodes(old, new).as_matching_blocks():
        old_stop, new_stop = prefix + old_index, prefix + new_index
        if old_stop > old_start or new_stop > new_start:
            runs.append((old_start, old_stop, new_start, new_stop))
        old_start, new_start = old_stop + size, new_stop + size
    return runs


def _diff_tokens(
    snapshot: Snapshot, indices: Sequence[int], new_tokens: list[Token]
) -> tuple[Hunk, ...]:
    """Return the hunks that turn the tokens at `indices` into `new_tokens`."""
    tokens, ignores_breaks = snapshot.tokens, not snapshot.language.has_significant_indentation
    first_index = indices[0] + ignores_breaks
    if ignores_breaks:
        indices = [index for index in indices if tokens[index].kind not in LINE_BREAKS]
        new_tokens = [token for token in new_tokens if token.kind not in LINE_BREAKS]
    hunks = []
    for old_start, old_stop, new_start, new_stop in diff_token_texts(
        [tokens[index].text for index in indices], [token.text for token in new_tokens]
    ):
        if old_stop > old_start:
            first, stop = indices[old_start], indices[old_stop - 1] + 1
        else:
            first = stop = indices[old_start - 1] + 1 if old_start else first_index
        added = new_tokens[new_start:new_stop]
        if ignores_breaks:
            first, stop = _canonicalize_range(snapshot, first, stop, added)
        elif first == len(tokens):  # The final line break must remain the last token.
            first = stop = first - 1
            added = [tokens[-1], *added[:-1]]
        offset = tokens[first].start
        symbols = tuple(
            snapshot.get_symbol(Token(token.kind, token.text, offset, offset), previous)
            for token, previous in zip(added, [tokens[max(first - 1, 0)], *added], strict=False)
        )
        hunks.append(Hunk(first, stop, tuple(token.text for token in added), symbols))
    return tuple(hunks)


def _canonicalize_range(
    snapshot: Snapshot, first: int, stop: int, added: list[Token]
) -> tuple[int, int]:
    """Choose one of the ranges that give the same program when line breaks are ignored."""
    texts = snapshot.token_texts
    if stop - first + len(added) == 1 and (added[0].text if added else texts[first]) == "}":
        while "}" in texts[stop : stop + 1] or (
            "}" in texts[stop + 1 : stop + 2] and texts[stop] in LINE_BREAKS
        ):
            stop += 1 + (texts[stop] in LINE_BREAKS)
            first = stop if added else stop - 1
    starts_line = first == stop and added[0].text not in LINE_ENDING_TOKENS
    if starts_line and first < len(texts) - 1 and texts[first] in LINE_BREAKS:
        return first + 1, first + 1
    return first, stop
