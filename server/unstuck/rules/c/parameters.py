"""Parameters without a type, or with a wrong separator or an undeclared size."""

from collections.abc import Iterator
from itertools import takewhile

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.c.signatures import find_parameters, find_passed_variables
from unstuck.rules.c.token_ranges import (
    TYPE_KEYWORDS,
    find_block,
    find_function_body,
    is_joined_declaration,
    skip_subscripts,
    skip_token,
)
from unstuck.rules.c.usage import get_element_type, infer_usage, is_capitalized
from unstuck.rules.common.tokens import is_identifier_or_number, replace_span
from unstuck.rules.proposal import DECISIVE, LOSSLESS, Proposal
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket, split_bracket_items
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.syntax.tokens import NAME
from unstuck.text.edits import create_insertion


def _find_parameter_list(snapshot: Snapshot, index: int) -> int | None:
    """Return the `(` of the function header around `index`, if it is outside any function body."""
    texts, opener = snapshot.token_texts, find_enclosing_bracket(snapshot, index)
    if opener and texts[opener] == "[":
        opener = find_enclosing_bracket(snapshot, opener)
    is_header = (
        opener
        and texts[opener] == "("
        and texts[opener - 2] in (*TYPE_KEYWORDS, "void", "*")
        and not find_function_body(snapshot, opener)
    )
    return opener if is_header else None


@register_rule(
    "missing-type",
    languages=[C],
    priority=384,
    fixtures=[
        Fixture("int add(a, b);\n", "int add(int a, int b);\n"),
        Fixture("float area(float w, h);\n", "float area(float w, float h);\n"),
        Fixture(
            "void f(int, char[]);\nvoid f(n, s[]) {}\n",
            "void f(int, char[]);\nvoid f(int n, char s[]) {}\n",
        ),
    ],
)
def fix_untyped_parameters(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    tokens, texts = snapshot.tokens, snapshot.token_texts
    if not (opener := _find_parameter_list(snapshot, snapshot.get_token_index(error.start))):
        return
    edits, previous_type = [], "int"
    for position, parameter in enumerate(split_bracket_items(snapshot, opener)):
        name = next((index for index in parameter if texts[index] != "*"), parameter.start)
        if (
            tokens[name].kind == NAME
            and is_identifier_or_number(snapshot, name)
            and snapshot.symbols[name] != "TYPE"
            and not is_capitalized(texts[name])  # `Node` is a type.
            and not is_joined_declaration(snapshot, texts[name])
            and skip_subscripts(snapshot, name)[0] == parameter.stop
        ):
            type_name = _infer_parameter_type(snapshot, opener, position, name) or previous_type
            edits.append(create_insertion(tokens[parameter.start].start, f"{type_name} "))
        else:
            previous_type = _get_declared_type(snapshot, parameter).rstrip("* ") or previous_type
    yield Proposal(edits, "missing-type", Title("type-parameters"), "parameters", DECISIVE)


def _get_declared_type(snapshot: Snapshot, parameter: range) -> str:
    """Return the type keywords, tag and `*` that `parameter` starts with."""
    texts = snapshot.token_texts
    indices = takewhile(
        lambda index: texts[index] in (*TYPE_KEYWORDS, "*") or snapshot.symbols[index] == "TAG",
        parameter,
    )
    return " ".join(texts[index] for index in indices)


def _infer_parameter_type(snapshot: Snapshot, opener: int, position: int, name: int) -> str:
    """Take the type from a prototype, an argument or the body's uses; empty if none shows it."""
    texts, function = snapshot.token_texts, snapshot.token_texts[opener - 1]
    depth = skip_subscripts(snapshot, name)[1] + (texts[name - 1] == "*")
    for parameter in find_parameters(snapshot, function, position):
        if type_name := _get_declared_type(snapshot, parameter):
            return type_name.rstrip("* ") if depth else type_name
    for variable in find_passed_variables(snapshot, function, position):
        # An integer argument may be converted to a floating-point parameter.
        if variable.symbol != "INT" and variable.start != snapshot.tokens[name].start:
            return get_element_type(variable.type, depth)
    body = find_block(snapshot, skip_token(snapshot, opener))
    uses = [index for index in body if texts[index] == texts[name]]
    if any(texts[use - 1] in ("[", "%") or texts[use + 1] in ("%", "++") for use in uses):
        return "int"
    base_type, subscript_count, *_ = infer_usage(snapshot, uses)
    stars = " *" * (subscript_count > depth)
    return base_type + stars if base_type == "char" or stars else ""


@register_rule(
    "parameter-semicolons",
    languages=[C],
    priority=385,
    fixtures=[
        Fixture(
            "int f(int a; int b; int c) { return 0; }\n",
            "int f(int a, int b, int c) { return 0; }\n",
        )
    ],
)
def fix_parameter_semicolons(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    if texts[index] == ";" and (opener := _find_parameter_list(snapshot, index)):
        edits = [
            replace_token(snapshot, separator, ",")
            for separator in range(opener, skip_token(snapshot, opener))
            if texts[separator] == ";" and texts[separator + 1] in TYPE_KEYWORDS
        ]
        yield Proposal(edits, "parameter-semicolons", flags=DECISIVE)


@register_rule(
    "undeclared-parameter-size",
    languages=[C],
    priority=335,
    fixtures=[
        Fixture("int f(int v[n], int n);\n", "int f(int v[], int n);\n"),
        Fixture("int f(int v[int n]);\n", "int f(int v[]);\n"),
    ],
)
def fix_parameter_size(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """C ignores the first size of an array parameter, so removing it changes nothing."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    stop = snapshot.matching_brackets.get(index - 1, 0) + 1
    if (
        error.code in (Code.UNDECLARED_IDENTIFIER, Code.EXPECTED_EXPRESSION)
        and texts[index - 1] == "["
        and texts[index - 2] not in ("]", *TYPE_KEYWORDS)
        and stop > index + 1
        and not (texts[index].isupper() and len(texts[index]) > 1)  # A macro is missing.
        and _find_parameter_list(snapshot, index)
    ):
        edit = replace_span(snapshot, index, stop - 1, "")
        yield Proposal([edit], "undeclared-parameter-size", flags=DECISIVE | LOSSLESS)
