import re

from .programs import C_FIXED, C


def test_help_returns_all_data_for_a_diagnostic(editor):
    buffer = editor.open(C)
    (diagnostic,) = buffer.wait_for_diagnostics()
    help_result = buffer.request_help("total + 7")
    assert (help_result["uri"], help_result["version"], help_result["language"]) == (
        buffer.uri,
        1,
        "c",
    )
    assert (help_result["range"], help_result["severity"]) == (diagnostic["range"], "error")
    assert help_result["message"] == re.sub("[‘’]", "`", diagnostic["message"].splitlines()[0])
    assert help_result["explanation"]
    assert help_result["compilerMessages"][0]["message"] == "expected ';' after expression"
    assert help_result["compilerMessages"][0]["isFromChecker"] is False
    example = help_result["examples"][0]
    assert [example["after"][start:end] for start, end in example["added"]] == [";"]
    assert help_result["repair"]["text"] == C_FIXED
    assert help_result["fixes"][0]["preferred"]
    buffer.apply_edit(help_result["fixes"][0]["edit"])
    assert buffer.text == C_FIXED


def test_help_is_null_without_a_diagnostic(editor):
    buffer = editor.open(C)
    assert buffer.request_help("#include") is None
    assert (
        editor.get_result(
            "unstuck/help",
            buffer.get_position_params("7") | {"textDocument": {"uri": "untitled:closed"}},
        )
        is None
    )


def test_nearest_help_is_for_the_nearest_error_on_any_line(editor):
    buffer = editor.open(C)
    assert buffer.request_help("stdio") is None
    params = buffer.get_position_params("stdio") | {"nearest": True}
    assert editor.get_result("unstuck/help", params) == buffer.request_help("total + 7")
    buffer.replace(C, C_FIXED)
    assert editor.get_result("unstuck/help", params) is None
