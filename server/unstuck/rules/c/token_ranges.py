"""Finds the bounds of C constructs by tokens, because a broken file has an unreliable tree."""

from collections.abc import Container

from unstuck.rules.common.tokens import ends_operand, follows_identifier
from unstuck.syntax.brackets import find_enclosing_bracket
from unstuck.syntax.language_syntax import Declaration
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_tokens
from unstuck.syntax.tokens import LINE_BREAKS
from unstuck.text.edits import Edit

TYPE_KEYWORDS = frozenset(
    "int float double char long short unsigned signed const static struct".split()
)

MEMBER_OPERATORS = (".", "->")


def skip_token(snapshot: Snapshot, index: int) -> int:
    """Return the index after the token at `index`, or after the bracket pair that it opens."""
    return max(snapshot.matching_brackets.get(index, index), index) + 1


def skip_line_break(snapshot: Snapshot, index: int) -> int:
    """Return `index`, or the next index if there is a line break; at most the last index."""
    is_break = "".join(snapshot.token_texts[index : index + 1]) in LINE_BREAKS
    return min(index + is_break, len(snapshot.tokens) - 1)


def find_previous_token(snapshot: Snapshot, index: int) -> int:
    """Return the index before `index`, or before the line break there."""
    return index - 1 - (snapshot.token_texts[index - 1] in LINE_BREAKS)


def starts_statement(snapshot: Snapshot, index: int) -> bool:
    """Whether the token at `index` starts a statement of a block, and not the body of an `if`."""
    return snapshot.token_texts[find_previous_token(snapshot, index)] in (";", "{", "}")


def skip_subscripts(snapshot: Snapshot, name_index: int) -> tuple[int, int]:
    """Return the index after the subscripts of the name at `name_index`, and their count."""
    stop, count = name_index + 1, 0
    while stop in snapshot.matching_brackets and snapshot.token_texts[stop] == "[":
        stop, count = skip_token(snapshot, stop), count + 1
    return stop, count


def find_subscripted_name(snapshot: Snapshot, index: int) -> int:
    """Return the index before the subscripts that end at `index`; `index` if there are none."""
    while snapshot.token_texts[index] == "]" and index in snapshot.matching_brackets:
        index = snapshot.matching_brackets[index] - 1
    return index


def find_postfix_start(snapshot: Snapshot, stop: int) -> int:
    """Return the first index of the operand, such as `v[i].next->x`, that ends before `stop`."""
    texts, start = snapshot.token_texts, stop
    while True:
        start = min(snapshot.matching_brackets.get(start - 1, start), start - 1)
        is_call = texts[start] == "(" and follows_identifier(snapshot, start)
        if texts[start - 1] in MEMBER_OPERATORS and ends_operand(snapshot, start - 2):
            start -= 1
        elif not is_call and not (texts[start] == "[" and ends_operand(snapshot, start - 1)):
            return start


def find_block(snapshot: Snapshot, index: int) -> range:
    """Return the block that starts at `index` or after a line break there; empty if none does."""
    opener = skip_line_break(snapshot, index)
    stop = skip_token(snapshot, opener) if is_block_start(snapshot, index) else opener
    return range(opener, stop)


def find_body(snapshot: Snapshot, index: int) -> range:
    """Return the block at `index`, or else the tokens up to the next `;`."""
    return find_block(snapshot, index) or range(index, find_expression_end(snapshot, index, (";",)))


def is_block_start(snapshot: Snapshot, index: int) -> bool:
    """Whether there is a `{` at `index`, or after a line break at `index`."""
    return snapshot.token_texts[skip_line_break(snapshot, index)] == "{"


def find_expression_end(snapshot: Snapshot, index: int, terminators: Container[str]) -> int:
    """Return the index of the next of `terminators`, or of an enclosing `)` or `}`."""
    texts, last = snapshot.token_texts, len(snapshot.tokens) - 1
    while index < last and texts[index] not in terminators and texts[index] not in (")", "}"):
        index = skip_token(snapshot, index)
    return min(index, last)


def find_type_start(snapshot: Snapshot, name_index: int) -> int:
    """Return the first index of the type before a declared name; `name_index` if it has none."""
    texts, start = snapshot.token_texts, name_index
    while texts[start - 1] == "*":
        start -= 1
    while texts[start - 1] in TYPE_KEYWORDS or snapshot.symbols[start - 1] in ("TYPE", "TAG"):
        start -= 1
    return start


def find_function_body(snapshot: Snapshot, index: int) -> range:
    """Return the outermost block that contains `index`, from its `{` up to its `}`."""
    opener = depth = 0
    for position, text in enumerate(snapshot.token_texts[:index]):
        if text == "{" and not depth:
            opener = position
        depth = max(depth + (text == "{") - (text == "}"), 0)
    stop = snapshot.matching_brackets.get(opener, len(snapshot.tokens))
    return range(opener, stop) if depth else range(0)


def is_parameter(snapshot: Snapshot, variable: Declaration) -> bool:
    opener = find_enclosing_bracket(snapshot, snapshot.get_token_index(variable.start))
    texts = snapshot.token_texts
    return opener is not None and texts[opener] == "(" and texts[opener - 1] != "for"


def is_sized_array(snapshot: Snapshot, variable: Declaration) -> bool:
    """Whether `sizeof` gives the size of all elements of `variable`, and not of a pointer."""
    is_array = snapshot.token_texts[snapshot.get_token_index(variable.start) + 1] == "["
    return is_array and not is_parameter(snapshot, variable)


def remove_declarator(snapshot: Snapshot, name_index: int, end: int | None = None) -> Edit | None:
    """Remove a variable from its declaration, or the whole declaration if it is the only one.

    Return None if the variable has an initializer, unless `end`, the index after it, is given.
    """
    texts, start = snapshot.token_texts, find_type_start(snapshot, name_index)
    end = end or skip_subscripts(snapshot, name_index)[0]
    if texts[end] not in (",", ";"):
        return None
    if texts[start - 1] == ",":
        return replace_tokens(snapshot, start - 1, end)
    if texts[end] == ";":
        return replace_tokens(snapshot, start, end + 1)
    while texts[name_index - 1] == "*":
        name_index -= 1
    return Edit(snapshot.tokens[name_index].start, snapshot.tokens[end + 1].start, "")


def is_joined_declaration(snapshot: Snapshot, word: str) -> bool:
    """Whether `word` is a type and a name that the file uses, such as `intk`."""
    keywords = filter(word.startswith, TYPE_KEYWORDS)
    return any(word.removeprefix(keyword) in snapshot.token_counts for keyword in keywords)
