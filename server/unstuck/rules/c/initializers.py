"""Initializers that are malformed, or not allowed where they are."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.includes.edits import add_missing_include
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.token_ranges import (
    find_expression_end,
    find_subscripted_name,
    skip_subscripts,
    skip_token,
    starts_statement,
)
from unstuck.rules.c.usage import find_uses
from unstuck.rules.common.tokens import ends_operand, get_nearby_indices, replace_span
from unstuck.rules.proposal import DECISIVE, NON_LOCAL, Proposal
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token, replace_tokens
from unstuck.syntax.tokens import CHARACTER, LINE_BREAKS, NUMBER
from unstuck.text.edits import Edit, create_insertion

_MAX_DECLARATOR_TOKENS = 8
_ZERO_TOKENS = frozenset(["{", "}", ",", "0", "0.0", r"'\0'", '""'])


@register_rule(
    "unbraced-initializer",
    "wrong-quotes",
    languages=[C],
    priority=373,
    fixtures=[
        create_c_fixture("int v[] = (1, 2);", "int v[] = {1, 2};"),
        create_c_fixture("int v[2] = 1, -2;", "int v[2] = {1, -2};"),
        create_c_fixture("int v[2] = 0, c;", "int v[2] = {0}, c;"),
        create_c_fixture("char s[] = 'Ann';", 'char s[] = "Ann";'),
    ],
)
def fix_array_initializer(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    tokens, texts = snapshot.tokens, snapshot.token_texts
    if error.code is not Code.INVALID_ARRAY_INITIALIZER:
        return
    equals, _ = skip_subscripts(snapshot, snapshot.get_token_index(error.start))
    if texts[equals] != "=":
        return
    first = stop = equals + 1
    while tokens[stop].kind in (NUMBER, CHARACTER) or texts[stop] in ("-", ","):
        stop += 1
    stop -= texts[stop - 1] == ","
    code, rule_id = f"{{{snapshot.get_source_text(first, stop)}}}", "unbraced-initializer"
    if texts[first] == "(":
        stop = skip_token(snapshot, first)
        code = f"{{{snapshot.get_source_text(first + 1, stop - 1)}}}"
    elif stop == first + 1 and tokens[first].kind == CHARACTER:
        code, rule_id = f'"{texts[first][1:-1]}"', "wrong-quotes"
    # One value other than 0 may be meant for every element, but would set only the first.
    if texts[stop] in (";", ",") and ("," in code or code == "{0}" or code[0] == '"'):
        edit = replace_span(snapshot, first, stop, code)
        yield Proposal([edit], rule_id, Title("write", code=code), flags=DECISIVE)


@register_rule(
    "unbraced-initializer",
    languages=[C],
    priority=371,
    fixtures=[create_c_fixture("int g[2][1] = [[1], [2]];", "int g[2][1] = {{1}, {2}};")],
)
def fix_bracketed_initializer(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The values are in square brackets, as in Python."""
    texts = snapshot.token_texts
    for opener in get_nearby_indices(snapshot, error):
        span = range(opener, skip_token(snapshot, opener))
        if texts[opener - 2 : opener + 1] == ["]", "=", "["] and "," in texts[opener : span.stop]:
            edits = [
                replace_token(snapshot, *item)
                for index in span
                if texts[index] == "[" and not ends_operand(snapshot, index - 1)
                for item in ((index, "{"), (skip_token(snapshot, index) - 1, "}"))
            ]
            title = Title("other-brackets", opener="{", closer="}", old_opener="[", old_closer="]")
            yield Proposal(sorted(edits), "unbraced-initializer", title, flags=DECISIVE)


@register_rule(
    "sized-by-variable",
    languages=[C],
    priority=372,
    fixtures=[
        create_c_fixture("int marks[a] = {1};", "int marks[a];"),
        Fixture(
            "void f(int n) { int v[n] = {0}, c; }\n",
            "#include <string.h>\nvoid f(int n) { int v[n], c; memset(v, 0, sizeof(v)); }\n",
        ),
    ],
)
def fix_initialized_variable_length_array(
    snapshot: Snapshot, error: CompilerDiagnostic
) -> Iterator[Proposal]:
    """Zeros can be written by `memset`; other values can only be dropped."""
    if error.code is not Code.INITIALIZED_VARIABLE_LENGTH_ARRAY:
        return
    texts = snapshot.token_texts
    limit = snapshot.get_token_index(error.start) + _MAX_DECLARATOR_TOKENS
    for index in get_nearby_indices(snapshot, error):
        if (
            texts[index - 1 : index + 1] == ["]", "="]
            and index <= limit
            and texts[index + 1][0] in '{"'
        ):
            end = find_expression_end(snapshot, index, (";", ","))
            removal = replace_tokens(snapshot, index, end)
            if _ZERO_TOKENS.issuperset(texts[index + 1 : end]):
                yield from _fill_with_zeros(snapshot, index, removal)
            yield Proposal([removal], "sized-by-variable")


def _fill_with_zeros(snapshot: Snapshot, equals: int, removal: Edit) -> Iterator[Proposal]:
    texts, name = snapshot.token_texts, find_subscripted_name(snapshot, equals - 1)
    end = find_expression_end(snapshot, equals, (";",))
    if texts[end] == ";":
        code = f"memset({texts[name]}, 0, sizeof({texts[name]}));"
        indentation = snapshot.get_indentation(snapshot.get_row_index(name))
        separator = f"\n{indentation}" if texts[end + 1] in LINE_BREAKS else " "
        edits = add_missing_include(snapshot, "string.h", removal.start)
        edits += removal, create_insertion(snapshot.tokens[end].end, separator + code)
        title = Title("fill-with-zeros", name=texts[name])
        yield Proposal(edits, "sized-by-variable", title, "zeros", DECISIVE)


@register_rule(
    "late-initializer",
    languages=[C],
    priority=377,
    fixtures=[
        create_c_fixture("int v[2];\n    v = {1, 2};", "int v[2] = {1, 2};"),
        create_c_fixture("int v[2], c;\n    v[2] = {1, 2};", "int v[2] = {1, 2}, c;"),
    ],
    applies_to_cpp=False,
)
def fix_late_initializer(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Move a list of constants to the declaration, if it is the first use in the same block."""
    tokens, texts = snapshot.tokens, snapshot.token_texts
    equals = next(
        (i for i in get_nearby_indices(snapshot, error) if texts[i : i + 2] == ["=", "{"]), 0
    )
    if error.code is not Code.EXPECTED_EXPRESSION or not equals:
        return
    name, stop = find_subscripted_name(snapshot, equals - 1), skip_token(snapshot, equals + 1)
    variable = snapshot.find_declaration(texts[name], error.start)
    if not variable or not starts_statement(snapshot, name) or texts[stop] != ";":
        return
    declared_name = snapshot.get_token_index(variable.start)
    end, _ = skip_subscripts(snapshot, declared_name)
    between = texts[end:name]
    selects_element = texts[name:equals] != texts[declared_name:end] and any(
        text not in "[]" for text in texts[name + 1 : equals]
    )
    if (
        between[:1] in ([";"], [","])
        and between.count("{") == between.count("}")
        and find_uses(snapshot, variable)[:1] == [name]
        and not selects_element
        and not any(snapshot.find_declaration(text, error.start) for text in texts[equals:stop])
    ):
        initializer = f" = {snapshot.get_source_text(equals + 1, stop)}"
        edits = [
            create_insertion(tokens[end - 1].end, initializer),
            replace_tokens(snapshot, name, stop + 1),
        ]
        title = Title("move-initializer", name=variable.name)
        yield Proposal(edits, "late-initializer", title, flags=DECISIVE | NON_LOCAL)
