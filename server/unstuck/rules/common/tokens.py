"""Token queries and edits that the rules of all languages share."""

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import CHARACTER, NAME, NUMBER, STRING
from unstuck.text.edits import Edit

COMPARISONS = frozenset(["<", ">", "!=", "==", "<=", ">="])
ARITHMETIC = frozenset(["+", "-", "*", "/", "//", "%", "**"])


def get_nearby_indices(snapshot: Snapshot, error: CompilerDiagnostic, rows_above: int = 0) -> range:
    """Return the token indices of the row of `error` and of `rows_above` rows before it."""
    if not snapshot.row_count:
        return range(0)
    row = snapshot.get_row_index(snapshot.get_token_index(error.start))
    first_span = snapshot.get_row_span(max(row - rows_above, 0))
    return range(first_span.start, snapshot.get_row_span(row).stop)


def find_occurrences(snapshot: Snapshot, span: range) -> list[range]:
    """Return every span in the file that has the same token texts as `span`."""
    texts, size = snapshot.token_texts, len(span)
    sequence = texts[span.start : span.stop]
    starts = (index for index, text in enumerate(texts) if text == sequence[0])
    return [range(i, i + size) for i in starts if texts[i : i + size] == sequence]


def find_operand_start(snapshot: Snapshot, operator: int) -> int:
    """Return where the name, call or subscript that ends before token `operator` starts."""
    start = operator - 1
    while snapshot.token_texts[start] in (")", "]") and start in snapshot.matching_brackets:
        start = snapshot.matching_brackets[start]
        previous = snapshot.tokens[start - 1]
        is_keyword = previous.text in ("if", "elif", "while", "and", "or")
        start -= previous.text == "]" or (previous.kind == NAME and not is_keyword)
    return start


def is_tightly_bound(snapshot: Snapshot, index: int) -> bool:
    """Whether the operand at `index` belongs to a `/`, `%` or power, and not to a `*` after it."""
    previous = index - 1 - (snapshot.token_texts[index - 1] in ("-", "+"))
    return snapshot.token_texts[previous] in ("/", "//", "%", "**", "^")


def is_identifier_or_number(snapshot: Snapshot, index: int) -> bool:
    token = snapshot.tokens[index]
    return token.kind in (NAME, NUMBER) and token.text not in snapshot.language.keywords


def follows_identifier(snapshot: Snapshot, opener: int) -> bool:
    """Whether the bracket at `opener` starts a call or a subscript, rather than a group."""
    previous = snapshot.tokens[opener - 1]
    return previous.kind == NAME and previous.text not in snapshot.language.keywords


def ends_operand(snapshot: Snapshot, index: int) -> bool:
    """Whether an operator after the token at `index` is binary."""
    token = snapshot.tokens[index]
    is_quoted_or_closer = token.kind in (STRING, CHARACTER) or token.text in (")", "]")
    return is_quoted_or_closer or is_identifier_or_number(snapshot, index)


def replace_span(snapshot: Snapshot, start: int, stop: int, new_text: str) -> Edit:
    """Replace the tokens from `start` up to `stop`, and keep the whitespace around them."""
    return Edit(snapshot.tokens[start].start, snapshot.tokens[stop - 1].end, new_text)


def replace_space_before(snapshot: Snapshot, index: int, new_text: str) -> Edit:
    return Edit(snapshot.tokens[index - 1].end, snapshot.tokens[index].start, new_text)
