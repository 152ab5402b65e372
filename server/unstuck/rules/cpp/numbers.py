"""Floating-point values where C++ requires an integer."""

from collections.abc import Iterator
from decimal import Decimal, DecimalException
from itertools import pairwise

from tree_sitter import Node

from unstuck.diagnostics.clang_types import (
    parse_types,
)
from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.lint.nodes import find_descendants, find_nodes, get_text, list_children
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.c.token_ranges import TYPE_KEYWORDS
from unstuck.rules.c.usage import FLOATING_TYPES
from unstuck.rules.cpp.mismatched_values import NUMBER_TYPES
from unstuck.rules.cpp.nodes import cast_node, find_node, get_field_text, replace_node
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, NON_LOCAL, Proposal
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import LINE_BREAKS, NUMBER
from unstuck.text.edits import Edit, create_insertion

_INT_LIMIT, _LONG_LIMIT = 2**31, 2**63
_INTEGER_OPERATORS = ("%", "%=", "&", "|", "<<", ">>")


def _write_as_integer(snapshot: Snapshot, node: Node) -> list[Edit]:
    """Rewrite the literals of `node`, or of its macro, if they are integers with an exponent."""
    start, end = node.start_byte, node.end_byte
    names = {get_text(snapshot, name) for name in find_descendants(node, "identifier")}
    for macro in find_nodes(snapshot, "preproc_def"):
        value = macro.child_by_field_name("value")
        if value and get_field_text(snapshot, macro, "name") in names:
            start, end = value.start_byte, value.end_byte
    tokens = snapshot.tokens[
        snapshot.get_token_index(start) : snapshot.get_token_index(end - 1) + 1
    ]
    tokens = [token for token in tokens if token.kind not in LINE_BREAKS]
    if not tokens or not all(token.kind == NUMBER or token.text in "+()" for token in tokens):
        return []
    try:
        total = sum(Decimal(token.text) for token in tokens if token.kind == NUMBER)
    except DecimalException:  # A suffix, a hexadecimal literal or a huge exponent.
        return []
    # One literal replaces the sum, since `n % MOD` would otherwise add its second term.
    is_integer = total < _LONG_LIMIT and total == int(total)
    return [Edit(tokens[0].start, tokens[-1].end, str(int(total)))] if is_integer else []


@register_rule(
    "floating-constant",
    "floating-operand",
    languages=[CPP],
    priority=178,
    fixtures=[
        create_cpp_fixture("a %= 1e9 + 7;", "a %= 1000000007;"),
        Fixture("#define N 1e3 + 5\nint all[N];\n", "#define N 1005\nint all[N];\n"),
        create_cpp_fixture(*(f"const {t} m = 1e9 + 7; a %= m;" for t in ("double", "int"))),
        create_cpp_fixture("a = (a * 0.5) % b;", "a = (long long)(a * 0.5) % b;"),
        create_cpp_fixture("int v[9]; v[a * 0.5] = 1;", "int v[9]; v[(int)(a * 0.5)] = 1;"),
    ],
)
def fix_floating_operand(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    operands = _find_floating_operands(snapshot, error)
    if not operands:
        return
    # An integer constant would make a division by it, or of it, drop the fraction.
    names = {
        get_text(snapshot, n) for node in operands for n in find_descendants(node, "identifier")
    }
    is_divided = any("/" in pair and names & {*pair} for pair in pairwise(snapshot.token_texts))
    for operand in () if is_divided else operands:
        if len(operands) == 1 and (edits := _write_as_integer(snapshot, operand)):
            yield Proposal(edits, "floating-constant", flags=DECISIVE | NON_LOCAL)
        yield from _propose_integer_type(snapshot, operand)
    is_remainder = error.code is Code.INVALID_OPERANDS
    # For `%` of a variable, the C rule `floating-remainder` can change its type instead.
    if not is_remainder or any(node.type != "identifier" for node in operands):
        type_name = "long long" if is_remainder else "int"
        edits = [edit for node in operands for edit in cast_node(node, type_name)]
        title = Title("convert-to-type", code=get_text(snapshot, operands[0]), type=type_name)
        yield Proposal(edits, "floating-operand", title, flags=DECISIVE | AMBIGUOUS)


def _propose_integer_type(snapshot: Snapshot, operand: Node) -> Iterator[Proposal]:
    """For a constant that has an integer value, as in `const double MOD = 1e9 + 7;`."""
    variable = snapshot.find_declaration(get_text(snapshot, operand), operand.start_byte)
    declaration = variable and find_node(snapshot, variable.start, "declaration")
    match list_children(declaration) if declaration else []:
        case [qualifier, type_node, declarator] if qualifier.type == "type_qualifier":
            value = declarator.child_by_field_name("value")
            for edit in _write_as_integer(snapshot, value) if value else ():
                type_name = "int" if int(edit.text) < _INT_LIMIT else "long long"
                title = Title("change-type", name=get_text(snapshot, operand), type=type_name)
                edits = [replace_node(type_node, type_name)]
                yield Proposal(edits, "floating-constant", title, "type", DECISIVE | NON_LOCAL)


def _find_floating_operands(snapshot: Snapshot, error: CompilerDiagnostic) -> list[Node]:
    if error.code is Code.INVALID_OPERANDS:
        node = find_node(snapshot, error.start, "binary_expression", "assignment_expression")
        if node and get_field_text(snapshot, node, "operator") in _INTEGER_OPERATORS:
            pairs = list(zip(list_children(node), parse_types(error.message), strict=False))
            if all(name in (*NUMBER_TYPES, *FLOATING_TYPES) for _, name in pairs):
                return [operand for operand, name in pairs if name in FLOATING_TYPES]
    elif error.code is Code.INVALID_SUBSCRIPT:
        indices = list_children(find_node(snapshot, error.start, "subscript_argument_list"))
        return [node for node in indices if node.type != "string_literal"]
    elif error.code is Code.NON_INTEGER_ARRAY_SIZE:
        node = find_node(snapshot, error.start, "array_declarator", "new_declarator")
        return list_children(node)[-1:]
    return []


@register_rule(
    "unparenthesized-type",
    languages=[CPP],
    priority=128,
    fixtures=[create_cpp_fixture("a = long long(b) * 2;", "a = (long long)(b) * 2;")],
)
def fix_multiword_cast(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A cast of the form `type(value)` allows only a type of one word."""
    tokens, texts = snapshot.tokens, snapshot.token_texts
    stop = snapshot.get_token_index(error.start)
    first = stop - 1
    while texts[stop] in TYPE_KEYWORDS:
        stop += 1
    if error.code is Code.EXPECTED_TOKEN and texts[first] in TYPE_KEYWORDS and texts[stop] == "(":
        edits = [
            create_insertion(tokens[first].start, "("),
            create_insertion(tokens[stop - 1].end, ")"),
        ]
        yield Proposal(edits, "unparenthesized-type", Title("parenthesize-type"), flags=DECISIVE)
