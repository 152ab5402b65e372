"""Seeded sampling for the benchmarks whose output is read and labelled."""

import gzip
import json
import random
from collections.abc import Sequence
from pathlib import Path

from unstuck.text.normalization import NormalizedText

MAX_LINE_LENGTH = 160


def read_shuffled_sources(path: Path, seed: int) -> list[str]:
    with gzip.open(path) as lines:
        texts = [NormalizedText(json.loads(line)["source"]).text for line in lines]
    random.Random(seed).shuffle(texts)
    return texts


def print_sample(descriptions: Sequence[str], size: int, seed: int) -> None:
    sample = random.Random(seed).sample(descriptions, min(size, len(descriptions)))
    for number, description in enumerate(sample, 1):
        print(f"{number}. {description}")
