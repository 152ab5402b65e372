"""The parent's handle on one worker process: start, request, memory use and termination."""

import math
import pickle
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, BinaryIO, cast

from unstuck.analysis.report import AnalysisError, Report
from unstuck.workers import spawn, temporary_directories
from unstuck.workers.main import WorkerRequest, send_message
from unstuck.workers.preliminary_reports import PreliminaryReport

if TYPE_CHECKING:
    import psutil

_CHILD_SCAN_INTERVAL_SECONDS = 0.5
"""Listing the descendants reads every process of the system, which takes milliseconds."""
_DISK_FULL_MESSAGE = (
    "The checker needs temporary files, and their disk is full or read-only. "
    "Free some space, or set the environment variable TMPDIR to another directory."
)


class WorkerProcess:
    def __init__(self) -> None:
        """Raise AnalysisError if the process cannot be started."""
        try:
            self._process, self._directory = spawn.spawn_worker()
        except spawn.TemporaryDirectoryError as error:
            raise AnalysisError(_DISK_FULL_MESSAGE) from error
        except OSError as error:
            raise AnalysisError(f"The checker could not be started: {error.strerror}.") from error
        clean_up = temporary_directories.remove_stale_directories
        threading.Thread(target=clean_up, args=(self._directory.parent,), daemon=True).start()
        self._request_pipe = cast(BinaryIO, self._process.stdin)
        self._response_pipe = cast(BinaryIO, self._process.stdout)
        # In a virtual environment on Windows, `_process` is only a launcher for this process.
        self._pid: int | None = None
        self._children: list[psutil.Process] = []
        """Child processes, such as the learner's interpreter, at the last scan."""
        self._children_listed_at = -math.inf
        self._kill_reason: str | None = None

    @property
    def is_alive(self) -> bool:
        """False also if the system has cleaned out the directory with its precompiled headers."""
        return not self._kill_reason and self._process.poll() is None and self._directory.exists()

    @property
    def is_killed(self) -> bool:
        return self._kill_reason is not None

    def send_request(
        self, request: WorkerRequest, on_preliminary: Callable[[Report], None]
    ) -> object:
        """Block until the response arrives. Return an AnalysisError if the process ends first."""
        try:
            if self._pid is None:
                self._pid = pickle.load(self._response_pipe)
            send_message(self._request_pipe, request)
            while isinstance(response := pickle.load(self._response_pipe), PreliminaryReport):
                on_preliminary(response.report)
        except OSError, EOFError, pickle.UnpicklingError:
            self.kill(self._describe_crash(request))
            return AnalysisError(self._kill_reason)
        return response

    def cancel_request(self, request: WorkerRequest) -> None:
        """Have the worker stop at its next check or model call. Safe to call from any thread."""
        with suppress(OSError, ValueError):  # The process has ended.
            send_message(self._request_pipe, request.id)

    def get_cpu_seconds(self) -> float:
        import psutil

        with suppress(psutil.Error):
            times = psutil.Process(self._pid or self._process.pid).cpu_times()
            return times.user + times.system
        return 0

    def get_memory_bytes(self) -> int:
        """Return the resident memory of the process and its descendants."""
        import psutil

        total_bytes = 0
        with suppress(psutil.Error):
            process = psutil.Process(self._pid or self._process.pid)
            if time.monotonic() - self._children_listed_at > _CHILD_SCAN_INTERVAL_SECONDS:
                self._children = process.children(recursive=True)
                self._children_listed_at = time.monotonic()
            for member in process, *self._children:
                with suppress(psutil.Error):
                    total_bytes += member.memory_info().rss
        return total_bytes

    def kill(self, reason: str) -> None:
        """Kill the process; a `send_request` in progress then fails with `reason`."""
        self._kill_reason = self._kill_reason or reason
        self._process.kill()
        for child in self._children:
            with suppress(Exception):  # It has already exited.
                child.kill()

    def close(self) -> None:
        self._process.wait()
        self._response_pipe.close()
        with suppress(OSError):  # An unread request cannot be flushed.
            self._request_pipe.close()
        temporary_directories.remove_directory(self._directory)

    def _describe_crash(self, request: WorkerRequest) -> str:
        # libclang ends the process when a write fails.
        if temporary_directories.is_disk_full(self._directory):
            return _DISK_FULL_MESSAGE
        if isinstance(request.task, str):
            return "The checker crashed while it was starting. Run `unstuck doctor`."
        return "The checker crashed on this file. Very long or deeply nested code can cause that."
