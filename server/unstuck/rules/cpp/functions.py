"""Function headers whose types are missing or wrong."""

import re
from collections.abc import Iterator

from unstuck.diagnostics.clang_types import parse_argument_mismatches, parse_types
from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.lint.nodes import find_descendants, list_children
from unstuck.rules.c.token_ranges import find_block, skip_token
from unstuck.rules.common.tokens import COMPARISONS
from unstuck.rules.cpp.library_names import include_header
from unstuck.rules.cpp.nodes import (
    CLASS_TYPES,
    change_return_type,
    find_call,
    find_function,
    find_functions,
    find_node,
    find_redeclarations,
    get_field_text,
    qualify_name,
    replace_node,
)
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, NON_LOCAL, Proposal
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket
from unstuck.syntax.name_similarity import are_similar_names
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.text.edits import create_insertion

_INT_LITERAL = re.compile(r"\d{1,9}|1\d{9}|\de[0-8]|1e9")
_NUMBER_TYPE = re.compile(r"\b(?:unsigned )?(?:int|long(?: long| double)?|float|double)\b")


@register_rule(
    "untyped-function",
    "untyped-constant",
    "untyped-static-member",
    "misspelt-constructor",
    languages=[CPP],
    priority=179,
    fixtures=[
        Fixture("const N = 1e5;\n", "const int N = 1e5;\n"),
        Fixture("const rate = 0.5;\n", "const auto rate = 0.5;\n"),
        Fixture(*(f"struct A {{ {t}operator<(A) const; }};\n" for t in ("", "bool "))),
        Fixture(*(f"struct A {{ static int n; }};\n{t}A::n = 0;\n" for t in ("", "int "))),
        Fixture("struct Dog { dog() {} };\n", "struct Dog { Dog() {} };\n"),
        Fixture("solve() { return; }\n", "void solve() { return; }\n"),
        Fixture("inline one() { return 1; }\n", "inline int one() { return 1; }\n"),
    ],
)
def fix_missing_type(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Old compilers assumed `int`. In a class, the function may be a misspelled constructor."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    if error.code is not Code.MISSING_TYPE_SPECIFIER or index + 3 >= len(texts):
        return
    if texts[index] == "operator" and texts[index + 1] in COMPARISONS:
        yield Proposal([create_insertion(error.start, "bool ")], "untyped-function", flags=DECISIVE)
    if texts[index - 1] == "const" and texts[index + 1] == "=":
        value, following = texts[index + 2 : index + 4]
        is_integer = _INT_LITERAL.fullmatch(value) and following in (";", ",", "+")
        edits = [create_insertion(error.start, "int " if is_integer else "auto ")]
        yield Proposal(edits, "untyped-constant", flags=DECISIVE)
    owner, _, member = texts[index].rpartition("::")
    if texts[index + 1] != "(":
        for field in snapshot.declarations.get(f".{member}", ())[:1] if owner else ():
            if node := find_node(snapshot, field.start, "field_declaration"):
                code = f"{get_field_text(snapshot, node, 'type')} "
                edits = [create_insertion(snapshot.tokens[index].start, code)]
                yield Proposal(edits, "untyped-static-member", flags=DECISIVE)
        return
    class_node = find_node(snapshot, error.start, *CLASS_TYPES)
    if class_node and are_similar_names(
        member, name := get_field_text(snapshot, class_node, "name")
    ):
        yield Proposal(
            [replace_token(snapshot, index, name)], "misspelt-constructor", flags=DECISIVE
        )
    body = find_block(snapshot, skip_token(snapshot, index + 1))
    if not body or find_enclosing_bracket(snapshot, index):
        return
    has_result = any(texts[use] == "return" and texts[use + 1] != ";" for use in body)
    edits = [create_insertion(snapshot.tokens[index].start, "int " if has_result else "void ")]
    flags = DECISIVE | AMBIGUOUS if has_result else DECISIVE
    yield Proposal(edits, "untyped-function", flags=flags)


@register_rule(
    "string-result",
    languages=[CPP],
    priority=65,
    fixtures=[
        Fixture(
            *(
                f'#include <string>\n{name} f();\n{name} f() {{ return "Pass"; }}\n'
                for name in ("int", "std::string")
            )
        )
    ],
)
def fix_string_result(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Every `return` of the function has a string literal, and not all are single characters."""
    if error.code is not Code.INVALID_CONVERSION or parse_types(error.message)[-1] == "char[2]":
        return
    is_returned = find_node(snapshot, error.start, "return_statement")
    definition = find_node(snapshot, error.start, "function_definition") if is_returned else None
    declarator = definition and definition.child_by_field_name("declarator")
    function = declarator and find_function(snapshot, declarator.start_byte)
    if not function or function.name == "main":
        return
    results = map(list_children, find_descendants(function.node, "return_statement"))
    if all(value.type == "string_literal" for values in results for value in values):
        edits = include_header(snapshot, "string", function.node.start_byte)
        functions = find_redeclarations(snapshot, function)
        edits += change_return_type(functions, qualify_name(snapshot, "string"))
        title = Title("change-return-type", name=function.name, type="string")
        yield Proposal(edits, "string-result", title, flags=DECISIVE | NON_LOCAL)


@register_rule(
    "parameter-type",
    languages=[CPP],
    priority=182,
    fixtures=[
        Fixture(
            *(
                f"#include <set>\nvoid f(std::set<{t}>);\nvoid g(std::set<long> s) {{ f(s); }}\n"
                for t in ("int", "long")
            )
        ),
        Fixture(*(f"void f({t} &);\nvoid g(long n) {{ f(n); }}\n" for t in ("int", "long"))),
        Fixture(*(f"void f({t} *);\nlong v[2];\nvoid g() {{ f(v); }}\n" for t in ("int", "long"))),
    ],
)
def fix_parameter_type(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A reference, an array or a container is not converted to another numeric type."""
    call = find_call(snapshot, error.start) if error.code is Code.NO_MATCHING_FUNCTION else None
    for index, *types in parse_argument_mismatches(error) if call else ():
        new, old = (_NUMBER_TYPE.search(name) for name in types)
        if not (call and new and old):
            continue
        edits = [
            replace_node(node, new[0])
            for function in find_functions(snapshot, call.name)
            for parameter in function.parameters[index : index + 1]
            for node in find_descendants(parameter, "sized_type_specifier", "primitive_type")[:1]
        ]
        yield Proposal(edits, "parameter-type", flags=DECISIVE | AMBIGUOUS | NON_LOCAL)
