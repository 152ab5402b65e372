"""A command spawns its first worker early, and loads only what its input needs."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress

import psutil
import pytest

from command_line import BROKEN_PYTHON, VALID_C, VALID_PYTHON, run_command, write_files
from unstuck.cli.main import main
from unstuck.workers import spawn


def test_worker_is_spawned_before_the_command_is_imported():
    script = "import sys, unstuck.cli.main; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"dataclasses", "typing", "unstuck.analysis.report"}.isdisjoint(modules)


@pytest.mark.parametrize("arguments", [["check"], ["check", "missing.c"], ["check", "valid.c"]])
def test_prespawned_worker_is_used_or_killed(arguments, tmp_path, monkeypatch):
    write_files(tmp_path, {"valid.c": VALID_C})
    (temporary_directory := tmp_path / "temporary").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary_directory))
    monkeypatch.setattr("unstuck.cli.main.install_handlers", lambda: None)
    processes, popen = [], subprocess.Popen
    monkeypatch.setattr(
        spawn.subprocess,
        "Popen",
        lambda *args, **kwargs: processes.append(popen(*args, **kwargs)) or processes[-1],
    )
    with suppress(SystemExit):
        main(arguments)
    assert len(processes) == 1
    assert not psutil.pid_exists(processes[0].pid)
    assert os.listdir(temporary_directory) == []  # noqa: PTH208


def test_ty_works_in_a_temporary_directory_whose_uri_needs_escapes(tmp_path):
    write_files(tmp_path, {"a.py": f"import b\n{VALID_PYTHON}b.missing\n", "b.py": "value = 1\n"})
    (temporary_directory := tmp_path / "é #%20?").mkdir()
    environment = dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(temporary_directory))
    assert "`missing`" in str(run_command(tmp_path, "check", "a.py", **environment))


@pytest.mark.parametrize(
    ("language", "text", "loads_models"),
    [("c", VALID_C, False), ("python", VALID_PYTHON, False), ("python", BROKEN_PYTHON, True)],
)
def test_models_are_loaded_only_for_an_error(language, text, loads_models):
    script = (
        "import sys; from unstuck.analysis.analyzer import Analyzer, Request; "
        f"analyzer = Analyzer(); analyzer.preload_language({language!r}); "
        f"analyzer.analyze(Request({text!r}, {language!r})); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert ["numpy" in modules, "onnxruntime" in modules] == [loads_models] * 2
