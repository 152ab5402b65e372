"""`unstuck run`: runs a program, and explains its crash on standard error."""

import json
import os
import sys
import time
from argparse import REMAINDER, SUPPRESS, ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from pathlib import Path

from unstuck.analysis.crash_request import CrashRequest, RunJob
from unstuck.analysis.report import Report
from unstuck.cli.batch import Batch, CheckedFile, FileResult
from unstuck.cli.exit_status import ExitStatus
from unstuck.cli.options import add_python_option
from unstuck.cli.sources import FileProblem, SourceFile, find_source_files
from unstuck.course.config import find_config
from unstuck.course.settings import Course
from unstuck.diagnostics.crash import Crash
from unstuck.execution.process import LaunchError, RunResult
from unstuck.execution.python import run_python
from unstuck.languages import C_FAMILY
from unstuck.languages.project import Project
from unstuck.workers import temporary_directories

_MAX_EXAMPLE_COUNT = 1


def add_options(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [--python PROGRAM] FILE [ARGS ...]"
    add_python_option(parser)
    # FILE is then a `RunJob`. An editor's terminal may expand variables in a command line.
    parser.add_argument("--job", action="store_true", help=SUPPRESS)
    # One argument, because argparse would drop a `--` that directly follows FILE.
    parser.add_argument(
        "command_line",
        nargs=REMAINDER,
        metavar="FILE [ARGS ...]",
        help="a C, C++ or Python file, and the arguments that are passed to it",
    )
    parser.set_defaults(report_usage_error=parser.error)


def run(options: Namespace) -> int:
    command_line = options.command_line[options.command_line[:1] == ["--"] :]
    if not command_line:
        options.report_usage_error("the following arguments are required: FILE")
    path, *arguments = command_line
    with redirect_stdout(sys.stderr):  # Standard output belongs to the program.
        if options.job:
            return _run_job_file(Path(path).absolute())
        return _run_job(RunJob(path, options.python), arguments)[0]


def _run_job_file(job_path: Path) -> int:
    job = RunJob(**json.loads(job_path.read_bytes()))
    os.chdir(Path(job.path).parent)
    status, result = _run_job(replace(job, path=Path(job.path).name), ())
    job_path.write_text(json.dumps(asdict(replace(result, path=job.path))), "ascii")
    return status


def _run_job(job: RunJob, arguments: Sequence[str]) -> tuple[int, RunJob]:
    """Return the exit status, and `job` with its crash."""
    source: SourceFile | FileProblem = FileProblem(job.path, "Name a file, not a directory.")
    if not os.path.isdir(job.path):  # noqa: PTH112 - never raises
        source = next(find_source_files([job.path]))
    if isinstance(source, SourceFile):
        try:
            return _run_source(source, job, arguments)
        except LaunchError as error:
            source = FileProblem(job.path, str(error))
    _print_result(source)
    return ExitStatus.PROBLEM, job


def _run_source(source: SourceFile, job: RunJob, arguments: Sequence[str]) -> tuple[int, RunJob]:
    course = find_config(Path(source.path).parent)
    if course.issues:
        raise LaunchError(" ".join(map(str, course.issues)))
    start_time = time.time()
    with temporary_directories.open_directory() as work_directory:
        if source.language in C_FAMILY:
            result = _build_and_run(source, arguments, course, work_directory)
        else:
            result = run_python(source.path, arguments, job.python, work_directory)
    if not result.crash:
        return result.exit_status, job
    if course.help_off_message:
        sys.stderr.write(result.log)
        _print_result(FileProblem(source.path, course.help_off_message))
        return result.exit_status, job
    crash, crash_source = result.crash, source._replace(path=_shorten_path(result.crash.path))
    if _is_modified_since(crash.path, start_time):
        reason = course.wording.render_label("crash-file-changed", said=crash.message)
        _print_result(FileProblem(crash_source.path, reason))
    elif checked := _explain_crash(crash_source, crash, job.python):
        job = replace(job, crash=crash, crash_text=checked.text)
    else:
        sys.stderr.write(result.log)
    return result.exit_status, job


def _build_and_run(
    source: SourceFile, arguments: Sequence[str], course: Course, work_directory: Path
) -> RunResult:
    from unstuck.cli.terminal import print_error
    from unstuck.execution.build import BuildError, build_program
    from unstuck.execution.native import run_native

    path = Path(source.path).parent.resolve() / Path(source.path).name
    project = course.configure_project(Project(str(path.parent), path.name), source.language)
    try:
        executable = build_program(path, source.language, project, work_directory)
    except BuildError as error:
        sources = [source._replace(path=_shorten_path(path)) for path in error.sources]
        if course.help_off_message or ExitStatus.ERRORS not in _check_sources(sources):
            print_error(f"{source.path} could not be built:\n{error}")
        return RunResult(ExitStatus.ERRORS)
    if not executable.has_sanitizers:
        print_error(course.wording.render_label("no-sanitizers", compiler=executable.compiler))
    return run_native(executable, arguments, work_directory)


def _check_sources(sources: Sequence[SourceFile]) -> list[ExitStatus]:
    def print_result(result: FileResult) -> ExitStatus:
        _print_result(result)
        return batch.record_result(result)

    batch = Batch(sources, as_json=False)
    return batch.run(print_result)


def _explain_crash(source: SourceFile, crash: Crash, python: str | None) -> CheckedFile | None:
    """Print the explanation. Return None if the file cannot be analyzed."""
    batch = Batch([source], False, python, lambda task: CrashRequest(**vars(task), crash=crash))
    results: list[FileResult] = []

    def collect_result(result: FileResult) -> ExitStatus:
        results.append(result)
        return batch.record_result(result)

    batch.run(collect_result)
    print()
    if isinstance(checked := results[0], FileProblem):
        _print_result(checked)
        return None
    first, *others = checked.report.diagnostics
    if not first.code.is_crash:
        _print_result(checked)
        return checked
    _print_result(replace(checked, report=Report((first,))), has_location=bool(crash.line))
    if others:
        print(checked.course.wording.render_label("crash-other-warnings"))
    return checked


def _print_result(result: FileResult, has_location: bool = True) -> None:
    from unstuck.cli import display, terminal

    if has_location or isinstance(result, FileProblem):
        display.print_file_result(result, _MAX_EXAMPLE_COUNT)
        return
    diagnostic = result.report.diagnostics[0]
    display.print_note(result.source.path, diagnostic.message, "bold")
    terminal.print_paragraph(terminal.style_message(diagnostic.explanation))


def _shorten_path(path: str | Path) -> str:
    path, directory = Path(path), Path.cwd()
    return str(path.relative_to(directory) if path.is_relative_to(directory) else path)


def _is_modified_since(path: str, start_time: float) -> bool:
    try:
        return start_time < Path(path).stat().st_mtime <= time.time()
    except OSError:
        return True
