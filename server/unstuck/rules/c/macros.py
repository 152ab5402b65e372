"""A missing or malformed `#define`, which the compiler reports only where the macro is used."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.includes.edits import find_directive_offset
from unstuck.languages.c.library import get_header_index
from unstuck.rules.c.token_ranges import TYPE_KEYWORDS, find_function_body, find_subscripted_name
from unstuck.rules.c.usage import DEFAULT_DIMENSION, find_undeclared_uses, is_assigned
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.proposal import DECISIVE, INVENTED, LOSSLESS, NON_LOCAL, Proposal
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket
from unstuck.syntax.name_similarity import are_similar_names, find_similar_names
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.syntax.tokens import LINE_BREAKS, NUMBER
from unstuck.text.edits import Edit, create_insertion

_DIRECTIVES = ("define", "pragma", "ifdef", "ifndef", "endif", "undef")
_PRAGMA_NAMES = ("once", "GCC", "comment", "omp", "pack", "warning")
_MIN_DIRECTIVE_SIMILARITY = 0.6


@register_rule(
    "assignment-in-define",
    "space-before-macro-parameters",
    languages=[C],
    priority=45,
    fixtures=[
        Fixture("#define N = 3\nint n = N;\n", "#define N 3\nint n = N;\n"),
        Fixture("#define N=3\nint n = N;\n", "#define N 3\nint n = N;\n"),
        Fixture("#define F (x) x\nint n = F(1);\n", "#define F(x) x\nint n = F(1);\n"),
    ],
)
def fix_macro_definition(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    tokens, texts = snapshot.tokens, snapshot.token_texts
    for use in get_nearby_indices(snapshot, error):
        if snapshot.symbols[use] != "MACRO":
            continue
        name = snapshot.get_token_index(snapshot.declarations[texts[use]][0].start)
        row_end = snapshot.get_enclosing_row_span(name).stop
        if texts[name - 1] != "define" or name + 2 >= row_end:
            continue
        if texts[name + 1] == "=":
            edits = [Edit(tokens[name].end, tokens[name + 2].start, " ")]
            if texts[row_end - 1] == ";":
                edits.append(Edit(tokens[row_end - 2].end, tokens[row_end - 1].end, ""))
            yield Proposal(edits, "assignment-in-define", flags=DECISIVE)
        has_body = snapshot.matching_brackets.get(name + 1, row_end) + 1 < row_end
        has_space = tokens[name].end < tokens[name + 1].start
        if texts[name + 1] == texts[use + 1] == "(" and has_space and has_body:
            edit = Edit(tokens[name].end, tokens[name + 1].start, "")
            yield Proposal([edit], "space-before-macro-parameters", flags=DECISIVE)


@register_rule(
    "misspelt-directive",
    "define-without-hash",
    languages=[C],
    priority=16,
    fixtures=[
        Fixture(f"{word} N 3\n", "#define N 3\n") for word in ("#defin", "#Define", "define")
    ],
)
def fix_directive(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    if error.code is Code.INVALID_DIRECTIVE:
        for name in find_similar_names(texts[index], _DIRECTIVES, 1, _MIN_DIRECTIVE_SIMILARITY):
            # Any words compile after `#pragma`, such as those of the comment `# program to add`.
            if name != "pragma" or texts[index + 1] in _PRAGMA_NAMES:
                edits = [replace_token(snapshot, index, name)]
                yield Proposal(edits, "misspelt-directive", flags=DECISIVE)
    elif texts[index] == "define" and texts[index - 1] in LINE_BREAKS:
        yield Proposal([create_insertion(error.start, "#")], "define-without-hash", flags=DECISIVE)


@register_rule(
    "type-in-define",
    languages=[C],
    priority=47,
    fixtures=[
        Fixture("#define float PI 3.14\ndouble d = PI;\n", "#define PI 3.14\ndouble d = PI;\n")
    ],
)
def fix_type_in_define(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The line redefines the type keyword, so the error is at a use of the type or of the name."""
    tokens = snapshot.tokens
    for keyword in TYPE_KEYWORDS & snapshot.declarations.keys():
        index = snapshot.get_token_index(snapshot.declarations[keyword][0].start)
        row_end = snapshot.get_enclosing_row_span(index).stop
        match tokens[index - 1 : row_end]:
            case [directive, _, name, value] if directive.text == "define" and value.kind == NUMBER:
                edit = Edit(tokens[index].start, name.start, "")
                yield Proposal([edit], "type-in-define", flags=DECISIVE | LOSSLESS)


@register_rule(
    "semicolon-in-define",
    languages=[C],
    priority=46,
    fixtures=[
        Fixture("#define N 3;\nint v[N];\n", "#define N 3\nint v[N];\n"),
        Fixture(
            "#define W 2;\n#define H 3;\nint f(int n) { return W * n * H; }\n",
            "#define W 2\n#define H 3\nint f(int n) { return W * n * H; }\n",
        ),
    ],
)
def fix_semicolon_in_define(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """In `PI * r`, the `;` ends the statement, and clang reports a dereference of `r`."""
    texts, edits = snapshot.token_texts, []
    for word in {texts[use] for use in get_nearby_indices(snapshot, error)}:
        macro = snapshot.find_declaration(word, error.start)
        if macro and macro.symbol == "MACRO":
            row = snapshot.get_enclosing_row_span(snapshot.get_token_index(macro.start))
            if texts[row.start] == "#" and texts[row[-1]] == ";" and texts[row.start + 3] != "=":
                edits.append(replace_token(snapshot, row[-1], ""))
    yield Proposal(sorted(edits), "semicolon-in-define", flags=DECISIVE)


@register_rule(
    "undefined-size",
    languages=[C],
    priority=334,
    fixtures=[Fixture(f"int v[{n}];\n", f"#define {n} 100\nint v[{n}];\n") for n in ("MAX", "N")],
)
def fix_undefined_size(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """An array's size is a name in upper case that resembles no declared name."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    name, array = texts[index], find_subscripted_name(snapshot, index - 2)
    # Inside a function or its header, a single letter is more likely a variable.
    is_global = (
        texts[index - 1] == "["
        and find_enclosing_bracket(snapshot, array) is None
        and not find_function_body(snapshot, index)
    )
    if (
        error.code is Code.UNDECLARED_IDENTIFIER
        and texts[index - 1] == "["
        and name.isupper()
        and (len(name) > 1 or is_global)
        and name not in get_header_index()
        and texts[snapshot.get_enclosing_row_span(array).start] in TYPE_KEYWORDS
        and texts[array - 1] in (*TYPE_KEYWORDS, ",", "*")
        and not any(
            are_similar_names(name, other.name) and other.name != "main"
            for other in snapshot.get_visible_declarations(error.start)
        )
        and not any(is_assigned(snapshot, use) for use in find_undeclared_uses(snapshot, name))
    ):
        code = f"#define {name} {DEFAULT_DIMENSION.strip('[]')}"
        edits = [create_insertion(find_directive_offset(snapshot, error.start), f"{code}\n")]
        if texts[index + 1] == ";":  # clang reports the missing `]` only once the size is known.
            edits.append(create_insertion(snapshot.tokens[index].end, "]"))
        flags = DECISIVE | INVENTED | NON_LOCAL
        yield Proposal(edits, "undefined-size", Title("add", code=code), flags=flags)
