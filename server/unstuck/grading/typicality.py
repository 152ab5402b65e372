"""Scores how typical each program is among all submissions, marked or not.

Correct programs tend to resemble one another, while incorrect ones differ from each other.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unstuck.grading.profile import Profile
from unstuck.grading.similarity import standardize
from unstuck.ml.inference import Array

_PRIOR_WEIGHTS = {
    "output": (-1, -3, 3),
    "whole output": (0, 0, 3),
    "steps": (-2, 0, 3),
    "counts": (0, 0, 2),
    "nesting": (-1, 0, 0),
    "expressions": (-1, 0, 0),
}
"""The weights of a feature group's rarity, omission and agreement."""
_DEFECT_SCORE, _DEFECT_WEIGHT = 2.0, -3
_RARITY_EXPONENT = 8


class Typicality(NamedTuple):
    features: Array
    """Shape (programs, features). The weight of these features is fitted to the marks."""
    prior_scores: Array
    """The expected quality of each program before any mark is known, as a z-score."""


def compute_typicality(programs: Sequence[Profile]) -> Typicality:
    defect_scores = _DEFECT_SCORE * np.array(
        [bool(program.warnings) or program.ignores_input for program in programs]
    )
    weighted = [(defect_scores, _DEFECT_WEIGHT)]
    for group, weights in _PRIOR_WEIGHTS.items():
        scores = _score_feature_sets([program.feature_sets[group] for program in programs])
        weighted += (pair for pair in zip(scores, weights, strict=True) if pair[1])
    features = np.stack([scores for scores, _ in weighted], axis=1)
    return Typicality(features, standardize(features @ [weight for _, weight in weighted]))


def _score_feature_sets(sets: Sequence[Array]) -> tuple[Array, Array, Array]:
    """Return z-scores for rare features present, common features absent and mean cosine.

    Each is a sum over one program's features, so no pairwise comparison is needed.
    """
    sizes = np.array([len(members) for members in sets])
    program_indices = np.repeat(np.arange(len(sets)), sizes)
    _, feature_indices, frequencies = np.unique(
        np.concatenate(sets), return_inverse=True, return_counts=True
    )
    other_count = max(len(sets) - 1, 1)
    norms = np.sqrt(np.maximum(sizes, 1))

    def sum_per_program(feature_values: Array) -> Array:
        return np.bincount(program_indices, feature_values[feature_indices], len(sets))

    rarity = np.log1p(sum_per_program((1 - (frequencies - 1) / other_count) ** _RARITY_EXPONENT))
    omission = -sum_per_program((frequencies / other_count) ** 2)  # Omits a constant term.
    agreement = sum_per_program(np.bincount(feature_indices, 1 / norms[program_indices])) / norms
    return standardize(rarity), standardize(omission), standardize(agreement)
