"""Throughput of `unstuck check` in milliseconds per file, including startup."""

import subprocess
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from connection import LEARNER_PYTHON, UNSTUCK_COMMAND
from programs import LANGUAGE_NAMES, Program
from rows import Row, measure_median_ms

from unstuck.cli.exit_status import ExitStatus


def run_check(path: Path, *options: str) -> None:
    command = [*UNSTUCK_COMMAND, "check", str(path), f"--python={LEARNER_PYTHON}", *options]
    result = subprocess.run(command, stdout=subprocess.DEVNULL)
    if result.returncode not in (ExitStatus.CLEAN, ExitStatus.ERRORS):
        raise SystemExit(f"`unstuck check` failed on {path}")


def measure_throughput(programs: Sequence[Program], directory: Path) -> Iterator[Row]:
    for number, program in enumerate(programs):
        program.write(directory, number)
    total_ms = measure_median_ms(partial(run_check, directory, "--format=json"), runs=1)
    measure = (
        f"{LANGUAGE_NAMES[programs[0].language]}, `check` on {len(programs):,} files, per file"
    )
    yield Row(measure, "ms", {"unstuck": total_ms / len(programs)})
