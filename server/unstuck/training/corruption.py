"""Corrupts valid programs, at random or with a trained corruptor."""

import random
import string
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import torch

from unstuck.languages.language import Language
from unstuck.repair.window import TokenWindow
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import compute_hunks_to_target
from unstuck.syntax.token_edits import TokenChange, apply_token_changes
from unstuck.syntax.tokens import LINE_BREAKS, NAME, PUNCTUATION
from unstuck.text.edits import apply_edits
from unstuck.training.seq2seq import (
    TrainingExample,
    create_repair_example,
    get_first_error,
    pad_windows,
)
from unstuck.training.transformer import Transformer

Corruptor = Callable[[Sequence[Snapshot], random.Random], Sequence[str]]
"""Returns the new text of each program."""

_BATCH_PROGRAM_COUNT, _ATTEMPTS_PER_PROGRAM = 48, 4
_MIN_PROGRAM_TOKENS = 5
_REINDENT_PROBABILITY, _LITERAL_SYMBOL_PROBABILITY, _MISSPELLING_PROBABILITY = 0.7, 0.3, 0.6
_DELETION_THRESHOLD, _INSERTION_THRESHOLD = 0.5, 0.72
"""Cumulative probabilities. The remainder is that of a replacement."""


def misspell_word(word: str, rng: random.Random) -> str:
    index = rng.randrange(len(word))
    prefix, suffix, letter = word[:index], word[index + 1 :], rng.choice(string.ascii_lowercase)
    swapped = prefix + suffix[:1] + word[index] + suffix[1:]
    typos = [
        prefix + suffix,
        prefix + letter + suffix,
        word[: index + 1] + letter + suffix,
        swapped,
        word.title(),
    ]
    return rng.choice([typo for typo in typos if typo.isidentifier() and typo != word] or [letter])


def _create_random_change(snapshot: Snapshot, rng: random.Random) -> TokenChange:
    """Delete, insert or replace one token."""
    tokens = snapshot.tokens
    # Learners omit and mistype punctuation more often than words.
    index, other = (
        max(
            rng.choices(range(1, len(tokens) - 1), k=2), key=lambda n: tokens[n].kind == PUNCTUATION
        )
        for _ in range(2)
    )
    token = tokens[index]
    if token.kind in LINE_BREAKS:
        reindents = (
            snapshot.language.has_significant_indentation and rng.random() < _REINDENT_PROBABILITY
        )
        return index, index + reindents, [rng.choice(LINE_BREAKS if reindents else ";,:)}")]
    new = (
        rng.choice(snapshot.language.literal_symbols)
        if rng.random() < _LITERAL_SYMBOL_PROBABILITY
        else tokens[other].text
    )
    new = ";" if new in LINE_BREAKS else new
    sample = rng.random()
    if sample < _DELETION_THRESHOLD:
        return index, index + 1, []
    if sample < _INSERTION_THRESHOLD:
        return index, index, [new]
    return index, index + 1, [misspell_word(token.text, rng) if token.kind == NAME else new]


def _apply_changes(snapshot: Snapshot, changes: Sequence[TokenChange] | None) -> str:
    edits = apply_token_changes(snapshot, changes) if changes else None
    return apply_edits(snapshot.text, edits or ())


def corrupt_randomly(snapshots: Sequence[Snapshot], rng: random.Random) -> list[str]:
    return [_apply_changes(valid, [_create_random_change(valid, rng)]) for valid in snapshots]


def corrupt_with_model(
    model: Transformer, snapshots: Sequence[Snapshot], rng: random.Random
) -> list[str]:
    windows = [TokenWindow(snapshot, rng.randrange(len(snapshot.tokens))) for snapshot in snapshots]
    generator = torch.Generator().manual_seed(rng.getrandbits(32))
    scripts = model.sample_scripts(pad_windows([window.features for window in windows]), generator)
    return [
        _apply_changes(valid, window.decode_script(script, partial(_sample_text, valid, rng)))
        for valid, window, script in zip(snapshots, windows, scripts, strict=True)
    ]


def _sample_text(snapshot: Snapshot, rng: random.Random, symbol: str, index: int) -> str | None:
    token = snapshot.tokens[index]
    if symbol == "NUMBER":
        return str(rng.randint(2, 20))
    if symbol in (UNDECLARED_SYMBOL, "FIELD"):
        misspells = token.kind == NAME and rng.random() < _MISSPELLING_PROBABILITY
        return misspell_word(token.text, rng) if misspells else rng.choice(string.ascii_lowercase)
    names = [d.name for d in snapshot.get_visible_declarations(token.start) if d.symbol == symbol]
    return rng.choice(names) if names else None


def generate_training_examples(
    language: Language,
    programs: Sequence[str],
    corruptor: Corruptor,
    max_attempts: int,
    rng: random.Random,
) -> Iterator[TrainingExample]:
    """Yield an example that undoes each change of `corruptor` that the compiler rejects."""
    for _ in range(0, max_attempts, _BATCH_PROGRAM_COUNT * _ATTEMPTS_PER_PROGRAM):
        batch = [Snapshot(language, text) for text in rng.choices(programs, k=_BATCH_PROGRAM_COUNT)]
        batch = [
            valid
            for valid in batch
            if len(valid.tokens) >= _MIN_PROGRAM_TOKENS and not get_first_error(valid)
        ]
        snapshots = batch * _ATTEMPTS_PER_PROGRAM
        seen = set()
        for valid, text in zip(snapshots, corruptor(snapshots, rng) if batch else (), strict=True):
            if text == valid.text or text in seen:
                continue
            seen.add(text)
            broken = Snapshot(language, text, valid)
            if len(broken.tokens) > 2 and (error := get_first_error(broken)):
                hunks = compute_hunks_to_target(broken, valid.text)
                if example := create_repair_example(broken, error, hunks):
                    yield example
