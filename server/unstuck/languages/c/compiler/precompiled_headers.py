"""Precompiles the C++ library's headers in chains, so that each set costs only what it adds.

`<iostream>` takes a second to precompile, and `<map>` on top of it a tenth. The checked text keeps
its includes, and their guards skip what is precompiled.
"""

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from unstuck.languages.c.includes.directives import find_included_headers
from unstuck.languages.c.library import HEADERS_DIRECTORY, UMBRELLA_HEADER, filter_cpp_headers

_PACKAGE_PATH = f"{HEADERS_DIRECTORY.parent}{os.sep}"
_COMMON_USES_HEADER = "__common_uses.h"
_MAX_TOTAL_BYTES = 96 << 20
_MAX_CHAIN_LENGTH = 4
"""clang 18 merges the lookup tables of a longer chain, and then saves them with wrong indices."""
_CHECK_ONLY_FLAG = re.compile(r"-[IiW]|-ferror-limit|-fconstexpr-steps")
"""Without a project's paths, only bundled files are precompiled, and those never change."""

type Precompile = Callable[[str, tuple[str, ...], Path], bool]
"""Saves a text, compiled with the flags, at the path. Returns whether it has no errors."""


class _Key(NamedTuple):
    headers: frozenset[str]
    flags: tuple[str, ...]


class _File(NamedTuple):
    path: Path
    size: int
    base: _Key | None
    """The file that this one extends."""


@cache
def get_scratch_directory() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="unstuck-clang-")


class PrecompiledHeaderCache:
    def __init__(self, precompile: Precompile) -> None:
        self._precompile = precompile
        self._files: dict[_Key, _File] = {}
        """Least recently used first. A base is used after the files that extend it."""
        self._failed_keys: set[_Key] = set()

    def clear(self) -> None:
        while self._files:
            self._files.popitem()[1].path.unlink(missing_ok=True)

    def get_flags(self, text: str, flags: tuple[str, ...]) -> tuple[str, ...]:
        """Returns `flags` with the precompiled headers of `text`, which are built if necessary."""
        forced = {flag.removeprefix("-include") for flag in flags if flag.startswith("-include")}
        extras = frozenset(name for name in forced if name.startswith(_PACKAGE_PATH))
        headers = filter_cpp_headers(find_included_headers(text) | forced)
        if UMBRELLA_HEADER in headers:
            headers = frozenset(["iostream", UMBRELLA_HEADER])
        elif "iostream" in headers:
            headers -= {"string"}
        key = _Key(extras | headers, tuple(filter(_affects_library, flags)))
        if not all(self._files[link].path.exists() for link in self._iterate_subsets(key)):
            self.clear()  # The system has deleted temporary files.
        if key not in self._files:
            for subset in (extras, extras | headers & {"iostream"}, key.headers):
                self._build_file(key._replace(headers=subset))
        largest = self._find_largest_subset(key)
        for link in [*self._iterate_chain(largest)]:
            self._files[link] = self._files.pop(link)
        self._evict_files(largest)
        precompiled = {f"-include{name}" for name in largest.headers} if largest else set()
        return (*(flag for flag in flags if flag not in precompiled), *self._format_flags(largest))

    def _build_file(self, key: _Key) -> None:
        """After a failure, each check parses the headers, and reports their errors."""
        if not key.headers or key in self._files or key in self._failed_keys:
            return
        base = self._find_largest_subset(key)
        headers = [
            *sorted(key.headers - base.headers if base else key.headers),
            _COMMON_USES_HEADER,
        ]
        directory = Path(get_scratch_directory().name)
        directory.mkdir(0o700, exist_ok=True)
        path = directory / f"{os.urandom(8).hex()}.pch"
        text = "".join(f"#include <{header}>\n" for header in headers)
        if self._precompile(text, key.flags + self._format_flags(base), path):
            self._files[key] = _File(path, path.stat().st_size, base)
        else:
            self._failed_keys.add(key)

    def _iterate_subsets(self, key: _Key) -> Iterator[_Key]:
        return (k for k in self._files if k.headers <= key.headers and k.flags == key.flags)

    def _find_largest_subset(self, key: _Key) -> _Key | None:
        """Returns `key` if it has a file, or else the largest subset that can be extended."""
        if key in self._files:
            return key
        subsets = self._iterate_subsets(key)
        bases = (base for base in subsets if len([*self._iterate_chain(base)]) < _MAX_CHAIN_LENGTH)
        return max(bases, key=self._get_chain_size, default=None)

    def _iterate_chain(self, key: _Key | None) -> Iterator[_Key]:
        while key:
            yield key
            key = self._files[key].base

    def _get_chain_size(self, key: _Key) -> int:
        return sum(self._files[link].size for link in self._iterate_chain(key))

    def _evict_files(self, used_key: _Key | None) -> None:
        while sum(file.size for file in self._files.values()) > _MAX_TOTAL_BYTES:
            if (oldest := next(iter(self._files))) == used_key:
                break
            self._files.pop(oldest).path.unlink(missing_ok=True)

    def _format_flags(self, key: _Key | None) -> tuple[str, ...]:
        if not key:
            return ()
        return "-include-pch", str(self._files[key].path), "-Xclang", "-fno-validate-pch"


def _affects_library(flag: str) -> bool:
    return flag.startswith(f"-isystem{_PACKAGE_PATH}") or not _CHECK_ONLY_FLAG.match(flag)
