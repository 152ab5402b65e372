"""Trains the forward and backward correctors, and their corruptor, by back-translation.

Round 0 learns to undo random changes. In each later round, the correctors repair real broken
programs, verified by the compiler; the corruptor learns realistic errors from those repairs and the
real pairs; and the correctors learn to undo its changes to valid programs, and those of
`MistakeInjector`, which makes beginners' conceptual mistakes.

Only a copy of each round's correctors is fine-tuned on the real pairs. The last round can
therefore also export correctors that never saw one fold, which give the ranker unbiased training
scores.
"""

import argparse
import copy
import logging
import random
import shutil
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from unstuck import languages
from unstuck.languages.project import Project
from unstuck.repair.candidate_filters import preserves_code
from unstuck.repair.correctors import DIRECTIONS, Correctors, EncodedWindow
from unstuck.repair.verification import get_pending_errors, is_progress
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import compute_hunks, compute_hunks_to_target
from unstuck.text.edits import apply_edits
from unstuck.training import command, corpus, corruption
from unstuck.training.mistakes import MistakeInjector
from unstuck.training.seq2seq import (
    TrainingExample,
    create_corruption_example,
    create_repair_example,
    get_first_error,
    remove_layout_changes,
    train_transformer,
)
from unstuck.training.transformer import Transformer
from unstuck.training.valid_programs import load_short_programs

log = logging.getLogger(__name__)
TextPair = tuple[str, str]
_BEAM_WIDTH = 5
_MAX_ATTEMPTS_PER_EXAMPLE = 10
"""Bounds the time that a poor corruptor can take."""
_REAL_PAIR_REPEATS = 3
_INITIAL_LEARNING_RATE, _ROUND_LEARNING_RATE, _FINE_TUNING_LEARNING_RATE = 2e-3, 1.5e-3, 8e-4


def repair_with_correctors(
    correctors: Correctors, snapshot: Snapshot, max_steps: int = 5
) -> list[TextPair]:
    """Return the texts before and after each step, or nothing if the result does not compile."""
    language = languages.load_language(snapshot.language.name)
    errors = get_pending_errors(language.check_source(snapshot.text, Project()))
    steps: list[TextPair] = []
    while errors and len(steps) < max_steps:
        window = EncodedWindow(correctors, snapshot, errors[0])
        proposals = list(window.generate_proposals(beam_width=_BEAM_WIDTH))
        changes = [compute_hunks(snapshot, proposal.edits) for proposal in proposals]
        agreement = np.nan_to_num(sum(window.score_changes(changes).values()), nan=-np.inf)
        for index in np.argsort(-agreement):
            edits = proposals[index].edits
            if preserves_code(snapshot, changes[index]):
                text = apply_edits(snapshot.text, edits)
                remaining = get_pending_errors(language.check_source(text, Project()))
                if is_progress(snapshot.text, errors, edits, remaining):
                    steps.append((snapshot.text, text))
                    snapshot, errors = Snapshot(language, text, snapshot), remaining
                    break
        else:
            break
    return [] if errors else steps


class CorrectorTrainer:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.work_directory: Path = options.work
        self.language = languages.load_language(options.language)
        self.valid_programs = load_short_programs(options.data, options.language)
        self.broken_programs = corpus.load_unpaired_programs(options.data, options.language)
        self.real_examples: list[tuple[corpus.RepairPair, TrainingExample]] = []
        for pair in corpus.load_pairs(options.data, options.language):
            source = Snapshot(self.language, pair.source)
            minimal_pair = pair._replace(target=remove_layout_changes(source, pair.target))
            self.valid_programs.append(pair.target)
            if example := self.create_example((minimal_pair.source, minimal_pair.target)):
                self.real_examples.append((minimal_pair, example))
            else:  # The author rewrote it, so it is used as a program without a known fix.
                self.broken_programs.append(pair.source)
        log.info(
            "%d pairs, %d broken, %d valid",
            len(self.real_examples),
            len(self.broken_programs),
            len(self.valid_programs),
        )

    def create_example(self, step: TextPair) -> TrainingExample | None:
        broken = Snapshot(self.language, step[0])
        error = get_first_error(broken)
        return (
            create_repair_example(broken, error, compute_hunks_to_target(broken, step[1]))
            if error
            else None
        )

    def create_rng(self, purpose: str) -> random.Random:
        return random.Random(f"{self.options.seed} {purpose}")

    def generate_examples(
        self, name: str, corruptor: corruption.Corruptor, valid: list[str]
    ) -> list[TrainingExample]:
        max_attempts = _MAX_ATTEMPTS_PER_EXAMPLE * self.options.example_count
        synthetic = corruption.generate_training_examples(
            self.language, valid, corruptor, max_attempts, self.create_rng(name)
        )
        return command.get_cached_result(
            self.work_directory / f"{name}.pickle",
            lambda: list(islice(synthetic, self.options.example_count)),
        )

    def generate_mistake_examples(self, name: str) -> list[TrainingExample]:
        pairs = (pair for pair, _ in self.real_examples)
        injector = MistakeInjector(self.language.name, pairs, self.create_rng(f"{name} injector"))
        return self.generate_examples(
            name,
            lambda snapshots, _: [injector.inject_mistake(valid.text) for valid in snapshots],
            self.valid_programs,
        )

    def train_model(
        self,
        name: str,
        initial_model: Transformer,
        examples: Sequence[TrainingExample],
        count: int,
        learning_rate: float,
    ) -> Transformer:
        def compute() -> Transformer:
            model = copy.deepcopy(initial_model)
            train_transformer(
                model, examples, count, learning_rate, self.create_rng(name).getrandbits(32)
            )
            return model

        return command.get_cached_result(self.work_directory / f"{name}.pickle", compute)

    def fine_tune(
        self,
        name: str,
        base: Transformer,
        synthetic: list[TrainingExample],
        held_out_fold: int = -1,
    ) -> Path:
        """Export a copy of `base` fine-tuned on real and some synthetic examples."""
        real_examples = [
            example for pair, example in self.real_examples if pair.fold != held_out_fold
        ] * _REAL_PAIR_REPEATS
        mixed = real_examples + self.create_rng(name).choices(synthetic, k=len(real_examples) // 3)
        self.train_model(name, base, mixed, len(mixed), _FINE_TUNING_LEARNING_RATE).export(
            self.work_directory / name
        )
        return self.work_directory / name

    def repair_programs(self, name: str, directory: Path) -> list[list[TextPair]]:
        def compute() -> list[list[TextPair]]:
            correctors = Correctors(directory)
            programs = self.create_rng(name).sample(
                self.broken_programs, min(len(self.broken_programs), self.options.repair_count)
            )
            chains = [
                repair_with_correctors(correctors, Snapshot(self.language, text))
                for text in programs
            ]
            log.info("repaired %d of %d", sum(map(bool, chains)), len(chains))
            return [chain for chain in chains if chain]

        return command.get_cached_result(self.work_directory / f"{name}.pickle", compute)

    def train_corruptor(
        self, name: str, base: Transformer, steps: list[TextPair]
    ) -> corruption.Corruptor:
        rng = self.create_rng(name)
        pairs = [
            *steps,
            *[(pair.source, pair.target) for pair, _ in self.real_examples] * _REAL_PAIR_REPEATS,
        ]
        examples = [
            example
            for source, target in pairs
            if (example := create_corruption_example(Snapshot(self.language, source), target, rng))
        ]
        initial_model = Transformer(DIRECTIONS[:1])
        initial_model.load_state_dict(base.state_dict(), strict=False)
        return partial(
            corruption.corrupt_with_model,
            self.train_model(
                name, initial_model, examples, len(examples) * 3 // 2, _ROUND_LEARNING_RATE
            ),
        )

    def run(self) -> None:
        example_count = self.options.example_count
        random_examples = synthetic = self.generate_examples(
            "random", corruption.corrupt_randomly, self.valid_programs
        )
        base = self.train_model(
            "base-0",
            Transformer(DIRECTIONS),
            synthetic,
            example_count * 3 // 2,
            _INITIAL_LEARNING_RATE,
        )
        base.export(self.work_directory / "random-only")
        directory = self.fine_tune("round-0", base, synthetic)
        chains: list[list[TextPair]] = []
        learned: list[TrainingExample] = []
        for round_number in range(1, self.options.rounds + 1):
            chains += self.repair_programs(f"mended-{round_number}", directory)
            steps = [step for chain in chains for step in chain]
            corruptor = self.train_corruptor(f"corruptor-{round_number}", base, steps)
            valid = self.valid_programs + [chain[-1][1] for chain in chains]
            learned += self.generate_examples(f"corrupted-{round_number}", corruptor, valid)
            learned += self.generate_mistake_examples(f"mistakes-{round_number}")
            self_labeled = [example for step in steps if (example := self.create_example(step))]
            synthetic = (
                learned
                + self_labeled
                + self.create_rng(f"mix {round_number}").sample(random_examples, example_count // 2)
            )
            base = self.train_model(
                f"base-{round_number}",
                base,
                synthetic,
                example_count * 5 // 2,
                _ROUND_LEARNING_RATE,
            )
            directory = self.fine_tune(f"round-{round_number}", base, synthetic)
        shutil.copytree(directory, self.options.out, dirs_exist_ok=True)
        for fold in range(corpus.FOLD_COUNT):
            held_out = self.fine_tune(
                f"round-{self.options.rounds}-without-{fold}", base, synthetic, fold
            )
            shutil.copytree(held_out, self.work_directory / f"without-{fold}", dirs_exist_ok=True)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = command.create_argument_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument(
        "--lessons",
        dest="example_count",
        type=int,
        default=50_000,
        help="programs to corrupt per round",
    )
    parser.add_argument(
        "--mend", dest="repair_count", type=int, default=2000, help="programs to repair per round"
    )
    options = parser.parse_args(arguments)
    command.initialize_training(options)
    CorrectorTrainer(options).run()


if __name__ == "__main__":
    main()
