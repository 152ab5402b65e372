"""Derived classes that do not fit their base class."""

from collections.abc import Iterator

from tree_sitter import Node

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.diagnostics import get_subject
from unstuck.languages.c.lint.nodes import (
    find_descendants,
    get_text,
    insert_before_statement,
    list_children,
)
from unstuck.rules.c.token_ranges import find_block, skip_line_break, skip_token
from unstuck.rules.common.tokens import replace_span
from unstuck.rules.cpp.nodes import (
    CLASS_TYPES,
    Function,
    add_const,
    find_class,
    find_function,
    find_node,
    find_redeclarations,
    replace_node,
    wrap_node,
)
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, Proposal
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.name_similarity import are_similar_names
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token, replace_tokens
from unstuck.text.edits import Edit, create_insertion


@register_rule(
    "private-inheritance",
    "private-in-base",
    "extends-keyword",
    languages=[CPP],
    priority=159,
    fixtures=[
        Fixture(
            "struct A { int n; };\nclass B : A {} b;\nint n = b.n;\n",
            "struct A { int n; };\nclass B : public A {} b;\nint n = b.n;\n",
        ),
        Fixture(
            "class A { private: int n; };\nclass B : public A { int m = n; };\n",
            "class A { protected: int n; };\nclass B : public A { int m = n; };\n",
        ),
        Fixture("class A {};\nclass B extends A {};\n", "class A {};\nclass B : public A {};\n"),
    ],
)
def fix_inheritance(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    if texts[index] == "extends":
        yield Proposal(
            [replace_token(snapshot, index, ": public")], "extends-keyword", flags=DECISIVE
        )
    if error.code not in (Code.PRIVATE_MEMBER, Code.PRIVATE_BASE) or error.related_offset is None:
        return
    related = snapshot.get_token_index(error.related_offset)
    if texts[related - 1] in (":", ",") and find_node(
        snapshot, error.related_offset, "base_class_clause"
    ):
        if texts[related] not in ("private", "protected"):
            edits = [create_insertion(error.related_offset, "public ")]
            yield Proposal(edits, "private-inheritance", flags=DECISIVE)
    elif body := find_node(snapshot, error.related_offset, "field_declaration_list"):
        is_derived = any(
            error.get_slot("owner") in get_text(snapshot, clause).split()
            for clause in find_descendants(snapshot.tree.root, "base_class_clause")
        )
        members = [node for node in list_children(body) if node.start_byte <= error.related_offset]
        labels = [node for node in members if node.type == "access_specifier"]
        if is_derived and members:
            edit = insert_before_statement(snapshot, members[0], "protected:")
            edits = [replace_node(labels[-1], "protected") if labels else edit]
            yield Proposal(edits, "private-in-base", flags=DECISIVE | AMBIGUOUS)


@register_rule(
    "differing-override",
    "missing-virtual",
    languages=[CPP],
    priority=157,
    fixtures=[
        Fixture(*(f"struct A {{ {a}; }};\nstruct B : A {{ {b}; }} b;\n" for a, b in versions))
        for versions in (
            [("virtual void f() const = 0", f"void f(){q}") for q in ("", " const")],
            [("virtual void run()", f"void {name}() override") for name in ("Run", "run")],
            [(f"{specifier}void f()", "void f() override") for specifier in ("", "virtual ")],
        )
    ],
)
def fix_override(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A member function differs from the base class's in `const`, `virtual` or spelling."""
    if error.code is Code.ABSTRACT_CLASS:
        derived = find_class(snapshot, get_subject(error).rpartition(" ")[2])
    elif error.code is Code.NOTHING_TO_OVERRIDE:
        derived = find_node(snapshot, error.start, *CLASS_TYPES)
    else:
        return
    methods = {method.name: method for method in _list_methods(snapshot, derived)}
    for base in _list_methods(snapshot, find_class(snapshot, _get_base_name(snapshot, derived))):
        is_virtual = any(child.type == "virtual" for child in base.node.children)
        if method := methods.get(base.name):
            if is_virtual and base.const_qualifier:
                edits = add_const(find_redeclarations(snapshot, method))
                title = Title("make-const", name=method.name)
                yield Proposal(edits, "differing-override", title, flags=DECISIVE)
            elif not is_virtual and error.start in range(*method.node.byte_range):
                yield Proposal(
                    wrap_node(base.node, "virtual ", ""), "missing-virtual", flags=DECISIVE
                )
        elif is_virtual:
            for name in (name for name in methods if are_similar_names(name, base.name)):
                edits = [
                    Edit(token.end - len(name), token.end, base.name)
                    for token in snapshot.tokens
                    if token.text.rpartition("::")[2] == name
                ]
                title = Title("rename", old=name, new=base.name)
                flags = DECISIVE if name.lower() == base.name.lower() else DECISIVE | AMBIGUOUS
                yield Proposal(edits, "differing-override", title, flags=flags)


def _list_methods(snapshot: Snapshot, owner: Node | None) -> list[Function]:
    declarators = find_descendants(owner, "function_declarator") if owner else []
    return [*filter(None, (find_function(snapshot, node.start_byte) for node in declarators))]


def _get_base_name(snapshot: Snapshot, derived: Node | None) -> str:
    """Return an empty string unless `derived` has exactly one base class."""
    clauses = (node for node in list_children(derived) if node.type == "base_class_clause")
    names = [name for clause in clauses for name in find_descendants(clause, "type_identifier")]
    return get_text(snapshot, names[0]) if len(names) == 1 else ""


@register_rule(
    "base-call-in-body",
    "super-keyword",
    languages=[CPP],
    priority=158,
    fixtures=[
        Fixture(*(f"struct A {{ A(int); void f(); }};\nstruct B : A {{ {m} }};\n" for m in members))
        for members in (
            ("B(int n) { super(n); }", "B(int n) : A(n) { }"),
            ("B(int n) { A(n); }", "B(int n) : A(n) { }"),
            ("void g() { super.f(); }", "void g() { A::f(); }"),
        )
    ],
)
def fix_base_call(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A constructor or a member function of the base class is called as in Java."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    if error.code is not Code.MISSING_BASE_INITIALIZER and texts[index] != "super":
        return
    definition = find_node(snapshot, error.start, "function_definition")
    for function in _list_methods(snapshot, definition)[:1]:
        base = _get_base_name(snapshot, find_class(snapshot, function.owner))
        closer = snapshot.get_token_index(function.parameters_end - 1)
        first = skip_line_break(snapshot, find_block(snapshot, closer + 1).start + 1)
        if base and texts[index : index + 2] == ["super", "."]:
            edit = replace_span(snapshot, index, index + 2, f"{base}::")
            yield Proposal([edit], "super-keyword", flags=DECISIVE)
        elif (
            base and texts[first] in ("super", base, f"{base}::{base}") and texts[first + 1] == "("
        ):
            stop = skip_token(snapshot, first + 1)
            code = f": {base}{snapshot.get_source_text(first + 1, stop)}"
            edits = [create_insertion(function.parameters_end, f" {code}")]
            if texts[stop] == ";":
                edits.append(replace_tokens(snapshot, first, stop + 1))
                yield Proposal(
                    edits, "base-call-in-body", Title("write", code=code), flags=DECISIVE
                )
