"""Measures the confidences of C++ fixes on valid programs with one seeded mistake each.

    python benchmarks/cpp_confidence.py DATA [--sample N] [--misses]

Prints how often the first repair restores the original program: for each confidence band, each
kind of mistake, and each decisive rule. Another fix may be as good, so these are lower bounds.
"""

import argparse
import difflib
from collections import defaultdict
from itertools import islice
from pathlib import Path

from unstuck.languages import load_language
from unstuck.languages.project import Project
from unstuck.ml.inference import MODELS_DIRECTORY
from unstuck.repair.models import RepairModels
from unstuck.repair.paths import RepairPath
from unstuck.repair.search import RepairSearch
from unstuck.repair.verification import BudgetedCompiler, get_pending_errors
from unstuck.rules.proposal import DECISIVE
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import LINE_BREAKS
from unstuck.text.edits import apply_edits
from unstuck.training.corpus import load_valid_programs
from unstuck.training.cpp_mistakes import Mistake, generate_mistakes

CPP = load_language("cpp")
BAND_LIMITS = (0.9, 0.7, 0.5, 0.3, 0.1, 0.0)


def find_repair(source: str, models: RepairModels) -> RepairPath | None:
    compiler = BudgetedCompiler(CPP, Project(original_text=source))
    errors = get_pending_errors(compiler(source))
    _, repairs, _ = RepairSearch(Snapshot(CPP, source), models, compiler).run(errors)
    return next(iter(repairs), None)


def normalize_program(text: str) -> list[str]:
    """Return the tokens of `text` without its `#include` lines, whose order does not matter."""
    lines = (line for line in text.splitlines() if not line.lstrip("# \t").startswith("include"))
    tokens = CPP.lexer.tokenize("\n".join(lines))
    return [token.text for token in tokens if token.kind not in LINE_BREAKS]


def list_groups(mistake: Mistake, repair: RepairPath | None) -> list[str]:
    groups = ["all", f"mistake: {mistake.kind}"]
    if not repair:
        return [*groups, "no repair"]
    limit = next(limit for limit in BAND_LIMITS if repair.probability >= limit)
    candidate = repair.steps[0].scored_candidate.candidate
    if DECISIVE not in candidate.flags:
        return [*groups, f"confidence from {limit}", f"ranker from {limit}"]
    return [*groups, f"confidence from {limit}", f"decisive rule: {candidate.proposal.rule}"]


def format_changes(before: str, after: str) -> str:
    lines = difflib.ndiff(before.splitlines(), after.splitlines())
    return " ".join(" ".join(line.split()) for line in lines if line[0] in "+-")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sample", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print each program not restored")
    options = parser.parse_args()
    models = RepairModels.load(CPP, MODELS_DIRECTORY / CPP.model_name)
    mistakes = generate_mistakes(load_valid_programs(options.data, "cpp"), options.seed)
    outcomes_by_group: dict[str, list[bool]] = defaultdict(list)
    for mistake in islice(mistakes, options.sample):
        repair = find_repair(mistake.source, models)
        fixed = apply_edits(mistake.source, repair.edits if repair else ())
        is_restored = normalize_program(fixed) == normalize_program(mistake.target)
        groups = list_groups(mistake, repair)
        for group in groups:
            outcomes_by_group[group].append(is_restored and bool(repair))
        if options.misses and not (is_restored and repair):
            changes = (format_changes(text, fixed) for text in (mistake.source, mistake.target))
            print(*groups[1:], *changes, sep=" | ", flush=True)
    for group, outcomes in sorted(outcomes_by_group.items()):
        print(f"{group}: {sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.0%})")


if __name__ == "__main__":
    main()
