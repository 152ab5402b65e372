"""Verifies fixes for warnings. They come from a linter or a rule, and skip the ranker."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from unstuck.diagnostics.diagnostic import HIGH_CONFIDENCE, CompilerDiagnostic
from unstuck.repair.candidate import Candidate
from unstuck.repair.paths import ScoredCandidate
from unstuck.repair.verification import BudgetedCompiler
from unstuck.rules.proposal import CERTAIN, Proposal
from unstuck.rules.registry import get_rules
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import compute_hunks
from unstuck.text.edits import Edit, apply_edits, invert_edits, map_offset

_LINT_RULE_ID = "review"
_MAX_FIXES = 3
_SEMANTIC_BUDGET = 60.0
"""In the units of `Language.estimate_check_cost`."""
_NEW_WARNING_PENALTY = 0.4
_MIN_SEMANTIC_RATIO = 0.45
"""Of the confidence of a further fix to that of the best one."""


def verify_warning_fixes(
    snapshot: Snapshot,
    warning: CompilerDiagnostic,
    diagnostics: Sequence[CompilerDiagnostic],
    compiler: BudgetedCompiler,
) -> list[ScoredCandidate]:
    """Return the fixes that remove `warning` without adding an error, best first."""
    if compiler.is_out_of_time:
        return []
    before = _count_visible_messages(diagnostics)
    scored: list[ScoredCandidate] = []
    for proposal in _list_proposals(snapshot, warning, compiler.checks_semantics):
        # The candidates are sorted, and verification can only lower a confidence.
        is_search_done = (
            sum(item.probability >= proposal.confidence for item in scored) >= _MAX_FIXES
        )
        is_search_done |= compiler.checks_semantics and compiler.spent_cost > _SEMANTIC_BUDGET
        if is_search_done or (scored and CERTAIN in proposal.flags) or compiler.is_out_of_time:
            break
        if confidence := _verify_proposal(snapshot, warning, proposal, before, compiler):
            hunks = compute_hunks(snapshot, proposal.edits)
            candidate = Candidate(proposal, hunks, resolves_error=True)
            scored.append(ScoredCandidate(candidate, confidence))
    scored.sort(key=lambda item: -item.probability)
    ratio = _MIN_SEMANTIC_RATIO if compiler.checks_semantics else 0
    return [item for item in scored if item.probability >= ratio * scored[0].probability]


def _list_proposals(
    snapshot: Snapshot, warning: CompilerDiagnostic, needs_confidence: bool
) -> Iterable[Proposal]:
    """If `needs_confidence`, the `CERTAIN` proposals of syntax rules do not qualify."""
    if warning.suggested_fixes:
        return [
            Proposal(fix.edits, _LINT_RULE_ID, fix.title, confidence=fix.confidence)
            for fix in warning.suggested_fixes
        ]
    rules = get_rules(snapshot.language.name)
    if not needs_confidence:
        proposals = (p for rule in rules for p in rule.propose(snapshot, warning) if p.edits)
        return (replace(p, confidence=HIGH_CONFIDENCE) for p in proposals if CERTAIN in p.flags)
    proposals = (p for rule in rules if rule.is_semantic for p in rule.propose(snapshot, warning))
    proposal_by_edits: dict[tuple[Edit, ...], Proposal] = {}
    for proposal in sorted(proposals, key=lambda proposal: -proposal.confidence):
        proposal_by_edits.setdefault(tuple(proposal.edits), proposal)
    return [proposal for edits, proposal in proposal_by_edits.items() if edits]


def _verify_proposal(
    snapshot: Snapshot,
    warning: CompilerDiagnostic,
    proposal: Proposal,
    before: Counter[str],
    compiler: BudgetedCompiler,
) -> float:
    """Return the confidence in `proposal`, or 0 to reject it."""
    text = apply_edits(snapshot.text, proposal.edits)
    compiled = compiler(text)
    if not _count_visible_messages(compiled) <= before:
        return 0
    after = [*compiled, *compiler.check_semantics(text)]
    offset = map_offset(warning.start, proposal.edits)
    if any(item.message == warning.message and item.start == offset for item in after):
        return 0
    counts = _count_visible_messages(after)
    if compiler.checks_semantics and counts[warning.message] > before[warning.message]:
        return 0
    # A new warning may be an older mistake that the fixed one hid, so the fix is still listed.
    added = [item for item in after if item.severity != "remark" and item.message not in before]
    changes = invert_edits(snapshot.text, proposal.edits)
    if compiler.checks_semantics and any(
        item.start < change.start and change.end < item.end for item in added for change in changes
    ):
        return 0  # The changed expression still raises.
    return proposal.confidence * (_NEW_WARNING_PENALTY if added else 1)


def _count_visible_messages(diagnostics: Iterable[CompilerDiagnostic]) -> Counter[str]:
    return Counter(
        diagnostic.message for diagnostic in diagnostics if diagnostic.severity != "remark"
    )
