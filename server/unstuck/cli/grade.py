"""`unstuck grade`: suggested marks for the programs that a sheet leaves unmarked."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from unstuck.cli import sources
from unstuck.cli.exit_status import ExitStatus
from unstuck.cli.grade_output import print_records, print_table
from unstuck.cli.options import add_format_option, add_python_option
from unstuck.cli.output_files import report_write_errors, validate_output_path
from unstuck.cli.terminal import escape_control_characters, print_error, print_line, track_progress
from unstuck.course.config import read_config
from unstuck.course.settings import Course, CourseError
from unstuck.grading import outputs, submissions
from unstuck.grading.batch import profile_submissions
from unstuck.grading.gradebook import Gradebook
from unstuck.grading.grader import MAX_MARK_COUNT, MIN_MARK_COUNT, Grade, Grader, ProfiledProgram
from unstuck.grading.lms.assignment import (
    Assignment,
    Entries,
    ImportOptions,
    load_assignment,
    read_test_scores,
)
from unstuck.grading.lms.export import Workspace
from unstuck.grading.lms.upload import write_upload
from unstuck.grading.profile import Profile
from unstuck.grading.scale import Scale
from unstuck.grading.sheet import SheetOptions
from unstuck.grading.submissions import Submission
from unstuck.grading.tables import SheetError
from unstuck.text.files import FileError, write_atomically
from unstuck.workers import temporary_directories


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a file, a directory or a ZIP archive")
    add(
        "--marks",
        type=Path,
        required=True,
        metavar="SHEET",
        help="CSV or xlsx with the columns `file` and `mark`, or the sheet of Moodle, Canvas, "
        "GitHub Classroom or Gradescope; it is only read",
    )
    add("--column", metavar="HEADING", help="the sheet's column of marks")
    add("--encoding", default="utf-8", help="the sheet's encoding, such as cp1252 (default: utf-8)")
    add("--scale", metavar="LABELS", help="marks that are words, lowest first: fail,pass,merit")
    add("--test-results", type=Path, metavar="SHEET", help="`file` and `score`, such as 7/10")
    add("--unit", choices=["student", "file"], help="what gets one mark (default: as in the sheet)")
    add(
        "--starter",
        action="append",
        default=[],
        metavar="PATH",
        help="leave out unchanged copies of this code",
    )
    add(
        "--exclude",
        action="append",
        default=[],
        type=_parse_pattern,
        metavar="GLOB",
        help="leave out matching files and directories",
    )
    add("--upload", type=Path, metavar="FILE", help="write the system's sheet to this .csv file")
    add(
        "--include-suggestions",
        choices=["unflagged", "all"],
        help="also put these suggestions in the upload (default: only your marks)",
    )
    add("--gradebook", type=Path, metavar="FILE", help="also create or update this .csv file")
    add("--report", type=Path, metavar="FILE", help="also write a report to this .html file")
    add("--course", type=Path, metavar="FILE", help="the course file; no other is read")
    add_python_option(parser)
    add_format_option(parser, "csv")


def _parse_pattern(text: str) -> str:
    if not PurePath(text).parts:
        raise ArgumentTypeError("the pattern is empty")
    return text


def run(options: Namespace) -> ExitStatus:
    inputs = [options.marks, options.test_results]
    _validate_output(options.gradebook, ".csv", inputs)
    _validate_output(options.upload, ".csv", [*inputs, options.gradebook])
    _validate_output(options.report, ".html", inputs)
    try:
        with temporary_directories.open_directory() as directory:
            return _grade_submissions(options, _load_assignment(options, directory))
    except (SheetError, CourseError, FileError) as error:
        print_error(str(error))
        return ExitStatus.PROBLEM


def _validate_output(path: Path | None, suffix: str, sheet_paths: Sequence[Path | None]) -> None:
    if path is None:
        return
    for other in filter(None, sheet_paths):
        is_same_file = path.exists() and other.exists() and path.samefile(other)
        if is_same_file or path.resolve() == other.resolve():
            raise OSError(f"{path} is a sheet that this run reads, which is never overwritten.")
    validate_output_path(path, suffix)


def _load_assignment(options: Namespace, temporary_directory: Path) -> Assignment:
    if options.include_suggestions and not options.upload:
        raise SheetError("--include-suggestions needs --upload.")
    labels = options.scale.split(",") if options.scale else []
    scale = Scale(labels=tuple(label.strip() for label in labels))
    import_options = ImportOptions(
        options.paths,
        options.marks,
        SheetOptions(options.encoding, scale, options.column),
        options.gradebook,
        options.unit,
        options.starter,
        options.exclude,
    )
    assignment = load_assignment(import_options, Workspace(temporary_directory), _find_submissions)
    if options.upload and not assignment.worksheet:
        raise SheetError(
            "--upload needs the sheet of Moodle, Canvas, GitHub Classroom or Gradescope as "
            "--marks. For another sheet, use --gradebook."
        )
    return assignment


def _grade_submissions(options: Namespace, assignment: Assignment) -> ExitStatus:
    course = read_config(options.course) if options.course else Course()
    mark_sheet, discovered = assignment.sheet, assignment.entries
    valid_submissions = [entry for entry in discovered.values() if isinstance(entry, Submission)]
    refused = {path: entry for path, entry in discovered.items() if isinstance(entry, str)}
    # Report a mistyped directory before the unmatched sheet rows that it causes.
    print_error(*_format_problems(refused))
    marks, problems, rejected = submissions.match_marks(mark_sheet, valid_submissions)
    problems += assignment.problems
    if options.test_results:
        scores, score_problems = read_test_scores(
            options.test_results, options.encoding, valid_submissions
        )
        assignment.test_scores |= scores
        problems += score_problems
    print_error(*problems)
    _validate_mark_count(len(marks), options.marks)
    gradebook = Gradebook(options.gradebook, mark_sheet, valid_submissions)
    marks = gradebook.merge_marks(marks)
    print_error(*gradebook.problems)
    problems += gradebook.problems
    profiled, failed = _profile_all(
        [*dict.fromkeys([*valid_submissions, *marks])], course, options.python
    )
    failures = refused | failed
    programs = [
        ProfiledProgram(
            entry.path,
            profile,
            marks.get(entry),
            rejected.get(entry.path),
            assignment.test_scores.get(entry.path),
        )
        for entry, profile in profiled.items()
    ]
    print_error(*_format_problems(failed))
    _validate_mark_count(sum(program.mark is not None for program in programs), options.marks)

    grader = Grader(programs)
    grades = [
        grader.grade(index) for index, entry in enumerate(programs) if entry.path in discovered
    ]
    for grade in grades:
        gradebook.add_grade(grade)
    marks_by_path = {submission.path: mark for submission, mark in marks.items()}
    for path, reason in failures.items():
        gradebook.add_failure(path, reason, marks_by_path.get(path))
    if options.gradebook:
        with report_write_errors(options.gradebook):
            gradebook.save(options.gradebook)
    if options.report:
        page = outputs.render_report(
            mark_sheet,
            grades,
            problems + _format_problems(failures),
            grader.feature_weights,
        )
        with report_write_errors(options.report):
            write_atomically(options.report, page.encode("utf-8", "replace"))
    if options.format == "json":
        print_records(assignment, grades, failures)
    elif options.format == "csv":
        print(gradebook.to_csv(), end="")
    else:
        print_table(grades, assignment)
    if options.upload:
        problems += _save_upload(options, assignment, marks_by_path, grades)
    if failures or problems:
        return ExitStatus.PROBLEM
    return ExitStatus.ERRORS if any(entry.profile.error for entry in programs) else ExitStatus.CLEAN


def _save_upload(
    options: Namespace,
    assignment: Assignment,
    teacher_marks: Mapping[str, float],
    grades: Sequence[Grade],
) -> list[str]:
    """Return the problems, which are also printed."""
    suggestions = {
        grade.path: grade.mark
        for grade in grades
        if options.include_suggestions
        and (options.include_suggestions == "all" or not grade.reasons)
        and not grade.has_rejected_mark
    }
    try:
        summary = write_upload(options.upload, assignment, {**suggestions, **teacher_marks})
    except (SheetError, FileError) as error:
        raise SheetError(f"{options.upload} was not written. {error}") from error
    if options.format == "text":
        destination = " and ".join(
            map(str, filter(None, [options.upload, summary.results_directory]))
        )
        print_line(
            f"Wrote {escape_control_characters(destination)}. "
            f"Marks added: {summary.added_count:,}. Still unmarked: {summary.unmarked_count:,}."
        )
    problems = [
        f"{path}: Its cell in {options.marks} is locked or excused, so your mark was not added."
        for path in summary.locked_paths
        if path in teacher_marks
    ]
    print_error(*problems)
    return problems


def _format_problems(reasons: Mapping[str, str]) -> list[str]:
    return [f"{path}: {reason}" for path, reason in reasons.items()]


def _find_submissions(paths: Sequence[str]) -> Entries:
    entries: Entries = {}
    seen = set()
    for argument in paths:
        root = argument if os.path.isdir(argument) else str(Path(argument).parent)  # noqa: PTH112
        for source in sources.find_source_files([argument]):
            if (absolute_path := submissions.get_absolute_path(source.path)) not in seen:
                seen.add(absolute_path)
                path, detail = source
                is_problem = isinstance(source, sources.FileProblem)
                entries[path] = detail if is_problem else Submission(path, detail, root)
    return entries


def _validate_mark_count(mark_count: int, path: Path) -> None:
    if not MIN_MARK_COUNT <= mark_count <= MAX_MARK_COUNT:
        raise SheetError(
            f"{path} gives usable marks for {mark_count:,} of the programs. "
            f"From {MIN_MARK_COUNT} to {MAX_MARK_COUNT:,} are needed, and a few dozen do well."
        )


def _profile_all(
    selected: Sequence[Submission], course: Course, python: str | None
) -> tuple[dict[Submission, Profile], dict[str, str]]:
    profiled, failed = {}, {}
    with track_progress(len(selected)) as advance:
        for submission, outcome in profile_submissions(selected, course, python):
            if isinstance(outcome, Profile):
                profiled[submission] = outcome
            else:
                failed[submission.path] = outcome
            advance()
    print_error(*sorted({notice for profile in profiled.values() for notice in profile.notices}))
    return {entry: profiled[entry] for entry in selected if entry in profiled}, failed
