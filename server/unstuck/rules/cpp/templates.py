"""Templates whose parameters or arguments are missing."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import IN_TEMPLATE, CompilerDiagnostic
from unstuck.languages.c.diagnostics import get_subject
from unstuck.languages.c.lint.nodes import (
    find_descendants,
    get_text,
    insert_before_statement,
    list_children,
)
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.cpp.fixtures import create_contest_fixture
from unstuck.rules.cpp.library_names import is_unknown_name_error
from unstuck.rules.cpp.nodes import find_class, get_field_text, qualify_name, wrap_node
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, Proposal
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import NAME
from unstuck.text.edits import create_insertion

_PARAMETER_NAMES = ("T", "U", "K", "V", "T1", "T2", "Type")


@register_rule(
    "missing-template-header",
    "missing-template-arguments",
    languages=[CPP],
    priority=138,
    fixtures=[
        Fixture("T f(T a) { return a; }\n", "template <typename T>\nT f(T a) { return a; }\n"),
        Fixture(
            "template <class T> struct A { void f(); };\nvoid A::f() {}\n",
            "template <class T> struct A { void f(); };\ntemplate <class T>\nvoid A<T>::f() {}\n",
        ),
    ],
)
def fix_template_definition(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Each definition repeats the `template` header, and a member's also the arguments."""
    name = get_subject(error)
    is_parameter = name in _PARAMETER_NAMES and is_unknown_name_error(error)
    if not is_parameter and error.code is not Code.MISSING_TEMPLATE_ARGUMENTS:
        return
    enclosing = snapshot.tree.find_enclosing_nodes(error.start)
    if len(enclosing) < 2:
        return
    definition = enclosing[-2]
    if is_parameter:
        is_function = definition.type == "function_definition"
        header = definition.child_by_field_name("declarator") if is_function else definition
        if header and error.start < header.end_byte:
            edits = [insert_before_statement(snapshot, definition, f"template <typename {name}>")]
            if error.code is Code.UNKNOWN_TYPE or is_function:
                yield Proposal(edits, "missing-template-header", flags=DECISIVE)
        return
    owner = find_class(snapshot, name)
    parameters = owner and owner.parent and owner.parent.child_by_field_name("parameters")
    if parameters and snapshot.text.startswith(f"{name}::", error.start):
        names = (get_text(snapshot, node).split()[1] for node in list_children(parameters))
        edits = [create_insertion(error.start + len(name), f"<{', '.join(names)}>")]
        if definition.type != "template_declaration":
            code = f"template {get_text(snapshot, parameters)}"
            edits.insert(0, insert_before_statement(snapshot, definition, code))
        yield Proposal(edits, "missing-template-arguments", "", "member", DECISIVE)


@register_rule(
    "missing-template-arguments",
    languages=[CPP],
    priority=139,
    fixtures=[
        Fixture(
            "#include <vector>\nstd::vector<int> all;\nvoid f(std::vector v);\n",
            "#include <vector>\nstd::vector<int> all;\nvoid f(std::vector<int> v);\n",
        )
    ],
)
def fix_missing_template_arguments(
    snapshot: Snapshot, error: CompilerDiagnostic
) -> Iterator[Proposal]:
    """Copy the arguments from the other uses of the template, if they agree; or guess `int`."""
    if error.code is not Code.MISSING_TEMPLATE_ARGUMENTS:
        return
    name = error.quoted_texts[0].removeprefix("std::")
    argument_lists = {
        get_field_text(snapshot, node, "arguments")
        for node in find_descendants(snapshot.tree.root, "template_type")
        if get_field_text(snapshot, node, "name") == name
    }
    flags = DECISIVE if argument_lists else DECISIVE | AMBIGUOUS
    argument_lists = argument_lists or {"<int>"}
    edits = [
        create_insertion(token.end, arguments)
        for index in get_nearby_indices(snapshot, error)
        if (token := snapshot.tokens[index]).text.removeprefix("std::") == name
        and snapshot.token_texts[index + 1] != "<"
        for arguments in argument_lists
    ]
    if len(argument_lists) == 1:
        yield Proposal(edits, "missing-template-arguments", flags=flags)


@register_rule(
    "missing-container-argument",
    "two-element-types",
    languages=[CPP],
    priority=141,
    fixtures=[
        create_contest_fixture("vector<int, int> w;", "vector<pair<int, int>> w;"),
        Fixture(
            "#include <queue>\nusing namespace std;\npriority_queue<int, greater<int>> q;\n",
            "#include <queue>\nusing namespace std;\n"
            "priority_queue<int, vector<int>, greater<int>> q;\n",
        ),
    ],
)
def fix_container_arguments(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.category != IN_TEMPLATE:
        return
    for node in find_descendants(snapshot.tree.root, "template_type"):
        name = get_field_text(snapshot, node, "name")
        match list_children(node.child_by_field_name("arguments")):
            case [element, comparator] if name == "priority_queue":
                container = f"{qualify_name(snapshot, 'vector')}<{get_text(snapshot, element)}>"
                edits = wrap_node(comparator, f"{container}, ", "")
                yield Proposal(edits, "missing-container-argument", flags=DECISIVE)
            case [first, second] if name in ("vector", "deque", "queue", "stack"):
                edits = wrap_node(first, f"{qualify_name(snapshot, 'pair')}<", "")
                edits += wrap_node(second, "", ">")
                yield Proposal(edits, "two-element-types", flags=DECISIVE | AMBIGUOUS)


@register_rule(
    "unclosed-arguments",
    languages=[CPP],
    priority=130,
    fixtures=[create_cpp_fixture("pair<int, int point;", "pair<int, int> point;")],
)
def fix_unclosed_template_arguments(
    snapshot: Snapshot, error: CompilerDiagnostic
) -> Iterator[Proposal]:
    if error.code is not Code.UNCLOSED_TEMPLATE_ARGUMENTS:
        return
    texts, span = snapshot.token_texts, get_nearby_indices(snapshot, error)
    templates = (index for index in span if snapshot.symbols[index : index + 2] == ["TYPE", "<"])
    # The declarator ends after the template name, `<`, an argument and the declared name.
    tail = range(next(templates, span.stop) + 4, span.stop)
    end = next((index for index in tail if texts[index] in (";", "=", "(", ")", "{")), None)
    if end and snapshot.tokens[end - 1].kind == NAME:
        last_argument = snapshot.tokens[end - 2 - (texts[end - 2] == "&")]
        yield Proposal(
            [create_insertion(last_argument.end, ">")], "unclosed-arguments", flags=DECISIVE
        )
