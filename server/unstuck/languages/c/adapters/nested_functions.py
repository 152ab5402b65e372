"""The adapter for gcc's nested functions, which clang does not implement.

`int f(int n) { return n; }` is compiled as `int (*f)(int n) = 0; { int n = {0}; n; }` in effect,
so the body is still checked, with the variables of the enclosing function in scope.
"""

from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node, QueryCursor

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.languages.c.adapters.adaptation import Adaptation, AdaptationContext, create_warning
from unstuck.languages.c.declarators import read_declarator
from unstuck.languages.c.diagnostics import Diagnostics
from unstuck.languages.c.source import Source
from unstuck.languages.c.symbols import GRAMMAR, compile_query, get_node_text
from unstuck.text.edits import Edit, create_insertion

_QUERY = "(compound_statement (function_definition) @definition)"


def adapt_nested_functions(context: AdaptationContext, errors: Diagnostics) -> Iterator[Adaptation]:
    codes = {error.code for error in errors}
    if context.project.toolchain.name != "gcc" or DiagnosticCode.NESTED_FUNCTION not in codes:
        return
    # With unbalanced braces, a function is nested only because a `}` is missing.
    counts = context.original.snapshot.token_counts
    if counts["{"] != counts["}"]:
        return
    original_names = {name for name, _, _ in _find_nested_functions(context.original)}
    functions = [*_find_nested_functions(context)]
    name_counts = Counter(name for name, _, _ in functions)
    for name, definition, declarator in functions:
        is_redefined = name_counts[name] > 1
        if name in original_names and _is_accepted_by_gcc(name, definition, is_redefined, context):
            message = f"nested function '{name}' is a gcc extension"
            notice = create_warning(DiagnosticCode.NESTED_FUNCTION, message, declarator.start_byte)
            yield Adaptation(notice, (*_create_edits(context, definition, declarator),))


def _find_nested_functions(source: Source) -> Iterator[tuple[str, Node, Node]]:
    """Yields the name, the definition and the function declarator of each."""
    captures = QueryCursor(compile_query(GRAMMAR, _QUERY)).captures(source.snapshot.tree.root)
    for definition in sorted(captures.get("definition", ()), key=lambda node: node.start_byte):
        declarator = read_declarator(definition.child_by_field_name("declarator"))
        for node in declarator.find_wrappers("function_declarator")[:1] if declarator else ():
            yield get_node_text(node.children[0], source.text), definition, node


def _is_accepted_by_gcc(name: str, definition: Node, is_redefined: bool, source: Source) -> bool:
    """gcc rejects a storage class, and cannot link a use outside the function's scope."""
    if name == "main" or source.get_text_at(definition.start_byte) in ("static", "extern"):
        return False
    if is_redefined:
        return True
    scope_end = (definition.parent or definition).end_byte
    declarations = source.snapshot.declarations.get(name, ())
    return all(
        definition.start_byte <= token.start < scope_end
        or any(declaration.start == token.start for declaration in declarations)
        or source.get_text_at(token.end) != "("
        for token in source.find_tokens(name)
    )


def _create_edits(source: Source, definition: Node, declarator: Node) -> Iterator[Edit]:
    name, parameters = declarator.children[:2]
    body = definition.children[-1]
    for specifier in definition.children:
        if specifier.type == "storage_class_specifier":
            yield Edit(*specifier.byte_range, "")
    yield create_insertion(name.start_byte, "(*")
    yield create_insertion(name.end_byte, ")")
    variables = "".join(_declare_parameter(source.text, node) for node in parameters.named_children)
    yield Edit(body.start_byte, body.start_byte + 1, f"= 0; {{ {variables}")
    for token in source.get_tokens_between(*body.byte_range):
        if token.text == "return":
            # Another keyword preserves the error for a missing `;` before this statement.
            yield Edit(token.start, token.end, "switch (0) default:")


def _declare_parameter(text: str, parameter: Node) -> str:
    """Returns a local variable of the parameter's type, in which an array is a pointer."""
    if not (declarator := read_declarator(parameter.child_by_field_name("declarator"))):
        return ""
    start, end = parameter.byte_range
    if declarator.wrappers and (array := declarator.wrappers[-1]).type == "array_declarator":
        pointer = f"(*{get_node_text(declarator.name, text)})"
        return f"{text[start : array.start_byte]}{pointer}{text[array.end_byte : end]} = 0; "
    return f"{text[start:end]} = {{0}}; "
