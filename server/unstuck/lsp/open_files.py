"""The files and notebook cells that are open in the editor, and their dependencies."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import PurePath
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import to_fs_path

from unstuck.analysis.crash_request import CrashRequest, RunJob
from unstuck.analysis.report import Diagnostic, Report, Request, Task
from unstuck.course.config import FileVersion, find_config, get_file_version
from unstuck.course.settings import Course
from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.languages import C_FAMILY, HEADERS_BY_SUFFIX, LANGUAGE_BY_SUFFIX, NOTEBOOK_LANGUAGE
from unstuck.languages.project import Project
from unstuck.lsp import cells, headers
from unstuck.lsp.check_scheduler import CheckScheduler
from unstuck.lsp.client_features import ClientFeatures
from unstuck.lsp.diagnostic_debouncer import DiagnosticDebouncer
from unstuck.lsp.diagnostic_lookup import find_diagnostics_in_range
from unstuck.lsp.document_report import DocumentReport, convert_position
from unstuck.lsp.settings import Settings
from unstuck.text.document import Document
from unstuck.text.edits import compute_edit, map_offset
from unstuck.translation.tasks import PSEUDOCODE, SUFFIX, Translate
from unstuck.workers.pool import WorkerPool, get_rejection_reason

_LANGUAGE_BY_SUFFIX = LANGUAGE_BY_SUFFIX | HEADERS_BY_SUFFIX | {SUFFIX: PSEUDOCODE}
_COMPANION_CODES = {
    *(code for code in DiagnosticCode if code.is_crash),
    DiagnosticCode.CHECK_FAILED,
    DiagnosticCode.UNDEFINED_FUNCTION,
}
"""Published even in companion mode: no other language server reports these."""


@dataclass(frozen=True)
class _DocumentInfo:
    """The properties of a document that are constant while it is open."""

    uri: str
    path: str | None
    language: str
    notebook: str | None
    course_directory: str | None
    """The directory in which the search for its course file starts."""

    @cached_property
    def is_header(self) -> bool:
        return self.language in C_FAMILY and headers.is_header(self.path or self.uri)

    @cached_property
    def directory_and_name(self) -> tuple[str | None, str | None]:
        path = PurePath(self.path) if self.path else None
        return (str(path.parent), path.name) if path else (None, None)

    @property
    def is_in_c_project(self) -> bool:
        return self.language in C_FAMILY and self.path is not None

    def may_depend_on_headers(self, text: str) -> bool:
        """A header also depends on the headers that are included before it."""
        return self.is_in_c_project and (self.is_header or headers.may_include_local_header(text))


class _OpenFile(NamedTuple):
    info: _DocumentInfo
    scheduler: CheckScheduler
    debouncer: DiagnosticDebouncer


class OpenFiles:
    """Files in unsupported languages are not tracked, and queries about them return None."""

    def __init__(self, workers: WorkerPool, publish: Callable[[DocumentReport], None]) -> None:
        self.client_features = ClientFeatures.from_capabilities(types.ClientCapabilities())
        self.workspace: str | None = None
        """The course directory for buffers that have no path."""
        self.settings = Settings()
        self._workers = workers
        self._publish = publish
        self._files: dict[str, _OpenFile] = {}
        self._last_run: RunJob | None = None
        self._courses: dict[str | None, tuple[Course, FileVersion | None]] = {}
        """For each open file's course directory, the course and the version of its pack."""

    def configure(self, settings: Settings) -> None:
        if settings != self.settings:
            self.settings = settings
            for file in self._files.values():
                _check_immediately(file)

    def set_last_run(self, job: RunJob | None) -> None:
        """Report the crash of `job`, instead of any earlier one, until its file is edited."""
        jobs, self._last_run = [*filter(None, (self._last_run, job))], job
        for file in self._files.values():
            if any(entry.has_crash_in(file.info.path) for entry in jobs):
                _check_immediately(file)

    def refresh_courses(self) -> list[Course]:
        """Reload the open files' courses, and recheck the files whose course has changed."""
        directories = {file.info.course_directory for file in self._files.values()}
        self._courses = {key: self._courses[key] for key in directories & self._courses.keys()}
        return [*map(self._refresh_course, directories)]

    def get_course(self, uri: str) -> Course:
        file = self._files.get(_get_document_key(uri))
        return self._get_cached_course(file.info) if file else Course()

    def get_project(self, uri: str) -> Project:
        file = self._files[_get_document_key(uri)]
        return self._create_project(file.info, file.scheduler.document.text)

    def open(self, item: types.TextDocumentItem, notebook: str | None = None) -> None:
        self.close(item.uri)  # Changing a buffer's language opens it again.
        notebook = notebook or cells.get_notebook_uri(item.uri)
        language = _detect_language(item)
        if not language or (notebook and language != NOTEBOOK_LANGUAGE):
            return
        path = to_fs_path(item.uri)
        disk_path = to_fs_path(cells.get_notebook_file_uri(notebook)) if notebook else path
        course_directory = str(PurePath(disk_path).parent) if disk_path else self.workspace
        info = _DocumentInfo(item.uri, path, language, notebook, course_directory)
        self._refresh_course(course_directory)
        document = Document(item.text, item.version, self.client_features.encoding)
        debouncer = DiagnosticDebouncer(self._publish)

        def handle_report(document: Document, report: Report) -> None:
            document_report = self._create_report(info, document, report)
            debouncer.submit_report(self._filter_for_companion(document_report))

        def handle_preliminary(document: Document, report: Report) -> None:
            document_report = self._create_report(info, document, report)
            debouncer.submit_preliminary(self._filter_for_companion(document_report))

        create_task = partial(self._create_task, info)
        scheduler = CheckScheduler(
            self._workers, create_task, document, handle_report, handle_preliminary
        )
        self._files[_get_document_key(item.uri)] = _OpenFile(info, scheduler, debouncer)
        self._recheck_dependents(info)

    def change(
        self,
        target: types.VersionedTextDocumentIdentifier,
        changes: Sequence[types.TextDocumentContentChangeEvent],
    ) -> None:
        if not (file := self._files.get(_get_document_key(target.uri))):
            return
        document = file.scheduler.document
        for change in changes:
            old_text = document.text
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = map(convert_position, (change.range.start, change.range.end))
                document = document.replace_range(start, end, change.text)
            else:
                document = replace(document, text=change.text)
            file.debouncer.track_edit(old_text, document.text)
        is_edited = document.text != file.scheduler.document.text
        if is_edited and self._last_run and self._last_run.has_crash_in(file.info.path):
            self._last_run = None
        _schedule_check(file, replace(document, version=target.version))
        self._recheck_dependents(file.info)

    def save(self, uri: str) -> None:
        if not (saved_file := self._files.get(_get_document_key(uri))):
            return
        _check_immediately(saved_file)
        for file in self._files.values():
            if file is saved_file:
                continue
            file.scheduler.clear_cache()
            if saved_file.info.is_in_c_project and file.info.is_in_c_project:
                may_link = any(map(_may_be_link_error, file.scheduler.report.diagnostics))
                if may_link or file.info.may_depend_on_headers(file.scheduler.document.text):
                    _check_immediately(file, force=True)

    def close(self, uri: str) -> None:
        if file := self._files.pop(_get_document_key(uri), None):
            file.scheduler.close()
            file.debouncer.cancel_timer()
            self._workers.close_document(_get_document_key(uri))
            self._publish(self._create_report(file.info, file.scheduler.document, Report()))
            self._recheck_dependents(file.info)

    def get_cell_uris(self, notebook: str) -> list[str]:
        return [file.info.uri for file in self._files.values() if file.info.notebook == notebook]

    def is_being_typed(self, uri: str) -> bool:
        file = self._files.get(_get_document_key(uri))
        return file is not None and file.debouncer.is_waiting

    async def wait_for_report(
        self, uri: str, *positions: types.Position
    ) -> tuple[DocumentReport, list[int]] | None:
        """Return the file's current report, and the offsets of `positions` in its current text."""
        if not (file := self._files.get(_get_document_key(uri))):
            return None
        self._refresh_course(file.info.course_directory)
        requested_document = file.scheduler.document
        report = await file.scheduler.wait_for_report()
        document = file.scheduler.document
        offsets = [*map(requested_document.get_offset, map(convert_position, positions))]
        if document is not requested_document:
            edits = [compute_edit(requested_document.text, document.text)]
            offsets = [map_offset(offset, edits) for offset in offsets]
        return self._create_report(file.info, document, report), offsets

    async def find_diagnostic(
        self, uri: str, position: types.Position
    ) -> tuple[DocumentReport, Diagnostic] | None:
        """Return the diagnostic nearest to `position`, if there is one on its line."""
        if not (result := await self.wait_for_report(uri, position)):
            return None
        report, (offset,) = result
        diagnostics = find_diagnostics_in_range(report, offset, offset)
        return (report, diagnostics[0]) if diagnostics else None

    def _create_task(self, info: _DocumentInfo, document: Document) -> Task[Report] | None:
        text, key = document.text, _get_document_key(info.uri)
        is_library = info.is_header and headers.is_library_header(info.path or info.uri)
        if is_library or (info.notebook and not cells.is_python_cell(text)):
            return None
        project, course = self._create_project(info, text), self._get_cached_course(info)
        if course.level == "off":
            return None
        job = self._last_run
        if job and job.crash and job.has_crash_in(info.path) and job.has_crash_text(text):
            return CrashRequest(text, info.language, project, key, course=course, crash=job.crash)
        if info.language != PSEUDOCODE:
            return Request(text, info.language, project, key, course=course)
        if not (course.offers_fixes and text.strip()):
            return None
        model = self.settings.translation_model
        return Translate(text, "cpp", project, key, course=course, model=model)

    def _create_project(self, info: _DocumentInfo, text: str) -> Project:
        directory, file_name = info.directory_and_name
        open_headers = tuple(self._iterate_open_headers())
        may_include = bool(open_headers) and info.may_depend_on_headers(text)
        python = None if info.language in C_FAMILY else self.settings.python
        return Project(
            directory=directory,
            file_name=file_name,
            unsaved_headers=open_headers if may_include else (),
            is_trusted=self.settings.is_trusted,
            python=python and os.path.expanduser(python),  # noqa: PTH111 - never raises
            is_notebook=info.notebook is not None,
        )

    def _get_cached_course(self, info: _DocumentInfo) -> Course:
        return self._courses.get(info.course_directory, (Course(), None))[0]

    def _refresh_course(self, directory: str | None) -> Course:
        course = find_config(directory)
        state = course, get_file_version(course.pack) if course.pack else None
        previous_state, self._courses[directory] = self._courses.get(directory, state), state
        for file in self._files.values() if state != previous_state else ():
            if file.info.course_directory == directory:
                _check_immediately(file, force=True)
        return course

    def _iterate_open_headers(self) -> Iterator[tuple[str, str]]:
        for info, scheduler, _ in self._files.values():
            text = scheduler.document.text
            if info.path and info.is_header and not get_rejection_reason(text):
                yield info.path, text

    def _recheck_dependents(self, changed: _DocumentInfo) -> None:
        for file in self._files.values() if changed.is_header or changed.notebook else ():
            info, scheduler, _ = file
            if changed.notebook:
                is_sibling = info.notebook == changed.notebook
                is_dependent = is_sibling and cells.has_name_warning(scheduler.report)
            else:
                is_dependent = info.may_depend_on_headers(scheduler.document.text)
            if is_dependent and info != changed:
                _schedule_check(file, scheduler.document)

    def _create_report(
        self, info: _DocumentInfo, document: Document, report: Report
    ) -> DocumentReport:
        uri, language, notebook = info.uri, info.language, info.notebook
        course, is_cell = self._get_cached_course(info), notebook is not None
        if notebook and cells.has_name_warning(report):
            siblings = (file for file in self._files.values() if file.info.notebook == notebook)
            texts = [file.scheduler.document.text for file in siblings if file.info.uri != uri]
            report = cells.filter_name_warnings(report, document.text, texts)
        return DocumentReport(
            uri, language, document, report, self.client_features, course, is_cell
        )

    def _filter_for_companion(self, report: DocumentReport) -> DocumentReport:
        if not self.settings.is_companion or report.language == PSEUDOCODE:
            return report
        remaining = (entry for entry in report.diagnostics if entry.code in _COMPANION_CODES)
        return report.replace_diagnostics(remaining)


def _schedule_check(file: _OpenFile, document: Document) -> None:
    file.debouncer.restart_timer()
    file.scheduler.update_document(document)


def _check_immediately(file: _OpenFile, force: bool = False) -> None:
    file.debouncer.cancel_timer()
    file.scheduler.check_now(force)


def _may_be_link_error(diagnostic: Diagnostic) -> bool:
    """Whether a definition in another file may remove it. Most link errors are warnings."""
    is_warning = diagnostic.severity == "warning" or bool(diagnostic.error_flag)
    return is_warning or diagnostic.code is DiagnosticCode.UNDECLARED_FUNCTION


@lru_cache(maxsize=256)
def _get_document_key(uri: str) -> str:
    """Return the same key for every spelling of a file's URI, such as `c%3A` and `C:`."""
    return to_fs_path(uri) or uri


def _detect_language(item: types.TextDocumentItem) -> str | None:
    if item.language_id in _LANGUAGE_BY_SUFFIX.values():
        return getattr(item.language_id, "value", item.language_id)
    return _LANGUAGE_BY_SUFFIX.get(PurePath(_get_document_key(item.uri)).suffix.lower())
