"""`unstuck grade` extracts submissions to a directory that must not outlive a killed run."""

import sys
import zipfile

from command_line import VALID_C, run_command, write_files
from unstuck.workers import temporary_directories

KILLED_COMMAND = [
    sys.executable,
    "-c",
    "import os; from unstuck.cli import grade, main; "
    "grade.profile_submissions = lambda *_: os._exit(9); main.main()",
]


def test_submissions_extracted_by_a_killed_run_are_removed_as_stale(tmp_path):
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
        for name in "a.c", "b.c":
            archive.writestr(name, VALID_C)
    write_files(tmp_path, {"marks.csv": "file,mark\na.c,1\nb.c,2\n"})
    (temporary := tmp_path / "temporary").mkdir()
    arguments = "grade", "work.zip", "--marks", "marks.csv"
    result = run_command(tmp_path, *arguments, command=KILLED_COMMAND, TMPDIR=str(temporary))
    assert result.returncode == 9
    assert list(temporary.rglob("a.c"))
    temporary_directories.remove_stale_directories(temporary)
    assert not list(temporary.iterdir())
