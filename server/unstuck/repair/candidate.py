"""A proposed change, with the results of ranking and verifying it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.rules.proposal import NO_FLAGS, Proposal, ProposalFlag
from unstuck.syntax.token_diff import Hunk


@dataclass
class Features:
    """The ranker's input: named values of about unit scale, and categorical tags."""

    values: dict[str, float] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)

    def __add__(self, other: Features) -> Features:
        return Features(self.values | other.values, self.tags + other.tags)


@dataclass(eq=False)
class Candidate:
    proposal: Proposal
    """The first proposal with these hunks. `features` accumulates those of all of them."""
    hunks: tuple[Hunk, ...]
    features: Features = field(default_factory=Features)
    prior_probability: float = 0.0
    """The estimate before compiling."""
    diagnostics: list[CompilerDiagnostic] | None = None
    """The diagnostics after the change; None until it has been compiled."""
    pending_errors: list[CompilerDiagnostic] = field(default_factory=list)
    is_progress: bool = False
    corrector_scores: dict[str, float] = field(default_factory=dict)
    """The log probability from each direction's corrector."""
    resolves_error: bool = False
    """Whether the change removes the error, as opposed to moving it within its line."""
    flags: ProposalFlag = NO_FLAGS
    """The union of the flags of all proposals that made this change."""
    is_structural: bool = False
    """Whether any of those proposals is not `GENERIC`."""

    @property
    def added_texts(self) -> list[str]:
        return [text for hunk in self.hunks for text in hunk.texts]

    def get_changed_texts(self, token_texts: Sequence[str]) -> set[str]:
        """Return the texts that are added, and those that are removed from `token_texts`."""
        return {*self.added_texts, *self.get_removed(token_texts)}

    def get_removed[Item](self, items: Sequence[Item]) -> list[Item]:
        """Select the replaced ones from a snapshot's tokens, token texts or symbols."""
        return [item for hunk in self.hunks for item in items[hunk.first : hunk.stop]]
