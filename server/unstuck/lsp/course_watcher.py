"""Publishes the errors of the course files that are open or that apply to an open file."""

import asyncio
from collections.abc import Callable, Iterable
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from unstuck.course.config import CONFIG_FILE_NAME, find_config
from unstuck.course.settings import ConfigIssue, Course
from unstuck.lsp.diagnostics import SOURCE
from unstuck.lsp.markup import format_plain_text

_POLL_INTERVAL_SECONDS = 1.0


class CourseWatcher:
    """Polls, because not every editor watches files, and none does above its workspace."""

    def __init__(
        self,
        server: LanguageServer,
        refresh_courses: Callable[[], Iterable[Course]],
        show_notices: Callable[[Iterable[str]], None],
    ) -> None:
        self._server, self._refresh_courses = server, refresh_courses
        self._show_notices = show_notices
        self._open_paths: set[Path] = set()
        self._published_issues: set[ConfigIssue] = set()
        self._timer: asyncio.TimerHandle | None = None

    def start(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(
            _POLL_INTERVAL_SECONDS, self._poll_courses
        )

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()

    def open_document(self, uri: str) -> None:
        """Publish again, because an editor may discard the diagnostics of a closed file."""
        if (path := Path(to_fs_path(uri) or "")).name == CONFIG_FILE_NAME:
            self._open_paths.add(path)
            self._publish_issues([*self._refresh_courses()], str(path))

    def close_document(self, uri: str) -> None:
        self._open_paths.discard(Path(to_fs_path(uri) or ""))

    def _poll_courses(self) -> None:
        self.start()
        courses = [*self._refresh_courses()]
        self._show_notices(filter(None, (course.help_off_message for course in courses)))
        self._publish_issues(courses)
        for course in courses:
            effect = "help is off" if course.level == "off" else "Unstuck only explains errors"
            self._show_notices(
                f"{issue} Until that is fixed, {effect}." for issue in course.issues[:1]
            )

    def _publish_issues(self, courses: list[Course], *forced_paths: str) -> None:
        """Publish for `forced_paths`, and for each course file whose issues have changed."""
        open_courses = [find_config(path.parent) for path in self._open_paths]
        issues = {issue for course in courses + open_courses for issue in course.issues}
        for path in {*forced_paths, *(issue.path for issue in issues ^ self._published_issues)}:
            diagnostics = [
                _create_diagnostic(issue) for issue in sorted(issues) if issue.path == path
            ]
            params = types.PublishDiagnosticsParams(Path(path).as_uri(), diagnostics)
            self._server.text_document_publish_diagnostics(params)
        self._published_issues = issues


def _create_diagnostic(issue: ConfigIssue) -> types.Diagnostic:
    line = types.Range(types.Position(issue.line - 1, 0), types.Position(issue.line, 0))
    message = format_plain_text(issue.message)
    return types.Diagnostic(line, message, types.DiagnosticSeverity.Error, source=SOURCE)
