"""The causes in the report of `unstuck learn`, and histories in ZIP files."""

import shutil

import pytest

from command_line import run_command, run_json_command, write_files
from course_history import SECRETS, STUDENTS, create_directory_history, create_program, format_csv
from unstuck.mining.history import read_history
from unstuck.mining.history.records import HistoryError

VALID = "def check(OWN):\n    if OWN == 1:\n        return OWN\n    return 0\n"
MISTAKES = {
    "signs": [VALID.replace("==", "="), VALID.replace("==", "=").replace("0", "2"), VALID],
    "headers": [VALID.replace("1:", "1"), VALID],
    "names": [VALID + "print(OWNs_total)\n", VALID],
}


@pytest.fixture
def progsnap_directory(tmp_path):
    """The layout of the CSEDM 2019 data, in which only two students try the problem `rare`."""
    events, states = [], []
    for student in STUDENTS:
        problems = MISTAKES | ({"rare": MISTAKES["headers"]} if student in STUDENTS[:2] else {})
        for problem, texts in problems.items():
            for text in texts:
                states.append((len(states), text.replace("OWN", student[2:])))
                events.append(("Submit", len(states), student, len(states) - 1, problem))
    columns = "EventType", "Order", "SubjectID", "CodeStateID", "ProblemID"
    tables = {
        "MainTable.csv": format_csv(columns, *events),
        "CodeState.csv": format_csv(("CodeStateID", "Code"), *states),
    }
    write_files(tmp_path / "export" / "Data", tables)
    return tmp_path / "export"


def test_each_assignment_lists_its_shared_causes(tmp_path, progsnap_directory):
    archive = shutil.make_archive(tmp_path / "term", "zip", progsnap_directory)
    status, [summary] = run_json_command(tmp_path, "learn", archive)
    rows = {row["assignment"]: row for row in summary["mistakes"] if row["assignment"]}
    assert status == 0 and rows.keys() == MISTAKES.keys()
    assert "`==`" in rows["signs"]["cause"] and "`:`" in rows["headers"]["cause"]
    assert "`NAME`" in rows["names"]["cause"]
    assert [rows[name]["semantic"] for name in MISTAKES] == [False, False, True]
    assert {(row["students"], row["occurrences"]) for row in rows.values()} == {(4, 4)}
    page = (tmp_path / "course.pack.html").read_text("utf-8")
    assert "Assignment 3" in page and "invalid syntax" not in page
    assert [word for word in (*SECRETS, "signs", "headers") if word in page] == []


def test_assignment_names_are_shown_on_request(tmp_path, progsnap_directory):
    result = run_command(tmp_path, "learn", "export/Data", "--name-assignments")
    assert "Assignment 3, signs: " in result.stdout
    assert "<h4>signs " in (tmp_path / "course.pack.html").read_text("utf-8")


def test_history_with_only_warnings_gives_a_report_and_no_pack(tmp_path):
    for student in STUDENTS:
        valid = create_program(student)
        fixed = {"1.c": valid.replace("% 2 == 0", "= 0"), "2.c": "int broken", "3.c": valid}
        write_files(tmp_path / "history" / student / "loops", fixed if student < "s_p" else {})
        write_files(tmp_path / "history" / student / "lists", {"1.c": fixed["1.c"], "2.c": valid})
        never_fixed = {"1.c": valid.replace("== 0) {", "== 0); {")}
        write_files(tmp_path / "history" / student / "arrays", never_fixed)
    status, [summary] = run_json_command(tmp_path, "learn", "history")
    rows = [(row["assignment"], row["semantic"], row["occurrences"]) for row in summary["mistakes"]]
    assert (status, summary["pack"], rows) == (2, None, [(None, True, 6), ("lists", True, 4)])
    assert [path.name for path in tmp_path.glob("*pack*")] == ["course.pack.html"]


@pytest.mark.parametrize("root", [".", "history"])
def test_zip_file_is_read_like_its_directory(tmp_path, root):
    write_files(tmp_path / "files", create_directory_history() | {"history/stray.c": "int n;"})
    shutil.make_archive(tmp_path / "term", "zip", tmp_path / "files" / root)
    zipped, extracted = (
        read_history(tmp_path / name, [], None, None) for name in ("term.zip", "files/history")
    )
    for series, expected in zip(zipped.series, extracted.series, strict=True):
        assert (series.student, series.assignment) == (expected.student, "loops")
        assert [a.text for a in series.attempts] == [a.text for a in expected.attempts]
    locations = [*zipped.problems, zipped.series[0].attempts[0].location]
    assert [location.startswith(str(tmp_path / "term.zip")) for location in locations] == [True] * 2


def test_zip_file_with_two_main_tables_is_refused(tmp_path, progsnap_directory):
    shutil.copytree(progsnap_directory / "Data", progsnap_directory / "Test")
    shutil.make_archive(tmp_path / "term", "zip", progsnap_directory)
    with pytest.raises(HistoryError, match=r"term\.zip.Data.* are two histories"):
        read_history(tmp_path / "term.zip", [], None, None)
