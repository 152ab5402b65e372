"""The tasks that compile or parse submissions, which run in worker processes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from unstuck import languages
from unstuck.analysis.report import Analyze, Result, Task
from unstuck.course.pack import is_displayable
from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic, get_errors
from unstuck.examples.bank import ErrorExample, encode_token_shapes, load_example_bank
from unstuck.examples.changes import ChangeKind, CodeChange
from unstuck.examples.example import Example
from unstuck.examples.labeled_cases import RARE_CLASS, LabeledCase, create_case
from unstuck.examples.repair_classes import get_repair_class
from unstuck.mining.anonymization import (
    anonymize_excerpt,
    extract_words,
    find_private_literals,
    quotes_source,
)
from unstuck.mining.causes import Cause, find_error_cause, find_warning_cause
from unstuck.mining.excerpts import Excerpt, isolate_fix, select_excerpt
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import compute_edit

REDACTED_MESSAGE = "another error"
"""Replaces a message that might quote a student's code."""
_MISSING_FILE_CODES = DiagnosticCode.ABSENT_HEADER, DiagnosticCode.UNDEFINED_FUNCTION
"""These are caused by compiling each file alone."""


class CompileResult(NamedTuple):
    warnings: frozenset[Cause] | None
    """None if the text does not compile."""
    words: set[str]
    has_setup_problem: bool = False
    errors: Sequence[CompilerDiagnostic] = ()


class ExampleCandidate(NamedTuple):
    """An excerpt that may become an example after anonymization."""

    excerpt: Excerpt
    outline: str
    words: set[str]


class PairAnalysis(NamedTuple):
    message: str
    cause: Cause
    case: LabeledCase
    change: tuple[ChangeKind, str] | None = None
    """The kind and manner of the fix; None if it could not be isolated."""
    candidate: ExampleCandidate | None = None


@dataclass(frozen=True)
class _CompilerTask(Task[Result]):
    def get_diagnostics(self, text: str) -> list[CompilerDiagnostic]:
        return languages.load_language(self.language).check_source(
            text, replace(self.project, original_text=text)
        )

    def get_first_error(self, text: str) -> CompilerDiagnostic | None:
        return next(iter(get_errors(self.get_diagnostics(text))), None)


@dataclass(frozen=True, kw_only=True)
class CompileTask(_CompilerTask[CompileResult]):
    keeps_literals: bool

    def run(self, analyze: Analyze) -> CompileResult:
        language = languages.load_language(self.language)
        source, diagnostics = Snapshot(language, self.text), self.get_diagnostics(self.text)
        private_literals = set() if self.keeps_literals else find_private_literals(source.tokens)
        words = extract_words(source.tokens) - private_literals
        if errors := get_errors(diagnostics):
            return CompileResult(None, words, errors=errors)
        project = replace(self.project, original_text=self.text)
        messages, notices = language.lint_source(source, project, diagnostics)
        warnings = frozenset(
            find_warning_cause(language, source, message)
            for message in messages
            if message.severity == "warning" and message.code not in _MISSING_FILE_CODES
        )
        return CompileResult(warnings, words, has_setup_problem=bool(notices))


@dataclass(frozen=True, kw_only=True)
class DiffTask(_CompilerTask[PairAnalysis]):
    """Compares a failing text with the next one that compiled."""

    errors: Sequence[CompilerDiagnostic]
    """Those of `text`."""
    target: str
    is_anonymous: bool

    def run(self, analyze: Analyze) -> PairAnalysis:
        language = languages.load_language(self.language)
        source, target = Snapshot(language, self.text), Snapshot(language, self.target)
        fix = isolate_fix(source, self.errors[0], target, self.get_first_error)
        source_errors = [
            error._replace(canonical_message=REDACTED_MESSAGE)
            if error.template not in load_example_bank(language).by_message
            and (self.is_anonymous or quotes_source(language, error.template, self.text))
            else error
            for error in self.errors
        ]
        message = source_errors[0].template
        cause = find_error_cause(language, source, source_errors[0], fix)
        if not fix:
            return PairAnalysis(
                message, cause, create_case(source, source_errors, "")._replace(label=RARE_CLASS)
            )
        broken, fixed = fix.excerpt.broken, fix.excerpt.fixed
        case = create_case(
            source,
            source_errors,
            get_repair_class(Snapshot(language, broken), [compute_edit(broken, fixed)]),
        )
        change = CodeChange(language, fix.excerpt.before, fix.excerpt.after)
        candidate = None
        if excerpt := select_excerpt(fix, change, target):
            change = CodeChange(language, excerpt.before, excerpt.after)
            excerpt_words = extract_words(change.old + change.new)
            candidate = ExampleCandidate(
                excerpt, encode_token_shapes(language, change.old), excerpt_words
            )
        return PairAnalysis(message, cause, case, (change.kind, change.subkind), candidate)


@dataclass(frozen=True, kw_only=True)
class AnonymizeTask(_CompilerTask[Example | None]):
    """Anonymizes an excerpt, and recompiles both sides to verify the example."""

    excerpt: Excerpt
    private_words: frozenset[str]
    message: str

    def run(self, analyze: Analyze) -> Example | None:
        language = languages.load_language(self.language)
        excerpt = anonymize_excerpt(language, self.excerpt, self.private_words)
        if not excerpt:
            return None
        # `a + 1 == b;` compiles, but a fix that causes a warning is a bad example.
        fixed_span = range(len(excerpt.head), len(excerpt.head + excerpt.after))
        if any(
            diagnostic.severity == "error" or diagnostic.start in fixed_span
            for diagnostic in self.get_diagnostics(excerpt.fixed)
        ):
            return None
        error = self.get_first_error(excerpt.broken)
        before, after = excerpt.before.rstrip("\n"), excerpt.after.rstrip("\n")
        if (
            not error
            or error.template != self.message
            or not all(map(is_displayable, (before, after)))
        ):
            return None
        return ErrorExample(language, "", before, after, self.message).example
