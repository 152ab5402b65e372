"""Keywords and constants of other languages, which C reads as undeclared names."""

from collections.abc import Iterator

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.includes.edits import add_missing_include
from unstuck.languages.c.library import get_header_index
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.token_ranges import skip_token
from unstuck.rules.c.usage import find_undeclared_uses, is_assigned
from unstuck.rules.common.tokens import replace_span
from unstuck.rules.proposal import DECISIVE, INVENTED, LOSSLESS, Proposal
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token, replace_tokens

_BOOLEAN_WORDS = {"boolean": "bool", "Boolean": "bool", "Bool": "bool"}
_BOOLEAN_WORDS |= {"True": "true", "TRUE": "true", "False": "false", "FALSE": "false"}


@register_rule(
    "boolean-word",
    "undeclared-pi",
    languages=[C],
    priority=336,
    fixtures=[
        Fixture("boolean ok = True;\n", "#include <stdbool.h>\nbool ok = true;\n"),
        Fixture("double turn = 2 * PI;\n", "#include <math.h>\ndouble turn = 2 * M_PI;\n"),
    ],
    applies_to_cpp=False,
)
def fix_foreign_constant(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts = snapshot.token_texts
    name = texts[snapshot.get_token_index(error.start)]
    if name in _BOOLEAN_WORDS:
        words, header, rule_id, flags = _BOOLEAN_WORDS, "stdbool.h", "boolean-word", DECISIVE
    elif name.lower() == "pi":
        words, header, rule_id = {name: "M_PI"}, "math.h", "undeclared-pi"
        flags = DECISIVE | INVENTED
    else:
        return
    uses = sorted(use for word in words for use in find_undeclared_uses(snapshot, word))
    is_own_name = name.lower() in map(str.lower, snapshot.declarations)
    if uses and not is_own_name and not any(is_assigned(snapshot, use) for use in uses):
        edits = add_missing_include(snapshot, header, snapshot.tokens[uses[0]].start)
        edits += (replace_token(snapshot, use, words[texts[use]]) for use in uses)
        title = Title("replace-name", old=name, new=words[name])
        yield Proposal(edits, rule_id, Title("from-header", title=title, header=header), "", flags)


@register_rule(
    "then-keyword",
    "until-keyword",
    languages=[C],
    priority=54,
    fixtures=[
        create_c_fixture("if (a) then b++;", "if (a) b++;"),
        create_c_fixture("do { a++; } until (a > b);", "do { a++; } while (!(a > b));"),
    ],
)
def fix_pascal_keyword(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    if texts[index] == "then" and texts[index - 1] == ")":
        edit = replace_tokens(snapshot, index, index + 1)
        yield Proposal([edit], "then-keyword", flags=DECISIVE | LOSSLESS)
    elif texts[index : index + 2] == ["until", "("] and error.get_slot("expected") == "while":
        stop = skip_token(snapshot, index + 1)
        code = f"while (!{snapshot.get_source_text(index + 1, stop)})"
        edit = replace_span(snapshot, index, stop, code)
        yield Proposal([edit], "until-keyword", Title("write", code=code), flags=DECISIVE)


@register_rule(
    "math-prefix",
    languages=[C],
    priority=55,
    fixtures=[
        Fixture(
            "double f(int n) { return Math.pow(n, 2); }\n",
            "#include <math.h>\ndouble f(int n) { return pow(n, 2); }\n",
        )
    ],
)
def fix_math_prefix(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    index = snapshot.get_token_index(error.start)
    match snapshot.token_texts[index : index + 4]:
        case ["Math" | "math", ".", name, "("] if header := get_header_index().get(name):
            edits = add_missing_include(snapshot, header, error.start)
            edits.append(replace_span(snapshot, index, index + 2, ""))
            yield Proposal(edits, "math-prefix", Title("write", code=name), "", DECISIVE | LOSSLESS)
