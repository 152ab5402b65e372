"""Isolates the lines of a later attempt that fixed an error, and extracts an example."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import islice, pairwise
from typing import NamedTuple

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.examples.changes import CodeChange, remove_line_breaks
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import NAME

_MAX_LINES, _MAX_TOKENS = 3, 40
_MAX_CHANGED_TOKENS, _MAX_CHANGED_NAMES = 6, 2
"""A larger change is probably part of a solution, or prose intended as a comment."""
_MAX_CANDIDATE_HUNKS = 6
_MIN_ROW_SIMILARITY = 0.5


class Excerpt(NamedTuple):
    """A program without comments that compiles with `after` and fails with `before`."""

    head: str
    before: str
    after: str
    tail: str

    @property
    def broken(self) -> str:
        return self.head + self.before + self.tail

    @property
    def fixed(self) -> str:
        return self.head + self.after + self.tail


class IsolatedFix(NamedTuple):
    excerpt: Excerpt
    error: CompilerDiagnostic
    """The first error of `excerpt.broken`."""


def isolate_fix(
    source: Snapshot,
    error: CompilerDiagnostic,
    target: Snapshot,
    get_first_error: Callable[[str], CompilerDiagnostic | None],
) -> IsolatedFix | None:
    """Find a diff hunk that reproduces `error` when it is reverted in `target`."""
    old, new = _render_lines(source), _render_lines(target)
    error_row = source.get_row_index(source.get_token_index(error.start))
    hunks = sorted(
        _diff_rows(_get_row_keys(source), _get_row_keys(target)),
        key=lambda hunk: max(hunk[0].start - error_row, error_row + 1 - hunk[0].stop, 0),
    )
    for old_rows, new_rows in islice(hunks, _MAX_CANDIDATE_HUNKS):
        before, after = old[old_rows], new[new_rows]
        if len(before) == len(after) == 1 and not source.language.has_significant_indentation:
            before = [after[0].removesuffix(after[0].lstrip()) + before[0].lstrip()]
        parts = new[: new_rows.start], before, after, new[new_rows.stop :]
        excerpt = Excerpt(*map("".join, parts))
        reproduced_error = get_first_error(excerpt.broken)
        if reproduced_error and reproduced_error.template == error.template:
            return IsolatedFix(excerpt, reproduced_error)
    return None


def select_excerpt(fix: IsolatedFix, change: CodeChange, target: Snapshot) -> Excerpt | None:
    """Return the changed and reported lines, or None if they could reveal a solution."""
    head, before, after, tail = fix.excerpt
    removed, added = ({t.text for t in s if t.kind == NAME} for s in (change.removed, change.added))
    removed, added = removed - change.language.keywords, added - change.language.keywords
    if (
        len(change.removed) + len(change.added) > _MAX_CHANGED_TOKENS
        or max(len(removed), len(added)) > _MAX_CHANGED_NAMES
        or (removed and not after)  # Deleting a statement teaches nothing.
        or removed & _get_comment_words(target)
    ):
        return None
    above, below = re.findall(".*\n", head), re.findall(".*\n", tail)
    error_row = fix.excerpt.broken[:-1].count("\n", 0, fix.error.start)
    rows_above = max(len(above) - error_row, 0)
    rows_below = max(error_row + 1 - len(above) - before.count("\n"), 0)
    if not rows_above and (not change.hunks or not (rows_below or (len(change.old) > 1 and after))):
        rows_above = min(
            len(above), 1
        )  # Indentation changes and added or removed lines need context.
    leading_context, trailing_context = (
        "".join(above[len(above) - rows_above :]),
        "".join(below[:rows_below]),
    )
    before, after = (
        leading_context + before + trailing_context,
        leading_context + after + trailing_context,
    )
    excerpt = Excerpt(
        head.removesuffix(leading_context), before, after, tail.removeprefix(trailing_context)
    )
    is_within_limits = all(
        side.count("\n") <= _MAX_LINES
        and 1 < len(remove_line_breaks(change.language.lexer.tokenize(side))) <= _MAX_TOKENS
        for side in (before, after)
    )
    return excerpt if is_within_limits and (excerpt.head or excerpt.tail) else None


def _render_lines(snapshot: Snapshot) -> list[str]:
    """Rebuild each row from its tokens, which drops all comments."""
    lines = []
    for row in range(snapshot.row_count):
        span = snapshot.get_row_span(row)
        tokens = snapshot.tokens[span.start : span.stop]
        gaps = [snapshot.text[left.end : right.start] for left, right in pairwise(tokens)]
        indentation = snapshot.get_indentation(row)
        if not snapshot.language.has_significant_indentation:
            indentation = " " * snapshot.get_indent_width(row)
        whitespace = [indentation, *(" " if gap.strip() else gap for gap in gaps)]
        lines.append("".join(b + t.text for b, t in zip(whitespace, tokens, strict=False)) + "\n")
    return lines


def _get_row_keys(snapshot: Snapshot) -> list[tuple[str, ...]]:
    """Return a key for each row that ignores insignificant whitespace."""
    return [
        (
            snapshot.get_indentation(row) if snapshot.language.has_significant_indentation else "",
            *(snapshot.token_texts[index] for index in snapshot.get_row_span(row)),
        )
        for row in range(snapshot.row_count)
    ]


def _diff_rows(
    old: list[tuple[str, ...]], new: list[tuple[str, ...]]
) -> Iterator[tuple[slice, slice]]:
    """Yield each diff hunk, preceded by the pairs of similar single rows within it."""
    for tag, old_start, old_stop, new_start, new_stop in SequenceMatcher(
        None, old, new, autojunk=False
    ).get_opcodes():
        if tag == "replace" and max(old_stop - old_start, new_stop - new_start) > 1:
            for row in range(old_start, old_stop):
                similarities = [
                    SequenceMatcher(None, old[row], new_row).ratio()
                    for new_row in new[new_start:new_stop]
                ]
                if max(similarities) > _MIN_ROW_SIMILARITY:
                    match = new_start + similarities.index(max(similarities))
                    yield slice(row, row + 1), slice(match, match + 1)
        if tag != "equal":
            yield slice(old_start, old_stop), slice(new_start, new_stop)


def _get_comment_words(snapshot: Snapshot) -> set[str]:
    code = remove_line_breaks(snapshot.tokens)
    starts, ends = [*(t.start for t in code), len(snapshot.text)], [0, *(t.end for t in code)]
    gaps = (snapshot.text[end:start] for end, start in zip(ends, starts, strict=True))
    return set(re.findall(r"\w+", " ".join(gaps)))
