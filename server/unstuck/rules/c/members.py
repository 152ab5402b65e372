"""Member access with the wrong operator, without an object, or on a value that has no members."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.diagnostics import get_subject
from unstuck.languages.c.includes.edits import add_missing_include
from unstuck.languages.c.library import get_header_index
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.token_ranges import (
    MEMBER_OPERATORS,
    find_expression_end,
    find_function_body,
    find_postfix_start,
    is_parameter,
    is_sized_array,
    skip_token,
)
from unstuck.rules.c.usage import find_local_variables, find_uses
from unstuck.rules.common.tokens import ends_operand, replace_span
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, LOSSLESS, NO_FLAGS, Proposal
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.text.edits import create_insertion

_MAX_OBJECTS = 3
_FUNCTION_BY_METHOD = {"equals": "strcmp", "compareTo": "strcmp"}
_LENGTH_NAMES = ("length", "Length", "size", "len")


@register_rule(
    "wrong-operator",
    languages=[C],
    priority=605,
    fixtures=[
        create_c_fixture(
            f"struct {{ int x; }} *p = 0; {before}", f"struct {{ int x; }} *p = 0; {after}"
        )
        for before, after in (("p.x = p.x + 1;", "p->x = p->x + 1;"), ("*p.x = 1;", "p->x = 1;"))
    ],
)
def fix_member_operator(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Exchange `.` and `->` after each use of the variable."""
    texts, operator = snapshot.token_texts, snapshot.get_token_index(error.start)
    old, new = texts[operator], error.get_slot("suggestion")
    if error.code is not Code.INVALID_MEMBER_ACCESS or {old, new} != {*MEMBER_OPERATORS}:
        return
    # `*p.x` means `(*p).x`, unless `x` is a pointer too.
    field = snapshot.find_declaration(f".{texts[operator + 1]}", error.start)
    start = find_postfix_start(snapshot, operator)
    is_dereferenced = texts[start - 1] == "*" and not ends_operand(snapshot, start - 2)
    if old == "." and is_dereferenced and field and "*" not in field.type:
        code = f"{snapshot.get_source_text(start, operator)}->"
        edit = replace_span(snapshot, start - 1, operator + 1, code)
        title: str = Title("write", code=code + texts[operator + 1])
        yield Proposal([edit], "wrong-operator", title, old, DECISIVE | LOSSLESS)
    operators = [operator]
    if texts[operator - 2] not in MEMBER_OPERATORS and (
        variable := snapshot.find_declaration(texts[operator - 1], error.start)
    ):
        # An array lacks a subscript instead, and a parameter may have been meant as a pointer.
        uses = find_uses(snapshot, variable)
        is_array = variable.symbol == "ARRAY" or any(texts[use + 1] == "[" for use in uses)
        if is_array or (old == "->" and is_parameter(snapshot, variable)):
            return
        operators = [use + 1 for use in uses if texts[use + 1] == old]
    edits = [replace_token(snapshot, index, new) for index in operators]
    title = Title("replace-names", old=old, new=new, count=len(edits)) if len(edits) > 1 else ""
    yield Proposal(edits, "wrong-operator", title, old, DECISIVE)


@register_rule(
    "array-length",
    languages=[C],
    priority=347,
    fixtures=[
        create_c_fixture("int v[3]; a = v.length;", "int v[3]; a = sizeof(v) / sizeof(v[0]);"),
        create_c_fixture("int v[3]; a /= len(v);", "int v[3]; a /= sizeof(v) / sizeof(v[0]);"),
        Fixture(
            "int f(char *s) { return s.size(); }\n",
            "#include <string.h>\nint f(char *s) { return strlen(s); }\n",
        ),
    ],
)
def fix_array_length(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Only a string, or an array that is not a parameter, knows its length."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    match texts[index - 1 : index + 4]:
        case [name, ".", word, *rest] if error.code is Code.INVALID_MEMBER_ACCESS:
            start, stop = index - 1, index + (4 if rest == ["(", ")"] else 2)
        case [_, word, "(", name, ")"] if error.code is Code.UNDECLARED_FUNCTION:
            start, stop = index, index + 4
        case _:
            return
    array = snapshot.find_declaration(name, error.start)
    if not array or word not in _LENGTH_NAMES or word in snapshot.declarations:
        return
    if array.symbol == "TEXT":
        code, edits = f"strlen({name})", add_missing_include(snapshot, "string.h", error.start)
    elif is_sized_array(snapshot, array):
        code, edits = f"sizeof({name}) / sizeof({name}[0])", []
        if texts[start - 1] in ("/", "%", "*"):
            code = f"({code})"
    else:
        return
    edits.append(replace_span(snapshot, start, stop, code))
    yield Proposal(edits, "array-length", Title("write", code=code), flags=DECISIVE)


@register_rule(
    "subscript-after-member",
    languages=[C],
    priority=606,
    fixtures=[
        create_c_fixture(*(f"struct {{ int x; }} v[2]; {use} = 1;" for use in ("v.x[a]", "v[a].x")))
    ],
)
def fix_subscript_after_member(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, dot = snapshot.token_texts, snapshot.get_token_index(error.start)
    if error.code is Code.INVALID_MEMBER_ACCESS and texts[dot : dot + 3 : 2] == [".", "["]:
        field = snapshot.find_declaration(f".{texts[dot + 1]}", error.start)
        stop = skip_token(snapshot, dot + 2)
        if field and "*" not in field.type:
            code = snapshot.get_source_text(dot + 2, stop) + field.name
            title = Title("write", code=texts[dot - 1] + code)
            edit = replace_span(snapshot, dot, stop, code)
            yield Proposal([edit], "subscript-after-member", title, flags=DECISIVE)


@register_rule(
    "missing-object",
    languages=[C],
    priority=351,
    fixtures=[
        create_c_fixture(*(f"struct {{ int x, y; }} v[2]; v[a].x = {y};" for y in ("y", "v[a].y")))
    ],
)
def fix_missing_object(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A member's name stands alone. Prefix the objects whose members the function used last."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    name = texts[index]
    if error.code is not Code.UNDECLARED_IDENTIFIER or f".{name}" not in snapshot.declarations:
        return
    body = find_function_body(snapshot, index)
    if find_local_variables(snapshot, index):
        return
    prefixes = dict.fromkeys(
        snapshot.get_source_text(find_postfix_start(snapshot, operator), operator + 1)
        for operator in sorted(body, key=lambda other: abs(other - index))
        if texts[operator] in MEMBER_OPERATORS
    )
    # `total = p.total` starts a new variable, and in `v[y].x` or `p,x` a name or `.` is mistyped.
    value = texts[index + 1 : find_expression_end(snapshot, index, (";",))]
    is_typo = texts[index - 1] == "[" or (
        texts[index - 1] == "," and snapshot.symbols[index - 2] == "RECORD"
    )
    if not is_typo and not (value[:1] == ["="] and name in value):
        flags = DECISIVE | AMBIGUOUS if len(name) > 1 else NO_FLAGS
        for prefix in [prefix for prefix in prefixes if prefix != f"{name}."][:_MAX_OBJECTS]:
            edit, title = create_insertion(error.start, prefix), Title("write", code=prefix + name)
            yield Proposal([edit], "missing-object", title, flags=flags)


@register_rule(
    "function-as-method",
    languages=[C],
    priority=604,
    fixtures=[
        create_c_fixture("FILE *f = stdin; f.close();", "FILE *f = stdin; fclose(f);"),
        Fixture(
            "int f(char *s) { return s[0].toupper(); }\n",
            "#include <ctype.h>\nint f(char *s) { return toupper(s[0]); }\n",
        ),
        Fixture(
            'int f(char *s) { return s.equals("a"); }\n',
            '#include <string.h>\nint f(char *s) { return (strcmp(s, "a") == 0); }\n',
        ),
    ],
)
def fix_function_as_method(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The object before the `.` is the first argument of a library function."""
    texts, dot = snapshot.token_texts, snapshot.get_token_index(error.start)
    if error.code is not Code.INVALID_MEMBER_ACCESS or texts[dot : dot + 3 : 2] != [".", "("]:
        return
    method, start, stop = (
        texts[dot + 1],
        find_postfix_start(snapshot, dot),
        skip_token(snapshot, dot + 2),
    )
    name = (
        f"f{method}" if get_subject(error) == "FILE *" else _FUNCTION_BY_METHOD.get(method, method)
    )
    if (header := get_header_index().get(name)) and f".{method}" not in snapshot.declarations:
        arguments = (
            snapshot.get_source_text(start, dot),
            snapshot.get_source_text(dot + 3, stop - 1),
        )
        code = f"{name}({', '.join(filter(None, arguments))})"
        if method == "equals":
            code = (
                f"{code} == 0"
                if texts[start - 1] == "(" and texts[stop] == ")"
                else f"({code} == 0)"
            )
        edits = add_missing_include(snapshot, header, error.start)
        edits.append(replace_span(snapshot, start, stop, code))
        yield Proposal(edits, "function-as-method", Title("write", code=code), flags=DECISIVE)


@register_rule(
    "member-of-member",
    languages=[C],
    priority=419,
    fixtures=[
        create_c_fixture(
            *(
                f"struct {{ struct {{ int day; }} born; }} p; p.{m} = 1;"
                for m in ("day", "born.day")
            )
        )
    ],
)
def fix_member_of_member(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code is Code.UNKNOWN_MEMBER and f".{get_subject(error)}" in snapshot.declarations:
        names = [
            name.removeprefix(".")
            for name, declarations in snapshot.declarations.items()
            if name.startswith(".") and declarations[0].symbol == "RECORD"
        ]
        for name in names[:_MAX_OBJECTS]:
            edits = [create_insertion(error.start, f"{name}.")]
            yield Proposal(edits, "member-of-member", flags=DECISIVE | AMBIGUOUS)
