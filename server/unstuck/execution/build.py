"""Builds a C or C++ program with the learner's compiler, with sanitizers if they work."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from unstuck.execution.process import LaunchError
from unstuck.languages import LANGUAGE_BY_SUFFIX
from unstuck.languages.c.compiler.compilation_database import find_compilation_database
from unstuck.languages.c.compiler.flags import get_project_flags, get_standard
from unstuck.languages.c.includes.directives import scan_directives
from unstuck.languages.c.linking import find_defined_functions, list_source_files
from unstuck.languages.c.source import Source
from unstuck.languages.project import Project
from unstuck.text import files

_COMPILERS = {"c": ("gcc", "clang", "cc"), "cpp": ("g++", "clang++", "c++")}
_SANITIZER_FLAGS = (
    *("-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-fno-omit-frame-pointer"),
    *("-pthread", "-D_GLIBCXX_ASSERTIONS"),
    # Older runtimes fail at random in a position-independent program if ASLR uses 32 bits.
    *(("-no-pie",) if sys.platform == "linux" else ()),
)
_DRAFT_STANDARDS = ((r"\+\+23$", "++2b"), (r"\+\+26$", "++2c"), ("23$", "2x"))
"""Old and new compilers both accept the draft names."""
_HANDLERS_SOURCE = Path(__file__).with_name("crash_handlers.c")
_PROBE_TIMEOUT_SECONDS = 10
_INSTALL_ADVICE = {
    "darwin": "Run `xcode-select --install`",
    "win32": "Install gcc with MSYS2, or use WSL",
}


class BuildError(Exception):
    """The program does not compile or link. The message is the compiler's output."""

    def __init__(self, output: str, sources: Sequence[Path]) -> None:
        super().__init__(output)
        self.sources = sources


class Executable(NamedTuple):
    path: Path
    compiler: str
    sources: Sequence[Path]
    has_sanitizers: bool


def build_program(path: Path, language: str, project: Project, work_directory: Path) -> Executable:
    """`path` is absolute. Every output is written below `work_directory`."""
    compiler = _find_compiler(language, project)
    texts = _find_sources(path, language, project)
    flags = _get_flags(project, "\n".join(texts.values()), language == "cpp")
    (work_directory / "bin").mkdir()
    output = work_directory / "bin" / (path.stem + ".exe" * (os.name == "nt"))
    source_options = ["-x", "c++" if language == "cpp" else "c"]
    program = ["-g", *flags, *source_options, *map(str, texts), "-o", str(output), "-lm"]

    def run_compiler(*arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [compiler, *arguments],
            cwd=work_directory,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )

    # Compiled separately, because the project's standard and macros must not apply to it.
    run_compiler("-w", "-c", *source_options, str(_HANDLERS_SOURCE), "-o", "handlers.o")
    result = run_compiler(*_SANITIZER_FLAGS, "handlers.o", *program)
    has_sanitizers = not result.returncode and _can_start(output)
    if not has_sanitizers and (result := run_compiler(*program)).returncode:
        raise BuildError(result.stderr, [*texts])
    return Executable(output, Path(compiler).name, [*texts], has_sanitizers)


def _find_compiler(language: str, project: Project) -> str:
    gcc, clang, default = _COMPILERS[language]
    names = (clang, gcc, default) if project.toolchain.name == "clang" else (gcc, clang, default)
    if compiler := next(filter(None, map(shutil.which, names)), None):
        return os.path.abspath(compiler)  # noqa: PTH100 - a link's name can select the language.
    advice = _INSTALL_ADVICE.get(sys.platform, f"Install the package `{names[0]}`")
    raise LaunchError(
        f"Running this program needs a compiler, but neither `{names[0]}` nor `{names[1]}` is on "
        f"PATH. {advice}. `unstuck check` works without a compiler."
    )


def _get_flags(project: Project, text: str, is_cpp: bool) -> list[str]:
    flags = [*get_project_flags(project, text, is_cpp)]
    if standard := get_standard(project, is_cpp):
        for pattern, draft in _DRAFT_STANDARDS:
            standard = re.sub(pattern, draft, standard)
        flags = [*(flag for flag in flags if not flag.startswith("-std=")), f"-std={standard}"]
    return flags


def _can_start(executable: Path) -> bool:
    """Without its log directory, the program exits before any of the learner's code runs."""
    environment = {"ASAN_OPTIONS": "detect_leaks=0", "UNSTUCK_LOG_DIRECTORY": ""}
    environment = {name: value for name, value in (os.environ | environment).items() if value}
    with suppress(OSError, subprocess.TimeoutExpired):
        return not subprocess.run(
            [executable],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_PROBE_TIMEOUT_SECONDS,
        ).returncode
    return False


def _read_source(path: Path) -> str:
    with suppress(files.FileError):  # The compiler may still be able to read it.
        return files.read_file(path)
    return ""


def _find_sources(path: Path, language: str, project: Project) -> dict[Path, str]:
    """Return the text of `path` and of the sources that it needs, directly or indirectly.

    A source without `main` is needed if it is named like an included header, or if it defines a
    function that is used but not yet defined.
    """
    siblings = {*list_source_files(path.parent), *find_compilation_database(project).source_paths}
    candidates = {
        sibling: (text := _read_source(sibling), find_defined_functions(text))
        for sibling in sorted(siblings - {path})
        if LANGUAGE_BY_SUFFIX.get(sibling.suffix) == language
    }
    texts, pending = {}, [(path, _read_source(path))]
    includes: set[Path] = set()
    used_names: set[str] = set()
    defined_names: set[str] = set()
    while pending:
        source, text = pending.pop()
        texts[source] = text
        includes |= {Path(entry.name) for entry in scan_directives(text) if not entry.is_standard}
        used_names |= {token.text for token in Source(text).tokens}
        defined_names |= find_defined_functions(text)
        stems, names = {entry.stem for entry in includes}, {entry.name for entry in includes}
        matches = [
            (sibling.stem not in stems, sibling, text)
            for sibling, (text, functions) in candidates.items()
            if sibling not in texts and "main" not in functions and sibling.name not in names
            if sibling.stem in stems or functions & used_names - defined_names
        ]
        pending += [match[1:] for match in sorted(matches)[:1]]
    return texts
