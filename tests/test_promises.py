"""No command uses the network or writes outside its output paths, and only `run` runs any code.

Audit events show what Python code does, in the workers too. Writes by native libraries are detected
by listing the home, temporary and working directories afterwards.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from audit_hook import INSTALL_HOOK, LOG_DIRECTORY_VARIABLE
from command_line import BROKEN_C, BROKEN_PYTHON, VALID_PYTHON, run_command, write_files
from lsp.editor import Editor
from lsp.test_run import execute_command
from unstuck.cli.main import _COMMANDS

AUDITED_COMMAND = [
    *(sys.executable, "-P", "-c"),
    f"{INSTALL_HOOK}import sys; from unstuck.workers import spawn; "
    "from unstuck.cli.main import main; "
    f"spawn.WORKER_SCRIPT = {INSTALL_HOOK!r} + spawn.WORKER_SCRIPT; sys.exit(main())",
]
MARKER_STATEMENT = 'open("ran", "w")\n'
PAIR = {
    "source": MARKER_STATEMENT + BROKEN_PYTHON,
    "target": MARKER_STATEMENT + VALID_PYTHON,
    "language": "python",
}
FILES = {
    "a.c": BROKEN_C,
    "b.py": f"import random\n{MARKER_STATEMENT}{BROKEN_PYTHON}",
    **dict.fromkeys(("random.py", "json.py", "sitecustomize.py"), MARKER_STATEMENT),
    "steps.pseudo": "print 1\n",
    "marks.csv": "file,mark\nrandom.py,1\njson.py,2\n",
    "pairs.jsonl": json.dumps(PAIR),
}


class Audit:
    def __init__(self, directory):
        self.work_directory, self.home_directory, self.temporary_directory, self.log_directory = (
            directory.resolve() / name for name in ("work", "home", "temporary", "logs")
        )
        write_files(self.work_directory, FILES)
        for path in self.home_directory, self.temporary_directory, self.log_directory:
            path.mkdir()
        home_variables = "HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"
        self.environment = {
            **dict.fromkeys(home_variables, str(self.home_directory)),
            **dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(self.temporary_directory)),
            "PATH": str(Path(sys.executable).parent),
            LOG_DIRECTORY_VARIABLE: str(self.log_directory),
        }

    def get_effects(self, kind):
        lines = (
            line for log in self.log_directory.iterdir() for line in log.read_text().splitlines()
        )
        return {detail for effect_kind, detail in map(json.loads, lines) if effect_kind == kind}

    def assert_no_side_effects(self, outputs=()):
        assert len([*self.log_directory.iterdir()]) > 1, "No worker was audited."
        assert self.get_effects("network") == set()
        started = {Path(path).name for path in self.get_effects("start")}
        assert started - {"ty"} == {Path(sys.executable).name}  # The type checker runs no code.
        assert not [path for path in self.get_effects("load") if str(self.work_directory) in path]
        for path in map(Path, self.get_effects("write") - {os.devnull}):
            is_temporary_output = (
                outputs and path.parent == self.work_directory and path.name.startswith(".")
            )
            is_bytecode = "__pycache__" in path.parts and not path.is_relative_to(
                self.work_directory
            )
            is_output = path in [self.work_directory / name for name in outputs]
            assert (
                is_output
                or is_temporary_output
                or is_bytecode
                or path.is_relative_to(self.temporary_directory)
            )
        assert [*self.home_directory.iterdir(), *self.temporary_directory.iterdir()] == []
        assert {path.name for path in self.work_directory.iterdir()} == {*FILES, *outputs}
        for name, text in FILES.items():
            assert ((self.work_directory / name).read_text() != text) == (name in outputs)


@pytest.fixture
def audit(tmp_path):
    return Audit(tmp_path)


AUDITED_COMMAND_LINES = [
    ("check .", []),
    ("fix --write b.py", ["b.py"]),
    ("grade b.py --marks marks.csv --gradebook c.csv --report d.html", ["c.csv", "d.html"]),
    ("learn pairs.jsonl --min-students 1", ["course.pack", "course.pack.html"]),
    ("translate steps.pseudo", []),
    ("doctor", []),
]


@pytest.mark.parametrize(("command_line", "outputs"), AUDITED_COMMAND_LINES)
def test_command_has_no_side_effects(audit, command_line, outputs):
    result = run_command(
        audit.work_directory, *command_line.split(), command=AUDITED_COMMAND, **audit.environment
    )
    assert result.returncode in (0, 1), result.stderr
    audit.assert_no_side_effects(outputs)


def test_server_has_no_side_effects(audit):
    editor = Editor(
        [*AUDITED_COMMAND, "serve"], cwd=audit.work_directory, env=os.environ | audit.environment
    )
    try:
        editor.initialize()
        for name, language in ("a.c", "c"), ("b.py", "python"):
            assert editor.open_file(
                audit.work_directory / name, FILES[name], language
            ).wait_for_diagnostics()
        run = execute_command(editor, "prepareRun", uri=(audit.work_directory / "json.py").as_uri())
        assert execute_command(editor, "finishRun", job=run["job"]) is None
        execute_command(editor, "prepareRun", uri=(audit.work_directory / "json.py").as_uri())
    finally:
        editor.disconnect()
    audit.assert_no_side_effects()


def test_every_command_except_run_is_audited():
    audited = {command_line.split()[0] for command_line, _ in AUDITED_COMMAND_LINES}
    assert {*_COMMANDS} - audited - {"serve"} == {"run"}


def test_run_has_only_the_side_effects_of_its_program(audit):
    write_files(audit.work_directory, {"crash.py": f"{MARKER_STATEMENT}1 / 0\n"})
    command = [*AUDITED_COMMAND, "run", "crash.py"]
    result = subprocess.run(
        command, cwd=audit.work_directory, env=os.environ | audit.environment, capture_output=True
    )
    assert b"divides by zero" in result.stderr
    for name in "crash.py", "ran":
        (audit.work_directory / name).unlink()
    assert audit.get_effects("network") == set()
    assert [*audit.home_directory.iterdir(), *audit.temporary_directory.iterdir()] == []
    assert {path.name for path in audit.work_directory.iterdir()} == {*FILES}


def test_audit_hook_records_network_process_and_write_events(audit):
    script = "import os, socket; socket.socket().bind(('127.0.0.1', 0)); os.system(' '); "
    script += MARKER_STATEMENT
    command = [sys.executable, "-P", "-c", INSTALL_HOOK + script]
    subprocess.run(
        command, cwd=audit.work_directory, env=os.environ | audit.environment, check=True
    )
    assert audit.get_effects("network") and audit.get_effects("start")
    assert str(audit.work_directory / "ran") in audit.get_effects("write")
