"""Decides which fixes are listed below the best one, and which in a file with more errors.

The search also follows improbable steps, since a likely one may lead to no repair. A learner
should see an alternative only if it is a second reasonable reading of the code.
"""

from collections.abc import Sequence

from unstuck.repair.candidate import Candidate
from unstuck.repair.paths import RepairPath, RepairStep, StepSequence
from unstuck.repair.risks import Risk, find_risk, list_renames
from unstuck.syntax.name_similarity import are_similar_names
from unstuck.syntax.snapshot import Snapshot

_MIN_PROBABILITY_RATIO = 0.2
"""Of an alternative's probability to that of the best fix."""
_MIN_STEP_PROBABILITY, _MIN_GENERIC_STEP_PROBABILITY = 0.2, 0.35
_MIN_UNCONFIRMED_PROBABILITY, _MIN_UNCONFIRMED_RULE_PROBABILITY = 0.6, 0.3
_MIN_INDENTATION_PROBABILITY = 0.03
_INDENTATION_RULE_IDS = ("missing-indent", "extra-indent", "uneven-indent")
_GUESSES = (Risk.GUESSES_WORD, Risk.GUESSES_OPERATOR, Risk.DROPS_OPERAND)


def prune_alternatives[Fix: RepairPath | StepSequence](fixes: Sequence[Fix]) -> list[Fix]:
    """Return `fixes[0]`, and those of the other `fixes` that are plausible in every step."""
    alternatives = (
        fix
        for fix in fixes[1:]
        if _is_other_indentation(fix.steps)
        or (
            fix.probability >= _MIN_PROBABILITY_RATIO * fixes[0].probability
            and all(map(_is_plausible_step, fix.steps))
        )
    )
    return [*fixes[:1], *alternatives]


def is_unconfirmed_guess(fix: StepSequence, has_repair: bool) -> bool:
    """Whether errors remain after an uncertain `fix`, which may only have made the parser skip one.

    The rankers learned mostly from files with one error, and overrate such edits.
    """
    if not fix.pending_errors or fix.first_node.errors[0].severity != "error":
        return False
    if all(candidate.is_structural for _, (candidate, _) in fix.steps):
        return not has_repair and fix.probability < _MIN_UNCONFIRMED_RULE_PROBABILITY
    minimum = _MIN_GENERIC_STEP_PROBABILITY if has_repair else _MIN_UNCONFIRMED_PROBABILITY
    return any(
        not candidate.is_structural and probability < minimum
        for _, (candidate, probability) in fix.steps
    )


def _is_other_indentation(steps: Sequence[RepairStep]) -> bool:
    """Only the learner knows where a block ends, and even an improbable reading loses no code."""
    return all(
        probability >= _MIN_INDENTATION_PROBABILITY
        and candidate.proposal.rule in _INDENTATION_RULE_IDS
        for _, (candidate, probability) in steps
    )


def _is_plausible_step(step: RepairStep) -> bool:
    candidate, probability = step.scored_candidate
    if step.node.errors[0].severity != "error":
        return probability >= _MIN_STEP_PROBABILITY
    if candidate.proposal.rule == "bare-character" or _guesses_name(step.node.snapshot, candidate):
        return False
    if candidate.is_structural:
        return probability >= _MIN_STEP_PROBABILITY
    return (
        probability >= _MIN_GENERIC_STEP_PROBABILITY
        and len(candidate.pending_errors) < len(step.node.errors)
        and find_risk(step.node.snapshot, candidate) not in _GUESSES
    )


def _guesses_name(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Any name in scope would compile, so a dissimilar one is worth listing only as the best."""
    return not all(are_similar_names(*names) for names in list_renames(snapshot, candidate))
