"""Keeps a file's published diagnostics stable during typing and during a slow search."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from unstuck.analysis.report import CompilerMessage, Diagnostic
from unstuck.lsp.diagnostic_lookup import get_spans
from unstuck.lsp.document_report import DocumentReport
from unstuck.text.edits import compute_edit, map_offset

DEBOUNCE_SECONDS = 1.5
"""Time without a keystroke before a new diagnostic appears; longer than a slow typist's pauses."""


class _PublishedDiagnostic(NamedTuple):
    diagnostic: Diagnostic
    is_edited: bool = False
    """Whether its line, or that of one of its compiler messages, was edited after publication."""
    is_preliminary: bool = False
    """Whether it was placed before the search for fixes had located the mistake."""


class DiagnosticDebouncer:
    """A half-typed line causes and hides errors on other lines. During typing, no diagnostic is
    added or reworded; one is removed only when an edit has fixed it.
    """

    def __init__(self, publish: Callable[[DocumentReport], None]) -> None:
        self._publish = publish
        self._published: list[_PublishedDiagnostic] = []
        self._pending_report: DocumentReport | None = None
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_waiting(self) -> bool:
        return self._timer is not None

    def track_edit(self, old_text: str, new_text: str) -> None:
        """Shift the published diagnostics by an edit, as the editor does."""
        if not self._published or old_text == new_text:
            return
        edit = compute_edit(old_text, new_text)

        def shift_span[Span: (Diagnostic, CompilerMessage)](span: Span) -> Span:
            start = map_offset(span.start, [edit])
            # Text typed directly after an underline, such as a line break, does not extend it.
            end = span.end if span.end <= edit.start else map_offset(span.end, [edit])
            return replace(span, start=start, end=max(start, end))

        def is_edited(span: Diagnostic | CompilerMessage) -> bool:
            between = old_text[min(span.end, edit.end) : max(span.start, edit.start)]
            return "\n" not in between and "\r" not in between

        for index, (entry, was_edited, is_preliminary) in enumerate(self._published):
            messages = tuple(map(shift_span, entry.compiler_messages))
            shifted = replace(shift_span(entry), compiler_messages=messages)
            is_affected = was_edited or any(map(is_edited, get_spans(entry)))
            self._published[index] = _PublishedDiagnostic(shifted, is_affected, is_preliminary)

    def restart_timer(self) -> None:
        self.cancel_timer()
        self._timer = asyncio.get_running_loop().call_later(DEBOUNCE_SECONDS, self._handle_timeout)

    def cancel_timer(self) -> None:
        """The next report will be published unchanged."""
        self._pending_report = None
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def submit_report(self, report: DocumentReport) -> None:
        """`report` must describe the current text."""
        get_line, diagnostics = report.document.lines.get_line_index, report.diagnostics
        published_keys = {(get_line(entry.start), entry.message) for entry, *_ in self._published}
        edited_lines = {
            get_line(entry.start) for entry, is_edited, _ in self._published if is_edited
        }
        new_keys = {(get_line(entry.start), entry.message) for entry in diagnostics}
        error_lines = {get_line(span.start) for entry in diagnostics for span in get_spans(entry)}
        if not self._timer or (new_keys <= published_keys and not edited_lines & error_lines):
            self._publish_report(report)
            return
        self._pending_report = report
        remaining = [
            entry
            for entry in self._published
            if not entry.is_edited or get_line(entry.diagnostic.start) in error_lines
        ]
        if len(remaining) < len(self._published):
            self._published = remaining
            self._publish(report.replace_diagnostics(entry.diagnostic for entry in remaining))

    def submit_preliminary(self, report: DocumentReport) -> None:
        """Add the underlines that the complete report is certain to have, and remove none."""
        report = replace(report, is_preliminary=True)
        if self._timer:
            self._pending_report = report
            return
        self._pending_report = None
        get_line = report.document.lines.get_line_index
        spans = (span for entry in self._published for span in get_spans(entry.diagnostic))
        published_lines = {get_line(span.start) for span in spans}
        # The search may show that a later error only follows from the first one.
        added = [
            _PublishedDiagnostic(entry, is_preliminary=True)
            for index, entry in enumerate(report.diagnostics)
            if (not index or entry.severity == "warning" or entry.error_flag)
            and get_line(entry.start) not in published_lines
        ]
        if added:
            self._published += added
            self._publish(report.replace_diagnostics(entry.diagnostic for entry in self._published))

    def _handle_timeout(self) -> None:
        self._timer = None
        if report := self._pending_report:
            (self.submit_preliminary if report.is_preliminary else self._publish_report)(report)

    def _publish_report(self, report: DocumentReport) -> None:
        self._pending_report = None
        retained = [*self._retain_preliminary_underlines(report)]
        self._published = [*map(_PublishedDiagnostic, report.diagnostics), *retained]
        self._publish(report.replace_diagnostics(entry.diagnostic for entry in self._published))

    def _retain_preliminary_underlines(
        self, report: DocumentReport
    ) -> Iterator[_PublishedDiagnostic]:
        """If the mistake is on another line than the compiler's error, both stay underlined."""
        get_line = report.document.lines.get_line_index
        for published in self._published:
            line = get_line(published.diagnostic.start)
            if not published.is_preliminary or any(
                get_line(d.start) == line for d in report.diagnostics
            ):
                continue
            for cause in report.diagnostics:
                if errors := [e for e in cause.compiler_messages if get_line(e.start) == line]:
                    cause_line = get_line(cause.start) + 1
                    message = report.course.wording.render_label("cause-on-line", line=cause_line)
                    error = errors[0]
                    pointer = Diagnostic(
                        cause.severity, error.start, error.end, message, "", (error,)
                    )
                    yield _PublishedDiagnostic(pointer, is_preliminary=True)
                    break
