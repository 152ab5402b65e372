"""Rewrites `case` statements, `main` and array attributes in terms of simpler statements."""

from collections.abc import Iterator, Sequence
from copy import deepcopy

from unstuck.translation.issues import Issue
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.syntax_tree import Expression, Statement


def desugar_program(statements: Sequence[Statement], issues: list[Issue]) -> list[Statement]:
    result = list(_replace_switches(_inline_main(list(statements)), issues))
    _replace_array_attributes(result, issues)
    return result


def _inline_main(statements: list[Statement]) -> list[Statement]:
    for main in statements:
        if isinstance(main, tree.Function) and main.name.lower() == "main":
            others = [
                statement
                for statement in statements
                if statement is not main and not _is_main_call(statement)
            ]
            return others + main.body
    return statements


def _is_main_call(statement: Statement) -> bool:
    match statement:
        case tree.Evaluate(tree.Call(name, [])):
            return name.lower() == "main"
        case tree.Branch(tree.Binary("==", tree.Name("__name__")), body=[only]):
            return _is_main_call(only)
    return False


def _replace_switches(statements: Sequence[Statement], issues: list[Issue]) -> Iterator[Statement]:
    for statement in statements:
        statement.body = list(_replace_switches(statement.body, issues))
        if not isinstance(statement, tree.Switch):
            yield statement
        elif _is_convertible(statement):
            yield from _create_branches(statement)
        else:
            issues.append(Issue(statement.line, "step-case-falls-through", {}, "error"))
            yield statement


def _is_break(statement: Statement) -> bool:
    return isinstance(statement, tree.Jump) and statement.kind == "break"


def _is_convertible(switch: tree.Switch) -> bool:
    """Whether each case ends by itself: either none has `break`, or all but the last leave."""
    cases = [child for child in switch.body if type(child) is not Statement]
    if not cases or not all(isinstance(case, tree.Case) for case in cases):
        return False
    endings = [case.body[-1] for case in cases if case.body]
    always_exits = all(isinstance(ending, tree.Jump | tree.Return) for ending in endings[:-1])
    return always_exits or not any(map(_is_break, endings))


def _create_branches(switch: tree.Switch) -> Iterator[Statement]:
    subject = switch.subject
    header = Statement()
    if any(isinstance(node, tree.Call) for node in tree.walk_expressions(subject)):
        # Evaluate it once. The line number keeps the name unique, since its type may differ.
        subject = tree.Name(f"selector{switch.line + 1}")
        header = tree.Assign(subject, switch.subject)
    header.line, header.comment = switch.line, switch.comment
    header.step_number = switch.step_number
    yield header
    branches: list[tree.Branch] = []
    shared: list[Expression] = []
    for case in (child for child in switch.body if isinstance(child, tree.Case)):
        if case.condition:
            shared.append(_substitute_subject(case.condition, subject))
        if not case.body and case.condition:  # Consecutive labels share the next body.
            continue
        condition = shared[0] if case.condition else None
        for other in shared[1:]:
            condition = condition and tree.Binary("or", condition, other)
        body = case.body[:-1] if case.body and _is_break(case.body[-1]) else case.body
        branches.append(tree.Branch(condition, line=case.line, comment=case.comment, body=body))
        shared = []
    branches.sort(key=lambda branch: branch.condition is None)
    for branch in branches[1:]:
        branch.is_continuation = True
    yield from (child for child in switch.body if type(child) is Statement)
    yield from (
        branches
        if branches[1:] or any(branch.condition for branch in branches)
        else _concatenate_bodies(branches)
    )


def _concatenate_bodies(branches: Sequence[tree.Branch]) -> list[Statement]:
    return [statement for branch in branches for statement in branch.body]


def _substitute_subject(condition: Expression, subject: Expression) -> Expression:
    placeholder = tree.Name(tree.CASE_SUBJECT)
    tree.replace_expressions(
        condition, lambda node: deepcopy(subject) if node == placeholder else node
    )
    return condition


def _replace_array_attributes(statements: list[Statement], issues: list[Issue]) -> None:
    """Turn an attribute of an array, such as `A.heap-size` or `S.top`, into a global variable."""
    steps = list(tree.walk_statements(statements))
    expressions = (node for step in steps for node in tree.walk_expressions(step))
    arrays = [node.container for node in expressions if isinstance(node, tree.Index)]
    attributes = {
        target.name: step.line
        for step in reversed(steps)
        for target in tree.get_targets(step)
        if isinstance(target, tree.Member) and isinstance(target.owner, tree.Name)
        if target.owner in arrays
    }
    for step in steps if attributes else ():
        tree.replace_expressions(
            step,
            lambda node: (
                tree.Name(node.name)
                if isinstance(node, tree.Member) and node.name in attributes
                else node
            ),
        )
    for name, line in attributes.items():
        statements.insert(0, tree.Declare(tree.Name(name), modifier="global", line=line))
        issues.append(Issue(line, "step-shared-attribute", {"name": name}))
