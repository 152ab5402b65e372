"""Containers and arrays that are used with another type's syntax."""

from collections.abc import Iterator

from tree_sitter import Node

from unstuck.diagnostics.clang import PARSE_ERROR_CODES, UNDECLARED_CODES
from unstuck.diagnostics.clang_types import parse_types
from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.lint.nodes import find_descendants, get_text, list_children
from unstuck.languages.c.symbols import VARIABLE_SYMBOLS
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.c.token_ranges import skip_token
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.cpp.fixtures import create_contest_fixture
from unstuck.rules.cpp.library_names import include_header
from unstuck.rules.cpp.nodes import (
    Call,
    call_member,
    find_call,
    find_node,
    get_field_text,
    qualify_name,
    read_call,
    replace_node,
    wrap_node,
)
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, Proposal
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.text.edits import Edit

_RANGE_ALGORITHMS = frozenset(
    "sort stable_sort reverse find find_if count count_if fill unique lower_bound upper_bound "
    "binary_search max_element min_element next_permutation accumulate iota for_each".split()
)
_MEMBER_CODES = (Code.UNKNOWN_MEMBER, Code.INVALID_MEMBER_ACCESS)


def _get_array_size(snapshot: Snapshot, array: Node) -> str:
    """Return the first dimension in the declaration of the variable `array`, or ""."""
    variable = snapshot.find_declaration(get_text(snapshot, array), array.start_byte)
    declarator = variable and find_node(snapshot, variable.start, "array_declarator")
    return get_field_text(snapshot, declarator, "size") if declarator else ""


@register_rule(
    "container-for-range",
    languages=[CPP],
    priority=132,
    fixtures=[
        create_cpp_fixture("string s; fill(s, 'x');", "string s; fill(s.begin(), s.end(), 'x');"),
        create_cpp_fixture(
            "string s; fill(s, s + a, 'x');", "string s; fill(s.begin(), s.begin() + a, 'x');"
        ),
        create_cpp_fixture("string s; s.fill('x');", "string s; fill(s.begin(), s.end(), 'x');"),
        create_cpp_fixture(
            "int v[a]; fill(v.begin(), v.end(), 0);", "int v[a]; fill(v, v + a, 0);"
        ),
    ],
)
def fix_container_for_range(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """An algorithm takes two iterators, which are written differently for an array."""
    if error.code not in (Code.NO_MATCHING_FUNCTION, Code.INVALID_OPERANDS, *_MEMBER_CODES):
        return
    nodes = snapshot.tree.find_enclosing_nodes(error.start, "call_expression")
    for call in filter(None, (read_call(snapshot, node) for node in nodes[:2])):
        if call.name in _RANGE_ALGORITHMS and (edits := _write_range(snapshot, call)):
            edits = [*include_header(snapshot, call.name, error.start), *edits]
            title = Title("pass-range", name=call.name)
            # An array is often only partly filled, so its declared size may be the wrong end.
            flags = DECISIVE | AMBIGUOUS if " + " in edits[-1].text else DECISIVE
            yield Proposal(edits, "container-for-range", title, call.name, flags)


def _write_range(snapshot: Snapshot, call: Call) -> list[Edit]:
    if not (container := call.receiver or next(iter(call.arguments), None)):
        return []
    begin, end = (read_call(snapshot, node) for node in [*call.arguments, None, None][:2])
    if begin and end and begin.receiver and (begin.name, end.name) == ("begin", "end"):
        bounds = _format_bounds(snapshot, begin.receiver)
        return [Edit(begin.node.start_byte, end.node.end_byte, bounds)]
    bounds = _format_bounds(snapshot, container)
    if call.receiver:
        arguments = [bounds, *(get_text(snapshot, node) for node in call.arguments)]
        code = f"{qualify_name(snapshot, call.name)}({', '.join(arguments)})"
        return [replace_node(call.node, code)]
    name = get_text(snapshot, container).partition("+")[0].strip()
    uses = [
        node
        for argument in call.arguments[:2]
        for node in find_descendants(argument, "identifier")[:1]
        if get_text(snapshot, node) == name
    ]
    if len(uses) == 2:
        return [edit for node in uses for edit in call_member(node, "begin")]
    is_container = container.type in ("identifier", "subscript_expression", "field_expression")
    return [replace_node(container, bounds)] if is_container else []


def _format_bounds(snapshot: Snapshot, container: Node) -> str:
    name = get_text(snapshot, container)
    if size := _get_array_size(snapshot, container):
        return f"{name}, {name} + {size}"
    return f"{name}.begin(), {name}.end()"


@register_rule(
    "index-for-iterator",
    languages=[CPP],
    priority=133,
    fixtures=[
        Fixture(
            "#include <vector>\nvoid f(std::vector<int> v) { v.erase(2); }\n",
            "#include <vector>\nvoid f(std::vector<int> v) { v.erase(v.begin() + 2); }\n",
        )
    ],
)
def fix_index_for_iterator(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code is not Code.NO_MATCHING_OVERLOAD or not (
        call := find_call(snapshot, error.start)
    ):
        return
    if call.receiver and call.name in ("erase", "insert") and call.arguments:
        prefix = f"{get_text(snapshot, call.receiver)}.begin() + "
        edits = wrap_node(call.arguments[0], prefix, "")
        if call.name == "insert" and len(call.arguments) == 1:
            edits = [replace_node(call.name_node, "push_back")]
        # The argument of `erase` may be the value to remove.
        yield Proposal(edits, "index-for-iterator", flags=DECISIVE | AMBIGUOUS)


@register_rule(
    "called-container",
    "called-field",
    languages=[CPP],
    priority=135,
    fixtures=[
        create_cpp_fixture("string s; a = s(0);", "string s; a = s[0];"),
        create_cpp_fixture("pair<int, int> p; a = p.first();", "pair<int, int> p; a = p.first;"),
    ],
)
def fix_called_value(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code not in (Code.NOT_CALLABLE, Code.NO_CALL_OPERATOR):
        return
    if not (call := find_call(snapshot, error.start)):
        return
    parentheses = list_children(call.node)[-1]
    is_stream = any(name.endswith("stream") for name in error.quoted_texts)
    if call.receiver and not call.arguments:
        yield Proposal([replace_node(parentheses, "")], "called-field", flags=DECISIVE)
    elif error.code is Code.NO_CALL_OPERATOR and call.arguments and not is_stream:
        code = "".join(f"[{get_text(snapshot, argument)}]" for argument in call.arguments)
        title = Title("square-brackets", name=call.name)
        yield Proposal([replace_node(parentheses, code)], "called-container", title, flags=DECISIVE)


@register_rule(
    "array-of-vectors",
    languages=[CPP],
    priority=136,
    fixtures=[
        Fixture(
            "#include <vector>\nvoid f(int n) { std::vector<int> v[n]; v[0] = 1; }\n",
            "#include <vector>\nvoid f(int n) { std::vector<int> v(n); v[0] = 1; }\n",
        )
    ],
)
def fix_array_of_vectors(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """`vector<int> v[n]` for `v(n)`, if no element is used as a vector."""
    if error.code in PARSE_ERROR_CODES or error.code in UNDECLARED_CODES:
        return
    texts = snapshot.token_texts
    for name in dict.fromkeys(texts[index] for index in get_nearby_indices(snapshot, error)):
        variable = snapshot.find_declaration(name, error.start)
        declarator = variable and find_node(snapshot, variable.start, "array_declarator")
        if not variable or not declarator or not declarator.parent:
            continue
        is_vector = "vector" in get_field_text(snapshot, declarator.parent, "type")
        followers = {
            texts[skip_token(snapshot, index + 1)]
            for index in range(len(texts) - 1)
            if texts[index : index + 2] == [name, "["]
        }
        size = get_field_text(snapshot, declarator, "size")
        if is_vector and size and followers.isdisjoint(".["):
            edits = [replace_node(declarator, f"{name}({size})")]
            title = Title("write", code=edits[0].text)
            yield Proposal(edits, "array-of-vectors", title, flags=DECISIVE)


@register_rule(
    "member-operator",
    languages=[CPP],
    priority=137,
    fixtures=[
        create_cpp_fixture("string *s; s.clear();", "string *s; s->clear();"),
        create_cpp_fixture("string s; s->clear();", "string s; s.clear();"),
        create_cpp_fixture("string s; s::clear();", "string s; s.clear();"),
        create_cpp_fixture("a = string.npos;", "a = string::npos;"),
    ],
)
def fix_member_operator(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """`.` for an object, `->` for a pointer or an iterator, and `::` for a class or namespace."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    name, separator, member = texts[index].partition("::")
    declaration = snapshot.find_declaration(name, error.start)
    is_variable = declaration and declaration.symbol in VARIABLE_SYMBOLS
    if error.code in _MEMBER_CODES and texts[index] in (".", "->"):
        edits = [replace_token(snapshot, index, "." if texts[index] == "->" else "->")]
        if error.fixits and error.fixits[0][0].text in (".", "->"):
            yield Proposal(edits, "member-operator", "", edits[0].text, DECISIVE)
    elif separator and (is_variable or name in ("cin", "cout")):
        edits = [replace_token(snapshot, index, f"{name}.{member}")]
        yield Proposal(edits, "member-operator", "", ".", DECISIVE)
    elif error.code is not Code.UNDECLARED_IDENTIFIER:
        for dot in (dot for dot in (index, index + 1) if texts[dot : dot + 1] == ["."]):
            if snapshot.symbols[dot - 1] == "TYPE" or texts[dot - 1] == "std":
                edits = [replace_token(snapshot, dot, "::")]
                yield Proposal(edits, "member-operator", "", "::", DECISIVE)


@register_rule(
    "iterator-arithmetic",
    languages=[CPP],
    priority=134,
    fixtures=[
        create_contest_fixture("a = (m.end() - 1)->first;", "a = prev(m.end())->first;"),
        create_contest_fixture("m.erase(m.begin() + a);", "m.erase(next(m.begin(), a));"),
        create_contest_fixture("a = m.find(2) - m.begin();", "a = distance(m.begin(), m.find(2));"),
    ],
)
def fix_iterator_arithmetic(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The iterators of a `set`, a `map` or a `list` have no `+` or `-`."""
    node = find_node(snapshot, error.start, "binary_expression")
    are_iterators = ["iter" in name for name in parse_types(error.message)]
    if error.code is not Code.INVALID_OPERANDS or not node or are_iterators[:1] != [True]:
        return
    left, operator, right = (get_text(snapshot, child) for child in node.children[:3])
    name, arguments = "next" if operator == "+" else "prev", [left] + [right] * (right != "1")
    if all(are_iterators):
        name, arguments = "distance", [right, left]
    if node.parent and node.parent.type == "parenthesized_expression":
        node = node.parent
    if operator in ("+", "-"):
        code = f"{qualify_name(snapshot, name)}({', '.join(arguments)})"
        title = Title("write", code=code)
        yield Proposal([replace_node(node, code)], "iterator-arithmetic", title, flags=DECISIVE)


@register_rule(
    "member-of-element",
    "matrix-without-rows",
    languages=[CPP],
    priority=144,
    fixtures=[
        create_contest_fixture(
            *(f"vector<string> w; for (int i = 0; i < a; i++) {w}.c_str();" for w in ("w", "w[i]"))
        ),
        create_contest_fixture(
            "vector<vector<int>> w(a, 2);", "vector<vector<int>> w(a, vector<int>(2));"
        ),
    ],
)
def fix_nested_container(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A container of objects is used as if it were one of them, or as if it held numbers."""
    if error.code not in (Code.UNKNOWN_MEMBER, Code.NO_MATCHING_OVERLOAD):
        return
    access = find_node(snapshot, error.start, "field_expression")
    loop = find_node(snapshot, error.start, "for_statement")
    update = loop and loop.child_by_field_name("update")
    if access and update and update.type == "update_expression":
        subscript = f"[{get_field_text(snapshot, update, 'argument')}]"
        edits = wrap_node(list_children(access)[0], "", subscript)
        yield Proposal(edits, "member-of-element", flags=DECISIVE | AMBIGUOUS)
    declaration = find_node(snapshot, error.start, "declaration")
    if declaration and not access:
        row_types = find_descendants(declaration, "type_descriptor")
        # With two names, the arguments are parsed as parameters.
        lists = find_descendants(declaration, "argument_list", "parameter_list")
        if row_types and lists and len(arguments := list_children(lists[0])) == 2:
            edits = wrap_node(arguments[1], f"{get_text(snapshot, row_types[0])}(", ")")
            yield Proposal(edits, "matrix-without-rows", flags=DECISIVE | AMBIGUOUS)
