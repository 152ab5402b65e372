"""The rankers' network: a softmax over the candidates and the option that none is correct."""

import json
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unstuck.ml.inference import Array
from unstuck.repair.candidate import Features
from unstuck.repair.ranker import MAX_TAGS, FeatureSchema, Ranker
from unstuck.training.export import export_onnx

_WIDTH, _TAG_WIDTH, _BATCH_SIZE = 48, 8, 64
_MIN_TAG_PROGRAMS = 4
"""A tag must occur in this many programs, so that no single author's names are learned."""
_NEGATIVE_TAG_FACTOR = 5
"""Multiplies that minimum for a tag that no correct candidate has."""
_TAG_DROPOUT, _LEARNING_RATE, _MAX_LOGIT = 0.25, 5e-3, 30


class RankingGroup(NamedTuple):
    rows: list[Features]
    labels: list[bool]
    weight: float
    program: str


class _EnsembleLinear(nn.Module):
    """A linear layer for each member of the ensemble."""

    def __init__(self, member_count: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(
            torch.randn(member_count, inputs, outputs) * (0.5 / inputs) ** 0.5
        )
        self.bias = nn.Parameter(torch.zeros(member_count, 1, outputs))

    def forward(self, rows: Tensor) -> Tensor:
        return rows @ self.weight + self.bias


class RankerNetwork(nn.Module):
    """An ensemble of small networks, whose mean probability is better calibrated than one's."""

    def __init__(self, schema: FeatureSchema, member_count: int) -> None:
        super().__init__()
        self.schema, self.member_count = schema, member_count
        self.tags = nn.Embedding(len(schema.tags) + 1, member_count * _TAG_WIDTH)
        nn.init.normal_(self.tags.weight, std=0.02)
        self.from_values = _EnsembleLinear(member_count, len(schema.values), _WIDTH)
        self.from_tags = _EnsembleLinear(member_count, _TAG_WIDTH, _WIDTH)
        self.hidden = _EnsembleLinear(member_count, _WIDTH, _WIDTH)
        self.score = _EnsembleLinear(member_count, 2 * _WIDTH, 1)

    def compute_logits(self, values: Tensor, tags: Tensor) -> Tensor:
        """Return log odds against "none of these", of shape (member, row)."""
        tag_weights = (tags > 0).float()
        if self.training:
            tag_weights = functional.dropout(tag_weights, _TAG_DROPOUT)
            summed = functional.embedding_bag(
                tags, self.tags.weight, mode="sum", per_sample_weights=tag_weights
            )
        else:
            summed = (self.tags(tags) * tag_weights[..., None]).sum(1)
        summed = summed.reshape(-1, self.member_count, _TAG_WIDTH).transpose(0, 1)
        first = (self.from_values(values) + self.from_tags(summed)).relu()
        second = self.hidden(first).relu()
        scores: Tensor = self.score(torch.cat([first, second], -1))[..., 0] + summed[..., 0]
        return scores

    def forward(self, values: Tensor, tags: Tensor) -> Tensor:
        return functional.pad(self.compute_logits(values, tags), (0, 1)).softmax(1)[:, :-1].mean(0)

    def create_ranker(self) -> Ranker:
        @torch.no_grad()
        def network(values: Array, tags: Array) -> Array:
            return np.asarray(self(torch.from_numpy(values), torch.from_numpy(tags)).numpy())

        return Ranker(self.schema, network)

    def save(self, directory: Path, name: str) -> None:
        schema = {"values": list(self.schema.values), "tags": list(self.schema.tags)}
        (directory / f"{name}.json").write_text(json.dumps(schema), "utf-8")
        inputs = {
            "values": torch.zeros(2, len(self.schema.values)),
            "tags": torch.zeros((2, MAX_TAGS), dtype=torch.long),
        }
        axes = {key: {0: "rows"} for key in (*inputs, "chances")}
        export_onnx(self, inputs, ["chances"], directory / f"{name}.onnx", axes)


def _create_schema(groups: Sequence[RankingGroup]) -> FeatureSchema:
    values = {name for group in groups for row in group.rows for name in row.values}
    tag_program_pairs = {
        (tag, group.program) for group in groups for row in group.rows for tag in row.tags
    }
    positive_tags = {
        tag
        for group in groups
        for row, is_correct in zip(group.rows, group.labels, strict=True)
        if is_correct
        for tag in row.tags
    }
    counts = Counter(tag for tag, _ in tag_program_pairs)
    tags = [
        tag
        for tag, count in counts.items()
        if count >= _MIN_TAG_PROGRAMS * (1 if tag in positive_tags else _NEGATIVE_TAG_FACTOR)
    ]
    return FeatureSchema(sorted(values), sorted(tags))


def fit_ranker(
    groups: Sequence[RankingGroup], member_count: int, epochs: int, seed: int
) -> RankerNetwork:
    """Maximize the probability of the correct candidates, or of none if none is correct."""
    torch.manual_seed(seed)
    rng = random.Random(seed)
    model = RankerNetwork(_create_schema(groups), member_count)
    encoded = [
        (*model.schema.encode_features(group.rows), np.array(group.labels), group.weight)
        for group in groups
    ]
    dense = [
        parameter for name, parameter in model.named_parameters() if not name.startswith("tags")
    ]
    parameter_groups = [
        {"params": dense, "weight_decay": 0.1},
        {"params": [model.tags.weight], "weight_decay": 1.0},
    ]
    optimizer = torch.optim.AdamW(parameter_groups, _LEARNING_RATE, eps=1e-4, fused=True)
    steps = epochs * -(-len(encoded) // _BATCH_SIZE)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 - step / steps)
    for _ in range(epochs):
        rng.shuffle(encoded)
        for start in range(0, len(encoded), _BATCH_SIZE):
            values, tags, labels, weights = zip(*encoded[start : start + _BATCH_SIZE], strict=True)
            scores = model.compute_logits(
                *(torch.from_numpy(np.concatenate(part)) for part in (values, tags))
            )
            group_indices = torch.from_numpy(
                np.repeat(np.arange(len(labels)), list(map(len, labels)))
            )
            odds = scores.clamp(max=_MAX_LOGIT).exp()
            totals = torch.zeros(member_count, len(labels))
            total_odds = totals.index_add(1, group_indices, odds) + 1
            correct_odds = totals.index_add(
                1, group_indices, odds * torch.from_numpy(np.concatenate(labels))
            )
            correct_odds = correct_odds + torch.tensor(
                [1e-12 if row.any() else 1.0 for row in labels]
            )
            loss = ((total_odds / correct_odds).log() * torch.tensor(weights)).sum(0).mean()
            optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            schedule.step()
    return model.eval()
