"""Names that are declared, but not visible or not unique where they are used."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.lint.nodes import find_descendants, get_text, insert_before_statement
from unstuck.languages.cpp.library import FUNCTIONS
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.common.tokens import find_operand_start
from unstuck.rules.cpp.library_names import is_unknown_name_error
from unstuck.rules.cpp.nodes import find_node, get_field_text
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, NON_LOCAL, Proposal
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.language_syntax import Declaration
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.text.edits import Edit, create_insertion

_SCOPE_TYPES = ("enum_specifier", "namespace_definition", "compound_statement")
_TYPE_BY_ALIAS = {
    **dict.fromkeys(("ll", "LL", "lli", "lint", "i64", "int64", "__int64", "_int64"), "long long"),
    **dict.fromkeys(("ull", "ULL"), "unsigned long long"),
    **{"ld": "long double", "db": "double", "vi": "vector<int>", "vvi": "vector<vector<int>>"},
    **dict.fromkeys(("vl", "vll"), "vector<long long>"),
    **dict.fromkeys(("pii", "PII"), "pair<int, int>"),
    **dict.fromkeys(("pll", "PLL"), "pair<long long, long long>"),
}


@register_rule(
    "library-name-conflict",
    languages=[CPP],
    priority=45,
    fixtures=[
        Fixture(
            "#include <iostream>\nusing namespace std;\nint left;\nint f() { return left; }\n",
            "#include <iostream>\nusing namespace std;\nint left;\nint f() { return ::left; }\n",
        ),
        Fixture("#include <ctime>\nint time;\n", "#include <ctime>\nint my_time;\n"),
        create_cpp_fixture(
            "int max = 0; max = max(max, a);", "int my_max = 0; my_max = max(my_max, a);"
        ),
    ],
)
def fix_library_name_conflict(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A name that the library has too. `::` selects a global; other conflicts need a new name."""
    is_ambiguous = error.code is Code.AMBIGUOUS_NAME
    is_conflict = error.code is Code.CONFLICTING_SYMBOL_KIND and error.related_offset is None
    texts = snapshot.token_texts
    if is_ambiguous or is_conflict:
        name = error.quoted_texts[0]
        declaration = next(iter(snapshot.declarations.get(name, ())), None)
    elif error.code is Code.NOT_CALLABLE:
        name = texts[find_operand_start(snapshot, snapshot.get_token_index(error.start))]
        declaration = snapshot.find_declaration(name, error.start) if name in FUNCTIONS else None
    else:
        return
    if not declaration:
        return
    is_function = declaration.symbol in ("FUNCTION", "TYPE")
    uses = [
        index
        for index, text in enumerate(texts)
        if text == name
        and texts[index - 1] not in (".", "->")
        and snapshot.find_declaration(name, snapshot.tokens[index].start) == declaration
        and (is_function or texts[index + 1] != "(" or _starts_at(snapshot, index, declaration))
    ]
    if is_ambiguous:
        edits = [
            create_insertion(snapshot.tokens[index].start, "::")
            for index in uses
            if not _starts_at(snapshot, index, declaration)
        ]
        title = Title("qualify-global", name=name)
        yield Proposal(edits, "library-name-conflict", title, "qualified", DECISIVE)
    if uses and (new_name := f"my_{name}") not in snapshot.token_counts:
        edits = [replace_token(snapshot, index, new_name) for index in uses]
        title = Title("rename", old=name, new=new_name)
        yield Proposal(edits, "library-name-conflict", title, name, DECISIVE)


def _starts_at(snapshot: Snapshot, index: int, declaration: Declaration) -> bool:
    return snapshot.tokens[index].start == declaration.start


@register_rule(
    "missing-qualifier",
    languages=[CPP],
    priority=46,
    fixtures=[
        Fixture("enum class E { A };\nE e = A;\n", "enum class E { A };\nE e = E::A;\n"),
        Fixture("namespace n { int a; }\nint b = a;\n", "namespace n { int a; }\nint b = n::a;\n"),
    ],
)
def fix_missing_qualifier(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A name from an `enum class` or from the learner's namespace."""
    if not is_unknown_name_error(error):
        return
    name = error.quoted_texts[0]
    for declaration in snapshot.declarations.get(name, ()):
        scope = find_node(snapshot, declaration.start, *_SCOPE_TYPES)
        owner = get_field_text(snapshot, scope, "name") if scope else ""
        if scope and owner and scope.end_byte < error.start:
            edits = [create_insertion(error.start, f"{owner}::")]
            title = Title("write", code=f"{owner}::{name}")
            yield Proposal(edits, "missing-qualifier", title, flags=DECISIVE)


@register_rule(
    "missing-alias",
    languages=[CPP],
    priority=47,
    fixtures=[
        Fixture("ll total;\n", "using ll = long long;\nll total;\n"),
        Fixture("unsigned ll n;\n", "using ll = long long;\nunsigned long long n;\n"),
    ],
)
def fix_missing_alias(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A conventional abbreviation of a type, which other programs define at the top."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    name = error.quoted_texts[0] if is_unknown_name_error(error) else ""
    if is_unsigned := texts[max(index - 2, 0)] == "unsigned" and not name:
        name = texts[index - 1]  # It is parsed as the name of the variable.
    if name not in _TYPE_BY_ALIAS or (name in snapshot.declarations and not is_unsigned):
        return
    type_name, index = _TYPE_BY_ALIAS[name], texts.index(name) if name in texts else 0
    if texts[index + 1] not in ("=", "[", ";", "++"):
        statement = snapshot.tree.find_enclosing_nodes(snapshot.tokens[index].start)[-2]
        code = f"using {name} = {type_name};"
        edits = [insert_before_statement(snapshot, statement, code)]
        # `unsigned ll` needs the keywords themselves.
        edits += [
            replace_token(snapshot, use, type_name)
            for use in range(1, len(texts))
            if texts[use - 1 : use + 1] == ["unsigned", name]
        ]
        yield Proposal(edits, "missing-alias", Title("add", code=code), flags=DECISIVE | NON_LOCAL)


@register_rule(
    "commented-declaration",
    languages=[CPP],
    priority=48,
    fixtures=[Fixture("// const int N = 9;\nint all[N];\n", "const int N = 9;\nint all[N];\n")],
)
def fix_commented_declaration(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Restore the nearest line comment above `error` whose text declares the missing name."""
    if not is_unknown_name_error(error):
        return
    name = error.quoted_texts[0]
    for comment in reversed(find_descendants(snapshot.tree.root, "comment")):
        text = get_text(snapshot, comment)
        code = text.removeprefix("//").lstrip()
        if comment.start_byte < error.start and text.startswith("//") and name in code:
            restored = Snapshot(snapshot.language, code + "\n")
            if name in restored.declarations and not restored.tree.root.has_error:
                edits = [Edit(comment.start_byte, comment.end_byte - len(code), "")]
                flags = DECISIVE | AMBIGUOUS | NON_LOCAL
                yield Proposal(
                    edits, "commented-declaration", Title("uncomment", code=code), "", flags
                )
                return
