"""Keywords, operators and numbers in the notation of another language."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from itertools import batched, cycle

from unstuck.diagnostics.clang import PARSE_ERROR_CODES
from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.includes.edits import add_missing_include
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.token_ranges import TYPE_KEYWORDS, find_postfix_start, skip_subscripts
from unstuck.rules.c.usage import infer_expression_type
from unstuck.rules.common.tokens import (
    ends_operand,
    get_nearby_indices,
    is_identifier_or_number,
    replace_span,
)
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, LOSSLESS, NO_FLAGS, Proposal
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.syntax.tokens import LINE_BREAKS, NAME, NUMBER
from unstuck.text.edits import Edit

ELSE_IF_SPELLINGS = frozenset(["elif", "elseif", "elsif", "else_if"])
_EXPECTED_NAME_CODES = (
    Code.EXPECTED_IDENTIFIER,
    Code.EXPECTED_DECLARATOR,
    Code.EXPECTED_UNQUALIFIED_ID,
)
_OPERATOR_BY_SPELLING = {"<>": "!=", "=>": ">=", "=<": "<=", "===": "==", "!==": "!=", "\\": "/"}
_OPERATOR_BY_SPELLING |= {"!<": ">=", "!>": "<=", "!<=": ">", "!>=": "<", "!!": "||"}
_BEFORE_OPERAND = (*"([,=+-*/%<>", "return", "==", "+=", "<=", ">=")
_DECIMAL = re.compile(r"[1-9]\d{0,2}(?:\.\d+)?")
_THOUSANDS_GROUP_DIGITS = 3


@register_rule(
    "elif",
    languages=[C],
    priority=50,
    fixtures=[create_c_fixture("if (a) {} elif (b) {}", "if (a) {} else if (b) {}")],
)
def fix_elif(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts = snapshot.token_texts
    for index in get_nearby_indices(snapshot, error):
        if (
            texts[index].lower() in ELSE_IF_SPELLINGS
            and texts[index - 1] in (*LINE_BREAKS, "}", ";")
            and (texts[index + 1] in ("(", "!") or snapshot.tokens[index + 1].kind == NAME)
        ):
            yield Proposal([replace_token(snapshot, index, "else if")], "elif", flags=DECISIVE)


@register_rule(
    "misspelt-operator",
    languages=[C],
    priority=60,
    fixtures=[
        create_c_fixture("return a <> b;", "return a != b;"),
        create_c_fixture("return a => b;", "return a >= b;"),
        create_c_fixture("return (a !<= b);", "return (a > b);"),
        create_c_fixture("return a \\ 2;", "return a / 2;"),
    ],
)
def fix_foreign_operator(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    tokens, index = snapshot.tokens, snapshot.get_token_index(error.start)
    # A two-token operator has the error at its second token, unless it starts with `!`.
    index += tokens[index].text == "!"
    start = index - (tokens[index].text != "\\")
    new = _OPERATOR_BY_SPELLING.get(snapshot.get_source_text(start, index + 1))
    if not new or not ends_operand(snapshot, start - 1):
        return
    # `\n` and `\0` are escape sequences outside their quotes.
    if new != "/" or not snapshot.text.startswith((*"nt0\"'",), tokens[index].end):
        edit = Edit(tokens[start].start, tokens[index].end, new)
        yield Proposal([edit], "misspelt-operator", flags=DECISIVE | LOSSLESS)


@register_rule(
    "written-times",
    "written-percent",
    languages=[C],
    priority=61,
    fixtures=[
        create_c_fixture("a = a x b x 2;", "a = a * b * 2;"),
        create_c_fixture("a = b / 7.5%;", "a = b / 0.075;"),
    ],
)
def fix_arithmetic_notation(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """`x` between two operands, and `%` after a number that is a factor or a whole value."""
    tokens, texts = snapshot.tokens, snapshot.token_texts
    row = get_nearby_indices(snapshot, error) if error.code in PARSE_ERROR_CODES else range(0)
    edits = [
        replace_token(snapshot, index, "*")
        for index in row
        if texts[index] in ("x", "X")
        and ends_operand(snapshot, index - 1)
        and (is_identifier_or_number(snapshot, index + 1) or texts[index + 1] == "(")
        and not snapshot.find_declaration(texts[index], tokens[index].start)
        and snapshot.symbols[index - 1] not in ("TYPE", "TAG")
    ]
    yield Proposal(edits, "written-times", flags=DECISIVE | LOSSLESS)
    for index in row:
        match texts[index - 1 : index + 3]:
            case ["*" | "/" | "=", number, "%", ";" | ")" | "," | "*"] if _DECIMAL.fullmatch(
                number
            ):
                edit = replace_span(snapshot, index, index + 2, str(float(Decimal(number) / 100)))
                title = Title("write", code=edit.text)
                yield Proposal([edit], "written-percent", title, flags=DECISIVE | AMBIGUOUS)


@register_rule(
    "else-before-if",
    languages=[C],
    priority=52,
    fixtures=[create_c_fixture("if (a) {} if else (b) {}", "if (a) {} else if (b) {}")],
)
def fix_if_else(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    index = snapshot.get_token_index(error.start)
    if snapshot.token_texts[index - 1 : index + 2] == ["if", "else", "("]:
        edit = replace_span(snapshot, index - 1, index + 1, "else if")
        title = Title("write", code="else if")
        yield Proposal([edit], "else-before-if", title, flags=DECISIVE)


@register_rule(
    "cast-as-call",
    languages=[C],
    priority=62,
    fixtures=[
        create_c_fixture("a = float(a) / 2;", "a = (float)a / 2;"),
        create_c_fixture("a = (int(a / 2.0));", "a = ((int)(a / 2.0));"),
    ],
    applies_to_cpp=False,
)
def fix_cast_as_call(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code not in PARSE_ERROR_CODES:
        return
    texts, edits, flags = snapshot.token_texts, [], DECISIVE
    for index in get_nearby_indices(snapshot, error):
        closer = snapshot.matching_brackets.get(index + 1, 0)
        is_operand = texts[index - 1] in _BEFORE_OPERAND and texts[index] in TYPE_KEYWORDS
        if is_operand and texts[index + 1] == "(" and texts[index + 2] not in ("*", ")") and closer:
            # Around a single variable, the call's parentheses are no longer needed.
            is_primary = skip_subscripts(snapshot, index + 2)[0] == closer
            edits.append(replace_span(snapshot, index, index + 1 + is_primary, f"({texts[index]})"))
            edits += [replace_token(snapshot, closer, "")] * is_primary
            operand_type = infer_expression_type(snapshot, range(index + 2, closer))
            if {texts[index], operand_type} <= {"char", "int"}:
                flags |= AMBIGUOUS  # The conversion is implicit, so the cast may be dropped too.
    yield Proposal(sorted(edits), "cast-as-call", Title("parenthesize-type"), flags=flags)


@register_rule(
    "point-after-variable",
    languages=[C],
    priority=63,
    fixtures=[create_c_fixture("a = (a / (b - a).0);", "a = (a / (double)(b - a));")],
)
def fix_point_after_variable(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """`n.0` imitates `2.0`, to get a floating-point division."""
    tokens, index = snapshot.tokens, snapshot.get_token_index(error.start)
    index += tokens[index].text.rstrip("0") != "."
    if (
        index < len(tokens)
        and tokens[index].kind == NUMBER
        and tokens[index].text.rstrip("0") == "."
        and ends_operand(snapshot, index - 1)
    ):
        start = find_postfix_start(snapshot, index)
        code = f"(double){snapshot.get_source_text(start, index)}"
        edit = replace_span(snapshot, start, index + 1, code)
        yield Proposal([edit], "point-after-variable", Title("write", code=code), flags=DECISIVE)


@register_rule(
    "bars-for-absolute",
    languages=[C],
    priority=64,
    fixtures=[
        Fixture(
            f"int f({type_name} x) {{ return |x| + |x - 1|; }}\n",
            f"#include <{header}>\nint f({type_name} x) {{ return {name}(x) + {name}(x - 1); }}\n",
        )
        for type_name, header, name in (("int", "stdlib.h", "abs"), ("float", "math.h", "fabs"))
    ],
)
def fix_absolute_value_bars(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, first = snapshot.token_texts, snapshot.get_token_index(error.start)
    bars = [i for i in get_nearby_indices(snapshot, error) if i >= first and texts[i] == "|"]
    if error.code is not Code.EXPECTED_EXPRESSION or bars[:1] != [first] or len(bars) % 2:
        return
    operands = [range(left + 1, right) for left, right in batched(bars, 2, strict=True)]
    is_integer = all(infer_expression_type(snapshot, span) in ("int", "char") for span in operands)
    name, header = ("abs", "stdlib.h") if is_integer else ("fabs", "math.h")
    edits = add_missing_include(snapshot, header, error.start)
    edits += map(partial(replace_token, snapshot), bars, cycle([f"{name}(", ")"]))
    title = Title("write", code=f"{name}({snapshot.get_source_text(first + 1, bars[1])})")
    yield Proposal(edits, "bars-for-absolute", title, flags=DECISIVE)


@register_rule(
    "comma-in-number",
    languages=[C],
    priority=70,
    fixtures=[
        Fixture("double pi = 3,14;\n", "double pi = 3.14;\n"),
        Fixture("int size = 1,000,000;\n", "int size = 1000000;\n"),
    ],
)
def fix_comma_in_number(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, tokens = snapshot.token_texts, snapshot.tokens
    first = last = snapshot.get_token_index(error.start) - 2  # The error follows the first comma.
    if first < 3 or error.code not in _EXPECTED_NAME_CODES:
        return
    while tokens[last].kind == NUMBER and texts[last + 1] == ",":
        last += 2
    groups = texts[first : last + 1 : 2]
    has_no_spaces = snapshot.get_source_text(first, last + 1) == ",".join(groups)
    is_initializer = texts[first - 1 - (texts[first - 1] == "-")] == "="
    if not (has_no_spaces and is_initializer and len(groups) > 1 and all(map(str.isdigit, groups))):
        return
    numbers = []
    # The syntax tree may have lost this declaration, so its type is read from the tokens.
    preceding = texts[get_nearby_indices(snapshot, error).start : first]
    if len(groups) == 2 and not {"float", "double"}.isdisjoint(preceding):
        numbers.append(".".join(groups))
    if groups[0] != "0" and {*map(len, groups[1:])} == {_THOUSANDS_GROUP_DIGITS}:
        numbers.append("".join(groups))
    for number in numbers:
        edit = Edit(tokens[first].start, tokens[last].end, number)
        yield Proposal([edit], "comma-in-number", flags=DECISIVE if len(numbers) == 1 else NO_FLAGS)
