"""Labels the candidates that equal the author's fix, or a complete step of it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz.distance import Indel, Levenshtein

from unstuck.diagnostics.diagnostic import UNLINKED
from unstuck.repair.candidate import Candidate
from unstuck.repair.candidate_filters import count_removed_words
from unstuck.rules.proposal import INVENTED
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import compute_hunks_to_target
from unstuck.syntax.tokens import LINE_BREAKS, STRING
from unstuck.text.edits import apply_edits
from unstuck.training.seq2seq import changes_only_layout


def _normalize_tokens(texts: Sequence[str], snapshot: Snapshot) -> list[str]:
    """Return the tokens to compare: without `#include` in C, and with uniform quotes in Python."""
    if snapshot.language.has_significant_indentation:
        return [text.replace("'", '"') for text in texts[:-1]]
    words = [text for text in texts if text not in LINE_BREAKS]
    skipped = {
        index + step
        for index, (word, header) in enumerate(pairwise(words))
        if word == "include" and header.endswith(">") and len(header) > 1
        for step in (-1, 0, 1)
    }
    return [word for index, word in enumerate(words) if index not in skipped]


def _flatten_tokens(words: Sequence[str]) -> str:
    """Join `words` without line breaks and trailing commas."""
    return re.sub(r", (?=[)\]}])", "", " ".join(word for word in words if word not in LINE_BREAKS))


class CandidateLabeler:
    def __init__(self, snapshot: Snapshot, target: str) -> None:
        self._snapshot, self._target = snapshot, target
        self._source_words = _normalize_tokens(snapshot.token_texts, snapshot)
        self._target_words = _normalize_tokens(
            Snapshot(snapshot.language, target).token_texts, snapshot
        )
        self._flattened = _flatten_tokens(self._source_words), _flatten_tokens(self._target_words)
        self._normalized_target = snapshot.language.normalize_program(target)
        self._total_distances: list[int] = [
            metric.distance(self._source_words, self._target_words)
            for metric in (Indel, Levenshtein)
        ]

    def _measure_progress(self, candidate: Candidate) -> int:
        """Return how much of the author's change `candidate` makes; 0 if it makes any other."""
        texts = list(self._snapshot.token_texts)
        for hunk in reversed(candidate.hunks):
            texts[hunk.first : hunk.stop] = hunk.texts
        words = _normalize_tokens(texts, self._snapshot)
        if words == self._target_words:
            return self._total_distances[0] + 2
        if _flatten_tokens(words) == self._flattened[1] != self._flattened[0]:
            return self._total_distances[0] + 1
        is_on_shortest_path = all(
            metric.distance(self._source_words, words) + metric.distance(words, self._target_words)
            == total
            for metric, total in zip((Indel, Levenshtein), self._total_distances, strict=True)
        )
        return Indel.distance(self._source_words, words) * is_on_shortest_path

    def label_closest(self, candidates: Sequence[Candidate]) -> list[bool]:
        """Label the candidates that make the largest part of the author's change."""
        amounts = list(map(self._measure_progress, candidates))
        return [0 < amount == max(amounts) for amount in amounts]

    def label_correct(self, verified: Sequence[Candidate]) -> list[bool]:
        """Label the author's fix if it is in `verified`, or else its largest complete step."""
        exact = list(map(self._is_exact, verified))
        if any(exact):
            return exact
        steps = [self._is_step(c) * (1 + self._measure_progress(c)) for c in verified]
        return [0 < step == max(steps) for step in steps]

    def _is_exact(self, candidate: Candidate) -> bool:
        if any(error.category != UNLINKED for error in candidate.pending_errors):
            return False
        language = self._snapshot.language
        text = apply_edits(self._snapshot.text, candidate.proposal.edits)
        if language.has_significant_indentation:
            return language.normalize_program(text) == self._normalized_target
        return (
            _normalize_tokens(Snapshot(language, text).token_texts, self._snapshot)
            == self._target_words
        )

    def _is_step(self, candidate: Candidate) -> bool:
        snapshot = self._snapshot
        changed = Snapshot(snapshot.language, apply_edits(snapshot.text, candidate.proposal.edits))
        lines = changed.lines
        edited_lines = {lines.get_line_index(edit.start) for edit in candidate.proposal.edits}
        if candidate.proposal.rule == "missing-declaration":
            return self._is_declared_in_target(candidate)
        if INVENTED in candidate.flags:  # The author chose another name or size.
            target_ranges = {
                hunk[:2] for hunk in compute_hunks_to_target(snapshot, self._target) if hunk.texts
            }
            return candidate.hunks[0][:2] in target_ranges
        if not self._measure_progress(candidate):
            # Lines that the author wrote are correct, however the diff aligns them.
            target_lines = {"".join(line.split()) for line in self._target.split("\n")}
            edits_code_only = all(
                "\n" not in e.text and (e.text + snapshot.text[e.start : e.end]).strip()
                for e in candidate.proposal.edits
            )
            source_lines = {"".join(line.split()) for line in snapshot.text.split("\n")}
            return edits_code_only and all(
                "".join(lines[index].split()) in target_lines - source_lines
                for index in edited_lines
            )
        if candidate.pending_errors:
            # If the author deleted a line, deleting one word of it is not a step.
            return candidate.resolves_error or not count_removed_words(snapshot, candidate.hunks)
        # It compiles, so the author's other changes were optional, except on the same line.
        remaining_changes = [
            changed.tokens[hunk.first]
            for hunk in compute_hunks_to_target(changed, self._target)
            if not changes_only_layout(changed, hunk)
            and not (
                hunk.stop - hunk.first == len(hunk.texts) == 1
                and changed.tokens[hunk.first].kind == STRING
            )
        ]
        added = candidate.added_texts
        if added and all(text in LINE_BREAKS for text in added):
            return False
        return edited_lines.isdisjoint(
            lines.get_line_index(token.start) for token in remaining_changes
        )

    def _is_declared_in_target(self, candidate: Candidate) -> bool:
        """Whether the author declared this name too, at any position and with any size."""
        source, target = self._snapshot, Snapshot(self._snapshot.language, self._target)
        return any(
            target.token_counts[name] > source.token_counts[name]
            or len(target.declarations[name]) > len(source.declarations.get(name, ()))
            for hunk in candidate.hunks
            for name in (*hunk.texts, source.token_texts[hunk.stop])
            if name in target.declarations and f" {name}" in candidate.proposal.title
        )
