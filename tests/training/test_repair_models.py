"""Small training runs of the correctors and the rankers, on synthetic programs."""

import gzip
import json
import random

import numpy as np
import pytest
import torch

from unstuck import languages
from unstuck.examples.bank import load_example_bank
from unstuck.ml.inference import OnnxModel
from unstuck.repair.candidate import Features
from unstuck.repair.correctors import DIRECTIONS, Correctors, EncodedWindow
from unstuck.repair.patterns import EditPatterns
from unstuck.repair.ranker import Ranker
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import compute_hunks_to_target
from unstuck.training import correctors, ranker, ranker_network
from unstuck.training.seq2seq import (
    create_repair_example,
    get_first_error,
    pad_windows,
    train_transformer,
)
from unstuck.training.transformer import Transformer

PYTHON = languages.load_language("python")
ERROR_TEMPLATES = [
    ("while {}\n    pass\n", "while {}:\n    pass\n"),
    ("print({}\n", "print({})\n"),
    ("if {}:\npass\n", "if {}:\n    pass\n"),
    ("size = ({}))\n", "size = ({})\n"),
]
VALUES = [f"{name}{rest}" for name in ("a", "b", "7") for rest in ("", " + 1", " > c", " * 2")]
PAIRS = [
    (broken.format(value), fixed.format(value))
    for broken, fixed in ERROR_TEMPLATES
    for value in VALUES
]


def create_example(source, target):
    snapshot = Snapshot(PYTHON, source)
    return create_repair_example(
        snapshot, get_first_error(snapshot), compute_hunks_to_target(snapshot, target)
    )


@pytest.fixture(scope="module")
def trained_correctors(tmp_path_factory):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    model = Transformer(DIRECTIONS)
    train_transformer(
        model, [create_example(*pair) for pair in PAIRS], count=4800, rate=2e-3, seed=0
    )
    directory = tmp_path_factory.mktemp("correctors")
    model.export(directory)
    return model, directory


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_each_direction_repairs_unseen_programs(trained_correctors, direction):
    single_direction = Correctors(trained_correctors[1], [direction])
    for broken, fixed in ERROR_TEMPLATES:
        steps = correctors.repair_with_correctors(
            single_direction, Snapshot(PYTHON, broken.format("height * 9"))
        )
        assert steps[-1][1] == fixed.format("height * 9")


def test_exported_correctors_match_the_pytorch_model(trained_correctors):
    model, directory = trained_correctors
    # A change that is not in the training data has a score far from zero.
    source, target = "total = (a, b c)\nprint(total)\n", "total = (a, b + c)\nprint(total)\n"
    snapshot = Snapshot(PYTHON, source)
    window = EncodedWindow(Correctors(directory), snapshot, get_first_error(snapshot))
    scores = window.score_changes(
        [compute_hunks_to_target(snapshot, target), compute_hunks_to_target(snapshot, source[9:])]
    )
    features, script = create_example(source, target)
    loss = model.compute_loss(pad_windows([features]), [script]).item()
    assert loss > 1
    assert -np.mean([score[0] for score in scores.values()]) == pytest.approx(loss, abs=1e-3)


def test_exported_ranker_matches_the_pytorch_model(tmp_path):
    rng = random.Random(0)
    groups = []
    for program in range(200):
        sizes = [rng.random() for _ in range(4)]
        rows = [Features({"size": size}, [f"place {n}"]) for n, size in enumerate(sizes)]
        groups.append(
            ranker_network.RankingGroup(rows, [size == max(sizes) for size in sizes], 1, program)
        )
    model = ranker_network.fit_ranker(groups, member_count=2, epochs=30, seed=0)
    model.save(tmp_path, "ranker")
    rows = [Features({"size": size, "unknown": 1}, ["place 1", "new"]) for size in (0.1, 0.9, 0.4)]
    probabilities = Ranker.load(tmp_path, "ranker")(rows)
    assert probabilities == pytest.approx(model.create_ranker()(rows), abs=1e-5)
    assert np.argsort(probabilities).tolist() == [0, 2, 1]


def test_the_commands_train_every_model_and_resume(tmp_path):
    (tmp_path / "python").mkdir()
    records = {
        "own-train": [{"source": source, "target": target} for source, target in PAIRS]
        + [{"source": broken.format("x - y")} for broken, _ in ERROR_TEMPLATES],
        "valid-own": [{"source": text} for text in load_example_bank(PYTHON).programs.values()],
    }
    for name, rows in records.items():
        with gzip.open(tmp_path / f"python/{name}.jsonl.gz", "wt") as lines:
            lines.writelines(json.dumps({"id": str(n), **row}) + "\n" for n, row in enumerate(rows))
    out, work_directory = tmp_path / "out", tmp_path / "work_directory"
    common = [str(tmp_path), "--language", "python", "--out", str(out), "--work"]
    corrector_arguments = [
        *common,
        str(work_directory),
        "--rounds",
        "1",
        "--lessons",
        "16",
    ]
    correctors.main(corrector_arguments)
    first = (out / "forward.onnx").read_bytes()
    modified_ns = (work_directory / "base-0.pickle").stat().st_mtime_ns
    (work_directory / "round-1.pickle").unlink()
    correctors.main(corrector_arguments)
    assert (work_directory / "base-0.pickle").stat().st_mtime_ns == modified_ns
    assert (out / "forward.onnx").read_bytes() == first

    ranker.main(
        [*common, str(tmp_path / "rank"), "--correctors", str(work_directory), "--made", "6"]
    )
    assert EditPatterns.load(PYTHON, out).changes.overall[" => :"] >= len(VALUES)
    for name in ("prior", "ranker"):
        assert 0 < sum(Ranker.load(out, name)([Features(), Features()])) < 1
    assert OnnxModel(out / "backward.onnx")
