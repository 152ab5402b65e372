"""Runs a task on a second core while a checker waits for libclang or for a subprocess."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

BackgroundTask = Callable[[], object]
"""A task that only fills caches, since it may never run. It must not start a check."""

_pending_task: ContextVar[BackgroundTask | None] = ContextVar("pending_task", default=None)
_executor = ThreadPoolExecutor(1)


@contextmanager
def schedule_background_task(background_task: BackgroundTask | None) -> Iterator[None]:
    """Run `background_task` during the first `overlap_background_task` in the body, if any."""
    _pending_task.set(background_task)
    try:
        yield
    finally:
        _pending_task.set(None)


@contextmanager
def overlap_background_task() -> Iterator[None]:
    """Run the pending background task concurrently.

    The `with` body must release the GIL immediately, or the task acquires it first.
    """
    background_task = _pending_task.get()
    _pending_task.set(None)
    future = _executor.submit(background_task) if background_task else None
    yield
    if future:
        future.result()
