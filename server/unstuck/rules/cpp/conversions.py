"""Values that Java or Python would convert implicitly."""

from collections.abc import Iterator
from itertools import pairwise

from unstuck.diagnostics.clang_types import parse_types
from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.lint.nodes import get_text, list_children
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.cpp.mismatched_values import NUMBER_TYPES, PARSE_FUNCTION_BY_TYPE
from unstuck.rules.cpp.nodes import find_node, get_field_text, qualify_name, replace_node, wrap_node
from unstuck.rules.proposal import DECISIVE, Proposal
from unstuck.rules.registry import CPP, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import NAME
from unstuck.text.edits import Edit, create_insertion


@register_rule(
    "number-in-concatenation",
    "literals-in-concatenation",
    languages=[CPP],
    priority=163,
    fixtures=[
        create_cpp_fixture("string s; s = s + a;", "string s; s = s + to_string(a);"),
        create_cpp_fixture("string s; s = a + s;", "string s; s = to_string(a) + s;"),
        create_cpp_fixture('string s = "a" + "b";', 'string s = string("a") + "b";'),
    ],
)
def fix_concatenation(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """`+` joins a `string` with another, with a literal or with a character, but nothing else."""
    if error.code is not Code.INVALID_OPERANDS:
        return
    node = find_node(snapshot, error.start, "binary_expression")
    if not node or get_field_text(snapshot, node, "operator") != "+":
        return
    operands = list(zip(list_children(node), parse_types(error.message), strict=False))
    others = [(o, name) for o, name in operands if name != "string" and o.type != "string_literal"]
    if not others:
        edits = wrap_node(operands[0][0], f"{qualify_name(snapshot, 'string')}(", ")")
        yield Proposal(edits, "literals-in-concatenation", flags=DECISIVE)
    elif len(others) == 1 and others[0][1] in NUMBER_TYPES:
        edits = wrap_node(others[0][0], f"{qualify_name(snapshot, 'to_string')}(", ")")
        title = Title("convert-to-string", code=get_text(snapshot, others[0][0]))
        yield Proposal(edits, "number-in-concatenation", title, flags=DECISIVE)


@register_rule(
    "new-for-object",
    languages=[CPP],
    priority=165,
    fixtures=[create_cpp_fixture('string s = new string("a");', 'string s = string("a");')],
)
def fix_new_for_object(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """`Dog rex = new Dog();` If the file uses `rex->`, a pointer was meant instead."""
    if error.code is not Code.NO_VIABLE_CONVERSION:
        return
    tokens, texts = snapshot.tokens, snapshot.token_texts
    for index in get_nearby_indices(snapshot, error):
        if texts[index - 1 : index + 1] == ["=", "new"] and tokens[index - 2].kind == NAME:
            if (texts[index - 2], "->") in pairwise(texts):
                edit = create_insertion(tokens[index - 2].start, "*")
            else:
                edit = Edit(tokens[index].start, tokens[index + 1].start, "")
            yield Proposal([edit], "new-for-object", flags=DECISIVE)


@register_rule(
    "string-for-number",
    "number-for-string",
    languages=[CPP],
    priority=164,
    fixtures=[
        create_cpp_fixture("string s; a = (int)s;", "string s; a = stoi(s);"),
        create_cpp_fixture("string s = string(a + 1);", "string s = to_string(a + 1);"),
    ],
)
def fix_string_cast(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    node = error.get_slot("cast") and find_node(
        snapshot, error.start, "cast_expression", "call_expression"
    )
    if not node:
        return
    value_type, *_, target_type = parse_types(error.message)
    rule_id, name = "string-for-number", PARSE_FUNCTION_BY_TYPE.get(target_type)
    if target_type == "string" and value_type in NUMBER_TYPES:
        rule_id, name = "number-for-string", "to_string"
    if name and "string" in (value_type, target_type):
        operand = get_text(snapshot, list_children(node)[-1])
        code = qualify_name(snapshot, name) + (operand if operand[0] == "(" else f"({operand})")
        yield Proposal(
            [replace_node(node, code)], rule_id, Title("write", code=code), flags=DECISIVE
        )
