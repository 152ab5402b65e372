"""Turns the ranker's probabilities into confidences. All limits on them are in this module.

The counts in comments say how often the author made the same change, in the 1,500 pairs of
codebench-syntax-dev (benchmarks/confidence.py).
"""

from collections.abc import Sequence

from unstuck.diagnostics.diagnostic import UNLINKED, CompilerDiagnostic
from unstuck.repair.c_risks import adds_warning, is_intent_uncertain
from unstuck.repair.candidate import Candidate
from unstuck.repair.candidate_filters import count_removed_words
from unstuck.repair.equivalence import merge_equivalent_candidates
from unstuck.repair.guesses import is_guess
from unstuck.repair.paths import ScoredCandidate
from unstuck.repair.python_statements import has_anomaly
from unstuck.repair.risks import Risk, find_risk, list_renames
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import LINE_BREAKS

DECISIVE_CONFIDENCE = 0.95
"""Higher than the measured 354 of 459, so that a repair of several such steps is preferred."""

# The probability below which a candidate is not offered, by what it changes.
_MIN_RULE_PROBABILITY = 0.01
_MIN_GROUPING_PROBABILITY = 0.02  # Equivalent parentheses or indentations share a probability.
_MIN_C_EDIT_PROBABILITY = 0.05
_MIN_BROAD_PROBABILITY = 0.11  # For `_BROAD_RULE_IDS`, and a generic Python edit of a typo.
_MIN_GUESSED_OPERATOR_PROBABILITY = 0.4
_MIN_GUESS_PROBABILITY = 0.45  # See `guesses.py`.
_MIN_ANOMALOUS_RULE_PROBABILITY, _MIN_ANOMALOUS_EDIT_PROBABILITY = 0.1, 0.65
_MIN_WORD_REMOVAL_PROBABILITY = 0.12
_MIN_LINK_ERROR_PROBABILITY = 0.2  # The file already compiles.

_BROAD_RULE_IDS = frozenset(
    "broken-line early-quote extra-brackets extra-quotes inner-quotes joined-lines "
    "missing-brackets missing-comment missing-quotes misspelt-keyword split-name unjoined-parts "
    "wrong-brackets".split()
)
"""These make many unrelated errors compile, so only the ranker can tell where they apply."""
_MIN_RATIO_TO_REJECTED = 0.5
"""Of a generic Python edit's probability to that of the best edit that is not offered."""
_UNRANKED_RULE_CONFIDENCE = 0.1

_NEW_WARNING_FACTOR = 0.6
"""For a C or C++ fix that adds a warning. Any product with it is too low to be preferred."""

_ONLY_FIX_CONFIDENCE = 0.75
_MIN_ONLY_FIX_PROBABILITY, _MAX_ALTERNATIVE_RATIO = 0.5, 0.1
"""`semantic_ranking.py` limits a flawed fix to this probability, so a fix must exceed it."""

# Each is too low for a fix to be preferred.
_MAX_CONFIDENCE = {
    Risk.UNCERTAIN_INTENT: 0.6,
    Risk.UNCERTAIN_FIX: 0.6,
    Risk.GUESSES_WORD: 0.6,  # 18 of 26; not lowered, since it also ranks C fixes.
    Risk.GUESSES_OPERATOR: 0.5,  # 1 of 5.
    Risk.AMBIGUOUS: 0.5,  # 87 of 166.
    Risk.DROPS_OPERAND: 0.31,  # 10 of 20.
    Risk.IMPLAUSIBLE: 0.02,
    # These two are set by policy, since the author's next attempt may be wrong too.
    Risk.ALWAYS_RAISES: 0.02,  # 7 of 18.
    Risk.SENSELESS: 0.0,
}


def apply_confidence_limits(
    snapshot: Snapshot, error: CompilerDiagnostic, ranked: Sequence[tuple[Candidate, float]]
) -> list[ScoredCandidate]:
    """Return the candidates to offer for `error`, best first. `ranked` must be sorted."""
    is_static = snapshot.language.is_statically_typed
    floor = _MIN_LINK_ERROR_PROBABILITY if error.category == UNLINKED else 0
    scored = []
    rejected_probability = 0.0
    for candidate, probability in ranked:
        if probability < floor:
            break
        # An edit that ranks far below a senseless one is no better: the code is unfinished.
        is_outranked = not (is_static or candidate.is_structural) and (
            probability < _MIN_RATIO_TO_REJECTED * rejected_probability
        )
        confidence = 0 if is_outranked else _limit_probability(snapshot, candidate, probability)
        if confidence:
            scored.append(ScoredCandidate(candidate, confidence))
        else:
            rejected_probability = max(rejected_probability, probability)
    if not scored:
        is_ranker_silent = is_static or rejected_probability < _UNRANKED_RULE_CONFIDENCE
        return _select_unranked_rule(snapshot, ranked) if is_ranker_silent and not floor else []
    if is_static:
        scored = [
            ScoredCandidate(item.candidate, item.probability * _NEW_WARNING_FACTOR)
            if adds_warning(snapshot, item.candidate)
            else item
            for item in scored
        ]
    scored.sort(key=lambda item: -item.probability)
    (best, confidence), *others = merge_equivalent_candidates(snapshot, scored)
    if _is_only_fix(snapshot, scored):
        confidence = max(confidence, _ONLY_FIX_CONFIDENCE)
    if is_static:
        limit = _MAX_CONFIDENCE[Risk.UNCERTAIN_INTENT]
        if confidence > limit and is_intent_uncertain(snapshot, best):
            confidence = limit
    elif confidence > scored[0].probability:  # A third position may give another result.
        confidence = min(confidence, _get_max_confidence(find_risk(snapshot, best)))
    return [ScoredCandidate(best, confidence), *others]


def _limit_probability(snapshot: Snapshot, candidate: Candidate, probability: float) -> float:
    """Return the confidence of `candidate`, or 0 if it is not offered."""
    if probability < _get_min_probability(snapshot, candidate):
        return 0
    if _is_improbable_anomaly(snapshot, candidate, probability):
        return 0
    risk = find_risk(snapshot, candidate)
    if risk is Risk.GUESSES_OPERATOR and probability < _MIN_GUESSED_OPERATOR_PROBABILITY:
        return 0
    return min(probability, _get_max_confidence(risk))


def _is_improbable_anomaly(snapshot: Snapshot, candidate: Candidate, probability: float) -> bool:
    """Beside a probable Python fix or a corrected `=`, an anomaly is the learner's own."""
    is_rule = candidate.is_structural
    minimum = _MIN_ANOMALOUS_RULE_PROBABILITY if is_rule else _MIN_ANOMALOUS_EDIT_PROBABILITY
    return (
        probability < minimum
        and not snapshot.language.is_statically_typed
        and candidate.get_changed_texts(snapshot.token_texts) != {"=", "=="}
        and has_anomaly(snapshot, candidate)
    )


def _select_unranked_rule(
    snapshot: Snapshot, ranked: Sequence[tuple[Candidate, float]]
) -> list[ScoredCandidate]:
    """The ranker scores a rule that it rarely saw near 0, even if no other fix compiles."""
    for candidate, _ in ranked:
        is_specific = candidate.is_structural and candidate.proposal.rule not in _BROAD_RULE_IDS
        is_complete_rule = is_specific and candidate.resolves_error
        if is_complete_rule and not (
            find_risk(snapshot, candidate) or list_renames(snapshot, candidate)
        ):
            return [ScoredCandidate(candidate, _UNRANKED_RULE_CONFIDENCE)]
    return []


def _is_only_fix(snapshot: Snapshot, scored: Sequence[ScoredCandidate]) -> bool:
    """Whether a rule's fix has no risk, and no sensible alternative worth mentioning."""
    (best, probability), *others = scored
    return (
        best.is_structural
        and best.resolves_error
        and probability > _MIN_ONLY_FIX_PROBABILITY
        and sum(other.probability for other in others) <= _MAX_ALTERNATIVE_RATIO * probability
        and not find_risk(snapshot, best)
        and not (snapshot.language.is_statically_typed and adds_warning(snapshot, best))
    )


def _get_min_probability(snapshot: Snapshot, candidate: Candidate) -> float:
    if candidate.is_structural:
        is_broad = candidate.proposal.rule in _BROAD_RULE_IDS
        return _MIN_BROAD_PROBABILITY if is_broad else _MIN_RULE_PROBABILITY
    texts = candidate.get_changed_texts(snapshot.token_texts)
    if not snapshot.language.is_statically_typed:
        if is_guess(snapshot, candidate):
            return _MIN_GUESS_PROBABILITY
        return _MIN_GROUPING_PROBABILITY if texts <= {*LINE_BREAKS} else _MIN_BROAD_PROBABILITY
    if count_removed_words(snapshot, candidate.hunks):
        return _MIN_WORD_REMOVAL_PROBABILITY
    return _MIN_GROUPING_PROBABILITY if texts <= {"(", ")"} else _MIN_C_EDIT_PROBABILITY


def _get_max_confidence(risk: Risk | None) -> float:
    return _MAX_CONFIDENCE[risk] if risk else 1.0
