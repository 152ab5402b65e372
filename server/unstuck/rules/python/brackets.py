"""Missing brackets, and wrong separators or a wrong order between brackets."""

from collections.abc import Iterator
from itertools import product

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.common.brackets import find_nearby_bracket_pairs
from unstuck.rules.common.tokens import get_nearby_indices, replace_space_before, replace_span
from unstuck.rules.proposal import DECISIVE, Proposal
from unstuck.rules.python.line_patterns import find_line_matches
from unstuck.rules.python.signatures import FUNCTION_SIGNATURES
from unstuck.rules.python.statements import BUILTIN_METHODS
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket, split_bracket_items
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.syntax.tokens import CLOSING_BRACKET, LINE_BREAKS, OPENING_BRACKET, PUNCTUATION, STRING
from unstuck.text.edits import Edit, create_insertion

_CALLABLE_SYMBOLS = frozenset("FUNCTION LIBRARY FIELD input len range int str".split())
_COMMON_BUILTINS = frozenset([*FUNCTION_SIGNATURES, "print", "min", "max"])
_SURPLUS_CLOSER_CODES = (DiagnosticCode.UNMATCHED_BRACKET, DiagnosticCode.MISMATCHED_BRACKET)
_WRONG_SUBSCRIPT = r"\b\w+(\((?=[-+\w /]*:)|\{)(?:[-+\w /:]|\(\w+\)|\"[^\"]*\")+([)}])"
"""A slice in parentheses, or a subscript in braces."""
_ORDER_CODES = (DiagnosticCode.POSITIONAL_AFTER_KEYWORD, DiagnosticCode.NON_DEFAULT_AFTER_DEFAULT)


@register_rule(
    *("wrong-operator", "extra-quotes"),
    languages=[PYTHON],
    priority=720,
    fixtures=[Fixture("f(a:1, b:2)", "f(a=1, b=2)"), Fixture('f("end"=1)', "f(end=1)")],
)
def fix_wrong_separators(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts = snapshot.token_texts
    for opener in find_nearby_bracket_pairs(snapshot, error):
        pairs = [item[:2] for item in split_items(snapshot, opener) if len(item) > 2]
        for old, new in ("=:", ":=", ":,"):
            edits = [replace_token(snapshot, i, new) for _, i in pairs if texts[i] == old]
            if len(edits) > 1:
                yield Proposal(
                    edits, "wrong-operator", Title("replace-each-here", old=old, new=new)
                )
        keys = [key for key, separator in pairs if texts[separator] == "="]
        if all(snapshot.tokens[i].kind == STRING and texts[i][1:-1].isidentifier() for i in keys):
            edits = [replace_token(snapshot, key, texts[key][1:-1]) for key in keys]
            yield Proposal(edits, "extra-quotes", Title("unquote-argument"))


@register_rule(
    "missing-brackets",
    languages=[PYTHON],
    priority=730,
    fixtures=[
        Fixture("f(1, x for x in a)", "f(1, [x for x in a])"),
        Fixture("x = 'a': 1", "x = {'a': 1}"),
        Fixture("n = len 'abc'", "n = len('abc')"),
    ],
)
def fix_missing_brackets(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if not (span := get_nearby_indices(snapshot, error)):
        return
    error_index = snapshot.get_token_index(error.start)
    opener = find_enclosing_bracket(snapshot, error_index)
    if opener is not None and opener in snapshot.matching_brackets:
        yield from _wrap_items(snapshot, opener, error_index)
    else:
        yield from _wrap_expressions(snapshot, span)


def _wrap_items(snapshot: Snapshot, opener: int, error_index: int) -> Iterator[Proposal]:
    """Add brackets around items inside the bracket at index `opener`."""
    texts, items = snapshot.token_texts, split_items(snapshot, opener)
    for_index = next((index for item in items for index in item if texts[index] == "for"), None)
    pair = next((item for item in items[1:] if ":" in texts[item[0] : item[-1]]), None)
    if pair and not for_index:
        yield propose_wrap(snapshot, pair[0], items[-1][-1] + 1, "{", "rest")
    if for_index and for_index > opener + 1:
        stop = for_index - (texts[for_index - 1] in LINE_BREAKS)
        yield propose_wrap(snapshot, items[0][0], stop, "(", "target")
    if item := next((item for item in items if item[-1] >= error_index), None):
        has_key = len(item) > 2 and texts[item[1]] in ("=", ":")
        stops = dict.fromkeys([item[-1] + 1, items[-1][-1] + 1])
        for start in [item[0], item[2]] if has_key else [item[0]]:
            has_colon = ":" in texts[start : snapshot.matching_brackets[opener]]
            for bracket, stop in product("{[(" if for_index else "{" if has_colon else "", stops):
                yield propose_wrap(snapshot, start, stop, bracket, "item")


def _wrap_expressions(snapshot: Snapshot, span: range) -> Iterator[Proposal]:
    """Add brackets around a value or an argument in the row `span`."""
    texts, tokens = snapshot.token_texts, snapshot.tokens
    stop = span.stop - (texts[span[-1]] == ":")
    starts = [index + 1 for index in span[:-1] if texts[index] in ("=", "return", "in")]
    for start in starts[:1] + starts[-1:]:
        value = set(texts[start:stop])
        for bracket in "[(" if value & {"for", ","} else "{" if ":" in value else "":
            yield propose_wrap(snapshot, start, stop, bracket, "value")
    if tokens[1].kind == STRING and texts[2] == ":":
        yield propose_wrap(snapshot, 1, len(texts) - 1, "{", "file")
    elif "for" in texts[span.start + 1 : stop]:
        yield propose_wrap(snapshot, span.start, stop, "[", "line")
    for index in range(span.start + 1, stop):
        is_argument = (
            tokens[index].kind != PUNCTUATION and texts[index] not in snapshot.language.keywords
        )
        if is_argument and snapshot.symbols[index - 1] in _CALLABLE_SYMBOLS:
            closer = create_insertion(tokens[stop - 1].end, ")")
            edits = [replace_space_before(snapshot, index, "("), closer]
            yield Proposal(edits, "missing-brackets", Title("call", name=texts[index - 1]), "call")


def propose_wrap(snapshot: Snapshot, start: int, stop: int, opener: str, variant: str) -> Proposal:
    tokens, closer = snapshot.tokens, CLOSING_BRACKET[opener]
    edits = [
        create_insertion(tokens[start].start, opener),
        create_insertion(tokens[stop - 1].end, closer),
    ]
    title = Title("wrap", opener=opener, closer=closer, code=snapshot.get_source_text(start, stop))
    return Proposal(edits, "missing-brackets", title, variant + opener)


@register_rule(
    "argument-order", languages=[PYTHON], priority=750, fixtures=[Fixture("f(a=1, 2)", "f(2, a=1)")]
)
def fix_argument_order(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    opener = find_enclosing_bracket(snapshot, snapshot.get_token_index(error.start))
    if opener is None or error.code not in _ORDER_CODES:
        return
    texts = snapshot.token_texts
    spans = [(item[0], item[-1] + 1) for item in split_items(snapshot, opener)]
    ordered = sorted(spans, key=lambda span: texts[span[0]] == "**" or texts[span[0] + 1] == "=")
    edits = [
        replace_span(snapshot, *old, snapshot.get_source_text(*new))
        for old, new in zip(spans, ordered, strict=True)
        if old != new
    ]
    yield Proposal(edits, "argument-order", Title("named-arguments-last"))


@register_rule(
    "glued-call",
    languages=[PYTHON],
    priority=760,
    fixtures=[
        Fixture("n = intinput())", "n = int(input())"),
        Fixture("a = i = 0\nf(ai])", "a = i = 0\nf(a[i])"),
    ],
)
def split_name_with_bracket(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Insert the missing opener into an unknown name that consists of two known ones."""
    closer = error.get_slot("closer")
    if error.code not in _SURPLUS_CLOSER_CODES or closer not in (")", "]"):
        return
    for index in get_nearby_indices(snapshot, error):
        token, symbol = snapshot.tokens[index], snapshot.symbols[index]
        if symbol not in (UNDECLARED_SYMBOL, "FIELD") or snapshot.token_counts[token.text] > 1:
            continue
        builtins = BUILTIN_METHODS if symbol == "FIELD" else _COMMON_BUILTINS
        for length in range(1, len(token.text)) if token.text not in BUILTIN_METHODS else ():
            name, argument = token.text[:length], token.text[length:]
            declaration = snapshot.find_declaration(name, token.start)
            is_variable = declaration is not None and declaration.symbol == "VARIABLE"
            is_function = name in builtins or (declaration is not None and not is_variable)
            is_argument = argument.isdigit() or argument in (
                *_COMMON_BUILTINS,
                *snapshot.declarations,
            )
            if is_argument and (is_function if closer == ")" else is_variable or name == "argv"):
                edit = create_insertion(token.start + length, OPENING_BRACKET[closer])
                yield Proposal([edit], "glued-call", variant=edit.text, flags=DECISIVE)


def split_items(snapshot: Snapshot, opener: int) -> list[list[int]]:
    """Return the token indices, without line breaks, of each non-empty item after `opener`."""
    texts, spans = snapshot.token_texts, split_bracket_items(snapshot, opener)
    return [item for span in spans if (item := [i for i in span if texts[i] not in LINE_BREAKS])]


@register_rule(
    "square-bracket-call",
    languages=[PYTHON],
    priority=687,
    fixtures=[Fixture("x = max[n for n in y]", "x = max(n for n in y)")],
)
def fix_generator_in_subscript(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts = snapshot.token_texts
    for index in get_nearby_indices(snapshot, error):
        opener = find_enclosing_bracket(snapshot, index) if texts[index] == "for" else None
        if not opener or not (closer := snapshot.matching_brackets.get(opener)):
            continue
        name = texts[opener - 1]
        if texts[opener] == "(" or snapshot.symbols[opener - 1] not in _CALLABLE_SYMBOLS:
            continue
        if texts[opener - 3 : opener - 1] == ["map", "("]:
            continue  # `map(int [...])` lacks a comma.
        edits = [replace_token(snapshot, opener, "("), replace_token(snapshot, closer, ")")]
        if name == "len" or texts[opener] == "{":  # A generator would not do.
            edits = [
                replace_space_before(snapshot, opener, "("),
                create_insertion(edits[1].end, ")"),
            ]
        title = Title("round-brackets", name=name)
        yield Proposal(edits, "square-bracket-call", title, flags=DECISIVE)


@register_rule(
    "wrong-brackets",
    languages=[PYTHON],
    priority=688,
    fixtures=[Fixture("s = 'ab'\nf(s(1:))", "s = 'ab'\nf(s[1:])")],
)
def fix_subscript_brackets(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    for match in find_line_matches(snapshot, error, _WRONG_SUBSCRIPT):
        is_variable = snapshot.symbols[snapshot.get_token_index(match.start())] == "VARIABLE"
        if is_variable and CLOSING_BRACKET[match[1]] == match[2]:
            edits = [Edit(*match.span(1), "["), Edit(*match.span(2), "]")]
            old_slots = {"old_opener": match[1], "old_closer": match[2]}
            title = Title("other-brackets", opener="[", closer="]", **old_slots)
            yield Proposal(edits, "wrong-brackets", title, flags=DECISIVE)
