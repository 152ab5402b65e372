"""The real engine, when its search is slow or reaches the deadline."""

import json
import os
import subprocess
import time

from unstuck.analysis.analyzer import Analyzer
from unstuck.analysis.report import Request
from unstuck.languages.deadline import Deadline
from unstuck.ml import inference

from .interrupted_engine import INTERRUPTED_COMMAND
from .programs import C_FIXED, ERROR_CASES, C

SERVE_COMMAND = [*INTERRUPTED_COMMAND, "serve"]


def test_compiler_error_is_underlined_before_the_search_ends(launch_editor, tmp_path):
    gate = tmp_path / "gate"
    editor = launch_editor(SERVE_COMMAND, env=os.environ | {"SEARCH_GATE": str(gate)}).initialize()
    with_warning = C_FIXED.replace("    return", '    if (total = 1) puts("one");\n    return')
    for language, text, _, substring in [*ERROR_CASES, ("c", with_warning, None, "total = 1")]:
        gate.unlink(missing_ok=True)
        buffer = editor.open(text, language)
        (preliminary,) = buffer.wait_for_diagnostics(is_preliminary=True)
        request_id = editor.send_request(
            "textDocument/codeAction", buffer.get_action_params(substring)
        )
        editor.synchronize()
        gate.touch()
        assert "edit" in editor.wait_for_response(request_id)["result"][0]
        (complete,) = buffer.wait_for_diagnostics()
        assert complete["range"] == preliminary["range"]


def test_editor_gets_the_explanation_if_no_time_is_left_for_a_fix(launch_editor):
    editor = launch_editor(SERVE_COMMAND, env=os.environ | {"DEADLINE_CHECK": "1"}).initialize()
    for language, text, _, substring in ERROR_CASES:
        help_result = editor.open(text, language).request_help(substring)
        assert help_result["explanation"] and not help_result["fixes"]
    assert not editor.get_call_params("window/showMessage")


def test_command_lists_the_fix_verified_before_the_deadline_as_not_preferred(tmp_path):
    (path := tmp_path / "main.c").write_text(C)
    result = subprocess.run(
        [*INTERRUPTED_COMMAND, "check", path, "--format=json"],
        env=os.environ | {"DEADLINE_CHECK": "2"},
        capture_output=True,
        text=True,
    )
    (repair,) = json.loads(result.stdout)["repairs"]
    assert repair["text"] == C_FIXED and not repair["preferred"]
    assert result.returncode == 1 and "reached its time limit" in result.stderr


def test_wait_before_the_search_postpones_the_deadline_once():
    deadline = Deadline(expires_at=0)
    time.sleep(0.1)
    deadline.exclude_wait_so_far()
    expires_at = deadline.expires_at
    time.sleep(0.1)
    deadline.exclude_wait_so_far()
    assert 0 < expires_at == deadline.expires_at


def test_warm_up_after_a_valid_file_loads_every_model_of_a_hard_search(monkeypatch):
    analyzer = Analyzer()
    analyzer.preload_language("python")
    analyzer.analyze(Request("total = 1\n", "python", document="open"))
    while analyzer.run_warm_up_step():
        pass
    monkeypatch.setattr(inference.OnnxModel, "__init__", None)
    report = analyzer.analyze(Request("total = 1 2 ) 3 ? ]\n", "python", document="open"))
    assert report.diagnostics and not report.notices
