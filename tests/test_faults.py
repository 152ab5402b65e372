"""Damaged installations, disk failures, and input that is not a program."""

import json
import os
import random
import shutil
import tempfile
from types import SimpleNamespace

import pytest

import faulty_engine
from command_line import BROKEN_C, BROKEN_PYTHON, VALID_C
from lsp.editor import TIMEOUT_SECONDS
from unstuck.analysis.analyzer import Analyzer
from unstuck.analysis.report import AnalysisError, Request
from unstuck.languages.project import Project
from unstuck.ml import inference
from unstuck.translation.tasks import Translate
from unstuck.workers import spawn
from unstuck.workers.pool import WorkerPool

ANALYZER = Analyzer()
HARD_PYTHON = "total = 1 2 ) 3 ? ]\n"
"""Needs the neural correctors, which are loaded lazily."""
PROSE = "Dear teacher, I couldn't finish it (sorry). It should read two numbers and add them up.\n"
requires_posix = pytest.mark.skipif(os.name == "nt", reason="needs named pipes")

CORRUPTIONS = {
    "missing": lambda path: path.unlink(),
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:1000]),
    "wrong model": lambda path: shutil.copy(
        inference.MODELS_DIRECTORY / "grade" / "lstm.onnx", path
    ),
    "wrong schema": lambda path: path.write_text(json.dumps({"changes": 1, "places": 1})),
}


def copy_damaged_models(tmp_path, kind, name, damage):
    shutil.copytree(inference.MODELS_DIRECTORY / kind, tmp_path / kind)
    CORRUPTIONS[damage](tmp_path / kind / name)
    return tmp_path / kind


def get_report_or_error(workers, text, language="c", project=Project()):  # noqa: B008 - it is frozen
    try:
        return workers.submit(Request(text, language, project)).result(TIMEOUT_SECONDS)
    except AnalysisError as error:
        return str(error)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("patterns.json", "wrong schema"),
        ("counts.npz", "truncated"),
        ("tegcer.json", "missing"),
        ("tegcer.onnx", "wrong model"),
        ("prior.json", "wrong schema"),
        ("prior.onnx", "wrong model"),
        ("ranker.onnx", "truncated"),
        ("encoder.onnx", "missing"),
        ("backward.onnx", "wrong model"),
    ],
)
def test_damaged_model_gives_one_notice_and_disables_only_fixes(
    tmp_path, monkeypatch, name, damage
):
    copy_damaged_models(tmp_path, "python", name, damage)
    monkeypatch.setattr(inference, "MODELS_DIRECTORY", tmp_path)
    analyzer = Analyzer()
    analyzer.preload_language("python")
    while analyzer.run_warm_up_step():
        pass
    report = analyzer.analyze(Request(HARD_PYTHON, "python"))
    assert report.diagnostics[0].explanation and not report.repairs
    (notice,) = report.notices
    assert name in notice or not name.endswith(".onnx")
    assert "Reinstall" in notice and "\n" not in notice


@pytest.mark.parametrize(
    ("name", "damage"),
    [("lexicon.json", "truncated"), ("encoder.onnx", "missing"), ("forward.onnx", "wrong model")],
)
def test_damaged_translation_model_is_named_in_the_error(tmp_path, name, damage):
    directory = copy_damaged_models(tmp_path, "pseudocode", name, damage)
    with pytest.raises((AnalysisError, inference.ModelError), match=name):
        Translate("input n\nprint n\n", model=str(directory)).run(ANALYZER.analyze)


def test_deleted_precompiled_headers_do_not_change_the_report(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with WorkerPool(1) as workers:
        first = get_report_or_error(workers, BROKEN_C)
        assert first.repairs
        (preamble,) = tmp_path.glob("*/*.pch")
        preamble.unlink()
        assert get_report_or_error(workers, BROKEN_C) == first
        shutil.rmtree(preamble.parent)
        assert get_report_or_error(workers, BROKEN_C) == first


def test_unwritable_temporary_directory_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "later"))
    with WorkerPool(1) as workers:
        assert "full or read-only" in get_report_or_error(workers, "", "python")
        (tmp_path / "later").mkdir()
        assert get_report_or_error(workers, "", "python").diagnostics == ()


def test_crash_on_a_full_disk_reports_the_disk(monkeypatch):
    monkeypatch.setattr(spawn, "WORKER_SCRIPT", faulty_engine.FAULTY_WORKER_SCRIPT)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    with WorkerPool(1) as workers:
        assert "full or read-only" in get_report_or_error(workers, "crash")


@requires_posix
def test_exponential_macro_and_indirect_pipe_include_time_out(tmp_path):
    doublings = "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(40))
    os.mkfifo(tmp_path / "pipe.h")
    (tmp_path / "outer.h").write_text('#include "pipe.h"\n')
    with WorkerPool(1, timeout_seconds=2) as workers:
        for text in f"#define A0 1+\n{doublings}int a = A40 1;\n", '#include "outer.h"\n':
            assert "was stopped" in get_report_or_error(workers, text, "c", Project(str(tmp_path)))


@requires_posix
def test_included_pipe_is_rejected(tmp_path):
    os.mkfifo(tmp_path / "pipe.h")
    with WorkerPool(1) as workers:
        message = get_report_or_error(
            workers, f'#include "pipe.h"\n{VALID_C}', "c", Project(str(tmp_path))
        )
    assert "`pipe.h` is a pipe" in message


@pytest.mark.parametrize(("language", "broken"), [("c", BROKEN_C), ("python", BROKEN_PYTHON)])
def test_prose_is_rejected_but_comments_are_not(language, broken):
    for text in PROSE, PROSE * 1000:
        with pytest.raises(AnalysisError, match="prose"):
            ANALYZER.analyze(Request(text, language))
    comments = (("// " if language == "c" else "# ") + PROSE) * 100
    assert ANALYZER.analyze(Request(comments + broken, language)).repairs


@pytest.mark.parametrize("language", ["c", "python"])
def test_binary_data_without_a_nul_gets_errors_and_no_repair(language):
    rng = random.Random(0)
    report = ANALYZER.analyze(
        Request("".join(chr(rng.randrange(1, 256)) for _ in range(3000)), language)
    )
    assert report.diagnostics and not report.repairs


@pytest.mark.parametrize(
    ("language", "template", "depth"),
    [("c", "int main(void) {{ return {} }}\n", 250), ("python", "if {}\n    pass\n", 150)],
)
def test_nesting_is_repaired_within_the_limit_and_reported_beyond_it(language, template, depth):
    def analyze_nested(depth):
        return ANALYZER.analyze(Request(template.format("(" * depth + "1" + ")" * depth), language))

    assert analyze_nested(depth).repairs
    try:
        report = analyze_nested(5000)
    except MemoryError, RecursionError:  # A worker reports these as too deep nesting.
        return
    assert "nest" in report.diagnostics[0].compiler_messages[0].message and not report.repairs
