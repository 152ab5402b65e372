"""Pairs each attempt that has an error or a warning with the student's attempt that fixed it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from unstuck.analysis.report import AnalysisError
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.mining.anonymity import AnonymityThreshold, SharedWords
from unstuck.mining.causes import Cause
from unstuck.mining.history.records import Attempt, AttemptSeries, History
from unstuck.mining.task_runner import TaskRunner
from unstuck.mining.tasks import CompileTask, DiffTask, PairAnalysis

_SETUP_NOTICE = "A checker did not start, so mistakes may be missing. Run `unstuck doctor`."

type _Warnings = Mapping[str, frozenset[Cause] | None]
"""The causes of each text's warnings; None if it does not compile."""


class FixPair(NamedTuple):
    student: Hashable
    """The student id, or the series index if the history has none."""
    analysis: PairAnalysis


class Occurrence(NamedTuple):
    """A mistake that was fixed. It counts once, however many attempts it persisted in."""

    cause: Cause
    student: Hashable
    assignment: str
    attempts: int | None
    """The number of further attempts until it was fixed."""
    seconds: float | None


@dataclass
class PairDataset:
    """The fix pairs and totals for one language."""

    language: str
    words: AnonymityThreshold
    students_by_assignment: Mapping[str, set[Hashable]]
    attempt_count: int
    failing_count: int
    pairs: list[FixPair]
    occurrences: list[Occurrence]

    @property
    def student_count(self) -> int:
        return len(set().union(*self.students_by_assignment.values()))


def build_pair_dataset(
    history: History, language: str, runner: TaskRunner, min_students: int
) -> PairDataset:
    all_series = [series for series in history.series if series.language == language]
    warnings, errors, words = _compile_attempts(all_series, history, runner, min_students)
    links = [
        (index, series, source, target)
        for index, series in enumerate(all_series)
        for source, target in _find_fix_pairs(series.attempts, warnings)
    ]
    project = runner.get_project(language)
    tasks = [
        DiffTask(
            series.attempts[source].text,
            language,
            project,
            errors=errors[series.attempts[source].text],
            target=series.attempts[target].text,
            is_anonymous=not series.student,
        )
        for _, series, source, target in links
    ]
    pairs = []
    first_sources: dict[tuple[int, Cause, int], int] = {}
    for (index, series, source, target), analysis in zip(links, runner.run_all(tasks), strict=True):
        if isinstance(analysis, AnalysisError):
            history.problems[series.attempts[source].location] = str(analysis)
        else:
            pairs.append(FixPair(series.student or index, analysis))
            first_sources.setdefault((index, analysis.cause, target), source)
    students_by_assignment: dict[str, set[Hashable]] = defaultdict(set)
    for index, series in enumerate(all_series):
        students_by_assignment[series.assignment].add(series.student or index)
        for cause, source, target in _find_removed_warnings(series.attempts, warnings):
            first_sources[index, cause, target] = source
    occurrences = [
        _create_occurrence(cause, all_series[index], index, source, target)
        for (index, cause, target), source in first_sources.items()
    ]
    texts = [attempt.text for series in all_series for attempt in series.attempts]
    failures = [warnings[text] is None for text in texts if text in warnings]
    return PairDataset(
        language, words, students_by_assignment, len(failures), sum(failures), pairs, occurrences
    )


def _compile_attempts(
    all_series: list[AttemptSeries], history: History, runner: TaskRunner, min_students: int
) -> tuple[_Warnings, Mapping[str, Sequence[CompilerDiagnostic]], AnonymityThreshold]:
    """Return the warnings and errors of each distinct text, and the words that students share."""
    authors: dict[str, list[tuple[AttemptSeries, Attempt]]] = {}
    for series in all_series:
        for attempt in series.attempts:
            authors.setdefault(attempt.text, []).append((series, attempt))
    language, project = all_series[0].language, runner.get_project(all_series[0].language)
    tasks = [
        CompileTask(text, language, project, keeps_literals=min_students == 1) for text in authors
    ]
    warnings, errors, words = {}, {}, SharedWords(min_students)
    for text, result in zip(authors, runner.run_all(tasks), strict=True):
        for series, attempt in authors[text]:
            if isinstance(result, AnalysisError):
                history.problems[attempt.location] = str(result)
            else:
                warnings[text], errors[text] = result.warnings, result.errors
                if result.has_setup_problem:
                    history.add_notice(_SETUP_NOTICE)
                if series.student and not series.is_group:
                    words.add_file(series.student, result.words, attempt.path_labels)
    return warnings, errors, words


def _find_fix_pairs(attempts: Sequence[Attempt], warnings: _Warnings) -> Iterator[tuple[int, int]]:
    """Yield the index of each failing attempt, with that of the next compiling one."""
    failing: list[int] = []
    for index, attempt in enumerate(attempts):
        if warnings.get(attempt.text) is not None:
            yield from ((source, index) for source in failing)
            failing = []
        elif attempt.text in warnings:
            failing.append(index)


def _find_removed_warnings(
    attempts: Sequence[Attempt], warnings: _Warnings
) -> Iterator[tuple[Cause, int, int]]:
    """Yield a cause, the index where it first occurs, and the next compiling attempt without it."""
    first_indices: dict[Cause, int] = {}
    for index, attempt in enumerate(attempts):
        if (causes := warnings.get(attempt.text)) is not None:
            removed = first_indices.keys() - causes
            yield from ((cause, first_indices[cause], index) for cause in removed)
            first_indices = {cause: first_indices.get(cause, index) for cause in causes}


def _create_occurrence(
    cause: Cause, series: AttemptSeries, series_index: int, source: int, target: int
) -> Occurrence:
    start, end = series.attempts[source].time, series.attempts[target].time
    return Occurrence(
        cause,
        series.student or series_index,
        series.assignment,
        target - source if series.is_complete else None,
        None if start is None or end is None or end < start else end - start,
    )
