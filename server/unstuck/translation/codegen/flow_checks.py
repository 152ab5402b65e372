"""Reports variables and arrays that are unused, or used without a value or a size."""

from collections.abc import Iterator, Mapping

from unstuck.translation.codegen.name_resolution import Scope, iter_parsed
from unstuck.translation.codegen.type_checker import TypeChecker
from unstuck.translation.issues import Issue
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.lexer import SourceLine
from unstuck.translation.parsing.syntax_tree import Binary, Name, Statement, Variable
from unstuck.translation.parsing.words import find_similar_name


def check_data_flow(checker: TypeChecker, lines: Mapping[int, SourceLine]) -> Iterator[Issue]:
    for statement in checker.statements:
        for variable in map(checker.get_variable, tree.get_targets(statement)):
            # An unused input or phrase suggests that the step was misread.
            is_phrase = "_" in variable.name and variable.name not in lines[statement.line].text
            is_used = variable.is_read or variable.is_parameter or variable.is_external
            if not is_used and (is_phrase or isinstance(statement, tree.Input)):
                yield Issue(statement.line, "step-unused-variable", {"name": variable.name})
    yield from _check_array_sizes(checker)
    for scope in checker.bindings.scopes:
        yield from _check_initialization(scope, checker)


def _check_array_sizes(checker: TypeChecker) -> Iterator[Issue]:
    """An array that must be a `vector` cannot grow through assignments to its elements."""
    sized = {
        checker.get_variable(call.arguments[0])
        for call in checker.expressions
        if isinstance(call, tree.Call) and call.arguments[1:] and not checker.find_function(call)
    }
    for statement in checker.statements:
        if getattr(statement, "value", None) != tree.ListLiteral([]):
            sized |= {
                target.variable
                for target in tree.get_targets(statement)
                if isinstance(target, Name)
            }
    for statement in checker.statements:
        for target in tree.get_targets(statement):
            variable = checker.get_variable(target)
            is_sized = variable in sized or variable.is_parameter or variable.is_external
            if isinstance(target, tree.Index) and variable.type.kind == "list" and not is_sized:
                yield Issue(statement.line, "step-no-size", {"name": variable.name}, "error")


def _check_initialization(scope: Scope, checker: TypeChecker) -> Iterator[Issue]:
    """A variable starts at zero. That goes unreported only for a counter or a running total."""
    pending = {
        variable
        for variable in scope.variables.values()
        if not (variable.is_global or variable.is_parameter or variable.is_external)
        and (variable.type.is_number or variable.type.is_text)
    }
    statements = list(iter_parsed(scope.statements, set()))
    if not set(statements) <= set(checker.statements):
        return  # A step that was not understood may assign any variable.
    for statement in statements:
        is_loop_condition = isinstance(statement, tree.DoWhile)
        for name in () if is_loop_condition else tree.get_read_names(statement):
            variable = name.variable
            if variable in pending and not _is_output_argument(name, statement):
                others = scope.variables.keys() - {variable.name}
                may_be_misspelled = variable.name not in scope.declared_names and find_similar_name(
                    variable.name, others
                )
                if may_be_misspelled or not _is_accumulation(statement, variable):
                    yield Issue(statement.line, "step-uninitialized", {"name": variable.name})
            pending.discard(variable)
        pending -= set(map(checker.get_variable, tree.get_targets(statement)))


def _is_accumulation(statement: Statement, variable: Variable) -> bool:
    match statement:
        case tree.Assign(Name() as target, _, "+") | tree.Assign(
            Name() as target, Binary("+" | "&"), ""
        ):
            return target.variable is variable
    return False


def _is_output_argument(name: Name, statement: Statement) -> bool:
    """Whether `name` is passed to a procedure or a line of C++ that may assign it."""
    return isinstance(statement, tree.Verbatim) or name.variable.is_mutated
