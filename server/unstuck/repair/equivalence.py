"""Merges fixes that give the same program apart from redundant parentheses.

`(a + b));` is fixed by removing a `)` or by adding a `(`. The ranker divides its probability
between the two, although they have the same meaning.
"""

from collections.abc import Iterator

from tree_sitter import Node

from unstuck.repair.candidate import Candidate
from unstuck.repair.paths import ScoredCandidate
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import apply_edits

_MAX_PROBABILITY_TO_MERGE = 0.9
"""Above this, the gain is not worth parsing each fix."""


def merge_equivalent_candidates(
    snapshot: Snapshot, scored: list[ScoredCandidate]
) -> list[ScoredCandidate]:
    """Drop the candidates that are equivalent to `scored[0]`, and add their probability to it."""
    (best, probability), *others = scored
    if probability > _MAX_PROBABILITY_TO_MERGE or not _edits_only_parentheses(snapshot, best):
        return scored
    alternatives = [other for other in others if _edits_only_parentheses(snapshot, other.candidate)]
    if not alternatives or not (expected := _serialize_line(snapshot, best)):
        return scored
    merged = [
        other for other in alternatives if _serialize_line(snapshot, other.candidate) == expected
    ]
    probability += sum(other.probability for other in merged)
    return [ScoredCandidate(best, probability), *(other for other in others if other not in merged)]


def _edits_only_parentheses(snapshot: Snapshot, candidate: Candidate) -> bool:
    changed = {*candidate.get_removed(snapshot.token_texts), *candidate.added_texts}
    return candidate.resolves_error and len(candidate.hunks) == 1 and changed in ({"("}, {")"})


def _serialize_line(snapshot: Snapshot, candidate: Candidate) -> list[tuple[str, int]] | None:
    """Return the syntax tree of the line that `candidate` edits, or None if it does not parse."""
    edits = candidate.proposal.edits
    fixed = Snapshot(snapshot.language, apply_edits(snapshot.text, edits), snapshot)
    line_index = fixed.lines.get_line_index(edits[0].start)
    start, end = fixed.lines.starts[line_index], fixed.lines.ends[line_index]
    if any(error.start <= end and start <= error.end for error in fixed.parse_errors):
        return None
    nodes = _walk_tree(fixed.tree.root, start, end)
    return [("line", line_index), *((node.type, node.child_count) for node in nodes)]


def _walk_tree(root: Node, start: int, end: int) -> Iterator[Node]:
    """Yield the nodes that overlap `start` to `end` in pre-order, omitting parentheses."""
    stack = [root]
    while stack:
        node = stack.pop()
        is_group = node.type == "parenthesized_expression"
        if not is_group:
            yield node
        children = reversed(node.named_children if is_group else node.children)
        stack += [
            child for child in children if child.start_byte <= end and start <= child.end_byte
        ]
