"""Estimates a mark from the K nearest marked programs.

Kriging gives a high weight to a similar neighbour and splits it among near duplicates. Marks are
averaged as the mean of their rank and their z-score, so the unit of the marks does not matter.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from unstuck.grading.profile import Profile
from unstuck.grading.similarity import GRAPH, HASH_CODE, SimilarityKernel, standardize
from unstuck.grading.typicality import Typicality, compute_typicality
from unstuck.ml.inference import Array

NEIGHBOUR_COUNT = 48
TYPICALITY = "typicality"
PRIOR_WEIGHTS = {
    HASH_CODE: 0.15,
    GRAPH: 0.2,
    "output": 0.3,
    "words": 0.15,
    "expressions": 0.3,
    "sequences": 0.3,
    "nesting": 0.15,
    "flows": 0.15,
    "counts": 0.1,
    "warnings": 0.03,
    "steps": 0.3,
    "computation": 0.3,
    TYPICALITY: 0.05,
}
"""Initial kernel weights, which also regularize the fit when there are few marks."""

_PRIOR_SCORE_WEIGHT = 0.5
_NUGGET_VARIANCE = 0.15
"""The variance that a program shares only with its duplicates."""
_TEST_PRIOR_SHARE, _TEST_VARIANCE, _TEST_SCORE_SCALE = 0.85, 2.0, 0.5
_NOISE_VARIANCE = 1e-3
_MIN_CANDIDATE_VARIANCE = 10 * _NOISE_VARIANCE
_SHRINKAGE_CORRECTION = 0.6
_FIT_ITERATIONS, _MAX_FIT_SAMPLES = 8, 200
_MAX_CANDIDATES = 300
_FIT_JITTER = 0.05
"""Added to the diagonal, so that duplicates with different marks keep the fit stable."""


class Neighbour(NamedTuple):
    program_index: int
    similarity: float


class Estimate(NamedTuple):
    mark: float
    neighbours: list[Neighbour]
    """Sorted by decreasing similarity."""


class MarkEstimator:
    def __init__(
        self,
        programs: Sequence[Profile],
        marks: Mapping[int, float],
        prior_weights: Mapping[str, float] = PRIOR_WEIGHTS,
        test_scores: Sequence[float | None] = (),
    ) -> None:
        """`marks` maps an index in `programs` to the teacher's mark.

        `test_scores` is empty, or has each program's share of tests passed, where it is known.
        """
        self._programs, self._marked = programs, np.array(sorted(marks))
        self._groups = [group for group in prior_weights if group != TYPICALITY]
        self._typicality = (
            compute_typicality(programs)
            if TYPICALITY in prior_weights
            else Typicality(np.zeros((len(programs), 1)), np.zeros(len(programs)))
        )
        self._test_scores = np.array(test_scores or [None] * len(programs), float)
        self._prior_ranks = _PRIOR_SCORE_WEIGHT * self._typicality.prior_scores
        is_tested = ~np.isnan(self._test_scores)
        if is_tested.any() and np.nanstd(self._test_scores) > 0:
            self._prior_ranks[is_tested] *= 1 - _TEST_PRIOR_SHARE
            self._prior_ranks[is_tested] += _TEST_PRIOR_SHARE * standardize(
                self._test_scores[is_tested]
            )
        last_index = {program.fingerprint: index for index, program in enumerate(programs)}
        self._duplicate_ids = np.array([last_index[program.fingerprint] for program in programs])
        self._levels, level_indices, counts = np.unique(
            np.array([marks[index] for index in sorted(marks)]),
            return_inverse=True,
            return_counts=True,
        )
        self._ranks = np.mean(
            [
                (scale - scale[level_indices].mean()) / (scale[level_indices].std() or 1)
                for scale in (np.cumsum(counts) - counts / 2, self._levels)
            ],
            axis=0,
        )
        self._residuals = self._ranks[level_indices] - self._prior_ranks[self._marked]
        prior = [*map(prior_weights.get, self._groups), prior_weights.get(TYPICALITY, 0)]
        self._weights = self._fit_weights(np.array([*prior, _TEST_VARIANCE, _NUGGET_VARIANCE]))
        self._kernel = SimilarityKernel(programs, self._marked.tolist(), self._groups)
        self._marked_covariance = np.array(
            [self._get_covariances(index) for index in self._marked.tolist()]
        )
        self._marked_covariance += _NOISE_VARIANCE * np.eye(len(marks))

    @property
    def feature_weights(self) -> dict[str, float]:
        """The fitted weight of each feature group, normalized to sum to 1."""
        weights = self._weights[: len(self._groups)]
        return dict(zip(self._groups, (weights / weights.sum()).tolist(), strict=True))

    def estimate(self, index: int) -> Estimate:
        components = self._get_components(index, self._kernel, self._marked)
        covariance = 1 + components @ self._weights
        nearest = np.argsort(-covariance, kind="stable")[:NEIGHBOUR_COUNT]
        weights = np.linalg.solve(
            self._marked_covariance[np.ix_(nearest, nearest)], covariance[nearest]
        )
        rank = self._prior_ranks[index] + weights @ self._residuals[nearest]
        deviation = np.sqrt(
            max(self._compute_variance(index) - weights @ covariance[nearest], 1e-6)
        )
        # The posterior mean shrinks towards 0 as variance grows. Marks cluster at a few values,
        # where the mode is the better estimate, so part of the shrinkage is reversed.
        rank *= 1 + _SHRINKAGE_CORRECTION * min(deviation, 1)
        level = np.abs(self._ranks - rank).argmin()
        similarity = components[:, : len(self._groups)] @ np.array([*self.feature_weights.values()])
        order = sorted(nearest, key=lambda position: -similarity[position])
        return Estimate(
            float(self._levels[level]),
            [
                Neighbour(int(self._marked[position]), float(similarity[position]))
                for position in order
            ],
        )

    def select_most_informative(self, count: int) -> list[int]:
        """Greedily select the unmarked programs whose marks most reduce posterior variance."""
        unmarked = np.setdiff1d(np.arange(len(self._programs)), self._marked)
        if not len(unmarked):
            return []
        sample = _sample_evenly(unmarked, _MAX_CANDIDATES)
        cross_covariance = np.array([self._get_covariances(index) for index in sample])
        posterior = 1 + self._get_pairwise_components(sample) @ self._weights
        posterior -= cross_covariance @ np.linalg.solve(self._marked_covariance, cross_covariance.T)
        selected: list[int] = []
        while len(selected) < count and posterior.diagonal().max() > _MIN_CANDIDATE_VARIANCE:
            variances = posterior.diagonal() + _NOISE_VARIANCE
            # Rounding makes the first of several duplicates win.
            best = ((posterior**2).sum(axis=0) / variances).round(6).argmax()
            posterior -= np.outer(posterior[best], posterior[best]) / variances[best]
            selected.append(int(sample[best]))
        return selected

    def _get_components(self, index: int, kernel: SimilarityKernel, other_indices: Array) -> Array:
        """Return the covariance components: feature groups, typicality, tests, duplicates."""
        typicality = self._typicality.features
        is_duplicate = self._duplicate_ids[other_indices] == self._duplicate_ids[index]
        score_distances = abs(self._test_scores[other_indices] - self._test_scores[index])
        return np.column_stack(
            [
                kernel(index),
                typicality[other_indices] @ typicality[index],
                np.nan_to_num(np.exp(-score_distances / _TEST_SCORE_SCALE)),
                is_duplicate,
            ]
        )

    def _get_pairwise_components(self, indices: Array) -> Array:
        kernel = SimilarityKernel(self._programs, indices.tolist(), self._groups)
        return np.array([self._get_components(index, kernel, indices) for index in indices])

    def _get_covariances(self, index: int) -> Array:
        """The constant 1 lets the population mean differ from that of the marked programs."""
        return np.asarray(
            1 + self._get_components(index, self._kernel, self._marked) @ self._weights
        )

    def _compute_variance(self, index: int) -> float:
        typicality = self._typicality.features[index]
        is_tested = not np.isnan(self._test_scores[index])
        variances = [*[1] * len(self._groups), typicality @ typicality, is_tested, 1]
        return float(1 + self._weights @ variances)

    def _fit_weights(self, prior: Array) -> Array:
        """Maximize the marginal likelihood by fixed-point iteration, regularized to `prior`."""
        positions = _sample_evenly(np.arange(len(self._marked)), _MAX_FIT_SAMPLES)
        components, weights = (self._get_pairwise_components(self._marked[positions]), prior)
        for _ in range(_FIT_ITERATIONS):
            inverse = np.linalg.inv(1 + components @ weights + _FIT_JITTER * np.eye(len(positions)))
            alpha = inverse @ self._residuals[positions]
            data_fit = weights * np.einsum("i,ijk,j->k", alpha, components, alpha)
            complexity = weights * np.einsum("ij,ijk->k", inverse, components)
            weights = weights * np.sqrt(
                (data_fit + 1) / (complexity + (weights + 1e-9) / (prior + 1e-9))
            )
        return weights


def _sample_evenly(indices: Array, max_count: int) -> Array:
    return np.take(
        indices, np.linspace(0, len(indices) - 1, min(max_count, len(indices)), dtype=int)
    )
