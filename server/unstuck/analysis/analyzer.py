"""Analyzes a request: compiles the text, then builds its report."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import PurePath
from typing import TYPE_CHECKING

from unstuck import languages
from unstuck.analysis import input_validation
from unstuck.analysis.included_headers import (
    BrokenHeader,
    create_include_diagnostic,
    find_broken_header,
)
from unstuck.analysis.report import AnalysisError, Report, Request, SchedulePreliminary
from unstuck.diagnostics.diagnostic import get_errors
from unstuck.languages.background_tasks import schedule_background_task
from unstuck.languages.c.includes import header_context
from unstuck.languages.c.includes.graph import Inclusion
from unstuck.languages.c.lint.rejected_warnings import mark_rejected_warnings
from unstuck.languages.language import Language
from unstuck.repair.verification import BudgetedCompiler
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import apply_edits
from unstuck.text.normalization import NormalizedText

if TYPE_CHECKING:
    from unstuck.repair.models import RepairModels

_SLOW_WARM_UP_SECONDS = 3.0
"""If a warm-up check takes more CPU time, precompiling the next source's headers during a request
could exceed the timeout, so they are precompiled in advance.
"""


class Analyzer:
    def __init__(self) -> None:
        self._get_models = cache(_load_models)
        self._snapshots: dict[str, Snapshot] = {}
        self._edited_languages: set[Language] = set()
        self._warm_ups: deque[Iterator[Callable[[], object]]] = deque()

    def preload_language(self, language: str) -> None:
        """Load the frontend. The rest is loaded on first use, or by `run_warm_up_step`."""
        definition = languages.load_language(language)
        self._warm_ups.append(self._iterate_common_loaders(definition))
        for source in definition.warm_up_sources:
            start_time = time.process_time()
            self.analyze(Request(source, language))
            if time.process_time() - start_time <= _SLOW_WARM_UP_SECONDS:
                break

    def close_document(self, document: str) -> None:
        self._snapshots.pop(document, None)

    def run_warm_up_step(self) -> bool:
        """Load one thing that a later request may need. Return False if nothing was left."""
        while self._warm_ups:
            with suppress(Exception):  # The request that needs it will report the failure.
                if load := next(self._warm_ups[0], None):
                    load()
                    return True
            self._warm_ups.popleft()
        return False

    def _warm_up_if_erroneous(self, snapshot: Snapshot) -> None:
        if snapshot.tree.root.has_error:
            self.run_warm_up_step()

    def _iterate_common_loaders(self, language: Language) -> Iterator[Callable[[], object]]:
        from unstuck.analysis.error_reports import iterate_loaders

        yield partial(self._get_models, language.model_name)
        yield from iterate_loaders(language)

    def _iterate_model_loaders(self, language: Language) -> Iterator[Callable[[], object]]:
        """These models are large, so they are loaded only for a language that is being edited."""
        yield from self._get_models(language.model_name).iterate_loaders()

    def analyze(self, request: Request, schedule: SchedulePreliminary | None = None) -> Report:
        if message := request.course.help_off_message:
            raise AnalysisError(message)
        suffix = PurePath(request.project.file_name or "").suffix.lower()
        is_fragment = suffix in languages.FRAGMENT_SUFFIXES
        is_header = is_fragment or suffix in languages.HEADERS_BY_SUFFIX
        if is_header and request.language in languages.C_FAMILY:
            return self._analyze_header(request, is_fragment, schedule)
        return self._analyze_text(request, schedule=schedule)

    def _analyze_header(
        self, request: Request, is_fragment: bool, schedule: SchedulePreliminary | None
    ) -> Report:
        text = NormalizedText(request.text).text
        inclusion = header_context.find_inclusion(request.project)
        if is_fragment and not inclusion:
            return Report()
        language_name = header_context.detect_language(request.project, text, inclusion)
        project = request.course.configure_project(request.project, language_name)
        input_validation.reject_included_pipes(text, project)
        context = header_context.create_context(language_name, project, text, inclusion)
        if context and not context.has_valid_prefix:
            inclusion = None
            context = header_context.create_context(language_name, project, text, None)
        if not context:
            return Report()
        request = replace(request, language=language_name)
        return self._analyze_text(request, context, inclusion, schedule=schedule)

    def _report_broken_header(self, request: Request, header: BrokenHeader) -> Report:
        """Report the header's first error, then the diagnostics that remain after its repair."""
        path, text = header.inclusion.header
        header_report = Report()
        if context := header.context:
            header_request = replace(request, text=text, project=header.project, document=None)
            header_report = self._analyze_text(header_request, context, follows_includes=False)
        cause = next(iter(header_report.diagnostics), None)
        diagnostic = create_include_diagnostic(header, cause, request)
        repair = next((repair for repair in header_report.repairs if repair.preferred), None)
        buffer = (str(path), apply_edits(text, repair.edits) if repair else text)
        if not repair or buffer in request.project.unsaved_headers:
            return Report((diagnostic,), notices=header_report.notices)
        # If two buffers have the same path, the later one is used.
        unsaved_headers = (*request.project.unsaved_headers, buffer)
        project = replace(request.project, unsaved_headers=unsaved_headers)
        remaining = self.analyze(replace(request, project=project))
        return Report((diagnostic, *remaining.diagnostics), notices=remaining.notices)

    def _analyze_text(
        self,
        request: Request,
        context: header_context.HeaderContext | None = None,
        inclusion: Inclusion | None = None,
        follows_includes: bool = True,
        schedule: SchedulePreliminary | None = None,
    ) -> Report:
        """`context` and `inclusion` are given if `request.text` is a header."""
        language, source = languages.load_language(request.language), NormalizedText(request.text)
        course, text = request.course, source.text
        project = course.configure_project(request.project, language.name)
        project = replace(project, original_text=text)
        if language.has_preprocessor:
            input_validation.reject_included_pipes(text, project)
        is_in_editor = request.document is not None
        checker = context.language if context else language
        overlaps = is_in_editor and language.checks_release_gil
        compiler = BudgetedCompiler(checker, project, overlaps=overlaps)
        snapshot = self._create_snapshot(language, text, request.document)
        get_snapshot = cache(lambda: reparse_if_erroneous(snapshot) if is_in_editor else snapshot)
        if is_in_editor and language not in self._edited_languages:
            self._edited_languages.add(language)
            self._warm_ups.append(self._iterate_model_loaders(language))
        if overlaps and not input_validation.is_long_file(text):
            compiler.prefetch_check(text, lambda: get_snapshot().symbols)
        # A command has no idle time, but its first check may wait for an interpreter to start.
        warms_up = bool(self._warm_ups) and not is_in_editor
        warm_up = partial(self._warm_up_if_erroneous, snapshot) if warms_up else None
        with schedule_background_task(warm_up):
            compiler_messages = compiler(text)
        messages, notices = language.lint_source(snapshot, project, compiler_messages)
        if language.has_preprocessor:
            messages = mark_rejected_warnings(snapshot, project, messages, context is not None)
        is_unrepairable = input_validation.has_error_on_long_line(text, messages)
        if get_errors(messages):
            input_validation.reject_prose(text)
            if follows_includes and language.has_preprocessor:
                header = find_broken_header(language, project, text, messages, inclusion)
                if header:
                    if schedule:
                        diagnostic = create_include_diagnostic(header, None, request)
                        schedule(lambda: Report((diagnostic,), is_partial=True))
                    return self._report_broken_header(request, header)
        elif language.check_version and project.dialect.standard:
            version_errors, version_notices = language.check_version(text, project)
            messages, notices = version_errors or messages, notices + version_notices
            is_unrepairable = bool(version_errors)  # No small edit converts newer syntax to older.
        if all(message.severity == "remark" for message in messages):
            return Report(notices=notices)
        from unstuck.analysis.error_reports import CheckedText

        checked = CheckedText(
            language, checker, project, course, source, get_snapshot, messages, notices
        )
        if schedule:
            schedule(checked.build_preliminary_report)
        get_models = partial(self._get_models, language.model_name)
        return checked.build_report(request.text, compiler, None if is_unrepairable else get_models)

    def _create_snapshot(self, language: Language, text: str, document: str | None) -> Snapshot:
        if document is None:
            return Snapshot(language, text)
        previous = self._snapshots.get(document)
        reusable = previous if previous and previous.language is language else None
        snapshot = self._snapshots[document] = Snapshot(language, text, reusable)
        return snapshot


def reparse_if_erroneous(snapshot: Snapshot) -> Snapshot:
    """Parse from scratch if the tree has errors: tree-sitter's error recovery can differ in an
    edited tree, and a report must not depend on the order of the edits.
    """
    return Snapshot(snapshot.language, snapshot.text) if snapshot.tree.root.has_error else snapshot


def _load_models(name: str) -> RepairModels:
    from unstuck.ml.inference import MODELS_DIRECTORY, ModelError
    from unstuck.repair.models import RepairModels

    language = languages.load_language(name)
    try:
        return RepairModels.load(language, MODELS_DIRECTORY / name)
    except ModelError:
        raise
    except Exception as error:  # A well-formed file can still have invalid contents.
        raise ModelError(f"a file in {MODELS_DIRECTORY / name} is damaged") from error
