"""Declarations and definitions that are in the wrong block, or after their first use."""

import textwrap
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.lint.nodes import insert_before_statement
from unstuck.languages.c.symbols import VARIABLE_SYMBOLS
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.signatures import find_signatures
from unstuck.rules.c.token_ranges import (
    find_block,
    find_expression_end,
    find_previous_token,
    find_subscripted_name,
    find_type_start,
    remove_declarator,
    skip_subscripts,
)
from unstuck.rules.c.usage import (
    UPDATE_OPERATORS,
    find_local_variables,
    find_uses,
    get_element_type,
    is_assigned,
)
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, NO_FLAGS, NON_LOCAL, Proposal
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.language_syntax import Declaration
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import detect_indent_unit, insert_line_after, replace_tokens
from unstuck.syntax.tokens import NAME, NUMBER
from unstuck.text.edits import Edit, create_insertion

_MOVABLE_TYPES = ("expression_statement", "for_statement", "while_statement", "if_statement")


@register_rule(
    "out-of-scope",
    languages=[C],
    priority=345,
    fixtures=[
        create_c_fixture(
            "while (a--) { int sum = 0; sum += b; } return sum;",
            "int sum = 0;\n    while (a--) { sum += b; } return sum;",
        ),
        create_c_fixture(
            "if (a) { int c = b; } else { int c = 0; } return c;",
            "int c;\n    if (a) { c = b; } else { c = 0; } return c;",
        ),
        create_c_fixture(
            "if (a) { int c, v[2]; c = v[0] = b; } return v[0];",
            "int v[2];\n    if (a) { int c; c = v[0] = b; } return v[0];",
        ),
    ],
)
def fix_out_of_scope_variable(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Move the declarations before the statement that contains them, in the block of the use."""
    if error.code is not Code.UNDECLARED_IDENTIFIER:
        return
    use = snapshot.get_token_index(error.start)
    variables = [v for v in find_local_variables(snapshot, use) if v.scope_end <= error.start]
    # An assignment starts a new variable, which the rule `missing-declaration` handles.
    if not variables or (is_assigned(snapshot, use) and "*" not in variables[-1].type):
        return
    name = snapshot.get_token_index(variables[-1].start)
    if not {*VARIABLE_SYMBOLS}.isdisjoint(
        snapshot.symbols[name + 1 : skip_subscripts(snapshot, name)[0]]
    ):
        return  # The array's size may have another value before the block.
    statement = _find_outer_statement(snapshot, variables[-1].start, error.start)
    if not statement or statement.type == "declaration":
        return
    variables = [variable for variable in variables if variable.start > statement.start_byte]
    moves = [_extract_declaration(snapshot, variable) for variable in variables]
    if None in moves or len({move.code for move in moves if move}) != 1:
        return
    codes, removals = zip(*filter(None, moves), strict=True)
    edits = [insert_before_statement(snapshot, statement, f"{codes[0]};"), *removals]
    # A loop counter outside its loop is often the wrong name, so the ranker weighs that too.
    is_counter = snapshot.token_texts[snapshot.get_token_index(removals[0].start) - 1] == "("
    is_in_each_branch = len(variables) > 1 and statement.type == "if_statement" and not is_counter
    # After a loop with a `break`, its counter tells where the loop stopped.
    loop = snapshot.token_texts[slice(*map(snapshot.get_token_index, statement.byte_range))]
    following = statement.next_named_sibling or statement
    is_search_result = is_counter and "break" in loop and error.start < following.end_byte
    is_search_result &= following.type != "for_statement"
    flags = NON_LOCAL | (NO_FLAGS if is_counter and not is_search_result else DECISIVE)
    flags |= NO_FLAGS if is_in_each_branch or is_search_result else AMBIGUOUS
    yield Proposal(edits, "out-of-scope", Title("declare-outside", code=codes[0]), flags=flags)


@register_rule(
    "declared-later",
    languages=[C],
    priority=348,
    fixtures=[
        create_c_fixture("c = a; int c, d;", "int c;\n    c = a; int d;"),
        create_c_fixture("a = c;\n    int c = 1;", "int c = 1;\n    a = c;"),
        create_c_fixture(
            'int v[n], n; scanf("%d", &n); v[0] = 1;', 'int n; scanf("%d", &n); int v[n]; v[0] = 1;'
        ),
    ],
)
def fix_use_before_declaration(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Move the declaration up, or an array that it sizes below the size's first assignment."""
    if error.code is not Code.UNDECLARED_IDENTIFIER:
        return
    tokens, texts = snapshot.tokens, snapshot.token_texts
    use = snapshot.get_token_index(error.start)
    variable = next((v for v in find_local_variables(snapshot, use) if v.start > error.start), None)
    statement = variable and _find_outer_statement(snapshot, error.start, variable.start)
    if not variable or not statement or not statement.parent:
        return
    if variable.scope_end != statement.parent.end_byte:
        return
    name = snapshot.get_token_index(variable.start)
    end = find_expression_end(snapshot, name, (";", ","))
    if statement.type == "declaration" and texts[use - 1] == "[" and end == name + 1:
        yield from _move_array_down(snapshot, statement, use, variable)
        return
    start, has_initializer = find_type_start(snapshot, name), "=" in texts[name:end]
    if not has_initializer:
        move = _extract_declaration(snapshot, variable)
    elif start < name and texts[end] == ";" and all(t.kind != NAME for t in tokens[name + 1 : end]):
        move = _Move(snapshot.get_source_text(start, end), replace_tokens(snapshot, start, end + 1))
    else:
        return
    if move and statement.start_byte < move.removal.start:
        edits = [insert_before_statement(snapshot, statement, f"{move.code};"), move.removal]
        # Without an assignment at the use, the value may be meant to be computed first.
        is_certain = is_assigned(snapshot, use) != has_initializer
        title = Title("move-declaration", name=variable.name)
        flags = NON_LOCAL | (DECISIVE if is_certain else AMBIGUOUS)
        yield Proposal(edits, "declared-later", title, flags=flags)


def _move_array_down(
    snapshot: Snapshot, declaration: Node, size_use: int, size: Declaration
) -> Iterator[Proposal]:
    name = find_subscripted_name(snapshot, size_use - 2)
    array = snapshot.find_declaration(snapshot.token_texts[name], declaration.end_byte)
    uses = find_uses(snapshot, size)
    if not array or not any(is_assigned(snapshot, use) for use in uses):
        return
    first_use = next(iter(find_uses(snapshot, array)), None)
    move = _extract_declaration(snapshot, array)
    if first_use and move:
        offset = snapshot.tokens[first_use].start
        statement = _find_outer_statement(snapshot, offset, declaration.start_byte)
        assignment = next(use for use in uses if is_assigned(snapshot, use))
        if statement and snapshot.tokens[assignment].start < statement.start_byte:
            edits = [move.removal, insert_before_statement(snapshot, statement, f"{move.code};")]
            title = Title("declare-after-size", name=array.name, size=size.name)
            yield Proposal(edits, "declared-later", title, "size", DECISIVE | NON_LOCAL)


@register_rule(
    "nested-function",
    languages=[C],
    priority=349,
    fixtures=[
        Fixture(
            "int main() {\n  int f() { return 0; }\n  return f();\n}\n",
            "int f() { return 0; }\n\nint main() {\n  return f();\n}\n",
        )
    ],
)
def fix_nested_function(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Move a function before the one that contains it. Unbalanced braces are another error."""
    if error.code is not Code.NESTED_FUNCTION or snapshot.tree.root.has_error:
        return
    match snapshot.tree.find_enclosing_nodes(error.start, "function_definition"):
        case [inner, outer]:
            lines, text = snapshot.lines, snapshot.text
            start = lines.starts[lines.get_line_index(inner.start_byte)]
            end = lines.ends[lines.get_line_index(inner.end_byte)] + 1
            if not text[start : inner.start_byte].strip() and end <= outer.end_byte:
                definition = textwrap.dedent(text[start:end])
                edits = [
                    create_insertion(outer.start_byte, f"{definition}\n"),
                    Edit(start, end, ""),
                ]
                title = Title("move-function")
                yield Proposal(edits, "nested-function", title, flags=DECISIVE | NON_LOCAL)


@register_rule(
    "statement-before-main",
    languages=[C],
    priority=352,
    fixtures=[
        Fixture(
            "int n;\nwhile (n < 9) n++;\nint main() {\n  return n;\n}\n",
            "int n;\nint main() {\n  while (n < 9) n++;\n  return n;\n}\n",
        )
    ],
)
def fix_statement_before_main(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Move a statement into `main`. After a function, a `}` is more likely to be misplaced."""
    nodes, signatures = (
        snapshot.tree.find_enclosing_nodes(error.start),
        find_signatures(snapshot, "main"),
    )
    if len(nodes) < 2 or not signatures or nodes[-1].has_error:
        return
    statement, body = nodes[-2], find_block(snapshot, signatures[-1].stop)
    first, stop = map(snapshot.get_token_index, statement.byte_range)
    if (
        statement.type in _MOVABLE_TYPES
        and stop <= body.start
        and snapshot.token_texts[find_previous_token(snapshot, first)] != "}"
    ):
        while (sibling := statement.next_named_sibling) and sibling.type in _MOVABLE_TYPES:
            statement, stop = sibling, snapshot.get_token_index(sibling.end_byte)
        row = snapshot.get_row_index(body.start)
        code = textwrap.indent(snapshot.get_source_text(first, stop), detect_indent_unit(snapshot))
        edits = [replace_tokens(snapshot, first, stop), insert_line_after(snapshot, row, code)]
        flags = DECISIVE | AMBIGUOUS | NON_LOCAL
        yield Proposal(edits, "statement-before-main", Title("move-into-main"), flags=flags)


class _Move(NamedTuple):
    code: str
    """A declaration of one variable, without its `;`."""
    removal: Edit


def _extract_declaration(snapshot: Snapshot, variable: Declaration) -> _Move | None:
    """An initializer becomes an assignment, except the constant that starts an accumulator."""
    tokens, texts = snapshot.tokens, snapshot.token_texts
    name = snapshot.get_token_index(variable.start)
    stop, subscript_count = skip_subscripts(snapshot, name)
    element_type = get_element_type(variable.type, subscript_count)
    stars = "*" * element_type.count("*")
    code = f"{element_type.rstrip('*')} {stars}{snapshot.get_source_text(name, stop)}"
    if removal := remove_declarator(snapshot, name):
        return _Move(code, removal)
    start, end = find_type_start(snapshot, name), find_expression_end(snapshot, name, (";", ","))
    is_constant = end == name + 3 and tokens[name + 2].kind == NUMBER and texts[start - 1] != "("
    if is_constant and any(
        texts[use + 1] in UPDATE_OPERATORS or texts[use - 2 : use] == [variable.name, "="]
        for use in find_uses(snapshot, variable)
    ):
        removal = remove_declarator(snapshot, name, end)
        return removal and _Move(f"{code} = {texts[end - 1]}", removal)
    if subscript_count or texts[start - 1] == "," or texts[end] != ";":
        return None
    return _Move(code, Edit(tokens[start].start, variable.start, ""))


def _find_outer_statement(snapshot: Snapshot, inner_offset: int, outer_offset: int) -> Node | None:
    """Return the statement around `inner_offset` whose block also contains `outer_offset`."""
    for node, parent in pairwise(snapshot.tree.find_enclosing_nodes(inner_offset)):
        if parent.type == "compound_statement" and outer_offset in range(*parent.byte_range):
            return node
    return None
