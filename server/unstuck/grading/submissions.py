"""Submissions, and the matching of sheet rows to them."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath, PureWindowsPath
from typing import NamedTuple

from unstuck.course.names import normalize_name
from unstuck.grading.sheet import Row, Sheet
from unstuck.languages import LANGUAGE_BY_SUFFIX
from unstuck.languages.project import Project
from unstuck.text.files import FileError, read_file

LINK_MESSAGE = "This is a link that leads out of the submissions."


class Submission(NamedTuple):
    path: str
    language: str
    root: str
    """The directory given on the command line. No link or `#include` may leave it."""
    files: tuple[str, ...] = ()
    """The files of a student's submission, headers last. If empty, `path` is the only file."""
    source_paths: tuple[str, ...] = ()
    """The paths by which the user knows `files`, which are temporary copies."""
    problem: str = ""
    """Why it cannot be graded. It can still have the teacher's mark."""

    def read_files(self, python: str | None) -> Iterator[tuple[str, Project]]:
        if self.problem:
            raise FileError(self.problem)
        root = str(get_absolute_path(self.root))
        for path in map(get_absolute_path, self.files or [self.path]):
            project = Project(str(path.parent), path.name, python=python, root=root)
            try:
                if not project.may_read(path):
                    raise FileError(LINK_MESSAGE)
                yield read_file(path), project
            except FileError as error:
                raise FileError(f"{path.name}: " * bool(self.source_paths) + str(error)) from error


class SheetMarks(NamedTuple):
    marks: dict[Submission, float]
    problems: list[str]
    rejected: dict[str, str]
    """The problem for each path whose mark in the sheet could not be used."""


def match_rows(
    sheet: Sheet, submissions: Sequence[Submission]
) -> Iterator[tuple[Row, list[Submission]]]:
    """Yield each row with the submissions that its `file` cell may refer to."""
    index = _SubmissionIndex(submissions, sheet.path.parent)
    for row in sheet.rows:
        yield row, index.find_matches(row.file) if row.file else []


def match_marks(sheet: Sheet, submissions: Sequence[Submission]) -> SheetMarks:
    """Collect the valid marks. A row may also name a file below the sheet's directory."""
    result = SheetMarks({}, [], {})

    def reject_row(row: Row, matches: list[Submission], reason: str) -> None:
        result.problems.append(f"{row.location}: {reason}")
        if row.error or row.mark is not None:
            result.rejected.update((match.path, result.problems[-1]) for match in matches)

    rows: dict[Submission, dict[float, Row]] = defaultdict(dict)
    for row, matches in match_rows(sheet, submissions):
        if row.error:
            reject_row(row, matches, row.error)
        elif not matches:
            reject_row(row, matches, f"There is no submission `{row.file}`.")
        elif len(matches) > 1:
            examples = f"{matches[0].path} and {matches[1].path}"
            reject_row(row, matches, f"`{row.file}` fits {examples}. Add its directory.")
        elif row.mark is not None:
            rows[matches[0]].setdefault(row.mark, row)
    for submission, rows_by_mark in rows.items():
        first, *others = rows_by_mark.values()
        if others:
            reason = f"`{first.file}` has another mark at {first.location}, so neither is used."
            reject_row(others[0], [submission], reason)
        else:
            result.marks[submission] = next(iter(rows_by_mark))
    return result


class _SubmissionIndex:
    def __init__(self, submissions: Sequence[Submission], sheet_directory: Path) -> None:
        self._sheet_directory = sheet_directory
        self._by_path = {
            get_absolute_path(path): submission
            for submission in submissions
            for path in (submission.path, *submission.source_paths)
        }
        self._by_path_suffix: dict[tuple[str, ...], list[Submission]] = defaultdict(list)
        for path, submission in self._by_path.items():
            # The gradebook has `?` for each non-UTF-8 byte of a name (from old ZIP files).
            parts = (
                *(normalize_name(part.encode(errors="replace").decode()) for part in path.parts),
            )
            for start in range(len(parts)):
                self._by_path_suffix[parts[start:]].append(submission)

    def find_matches(self, name: str) -> list[Submission]:
        parts = (*map(normalize_name, PureWindowsPath(name).parts),)  # Accepts / and \.
        posix_name = name.replace("\\", "/")
        sheet_relative_path = self._sheet_directory / posix_name
        for path in (get_absolute_path(sheet_relative_path), get_absolute_path(posix_name)):
            if path in self._by_path:
                return [self._by_path[path]]
        if matches := self._by_path_suffix.get(parts):
            return [*dict.fromkeys(matches)]
        language = LANGUAGE_BY_SUFFIX.get(sheet_relative_path.suffix.lower())
        is_inside = get_absolute_path(sheet_relative_path).is_relative_to(
            get_absolute_path(self._sheet_directory)
        )
        if language and is_inside and os.path.lexists(sheet_relative_path):
            return [Submission(str(sheet_relative_path), language, str(self._sheet_directory))]
        return []


def get_absolute_path(path: str | PurePath) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - `resolve` would follow links.
