"""`unstuck learn`, through the real command."""

import gzip
import json
import os
import re
import shutil
import sys
import zipfile
from html import unescape

import pytest

from command_line import run_command, run_json_command, write_files
from course_history import (
    MISTAKES,
    SECRETS,
    STUDENTS,
    create_attempts,
    create_directory_history,
    create_program,
    format_csv,
)
from unstuck.workers import temporary_directories


def read_manifest(directory, language="c"):
    with zipfile.ZipFile(directory / "course.pack") as pack:
        return json.loads(pack.read("pack.json"))["languages"][language]


def read_examples(directory, language="c"):
    return {(e["before"], e["after"]) for e in read_manifest(directory, language)["examples"]}


def read_published_text(directory):
    """Return all text of the pack and the report, in lower case."""
    with zipfile.ZipFile(directory / "course.pack") as pack:
        text = pack.read("pack.json").decode()
    return (text + (directory / "course.pack.html").read_text("utf-8")).lower()


def learn_pairs(directory, pairs, *arguments):
    lines = "".join(json.dumps(pair) + "\n" for pair in pairs)
    write_files(directory, {"pairs.jsonl.gz": gzip.compress(lines.encode())})
    return run_command(directory, "learn", "pairs.jsonl.gz", *arguments)


def create_pair(valid, correct, wrong, **fields):
    assert correct in valid
    return {"source": valid.replace(correct, wrong), "target": valid, **fields}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    directory = tmp_path_factory.mktemp("course")
    write_files(directory, create_directory_history())
    # Two students alone share this mistake and its message; one repeats it many times.
    for student, repeat_count in zip(STUDENTS, (12, 1), strict=False):
        valid = create_program(student)
        for attempt in range(repeat_count):
            broken = valid.replace("    return", f"#error private\n    return {attempt} +")
            write_files(directory, {f"history/{student}/extra/{attempt}.c": broken})
        write_files(directory, {f"history/{student}/extra/99.c": valid})
    exam = "int main(void) {\n    int answer = 6 * 7;\n    return answer;\n}\n"
    for student in STUDENTS:
        attempted = {"1.c": exam.replace("7;", "7"), "2.c": exam}
        write_files(directory / "history" / student / "exam", attempted)
    assert run_command(directory, "learn", "history", "--leave-out", "exam").returncode == 0
    return directory


def test_each_example_is_the_line_that_fixed_its_error(course):
    assert read_examples(course) == {
        ("tally = tally + step", "tally = tally + step;"),
        ('printf("text %d" value + 10);', 'printf("text %d", value + 10);'),
        ("if (tally % 2 = 0) {", "if (tally % 2 == 0) {"),
    }
    assert {example["students"] for example in read_manifest(course)["examples"]} == {4}


def test_nothing_rare_and_nothing_left_out_is_published(course):
    text = read_published_text(course)
    assert [word for word in (*SECRETS, "hidden", "answer", "step * tally") if word in text] == []


def test_the_report_shows_every_example_and_loads_nothing(course):
    page = (course / "course.pack.html").read_text("utf-8")
    blocks = {unescape(re.sub("<.+?>", "", b)) for b in re.findall(r"(?s)<pre>(.*?)</pre>", page)}
    assert blocks == {side for example in read_examples(course) for side in example}
    assert "Attempts to fix" in page and "The history has no times" in page
    assert not re.search(r"<script|src=|url\(|href=\"[^#]", page)


def test_course_examples_precede_built_in_examples(course):
    valid = "int main(void) {\n    int n = 1;\n    n = n * 2;\n    return (n);\n}\n"
    files = {"a.c": valid.replace("2;", "2"), "b.c": valid.replace("(n)", "(n")}
    write_files(course, {"unstuck.toml": 'pack = "course.pack"\n', **files})
    _, results = run_json_command(course, "check", "a.c", "b.c")
    known, new = (result["diagnostics"][0]["examples"][0] for result in results)
    assert (known["before"], known["students"]) == ("tally = tally + step", 4)
    assert new["students"] == 0


def test_progsnap_gives_times_and_attempts(tmp_path):
    events, states = [], []
    for student in STUDENTS:
        for number, text in enumerate(create_attempts(student)[:4]):
            states.append((f"{student}{number}", text))
            time = f"2020-01-06T10:{5 * number:02}:00"
            events += [(kind, student, states[-1][0], time) for kind in ("Compile", "Run.Program")]
    columns = "EventType", "SubjectID", "CodeStateID", "ServerTimestamp"
    write_files(tmp_path, {"data/MainTable.csv": format_csv(columns, *reversed(events))})
    write_files(
        tmp_path, {"data/CodeStates/CodeStates.csv": format_csv(("CodeStateID", "Code"), *states)}
    )
    status, [summary] = run_json_command(tmp_path, "learn", "data")
    counts = {"students": 4, "attempts": 16, "pairs": 12, "examples": 3}
    assert (status, summary["languages"]) == (0, {"c": counts})
    page = unescape((tmp_path / "course.pack.html").read_text("utf-8"))
    row = re.search(r"(?s)A <code>;</code> is missing.*?</tr>", page)[0]
    assert re.findall("</i>(.*?)</span>", row) == ["4", "4", "3", "15 min"]


def test_string_or_comment_text_lexed_as_code_is_not_published(tmp_path):
    """Without its quotes or `#`, private text consists of individually common words."""
    pairs = []
    for student, phrase in zip(STUDENTS, ("i am", "am i", "i i", "am am"), strict=True):
        valid = (
            f'i = am = 1\nprint("{phrase}")\ni = am  # {phrase}\n{student} = 5\n'
            f'if i < am:\n    print("</pre><script>", {student})\nfor é in "ab":\n    i = 2\n'
        )
        for correct, wrong in (
            (f'"{phrase}"', f'"{phrase}'),
            (f'"{phrase}"', phrase),
            ("# ", ""),
            ("    print", "print"),
            ('"ab":', '"ab"'),
        ):
            pairs.append(create_pair(valid, correct, wrong, student=student))
    result = learn_pairs(tmp_path, pairs)
    assert (result.returncode, "read as python" in result.stderr) == (0, True)
    line = 'print("text", value)'
    assert read_examples(tmp_path, "python") == {
        (f"if i < am:\n{line}", f"if i < am:\n    {line}"),
        ('for é in "text"', 'for é in "text":'),
    }
    assert learn_pairs(tmp_path, pairs, "--min-students", "1").returncode == 0
    page = (tmp_path / "course.pack.html").read_text("utf-8")
    assert "&lt;script" in page and "<script" not in page


def test_student_id_is_always_replaced_and_misspelling_is_preserved(tmp_path):
    valid = (
        "#include <iostream>\nint main() {\n    int s_quill = 1, OWN = 2;\n"
        "    std::cout << s_quill;\n    return OWN;\n}\n"
    )
    pairs = []
    for student in STUDENTS:
        source = valid.replace("OWN", student[2:] + "total")
        pairs.append(
            create_pair(source, "<< s_quill;", "<< s_quill", student=student, language="C++")
        )
        pairs.append(create_pair(source, "total;", "totl;", student=student, language="cpp"))
    assert learn_pairs(tmp_path, pairs).returncode == 0
    assert read_examples(tmp_path, "cpp") == {
        ("std::cout << value", "std::cout << value;"),
        ("return vale;", "return value;"),
    }


def test_pairs_that_name_no_student_keep_no_name_and_are_measured(tmp_path):
    valid = create_program(STUDENTS[0])
    pairs = [create_pair(valid, *mistake) for mistake in MISTAKES] * 40
    pairs += [create_pair(valid, "    return", "#error private\n    return")] * 5
    result = learn_pairs(tmp_path, pairs, "--language", "c")
    assert (result.returncode, "name no student" in result.stderr) == (0, True)
    assert ("value = value + amount", "value = value + amount;") in read_examples(tmp_path)
    assert [word for word in (*SECRETS, "tally") if word in read_published_text(tmp_path)] == []
    row = re.search(r"the classifier, on all attempts.*", read_published_text(tmp_path))[0]
    assert int(re.search(r"</i>(\d+)%", row)[1]) >= 80


def test_only_the_named_course_file_counts_and_a_failure_keeps_the_old_pack(tmp_path):
    valid = (
        "int main(void) {\n    int n = 1;\n    for (int i = 0; i < 2; i++) n++;\n    return n;\n}\n"
    )
    pairs = [create_pair(valid, "1;", "1", student=student, language="c") for student in STUDENTS]
    write_files(tmp_path, {"unstuck.toml": "not a course file", "old.toml": 'c.standard = "c89"'})
    assert learn_pairs(tmp_path, pairs).returncode == 0
    pack = (tmp_path / "course.pack").read_bytes()
    result = learn_pairs(tmp_path, pairs, "--course", "old.toml")
    assert (result.returncode, "8, of which 0 failed" in result.stderr) == (2, True)
    assert (tmp_path / "course.pack").read_bytes() == pack


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")
def test_no_link_or_include_is_followed_out_of_the_history(tmp_path):
    write_files(tmp_path, {"outside/1.c": "int leaked\n", "outside/broken.h": "#error leaked\n"})
    os.mkfifo(tmp_path / "pipe.h")
    include = f'#include "{tmp_path}/outside/broken.h"\n#include "{tmp_path}/pipe.h"\n'
    write_files(tmp_path, create_directory_history())
    for student in STUDENTS:
        valid = create_program(student)
        write_files(
            tmp_path / "history" / student / "other", {"1.c": include + valid, "2.c": valid}
        )
    (tmp_path / "history/s_quill/loops/1.c").symlink_to(tmp_path / "outside/1.c")
    (tmp_path / "history/s_quill/linked").symlink_to(tmp_path / "outside")
    status, results = run_json_command(tmp_path, "learn", "history")
    refused = {a["path"]: a["problem"] for a in results if "problem" in a}
    assert status == 2
    assert {"history/s_quill/loops/1.c", "history/s_quill/linked"} <= refused.keys()
    assert not any("took more than" in reason for reason in refused.values())
    assert "leaked" not in read_published_text(tmp_path) and len(read_examples(tmp_path)) == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent"], "no such file"),
        (["history", "--leave-out", "lops"], "no assignment lops to leave out"),
        (["history", "--pack", "history.jsonl"], "must end in .pack"),
        (["history", "--report", "absent/r.html"], "no directory absent"),
        (["history", "--min-students", "0"], "from 1"),
        (["history", "--course", "wrong.toml"], "line 1"),
    ],
)
def test_invalid_arguments_are_reported_and_nothing_is_written(tmp_path, arguments, cause):
    write_files(tmp_path, {**create_directory_history(), "wrong.toml": 'level = "all"\n'})
    result = run_command(tmp_path, "learn", *arguments)
    assert (result.returncode, cause in result.stderr) == (2, True)
    assert not list(tmp_path.glob("*pack*"))


@pytest.mark.skipif(not shutil.which("git"), reason="needs Git")
@pytest.mark.parametrize(
    "last_call", ["history.commits.GitCodeStates.read_files", "pipeline.mine_history"]
)
def test_temporary_directories_of_killed_run_are_removed(tmp_path, last_call):
    metadata = format_csv(("Property", "Value"), ("CodeStateRepresentation", "Git"))
    events = format_csv(("EventType", "SubjectID", "CodeStateID"), ("Submit", "ann", "abcd"))
    write_files(
        tmp_path, {"DatasetMetadata.csv": metadata, "MainTable.csv": events, "CodeStates/x": ""}
    )
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    crash_script = (
        "import os, unstuck.mining.history, unstuck.mining.pipeline; "
        f"unstuck.mining.{last_call} = lambda *_: os._exit(9); "
        "from unstuck.cli.main import main; main()"
    )
    command = [sys.executable, "-c", crash_script]
    assert (
        run_command(tmp_path, "learn", ".", command=command, TMPDIR=str(temporary)).returncode == 9
    )
    assert list(temporary.iterdir())
    temporary_directories.remove_stale_directories(temporary)
    assert not list(temporary.iterdir())
