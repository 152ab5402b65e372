"""A struct type lacks its keyword or its tag, or is used inside the type itself."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.diagnostics import get_subject
from unstuck.languages.c.lint.nodes import get_text
from unstuck.rules.c.token_ranges import find_block, find_function_body, find_previous_token
from unstuck.rules.c.usage import find_undeclared_uses
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.proposal import CERTAIN, DECISIVE, NON_LOCAL, Proposal
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.text.edits import create_insertion

_INCOMPLETE_CODES = (Code.INCOMPLETE_TYPE, Code.INCOMPLETE_VARIABLE_TYPE)


@register_rule(
    "missing-struct",
    languages=[C],
    priority=382,
    fixtures=[Fixture("struct p { int x; };\np a;\n", "struct p { int x; };\nstruct p a;\n")],
)
def fix_missing_struct_keyword(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    for index in get_nearby_indices(snapshot, error):
        name = snapshot.token_texts[index]
        definitions = snapshot.declarations.get(f"struct {name}")
        if definitions and snapshot.symbols[index] not in ("TAG", "TYPE"):
            tag = snapshot.token_texts[snapshot.get_token_index(definitions[0].start) - 1]
            edits = [
                create_insertion(snapshot.tokens[use].start, f"{tag} ")
                for use in find_undeclared_uses(snapshot, name)
                if snapshot.symbols[use] != "TAG"
            ]
            title = Title("write", code=f"{tag} {name}")
            flags = DECISIVE if error.code is Code.MISSING_TAG_KEYWORD else CERTAIN
            yield Proposal(edits, "missing-struct", title, flags=flags | NON_LOCAL)


@register_rule(
    "typedef-in-own-struct",
    languages=[C],
    priority=383,
    fixtures=[
        Fixture(
            "typedef struct { Node *next; } Node;\n",
            "typedef struct Node { struct Node *next; } Node;\n",
        )
    ],
)
def fix_typedef_in_own_struct(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A member refers to the struct by the name that the `typedef` declares only after it."""
    tokens, texts = snapshot.tokens, snapshot.token_texts
    index = snapshot.get_token_index(error.start)
    body = find_function_body(snapshot, index) if error.code is Code.UNKNOWN_TYPE else range(0)
    if not body or texts[body.stop + 1 : body.stop + 2] != [texts[index]]:
        return
    tag = find_previous_token(snapshot, body.start)
    is_anonymous = texts[tag] == "struct"
    code = f"struct {texts[index if is_anonymous else tag]}"
    edits = [create_insertion(tokens[tag].end, f" {texts[index]}")] * is_anonymous
    edits += (
        replace_token(snapshot, use, code)
        for use in body
        if texts[use] == texts[index] and texts[use - 1] != "struct"
    )
    yield Proposal(edits, "typedef-in-own-struct", Title("write", code=code), flags=DECISIVE)


@register_rule(
    "missing-tag",
    languages=[C],
    priority=381,
    fixtures=[
        Fixture(
            *(
                f"typedef struct {tag}{{ int x; }} Point;\nstruct Point p;\n"
                for tag in ("", "Point ")
            )
        )
    ],
)
def fix_missing_tag(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """An undefined tag is used inside an unnamed struct, or has the name of its `typedef`."""
    keyword, _, tag = get_subject(error).partition(" ")
    if (
        error.code not in _INCOMPLETE_CODES
        or keyword != "struct"
        or f"struct {tag}" in snapshot.declarations
    ):
        return
    texts = snapshot.token_texts
    for index in (index for index, text in enumerate(texts) if text == keyword):
        body = find_block(snapshot, index + 1)
        if body and tag.lower() in map(str.lower, texts[body.start : body.stop + 1]):
            edit = create_insertion(snapshot.tokens[index].end, f" {tag}")
            title = Title("write", code=f"struct {tag} {{")
            yield Proposal([edit], "missing-tag", title, flags=DECISIVE)


@register_rule(
    "recursive-member",
    languages=[C],
    priority=379,
    fixtures=[Fixture(*(f"struct node {{ struct node {m}; }};\n" for m in ("next", "*next")))],
)
def fix_recursive_member(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code in _INCOMPLETE_CODES:
        for node in snapshot.tree.find_enclosing_nodes(error.start, "field_declaration_list")[:1]:
            name = node.parent and node.parent.child_by_field_name("name")
            if get_text(snapshot, name) == get_subject(error).removeprefix("struct "):
                edit = create_insertion(error.start, "*")
                yield Proposal([edit], "recursive-member", flags=DECISIVE)
