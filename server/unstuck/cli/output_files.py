"""Validation of the output paths of `grade` and `learn`, and their write errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from unstuck.text.files import FileError


def validate_output_path(path: Path, suffix: str) -> None:
    """Requiring `suffix`, also of a link's target, keeps a typo from overwriting an input."""
    target = path.resolve()
    if path.suffix.lower() != suffix:
        raise OSError(f"{path} must end in {suffix}.")
    if target.suffix.lower() != suffix:
        raise OSError(f"{path} is a link to {target}, which must end in {suffix} too.")
    if not target.parent.is_dir():
        raise OSError(f"{path} cannot be written: there is no directory {path.parent}.")


@contextmanager
def report_write_errors(path: Path) -> Iterator[None]:
    """Convert a `FileError` to an `OSError` that names `path`, which `main` prints."""
    try:
        yield
    except FileError as error:
        raise OSError(f"{path}: {error}") from error
