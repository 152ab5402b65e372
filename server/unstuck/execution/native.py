"""Runs a built C or C++ program, and reads the sanitizers' report."""

import os
import re
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from unstuck.diagnostics.crash import INTERRUPT_MESSAGE, Crash
from unstuck.execution.build import Executable
from unstuck.execution.process import RunResult, run_attached

_OPTIONS = (
    "detect_leaks=0:detect_stack_use_after_return=1:allocator_may_return_null=1:allow_addr2line=1:"
    "abort_on_error=0:color=never:print_stacktrace=1:stack_trace_format='    #%n %f at %s:%l:%c'"
)
_FRAME = re.compile(r"^    #(\d+) (.*?) at (.*):(\d+):(\d+)$", re.MULTILINE)
_UNDEFINED_BEHAVIOR = re.compile(r"^(.*):(\d+):(\d+): runtime error: (.*)", re.MULTILINE)
_ADDRESS_ERROR = re.compile(r"SUMMARY: AddressSanitizer: ([\w-]+)")
_UNCAUGHT_EXCEPTION = re.compile(r"^uncaught .*", re.MULTILINE)
_SLOT_PATTERNS = (
    r"\b(?P<access>READ|WRITE)\b",
    r"(?P<byte_count>\d+)-byte region",
    r"\[(?P<start>\d+), (?P<end>\d+)\) '(?P<variable>\w+)'.* <== Memory access",
    r"global variable '(?P<variable>\w+)' .* of size (?P<byte_count>\d+)",
)
_HISTORY_HEADINGS = {"freed_line": "freed by thread", "allocation_line": "allocated by thread"}
_CRASH_SIGNALS = ("SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL", "SIGABRT", "SIGINT")
_WINDOWS_STATUSES = {0xC0000005: "SIGSEGV", 0xC0000094: "SIGFPE", 0xC00000FD: "stack-overflow"}
_MIN_RECURSION_FRAMES = 20


class _Frame(NamedTuple):
    function: str
    path: Path
    line: int
    column: int
    """1-based; 0 if unknown."""


def run_native(executable: Executable, arguments: Sequence[str], work_directory: Path) -> RunResult:
    options = f'{_OPTIONS}:log_path="{work_directory / "log"}"'
    environment = {"ASAN_OPTIONS": options, "UBSAN_OPTIONS": options}
    environment["UNSTUCK_LOG_DIRECTORY"] = str(work_directory)
    return_code = run_attached([str(executable.path), *arguments], environment)
    log = "".join(os.fsdecode(path.read_bytes()) for path in sorted(work_directory.glob("log*")))
    crash = _parse_log(log, return_code, executable.sources) if return_code else None
    return RunResult(return_code, crash, log)


def _parse_stack(log: str) -> list[_Frame]:
    """Return the first stack trace in `log`, innermost frame first."""
    frames: list[_Frame] = []
    for number, function, path, line, column in _FRAME.findall(log):
        if frames and number == "0":
            break
        frames.append(_Frame(function, Path(os.path.normpath(path)), int(line), int(column)))
    return frames


def _parse_log(log: str, return_code: int, sources: Sequence[Path]) -> Crash | None:
    def is_learner_frame(frame: _Frame) -> bool:
        is_inside = any(frame.path.is_relative_to(source.parent) for source in sources)
        return is_inside and frame.line > 0 and frame.path.is_file()

    stack = _parse_stack(log)
    frames = [*filter(is_learner_frame, stack)]
    callees = stack[: stack.index(frames[0])] if frames else []
    if not (message := _get_message(log, return_code, frames, callees)):
        return None
    if match := _UNDEFINED_BEHAVIOR.search(log):  # More exact than the stack trace.
        frame = _Frame("", Path(match[1]), int(match[2]), int(match[3]))
        frames[:1] = [frame] if is_learner_frame(frame) else frames[:1]
    if message == "stack-overflow in recursion":
        del frames[0]  # It points at an arbitrary line; its caller is the recursive call.
    if not frames:
        return Crash(message, str(sources[0]))
    _, path, line, column = frames[0]
    slots = {"in_library": "yes"} if callees else {}
    for pattern in _SLOT_PATTERNS:
        slots |= match.groupdict() if (match := re.search(pattern, log)) else {}
    if "end" in slots:
        slots["byte_count"] = str(int(slots.pop("end")) - int(slots.pop("start")))
    for name, heading in _HISTORY_HEADINGS.items():
        history = _parse_stack(log.partition(heading)[2])
        if (frame_of_event := next(filter(is_learner_frame, history), None)) is not None:
            slots |= {name: str(frame_of_event.line)} if frame_of_event.path == path else {}
    caller_line = next((caller.line for caller in frames[1:2] if caller.path == path), 0)
    return Crash(
        message,
        str(path),
        line,
        column - 1 if column else None,
        caller_line=caller_line,
        slots=tuple(slots.items()),
    )


def _get_message(
    log: str, return_code: int, frames: Sequence[_Frame], callees: Sequence[_Frame]
) -> str:
    """Return the text that `CRASH_MESSAGES` classifies; empty if the program did not crash."""
    if match := _UNDEFINED_BEHAVIOR.search(log):
        return match[4]
    if match := _ADDRESS_ERROR.search(log):
        if match[1] == "stack-overflow" and len(frames) >= _MIN_RECURSION_FRAMES:
            return "stack-overflow in recursion"
        is_null = match[1] == "SEGV" and "on unknown address 0x000000000000 " in log
        return "SEGV near null" if is_null and "zero page" in log else match[1]
    if match := _UNCAUGHT_EXCEPTION.search(log):
        return match[0]
    name = next((entry.name for entry in signal.Signals if entry == -return_code), "")
    if name == "SIGINT":
        return INTERRUPT_MESSAGE
    if name == "SIGABRT" and callees:
        return f"{name} in {callees[-1].function}"
    return name if name in _CRASH_SIGNALS else _WINDOWS_STATUSES.get(return_code, "")
