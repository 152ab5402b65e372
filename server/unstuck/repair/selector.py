"""Selects the fixes for one error: propose, rank, verify, and search further if uncertain."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from statistics import fmean

from unstuck.diagnostics.clang import PARSE_ERROR_CODES
from unstuck.diagnostics.diagnostic import UNLINKED, CompilerDiagnostic
from unstuck.repair.candidate import Candidate, Features
from unstuck.repair.candidate_filters import leaves_no_op_statement, preserves_code
from unstuck.repair.confidence_limits import DECISIVE_CONFIDENCE
from unstuck.repair.correctors import CORRECTOR_RULE_ID, Correctors, EncodedWindow
from unstuck.repair.features import FeatureExtractor
from unstuck.repair.models import RepairModels
from unstuck.repair.patterns import EditPatterns, get_symbol_ids
from unstuck.repair.ranker import Ranker
from unstuck.repair.verification import (
    BudgetedCompiler,
    breaks_parsed_line,
    get_pending_errors,
    is_progress,
    resolves_error,
)
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, GENERIC, Proposal
from unstuck.rules.registry import get_rules
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import Hunk, compute_hunks
from unstuck.text.edits import apply_edits, are_disjoint

_INITIAL_PATTERN_COUNT, _MAX_PATTERN_COUNT = 6, 40
_BEAM_WIDTH, _MAX_RESCORED_CANDIDATES = 10, 40
# In the units of `Language.estimate_check_cost`.
_INITIAL_BUDGET, _EXPANSION_BUDGET, _CORRECTOR_COST = 9.0, 22.0, 10.0
_MIN_STAGE_COST = 0.7
"""A stage spends this much on alternatives even if they are improbable."""
_INITIAL_STOP_RATIO, _EXPANSION_STOP_RATIO = 0.1, 0.003
_RULE_PRIORITY_BONUS = 0.005
"""Ensures that a rule for a rare error is compiled, whatever the models estimate."""
# The search is expanded unless the best candidate has this probability and share of the total.
_SUFFICIENT_PROBABILITY, _SUFFICIENT_SHARE = 0.6, 0.9


class CandidateSelector:
    def __init__(
        self,
        snapshot: Snapshot,
        errors: Sequence[CompilerDiagnostic],
        patterns: EditPatterns,
        class_probabilities: dict[str, float],
        compiler: BudgetedCompiler,
    ) -> None:
        """Collect the cheap candidates for the first of the pending `errors`."""
        self.snapshot, self.errors = snapshot, errors
        self.class_probabilities = class_probabilities
        self.used_correctors = False
        self._compiler = compiler
        self._candidate_by_hunks: dict[tuple[Hunk, ...], Candidate] = {}
        error, symbol_ids = errors[0], get_symbol_ids(snapshot)
        self._extractor = FeatureExtractor(
            snapshot, errors, symbol_ids, patterns, class_probabilities
        )
        # Another language's models can only guess at a semantic error that they never saw.
        self._is_out_of_distribution = (
            snapshot.language.borrows_models
            and error.template not in patterns.changes.counts
            and error.code not in PARSE_ERROR_CODES
        )
        proposals = patterns.generate_proposals(snapshot, symbol_ids, error, _MAX_PATTERN_COUNT)
        self._pattern_proposals = iter(()) if self._is_out_of_distribution else proposals
        for rule in get_rules(snapshot.language.name):
            self._add_proposals(rule.propose(snapshot, error))
        self._add_proposals(islice(self._pattern_proposals, _INITIAL_PATTERN_COUNT))
        self._extractor.add_static_features(self.candidates)

    @property
    def candidates(self) -> list[Candidate]:
        return list(self._candidate_by_hunks.values())

    @property
    def verified_candidates(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.is_progress]

    def rank_candidates(self, models: RepairModels) -> list[tuple[Candidate, float]]:
        """Return the verified candidates and their probabilities, best first."""
        if decisive := self._verify_decisive_candidates():
            return [(candidate, DECISIVE_CONFIDENCE / len(decisive)) for candidate in decisive]
        self.verify_likely_candidates(models.prior)
        probabilities = models.ranker(self.get_ranking_features())
        threshold = max(_SUFFICIENT_PROBABILITY, _SUFFICIENT_SHARE * sum(probabilities))
        can_expand = not self._is_out_of_distribution and self.errors[0].category != UNLINKED
        if (
            can_expand
            and max(probabilities, default=0) < threshold
            and not self._compiler.is_out_of_time
        ):
            self.expand_candidates(models.prior, models.correctors)
            probabilities = models.ranker(self.get_ranking_features())
        ranked = zip(self.verified_candidates, probabilities, strict=True)
        return sorted(ranked, key=lambda pair: -pair[1])

    def get_ranking_features(self) -> list[Features]:
        verified = self.verified_candidates
        return self._extractor.extract_verified_features(verified, self.used_correctors)

    def verify_likely_candidates(self, prior: Ranker) -> None:
        self._update_priors(prior)
        priorities = {candidate: candidate.prior_probability for candidate in self.candidates}
        self._verify_candidates(priorities, _INITIAL_BUDGET, _INITIAL_STOP_RATIO)

    def add_remaining_patterns(self) -> None:
        """Add the less likely patterns, whose features are too expensive to compute every time."""
        self._extractor.add_static_features(self._add_proposals(self._pattern_proposals))

    def expand_candidates(self, prior: Ranker, correctors: Correctors | None) -> None:
        self.add_remaining_patterns()
        self._update_priors(prior)
        corrector_probabilities = self._run_correctors(correctors) if correctors else {}
        priorities = {
            candidate: candidate.prior_probability
            + corrector_probabilities.get(candidate, 0)
            + _RULE_PRIORITY_BONUS * candidate.is_structural
            for candidate in self.candidates
        }
        self._verify_candidates(priorities, _EXPANSION_BUDGET, _EXPANSION_STOP_RATIO)

    def _verify_decisive_candidates(self) -> list[Candidate]:
        """These bypass the ranker, which was not trained on their rules."""
        ambiguous = []
        for candidate in self.candidates:
            if DECISIVE in candidate.flags and not self._compiler.is_out_of_time:
                self._compile_candidate(candidate)
                if candidate.resolves_error:
                    if AMBIGUOUS not in candidate.flags:
                        return [candidate]
                    ambiguous.append(candidate)
        return ambiguous

    def _update_priors(self, prior: Ranker) -> None:
        candidates = self.candidates
        probabilities = prior([candidate.features for candidate in candidates])
        for candidate, probability in zip(candidates, probabilities, strict=True):
            candidate.prior_probability = probability

    def _run_correctors(self, correctors: Correctors) -> dict[Candidate, float]:
        """Add the correctors' proposals, and return their probability for each candidate."""
        self.used_correctors = True
        self._compiler.spent_cost += _CORRECTOR_COST
        window = EncodedWindow(correctors, self.snapshot, self.errors[0])
        viable = [c for c in self.candidates if c.is_progress or c.diagnostics is None]
        viable.sort(key=lambda candidate: (not candidate.is_progress, -candidate.prior_probability))
        added = self._add_proposals(window.generate_proposals(_BEAM_WIDTH))
        self._extractor.add_static_features(added)
        candidates = viable[:_MAX_RESCORED_CANDIDATES] + added
        for direction, scores in window.score_changes([c.hunks for c in candidates]).items():
            for candidate, score in zip(candidates, scores.tolist(), strict=True):
                if not math.isnan(score):
                    candidate.corrector_scores[direction] = score
        return {
            candidate: math.exp(fmean(candidate.corrector_scores.values()))
            for candidate in candidates
            if candidate.corrector_scores
        }

    def _add_proposals(self, proposals: Iterable[Proposal]) -> list[Candidate]:
        """Merge proposals that make the same change, and return the new candidates."""
        added = []
        for proposal in proposals:
            is_generic = GENERIC in proposal.flags
            if not proposal.edits or not are_disjoint(proposal.edits):
                continue
            hunks = compute_hunks(self.snapshot, proposal.edits)
            # Only name similarity can tell which function an unresolved call was meant to name.
            if is_generic and (not hunks or self.errors[0].category == UNLINKED):
                continue
            if not hunks:  # A rule may change only whitespace, such as tabs among spaces.
                token_index = self.snapshot.get_token_index(proposal.edits[0].start)
                hunks = (Hunk(token_index, token_index, (), ()),)
            existing = self._candidate_by_hunks.get(hunks)
            if existing and self._have_same_indentation(existing.proposal, proposal):
                self._merge_proposal(existing, proposal)
            elif not is_generic or preserves_code(self.snapshot, hunks):
                # Two indentation widths can give equal hunks, so a second key is made unique.
                key = (
                    (*hunks, Hunk(len(self._candidate_by_hunks), 0, (), ())) if existing else hunks
                )
                candidate = self._candidate_by_hunks[key] = Candidate(proposal, hunks)
                self._merge_proposal(candidate, proposal)
                added.append(candidate)
        return added

    def _have_same_indentation(self, first: Proposal, second: Proposal) -> bool:
        if not self.snapshot.language.has_significant_indentation or first.edits == second.edits:
            return True
        text, edit = self.snapshot.text, second.edits[0]
        is_reindent = not (edit.text + text[edit.start : edit.end]).strip()
        return not is_reindent or apply_edits(text, first.edits) == apply_edits(text, second.edits)

    def _merge_proposal(self, candidate: Candidate, proposal: Proposal) -> None:
        if proposal.rule == CORRECTOR_RULE_ID:
            return
        tag, tags = f"rule {proposal.rule}", candidate.features.tags
        if tag not in tags:
            tags += tag, f"{tag} {proposal.variant}.", f"{tag} for {self.errors[0].template}"
        candidate.features.values |= proposal.ranker_features
        candidate.flags |= proposal.flags
        candidate.is_structural |= GENERIC not in proposal.flags

    def _verify_candidates(
        self, priorities: Mapping[Candidate, float], budget: float, stop_ratio: float
    ) -> None:
        """Compile candidates in order of priority, within `budget` or at least two checks.

        Stop early once the total priority of the untried candidates is below `stop_ratio` times
        that of the candidates that resolve the error.
        """
        compiler = self._compiler
        max_cost = compiler.spent_cost + max(budget, 2 * compiler.estimate_cost(self.snapshot.text))
        min_cost = compiler.spent_cost + _MIN_STAGE_COST
        queue = sorted(
            (c for c in priorities if c.diagnostics is None), key=lambda c: -priorities[c]
        )
        untried_total = sum(priorities[candidate] for candidate in queue)
        resolved_total = sum(priorities[c] for c in self.verified_candidates if c.resolves_error)
        for candidate in queue:
            is_rest_negligible = untried_total < stop_ratio * resolved_total
            cost_limit = min_cost if is_rest_negligible else max_cost
            if compiler.spent_cost >= cost_limit or compiler.is_out_of_time:
                break
            self._compile_candidate(candidate)
            untried_total -= priorities[candidate]
            resolved_total += priorities[candidate] * candidate.resolves_error

    def _compile_candidate(self, candidate: Candidate) -> None:
        text, edits = self.snapshot.text, candidate.proposal.edits
        candidate.diagnostics = self._compiler(apply_edits(text, edits))
        remaining = candidate.pending_errors = get_pending_errors(candidate.diagnostics)
        candidate.is_progress = is_progress(text, self.errors, edits, remaining) and (
            candidate.is_structural or not self._only_hides_error(candidate)
        )
        if candidate.is_progress:
            candidate.resolves_error = resolves_error(self.snapshot, self.errors, candidate)

    def _only_hides_error(self, candidate: Candidate) -> bool:
        return leaves_no_op_statement(self.snapshot, candidate) or (
            self.snapshot.language.is_statically_typed
            and breaks_parsed_line(self.snapshot, self.errors, candidate)
        )
