"""Copies each student's code to a directory, and selects the files that are their own work."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from unstuck.grading.lms.export import ExportFile, Workspace
from unstuck.grading.lms.layout import StudentFiles
from unstuck.grading.submissions import LINK_MESSAGE, Submission
from unstuck.languages import C_FAMILY, HEADERS_BY_SUFFIX, LANGUAGE_BY_SUFFIX
from unstuck.languages.project import Project
from unstuck.text.files import MAX_FILE_BYTES, FileError

_TEST_PATTERNS = "test", "tests", "test_*", "*_test.*", "*_tests.*", "tests.*", "conftest.py"
_MIN_STARTER_COPY_COUNT = 3
_MAX_FILE_COUNT = 100


class _CodeFile(NamedTuple):
    name: PurePath
    """The path in the student's directory."""
    display_path: str
    digest: bytes

    @property
    def language(self) -> str | None:
        """None for a header."""
        return LANGUAGE_BY_SUFFIX.get(self.name.suffix.lower())


class Selection(NamedTuple):
    submissions: dict[str, Submission]
    omitted: Counter[str]
    """How many students' files of each name were left out."""


def matches_pattern(path: PurePath, patterns: Collection[str]) -> bool:
    """Whether a glob pattern matches the end of `path` or of one of its directories."""
    candidates = path, *path.parents[:-1]
    return any(
        candidate.match(pattern, case_sensitive=False)
        for pattern in patterns
        for candidate in candidates
    )


def select_submissions(
    students: Sequence[StudentFiles],
    workspace: Workspace,
    starter_paths: Sequence[str],
    exclude_patterns: Sequence[str],
) -> Selection:
    selection = Selection({}, Counter())
    copies: dict[str, tuple[Path, list[_CodeFile]]] = {}
    for student in students:
        directory = workspace.create_directory()
        try:
            copies[student.name] = directory, [*_copy_code(student.files, directory, workspace)]
        except FileError as error:
            selection.submissions[student.name] = Submission(
                student.name, "", str(directory), problem=str(error)
            )
    starter_digests = {
        _compute_digest(_read_content(file))
        for path in starter_paths
        for file in workspace.list_files(path)
        if file.is_code
    }
    file_lists = [files for _, files in copies.values()]
    copy_counts = Counter(digest for files in file_lists for digest in {f.digest for f in files})
    min_copy_count = max(_MIN_STARTER_COPY_COUNT, len(copies) // 2 + 1)
    language_counts = Counter(
        entry for files in file_lists for entry in {f.language for f in files}
    )
    for name, (directory, files) in copies.items():
        selected_files = [
            file
            for file in files
            if file.digest not in starter_digests
            and not matches_pattern(file.name, exclude_patterns)
        ]
        selected_files = _omit_supplied(
            selected_files, [f for f in selected_files if matches_pattern(f.name, _TEST_PATTERNS)]
        )
        selected_files = _omit_supplied(
            selected_files, [f for f in selected_files if copy_counts[f.digest] >= min_copy_count]
        )
        language, selected_files = _select_language(selected_files, language_counts)
        selection.omitted.update({file.name.name for file in files if file not in selected_files})
        problem = ""
        if not files:
            problem = "It has no C, C++ or Python file."
        elif not selected_files:
            problem = "It holds only starter code or excluded files."
        elif len(selected_files) > _MAX_FILE_COUNT:
            problem = f"It has more than {_MAX_FILE_COUNT} source files."
        selection.submissions[name] = Submission(
            name,
            language,
            str(directory),
            tuple(str(directory / file.name) for file in selected_files),
            tuple(file.display_path for file in selected_files),
            problem,
        )
    return selection


def _omit_supplied(files: list[_CodeFile], supplied: Sequence[_CodeFile]) -> list[_CodeFile]:
    """Detection may be wrong, so it never removes a student's last source file."""
    own_files = [file for file in files if file not in supplied]
    return own_files if any(file.language for file in own_files) else files


def _select_language(
    files: Sequence[_CodeFile], language_counts: Counter[str | None]
) -> tuple[str, list[_CodeFile]]:
    """Keep the distinct files of the language that most of the class uses, headers last."""
    headers = {
        file: language
        for file in files
        if (language := HEADERS_BY_SUFFIX.get(file.name.suffix.lower()))
    }
    languages = {file.language for file in files if file.language} or {
        *headers.values(),
        *(["cpp"] if headers else []),  # A `.h` file may be C++.
    }
    language = max(sorted(languages), key=language_counts.__getitem__, default="")
    selected = sorted(file for file in files if file.language == language)
    selected += sorted(headers) if language in C_FAMILY else []
    distinct: dict[bytes, _CodeFile] = {}
    for file in selected:
        distinct.setdefault(file.digest, file)
    return language, [*distinct.values()]


def _copy_code(
    files: Sequence[tuple[PurePath, ExportFile]], directory: Path, workspace: Workspace
) -> Iterator[_CodeFile]:
    """Restores the names that `#include` and `import` use, and isolates the student's files."""
    for name, file in files:
        try:
            if file.problem:
                raise FileError(file.problem)
            if file.path.suffix.lower() == ".zip":
                _validate_location(file)
                members = workspace.extract_archive(file, depth=2)
                named = [(name / member.path.relative_to(file.path), member) for member in members]
                yield from _copy_code(named, directory, workspace)
            elif file.is_code:
                content = _read_content(file)
                if not name.suffix or (directory / name).exists():
                    name = name.parent / file.path.name
                (directory / name).parent.mkdir(parents=True, exist_ok=True)
                with (directory / name).open("xb") as copy:
                    copy.write(content)
                yield _CodeFile(name, str(file.path), _compute_digest(content))
        except (FileError, OSError) as error:
            reason = getattr(error, "strerror", None) or error
            raise FileError(f"{file.path.name}: {reason}") from error


def _validate_location(file: ExportFile) -> None:
    if not Project(root=str(file.root)).may_read(file.location):
        raise FileError(LINK_MESSAGE)
    if not file.location.is_file():
        raise FileError("This is not an ordinary file.")


def _read_content(file: ExportFile) -> bytes:
    """Truncates a file above the limit, whose copy is then refused like any large file."""
    _validate_location(file)
    with file.location.open("rb") as stream:
        return stream.read(MAX_FILE_BYTES + 1)


def _compute_digest(content: bytes) -> bytes:
    """Ignores a BOM, line endings and trailing spaces, which editors and Git change."""
    lines = content.removeprefix(b"\xef\xbb\xbf").rstrip().splitlines()
    return hashlib.sha256(b"\n".join(line.rstrip() for line in lines)).digest()
