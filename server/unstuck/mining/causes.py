"""Names the cause of an error or warning with a catalog message that quotes no student's code."""

import re
from collections.abc import Iterator
from string import Template
from typing import NamedTuple

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.languages.language import Language
from unstuck.messages.catalog import EntryMatch
from unstuck.messages.explanations import select_entries
from unstuck.messages.templates import render_template
from unstuck.mining.excerpts import IsolatedFix
from unstuck.rules.proposal import CERTAIN, Proposal
from unstuck.rules.registry import get_rules
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import compute_hunks
from unstuck.text.edits import apply_edits, compute_edit

_MASK, _NAME_MASK = "…", "NAME"
_POSITION_SLOTS = frozenset(
    {"anchor", "last_operand", "statement", "left", "right", "previous", "code", "above"}
)
"""Always masked, since they would split one cause into many."""
_POSITION_PHRASE = re.compile(rf" (?:on|after) line N\b|(?:(?: right)? after `{_MASK}`| here)$")


class Cause(NamedTuple):
    description: str
    """One line, with code between backticks."""
    is_semantic: bool = False
    """The program compiled, with this warning."""


def find_error_cause(
    language: Language, source: Snapshot, error: CompilerDiagnostic, fix: IsolatedFix | None
) -> Cause:
    """Use the student's own `fix` if it has a cause, then a certain rule, then `error` alone."""
    description = f"`{error.template}`"
    if fix:
        source, error = Snapshot(language, fix.excerpt.broken), fix.error
    for proposal in _iterate_proposals(language, source, error, fix):
        if hunks := compute_hunks(source, proposal.edits):
            match = select_entries(source, error, (proposal, hunks))[0]
            # Only a cause has the slots of a fix.
            cause = _describe_match(language, match) if "rule" in match.slots else ""
            if cause and not cause.startswith(f"`{_MASK}`"):  # Such as "`…` should be `…`".
                return Cause(cause)
    return Cause(_describe_match(language, select_entries(source, error, None)[0]) or description)


def find_warning_cause(language: Language, source: Snapshot, warning: CompilerDiagnostic) -> Cause:
    description = _describe_match(language, select_entries(source, warning, None)[0])
    return Cause(description or "Another warning", is_semantic=True)


def _iterate_proposals(
    language: Language, source: Snapshot, error: CompilerDiagnostic, fix: IsolatedFix | None
) -> Iterator[Proposal]:
    rules = get_rules(language.name)
    proposals = [p for rule in rules for p in rule.propose(source, error) if p.edits]
    if fix:
        normalize, fixed = language.normalize_program, fix.excerpt.fixed
        expected = normalize(fixed)
        yield from (
            p for p in proposals if normalize(apply_edits(source.text, p.edits)) == expected
        )
        yield Proposal([compute_edit(source.text, fixed)], "student")
    yield from (proposal for proposal in proposals if CERTAIN in proposal.flags)


def _describe_match(language: Language, match: EntryMatch) -> str:
    """Return the entry's message with masked slots; empty if it only quotes the compiler."""
    template = match.entry.message
    slot_names = Template(template).get_identifiers()
    if "said" in slot_names:
        return ""
    masked = {name: _mask_slot(language, name, match.slots[name]) for name in slot_names}
    if masked == {"old": _NAME_MASK, "new": _NAME_MASK}:
        return "A name is misspelled, or is the wrong one"
    return _POSITION_PHRASE.sub("", render_template(template, masked))


def _mask_slot(language: Language, name: str, value: str) -> str:
    """Keep only keywords, punctuation and the name of a built-in function such as `print`."""
    if name.endswith("line"):
        return "N"
    if name in _POSITION_SLOTS:
        return _MASK
    is_built_in = value in language.literal_symbols and (name == "function" or not value.isalnum())
    if is_built_in or value in language.keywords:
        return value
    return _NAME_MASK if value.isidentifier() else _MASK
