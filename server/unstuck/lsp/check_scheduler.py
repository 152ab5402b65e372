"""Schedules the checks of an open file: each text once, and only the newest."""

import asyncio
import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import NamedTuple

from unstuck.analysis.report import AnalysisError, Diagnostic, Report, Task
from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.text.document import Document
from unstuck.text.edits import Edit, compute_edit
from unstuck.workers.pool import WorkerPool

CHECK_DELAY_SECONDS = 0.3
"""Time without a keystroke before a changed file is checked, and between two early checks."""
_CLOSING_KEYS = frozenset(";:)}\r\n")
_MAX_KEYSTROKE_LENGTH = 2
"""An editor types or deletes a pair of brackets or quotes with one key."""
_MAX_CACHED_REPORTS = 16
_MAX_CACHE_AGE_SECONDS = 60.0
"""A report also depends on files that other programs may change."""


class _CachedReport(NamedTuple):
    task: Task[Report]
    report: Report
    expires_at: float


class CheckScheduler:
    """Keeps one file's report up to date. Must be used on the event loop's thread.

    `create_task` returns the task for a document, or None if it must not be checked.
    `publish_preliminary` gets the report without fixes while a slow search is running.
    """

    def __init__(
        self,
        workers: WorkerPool,
        create_task: Callable[[Document], Task[Report] | None],
        document: Document,
        publish: Callable[[Document, Report], None],
        publish_preliminary: Callable[[Document, Report], None],
    ) -> None:
        self.document = document
        self._workers = workers
        self._create_task = create_task
        self._publish, self._publish_preliminary = publish, publish_preliminary
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._last_early_check_time = -math.inf
        self._cache: deque[_CachedReport] = deque(maxlen=_MAX_CACHED_REPORTS)
        self.report = Report()
        # Set while `report` describes `document`, and permanently once the file is closed.
        self._is_current = asyncio.Event()
        self._waiter_count = 0
        self._submit_task(create_task(document))

    def update_document(self, document: Document) -> None:
        """Also called with an unchanged document, when one of its dependencies has changed."""
        old_text, self.document = self.document.text, document
        self._is_current.clear()
        self._cancel_timer()
        if is_edited := document.text != old_text:
            self._future.cancel()
            self._cache_report()
        else:
            self.clear_cache()
        if self._waiter_count or (is_edited and self._claim_early_check(old_text)):
            self._update_report()
        else:
            self._timer = self._loop.call_later(CHECK_DELAY_SECONDS, self._update_report)

    def check_now(self, force: bool = False) -> None:
        """Skip the delay. `force` repeats an identical task, because files on disk have changed."""
        # Retry a failure or a partial report: the worker may have been killed, or starved of CPU.
        if force := force or (self._is_current.is_set() and self.report.is_partial):
            self.clear_cache()
        self._update_report(force)

    def clear_cache(self) -> None:
        """Keep no report so far, because a file on which it may depend has changed."""
        self._cache.clear()
        self._expires_at = -math.inf

    def close(self) -> None:
        self._cancel_timer()
        self.report = Report()
        self._is_current.set()
        self._future.cancel()

    async def wait_for_report(self) -> Report:
        """Return the report for `document`, which may have changed while waiting."""
        self._waiter_count += 1
        try:
            if self._timer or (self._future.done() and not self._is_current.is_set()):
                self._update_report()
            while not self._is_current.is_set():
                await self._is_current.wait()
        finally:
            self._waiter_count -= 1
        return self.report

    def _cache_report(self) -> None:
        """Keep the last task's report, for an undo."""
        if self._task and self._future.done() and not self._future.cancelled():
            report = _get_report(self._future)
            if not report.is_partial and all(entry.report is not report for entry in self._cache):
                self._cache.append(_CachedReport(self._task, report, self._expires_at))

    def _claim_early_check(self, old_text: str) -> bool:
        """Whether to skip the delay: the report is cached, or the edit may be the last one."""
        text, now = self.document.text, self._loop.time()
        if any(entry.task.text == text and entry.expires_at > now for entry in self._cache):
            return True
        is_due = now - self._last_early_check_time >= CHECK_DELAY_SECONDS
        if is_early := is_due and _may_end_typing(compute_edit(old_text, text)):
            self._last_early_check_time = now
        return is_early

    def _update_report(self, force: bool = False) -> None:
        self._cancel_timer()
        task = self._create_task(self.document)
        if force or task != self._task or self._future.cancelled():
            self._future.cancel()
            self._submit_task(task)
        elif self._future.done():
            self.report = _get_report(self._future)
            self._is_current.set()
            self._publish(self.document, self.report)
        elif self._preliminary:
            self._publish_preliminary(self.document, self._preliminary)

    def _submit_task(self, task: Task[Report] | None) -> None:
        self._is_current.clear()
        self._task = task
        self._preliminary: Report | None = None
        now = self._loop.time()
        self._expires_at = now + _MAX_CACHE_AGE_SECONDS
        cached = (
            entry.report for entry in self._cache if entry.expires_at > now and entry.task == task
        )
        report = next(cached, None)
        if task and not report:
            self._future = self._workers.submit(
                task, lambda report: self._call_on_loop(self._handle_preliminary, task, report)
            )
        else:
            self._future = Future()
            self._future.set_result(report or Report())
        self._future.add_done_callback(lambda done: self._call_on_loop(self._handle_result, done))

    def _call_on_loop[*Arguments](
        self, callback: Callable[[*Arguments], None], *arguments: *Arguments
    ) -> None:
        """Called on a thread of the worker pool."""
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(callback, *arguments)

    def _handle_preliminary(self, task: Task[Report], report: Report) -> None:
        if task is self._task and not self._future.done():
            self._preliminary = report
            if not self._timer:
                self._update_report()

    def _handle_result(self, future: Future[Report]) -> None:
        if future is self._future and not self._timer and not self._is_current.is_set():
            self._update_report()

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None


def _may_end_typing(edit: Edit) -> bool:
    """Whether `edit` closes a construct, or is more than a keystroke, like a paste or a fix."""
    is_keystroke = max(len(edit.text), edit.end - edit.start) <= _MAX_KEYSTROKE_LENGTH
    return not is_keystroke or edit.text[:1] in _CLOSING_KEYS


def _get_report(future: Future[Report]) -> Report:
    try:
        return future.result()
    except AnalysisError as error:
        # A warning, because the file may be valid.
        diagnostic = Diagnostic("warning", 0, 0, str(error), code=DiagnosticCode.CHECK_FAILED)
        return Report((diagnostic,), is_partial=True)
