"""Declared types and return types that do not fit their use."""

from collections.abc import Iterator

from tree_sitter import Node

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.lint.nodes import get_leaf, get_operands, get_text
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.signatures import find_parameters, find_signatures
from unstuck.rules.c.token_ranges import (
    TYPE_KEYWORDS,
    find_block,
    find_expression_end,
    find_function_body,
    find_postfix_start,
    find_previous_token,
    find_type_start,
    skip_token,
)
from unstuck.rules.c.usage import (
    FLOATING_TYPES,
    get_format_type,
    infer_expression_type,
    is_bare_format,
)
from unstuck.rules.common.tokens import get_nearby_indices, replace_span
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, NON_LOCAL, Proposal
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token, replace_tokens
from unstuck.syntax.tokens import LINE_BREAKS, NAME
from unstuck.text.edits import Edit


@register_rule(
    "void-returns-value",
    languages=[C],
    priority=485,
    fixtures=[
        Fixture("void f(int a) { return a + 1; }\n", "int f(int a) { return a + 1; }\n"),
        Fixture("void f(int a) { return a / 2.0; }\n", "double f(int a) { return a / 2.0; }\n"),
    ],
)
def fix_void_return_type(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, keyword = snapshot.token_texts, snapshot.get_token_index(error.start)
    if error.code is not Code.RETURN_VALUE_MISMATCH or texts[keyword] != "return":
        return
    name = error.quoted_texts[0]
    value = range(keyword + 1, find_expression_end(snapshot, keyword, (";",)))
    return_type = infer_expression_type(snapshot, value)
    # `return 0;` in a void function is usually a habit from `main`, not a result.
    if return_type and snapshot.get_source_text(value.start, value.stop) != "0":
        yield _change_return_type(snapshot, name, return_type, "void-returns-value")


@register_rule(
    "void-result",
    "missing-result",
    languages=[C],
    priority=490,
    fixtures=[
        Fixture(f"{header} {body}\n", f"{new_header} {new_body}\n")
        for header, body, new_header, new_body in (
            ("void f();", "int g() { return f(); }", "int f();", "int g() { return f(); }"),
            (
                "void f() { return 0.5; }",
                "void g() { int a = f(); }",
                "double f() { return 0.5; }",
                "void g() { int a = f(); }",
            ),
            ("void f() {}", "void g(int a) { a = f(); }", "void f() {}", "void g(int a) { f(); }"),
        )
    ],
)
def fix_void_result(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The result of a `void` function is used: return one, or only call the function."""
    texts = snapshot.token_texts
    for callee in get_nearby_indices(snapshot, error) if "void" in error.quoted_texts else ():
        signatures = find_signatures(snapshot, texts[callee])
        if not signatures or texts[callee + 1] != "(" or any(callee in s for s in signatures):
            continue
        if texts[snapshot.matching_brackets[signatures[-1][-1]] - 2] != "void":
            continue
        call = range(callee, skip_token(snapshot, callee + 1))
        body = find_block(snapshot, signatures[-1].stop)
        values = [
            range(index + 1, find_expression_end(snapshot, index, (";",)))
            for index in body
            if texts[index] == "return" and texts[index + 1] != ";"
        ]
        if values or not body:
            types = (infer_expression_type(snapshot, value) for value in values)
            return_type = next(filter(None, types), "int")
            yield _change_return_type(snapshot, texts[callee], return_type, "void-result")
        elif statement := _find_use_of_result(snapshot, call):
            code = snapshot.get_source_text(call.start, call.stop)
            edit = replace_span(snapshot, statement.start, statement.stop, code)
            title = Title("only-call", name=texts[callee])
            yield Proposal([edit], "missing-result", title, flags=DECISIVE | AMBIGUOUS)


def _change_return_type(snapshot: Snapshot, name: str, return_type: str, rule_id: str) -> Proposal:
    edits = [
        replace_token(snapshot, index, return_type)
        for signature in find_signatures(snapshot, name)
        if snapshot.token_texts[index := snapshot.matching_brackets[signature[-1]] - 2] == "void"
    ]
    title = Title("change-return-type", name=name, type=return_type)
    return Proposal(edits, rule_id, title, flags=DECISIVE | NON_LOCAL)


def _find_use_of_result(snapshot: Snapshot, call: range) -> range | None:
    """Return the statement, without its `;`, if it only prints or stores the result of `call`."""
    texts = snapshot.token_texts
    match texts[call.start - 4 : call.start]:
        case ["printf", "(", text, ","] if texts[call.stop] == ")" and is_bare_format(text):
            return range(call.start - 4, call.stop + 1)
        case [_, previous, _, "="] if previous in (*LINE_BREAKS, *";{})"):
            return range(call.start - 2, call.stop)
    return None


@register_rule(
    "floating-remainder",
    "floating-index",
    languages=[C],
    priority=487,
    fixtures=[
        create_c_fixture("float n = 7; a = n % 2;", "int n = 7; a = n % 2;"),
        create_c_fixture("float n = 7.5; a = n % 2;", "float n = 7.5; a = (int)n % 2;"),
        create_c_fixture("a = a * 0.5 % 2.0;", "a = (int)(a * 0.5) % 2;"),
        create_c_fixture("float i = 0; int v[2]; v[i] = 1;", "int i = 0; int v[2]; v[i] = 1;"),
    ],
)
def fix_floating_operand(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Declare the operand as `int` if no use suggests a fraction; otherwise cast it."""
    if not (operands := _find_floating_operands(snapshot, error)):
        return
    rule_id = "floating-remainder" if error.code is Code.INVALID_OPERANDS else "floating-index"
    flags, first = DECISIVE | AMBIGUOUS, snapshot.get_token_index(operands[0].start_byte)
    is_variable = [operand.type for operand in operands] == ["identifier"]
    if is_variable and (type_index := _find_integral_declaration(snapshot, first)):
        title = Title("change-type", name=snapshot.token_texts[first], type="int")
        edit = replace_token(snapshot, type_index, "int")
        yield Proposal([edit], rule_id, title, flags=flags | NON_LOCAL)
        return
    edits = []
    for operand in operands:
        code = get_text(snapshot, operand)
        if operand.type == "number_literal" and code.rstrip("0").endswith("."):
            code = code.partition(".")[0]
        else:
            code = f"(int)({code})" if operand.type == "binary_expression" else f"(int){code}"
        edits.append(Edit(*operand.byte_range, code))
    yield Proposal(edits, rule_id, flags=flags)


def _find_floating_operands(snapshot: Snapshot, error: CompilerDiagnostic) -> list[Node]:
    """Return the operands of `%`, or the subscript, that `error` rejects as floating-point."""
    if error.code not in (Code.INVALID_OPERANDS, Code.INVALID_SUBSCRIPT):
        return []
    operator = get_leaf(snapshot, error.start)
    if operator.type in ("%", "%=") and (parent := operator.parent) and not parent.has_error:
        operands = zip(get_operands(parent), error.quoted_texts, strict=False)
        is_compound = operator.type == "%="  # Its left operand cannot be cast.
        return [node for node, name in [*operands][is_compound:] if name in FLOATING_TYPES]
    if operator.type == "[" and (index := operator.next_named_sibling):
        span = range(*(snapshot.get_token_index(offset) for offset in index.byte_range))
        return [index] * (infer_expression_type(snapshot, span) in FLOATING_TYPES)
    return []


def _find_integral_declaration(snapshot: Snapshot, use: int) -> int | None:
    """Return the type token of the variable at `use`, if it can become `int` by itself."""
    texts = snapshot.token_texts
    declaration = snapshot.find_declaration(texts[use], snapshot.tokens[use].start)
    if not declaration or declaration.symbol != "FLOAT":
        return None
    name = snapshot.get_token_index(declaration.start)
    if texts[find_expression_end(snapshot, name, (";", ","))] == "," or texts[name - 1] == ",":
        return None
    uses = [index for index in find_function_body(snapshot, use) if texts[index] == texts[use]]
    if any(texts[i - 1] == "&" and get_format_type(snapshot, i, i + 1) == "int" for i in uses):
        return find_type_start(snapshot, name)
    for index in uses:
        rest = snapshot.tokens[index : find_expression_end(snapshot, index, (";",))]
        has_fraction = any(token.text == "/" or "." in token.text for token in rest)
        is_formatted = texts[index - 1] in (",", "&")  # Its conversion specifier is `%f`.
        if has_fraction or is_formatted:
            return None
    return find_type_start(snapshot, name)


@register_rule(
    "argv-type",
    languages=[C],
    priority=489,
    fixtures=[Fixture("int main(int n, char v[]) {}\n", "int main(int n, char *v[]) {}\n")],
)
def fix_argv_type(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code not in (Code.INVALID_MAIN_PARAMETERS, Code.NOT_SUBSCRIPTABLE):
        return
    for parameter in find_parameters(snapshot, "main", 1):
        names = [index for index in parameter if snapshot.tokens[index].kind == NAME]
        if len(names) > 1:
            code = f"char *{snapshot.token_texts[names[-1]]}[]"
            edit = replace_span(snapshot, parameter.start, parameter.stop, code)
            yield Proposal([edit], "argv-type", Title("write", code=code), flags=DECISIVE)


@register_rule(
    "assigned-result",
    languages=[C],
    priority=488,
    fixtures=[
        Fixture(*(f"int f(int n) {{ {code} n * 2; }}\n" for code in (old, "return")))
        for old in ("f =", "f(n) =")
    ],
)
def fix_assigned_result(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A function assigns to its own name as in Pascal, or to its own call as in mathematics."""
    texts, operator = snapshot.token_texts, snapshot.get_token_index(error.start)
    if error.code is not Code.INVALID_ASSIGNMENT_TARGET or texts[operator] != "=":
        return
    name = find_postfix_start(snapshot, operator)
    for signature in find_signatures(snapshot, texts[name])[-1:]:
        body = find_block(snapshot, signature.stop)
        has_own_parameters = {*texts[name:operator]} <= {*texts[signature.start : signature.stop]}
        # If the name is also used as a variable, that one lacks its declaration.
        is_variable = any(texts[i] == texts[name] and texts[i + 1] not in ("(", "=") for i in body)
        is_statement = texts[find_previous_token(snapshot, name)] in (*";{})", "else")
        if name in body and has_own_parameters and is_statement and not is_variable:
            edit = replace_tokens(snapshot, name, operator + 1, ["return"])
            yield Proposal([edit], "assigned-result", flags=DECISIVE | AMBIGUOUS)


@register_rule(
    "assigned-cast",
    languages=[C],
    priority=486,
    fixtures=[create_c_fixture("(float)a = b;", "a = b;")],
)
def fix_assigned_cast(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The cast may be meant to change the variable's type, which only its declaration can."""
    first = snapshot.get_token_index(error.start)
    match snapshot.token_texts[first : first + 5]:
        case ["(", type_name, ")", _, "="] if type_name in TYPE_KEYWORDS:
            edit = replace_span(snapshot, first, first + 3, "")
            yield Proposal([edit], "assigned-cast", flags=DECISIVE | AMBIGUOUS)
