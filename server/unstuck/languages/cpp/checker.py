"""Checks C++ source, and decides which of clang's diagnostics are errors.

The reference is the course's compiler, or by default g++ 12 with libstdc++ in its default dialect.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import IN_TEMPLATE, CompilerDiagnostic
from unstuck.diagnostics.suggestions import remove_suggestion
from unstuck.languages.c.adapters.adaptation import (
    AdaptationContext,
    diagnose_adapted,
    merge_notices,
)
from unstuck.languages.c.adapters.folded_calls import adapt_folded_calls
from unstuck.languages.c.adapters.msvc import adapt_msvc
from unstuck.languages.c.compiler.driver import diagnose_in_project
from unstuck.languages.c.compiler.flags import get_project_flags, list_forced_includes
from unstuck.languages.c.compiler.libclang import COMMON_FLAGS
from unstuck.languages.c.diagnostics import Diagnostics, get_subject
from unstuck.languages.c.includes.directives import find_included_headers
from unstuck.languages.c.includes.graph import find_indirect_includes
from unstuck.languages.c.legacy_constructs import IMPLICIT_INT
from unstuck.languages.c.library import (
    HEADERS_DIRECTORY,
    UMBRELLA_HEADER,
    filter_cpp_headers,
    is_standard_header,
)
from unstuck.languages.c.source import Source
from unstuck.languages.cpp import library
from unstuck.languages.cpp.newer_standards import DEFAULT_STANDARD, adapt_newer_standard
from unstuck.languages.cpp.transitive_names import mask_names, unmask_diagnostic
from unstuck.languages.project import Project
from unstuck.syntax.tokens import NUMBER

_INCLUDE_DIRECTORY = Path(__file__).with_name("include")
_LIBRARY_SETTINGS = (
    "HAS_MUSL_LIBC",
    "HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE",
    "PSTL_CPU_BACKEND_SERIAL",
    "ABI_VERSION=1",
    "ABI_NAMESPACE=__1",
    "HAS_NO_VENDOR_AVAILABILITY_ANNOTATIONS",
    "REMOVE_TRANSITIVE_INCLUDES",
    "ENABLE_CXX17_REMOVED_FEATURES",
    "DISABLE_DEPRECATION_WARNINGS",
)
_NARROWING, _NON_POD_VARARGS = _GCC_WARNINGS = "-Wc++11-narrowing", "-Wnon-pod-varargs"
"""Constructs that clang rejects and g++ builds with a warning."""
_GCC_ERRORS = ("-Wmissing-declarations", "-Wduplicate-decl-specifier", "-Wreorder-init-list")
"""Constructs that clang builds with a warning and g++ rejects."""
_GCC_ERROR_CODES = (Code.CPP11_EXTENSION, Code.UNICODE_WHITESPACE, Code.LABEL_AT_BLOCK_END)
_FLAGS = (
    f"-isystem{_INCLUDE_DIRECTORY}",
    f"-isystem{HEADERS_DIRECTORY / 'libcxx'}",
    *COMMON_FLAGS,
    *(f"-D_LIBCPP_{setting}" for setting in _LIBRARY_SETTINGS),
    "-xc++",
    f"-std={DEFAULT_STANDARD}",
    "-fpch-instantiate-templates",  # Otherwise each check instantiates the headers' templates.
    "-ftemplate-backtrace-limit=0",
    "-fshow-overloads=best",
    "-Wno-sign-compare",
    "-Wno-vla-cxx-extension",
    "-Wno-register",
    "-Wno-reserved-user-defined-literal",
    *(f"-Wno-error={option[2:]}" for option in _GCC_WARNINGS),
)
_ADAPTERS = (adapt_newer_standard, adapt_folded_calls, adapt_msvc)
_CONSTEXPR_LIMIT_FLAG = "-fconstexpr-steps=5000"
"""clang tries to evaluate `pair<int, int> edges[200000];` at compile time, which can take seconds.
Giving up is an error only where a constant is required.
"""
_CONSTANT_CONTEXT = re.compile(r"const(?:expr|eval|init)|static_assert|format|print(?!f)")
_NAME_CONFLICT_CODES = (Code.AMBIGUOUS_NAME, Code.CONFLICTING_SYMBOL_KIND)
_UNIMPLEMENTED_RANGES_NAME = re.compile(
    r"enumerate|adjacent(_transform)?|pairwise(_transform)?|chunk|slide|stride|"
    r"cartesian_product|zip_transform|join_with|as_const|iota|fold_(left|right)\w*|find_last\w*|"
    r"contains_subrange|shift_(left|right)"
)
"""Valid C++23 that the bundled libc++ 18 does not implement."""
_LIST_OR_STRING_INITIALIZER = re.compile(r"[^;={]*(?:=\s*)?[{\"]")
"""The only initializers that g++ accepts for a variable-length array."""
_BASE_COST_MS, _UMBRELLA_COST_MS, _TEMPLATE_COST_MS, _CHARACTERS_PER_MS = 10, 10, 10, 1000
_MAX_COSTED_TEMPLATES = 3


def check_source(text: str, project: Project) -> Diagnostics:
    headers = find_included_headers(text)
    indirect_headers = find_indirect_includes(text, project, is_cpp=True)
    base_flags = _select_flags(headers, indirect_headers)
    if not _may_require_constants(text, headers, project):
        base_flags += (_CONSTEXPR_LIMIT_FLAG,)
    transitive_names = library.get_transitive_names(headers | indirect_headers)
    can_mask = library.get_cpp_header_names(headers) <= library.VERIFIED_HEADERS

    def diagnose_text(adapted_text: str, flags: tuple[str, ...]) -> Diagnostics:
        source = Source(adapted_text, is_cpp=True)
        masked_text = mask_names(source, transitive_names) if can_mask else adapted_text
        diagnostics = diagnose_in_project(masked_text, base_flags + flags, project, is_cpp=True)
        if masked_text != adapted_text:
            diagnostics = [*map(unmask_diagnostic, diagnostics)]
        return [
            _adjust_severity(diagnostic, source, project, transitive_names)
            for diagnostic in _deduplicate_template_errors(diagnostics, adapted_text)
        ]

    context = AdaptationContext(text, project, diagnose_text, is_cpp=True)
    return merge_notices(*diagnose_adapted(context, _ADAPTERS))


def estimate_check_cost(text: str) -> float:
    """Most of a check's time is spent on instantiating the library's templates."""
    uses = {*re.findall(r"(\w+) ?<|\b(sort)\(", text)}
    template_count = sum((name or call) in (*library.TEMPLATES, "sort") for name, call in uses)
    return (
        _BASE_COST_MS
        + _UMBRELLA_COST_MS * (UMBRELLA_HEADER in text)
        + _TEMPLATE_COST_MS * min(template_count, _MAX_COSTED_TEMPLATES)
        + len(text) / _CHARACTERS_PER_MS
    )


def _may_require_constants(text: str, headers: frozenset[str], project: Project) -> bool:
    """Whether `text` may need a long evaluation at compile time, as of a `std::format` string."""
    forced_includes = list_forced_includes(get_project_flags(project, "", is_cpp=True))
    has_other_headers = forced_includes or not all(map(is_standard_header, headers))
    return bool(has_other_headers or _CONSTANT_CONTEXT.search(text))


def _select_flags(headers: frozenset[str], indirect_headers: frozenset[str]) -> tuple[str, ...]:
    """The standard headers among `indirect_headers` are forced, so that they are precompiled."""
    if library.get_cpp_header_names(headers) <= {*library.CPP_HEADER_NAMES.values()} - {"cmath"}:
        return _FLAGS
    forced = [_INCLUDE_DIRECTORY / "gnu_extras.h", *sorted(filter_cpp_headers(indirect_headers))]
    # In libc++ 18, `std::jthread` and `std::views::join` are experimental.
    experimental = ["-D_LIBCPP_ENABLE_EXPERIMENTAL"] * bool(headers & {"thread", "ranges"})
    return (*_FLAGS, *experimental, *(f"-include{header}" for header in forced))


def _deduplicate_template_errors(
    diagnostics: Diagnostics, text: str
) -> Iterator[CompilerDiagnostic]:
    """Keeps the first of the many errors that the failed instantiations on one line cause."""
    reported_lines: set[int] = set()
    is_in_template = False
    for diagnostic in diagnostics:
        if diagnostic.category == IN_TEMPLATE:
            line_start = text.rfind("\n", 0, diagnostic.start)
            if diagnostic.severity == "error" and line_start not in reported_lines:
                reported_lines.add(line_start)
                is_in_template = True
                yield diagnostic
        # clang names the call site only in the first error of each instantiation.
        elif not is_in_template or not (
            diagnostic.get_slot("header_name") or diagnostic.code == Code.TOO_MANY_ERRORS
        ):
            is_in_template = False
            yield diagnostic


def _adjust_severity(
    diagnostic: CompilerDiagnostic, source: Source, project: Project, transitive_names: set[str]
) -> CompilerDiagnostic:
    code, category, start = diagnostic.code, diagnostic.category, diagnostic.start
    # clang suggests a member only if the class is not precompiled, and results must not vary.
    if diagnostic.get_slot("suggestion") and diagnostic.get_slot("owner_type").startswith("std::"):
        return remove_suggestion(diagnostic)
    if project.toolchain.name == "clang":
        # It may use libstdc++, so a conflict with a name of libc++ is still no error.
        is_error = diagnostic.severity == "error" and code not in _NAME_CONFLICT_CODES
        is_error |= category in _GCC_WARNINGS
    else:
        is_error = code in _GCC_ERROR_CODES or category in _GCC_ERRORS
    if is_error or (category == _NARROWING and _is_numeric_element(source, start)):
        return diagnostic._replace(severity="error")
    if category == "-Wunused-value" and _is_after_stream_comma(source, start):
        # `cout << a, b` compiles, but a fix must not introduce it.
        line = source.snapshot.lines[source.snapshot.lines.get_line_index(start)]
        is_original = line in (project.original_text or source.text)
        return diagnostic._replace(severity="warning" if is_original else "error")
    is_printed = category == "-Wmultichar" and source.get_texts_before(start)[:1] == ["<<"]
    if category == _NON_POD_VARARGS or is_printed:
        return diagnostic._replace(severity="warning")
    if diagnostic.severity != "error":
        return diagnostic
    if code == Code.MISSING_TYPE_SPECIFIER and _is_only_main(source, start):
        return diagnostic._replace(severity="warning", category=IMPLICIT_INT)
    if _is_accepted_by_gcc(diagnostic, source, transitive_names):
        return diagnostic._replace(severity="remark")
    return diagnostic


def _is_accepted_by_gcc(
    error: CompilerDiagnostic, source: Source, transitive_names: set[str]
) -> bool:
    name = get_subject(error)
    if error.code == Code.UNKNOWN_MEMBER and error.get_slot("namespace").startswith("std::ranges"):
        return bool(_UNIMPLEMENTED_RANGES_NAME.fullmatch(name))
    if error.code == Code.INITIALIZED_VARIABLE_LENGTH_ARRAY:
        return bool(_LIST_OR_STRING_INITIALIZER.match(source.masked_text, error.start))
    return (
        (error.code in _NAME_CONFLICT_CODES and name in transitive_names)
        or (error.code == Code.UNKNOWN_MEMBER and name in ("_Find_first", "_Find_next"))
        # This is clang's first error for a `main` without a return type.
        or (error.code == Code.UNKNOWN_TEMPLATE and name == "main")
    )


def _is_only_main(source: Source, offset: int) -> bool:
    """clang does not report a second definition of `main` if that has no return type."""
    is_main = source.get_texts_from(offset)[:2] == ["main", "("]
    return is_main and len(source.find_tokens("main")) == 1


def _is_numeric_element(source: Source, offset: int) -> bool:
    """Whether the initializer list's element at `offset` is a number, with an optional sign."""
    tokens = source.get_tokens_from(offset + source.text.startswith("-", offset))
    return len(tokens) > 1 and tokens[0].kind == NUMBER and tokens[1].text in (",", "}")


def _is_after_stream_comma(source: Source, offset: int) -> bool:
    return any(
        source.get_text_at(node.start_byte).removeprefix("std::") in ("cout", "cin")
        and source.get_texts_from(node.start_byte)[1] in ("<<", ">>")
        for node in source.snapshot.tree.find_enclosing_nodes(offset, "comma_expression")
    )
