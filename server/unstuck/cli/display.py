"""Prints diagnostics, examples, repairs and diffs as text."""

import sys
from collections.abc import Sequence

from rich.text import Text

from unstuck.analysis.report import Diagnostic, Fix
from unstuck.cli.batch import Batch, CheckedFile, FileResult
from unstuck.cli.sources import FileProblem
from unstuck.cli.terminal import (
    console,
    escape_control_characters,
    print_line,
    print_paragraph,
    style_message,
)
from unstuck.examples.example import Span
from unstuck.messages.overrides import MessageOverrides

_SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow"}
_SUMMARY_STYLES = {"clean": "green", "warned": "yellow", "faulty": "red", "unhandled": "red"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_MAX_COMPILER_MESSAGES = 4
_MIN_DISPLAYED_CONFIDENCE = 0.005
"""Anything lower would be rounded to 0%."""
_CONTEXT_CHARACTERS = 70
"""Characters of a long line that are shown on each side of the underline."""


def print_file_result(result: FileResult, max_example_count: int) -> None:
    if isinstance(result, FileProblem):
        print_file_problem(result)
        return
    overrides = result.course.wording
    for diagnostic in result.report.diagnostics:
        print_diagnostic_heading(result, diagnostic)
        _print_source_line(result, diagnostic)
        _print_compiler_messages(result, diagnostic)
        if diagnostic.explanation not in ("", diagnostic.message):
            print_line()
            print_paragraph(style_message(diagnostic.explanation))
        for example in diagnostic.examples[:max_example_count]:
            key = "students-mistake" if example.students else "same-mistake"
            print_line("\n  ", style_message(overrides.render_label(key), "bold"))
            _print_example_code("-", example.before, example.removed)
            _print_example_code("+", example.after, example.added)
        if diagnostic.fixes and not result.report.repairs:
            print_line("\n  ", style_message(overrides.render_label("fixes"), "bold"))
            _print_fixes(diagnostic.fixes, overrides)
        print_line()
    if result.report.repairs:
        print_line("  ", style_message(overrides.render_label("repairs"), "bold"))
        _print_fixes(result.report.repairs, overrides)
        print_line()


def print_file_problem(problem: FileProblem) -> None:
    print_note(problem.path, problem.reason, "red")


def print_note(path: str, text: str, style: str = "") -> None:
    print_line((f"{escape_control_characters(path)}: ", "bold"), style_message(text, style))


def print_diagnostic_heading(file: CheckedFile, diagnostic: Diagnostic) -> None:
    line, column = file.get_position(diagnostic.start)
    location = f"{escape_control_characters(file.source.path)}:{line}:{column}: "
    label = file.course.wording.render_label(diagnostic.severity)
    severity = style_message(f"{label}: ", _SEVERITY_STYLES[diagnostic.severity])
    print_line((location, "bold"), severity, style_message(diagnostic.message, "bold"))


def print_alternatives(repairs: Sequence[Fix], overrides: MessageOverrides) -> None:
    _print_fixes(repairs, overrides)
    print_paragraph(style_message(overrides.render_label("how-to-choose")))


def print_diff(patch: str) -> None:
    if console.is_terminal:
        for line in patch.split("\n")[:-1]:
            escaped_line = escape_control_characters(line.removesuffix("\r"), keep="\t")
            print_line((escaped_line, _DIFF_STYLES.get(line[:1], "")))
    else:
        # Write bytes with the original tabs and line endings, for `patch` and `git apply`.
        sys.stdout.flush()
        sys.stdout.buffer.write(
            escape_control_characters(patch, keep="\t\n\f\r\ufeff\u200d").encode("utf-8")
        )


def print_summary(batch: Batch) -> None:
    counts = []
    for kind, style in _SUMMARY_STYLES.items():
        if count := batch.summary_counts[kind]:
            key = f"{kind}-file" if count == 1 else f"{kind}-files"
            counts.append(style_message(batch.wording.render_label(key, count=count), style))
    print_line(Text(", ").join(counts), ".")


def _style_code(text: str, style: str = "") -> Text:
    return Text(escape_control_characters(text.replace("\t", "    ")), style)


def _print_source_line(file: CheckedFile, diagnostic: Diagnostic) -> None:
    line_number, column = file.get_position(diagnostic.start)
    line, start = file.lines[line_number - 1], column - 1
    end = start + min(diagnostic.end - diagnostic.start, _CONTEXT_CHARACTERS)
    style = _SEVERITY_STYLES[diagnostic.severity]
    first, last = max(start - _CONTEXT_CHARACTERS, 0), end + _CONTEXT_CHARACTERS
    before = _style_code("..." * (first > 0) + line[first:start])
    underlined = _style_code(line[start:end], style)
    after = _style_code(line[end:last] + "..." * (len(line) > last))
    gutter = f"{line_number:>5} | "
    print_line((gutter, "dim"), before, underlined, after)
    caret = "^" + "~" * (underlined.cell_len - 1)
    print_line(("| ".rjust(len(gutter)), "dim"), " " * before.cell_len, (caret, style))


def _print_compiler_messages(file: CheckedFile, diagnostic: Diagnostic) -> None:
    render_label = file.course.wording.render_label
    texts: list[str] = []
    for entry in diagnostic.compiler_messages[:_MAX_COMPILER_MESSAGES]:
        first_key = "checker-says" if entry.is_from_checker else "compiler-says"
        key = "compiler-adds" if texts else first_key
        texts.append(render_label(key, line=file.get_position(entry.start)[0], said=entry.message))
    if omitted_count := len(diagnostic.compiler_messages) - len(texts):
        texts.append(render_label("compiler-says-more", count=omitted_count))
    for text in texts:
        print_paragraph(Text(escape_control_characters(text), "dim"))


def _print_example_code(sign: str, code: str, changed: Sequence[Span]) -> None:
    """Show the `changed` spans in reverse video, or with carets if there is no color."""
    color = _DIFF_STYLES[sign]
    offset = 0
    for line in code.split("\n"):
        styled_line, carets = Text(), ""
        for index, character in enumerate(line, offset):
            is_changed = any(start <= index < end for start, end in changed)
            styled_character = _style_code(character, f"bold reverse {color}" if is_changed else "")
            styled_line += styled_character
            carets += ("^" if is_changed else " ") * styled_character.cell_len
        offset += len(line) + 1
        print_line((f"    {sign} ", color), styled_line)
        if "^" in carets and (console.color_system is None or console.no_color):
            print_line("      ", carets.rstrip())


def _print_fixes(fixes: Sequence[Fix], overrides: MessageOverrides) -> None:
    for number, fix in enumerate(fixes, 1):
        percent = f"{fix.confidence:.0%}" if fix.confidence > _MIN_DISPLAYED_CONFIDENCE else "<1%"
        label = overrides.render_label("sure", percent=percent) if fix.preferred else percent
        confidence = f"  ({escape_control_characters(label)})", "green" if fix.preferred else "dim"
        print_line(f"    {number}. ", style_message(fix.title), confidence)
