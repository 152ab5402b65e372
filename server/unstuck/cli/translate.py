"""`unstuck translate`: C++ from `.pseudo` files."""

import sys
from argparse import ArgumentParser, Namespace
from typing import cast

from unstuck.analysis.report import Request
from unstuck.cli import json_output, sources
from unstuck.cli.batch import Batch, FileResult, get_exit_status
from unstuck.cli.exit_status import ExitStatus
from unstuck.cli.options import add_format_option, add_paths_argument
from unstuck.cli.sources import FileProblem
from unstuck.translation.results import Translation
from unstuck.translation.tasks import SUFFIX, Translate


def add_options(parser: ArgumentParser) -> None:
    add_paths_argument(parser)
    add_format_option(parser)
    parser.add_argument("--model", metavar="DIRECTORY", help="the directory of a custom line model")


def run(options: Namespace) -> ExitStatus:
    source_files = list(sources.find_source_files(options.paths, {SUFFIX: "cpp"}))

    def print_outcome(outcome: FileResult) -> ExitStatus:
        if options.format == "json":
            _print_json(outcome)
        else:
            _print_text(outcome, is_single_file=len(source_files) == 1)
        return get_exit_status(outcome)

    def create_task(request: Request) -> Translate:
        return Translate(
            request.text, project=request.project, course=request.course, model=options.model
        )

    return max(
        Batch(source_files, options.format == "json", create_task=create_task).run(print_outcome)
    )


def _print_json(outcome: FileResult) -> None:
    if isinstance(outcome, FileProblem):
        json_output.print_record(outcome)
        return
    result = cast(Translation, outcome.report)
    sources = [None if line is None else line + 1 for line in result.sources]
    json_output.print_record(outcome, text=result.text, compiles=result.compiles, sources=sources)


def _print_text(outcome: FileResult, is_single_file: bool) -> None:
    """Print the C++ to standard output and the diagnostics to standard error."""
    from unstuck.cli.terminal import escape_control_characters

    if isinstance(outcome, FileProblem):
        print(escape_control_characters(f"{outcome.path}: {outcome.reason}"), file=sys.stderr)
        return
    path, text = outcome.source.path, cast(Translation, outcome.report).text
    if not is_single_file:
        print(f"// {escape_control_characters(path)}")
    print(
        escape_control_characters(text, keep="\n\t") if sys.stdout.isatty() else text,
        end="" if is_single_file else "\n",
    )
    render_label = outcome.course.wording.render_label
    for diagnostic in outcome.report.diagnostics:
        line, _ = outcome.get_position(diagnostic.start)
        details = [diagnostic.explanation]
        for fix in diagnostic.fixes:
            fix_line, _ = outcome.get_position(fix.edits[0].end)
            key = "step-fix-after" if fix.edits[0].text[:1] in ("\r", "\n") else "step-fix"
            details.append(render_label(key, title=fix.title, line=fix_line))
        heading = f"{path}:{line}: {render_label(diagnostic.severity)}: {diagnostic.message}"
        for text in heading, *(f"    {detail}" for detail in details if detail):
            print(escape_control_characters(text), file=sys.stderr)
