"""Lints for a function that does not return a value, and for one that is named but not called."""

from tree_sitter import Node

from unstuck.diagnostics.diagnostic import CompilerDiagnostic, SuggestedFix
from unstuck.diagnostics.title import Title
from unstuck.languages.c.diagnostics import LintFixes, create_fix
from unstuck.languages.c.lint import nodes
from unstuck.languages.c.lint.nodes import get_field, get_text
from unstuck.languages.c.lint.signatures import resembles_main
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import Edit, create_insertion

_FUNCTION_SYMBOLS = ("FUNCTION", "LIBRARY", "getchar")
_LITERAL_TYPES = ("number_literal", "true", "false")
_ORDERINGS_BY_OPERATOR = {"<": "<", "<=": "<=", ">": ">", ">=": ">=", "==": "=", "!=": "<>"}


def lint_uncalled_function(snapshot: Snapshot, remark: CompilerDiagnostic) -> LintFixes:
    index = snapshot.get_token_index(remark.start)
    token, following = snapshot.tokens[index], snapshot.token_texts[index + 1 : index + 2]
    is_converted = remark.category == "-Wpointer-bool-conversion"
    is_whole_operand = following in ([";"], [","], [")"])
    if not (is_whole_operand or is_converted) or snapshot.symbols[index] not in _FUNCTION_SYMBOLS:
        return None
    title = Title("call", name=token.text)
    return [create_fix(create_insertion(token.end, "()"), is_preferred=True, title=title)]


def lint_returned_address(_: Snapshot, remark: CompilerDiagnostic) -> LintFixes:
    """There is no fix: the variable may belong in the caller, on the heap or in static storage."""
    return [] if remark.quoted_texts else None


def lint_missing_return(snapshot: Snapshot, remark: CompilerDiagnostic) -> LintFixes:
    """In C, reaching the end of a function is valid as long as no caller uses the result."""
    body = nodes.get_leaf(snapshot, remark.start).parent
    function = body.parent if body else None
    if not body or not function or function.type != "function_definition" or body.has_error:
        return None
    name, is_cpp = nodes.get_declared_name(snapshot, function), snapshot.language.name == "cpp"
    is_result_used = _is_result_used(snapshot, name)
    needs_result = is_result_used or (is_cpp and not resembles_main(name))
    if name == "main" or not needs_result or remark.severity != "remark":
        return None
    returns = [*nodes.find_descendants(body, "return_statement")]
    discarded = [
        expression
        for expression in _find_final_expressions(body)
        if get_text(snapshot, expression.child_by_field_name("function")) == name
        or not (nodes.has_side_effect(expression) or nodes.get_operator(expression) in ("<<", ">>"))
    ]
    if discarded and is_result_used:
        edits = (create_insertion(expression.start_byte, "return ") for expression in discarded)
        return [create_fix(*edits, is_preferred=True)]
    if returns:
        return [] if _has_unhandled_case(snapshot, body, returns) else None
    fixes = _return_local_variable(snapshot, function, is_result_used)
    if not is_result_used and function.child_by_field_name("type"):
        edit = Edit(*get_field(function, "type").byte_range, "void")
        fixes.insert(0, create_fix(edit, is_preferred=False))
    return fixes


def _is_result_used(snapshot: Snapshot, name: str) -> bool:
    """A function that only returns the result of its own recursive call does not use it."""
    for call in nodes.find_nodes(snapshot, "call_expression"):
        if get_text(snapshot, get_field(get_field(call, "function"), "field")) != name:
            continue
        user = next(n for n in nodes.iterate_ancestors(call) if n.type != "comma_expression")
        caller = nodes.find_ancestor(call, "function_definition")
        is_recursive = caller and nodes.get_declared_name(snapshot, caller) == name
        if user.type not in ("expression_statement", is_recursive and "return_statement"):
            return True
    return False


def _find_final_expressions(statement: Node) -> list[Node]:
    """Returns the expression statements after which `statement` ends."""
    children = nodes.list_children(statement)
    if statement.type == "expression_statement":
        return children
    if statement.type in ("if_statement", "else_clause", "compound_statement"):
        branches = children[1:] if statement.type == "if_statement" else children[-1:]
        return [node for branch in branches for node in _find_final_expressions(branch)]
    return []


def _has_unhandled_case(snapshot: Snapshot, body: Node, returns: list[Node]) -> bool:
    """clang also reports conditions that together cover every value, such as `<` and `>=`."""
    values = [value for statement in returns for value in nodes.list_children(statement)]
    is_constant = len({get_text(snapshot, value) for value in values}) == 1
    if is_constant and values[0].type in _LITERAL_TYPES:
        return True
    if any(nodes.find_descendants(body, "switch_statement", *nodes.LOOP_TYPES)):
        return False
    conditions = [
        nodes.strip_parentheses(get_field(branch, "condition"))
        for branch in nodes.find_descendants(body, "if_statement")
    ]
    orderings = [_ORDERINGS_BY_OPERATOR.get(nodes.get_operator(node), "<=>") for node in conditions]
    left_operands, right_operands = (
        {get_text(snapshot, get_field(node, side)) for node in conditions}
        for side in ("left", "right")
    )
    covered = set("".join(orderings))
    if len(right_operands) > 1:
        return len(left_operands) == 1 and len(covered - {"="}) == 1
    return len(conditions) == 1 or (len(left_operands) == 1 and covered < set("<=>"))


def _return_local_variable(
    snapshot: Snapshot, function: Node, is_result_used: bool
) -> list[SuggestedFix]:
    """Returns the local variable of the return type that is written last, except loop counters."""
    body, return_type = get_field(function, "body"), get_field(function, "type")
    statements, closer = nodes.list_children(body), body.end_byte - 1
    names = [
        declaration.name
        for declaration in snapshot.get_visible_declarations(closer)
        if body.start_byte < declaration.start < closer
        and declaration.type == get_text(snapshot, return_type)
    ]
    writes = nodes.find_descendants(
        body, "init_declarator", "assignment_expression", "update_expression"
    )
    written = [
        name
        for write in writes
        if write.parent and write.parent.type in ("declaration", "expression_statement")
        if (name := get_text(snapshot, write.named_children[0])) in names
    ]
    if not written:
        return []
    edit = nodes.insert_statement(snapshot, closer, f"return {written[-1]};", statements[-1])
    is_only_result = len(set(written)) == 1 and not any(
        nodes.find_references(snapshot, condition, written[-1])
        for loop in nodes.find_descendants(body, *nodes.LOOP_TYPES)
        if (condition := loop.child_by_field_name("condition"))
    )
    title = Title("add", code=f"return {written[-1]};")
    return [create_fix(edit, is_preferred=is_only_result and is_result_used, title=title)]
