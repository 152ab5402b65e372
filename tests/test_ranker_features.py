"""The engine emits the features that the shipped rankers were trained on.

A ranker ignores an unknown feature and reads a missing one as zero, so without these tests a
renamed feature would only lower the accuracy.
"""

import json
from collections import defaultdict
from functools import cache
from statistics import fmean

import pytest

from unstuck import languages
from unstuck.examples.bank import load_example_bank
from unstuck.languages.project import Project
from unstuck.ml.inference import MODELS_DIRECTORY
from unstuck.repair.models import RepairModels
from unstuck.repair.patterns import PATTERN_RULE_ID
from unstuck.repair.selector import CandidateSelector
from unstuck.repair.verification import BudgetedCompiler, get_pending_errors
from unstuck.rules.registry import get_rules
from unstuck.syntax.snapshot import Snapshot

pytestmark = [
    pytest.mark.parametrize("language_name", ["c", "python"]),
    pytest.mark.parametrize("model_name", ["prior", "ranker"]),
]

# A schema omits rare tags, so the measured rates are 0.39 to 0.99 by kind, and 0.91 or more for
# rules and messages. A changed format gives a rate near 0.
MIN_MATCH_RATE, MIN_RULE_AND_MESSAGE_MATCH_RATE = 0.3, 0.85
# The C rankers are those of version 0.1.0: retraining lowered exact@1 (see models/c/repair.md).
VALUES_UNKNOWN_IN_C = {
    *("lines changed", "changes error line"),
    *("added name uses", "added name is rare", "removed name uses", "removed name is rare"),
}
TAG_KINDS_UNKNOWN_IN_C = {"change spaced"}

C_WITH_EVERY_WARNING = """\
#include <stdio.h>
int get_count(void) {}
int main(void) {
    int unused, unset, count = 'ab', *pointer = count;
    float *other = pointer;
    static implicit;
    printf("%s", unset);
    count + 1;
    count == 1;
    if (count = pointer == 2);
    if (count)
        count++;
        count++;
    return 0
}
"""
# Programs for the features that neither the example bank nor the rules' fixtures produce.
EXTRA_PROGRAMS = {
    "c": [C_WITH_EVERY_WARNING],
    "python": ["if count is 1\n    pass\n"],
}


def list_erroneous_programs(language):
    bank = load_example_bank(language)
    yield from EXTRA_PROGRAMS[language.name]
    for rule in get_rules(language.name):
        for fixture in rule.fixtures:
            if (fixture.language or rule.languages[0]) == language.name:
                yield fixture.before
    for example in bank.examples:
        yield bank.programs[example.program].replace(example.after, example.before, 1)


@cache
def collect_features(language_name):
    """Return the feature rows that each model receives for the first error of each program."""
    language = languages.load_language(language_name)
    models = RepairModels.load(language, MODELS_DIRECTORY / language_name)
    compiler = BudgetedCompiler(language, Project())
    rows = {"prior": [], "ranker": []}
    for index, text in enumerate(list_erroneous_programs(language)):
        snapshot = Snapshot(language, text)
        if errors := get_pending_errors(compiler(text)):
            classes = models.classifier.predict(snapshot, errors)
            selector = CandidateSelector(snapshot, errors, models.patterns, classes, compiler)
            selector.verify_likely_candidates(models.prior)
            if index % 20 == 0:  # The correctors are slow.
                selector.expand_candidates(models.prior, models.correctors)
            rows["prior"] += [candidate.features for candidate in selector.candidates]
            rows["ranker"] += selector.get_ranking_features()
    return rows


def load_schema(language_name, model_name):
    return json.loads((MODELS_DIRECTORY / language_name / f"{model_name}.json").read_text("utf-8"))


def test_emitted_value_names_equal_the_schema(language_name, model_name):
    emitted = {name for row in collect_features(language_name)[model_name] for name in row.values}
    trained = set(load_schema(language_name, model_name)["values"])
    assert emitted == trained | (VALUES_UNKNOWN_IN_C if language_name == "c" else set())


def get_tag_kind(tag):
    """Return the fixed words of a tag, such as `change after` for `change => ; after )`."""
    first, *rest = tag.split()
    relations = "for after before between inside on at ends holds spaced".split()
    if first in ("message", "next"):
        return first
    return f"{first} {next((word for word in rest if word in relations), '')}".strip()


def test_every_kind_of_tag_matches_the_schema(language_name, model_name):
    trained = set(load_schema(language_name, model_name)["tags"])
    matches_by_kind = defaultdict(list)
    for row in collect_features(language_name)[model_name]:
        for tag in row.tags:
            matches_by_kind[get_tag_kind(tag)].append(tag in trained)
    for kind in TAG_KINDS_UNKNOWN_IN_C if language_name == "c" else ():
        del matches_by_kind[kind]
    assert matches_by_kind.keys() == set(map(get_tag_kind, trained))
    rates = {kind: fmean(matches) for kind, matches in matches_by_kind.items()}
    assert min(rates.values()) >= MIN_MATCH_RATE, rates
    assert min(rates["rule"], rates["message"]) >= MIN_RULE_AND_MESSAGE_MATCH_RATE


def test_every_trained_rule_id_is_registered(language_name, model_name):
    tags = load_schema(language_name, model_name)["tags"]
    trained_ids = {tag.split()[1] for tag in tags if tag.startswith("rule ")}
    registered_ids = {rule_id for rule in get_rules(language_name) for rule_id in rule.ids}
    assert trained_ids - registered_ids == {PATTERN_RULE_ID}
