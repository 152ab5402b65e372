"""Reads a history in any format from a ZIP file."""

from collections.abc import Callable
from pathlib import Path

from unstuck.mining.history.progsnap import MAIN_TABLE
from unstuck.mining.history.records import History, HistoryError
from unstuck.text.archives import ZipExtractor
from unstuck.workers import temporary_directories


def read_archive(
    archive: Path, history: History, layout: str | None, read_path: Callable[[Path], None]
) -> None:
    """Call `read_path` on the extracted history, and report its locations as inside `archive`."""
    directory, extractor = temporary_directories.create_directory(), ZipExtractor()

    def restore_archive_path(text: object) -> str:
        return str(text).replace(str(directory), str(archive))

    try:
        extractor.extract(archive, directory)
        read_path(_find_root(directory, archive.stem, layout))
    except OSError as error:
        raise HistoryError(f"{archive}: {error}") from error
    except HistoryError as error:
        raise HistoryError(restore_archive_path(error)) from error
    finally:
        temporary_directories.remove_directory(directory)
    problems = (*extractor.problems.items(), *history.problems.items())
    history.problems = {restore_archive_path(location): reason for location, reason in problems}
    for series in history.series:
        series.attempts[:] = (
            a._replace(location=restore_archive_path(a.location)) for a in series.attempts
        )


def _find_root(directory: Path, archive_stem: str, layout: str | None) -> Path:
    """Skip the directories that only wrap the history."""
    tables = sorted(path for path in directory.rglob(MAIN_TABLE) if path.is_file())
    if len(tables) > 1:
        raise HistoryError(f"{tables[0]} and {tables[1]} are two histories. Extract one of them.")
    if tables:
        return tables[0]
    entries = [path for path in directory.iterdir() if not path.name.startswith(".")]
    if len(entries) != 1:
        return directory
    (entry,) = entries
    # A single directory may also be the only assignment.
    is_assignment = (layout or "").startswith("assignment") and entry.name != archive_stem
    return directory if entry.is_dir() and is_assignment else entry
