"""Prints a seeded sample of the fixes that are listed for faulty programs, for labelling.

The population is every repair and every quick fix, at any rank, counted once if they are equal.
Ranks and confidences are omitted, so that they cannot influence a label.
"""

import argparse
from collections.abc import Iterator
from contextlib import suppress
from difflib import unified_diff
from pathlib import Path

from sampling import MAX_LINE_LENGTH, print_sample, read_shuffled_sources

from unstuck.analysis.analyzer import Analyzer
from unstuck.analysis.report import AnalysisError, Report, Request
from unstuck.text.edits import apply_edits


def describe_fixes(text: str, report: Report, context: int) -> Iterator[str]:
    fixes = [*report.repairs, *report.warning_repairs]
    fixes += [fix for diagnostic in report.diagnostics for fix in diagnostic.fixes]
    for fixed, title in {apply_edits(text, fix.edits): fix.title for fix in fixes}.items():
        _, _, *diff = unified_diff(text.split("\n"), fixed.split("\n"), n=context, lineterm="")
        yield "\n".join([title, *(f"  {line[:MAX_LINE_LENGTH]}" for line in diff)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds LANGUAGE/*-dev.jsonl.gz")
    parser.add_argument("--languages", nargs="+", default=["c", "cpp", "python"])
    parser.add_argument("--limit", type=int, default=50, help="programs from each set")
    parser.add_argument("--size", type=int, default=200, help="fixes in the sample")
    parser.add_argument("--context", type=int, default=1, help="lines around each change")
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()
    analyzer = Analyzer()
    descriptions: list[str] = []
    for language in options.languages:
        for path in sorted(options.data.glob(f"{language}/*-dev.jsonl.gz")):
            if "valid" in path.name:
                continue
            for text in read_shuffled_sources(path, options.seed)[: options.limit]:
                with suppress(AnalysisError, MemoryError):  # A refused file has no fixes.
                    report = analyzer.analyze(Request(text, language))
                    descriptions += describe_fixes(text, report, options.context)
    print(f"{len(descriptions)} listed fixes")
    print_sample(descriptions, options.size, options.seed)


if __name__ == "__main__":
    main()
