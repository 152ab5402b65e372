"""Times Unstuck through its real interfaces, and clangd and ruff's server if they are on PATH.

Prints one table, in about seven minutes.
"""

import argparse
import itertools
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import batch
import growth
import latency
import memory
import programs
import startup
from connection import LEARNER_PYTHON
from programs import SAMPLES_DIRECTORY, Program
from rows import TABLE_HEADER, Row

_PARTS = ("latency", "long", "start", "memory", "folder")
_LONG_PROGRAMS, _STARTUP_RUNS = 20, 9
_LATENCY_DIVISORS = {"c": 1, "python": 3, "cpp": 5}
_FOLDER_DIVISORS = {"c": 1, "python": 1, "cpp": 5}
"""Each language gets `--limit` or `--folder` programs, divided by this."""

Job = Callable[[Path], Iterable[Row]]


def _iterate_jobs(options: argparse.Namespace) -> Iterator[tuple[str, Job]]:
    corpus = [program for path in options.programs for program in programs.read_programs(path)]
    select_programs = partial(_select_programs, corpus)
    for language, divisor in _LATENCY_DIVISORS.items():
        measure = partial(
            latency.measure_programs, select_programs(language, options.limit // divisor)
        )
        yield "latency", partial(measure, pause_seconds=latency.PAUSE_SECONDS)
        if language == "c":
            yield "latency", partial(measure, pause_seconds=0)
    for language in "c", "python":
        yield "long", partial(latency.measure_long_files, select_programs(language, _LONG_PROGRAMS))
    for language in "c", "python":
        yield "start", partial(startup.measure_startup, select_programs(language, _STARTUP_RUNS))
    columns = (
        select_programs(language, memory.OPEN_FILE_COUNT) for language in ("c", "python", "cpp")
    )
    mixed = [program for triple in zip(*columns, strict=True) for program in triple]
    yield (
        "memory",
        partial(memory.measure_memory, mixed[: memory.OPEN_FILE_COUNT], edits=options.edits),
    )
    for language, divisor in _FOLDER_DIVISORS.items():
        yield (
            "folder",
            partial(batch.measure_throughput, select_programs(language, options.folder // divisor)),
        )
    yield "growth", partial(growth.measure_scaling, base_size=options.usual)


def _select_programs(corpus: list[Program], language: str, count: int) -> list[Program]:
    """Select `count` programs evenly from `corpus` or the samples, repeating if needed."""
    selected = [program for program in corpus if program.language == language]
    selected = selected or [
        program
        for program in programs.read_programs(SAMPLES_DIRECTORY)
        if program.language == language
    ]
    count = max(count, 1)
    return list(itertools.islice(itertools.cycle(selected[:: len(selected) // count or 1]), count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_integer_option = partial(parser.add_argument, type=int, metavar="N")
    parser.add_argument(
        "programs",
        nargs="*",
        type=Path,
        help="directories of programs, or .jsonl.gz files with `source` and `language`",
    )
    parser.add_argument(
        "--only", nargs="+", choices=[*_PARTS, "growth"], default=_PARTS, help="parts to run"
    )
    add_integer_option("--limit", default=120, help="C programs in `latency` (default: 120)")
    add_integer_option("--edits", default=10_000, help="edits in the memory test (default: 10,000)")
    add_integer_option("--folder", default=300, help="C files in `folder` (default: 300)")
    add_integer_option(
        "--usual", default=100, help="base size in `growth`, at least 10 (default: 100)"
    )
    options = parser.parse_args()
    for path in options.programs:
        if not path.exists():
            parser.error(f"{path} does not exist")
    if not shutil.which(LEARNER_PYTHON):
        parser.error(f"the learner's interpreter, {LEARNER_PYTHON}, is not on PATH")
    print(TABLE_HEADER)
    for part, job in _iterate_jobs(options):
        with tempfile.TemporaryDirectory() as directory:
            for row in job(Path(directory)) if part in options.only else ():
                print(row, flush=True)


if __name__ == "__main__":
    main()
