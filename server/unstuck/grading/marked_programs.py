"""Finds what in the teacher's marks supports or contradicts a suggested mark."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from unstuck.grading.profile import Profile


@dataclass
class MarkGroup:
    """What the marked programs that have one mark contain between them."""

    warnings: set[str] = field(default_factory=set)
    literals: set[int] = field(default_factory=set)
    test_scores: set[float] = field(default_factory=set)


class MarkedPrograms:
    def __init__(self, programs: Iterable[tuple[Profile, float, float | None]]) -> None:
        """Each of `programs` is a profile, the teacher's mark and any test score."""
        self.groups: dict[float, MarkGroup] = defaultdict(MarkGroup)
        self._marks_by_key: dict[bytes, list[float]] = defaultdict(list)
        self._marks_by_test_score: dict[float, set[float]] = defaultdict(set)
        ngram_sets: dict[float, list[set[int]]] = defaultdict(list)
        for profile, mark, test_score in programs:
            group = self.groups[mark]
            group.warnings |= profile.warnings
            group.literals.update(profile.feature_sets["literals"].tolist())
            ngram_sets[mark].append(set(profile.feature_sets["output"].tolist()))
            self._marks_by_key[profile.computation_key].append(mark)
            if test_score is not None:
                group.test_scores.add(test_score)
                self._marks_by_test_score[test_score].add(mark)
        self.lowest_mark, self.highest_mark = min(self.groups), max(self.groups)
        lowest = ngram_sets.pop(self.lowest_mark)
        others = [ngrams for sets in ngram_sets.values() for ngrams in sets] or lowest
        self._penalized_ngrams = set.union(*lowest) - set.union(*others)
        self._required_ngrams = set.intersection(*others) - set.intersection(*lowest)

    def is_failing(self, mark: float) -> bool:
        """Whether `mark` is the lowest, and so low that a further mistake hardly matters."""
        return mark == self.lowest_mark < self.highest_mark and mark <= self.highest_mark / 2

    def get_equivalent_marks(self, profile: Profile) -> list[float]:
        """Return the marks of the programs that compute their output as `profile` does."""
        return self._marks_by_key.get(profile.computation_key, [])

    def has_output_of_lowest_mark(self, profile: Profile) -> bool:
        """Whether `profile` prints, or omits, text as only programs with the lowest mark do."""
        ngrams = set(profile.feature_sets["output"].tolist())
        return not (ngrams >= self._required_ngrams and ngrams.isdisjoint(self._penalized_ngrams))

    def do_tests_confirm(self, profile: Profile, mark: float, test_score: float | None) -> bool:
        """Whether every marked program with `test_score` has `mark`.

        Tests cannot confirm a program with literals that those with `mark` lack: it may contain
        the expected answers.
        """
        if test_score is None or self._marks_by_test_score.get(test_score) != {mark}:
            return False
        literals = profile.feature_sets["literals"].tolist()
        return self.is_failing(mark) or self.groups[mark].literals.issuperset(literals)

    def do_tests_contradict(self, mark: float, test_score: float | None) -> bool:
        if test_score is None:
            return False
        if scores := self.groups[mark].test_scores:
            return not min(scores) <= test_score <= max(scores)
        return mark == (self.highest_mark if test_score < 1 else self.lowest_mark)
