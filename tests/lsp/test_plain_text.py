"""Fields that editors show without markup quote code with quotation marks, not backticks."""

import json

import pytest

from command_line import write_files
from unstuck.analysis.report import CompilerMessage, Fix
from unstuck.examples.example import Example
from unstuck.text.edits import Edit

from .editor import FULL_CAPABILITIES
from .scripted import create_diagnostic

MARKED = "Use `;`, not `'`, `“` or `\"'\"`"
PLAIN = "Use ‘;’, not “'”, ‘“’ or ‘\"'\"’"


@pytest.mark.parametrize("capabilities", [FULL_CAPABILITIES, {}], ids=["full", "minimal"])
def test_no_plain_text_field_has_backticks(launch_scripted, script, capabilities):
    fields = {
        "compiler_messages": (CompilerMessage(0, 1, "no `x`"), CompilerMessage(2, 3, "no `y`")),
        "examples": (Example("a", "a;", (), ()),),
        "fixes": (Fix(MARKED, (Edit(1, 1, ";"),), 0.9, True),),
    }
    diagnostics = [create_diagnostic("x y", name, MARKED, **fields) for name in "xy"]
    script.set_report("x y", *diagnostics, notices=(MARKED,))
    editor = launch_scripted(capabilities)
    buffer = editor.open("x y")
    assert buffer.wait_for_diagnostics()[0]["message"].startswith(f"{PLAIN}\nCompiler: no ‘x’")
    titles = [action["title"] for action in buffer.request_actions("x")]
    assert titles == [PLAIN, "Show examples of this mistake", f"Show examples: {PLAIN}"]
    assert editor.wait_for_call("window/showMessage")["params"]["message"] == PLAIN
    assert "`" not in json.dumps(editor.received_messages)
    assert buffer.request_help("x")["message"] == MARKED


def test_course_wording_is_plain_text(launch_editor, tmp_path):
    course = 'level = "off"\nwording.labels.help-off = "Run `make` yourself"'
    write_files(tmp_path, {"unstuck.toml": course})
    editor = launch_editor().initialize()
    argument = {"uri": editor.open_file(tmp_path / "a.c", "").uri}
    command = {"command": "unstuck.getHelpOffMessage", "arguments": [argument]}
    assert editor.get_result("workspace/executeCommand", command) == "Run ‘make’ yourself"
