import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from command_line import write_files
from grading.classroom import create_class_files
from unstuck.analysis.report import Fix
from unstuck.examples.example import Example
from unstuck.text.edits import Edit

from .editor import SERVE_COMMAND, TIMEOUT_SECONDS
from .programs import C_FIXED, PYTHON, PYTHON_FIXED, C
from .scripted import SCRIPTED_SERVE_COMMAND, create_diagnostic

pytestmark = pytest.mark.skipif(
    not shutil.which("nvim") and not os.environ.get("CI"), reason="needs Neovim"
)
PLUGIN_DIRECTORY = Path(__file__).parents[2] / "clients" / "neovim"
CPP = "#include <iostream>\n\nint main() {\n    int total = 0;\n    std::cout << total + 7\n}\n"


@pytest.fixture
def run_scenario(tmp_path, script):
    def run(scenario, name, content, server=SERVE_COMMAND, **environment):
        (tmp_path / name).write_bytes(content)
        script_path = Path(__file__).with_name("neovim.lua")
        xdg_directories = {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("STATE", "DATA")}
        environment["SCRIPT_DIRECTORY"] = str(script.directory)
        process = subprocess.run(
            [
                "nvim",
                "--clean",
                "--headless",
                "-l",
                script_path,
                PLUGIN_DIRECTORY,
                scenario,
                tmp_path / name,
                *server,
            ],
            env=os.environ | xdg_directories | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=4 * TIMEOUT_SECONDS,
        )
        assert process.returncode == 0, process.stderr
        return json.loads(process.stdout)

    return run


def encode_windows_file(text):
    """Add a BOM, CRLF line endings, and multi-byte characters before the position of the fix."""
    text = text.replace("total + 7", "/* é😀 */ total + 7").replace("in range", "in 'é😀', range")
    return text.replace("\n", "\r\n").encode("utf-8-sig")


@pytest.mark.parametrize(
    ("name", "broken", "fixed", "missing"),
    [
        ("sum.c", C, C_FIXED, ";"),
        ("sum.cpp", CPP, CPP.replace("+ 7", "+ 7;"), ";"),
        ("sum.py", PYTHON, PYTHON_FIXED, ":"),
    ],
    ids=["c", "cpp", "python"],
)
def test_example_is_shown_first_and_fix_on_request(
    run_scenario, tmp_path, name, broken, fixed, missing
):
    observed = run_scenario("reveal_fix", name, encode_windows_file(broken))
    first, more, fix = observed["first"], observed["more"], observed["fix"]
    assert f"expected '{missing}'" in observed["message"]
    assert "`" not in observed["message"] + fix["text"]
    assert missing in fix["UnstuckCode"][len(more["UnstuckCode"]) :]
    assert first["UnstuckAdded"] == [missing]
    assert "Example 2" not in first["text"]
    assert "Example 2" in more["text"]
    assert "Insert" not in more["text"]
    assert "😀" in fix["text"].removeprefix(more["text"]).splitlines()[3]
    assert fix["UnstuckAdded"][len(more["UnstuckAdded"])] == missing
    assert (tmp_path / name).read_bytes() == encode_windows_file(fixed)


def test_highlights_are_exact_and_a_fix_is_chosen_by_number(run_scenario, script):
    text = "名 = 'é😀' 旧\n\n\nend\n"
    old_offset, end_offset = text.index("旧"), text.index("end")
    example = Example("e\u0301😀 壊\n\tß x", "e\u0301😀 直\n\t😀 x", ((4, 8),), ((4, 5), (7, 8)))
    fixes = (
        Fix("Drop it", (Edit(old_offset - 1, old_offset + 1, ""),), 0.4, False),
        Fix(
            "Add",
            (Edit(old_offset, old_offset + 1, "+ 新"), Edit(end_offset, end_offset, "ñ\n")),
            0.3,
            False,
        ),
    )
    script.set_report(text, create_diagnostic(text, "旧", examples=(example,), fixes=fixes))
    observed = run_scenario("choose_fix", "a.py", text.encode(), SCRIPTED_SERVE_COMMAND)
    assert observed["fix"]["UnstuckRemoved"] == ["壊", "\tß", " 旧", "旧"]
    assert observed["fix"]["UnstuckAdded"] == ["直", "😀", "+ 新", "ñ"]
    assert "Possible fix 2: Add" in observed["fix"]["text"]
    assert observed["applied"] == "名 = 'é😀' + 新\n\n\nñ\nend"
    assert observed["undone"] == text.rstrip()
    assert observed["stale"] == "# moved\n" + text.rstrip()
    assert "has changed" in observed["notifications"][-1]


def test_pseudocode_is_shown_as_cpp_in_a_split_that_is_current_and_restored(run_scenario, tmp_path):
    observed = run_scenario("pseudocode", "echo.pseudo", b"read integer n\nprint n\n")
    assert "cin >> n" in observed["first"]
    assert "n = 41" not in observed["first"]
    assert "n = 42" in (tmp_path / "echo.pseudo.cpp").read_text()
    assert (
        observed["pseudocode"]
        == "read integer n\nprint n\nn = 41;\nn = 42;\nif n > 1 then\n    // print n"
    )


def test_a_selected_comment_becomes_code(run_scenario):
    unfinished = CPP.replace("std::cout << total + 7", "// print total")
    assert (
        "\n    std::cout << total"
        in run_scenario("comments", "sum.cpp", unfinished.encode())["text"]
    )


def test_a_file_is_graded_against_a_sheet_which_is_remembered(run_scenario, tmp_path):
    files, name = create_class_files("py"), "work/new_chatty.py"
    write_files(tmp_path, files)
    observed = run_scenario("grade", name, files[name].encode())
    assert observed["message"].startswith(
        "Suggested mark for new_chatty.py: 7.5. Nearest marked: chatty"
    )
    assert Path(observed["default_sheet"]) == tmp_path / "marks.csv"
    assert "new_chatty.py" in observed["prompt"]
    progress, with_sheet_focused, with_unsaved_sheet = observed["notifications"]
    assert progress.endswith("new_chatty.py…")
    assert with_sheet_focused.startswith("Move the cursor to a C")
    assert "marks.csv first: it has unsaved changes" in with_unsaved_sheet


def test_course_file_error_is_underlined_with_no_other_file_open(run_scenario):
    observed = run_scenario("course_file", "unstuck.toml", b'level = "example"\n')
    assert observed["message"].startswith("‘level’")
    assert observed["attached_count"] == 1


@pytest.mark.parametrize(
    ("command", "source", "name", "broken", "fixed"),
    [
        (["clangd"], "clang", "sum.c", C, C_FIXED),
        (["clangd"], "clang", "sum.cpp", CPP, CPP.replace("+ 7", "+ 7;")),
        ([sys.executable, "-m", "ty", "server"], "ty", "sum.py", PYTHON, PYTHON_FIXED),
        (["basedpyright-langserver", "--stdio"], "basedpyright", "sum.py", PYTHON, PYTHON_FIXED),
    ],
    ids=["clangd c", "clangd cpp", "ty", "basedpyright"],
)
def test_error_from_a_real_server_is_fixed(run_scenario, command, source, name, broken, fixed):
    if not (shutil.which(command[0]) or os.environ.get("CI")):
        pytest.skip(f"needs {command[0]}, which `make test-server` installs")
    observed = run_scenario("other_server", name, broken.encode(), OTHER_SERVER=json.dumps(command))
    assert set(observed["sources"]) == {source}
    assert "An example" in observed["hover"]["contents"]["value"]
    for sent, returned in zip(observed["sent"], observed["returned"], strict=True):
        assert {"data": None} | returned == {"data": None} | sent
    assert observed["text"] == fixed.rstrip()


def test_a_killed_server_is_restarted_and_a_stopped_one_is_not(run_scenario, tmp_path):
    observed = run_scenario("restart", "sum.c", C.encode())
    assert (observed["line"], observed["is_buffer_unchanged"], observed["crash_count"]) == (
        5,
        True,
        1,
    )
    assert (tmp_path / "sum.c").read_bytes() == C.encode()
    for expected in ("is running for 1 file", "has crashed 1 time", "The installation works"):
        assert expected in observed["health"]


def test_a_server_is_not_restarted_after_the_crash_limit(run_scenario):
    crashing_command = [sys.executable, "-c", "raise SystemExit('no such library')", "serve"]
    observed = run_scenario("crash_repeatedly", "sum.c", C.encode(), crashing_command)
    assert "not running" in observed["notifications"][-1]
    assert "has crashed 5 time" in observed["health"]
    assert "no such library" in observed["health"]


def test_missing_executable_is_named(run_scenario, tmp_path):
    observed = run_scenario("health", "sum.c", C.encode(), [tmp_path / "unstuck", "serve"])
    assert "was not found" in observed["health"]
    assert f'"{tmp_path / "unstuck"}" was not found' in observed["notifications"][0]


def test_program_is_saved_and_run_and_its_crash_is_a_diagnostic(run_scenario):
    program = b'i = int(input("Index: "))\nprint(marks[i])\n'
    observed = run_scenario("run_program", "my $(marks); %.py", program)
    assert observed["message"] == "This index is out of range"
    assert "`marks` has 3 items" in observed["terminal"]


def test_help_command_says_when_help_is_off(run_scenario, tmp_path):
    write_files(tmp_path, {"unstuck.toml": 'level = "off"'})
    observed = run_scenario("ask_for_help", "sum.py", PYTHON.encode())
    assert observed["notifications"][0].startswith("Help is off")
