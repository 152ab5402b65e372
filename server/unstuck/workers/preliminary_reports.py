"""Sends a report without fixes ahead of the result, if the search for fixes is slow."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from unstuck.analysis.report import Report

PRELIMINARY_DELAY_SECONDS = 0.06
"""Leaves 40 ms to build and publish the report, so a search delays an underline by at most 100."""

_executor = ThreadPoolExecutor(1)


class PreliminaryReport(NamedTuple):
    report: Report


class Responder:
    """Sends the messages for one request. No preliminary report is sent after the result."""

    def __init__(self, send: Callable[[object], None]) -> None:
        self._send = send
        self._lock = threading.Lock()
        self._is_finished = threading.Event()

    def schedule_preliminary(self, build_report: Callable[[], Report]) -> None:
        """Call `build_report` on another thread after the delay, so a fast search pays nothing."""
        _executor.submit(self._send_preliminary, build_report)

    def send_result(self, result: object) -> None:
        with self._lock:
            self._send(result)
            self._is_finished.set()

    def _send_preliminary(self, build_report: Callable[[], Report]) -> None:
        if not self._is_finished.wait(PRELIMINARY_DELAY_SECONDS):
            message = PreliminaryReport(build_report())
            with self._lock:
                if not self._is_finished.is_set():
                    self._send(message)
