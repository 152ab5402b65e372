"""Extracts the ranker's features from a candidate's tokens, diagnostics and corrector scores.

The rankers were trained on these exact names, tags, scales and clipping bounds. Changing one
requires retraining; tests/test_ranker_features.py detects a name that no longer matches.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

import numpy as np

from unstuck.diagnostics.diagnostic import UNLINKED, CompilerDiagnostic
from unstuck.examples.repair_classes import format_repair_class
from unstuck.ml.inference import Array
from unstuck.repair.candidate import Candidate, Features
from unstuck.repair.patterns import (
    EditPatterns,
    count_open_brackets,
    format_pattern,
    format_relative_position,
    pad_symbol_ids,
)
from unstuck.syntax.brackets import find_enclosing_bracket, iterate_outer_indices
from unstuck.syntax.name_similarity import get_similarity_features
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import CLOSING_BRACKET, LINE_BREAKS, NAME, OPENING_BRACKET, PUNCTUATION
from unstuck.text.edits import invert_edits, map_offset

_NGRAM_CONTEXT_TOKENS, _CALL_CONTEXT_TOKENS = 400, 60
_MAX_SCORED_HUNKS, _MAX_PARSE_ERRORS, _MAX_TAGGED_CHANGE_TOKENS = 4, 20, 4
_MAX_DEFICIT, _MAX_NAME_USES = 3, 8
_MIN_CORRECTOR_LOG_PROBABILITY = -24
_UNTRAINED_WARNING = "-Wconditional-uninitialized"
_WARNING_PREFIXES = (
    *("-Wformat", "-Wunused-value", "-Wunused-variable", "-Wunused-comparison", "-Wparentheses"),
    *("-Wuninitialized", "-Wempty-body", "-Wmisleading-indentation", "-Wreturn-type"),
    *("-Wint-conversion", "-Wimplicit", "-Wmultichar", "-Wpointer", "-Wincompatible", "Syntax"),
)


class FeatureExtractor:
    """Extracts the features of the candidates for `errors[0]`."""

    def __init__(
        self,
        snapshot: Snapshot,
        errors: Sequence[CompilerDiagnostic],
        symbol_ids: Array,
        patterns: EditPatterns,
        class_probabilities: Mapping[str, float],
    ) -> None:
        self._snapshot, self._errors, self._symbol_ids = snapshot, errors, symbol_ids
        self._patterns, self._class_probabilities = patterns, class_probabilities
        self._template = errors[0].template
        self._error_index = index = snapshot.get_token_index(errors[0].start)
        self._error_row = snapshot.get_row_index(index)
        self._error_line_index = snapshot.lines.get_line_index(errors[0].start)
        related = errors[0].related_offset
        self._related_row = (
            None if related is None else snapshot.get_row_index(snapshot.get_token_index(related))
        )
        self._open_counts = count_open_brackets(snapshot.token_counts)
        context = slice(max(index - _NGRAM_CONTEXT_TOKENS, 0), index + _NGRAM_CONTEXT_TOKENS)
        texts = snapshot.token_texts[context]
        self._text_ngrams = {*_get_ngrams(texts, 2), *_get_ngrams(texts, 3)}
        self._symbol_ngrams = {*_get_ngrams(snapshot.symbols[context], 4)}
        line_count = len({snapshot.lines.get_line_index(error.start) for error in errors})
        self._error_values = {
            "errors": math.log(len(errors)) / 2,
            "error lines": math.log(line_count),
        }

    def add_static_features(self, candidates: Sequence[Candidate]) -> None:
        """Add the features that need no compilation."""
        hunks = [hunk for candidate in candidates for hunk in candidate.hunks[:_MAX_SCORED_HUNKS]]
        if not hunks:
            return
        scores = self._patterns.ngram_model.score_changes(
            self._symbol_ids,
            np.array([hunk.first for hunk in hunks]),
            np.array([hunk.stop for hunk in hunks]),
            pad_symbol_ids(self._snapshot.language, [hunk.symbols for hunk in hunks]),
        )
        gains, minima = (array.tolist() for array in scores)
        stop = 0
        for candidate in candidates:
            start, stop = stop, stop + len(candidate.hunks[:_MAX_SCORED_HUNKS])
            values = candidate.features.values
            values |= self._error_values
            values["fluency"] = max(min(sum(gains[start:stop]), 30), -30) / 8
            values["least fluent"] = min(minima[start:stop]) / 5
            self._add_change_features(candidate)
            self._add_text_features(candidate)
            self._add_context_features(candidate)

    def extract_verified_features(
        self, verified: Sequence[Candidate], with_correctors: bool
    ) -> list[Features]:
        """Return all features of the `verified` candidates, including those relative to others."""
        rows = [self._extract_compiler_features(candidate) for candidate in verified]
        # Warnings that all candidates share predate them, so only the differences count.
        for name in {name for row in rows for name in row.values if name.startswith("remark")}:
            shared_count = min(row.values.get(name, 0) for row in rows)
            for row in rows:
                row.values[name] = min(row.values.get(name, 0) - shared_count, 2)
        rows = [candidate.features + row for candidate, row in zip(verified, rows, strict=True)]
        if with_correctors:
            for row, candidate in zip(rows, verified, strict=True):
                row.values |= _get_corrector_values(candidate.corrector_scores)
        if len(verified) > 1:
            call_scores = self._score_calls(verified)
            for name in {name for scores in call_scores for name in scores}:
                _add_deficits(rows, name, call_scores)
        for name in ("fluency", "agreement", "errors mended"):
            _add_deficits(rows, name, [row.values for row in rows])
        return rows

    def _add_change_features(self, candidate: Candidate) -> None:
        snapshot, hunks, values = self._snapshot, candidate.hunks, candidate.features.values
        removed, tokens = (
            candidate.get_removed(snapshot.symbols),
            candidate.get_removed(snapshot.tokens),
        )
        added = [symbol for hunk in hunks for symbol in hunk.symbols]
        pattern, changes = format_pattern(snapshot, hunks), self._patterns.changes
        class_probability = self._class_probabilities.get(format_repair_class(removed, added), 0)
        values["pattern count"] = math.log1p(changes.overall[pattern]) / 3
        values["pattern share"] = changes.get_log_probability(self._template, pattern) / 4
        values["class"] = math.log(class_probability + 1e-3) / 4
        values["hunks"] = math.log(len(hunks))
        values["removed"] = math.log1p(len(removed))
        values["added"] = math.log1p(len(added))
        word_count = sum(token.kind not in (PUNCTUATION, *LINE_BREAKS) for token in tokens)
        values["words removed"] = min(word_count, 3)
        for opener, closer in CLOSING_BRACKET.items():
            old_count = self._open_counts[opener]
            new_count = old_count + added.count(opener) - added.count(closer)
            new_count -= removed.count(opener) - removed.count(closer)
            if new_count:
                values[f"unbalanced {opener}"] = 1
            if new_count != old_count:
                values["balance"] = values.get("balance", 0) + abs(old_count) - abs(new_count)
        if len(tokens) == len(added) == 1 and tokens[0].kind == NAME and "likeness" not in values:
            values |= get_similarity_features(tokens[0].text, candidate.added_texts[0])

    def _add_text_features(self, candidate: Candidate) -> None:
        """Describe the lines and names that the change touches, which symbols do not show."""
        snapshot, values = self._snapshot, candidate.features.values
        line_indices = {snapshot.lines.get_line_index(e.start) for e in candidate.proposal.edits}
        values["lines changed"] = math.log(len(line_indices))
        values["changes error line"] = self._error_line_index in line_indices
        for kind, texts in (
            ("added", candidate.added_texts),
            ("removed", candidate.get_removed(snapshot.token_texts)),
        ):
            names = {text for text in texts if text.isidentifier()}
            if names := names.difference(snapshot.language.literal_symbols, LINE_BREAKS):
                use_count = min(snapshot.token_counts[name] for name in names)
                values[f"{kind} name uses"] = math.log1p(min(use_count, _MAX_NAME_USES)) / 2
                values[f"{kind} name is rare"] = use_count == (kind == "removed")

    def _add_context_features(self, candidate: Candidate) -> None:
        """Describe the surroundings of the hunk that is nearest to the error."""
        snapshot, values, template = self._snapshot, candidate.features.values, self._template
        texts, symbols = snapshot.token_texts, snapshot.symbols
        hunk = min(candidate.hunks, key=lambda hunk: abs(hunk.first - self._error_index))
        first, stop = hunk.first, min(hunk.stop, len(texts) - 1)
        position = format_relative_position(snapshot, self._error_index, first)
        row, offset = snapshot.get_row_index(first), snapshot.tokens[first].start
        values["place share"] = self._patterns.positions.get_log_probability(template, position) / 3
        direction = "rows above" if row < self._error_row else "rows below"
        values[direction] = math.log1p(abs(row - self._error_row))
        values["tokens away"] = math.log1p(abs(first - self._error_index)) / 2
        values["on related row"] = row == self._related_row
        values["parser stumbled"] = any(
            error.start <= offset <= error.end
            for error in snapshot.parse_errors[:_MAX_PARSE_ERRORS]
        )
        # Programs are repetitive, so a fix whose n-grams occur in the file is more likely.
        new_texts = (*texts[max(first - 2, 0) : first], *hunk.texts, *texts[stop : stop + 2])
        new_symbols = (
            *symbols[max(first - 3, 0) : first],
            *hunk.symbols,
            *symbols[stop : stop + 3],
        )
        for name, file_ngrams, ngrams in (
            ("echoed pairs", self._text_ngrams, _get_ngrams(new_texts[1:-1], 2)),
            ("echoed triples", self._text_ngrams, _get_ngrams(new_texts, 3)),
            ("echoed shapes", self._symbol_ngrams, _get_ngrams(new_symbols, 4)),
        ):
            hits = [ngram in file_ngrams for ngram in ngrams]
            values[name] = sum(hits) / max(len(hits), 1)
        is_short = stop - first + len(hunk.texts) <= _MAX_TAGGED_CHANGE_TOKENS
        change = f"change {format_pattern(snapshot, [hunk]) if is_short else 'long'}"
        opener = find_enclosing_bracket(snapshot, first)
        enclosure = "" if opener is None else f"{symbols[opener - 1]}{texts[opener]}"
        spacing = [snapshot.tokens[i - 1].end < snapshot.tokens[i].start for i in (first, stop)]
        candidate.features.tags += (
            f"message {template}",
            change,
            f"{change} for {template}",
            f"{change} after {symbols[first - 1]}",
            f"{change} before {symbols[stop]}",
            f"{change} between {symbols[first - 1]} {symbols[stop]}",
            f"{change} inside {enclosure}",
            f"{change} on {symbols[snapshot.break_indices[row] + 1]}",
            f"{change} at {position}",
            f"{change} spaced {spacing[0]} {spacing[1]}",
            f"place {position} for {template}",
        )
        if opener is not None and OPENING_BRACKET.keys() & {texts[first], *hunk.texts}:
            # Describe the arguments that the call has if its bracket closes here.
            contents = [
                texts[index] for index in iterate_outer_indices(snapshot, opener + 1, first)
            ]
            comma_count = min(contents.count(","), 3)
            candidate.features.tags += (
                f"{change} ends {texts[opener - 1]} {comma_count}",
                f"{change} holds {symbols[opener - 1]} {comma_count} "
                f"{'for' in contents} {len(contents) == 1}",
            )

    def _score_calls(self, verified: Sequence[Candidate]) -> list[dict[str, float]]:
        """Score the same token range under each candidate, so that the scores are comparable."""
        snapshot, center, radius = self._snapshot, self._error_index, _CALL_CONTEXT_TOKENS
        texts, breaks = snapshot.token_texts, snapshot.break_indices
        start = max(min(candidate.hunks[0].first for candidate in verified), center - radius)
        stop = min(max(candidate.hunks[-1].stop for candidate in verified), center + radius)
        while (opener := find_enclosing_bracket(snapshot, start)) and texts[opener] != "{":
            start = opener
        start = max(breaks[snapshot.get_row_index(start)], center - 2 * radius)
        stop_row = min(snapshot.get_row_index(stop) + 1, snapshot.row_count)
        stop = min(breaks[stop_row] + 1, center + 2 * radius)
        scores = []
        for candidate in verified:
            new_texts = texts[start:stop]
            for hunk in reversed(candidate.hunks):
                if start <= hunk.first and hunk.stop <= stop:
                    new_texts[hunk.first - start : hunk.stop - start] = hunk.texts
            scores.append(self._patterns.call_statistics.score_calls(new_texts))
        return scores

    def _extract_compiler_features(self, candidate: Candidate) -> Features:
        snapshot, remaining = self._snapshot, candidate.pending_errors
        fixed_count = len(self._errors) - len(remaining)
        values = {
            "compiles": float(all(error.category == UNLINKED for error in remaining)),
            "errors mended": math.copysign(math.log1p(abs(fixed_count)), fixed_count),
        }
        if remaining:
            inverse_edits = invert_edits(snapshot.text, candidate.proposal.edits)
            offsets = [map_offset(error.start, inverse_edits) for error in remaining]
            old_offsets = {error.start for error in self._errors}
            next_index = snapshot.get_token_index(offsets[0])
            distance = min(abs(next_index - hunk.stop) for hunk in candidate.hunks)
            values["next error tokens away"] = math.log1p(min(distance, 40)) / 2
            values["next error on this row"] = snapshot.get_row_index(next_index) == self._error_row
            values["next error is earlier"] = next_index < self._error_index
            values["next error is known"] = offsets[0] in old_offsets
            values["new errors"] = math.log1p(sum(offset not in old_offsets for offset in offsets))
            values["next error is alike"] = remaining[0].template == self._template
        values |= Counter(
            name
            for diagnostic in candidate.diagnostics or ()
            # The ranker was trained without this warning option.
            if diagnostic.severity != "error" and diagnostic.category != _UNTRAINED_WARNING
            for prefix in [next(filter(diagnostic.category.startswith, _WARNING_PREFIXES), "")]
            for name in (f"remark {prefix}", "remarks")
        )
        return Features(values, [f"next {error.template}" for error in remaining[:1]])


def _get_ngrams(items: Sequence[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*[items[start:] for start in range(length)], strict=False)


def _add_deficits(rows: Sequence[Features], name: str, scores: list[dict[str, float]]) -> None:
    """Add to each row how far its score `name` is below that of the best row."""
    values = [row_scores.get(name, 0) for row_scores in scores]
    best = max(values, default=0)
    for row, value in zip(rows, values, strict=True):
        row.values[f"{name} behind"] = min(best - value, _MAX_DEFICIT)


def _get_corrector_values(scores: Mapping[str, float]) -> dict[str, float]:
    if not scores:
        return {"correctors ran": 1, "unscored": 1, "agreement": -3}
    mean = fmean(scores.values())
    scaled = {
        name: max(score, _MIN_CORRECTOR_LOG_PROBABILITY) / 5
        for name, score in {**scores, "agreement": mean}.items()
    }
    return scaled | {"correctors ran": 1, "belief": math.exp(mean) * 2}
