"""A pool of worker processes, in which a crash, hang or slow file costs only that one file."""

import itertools
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from typing import Any, Self

from unstuck.analysis.report import AnalysisError, Report, Result, Task
from unstuck.languages.deadline import TaskCancelled
from unstuck.text.files import FILE_TOO_LARGE_MESSAGE, MAX_FILE_BYTES
from unstuck.workers.limits import LimitMonitor
from unstuck.workers.main import WorkerRequest
from unstuck.workers.process import WorkerProcess

DEFAULT_TIMEOUT_SECONDS = 10.0
DEFAULT_MAX_MEMORY_BYTES = 1 << 30

_LOAD_TIMEOUT_SECONDS = 60.0
_JOIN_TIMEOUT_SECONDS = 5.0
_SLOW_TASK_SECONDS = 0.5
"""A spare worker may start once every running task has taken this long."""
_ABANDON_SECONDS = 2.0
"""A cancelled task that has run this long is stuck in a check, so its document may move on."""
_SPARE_IDLE_SECONDS = 10.0
"""A spare worker exits after this idle time, to release its memory."""
_POLL_INTERVAL_SECONDS = 0.05
_CLOSED_MESSAGE = "Unstuck was stopped before this file was checked."


@dataclass(eq=False)
class _Job:
    task: Task[Any]
    future: Future[Any]
    """Stays pending while the task runs, so that it can still be cancelled."""
    on_preliminary: Callable[[Report], None] | None
    preliminary: Report | None = None


@dataclass(eq=False)
class _WorkerSlot:
    """The pool's state for one worker."""

    worker: WorkerProcess
    queue: SimpleQueue[WorkerRequest | None] = field(default_factory=SimpleQueue)
    languages: set[str] = field(default_factory=set)
    documents: set[str] = field(default_factory=set)
    closed_documents: list[str] = field(default_factory=list)
    request: WorkerRequest | None = None
    job: _Job | None = None
    """None while `request` loads a language."""
    limits: LimitMonitor | None = None
    state_changed_at: float = field(default_factory=time.monotonic)

    @property
    def elapsed_seconds(self) -> float:
        return time.monotonic() - self.state_changed_at

    @property
    def is_slow(self) -> bool:
        """A search with a preliminary report can be preempted, unless it is stuck in a check."""
        is_searching = self.job and self.job.preliminary
        return self.elapsed_seconds > (_ABANDON_SECONDS if is_searching else _SLOW_TASK_SECONDS)

    def blocks_document(self, document: str | None) -> bool:
        if not self.job or document is None or self.job.task.document != document:
            return False
        return not (self.job.future.cancelled() and self.elapsed_seconds > _ABANDON_SECONDS)


class WorkerPool:
    """Safe to call from any thread. Futures are completed on the pool's own threads."""

    def __init__(
        self,
        size: int,
        *,
        max_spare_count: int = 0,
        warms_up: bool = False,
        timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS,
        max_memory_bytes: int = DEFAULT_MAX_MEMORY_BYTES,
    ) -> None:
        """Up to `max_spare_count` workers are added while all others run slow tasks.

        With `warms_up`, idle workers load the models that a later task may need.
        """
        self._warms_up, self._request_ids = warms_up, itertools.count()
        self._size, self._max_size = size, size + max_spare_count
        self._timeout_seconds = timeout_seconds
        self._max_memory_bytes = max_memory_bytes
        self._lock = threading.Lock()
        self._slots: list[_WorkerSlot] = []
        self._io_threads: list[threading.Thread] = []
        self._queued_jobs: list[_Job] = []
        self._preloaded_languages: list[str] = []
        self._is_closed = False
        self._needs_monitoring = threading.Event()
        threading.Thread(target=self._monitor_limits, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(
        self, task: Task[Result], on_preliminary: Callable[[Report], None] | None = None
    ) -> Future[Result]:
        """The future fails only with AnalysisError. Cancelling it also stops a running task.

        If the search for a `Request` is slow, `on_preliminary` gets its report without fixes.
        """
        future: Future[Result] = Future()
        if reason := get_rejection_reason(task.text):
            future.set_exception(AnalysisError(reason))
            return future
        future.add_done_callback(self._interrupt_if_cancelled)
        with self._lock:
            self._queued_jobs.append(_Job(task, future, on_preliminary))
        self._dispatch_jobs()
        return future

    def preload_language(self, language: str) -> None:
        """Start the workers and have them load a language, without waiting for either."""
        with self._lock:
            if language not in self._preloaded_languages:
                self._preloaded_languages.append(language)
        self._dispatch_jobs()

    def close_document(self, document: str) -> None:
        with self._lock:
            self._release_document(document)

    def close(self) -> None:
        """Kill the workers and fail all unfinished futures."""
        with self._lock:
            self._is_closed = True
            for slot in list(self._slots):
                self._remove_worker(slot)
        self._needs_monitoring.set()
        self._dispatch_jobs()
        # These daemon threads must finish removing their workers' temporary directories.
        for thread in self._io_threads:
            if thread is not threading.current_thread():
                thread.join(_JOIN_TIMEOUT_SECONDS)

    def _dispatch_jobs(self) -> None:
        with self._lock:
            reason = _CLOSED_MESSAGE if self._is_closed else self._resize_pool()
            self._assign_jobs()
            self._preempt_search()
            if self._slots:
                return
            failed_jobs, self._queued_jobs = self._queued_jobs, []
        for job in failed_jobs:
            _complete_job(job, AnalysisError(reason))

    def _interrupt_if_cancelled(self, future: Future[Any]) -> None:
        if future.cancelled():
            with self._lock:
                running = [
                    (s.worker, s.request) for s in self._slots if s.job and s.job.future is future
                ]
            for worker, request in running:
                if request:
                    worker.cancel_request(request)

    def _preempt_search(self) -> None:
        """Stop a slow search that delays another document's diagnostics. It is queued again."""
        for job in self._queued_jobs:
            document = job.task.document
            if (
                job.on_preliminary
                and not job.preliminary
                and not self._is_document_running(document)
            ):
                for slot in self._slots:
                    is_ready = job.task.language in slot.languages
                    if is_ready and slot.request and slot.job and slot.job.preliminary:
                        slot.worker.cancel_request(slot.request)
                        return

    def _resize_pool(self) -> str | None:
        """Replace dead workers and start missing ones. Return an error message if a start fails."""
        for slot in [slot for slot in self._slots if not (slot.request or slot.worker.is_alive)]:
            self._remove_worker(slot)
        for slot in self._slots[self._size :]:
            if not slot.request and slot.elapsed_seconds > _SPARE_IDLE_SECONDS:
                self._remove_worker(slot)
        for job in [job for job in self._queued_jobs if job.future.cancelled()]:
            self._queued_jobs.remove(job)
            job.future.set_running_or_notify_cancel()
        running = [slot for slot in self._slots if slot.job]
        startable_count = sum(
            not self._is_document_running(job.task.document) for job in self._queued_jobs
        )
        required_count = self._size if self._preloaded_languages else len(running) + startable_count
        target_count = min(self._size, required_count)
        slow_count = sum(slot.is_slow for slot in running)
        # A preempted search has its underlines, which does not justify a spare worker's memory.
        is_urgent = startable_count and not all(job.preliminary for job in self._queued_jobs)
        if is_urgent and slow_count == len(self._slots):
            target_count = max(target_count, min(slow_count + 1, self._max_size))
        try:
            while len(self._slots) < target_count:
                slot = _WorkerSlot(WorkerProcess())
                self._slots.append(slot)
                thread = threading.Thread(target=self._run_requests, args=(slot,), daemon=True)
                thread.start()
                self._io_threads = [*filter(threading.Thread.is_alive, self._io_threads), thread]
        except AnalysisError as error:
            return str(error)
        return None

    def _assign_jobs(self) -> None:
        """Start queued jobs on idle workers that have their language; the others load one."""
        idle = [slot for slot in self._slots if not slot.request]
        for job in sorted(self._queued_jobs, key=lambda job: bool(job.preliminary)) if idle else ():
            document = job.task.document
            ready = [slot for slot in idle if job.task.language in slot.languages]
            if not ready or self._is_document_running(document):
                continue
            self._queued_jobs.remove(job)
            regular_slots = ready[: self._size]  # Avoid spares, so that they time out.
            slot = next((slot for slot in regular_slots if document in slot.documents), ready[0])
            if document is not None and document not in slot.documents:
                self._release_document(document)
                slot.documents.add(document)
            idle.remove(slot)
            timeout_seconds = self._timeout_seconds * job.task.timeout_multiplier
            self._start_request(slot, job.task, job, timeout_seconds)
        for slot in idle:
            needed = [job.task.language for job in self._queued_jobs] + self._preloaded_languages
            if missing := [language for language in needed if language not in slot.languages]:
                self._start_request(slot, missing[0], None, _LOAD_TIMEOUT_SECONDS)

    def _start_request(
        self, slot: _WorkerSlot, task: Task[Any] | str, job: _Job | None, timeout_seconds: float
    ) -> None:
        warms_up = self._warms_up and slot in self._slots[: self._size]
        slot.request = WorkerRequest(
            next(self._request_ids), task, slot.closed_documents, timeout_seconds, warms_up
        )
        slot.job = job
        slot.limits = LimitMonitor(slot.worker, timeout_seconds, self._max_memory_bytes)
        slot.closed_documents, slot.state_changed_at = [], time.monotonic()
        slot.queue.put(slot.request)
        self._needs_monitoring.set()

    def _is_document_running(self, document: str | None) -> bool:
        return any(slot.blocks_document(document) for slot in self._slots)

    def _release_document(self, document: str) -> None:
        for slot in self._slots:
            if document in slot.documents:
                slot.documents.remove(document)
                slot.closed_documents.append(document)

    def _remove_worker(self, slot: _WorkerSlot) -> None:
        self._slots.remove(slot)
        slot.worker.kill(_CLOSED_MESSAGE)
        slot.queue.put(None)

    def _run_requests(self, slot: _WorkerSlot) -> None:
        """Run on one thread per worker, which does all blocking I/O on its pipes."""
        for request in iter(slot.queue.get, None):
            job = slot.job
            response = slot.worker.send_request(request, partial(self._handle_preliminary, job))
            with self._lock:
                slot.request, slot.job, slot.limits = None, None, None
                slot.state_changed_at = time.monotonic()
                jobs = [job] if job else self._finish_loading(slot, request.task, response)
                if job and isinstance(response, TaskCancelled):
                    self._queued_jobs.append(jobs.pop())  # It is dropped unless it was preempted.
                # A search that exceeds a limit or crashes still leaves the explanations.
                was_killed = isinstance(response, AnalysisError) and slot.worker.is_killed
                if job and job.preliminary and was_killed and not self._is_closed:
                    response = job.preliminary
            self._dispatch_jobs()
            for finished_job in jobs:
                _complete_job(finished_job, response)
        slot.worker.close()

    def _handle_preliminary(self, job: _Job | None, report: Report) -> None:
        if job and not job.preliminary:
            job.preliminary = report
            if job.on_preliminary:
                job.on_preliminary(report)
            self._dispatch_jobs()

    def _finish_loading(self, slot: _WorkerSlot, language: object, response: object) -> list[_Job]:
        """Record the result of loading `language`, and return the jobs that must fail.

        After a failure, the language is not loaded again until it is next requested.
        """
        if isinstance(response, Report):
            slot.languages.add(str(language))
            return []
        if language in self._preloaded_languages:
            self._preloaded_languages.remove(str(language))
        failed_jobs = [job for job in self._queued_jobs if job.task.language == language]
        self._queued_jobs = [job for job in self._queued_jobs if job.task.language != language]
        return failed_jobs

    def _monitor_limits(self) -> None:
        """Enforce the time and memory limits from the parent, which works on every platform."""
        while self._needs_monitoring.wait() and not self._is_closed:
            time.sleep(_POLL_INTERVAL_SECONDS)
            with self._lock:
                busy = [(slot, slot.limits) for slot in self._slots if slot.limits]
                if not busy and len(self._slots) <= self._size and not self._is_closed:
                    self._needs_monitoring.clear()
            for slot, limits in busy:
                if reason := limits.describe_exceeded_limit():
                    with self._lock:
                        if slot.limits is limits:
                            slot.worker.kill(reason)
            self._dispatch_jobs()


def get_rejection_reason(text: str) -> str | None:
    """Return why `text` must not be given to a checker, or None if it is acceptable."""
    if len(text) > MAX_FILE_BYTES:
        return FILE_TOO_LARGE_MESSAGE
    if text.startswith("{\\rtf"):  # The default format of TextEdit and WordPad.
        return "This file is saved as rich text (RTF). Save it again as plain text."
    if "\0" in text:
        return "This file contains a NUL byte: it is binary, or saved as UTF-16. Save it as UTF-8."
    try:
        text.encode("utf-8")
    except UnicodeEncodeError:
        return "This file contains a lone surrogate (half of a character), which is invalid."
    return None


def _complete_job(job: _Job, response: object) -> None:
    if not job.future.set_running_or_notify_cancel():
        return
    if isinstance(response, AnalysisError):
        job.future.set_exception(response)
    else:
        job.future.set_result(response)
