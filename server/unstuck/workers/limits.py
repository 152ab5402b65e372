"""Decides whether a request has exceeded its time limit or its memory limit."""

import time

from unstuck.workers.main import MAX_TIMEOUT_MULTIPLIER
from unstuck.workers.process import WorkerProcess

_FIRST_SAMPLE_SECONDS = 0.05
"""Most requests end sooner, and are never sampled."""
_STALL_SHARE = 0.2
"""A worker that has used no CPU time for this share of its timeout is blocked, not starved."""


class LimitMonitor:
    """Samples a worker during one request."""

    def __init__(
        self, worker: WorkerProcess, timeout_seconds: float, max_memory_bytes: int
    ) -> None:
        self._worker, self._timeout_seconds = worker, timeout_seconds
        self._max_memory_bytes = max_memory_bytes
        self._started_at = self._progressed_at = time.monotonic()
        self._first_cpu_seconds = self._last_cpu_seconds = 0.0

    def describe_exceeded_limit(self) -> str | None:
        now = time.monotonic()
        if now - self._started_at <= _FIRST_SAMPLE_SECONDS:
            return None
        if (cpu_seconds := self._worker.get_cpu_seconds()) > self._last_cpu_seconds:
            self._first_cpu_seconds = self._first_cpu_seconds or cpu_seconds
            self._last_cpu_seconds, self._progressed_at = cpu_seconds, now
        # On a busy machine, a check that would fit in the timeout takes longer.
        is_starved = (
            self._last_cpu_seconds - self._first_cpu_seconds < self._timeout_seconds
            and now - self._progressed_at < _STALL_SHARE * self._timeout_seconds
        )
        max_seconds = self._timeout_seconds * (MAX_TIMEOUT_MULTIPLIER if is_starved else 1)
        if now - self._started_at > max_seconds:
            return f"The check took more than {self._timeout_seconds:g} s, so it was stopped."
        if self._worker.get_memory_bytes() > self._max_memory_bytes:
            return "The check used too much memory, so it was stopped."
        return None
