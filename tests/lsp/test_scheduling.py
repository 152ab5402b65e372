import os
import random

import pytest

from unstuck.analysis.report import Fix
from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.text.edits import create_insertion

from .editor import wait_until
from .scripted import SCRIPTED_SERVE_COMMAND, create_diagnostic


@pytest.fixture
def delayed_editor(launch_editor, script):
    """The check delay never expires, so any check that runs has skipped it."""
    *python, program = SCRIPTED_SERVE_COMMAND
    set_delay = (
        "from unstuck.lsp import check_scheduler; check_scheduler.CHECK_DELAY_SECONDS = 3600\n"
    )
    environment = os.environ | {"SCRIPT_DIRECTORY": str(script.directory)}
    return launch_editor([*python, set_delay + program], env=environment).initialize()


def get_publications(editor):
    return [
        (params["version"], len(params["diagnostics"]))
        for params in editor.get_call_params("textDocument/publishDiagnostics")
    ]


def open_blocked_document(editor, script, text):
    script.block_check(text)
    buffer = editor.open(text)
    wait_until(lambda: script.get_check_count(text))
    return buffer


def test_typing_delays_the_check_but_a_save_or_request_does_not(delayed_editor, script):
    buffer = delayed_editor.open("a")
    buffer.wait_for_diagnostics()
    buffer.replace("a", "ab")
    buffer.replace("ab", "abc")
    buffer.save()
    buffer.wait_for_diagnostics()
    buffer.replace("abc", "abcd")
    buffer.request_actions("a")
    assert [script.get_check_count(text) for text in ("a", "ab", "abc", "abcd")] == [1, 0, 1, 1]
    assert get_publications(delayed_editor) == [(1, 0), (3, 0), (4, 0)]


def test_a_text_is_checked_once(delayed_editor, script):
    script.set_report("a", create_diagnostic("a", "a"))
    buffer = delayed_editor.open("a")
    buffer.save()
    buffer.request_actions("a")
    buffer.request_hover("a")
    buffer.replace("a", "ab")
    buffer.replace("ab", "a")
    buffer.save()
    assert len(buffer.wait_for_diagnostics()) == 1
    assert script.get_check_count("a") == 1


@pytest.mark.parametrize("insertion", [";", "\n", "pasted"])
def test_final_edit_starts_a_check_that_the_save_reuses(delayed_editor, script, insertion):
    buffer = delayed_editor.open("a")
    buffer.wait_for_diagnostics()
    buffer.replace("a", "a" + insertion)
    buffer.wait_for_diagnostics()
    buffer.save()
    buffer.wait_for_diagnostics()
    assert script.get_check_count(buffer.text) == 1


def test_repeated_final_edits_start_one_early_check(delayed_editor, script):
    buffer = delayed_editor.open("a")
    buffer.wait_for_diagnostics()
    buffer.replace("a", "a;")
    buffer.wait_for_diagnostics()
    buffer.replace(";", ";;")
    delayed_editor.open("other").wait_for_diagnostics()
    assert script.get_check_count("a;;") == 0


def test_undo_reuses_the_report_until_another_file_is_saved(delayed_editor, script):
    script.set_report("ab", create_diagnostic("ab", "b"))
    buffer, other = delayed_editor.open("a"), delayed_editor.open("other")
    buffer.wait_for_diagnostics()
    for text in "ab", "a", "ab":
        buffer.replace(buffer.text, text)
        assert bool(buffer.request_hover("a")) == (text == "ab")
    assert (script.get_check_count("a"), script.get_check_count("ab")) == (1, 1)
    other.save()
    buffer.replace("ab", "a")
    buffer.request_hover("a")
    assert script.get_check_count("a") == 2


def test_save_rechecks_another_file_only_if_it_may_have_a_link_error(
    delayed_editor, script, tmp_path
):
    script.set_report("syntax", create_diagnostic("syntax", "syntax"))
    script.set_report("link", create_diagnostic("link", "link", code=Code.UNDECLARED_FUNCTION))
    names = "syntax", "link", "saved"
    buffers = [delayed_editor.open_file(tmp_path / f"{name}.c", name) for name in names]
    for buffer in buffers:
        buffer.wait_for_diagnostics()
    buffers[-1].save()
    for buffer in buffers:
        buffer.request_hover(buffer.text)
    assert [*map(script.get_check_count, names)] == [1, 2, 1]


def test_outdated_work_is_dropped(launch_scripted, script):
    script.set_report("slow", create_diagnostic("slow", "slow"))
    editor = launch_scripted()
    buffer = open_blocked_document(editor, script, "slow")
    for old, new in (("slow", "passing"), ("passing", "final")):
        buffer.replace(old, new)
        buffer.save()
    editor.synchronize()
    script.unblock_check("slow")
    buffer.wait_for_diagnostics()
    assert get_publications(editor) == [(3, 0)]
    assert script.get_check_count("passing") == 0


def test_a_waiting_request_is_answered_for_the_newest_text(delayed_editor, script):
    newer = "\n\n\nslow"
    fix = Fix("Add `;`", (create_insertion(len(newer), ";"),), 0.9, True)
    script.set_report(newer, create_diagnostic(newer, "slow", fixes=(fix,)))
    buffer = open_blocked_document(delayed_editor, script, "slow")
    request_id = delayed_editor.send_request(
        "textDocument/codeAction", buffer.get_action_params("slow")
    )
    buffer.replace("", "\n\n\n")
    delayed_editor.synchronize()
    script.unblock_check("slow")
    (action,) = delayed_editor.wait_for_response(request_id)["result"]
    buffer.apply_edit(action["edit"])
    assert buffer.text == newer + ";"


def test_slow_files_do_not_delay_others(launch_scripted, script):
    editor = launch_scripted()
    slow = [open_blocked_document(editor, script, text) for text in ("slow", "slower")]
    editor.open("quick").wait_for_diagnostics()
    assert len(get_publications(editor)) == 1
    for buffer in slow:
        script.unblock_check(buffer.text)
        assert buffer.wait_for_diagnostics() == []


def test_cancelled_request_gets_a_response_and_the_check_continues(launch_scripted, script):
    editor = launch_scripted()
    buffer = open_blocked_document(editor, script, "slow")
    request_id = editor.send_request("textDocument/hover", buffer.get_position_params("slow"))
    editor.send_notification("$/cancelRequest", {"id": request_id})
    assert editor.wait_for_response(request_id)["error"]["code"] == -32800
    script.unblock_check("slow")
    assert buffer.wait_for_diagnostics() == []


def test_closing_answers_requests_and_drops_the_check(launch_scripted, script):
    script.set_report("slow", create_diagnostic("slow", "slow"))
    editor = launch_scripted()
    buffer = open_blocked_document(editor, script, "slow")
    request_id = editor.send_request("textDocument/hover", buffer.get_position_params("slow"))
    buffer.close()
    assert editor.wait_for_response(request_id)["result"] is None
    script.unblock_check("slow")
    editor.open("again", uri=buffer.uri).request_hover("again")
    assert get_publications(editor) == [(1, 0), (1, 0)]


def test_fix_on_save_does_not_wait_for_a_check(launch_scripted, script):
    editor = launch_scripted()
    assert (
        open_blocked_document(editor, script, "slow").request_actions(
            "slow", only=["source.fixAll"]
        )
        == []
    )
    assert get_publications(editor) == []


def test_crash_gives_one_diagnostic_and_a_save_retries(launch_scripted, script):
    script.crash_once("deep")
    buffer = launch_scripted().open("deep")
    (diagnostic,) = buffer.wait_for_diagnostics()
    assert "crashed" in diagnostic["message"]
    buffer.save()
    assert buffer.wait_for_diagnostics() == []


def test_typing_in_two_files_leaves_nothing_unanswered_or_stale(launch_scripted, script, tmp_path):
    rng, log = random.Random(0), tmp_path / "log"
    with log.open("w") as stderr:
        editor = launch_scripted(stderr=stderr)
    for length in range(1, 202):  # A document's version and its message both equal its length.
        script.set_report("x" * length, create_diagnostic("x", "x", str(length)))
    buffers, request_ids = [editor.open("x"), editor.open("x")], []
    for _ in range(200):
        buffer = rng.choice(buffers)
        buffer.replace("", "x")
        if rng.random() < 0.2:
            buffer.save()
        if rng.random() < 0.5:
            request_ids.append(editor.send_request("unstuck/help", buffer.get_position_params("x")))
            if rng.random() < 0.3:
                editor.wait_for_response(request_ids.pop())
        if request_ids and rng.random() < 0.2:
            editor.send_notification("$/cancelRequest", {"id": rng.choice(request_ids)})
    for response in map(editor.wait_for_response, request_ids):
        if "error" in response:
            assert response["error"]["code"] == -32800
        else:
            assert response["result"]["message"] == str(response["result"]["version"])
    assert all(buffer.wait_for_diagnostics() for buffer in buffers)
    for params in editor.get_call_params("textDocument/publishDiagnostics"):
        assert params["diagnostics"][0]["message"] == str(params["version"])
    assert log.read_text() == ""
