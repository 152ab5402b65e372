"""Trains the grader's LSTM and hash layer on valid programs, without marks.

The contrastive loss gives two window samples of the same program similar codes.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unstuck.grading.features.hash_code import (
    HASH_BITS,
    NETWORK_FILE,
    VOCABULARY_FILE,
    WINDOW_SIZE,
    create_windows,
)
from unstuck.grading.parsing.program import parse_program
from unstuck.ml.inference import Array
from unstuck.training import command, corpus
from unstuck.training.export import export_onnx

_EMBEDDING_SIZE, _HIDDEN_SIZE = 24, 64
_BATCH_SIZE, _SAMPLED_WINDOWS = 48, 8
_STEPS_PER_CHECKPOINT = 200
_TEMPERATURE, _SATURATION_WEIGHT = 0.1, 0.3
_LEARNING_RATE, _DECAY_PER_ROUND = 0.01, 0.7
_EVALUATION_BATCHES = 20
_MIN_WORD_COUNT = 5
_MAX_SOURCE_LENGTH = 4000
_HOLDOUT_INTERVAL = 20
"""One program in this many is held out for the accuracy on the model card."""


class WindowHasher(nn.Module):
    def __init__(self, vocabulary_size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size + 1, _EMBEDDING_SIZE)
        self.lstm = nn.LSTM(_EMBEDDING_SIZE, _HIDDEN_SIZE, batch_first=True)
        self.hash_layer = nn.Sequential(
            nn.Linear(_HIDDEN_SIZE, HASH_BITS), nn.BatchNorm1d(HASH_BITS), nn.Tanh()
        )

    def forward(self, windows: Tensor) -> Tensor:
        """Map shape (programs, windows, words) to (programs, bits); each bit is a sign."""
        outputs, _ = self.lstm(self.embedding(windows.reshape(-1, WINDOW_SIZE)))
        code: Tensor = self.hash_layer(outputs.reshape(windows.shape[0], -1, _HIDDEN_SIZE).mean(1))
        return code


def _load_word_sequences(data: Path, max_programs: int, seed: int) -> list[list[list[str]]]:
    """Return the word sequence of each program, grouped by language."""
    texts = {language: corpus.load_valid_programs(data, language) for language in ("c", "python")}
    texts["cpp"] = ["\n".join(program.code) for program in corpus.load_pseudocode(data)]
    sequences = []
    for language, programs in texts.items():
        short = [text for text in dict.fromkeys(programs) if len(text) <= _MAX_SOURCE_LENGTH]
        sample = random.Random(seed).sample(short, min(max_programs, len(short)))
        sequences.append([parse_program(text, language).get_node_words() for text in sample])
    return sequences


def _encode_halves(
    model: WindowHasher, programs: Sequence[Array], rng: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """For a batch of programs, the codes of their even and of their odd windows."""
    batch = [programs[i] for i in rng.permutation(len(programs))[:_BATCH_SIZE].tolist()]
    halves = [program[start::2] for start in (0, 1) for program in batch]
    sampled = [np.resize(rng.permutation(half), (_SAMPLED_WINDOWS, WINDOW_SIZE)) for half in halves]
    first, second = model(torch.from_numpy(np.stack(sampled))).chunk(2)
    return first, second


def _train_round(
    model: WindowHasher,
    languages: Sequence[Sequence[Array]],
    round_index: int,
    seed: int,
    steps: int,
) -> dict[str, Tensor]:
    rng = np.random.default_rng([seed, round_index])
    optimizer = torch.optim.Adam(
        model.parameters(), lr=_LEARNING_RATE * _DECAY_PER_ROUND**round_index
    )
    for step in range(steps):
        # One language per batch, because negatives from another language are trivial.
        first, second = _encode_halves(model.train(), languages[step % len(languages)], rng)
        similarity = functional.normalize(first) @ functional.normalize(second).T / _TEMPERATURE
        targets = torch.arange(len(first))
        loss = functional.cross_entropy(similarity, targets) + functional.cross_entropy(
            similarity.T, targets
        )
        optimizer.zero_grad()
        torch.autograd.backward(loss - _SATURATION_WEIGHT * (first.abs() + second.abs()).mean())
        optimizer.step()
    return dict(model.state_dict())


@torch.no_grad()
def _measure_retrieval_accuracy(model: WindowHasher, programs: Sequence[Array]) -> float:
    """Return how often the nearest code to one half of a program is that of its other half."""
    rng = np.random.default_rng(0)
    codes = (_encode_halves(model.eval(), programs, rng) for _ in range(_EVALUATION_BATCHES))
    hits = [(a.sign() @ b.sign().T).argmax(1) == torch.arange(len(a)) for a, b in codes]
    return float(torch.cat(hits).float().mean())


def train(options: argparse.Namespace) -> WindowHasher:
    command.initialize_training(options)
    sequences = command.get_cached_result(
        options.work / "words.pickle",
        lambda: _load_word_sequences(options.data, options.programs, options.seed),
    )
    word_counts = Counter(word for programs in sequences for words in programs for word in words)
    frequent_words = sorted(word for word, count in word_counts.items() if count >= _MIN_WORD_COUNT)
    vocabulary = {word: index for index, word in enumerate(frequent_words, 1)}
    windowed = [
        [create_windows(w, vocabulary) for w in programs if len(w) >= WINDOW_SIZE]
        for programs in sequences
    ]
    training_set = [
        [p for i, p in enumerate(programs) if i % _HOLDOUT_INTERVAL] for programs in windowed
    ]
    model = WindowHasher(len(vocabulary))
    for index, completed_steps in enumerate(range(0, options.steps, _STEPS_PER_CHECKPOINT)):
        steps = min(_STEPS_PER_CHECKPOINT, options.steps - completed_steps)
        step = partial(_train_round, model, training_set, index, options.seed, steps)
        model.load_state_dict(
            command.get_cached_result(
                options.work / f"steps-{completed_steps + steps}.pickle", step
            )
        )
    for language, programs in zip(("C", "Python", "C++"), windowed, strict=True):
        accuracy = _measure_retrieval_accuracy(model, programs[::_HOLDOUT_INTERVAL])
        command.log.info(
            "%s: %d programs, %.0f%% recognized", language, len(programs), 100 * accuracy
        )
    example = {"windows": torch.zeros(1, 2, WINDOW_SIZE, dtype=torch.int64)}
    export_onnx(model, example, ["code"], options.out / NETWORK_FILE, {"windows": {1: "windows"}})
    (options.out / VOCABULARY_FILE).write_text(json.dumps(vocabulary) + "\n", encoding="utf-8")
    return model


def create_parser() -> argparse.ArgumentParser:
    parser = command.create_argument_parser(__doc__, languages=False)
    parser.add_argument("--programs", type=int, default=3000, help="the maximum per language")
    parser.add_argument("--steps", type=int, default=1200)
    return parser


if __name__ == "__main__":
    train(create_parser().parse_args())
