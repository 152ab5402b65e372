"""Prevents the check of a submission from reading files outside `Project.root`.

A macro can compute a header's name, so scanning the text is not enough. clang is given a virtual
file system with only the bundled headers and the included files that are inside the root.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from unstuck.languages import WORKER_DIRECTORY_VARIABLE
from unstuck.languages.c.compiler.flags import get_include_directories, list_forced_includes
from unstuck.languages.c.compiler.precompiled_headers import get_scratch_directory
from unstuck.languages.c.includes.directives import format_includes, scan_directives
from unstuck.languages.c.includes.graph import MAX_HEADER_COUNT
from unstuck.languages.c.library import HEADERS_DIRECTORY
from unstuck.languages.project import Project
from unstuck.text import files
from unstuck.text.normalization import NormalizedText

_PACKAGE = Path(__file__).parent
_BUNDLED_DIRECTORIES = (HEADERS_DIRECTORY, _PACKAGE, _PACKAGE.parents[1] / "cpp" / "include")


def get_confinement_flags(project: Project, text: str, flags: Sequence[str]) -> tuple[str, ...]:
    """Files without local headers get identical flags, and therefore share their preambles."""
    if project.root is None:
        return ()
    text = format_includes(list_forced_includes(flags)) + text
    paths = _iterate_readable_headers(project, text, get_include_directories(flags))
    return (f"-ivfsoverlay{_write_overlay(tuple(sorted(paths)))}",)


def _iterate_readable_headers(
    project: Project, text: str, search_path: Sequence[str]
) -> Iterator[str]:
    """Unlike `IncludeGraph`, yields every match on `search_path`, with links left unresolved."""
    visited: set[str] = set()
    queue = [(project.directory, text)]
    for source_directory, source_text in queue:
        for directive in scan_directives(source_text):
            for directory in filter(None, (source_directory, *search_path)):
                path = os.path.abspath(Path(directory, directive.name))  # noqa: PTH100
                if path in visited or len(queue) > MAX_HEADER_COUNT or not project.may_read(path):
                    continue
                visited.add(path)
                try:
                    header_text = NormalizedText(files.read_file(Path(path))).text
                except files.FileError:
                    continue
                queue.append((str(Path(path).parent), header_text))
                yield path


def _write_overlay(header_paths: tuple[str, ...]) -> str:
    # clang must also see the precompiled headers. Those of C are in the worker's directory.
    scratch_directory = get_scratch_directory().name
    worker_directory = os.environ.get(WORKER_DIRECTORY_VARIABLE)
    directories = filter(None, (*_BUNDLED_DIRECTORIES, worker_directory, scratch_directory))
    entries = [("directory-remap", str(directory)) for directory in directories]
    entries += [("file", path) for path in header_paths]
    roots = [{"type": kind, "name": path, "external-contents": path} for kind, path in entries]
    overlay = {"version": 0, "redirecting-with": "redirect-only", "use-external-names": False}
    content = os.fsencode(json.dumps({**overlay, "roots": roots}, ensure_ascii=False))
    path = Path(scratch_directory, f"{hashlib.sha256(content).hexdigest()}.json")
    if not path.exists():  # Tested every time, since the system may clean its temporary files.
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.write_bytes(content)
    return str(path)
