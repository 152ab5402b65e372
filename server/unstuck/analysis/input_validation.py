"""Detects input whose analysis would take seconds and produce nothing useful."""

import os
import re
import stat
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from unstuck.analysis.report import AnalysisError
from unstuck.diagnostics.diagnostic import CompilerDiagnostic, get_errors
from unstuck.languages.c.includes.directives import scan_directives
from unstuck.languages.project import Project

_MAX_REPAIRED_LINE_LENGTH = 2_000
"""The line is tokenized again for every candidate fix."""

_LONG_FILE_CHARACTERS = 12_000
"""About 400 lines."""
_CODE_PATTERN = re.compile(r'[={}\[#]|\w\(|//|/\*|"""|;\s*$|^\s*(?:print|import|from|def)\b')
_SENTENCE = re.compile(r"(?:\b[^\W\d_]+[,.]? ){6}")
_MAX_CODE_LINE_FRACTION = 0.05
_MIN_PROSE_WORDS = 15


def reject_included_pipes(text: str, project: Project) -> None:
    """The compiler would block on a pipe. Indirect includes are left to the timeout."""
    for name in (entry.name for entry in scan_directives(text) if not entry.is_standard):
        path = Path(project.directory or "", name)
        if path.is_absolute() and project.may_read(path):
            with suppress(OSError):
                mode = path.stat().st_mode
                if (stat.S_ISFIFO(mode) or stat.S_ISCHR(mode)) and name != os.devnull:
                    raise AnalysisError(f"`{name}` is a pipe or a device, not a header.")


def reject_prose(text: str) -> None:
    """For a `text` that does not compile; fixes would only distort sentences into statements."""
    lines = [line for line in text.split("\n") if line.strip()]
    code_lines = filter(_CODE_PATTERN.search, lines)
    if not any(islice(code_lines, int(_MAX_CODE_LINE_FRACTION * len(lines)), None)):
        word_count = sum(len(line.split()) for line in lines if _SENTENCE.search(line))
        if word_count >= max(_MIN_PROSE_WORDS, len(text.split()) / 2):
            raise AnalysisError("This file contains prose, not code. Put notes in comments.")


def has_error_on_long_line(text: str, diagnostics: Sequence[CompilerDiagnostic]) -> bool:
    def get_line_length(offset: int) -> int:
        end = text.find("\n", offset)
        return (len(text) if end < 0 else end) - text.rfind("\n", 0, offset) - 1

    return any(
        get_line_length(error.start) > _MAX_REPAIRED_LINE_LENGTH
        for error in get_errors(diagnostics)
    )


def is_long_file(text: str) -> bool:
    return len(text) >= _LONG_FILE_CHARACTERS
