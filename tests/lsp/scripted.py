"""The real server and workers, with an engine whose reports are set by the test.

For tests that need a specific report or a blocked check, independent of the models.
"""

import hashlib
import os
import pickle
import sys
import time
from pathlib import Path

from unstuck.analysis.report import Diagnostic, Report
from unstuck.languages.deadline import raise_if_cancelled

WORKER_SCRIPT = f"import runpy; runpy.run_path({__file__!r})['run_scripted_worker']()"
SCRIPTED_SERVE_COMMAND = [
    sys.executable,
    "-c",
    f"from unstuck.workers import spawn; spawn.WORKER_SCRIPT = {WORKER_SCRIPT!r}\n"
    "from unstuck.lsp.launch import serve; raise SystemExit(serve())",
]


def create_diagnostic(text, substring, message="Something is wrong.", **fields):
    start = text.index(substring)
    defaults = {
        "severity": "error",
        "explanation": "",
        "compiler_messages": (),
        "examples": (),
        "fixes": (),
    }
    return Diagnostic(start=start, end=start + len(substring), message=message, **defaults | fields)


class Script:
    """The engine. The test and the workers share its state through `directory`."""

    def __init__(self, directory):
        self.directory = Path(directory)

    def _get_path(self, text, suffix):
        return self.directory / f"{hashlib.sha256(text.encode()).hexdigest()}.{suffix}"

    def set_report(self, text, *diagnostics, **fields):
        self._get_path(text, "report").write_bytes(pickle.dumps(Report(diagnostics, **fields)))

    def block_check(self, text):
        self._get_path(text, "block").touch()

    def block_search(self, text, *preliminary_diagnostics):
        """Unlike a blocked check, a search has a preliminary report and can be cancelled."""
        report = Report(preliminary_diagnostics, is_partial=True)
        self._get_path(text, "preliminary").write_bytes(pickle.dumps(report))
        self.block_check(text)

    def unblock_check(self, text):
        self._get_path(text, "block").unlink()

    def crash_once(self, text):
        self._get_path(text, "crash").touch()

    def get_worker_ids(self, text):
        """Return the process id of the worker for each check of `text`."""
        log = self._get_path(text, "log")
        return log.read_text().split() if log.exists() else []

    def get_check_count(self, text):
        return len(self.get_worker_ids(text))

    def run_warm_up_step(self):
        return False

    def analyze(self, request, schedule=None):
        text = request.text
        with self._get_path(text, "log").open("a") as log:
            log.write(f"{os.getpid()}\n")
        if self._get_path(text, "crash").exists():
            self._get_path(text, "crash").unlink()
            os._exit(3)
        preliminary = self._get_path(text, "preliminary")
        if is_search := preliminary.exists():
            schedule(lambda: pickle.loads(preliminary.read_bytes()))
        while self._get_path(text, "block").exists():
            if is_search:
                raise_if_cancelled()
            time.sleep(0.01)
        report = self._get_path(text, "report")
        return pickle.loads(report.read_bytes()) if report.exists() else Report()

    def preload_language(self, language):
        pass

    def close_document(self, document):
        pass


def run_scripted_worker():
    from unstuck.workers import main

    main.run_worker(lambda: Script(os.environ["SCRIPT_DIRECTORY"]))
