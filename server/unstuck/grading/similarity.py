"""Similarity between programs, from 0 to 1, for each feature group."""

from collections.abc import Sequence

import numpy as np

from unstuck.grading.features.hash_code import HASH_BITS
from unstuck.grading.profile import Profile
from unstuck.ml.inference import Array

HASH_CODE, GRAPH = "hash code", "graph measures"
_HASH_DISTANCE_SCALE = 4
_MAX_Z_SCORE = 2.5


class SimilarityKernel:
    """Compares any of `programs` with those at `reference_indices`."""

    def __init__(
        self,
        programs: Sequence[Profile],
        reference_indices: Sequence[int],
        feature_groups: Sequence[str],
    ) -> None:
        self._programs, self._groups = programs, feature_groups
        self._references = list(reference_indices)
        self._hash_codes = np.array(
            [program.hash_code or (False,) * HASH_BITS for program in programs]
        )
        self._metrics = standardize(
            np.array([program.metrics.to_log_scale() for program in programs])
        )
        self._set_indexes = {
            group: _JaccardIndex(
                [programs[index].feature_sets[group] for index in reference_indices]
            )
            for group in feature_groups
            if group not in (HASH_CODE, GRAPH)
        }

    def __call__(self, index: int) -> Array:
        """Return similarities with shape (reference programs, feature groups)."""
        return np.stack([self._compare_group(group, index) for group in self._groups], axis=1)

    def _compare_group(self, group: str, index: int) -> Array:
        if group == HASH_CODE:
            differing_bits = self._hash_codes[self._references] != self._hash_codes[index]
            return np.asarray(np.exp(-_HASH_DISTANCE_SCALE * differing_bits.mean(axis=1)))
        if group == GRAPH:
            differences = self._metrics[self._references] - self._metrics[index]
            return np.asarray(np.exp(-(differences**2).mean(axis=1)))
        features = self._programs[index].feature_sets[group]
        return self._set_indexes[group].compute_similarities(features)


class _JaccardIndex:
    def __init__(self, sets: Sequence[Array]) -> None:
        # The sentinel exceeds every CRC-32, so `searchsorted` always returns a valid index.
        self._elements = np.unique(np.concatenate([*sets, np.array([1 << 32], np.int64)]))
        self._membership = np.zeros((len(self._elements), len(sets)), bool)
        for column, members in enumerate(sets):
            self._membership[np.searchsorted(self._elements, members), column] = True
        self._sizes = np.array([len(members) for members in sets])

    def compute_similarities(self, members: Array) -> Array:
        """Return the Jaccard index of `members` with each set; it is 1 for two empty sets."""
        rows = np.searchsorted(self._elements, members)
        intersection_sizes = self._membership[rows[self._elements[rows] == members]].sum(axis=0)
        union_sizes = self._sizes + len(members) - intersection_sizes
        return np.asarray(
            np.where(union_sizes, intersection_sizes / np.maximum(union_sizes, 1), 1.0)
        )


def standardize(values: Array) -> Array:
    """Return the z-scores of each column, with outliers clipped."""
    deviation = values.std(axis=0)
    scores: Array = (values - values.mean(axis=0)) / np.where(deviation > 1e-9, deviation, np.inf)
    return scores.clip(-_MAX_Z_SCORE, _MAX_Z_SCORE)
