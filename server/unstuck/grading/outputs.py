"""Formats grades as JSON records and as an HTML report."""

from collections import Counter
from collections.abc import Mapping, Sequence

from unstuck.grading.grader import Grade
from unstuck.grading.scale import Scale
from unstuck.grading.sheet import Sheet


def to_json_record(
    grade: Grade, scale: Scale, files: Sequence[str], test_score: float | None
) -> dict[str, object]:
    return {
        "path": grade.path,
        "files": files,
        "mark": grade.mark,
        "label": scale.format_mark(grade.mark),
        "test_score": test_score,
        "source": "suggested" if grade.is_suggested else "teacher",
        "needs_review": bool(grade.reasons),
        "reasons": grade.reasons,
        "notes": grade.notes,
        "mark_next": grade.mark_next,
        "neighbours": [
            {
                "path": neighbour.path,
                "mark": neighbour.mark,
                "label": scale.format_mark(neighbour.mark),
                "likeness": round(neighbour.similarity, 3),
                "only_here": neighbour.only_here,
                "only_there": neighbour.only_there,
            }
            for neighbour in grade.neighbours
        ],
    }


def get_grades_to_mark_next(grades: Sequence[Grade]) -> list[Grade]:
    return sorted(
        (grade for grade in grades if grade.mark_next), key=lambda grade: grade.mark_next or 0
    )


def render_report(
    sheet: Sheet,
    grades: Sequence[Grade],
    problems: Sequence[str],
    feature_weights: Mapping[str, float],
) -> str:
    from unstuck.reports.page import render_page  # jinja2 is slow to import.

    suggested = [grade for grade in grades if grade.is_suggested]
    return render_page(
        "grade.html",
        sheet=str(sheet.path),
        teacher_grades=[grade for grade in grades if not grade.is_suggested],
        flagged=[grade for grade in suggested if grade.reasons],
        unflagged=[grade for grade in suggested if not grade.reasons],
        mark_next=get_grades_to_mark_next(grades),
        histogram=_build_histogram(grades, sheet.scale),
        feature_weights=sorted(feature_weights.items(), key=lambda item: -item[1]),
        problems=problems,
        format_mark=sheet.scale.format_mark,
    )


def _build_histogram(
    grades: Sequence[Grade], scale: Scale, max_bins: int = 10
) -> list[tuple[str, int, int]]:
    """Return the label, teacher-marked count and suggested count of each bin of marks."""
    counts = Counter((grade.mark, grade.is_suggested) for grade in grades)
    marks = sorted({grade.mark for grade in grades})
    bin_size = -(-len(marks) // max_bins)
    return [
        (
            " to ".join(map(scale.format_mark, sorted({bin_marks[0], bin_marks[-1]}))),
            sum(counts[mark, False] for mark in bin_marks),
            sum(counts[mark, True] for mark in bin_marks),
        )
        for bin_marks in (
            marks[start : start + bin_size] for start in range(0, len(marks), bin_size)
        )
    ]
