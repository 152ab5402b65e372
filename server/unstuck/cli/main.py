"""Parses the command line. Only the selected command is imported, for a fast start."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from importlib import import_module

from unstuck import __version__
from unstuck.cli.exit_status import ExitStatus
from unstuck.cli.signals import SignalInterrupt, install_handlers
from unstuck.workers.spawn import LIBRARY_ENVIRONMENT, prespawn_worker

_COMMANDS = {
    "check": "Show errors with explanations, examples and repairs.",
    "fix": "Show the best repair as a diff, or apply it.",
    "run": "Run a program, and explain it if it crashes.",
    "learn": "Build a course pack and a report from past submissions.",
    "grade": "Suggest marks for unmarked submissions from those already marked.",
    "translate": "Translate pseudocode to C++.",
    "serve": "Run the language server on standard input and output.",
    "doctor": "List the installed components and test them.",
}
"""Each command has a module of the same name, with `add_options(parser)` and `run(options)`."""
_LATENCY_SENSITIVE_COMMANDS = ("check", "fix", "translate", "serve")
"""Their first worker starts up while this process imports the command."""
_NUMPY_COMMANDS = ("learn", "grade", "doctor")
"""They use NumPy in this process too, where its idle threads would spin."""


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    command = arguments[0] if arguments else ""
    if command in _NUMPY_COMMANDS:
        os.environ.update(LIBRARY_ENVIRONMENT)
    with prespawn_worker() if command in _LATENCY_SENSITIVE_COMMANDS else nullcontext():
        return _run_command(_parse_arguments(arguments))


def _run_command(options: argparse.Namespace) -> int:
    run: Callable[[argparse.Namespace], int] = options.run
    if options.command == "serve":
        return run(options)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every console has every character.
    try:
        install_handlers()
        status = run(options)
        sys.stdout.flush()
    except SignalInterrupt as interrupt:
        return 128 + int(interrupt.args[0])  # The shell's convention.
    except KeyboardInterrupt:
        return ExitStatus.INTERRUPTED
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # A broken pipe, as after `| head`, is normal.
            print(f"unstuck: {error}", file=sys.stderr)
        # Otherwise the interpreter would try to flush the same output again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ExitStatus.PROBLEM
    return status


def _parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="unstuck",
        description="Explains, illustrates and repairs compile errors in C, C++ and Python.",
        epilog="Exit status: 0 no errors, 1 errors found, "
        "2 invalid arguments or a file that could not be processed.",
    )
    parser.add_argument("--version", action="version", version=f"unstuck {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, description in _COMMANDS.items():
        command = commands.add_parser(
            name, help=description, description=description, allow_abbrev=False
        )
        if name in arguments[:1]:
            module = import_module(f"unstuck.cli.{name}")
            module.add_options(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(arguments)
