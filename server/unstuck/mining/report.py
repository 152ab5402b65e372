"""Renders the HTML report of `unstuck learn`."""

from collections.abc import Iterator, Sequence

from unstuck.examples.evaluation import TOP_K_VALUES
from unstuck.examples.example import Span
from unstuck.mining.history.records import History
from unstuck.mining.pipeline import LanguageResult
from unstuck.reports.page import render_page

_LANGUAGE_TITLES = {"c": "C", "cpp": "C++", "python": "Python"}
_MAX_VALUE_IN_UNIT = 100


def render_report(
    results: Sequence[LanguageResult], history: History, min_students: int, names_assignments: bool
) -> str:
    return render_page(
        "learn.html",
        results=results,
        notices=history.notices,
        skipped_count=len(history.problems),
        excluded_count=len(history.excluded_assignments),
        min_students=min_students,
        names_assignments=names_assignments,
        ranks=TOP_K_VALUES,
        titles=_LANGUAGE_TITLES,
        split_changed_spans=_split_changed_spans,
        format_duration=_format_duration,
    )


def _split_changed_spans(text: str, changed: Sequence[Span]) -> Iterator[tuple[str, str]]:
    """Yield pairs of unchanged text and the changed text that follows it."""
    offset = 0
    for start, end in changed:
        yield text[offset:start], text[start:end]
        offset = end
    yield text[offset:], ""


def _format_duration(seconds: float) -> str:
    for unit, unit_seconds in ("s", 1), ("min", 60):
        if seconds < _MAX_VALUE_IN_UNIT * unit_seconds:
            return f"{seconds / unit_seconds:.0f} {unit}"
    return f"{seconds / 3600:.0f} h"
