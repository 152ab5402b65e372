"""Reads the training files of a data directory. Evaluation files (`*-dev`) are never opened.

It has one subdirectory for each language, with gzipped JSON Lines: `*-train.jsonl.gz` for
broken programs (`source`, and `target` where the fix is known) and `valid-*.jsonl.gz`. In
`pseudocode`, a record has a `problem` and `lines`, each with `indent`, `text` and `code`.
"""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from unstuck.text.normalization import NormalizedText

FOLD_COUNT = 3


class RepairPair(NamedTuple):
    source: str
    target: str
    group: str

    @property
    def fold(self) -> int:
        """The cross-validation fold. All of one student's pairs for one task share it."""
        return zlib.crc32(self.group.encode()) % FOLD_COUNT


class PseudocodeProgram(NamedTuple):
    problem: str
    text: str
    code: list[str]
    """The C++ of each line of the text."""


def _read_records(directory: Path, pattern: str) -> Iterator[dict[str, Any]]:
    for path in sorted(directory.glob(pattern)):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def _normalize_text(text: str) -> str:
    return NormalizedText(text).text.rstrip() + "\n"


def load_pairs(data: Path, language: str) -> list[RepairPair]:
    return [
        RepairPair(
            _normalize_text(record["source"]),
            _normalize_text(record["target"]),
            record.get("group", record["id"]),
        )
        for record in _read_records(data / language, "*-train.jsonl.gz")
        if "target" in record
    ]


def load_unpaired_programs(data: Path, language: str) -> list[str]:
    """Return the broken programs whose fix is not known."""
    records = _read_records(data / language, "*-train.jsonl.gz")
    return [_normalize_text(record["source"]) for record in records if "target" not in record]


def load_valid_programs(data: Path, language: str, pattern: str = "valid-*.jsonl.gz") -> list[str]:
    return [_normalize_text(record["source"]) for record in _read_records(data / language, pattern)]


def load_pseudocode(data: Path) -> list[PseudocodeProgram]:
    return list(
        map(parse_pseudocode_record, _read_records(data / "pseudocode", "*-train.jsonl.gz"))
    )


def parse_pseudocode_record(record: dict[str, Any]) -> PseudocodeProgram:
    """A line without pseudocode is represented by its C++."""
    lines = record["lines"]
    text = "".join(f"{'    ' * line['indent']}{line['text'] or line['code']}\n" for line in lines)
    return PseudocodeProgram(record["problem"], text, [line["code"] for line in lines])
