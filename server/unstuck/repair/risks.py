"""Classifies fixes that compile but may not be what the learner intended.

Such a fix is never preferred. `confidence_limits.py` has the limit for each kind of risk.
"""

from enum import StrEnum, auto

from unstuck.repair import c_risks, guesses, python_risks, python_statements
from unstuck.repair.candidate import Candidate
from unstuck.repair.candidate_filters import count_removed_words
from unstuck.repair.code_preservation import is_unrelated_name
from unstuck.rules.common.tokens import (
    ARITHMETIC,
    find_operand_start,
    is_tightly_bound,
)
from unstuck.rules.proposal import AMBIGUOUS, CERTAIN, DECISIVE, IMPLAUSIBLE, INVENTED
from unstuck.syntax.name_similarity import are_similar_names
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import LINE_BREAKS, NUMBER, PUNCTUATION


class Risk(StrEnum):
    SENSELESS = auto()
    """The fix invents a value, turns code into text or substitutes an unrelated variable."""
    IMPLAUSIBLE = auto()
    ALWAYS_RAISES = auto()
    GUESSES_WORD = auto()
    DROPS_OPERAND = auto()
    GUESSES_OPERATOR = auto()
    AMBIGUOUS = auto()
    UNCERTAIN_FIX = auto()
    """The cause of the error is certain, although it has two reasonable fixes."""
    UNCERTAIN_INTENT = auto()
    """See `c_risks.py`. It is checked only for the best candidate, not by `find_risk`."""


def find_risk(snapshot: Snapshot, candidate: Candidate) -> Risk | None:
    """Return the most serious risk of `candidate`, or None."""
    is_dynamic = not snapshot.language.is_statically_typed
    if _is_senseless(snapshot, candidate):
        return Risk.SENSELESS
    if IMPLAUSIBLE in candidate.flags:
        return Risk.IMPLAUSIBLE
    if is_dynamic and python_statements.creates_runtime_error(snapshot, candidate):
        # With other brackets, the line would usually raise too; a new comma or dot is the cause.
        is_cause = not (
            candidate.is_structural or guesses.changes_only_brackets(snapshot, candidate)
        )
        return Risk.SENSELESS if is_cause else Risk.ALWAYS_RAISES
    if _guesses_word(snapshot, candidate):
        return Risk.GUESSES_WORD
    if is_dynamic and python_risks.extends_final_else(snapshot, candidate.hunks[0]):
        return Risk.UNCERTAIN_FIX
    if AMBIGUOUS in candidate.flags or _splits_product(snapshot, candidate):
        return Risk.AMBIGUOUS
    if not is_dynamic or DECISIVE in candidate.flags:
        return None
    if python_risks.guesses_operator(snapshot, candidate):
        return Risk.GUESSES_OPERATOR
    if python_risks.hides_missing_operand(snapshot, candidate):
        return Risk.DROPS_OPERAND
    is_guess = not candidate.is_structural and guesses.is_guess(snapshot, candidate)
    return Risk.AMBIGUOUS if is_guess or python_risks.is_ambiguous(snapshot, candidate) else None


def list_renames(snapshot: Snapshot, candidate: Candidate) -> list[tuple[str, str]]:
    """Return the old and the new name for each identifier that is replaced by another."""
    return [
        (snapshot.token_texts[hunk.first], hunk.texts[0])
        for hunk in candidate.hunks
        if c_risks.is_rename(snapshot, hunk) and hunk.texts[0] not in snapshot.language.keywords
    ]


def _guesses_word(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Whether `candidate` invents a name or a number, or drops one without a rule."""
    if candidate.is_structural:
        return INVENTED in candidate.flags
    added = set(candidate.added_texts).difference(LINE_BREAKS, snapshot.language.keywords)
    adds_word = any(text[0].isalnum() for text in added)
    return adds_word or count_removed_words(snapshot, candidate.hunks) > 0


def _is_senseless(snapshot: Snapshot, candidate: Candidate) -> bool:
    if DECISIVE in candidate.flags:
        return False
    if candidate.proposal.rule == "missing-argument":
        return any(text.isdigit() for text in candidate.added_texts)
    if _quotes_expression(snapshot, candidate) or _substitutes_variable(snapshot, candidate):
        return True
    if _makes_body_a_condition(snapshot, candidate) or _quotes_number(snapshot, candidate):
        return True
    if snapshot.language.is_statically_typed:
        return c_risks.is_meaningless(snapshot, candidate)
    return (
        python_risks.is_meaningless(snapshot, candidate)
        or python_statements.creates_accidental_construct(snapshot, candidate)
        or (not candidate.is_structural and guesses.completes_unfinished_code(snapshot, candidate))
    )


def _makes_body_a_condition(snapshot: Snapshot, candidate: Candidate) -> bool:
    """`else if puts(s);` to `else if (puts(s));`, which leaves the `if` with an empty body."""
    texts, first = snapshot.token_texts, candidate.hunks[0].first
    closer = snapshot.matching_brackets.get(first + 1, first)
    return (
        candidate.added_texts == ["(", ")"]
        and texts[first - 2 : first] == ["else", "if"]
        and texts[closer : closer + 2] == [")", ";"]
    )


def _quotes_expression(snapshot: Snapshot, candidate: Candidate) -> bool:
    """`print(total /)` to `print("total /")`: the new string has no word that is not code."""
    removed = candidate.get_removed(snapshot.tokens)
    operands = [token for token in removed if token.kind != PUNCTUATION]
    symbols = {token.text for token in removed if token.kind == PUNCTUATION}
    return (
        any(text.endswith('"') for text in candidate.added_texts)
        and symbols <= {*ARITHMETIC, *"()[].,"}
        and len(removed) > 1
        and any(token.kind != NUMBER for token in removed)  # `1.2.3` is a version.
        and bool(operands)
        and all(
            token.kind == NUMBER
            or token.text in snapshot.declarations
            or "_" in token.text
            or token.text in python_risks.VALUE_FUNCTIONS
            for token in operands
        )
    )


def _quotes_number(snapshot: Snapshot, candidate: Candidate) -> bool:
    """`[1.5, 2.5.3]` to `[1.5, "2.5.3"]`: beside a number, it is not a version or a date."""
    hunk, tokens = candidate.hunks[0], snapshot.tokens
    neighbors = [*tokens[max(hunk.first - 2, 0) : hunk.first], *tokens[hunk.stop : hunk.stop + 2]]
    return (
        any(text.endswith('"') for text in hunk.texts)
        and {token.kind for token in hunk.get_removed(tokens)} == {NUMBER}
        and any(token.kind == NUMBER and "." in token.text for token in neighbors)
    )


def _substitutes_variable(snapshot: Snapshot, candidate: Candidate) -> bool:
    """`height` to `age`, where only `age` is declared, and the constant `MAX` to `s`."""
    if CERTAIN in candidate.flags:
        return False
    # Another language's models also propose short names that C++'s own rule rejects.
    needs_similarity = snapshot.language.borrows_models and not candidate.is_structural
    return any(
        is_unrelated_name(old_name, new_name)
        or (
            (needs_similarity or (old_name.isupper() and old_name[1:].isalpha()))
            and not are_similar_names(old_name, new_name)
        )
        for old_name, new_name in list_renames(snapshot, candidate)
        if new_name in snapshot.declarations
    )


def _splits_product(snapshot: Snapshot, candidate: Candidate) -> bool:
    """`t / 2(r + 1)` to `t / 2 * (r + 1)`, which moves a factor out of the divisor."""
    insertions = [hunk for hunk in candidate.hunks if hunk.is_insertion]
    return not any(hunk.texts == ("(",) for hunk in insertions) and any(
        hunk.texts == ("*",)
        and is_tightly_bound(snapshot, find_operand_start(snapshot, hunk.first))
        for hunk in insertions
    )
