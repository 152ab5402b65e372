"""Function calls with missing, extra or malformed arguments."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.symbols import VARIABLE_SYMBOLS
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.signatures import find_parameter_position, find_parameters, find_signatures
from unstuck.rules.c.token_ranges import (
    TYPE_KEYWORDS,
    find_function_body,
    is_sized_array,
    skip_subscripts,
)
from unstuck.rules.c.usage import get_format_type
from unstuck.rules.common.tokens import get_nearby_indices, replace_span
from unstuck.rules.proposal import (
    DECISIVE,
    INVENTED,
    LOSSLESS,
    NO_FLAGS,
    Proposal,
)
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket, split_bracket_items
from unstuck.syntax.name_similarity import get_similarity_features
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_tokens
from unstuck.syntax.tokens import LINE_BREAKS, NAME, NUMBER
from unstuck.text.edits import Edit

_MAX_ARGUMENT_POSITIONS, _MAX_APPENDED_NAMES = 8, 3


class _Call(NamedTuple):
    opener: int
    closer: int
    arguments: list[range]
    argument_texts: list[str]
    parameter_names: list[str]

    def get_features(self, argument_texts: list[str]) -> dict[str, float]:
        """Measure how many of `argument_texts` contain the name of their parameter."""
        pairs = zip(self.parameter_names, argument_texts, strict=False)
        match_count = sum(name in re.findall(r"\w+", argument) for name, argument in pairs)
        return {"arguments agree": match_count / max(len(self.parameter_names), 1)}


def _find_enclosing_call(snapshot: Snapshot, offset: int) -> _Call | None:
    texts, symbols, brackets = snapshot.token_texts, snapshot.symbols, snapshot.matching_brackets
    opener = find_enclosing_bracket(snapshot, snapshot.get_token_index(offset))
    if opener is None or opener not in brackets:
        return None
    parameter_names = [
        next((texts[index] for index in parameter if symbols[index] in VARIABLE_SYMBOLS), "")
        for signature in find_signatures(snapshot, texts[opener - 1])[-1:]
        for parameter in split_bracket_items(snapshot, brackets[signature[-1]])
    ]
    arguments = split_bracket_items(snapshot, opener)
    argument_texts = [snapshot.get_source_text(span.start, span.stop) for span in arguments]
    return _Call(opener, brackets[opener], arguments, argument_texts, parameter_names)


@register_rule(
    "extra-argument",
    languages=[C],
    priority=450,
    fixtures=[create_c_fixture("getchar(a);", "a = getchar();")],
)
def fix_extra_argument(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    call = error.code is Code.TOO_MANY_ARGUMENTS and _find_enclosing_call(snapshot, error.start)
    if not call:
        return
    tokens, arguments = snapshot.tokens, call.argument_texts
    is_result_unused = tokens[call.opener - 2].text != "="
    if tokens[call.opener - 1].text == "getchar" and len(arguments) == 1 and is_result_unused:
        code = f"{arguments[0]} = getchar()"
        edit = Edit(tokens[call.opener - 1].start, tokens[call.closer].end, code)
        yield Proposal([edit], "extra-argument", Title("write", code=code), "result", DECISIVE)
    for position, span in enumerate(call.arguments[:_MAX_ARGUMENT_POSITIONS]):
        is_last = position == len(arguments) - 1
        is_unique = arguments.count(arguments[position]) == 1
        if is_unique and not is_last and tokens[span.start].kind == NUMBER:
            continue  # Nothing shows which of `max(4, 2, 5)` is extra.
        # Remove the following comma, or the preceding one for the last argument.
        start, stop = span.start - (is_last and position > 0), span.stop + (not is_last)
        edit = Edit(tokens[start].start, tokens[stop].start, "")
        title = Title("remove-argument", code=arguments[position])
        features = call.get_features(arguments[:position] + arguments[position + 1 :])
        yield Proposal([edit], "extra-argument", title, str(is_last), features=features)


@register_rule(
    "missing-argument",
    languages=[C],
    priority=455,
    fixtures=[create_c_fixture("putchar();", "putchar(a);")],
)
def fix_missing_argument(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    call = error.code is Code.TOO_FEW_ARGUMENTS and _find_enclosing_call(snapshot, error.start)
    if not call:
        return
    arguments = call.argument_texts
    if snapshot.token_texts[call.opener - 1] == "fgets" and arguments:
        yield from _complete_fgets(snapshot, call)
    declarations = snapshot.get_visible_declarations(error.start)
    variables = [
        declaration.name
        for declaration in sorted(declarations, key=lambda declaration: -declaration.start)
        if declaration.symbol in VARIABLE_SYMBOLS and declaration.name.isidentifier()
    ]

    def append_arguments(names: list[str]) -> Edit:
        new_texts = [text for name in names for text in (",", name)][not arguments :]
        return replace_tokens(snapshot, call.closer, call.closer, new_texts)

    omitted = [
        name if name in variables else "0" for name in call.parameter_names[len(arguments) :]
    ]
    if len(omitted) > 1:
        edits, title = [append_arguments(omitted)], Title("pass-too", code=", ".join(omitted))
        features = call.get_features(arguments + omitted)
        yield Proposal(edits, "missing-argument", title, "True", INVENTED, features)
    unused = [name for name in variables if name not in arguments]
    for position in range(min(len(arguments), _MAX_ARGUMENT_POSITIONS) + 1):
        parameter = next(iter(call.parameter_names[position:]), "")
        is_last = position == len(arguments)
        names = sorted(unused, key=parameter.__ne__)[: _MAX_APPENDED_NAMES if is_last else 1]
        for name in [*names, "0"] if parameter else names:
            if is_last:
                edit = append_arguments([name])
            else:
                index = call.arguments[position].start
                edit = replace_tokens(snapshot, index, index, [name, ","])
            features = call.get_features([*arguments[:position], name, *arguments[position:]])
            features |= get_similarity_features(parameter, name)
            label = Title("pass-for", name=name, parameter=parameter) if parameter else ""
            yield Proposal([edit], "missing-argument", label, str(is_last), features=features)


def _complete_fgets(snapshot: Snapshot, call: _Call) -> Iterator[Proposal]:
    """Add the size and the stream. `sizeof` gives the size only of an array's own declaration."""
    name, *others = call.argument_texts
    array = snapshot.find_declaration(name, snapshot.tokens[call.opener].start)
    other = others and snapshot.find_declaration(others[0], snapshot.tokens[call.opener].start)
    if others and others != ["stdin"] and not (other and other.type == "FILE*"):
        code = f"{name}, {others[0]}, stdin"
    elif array and is_sized_array(snapshot, array):
        code = f"{name}, sizeof {name}, {others[0] if others else 'stdin'}"
    else:
        return
    edit = replace_span(snapshot, call.opener + 1, call.closer, code)
    title = Title("write", code=f"fgets({code})")
    yield Proposal([edit], "missing-argument", title, "fgets", DECISIVE)


@register_rule(
    "declaration-in-call",
    languages=[C],
    priority=460,
    fixtures=[create_c_fixture("putchar(int a);", "putchar(a);")],
)
def fix_declaration_in_call(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A call that copies the syntax of the declaration, as in `sort(int a[], int n)`."""
    if error.code is not Code.EXPECTED_EXPRESSION:
        return
    texts, tokens, edits = snapshot.token_texts, snapshot.tokens, []
    has_type = False
    for index in get_nearby_indices(snapshot, error):
        stop, _ = skip_subscripts(snapshot, index)
        if tokens[index].kind == NAME and ("[", "]") in pairwise(texts[index:stop]):
            starts_argument = texts[index - 1] in ("(", ",", *TYPE_KEYWORDS)
            if (starts_argument and texts[stop] in (",", ")")) or stop == index + 3:
                edits.append(Edit(tokens[index + 1].start, tokens[stop - 1].end, ""))
        elif (
            texts[index] in ("int", "char", "float", "double")
            and texts[index - 1] in ("(", ",", "[", "&")
            and tokens[index + 1].kind in (NAME, NUMBER)
            and texts[index + 1] not in TYPE_KEYWORDS
            and texts[index - 2] not in ("for", *LINE_BREAKS)
        ):
            edits.append(Edit(tokens[index].start, tokens[index + 1].start, ""))
            has_type = True
    error_index = snapshot.get_token_index(error.start)
    opener, previous = find_enclosing_bracket(snapshot, error_index), texts[error_index - 1]
    is_certain = (
        previous in ("[", "&") or (opener and snapshot.symbols[opener - 1] == "FUNCTION")
        if has_type
        else all(_is_array_expected(snapshot, snapshot.get_token_index(e.start)) for e in edits)
    )
    flags = LOSSLESS | (DECISIVE if is_certain else NO_FLAGS)
    title = "" if previous == "[" else Title("pass-names")
    yield Proposal(edits, "declaration-in-call", title, flags=flags)


@register_rule(
    "element-for-array",
    languages=[C],
    priority=461,
    fixtures=[
        Fixture(*(f"int v[3], f(int p[]);\nvoid g() {{ f({code}); }}\n" for code in ("v[3]", "v")))
    ],
)
def fix_element_for_array(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """An argument repeats the size from the array's declaration, as `v[n]` for `int v[n]`."""
    if error.code not in (
        Code.INTEGER_POINTER_CONVERSION,
        Code.INCOMPATIBLE_TYPE,
        Code.NO_MATCHING_FUNCTION,
    ):
        return
    tokens, texts, edits = snapshot.tokens, snapshot.token_texts, []
    for name in get_nearby_indices(snapshot, error):
        stop, subscript_count = skip_subscripts(snapshot, name)
        array = subscript_count and snapshot.find_declaration(texts[name], tokens[name].start)
        if array and {texts[name - 1], texts[stop]} <= {*"(,)"}:
            first = snapshot.get_token_index(array.start)
            declarator = texts[first : skip_subscripts(snapshot, first)[0]]
            if (
                first != name
                and declarator == texts[name:stop]
                and _is_array_expected(snapshot, name + 1)
            ):
                edits.append(replace_span(snapshot, name + 1, stop, ""))
    yield Proposal(edits, "element-for-array", flags=DECISIVE | LOSSLESS)


@register_rule(
    "type-before-call",
    languages=[C],
    priority=462,
    fixtures=[
        Fixture(
            "void f(int);\nvoid g(int n) { void f(n); }\n",
            "void f(int);\nvoid g(int n) { f(n); }\n",
        )
    ],
    applies_to_cpp=False,
)
def fix_type_before_call(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A call statement that repeats the return type. Its arguments have no types."""
    texts = snapshot.token_texts
    for callee in get_nearby_indices(snapshot, error):
        closer = snapshot.matching_brackets.get(callee + 1, 0)
        if (
            texts[callee - 1] in (*TYPE_KEYWORDS, "void")
            and texts[callee - 2] in (*LINE_BREAKS, *";{})")
            and texts[callee + 1] == "("
            and closer > callee + 2
            and texts[closer + 1] == ";"
            and TYPE_KEYWORDS.isdisjoint(texts[callee:closer])
            and any(callee not in other for other in find_signatures(snapshot, texts[callee]))
            and find_function_body(snapshot, callee)
        ):
            edit = replace_tokens(snapshot, callee - 1, callee)
            yield Proposal([edit], "type-before-call", flags=DECISIVE | LOSSLESS)


def _is_array_expected(snapshot: Snapshot, opener: int) -> bool:
    """Whether the argument with the `[` at `opener` is for `%s`, an array or a pointer."""
    stop, _ = skip_subscripts(snapshot, opener - 1)
    position = find_parameter_position(snapshot, opener)
    return get_format_type(snapshot, opener - 1, stop) == "char*" or any(
        {"[", "*"} & {*snapshot.token_texts[parameter.start : parameter.stop]}
        for parameter in (find_parameters(snapshot, *position) if position else ())
    )
