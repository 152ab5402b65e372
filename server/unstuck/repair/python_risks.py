"""Risks of Python fixes. Almost any expression compiles, so compiling says little about intent."""

from itertools import pairwise

from unstuck.repair.candidate import Candidate
from unstuck.rules.common.tokens import (
    ARITHMETIC,
    COMPARISONS,
    find_operand_start,
    follows_identifier,
)
from unstuck.rules.python.numbers import find_decimal_commas
from unstuck.rules.python.statements import BUILTIN_METHODS
from unstuck.syntax.brackets import find_enclosing_bracket, iterate_outer_indices
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import Hunk
from unstuck.syntax.tokens import CLOSING_BRACKET, LINE_BREAKS, STRING

VALUE_FUNCTIONS = frozenset("abs float input int len max min print round str sum".split())
"""Built-in functions that beginners call, and hardly ever pass as a value."""
ASSIGNMENTS = frozenset(["=", "+=", "-=", "*=", "/="])
OPERATORS = ARITHMETIC | COMPARISONS | ASSIGNMENTS | {*"and or not in is && || ^".split()}
_DEFINING_KEYWORDS = ("class", "def", "from", "import", "with")
_MEANING_CHANGING_KEYWORD_PAIRS = frozenset([("elif", "if"), ("def", "class")])


def is_meaningless(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Whether the result compiles only by accident, and no learner can have meant it."""
    return _joins_undefined_name(snapshot, candidate) or any(
        _creates_tuple_condition(snapshot, hunk)
        or _creates_string_condition(snapshot, hunk)
        or _leaves_function_uncalled(snapshot, hunk)
        or (not candidate.is_structural and _removes_empty_assignment(snapshot, hunk))
        for hunk in candidate.hunks
    )


def guesses_operator(snapshot: Snapshot, candidate: Candidate) -> bool:
    """`a b` to `a + b`: any other operator compiles too, unless one operand is a string."""
    return _chains_calls(snapshot, candidate.hunks[0]) or (
        not candidate.is_structural
        and any(
            hunk.is_insertion
            and hunk.texts[0] in ARITHMETIC | COMPARISONS
            and snapshot.token_texts[hunk.first - 1] != "import"
            and STRING
            not in [token.kind for token in snapshot.tokens[hunk.first - 1 : hunk.first + 1]]
            for hunk in candidate.hunks
        )
    )


def hides_missing_operand(snapshot: Snapshot, candidate: Candidate) -> bool:
    return _drops_operator(snapshot, candidate) or any(
        _drops_item(snapshot, hunk) for hunk in candidate.hunks
    )


def is_ambiguous(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Whether another change would compile too, and give the program another meaning."""
    texts, hunk = snapshot.token_texts, candidate.hunks[0]
    return (
        (*hunk.get_removed(texts), *hunk.texts) in _MEANING_CHANGING_KEYWORD_PAIRS
        # `print("Hi.upper()` to `print("Hi.upper(")` puts half of a call in the string.
        or any(text.endswith(('("', "('")) for text in candidate.added_texts)
        # `key=lambda (a, b): a` to `key=lambda a, b: a` is still called with one argument.
        or texts[hunk.first - 3 : hunk.first] == ["key", "=", "lambda"]
        or _matches_empty_brackets(snapshot, hunk)
        or _concatenates_string(candidate)
        or _separates_operands(snapshot, candidate)
        or _quotes_symbols(snapshot, candidate)
        or _changes_fraction(snapshot, hunk)
        or _closes_arithmetic(snapshot, hunk)
        or _ungroups_arithmetic(snapshot, hunk)
        or _converts_concatenation(snapshot, hunk)
    )


def _drops_operator(snapshot: Snapshot, candidate: Candidate) -> bool:
    """`print(5 +)` to `print(5)`."""
    if candidate.is_structural:
        return False
    texts = snapshot.token_texts
    removed = candidate.get_removed(range(len(texts)))
    dropped_count = sum(
        texts[index] in OPERATORS
        and texts[index] not in (texts[index - 1], texts[index + 1])  # A doubled keystroke.
        and texts[snapshot.get_enclosing_row_span(index).start] not in ("import", "from")
        for index in removed
    )
    # A dictionary has `:` in place of `=`.
    return dropped_count > sum(text in (*OPERATORS, ":") for text in candidate.added_texts)


def _drops_item(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`[1, , 3]` and `row[]`, which lack an item or an index; `n!`, `√n` and a question's `?`."""
    removed = hunk.get_removed(snapshot.token_texts)
    if hunk.texts or not removed:
        return False
    previous, token = snapshot.tokens[hunk.first - 1], snapshot.tokens[hunk.first]
    return (
        removed in (["[", "]"], ["!"], ["√"], ["?"])
        or (removed == [","] and previous.text in ("(", "["))
        or (previous.text == token.text == "," and previous.end < token.start)
    )


def _joins_undefined_name(snapshot: Snapshot, candidate: Candidate) -> bool:
    """`while count n:` to `while count_n:`, where no line defines that name."""
    texts = snapshot.token_texts
    return candidate.proposal.rule == "split-name" and not any(
        hunk.get_neighbors(texts)[1] in ("=", "(", "in")
        or texts[snapshot.get_enclosing_row_span(hunk.first).start] in _DEFINING_KEYWORDS
        or any(
            text in snapshot.token_counts or text in snapshot.language.keywords
            for text in hunk.texts
        )
        for hunk in candidate.hunks
    )


def _creates_tuple_condition(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`if (a > 0 b > 0):` to `if (a > 0, b > 0):`, which is always true."""
    opener = find_enclosing_bracket(snapshot, hunk.first) if hunk.texts == (",",) else None
    return opener is not None and snapshot.token_texts[opener - 1] in ("if", "elif", "while")


def _creates_string_condition(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`if (your condition):` to `if ("your condition"):`, which is always true."""
    texts = snapshot.token_texts
    is_string = len(hunk.texts) == 1 and hunk.texts[0].endswith('"')
    previous, following = hunk.get_neighbors(texts)
    keyword = texts[hunk.first - 2] if previous == "(" else previous
    return is_string and keyword in ("if", "elif", "while") and following in (")", ":")


def _leaves_function_uncalled(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`print(round 2)` to `print(round, 2)`."""
    name = snapshot.token_texts[hunk.first - 1]
    return hunk.texts == (",",) and name in VALUE_FUNCTIONS and name not in snapshot.declarations


def _removes_empty_assignment(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`x =` to `x,`, or joined with a `print` below it: only the learner knows the value."""
    texts = snapshot.token_texts
    span = snapshot.get_enclosing_row_span(hunk.first) if snapshot.row_count else range(0)
    if len(span) != 2 or texts[span[1]] not in ASSIGNMENTS:
        return False
    joins_print = hunk.first == span.stop and hunk.get_neighbors(texts)[1] == "print"
    return hunk.first <= span[1] < hunk.stop or joins_print


def _matches_empty_brackets(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`items = {]`, where no item shows which of the two brackets is meant."""
    texts = snapshot.token_texts
    opener = hunk.first if texts[hunk.first] in CLOSING_BRACKET else hunk.first - 1
    match texts[max(opener - 1, 0) : opener + 2]:
        case ["=", "(" | "[" | "{" as left, ")" | "]" | "}" as right]:
            return CLOSING_BRACKET[left] != right
    return False


def _concatenates_string(candidate: Candidate) -> bool:
    """`"total" n` to `"total" + n`, which raises for a number. A comma compiles too."""
    return not candidate.is_structural and any(
        hunk.is_insertion and hunk.texts == ("+",) for hunk in candidate.hunks
    )


def _separates_operands(snapshot: Snapshot, candidate: Candidate) -> bool:
    """`print(a b)` to `print(a, b)`: with no string beside it, an operator may be missing."""
    hunk = candidate.hunks[0]
    if candidate.is_structural or not hunk.is_insertion or hunk.texts != (",",):
        return False
    opener = find_enclosing_bracket(snapshot, hunk.first)
    is_in_call = opener is not None and snapshot.token_texts[opener] == "("
    is_signature = opener is not None and snapshot.token_texts[opener - 2] == "def"
    kinds = {token.kind for token in snapshot.tokens[hunk.first - 1 : hunk.first + 1]}
    return is_in_call and not is_signature and kinds.isdisjoint((STRING, *LINE_BREAKS))


def _quotes_symbols(snapshot: Snapshot, candidate: Candidate) -> bool:
    """`print(20x35)` and `print(=)`: without a word, the text may be a faulty expression."""
    removed = candidate.get_removed(snapshot.tokens)
    has_text = any(
        token.kind == STRING or token.text in ('"', "'") or token.text[:2].isalpha()
        for token in removed
    )
    return not has_text and any(text.endswith('"') for text in candidate.added_texts)


def extends_final_else(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`else x < 0:` to `elif x < 0:`. In the last branch, a plain `else:` may be meant."""
    if (*hunk.get_removed(snapshot.token_texts), *hunk.texts) != ("else", "elif"):
        return False
    row = snapshot.get_row_index(hunk.first)
    width = snapshot.get_indent_width(row)
    later_rows = range(row + 1, snapshot.row_count)
    first_texts = (
        snapshot.token_texts[snapshot.get_row_span(later).start]
        for later in later_rows
        if snapshot.get_indent_width(later) <= width
    )
    return next(first_texts, "") not in ("elif", "else")


def _changes_fraction(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`2,05` to `2,5`: the zero may be the first digit after a decimal comma."""
    if hunk.is_insertion or not snapshot.token_texts[hunk.first].startswith("0"):
        return False
    span = snapshot.get_enclosing_row_span(hunk.first)
    return hunk.first - 1 in find_decimal_commas(snapshot, span)


def _chains_calls(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`sin(x) cos(x)` to `sin(x).cos(x)`, where the second name is not a known method."""
    texts = snapshot.token_texts
    if hunk.texts != (".",) or not hunk.is_insertion or texts[hunk.first - 1] != ")":
        return False
    is_method_call = texts[find_operand_start(snapshot, hunk.first) - 1] == "."
    return not is_method_call and texts[hunk.first] not in BUILTIN_METHODS


def _closes_arithmetic(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`(a - b * c` and `row[i + 1`: the position of the closing bracket decides the result."""
    opener, texts = find_enclosing_bracket(snapshot, hunk.first), snapshot.token_texts
    if opener is None or not hunk.is_insertion or {*hunk.texts} not in ({")"}, {"]"}):
        return False
    if texts[opener] == "[":
        return texts[hunk.first] in ("+", "-")
    is_call = follows_identifier(snapshot, opener)
    row_suffix = set(texts[opener : snapshot.get_enclosing_row_span(opener).stop])
    return not is_call and bool(row_suffix & {"+", "-"} and row_suffix & {"*", "/", "//", "**"})


def _ungroups_arithmetic(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`a + b) / 2` without its `)`, where a `(` before `a` gives another result."""
    texts = snapshot.token_texts
    if hunk.texts or hunk.get_removed(texts) != [")"]:
        return False
    row = snapshot.get_enclosing_row_span(hunk.first)
    closer = next((i for i in row if texts[i] == ")" and i not in snapshot.matching_brackets), None)
    if closer is None or texts[closer + 1] not in ARITHMETIC - {"+", "-"}:
        return False
    operators = {texts[index] for index in iterate_outer_indices(snapshot, row.start, closer)}
    return bool(operators & (ARITHMETIC if texts[closer + 1] == "**" else {"+", "-"}))


def _converts_concatenation(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`str(age + " years"` closed at its end, which adds a string to the number to convert."""
    opener = find_enclosing_bracket(snapshot, hunk.first) if hunk.texts[:1] == (")",) else None
    if opener is None:
        return False
    # A later `)` may be matched with `str(`, so that the call appears to be closed already.
    for index in range(opener, hunk.first):
        if snapshot.token_texts[index - 1 : index + 1] == ["str", "("]:
            stop = min(snapshot.matching_brackets.get(index, hunk.first), hunk.first)
            pairs = pairwise(snapshot.tokens[index:stop])
            if any(left.text == "+" and right.kind == STRING for left, right in pairs):
                return True
    return False
