"""Classes and their members, both user-defined and from the standard library."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.lint.nodes import get_text
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.c.token_ranges import (
    MEMBER_OPERATORS,
    find_expression_end,
    find_type_start,
)
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.cpp.fixtures import create_contest_fixture
from unstuck.rules.cpp.nodes import find_class
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, GENERIC, Proposal
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.name_similarity import find_similar_names, get_similarity_features
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import insert_line_after, replace_token, replace_tokens
from unstuck.syntax.tokens import LINE_BREAKS
from unstuck.text.edits import Edit, compute_edit, create_insertion

_SEQUENCES = ("vector", "deque", "list", "string", "basic_string")
_ADAPTORS = ("stack", "queue", "priority_queue")
_SETS = ("set", "multiset", "unordered_set")
_METHODS_BY_SYNONYMS = {
    ("add", "append", "push", "push_back", "insert", "pb", "enqueue"): {
        **dict.fromkeys(_SEQUENCES, "push_back"),
        **dict.fromkeys(_ADAPTORS, "push"),
        **dict.fromkeys(_SETS, "insert"),
    },
    ("peek", "top", "front"): {"queue": "front", "stack": "top", "priority_queue": "top"},
    ("pop", "pop_back"): {"stack": "pop", "vector": "pop_back", "string": "pop_back"},
    ("pop_front", "dequeue"): {"queue": "pop"},
    ("remove", "delete"): dict.fromkeys((*_SETS, "map", "unordered_map"), "erase"),
    ("containsKey", "has"): dict.fromkeys((*_SETS, "map", "unordered_map"), "count"),
    ("get",): dict.fromkeys(("vector", "map", "unordered_map"), "at"),
}
_METHOD_BY_SYNONYM = {
    **dict.fromkeys(("length", "len", "lenght"), "size"),
    **dict.fromkeys(("isEmpty", "is_empty"), "empty"),
    **{"substring": "substr", "charAt": "at", "indexOf": "find", "eb": "emplace_back"},
    **dict.fromkeys(("getMessage", "message"), "what"),
}
_PAIR_MEMBER_BY_SYNONYM = {
    **dict.fromkeys("key getKey fi ff fr fs f F x X".split(), "first"),
    **dict.fromkeys("value getValue se ss sc nd s S y Y".split(), "second"),
}
_LIBRARY_MEMBERS = (
    "size length empty clear begin end rbegin rend front back push_back pop_back push_front "
    "pop_front emplace_back push pop top insert erase resize reserve assign append replace substr "
    "find count compare c_str first second lower_bound upper_bound open close is_open fail ignore "
    "getline precision width npos tie sync_with_stdio"
).split()
_MIN_MEMBER_SIMILARITY = 0.7


@register_rule(
    "fix-it",
    languages=[CPP],
    priority=120,
    fixtures=[Fixture("class Dog {}\nint n;\n", "class Dog {};\nint n;\n")],
)
def fix_missing_punctuation(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The `;` after a class or a `using` directive, and the `:` after `public`."""
    flags = DECISIVE | GENERIC
    if error.code is Code.MISSING_SEMICOLON and error.get_slot("construct"):
        yield Proposal([create_insertion(error.start, ";")], "fix-it", "", "0", flags)
    elif error.code is Code.MISSING_COLON and error.related_offset is None and error.fixits:
        yield Proposal(error.fixits[0], "fix-it", "", "0", flags)


@register_rule(
    "misspelt-name",
    "other-member",
    languages=[CPP],
    priority=140,
    fixtures=[
        create_cpp_fixture("ios::sync_with_studio(0);", "ios::sync_with_stdio(0);"),
        create_cpp_fixture("string s; s.isEmpty();", "string s; s.empty();"),
        create_cpp_fixture("pair<int, int> p; a = p.key;", "pair<int, int> p; a = p.first;"),
    ],
)
def fix_unknown_member(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A misspelled member, or its name in another language."""
    if error.code is not Code.UNKNOWN_MEMBER or not (owner_type := error.get_slot("owner_type")):
        return
    texts = snapshot.token_texts
    index = snapshot.get_token_index(error.start)
    name = error.quoted_texts[0]
    container = owner_type.removeprefix("std::").partition("<")[0]
    is_library = owner_type.startswith("std::") and texts[index].endswith(name)
    # A decisive fix is skipped if it does not compile, so the class need not have these members.
    if is_library and name not in _LIBRARY_MEMBERS:
        for member in find_similar_names(
            name, _LIBRARY_MEMBERS, min_similarity=_MIN_MEMBER_SIMILARITY
        ):
            edits = [Edit(error.start, error.start + len(name), member)]
            features = get_similarity_features(name, member)
            yield Proposal(edits, "misspelt-name", "", "field", DECISIVE, features)
    method = _METHOD_BY_SYNONYM.get(name)
    for synonyms, method_by_container in _METHODS_BY_SYNONYMS.items():
        if name in synonyms:
            method = method_by_container.get(container)
    if is_library and container == "pair" and (field := _PAIR_MEMBER_BY_SYNONYM.get(name)):
        stop = index + (3 if texts[index + 1 : index + 3] == ["(", ")"] else 1)
        yield Proposal(
            [replace_tokens(snapshot, index, stop, [field])], "other-member", flags=DECISIVE
        )
    elif is_library and method and not (name == "lenght" and container.endswith("string")):
        edit = replace_token(snapshot, index, method if texts[index + 1] == "(" else f"{method}()")
        yield Proposal([edit], "other-member", flags=DECISIVE)
    elif error.fixits and (suggestion := error.get_slot("suggestion")).isidentifier():
        features = get_similarity_features(name, suggestion)
        yield Proposal(error.fixits[0], "misspelt-name", variant="field", features=features)


@register_rule(
    "uncalled-method",
    languages=[CPP],
    priority=150,
    fixtures=[create_cpp_fixture("string s; a = s.size;", "string s; a = s.size();")],
)
def fix_uncalled_method(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts = snapshot.token_texts
    for index in get_nearby_indices(snapshot, error) if error.code is Code.UNCALLED_METHOD else ():
        field = snapshot.find_declaration(f".{texts[index]}", error.start)
        is_method = field.symbol == "FUNCTION" if field else texts[index] not in ("first", "second")
        if texts[index - 1] in MEMBER_OPERATORS and texts[index + 1] not in "([" and is_method:
            is_setter = texts[index + 1] == "="
            edits = _call_method(snapshot, index, texts[index], takes_value=is_setter)
            yield Proposal(edits, "uncalled-method", "", "assigned" if is_setter else "", DECISIVE)


def _call_method(snapshot: Snapshot, index: int, name: str, takes_value: bool) -> list[Edit]:
    """Replace the member at `index` with a call. With `takes_value`, pass the value after `=`."""
    stop = find_expression_end(snapshot, index, (";", ",")) if takes_value else index + 1
    code = f"{name}({snapshot.get_source_text(index + 2, stop)})"
    return [compute_edit(snapshot.get_source_text(index, stop), code, snapshot.tokens[index].start)]


@register_rule(
    "missing-public",
    languages=[CPP],
    priority=160,
    fixtures=[
        create_cpp_fixture("class P { int x; } p; p.x++;", "class P { public: int x; } p; p.x++;")
    ],
)
def fix_missing_public(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The member comes before any access specifier, in a class that has no `public:`."""
    owner = error.code is Code.PRIVATE_MEMBER and find_class(snapshot, error.get_slot("owner"))
    if not owner or not (body := owner.child_by_field_name("body")):
        return
    labels = [node for node in body.named_children if node.type == "access_specifier"]
    offset = error.related_offset or 0
    if all(node.start_byte > offset and get_text(snapshot, node) != "public" for node in labels):
        opener = snapshot.get_token_index(body.start_byte)
        edit = create_insertion(body.start_byte + 1, " public:")
        if snapshot.token_texts[opener + 1] in LINE_BREAKS:
            row = snapshot.get_row_index(opener)
            edit = insert_line_after(snapshot, row, snapshot.get_indentation(row) + "public:")
        title = Title("make-public", name=error.get_slot("owner"))
        yield Proposal([edit], "missing-public", title, flags=DECISIVE)


@register_rule(
    "empty-construction",
    languages=[CPP],
    priority=170,
    fixtures=[create_cpp_fixture("string s(); s.clear();", "string s; s.clear();")],
)
def fix_empty_construction(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """`Dog rex();` declares a function, not an object."""
    texts = snapshot.token_texts
    for index in (
        get_nearby_indices(snapshot, error) if error.code is Code.MEMBER_OF_FUNCTION else ()
    ):
        declaration = snapshot.find_declaration(texts[index], error.start)
        if declaration and declaration.scope_start:
            opener = snapshot.get_token_index(declaration.start) + 1
            if texts[opener : opener + 3] == ["(", ")", ";"]:
                edits = [replace_tokens(snapshot, opener, opener + 2)]
                title = Title("remove-empty-brackets", name=texts[index])
                yield Proposal(edits, "empty-construction", title, flags=DECISIVE)


@register_rule(
    "private-field",
    languages=[CPP],
    priority=161,
    fixtures=[
        Fixture(
            "class A { int n; public: int getN(); };\nint f(A a) { return a.n; }\n",
            "class A { int n; public: int getN(); };\nint f(A a) { return a.getN(); }\n",
        )
    ],
)
def fix_private_field(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Read the field through its getter, or assign it through its setter."""
    if error.code is Code.PRIVATE_MEMBER:
        texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
        prefix = "set" if texts[index + 1] == "=" else "get"
        for name in snapshot.declarations:
            if name.replace("_", "").lower() == f".{prefix}{texts[index].replace('_', '').lower()}":
                edits = _call_method(snapshot, index, name[1:], takes_value=prefix == "set")
                yield Proposal(edits, "private-field", variant=prefix, flags=DECISIVE)


@register_rule(
    "class-for-object",
    languages=[CPP],
    priority=108,
    fixtures=[
        create_contest_fixture(f"A one; {code};", "A one; one.f();", "struct A { void f(); };\n")
        for code in ("A.f()", "A::f()")
    ],
)
def fix_class_for_object(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code not in (Code.DOT_AFTER_TYPE, Code.METHOD_WITHOUT_OBJECT, Code.TYPE_AS_VALUE):
        return
    index = snapshot.get_token_index(error.start)
    index -= snapshot.token_texts[index] == "."
    class_name, separator, member = snapshot.token_texts[index].partition("::")
    member = member or "".join(snapshot.token_texts[index + 2 : index + 3])
    for declaration in snapshot.declarations.get(f".{member}", ())[:1]:
        if (
            snapshot.token_texts[
                find_type_start(snapshot, snapshot.get_token_index(declaration.start))
            ]
            == "static"
        ):
            return  # `fix_member_operator` writes `::`.
    names = [
        declaration.name
        for declaration in snapshot.get_visible_declarations(error.start)
        if (declaration.type, declaration.symbol) == (class_name, "RECORD")
    ]
    for name in names:
        edits = [replace_token(snapshot, index, f"{name}.{member}" if separator else name)]
        flags = DECISIVE if len(names) == 1 else DECISIVE | AMBIGUOUS
        yield Proposal(edits, "class-for-object", flags=flags)
