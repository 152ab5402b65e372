"""`unstuck learn`: a course pack and a report from a course's past submissions."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from unstuck.cli.batch import get_max_worker_count
from unstuck.cli.exit_status import ExitStatus
from unstuck.cli.options import add_format_option, add_python_option
from unstuck.cli.output_files import report_write_errors, validate_output_path
from unstuck.cli.terminal import escape_control_characters, print_error, track_progress
from unstuck.course.config import read_config
from unstuck.course.settings import Course, CourseError
from unstuck.languages import LANGUAGE_BY_SUFFIX
from unstuck.languages.project import Project
from unstuck.mining.history import read_history
from unstuck.mining.history.directories import LAYOUTS
from unstuck.mining.history.records import History, HistoryError
from unstuck.mining.task_runner import TaskRunner
from unstuck.text.files import write_atomically
from unstuck.workers import temporary_directories
from unstuck.workers.pool import WorkerPool

if TYPE_CHECKING:
    from unstuck.mining.pipeline import LanguageResult

_DEFAULT_MIN_STUDENTS = 3
_TIMEOUT_SECONDS = 60.0
"""Longer than the editor's timeout, because one task may compile a program six times."""


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "history",
        type=Path,
        metavar="HISTORY",
        help="ProgSnap 2, a directory with one for each student, JSON Lines, or a ZIP of these",
    )
    add(
        "--pack",
        type=Path,
        default="course.pack",
        metavar="FILE",
        help="the pack to write (default: %(default)s)",
    )
    add(
        "--report",
        type=Path,
        metavar="FILE",
        help="the report to write (default: the pack's name and .html)",
    )
    add("--course", type=Path, metavar="FILE", help="the course file; no other is read")
    add(
        "--leave-out",
        action="append",
        default=[],
        metavar="ASSIGNMENT",
        help="use nothing from this assignment; may be repeated",
    )
    add(
        "--name-assignments",
        action="store_true",
        help="show the assignments' names in the report, which otherwise numbers them",
    )
    add(
        "--min-students",
        type=_parse_positive_integer,
        default=_DEFAULT_MIN_STUDENTS,
        metavar="N",
        help="how many must share a mistake or name that is shown (default: %(default)s)",
    )
    add(
        "--language",
        choices=sorted({*LANGUAGE_BY_SUFFIX.values()}),
        help="of code that has no file name",
    )
    add("--layout", choices=LAYOUTS, metavar="LEVELS", help="of directories: " + ", ".join(LAYOUTS))
    add_python_option(parser)
    add_format_option(parser)


def _parse_positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("a whole number from 1 is needed")
    return int(text)


def run(options: Namespace) -> ExitStatus:
    options.report = options.report or Path(f"{options.pack}.html")
    validate_output_path(options.pack, ".pack")
    validate_output_path(options.report, ".html")
    try:
        course = read_config(options.course) if options.course else Course()
        history = read_history(options.history, options.leave_out, options.language, options.layout)
    except (CourseError, HistoryError) as error:
        print_error(str(error))
        return ExitStatus.PROBLEM
    results = _mine_history(history, course, options)
    for location, reason in history.problems.items():
        if options.format == "json":
            print(json.dumps({"path": location, "problem": reason}))
        else:
            print_error(f"{location}: {reason}")
    for notice in history.notices:
        print_error(notice)
    if not results:
        print_error("There is nothing to make a pack of, so no file was written.")
        return ExitStatus.PROBLEM
    _write_outputs(results, history, options)
    is_complete = not history.problems and any(result.model for result in results)
    return ExitStatus.CLEAN if is_complete else ExitStatus.PROBLEM


def _mine_history(history: History, course: Course, options: Namespace) -> list[LanguageResult]:
    from unstuck.mining.pipeline import mine_history

    # Attempts are compiled in an empty root directory, so they cannot include local files.
    with (
        temporary_directories.open_directory() as empty_directory,
        WorkerPool(get_max_worker_count(), timeout_seconds=_TIMEOUT_SECONDS) as workers,
    ):
        project = Project(python=options.python, root=str(empty_directory))
        runner = TaskRunner(
            workers, lambda language: course.configure_project(project, language), track_progress
        )
        return list(mine_history(history, runner, options.min_students))


def _write_outputs(results: list[LanguageResult], history: History, options: Namespace) -> None:
    from unstuck.course.pack import serialize_pack
    from unstuck.mining.report import render_report

    # Write the report first, so that no pack exists without a report of its examples.
    page = render_report(results, history, options.min_students, options.name_assignments)
    with report_write_errors(options.report):
        write_atomically(options.report, page.encode())
    sections = {result.language: section for result in results if (section := result.pack_section)}
    if sections:
        with report_write_errors(options.pack):
            write_atomically(options.pack, serialize_pack(sections))
    if options.format == "json":
        _print_json(results, options, has_pack=bool(sections))
    else:
        for line in _format_summary(results, options, has_pack=bool(sections)):
            print(escape_control_characters(line))


def _get_counts(result: LanguageResult) -> dict[str, int]:
    return {
        "students": result.student_count,
        "attempts": result.attempt_count,
        "pairs": result.pair_count,
        "examples": result.example_count,
    }


def _print_json(results: list[LanguageResult], options: Namespace, has_pack: bool) -> None:
    mistakes = [
        {
            "language": result.language,
            "assignment": assignment,
            "cause": entry.cause.description,
            "semantic": entry.cause.is_semantic,
            "students": entry.student_count,
            "occurrences": entry.occurrence_count,
        }
        for result in results
        for assignment, _, causes in [(None, 0, result.causes), *result.assignments]
        for entry in causes
    ]
    record = {
        "path": str(options.history),
        "pack": str(options.pack) if has_pack else None,
        "report": str(options.report),
        "languages": {result.language: _get_counts(result) for result in results},
        "mistakes": mistakes,
    }
    print(json.dumps(record))


def _format_summary(
    results: list[LanguageResult], options: Namespace, has_pack: bool
) -> Iterator[str]:
    for result in results:
        counts = (f"{name} {count:,}" for name, count in _get_counts(result).items())
        yield f"{result.language}: {', '.join(counts)}"
        for number, (name, student_count, (top, *_)) in enumerate(result.assignments, 1):
            share = f"{top.student_count} of {student_count} students"
            yield f"  Assignment {number}, {name}: {top.cause.description} ({share})"
    if not options.name_assignments and any(result.assignments for result in results):
        yield "The report numbers the assignments as above. --name-assignments shows their names."
    if not has_pack:
        yield f"The report is {options.report}. No pack was written."
        return
    yield f"Read the examples in {options.report} before you hand out {options.pack}."
    setting = f'pack = "{options.pack.name}"'
    yield f"To use it, put it beside unstuck.toml and add at the top of that: {setting}"
