"""The `#include`, `using` and `main` lines of a C++ program."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.library import UMBRELLA_HEADER
from unstuck.languages.cpp.library import CPP_HEADER_NAMES, VERIFIED_HEADERS
from unstuck.rules.c.headers import format_include, get_row_code, parse_include_attempt
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.cpp.nodes import (
    find_functions,
    replace_node,
)
from unstuck.rules.proposal import (
    DECISIVE,
    LOSSLESS,
    NO_FLAGS,
    Proposal,
)
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.name_similarity import find_similar_names, get_similarity_features
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import compute_edit

USING_DIRECTIVE = "using namespace std;"
_HEADERS = (*sorted(VERIFIED_HEADERS), *CPP_HEADER_NAMES, UMBRELLA_HEADER)
_MAX_SIMILAR_HEADERS = 2
_MIN_HEADER_SIMILARITY, _MIN_DIRECTIVE_SIMILARITY, _MIN_LAST_WORD_SIMILARITY = 0.6, 0.75, 0.5


@register_rule(
    "misspelt-include",
    languages=[CPP],
    priority=10,
    fixtures=[Fixture("#include <iostream.h>\n", "#include <iostream>\n")],
)
def fix_misspelled_include(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if not (name := parse_include_attempt(snapshot, error)):
        return
    code, start = get_row_code(snapshot, error)
    exact = [header for header in (name, name.removesuffix(".h")) if header in _HEADERS][:1]
    for header in exact or find_similar_names(
        name, _HEADERS, _MAX_SIMILAR_HEADERS, _MIN_HEADER_SIMILARITY
    ):
        if (directive := format_include(header, code)) != code:
            edits, title = [compute_edit(code, directive, start)], Title("write", code=directive)
            flags, features = DECISIVE if exact else NO_FLAGS, get_similarity_features(name, header)
            yield Proposal(edits, "misspelt-include", title, "", flags | LOSSLESS, features)


@register_rule(
    "misspelt-using",
    languages=[CPP],
    priority=20,
    fixtures=[Fixture("#include <map>\nusing std;\n", "#include <map>\nusing namespace std;\n")],
)
def fix_misspelled_using(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    code, start = get_row_code(snapshot, error)
    is_similar = find_similar_names(code, [USING_DIRECTIVE], 1, _MIN_DIRECTIVE_SIMILARITY)
    if not (is_similar or code == "using std;") or code == USING_DIRECTIVE.removesuffix(";"):
        return
    texts = [snapshot.token_texts[index] for index in get_nearby_indices(snapshot, error)]
    last_word = next(filter(str.isidentifier, reversed(texts)), "")
    # The suffix raises the similarity of short words enough that `sdt` matches `std`.
    is_misspelled = find_similar_names(
        last_word + "_", ["std_", "namespace_"], 1, _MIN_LAST_WORD_SIMILARITY
    )
    if last_word in ("std", "namespace") or (is_misspelled and "::" not in code):
        edits = [compute_edit(code, USING_DIRECTIVE, start)]
        yield Proposal(
            edits, "misspelt-using", Title("write", code=USING_DIRECTIVE), flags=DECISIVE
        )


@register_rule(
    "void-main",
    "redefined-int",
    languages=[CPP],
    priority=30,
    fixtures=[
        Fixture("void main() {}\n", "int main() {}\n"),
        Fixture("#define int long\nint main() {}\n", "#define int long\nsigned main() {}\n"),
    ],
)
def fix_main_return_type(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code is not Code.INVALID_MAIN_RETURN_TYPE:
        return
    if function := next(find_functions(snapshot, "main"), None):
        is_redefined = any(
            macro.symbol == "MACRO" for macro in snapshot.declarations.get("int", ())
        )
        rule, type_name = ("redefined-int", "signed") if is_redefined else ("void-main", "int")
        if type_node := function.node.child_by_field_name("type"):
            yield Proposal([replace_node(type_node, type_name)], rule, flags=DECISIVE)
