"""Runs a Python program in the learner's interpreter, and reads its uncaught exception."""

import ast
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from unstuck.diagnostics.crash import Crash, Value
from unstuck.execution import exception_hook
from unstuck.execution.process import LaunchError, RunResult, run_attached

_EXECUTABLE_NAMES = ("python", "python3") if os.name == "nt" else ("python3", "python")


def run_python(
    path: str, arguments: Sequence[str], python: str | None, work_directory: Path
) -> RunResult:
    """The interpreter runs `path` itself, so the stack, `__main__` and `sys.path` are genuine."""
    candidates = [python] if python else [*_EXECUTABLE_NAMES, sys.executable]
    if not (interpreter := next(filter(None, map(shutil.which, candidates)), None)):
        raise LaunchError(f"The Python interpreter {python} was not found.")
    shutil.copyfile(exception_hook.__file__, work_directory / "sitecustomize.py")
    search_path = os.pathsep.join(filter(None, [str(work_directory), os.environ.get("PYTHONPATH")]))
    return_code = run_attached([interpreter, "--", path, *arguments], {"PYTHONPATH": search_path})
    try:
        fields = ast.literal_eval((work_directory / exception_hook.REPORT_NAME).read_text("ascii"))
    except OSError, SyntaxError:  # No exception, or a signal interrupted the hook.
        return RunResult(return_code)
    fields["values"] = tuple(Value(*value) for value in fields.get("values", ()))
    return RunResult(return_code, Crash(**fields))
