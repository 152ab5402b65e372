"""Two declarations of one name."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.library import get_header_index
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.signatures import find_signatures
from unstuck.rules.c.token_ranges import (
    find_expression_end,
    find_type_start,
    remove_declarator,
    skip_subscripts,
)
from unstuck.rules.c.usage import (
    find_uses,
    is_modified,
)
from unstuck.rules.common.tokens import find_operand_start, get_nearby_indices
from unstuck.rules.proposal import (
    AMBIGUOUS,
    DECISIVE,
    INVENTED,
    LOSSLESS,
    NO_FLAGS,
    NON_LOCAL,
    Proposal,
)
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import (
    replace_token,
    replace_tokens,
)
from unstuck.text.edits import Edit

_REDEFINITION_CODES = (Code.REDEFINITION, Code.CONFLICTING_SYMBOL_KIND)


@register_rule(
    "second-declaration",
    languages=[C],
    priority=360,
    fixtures=[create_c_fixture("int a = 3;", "a = 3;")],
)
def fix_redeclaration(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code not in _REDEFINITION_CODES or error.related_offset is None:
        return
    name, texts = error.quoted_texts[0], snapshot.token_texts
    flags = AMBIGUOUS if error.get_slot("difference") else NO_FLAGS
    for ordinal, offset in (("second", error.start), ("first", error.related_offset)):
        index = snapshot.get_token_index(offset)
        start = find_type_start(snapshot, index)
        end = find_expression_end(snapshot, index, (";", ","))
        has_initializer, follows_comma = "=" in texts[index:end], texts[start - 1] == ","
        is_variable = texts[index] == name and texts[index + 1] != "(" and texts[end] in (";", ",")
        is_element = texts[index + 1] == "[" and not follows_comma
        if not is_variable or (has_initializer and (ordinal == "first" or is_element)):
            continue
        title = Title(f"remove-{ordinal}-declaration", name=name)
        if follows_comma or not has_initializer:
            edit = remove_declarator(snapshot, index, end)
        else:
            edit = Edit(snapshot.tokens[start].start, offset, "")
            title = Title("remove-type", type=snapshot.get_source_text(start, index), name=name)
        variant = f"{ordinal} {has_initializer} {follows_comma}"
        is_repeat = ordinal == "second" and end == index + 1 and flags is NO_FLAGS
        is_certain = is_repeat and ";" not in snapshot.text[error.related_offset : offset]
        if edit:
            edit_flags = LOSSLESS | (DECISIVE if is_certain else flags)
            yield Proposal([edit], "second-declaration", title, variant, edit_flags)


@register_rule(
    "shared-name",
    languages=[C],
    priority=358,
    fixtures=[
        create_c_fixture("int c = 1, c[2]; c[0] = c;", "int c_value = 1, c[2]; c[0] = c_value;"),
        create_c_fixture("int c, d; int c[2]; c[0] = 1;", "int d; int c[2]; c[0] = 1;"),
        Fixture(
            "int f[9];\nint f(int n) { return f[n]; }\n",
            "int f_value[9];\nint f(int n) { return f_value[n]; }\n",
        ),
    ],
)
def fix_shared_name(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A variable has the name of a function or of a used array. Rename it, or remove it."""
    if error.code not in _REDEFINITION_CODES or error.related_offset is None:
        return
    tokens, texts, name = snapshot.tokens, snapshot.token_texts, error.quoted_texts[0]
    offsets = error.related_offset, error.start
    declared = [snapshot.get_token_index(offset) for offset in offsets]
    bracket = "(" if any(texts[index + 1] == "(" for index in declared) else "["
    variables = [index for index in declared if texts[index + 1] != bracket]
    indices = [
        index
        for declaration in snapshot.declarations.get(name, ())
        if declaration.start in offsets
        for index in find_uses(snapshot, declaration)
        if index not in declared
    ]
    uses = sorted(index for index in indices if texts[index + 1] != bracket)
    if len(variables) != 1 or texts[variables[0]] != name or texts[variables[0] - 1] == "*":
        return
    variable, new_name = variables[0], f"{name}_value"
    if bracket == "[" and len(uses) == len(indices):
        return
    # Without an assignment, the name alone may be the array as an argument.
    is_used = any(is_modified(snapshot, i) or texts[i + 1] == "[" for i in (variable, *uses))
    flags = DECISIVE | NON_LOCAL
    if uses and is_used and new_name not in snapshot.token_counts:
        edits = [replace_token(snapshot, index, new_name) for index in sorted([variable, *uses])]
        title = Title("rename", old=name, new=new_name)
        yield Proposal(edits, "shared-name", title, flags=flags | INVENTED)
    elif not uses and (edit := remove_declarator(snapshot, variable)):
        ordinal = "first" if tokens[variable].start < error.start else "second"
        title = Title(f"remove-{ordinal}-declaration", name=name)
        yield Proposal([edit], "shared-name", title, flags=flags | AMBIGUOUS)


@register_rule(
    "type-before-element",
    languages=[C],
    priority=357,
    fixtures=[
        create_c_fixture("int v[2]; int v[0] = 1;", "int v[2]; v[0] = 1;"),
        create_c_fixture("int v[2]; { int v[a] = b; }", "int v[2]; { v[a] = b; }"),
    ],
)
def fix_type_before_element(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """An assignment to an element of a declared array repeats the type."""
    texts = snapshot.token_texts
    for name in get_nearby_indices(snapshot, error):
        (equals, count), start = skip_subscripts(snapshot, name), find_type_start(snapshot, name)
        if (
            count
            and start < name
            and texts[name - 1] != "*"
            and texts[equals] == "="
            and texts[equals + 1][:1] not in '{"'
            and snapshot.tokens[start].start <= error.start <= snapshot.tokens[equals + 1].start
            and (array := snapshot.find_declaration(texts[name], snapshot.tokens[start].start))
            and array.type.count("*") == count
        ):
            title = Title(
                "remove-type",
                type=snapshot.get_source_text(start, name),
                name=snapshot.get_source_text(name, equals),
            )
            edit = replace_tokens(snapshot, start, name)
            yield Proposal([edit], "type-before-element", title, flags=DECISIVE | LOSSLESS)


@register_rule(
    "hidden-function",
    languages=[C],
    priority=394,
    fixtures=[
        Fixture(
            "int min(int);\nint f() { int a = 1, min; return min(a); }\n",
            "int min(int);\nint f() { int a = 1; return min(a); }\n",
        ),
        Fixture(
            "int sum(int);\nint f() { int sum = sum(1); return sum; }\n",
            "int sum(int);\nint f() { int sum_value = sum(1); return sum_value; }\n",
        ),
    ],
)
def fix_hidden_function(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A variable has the name of the function that is called. Remove it if it is never used."""
    if error.code is not Code.NOT_CALLABLE:
        return
    texts = snapshot.token_texts
    name = texts[find_operand_start(snapshot, snapshot.get_token_index(error.start))]
    variable = snapshot.find_declaration(name, error.start)
    if not variable or not (find_signatures(snapshot, name) or name in get_header_index()):
        return
    index, new_name = snapshot.get_token_index(variable.start), f"{name}_value"
    uses = [use for use in find_uses(snapshot, variable) if texts[use + 1] != "("]
    if not uses and (edit := remove_declarator(snapshot, index)):
        title = Title("remove-variable", name=name)
        yield Proposal([edit], "hidden-function", title, flags=DECISIVE | NON_LOCAL)
    elif new_name not in snapshot.token_counts:
        edits = [replace_token(snapshot, use, new_name) for use in (index, *uses)]
        title = Title("rename", old=name, new=new_name)
        yield Proposal(edits, "hidden-function", title, flags=DECISIVE | INVENTED | NON_LOCAL)
