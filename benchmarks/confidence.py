"""Measures the confidence constants of `repair/confidence_limits.py`.

    python benchmarks/confidence.py DATA/python/codebench-syntax-dev.jsonl.gz

Groups the best fix for each program's first error by its confidence, and by the constant that
applies to it, and prints how often the author made the same change. The author may have made
other changes too.
"""

import argparse
import gzip
import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path

from unstuck import languages
from unstuck.languages.project import Project
from unstuck.ml.inference import MODELS_DIRECTORY
from unstuck.repair.confidence_limits import apply_confidence_limits
from unstuck.repair.models import RepairModels
from unstuck.repair.risks import find_risk
from unstuck.repair.selector import CandidateSelector
from unstuck.repair.semantic_ranking import demote_flawed_candidates
from unstuck.repair.verification import BudgetedCompiler, get_pending_errors
from unstuck.rules.proposal import DECISIVE
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import compute_hunks_to_target
from unstuck.text.edits import apply_edits
from unstuck.text.normalization import NormalizedText

_BAND_STARTS = (0, 0.3, 0.5, 0.7, 0.9)


@cache
def load_models(name: str) -> RepairModels:
    return RepairModels.load(languages.load_language(name), MODELS_DIRECTORY / name)


def score_pair(record: dict[str, str]) -> Iterator[tuple[str, bool]]:
    """Yield each group of the best fix, and whether the author made it."""
    language = languages.load_language(record["language"])
    models, compiler = load_models(language.model_name), BudgetedCompiler(language, Project())
    snapshot = Snapshot(language, NormalizedText(record["source"]).text)
    if not (errors := get_pending_errors(compiler(snapshot.text))):
        return
    classes = models.classifier.predict(snapshot, errors)
    ranked = CandidateSelector(
        snapshot, errors, models.patterns, classes, compiler
    ).rank_candidates(models)
    ranked = demote_flawed_candidates(snapshot, ranked, compiler)
    if not (scored := apply_confidence_limits(snapshot, errors[0], ranked)):
        return
    (best, confidence), target = scored[0], NormalizedText(record["target"]).text
    fixed = apply_edits(snapshot.text, best.proposal.edits)
    is_same_program = language.normalize_program(fixed) == language.normalize_program(target)
    agrees = is_same_program or set(best.hunks) <= set(compute_hunks_to_target(snapshot, target))
    yield f"confidence from {max(start for start in _BAND_STARTS if start <= confidence)}", agrees
    if risk := find_risk(snapshot, best):
        yield f"risk: {risk}", agrees
    elif DECISIVE in best.flags:
        yield "decisive rule", agrees


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    groups: dict[str, list[bool]] = defaultdict(list)
    with gzip.open(parser.parse_args().data, "rt", encoding="utf-8") as file:
        for group, agrees in chain.from_iterable(map(score_pair, map(json.loads, file))):
            groups[group].append(agrees)
    for group, outcomes in sorted(groups.items()):
        print(f"{group}: {sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.0%})")


if __name__ == "__main__":
    main()
