"""Spawns worker processes. It has few imports, so that a command can spawn one before its own."""

import os
import site
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from unstuck.languages import WORKER_DIRECTORY_VARIABLE
from unstuck.workers import temporary_directories

WORKER_SCRIPT = "from unstuck.workers.main import run_worker; run_worker()"

# Isolated mode prevents importing a learner's random.py, but also hides an installation made with
# `pip install --user` or `--target`. Those directories are appended to `sys.path` again.
_RESTORE_PATH = "import site, sys; sys.path += sys.argv[1:]; site.main(); "
LIBRARY_ENVIRONMENT = {
    "ORT_DISABLE_TELEMETRY": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}
_DIRECTORY_VARIABLES = ("TMPDIR", "TMP", "TEMP", WORKER_DIRECTORY_VARIABLE)

_prespawned: list[tuple[subprocess.Popen[bytes], Path]] = []


class TemporaryDirectoryError(OSError):
    """The worker's temporary directory could not be created."""


def spawn_worker() -> tuple[subprocess.Popen[bytes], Path]:
    """Return a new process and its temporary directory, or raise OSError."""
    with suppress(IndexError):
        return _prespawned.pop()
    import_paths = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    import_paths.insert(0, str(Path(__file__).parents[2]))
    # libclang keeps its preambles as temporary files, which a killed worker would leave behind.
    try:
        directory = temporary_directories.create_directory()
    except OSError as error:
        raise TemporaryDirectoryError from error
    try:
        process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _RESTORE_PATH + WORKER_SCRIPT, *import_paths],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("UNSTUCK_DEBUG") else subprocess.DEVNULL,
            env=os.environ
            | LIBRARY_ENVIRONMENT
            | dict.fromkeys(_DIRECTORY_VARIABLES, str(directory)),
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError:
        temporary_directories.remove_directory(directory)
        raise
    return process, directory


@contextmanager
def prespawn_worker() -> Iterator[None]:
    """Spawn the process that the first `spawn_worker` in the body returns, or that is killed."""
    with suppress(OSError):  # `spawn_worker` will raise it again.
        _prespawned.append(spawn_worker())
    try:
        yield
    finally:
        if _prespawned:
            process, directory = _prespawned.pop()
            with process:
                process.kill()
            temporary_directories.remove_directory(directory)
