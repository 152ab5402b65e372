"""Temporary directories named after their owner's process id, so that stale ones can be found."""

import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_DIRECTORY_NAME = re.compile(r"unstuck-(\d{1,10})-scratch-\w+")
_MIN_FREE_BYTES = 32 << 20
"""About the size of the largest precompiled header."""


def create_directory() -> Path:
    return Path(tempfile.mkdtemp(prefix=f"unstuck-{os.getpid()}-scratch-"))


@contextmanager
def open_directory() -> Iterator[Path]:
    """Yield a new directory, and remove it afterwards."""
    directory = create_directory()
    try:
        yield directory
    finally:
        remove_directory(directory)


def remove_directory(directory: Path) -> None:
    if sys.platform == "win32":  # Windows cannot delete a read-only file.
        with suppress(OSError):
            for file in directory.iterdir():
                file.chmod(stat.S_IWRITE)
    shutil.rmtree(directory, ignore_errors=True)


def remove_stale_directories(parent: Path) -> None:
    """Remove the directories of processes that ended without cleanup, as in a power failure."""
    with suppress(OSError):
        for match in filter(None, map(_DIRECTORY_NAME.fullmatch, os.listdir(parent))):  # noqa: PTH208
            if int(match[1]) != os.getpid() and _has_exited(int(match[1])):
                remove_directory(parent / match[0])


def is_disk_full(directory: Path) -> bool:
    with suppress(OSError):
        return shutil.disk_usage(directory).free < _MIN_FREE_BYTES
    return False


def _has_exited(pid: int) -> bool:
    import psutil

    with suppress(OverflowError):
        return not psutil.pid_exists(pid)
    return False
