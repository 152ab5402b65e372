"""A `*`, `&` or `->` that is missing, mistyped or in the wrong position."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.signatures import find_signatures
from unstuck.rules.c.token_ranges import MEMBER_OPERATORS, TYPE_KEYWORDS, find_postfix_start
from unstuck.rules.common.tokens import ARITHMETIC, get_nearby_indices, replace_span
from unstuck.rules.proposal import DECISIVE, LOSSLESS, NON_LOCAL, Proposal
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket, split_bracket_items
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.syntax.tokens import NAME
from unstuck.text.edits import Edit, create_insertion

_ARGUMENT_CODES = (Code.NO_MATCHING_FUNCTION, Code.INCOMPATIBLE_TYPE, Code.INVALID_DEREFERENCE)
_MISTYPED_ADDRESS_OPERATORS = ("%", "&&", "$", "@")


@register_rule(
    "file-not-pointer",
    languages=[C],
    priority=492,
    fixtures=[create_c_fixture("FILE f; f = tmpfile();", "FILE *f; f = tmpfile();")],
)
def fix_file_variable(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if "FILE" not in error.quoted_texts:
        return
    for index in get_nearby_indices(snapshot, error):
        variable = snapshot.find_declaration(
            snapshot.token_texts[index], snapshot.tokens[index].start
        )
        if variable and variable.type == "FILE":
            title = Title("change-type", name=variable.name, type="FILE *")
            edit = create_insertion(variable.start, "*")
            yield Proposal([edit], "file-not-pointer", title, flags=DECISIVE | NON_LOCAL)


@register_rule(
    "star-after-name",
    languages=[C],
    priority=493,
    fixtures=[
        create_c_fixture("int p*;", "int *p;"),
        create_c_fixture("int p*= &a;", "int *p= &a;"),
    ],
)
def fix_star_after_name(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, star = snapshot.token_texts, snapshot.get_token_index(error.start)
    star += texts[star] not in ("*", "*=")
    match texts[star - 2 : star + 2]:
        case [previous, name, "*" | "*=" as operator, following] if name.isidentifier():
            is_declarator = previous in TYPE_KEYWORDS or (
                previous == ","
                and texts[get_nearby_indices(snapshot, error).start] in TYPE_KEYWORDS
            )
            # `int total *= 2` has an extra type instead.
            is_address = following in ("&", "(", "malloc", "calloc", "NULL", "new")
            if is_declarator and (following in (";", ",", "=") if operator == "*" else is_address):
                edit = replace_span(snapshot, star - 1, star + 1, f"*{name}{operator[1:]}")
                title = Title("write", code=f"*{name}")
                yield Proposal([edit], "star-after-name", title, flags=DECISIVE)


@register_rule(
    "address-of-member",
    "mistyped-address",
    languages=[C],
    priority=494,
    fixtures=[
        create_c_fixture(*(f'struct {{ int x; }} p; scanf("%d", {x});' for x in ("p.&x", "&p.x"))),
        create_c_fixture('scanf("%d %d", %a, %b);', 'scanf("%d %d", &a, &b);'),
    ],
)
def fix_address_operator(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    tokens, texts = snapshot.tokens, snapshot.token_texts
    index = snapshot.get_token_index(error.start)
    if texts[index] == "&" and texts[index - 1] in MEMBER_OPERATORS:
        start = find_postfix_start(snapshot, index - 1)
        code = f"&{snapshot.get_source_text(start, index)}"
        title = Title("write", code=code + texts[index + 1])
        edit = replace_span(snapshot, start, index + 1, code)
        yield Proposal([edit], "address-of-member", title, flags=DECISIVE)
    elif (opener := find_enclosing_bracket(snapshot, index)) and texts[opener - 1] == "scanf":
        edits = [
            replace_token(snapshot, operator, "&")
            for operator in range(opener, snapshot.matching_brackets.get(opener, opener))
            if texts[operator] in _MISTYPED_ADDRESS_OPERATORS
            and texts[operator - 1] == ","
            and tokens[operator + 1].kind == NAME
            and texts[operator + 2] not in ARITHMETIC
            and texts[opener + 1].startswith('"')
        ]
        yield Proposal(edits, "mistyped-address", flags=DECISIVE | LOSSLESS)


@register_rule(
    "declaration-after-address",
    languages=[C],
    priority=459,
    fixtures=[create_c_fixture('scanf("%d", &int c);', 'int c;\n    scanf("%d", &c);')],
)
def fix_declaration_after_address(
    snapshot: Snapshot, error: CompilerDiagnostic
) -> Iterator[Proposal]:
    """A new variable is declared inside the call that reads it."""
    tokens, texts = snapshot.tokens, snapshot.token_texts
    index, row = snapshot.get_token_index(error.start), get_nearby_indices(snapshot, error)
    match texts[index - 1 : index + 3]:
        case ["&", type_name, name, "," | ")"] if (
            type_name in TYPE_KEYWORDS and texts[row.start] == "scanf"
        ):
            indentation = snapshot.get_indentation(snapshot.get_row_index(index))
            edits = [
                create_insertion(tokens[row.start].start, f"{type_name} {name};\n{indentation}"),
                replace_span(snapshot, index, index + 2, name),
            ]
            title = Title("declare", code=f"{type_name} {name}")
            if not snapshot.find_declaration(name, tokens[row.start].start):
                yield Proposal(edits, "declaration-after-address", title, flags=DECISIVE)


@register_rule(
    "incomplete-arrow",
    languages=[C],
    priority=495,
    fixtures=[
        create_c_fixture(*(f"struct {{ int x; }} *p = 0; {x} = 1;" for x in ("p-x", "p->x")))
    ],
)
def fix_incomplete_arrow(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, field = snapshot.token_texts, snapshot.get_token_index(error.start)
    if (
        error.code is Code.UNDECLARED_IDENTIFIER
        and texts[field - 1] in ("-", ">")
        and snapshot.symbols[field - 2] == "POINTER"
        and f".{texts[field]}" in snapshot.declarations
    ):
        edit = replace_token(snapshot, field - 1, "->")
        yield Proposal([edit], "incomplete-arrow", flags=DECISIVE)


@register_rule(
    "missing-address",
    "dereference-for-address",
    languages=[C],
    priority=491,
    fixtures=[
        Fixture(*(f"void f(int *p);\nvoid g(int n) {{ f({code}); }}\n" for code in (old, "&n")))
        for old in ("n", "*n")
    ],
)
def fix_missing_address_operator(
    snapshot: Snapshot, error: CompilerDiagnostic
) -> Iterator[Proposal]:
    """Pass `&n` for `n` or `*n`, to each parameter that points to the type of `n`."""
    if error.code not in _ARGUMENT_CODES and error.category != "-Wint-conversion":
        return
    tokens, texts = snapshot.tokens, snapshot.token_texts
    for callee in get_nearby_indices(snapshot, error):
        signatures = find_signatures(snapshot, texts[callee])
        if not signatures or texts[callee + 1] != "(" or callee in signatures[-1]:
            continue
        parameters = split_bracket_items(snapshot, snapshot.matching_brackets[signatures[-1][-1]])
        arguments = split_bracket_items(snapshot, callee + 1)
        edits = [
            Edit(tokens[argument.start].start, tokens[argument[-1]].start, "&")
            for argument, parameter in zip(arguments, parameters, strict=False)
            if len(argument) == 1 + (texts[argument.start] == "*")
            and (variable := snapshot.find_declaration(texts[argument[-1]], error.start))
            and variable.symbol in ("INT", "FLOAT", "RECORD")
            and " ".join(texts[parameter.start : parameter.stop - 1]) == f"{variable.type} *"
        ]
        is_replaced = any(edit.end > edit.start for edit in edits)
        rule_id = "dereference-for-address" if is_replaced else "missing-address"
        yield Proposal(edits, rule_id, flags=DECISIVE)
