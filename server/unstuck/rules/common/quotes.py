"""Missing, extra and mismatched quotes on one line.

A wrong quote invalidates the tokens after it, so this rule reads the line as text. A `column` is an
offset into that line.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.proposal import Proposal
from unstuck.rules.registry import PYTHON, C, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import CHARACTER, CLOSING_BRACKET, NAME, NUMBER, STRING
from unstuck.text.edits import Edit, create_insertion

MAX_LINE_LENGTH = 400
_MAX_INSERTED_QUOTES, _MAX_CLOSING_QUOTES, _MAX_STRING_ENDS = 8, 4, 6
"""Limits on the number of alternatives."""
_MAX_UNQUOTED_CHARACTERS = 12
"""The length of the text between a quote that closes too early and the end of its string."""

_UNESCAPED_QUOTE = re.compile(r"""\\.|(["'])""")
_BEFORE_OPENING_QUOTE = re.compile(
    r"(?:^|[(\[{,=+:%]|\b(?:return|print|in|else|or|and))\s*[rfbu]?$"
)
_AFTER_CLOSING_QUOTE = re.compile(r"\s*(?:$|[,)\]};:+%#]|\.\w|//|/\*|(?:and|or|if|in|for|else)\b)")
_ARGUMENT_END = re.compile(r"[)\]}]+\s*[;:{]?\s*(?:$|#|//|/\*)|[,;]|:\s*$|\s*$|\)|\s\+|\.format\(")
_BEFORE_OPERAND = re.compile(r"^\s*|[(\[{,=:+]\s*|\b(?:return|print|in|else|or|and)\s+")
_AFTER_OPERAND = re.compile(r"[,)\]};:]|\s*\+|\s+%\s|\.\w+\(|\s+(?:and|or|if|in|for|else|#|//)")
_IO_CALL = re.compile(r"\b(?:printf|scanf|puts|print|input)\s*\(\s*")
_CODE_FRAGMENT = re.compile(r"\w\(|\w\[|==|\w=\w|[,(]&\w|;\s*\S|['\"] *[*+%] ")


@register_rule(
    *("early-quote", "escaped-quote", "extra-quotes", "inner-quotes"),
    *("missing-quotes", "mixed-quotes", "unclosed-quote", "wrong-quotes"),
    languages=[PYTHON, C],
    priority=810,
    fixtures=[
        Fixture('print("Sum, total)', 'print("Sum", total)'),
        Fixture("print(\"Hi')", 'print("Hi")'),
        Fixture('char *s = "a "b" c";', r'char *s = "a \"b\" c";', C),
    ],
)
def fix_quotes(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    line_index = snapshot.lines.get_line_index(error.start)
    line, offset = snapshot.lines[line_index], snapshot.lines.starts[line_index]
    if len(line) > MAX_LINE_LENGTH:
        return
    line_features = {"odd quotes": (line.count('"') - line.count('\\"')) % 2}
    for string_start, proposal in _propose_line_fixes(snapshot, line, error.start - offset):
        features = _get_string_features(line[string_start : proposal.edits[-1].end])
        edits = [Edit(offset + start, offset + end, text) for start, end, text in proposal.edits]
        yield replace(
            proposal, edits=edits, features=features | line_features | {**proposal.features}
        )


def _propose_line_fixes(
    snapshot: Snapshot, line: str, error_column: int
) -> Iterator[tuple[int, Proposal]]:
    """Yield the column where a string starts, and a proposal whose edits use columns."""
    quotes = [match.start() for match in _UNESCAPED_QUOTE.finditer(line) if match[1]]
    openers = [column for column in quotes if _BEFORE_OPENING_QUOTE.search(line, 0, column)]
    # Try the first string of the line, and the last two that start before the error.
    for start in sorted({*openers[:1], *[c for c in openers if c <= error_column][-2:]}):
        later_quotes = [column for column in quotes if column > start]
        yield from ((start, p) for p in _end_at_quote(snapshot, line, start, later_quotes))
        yield from ((start, p) for p in _end_at_argument_end(line, start, later_quotes))
    for match in re.finditer(r'"\s*((?:\\[nt])+(?=\s*[,)])|\)(?=,))', line):
        edit = Edit(*match.span(), f'{match[1]}"')
        yield match.start(), Proposal([edit], "early-quote", Title("move-quote"))
    slashes = [Edit(column - 1, column, "\\") for column in quotes[1:-1] if line[column - 1] == "/"]
    if slashes and len(slashes) % 2 == 0:
        yield 0, Proposal(slashes, "inner-quotes", Title("turn-slashes"), "slash")
    string_prefix = """[rfbu]*["')]""" if snapshot.language.has_significant_indentation else '[")]'
    if (call := _IO_CALL.search(line)) and not re.match(f"{string_prefix}|$", line[call.end() :]):
        for proposal in _quote_argument(line, call.end(), quotes):
            # In Python, escaping a complete string turns the code around it into text.
            if len(proposal.edits[1:-1]) < 2 or not snapshot.language.has_significant_indentation:
                yield call.end(), proposal
    for quote in "\"'":
        if sum(line[column] == quote for column in quotes) % 2 and _has_invalid_quotes(
            snapshot, line
        ):
            proposals = islice(_insert_quote(snapshot, line, quote), _MAX_INSERTED_QUOTES)
            yield from ((0, proposal) for proposal in proposals)


def _end_at_quote(
    snapshot: Snapshot, line: str, start: int, quotes: list[int]
) -> Iterator[Proposal]:
    """Assume that the string at column `start` ends at one of the later `quotes`."""
    are_quotes_interchangeable = snapshot.language.has_significant_indentation
    quote = line[start]
    other_quote = "'" if quote == '"' else '"'
    ends = [column for column in quotes if _AFTER_CLOSING_QUOTE.match(line, column + 1)]
    for end in ends[:_MAX_CLOSING_QUOTES]:
        inner = [column for column in quotes if column < end and line[column] == quote]
        switch = [Edit(column, column + 1, other_quote) for column in (start, end)]
        if line[end] == other_quote:
            if not inner:
                yield Proposal([Edit(end, end + 1, quote)], "mixed-quotes", variant="end")
                yield Proposal(switch[:1], "mixed-quotes", variant="start")
        elif inner:
            unquoted = line[inner[0] + 1 : inner[1]].strip() if len(inner) == 2 else ""
            if are_quotes_interchangeable and unquoted in snapshot.declarations:
                continue  # A variable between two strings must not become part of one string.
            yield Proposal(_escape_quotes(inner), "inner-quotes", Title("escape-quotes"), "escape")
            if quote == '"' or not re.search(r"\w'\w", line[start:end]):  # Keep apostrophes.
                edits = [Edit(column, column + 1, "") for column in inner]
                yield Proposal(edits, "extra-quotes", Title("remove-inner-quotes"))
            if are_quotes_interchangeable and other_quote not in line[start:end]:
                yield Proposal(switch, "inner-quotes", Title("switch-quotes"), "switch")
        elif not are_quotes_interchangeable:
            title = Title("double-quotes" if other_quote == '"' else "single-quotes")
            yield Proposal(switch, "wrong-quotes", title, f"{quote}{min(end - start, 3)}")


def _end_at_argument_end(line: str, start: int, quotes: list[int]) -> Iterator[Proposal]:
    """Assume that the string at column `start` extends past its last quote."""
    quote = line[start]
    ends = [*dict.fromkeys(match.start() for match in _ARGUMENT_END.finditer(line, start + 2))]
    ends = [end for end in ends if line[end - 1] != quote or line[end - 2] == "\\"]
    del ends[_MAX_STRING_ENDS // 2 : -_MAX_STRING_ENDS // 2]
    for end in ends:
        inner = [column for column in quotes if column < end and line[column] == quote]
        if not inner or (len(inner) == 1 and _AFTER_CLOSING_QUOTE.match(line, inner[0] + 1)):
            continue
        if "," not in line[inner[-1] : end] and end - inner[-1] < _MAX_UNQUOTED_CHARACTERS:
            edits = [*_escape_quotes(inner), create_insertion(end, quote)]
            yield Proposal(edits, "inner-quotes", Title("escape-and-close"), "close")
            edits = [*edits[:-2], Edit(inner[-1], inner[-1] + 1, ""), edits[-1]]
            yield Proposal(edits, "early-quote", Title("move-quote"))
    backslash = line.find("\\" + quote, start)
    if backslash > 0 and _AFTER_CLOSING_QUOTE.match(line, backslash + 2):
        yield Proposal(_escape_quotes([backslash]), "escaped-quote", Title("double-backslash"))


def _quote_argument(line: str, start: int, quotes: list[int]) -> Iterator[Proposal]:
    """Quote the argument at column `start`, unless it looks like code."""
    for end in {line.rfind(")"), line.find(",", start)}:
        argument = line[start:end]
        is_code = _CODE_FRAGMENT.search(argument) or ")(" in argument
        if end > start and re.search(r"\w", argument) and not is_code:
            escapes = _escape_quotes([c for c in quotes if start <= c < end and line[c] == '"'])
            edits = [create_insertion(start, '"'), *escapes, create_insertion(end, '"')]
            variant = "sentence" if re.search(r"\w \w|^%", argument) else "word"
            yield Proposal(edits, "missing-quotes", Title("quote-text"), variant)


def _insert_quote(snapshot: Snapshot, line: str, quote: str) -> Iterator[Proposal]:
    """Insert `quote` at each operand boundary where that makes all strings of `line` valid."""
    code_end = len(line.rstrip())
    starts = {match.end() for match in _BEFORE_OPERAND.finditer(line)}
    ends = {match.start() for match in _AFTER_OPERAND.finditer(line)} | {code_end}
    for column in sorted(starts | ends):
        new_line = f"{line[:column]}{quote}{line[column:]}"
        if column > code_end or _has_invalid_quotes(snapshot, new_line):
            continue
        tokens = snapshot.language.lexer.tokenize(new_line)
        texts = [token.text for token in tokens]
        is_unbalanced = any(texts.count(a) != texts.count(b) for a, b in CLOSING_BRACKET.items())
        edits = [create_insertion(column, quote)]
        for _, text, start, end in (t for t in tokens if t.kind in (STRING, CHARACTER)):
            features = _get_string_features(text) | {"line unbalanced": is_unbalanced}
            if text.lstrip("rfbu")[:1] == quote and new_line.find(quote, start) == column:
                if column in starts:
                    yield Proposal(edits, "missing-quotes", variant="open", features=features)
            elif end == column + 1 and column in ends:
                next_character = line[column : column + 1]
                yield Proposal(edits, "unclosed-quote", variant=next_character, features=features)


def _escape_quotes(columns: list[int]) -> list[Edit]:
    return [create_insertion(column, "\\") for column in columns]


def _has_invalid_quotes(snapshot: Snapshot, line: str) -> bool:
    """Whether `line` has an unmatched quote, or a string next to a name or a number."""
    tokens, keywords = snapshot.language.lexer.tokenize(line), snapshot.language.keywords
    kinds = [None if t.text in keywords or t.text == "print" else t.kind for t in tokens]
    return any(token.text in ("'", '"') for token in tokens) or any(
        {STRING, CHARACTER} & {*pair} and {NAME, NUMBER} & {*pair} for pair in pairwise(kinds)
    )


def _get_string_features(literal: str) -> dict[str, float]:
    """Describe for the ranker how much the proposed string `literal` resembles code."""
    content = literal.strip("\"'")
    depth = sum(map(literal.count, "([{")) - sum(map(literal.count, ")]}"))
    return {
        "quotes code": min(len(_CODE_FRAGMENT.findall(literal)), 3),
        "quotes a closer": depth < 0,
        "quotes an opener": depth > 0,
        "quotes a comma": "," in literal,
        "quotes a last comma": bool(re.search(r",\s*&?\w*$", content)),
        "quotes a plus": "+" in literal,
        "quotes nothing": not content,
    }
