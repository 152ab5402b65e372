"""Finds a function that a single-file program declares and calls, but never defines."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from tree_sitter import Node

from unstuck import languages
from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic, SuggestedFix
from unstuck.diagnostics.title import Title
from unstuck.languages.c.compiler.compilation_database import find_compilation_database
from unstuck.languages.c.diagnostics import create_fix
from unstuck.languages.c.includes.directives import find_included_headers
from unstuck.languages.c.lexer import LEXER
from unstuck.languages.c.library import HEADERS_DIRECTORY, is_standard_header
from unstuck.languages.c.linking import is_defined_elsewhere, list_sibling_files
from unstuck.languages.c.lint import nodes
from unstuck.languages.c.lint.nodes import get_field, get_text
from unstuck.languages.c.lint.signatures import Signature
from unstuck.languages.project import Project
from unstuck.syntax.name_similarity import find_similar_names
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import Edit, apply_edits, create_insertion, invert_edits, map_offset

_CATEGORY = "bodiless"
_MIN_NAME_SIMILARITY = 0.75
_BUILD_INPUT = re.compile(r"(?i)(gnu)?makefile|cmakelists\.txt|.*\.(s|asm|a|so|lib|dll|cbp|dev)")
_NONSTANDARD_FUNCTIONS = ("getch", "getche", "kbhit", "strrev", "strlwr", "strupr", "itoa")


def find_unlinked_uses(
    snapshot: Snapshot, project: Project, prototypes: Sequence[Signature]
) -> Iterator[tuple[Signature, int]]:
    """Yields each of `prototypes` that is used and cannot be linked, with the offset of a use."""
    if not prototypes or not _is_single_file(snapshot, project):
        return
    calls = {
        get_text(snapshot, get_field(call, "function")): call.start_byte
        for call in reversed(nodes.find_nodes(snapshot, "call_expression"))
        if not _is_conditional(call)
    }
    undefined_prototypes = [
        prototype
        for prototype in prototypes
        if (prototype.owner or prototype.name in calls) and not _may_be_external(prototype, project)
    ]
    if snapshot.language.name != "cpp":
        yield from ((prototype, calls[prototype.name]) for prototype in undefined_prototypes)
    elif undefined_prototypes:
        yield from _resolve_overloads(snapshot, project, undefined_prototypes)


def _resolve_overloads(
    snapshot: Snapshot, project: Project, prototypes: Sequence[Signature]
) -> Iterator[tuple[Signature, int]]:
    """Declares `prototypes` as `inline`, so that clang reports those used without a definition."""
    edits = sorted({create_insertion(item.node.start_byte, "inline ") for item in prototypes})
    inverse_edits = invert_edits(snapshot.text, edits)
    check_source = languages.load_language("cpp").check_source
    for remark in check_source(apply_edits(snapshot.text, edits), project):
        if remark.category in ("-Wundefined-inline", "-Wundefined-internal"):
            start = map_offset(remark.start, inverse_edits)
            use = map_offset(remark.related_offset or remark.start, inverse_edits)
            yield from ((item, use) for item in prototypes if item.name_node.start_byte == start)


def create_undefined_warning(
    prototype: Signature, use_offset: int, definitions: Sequence[Signature]
) -> CompilerDiagnostic:
    name, token_counts = prototype.name, prototype.snapshot.token_counts
    unused = {
        item.name: item.name_node
        for item in definitions
        if token_counts[item.name] == 1 and item.name != "main" and not item.owner
    }
    fixes = []
    if not prototype.owner:
        fixes = [
            create_fix(Edit(*unused[similar].byte_range, name), is_preferred=True)
            for similar in find_similar_names(name, unused, 1, _MIN_NAME_SIMILARITY)
        ]
        if len(prototype.node.children_by_field_name("declarator")) == 1:
            fixes.append(_create_empty_definition(prototype))
    return CompilerDiagnostic(
        "warning",
        f"function '{name}' is declared and called, but not defined",
        use_offset,
        use_offset,
        related_offset=prototype.name_node.start_byte,
        category=_CATEGORY,
        suggested_fixes=tuple(fixes),
        code=DiagnosticCode.UNDEFINED_FUNCTION,
    )


def _is_conditional(call: Node) -> bool:
    ancestors = nodes.iterate_ancestors(call)
    return any(node.type.startswith(("preproc", "sizeof")) for node in ancestors)


def _is_single_file(snapshot: Snapshot, project: Project) -> bool:
    headers = find_included_headers(snapshot.text)
    if find_compilation_database(project).commands or not all(map(is_standard_header, headers)):
        return False
    includes = nodes.find_nodes(snapshot, "preproc_include")
    if any(get_field(include, "path").type == "identifier" for include in includes):
        return False
    file_names = list_sibling_files(project)
    return file_names is not None and not any(map(_BUILD_INPUT.fullmatch, file_names))


def _may_be_external(prototype: Signature, project: Project) -> bool:
    """A macro that mentions the function may define it."""
    snapshot, name = prototype.snapshot, prototype.name
    macros = nodes.find_nodes(snapshot, "preproc_def", "preproc_function_def")
    texts = (token.text for token in LEXER.tokenize(get_text(snapshot, prototype.node)))
    return (
        name.startswith("_")
        or any(word in ("extern", "asm") or word.startswith("__") for word in texts)
        or nodes.find_ancestor(prototype.node, "linkage_specification") is not None
        or any(t.text == name for m in macros for t in LEXER.tokenize(get_text(snapshot, m)))
        or is_defined_elsewhere(name, snapshot.text, project)
        or (not prototype.owner and name in _load_library_functions())
    )


@cache
def _load_library_functions() -> frozenset[str]:
    """Legacy code declares these itself instead of including their header."""
    texts = (path.read_text("utf-8") for path in (HEADERS_DIRECTORY / "libc").rglob("*.h"))
    names = (name for text in texts for name in re.findall(r"(\w+) ?\(", text))
    return frozenset((*names, *_NONSTANDARD_FUNCTIONS))


def _create_empty_definition(prototype: Signature) -> SuggestedFix:
    """The fix is never preferred, because only the learner can write the body."""
    text = prototype.snapshot.text
    return_type = text[prototype.node.start_byte : prototype.declarator.start_byte]
    returns_void = return_type.split()[-1:] == ["void"]
    body = "    /* Write the body here. */\n" + "    return 0;\n" * (not returns_void)
    separator = "\n" if text.endswith("\n") else "\n\n"
    edit = create_insertion(len(text), f"{separator}{prototype.format_header()} {{\n{body}}}\n")
    return create_fix(edit, is_preferred=False, title=Title("add-body", name=prototype.name))
