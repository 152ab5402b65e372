"""Replacements of character ranges, and their effect on offsets."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple


class Edit(NamedTuple):
    """Replace the characters from `start` up to `end`. Lists of edits are sorted and disjoint."""

    start: int
    end: int
    text: str

    @property
    def length_change(self) -> int:
        return len(self.text) - (self.end - self.start)


def create_insertion(offset: int, text: str) -> Edit:
    return Edit(offset, offset, text)


def are_disjoint(edits: Iterable[Edit]) -> bool:
    """Whether `edits` are sorted and do not overlap."""
    return all(first.end <= second.start for first, second in pairwise(edits))


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    pieces: list[str] = []
    copied_end = 0
    for edit in edits:
        pieces += text[copied_end : edit.start], edit.text
        copied_end = edit.end
    return "".join(pieces) + text[copied_end:]


def compute_edit(before: str, after: str, offset: int = 0) -> Edit:
    """Return the smallest single edit that turns `before`, located at `offset`, into `after`."""
    from rapidfuzz.distance import Postfix, Prefix  # Deferred: `check` needs it only in workers.

    prefix_length = Prefix.similarity(before, after)
    suffix_length = Postfix.similarity(before[prefix_length:], after[prefix_length:])
    new_text = after[prefix_length : len(after) - suffix_length]
    return Edit(offset + prefix_length, offset + len(before) - suffix_length, new_text)


def map_offset(offset: int, edits: Iterable[Edit]) -> int:
    """Return `offset` after `edits`. An offset inside a replaced range maps to its start."""
    shift = 0
    for edit in edits:
        if offset < edit.end:
            return min(offset, edit.start) + shift
        shift += edit.length_change
    return offset + shift


def invert_edits(text: str, edits: Iterable[Edit]) -> list[Edit]:
    """Return the edits that restore `text` once `edits` have been applied."""
    inverse_edits = []
    shift = 0
    for edit in edits:
        start = edit.start + shift
        inverse_edits.append(Edit(start, start + len(edit.text), text[edit.start : edit.end]))
        shift += edit.length_change
    return inverse_edits


def compose_edits(text: str, first: Sequence[Edit], second: Sequence[Edit]) -> tuple[Edit, ...]:
    """Return edits of `text` that are equivalent to applying `first` and then `second`."""
    intermediate = apply_edits(text, first)
    # Express both lists as edits of the intermediate text, and merge those that touch.
    tagged_edits = sorted(
        [(edit, 0) for edit in invert_edits(text, first)] + [(edit, 1) for edit in second],
        key=lambda pair: pair[0].start,
    )
    composed = []
    shift = index = 0
    while index < len(tagged_edits):
        start = end = tagged_edits[index][0].start
        sides: tuple[list[Edit], list[Edit]] = [], []
        while index < len(tagged_edits) and tagged_edits[index][0].start <= end:
            edit, side = tagged_edits[index]
            sides[side].append(Edit(edit.start - start, edit.end - start, edit.text))
            end = max(end, edit.end)
            index += 1
        old, new = (apply_edits(intermediate[start:end], edits) for edits in sides)
        if old != new:
            composed.append(compute_edit(old, new, start + shift))
        shift += len(old) - (end - start)
    return tuple(composed)
