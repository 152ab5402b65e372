"""Extracts ZIP archives under limits of size, count and depth."""

import re
import shutil
import stat
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

_MAX_DEPTH = 3
_MAX_BUFFER_BYTES = 10_000_000
_ENCRYPTED_FLAG = 1
_READ_ERRORS = BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError


class ArchiveError(OSError):
    """An archive cannot be extracted. The message is shown to the user."""


class ArchiveLimits(NamedTuple):
    byte_count: int
    entry_count: int

    def validate(self, byte_count: int, entry_count: int) -> None:
        if byte_count > self.byte_count:
            raise ArchiveError(f"It extracts to more than {self.byte_count // 10**6:,} MB.")
        if entry_count > self.entry_count:
            raise ArchiveError(f"It has more than {self.entry_count:,} entries.")


TOTAL_LIMITS = ArchiveLimits(2_000_000_000, 500_000)
NESTED_LIMITS = ArchiveLimits(100_000_000, 20_000)


def is_zip_file(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


@dataclass
class ZipExtractor:
    """Writes only regular files, only below the destination, and never replaces one.

    A nested `work.zip` becomes a directory of that name. All archives share `limits`.
    """

    should_extract: Callable[[PurePosixPath], bool] = lambda _: True
    """Selects the files by their path in the archive, including the nested archives."""
    limits: ArchiveLimits = TOTAL_LIMITS
    problems: dict[Path, str] = field(default_factory=dict)
    """The reason for each entry that could not be extracted, by its destination."""
    skipped: list[Path] = field(default_factory=list)
    """The destinations of the files that `should_extract` rejected."""
    _byte_count: int = 0
    _entry_count: int = 0

    def extract(self, archive: Path | IO[bytes], destination: Path, depth: int = 1) -> None:
        """Raise `ArchiveError` if `archive` as a whole is unusable. `depth` 1 is the outermost."""
        if depth > _MAX_DEPTH:
            raise ArchiveError(f"ZIP files are nested more than {_MAX_DEPTH} deep.")
        try:
            zip_file = ZipFile(archive)
        except _READ_ERRORS as error:
            raise ArchiveError("It is not a ZIP file, or is damaged.") from error
        with zip_file:
            entries = []
            for entry, name in _list_files(zip_file):
                if _is_unsafe(name):
                    raise ArchiveError("It has an entry whose path leads out of the archive.")
                if self.should_extract(name):
                    entries.append((entry, name))
                else:
                    self.skipped.append(destination / name)
            # zipfile never yields more than an entry's declared size.
            byte_count = sum(entry.file_size for entry, _ in entries)
            if depth > 1:
                NESTED_LIMITS.validate(byte_count, len(zip_file.filelist))
            self._byte_count += byte_count
            self._entry_count += len(zip_file.filelist)
            self.limits.validate(self._byte_count, self._entry_count)
            destination.mkdir(parents=True, exist_ok=True)
            for entry, name in entries:
                try:
                    self._extract_entry(zip_file, entry, destination / name, depth)
                except (OSError, *_READ_ERRORS) as error:
                    self.limits.validate(self._byte_count, self._entry_count)
                    self.problems[destination / name] = _describe_error(error)

    def _extract_entry(self, zip_file: ZipFile, entry: ZipInfo, target: Path, depth: int) -> None:
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise ArchiveError("It is a symbolic link.")
        if entry.flag_bits & _ENCRYPTED_FLAG:
            raise ArchiveError("It is encrypted.")
        # zipfile does not bound the output of its other decompressors.
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ArchiveError("Its compression method is not Deflate.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with zip_file.open(entry) as source:
            if target.suffix.lower() == ".zip":
                with SpooledTemporaryFile(_MAX_BUFFER_BYTES) as nested_archive:
                    shutil.copyfileobj(source, nested_archive)
                    self.extract(nested_archive, target, depth + 1)
            else:
                with target.open("xb") as file:
                    shutil.copyfileobj(source, file)


def _list_files(zip_file: ZipFile) -> Iterator[tuple[ZipInfo, PurePosixPath]]:
    for entry in zip_file.filelist:
        text = entry.filename.replace("\\", "/")  # Windows PowerShell writes backslashes.
        name = PurePosixPath(re.sub("(?<=/.):", "_", text))  # An inner `C:` is a drive on Windows.
        if name.parts and not text.endswith("/") and "__MACOSX" not in name.parts:
            yield entry, name


def _is_unsafe(name: PurePosixPath) -> bool:
    return name.is_absolute() or ".." in name.parts or name.parts[0][1:2] == ":"


def _describe_error(error: Exception) -> str:
    if isinstance(error, ArchiveError):
        return str(error)
    if isinstance(error, OSError):
        return f"It could not be extracted: {error.strerror}."
    return "It is damaged."
