import json
from pathlib import Path

import pytest

from command_line import write_files

from .editor import FULL_CAPABILITIES
from .programs import C

MISSPELLED = "int main(void) {\n    int apples = 3;\n    return aples;\n}\n"


def get_action_kinds(buffer, substring):
    return {action["kind"] for action in buffer.request_actions(substring, triggerKind=1)}


def wait_for_file_diagnostics(editor, path):
    message = editor.wait_for_message(
        lambda entry: entry.get("params", {}).get("uri") == path.as_uri()
    )
    return message["params"]["diagnostics"]


@pytest.mark.parametrize("level", ["explain", "examples"])
def test_no_response_reveals_the_fix_below_the_fixes_level(editor, tmp_path, level):
    write_files(tmp_path, {"unstuck.toml": f'level = "{level}"'})
    buffer = editor.open_file(tmp_path / "week1" / "a.c", MISSPELLED)
    help_result, actions = (
        buffer.request_help("aples"),
        buffer.request_actions("aples", triggerKind=1),
    )
    responses = [buffer.wait_for_diagnostics(), buffer.request_hover("aples"), help_result, actions]
    assert "apples" not in json.dumps(responses)
    assert (help_result["level"], help_result["fixes"], help_result["repair"]) == (level, [], None)
    command = {"command": "unstuck.getRepair", "arguments": [{"uri": buffer.uri}]}
    repair_result = editor.get_result("workspace/executeCommand", command)
    assert repair_result == {"level": level, "hasDiagnostics": True, "repair": None}
    assert bool(help_result["examples"]) == (level == "examples")
    assert [entry["kind"] for entry in actions] == ["quickfix.examples"] * (level == "examples")
    buffer.close()


def test_course_change_applies_to_the_next_request(editor, tmp_path):
    buffer = editor.open_file(tmp_path / "a.c", C)
    assert "quickfix" in get_action_kinds(buffer, "total + 7")
    write_files(tmp_path, {"unstuck.toml": 'level = "explain"'})
    assert get_action_kinds(buffer, "total + 7") == set()
    (tmp_path / "unstuck.toml").unlink()
    assert "quickfix" in get_action_kinds(buffer, "total + 7")
    buffer.close()


def test_course_change_rechecks_an_unedited_open_file(editor, tmp_path):
    buffer = editor.open_file(tmp_path / "a.c", "main() { return 0; }\n")
    assert [entry["severity"] for entry in buffer.wait_for_diagnostics()] == [2]
    write_files(
        tmp_path, {"unstuck.toml": 'compiler = "gcc 14"\nwording.labels.compiler = "gcc: $said"'}
    )
    (error,) = buffer.wait_for_diagnostics()
    assert error["severity"] == 1 and "\ngcc: type specifier missing" in error["message"]
    buffer.close()


def test_course_file_error_is_published_until_fixed(launch_editor, tmp_path):
    editor = launch_editor().initialize()
    write_files(tmp_path, {"unstuck.toml": '# Week 1\nlevel = "example"\n'})
    buffer = editor.open_file(tmp_path / "a.c", C)
    (issue,) = wait_for_file_diagnostics(editor, tmp_path / "unstuck.toml")
    assert issue["range"]["start"]["line"] == 1 and "‘level’" in issue["message"]
    assert "line 2: ‘level’" in editor.wait_for_call("window/showMessage")["params"]["message"]
    assert buffer.wait_for_diagnostics() and get_action_kinds(buffer, "total + 7") == set()
    write_files(tmp_path, {"unstuck.toml": 'level = "examples"'})
    assert wait_for_file_diagnostics(editor, tmp_path / "unstuck.toml") == []
    assert get_action_kinds(buffer, "total + 7") == {"quickfix.examples"}


def test_course_file_error_is_published_each_time_that_file_is_opened(editor, tmp_path):
    path, text = tmp_path / "unstuck.toml", 'level = "example"\n'
    write_files(tmp_path, {path.name: text})
    for _ in range(2):
        buffer = editor.open_file(path, text, "toml")
        assert len(wait_for_file_diagnostics(editor, path)) == 1
        buffer.close()
        assert wait_for_file_diagnostics(editor, path) == []


def test_untrusted_directory_supplies_its_level_but_no_flags(launch_editor, tmp_path):
    editor = launch_editor().initialize(settings={"trusted": False})
    write_files(tmp_path, {"unstuck.toml": 'level = "explain"\nc.flags = ["-DSIZE=3"]'})
    buffer = editor.open_file(tmp_path / "a.c", "int marks[SIZE];\n")
    assert buffer.wait_for_diagnostics() and get_action_kinds(buffer, "SIZE") == set()
    editor.configure(trusted=True)
    assert buffer.request_help("SIZE") is None


def test_unsaved_buffers_and_notebook_cells_belong_to_the_course(launch_editor, tmp_path):
    write_files(
        tmp_path, {"unstuck.toml": 'level = "examples"', "exam/unstuck.toml": 'level = "explain"'}
    )
    editor = launch_editor()
    editor.get_result(
        "initialize",
        {"processId": None, "rootUri": tmp_path.as_uri(), "capabilities": FULL_CAPABILITIES},
    )
    cell = (tmp_path / "exam" / "a.ipynb").as_uri().replace("file:", "vscode-notebook-cell:")
    assert editor.open("print(1\n", "python").request_help("(")["level"] == "examples"
    assert editor.open("print(1\n", "python", f"{cell}#one").request_help("(")["level"] == "explain"


def test_damaged_pack_gives_one_notice_and_built_in_examples(launch_editor, tmp_path):
    editor = launch_editor().initialize()
    write_files(tmp_path, {"unstuck.toml": 'pack = "term.pack"', "term.pack": "truncated"})
    for name in "a.c", "b.c":
        help_result = editor.open_file(tmp_path / name, C).request_help("total + 7")
        assert help_result["examples"] and help_result["fixes"]
    (notice,) = editor.get_call_params("window/showMessage")
    assert "term.pack is damaged" in notice["message"]


def test_new_pack_is_used_immediately(editor, tmp_path):
    write_files(tmp_path, {"unstuck.toml": 'pack = "term.pack"'})
    buffer = editor.open_file(tmp_path / "a.c", C)
    assert not buffer.request_help("total + 7")["examples"][0]["students"]
    write_files(
        tmp_path, {"term.pack": (Path(__file__).parents[1] / "fixtures/format-1.pack").read_bytes()}
    )
    assert buffer.request_help("total + 7")["examples"][0]["students"]
    assert "From earlier students" in buffer.request_hover("total + 7")["contents"]["value"]
    buffer.close()
