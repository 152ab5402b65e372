"""Counts the warnings on valid programs, and prints a seeded sample of them for reading.

Each set is split in two at random. Lints are tuned on one half and measured on the other.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from sampling import MAX_LINE_LENGTH, print_sample, read_shuffled_sources

from unstuck import languages
from unstuck.diagnostics.diagnostic import get_errors
from unstuck.languages.project import Project
from unstuck.syntax.snapshot import Snapshot


def read_half(path: Path, half: int) -> list[str]:
    return [text for text in read_shuffled_sources(path, 0)[half::2] if "\0" not in text]


def describe_warning(snapshot: Snapshot, offset: int, message: str, context: int) -> str:
    index = snapshot.lines.get_line_index(offset)
    lines = snapshot.text.split("\n")
    indices = range(max(index - context, 0), min(index + context + 1, len(lines)))
    rows = (f"  {' >'[i == index]} {lines[i][:MAX_LINE_LENGTH]}" for i in indices)
    return "\n".join([message, *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds LANGUAGE/valid-*.jsonl.gz")
    parser.add_argument("--languages", nargs="+", default=["c", "cpp"])
    parser.add_argument("--half", type=int, choices=(0, 1), default=1)
    parser.add_argument("--limit", type=int, help="programs from each set")
    parser.add_argument("--size", type=int, default=50, help="warnings in the sample")
    parser.add_argument("--context", type=int, default=3, help="lines around each warning")
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()
    descriptions: list[str] = []
    code_counts: Counter[str] = Counter()
    for name in options.languages:
        language = languages.load_language(name)
        for path in sorted(options.data.glob(f"{name}/valid-*.jsonl.gz")):
            valid_count, warned_count, lint_seconds = 0, 0, 0.0
            for text in read_half(path, options.half)[: options.limit]:
                snapshot, checked = Snapshot(language, text), language.check_source(text, Project())
                if get_errors(checked):
                    continue
                start_time = time.process_time()
                linted = language.lint_source(snapshot, Project(), checked).diagnostics
                lint_seconds += time.process_time() - start_time
                warnings = [d for d in linted if d.severity != "remark" and d not in checked]
                valid_count, warned_count = valid_count + 1, warned_count + bool(warnings)
                code_counts.update(warning.code.value for warning in warnings)
                descriptions += [
                    describe_warning(snapshot, warning.start, warning.message, options.context)
                    for warning in warnings
                ]
            print(
                f"{name}/{path.name}: {warned_count} of {valid_count} valid programs warned, "
                f"{1000 * lint_seconds / max(valid_count, 1):.1f} ms for each lint"
            )
    print(f"{len(descriptions)} warnings: {dict(code_counts.most_common())}")
    print_sample(descriptions, options.size, options.seed)


if __name__ == "__main__":
    main()
