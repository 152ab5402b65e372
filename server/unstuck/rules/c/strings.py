"""Strings that are declared or assigned as in a language with a string type."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.diagnostics import get_subject
from unstuck.languages.c.includes.edits import add_missing_include
from unstuck.languages.c.lint.strings import ONE_CHARACTER_STRING
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.token_ranges import (
    find_expression_end,
    find_postfix_start,
    skip_line_break,
    skip_subscripts,
)
from unstuck.rules.c.usage import DEFAULT_DIMENSION, infer_expression_type
from unstuck.rules.common.tokens import replace_span
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, INVENTED, Proposal, ProposalFlag
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.syntax.tokens import NAME, STRING
from unstuck.text.edits import create_insertion

_READ_ONLY_CALLS = ("printf", "puts", "strlen", "strcmp")
_ONE_CHARACTER_LITERAL_LENGTH = len('"a"')


@register_rule(
    "string-type",
    languages=[C],
    priority=343,
    fixtures=[
        create_c_fixture('string name = "Ann";', 'char name[] = "Ann";'),
        create_c_fixture('String s = ""; scanf("%s", s);', 'char s[100] = ""; scanf("%s", s);'),
    ],
    applies_to_cpp=False,
)
def fix_string_type(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    tokens, texts = snapshot.tokens, snapshot.token_texts
    index = snapshot.get_token_index(error.start)
    if error.code not in (Code.UNDECLARED_IDENTIFIER, Code.UNKNOWN_TYPE):
        return
    if texts[index] not in ("string", "String") or tokens[index + 1].kind != NAME:
        return
    is_parameter, names = texts[index - 1] in ("(", ","), [index + 1]
    while (
        not is_parameter
        and texts[end := find_expression_end(snapshot, names[-1], (",", ";"))] == ","
    ):
        names.append(skip_line_break(snapshot, end + 1))
    edits, flags = [replace_token(snapshot, index, "char")], DECISIVE
    for name in names:
        stop, subscript_count = skip_subscripts(snapshot, name)
        is_unsized = is_parameter and not subscript_count
        dimension, name_flags = ("[]", DECISIVE) if is_unsized else _get_dimension(snapshot, name)
        edits.append(create_insertion(tokens[stop - 1].end, dimension))
        flags |= name_flags
    title = Title(
        "write",
        code=f"char {snapshot.text[tokens[index + 1].start : edits[1].start]}{edits[1].text}",
    )
    yield Proposal(edits, "string-type", title, flags=flags)


@register_rule(
    "string-in-char",
    languages=[C],
    priority=344,
    fixtures=[create_c_fixture('char name = "Ann";', 'char name[] = "Ann";')],
)
def fix_string_in_char(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    index = snapshot.get_token_index(error.start)
    match snapshot.token_texts[index - 1 : index + 3]:
        case ["char", name, "=", value] if snapshot.tokens[index + 2].kind == STRING:
            if len(value.replace("\\", "")) > _ONE_CHARACTER_LITERAL_LENGTH:
                title = Title("declare-array", name=name)
                dimension, flags = _get_dimension(snapshot, index)
                edit = create_insertion(snapshot.tokens[index].end, dimension)
                yield Proposal([edit], "string-in-char", title, flags=flags)


def _get_dimension(snapshot: Snapshot, name_index: int) -> tuple[str, ProposalFlag]:
    """Size the array by its initializer only if nothing can write a longer string to it."""
    texts = snapshot.token_texts
    is_initialized = (
        texts[name_index + 1 : name_index + 2] == ["="]
        and snapshot.tokens[name_index + 2].kind == STRING
    )
    if is_initialized and all(
        texts[index - 1] == "<<"
        or texts[(find_enclosing_bracket(snapshot, index) or 1) - 1] in _READ_ONLY_CALLS
        for index in range(name_index + 1, len(texts))
        if texts[index] == texts[name_index]
    ):
        return "[]", DECISIVE
    return DEFAULT_DIMENSION, DECISIVE | INVENTED


@register_rule(
    "string-assignment",
    languages=[C],
    priority=346,
    fixtures=[
        Fixture(
            'void f() { char s[4]; s = "Ann"; }\n',
            '#include <string.h>\nvoid f() { char s[4]; strcpy(s, "Ann"); }\n',
        )
    ],
)
def fix_string_assignment(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Use `strcpy`. A variable may hold a string that is too long, and so is never certain."""
    tokens, texts = snapshot.tokens, snapshot.token_texts
    operator = snapshot.get_token_index(error.start)
    if error.code is not Code.INVALID_ASSIGNMENT_TARGET or texts[operator] != "=":
        return
    value = range(operator + 1, find_expression_end(snapshot, operator, (";",)))
    start = find_postfix_start(snapshot, operator)
    element_type, _, size = get_subject(error).removesuffix("]").partition("[")
    target = snapshot.get_source_text(start, operator)
    source = snapshot.get_source_text(value.start, value.stop)
    is_literal = len(value) == 1 and tokens[value.start].kind == STRING
    if element_type != "char" or not size.isdigit() or texts[value.stop] != ";":
        return
    if is_literal and len(source.encode()) - len('""') >= int(size):
        return
    if is_literal or infer_expression_type(snapshot, value) == "char*":
        code = f"strcpy({target}, {source})"
        edits = add_missing_include(snapshot, "string.h", error.start)
        edits.append(replace_span(snapshot, start, value.stop, code))
        flags = DECISIVE if is_literal else DECISIVE | AMBIGUOUS
        yield Proposal(edits, "string-assignment", Title("write", code=code), flags=flags)


@register_rule(
    "wrong-quotes",
    languages=[C],
    priority=361,
    fixtures=[create_c_fixture('char c = "y";', "char c = 'y';")],
    applies_to_cpp=False,
)
def fix_string_for_character(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """clang points at the declared name, at the `=`, or at an argument."""
    texts, start = snapshot.token_texts, snapshot.get_token_index(error.start)
    is_character = "char" in error.quoted_texts or texts[start - 2 : start] == ["putchar", "("]
    if error.get_slot("conversion") != "pointer to integer" or not is_character:
        return
    for index in range(start, min(start + 3, len(texts) - 1)):
        if ONE_CHARACTER_STRING.fullmatch(texts[index]) and texts[index + 1] in (";", ",", ")"):
            edit = replace_token(snapshot, index, f"'{texts[index][1:-1]}'")
            yield Proposal([edit], "wrong-quotes", Title("single-quotes"), flags=DECISIVE)
            return
