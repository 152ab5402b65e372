"""Arrays that are declared, indexed or copied as in another language, or lack a size."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.includes.edits import add_missing_include
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.signatures import (
    find_parameter_position,
    find_parameters,
    find_passed_variables,
)
from unstuck.rules.c.token_ranges import (
    find_expression_end,
    find_subscripted_name,
    is_parameter,
    skip_subscripts,
    skip_token,
    starts_statement,
)
from unstuck.rules.c.usage import (
    DEFAULT_DIMENSION,
    FLOATING_TYPES,
    find_uses,
    infer_dimension,
    infer_usage,
)
from unstuck.rules.common.tokens import find_occurrences, get_nearby_indices, replace_span
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, INVENTED, LOSSLESS, NO_FLAGS, Proposal
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.brackets import split_bracket_items
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import NAME
from unstuck.text.edits import Edit, create_insertion


@register_rule(
    "array-size",
    languages=[C],
    priority=370,
    fixtures=[
        create_c_fixture("int marks[];", "int marks[100];"),
        Fixture(
            "void f(int g[][]);\nint m[2][3];\nvoid f(int g[][]) { f(m); }\n",
            "void f(int g[][3]);\nint m[2][3];\nvoid f(int g[][3]) { f(m); }\n",
        ),
    ],
)
def fix_missing_array_size(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code not in (Code.MISSING_ARRAY_SIZE, Code.INCOMPLETE_ELEMENT_TYPE):
        return
    openers = _find_empty_brackets(snapshot, get_nearby_indices(snapshot, error))
    if error.code is Code.MISSING_ARRAY_SIZE:
        openers = [index for index in openers if snapshot.tokens[index].end > error.start][:1]
    else:
        yield from _copy_row_length(snapshot, snapshot.get_token_index(error.start))
    for opener in openers[-1:]:
        array = snapshot.find_declaration(snapshot.token_texts[opener - 1], error.start)
        dimension = infer_dimension(snapshot, find_uses(snapshot, array) if array else [])
        edit = replace_span(snapshot, opener, opener + 2, dimension)
        yield Proposal([edit], "array-size", flags=INVENTED)


def _find_empty_brackets(snapshot: Snapshot, span: range) -> list[int]:
    return [index for index in span if snapshot.token_texts[index : index + 2] == ["[", "]"]]


def _copy_row_length(snapshot: Snapshot, index: int) -> Iterator[Proposal]:
    """Give the parameter at `index` the last size of the arrays that are passed to it."""
    if not (position := find_parameter_position(snapshot, index)):
        return
    sizes = set()
    for array in find_passed_variables(snapshot, *position):
        stop, count = skip_subscripts(snapshot, snapshot.get_token_index(array.start))
        if count > 1 and not is_parameter(snapshot, array):
            sizes.add(snapshot.get_source_text(snapshot.matching_brackets[stop - 1] + 1, stop - 1))
    if len(sizes) == 1 and (size := sizes.pop()):
        edits = [
            create_insertion(snapshot.tokens[parameter[-1]].start, size)
            for parameter in find_parameters(snapshot, *position)
            if parameter[-1] - 1 in _find_empty_brackets(snapshot, parameter)
        ]
        yield Proposal(edits, "array-size", variant="parameter", flags=DECISIVE)


@register_rule(
    "not-an-array",
    languages=[C],
    priority=374,
    fixtures=[
        create_c_fixture("int marks; marks[0] = 1;", "int marks[100]; marks[0] = 1;"),
        Fixture(
            "int f(int);\nint f(int v) { return v[0]; }\n",
            "int f(int[]);\nint f(int v[]) { return v[0]; }\n",
        ),
    ],
)
def fix_subscripted_scalar(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code is not Code.NOT_SUBSCRIPTABLE:
        return
    texts = snapshot.token_texts
    for index in get_nearby_indices(snapshot, error):
        variable = snapshot.find_declaration(texts[index], error.start)
        if not variable or skip_subscripts(snapshot, index)[1] <= variable.type.count("*"):
            continue
        name, is_scalar = snapshot.get_token_index(variable.start), "*" not in variable.type
        uses = find_uses(snapshot, variable)
        if is_scalar and any(_is_allocated(snapshot, use) for use in (name, *uses)):
            title = Title("change-type", name=variable.name, type=f"{variable.type} *")
            edits = [create_insertion(variable.start, "*")]
            yield Proposal(edits, "not-an-array", title, "pointer", DECISIVE)
            continue
        if is_scalar and (position := find_parameter_position(snapshot, name)):
            edits = [
                create_insertion(snapshot.tokens[parameter[-1]].end, "[]")
                for parameter in find_parameters(snapshot, *position)
                if not {"[", "*"} & {*texts[parameter.start : parameter.stop]}
            ]
            passed = find_passed_variables(snapshot, *position)
            is_certain = bool(passed) and all("*" in other.type for other in passed)
            variant, flags = ("parameter", DECISIVE) if is_certain else ("", INVENTED)
        else:
            stop, _ = skip_subscripts(snapshot, name)
            dimension = infer_dimension(snapshot, uses) if is_scalar else DEFAULT_DIMENSION
            edits = [create_insertion(snapshot.tokens[stop - 1].end, dimension)]
            counts = [infer_usage(snapshot, [use]).subscript_count for use in uses]
            is_certain = is_scalar and len(counts) > 1 and all(counts)
            variant, flags = "", INVENTED | (DECISIVE if is_certain else NO_FLAGS)
        title = Title("declare-array", name=texts[index])
        yield Proposal(edits, "not-an-array", title, variant, flags)


def _is_allocated(snapshot: Snapshot, name: int) -> bool:
    """Whether the variable at the token `name` is assigned the result of `malloc` or `calloc`."""
    value = snapshot.token_texts[name + 1 : find_expression_end(snapshot, name, (";", ","))]
    return value[:1] == ["="] and not {"malloc", "calloc"}.isdisjoint(value)


@register_rule(
    "brackets-before-name",
    languages=[C],
    priority=375,
    fixtures=[
        create_c_fixture("int[] v = {1, 2};", "int v[] = {1, 2};"),
        create_c_fixture("int[][] v = new int[2][3];", "int v[2][3] = {0};"),
        create_c_fixture("int[] v = new int[a];", "int v[a];"),
    ],
)
def fix_brackets_before_name(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A declaration as in Java, whose `new` fills an array with zeros."""
    tokens, texts = snapshot.tokens, snapshot.token_texts
    if error.code is not Code.MISPLACED_ARRAY_BRACKETS:
        return
    name = snapshot.get_token_index(error.start - 1)
    opener = find_subscripted_name(snapshot, name - 1) + 1
    suffix, stop = snapshot.get_source_text(opener, name), name + 1
    if texts[stop : stop + 2] == ["=", "new"]:
        sizes, (stop, _) = name + 4, skip_subscripts(snapshot, name + 3)
        if stop > sizes + 2 * suffix.count("["):
            is_constant = all(tokens[index].kind != NAME for index in range(sizes, stop))
            suffix = snapshot.get_source_text(sizes, stop) + " = {0}" * is_constant
        else:  # `new int[]{1, 2}`
            suffix += " = "
    code = texts[name] + suffix
    edit = Edit(tokens[opener - 1].end, tokens[stop - 1].end, f" {code}")
    title = Title("write", code=f"{texts[opener - 1]} {code}".removesuffix(" = "))
    yield Proposal([edit], "brackets-before-name", title, flags=DECISIVE | LOSSLESS)


@register_rule(
    "new-in-c",
    languages=[C],
    priority=342,
    fixtures=[
        Fixture(
            f"struct p {{ int x; }};\nvoid f(int n) {{ {declarator} = new {operand}; }}\n",
            "#include <stdlib.h>\n"
            f"struct p {{ int x; }};\nvoid f(int n) {{ {declarator} = malloc({size}); }}\n",
        )
        for declarator, operand, size in (
            ("int *v", "int[n + 1]", "(n + 1) * sizeof(int)"),
            ("struct p *v", "p()", "sizeof(struct p)"),
        )
    ],
    applies_to_cpp=False,
)
def fix_new_operator(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    tokens, texts = snapshot.tokens, snapshot.token_texts
    keyword = stop = snapshot.get_token_index(error.start)
    if error.code is not Code.UNDECLARED_IDENTIFIER or texts[keyword] != "new":
        return
    while tokens[stop].kind == NAME or texts[stop] == "*":
        stop += 1
    if not (type_name := snapshot.get_source_text(keyword + 1, stop)):
        return
    if f"struct {type_name}" in snapshot.declarations and type_name not in snapshot.declarations:
        type_name = f"struct {type_name}"
    size, end = f"sizeof({type_name})", stop
    if texts[stop] == "[" and (end := skip_token(snapshot, stop)) > stop + 2:
        count = snapshot.get_source_text(stop + 1, end - 1)
        size = f"{count} * {size}" if end == stop + 3 else f"({count}) * {size}"
    elif texts[stop : stop + 2] == ["(", ")"]:
        end += 2
    code = f"malloc({size})"
    edits = add_missing_include(snapshot, "stdlib.h", error.start)
    if texts[keyword - 3 : keyword] == ["[", "]", "="]:  # `int v[] = new int[n]` is a pointer.
        edits.append(replace_span(snapshot, keyword - 4, keyword - 1, f"*{texts[keyword - 4]}"))
    edits.append(replace_span(snapshot, keyword, end, code))
    if texts[end] == ";":
        yield Proposal(edits, "new-in-c", Title("write", code=code), flags=DECISIVE)


@register_rule(
    "comma-in-dimensions",
    languages=[C],
    priority=376,
    fixtures=[create_c_fixture("int g[2, 3]; g[0, 1] = 1;", "int g[2][3]; g[0][1] = 1;")],
)
def fix_comma_in_dimensions(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The uses change too: they compile, since there the comma is an operator."""
    tokens, texts = snapshot.tokens, snapshot.token_texts
    for name in get_nearby_indices(snapshot, error):
        items = split_bracket_items(snapshot, name + 1) if texts[name + 1] == "[" else []
        is_at_comma = snapshot.get_token_index(error.start) in (item.stop for item in items[:-1])
        is_matrix = len(items) > 1 and snapshot.symbols[name] == "MATRIX"
        if (is_at_comma or is_matrix) and ";" not in texts[name : items[-1].stop]:
            edits = [
                Edit(tokens[item.stop].start, tokens[item.stop + 1].start, "][")
                for span in find_occurrences(snapshot, range(name, name + 2))
                for item in split_bracket_items(snapshot, span[-1])[:-1]
            ]
            title = Title("separate-dimensions", name=texts[name])
            yield Proposal(sorted(edits), "comma-in-dimensions", title, flags=DECISIVE)


@register_rule(
    "array-assignment",
    languages=[C],
    priority=378,
    fixtures=[
        Fixture(
            "int u[2], v[2];\nvoid f() { u = v; }\n",
            "#include <string.h>\nint u[2], v[2];\nvoid f() { memcpy(u, v, sizeof(u)); }\n",
        )
    ],
)
def fix_array_assignment(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Copy numbers between two arrays that are declared with the same type and sizes."""
    texts, operator = snapshot.token_texts, snapshot.get_token_index(error.start)
    if error.get_slot("operand") != "array" or texts[operator : operator + 3 : 2] != ["=", ";"]:
        return
    target, _, source = texts[operator - 1 : operator + 2]
    shapes = []
    for array in filter(
        None, (snapshot.find_declaration(n, error.start) for n in (target, source))
    ):
        name = snapshot.get_token_index(array.start)
        if array.type.startswith(("int", "long", *FLOATING_TYPES)) and texts[name + 2] != "]":
            shapes.append([array.type, *texts[name + 1 : skip_subscripts(snapshot, name)[0]]])
    if len(shapes) == 2 and shapes[0] == shapes[1] and starts_statement(snapshot, operator - 1):
        code = f"memcpy({target}, {source}, sizeof({target}))"
        edits = add_missing_include(snapshot, "string.h", error.start)
        edits.append(replace_span(snapshot, operator - 1, operator + 2, code))
        # Inside a loop, one element of each array may be meant.
        flags = DECISIVE | AMBIGUOUS
        yield Proposal(edits, "array-assignment", Title("write", code=code), flags=flags)
