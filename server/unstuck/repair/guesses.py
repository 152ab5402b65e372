"""Sorts generic Python edits into corrections of a typo, and guesses at what is missing.

Almost any expression compiles, so a list of what is forbidden would never be complete. This
module lists the corrections instead: each restores punctuation in a position that needs it.
"""

from unstuck.repair.candidate import Candidate
from unstuck.rules.common.tokens import ARITHMETIC, COMPARISONS, follows_identifier
from unstuck.rules.python.statements import BUILTIN_METHODS
from unstuck.syntax.brackets import find_enclosing_bracket, iterate_outer_indices
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import Hunk
from unstuck.syntax.tokens import CLOSING_BRACKET, LINE_BREAKS, NAME, NUMBER, STRING

_BRACKETS = frozenset("()[]{}")
_SEPARATORS = frozenset(",.:;")
_CONNECTIVES = frozenset(["and", "or"])
_INFIX_OPERATORS = ARITHMETIC | COMPARISONS | _CONNECTIVES | {"%=", "+=", "-=", "*=", "/="}
_CONDITION_KEYWORDS = frozenset(["if", "elif", "while", "assert"])
_OPERAND_PREFIXES = _INFIX_OPERATORS | _CONDITION_KEYWORDS | {*"=([,", "return", "in"}


def is_guess(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Whether a generic `candidate` does more than correct a typo."""
    return not all(_corrects_typo(snapshot, hunk) for hunk in candidate.hunks)


def changes_only_brackets(snapshot: Snapshot, candidate: Candidate) -> bool:
    return candidate.get_changed_texts(snapshot.token_texts) <= {*_BRACKETS, *LINE_BREAKS}


def completes_unfinished_code(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Whether a generic `candidate` invents a missing operand, or drops its operator."""
    moved = set(candidate.get_removed(snapshot.token_texts)) & set(candidate.added_texts)
    return any(
        _invents_operand(snapshot, hunk) or _drops_operator(snapshot, hunk)
        for hunk in candidate.hunks
        if moved.isdisjoint([*hunk.get_removed(snapshot.token_texts), *hunk.texts])
    )


def _invents_operand(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`total =` to `total = input()` or `total = []`, and `round(, 2)` to `round(n, 2)`."""
    texts, keywords = snapshot.token_texts, snapshot.language.keywords
    if any(t.kind in (NAME, NUMBER, STRING) for t in hunk.get_removed(snapshot.tokens)):
        return False
    added = [text for text in hunk.texts if text not in LINE_BREAKS]
    previous, following = hunk.get_neighbors(texts)
    if any(text[0].isalnum() and text not in keywords for text in added):
        # `n > 0 or (< 9)` repeats its subject.
        row = snapshot.get_enclosing_row_span(hunk.first)
        return following not in COMPARISONS or added[0] not in texts[row.start : hunk.first]
    is_empty_pair = len(added) > 1 and CLOSING_BRACKET.get(added[0]) == added[1]
    return is_empty_pair and previous in _OPERAND_PREFIXES


def _drops_operator(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`a * ` to `a`, `a < and b` to `a < b` and `n %== 1` to `n == 1`, but not `a + * b`."""
    texts = snapshot.token_texts
    dropped = _INFIX_OPERATORS.intersection(hunk.get_removed(texts))
    first_text = texts[snapshot.get_enclosing_row_span(hunk.first).start]
    if not dropped or first_text in ("from", "import", ">>"):
        return False
    previous, following = hunk.get_neighbors(texts)
    if first_text == "def" and following in (",", ")"):  # A misplaced `*` or `/`.
        return False
    if dropped <= {"*", "**"} and _is_outside_expression(snapshot, hunk):
        return False
    kept = [*hunk.texts, previous, following]
    is_arithmetic = any(text[0] in ARITHMETIC for text in dropped)
    comparisons = COMPARISONS | {"="} if first_text in _CONDITION_KEYWORDS else COMPARISONS
    group = ARITHMETIC if is_arithmetic else comparisons
    return (_CONNECTIVES if dropped & _CONNECTIVES else group).isdisjoint(kept)


def _is_outside_expression(snapshot: Snapshot, hunk: Hunk) -> bool:
    """Whether `hunk` starts its row, or ends a row that assigns nothing, as markup does."""
    texts, row = snapshot.token_texts, snapshot.get_enclosing_row_span(hunk.first)
    is_assignment = any(
        texts[i] == "=" for i in iterate_outer_indices(snapshot, row.start, row.stop)
    )
    return hunk.first == row.start or (hunk.stop >= row.stop and not is_assignment)


def _corrects_typo(snapshot: Snapshot, hunk: Hunk) -> bool:
    texts, tokens = snapshot.token_texts, snapshot.tokens
    removed = [token for token in hunk.get_removed(tokens) if token.kind not in LINE_BREAKS]
    added = [text for text in hunk.texts if text not in LINE_BREAKS]
    first_text = texts[snapshot.get_enclosing_row_span(hunk.first).start]
    previous, following = hunk.get_neighbors(tokens)
    if any(token.kind in (NAME, NUMBER) for token in removed):
        ends_call = previous.text == ")" and following.kind in LINE_BREAKS  # `f(n)8`.
        is_doubled = len(removed) == 1 and removed[0].text in (previous.text, following.text)
        return not added and (ends_call or is_doubled or first_text == "from")
    is_beside_string = STRING in (previous.kind, following.kind)
    match [text for text in added if text not in _BRACKETS]:
        case []:
            return [token.text for token in removed] != ["[", "]"]
        case [","]:
            return _is_in_list(snapshot, hunk) or is_beside_string
        case ["."]:
            return following.text in BUILTIN_METHODS or first_text in ("from", "import")
        case ["+"]:
            return is_beside_string
        case ["="]:
            is_used = snapshot.token_counts[previous.text] > 1 or _is_in_list(snapshot, hunk)
            return previous.kind == NAME and is_used
        case ["=="]:
            is_test = first_text in _CONDITION_KEYWORDS or _is_in_list(snapshot, hunk)
            return is_test and [token.text for token in removed] == ["="]
        case ["in"]:
            return first_text == "for"
        case others:
            return all(text in _SEPARATORS or text.endswith(('"', "'")) for text in others)


def _is_in_list(snapshot: Snapshot, hunk: Hunk) -> bool:
    """Whether `hunk` is among arguments or items. Elsewhere, a comma creates a tuple."""
    if (opener := find_enclosing_bracket(snapshot, hunk.first)) is None:
        return False
    texts = snapshot.token_texts
    is_call = follows_identifier(snapshot, opener)
    has_items = "," in texts[opener : snapshot.matching_brackets.get(opener, hunk.first)]
    return is_call or has_items or texts[opener] != "("
