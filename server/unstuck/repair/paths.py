"""The nodes, steps and paths of the search from an erroneous text to one that compiles."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial, reduce
from typing import NamedTuple

from unstuck.diagnostics.diagnostic import UNLINKED, CompilerDiagnostic
from unstuck.repair.candidate import Candidate
from unstuck.repair.candidate_filters import count_removed_words
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import Edit, compose_edits, map_offset

_MAX_REMOVED_WORDS = 2
_MIN_SEQUENCE_PROBABILITY = 0.015
_WEAK_STEP_PROBABILITY = 0.2
"""A path may have one generic step below this. Its product would also penalize many sure steps."""


class ScoredCandidate(NamedTuple):
    candidate: Candidate
    probability: float


@dataclass(frozen=True)
class SearchNode:
    """A version of the text, and the candidates for its first error, best first."""

    snapshot: Snapshot
    errors: Sequence[CompilerDiagnostic]
    scored_candidates: Sequence[ScoredCandidate] = ()
    class_probabilities: dict[str, float] = field(default_factory=dict)
    used_correctors: bool = False

    @property
    def inverse_edits(self) -> Sequence[Edit]:
        return self.snapshot.origin[1] if self.snapshot.origin else ()

    def get_original_offset(self, offset: int) -> int:
        return map_offset(offset, self.inverse_edits)

    def get_original_edits(self, edits: Sequence[Edit]) -> tuple[Edit, ...] | None:
        """Map `edits` to the original text. Return None if they overlap an earlier step's edit."""
        for edit, earlier in itertools.product(edits, self.inverse_edits):
            if max(edit.start, earlier.start) < min(edit.end, earlier.end) or (
                earlier.start < edit.start < earlier.end or edit.start < earlier.start < edit.end
            ):
                return None
        return tuple(
            Edit(start, start + edit.end - edit.start, edit.text)
            for edit in edits
            for start in [self.get_original_offset(edit.start)]
        )


class RepairStep(NamedTuple):
    node: SearchNode
    scored_candidate: ScoredCandidate


@dataclass(frozen=True)
class StepSequence:
    """Consecutive steps that address one error."""

    steps: tuple[RepairStep, ...]

    @property
    def first_node(self) -> SearchNode:
        return self.steps[0].node

    @property
    def probability(self) -> float:
        return math.prod(step.scored_candidate.probability for step in self.steps)

    @property
    def resolves_error(self) -> bool:
        return self.steps[-1].scored_candidate.candidate.resolves_error

    @property
    def pending_errors(self) -> Sequence[CompilerDiagnostic]:
        return self.steps[-1].scored_candidate.candidate.pending_errors

    @cached_property
    def edits(self) -> tuple[Edit, ...]:
        """The combined edits, relative to the text of `first_node`."""
        first, *rest = (step.scored_candidate.candidate.proposal.edits for step in self.steps)
        return reduce(partial(compose_edits, self.first_node.snapshot.text), rest, tuple(first))


@dataclass(frozen=True)
class RepairPath:
    steps: tuple[RepairStep, ...]
    edits: tuple[Edit, ...]
    """The combined edits, relative to the original text."""
    errors: Sequence[CompilerDiagnostic]
    """The errors that remain."""
    probability: float

    @property
    def is_plausible(self) -> bool:
        """False if the steps gradually delete a statement, or are jointly improbable."""
        removed_word_count = sum(
            count_removed_words(node.snapshot, candidate.hunks)
            for node, (candidate, _) in self.steps
            if not candidate.is_structural
        )
        weak_step_count = sum(
            probability < _WEAK_STEP_PROBABILITY and not candidate.is_structural
            for _, (candidate, probability) in self.steps
        )
        *_, last = self.split_by_error()
        is_single_step = len(last.steps) == 1 and last.resolves_error
        return (
            bool(last.edits)
            and weak_step_count <= 1
            and removed_word_count <= _MAX_REMOVED_WORDS
            and (is_single_step or last.probability >= _MIN_SEQUENCE_PROBABILITY)
        )

    def split_by_error(self) -> Iterator[StepSequence]:
        """Yield the steps for each error. The last sequence may not resolve its error."""
        start = 0
        for stop, step in enumerate(self.steps, 1):
            if step.scored_candidate.candidate.resolves_error or stop == len(self.steps):
                yield StepSequence(self.steps[start:stop])
                start = stop

    @property
    def compiles(self) -> bool:
        return all(error.category == UNLINKED for error in self.errors)
