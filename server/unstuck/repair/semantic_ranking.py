"""Lowers the probability of a syntax fix whose program will raise where another fix's will not."""

from collections.abc import Sequence

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.repair.candidate import Candidate
from unstuck.repair.candidate_filters import count_removed_words
from unstuck.repair.verification import BudgetedCompiler
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import apply_edits

_MAX_CHECKED_CANDIDATES, _MAX_TEXT_CHARACTERS = 5, 12_000
_MIN_CHECKED_PROBABILITY = 0.004
_MIN_ALTERNATIVE_RATIO = 0.05
"""A much less probable fix with fewer warnings has usually put quotes around the faulty code."""
_PENALTY, _MAX_FLAWED_PROBABILITY = 0.05, 0.5


def demote_flawed_candidates(
    snapshot: Snapshot, ranked: Sequence[tuple[Candidate, float]], compiler: BudgetedCompiler
) -> list[tuple[Candidate, float]]:
    """Return `ranked`, sorted again. The erroneous text cannot be checked, so a warning counts as
    added if it is about a name that the fix made up, or if an alternative does not have it.
    """
    if not compiler.checks_semantics or len(snapshot.text) > _MAX_TEXT_CHARACTERS:
        return list(ranked)
    original, probabilities = dict(ranked), dict(ranked)
    warning_counts: dict[Candidate, int] = {}
    renaming_candidates: list[Candidate] = []
    for candidate, probability in ranked[:_MAX_CHECKED_CANDIDATES]:
        if not candidate.pending_errors and probability >= _MIN_CHECKED_PROBABILITY:
            text = apply_edits(snapshot.text, candidate.proposal.edits)
            warnings = compiler.check_semantics(text)
            warning_counts[candidate] = len({warning.message for warning in warnings})
            if _joins_faulty_operands(text, candidate, warnings):
                probabilities[candidate] = min(probability, _MAX_FLAWED_PROBABILITY)
            if any(_is_new_name(snapshot, text, warning) for warning in warnings):
                renaming_candidates.append(candidate)
    for candidate, count in warning_counts.items():
        alternatives = [
            other
            for other in warning_counts
            if warning_counts[other] < count and not _deletes_words(snapshot, other)
        ]
        limited = min(original[candidate], _MAX_FLAWED_PROBABILITY)
        if candidate in renaming_candidates:
            probabilities[candidate] = 0 if alternatives else limited
            # A made-up name keeps all the learner's code, as a rule's fix does.
            if successor := next((other for other in alternatives if other.is_structural), None):
                probabilities[successor] += original[candidate]
        elif any(
            original[other] >= _MIN_ALTERNATIVE_RATIO * original[candidate]
            for other in alternatives
        ):
            probabilities[candidate] = limited * _PENALTY
    return sorted(probabilities.items(), key=lambda pair: -pair[1])


def _deletes_words(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Deleting the faulty code also removes its warning."""
    return not candidate.is_structural and count_removed_words(snapshot, candidate.hunks) > 0


def _joins_faulty_operands(
    text: str, candidate: Candidate, warnings: Sequence[CompilerDiagnostic]
) -> bool:
    """A generic edit that adds an operator or a comma may have misread a line that still fails."""
    if candidate.is_structural or set(candidate.added_texts) <= set("()[]{}:"):
        return False
    offset = candidate.proposal.edits[0].start
    return any("\n" not in text[slice(*sorted((offset, warning.start)))] for warning in warnings)


def _is_new_name(snapshot: Snapshot, text: str, warning: CompilerDiagnostic) -> bool:
    name = text[warning.start : warning.end]
    return name.isidentifier() and name not in snapshot.token_counts
