"""Selects and renders the message and explanation for a diagnostic."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.messages.catalog import EntryMatch, find_matches, load_entries
from unstuck.messages.overrides import NO_OVERRIDES, MessageOverrides
from unstuck.messages.slots import get_diagnostic_slots, get_fix_slots
from unstuck.messages.templates import render_template
from unstuck.rules.proposal import Proposal
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import Hunk

ProposalWithHunks = tuple[Proposal, Sequence[Hunk]]


class RenderedMessage(NamedTuple):
    message: str
    """One short line. Here and in `explanation`, code is quoted with backticks."""
    explanation: str
    key: str
    """The catalog key of the entry, which a course uses to override it."""


def explain_diagnostic(
    snapshot: Snapshot,
    diagnostic: CompilerDiagnostic,
    fix: ProposalWithHunks | None,
    overrides: MessageOverrides = NO_OVERRIDES,
) -> RenderedMessage:
    """Describe the cause that a preferred `fix` implies, or `diagnostic` alone if it is None."""
    if diagnostic.suggested_fixes:  # A lint warning already names its cause.
        fix = None
    default, *notes = select_entries(snapshot, diagnostic, fix)

    def render_field(match: EntryMatch, field: str) -> str:
        return render_template(overrides.get_entry_template(match.entry, field), match.slots)

    def select_match(field: str) -> EntryMatch:
        """Return the most specific match whose `field` the course overrides, or `default`."""
        for match in _find_all_matches(snapshot, diagnostic, fix) if overrides.templates else ():
            # The unconditional entry only quotes the compiler, so it generalizes no other.
            if match.entry.when and f"{match.entry.key}.{field}" in overrides.templates:
                return match
        return default

    message = render_field(select_match("message"), "message")
    parts = (render_field(match, "explanation") for match in (select_match("explanation"), *notes))
    return RenderedMessage(message, " ".join(parts), default.entry.key)


def select_entries(
    snapshot: Snapshot, diagnostic: CompilerDiagnostic, fix: ProposalWithHunks | None
) -> list[EntryMatch]:
    """Return the most specific matching entry, followed by the first matching note, if any."""
    # The notes say that the code still compiles, which is false under `-Werror`.
    notes = (
        () if diagnostic.get_slot("error_flag") else load_entries(snapshot.language.name, "notes")
    )
    return [
        next(_find_all_matches(snapshot, diagnostic, fix)),
        *islice(find_matches(notes, get_diagnostic_slots(snapshot, diagnostic)), 1),
    ]


def _find_all_matches(
    snapshot: Snapshot, diagnostic: CompilerDiagnostic, fix: ProposalWithHunks | None
) -> Iterator[EntryMatch]:
    """Yield the matching causes and then messages, from the most specific to the most general."""
    language, slots = snapshot.language.name, get_diagnostic_slots(snapshot, diagnostic)
    if fix:
        fix_slots = slots | get_fix_slots(snapshot, *fix, diagnostic.start)
        yield from find_matches(load_entries(language, "causes"), fix_slots)
    yield from find_matches(load_entries(language, "messages"), slots)
