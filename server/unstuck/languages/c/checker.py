"""Checks C source, and decides which of clang's diagnostics are errors.

The reference is the course's compiler, or gcc 12 by default: code that it builds with a warning
gets a warning here, even if clang rejects it.
"""

import re
from itertools import dropwhile, takewhile

from unstuck.diagnostics.clang import set_clang_message
from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import UNLINKED, CompilerDiagnostic, get_errors
from unstuck.languages.c import legacy_constructs as legacy
from unstuck.languages.c.adapters import c23, glibc
from unstuck.languages.c.adapters.adaptation import (
    NEWER_STANDARD,
    AdaptationContext,
    diagnose_adapted,
    merge_notices,
)
from unstuck.languages.c.adapters.folded_calls import adapt_folded_calls
from unstuck.languages.c.adapters.msvc import adapt_msvc
from unstuck.languages.c.adapters.nested_functions import adapt_nested_functions
from unstuck.languages.c.bare_declarations import find_bare_declarations
from unstuck.languages.c.compiler.driver import diagnose_in_project
from unstuck.languages.c.compiler.libclang import COMMON_FLAGS
from unstuck.languages.c.diagnostics import Diagnostics, get_subject
from unstuck.languages.c.legacy_constructs import is_rejected_by_compiler
from unstuck.languages.c.library import get_header_index
from unstuck.languages.c.linking import is_declared_as_function, is_defined_elsewhere
from unstuck.languages.c.source import Source
from unstuck.languages.project import Project

_FLAGS = (
    *COMMON_FLAGS,
    "-xc",
    "-std=gnu17",
    "-D__NEED_struct__IO_FILE",  # As in glibc, `FILE` is a complete type.
    "-Wno-error=return-type",
    "-Wgnu-folding-constant",
    *(f"-Wno-error={option[2:]}" for option in legacy.LEGACY_WARNINGS),
)
_ADAPTERS = (*c23.ADAPTERS, *glibc.ADAPTERS, adapt_nested_functions, adapt_folded_calls, adapt_msvc)
_VLA_OPTION = "-Wvla"
_EMPTY_INITIALIZER_PREFILTER = re.compile(r"=\s*(?:\{\s*[}/]|/[*/])")
"""Without a match, variable-length arrays need not be located."""
_MIN_GCC_VERSION_FOR_VLA_INITIALIZER = 13


def check_source(text: str, project: Project) -> Diagnostics:
    base_flags = (*_FLAGS, _VLA_OPTION) if _EMPTY_INITIALIZER_PREFILTER.search(text) else _FLAGS

    def diagnose_text(adapted_text: str, flags: tuple[str, ...]) -> Diagnostics:
        return diagnose_in_project(adapted_text, base_flags + flags, project, is_cpp=False)

    context = AdaptationContext(text, project, diagnose_text, is_cpp=False)
    diagnostics, notices = diagnose_adapted(context, _ADAPTERS)
    implicit_functions = {
        get_subject(diagnostic)
        for diagnostic in diagnostics
        if diagnostic.category == legacy.IMPLICIT_CALL
    }
    diagnostics = [
        _adjust_severity(diagnostic, context, project, implicit_functions)
        for diagnostic in diagnostics
        # The errors before clang's limit are valid, and a fix for one of them is progress.
        if diagnostic.code != Code.TOO_MANY_ERRORS
    ]
    error_offsets = {error.start for error in get_errors(diagnostics)}
    missed_errors = [e for e in find_bare_declarations(context) if e.start not in error_offsets]
    return merge_notices(diagnostics, notices + missed_errors)


def _adjust_severity(
    diagnostic: CompilerDiagnostic, source: Source, project: Project, implicit_functions: set[str]
) -> CompilerDiagnostic:
    code, category = diagnostic.code, diagnostic.category
    error = diagnostic._replace(severity="error")
    if category == legacy.IMPLICIT_CALL and not _is_linkable(get_subject(error), source, project):
        return error._replace(category=UNLINKED)
    if code == Code.IMPLICIT_INT and _is_bare_parameter(source, diagnostic.start):
        return error
    if category in legacy.LEGACY_WARNINGS or code == Code.RETURN_VALUE_MISMATCH:
        option = category if category in legacy.LEGACY_WARNINGS else legacy.WRONG_RETURN
        is_error = is_rejected_by_compiler(option, project)
        return error if is_error else diagnostic._replace(severity="warning")
    if category == legacy.INCOMPATIBLE_POINTER and is_rejected_by_compiler(category, project):
        return error
    if project.toolchain.name == "clang":
        return diagnostic
    # clang accepts these two as extensions of C89, and gcc does not.
    if code == Code.C99_LOOP_DECLARATION and legacy.is_c89(project):
        return error
    if code == Code.C99_COMMENT and project.dialect.standard in ("c89", "c90"):
        return error._replace(message="'//' requires C99", category=NEWER_STANDARD)
    if (
        category == _VLA_OPTION
        and project.toolchain.version < _MIN_GCC_VERSION_FOR_VLA_INITIALIZER
        and _has_empty_initializer(source, diagnostic.start)
    ):
        return set_clang_message(error, "variable-sized object may not be initialized")
    if diagnostic.severity == "remark":
        is_error = code in (Code.FOLDED_VARIABLE_LENGTH_ARRAY, Code.UNICODE_WHITESPACE)
        return error if is_error else diagnostic
    # gcc accepts the definition of a `void` function after a call that declared it as `int`.
    if code == Code.INVALID_MAIN_PARAMETERS or (
        code == Code.CONFLICTING_TYPES
        and get_subject(diagnostic) in implicit_functions
        and source.get_texts_before(diagnostic.start)[:1] == ["void"]
    ):
        return diagnostic._replace(severity="warning")
    return diagnostic


def _is_bare_parameter(source: Source, offset: int) -> bool:
    """gcc assumes `int` for a parameter only after a qualifier, as in `const *a`."""
    texts = source.get_texts_before(offset)
    statement = [*takewhile(lambda text: text not in (";", "{", "}"), texts)]
    specifiers = takewhile(lambda text: text not in (",", "("), statement)
    is_qualified = not {"const", "volatile", "register"}.isdisjoint(specifiers)
    return statement.count("(") > statement.count(")") and not is_qualified


def _has_empty_initializer(source: Source, offset: int) -> bool:
    """Whether the array declarator at `offset` is followed by `= {}`."""
    texts = source.get_texts_from(offset)
    rest = [*dropwhile(lambda text: text not in (";", ",", "="), texts)]
    return rest[:3] == ["=", "{", "}"] and texts[len(texts) - len(rest) - 1] == "]"


def _is_linkable(function_name: str, source: Source, project: Project) -> bool:
    return (
        function_name in get_header_index()
        or is_declared_as_function(function_name, source)
        or is_defined_elsewhere(function_name, source.text, project)
    )
