"""Member functions whose declaration, definition and use do not agree."""

from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node

from unstuck.diagnostics.clang_types import (
    parse_types,
)
from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.lint.nodes import (
    get_text,
    insert_before_statement,
    list_children,
)
from unstuck.rules.cpp.nodes import (
    Function,
    add_const,
    find_class,
    find_function,
    find_functions,
    find_redeclarations,
    get_field_text,
    remove_node,
)
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, NON_LOCAL, Proposal
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_tokens
from unstuck.text.edits import Edit, compute_edit, create_insertion


@register_rule(
    "missing-const",
    "const-mutator",
    languages=[CPP],
    priority=172,
    fixtures=[
        Fixture(
            "struct A { int f(); };\nint g(const A &a) { return a.f(); }\n",
            "struct A { int f() const; };\nint g(const A &a) { return a.f(); }\n",
        ),
        Fixture(
            "struct A { int n; void f() const { n++; } };\n",
            "struct A { int n; void f() { n++; } };\n",
        ),
    ],
)
def fix_method_constness(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code not in (Code.NON_CONST_METHOD, Code.READ_ONLY_ASSIGNMENT):
        return
    offset = error.related_offset
    if offset is None or not (function := find_function(snapshot, offset)) or not function.owner:
        return
    functions = find_redeclarations(snapshot, function)
    if error.code is Code.NON_CONST_METHOD:
        title = Title("make-const", name=function.name)
        yield Proposal(add_const(functions), "missing-const", title, flags=DECISIVE)
    elif get_field_text(snapshot, function.node, "type") == "void":  # It exists for its effect.
        qualifiers = filter(None, (other.const_qualifier for other in functions))
        edits = [remove_node(snapshot, qualifier) for qualifier in qualifiers]
        yield Proposal(edits, "const-mutator", flags=DECISIVE)


@register_rule(
    "missing-const",
    languages=[CPP],
    priority=173,
    fixtures=[
        Fixture(
            "struct A { bool operator<(A &o); };\nbool f(const A a) { return a < a; }\n",
            "struct A { bool operator<(const A &o) const; };\n"
            "bool f(const A a) { return a < a; }\n",
        )
    ],
)
def fix_comparison_constness(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """`set`, `map` and `priority_queue` compare constant elements."""
    if error.code is not Code.INVALID_OPERANDS or "operator" not in snapshot.token_counts:
        return
    type_name = parse_types(error.message)[0]
    for operator in ("<", ">", "=="):
        functions = [
            function
            for function in find_functions(snapshot, f"operator{operator}")
            if type_name in get_text(snapshot, function.declarator)
        ]
        edits = add_const(function for function in functions if len(function.parameters) == 1)
        for parameter in (node for function in functions for node in function.parameters):
            if "&" in (code := get_text(snapshot, parameter)) and "const" not in code:
                edits.append(create_insertion(parameter.start_byte, "const "))
        title = Title("make-const", name=f"operator{operator}")
        yield Proposal(sorted(edits), "missing-const", title, "operator", DECISIVE)


@register_rule(
    "differing-const",
    "differing-method",
    "undeclared-method",
    "untyped-method",
    languages=[CPP],
    priority=174,
    fixtures=[
        Fixture(
            "struct A { void f() const; };\nvoid A::f() {}\n",
            "struct A { void f() const; };\nvoid A::f() const {}\n",
        ),
        Fixture(
            "struct A { void f(); };\nvoid A::f(int n) {}\n",
            "struct A { void f(int n); };\nvoid A::f(int n) {}\n",
        ),
        Fixture("struct A { };\nvoid A::f() {}\n", "struct A { void f(); };\nvoid A::f() {}\n"),
        Fixture(
            "struct A { void f(); };\nA::f() {}\n", "struct A { void f(); };\nvoid A::f() {}\n"
        ),
    ],
)
def fix_method_definition(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A definition outside the class that matches no declaration inside it."""
    if error.code not in (Code.MISMATCHED_METHOD, Code.MISSING_TYPE_SPECIFIER):
        return
    definition = find_function(snapshot, error.start)
    if not definition or not (owner := find_class(snapshot, definition.owner)):
        return
    prototypes = [
        function
        for function in find_functions(snapshot, definition.name)
        if owner.start_byte < function.node.start_byte < owner.end_byte
    ]
    if error.code is Code.MISMATCHED_METHOD and not error.get_slot("suggestion"):
        is_overloaded = len(find_redeclarations(snapshot, definition)) > 2 or len(prototypes) > 1
        if not prototypes or is_overloaded or definition.name == definition.owner:
            yield _declare_method(snapshot, owner, definition)
    for prototype in prototypes:
        if prototype.node.type != "function_definition":
            yield from _match_prototype(snapshot, prototype, definition)


def _declare_method(snapshot: Snapshot, owner: Node, definition: Function) -> Proposal:
    header = snapshot.text[definition.node.start_byte : definition.declarator.end_byte]
    code = header.replace(f"{definition.owner}::", "")
    body = list_children(owner)[-1]
    labels = [node for node in body.named_children if node.type == "access_specifier"]
    public = next((node for node in labels if get_text(snapshot, node) == "public"), body)
    members = (
        node
        for node in body.named_children
        if node.start_byte > public.start_byte and node.type != "access_specifier"
    )
    edit = insert_before_statement(snapshot, next(members, body.children[-1]), f"{code};")
    return Proposal([edit], "undeclared-method", Title("declare", code=code), flags=DECISIVE)


def _match_prototype(
    snapshot: Snapshot, prototype: Function, definition: Function
) -> Iterator[Proposal]:
    old_type, new_type = (f.node.child_by_field_name("type") for f in (prototype, definition))
    if old_type and not new_type:
        code = snapshot.text[old_type.start_byte : prototype.declarator.start_byte]
        edits = [create_insertion(definition.node.start_byte, code)]
        yield Proposal(edits, "untyped-method", flags=DECISIVE)
    elif bool(prototype.const_qualifier) != bool(definition.const_qualifier):
        yield Proposal(add_const([prototype, definition]), "differing-const", flags=DECISIVE)
    elif old_type and new_type:
        # The body was written for the definition, so the declaration changes.
        header = snapshot.text[new_type.start_byte : definition.declarator.end_byte]
        code = header.replace(f"{definition.owner}::", "")
        old_code = snapshot.text[old_type.start_byte : prototype.declarator.end_byte]
        edits = [compute_edit(old_code, code, old_type.start_byte)]
        title = Title("change-prototype", code=code)
        yield Proposal(edits, "differing-method", title, flags=DECISIVE | AMBIGUOUS)


@register_rule(
    "constructor-return-type",
    "repeated-specifier",
    "qualified-in-class",
    "operator-without-friend",
    languages=[CPP],
    priority=175,
    fixtures=[
        Fixture("struct A { void A() {} };\n", "struct A { A() {} };\n"),
        Fixture(
            "struct A { static void f(); };\nstatic void A::f() {}\n",
            "struct A { static void f(); };\nvoid A::f() {}\n",
        ),
        Fixture("struct A { void A::f(); };\n", "struct A { void f(); };\n"),
        Fixture(
            "struct A { A operator+(A a, A b); };\n",
            "struct A { friend A operator+(A a, A b); };\n",
        ),
    ],
)
def fix_method_header(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    index = snapshot.get_token_index(error.start)
    token = snapshot.tokens[index]
    match error.code:
        case Code.CONSTRUCTOR_RETURN_TYPE if snapshot.token_texts[index - 1] == "void":
            edits = [replace_tokens(snapshot, index - 1, index)]
            yield Proposal(edits, "constructor-return-type", flags=DECISIVE)
        case Code.SPECIFIER_OUTSIDE_CLASS:
            edits = [replace_tokens(snapshot, index, index + 1)]
            yield Proposal(edits, "repeated-specifier", flags=DECISIVE)
        case Code.EXTRA_QUALIFICATION:
            edits = [Edit(token.start, error.start, "")]
            yield Proposal(edits, "qualified-in-class", flags=DECISIVE)
        case Code.OPERATOR_PARAMETER_COUNT if function := find_function(snapshot, error.start):
            edits = [create_insertion(function.node.start_byte, "friend ")]
            yield Proposal(edits, "operator-without-friend", flags=DECISIVE)


@register_rule(
    "repeated-default",
    languages=[CPP],
    priority=176,
    fixtures=[
        Fixture(
            "void f(int n = 1);\nvoid f(int n = 1) {}\n", "void f(int n = 1);\nvoid f(int n) {}\n"
        )
    ],
)
def fix_repeated_default(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    is_repeated = error.code is Code.REPEATED_DEFAULT_ARGUMENT
    if is_repeated and (function := find_function(snapshot, error.start)):
        prototype = get_text(snapshot, find_redeclarations(snapshot, function)[0].declarator)
        edits = [
            Edit(declarator.end_byte, value.end_byte, "")
            for parameter in function.parameters
            if (value := parameter.child_by_field_name("default_value"))
            and (declarator := parameter.child_by_field_name("declarator"))
            and get_text(snapshot, value) in prototype
        ]
        yield Proposal(edits, "repeated-default", flags=DECISIVE)


@register_rule(
    "missing-default-constructor",
    languages=[CPP],
    priority=177,
    fixtures=[
        Fixture(
            "struct A { A(int n); };\nA all[2];\n",
            "struct A { A() = default; A(int n); };\nA all[2];\n",
        )
    ],
)
def fix_missing_default_constructor(
    snapshot: Snapshot, error: CompilerDiagnostic
) -> Iterator[Proposal]:
    """The declaration may lack its arguments instead, which only the learner knows."""
    if error.code not in (Code.NO_MATCHING_OVERLOAD, Code.MISSING_BASE_INITIALIZER):
        return
    for type_name in parse_types(error.message)[-1:]:
        name = type_name.partition("[")[0]
        for function in islice(find_functions(snapshot, name), 1):
            code = f"{name}() = default;"
            edits = [insert_before_statement(snapshot, function.node, code)]
            title, flags = Title("add", code=code), DECISIVE | AMBIGUOUS | NON_LOCAL
            yield Proposal(edits, "missing-default-constructor", title, flags=flags)
