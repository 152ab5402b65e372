"""Selects the examples to display for an error."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import Indel

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.suggestions import get_base_message
from unstuck.examples.bank import ErrorExample, ExampleIndex, encode_token_shapes, load_example_bank
from unstuck.examples.changes import ChangeKind, CodeChange, get_code_change
from unstuck.examples.course_model import CourseModel
from unstuck.examples.example import Example
from unstuck.examples.repair_classes import SAME_SYMBOLS, get_repair_class
from unstuck.examples.synthesis import synthesize_examples
from unstuck.languages.language import Language
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import Token
from unstuck.text.edits import Edit

MAX_EXAMPLES = 6
_MAX_SYNTHESIZED_FIXES = 3
_MIN_ALTERNATIVE_SHARE = 0.5
"""A topic gets examples only if its fixes have at least this share of the first's confidence."""
_MIN_KIND_OVERLAP = 0.75

type _Fixes = Sequence[tuple[Sequence[Edit], float]]
"""The edits and confidence of each verified fix, best first."""


class _Fix(NamedTuple):
    edits: Sequence[Edit]
    confidence: float
    change: CodeChange
    offset: int
    """The start of the text of `change` in the learner's program."""


@dataclass
class _Topic:
    """The examples of one `CodeChange.topic`, best first."""

    score: float
    examples: list[ErrorExample]


class ExampleRetriever:
    def __init__(self, language: Language, course_model: CourseModel | None = None) -> None:
        self._index = course_model.index if course_model else load_example_bank(language)
        self._course_model = course_model

    def find_examples(
        self,
        snapshot: Snapshot,
        errors: Sequence[CompilerDiagnostic],
        fixes: _Fixes,
        predictions: Mapping[str, float],
    ) -> tuple[Example, ...]:
        """Return examples for `errors[0]`, given its `fixes` and repair class `predictions`.

        The topics are those of the likely fixes, or without a fix those that have the error's
        message, ordered by `predictions`. Each topic gets one example before any gets a second.
        """
        if self._course_model and errors[0].severity == "error":
            predictions = self._course_model.average_predictions(predictions, snapshot, errors)
        elif snapshot.language.borrows_models and errors[0].severity == "error" and not fixes:
            return ()  # Another language's classifier cannot tell which mistake this is.
        topics = _ExampleQuery(self._index, snapshot, errors[0], fixes).rank_topics(predictions)
        entries = dict.fromkeys(
            topic.examples[rank]
            for rank in range(MAX_EXAMPLES)
            for topic in topics
            if rank < len(topic.examples)
        )
        return tuple(entry.example for entry in list(entries)[:MAX_EXAMPLES])


class _ExampleQuery:
    def __init__(
        self, index: ExampleIndex, snapshot: Snapshot, error: CompilerDiagnostic, fixes: _Fixes
    ) -> None:
        self._index, self._snapshot, self._template = index, snapshot, error.template
        self._requires_same_message = snapshot.language.borrows_models and error.severity == "error"
        self._fixes = _select_likely_fixes(snapshot, fixes)
        error_line = []
        if snapshot.row_count:
            row = snapshot.get_row_index(snapshot.get_token_index(error.start))
            error_line = [snapshot.tokens[index] for index in snapshot.get_row_span(row)]
        lines = [line for fix in self._fixes for line in fix.change.get_changed_lines()]
        lines.append(error_line)
        self._learner_lines = {_get_texts(line) for line in lines if len(line) > 1}
        self._token_shapes = encode_token_shapes(snapshot.language, lines[0])

    def rank_topics(self, predictions: Mapping[str, float]) -> list[_Topic]:
        topics: dict[ChangeKind | str, _Topic] = {}
        for rank, (edits, confidence, change, offset) in enumerate(self._fixes):
            if examples := self._find_for_fix(rank, edits, change, offset):
                topics.setdefault(examples[0].change.topic, _Topic(confidence, examples))
        if not self._fixes:
            for example in self._index.by_message.get(self._template, ()):
                topic = topics.setdefault(example.change.topic, _Topic(0, []))
                topic.examples = self._rank_examples([*topic.examples, example])
                topic.score = max(topic.score, predictions.get(example.repair, 0))
        return sorted(topics.values(), key=lambda topic: -topic.score)

    def _find_for_fix(
        self, rank: int, edits: Sequence[Edit], change: CodeChange, offset: int
    ) -> list[ErrorExample]:
        examples = self._rank_examples(self._index.by_topic.get(change.topic, ()), change)
        # The same tokens can fix an unrelated error, so the best fix requires the same message.
        is_suitable = examples and (rank or examples[0].message == self._template)
        if not is_suitable and rank < _MAX_SYNTHESIZED_FIXES:
            synthesized = synthesize_examples(self._snapshot, change, offset, self._template)
            examples = self._rank_examples(synthesized)[:1] + examples
        examples = examples or self._rank_examples(self._find_approximate(edits, change.kind))
        same_message = [example for example in examples if example.message == self._template]
        if self._requires_same_message:
            # In C++, one kind of change, such as a call around a value, fixes many mistakes.
            base_message = get_base_message(self._template)
            examples = [e for e in examples if get_base_message(e.message) == base_message]
        return same_message or examples[:1]

    def _find_approximate(self, edits: Sequence[Edit], kind: ChangeKind) -> list[ErrorExample]:
        """Return examples of the same repair class, or else of the message and a similar `kind`."""
        repair = get_repair_class(self._snapshot, edits)
        if repair != SAME_SYMBOLS and repair in self._index.by_repair:
            return self._index.by_repair[repair]
        return [
            example
            for example in self._index.by_message.get(self._template, ())
            if len(example.change.kind & kind) >= _MIN_KIND_OVERLAP * len(example.change.kind) > 0
        ]

    def _rank_examples(
        self, examples: Iterable[ErrorExample], change: CodeChange | None = None
    ) -> list[ErrorExample]:
        """Sort `examples` by relevance, dropping those that contain the learner's own line."""
        return sorted(
            (
                example
                for example in examples
                if self._learner_lines.isdisjoint(map(_get_texts, example.erroneous_lines))
            ),
            key=lambda example: (
                example.message != self._template,
                change and example.change.kind != change.kind,
                change and example.change.subkind != change.subkind,
                -example.students,
                Indel.normalized_distance(example.token_shapes, self._token_shapes),
            ),
        )


def _select_likely_fixes(snapshot: Snapshot, fixes: _Fixes) -> list[_Fix]:
    """Return the best fix of each likely topic, with the topic's total confidence, best first."""
    fix_by_topic: dict[ChangeKind | str, _Fix] = {}
    for edits, confidence in fixes:
        if edits:
            change, offset = get_code_change(snapshot, edits)
            best = fix_by_topic.get(change.topic, _Fix(edits, 0, change, offset))
            fix_by_topic[change.topic] = best._replace(confidence=best.confidence + confidence)
    ranked = sorted(fix_by_topic.values(), key=lambda fix: -fix.confidence)
    return [
        fix for fix in ranked if fix.confidence >= _MIN_ALTERNATIVE_SHARE * ranked[0].confidence
    ]


def _get_texts(tokens: list[Token]) -> tuple[str, ...]:
    return tuple([token.text for token in tokens])
