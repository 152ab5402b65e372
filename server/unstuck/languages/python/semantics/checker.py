"""Turns ty's diagnostics into warnings about code that raises when it runs."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.ty import TY_MESSAGES
from unstuck.languages.project import Project
from unstuck.languages.python import pygame_zero
from unstuck.languages.python.interpreter import select_interpreter
from unstuck.languages.python.semantics import imports, names, spelling
from unstuck.languages.python.semantics.operations import OperationChecker, list_operands
from unstuck.languages.python.semantics.program import FUNCTIONS, Program
from unstuck.languages.python.semantics.session import Session
from unstuck.languages.python.semantics.value_types import parse_type

_DYNAMIC_BINDING = re.compile(r"\b(?:exec|globals|locals)\(|\bvars\(\)|builtins|sys\.modules")
"""Code that may define names at run time. A match inside a string counts: it may be executed."""
_VERSION_GUARD = re.compile(r"version_info|sys\.version|\bPY[23]\b|NameError|ImportError")
_PYTHON2_BUILTINS = frozenset("raw_input xrange unicode long basestring unichr".split())
_NOTEBOOK_BUILTINS = frozenset(["display", "get_ipython", "In", "Out"])
_MAX_UNDEFINED_NAMES = 40
_LAZY_ANNOTATION_VERSION = (3, 14)
_CALL_CODES = (
    *(Code.INVALID_ARGUMENT, Code.TOO_MANY_ARGUMENTS),
    *(Code.TOO_FEW_ARGUMENTS, Code.UNKNOWN_KEYWORD),
)
_SUBSCRIPT_CODES = (Code.NOT_SUBSCRIPTABLE, Code.INVALID_SUBSCRIPT, Code.READ_ONLY_ASSIGNMENT)
_MUTATING_METHODS = ("append", "extend", "insert", "add", "update", "setdefault")

type _NodeDiagnostic = tuple[ast.AST, CompilerDiagnostic]
"""The operation that ty rejects, and ty's diagnostic."""


def find_type_errors(program: Program, project: Project) -> Iterator[CompilerDiagnostic]:
    """Raise `TyError` if ty fails."""
    session = Session(program, project)
    if diagnostics := list(_list_node_diagnostics(session)):
        yield from _check_imports(session, diagnostics)
        yield from _check_names(session, diagnostics)
        yield from _check_operations(session, diagnostics)


def _list_node_diagnostics(session: Session) -> Iterator[_NodeDiagnostic]:
    program = session.program
    for rule, message, start, end in session.check_program():
        summary, _, details = message.partition("\n")
        code, slots, _ = TY_MESSAGES.classify_message(f"{rule}: {summary}")
        node = program.find_node(start, end) if code is not Code.UNCLASSIFIED else None
        if not node or (code in _CALL_CODES and "Union variant" in details):
            continue
        if code in _CALL_CODES:
            is_whole_call = rule in ("missing-argument", "no-matching-overload")
            is_whole_call |= rule == "too-many-positional-arguments" and _has_no_parameter(slots)
            path = [node] * is_whole_call + list(program.iterate_ancestors(node))
            node = next((item for item in path if isinstance(item, ast.Call)), None)
        elif code is Code.INVALID_SUBSCRIPT:  # ty points at the container.
            node = program.parents[node]
        if node and not _is_unevaluated_annotation(session, node):
            yield node, CompilerDiagnostic("warning", summary, start, end, code=code, slots=slots)


def _has_no_parameter(slots: Iterable[tuple[str, str]]) -> bool:
    """ty then points at the call, since the extra argument may be the implicit `self`."""
    return dict(slots).get("expected") == "0"


def _is_unevaluated_annotation(session: Session, node: ast.AST) -> bool:
    program = session.program
    is_lazy = session.version >= _LAZY_ANNOTATION_VERSION or "annotations" in program.bindings
    return any(
        child in (getattr(parent, "annotation", None), getattr(parent, "returns", None))
        and (is_lazy or not isinstance(node, ast.Name))
        for child, parent in program.iterate_path(node)
    )


def _check_imports(
    session: Session, diagnostics: Sequence[_NodeDiagnostic]
) -> Iterator[CompilerDiagnostic]:
    """A module that is not installed is reported only if its name is evidently misspelled."""
    program = session.program
    for node, reported in diagnostics:
        name = program.text[reported.start : reported.end]
        if reported.code is Code.UNKNOWN_MODULE and name not in session.opaque_modules:
            module = imports.find_misspelled_module(name)
            if module and not getattr(node, "level", 0):
                message = f"no module named '{name}'"
                warning = program.create_warning(reported.code, node, message, suggestion=module)
                yield warning._replace(start=reported.start, end=reported.end)
        elif reported.code is Code.UNKNOWN_IMPORTED_NAME and isinstance(node, ast.alias):
            module = getattr(program.parents[node], "module", None) or ""
            if _is_complete_module(session, module):
                suggestion = spelling.find_closest_name(name, session.list_members(reported.start))
                message = f"cannot import name '{node.name}' from '{module}'"
                slots = {"module": module, "suggestion": suggestion}
                warning = program.create_warning(reported.code, node, message, **slots)
                yield warning._replace(end=reported.start + len(node.name))


def _is_complete_module(session: Session, name: str) -> bool:
    """Whether ty knows all members of the module. Other packages may create some at run time."""
    if name in session.opaque_modules:
        return False
    if text := session.modules.get(f"{name}.py"):
        return not (_DYNAMIC_BINDING.search(text) or "import *" in text or "global " in text)
    return name in imports.PORTABLE_MODULES


def _check_names(
    session: Session, diagnostics: Sequence[_NodeDiagnostic]
) -> Iterator[CompilerDiagnostic]:
    program, project = session.program, session.project
    uses_by_name: dict[str, list[ast.Name]] = defaultdict(list)
    for node, reported in diagnostics:
        if isinstance(node, ast.Name) and (
            reported.code is Code.UNDEFINED_NAME
            or (
                reported.code is Code.USED_BEFORE_ASSIGNMENT
                and (
                    names.is_unbound_in_first_iteration(program, node)
                    or names.find_unassigning_branch(program, node)
                )
            )
        ):
            uses_by_name[node.id].append(node)
    if not uses_by_name or _DYNAMIC_BINDING.search(program.text):
        return
    interpreter = select_interpreter(project).interpreter
    known_names = pygame_zero.get_builtin_names(program.tree).union(
        program.shared_names.intersection(program.bindings),
        _NOTEBOOK_BUILTINS if project.is_notebook else (),
        _PYTHON2_BUILTINS if _VERSION_GUARD.search(program.text) else (),
        interpreter.builtins.difference(program.bindings) if interpreter else (),
    )
    has_unknown_names = False
    for statement in program.star_imports:
        exported_names = imports.list_exported_names(statement.module)
        known_names |= exported_names
        has_unknown_names |= not (
            exported_names or _is_complete_module(session, statement.module or "")
        )
    for name, uses in islice(uses_by_name.items(), _MAX_UNDEFINED_NAMES):
        if name in known_names and not _is_local(program, uses[0]):
            continue
        is_certain = _is_local(program, uses[0]) or not (has_unknown_names or project.is_notebook)
        is_certain |= name in ("true", "false") and not has_unknown_names
        if is_certain or spelling.is_misspelled_builtin(name):
            yield from names.report_undefined_name(program, sorted(uses, key=program.get_start))


def _is_local(program: Program, use: ast.Name) -> bool:
    scope = program.get_scope(use)
    is_function = isinstance(scope, ast.FunctionDef) and use.id not in program.shared_names
    return is_function and bool(program.get_bindings(use.id, scope))


def _find_mistyped_names(program: Program, diagnostics: Sequence[_NodeDiagnostic]) -> set[str]:
    """Return the variables whose values can have another type than ty infers."""
    mistyped = set(program.shared_names)
    for node, reported in diagnostics:
        is_mutation = getattr(getattr(node, "func", None), "attr", "") in _MUTATING_METHODS
        if reported.code is Code.INCOMPATIBLE_TYPE:
            statement = program.get_statement(node)
            targets = getattr(statement, "targets", [getattr(statement, "target", node)])
            mistyped.update(*map(_list_names, targets))
        elif reported.code is Code.RETURN_VALUE_MISMATCH:
            functions = (n for n in program.iterate_ancestors(node) if isinstance(n, FUNCTIONS))
            mistyped.update(function.name for function in functions)
        elif is_mutation and reported.code is Code.INVALID_ARGUMENT:
            mistyped |= _list_names(list_operands(node)[0]).difference(_MUTATING_METHODS)
        elif reported.code is Code.INVALID_ARGUMENT:  # An annotation of a parameter may be wrong.
            for name in _list_names(list_operands(node)[0]):
                parts = (part for b in program.bindings.get(name, ()) for part in ast.walk(b))
                mistyped.update(part.arg for part in parts if isinstance(part, ast.arg))
    flows: list[tuple[ast.expr, Sequence[ast.expr]]] = []
    for node in program.nodes if mistyped else ():
        match node:
            case ast.Assign(targets, value):
                flows.append((value, targets))
            case ast.For(target, iterable):
                flows.append((iterable, [target]))
    for source, destinations in sorted(flows, key=lambda flow: program.get_start(flow[0])) * 2:
        if mistyped & _list_names(source):
            mistyped.update(*map(_list_names, destinations))
    return mistyped


def _list_names(node: ast.AST) -> set[str]:
    """Return the variables and the attributes in `node`."""
    return {
        child.id if isinstance(child, ast.Name) else child.attr
        for child in ast.walk(node)
        if isinstance(child, ast.Name | ast.Attribute)
    }


def _check_operations(
    session: Session, diagnostics: Sequence[_NodeDiagnostic]
) -> Iterator[CompilerDiagnostic]:
    program = session.program
    checked_codes = (
        *(Code.INVALID_OPERANDS, Code.NOT_CALLABLE, Code.NOT_ITERABLE, Code.UNKNOWN_MEMBER),
        *(Code.UNPACKING_MISMATCH, *_CALL_CODES, *_SUBSCRIPT_CODES),
    )
    operations = [item for item in diagnostics if item[1].code in checked_codes]
    if not operations:
        return
    mistyped = _find_mistyped_names(program, diagnostics)
    operands: list[ast.expr] = []
    for node, reported in operations:
        is_value = reported.code is Code.NOT_ITERABLE and isinstance(node, ast.expr)
        operands += [node] if is_value else list_operands(node)  # type: ignore[list-item]
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            operands.append(node.func.value)
    types = session.infer_types(node for node in operands if not mistyped & _list_names(node))
    for node, _ in operations:
        if (variable := _find_updated_variable(program, node)) in types:
            types[variable] = parse_type(types[variable].display.removesuffix(" | Unknown"))
    checker = OperationChecker(program, types)
    for node, reported in operations:
        warning = None
        match reported.code, node:
            case Code.INVALID_OPERANDS, _:
                warning = checker.check_operator(node)
            case Code.NOT_CALLABLE, ast.Call() as call:
                warning = checker.check_callee(call)
            case Code.NOT_ITERABLE, ast.expr() as iterable:
                warning = checker.check_iteration(iterable)
            case Code.UNKNOWN_MEMBER, ast.Attribute(ctx=ast.Load()) as attribute:
                warning = _check_member(session, checker, attribute)
            case Code.UNPACKING_MISMATCH, ast.Tuple(targets):
                if isinstance(getattr(program.parents[node], "value", None), ast.Tuple):
                    count = str(len(targets))
                    warning = program.create_warning(
                        reported.code, node, reported.message, count=count
                    )
            case code, ast.Subscript() as subscript if code in _SUBSCRIPT_CODES:
                warning = checker.check_subscript(subscript)
            case code, ast.Call() as call if code in _CALL_CODES and call.func in types:
                warning = checker.check_call(call, reported)
        if warning:
            yield warning


def _find_updated_variable(program: Program, node: ast.AST) -> ast.AST:
    """Return the operand `n` in `n = n + 1` if one other line assigns to it, or else `node`.

    In a loop, ty adds the unknown result of the failed operation to the type of `n`.
    """
    match program.get_statement(node):
        case ast.Assign([ast.Name(name)]) if len(program.bindings[name]) == 2:
            operands = (item for item in list_operands(node) if getattr(item, "id", "") == name)
            return next(operands, node)
    return node


def _check_member(
    session: Session, checker: OperationChecker, node: ast.Attribute
) -> CompilerDiagnostic | None:
    program, owner = session.program, checker.get_type(node.value)
    warning = checker.check_attribute(node)
    if not warning or node.attr.startswith("_"):
        return None
    is_plain_value = owner.is_builtin and owner.name not in ("module", "class", "function")
    # Any code may add an attribute to an object, and a subclass may define a method.
    if not is_plain_value and (
        any(
            isinstance(program.get_scope(b), ast.ClassDef)
            for b in program.bindings.get(node.attr, ())
        )
        or re.search(r"setattr|__dict__", program.text)
        or any(
            isinstance(other, ast.Attribute) and other.attr == node.attr
            for other in program.nodes
            if isinstance(getattr(other, "ctx", None), ast.Store)
        )
    ):
        return None
    if warning.code is not Code.UNKNOWN_MEMBER:
        return warning
    members = session.list_members(program.get_span(node)[1] - len(node.attr))
    suggestion = spelling.find_closest_name(node.attr, members)
    module = re.fullmatch(r"<module '(.*)'>", owner.display)
    if (
        is_plain_value
        or suggestion
        or owner.name in program.bindings
        or (module and _is_complete_module(session, module[1]))
    ):
        slots = {**dict(warning.slots), "member": node.attr, "suggestion": suggestion}
        return warning._replace(slots=tuple(slots.items()))
    return None
