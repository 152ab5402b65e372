"""Preliminary diagnostics, cancellation, early checks and reuse, with a search that is blocked."""

from unstuck.analysis.report import CompilerMessage, Fix
from unstuck.text.edits import create_insertion

from .editor import wait_until
from .scripted import create_diagnostic

TEXT = "cause\nerror\nlater\nwarning\n"


def create_error(text, substring, message="Unexplained"):
    start = text.index("error")
    compiler_message = CompilerMessage(start, start + len("error"), "expected ';'")
    return create_diagnostic(text, substring, message, compiler_messages=(compiler_message,))


def summarize(diagnostics):
    return [(d["range"]["start"]["line"], d["message"].splitlines()[0]) for d in diagnostics]


def test_first_error_is_underlined_during_the_search_and_requests_wait(launch_scripted, script):
    warning = create_diagnostic(TEXT, "warning", "Warning", severity="warning")
    script.block_search(
        TEXT, create_error(TEXT, "error"), create_diagnostic(TEXT, "later"), warning
    )
    fix = Fix("Add `;`", (create_insertion(0, ";"),), 0.9, True)
    script.set_report(TEXT, create_diagnostic(TEXT, "error", "Explained", fixes=(fix,)), warning)
    editor = launch_scripted()
    buffer = editor.open(TEXT)
    preliminary = buffer.wait_for_diagnostics(is_preliminary=True)
    assert summarize(preliminary) == [(1, "Unexplained"), (3, "Warning")]
    actions_id = editor.send_request("textDocument/codeAction", buffer.get_action_params("error"))
    hover_id = editor.send_request("textDocument/hover", buffer.get_position_params("error"))
    editor.synchronize()
    script.unblock_check(TEXT)
    assert len(editor.wait_for_response(actions_id)["result"]) == 1
    assert "Explained" in editor.wait_for_response(hover_id)["result"]["contents"]["value"]
    complete = buffer.wait_for_diagnostics()
    assert summarize(complete) == [(1, "Explained"), (3, "Warning")]
    assert [entry["range"] for entry in complete] == [entry["range"] for entry in preliminary]
    assert len(editor.get_call_params("textDocument/publishDiagnostics")) == 2


def test_underline_stays_when_the_mistake_is_on_another_line(launch_scripted, script):
    edited = "\n" + TEXT
    script.block_search(TEXT, create_error(TEXT, "error"))
    for text in TEXT, edited:
        script.set_report(text, create_error(text, "cause", "Explained"))
    buffer = launch_scripted().open(TEXT)
    (preliminary,) = buffer.wait_for_diagnostics(is_preliminary=True)
    script.unblock_check(TEXT)
    cause, retained = buffer.wait_for_diagnostics()
    assert cause["range"] == buffer.find_range("cause")
    assert retained["range"] == preliminary["range"]
    assert "probably on line 1" in retained["message"]
    buffer.replace("", "\n")
    assert "probably on line 2" in buffer.wait_for_diagnostics()[1]["message"]
    buffer.replace("cause", "fixed")
    assert buffer.wait_for_diagnostics() == []


def test_preliminary_report_removes_and_rewords_no_underline(launch_scripted, script):
    script.set_report("later", create_diagnostic("later", "later", "Explained"))
    text = "error\nlater"
    script.block_search(text, create_error(text, "error"), create_diagnostic(text, "later"))
    buffer = launch_scripted().open("later")
    buffer.wait_for_diagnostics()
    buffer.replace("", "error\n")
    buffer.save()
    preliminary = buffer.wait_for_diagnostics(is_preliminary=True)
    assert summarize(preliminary) == [(1, "Explained"), (0, "Unexplained")]


def test_edit_cancels_the_search_of_the_old_text(launch_scripted, script):
    script.block_search(TEXT, create_error(TEXT, "error"))
    editor = launch_scripted()
    buffer = editor.open(TEXT)
    buffer.wait_for_diagnostics(is_preliminary=True)
    buffer.replace("error", "fixed")
    assert buffer.wait_for_diagnostics() == []
    assert script.get_worker_ids(TEXT) == script.get_worker_ids(buffer.text)


def test_edit_abandons_a_check_that_cannot_be_cancelled(launch_scripted, script):
    script.block_check("stuck")
    buffer = launch_scripted().open("stuck")
    wait_until(lambda: script.get_check_count("stuck"))
    (worker,) = script.get_worker_ids("stuck")
    buffer.replace("stuck", "fixed")
    assert buffer.wait_for_diagnostics() == []
    assert script.get_worker_ids("fixed") != [worker]


def test_search_yields_to_another_file_and_then_finishes(launch_scripted, script):
    script.block_search(TEXT, create_error(TEXT, "error"))
    script.set_report(TEXT, create_error(TEXT, "error", "Explained"))
    editor = launch_scripted()
    slow = editor.open(TEXT)
    slow.wait_for_diagnostics(is_preliminary=True)
    assert editor.open("other").wait_for_diagnostics() == []
    assert script.get_worker_ids("other") == script.get_worker_ids(TEXT)[:1]
    script.unblock_check(TEXT)
    assert summarize(slow.wait_for_diagnostics()) == [(1, "Explained")]


def test_partial_report_is_searched_again_at_a_save(launch_scripted, script):
    script.set_report(TEXT, create_error(TEXT, "error"), is_partial=True)
    buffer = launch_scripted().open(TEXT)
    buffer.wait_for_diagnostics()
    script.set_report(TEXT, create_error(TEXT, "error", "Explained"))
    buffer.save()
    assert summarize(buffer.wait_for_diagnostics()) == [(1, "Explained")]
