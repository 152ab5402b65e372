"""Rejects generic edits that would compile but mislead a learner.

Each rule targets a known error. Learned patterns, neural models and compiler fix-its do not, so
they must pass the checks of `code_preservation.py` and the filters here.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from unstuck.repair.candidate import Candidate
from unstuck.repair.code_preservation import (
    CONTROL_WORDS,
    STATEMENT_SEPARATORS,
    TYPE_KEYWORDS,
    TokenChange,
)
from unstuck.rules.c.usage import is_other_operand, is_own_initializer
from unstuck.rules.common.tokens import COMPARISONS
from unstuck.syntax.brackets import find_enclosing_bracket
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import Hunk
from unstuck.syntax.tokens import LINE_BREAKS, NUMBER
from unstuck.text.edits import map_offset

_NO_OP_WARNINGS = ("-Wunused-value", "-Wunused-comparison", "-Wmissing-declarations")


def preserves_code(snapshot: Snapshot, hunks: Sequence[Hunk]) -> bool:
    """Whether `hunks` keep the learner's code, invent no value and create no meaningless code."""
    change = TokenChange(snapshot, hunks)
    return not (
        change.loses_code()
        or change.invents_value()
        or any(rejects(snapshot, hunk) for hunk in hunks for rejects in _HUNK_FILTERS)
    )


def count_removed_words(snapshot: Snapshot, hunks: Sequence[Hunk]) -> int:
    """Return the net number of removed words, in names, numbers and strings."""
    keywords = snapshot.language.keywords
    removed = [text for hunk in hunks for text in hunk.get_removed(snapshot.token_texts)]
    removed_count = sum(_count_words(text) for text in removed if text not in keywords)
    return max(removed_count - sum(_count_words(text) for hunk in hunks for text in hunk.texts), 0)


def leaves_no_op_statement(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Whether the compiled `candidate` leaves a statement without effect on its line."""
    edits, hunks, lines = candidate.proposal.edits, candidate.hunks, snapshot.lines
    only_terminates = all(hunk.texts == (";",) and hunk.is_insertion for hunk in hunks)
    if only_terminates and snapshot.token_texts[hunks[0].first - 2] not in {
        *STATEMENT_SEPARATORS,
        "{",
    }:
        return False  # The learner wrote the statement.
    line_index = lines.get_line_index(edits[0].start)
    start, end = lines.starts[line_index], map_offset(lines.ends[line_index], edits)
    return any(
        diagnostic.category in _NO_OP_WARNINGS and start <= diagnostic.start <= end
        for diagnostic in candidate.diagnostics or ()
    )


def _count_words(text: str) -> int:
    return 0 if text in LINE_BREAKS else len(re.findall(r"\w+", text))


def _invents_statement(snapshot: Snapshot, hunk: Hunk) -> bool:
    """Whether `hunk` adds a statement such as `return;`, or any body for an `if` or a loop."""
    previous = snapshot.token_texts[hunk.first - 1]
    is_insertion = set(hunk.get_removed(snapshot.token_texts)) <= set(LINE_BREAKS)
    is_body = is_insertion and _is_body_position(snapshot, hunk.first - (previous in LINE_BREAKS))
    if hunk.texts == (";",):
        return is_body
    if "pass" in hunk.texts:
        return is_insertion
    if not hunk.texts or hunk.texts[0] not in CONTROL_WORDS:
        return False
    return (hunk.texts[-1] == ";" and previous != ":") or is_body


def _is_body_position(snapshot: Snapshot, token_index: int) -> bool:
    """Whether the body of an `if`, an `else` or a loop starts at `token_index`."""
    keyword = snapshot.token_texts[snapshot.matching_brackets.get(token_index - 1, token_index) - 1]
    may_end_do_loop = keyword == "while" and "do" in snapshot.token_counts
    return keyword in ("if", "else", "for", "while") and not may_end_do_loop


def _removes_empty_parentheses(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`print()` to `print`."""
    texts = snapshot.token_texts
    return texts[hunk.first - 1] in CONTROL_WORDS and hunk.get_removed(texts) == ["(", ")"]


def _replaces_def(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`class` accepts any expression in its parentheses, so it hides an invalid parameter."""
    return hunk.get_removed(snapshot.token_texts) == ["def"] and hunk.texts == ("class",)


def _makes_main_a_prototype(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`int main()` to `int main();`, which does not link."""
    texts = snapshot.token_texts
    opener = snapshot.matching_brackets.get(hunk.first - 1, 0)
    return hunk.texts == (";",) and texts[max(opener - 2, 0) : opener] == ["int", "main"]


def _changes_block_brace(snapshot: Snapshot, hunk: Hunk) -> bool:
    """A block's `}` at the end of a line is left to the rule that reads the indentation."""
    texts = snapshot.token_texts
    previous, following = hunk.get_neighbors(texts)
    return (
        not snapshot.language.has_significant_indentation
        and [*hunk.get_removed(texts), *hunk.texts] == ["}"]
        and previous in (";", "}", *LINE_BREAKS)
        and following in LINE_BREAKS
    )


def _splits_number(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`1..9` and `1.2.3` are each meant as one value, although they are two tokens."""
    pairs = pairwise(snapshot.tokens[max(hunk.first - 1, 0) : hunk.stop + 1])
    return any(
        left.kind == right.kind == NUMBER and left.end == right.start for left, right in pairs
    )


def _splits_sum(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`a + b` to `a, +b`."""
    is_comma = hunk.is_insertion and hunk.texts == (",",)
    return is_comma and snapshot.token_texts[hunk.first] == "+"


def _initializes_from_itself(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`int *p = p`."""
    return snapshot.language.is_statically_typed and any(
        is_own_initializer(snapshot, hunk.first, text) for text in hunk.texts
    )


def _repeats_other_operand(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`i < n` and `i < ;` to `i < i`."""
    if len(hunk.texts) != 1 or not hunk.texts[0].isidentifier():
        return False
    texts, name = snapshot.token_texts, hunk.texts[0]
    if hunk.is_insertion:
        return texts[hunk.first - 1] in COMPARISONS and texts[hunk.first - 2] == name
    return hunk.stop == hunk.first + 1 and is_other_operand(snapshot, hunk.first, name)


def _invents_condition(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`while ()` and `if {` to `while (n)` and `if (n) {`."""
    texts = snapshot.token_texts
    code = [
        *texts[max(hunk.first - 2, 0) : hunk.first],
        *hunk.texts,
        *texts[hunk.stop : hunk.stop + 1],
    ]
    return hunk.is_insertion and any(
        code[index] in ("if", "while", "switch")
        and code[index + 1 : index + 4 : 2] == ["(", ")"]
        and code[index + 2] in hunk.texts
        for index in range(len(code))
    )


def _uses_next_statement_as_value(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`x = ;` or `i < ;` without its `;`, which takes the next statement as the missing value."""
    removed = hunk.get_removed(snapshot.token_texts)
    previous, following = hunk.get_neighbors(snapshot.token_texts)
    return (
        not hunk.texts
        and previous in ("=", *COMPARISONS)
        and (removed == [";"] or (removed == [")"] and following in LINE_BREAKS))
    )


def _misplaces_declaration(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`int i;` in front of a statement on its line. A rule declares it with the others."""
    return hunk.is_insertion and ";" in hunk.texts and hunk.texts[0] in TYPE_KEYWORDS


def _creates_unused_comparison(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`a + b = c` to the statement `a + b == c`."""
    if hunk.texts != ("==",):
        return False
    texts, language = snapshot.token_texts, snapshot.language
    opener = find_enclosing_bracket(snapshot, hunk.first)
    is_in_block = opener is None or (
        texts[opener] == "{" and not language.has_significant_indentation
    )
    row_prefix = texts[snapshot.break_indices[snapshot.get_row_index(hunk.first)] : hunk.first]
    return is_in_block and "=" not in row_prefix and language.keywords.isdisjoint(row_prefix)


def _leaves_bare_name(snapshot: Snapshot, hunk: Hunk) -> bool:
    """Whether a deletion leaves only one identifier on its row."""
    if hunk.texts:
        return False
    texts, span = snapshot.token_texts, snapshot.get_enclosing_row_span(hunk.first)
    remaining = [texts[index] for index in span if not hunk.first <= index < hunk.stop]
    is_word = len(remaining) == 1 and remaining[0].isidentifier()
    return is_word and remaining[0] not in snapshot.language.keywords


_HUNK_FILTERS = (
    _invents_statement,
    _removes_empty_parentheses,
    _replaces_def,
    _makes_main_a_prototype,
    _changes_block_brace,
    _splits_number,
    _splits_sum,
    _initializes_from_itself,
    _repeats_other_operand,
    _invents_condition,
    _uses_next_statement_as_value,
    _misplaces_declaration,
    _creates_unused_comparison,
    _leaves_bare_name,
)
