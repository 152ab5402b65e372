"""The interface between a language frontend and the engine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.languages.project import Project
from unstuck.syntax.language_syntax import LanguageSyntax
from unstuck.syntax.snapshot import Snapshot


class LintResult(NamedTuple):
    diagnostics: Sequence[CompilerDiagnostic]
    """The checker's diagnostics, with warnings added or promoted from remarks."""
    notices: tuple[str, ...] = ()
    """Problems with the learner's setup, such as an interpreter that does not start."""


@dataclass(frozen=True, eq=False)
class Language(LanguageSyntax):
    check_source: Callable[[str, Project], list[CompilerDiagnostic]]
    estimate_check_cost: Callable[[str], float]
    """Estimates a check's milliseconds from the text alone, so that budgets are deterministic."""
    lint_source: Callable[[Snapshot, Project, Sequence[CompilerDiagnostic]], LintResult]
    """Runs once after the check of the original text, so it may be slower."""
    check_version: Callable[[str, Project], LintResult] | None = None
    """Reports valid code that is newer than `Project.dialect`, if `check_source` does not."""
    check_semantics: Callable[[str, Project], LintResult] | None = None
    """Returns the warnings that `lint_source` adds for a text that compiles, to verify a fix."""
    checks_release_gil: bool = False
    """If so, other work can overlap with a check."""
    warm_up_sources: tuple[str, ...] = ()
    """Programs whose check fills the frontend's caches, cheapest first."""
