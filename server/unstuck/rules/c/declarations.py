"""Missing and incomplete declarations."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.symbols import VARIABLE_SYMBOLS
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.token_ranges import (
    TYPE_KEYWORDS,
    find_expression_end,
    find_function_body,
    find_type_start,
    is_joined_declaration,
)
from unstuck.rules.c.usage import (
    DEFAULT_DIMENSION,
    find_local_variables,
    find_undeclared_uses,
    find_uses,
    find_variables,
    get_element_type,
    infer_dimension,
    infer_usage,
    is_capitalized,
    is_floating_literal,
    is_modified,
    starts_new_value,
)
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.proposal import (
    AMBIGUOUS,
    CERTAIN,
    DECISIVE,
    INVENTED,
    NO_FLAGS,
    NON_LOCAL,
    Proposal,
)
from unstuck.rules.registry import CPP, C, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.name_similarity import are_similar_names
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import (
    detect_indent_unit,
    insert_line_after,
    replace_token,
    replace_tokens,
)
from unstuck.syntax.tokens import LINE_BREAKS, NAME, STRING
from unstuck.text.edits import Edit, create_insertion


@register_rule(
    "missing-declaration",
    languages=[C],
    priority=350,
    fixtures=[create_c_fixture("mean = 0.5;", "float mean = 0.5;")],
)
def fix_missing_declaration(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    # A library function of that name, such as `index`, turns the error into one of type.
    if error.code is Code.INVALID_SUBSCRIPT and snapshot.symbols[index + 1 : index + 3] == [
        "LIBRARY",
        "]",
    ]:
        index += 1
    elif error.code is not Code.UNDECLARED_IDENTIFIER:
        return
    name, body = texts[index], find_function_body(snapshot, index)
    uses = [use for use in find_undeclared_uses(snapshot, name) if use in body]
    if index not in uses or snapshot.tokens[index + 1].kind == NAME:
        return
    type_name, subscript_count, has_assignment, usage_features = infer_usage(snapshot, uses)
    out_of_scope = find_variables(snapshot, name)
    nested = find_local_variables(snapshot, index)
    if is_capitalized(name) and not (has_assignment or subscript_count or out_of_scope):
        return  # The word is text without quotes.
    # For a name that is only read, students added a declaration in 5 of TRACER's 52 training cases
    # where another scope declares it. In the 226 others, they corrected a name instead.
    is_written = any(_may_be_written(snapshot, use, subscript_count) for use in uses)
    # With other errors, the file would have no complete repair to offer their fixes in.
    if not (is_written or out_of_scope or _has_other_errors(snapshot, name)):
        return
    if nested or (out_of_scope and out_of_scope[0].type.count("*") == subscript_count):
        type_name = get_element_type((nested or out_of_scope)[0].type, subscript_count)
    base_type, stars = type_name.rstrip("*"), "*" * type_name.count("*")
    dimension = infer_dimension(snapshot, uses) if subscript_count == 1 else DEFAULT_DIMENSION
    declarator = stars + name + dimension * subscript_count
    is_counter = not has_assignment and any(texts[use + 1] in ("++", "+=") for use in uses)
    is_sum = texts[uses[0] + 1 : uses[0] + 4] == ["=", name, "+"]
    if not subscript_count and (is_counter or is_sum):
        declarator += " = 0"
    code = f"{base_type} {declarator}"

    edits_by_variant = {}
    is_statement_start = texts[index - 1] in (*LINE_BREAKS, ";", "{")
    is_statement_start |= texts[index - 2 : index] == ["for", "("]
    if is_statement_start and starts_new_value(snapshot, index) and not subscript_count:
        edits_by_variant["here"] = create_insertion(error.start, f"{base_type} {stars}")
    if end := _find_extensible_declaration(snapshot, base_type, uses, body):
        edits_by_variant["in a list"] = replace_tokens(snapshot, end, end, [",", declarator])
    row = snapshot.get_row_index(body.start)
    if texts[body.start + 1] in LINE_BREAKS and row + 1 < snapshot.row_count:
        indentation = snapshot.get_indentation(row + 1) or detect_indent_unit(snapshot)
        edits_by_variant["own line"] = insert_line_after(snapshot, row, f"{indentation}{code};")
    else:
        edits_by_variant["own line"] = create_insertion(
            snapshot.tokens[body.start].end, f" {code};"
        )

    flags = NON_LOCAL | (INVENTED if subscript_count else NO_FLAGS)
    # `int sum = sum + n` compiles too, so the ranker would not try the initialized declaration.
    if (
        is_sum
        and not out_of_scope
        and not any(
            are_similar_names(name, other.name)
            or (other.symbol in VARIABLE_SYMBOLS and not find_uses(snapshot, other))
            for other in snapshot.get_visible_declarations(error.start)
        )
    ):
        flags |= DECISIVE | AMBIGUOUS
    features = usage_features | {
        "declared elsewhere": bool(out_of_scope),
        "declared in an inner block": bool(nested),
        "subscripts": subscript_count,
    }
    for variant, edit in edits_by_variant.items():
        title = Title("declare-here" if variant == "here" else "declare", code=code)
        yield Proposal([edit], "missing-declaration", title, variant, flags, features)


def _has_other_errors(snapshot: Snapshot, name: str) -> bool:
    """Whether an error was fixed before, or the file has a syntax error or another unknown name."""
    pairs = zip(snapshot.token_texts, snapshot.symbols, strict=True)
    unknown_names = {text for text, symbol in pairs if symbol == UNDECLARED_SYMBOL}
    return bool(snapshot.origin or snapshot.parse_errors or unknown_names - {name})


def _may_be_written(snapshot: Snapshot, use: int, subscript_count: int) -> bool:
    """Whether the name at `use` is modified, or passed as an array or, in C++, a reference."""
    previous, _, following = snapshot.token_texts[use - 1 : use + 2]
    is_argument = previous in ("(", ",") and following in (",", ")")
    callee = snapshot.token_texts[(find_enclosing_bracket(snapshot, use) or 1) - 1]
    is_by_reference = subscript_count or snapshot.language.name == CPP
    is_passed = callee == "scanf" or (is_argument and is_by_reference)
    return is_modified(snapshot, use) or bool(is_passed)


def _find_extensible_declaration(
    snapshot: Snapshot, base_type: str, uses: list[int], body: range
) -> int | None:
    """Return the `;` of the first declaration of `base_type` in `body` that all `uses` can see."""
    declarations = snapshot.get_visible_declarations(snapshot.tokens[uses[0]].start)
    for declaration in sorted(declarations, key=lambda declaration: declaration.start):
        index = snapshot.get_token_index(declaration.start)
        is_visible = declaration.scope_end > snapshot.tokens[uses[-1]].start
        if declaration.type.rstrip("*") == base_type and is_visible and index in body:
            end = find_expression_end(snapshot, index, (";",))
            is_in_loop_header = snapshot.token_texts[find_type_start(snapshot, index) - 1] == "("
            if snapshot.token_texts[uses[0]] in snapshot.token_texts[index:end]:
                return None
            if snapshot.token_texts[end] == ";" and end < uses[0] and not is_in_loop_header:
                return end
    return None


@register_rule(
    "missing-type",
    languages=[C],
    priority=380,
    fixtures=[create_c_fixture("const rate = 2.5;", "const double rate = 2.5;")],
)
def fix_implicit_int(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Add the type that preserves the initializer's value. With `auto`, C23 infers it already."""
    if error.category != "-Wimplicit-int":
        return
    index = snapshot.get_token_index(error.start)
    specifiers = snapshot.token_texts[find_type_start(snapshot, index) - 1 : index + 1]
    if "auto" in specifiers or is_joined_declaration(snapshot, snapshot.token_texts[index]):
        return
    is_variable = snapshot.token_texts[index + 1] == "="
    end = find_expression_end(snapshot, index, (";", ",", "{")) if is_variable else index
    initializer = snapshot.tokens[index:end]
    has_fraction = any(
        is_floating_literal(token) and ("." in token.text or "-" in token.text)  # Not `1e9`.
        for token in initializer
    )
    has_string = any(token.kind == STRING for token in initializer)
    edits = [create_insertion(error.start, "double " if has_fraction else "int ")]
    yield Proposal(edits, "missing-type", flags=AMBIGUOUS if has_string else CERTAIN)


@register_rule(
    "computed-static",
    languages=[C],
    priority=390,
    fixtures=[create_c_fixture("static int copy = a;", "int copy = a;")],
)
def fix_nonconstant_static(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code is Code.NON_CONSTANT_INITIALIZER:
        for index in get_nearby_indices(snapshot, error):
            if snapshot.token_texts[index] == "static":
                yield Proposal([replace_tokens(snapshot, index, index + 1)], "computed-static")


@register_rule(
    "assigned-constant",
    languages=[C],
    priority=392,
    fixtures=[create_c_fixture("const int c = 1; c++;", "int c = 1; c++;")],
)
def fix_assigned_constant(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Inside parentheses, the assignment is more likely a mistyped comparison."""
    if error.code is not Code.READ_ONLY_ASSIGNMENT:
        return
    texts, operator = snapshot.token_texts, snapshot.get_token_index(error.start)
    variable = snapshot.find_declaration(error.get_slot("variable"), error.start)
    opener = find_enclosing_bracket(snapshot, operator)
    if variable and not (opener and texts[opener] == "(" and texts[operator] == "="):
        start = find_type_start(snapshot, snapshot.get_token_index(variable.start))
        if texts[start] == "const":
            edit = Edit(snapshot.tokens[start].start, snapshot.tokens[start + 1].start, "")
            flags = DECISIVE | AMBIGUOUS | NON_LOCAL
            yield Proposal([edit], "assigned-constant", flags=flags)


@register_rule(
    "types-in-one-declaration",
    languages=[C],
    priority=386,
    fixtures=[create_c_fixture("int c, float d;", "int c; float d;")],
)
def fix_second_type(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """If both types are the same, the second one is more likely to be removed."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    first = snapshot.get_enclosing_row_span(index).start if snapshot.row_count else index
    if (
        error.code in (Code.EXPECTED_DECLARATOR, Code.EXPECTED_UNQUALIFIED_ID)
        and texts[index - 1] == ","
        and ";" not in texts[first:index]
        and len({texts[first], texts[index]} & TYPE_KEYWORDS) == 2
        and snapshot.tokens[index + 1].kind == NAME
    ):
        edit = replace_token(snapshot, index - 1, ";")
        yield Proposal([edit], "types-in-one-declaration", flags=DECISIVE)
