"""String literals with a wrong terminator, escape sequence or replacement field."""

import re
from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.python.line_syntax import is_code
from unstuck.rules.common.quotes import MAX_LINE_LENGTH
from unstuck.rules.common.tokens import get_nearby_indices, replace_span
from unstuck.rules.proposal import CERTAIN, DECISIVE, NO_FLAGS, Proposal
from unstuck.rules.python.line_patterns import find_line_matches
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.brackets import find_unclosed_brackets
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.syntax.tokens import CLOSING_BRACKET, LINE_BREAKS, STRING
from unstuck.text.edits import Edit, create_insertion

_MAX_TRIPLE_QUOTES = 40
_UNTERMINATED_CODES = (
    DiagnosticCode.UNTERMINATED_STRING,
    DiagnosticCode.UNTERMINATED_TRIPLE_QUOTED_STRING,
)
_TRUNCATED_CALL = re.compile(r"""[^"'#]*\b(?:print|input) *\(f?"[^"()]*[^"()\\\s]\s*""")
_ESCAPED_CLOSING_QUOTE = re.compile(r"""[^"'#]*(["'])(?:\\\\|\\?[^"'\\])*(\\)\1\)*\s*""")
_QUOTED_PARENTHESIS = re.compile(r"""[^()]*[^():;-]\)["']""")
"""A string that ends with an unmatched `)`, except in an emoticon."""
_STRING_WITH_APOSTROPHE = re.compile(
    r"[(\[,=+] *f?(')(?:(?:[^'\\]*[A-Za-z])?'(?:s|t|m|d|re|ve|ll)\b)+[^'\\]*'(?= *(?:$|[,)\]+:#]))"
)
_FSTRING_PREFIX = re.compile(r"""(?i)(?:r?f|fr)["']""")
_UNCLOSED_FIELD = re.compile(
    r"(?<!\{)\{\w++(?:\.\w+|\([^(){}]*\)|\[[^\[\]{}]*\]| *[-+*/%]+ *\w+)*+"
    r"(?:![rsa]\b)?+(?::(?:[^{}]?[<>^]|[-+]?\d+|[,_](?! )|\.\d+|[bdefgsx]\b|%)+)?+(?![^{]*\})"
)
"""An expression with its optional conversion and format specification, and no `}` after it."""
_UNCLOSED_BRACKET_IN_FIELD = re.compile(r"(?<=\w)([(\[])[\w.']*(?=(?::[^{}()\[\]]*)?\})")
_UNOPENED_FIELD = re.compile(r"""(^f["']|\})[^{}]*?\b(\w+)(?::[^{} ]*)?(?=\}(?!\}))""")
_FIELD_WITH_STRING = re.compile(r"""\{[\w.]+[\[(](["'])[\w ]*(\1)[\])][^{}"']*\}""")
_BARE_FORMAT = r"[(,+] *(\{?([\w.]+): ?(,?\.\d+f)\}?)(?= *[,)+])"
_TRAILING_SPACES = re.compile(r"[ \t]+(?=\n)")


@register_rule(
    *("unclosed-quote", "escaped-quote", "quoted-bracket"),
    languages=[PYTHON],
    priority=820,
    fixtures=[
        Fixture('print("Hi', 'print("Hi")'),
        Fixture(r'print("C:\")', r'print("C:\\")'),
        Fixture('print("Hi)"', 'print("Hi")'),
    ],
)
def fix_unterminated_string(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    lines, texts, span = snapshot.lines, snapshot.token_texts, get_nearby_indices(snapshot, error)
    line_index = lines.get_line_index(error.start)
    line, line_start = lines[line_index], lines.starts[line_index]
    if not span or len(line) > MAX_LINE_LENGTH:
        return
    openers = find_unclosed_brackets(snapshot, span)
    closers = "".join(CLOSING_BRACKET[texts[index]] for index in reversed(openers))
    if error.code in _UNTERMINATED_CODES:
        next_line = lines[line_index + 1] if line_index + 1 < len(lines) else ""
        if _TRUNCATED_CALL.fullmatch(line) and next_line.count('"') % 2 == 0:
            edit = create_insertion(line_start + len(line.rstrip(" \t")), f'"{closers}')
            yield Proposal([edit], "unclosed-quote", variant="and call", flags=DECISIVE)
        if match := _ESCAPED_CLOSING_QUOTE.fullmatch(line):
            edit = create_insertion(line_start + match.start(2), "\\")
            yield Proposal([edit], "escaped-quote", Title("double-backslash"), flags=DECISIVE)
    elif closers == ")" and texts[openers[0] - 1] in ("print", "input"):
        string = snapshot.tokens[span[-1]]
        if _QUOTED_PARENTHESIS.fullmatch(string.text):
            edit = Edit(string.end - 2, string.end, f"{string.text[-1]})")
            title = Title("swap", first=")", second=string.text[-1])
            yield Proposal([edit], "quoted-bracket", title, flags=DECISIVE)


@register_rule(
    "unclosed-quote",
    languages=[PYTHON],
    priority=690,
    fixtures=[Fixture("x = '''a''", "x = '''a'''"), Fixture("x = '''a\nf(x)", "x = '''a'''\nf(x)")],
)
def fix_unterminated_triple_quote(
    snapshot: Snapshot, error: CompilerDiagnostic
) -> Iterator[Proposal]:
    """Complete the closing quotes, or close the string before the next line of code."""
    if error.code != DiagnosticCode.UNTERMINATED_TRIPLE_QUOTED_STRING:
        return
    text = snapshot.text
    for opener in list(re.finditer("\"\"\"|'''", text))[-_MAX_TRIPLE_QUOTES:]:
        quotes, start, prefix = opener[0], opener.end(), text[: opener.start()]
        if not re.fullmatch(r"[\s=(rf]?", prefix[-1:]):
            continue  # These are closing quotes.
        line_end = snapshot.lines.ends[snapshot.lines.get_line_index(opener.start())]
        next_quotes = text.find(quotes, start)
        short_closer = re.compile(rf"(?m)(?<!{quotes[0]}){quotes[0]}{{1,2}}(?=\)?[ \t]*$)")
        if match := short_closer.search(text, start, len(text) if next_quotes < 0 else next_quotes):
            edit = create_insertion(match.end(), quotes.removeprefix(match[0]))
            yield Proposal([edit], "unclosed-quote", variant="short")
        elif not 0 <= next_quotes < line_end and (end := _find_string_end(snapshot, start)) > start:
            edit = create_insertion(end, quotes)
            if prefix.rstrip("rf").endswith("("):
                has_closer = text[end - 1] == ")"
                edit = create_insertion(end - has_closer, quotes if has_closer else f"{quotes})")
            # More triple quotes, or a quote in a one-line string, may be the intended terminator.
            is_plain = end > line_end or re.fullmatch(r"\w[^\"']*", text[start:end])
            flags = DECISIVE if is_plain and text.count(quotes) == 1 else NO_FLAGS
            yield Proposal([edit], "unclosed-quote", variant="long", flags=flags)


def _find_string_end(snapshot: Snapshot, start: int) -> int:
    """Return the end of the last line of prose from offset `start`, before any line of code."""
    lines = snapshot.lines
    last_index = lines.get_line_index(start)
    for line_index in range(last_index + 1, len(lines)):
        if is_code(lines[line_index]):
            break
        if lines[line_index].lstrip()[:1] not in ("", "#"):
            last_index = line_index
    return lines.ends[last_index]


@register_rule(
    "inner-quotes",
    languages=[PYTHON],
    priority=830,
    fixtures=[Fixture("print('It's late')", 'print("It\'s late")')],
)
def fix_apostrophes(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    line_index = snapshot.lines.get_line_index(error.start)
    line, line_start = snapshot.lines[line_index], snapshot.lines.starts[line_index]
    if "'" in line and '"' not in line and len(line) <= MAX_LINE_LENGTH:
        matches = _STRING_WITH_APOSTROPHE.finditer(
            snapshot.text, line_start, line_start + len(line)
        )
        edits = [
            Edit(end - 1, end, '"') for match in matches for end in (match.end(1), match.end())
        ]
        yield Proposal(edits, "inner-quotes", Title("switch-quotes"), "switch", DECISIVE)


@register_rule(
    *("misplaced-prefix", "format-outside-string"),
    languages=[PYTHON],
    priority=635,
    fixtures=[
        Fixture('print(f "{x}")', 'print(f"{x}")'),
        Fixture('print("{x}"f)', 'print(f"{x}")'),
        Fixture("print(x:.2f)", 'print(f"{x:.2f}")'),
    ],
)
def fix_fstring_prefix(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Attach a stray `f` to its string, or put a format specification into an f-string."""
    texts = snapshot.token_texts
    for index in get_nearby_indices(snapshot, error)[:-1]:
        for prefix, string in ((index, index + 1), (index + 1, index)):
            is_template = texts[string][0] in "\"'" and "{" in texts[string]
            if texts[prefix] == "f" and is_template:
                edit = replace_span(snapshot, index, index + 2, f"f{texts[string]}")
                yield Proposal([edit], "misplaced-prefix", Title("attach-prefix"), flags=DECISIVE)
    edits = [
        Edit(*match.span(1), f'f"{{{match[2]}:{match[3]}}}"')
        for match in find_line_matches(snapshot, error, _BARE_FORMAT)
    ]
    yield Proposal(edits, "format-outside-string", Title("use-fstring"), flags=DECISIVE)


@register_rule(
    *("unclosed-field", "unopened-field", "quotes-in-field", "unclosed-bracket"),
    languages=[PYTHON],
    priority=660,
    fixtures=[
        Fixture('x = f"{name)"', 'x = f"{name}"'),
        Fixture('n = 1\nx = f"a n}"', 'n = 1\nx = f"a {n}"'),
    ],
)
def fix_fstring_field(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Close a replacement field. Before Python 3.12, also switch the quotes in `f"{a["b"]}"`."""
    span = get_nearby_indices(snapshot, error)
    for _, text, start, _ in snapshot.tokens[span.start : span.stop]:
        if _FSTRING_PREFIX.match(text):
            ends = [start + field.end() for field in _UNCLOSED_FIELD.finditer(text)]
            # Replace a `)` unless it closes a `(` earlier in the string, as in `f"({count)"`.
            is_balanced = all(text.count(a) >= text.count(b) for a, b in ("()", "[]"))
            wrong_closers = "" if is_balanced else ")]"
            edits = [Edit(end, end + (snapshot.text[end] in wrong_closers), "}") for end in ends]
            yield Proposal(edits, "unclosed-field", flags=DECISIVE)
            edits = [
                create_insertion(start + field.end(), CLOSING_BRACKET[field[1]])
                for field in _UNCLOSED_BRACKET_IN_FIELD.finditer(text)
            ]
            yield Proposal(edits, "unclosed-bracket", variant="field", flags=DECISIVE)
            edits = [
                create_insertion(start + field.start(2), "{")
                for field in _UNOPENED_FIELD.finditer(text)
                if field[2] in snapshot.declarations
            ]
            yield Proposal(edits, "unopened-field", flags=DECISIVE)
    if span and error.code == DiagnosticCode.INVALID_REPLACEMENT_FIELD:
        start, end = snapshot.tokens[span.start].start, snapshot.tokens[span.stop].start
        edits = [
            Edit(*field.span(group), "'" if field[1] == '"' else '"')
            for field in _FIELD_WITH_STRING.finditer(snapshot.text, start, end)
            for group in (1, 2)
        ]
        yield Proposal(edits, "quotes-in-field", Title("switch-field-quotes"), flags=DECISIVE)


@register_rule(
    *("raw-string", "missing-quotes", "wrong-operator", "space-after-backslash"),
    languages=[PYTHON],
    priority=680,
    fixtures=[Fixture(r"x = 'C:\Users'", r"x = r'C:\Users'"), Fixture(r"x = 6 \ 2", "x = 6 / 2")],
)
def fix_backslashes(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    for index in get_nearby_indices(snapshot, error):
        token, next_text = snapshot.tokens[index], snapshot.token_texts[index + 1]
        if token.kind == STRING and error.code == DiagnosticCode.INVALID_ESCAPE:
            if re.search(r"\\[UuxN]", token.text):
                edit = create_insertion(token.start, "r")
                yield Proposal([edit], "raw-string", Title("raw-text"), flags=CERTAIN)
        elif token.text != "\\":
            continue
        elif next_text in ("n", "t"):
            edits = [create_insertion(offset, '"') for offset in (token.start, token.end + 1)]
            yield Proposal(edits, "missing-quotes", Title("quote-text"), "escape")
        elif next_text not in LINE_BREAKS:
            yield Proposal([replace_token(snapshot, index, "/")], "wrong-operator")
        elif spaces := _TRAILING_SPACES.match(snapshot.text, token.end):
            edit, title = Edit(*spaces.span(), ""), Title("spaces-after-backslash")
            yield Proposal([edit], "space-after-backslash", title, flags=CERTAIN)


@register_rule(
    "split-string",
    languages=[PYTHON],
    priority=646,
    fixtures=[Fixture('n = input("Age:\n    ")', 'n = input("Age:")')],
)
def join_split_string(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Enter was pressed before the closing quote that the editor had inserted."""
    lines = snapshot.lines
    index = lines.get_line_index(error.start)
    quote = snapshot.text[error.start : error.start + 1]
    if error.code is not DiagnosticCode.UNTERMINATED_STRING or index + 1 == len(lines.starts):
        return
    if lines[index + 1].strip().rstrip(")") == quote:
        end = lines.starts[index + 1] + len(lines.get_indentation(index + 1))
        yield Proposal([Edit(lines.ends[index], end, "")], "split-string", flags=DECISIVE)
