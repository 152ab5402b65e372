"""Chooses the range to underline for an error."""

from collections.abc import Sequence

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.repair.paths import RepairStep, StepSequence
from unstuck.repair.risks import Risk, find_risk
from unstuck.rules.proposal import DECISIVE, NON_LOCAL, Proposal
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import Hunk
from unstuck.syntax.tokens import LINE_BREAKS

PREFERRED_PROBABILITY = 0.7
"""At or above this, a fix is preferred and the message states its cause as a fact."""

TRUSTED_PROBABILITY = 0.3
"""At or above this, a fix locates the error and its follow-on errors better than the compiler."""


def get_cause(step: RepairStep) -> tuple[Proposal, Sequence[Hunk]]:
    return step.scored_candidate.candidate.proposal, step.scored_candidate.candidate.hunks


def is_cause_certain(fixes: Sequence[StepSequence]) -> bool:
    """Whether the message may state the cause that `fixes[0]` implies as a fact."""
    if not fixes or len(fixes[0].steps) > 1:
        return False
    node, (best, probability) = fixes[0].steps[0]
    if probability >= PREFERRED_PROBABILITY:
        return True
    # A decisive rule knows the cause even if it has to guess a name or a size.
    candidates = [fix.steps[0].scored_candidate.candidate for fix in fixes]
    if all(DECISIVE in c.flags and c.proposal.rule == best.proposal.rule for c in candidates):
        return True
    is_trusted = probability >= TRUSTED_PROBABILITY and node.errors[0].severity == "error"
    return is_trusted and find_risk(node.snapshot, best) is Risk.UNCERTAIN_FIX


def locate_error(
    snapshot: Snapshot, error: CompilerDiagnostic, best: StepSequence | None
) -> tuple[int, int]:
    """Return the span of a trusted fix on another line, or else the span of `error`."""
    is_trusted = best and best.probability >= TRUSTED_PROBABILITY and error.severity == "error"
    if best and is_trusted and NON_LOCAL not in get_cause(best.steps[0])[0].flags:
        edits, get_line = best.edits, snapshot.lines.get_line_index
        distance = min(abs(get_line(edit.start) - get_line(error.start)) for edit in edits)
        # An uncertain fix on the adjacent line is not worth losing the specific message.
        if distance > (0 if best.probability >= PREFERRED_PROBABILITY else 1):
            edit = min(edits, key=lambda edit: abs(edit.start - error.start))
            old_text = snapshot.text[edit.start : edit.end]
            indent_length = len(old_text) - len(old_text.lstrip()) if old_text.strip() else 0
            return get_visible_span(snapshot, edit.start + indent_length, 0)
    return get_visible_span(snapshot, error.start, error.end)


def move_to_line(snapshot: Snapshot, span: tuple[int, int], line: int) -> tuple[int, int]:
    """`span` if it is on `line`, counted from 1; otherwise the nearest token on that line."""
    if snapshot.get_original_line_number(span[0]) == line:
        return span
    starts = (
        token.start
        for token in snapshot.tokens
        if token.kind not in LINE_BREAKS and snapshot.get_original_line_number(token.start) == line
    )
    nearest_start = min(starts, key=lambda start: abs(start - span[0]), default=span[0])
    return get_visible_span(snapshot, nearest_start, 0)


def get_visible_span(snapshot: Snapshot, start: int, end: int) -> tuple[int, int]:
    """Return a visible range: at least one token, and within one line."""
    lines, index = snapshot.lines, snapshot.get_token_index(start)
    line = lines.get_line_index(start)
    token = snapshot.tokens[index]
    if token.kind in LINE_BREAKS:
        starts_line = token.end < lines.ends[line] and index < len(snapshot.tokens) - 1
        token = snapshot.tokens[index + 1 if starts_line else max(index - 1, 0)]
        return (token.start, token.end) if token.kind not in LINE_BREAKS else (start, start)
    return token.start, min(max(end, token.end), lines.ends[lines.get_line_index(token.start)])
