"""Calls that lack their parentheses or their object."""

from collections.abc import Iterator

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.common.tokens import (
    COMPARISONS,
    ends_operand,
    get_nearby_indices,
    is_identifier_or_number,
    replace_space_before,
    replace_span,
)
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, Proposal
from unstuck.rules.python.statements import BUILTIN_METHODS
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.brackets import iterate_outer_indices
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import LINE_BREAKS, NAME, STRING
from unstuck.text.edits import create_insertion

_CASE_METHODS = frozenset("upper lower title capitalize swapcase".split())
"""String methods that take no argument."""
_UNARY_FUNCTIONS = frozenset("len abs input sqrt sin cos tan radians degrees factorial".split())
_UNARY_METHODS = frozenset("append remove join format count index".split())
_LIST_FUNCTIONS = frozenset("round range max min pow".split())
"""Functions that take several arguments."""
_ARGUMENT_ENDS = frozenset([*")]}:", "and", "or", "if", "for", *COMPARISONS, *LINE_BREAKS])


@register_rule(
    "missing-brackets",
    languages=[PYTHON],
    priority=725,
    fixtures=[
        Fixture("f(round x, 2)", "f(round(x, 2))"),
        Fixture('f(s.split",", 1)', 'f(s.split(","), 1)'),
        Fixture('f(s.upper"")', "f(s.upper())"),
    ],
)
def add_call_parentheses(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Call a well-known function or method that is directly followed by a value."""
    texts, tokens, span = snapshot.token_texts, snapshot.tokens, get_nearby_indices(snapshot, error)
    for index in span[:-1]:
        name, argument = texts[index], index + 1
        is_method = texts[index - 1] == "." and ends_operand(snapshot, index - 2)
        is_function = name in _UNARY_FUNCTIONS | _LIST_FUNCTIONS and (
            snapshot.symbols[index] != "VARIABLE"
        )
        is_string = tokens[argument].kind == STRING
        if not (
            is_function
            or (is_method and name in BUILTIN_METHODS and (is_string or name in _UNARY_METHODS))
        ):
            continue
        if not is_string and not is_identifier_or_number(snapshot, argument):
            continue
        title, flags = Title("call", name=name), DECISIVE
        if name in _CASE_METHODS and texts[argument] in ('""', "''"):
            edit = replace_span(snapshot, argument, argument + 1, "()")
            yield Proposal([edit], "missing-brackets", title, "call", flags)
            return
        ends = _ARGUMENT_ENDS if name in _LIST_FUNCTIONS else _ARGUMENT_ENDS | {","}
        outer = [*iterate_outer_indices(snapshot, argument, span.stop + 1)]
        stop = next((i for i in outer if texts[i] in ends), span.stop)
        stop = argument + 1 if is_string and not is_function else stop
        has_operator = any(texts[i] in (*"+-*/%", "//", "**") for i in outer if i < stop)
        is_unknown = snapshot.symbols[argument] == UNDECLARED_SYMBOL
        if has_operator or is_unknown or name in _CASE_METHODS:
            flags |= AMBIGUOUS
        closer = create_insertion(tokens[stop - 1].end, ")")
        edits = [replace_space_before(snapshot, argument, "("), closer]
        yield Proposal(edits, "missing-brackets", title, "call", flags)
        return


@register_rule(
    "missing-object",
    languages=[PYTHON],
    priority=724,
    fixtures=[
        Fixture('f(.upper("a"))', 'f("a".upper())'),
        Fixture("f(.lower()name)", "f(name.lower())"),
        Fixture('f(.upper"a")', 'f("a".upper())'),
    ],
)
def move_object_before_method(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, span = snapshot.token_texts, get_nearby_indices(snapshot, error)
    for dot in span[1:]:
        if (
            texts[dot] != "."
            or texts[dot + 1] not in _CASE_METHODS
            or ends_operand(snapshot, dot - 1)
        ):
            continue
        match texts[dot + 2 : dot + 5]:
            case ["(", ")", _]:
                value, stop = dot + 4, dot + 5
            case ["(", _, ")"]:
                value, stop = dot + 3, dot + 5
            case _:
                value, stop = dot + 2, dot + 3
        if snapshot.tokens[value].kind in (NAME, STRING):
            code = f"{texts[value]}.{texts[dot + 1]}()"
            edit = replace_span(snapshot, dot, stop, code)
            yield Proposal([edit], "missing-object", Title("write", code=code), flags=DECISIVE)
