"""Builds the report of a text that has diagnostics. A valid text never imports this module."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from unstuck.analysis.excerpt import Excerpt
from unstuck.analysis.pack_cache import get_example_retriever
from unstuck.analysis.report import Report
from unstuck.analysis.report_builder import DiagnosticsAndRepairs, ReportBuilder
from unstuck.analysis.warning_repairs import combine_warning_fixes
from unstuck.course.settings import Course
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.examples.bank import load_example_bank
from unstuck.examples.context_matching import index_token_shapes
from unstuck.languages.deadline import get_deadline
from unstuck.languages.language import Language
from unstuck.languages.project import Project
from unstuck.messages.catalog import load_entries, load_title_templates
from unstuck.ml.inference import ModelError
from unstuck.repair.models import RepairModels
from unstuck.repair.verification import BudgetedCompiler, ExpiredCompiler
from unstuck.rules.registry import get_rules
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.normalization import NormalizedText


@dataclass(frozen=True)
class CheckedText:
    language: Language
    checker: Language
    """For a header, it compiles the text in the context of an including file."""
    project: Project
    course: Course
    source: NormalizedText
    get_snapshot: Callable[[], Snapshot]
    messages: Sequence[CompilerDiagnostic]
    notices: tuple[str, ...]

    def build_preliminary_report(self) -> Report:
        """Explain the messages without a check, a model or an example."""
        compiler, snapshot = ExpiredCompiler(self.checker, self.project), self.get_snapshot()
        builder = ReportBuilder(self.source, None, self.course, None, snapshot, compiler)
        return Report(builder.build(self.messages)[0], notices=self.notices, is_partial=True)

    def build_report(
        self,
        raw_text: str,
        compiler: BudgetedCompiler,
        get_models: Callable[[], RepairModels] | None,
    ) -> Report:
        course, source, messages, notices = self.course, self.source, self.messages, self.notices
        retriever, pack_notices = get_example_retriever(course, self.language)

        def build_diagnostics(models: RepairModels | None) -> DiagnosticsAndRepairs:
            create_builder = partial(ReportBuilder, source, models, course, retriever)
            needs_fixes = models and course.offers_fixes
            if needs_fixes and (
                excerpt := Excerpt.create(self.checker, self.project, source, messages)
            ):
                builder = create_builder(Snapshot(self.language, excerpt.text), excerpt.compiler)
                if verified := excerpt.verify_fixes(builder.build(messages)):
                    return verified
            return create_builder(self.get_snapshot(), compiler).build(messages)

        try:
            models = get_models() if get_models else None
            get_deadline().exclude_wait_so_far()
            diagnostics, repairs = build_diagnostics(models)
        except ModelError as error:
            notice = f"Unstuck can explain errors but not fix them: {error}. Reinstall Unstuck."
            (diagnostics, repairs), notices = build_diagnostics(None), (*notices, notice)
        warning_repairs = combine_warning_fixes(diagnostics, raw_text, compiler, course.wording)
        return Report(diagnostics, repairs, notices + pack_notices, warning_repairs)


def iterate_loaders(language: Language) -> Iterator[Callable[[], object]]:
    """Yield functions that each load a part of what nearly every report needs, except models."""
    yield partial(get_rules, language.name)
    yield partial(load_example_bank, language)
    yield partial(index_token_shapes, language)
    yield load_title_templates
    for kind in "messages", "causes", "notes":
        yield partial(load_entries, language.name, kind)
