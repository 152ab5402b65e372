"""The real server, command and engine, with a search that is interrupted after a given check."""

import itertools
import os
import sys
import time
from pathlib import Path

_WORKER_SCRIPT = f"import runpy; runpy.run_path({__file__!r})['run_interrupted_worker']()"
INTERRUPTED_COMMAND = [
    sys.executable,
    "-c",
    f"from unstuck.workers import spawn; spawn.WORKER_SCRIPT = {_WORKER_SCRIPT!r}\n"
    "from unstuck.cli.main import main; raise SystemExit(main())",
]


def run_interrupted_worker():
    """The deadline passes at check DEADLINE_CHECK, or a search waits for the file SEARCH_GATE."""
    from unstuck.languages.deadline import get_deadline, raise_if_cancelled
    from unstuck.repair.verification import BudgetedCompiler
    from unstuck.workers.main import run_worker

    check_text, counters = BudgetedCompiler.__call__, {}

    def check_and_interrupt(compiler, text):
        number = next(counters.setdefault(compiler, itertools.count(1)))
        if str(number) == os.environ.get("DEADLINE_CHECK"):
            get_deadline().expires_at = 0
        while number > 1 and not Path(os.environ.get("SEARCH_GATE", ".")).exists():
            raise_if_cancelled()
            time.sleep(0.01)
        return check_text(compiler, text)

    BudgetedCompiler.__call__ = check_and_interrupt
    run_worker()
