"""Prints the results of `unstuck grade` as a table or as JSON lines."""

import json
from collections.abc import Mapping, Sequence

from unstuck.cli.terminal import escape_control_characters, print_line
from unstuck.grading import outputs
from unstuck.grading.grader import Grade
from unstuck.grading.lms.assignment import (
    Assignment,
)
from unstuck.grading.submissions import Submission

_MAX_PATH_WIDTH = 60
_MAX_OMITTED_NAME_COUNT = 8


def print_records(
    assignment: Assignment, grades: Sequence[Grade], failures: Mapping[str, str]
) -> None:
    by_path = {grade.path: grade for grade in grades}
    for path, entry in assignment.entries.items():
        if isinstance(entry, Submission) and (grade := by_path.get(path)):
            files, test_score = entry.source_paths or [path], assignment.test_scores.get(path)
            record = outputs.to_json_record(grade, assignment.sheet.scale, files, test_score)
        else:
            record = {"path": path, "problem": failures[path]}
        print(json.dumps(record))


def print_table(grades: Sequence[Grade], assignment: Assignment) -> None:
    def format_mark(mark: float) -> str:
        return escape_control_characters(assignment.sheet.scale.format_mark(mark))

    suggested = [grade for grade in grades if grade.is_suggested]
    width = min(max((len(grade.path) for grade in suggested), default=0), _MAX_PATH_WIDTH)
    if suggested:
        print_line((f"{'File':<{width}}    Mark  Review  Nearest marked", "bold"))
    for grade in suggested:
        nearest = ", ".join(
            f"{neighbour.path} ({format_mark(neighbour.mark)})"
            for neighbour in grade.neighbours[:2]
        )
        print_line(
            f"{escape_control_characters(grade.path):<{width}}  ",
            (f"{format_mark(grade.mark):>6}  ", "bold"),
            (f"{'yes' * bool(grade.reasons):<8}", "yellow"),
            escape_control_characters(nearest),
        )
        for remark in (*grade.reasons, *grade.notes):
            print_line("    ", (escape_control_characters(remark), "dim"))
    flagged_count = sum(bool(grade.reasons) for grade in suggested)
    teacher_count = len(grades) - len(suggested)
    print_line(
        f"\nMarked by you: {teacher_count:,}. Suggested: {len(suggested):,}. "
        f"To review: {flagged_count:,}."
    )
    if omitted := assignment.omitted.most_common(_MAX_OMITTED_NAME_COUNT):
        names = [f"{name} ({count:,})" for name, count in omitted]
        names += ["..."] * (len(assignment.omitted) > len(omitted))
        print_line("Files left out: ", escape_control_characters(", ".join(names)))
    if mark_next := outputs.get_grades_to_mark_next(grades):
        print_line(
            "Marking these would help most: ",
            escape_control_characters(", ".join(grade.path for grade in mark_next)),
        )
