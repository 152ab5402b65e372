"""Calls of `printf` whose text is not one well-formed format string."""

from collections.abc import Iterator
from itertools import groupby

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.symbols import VARIABLE_SYMBOLS
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.usage import (
    find_conversions,
    find_undeclared_uses,
    get_conversion,
    infer_expression_type,
    is_assigned,
    is_capitalized,
)
from unstuck.rules.common.tokens import get_nearby_indices, replace_span
from unstuck.rules.proposal import AMBIGUOUS, CERTAIN, DECISIVE, Proposal
from unstuck.rules.registry import C, register_rule
from unstuck.syntax.brackets import (
    find_enclosing_bracket,
    iterate_outer_indices,
    split_bracket_items,
)
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.name_similarity import are_similar_names
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_tokens
from unstuck.syntax.tokens import NAME, NUMBER, STRING
from unstuck.text.edits import Edit, create_insertion


def _find_call(snapshot: Snapshot, error: CompilerDiagnostic, *names: str) -> list[range]:
    """Return the arguments of the call of one of `names` that contains `error`, if any."""
    index = snapshot.get_token_index(error.start)
    for callee in get_nearby_indices(snapshot, error):
        if (
            snapshot.token_texts[callee] in names
            and snapshot.token_texts[callee + 1] == "("
            and callee < index <= snapshot.matching_brackets.get(callee + 1, 0)
        ):
            return split_bracket_items(snapshot, callee + 1)
    return []


@register_rule(
    "missing-quotes",
    languages=[C],
    priority=341,
    fixtures=[
        create_c_fixture("puts(Hello, World!);", 'puts("Hello, World!");'),
        create_c_fixture("printf(Total of a: %d, a);", 'printf("Total of a: %d", a);'),
        create_c_fixture('printf(Total is "%d", a);', 'printf("Total is %d", a);'),
        create_c_fixture(r'printf(\n"%d", a);', r'printf("\n%d", a);'),
    ],
)
def fix_unquoted_text(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The arguments start with two words, a conversion specifier or an escape sequence."""
    if not (arguments := _find_call(snapshot, error, "printf", "puts", "scanf")):
        return
    tokens, texts = snapshot.tokens, snapshot.token_texts
    first, stop = arguments[0].start, arguments[-1].stop
    words = [index for index in range(first, stop) if tokens[index].kind == NAME]
    is_prose = (
        len(words) > 1
        and snapshot.symbols[first] == UNDECLARED_SYMBOL
        and (first + 1 in words or {snapshot.symbols[i] for i in words} == {UNDECLARED_SYMBOL})
    )
    if not is_prose and texts[first] not in ("%", "\\"):
        return
    conversion_count = len(find_conversions(snapshot.get_source_text(first, stop)))
    stop = arguments[max(len(arguments) - conversion_count - 1, 0)].stop
    opening = create_insertion(tokens[first].start, '"')
    if '"' not in snapshot.get_source_text(first, stop):
        edits = [opening, create_insertion(tokens[stop - 1].end, '"')]
        yield Proposal(edits, "missing-quotes", Title("quote-text"), "sentence", DECISIVE)
    elif conversion_count and '"' not in snapshot.get_source_text(first, stop - 1):
        literal = tokens[stop - 1]
        edits = [opening, Edit(literal.start, literal.start + 1, "")]
        if literal.kind == STRING and find_conversions(literal.text):
            yield Proposal(edits, "missing-quotes", Title("quote-text"), "sentence", DECISIVE)


@register_rule(
    "missing-quotes",
    languages=[C],
    priority=333,
    fixtures=[
        create_c_fixture(r'printf("%d\n", Hello World!);', r'printf("Hello World!\n");'),
        create_c_fixture('printf("%d", The sum is a);', 'printf("The sum is %d", a);'),
        create_c_fixture('printf("%s", Monday);', 'printf("Monday");'),
    ],
)
def fix_text_as_argument(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The only argument after the format is text: unknown words, or one that is capitalized."""
    texts, arguments = snapshot.token_texts, _find_call(snapshot, error, "printf")
    if len(arguments) != 2 or len(arguments[0]) != 1 or not arguments[1]:
        return
    literal, span = texts[arguments[0].start], arguments[1]
    text = snapshot.get_source_text(span.start, span.stop)
    words = [texts[index] for index in span if texts[index] not in "!.?:"]
    if (
        snapshot.symbols[span.start] == UNDECLARED_SYMBOL
        and all(map(str.isalpha, words))
        and (" " in text or is_capitalized(text))
        and not any(are_similar_names("_".join(words), name) for name in snapshot.declarations)
        and not any(is_assigned(snapshot, i) for i in find_undeclared_uses(snapshot, words[0]))
        and len(conversions := find_conversions(literal)) == 1
        and (code := literal.replace(f"%{conversions[0]}", text)) != literal
    ):
        if snapshot.symbols[span[-1]] in VARIABLE_SYMBOLS:  # The text introduces this value.
            code = literal.replace("%", f"{text.removesuffix(words[-1])}%", 1) + f", {words[-1]}"
        edit = replace_span(snapshot, arguments[0].start, span.stop, code)
        title = Title("write", code=f"printf({code})")
        yield Proposal([edit], "missing-quotes", title, "sentence", DECISIVE | AMBIGUOUS)


@register_rule(
    "early-quote",
    "comma-inside-quotes",
    languages=[C],
    priority=332,
    fixtures=[
        create_c_fixture('printf("It is %d"., a);', 'printf("It is %d.", a);'),
        create_c_fixture('printf("Hi"/n);', r'printf("Hi\n");'),
        create_c_fixture('scanf("%d,"&a);', 'scanf("%d",&a);'),
    ],
)
def fix_format_end(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Punctuation is on the wrong side of the format string's closing quote."""
    tokens, arguments = snapshot.tokens, _find_call(snapshot, error, "printf", "puts", "scanf")
    if not arguments or len(span := arguments[0]) < 2 or tokens[span.start].kind != STRING:
        return
    literal, rest = tokens[span.start], snapshot.get_source_text(span.start + 1, span.stop)
    if rest in (".", "!", "?", ":", "/n"):
        edit = Edit(literal.end - 1, tokens[span[-1]].end, rest.replace("/", "\\") + '"')
        flags = DECISIVE | AMBIGUOUS if rest == "/n" else DECISIVE
        yield Proposal([edit], "early-quote", Title("move-quote"), flags=flags)
    elif literal.text.endswith(',"') and len(find_conversions(literal.text)) == len(arguments):
        edit, title = Edit(literal.end - 2, literal.end, '",'), Title("swap", first=",", second='"')
        yield Proposal([edit], "comma-inside-quotes", title, flags=DECISIVE)


@register_rule(
    "inner-quotes",
    languages=[C],
    priority=339,
    fixtures=[create_c_fixture('puts("Say "hi" to me");', r'puts("Say \"hi\" to me");')],
)
def fix_quoted_words(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Words between two strings, which touch both and do not start with a variable."""
    tokens, first = snapshot.tokens, snapshot.get_token_index(error.start)
    if tokens[first - 1].kind != STRING or snapshot.symbols[first] != UNDECLARED_SYMBOL:
        return
    stop = next(index for index in range(first, len(tokens)) if tokens[index].kind != NAME)
    quotes = tokens[first].start - 1, tokens[stop - 1].end
    touches_strings = quotes == (tokens[first - 1].end - 1, tokens[stop].start)
    if tokens[stop].kind == STRING and touches_strings and snapshot.text[quotes[0] - 1] != "/":
        flags = DECISIVE | AMBIGUOUS
        edits = [create_insertion(offset, "\\") for offset in quotes]
        yield Proposal(edits, "inner-quotes", Title("escape-quotes"), "escape", flags)
        edits = [Edit(offset, offset + 1, "") for offset in quotes]
        yield Proposal(edits, "inner-quotes", Title("remove-inner-quotes"), "remove", flags)


@register_rule(
    "inner-quotes",
    languages=[C],
    priority=331,
    fixtures=[
        create_c_fixture(before, r'puts("Say \"hi\"");')
        for before in (r'puts("Say \"hi"");', r'puts("Say \"hi"\");', r'puts("Say \ "hi\"");')
    ],
)
def fix_half_escaped_quotes(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """One of two inner quotes has no backslash, or has it on the wrong side or before a space."""
    for index in get_nearby_indices(snapshot, error):
        literal = snapshot.tokens[index]
        if literal.kind != STRING or snapshot.token_texts[index - 1] != "(":
            continue
        quote, rest = literal.end - 1, snapshot.text[literal.end : literal.end + 3]
        if literal.text.endswith('\\ "') and not literal.text.endswith('\\\\ "'):
            edit = Edit(quote - 1, quote, "")
        elif literal.text.count('\\"') % 2 and rest.startswith(('")', '\\")')):
            edit = Edit(quote, literal.end + rest.startswith("\\"), '\\"')
        else:
            continue
        yield Proposal(
            [edit], "inner-quotes", Title("escape-quotes"), "escape", DECISIVE | AMBIGUOUS
        )


@register_rule(
    "concatenated-output",
    languages=[C],
    priority=338,
    fixtures=[
        create_c_fixture('printf("a: " + a + "%");', 'printf("a: %d%%", a);'),
        create_c_fixture('printf("half: " a / 2.0);', 'printf("half: %f", a / 2.0);'),
    ],
)
def fix_concatenated_output(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Strings without conversion specifiers and values, joined by `+` or by nothing."""
    if len(arguments := _find_call(snapshot, error, "printf")) != 1:
        return
    span = arguments[0]
    if code := _create_format_arguments(snapshot, span, "+"):
        edit = replace_span(snapshot, span.start, span.stop, code)
        title = Title("write", code=f"printf({code})")
        yield Proposal([edit], "concatenated-output", title, flags=DECISIVE)


@register_rule(
    "stream-output",
    languages=[C],
    priority=337,
    fixtures=[create_c_fixture('cout << "a: " << a << endl;', r'printf("a: %d\n", a);')],
    applies_to_cpp=False,
)
def fix_stream_output(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, first = snapshot.token_texts, snapshot.get_token_index(error.start)
    row = snapshot.get_enclosing_row_span(first) if texts[first] == "cout" else range(0)
    for stop in [index for index in row if index > first and texts[index] == ";"][:1]:
        if code := _create_format_arguments(snapshot, range(first + 1, stop), "<<"):
            edit = replace_span(snapshot, first, stop, f"printf({code})")
            yield Proposal([edit], "stream-output", Title("write", code=edit.text), flags=DECISIVE)


def _create_format_arguments(snapshot: Snapshot, span: range, separator: str) -> str | None:
    """Return the arguments of `printf` for the strings and values in `span`, if types are known."""
    tokens, texts = snapshot.tokens, snapshot.token_texts
    format_text, values = "", []

    def is_value(index: int) -> bool:
        return tokens[index].kind != STRING and texts[index] not in (separator, "endl")

    indices = [*iterate_outer_indices(snapshot, span.start, span.stop), span.stop]
    for in_value, group in groupby(indices[:-1], is_value):
        members = [*group]
        if in_value:
            value = range(members[0], indices[indices.index(members[-1]) + 1])
            conversion = get_conversion(infer_expression_type(snapshot, value))
            # A number directly after a string, as in `"%."4f"`, was meant to be part of it.
            is_text = tokens[value.start].kind == NUMBER and texts[value.start - 1] != separator
            if not conversion or is_text:
                return None
            format_text += conversion
            values.append(snapshot.get_source_text(value.start, value.stop))
            continue
        parts = [texts[index] for index in members if texts[index] != separator]
        # `a + b` may be a sum, and a string with a conversion specifier lacks only a comma.
        if (separator == "+" and not parts) or find_conversions("".join(parts)):
            return None
        format_text += "".join(r"\n" if p == "endl" else p[1:-1].replace("%", "%%") for p in parts)
    is_mixed = separator != "+" or any(tokens[index].kind == STRING for index in span)
    return ", ".join([f'"{format_text}"', *values]) if is_mixed else None


@register_rule(
    "missing-format",
    languages=[C],
    priority=470,
    fixtures=[create_c_fixture("printf(a);", 'printf("%d", a);')],
)
def fix_missing_format(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    arguments = _find_call(snapshot, error, "printf")
    conversions = [get_conversion(infer_expression_type(snapshot, span)) for span in arguments]
    if conversions and all(conversions) and conversions[0] != "%s":
        start = arguments[0].start
        edit = replace_tokens(snapshot, start, start, [f'"{" ".join(conversions)}"', ","])
        flags = DECISIVE if len(arguments) == 1 else CERTAIN
        yield Proposal([edit], "missing-format", flags=flags)


@register_rule(
    "early-quote",
    languages=[C],
    priority=480,
    fixtures=[create_c_fixture(r'printf("%d", a\n);', r'printf("%d\n", a);')],
)
def fix_newline_outside_format(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts = snapshot.token_texts
    for index in get_nearby_indices(snapshot, error):
        is_newline = texts[index : index + 3] == ["\\", "n", ")"]
        opener = is_newline and find_enclosing_bracket(snapshot, index)
        if opener and texts[opener + 1].startswith('"') and opener + 2 < index:
            insertion = create_insertion(snapshot.tokens[opener + 1].end - 1, "\\n")
            edits = [insertion, replace_tokens(snapshot, index, index + 2)]
            yield Proposal(edits, "early-quote", Title("move-line-break"), flags=CERTAIN)
