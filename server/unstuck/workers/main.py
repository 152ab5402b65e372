"""The worker process: one analyzer that handles the parent's requests sequentially."""

import faulthandler
import gc
import os
import pickle
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import cache, partial
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO, NamedTuple, NoReturn, Protocol

from unstuck.analysis.report import AnalysisError, Report, Request, SchedulePreliminary, Task
from unstuck.languages import WORKER_DIRECTORY_VARIABLE
from unstuck.languages.deadline import Deadline, TaskCancelled, set_deadline
from unstuck.workers.preliminary_reports import Responder
from unstuck.workers.streams import detach_standard_streams

MAX_TIMEOUT_MULTIPLIER = 3
"""A worker that gets only a share of a core may run for this multiple of its timeout."""
_DEADLINE_SHARE = 0.7
"""After this share of its timeout, a search ends with the fixes that it has verified."""
_WATCHDOG_GRACE_SECONDS = 5
_IDLE_DELAY_SECONDS = 0.02
"""Time without a request before each step of the warm-up."""
_GC_THRESHOLD_OBJECTS = 20_000
"""With Python's default threshold, every analysis would pause for several collections."""


class WorkerRequest(NamedTuple):
    id: int
    """Sent again on its own to cancel the request, which then gets `TaskCancelled`."""
    task: Task[Any] | str
    """A task to run, or the name of a language to load."""
    closed_documents: list[str]
    timeout_seconds: float
    warms_up: bool
    """Whether to use the idle time after this request to load what later ones will need."""


class Engine(Protocol):
    def analyze(self, request: Request, schedule: SchedulePreliminary | None = None) -> Report: ...
    def preload_language(self, language: str) -> None: ...
    def close_document(self, document: str) -> None: ...
    def run_warm_up_step(self) -> bool: ...


type _RequestQueue = SimpleQueue[tuple[WorkerRequest, Deadline]]


def _create_analyzer() -> Engine:
    from unstuck.analysis.analyzer import Analyzer

    return Analyzer()


def run_worker(create_engine: Callable[[], Engine] = _create_analyzer) -> None:
    """Send the process id, then one response per request, until the parent exits."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl+C.
    # After SIGHUP, the worker exits when the parent does.
    if sighup := getattr(signal, "SIGHUP", None):
        signal.signal(sighup, signal.SIG_IGN)
    input_stream, output_stream = detach_standard_streams()
    requests: _RequestQueue = SimpleQueue()
    threading.Thread(target=_read_requests, args=(input_stream, requests), daemon=True).start()
    get_engine = cache(create_engine)
    gc.set_threshold(_GC_THRESHOLD_OBJECTS)
    try:
        send_message(output_stream, os.getpid())
        warms_up = False
        while True:
            module_count = len(sys.modules)
            try:
                request, deadline = requests.get(timeout=_IDLE_DELAY_SECONDS if warms_up else None)
            except Empty:
                set_deadline(Deadline())
                if warms_up := get_engine().run_warm_up_step():
                    gc.freeze()
                continue
            set_deadline(deadline)
            # The parent enforces the timeout. If it dies while a checker holds the GIL, this
            # watchdog, which does not need the GIL, still ends the process.
            max_seconds = MAX_TIMEOUT_MULTIPLIER * request.timeout_seconds
            faulthandler.dump_traceback_later(max_seconds + _WATCHDOG_GRACE_SECONDS, exit=True)
            responder = Responder(partial(send_message, output_stream))
            response = _handle_request(get_engine, request, responder)
            responder.send_result(response)
            faulthandler.cancel_dump_traceback_later()
            if len(sys.modules) > module_count:
                gc.freeze()  # Modules and their data are permanent, so collections can skip them.
            warms_up = request.warms_up and not isinstance(response, AnalysisError)
    except OSError:
        _exit_worker()


def send_message(pipe: BinaryIO, message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _read_requests(input_stream: BinaryIO, requests: _RequestQueue) -> None:
    """A cancellation is written by another thread, so it can precede its request."""
    request_id, cancelled_id, deadline = None, None, Deadline()
    try:
        while True:
            message = pickle.load(input_stream)
            if isinstance(message, WorkerRequest):
                request_id = message.id
                expires_at = time.monotonic() + _DEADLINE_SHARE * message.timeout_seconds
                deadline = Deadline(expires_at, is_cancelled=request_id == cancelled_id)
                requests.put((message, deadline))
            else:
                cancelled_id = message
                deadline.is_cancelled |= request_id == cancelled_id
    finally:
        _exit_worker()


def _exit_worker() -> NoReturn:
    """Clean up in place of the parent, which has exited."""
    if directory := os.environ.get(WORKER_DIRECTORY_VARIABLE):
        shutil.rmtree(directory, ignore_errors=True)
    os._exit(0)


def _handle_request(
    get_engine: Callable[[], Engine], request: WorkerRequest, responder: Responder
) -> object:
    """Return the task's result, an AnalysisError or a TaskCancelled."""
    task = request.task
    try:
        for document in request.closed_documents:
            get_engine().close_document(document)
        if isinstance(task, Request):

            def schedule_preliminary(build_report: Callable[[], Report]) -> None:
                responder.schedule_preliminary(lambda: task.run(lambda _: build_report()))

            return task.run(partial(get_engine().analyze, schedule=schedule_preliminary))
        if isinstance(task, Task):
            return task.run(get_engine().analyze)
        get_engine().preload_language(task)
        return Report()
    except TaskCancelled:
        return TaskCancelled()
    except AnalysisError as error:
        return AnalysisError(str(error))
    except MemoryError, RecursionError:  # CPython's parser raises either at deep nesting.
        return AnalysisError("This file is nested too deeply, or needs too much memory to check.")
    except Exception as error:
        traceback.print_exc()
        cause = f"{type(error).__name__}: {error}"
        if isinstance(task, Task):
            return AnalysisError(f"An internal error stopped the check of this file ({cause}).")
        return AnalysisError(f"The checker did not load ({cause}). Run `unstuck doctor`.")
