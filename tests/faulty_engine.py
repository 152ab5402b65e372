"""An engine that fails on demand, for real worker processes. The request's text is a command."""

import os
import subprocess
import sys
import time
from pathlib import Path

from unstuck.analysis.report import AnalysisError, Diagnostic, Fix, Report
from unstuck.text.edits import Edit
from unstuck.workers.main import run_worker

FAULTY_WORKER_SCRIPT = f"import runpy; runpy.run_path({__file__!r}, run_name='__main__')"
"""Replaces `unstuck.workers.spawn.WORKER_SCRIPT`."""


class FaultyEngine:
    def __init__(self):
        self.documents = set()

    def preload_language(self, language):
        if language == "unloadable":
            raise ImportError("no such library")
        if language == "fatal":
            os._exit(3)

    def close_document(self, document):
        self.documents.discard(document)

    def run_warm_up_step(self):
        return False

    def analyze(self, request, schedule=None):
        command, _, argument = request.text.partition(" ")
        open_documents = sorted(self.documents)
        if request.document:
            self.documents.add(request.document)
        if command == "explain-then":
            schedule(lambda: Report((Diagnostic("error", 0, 1, "Explained"),), is_partial=True))
            command, _, argument = argument.partition(" ")
        if command == "starve":  # Use a tenth of a core for this many seconds.
            for _ in range(int(20 * float(argument))):
                end_time = time.process_time() + 0.005
                while time.process_time() < end_time:
                    pass
                time.sleep(0.045)
        if command == "crash":
            os._exit(3)
        if command == "raise":
            raise KeyError(argument)
        if command == "reject":
            raise AnalysisError(argument)
        if command == "allocate":
            self.data = b"x" * int(argument)
            time.sleep(600)
        if command == "allocate-in-child":
            child_script = f"import time; data = b'x' * {argument}; time.sleep(600)"
            subprocess.run([sys.executable, "-c", child_script])
        if command == "block":
            Path(argument + ".started").touch()
            while not Path(argument).exists():
                time.sleep(0.01)
        if command == "touch":
            Path(argument).touch()
        if command == "use-stdio":
            print("stray", sys.stdin.read(), flush=True)
        if command == "notice":
            return Report(notices=(argument,))
        if command in ("unsure", "sure"):
            # Whether a real repair is preferred depends on the models; these are constant.
            diagnostic = Diagnostic("error", 0, len(command), "Wrong word")
            first = Fix("Write `fine`", (Edit(0, len(command), "fine"),), 0.5, command == "sure")
            second = Fix("Write `unsure`", (Edit(0, len(command), "unsure too"),), 0.2, False)
            return Report((diagnostic,), (first, second))
        if command == "environment":
            return Report(notices=(os.environ[argument],))
        return Report(notices=(str(os.getpid()), *open_documents))


if __name__ == "__main__":
    run_worker(FaultyEngine)
