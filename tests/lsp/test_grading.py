import psutil
import pytest

from command_line import write_files
from grading.classroom import create_class_files

from .editor import wait_until


@pytest.fixture
def buffer_and_command(launch_editor, tmp_path):
    write_files(tmp_path, create_class_files("py"))
    path = tmp_path / "work" / "new_chatty.py"
    buffer = launch_editor().initialize().open_file(path, path.read_text(), "python")
    argument = {"uri": buffer.uri, "sheet": (tmp_path / "marks.csv").as_uri()}
    return buffer, {"command": "unstuck.grade", "arguments": [argument]}


def test_the_open_file_is_graded_while_other_requests_are_served(buffer_and_command):
    buffer, command = buffer_and_command
    editor = buffer.editor
    request_id = editor.send_request("workspace/executeCommand", command)
    assert buffer.request_hover("total") is None
    assert not [entry for entry in editor.received_messages if entry.get("id") == request_id]
    result = editor.wait_for_response(request_id)["result"]
    assert (result["mark"], result["messages"]) == (7.5, [])
    assert editor.wait_for_call("window/showMessage")["params"]["message"].startswith(
        "Suggested mark for new_chatty.py: 7.5."
    )
    if psutil.LINUX:
        assert not [
            entry
            for entry in psutil.Process(editor.process.pid).memory_maps()
            if "numpy" in entry.path
        ]


def test_an_unsaved_change_or_invalid_sheet_is_reported(buffer_and_command, tmp_path):
    buffer, command = buffer_and_command
    write_files(tmp_path, {"marks.csv": "names\n"})
    assert "headings" in buffer.editor.get_result("workspace/executeCommand", command)["problem"]
    buffer.replace("Sum", "All")
    assert (
        "Save the file" in buffer.editor.get_result("workspace/executeCommand", command)["problem"]
    )


@pytest.mark.parametrize("terminated", ["server", "request"])
def test_grader_process_is_killed_with_its_server_or_request(buffer_and_command, terminated):
    buffer, command = buffer_and_command
    server = psutil.Process(buffer.editor.process.pid)

    def find_grader_processes():
        return [
            entry
            for entry in server.children()
            if "grade" in entry.as_dict(["cmdline"], [])["cmdline"]
        ]

    request_id = buffer.editor.send_request("workspace/executeCommand", command)
    wait_until(find_grader_processes)
    (grader,) = find_grader_processes()
    grader.suspend()  # Prevents a normal exit.
    if terminated == "server":
        buffer.editor.disconnect()
    else:
        buffer.editor.send_notification("$/cancelRequest", {"id": request_id})
        assert buffer.editor.wait_for_response(request_id)["error"]["code"] == -32800
    assert not grader.is_running()


def test_the_open_file_gets_the_letter_of_its_student(launch_editor, tmp_path):
    files = {
        name.removesuffix(".py") + "/main.py": text
        for name, text in create_class_files("py").items()
        if name.endswith(".py")
    }
    write_files(tmp_path, files | {"marks.csv": "file,mark\nright0,A\nright1,A\nchatty0,C+\n"})
    path = tmp_path / "work" / "chatty0" / "main.py"
    editor = launch_editor().initialize()
    argument = {
        "uri": editor.open_file(path, path.read_text(), "python").uri,
        "sheet": (tmp_path / "marks.csv").as_uri(),
        "folder": (tmp_path / "work").as_uri(),
    }
    command = {"command": "unstuck.grade", "arguments": [argument]}
    assert editor.get_result("workspace/executeCommand", command)["files"] == [str(path)]
    message = editor.wait_for_call("window/showMessage")["params"]["message"]
    assert message == "The sheet gives work/chatty0/main.py the mark C+."


def test_neighbours_with_one_file_name_are_told_apart(launch_editor, tmp_path):
    students = ["ann", "bob", "cy"]
    files = {f"{name}/main.py": f"print(input() * {len(name)})\n" for name in [*students, "newest"]}
    sheet = "file,mark\n" + "".join(f"{name}/main.py,7\n" for name in students)
    write_files(tmp_path, files | {"marks.csv": sheet})
    uri, sheet_uri = (tmp_path / "newest/main.py").as_uri(), (tmp_path / "marks.csv").as_uri()
    editor = launch_editor().initialize()
    command = {"command": "unstuck.grade", "arguments": [{"uri": uri, "sheet": sheet_uri}]}
    editor.get_result("workspace/executeCommand", command)
    message = editor.wait_for_call("window/showMessage")["params"]["message"]
    assert message.startswith("Suggested mark for newest/main.py: 7.")
    assert all(f" {name}/main.py (mark 7)" in message for name in students)
