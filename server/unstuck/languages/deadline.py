"""The deadline of the task that this process is running, and its cancellation."""

import math
import time
from dataclasses import dataclass, field


class TaskCancelled(BaseException):
    """The result is no longer needed. It is not an `Exception`, so no error handler catches it."""


def _get_wait_seconds() -> float:
    return time.monotonic() - time.process_time()


@dataclass
class Deadline:
    expires_at: float = math.inf
    """A value of `time.monotonic`."""
    is_cancelled: bool = False
    """May be set from another thread."""
    was_reached: bool = False
    """Whether any work was skipped because of `expires_at`."""
    _initial_wait_seconds: float | None = field(default_factory=_get_wait_seconds)

    def exclude_wait_so_far(self) -> None:
        """Postpone `expires_at`, once, by the time that this task has not been running.

        On a busy machine, a cold start would otherwise leave no time for the search.
        """
        if self._initial_wait_seconds is not None:
            self.expires_at += max(_get_wait_seconds() - self._initial_wait_seconds, 0)
            self._initial_wait_seconds = None


_current = Deadline()


def set_deadline(deadline: Deadline) -> None:
    global _current
    _current = deadline


def get_deadline() -> Deadline:
    return _current


def raise_if_cancelled() -> None:
    """Call this before any step that takes a millisecond or more."""
    if _current.is_cancelled:
        raise TaskCancelled


def is_past_deadline() -> bool:
    """Whether to skip optional work. Raises `TaskCancelled` if no work is needed at all."""
    raise_if_cancelled()
    _current.was_reached |= time.monotonic() >= _current.expires_at
    return _current.was_reached
