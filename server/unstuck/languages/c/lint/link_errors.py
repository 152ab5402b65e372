"""Predicts the linker's errors, and finds the definition that was meant to prevent each one."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from unstuck import languages
from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic, SuggestedFix, get_errors
from unstuck.diagnostics.title import Title
from unstuck.languages.c.diagnostics import create_fix
from unstuck.languages.c.includes.directives import scan_directives
from unstuck.languages.c.includes.graph import IncludeGraph, SourceFile
from unstuck.languages.c.linking import is_defined_elsewhere, list_source_files
from unstuck.languages.c.lint import nodes
from unstuck.languages.c.lint.signatures import Signature, find_signatures, resembles_main
from unstuck.languages.c.lint.undefined_functions import (
    create_undefined_warning,
    find_unlinked_uses,
)
from unstuck.languages.c.source import Source
from unstuck.languages.project import Project
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import Edit, create_insertion

type _Signatures = Sequence[Signature]


def find_link_errors(snapshot: Snapshot, project: Project) -> Iterator[CompilerDiagnostic]:
    """They are warnings, because a file that Unstuck cannot see may have the definition."""
    if snapshot.tree.root.has_error:
        return
    definitions, prototypes = _list_definitions(snapshot), _list_prototypes(snapshot)
    has_main = any(item.name == "main" and not item.owner for item in definitions)
    if has_main:
        undefined = [item for item in prototypes if not _find_matches(item, definitions)]
        for prototype, use_offset in find_unlinked_uses(snapshot, project, undefined):
            warning = _lint_definitions(prototype, definitions, prototypes)
            yield warning or create_undefined_warning(prototype, use_offset, definitions)
    else:
        yield from _find_misspelled_main(snapshot, project, definitions)
    if snapshot.language.name == "cpp":
        yield from _lint_header_prototypes(snapshot, project, definitions, has_main)


def _list_definitions(snapshot: Snapshot) -> list[Signature]:
    return [*find_signatures(snapshot, "function_definition")]


def _list_prototypes(snapshot: Snapshot) -> list[Signature]:
    """In a C++ function, `Type name(value);` is usually a variable."""
    is_cpp = snapshot.language.name == "cpp"
    excluded_types = ("template_declaration", "friend_declaration", "function_definition")
    return [
        prototype
        for prototype in find_signatures(snapshot, "declaration", "field_declaration")
        if not (is_cpp and nodes.find_ancestor(prototype.node, *excluded_types))
        and not prototype.node.child_by_field_name("default_value")  # It is pure virtual.
    ]


def _find_matches(signature: Signature, others: _Signatures) -> list[Signature]:
    """C has no overloads, so the name is enough."""
    has_overloads = signature.snapshot.language.name == "cpp"
    return [
        other
        for other in others
        if (other.name, other.owner) == (signature.name, signature.owner)
        and not (has_overloads and other.get_parameter_types() != signature.get_parameter_types())
    ]


def _lint_definitions(
    prototype: Signature, definitions: _Signatures, prototypes: _Signatures
) -> CompilerDiagnostic | None:
    """Reports a function with the name of the undefined `prototype` that has no prototype."""
    name, owner = prototype.name, prototype.owner
    same_name_definitions = (item for item in definitions if item.name == name and not item.owner)
    if not (
        definition := next(
            (d for d in same_name_definitions if not _find_matches(d, prototypes)), None
        )
    ):
        return None
    if not owner:
        fixes = [_copy_header(prototype, definition, "change-definition")]
        if prototype.snapshot is definition.snapshot:
            fixes.insert(0, _copy_header(definition, prototype, "change-prototype"))
        message = f"definition of '{name}' differs from its prototype"
        header = " ".join(prototype.format_header().split())
        return nodes.create_warning(
            Code.PROTOTYPE_MISMATCH, message, definition.name_node, *fixes, prototype=header
        )
    edit = create_insertion(definition.name_node.start_byte, f"{owner}::")
    is_only_owner = {item.owner for item in prototypes if item.name == name} == {owner}
    fix = create_fix(edit, is_preferred=is_only_owner, title=Title("write", code=edit.text + name))
    message = f"method '{name}' is defined without its class"
    return nodes.create_warning(
        Code.UNQUALIFIED_METHOD, message, definition.name_node, fix, owner=owner
    )


def _copy_header(source: Signature, target: Signature, title_key: str) -> SuggestedFix:
    """The fix is never preferred, because either side may be the intended one."""
    header = source.format_header()
    edit = Edit(target.node.start_byte, target.declarator.end_byte, header)
    return create_fix(edit, is_preferred=False, title=Title(title_key, code=header))


def _lint_header_prototypes(
    snapshot: Snapshot, project: Project, definitions: _Signatures, has_main: bool
) -> Iterator[CompilerDiagnostic]:
    """The callers are usually in other files, so only an incorrect definition is reported."""
    names = {item.name for item in definitions if not item.owner and item.name != "main"}
    has_local_header = any(not item.is_standard for item in scan_directives(snapshot.text))
    if not (names and has_local_header and project.directory):
        return
    root = SourceFile(Path(project.directory, project.file_name or "untitled"), snapshot.text)
    texts = (inclusion.header.text for inclusion in IncludeGraph(project).iterate_inclusions(root))
    headers = [Snapshot(snapshot.language, t) for t in texts if any(name in t for name in names)]
    declared = [item for header in headers for item in _list_prototypes(header)]
    defined = [*definitions, *(item for header in headers for item in _list_definitions(header))]
    prototypes = [*declared, *_list_prototypes(snapshot)]
    for prototype in declared:
        if prototype.name not in names or _find_matches(prototype, defined):
            continue
        warning = _lint_definitions(prototype, definitions, prototypes)
        if not warning or is_defined_elsewhere(prototype.name, snapshot.text, project):
            continue
        if prototype.owner:
            is_defined = (prototype.owner, prototype.name) in {(d.owner, d.name) for d in defined}
            if not is_defined and not _is_called(snapshot, prototype.name):
                yield warning
        elif not has_main and _is_distinct_overload(snapshot, project, prototype):
            yield warning


def _is_called(snapshot: Snapshot, name: str) -> bool:
    """Whether the free function `name` is referenced outside its own definition."""
    return any(
        not (function := nodes.find_ancestor(reference, "function_definition"))
        or nodes.get_declared_name(snapshot, function) != name
        for reference in nodes.find_references(snapshot, snapshot.tree.root, name)
    )


def _is_distinct_overload(snapshot: Snapshot, project: Project, prototype: Signature) -> bool:
    """If the types differ only in spelling, an `inline` declaration after the body is an error."""
    if nodes.find_ancestor(prototype.node, "namespace_definition"):
        return False
    text = f"{snapshot.text}\ninline {prototype.format_header()};\n"
    return not get_errors(languages.load_language("cpp").check_source(text, project))


def _find_misspelled_main(
    snapshot: Snapshot, project: Project, definitions: _Signatures
) -> Iterator[CompilerDiagnostic]:
    """Finds an unused function such as `mian` or `Main`, in a file without `main`."""
    for definition in definitions:
        name, types = definition.name, definition.get_parameter_types()
        has_main_parameters = not types or (len(types) == 2 and "char" in types[1])
        if not resembles_main(name) or not has_main_parameters or definition.owner:
            continue
        counts = snapshot.token_counts
        if counts[name] == 1 and not counts["main"] and not _is_used_elsewhere(name, project):
            fix = create_fix(Edit(*definition.name_node.byte_range, "main"), is_preferred=True)
            message = f"'{name}' is defined, but main is not"
            yield nodes.create_warning(Code.MISSPELLED_MAIN, message, definition.name_node, fix)


def _is_used_elsewhere(name: str, project: Project) -> bool:
    """Whether a program in the same directory, which has its own `main`, refers to `name`."""
    paths = list_source_files(Path(project.directory)) if project.directory else []
    graph = IncludeGraph(project)
    sources = (
        Source(graph.read_file(path).text)
        for path in paths
        if path.name != project.file_name and project.may_read(path)
    )
    return any(source.find_tokens(name) and source.find_tokens("main") for source in sources)
