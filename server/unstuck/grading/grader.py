"""Produces a grade for each program: mark, review reasons, notes and nearest neighbours."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import mean
from typing import NamedTuple

from unstuck.grading.estimator import Estimate, MarkEstimator
from unstuck.grading.marked_programs import MarkedPrograms
from unstuck.grading.profile import NEVER_ENDS, READS_INPUT, Profile

MIN_MARK_COUNT, MAX_MARK_COUNT = 2, 2000
_REPORTED_NEIGHBOUR_COUNT = 3
_MARK_NEXT_COUNT = 5
_MIN_SIMILARITY = 0.4
_MAX_CONSTANT_OUTPUT_SHARE = 0.5
_MAX_DISAGREEMENT_RATIO = 0.25
"""Mean distance between a suggestion and its neighbours' marks, divided by the mark range."""
_MAX_FACTS, _MAX_QUOTED_LINES, _MAX_LINE_LENGTH = 4, 5, 160


class Remark(StrEnum):
    """Templates of review reasons and notes. Saved gradebooks contain them, so keep the text."""

    REJECTED_MARK = "Your mark was not used ({})."
    NOT_GRADED = "It was not graded ({})."
    EMPTY = "It holds no statement at all."
    IGNORES_INPUT = "Its output ignores its input."
    ENDLESS = "It has an endless loop."
    UNCERTAIN_REPAIR = "The repair is a guess."
    NO_REPAIR = "No repair was found."
    DISSIMILAR = "No marked program is much like it."
    EQUAL_MARKS = "All the marks given are the same, so there is nothing to tell programs apart by."
    DISAGREEMENT = "The marked programs near it disagree."
    COMPUTED_DIFFERENTLY = "No marked program with this mark computes its output in the same way."
    UNMATCHED_WARNINGS = "No marked program with this mark has its warnings: {}."
    TESTS_CONTRADICT = "Its test results do not fit this mark."
    EXTRAPOLATED = "Its mark is owed to farther programs, or to how typical it is of all."
    REPAIRED = "It does not compile, and was compared after this repair: {}."
    COMPILE_ERROR = "It does not compile: {}."
    WARNINGS = "Warnings: {}."


class ProfiledProgram(NamedTuple):
    path: str
    profile: Profile
    mark: float | None
    """The teacher's mark, if any."""
    rejection: str | None = None
    """Why the teacher's mark could not be used, if there was one."""
    test_score: float | None = None
    """The share of an autograder's tests that it passed, from 0 to 1, if known."""


class Comparison(NamedTuple):
    """A marked program, and how the graded one differs from it."""

    path: str
    mark: float
    similarity: float
    only_here: list[str]
    only_there: list[str]


@dataclass(frozen=True)
class Grade:
    path: str
    mark: float
    is_suggested: bool
    notes: Sequence[str] = ()
    reasons: Sequence[str] = ()
    """Why it needs review, if it does."""
    neighbours: Sequence[Comparison] = ()
    mark_next: int | None = None
    """1-based priority among the programs whose marks would be most informative."""
    has_rejected_mark: bool = False


class Grader:
    def __init__(self, programs: Sequence[ProfiledProgram]) -> None:
        self._programs = programs
        self._marks = {
            index: program.mark
            for index, program in enumerate(programs)
            if program.mark is not None
        }
        self._marked = MarkedPrograms(
            (programs[index].profile, mark, programs[index].test_score)
            for index, mark in self._marks.items()
        )
        self._estimator = MarkEstimator(
            [program.profile for program in programs],
            self._marks,
            test_scores=[program.test_score for program in programs],
        )
        self._mark_next_indices = self._estimator.select_most_informative(_MARK_NEXT_COUNT)
        # If most programs ignore their input, the assignment asks for constant output.
        self._requires_input = (
            mean(program.profile.ignores_input for program in programs)
            <= _MAX_CONSTANT_OUTPUT_SHARE
        )

    @property
    def feature_weights(self) -> dict[str, float]:
        return self._estimator.feature_weights

    def grade(self, index: int) -> Grade:
        program = self._programs[index]
        notes = [*_generate_notes(program.profile)]
        if program.mark is not None:
            return Grade(program.path, program.mark, False, notes)
        estimate = self._estimator.estimate(index)
        equivalent_marks = {*self._marked.get_equivalent_marks(program.profile)}
        if len(equivalent_marks) == 1 and program.test_score is None:
            estimate = estimate._replace(mark=equivalent_marks.pop())
        neighbours = [
            _compare_programs(program, self._programs[other], self._marks[other], similarity)
            for other, similarity in estimate.neighbours[:_REPORTED_NEIGHBOUR_COUNT]
        ]
        neighbour_marks = [neighbour.mark for neighbour in neighbours]
        if not min(neighbour_marks) <= estimate.mark <= max(neighbour_marks):
            notes.append(Remark.EXTRAPOLATED)
        reasons = [
            *self._generate_defect_reasons(program, estimate.mark),
            *self._generate_uncertainty_reasons(program, estimate, neighbours),
        ]
        if program.rejection:
            reasons.insert(0, Remark.REJECTED_MARK.format(program.rejection.removesuffix(".")))
        priority = (
            self._mark_next_indices.index(index) + 1 if index in self._mark_next_indices else None
        )
        return Grade(
            program.path,
            estimate.mark,
            True,
            notes,
            reasons,
            neighbours,
            priority,
            bool(program.rejection),
        )

    def _generate_defect_reasons(self, program: ProfiledProgram, mark: float) -> Iterator[str]:
        profile = program.profile
        if not profile.statements:
            yield Remark.EMPTY
        if profile.ignores_input and (self._requires_input or READS_INPUT in profile.facts):
            yield Remark.IGNORES_INPUT
        if NEVER_ENDS in profile.facts and mark not in self._marked.get_equivalent_marks(profile):
            yield Remark.ENDLESS
        if profile.error and not (profile.repair and profile.repair.is_preferred):
            yield Remark.UNCERTAIN_REPAIR if profile.repair else Remark.NO_REPAIR
        warnings = profile.warnings - self._marked.groups[mark].warnings
        if warnings and not self._marked.is_failing(mark):
            yield Remark.UNMATCHED_WARNINGS.format(", ".join(sorted(warnings)))
        if self._marked.do_tests_contradict(mark, program.test_score):
            yield Remark.TESTS_CONTRADICT

    def _generate_uncertainty_reasons(
        self, program: ProfiledProgram, estimate: Estimate, neighbours: Sequence[Comparison]
    ) -> Iterator[str]:
        profile, mark, marked = program.profile, estimate.mark, self._marked
        tolerance = _MAX_DISAGREEMENT_RATIO * (marked.highest_mark - marked.lowest_mark)
        if not tolerance:
            yield Remark.EQUAL_MARKS
        elif marked.do_tests_confirm(profile, mark, program.test_score):
            return
        nearest = self._programs[estimate.neighbours[0].program_index].profile
        if nearest.fingerprint == profile.fingerprint and neighbours[0].mark == mark:
            return
        equivalent_marks = marked.get_equivalent_marks(profile)
        is_equivalent = mark in equivalent_marks
        if not is_equivalent and (
            neighbours[0].similarity < _MIN_SIMILARITY or nearest.language != profile.language
        ):
            yield Remark.DISSIMILAR
        if marked.is_failing(mark) and not equivalent_marks:
            # Whatever it computes, a program with the wrong output text gets the lowest mark.
            if marked.has_output_of_lowest_mark(profile):
                return
        elif not is_equivalent:
            yield Remark.COMPUTED_DIFFERENTLY
        nearest_marks = equivalent_marks or [neighbour.mark for neighbour in neighbours]
        if mean(abs(other_mark - mark) for other_mark in nearest_marks) > tolerance:
            yield Remark.DISAGREEMENT


def _generate_notes(profile: Profile) -> Iterator[str]:
    if profile.repair:
        yield Remark.REPAIRED.format(profile.repair.title)
    elif profile.error:
        yield Remark.COMPILE_ERROR.format(profile.error.removesuffix("."))
    if profile.warnings:
        yield Remark.WARNINGS.format(", ".join(sorted(profile.warnings)))


def _compare_programs(
    program: ProfiledProgram, other: ProfiledProgram, mark: float, similarity: float
) -> Comparison:
    return Comparison(
        other.path,
        mark,
        similarity,
        _list_differences(program, other),
        _list_differences(other, program),
    )


def _list_differences(program: ProfiledProgram, other: ProfiledProgram) -> list[str]:
    """List the warnings, behavior and lines of `program` that `other` lacks."""
    profile, other_profile = program.profile, other.profile
    facts = [
        f"has the warning {name}" for name in sorted(profile.warnings - other_profile.warnings)
    ]
    facts += sorted(
        profile.facts - other_profile.facts, key=lambda fact: (fact.startswith("calls"), fact)
    )
    other_shapes = {shape for _, shape in other_profile.statements}
    line_numbers = sorted({line for line, shape in profile.statements if shape not in other_shapes})
    lines = profile.text.split("\n")
    quoted_lines = [
        f"{profile.describe_line(line_number)}: {lines[line_number - 1].strip()[:_MAX_LINE_LENGTH]}"
        for line_number in line_numbers[:_MAX_QUOTED_LINES]
    ]
    overflow_note = (
        [f"and {len(line_numbers) - len(quoted_lines)} more"]
        if len(line_numbers) > len(quoted_lines)
        else []
    )
    return facts[:_MAX_FACTS] + quoted_lines + overflow_note
