"""Reads a directory tree in which attempts are files or directories."""

import re
from collections import defaultdict
from enum import StrEnum
from pathlib import Path

from unstuck.course.names import normalize_name
from unstuck.mining.history.records import (
    Attempt,
    History,
    HistoryError,
    get_language,
    get_natural_sort_key,
    parse_time,
)


class Layout(StrEnum):
    STUDENT = "student/attempt"
    STUDENT_ASSIGNMENT = "student/assignment/attempt"
    ASSIGNMENT_STUDENT = "assignment/student/attempt"
    STUDENT_IN_FILE_NAME = "assignment/student_attempt"


LAYOUTS = [layout.value for layout in Layout]

_TIMESTAMP = re.compile(r"(20\d\d)-?(\d\d)-?(\d\d)[-_T ]?(\d\d)[-_:.]?(\d\d)[-_:.]?(\d\d)")
_COUNTER = re.compile(r"(?i)[-_ .(]*(?:attempt|try|submission|version|v)?[-_ ]?\d+\)?$")
_STUDENT_AND_COUNTER = re.compile(
    r"(?i)(.+?)(?:[-_ .(]+(?:attempt|try|submission|version|v)?[-_ ]?\d+\)?)?"
)
_ASSIGNMENT_NAME = re.compile(
    r"(lab|hw|homework|assignment|ex|exercise|task|week|project|problem|pset|exam|quiz|sheet)"
    r"([-_ ]?\d.*)?|(loop|array|string|function|pointer|list|struct|file|condition)s?|recursion"
)
_STUDENT_NAME = re.compile(r"(s|stu|student|user|id)[-_ ]?\d+|student[-_ ].+")


def read_directories(root: Path, history: History, layout: str | None) -> None:
    paths = [path.relative_to(root) for path in history.find_sources(root)]
    layout = layout or _detect_layout(paths)
    levels = layout.split("/")
    counted_stems = {_get_counted_stem(path.stem) for path in paths}
    entries_by_series: dict[tuple[str, str, str, str], list[tuple[str, Path]]] = defaultdict(list)
    for path in paths:
        if len(path.parts) < len(levels):
            history.problems[str(root / path)] = (
                f"This file is not in directories such as {layout}."
            )
            continue
        names = dict(zip(levels, path.parts, strict=False))
        file = "/".join(path.parts[len(levels) :])
        attempt = path.parts[len(levels) - 1] if file else path.stem
        # Files such as `loops.c`, `loops (2).c` and `arrays_1.c` may share a directory.
        stem = (
            normalize_name(attempt)
            if normalize_name(attempt) in counted_stems
            else _get_counted_stem(attempt)
        )
        assignment = normalize_name(names.get("assignment", "" if file else stem))
        if history.register_assignment(assignment):
            student = names.get("student") or _parse_student(attempt)
            entries_by_series[student, assignment, file, get_language(path.name)].append(
                (attempt, root / path)
            )
    for (student, assignment, _, language), entries in entries_by_series.items():
        attempts = (
            Attempt(
                history.read_source(root, path),
                str(path),
                _parse_timestamp(name),
                _get_path_labels(path.relative_to(root)),
            )
            for name, path in sorted(
                entries, key=lambda entry: get_natural_sort_key(normalize_name(entry[0]))
            )
        )
        history.add_series(student, language, attempts, assignment)


def _detect_layout(paths: list[Path]) -> Layout:
    """Find the student level from the names in `paths`; raise `HistoryError` if it is ambiguous."""
    nested = [path for path in paths if len(path.parts) > 2]
    second_counters, third_counters = (
        sum(not _strip_counter(Path(path.parts[level]).stem) for path in nested) for level in (1, 2)
    )
    if len(nested) * 2 > len(paths) and second_counters <= third_counters:
        paths, layouts = nested, (Layout.STUDENT_ASSIGNMENT, Layout.ASSIGNMENT_STUDENT)
        inner_names = {normalize_name(path.parts[1]) for path in paths}
    else:
        paths = [path for path in paths if len(path.parts) > 1]
        layouts = Layout.STUDENT, Layout.STUDENT_IN_FILE_NAME
        stems = {Path(path.parts[1]).stem for path in paths}
        inner_names = {_parse_student(stem) for stem in stems if _get_counted_stem(stem)}
    outer_names = {normalize_name(path.parts[0]) for path in paths}
    outer_is_student = _matches_half(_STUDENT_NAME, outer_names) or _matches_half(
        _ASSIGNMENT_NAME, inner_names
    )
    inner_is_student = _matches_half(_STUDENT_NAME, inner_names) or _matches_half(
        _ASSIGNMENT_NAME, outer_names
    )
    if not inner_is_student and (outer_is_student or len(inner_names) <= 1):
        return layouts[0]
    if inner_is_student and inner_names and not outer_is_student:
        return layouts[1]
    raise HistoryError(
        "The names do not show whether the top directories are students or assignments. "
        f"Give --layout {layouts[0]} or --layout {layouts[1]}."
    )


def _matches_half(pattern: re.Pattern[str], names: set[str]) -> bool:
    return sum(bool(pattern.fullmatch(name)) for name in names) * 2 >= len(names) > 0


def _parse_student(attempt_name: str) -> str:
    """Return `student7` for `student7_2`, `student7 (2)` or `student7`."""
    match = _STUDENT_AND_COUNTER.fullmatch(_TIMESTAMP.sub("0", attempt_name))
    return normalize_name(match[1] if match else attempt_name)


def _get_path_labels(path: Path) -> frozenset[tuple[int, str]]:
    return frozenset(
        (depth, word)
        for depth, part in enumerate(path.with_suffix("").parts)
        for word in (normalize_name(part), *re.findall(r"[^\W_]+", normalize_name(part)))
    )


def _get_counted_stem(name: str) -> str:
    """Return `loops` for `loops_2`; empty if `name` has no trailing counter."""
    stem = _strip_counter(name)
    return "" if stem == name or name[0].isdecimal() else normalize_name(stem)


def _strip_counter(name: str) -> str:
    return _COUNTER.sub("", _TIMESTAMP.sub("0", name))


def _parse_timestamp(name: str) -> float | None:
    """Use only `name`, because copying a file changes its modification time."""
    timestamp = _TIMESTAMP.search(name)
    return parse_time(timestamp.expand(r"\1-\2-\3T\4:\5:\6")) if timestamp else None
