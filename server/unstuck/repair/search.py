"""Best-first search for complete repairs, one error at a time."""

import heapq
import itertools
from collections.abc import Iterator, Sequence
from functools import cache

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.repair.alternatives import prune_alternatives
from unstuck.repair.confidence_limits import apply_confidence_limits
from unstuck.repair.models import RepairModels
from unstuck.repair.paths import RepairPath, RepairStep, SearchNode
from unstuck.repair.selector import CandidateSelector
from unstuck.repair.semantic_ranking import demote_flawed_candidates
from unstuck.repair.verification import BudgetedCompiler, get_pending_errors
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import Edit, apply_edits, are_disjoint, compose_edits, invert_edits

MAX_REPAIRS = 5
_SEARCH_BUDGET = 500.0
"""In the units of `Language.estimate_check_cost`."""
_MAX_PATH_STEPS, _MAX_BRANCHES = 25, 4
_MAX_BACKTRACKS = 2
"""How many non-greedy paths are expanded after a repair has been found."""
_GREEDY_PRIORITY = 0.999
_OUT_OF_TIME_FACTOR = 0.6
"""A better candidate may not have been verified, so any product with it is not preferred."""


class RepairSearch:
    def __init__(
        self, snapshot: Snapshot, models: RepairModels, compiler: BudgetedCompiler
    ) -> None:
        self._snapshot, self._models, self._compiler = snapshot, models, compiler

    @property
    def is_budget_exhausted(self) -> bool:
        return self._compiler.spent_cost >= _SEARCH_BUDGET or self._compiler.is_out_of_time

    def create_node(self, snapshot: Snapshot, errors: Sequence[CompilerDiagnostic]) -> SearchNode:
        """Generate, verify and score the candidates for `errors[0]`."""

        @cache
        def get_selector() -> CandidateSelector:
            classes = self._models.classifier.predict(snapshot, errors)
            return CandidateSelector(
                snapshot, errors, self._models.patterns, classes, self._compiler
            )

        for fixit in errors[0].fixits[:1]:  # It is usually the first candidate to be compiled.
            self._compiler.prefetch_check(apply_edits(snapshot.text, fixit), get_selector)
        selector = get_selector()
        ranked = selector.rank_candidates(self._models)
        ranked = demote_flawed_candidates(snapshot, ranked, self._compiler)
        scored = apply_confidence_limits(snapshot, errors[0], ranked)
        if self._compiler.is_out_of_time:
            scored = [s._replace(probability=s.probability * _OUT_OF_TIME_FACTOR) for s in scored]
        return SearchNode(
            snapshot, errors, scored, selector.class_probabilities, selector.used_correctors
        )

    def run(
        self, errors: Sequence[CompilerDiagnostic]
    ) -> tuple[SearchNode, list[RepairPath], RepairPath]:
        """Return the root node, the complete repairs (best first) and the best path.

        Without a complete repair, the best path is the longest greedy one.
        """
        greedy_path = RepairPath((), (), errors, 1.0)
        root = self.create_node(self._snapshot, errors)
        tiebreaker = itertools.count()
        # A path's priority is the product of each step's probability relative to the best at its
        # node. The greedy path therefore comes first, however many errors there are.
        frontier = [(1.0, -next(tiebreaker), greedy_path)]
        finished: list[RepairPath] = []
        visited: set[tuple[Edit, ...]] = set()
        backtrack_count = 0
        while frontier and (not finished or backtrack_count < _MAX_BACKTRACKS):
            priority, _, path = heapq.heappop_max(frontier)
            if path.edits in visited:  # A step may undo another, or two steps may commute.
                continue
            visited.add(path.edits)
            if path.steps and (self.is_budget_exhausted or len(path.steps) == _MAX_PATH_STEPS):
                if path.compiles:
                    finished.append(path)
                continue
            if priority > _GREEDY_PRIORITY:
                greedy_path = path
            elif finished:
                if path.probability < max(other.probability for other in finished):
                    continue
                backtrack_count += 1
            node = self._create_end_node(path) if path.steps else root
            if path.steps and path.compiles and not node.scored_candidates:
                finished.append(path)
            branch_count = 0
            for scored in node.scored_candidates:
                child = self._extend_path(path, RepairStep(node, scored))
                if not child.is_plausible:
                    continue
                if not child.errors:
                    finished.append(child)
                elif child.compiles or branch_count < _MAX_BRANCHES:
                    branch_count += 1
                    best_probability = node.scored_candidates[0].probability
                    child_priority = priority * scored.probability / best_probability
                    heapq.heappush_max(frontier, (child_priority, -next(tiebreaker), child))
        finished.sort(key=lambda path: (bool(path.errors), -path.probability))
        if finished and len(finished[0].steps) > 1:
            finished += itertools.islice(self._generate_variants(finished[0]), MAX_REPAIRS)
        repairs = prune_alternatives(self._deduplicate_repairs(finished))
        return root, repairs, repairs[0] if repairs else greedy_path

    def _create_end_node(self, path: RepairPath) -> SearchNode:
        text = apply_edits(self._snapshot.text, path.edits)
        snapshot = Snapshot(self._snapshot.language, text, path.steps[-1].node.snapshot)
        snapshot.origin = self._snapshot, invert_edits(self._snapshot.text, path.edits)
        return self.create_node(snapshot, path.errors)

    def _extend_path(self, path: RepairPath, step: RepairStep) -> RepairPath:
        candidate, probability = step.scored_candidate
        edits = compose_edits(self._snapshot.text, path.edits, candidate.proposal.edits)
        return RepairPath(
            (*path.steps, step), edits, candidate.pending_errors, path.probability * probability
        )

    def _generate_variants(self, best: RepairPath) -> Iterator[RepairPath]:
        """Yield repairs that differ from `best` in one step. Each costs one check."""
        substitutions = [
            (other.probability / chosen.probability, step_index, RepairStep(node, other))
            for step_index, (node, chosen) in enumerate(best.steps)
            for other in node.scored_candidates
            if other is not chosen
            and len(other.candidate.pending_errors) == len(chosen.candidate.pending_errors)
        ]
        substitutions.sort(key=lambda substitution: -substitution[0])
        for ratio, step_index, step in substitutions[: 2 * MAX_REPAIRS]:
            steps = (*best.steps[:step_index], step, *best.steps[step_index + 1 :])
            parts = [node.get_original_edits(s.candidate.proposal.edits) for node, s in steps]
            edits = sorted((edit for part in parts for edit in part or ()), key=lambda e: e[:2])
            if self.is_budget_exhausted or not all(parts) or not are_disjoint(edits):
                continue
            if not get_pending_errors(self._compiler(apply_edits(self._snapshot.text, edits))):
                yield RepairPath(steps, tuple(edits), (), best.probability * ratio)

    def _deduplicate_repairs(self, paths: list[RepairPath]) -> list[RepairPath]:
        """Of repairs that differ only in layout, keep the most probable."""
        paths = sorted(paths, key=lambda path: -path.probability)[: 2 * MAX_REPAIRS]
        if len(paths) < 2:
            return paths
        path_by_program: dict[object, RepairPath] = {}
        for path in paths:
            text = apply_edits(self._snapshot.text, path.edits)
            path_by_program.setdefault(self._snapshot.language.normalize_program(text), path)
        return list(path_by_program.values())[:MAX_REPAIRS]
