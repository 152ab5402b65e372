"""Calls whose arguments have the wrong type or form."""

from collections.abc import Iterator

from unstuck.diagnostics.clang_types import (
    parse_argument_mismatches,
    parse_conflicting_types,
)
from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import IN_TEMPLATE, CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.lint.nodes import find_ancestor, find_descendants, get_text
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.c.token_ranges import is_sized_array
from unstuck.rules.cpp.fixtures import create_contest_fixture
from unstuck.rules.cpp.library_names import include_header
from unstuck.rules.cpp.nodes import (
    cast_node,
    find_call,
    find_functions,
    qualify_name,
    wrap_node,
)
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, Proposal
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import Edit, compute_edit, create_insertion

_ARITHMETIC_TYPES = (
    *("bool", "char", "short", "unsigned long", "unsigned int", "int", "long"),
    *("unsigned long long", "long long", "float", "double", "long double"),
)
"""In order of preference as the common type. A size converts to `int`, which may be negative."""
_TEMPORARY_TYPES = ("call_expression", "binary_expression", "number_literal", "string_literal")
_LITERAL_SUFFIX_BY_TYPE = {"long": "L", "long long": "LL", "double": ".0", "long double": ".0L"}


def find_common_type(types: list[str]) -> str:
    """Return the one of `types` that can hold the others; a class is taken to convert from any."""
    return max(types, key=lambda name: (*_ARITHMETIC_TYPES, name).index(name))


@register_rule(
    "mixed-argument-types",
    languages=[CPP],
    priority=112,
    fixtures=[
        create_cpp_fixture("max(a * 1LL, 0);", "max(a * 1LL, 0LL);"),
        create_contest_fixture("min({1, 2LL});", "min<long long>({1, 2LL});"),
        create_cpp_fixture("min(a + b, 0.5);", "min((double)(a + b), 0.5);"),
    ],
)
def fix_mixed_argument_types(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Convert the narrower argument of a function template such as `max`."""
    types = parse_conflicting_types(error)
    if not types or not set(types).issubset(_ARITHMETIC_TYPES):
        return
    call, common_type = find_call(snapshot, error.start), find_common_type(types)
    if call and [node.type for node in call.arguments] == ["initializer_list"]:
        edits = wrap_node(call.name_node, "", f"<{common_type}>")
        yield Proposal(edits, "mixed-argument-types", flags=DECISIVE)
    elif call and len(call.arguments) == 2:
        argument = call.arguments[1 - types.index(common_type)]
        suffix = _LITERAL_SUFFIX_BY_TYPE.get(common_type)
        is_literal = get_text(snapshot, argument).removeprefix("-").isdigit()
        edits = cast_node(argument, common_type)
        if suffix and is_literal:
            edits = wrap_node(argument, "", suffix)
        title = Title("convert-to-type", code=get_text(snapshot, argument), type=common_type)
        yield Proposal(edits, "mixed-argument-types", title, flags=DECISIVE)


@register_rule(
    "many-extremes",
    languages=[CPP],
    priority=113,
    fixtures=[create_cpp_fixture("max(a, b, 3);", "max(a, max(b, 3));")],
)
def fix_many_extremes(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """`max(a, b, c)`, whose third argument is taken as the comparator."""
    if error.code is not Code.NO_MATCHING_FUNCTION and error.category != IN_TEMPLATE:
        return
    call = find_call(snapshot, error.start)
    if call and call.name in ("min", "max") and call.name not in snapshot.declarations:
        prefix, inner = f"{get_text(snapshot, call.name_node)}(", call.arguments[1:-1]
        edits = [create_insertion(argument.start_byte, prefix) for argument in inner]
        if edits:
            edits.append(create_insertion(call.node.end_byte, ")" * len(inner)))
            title = Title("nest-calls", name=call.name)
            yield Proposal(edits, "many-extremes", title, flags=DECISIVE)


@register_rule(
    "getline-arguments",
    "removed-gets",
    languages=[CPP],
    priority=114,
    fixtures=[
        create_cpp_fixture("string s; getline(s, cin);", "string s; getline(cin, s);"),
        create_cpp_fixture("string s; cin.getline(s, 9);", "string s; getline(cin, s);"),
        create_cpp_fixture("char s[9]; getline(cin, s);", "char s[9]; cin.getline(s, sizeof s);"),
        create_cpp_fixture("char s[9]; gets(s);", "char s[9]; cin.getline(s, sizeof s);"),
    ],
)
def fix_line_input(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Use the form of `getline` that suits the variable: a `string` or an array of `char`."""
    callee = snapshot.token_texts[snapshot.get_token_index(error.start)].removeprefix("std::")
    if callee not in ("getline", "gets") or not (call := find_call(snapshot, error.start)):
        return
    names = [get_text(snapshot, node) for node in (call.receiver, *call.arguments) if node]
    for name in names:
        array, _, offset = (part.strip() for part in name.partition("+"))
        variable = snapshot.find_declaration(array.partition("[")[0], error.start)
        if not variable or variable.symbol not in ("TEXT", "MATRIX", "ARRAY"):
            continue
        others = [other for other in names if other != name]
        if len(call.arguments) > 2:  # It has a delimiter.
            return
        stream = others[0] if others else qualify_name(snapshot, "cin")
        code = f"{qualify_name(snapshot, 'getline')}({stream}, {name})"
        if "char" in variable.type:
            if not is_sized_array(snapshot, variable):
                return
            code = f"{stream}.getline({name}, sizeof {array}{offset and f' - {offset}'})"
        edits = [] if others else include_header(snapshot, "cin", error.start)
        edits.append(compute_edit(get_text(snapshot, call.node), code, call.node.start_byte))
        rule = "removed-gets" if call.name == "gets" else "getline-arguments"
        yield Proposal(edits, rule, Title("write", code=code), flags=DECISIVE)


@register_rule(
    "non-const-reference",
    languages=[CPP],
    priority=116,
    fixtures=[
        Fixture(*(f"void f({t} &n);\nint main() {{ f(1); }}\n" for t in ("int", "const int")))
    ],
)
def fix_non_const_reference(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    indices = {mismatch.argument_index for mismatch in parse_argument_mismatches(error)}
    if not indices or not (call := find_call(snapshot, error.start)):
        return
    edits, by_value_edits = [], []
    for function in find_functions(snapshot, call.name):
        for index, (parameter, argument) in enumerate(
            zip(function.parameters, call.arguments, strict=False)
        ):
            code = get_text(snapshot, parameter)
            if "&" in code and "const" not in code:
                offset = parameter.start_byte + code.index("&")
                if index in indices:
                    edits.append(create_insertion(parameter.start_byte, "const "))
                if argument.type in _TEMPORARY_TYPES:
                    by_value_edits.append(Edit(offset, offset + 1, " " * (" " not in code)))
    yield Proposal(edits, "non-const-reference", flags=DECISIVE)
    # If the function assigns to the parameter, other callers may rely on that.
    yield Proposal(by_value_edits, "non-const-reference", "", "by value", DECISIVE | AMBIGUOUS)


@register_rule(
    "copied-stream",
    languages=[CPP],
    priority=109,
    fixtures=[
        Fixture(*(f"#include <iostream>\n{code.replace('&', mark)}\n" for mark in ("", "&")))
        for code in (
            "void f(std::ostream &out);\nint main() { f(std::cout); }",
            "std::ostream &f(std::ostream &out) { return out; }",
        )
    ],
)
def fix_copied_stream(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Add `&` to each parameter and return type that is a stream."""
    if error.code is not Code.DELETED_CONSTRUCTOR:
        return
    edits = []
    for declarator in find_descendants(snapshot.tree.root, "function_declarator"):
        for node in (declarator.parent, *find_descendants(declarator, "parameter_declaration")):
            type_node = node and node.child_by_field_name("type")
            if type_node and get_text(snapshot, type_node).endswith("stream"):
                following = snapshot.tokens[snapshot.get_token_index(type_node.end_byte)]
                # `ifstream in(name);` is parsed as a prototype too.
                if following.text not in ("&", "*") and not find_ancestor(
                    declarator, "compound_statement"
                ):
                    edits.append(create_insertion(following.start, "&"))
    yield Proposal(edits, "copied-stream", flags=DECISIVE)
