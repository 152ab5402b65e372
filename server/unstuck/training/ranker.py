"""Trains the edit patterns, the n-gram model and the two rankers.

A ranker must learn how reliable its input models are on unseen programs, so the features of each
fold come from patterns, a classifier and correctors that were trained on the other folds.
"""

import argparse
import logging
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from unstuck import languages
from unstuck.examples.classifier import ClassifierWeights, Predictor
from unstuck.examples.classifier_training import train_classifier
from unstuck.examples.labeled_cases import merge_rare_classes, mine_cases
from unstuck.languages.project import Project
from unstuck.repair.call_statistics import CallStatistics
from unstuck.repair.correctors import Correctors
from unstuck.repair.ngram_model import NgramModel
from unstuck.repair.patterns import (
    EditPatterns,
    format_pattern,
    format_relative_position,
    get_symbol_ids,
)
from unstuck.repair.ranker import Ranker
from unstuck.repair.selector import CandidateSelector
from unstuck.repair.verification import BudgetedCompiler, get_pending_errors
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import compute_hunks_to_target
from unstuck.text.edits import apply_edits
from unstuck.training import command, corpus, ranker_network
from unstuck.training.candidate_labels import CandidateLabeler
from unstuck.training.corpus import RepairPair
from unstuck.training.mistakes import MistakeInjector
from unstuck.training.ranker_network import RankingGroup
from unstuck.training.seq2seq import get_first_error, remove_layout_changes
from unstuck.training.valid_programs import load_short_programs

_SYNTHETIC_WEIGHT = 0.5
_MAX_FOLLOWING_STEPS = 2
_MAX_PATTERN_HUNKS, _MAX_PATTERN_TOKENS = 2, 6
_NO_FOLD = -1
_MISTAKE_COUNTS = (1, 1, 1, 1, 2, 3)
_REAL_TARGET_PROBABILITY = 0.25
_PRIOR_ENSEMBLE_SIZE, _PRIOR_EPOCHS = 1, 6
_RANKER_ENSEMBLE_SIZE, _RANKER_EPOCHS = 6, 5
log = logging.getLogger(__name__)


class WeightedPair(NamedTuple):
    pair: RepairPair
    weight: float


class TokenizedProgram(NamedTuple):
    symbol_ids: list[int]
    texts: list[str]
    fold: int


class FoldModels(NamedTuple):
    patterns: EditPatterns
    classifier: Predictor


class RankerTrainer:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.work_directory: Path = options.work
        self.language = language = languages.load_language(options.language)
        self.pairs = corpus.load_pairs(options.data, options.language)
        self.valid_programs = [
            # Copies of a program in different styles share a group, and so a fold.
            RepairPair(text, text, "".join(filter(str.isalnum, text)))
            for text in load_short_programs(options.data, options.language)
        ]
        self.compiler = BudgetedCompiler(language, Project())
        self.get_fold_models = cache(self._fit_fold_models)
        self.cases = command.get_cached_result(
            self.work_directory / "cases.pickle", self._create_cases
        )

    def _create_cases(self) -> list[WeightedPair]:
        language, rng = self.language, random.Random(self.options.seed)
        cases = []
        for pair in self.pairs:
            source = Snapshot(language, pair.source)
            if get_first_error(source):
                target = remove_layout_changes(source, pair.target)
                cases.append(WeightedPair(pair._replace(target=target), 1))
        total_count = len(cases) + self.options.synthetic_count
        injector = MistakeInjector(language.name, self.pairs, rng)
        while len(cases) < total_count:
            is_real_target = rng.random() < _REAL_TARGET_PROBABILITY
            pair = rng.choice(self.pairs if is_real_target else self.valid_programs)
            broken = pair.target
            for _ in range(rng.choice(_MISTAKE_COUNTS)):
                broken = injector.inject_mistake(broken)
            valid = Snapshot(language, pair.target)
            if get_first_error(Snapshot(language, broken)) and not get_first_error(valid):
                cases.append(WeightedPair(pair._replace(source=broken), _SYNTHETIC_WEIGHT))
        return cases

    def fit_patterns(self, held_out_fold: int) -> EditPatterns:
        changes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        positions: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for (template, pattern, position), fold in command.get_cached_result(
            self.work_directory / "patterns.pickle", self._mine_patterns
        ):
            if fold != held_out_fold:
                changes[template][pattern] += 1
                positions[template][position] += 1
        programs = command.get_cached_result(
            self.work_directory / "programs.pickle", self._tokenize_programs
        )
        training_programs = [program for program in programs if program.fold != held_out_fold]
        ngram_model = NgramModel.fit(program.symbol_ids for program in training_programs)
        call_statistics = CallStatistics.from_programs(
            program.texts for program in training_programs
        )
        return EditPatterns(self.language, changes, positions, ngram_model, call_statistics)

    def _mine_patterns(self) -> list[tuple[tuple[str, str, str], int]]:
        observations = []
        for pair, _ in self.cases:
            snapshot = Snapshot(self.language, pair.source)
            hunks, error = compute_hunks_to_target(snapshot, pair.target), get_first_error(snapshot)
            if error and hunks:
                error_index = snapshot.get_token_index(error.start)
                row = snapshot.get_row_index(
                    min(hunks, key=lambda hunk: abs(hunk.first - error_index)).first
                )
                row_hunks = [hunk for hunk in hunks if snapshot.get_row_index(hunk.first) == row]
                token_count = sum(hunk.stop - hunk.first + len(hunk.texts) for hunk in row_hunks)
                if len(row_hunks) <= _MAX_PATTERN_HUNKS and token_count <= _MAX_PATTERN_TOKENS:
                    position = format_relative_position(snapshot, error_index, row_hunks[0].first)
                    observations.append(
                        ((error.template, format_pattern(snapshot, row_hunks), position), pair.fold)
                    )
        return observations

    def _tokenize_programs(self) -> list[TokenizedProgram]:
        pairs = self.valid_programs + self.pairs
        snapshots = ((Snapshot(self.language, pair.target), pair.fold) for pair in pairs)
        return [
            TokenizedProgram(get_symbol_ids(s).tolist(), s.token_texts, fold)
            for s, fold in snapshots
        ]

    def _fit_fold_models(self, held_out_fold: int) -> FoldModels:
        def fit_classifier() -> ClassifierWeights:
            pairs = (pair[:2] for pair in self.pairs if pair.fold != held_out_fold)
            return train_classifier(
                merge_rare_classes(mine_cases(self.language, pairs)), self.options.seed
            )

        weights = command.get_cached_result(
            self.work_directory / f"classifier-{held_out_fold}.pickle", fit_classifier
        )
        return FoldModels(self.fit_patterns(held_out_fold), weights.predictor)

    def create_selector(self, snapshot: Snapshot, models: FoldModels) -> CandidateSelector:
        errors = get_pending_errors(self.compiler(snapshot.text))
        classes = models.classifier.predict(snapshot, errors)
        return CandidateSelector(snapshot, errors, models.patterns, classes, self.compiler)

    def create_prior_groups(self, fold: int) -> list[RankingGroup]:
        models, groups = self.get_fold_models(fold), []
        for pair, weight in self.cases:
            if pair.fold == fold:
                selector = self.create_selector(Snapshot(self.language, pair.source), models)
                selector.add_remaining_patterns()
                labeler = CandidateLabeler(selector.snapshot, pair.target)
                labels = labeler.label_closest(selector.candidates)
                if any(labels):
                    groups.append(
                        RankingGroup(
                            [c.features for c in selector.candidates], labels, weight, pair.group
                        )
                    )
        return groups

    def create_ranker_groups(self, fold: int, prior: Ranker) -> list[RankingGroup]:
        """Create two groups for each error: before and after the search is expanded."""
        models, groups = self.get_fold_models(fold), []
        correctors = Correctors(self.options.correctors / f"without-{fold}")
        for pair, weight in self.cases:
            snapshot = Snapshot(self.language, pair.source)
            for _ in range(_MAX_FOLLOWING_STEPS + 1 if pair.fold == fold else 0):
                selector = self.create_selector(snapshot, models)
                labeler = CandidateLabeler(snapshot, pair.target)
                labels: list[bool] = []
                for is_expanded in (False, True):
                    if is_expanded:
                        selector.expand_candidates(prior, correctors)
                    else:
                        selector.verify_likely_candidates(prior)
                    if labels := labeler.label_correct(selector.verified_candidates):
                        groups.append(
                            RankingGroup(
                                selector.get_ranking_features(), labels, weight, pair.group
                            )
                        )
                step = selector.verified_candidates[labels.index(True)] if any(labels) else None
                if not step or not step.pending_errors:
                    break
                snapshot = Snapshot(
                    self.language, apply_edits(snapshot.text, step.proposal.edits), snapshot
                )
                weight /= 2
        return groups

    def run(self) -> None:
        folds, seed, out = range(corpus.FOLD_COUNT), self.options.seed, self.options.out
        prior = command.get_cached_result(
            self.work_directory / "prior.pickle",
            lambda: ranker_network.fit_ranker(
                [c for fold in folds for c in self.create_prior_groups(fold)],
                _PRIOR_ENSEMBLE_SIZE,
                _PRIOR_EPOCHS,
                seed,
            ),
        )
        groups = []
        for fold in folds:
            path = self.work_directory / f"groups-{fold}.pickle"
            groups += command.get_cached_result(
                path, partial(self.create_ranker_groups, fold, prior.create_ranker())
            )
        ranker = command.get_cached_result(
            self.work_directory / "ranker.pickle",
            lambda: ranker_network.fit_ranker(groups, _RANKER_ENSEMBLE_SIZE, _RANKER_EPOCHS, seed),
        )
        self.fit_patterns(_NO_FOLD).save(out)
        prior.save(out, "prior")
        ranker.save(out, "ranker")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = command.create_argument_parser(__doc__)
    parser.add_argument("--correctors", type=Path, required=True, help="their `--work` directory")
    parser.add_argument(
        "--made", dest="synthetic_count", type=int, default=2000, help="synthetic cases to add"
    )
    options = parser.parse_args(arguments)
    command.initialize_training(options)
    RankerTrainer(options).run()


if __name__ == "__main__":
    main()
