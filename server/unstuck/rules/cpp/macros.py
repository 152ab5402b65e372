"""Macros that are missing or conflict with a declaration, and directives that do not end."""

from collections.abc import Iterator

from unstuck.diagnostics.clang import PARSE_ERROR_CODES
from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.c.token_ranges import remove_declarator, skip_token, starts_statement
from unstuck.rules.common.tokens import get_nearby_indices, replace_span
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, NON_LOCAL, Proposal
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.brackets import split_bracket_items
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import insert_line_after, replace_token, replace_tokens
from unstuck.text.edits import Edit

_STATEMENT_MACROS = ("debug", "dbg", "deb", "trace", "ios", "fastio", "fast_io", "fast", "fio")
_LOOP_MACROS = ("rep", "REP", "Rep", "forn", "FOR", "For", "fo")


@register_rule(
    "missing-macro",
    languages=[CPP],
    priority=49,
    fixtures=[
        create_cpp_fixture("rep(i, a) b += i;", "for (int i = 0; i < a; i++) b += i;"),
        create_cpp_fixture("FOR(i, 1, a) b += i;", "for (int i = 1; i <= a; i++) b += i;"),
    ],
)
def expand_loop_macro(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The end is taken as inclusive unless the loop starts at 0, which is only a convention."""
    texts, edits = snapshot.token_texts, []
    names = {texts[index] for index in get_nearby_indices(snapshot, error)} & {*_LOOP_MACROS}
    for index in range(len(texts) - 1) if names else ():
        if texts[index] not in names or snapshot.symbols[index] != UNDECLARED_SYMBOL:
            continue
        closer = snapshot.matching_brackets.get(index + 1) if texts[index + 1] == "(" else None
        items = split_bracket_items(snapshot, index + 1) if closer else []
        if closer and len(items) in (2, 3):
            name, *start, end = (snapshot.get_source_text(s.start, s.stop) for s in items)
            first = start[0] if start else "0"
            condition = f"{name} {'<' if first == '0' else '<='} {end}"
            code = f"for (int {name} = {first}; {condition}; {name}++)"
            edits.append(replace_span(snapshot, index, closer + 1, code))
    if edits:
        title = Title("write", code=edits[0].text)
        yield Proposal(edits, "missing-macro", title, flags=DECISIVE | AMBIGUOUS)


@register_rule(
    "macro-conflict",
    languages=[CPP],
    priority=17,
    fixtures=[
        Fixture("#define mod 7\nconst int mod = 9;\n", "const int mod = 9;\n"),
        Fixture("#define mod 7\nint n, mod;\n", "#define mod 7\nint n;\n"),
        Fixture("#define ll long long\ntypedef long long ll;\n", "typedef long long ll;\n"),
        create_cpp_fixture(*(f"\n#define endl '\\n'\ncout << {e};" for e in ("std::endl", "endl"))),
    ],
)
def fix_macro_conflict(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code not in PARSE_ERROR_CODES and error.code is not Code.CONFLICTING_SPECIFIERS:
        return
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    name = texts[index].removeprefix("std::")
    declarations = snapshot.declarations.get(name)
    if not declarations or (macro := declarations[0]).symbol != "MACRO":
        return
    row = snapshot.get_enclosing_row_span(snapshot.get_token_index(macro.start))
    if name != texts[index]:
        yield Proposal([replace_token(snapshot, index, name)], "macro-conflict", flags=DECISIVE)
    elif texts[row.start] == "#" and any(other.start == error.start for other in declarations[1:]):
        flags = DECISIVE | AMBIGUOUS
        is_valueless = texts[index + 1] in (",", ";") and texts[index - 1] == ","
        if is_valueless and (edit := remove_declarator(snapshot, index)):
            yield Proposal([edit], "macro-conflict", Title("remove-variable", name=name), "", flags)
        title = Title("remove", code=snapshot.get_source_text(row.start, row.stop))
        edits = [replace_tokens(snapshot, row.start, row.stop)]
        yield Proposal(edits, "macro-conflict", title, flags=flags | NON_LOCAL)


@register_rule(
    "missing-statement-macro",
    languages=[CPP],
    priority=51,
    fixtures=[
        create_cpp_fixture("debug(a, b); a++;", "a++;"),
        create_cpp_fixture("fastio a++;", "a++;"),
    ],
)
def remove_statement_macro(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A conventional macro for debug output or faster input, which does not affect the result."""
    texts, first = snapshot.token_texts, snapshot.get_token_index(error.start)
    is_macro = texts[first].lower() in _STATEMENT_MACROS and starts_statement(snapshot, first)
    if is_macro and error.code in (Code.UNDECLARED_IDENTIFIER, Code.UNKNOWN_TYPE):
        stop = skip_token(snapshot, first + 1) if texts[first + 1] == "(" else first + 1
        edits = [replace_tokens(snapshot, first, stop + (texts[stop] == ";"))]
        yield Proposal(edits, "missing-statement-macro", flags=DECISIVE | AMBIGUOUS)


@register_rule(
    "missing-endif",
    "extra-endif",
    "code-after-include",
    languages=[CPP],
    priority=18,
    fixtures=[
        create_cpp_fixture(
            *(f'\n#ifndef JUDGE\nfreopen("a", "r", stdin);{e}\na++;' for e in ("", "\n#endif"))
        ),
        Fixture("int n;\n#endif\n", "int n;\n"),
        Fixture(*(f"#include <map>{s}using namespace std;\nmap<int, int> m;\n" for s in " \n")),
    ],
)
def fix_directive_end(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A conditional directive ends with `#endif`, and an `#include` at the end of its line."""
    tokens, texts = snapshot.tokens, snapshot.token_texts
    span = get_nearby_indices(snapshot, error)
    directive = texts[span.start : span.start + 2]
    if directive == ["#", "endif"]:
        edits = [replace_tokens(snapshot, span.start, span.stop)]
        yield Proposal(edits, "extra-endif", flags=DECISIVE | AMBIGUOUS)
    elif error.code is Code.UNTERMINATED_CONSTRUCT and directive[:1] == ["#"]:
        row = first = snapshot.get_row_index(span.start)
        while (
            row + 1 < snapshot.row_count
            and texts[snapshot.get_row_span(row + 1).start] == "freopen"
        ):
            row += 1
        edits = [insert_line_after(snapshot, row, f"{snapshot.get_indentation(first)}#endif")]
        yield Proposal(edits * (row > first), "missing-endif", flags=DECISIVE)
    for index in range(1, snapshot.get_token_index(error.start) - 2):
        is_include = texts[index - 1 : index + 1] == ["#", "include"]
        if is_include and texts[index + 2] in ("using", "#", "int"):
            edits = [Edit(tokens[index + 1].end, tokens[index + 2].start, "\n")]
            title = Title("break-at", code=texts[index + 2])
            yield Proposal(edits, "code-after-include", title, flags=DECISIVE)
