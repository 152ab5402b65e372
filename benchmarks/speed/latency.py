"""The time from opening a file, or saving a change, until the first error's code actions arrive."""

import math
import statistics
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from time import perf_counter, sleep
from typing import NamedTuple

from connection import Connection, get_server_commands
from programs import LANGUAGE_NAMES, Program, generate_functions, pad_program
from rows import Row, measure_median_ms

from unstuck import languages
from unstuck.languages.project import Project

PAUSE_SECONDS = 0.1
_LONG_LINES = 5000


class Timing(NamedTuple):
    underline: float
    open: float
    save: float
    has_fix: bool


_EVENTS = {"open": "open to fix", "save": "save to fix", "underline": "open to first underline"}


def measure_programs(
    programs: Sequence[Program], directory: Path, pause_seconds: float
) -> Iterator[Row]:
    name = LANGUAGE_NAMES[programs[0].language] + ("" if pause_seconds else " with no pause")
    timings = _time_servers(programs, directory, pause_seconds)
    for field, event in _EVENTS.items():
        for label, summary in (
            ("median", statistics.median),
            ("95th percentile", _get_95th_percentile),
        ):
            values = {
                server: summary([getattr(run, field) for run in runs])
                for server, runs in timings.items()
            }
            yield Row(f"{name}, {event}, {label}", "ms", values)
    fixed_percentages = {
        server: 100 * statistics.mean(run.has_fix for run in runs)
        for server, runs in timings.items()
    }
    yield Row(f"{name}, share of {len(programs)} programs with a fix", "%", fixed_percentages)


def measure_long_files(programs: Sequence[Program], directory: Path) -> Iterator[Row]:
    language = programs[0].language
    long_programs = [pad_program(program, _LONG_LINES) for program in programs]
    timings = _time_servers(long_programs, directory, PAUSE_SECONDS)
    save_medians = {
        server: statistics.median(run.save for run in runs) for server, runs in timings.items()
    }
    check = languages.load_language(language).check_source
    valid_source = "".join(generate_functions(language, _LONG_LINES))
    compile_ms = measure_median_ms(lambda: check(valid_source, Project()))
    measure = f"{LANGUAGE_NAMES[language]}, {_LONG_LINES:,} lines, save to fix, median"
    yield Row(measure, "ms", save_medians)
    yield Row(
        measure, "ms", {"unstuck": save_medians["unstuck"], "one check by the compiler": compile_ms}
    )


def _time_servers(
    programs: Sequence[Program], directory: Path, pause_seconds: float
) -> dict[str, list[Timing]]:
    """Alternate the servers on each program, so that system load affects them equally."""
    with ExitStack() as stack:
        connections = {
            server: stack.enter_context(closing(Connection(command, directory)))
            for server, command in get_server_commands(programs[0].language).items()
        }
        for connection in connections.values():
            connection.reject_false_errors(directory, programs[0].language)
        timings: dict[str, list[Timing]] = {server: [] for server in connections}
        for number, program in enumerate([programs[0], *programs]):
            path = program.write(directory, number)
            for server, connection in connections.items():
                timings[server].append(_time_program(connection, path, program, pause_seconds))
            path.unlink()
    return {server: runs[1:] for server, runs in timings.items()}  # The first one warms up.


def _time_program(
    connection: Connection, path: Path, program: Program, pause_seconds: float
) -> Timing:
    """The pause precedes each action. A change and its save are one action."""
    sleep(pause_seconds)
    start_time = perf_counter()
    connection.open(path, program)
    diagnostics = connection.wait_for_diagnostics(path)
    underline_seconds = perf_counter() - start_time
    has_fix = connection.request_fix(path, diagnostics)
    open_seconds = perf_counter() - start_time
    sleep(pause_seconds)
    start_time = perf_counter()
    connection.append(path, "\n")
    connection.send_notification("didSave", path)
    connection.wait_for_fix(path)
    save_seconds = perf_counter() - start_time
    connection.send_notification("didClose", path)
    return Timing(1000 * underline_seconds, 1000 * open_seconds, 1000 * save_seconds, has_fix)


def _get_95th_percentile(values: list[float]) -> float:
    return sorted(values)[math.ceil(0.95 * len(values)) - 1]
