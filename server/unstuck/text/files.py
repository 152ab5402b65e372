"""Reads source files unmodified, and replaces files atomically."""

import os
import shutil
import stat
from pathlib import Path

from unstuck.text.lines import LineIndex

MAX_FILE_BYTES = 1_000_000
FILE_TOO_LARGE_MESSAGE = "This file is larger than 1 MB, the most that Unstuck checks."
_NOT_REGULAR_FILE_MESSAGE = "This is not an ordinary file; it may be a pipe or a device."


class FileError(Exception):
    """A file could not be read or written. The message is shown to the user."""


def read_file(path: Path) -> str:
    """Return the text as saved, including any byte order mark and its line endings."""
    try:
        # Opening a pipe would block.
        if not stat.S_ISREG(path.stat().st_mode):
            raise FileError(_NOT_REGULAR_FILE_MESSAGE)
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise FileError(f"This file could not be read: {error.strerror}.") from error
    if len(content) > MAX_FILE_BYTES:
        raise FileError(FILE_TOO_LARGE_MESSAGE)
    try:
        return content.decode("utf-8")
    except UnicodeDecodeError as error:
        line_number = len(LineIndex(content[: error.start].decode("utf-8")))
        raise FileError(
            f"This file is not saved as UTF-8: line {line_number} has the byte "
            f"0x{content[error.start]:02X}. Save it again with the encoding UTF-8."
        ) from error


def rewrite_file(path: Path, old: str, new: str) -> None:
    """Replace the text of `path` with `new`, provided that it is still `old`."""
    write_atomically(path, new.encode("utf-8"), expected_content=old.encode("utf-8"))


def write_atomically(path: Path, content: bytes, expected_content: bytes | None = None) -> None:
    """Create or replace a file, preserving its mode, its owner and symbolic links to it.

    Raises `FileError` and changes nothing if the file differs from `expected_content`.
    """
    target = path.resolve()
    temporary_path = target.with_name(f".unstuck-{os.urandom(8).hex()}")
    try:
        try:
            temporary_path.touch(0o600 if target.exists() else 0o666, exist_ok=False)
            if target.exists():
                _copy_permissions(target, temporary_path)
            with temporary_path.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if expected_content is not None and target.read_bytes() != expected_content:
                raise FileError("This file changed while it was checked, so it was left as it is.")
            temporary_path.replace(target)
        finally:
            temporary_path.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"This file could not be written: {error.strerror}.") from error


def _copy_permissions(original: Path, replacement: Path) -> None:
    """Copy owner and mode, or raise `FileError` if `original` must not be replaced."""
    old, new = original.stat(), replacement.stat()
    if not stat.S_ISREG(old.st_mode):
        raise FileError(_NOT_REGULAR_FILE_MESSAGE)
    # A rename needs write permission only on the directory, so check the file's own.
    if not (old.st_mode & stat.S_IWUSR and os.access(original, os.W_OK)):
        raise FileError("This file is read-only, so it was left as it is.")
    if old.st_nlink > 1:
        raise FileError(
            "This file has hard links that writing would break, so it was left as it is."
        )
    if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        shutil.chown(replacement, old.st_uid, old.st_gid)
    shutil.copymode(original, replacement)
