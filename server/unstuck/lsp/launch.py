"""`unstuck serve`: sets up the process and the worker pool, then runs the server."""

import logging
import signal
import sys
from contextlib import closing, suppress

from unstuck.workers.pool import WorkerPool
from unstuck.workers.streams import detach_standard_streams

_PRELOADED_LANGUAGES = ("c", "python")
"""C++ needs too much time and memory to load before a C++ file is opened."""
_MAX_SPARE_WORKERS = 2
"""Spare workers keep a slow file from delaying the others."""


def serve() -> int:
    """Serve one editor on standard input and output, and return the exit status."""
    input_stream, output_stream = detach_standard_streams()
    # Editors log standard error as errors, and pygls warns of routine events such as a late cancel.
    logging.getLogger("pygls").setLevel(logging.ERROR)
    # Some editors stop a server with a signal; exiting through an exception runs the cleanup.
    for signal_number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        signal.signal(signal_number, lambda *_: sys.exit(1))
    workers = WorkerPool(1, max_spare_count=_MAX_SPARE_WORKERS, warms_up=True)
    with suppress(KeyboardInterrupt), workers:
        for language in _PRELOADED_LANGUAGES:
            workers.preload_language(language)
        # Importing lsprotocol takes as long as that preloading, so the two overlap.
        from unstuck.lsp.server import Server

        with closing(Server(workers)) as server:
            return server.run(input_stream, output_stream)
    return 1
