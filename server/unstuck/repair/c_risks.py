"""Risks of C and C++ fixes that compile but may change what the program does."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import MISSING_HEADER
from unstuck.languages.c.lint.linter import add_warnings
from unstuck.repair.candidate import Candidate
from unstuck.repair.candidate_filters import count_removed_words
from unstuck.repair.code_preservation import TYPE_KEYWORDS
from unstuck.rules.c.notation import ELSE_IF_SPELLINGS
from unstuck.rules.c.usage import is_assigned, starts_new_value
from unstuck.rules.common.tokens import COMPARISONS
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, LOSSLESS
from unstuck.syntax.name_similarity import are_similar_names
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import Hunk
from unstuck.syntax.tokens import LINE_BREAKS, NAME, PUNCTUATION
from unstuck.text.edits import apply_edits, invert_edits

_OPERATORS = frozenset(
    "+ - * / % ^ & | ! ~ << >> < > <= >= == != && || = += -= *= /= %= ++ --".split()
)
_SUSPECT_REMARKS = ("-Wunused-value", "-Wunused-comparison", "-Wempty-body", "-Wmultichar")
"""Unlike a lint, these hold even if the file has other errors."""
_INEFFECTIVE_NAME_REMARKS = ("-Wtautological-compare", "-Wmissing-declarations")
_NON_OPERAND_KINDS = (PUNCTUATION, *LINE_BREAKS)


def is_intent_uncertain(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Whether `candidate` guesses a name, or changes a type, operand, operator or branch."""
    rule = candidate.proposal.rule
    renames = [hunk for hunk in candidate.hunks if is_rename(snapshot, hunk)]
    # An absent header or a dropped compiler flag may declare the name as written.
    is_context_incomplete = any(d.category == MISSING_HEADER for d in candidate.diagnostics or ())
    if rule == "elif":
        return False
    if renames and is_context_incomplete:
        return True
    if DECISIVE in candidate.flags:
        return False
    if AMBIGUOUS in candidate.flags or _invents_value(candidate):
        return True
    if rule == "reversed-assignment":
        return _overwrites_value(snapshot, candidate)
    if LOSSLESS in candidate.proposal.flags:
        return False
    return (
        not all(_corrects_spelling(snapshot, hunk) for hunk in renames)
        or _drops_code(snapshot, candidate)
        or any(_changes_operator(snapshot, hunk) for hunk in candidate.hunks)
        or _leaves_argument_unprinted(snapshot, candidate)
        or any(_adds_unlikely_declarator(snapshot, hunk) for hunk in candidate.hunks)
        or any(_omits_loop_condition(snapshot, hunk) for hunk in candidate.hunks)
    )


def adds_warning(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Whether the fixed program has a warning about the code that `candidate` writes.

    The original cannot be linted, so a warning elsewhere is assumed to predate the fix.
    """
    only_terminates = candidate.added_texts == [";"]
    if not only_terminates and _has_statement_remark(snapshot, candidate, _SUSPECT_REMARKS):
        return True
    if candidate.pending_errors or candidate.diagnostics is None:
        return False
    edits = candidate.proposal.edits
    fixed = Snapshot(snapshot.language, apply_edits(snapshot.text, edits), snapshot)
    changes = invert_edits(snapshot.text, edits)
    for warning in add_warnings(fixed, candidate.diagnostics):
        # A `}` that was missing does not cause a missing `return`.
        if warning in candidate.diagnostics or warning.code is DiagnosticCode.MISSING_RETURN:
            continue
        token = fixed.tokens[fixed.get_token_index(warning.start)]
        spans = [(warning.start, max(warning.end, token.end))]
        if warning.code is DiagnosticCode.UNINITIALIZED_VARIABLE and warning.related_offset:
            spans.append((warning.related_offset - 1, warning.related_offset))
        if any(start < edit.end and edit.start < end for start, end in spans for edit in changes):
            return True
    return False


def is_meaningless(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Whether the result compiles only by accident, and no learner can have meant it."""
    return _adds_ineffective_code(snapshot, candidate) or any(
        check(snapshot, hunk)
        for hunk in candidate.hunks
        for check in (_declares_in_update, _compares_with_offset, _divides_by_escape)
    )


def _adds_ineffective_code(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Whether clang finds that the statement has become `i < i`, `int;` or a bare string."""
    if any(text.endswith('"') for text in candidate.added_texts):
        return _has_statement_remark(snapshot, candidate, ["-Wunused-value"])
    adds_word = any(text.isidentifier() for text in candidate.added_texts)
    return adds_word and _has_statement_remark(snapshot, candidate, _INEFFECTIVE_NAME_REMARKS)


def _declares_in_update(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`n = n + 1;` to `int n = n + 1;`, which clang does not report beside another error."""
    adds_type = hunk.is_insertion and bool(hunk.texts) and TYPE_KEYWORDS.issuperset(hunk.texts)
    is_assignment = snapshot.token_texts[hunk.first + 1 : hunk.first + 2] == ["="]
    return adds_type and is_assignment and not starts_new_value(snapshot, hunk.first)


def _compares_with_offset(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`i + 1 == n` to `i + 1 == i`, whose result does not depend on `i`. clang accepts it."""
    if not is_rename(snapshot, hunk):
        return False
    left = snapshot.token_texts[max(hunk.first - 5, 0) : hunk.first]
    match left, snapshot.token_texts[hunk.stop]:
        case ["(" | ";" | "&&" | "||", name, "+" | "-", _, operator], ")" | ";" | "&&" | "||":
            return name == hunk.texts[0] and operator in COMPARISONS
    return False


def _divides_by_escape(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`"a"\\n` to `"a"/n`: after a string, the backslash starts an escape sequence."""
    row = snapshot.get_enclosing_row_span(hunk.first)
    return (
        hunk.get_removed(snapshot.token_texts)[:1] == ["\\"]
        and hunk.texts[:1] == ("/",)
        and any(text.endswith('"') for text in snapshot.token_texts[hunk.first - 1 : row.stop])
        and snapshot.token_texts[hunk.first + 1][0] in "abnrt"
    )


def _has_statement_remark(
    snapshot: Snapshot, candidate: Candidate, categories: Sequence[str]
) -> bool:
    """Whether the result has such a remark, with no `;` or line break between it and an edit."""
    edits = candidate.proposal.edits
    if not (remarks := [r for r in candidate.diagnostics or () if r.category in categories]):
        return False
    fixed = apply_edits(snapshot.text, edits)
    return any(
        {";", "\n"}.isdisjoint(fixed[remark.start : edit.start] + fixed[edit.end : remark.start])
        for edit in invert_edits(snapshot.text, edits)
        for remark in remarks
    )


def is_rename(snapshot: Snapshot, hunk: Hunk) -> bool:
    """Whether `hunk` replaces an identifier, not a keyword, with one identifier or keyword."""
    if not hunk.stop - hunk.first == len(hunk.texts) == 1:
        return False
    token = snapshot.tokens[hunk.first]
    is_identifier = token.kind == NAME and token.text not in snapshot.language.keywords
    return is_identifier and hunk.texts[0].replace("::", "").isidentifier()


def _corrects_spelling(snapshot: Snapshot, hunk: Hunk) -> bool:
    token, following = snapshot.tokens[hunk.first], snapshot.tokens[hunk.stop]
    old_name, new_name = (text.removeprefix("std::") for text in (token.text, hunk.texts[0]))
    if old_name.lower() in ELSE_IF_SPELLINGS:
        return False
    if new_name in TYPE_KEYWORDS and (old_name[0] == "u" != new_name[0] or old_name[-1].isdigit()):
        return False  # `uint` and `int64` are not `int`.
    if old_name in (f"{new_name}_s", f"{new_name.removesuffix('f')}ln"):
        return False  # `scanf_s` checks a bound, and `println` prints a newline.
    declaration = snapshot.find_declaration(new_name, token.start)
    if declaration and declaration.symbol == "TYPE":
        is_type_position = following.kind == NAME or following.text in ("*", "&", ">", "<")
        if not is_type_position and snapshot.token_texts[hunk.first - 1] != "new":
            return False
    return are_similar_names(old_name, new_name)


def _invents_value(candidate: Candidate) -> bool:
    """A declaration of a variable that is never assigned, or an argument that is a guess."""
    features = candidate.features.values
    if candidate.proposal.rule == "missing-declaration":
        return not features.get("written") and "=" not in candidate.hunks[0].texts
    return candidate.proposal.rule == "missing-argument" and features.get("likeness", 0) < 1


def _overwrites_value(snapshot: Snapshot, candidate: Candidate) -> bool:
    """`a + b = c` may be an equation or a comparison if `c` has a value already."""
    edit, texts = candidate.proposal.edits[0], snapshot.token_texts
    target = texts[snapshot.get_token_index(edit.end - 1)]
    return any(
        is_assigned(snapshot, index) and texts[index + 1 : index + 3] != ["=", "0"]
        for index in range(snapshot.get_token_index(edit.start))
        if texts[index] == target
    )


def _drops_code(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Whether an operand, a type keyword, an `else` or a jump is removed."""
    hunks = [hunk for hunk in candidate.hunks if not _removes_repeated_type(snapshot, hunk)]
    removed = Counter(text for hunk in hunks for text in hunk.get_removed(snapshot.token_texts))
    removed -= Counter(text for hunk in hunks for text in hunk.texts)
    drops_string = any(len(text) > 1 and text.endswith('"') for text in removed) and not any(
        text.endswith(('"', "'")) for text in candidate.added_texts
    )
    drops_keyword = not removed.keys().isdisjoint(["else", "break", "continue", *TYPE_KEYWORDS])
    return drops_string or drops_keyword or bool(count_removed_words(snapshot, hunks))


def _removes_repeated_type(snapshot: Snapshot, hunk: Hunk) -> bool:
    """The second `int` of `int a, int b;`."""
    texts = snapshot.token_texts
    type_start = snapshot.get_enclosing_row_span(hunk.first).start
    type_keywords = list(takewhile(TYPE_KEYWORDS.__contains__, texts[type_start : hunk.first]))
    is_repeated = hunk.get_removed(texts) == type_keywords
    return is_repeated and not hunk.texts and texts[hunk.first - 1] == ","


def _changes_operator(snapshot: Snapshot, hunk: Hunk) -> bool:
    """Whether an operator is removed, replaced by a different one, or guessed."""
    previous, following = hunk.get_neighbors(snapshot.tokens)
    removed = hunk.get_removed(snapshot.token_texts)
    follows_operand = previous.text in (")", "]") or previous.kind not in _NON_OPERAND_KINDS
    if not removed:
        is_algebraic = previous.end == following.start or "(" in following.text
        is_implied = hunk.texts == ("=",) or (hunk.texts == ("*",) and is_algebraic)
        is_infix = follows_operand and previous.text not in snapshot.language.keywords
        return is_infix and len(hunk.texts) == 1 and hunk.texts[0] in _OPERATORS and not is_implied
    if not _OPERATORS.issuperset(removed) or removed == ["*", "/"]:
        return False
    characters = set("".join(removed))
    if hunk.texts:
        return follows_operand and characters != set("".join(hunk.texts))
    is_repeated = characters in (set(previous.text), set(following.text))
    is_pointer_operator = characters <= {"*", "&"} and len(removed[0]) == 1 and not follows_operand
    return not (is_repeated or is_pointer_operator or [previous.text, *removed] == ["return", "="])


def _adds_unlikely_declarator(snapshot: Snapshot, hunk: Hunk) -> bool:
    """A comma that makes a variable of `integer` in `long integer n`, or declares a function."""
    texts = snapshot.token_texts
    first_text = texts[snapshot.get_enclosing_row_span(hunk.first).start]
    if hunk.texts != (",",) or first_text not in TYPE_KEYWORDS:
        return False
    is_unused = snapshot.token_counts[texts[hunk.first - 1]] == 1
    is_first_name = texts[hunk.first - 2] in TYPE_KEYWORDS and hunk.is_insertion
    is_method = hunk.get_removed(texts) == ["."] and texts[hunk.stop + 1 : hunk.stop + 2] == ["("]
    return (is_unused and is_first_name) or is_method


def _omits_loop_condition(snapshot: Snapshot, hunk: Hunk) -> bool:
    """`for (i = 0;)` to `for (i = 0;;)`, which never ends."""
    texts = snapshot.token_texts
    return (texts[hunk.first - 1], *hunk.texts, texts[hunk.stop])[-3:] == (";", ";", ")")


def _leaves_argument_unprinted(snapshot: Snapshot, candidate: Candidate) -> bool:
    """`printf("total " n)` needs a conversion specifier as well as its comma."""
    line = snapshot.lines.get_line_index(candidate.proposal.edits[0].start)
    return any(hunk.texts == (",",) for hunk in candidate.hunks) and any(
        d.category == "-Wformat-extra-args" and snapshot.lines.get_line_index(d.start) == line
        for d in candidate.diagnostics or ()
    )
