"""Finds the diagnostics at a cursor, a selection or another tool's diagnostic."""

import re
from enum import IntEnum

from lsprotocol import types

from unstuck.analysis.report import CompilerMessage, Diagnostic
from unstuck.languages import C_FAMILY
from unstuck.lsp.document_report import DocumentReport
from unstuck.text.lines import LineIndex

_UP_TO_NEXT_TOKEN = re.compile(r"(?:\s|//.*|/\*.*?\*/)*+\w*")


class _Gap(IntEnum):
    NONE = 0
    SAME_LINE = 1
    NEXT_LINE = 2
    FAR = 3


def get_spans(diagnostic: Diagnostic) -> list[Diagnostic | CompilerMessage]:
    return [diagnostic, *diagnostic.compiler_messages]


def find_diagnostics_in_range(report: DocumentReport, start: int, end: int) -> list[Diagnostic]:
    """Return the diagnostics with a span on a line of the range, nearest first.

    If there is none, return the C errors directly before the token at `start`, because clangd
    underlines the next line's first token for a missing semicolon.
    """
    matches = _find_within(_Gap.SAME_LINE, report, start, end)
    if matches or report.language not in C_FAMILY:
        return matches
    return [
        diagnostic
        for diagnostic in report.diagnostics
        if diagnostic.severity == "error"
        and diagnostic.end <= start
        and _measure_gap(report.document.lines, diagnostic, start, start) is _Gap.NEXT_LINE
        and _UP_TO_NEXT_TOKEN.fullmatch(report.document.text, diagnostic.end, start)
    ]


def sort_diagnostics_by_distance(report: DocumentReport, offset: int) -> list[Diagnostic]:
    return _find_within(_Gap.FAR, report, offset, offset)


def find_matching_diagnostic(
    report: DocumentReport, external: types.Diagnostic, start: int, end: int
) -> Diagnostic | None:
    """Return the diagnostic for the error that `external` reports between `start` and `end`."""
    if external.severity in (None, types.DiagnosticSeverity.Error):
        # Compilers differ in reporting a missing token before or after a line break.
        matches = _find_within(_Gap.NEXT_LINE, report, start, end)
    elif external.severity == types.DiagnosticSeverity.Warning:
        # Most warnings on a broken line are about something else, such as an unused variable.
        matches = _find_within(_Gap.NONE, report, start, end)
    else:
        matches = []
    return matches[0] if matches else None


def _find_within(max_gap: _Gap, report: DocumentReport, start: int, end: int) -> list[Diagnostic]:
    lines = report.document.lines

    def get_distance(diagnostic: Diagnostic) -> tuple[_Gap, bool, int]:
        return min(
            (_measure_gap(lines, span, start, end), span is not diagnostic, abs(span.start - start))
            for span in get_spans(diagnostic)
        )

    ranked = sorted(report.diagnostics, key=get_distance)
    return [diagnostic for diagnostic in ranked if get_distance(diagnostic)[0] <= max_gap]


def _measure_gap(
    lines: LineIndex, span: Diagnostic | CompilerMessage, start: int, end: int
) -> _Gap:
    earlier_end, later_start = min(span.end, end), max(span.start, start)
    if later_start <= earlier_end:
        return _Gap.NONE
    first_line, last_line = lines.get_line_index(earlier_end), lines.get_line_index(later_start)
    if first_line == last_line:
        return _Gap.SAME_LINE
    has_code_between = any(lines[index].strip() for index in range(first_line + 1, last_line))
    return _Gap.FAR if has_code_between else _Gap.NEXT_LINE
