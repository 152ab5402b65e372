"""The context of a check, apart from the file's text."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import NamedTuple


class Toolchain(NamedTuple):
    """The compiler to emulate where compilers disagree."""

    name: str = "gcc"
    version: int = 12


class Dialect(NamedTuple):
    standard: str = ""
    """Such as `c99`, `c++17` or `3.11`; empty for the default."""
    flags: tuple[str, ...] = ()
    """Compiler flags from the allowlist."""


@dataclass(frozen=True)
class Project:
    directory: str | None = None
    """The file's directory, for local headers; None for a buffer that was never saved."""
    file_name: str | None = None
    """The file's name in `directory`."""
    unsaved_headers: tuple[tuple[str, str], ...] = ()
    """The path and text of each header that is open in the editor."""
    is_trusted: bool = True
    """Whether compiler flags may be read from files in the workspace."""
    python: str | None = None
    """The learner's interpreter; None for the active one on PATH."""
    is_notebook: bool = False
    """The text is a code cell of a notebook."""
    original_text: str | None = None
    """The learner's unmodified text, when the checked texts may be fixed versions of it."""
    dialect: Dialect = field(default_factory=Dialect)
    toolchain: Toolchain = field(default_factory=Toolchain)
    root: str | None = None
    """For a submission: no file outside this directory is read, nor any compilation database."""
    is_toolchain_named: bool = False
    """A course names `toolchain`, so its default standard applies where none is selected."""
    has_untrusted_flags: bool = False
    """A course has compiler flags, which are ignored because `is_trusted` is false."""

    def may_read(self, path: str | Path) -> bool:
        """Whether `path` is inside `root`, both as written and with symbolic links resolved."""
        if self.root is None:
            return True
        # Check lexically first: on Windows, resolving a UNC path contacts another host.
        root = Path(self.root).resolve()
        absolute_path, absolute_root = map(Path, map(os.path.abspath, (path, self.root)))
        is_inside = any(map(absolute_path.is_relative_to, (root, absolute_root)))
        return is_inside and Path(os.path.realpath(path)).is_relative_to(root)


def cache_per_request[Result](compute: Callable[[Project], Result]) -> Callable[[Project], Result]:
    """Cache the result of `compute` for the most recent `Project` object, by identity.

    Each request creates a new `Project`, so the next request reads the disk again.
    """
    cached: list[tuple[Project, Result]] = []

    @wraps(compute)
    def get_cached_result(project: Project) -> Result:
        if not cached or cached[0][0] is not project:
            cached[:] = [(project, compute(project))]
        return cached[0][1]

    return get_cached_result
