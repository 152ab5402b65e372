"""Repairs a long file through an excerpt, in which candidates compile much faster.

Only the fixes that will be offered are compiled in the whole file.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from unstuck.analysis.input_validation import is_long_file
from unstuck.analysis.report import Fix
from unstuck.analysis.report_builder import DiagnosticsAndRepairs
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.languages.blanking import blank_unrelated_functions
from unstuck.languages.language import Language
from unstuck.languages.project import Project
from unstuck.repair.verification import BudgetedCompiler, get_pending_errors
from unstuck.text.edits import Edit, apply_edits
from unstuck.text.normalization import NormalizedText

_MIN_ALTERNATIVE_CONFIDENCE = 0.05
"""An alternative fix with a lower confidence is dropped instead of verified."""
_BLANKED_REGION = re.compile(r"\s{20,}")


class Excerpt:
    def __init__(
        self, language: Language, project: Project, source: NormalizedText, text: str
    ) -> None:
        self.text, self._source = text, source
        cost = language.estimate_check_cost(_BLANKED_REGION.sub("\n", text))
        self.compiler = BudgetedCompiler(language, project, lambda _: cost)
        self._verification_cache: dict[tuple[Edit, ...], bool] = {}

    @classmethod
    def create(
        cls,
        language: Language,
        project: Project,
        source: NormalizedText,
        diagnostics: Sequence[CompilerDiagnostic],
    ) -> Self | None:
        """Return None unless the file is long and a shorter excerpt has the same errors."""
        errors = get_pending_errors(diagnostics)
        if not is_long_file(source.text) or not errors:
            return None
        warnings = [diagnostic for diagnostic in diagnostics if diagnostic.severity == "warning"]
        text = blank_unrelated_functions(language, source.text, [*errors, *warnings])
        excerpt = cls(language, project, source, text)
        if text != source.text and excerpt._compile_text(text) == _get_error_keys(errors):
            return excerpt
        return None

    def verify_fixes(self, result: DiagnosticsAndRepairs) -> DiagnosticsAndRepairs | None:
        """Keep the fixes that leave the same errors in the whole file as in the excerpt.

        Return None if a top-ranked fix does not.
        """
        diagnostics, repairs = result
        fix_lists = [repairs, *(diagnostic.fixes for diagnostic in diagnostics)]
        if not repairs or not all(self._verify_fix(fixes[0]) for fixes in fix_lists if fixes):
            return None
        verified = (replace(entry, fixes=self._filter_fixes(entry.fixes)) for entry in diagnostics)
        return tuple(verified), self._filter_fixes(repairs)

    def _filter_fixes(self, fixes: Sequence[Fix]) -> tuple[Fix, ...]:
        alternatives = (fix for fix in fixes[1:] if fix.confidence >= _MIN_ALTERNATIVE_CONFIDENCE)
        return (*fixes[:1], *filter(self._verify_fix, alternatives))

    def _verify_fix(self, fix: Fix) -> bool:
        if fix.edits not in self._verification_cache:
            edits, full_text = [*map(self._source.normalize_edit, fix.edits)], self._source.text
            is_visible = all(
                full_text[start:end] == self.text[start:end] for start, end, _ in edits
            )
            self._verification_cache[fix.edits] = is_visible and (
                self._compile_text(apply_edits(full_text, edits))
                == self._compile_text(apply_edits(self.text, edits))
            )
        return self._verification_cache[fix.edits]

    def _compile_text(self, text: str) -> list[tuple[int, str]]:
        return _get_error_keys(get_pending_errors(self.compiler(text)))


def _get_error_keys(errors: Sequence[CompilerDiagnostic]) -> list[tuple[int, str]]:
    return [(error.start, error.message) for error in errors]
