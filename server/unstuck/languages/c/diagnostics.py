"""Helpers for the diagnostics of clang."""

from collections.abc import Callable

from unstuck.diagnostics.diagnostic import (
    HIGH_CONFIDENCE,
    LOW_CONFIDENCE,
    CompilerDiagnostic,
    SuggestedFix,
)
from unstuck.text.edits import Edit

type Diagnostics = list[CompilerDiagnostic]
type LintFixes = list[SuggestedFix] | None
"""The fixes for a warning, or None if the code may be intentional and gets no warning."""


def map_diagnostic(
    diagnostic: CompilerDiagnostic, map_offset: Callable[[int], int]
) -> CompilerDiagnostic:
    """Drops each fix and related location for which `map_offset` returns a negative offset."""

    def map_edits(edits: tuple[Edit, ...]) -> tuple[Edit, ...]:
        mapped = [Edit(map_offset(start), map_offset(end), text) for start, end, text in edits]
        return (*mapped,) if all(edit.start >= 0 for edit in mapped) else ()

    related = -1 if diagnostic.related_offset is None else map_offset(diagnostic.related_offset)
    fixes = (fix._replace(edits=map_edits(fix.edits)) for fix in diagnostic.suggested_fixes)
    return diagnostic._replace(
        start=map_offset(diagnostic.start),
        end=map_offset(diagnostic.end),
        related_offset=related if related >= 0 else None,
        fixits=tuple(filter(None, map(map_edits, diagnostic.fixits))),
        suggested_fixes=tuple(fix for fix in fixes if fix.edits),
    )


def get_subject(diagnostic: CompilerDiagnostic) -> str:
    """Returns the first quoted text of the message, usually a name, or an empty string."""
    return next(iter(diagnostic.quoted_texts), "")


def create_fix(*edits: Edit, is_preferred: bool, title: str = "") -> SuggestedFix:
    return SuggestedFix(edits, HIGH_CONFIDENCE if is_preferred else LOW_CONFIDENCE, title)
