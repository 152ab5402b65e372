"""Pseudocode through the real server."""

from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest

from command_line import write_files

STEPS = "input n\nif n > 3 then\n    print n\nend if\n"
UNFINISHED = """\
#include <string>
int main() {
    double price = 2;
    // read price
    // if price is greater than 5
    //     print sqrt(price)
    return 0;
}
"""


def execute_action(editor, action):
    command = action["command"]
    parameters = {"command": command["command"], "arguments": command["arguments"]}
    return editor.send_request("workspace/executeCommand", parameters)


def request_comment_actions(buffer, first, last):
    selection = {"start": buffer.find_range(first)["start"], "end": buffer.find_range(last)["end"]}
    request = buffer.document_params | {"range": selection, "context": {"diagnostics": []}}
    return buffer.editor.get_result("textDocument/codeAction", request)


def test_hover_gives_a_steps_cpp_and_follows_edits(editor):
    buffer = editor.open(STEPS, "pseudocode")
    assert buffer.wait_for_diagnostics() == []
    assert buffer.request_hover("n > 3")["contents"]["value"] == "```cpp\nif (n > 3) {\n```"
    assert buffer.request_hover("end if") is None
    buffer.replace("> 3", "< 8")
    assert "if (n < 8)" in buffer.request_hover("n < 8")["contents"]["value"]


def test_a_step_without_cpp_is_underlined(editor, tmp_path):
    vague = "somehow puzzle out whichever route seems nicest"
    text = f"\ufeffinput n\r\n  \r\n{vague}\r\n"
    buffer = editor.open_file(tmp_path / "a.pseudo", text, "plaintext")
    (diagnostic,) = buffer.wait_for_diagnostics()
    assert (diagnostic["severity"], diagnostic["range"]) == (1, buffer.find_range(vague))


def test_the_action_opens_the_program(editor):
    buffer = editor.open(STEPS, "pseudocode")
    (action,) = buffer.request_actions("input")
    request_id = execute_action(editor, action)
    show_request = editor.wait_for_call("window/showDocument")
    editor.send_message(id=show_request["id"], result={"success": True})
    editor.wait_for_response(request_id)
    path = Path(url2pathname(urlparse(show_request["params"]["uri"]).path))
    data = {"command": "unstuck.translate", "arguments": [{"uri": buffer.uri}]}
    result = editor.get_result("workspace/executeCommand", data)
    assert (path.suffix, path.read_text()) == (".cpp", result["text"])
    assert result["text"].split("\n")[result["sources"].index(2)].strip() == "cout << n << endl;"


def test_selected_comments_become_code_with_the_names_in_scope(editor):
    buffer = editor.open(UNFINISHED.replace("\n", "\r\n"), "cpp")
    assert request_comment_actions(buffer, "double", "read price") == []
    (action,) = request_comment_actions(buffer, "// read", "sqrt(price)")
    request_id = execute_action(editor, action)
    edit_request = editor.wait_for_call("workspace/applyEdit")
    editor.send_message(id=edit_request["id"], result={"applied": True})
    editor.wait_for_response(request_id)
    buffer.apply_edit(edit_request["params"]["edit"])
    assert buffer.text.replace("\r\n", "|") == (
        "#include <cmath>|#include <iostream>|#include <string>|int main() {|"
        "    double price = 2;|    std::cin >> price;|    if (price > 5) {|"
        "        std::cout << sqrt(price) << std::endl;|    }|    return 0;|}|"
    )
    assert buffer.wait_for_diagnostics() == []


def test_comments_are_not_offered_to_an_editor_that_applies_no_edits(launch_scripted):
    assert (
        request_comment_actions(
            launch_scripted({}).open(UNFINISHED, "cpp"), "// read", "sqrt(price)"
        )
        == []
    )


def test_translation_is_disabled_below_the_fixes_level(editor, tmp_path):
    write_files(tmp_path, {"unstuck.toml": 'level = "examples"\n'})
    steps = editor.open_file(tmp_path / "a.pseudo", STEPS, "pseudocode")
    assert (steps.request_actions("input"), steps.request_hover("input")) == ([], None)
    data = {"command": "unstuck.translate", "arguments": [{"uri": steps.uri}]}
    assert "‘examples’" in editor.get_result("workspace/executeCommand", data)["problem"]
    code = editor.open_file(tmp_path / "a.cpp", UNFINISHED, "cpp")
    assert request_comment_actions(code, "// read", "sqrt(price)") == []


def test_translation_model_setting_selects_the_model_directory(launch_editor):
    editor = launch_editor().initialize(settings={"translationModel": "/nowhere"})
    (diagnostic,) = editor.open(STEPS, "pseudocode").wait_for_diagnostics()
    assert "/nowhere" in diagnostic["message"]


def test_a_missing_end_marker_is_explained_and_fixed(editor):
    steps = "INPUT N\r\nFOR I ← 1 TO N\r\n  IF I > 1 THEN\r\n    OUTPUT I\r\nNEXT I\r\n"
    buffer = editor.open(steps, "pseudocode")
    (diagnostic,) = buffer.wait_for_diagnostics()
    assert diagnostic["range"] == buffer.find_range("IF I > 1 THEN")
    assert "ENDIF" in diagnostic["message"]
    assert "starts a block" in buffer.request_hover("I > 1")["contents"]["value"]
    fix = buffer.request_actions("I > 1")[0]
    assert (fix["kind"], fix["isPreferred"]) == ("quickfix", True)
    buffer.apply_edit(fix["edit"])
    assert buffer.text == steps.replace("NEXT", "  ENDIF\r\nNEXT")
    assert buffer.wait_for_diagnostics() == []


@pytest.mark.parametrize(
    ("comments", "expected"),
    [
        (["read integer n", "print n * 2"], "n = 0;\n    std::cin >> n;\n"),
        (["read integer n", "create long longs a, b"], "int n; std::cin >> n;\n"),
        (["DECLARE Name : STRING", "INPUT Name", "OUTPUT UCASE(Name)"], "to_upper(Name)"),
    ],
)
def test_comments_can_declare_and_read_a_variable(editor, comments, expected):
    body = "".join(f"    // {comment}\n" for comment in comments)
    buffer = editor.open(f"int main() {{\n{body}}}\n", "cpp")
    (action,) = request_comment_actions(buffer, comments[0], comments[-1])
    request_id = execute_action(editor, action)
    edit_request = editor.wait_for_call("workspace/applyEdit")
    editor.send_message(id=edit_request["id"], result={"applied": True})
    editor.wait_for_response(request_id)
    buffer.apply_edit(edit_request["params"]["edit"])
    assert expected in buffer.text
    assert [it for it in buffer.wait_for_diagnostics() if it["severity"] == 1] == []
