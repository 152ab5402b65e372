"""Standard library names that are misspelled, or lack their header or their `std::`."""

from collections.abc import Iterator
from functools import lru_cache

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.includes.edits import find_includes, insert_include
from unstuck.languages.c.library import UMBRELLA_HEADER, filter_cpp_headers
from unstuck.languages.cpp.library import (
    FUNCTIONS,
    STD_NAME_HEADERS,
    TEMPLATES,
    TYPES,
    get_cpp_header_names,
    get_header_index,
    get_transitive_names,
)
from unstuck.languages.cpp.symbols import KEYWORDS
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.c.names import rename_tokens
from unstuck.rules.c.token_ranges import MEMBER_OPERATORS
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.cpp.boilerplate import USING_DIRECTIVE
from unstuck.rules.proposal import DECISIVE, NO_FLAGS, NON_LOCAL, Proposal
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.name_similarity import find_similar_names, get_similarity_features
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.syntax.tokens import LINE_BREAKS, NAME
from unstuck.text.edits import Edit, create_insertion

_UNKNOWN_NAME_CODES = (Code.UNDECLARED_IDENTIFIER, Code.UNKNOWN_TYPE, Code.UNKNOWN_TEMPLATE)
_SCOPES, _POLICY_HEADER = ("std", "ios", "ios_base"), "ext/pb_ds/assoc_container.hpp"
_STREAMS = ("cout", "cin", "cerr")
_DECLARED_BY_ANY_HEADER = frozenset(
    "min max swap move pair make_pair fill copy lower_bound greater less exception".split()
)
_FOREIGN_KEYWORDS = {
    "boolean": "bool",
    "Boolean": "bool",
    "null": "nullptr",
    "None": "nullptr",
    "str": "string",
}
_MIN_KEYWORD_SIMILARITY, _MIN_NAME_SIMILARITY = 0.7, 0.6
_MIN_TYPO_LENGTH, _MAX_SIMILAR_NAMES = 3, 2


def is_unknown_name_error(error: CompilerDiagnostic) -> bool:
    return error.code in _UNKNOWN_NAME_CODES or error.get_slot("namespace") == "std"


def get_library_name(snapshot: Snapshot, index: int) -> str | None:
    """Return the name at `index` without `std::`, if it refers to the standard library."""
    token = snapshot.tokens[index]
    name = token.text.removeprefix("std::")
    if name not in get_header_index() or snapshot.token_texts[index - 1] in MEMBER_OPERATORS:
        return None
    if name != token.text or name in (*_STREAMS, "endl"):
        return name
    is_declared = snapshot.find_declaration(name, token.start)
    return name if not is_declared and _fits_context(snapshot, index, name) else None


def _fits_context(snapshot: Snapshot, index: int, name: str) -> bool:
    """Whether the library's `name` could be at `index`. For example, `count` must be called."""
    following = snapshot.tokens[index + 1]
    if name in TEMPLATES:
        return following.text == "<"
    if name in TYPES:
        return following.kind == NAME or following.text in ("&", "*", "(", ">", ">>", ",")
    if name in FUNCTIONS or (name not in STD_NAME_HEADERS and name.islower() and name[-2:] != "_t"):
        return following.text == "("
    if name in _STREAMS:
        return following.text in ("<<", ">>", ".", ",", ")")
    return name not in STD_NAME_HEADERS or snapshot.token_texts[index - 1] == "<<"


def _find_missing_header(snapshot: Snapshot, name: str, offset: int) -> str | None:
    header = get_header_index()[name]
    included = get_cpp_header_names(frozenset(find_includes(snapshot, offset)))
    if header in included or UMBRELLA_HEADER in included:
        return None
    is_included_indirectly = (name in _DECLARED_BY_ANY_HEADER and filter_cpp_headers(included)) or (
        header in ("string", "stdexcept") and "iostream" in included
    )
    return None if is_included_indirectly and name not in get_transitive_names(included) else header


def include_header(snapshot: Snapshot, name: str, offset: int) -> list[Edit]:
    """Return the edit that includes the header of the library's `name`, if it is missing."""
    header = _find_missing_header(snapshot, name, offset)
    return [insert_include(snapshot, header, offset)] if header else []


def _needs_std_prefix(snapshot: Snapshot, index: int, name: str) -> bool:
    texts = snapshot.token_texts
    is_qualified = "::" in texts[index] or texts[index - 2 : index] == [":", ":"]
    if name not in STD_NAME_HEADERS or is_qualified:
        return False
    return not any(
        texts[using + 1 : using + 4] == ["namespace", "std", ";"]
        or texts[using + 1] == f"std::{name}"
        for using in _find_using_keywords(snapshot)
        if using < index
    )


@lru_cache(maxsize=1)
def _find_using_keywords(snapshot: Snapshot) -> list[int]:
    return [index for index, text in enumerate(snapshot.token_texts) if text == "using"]


def _qualify_library_names(snapshot: Snapshot, header: str | None) -> tuple[list[Edit], Title]:
    """Add a `using` directive for several names in a file without `std::`, else prefix each."""
    tokens = [
        token
        for index, token in enumerate(snapshot.tokens)
        if token.text in STD_NAME_HEADERS
        and get_library_name(snapshot, index)
        and _needs_std_prefix(snapshot, index, token.text)
    ]
    include = insert_include(snapshot, header or "", tokens[0].start)
    if len(tokens) > 1 and not any(text.startswith("std::") for text in snapshot.token_counts):
        lines = f"{include.text if header else ''}{USING_DIRECTIVE}\n"
        return [create_insertion(include.start, lines)], Title("part-code", code=USING_DIRECTIVE)
    edits = [create_insertion(token.start, "std::") for token in tokens]
    key = "part-std-more" if len(tokens) > 1 else "part-std"
    title = Title(key, name=tokens[0].text, more=len(tokens) - 1)
    return [include, *edits] if header else edits, title


@register_rule(
    "missing-header",
    "single-colon",
    languages=[CPP],
    priority=40,
    fixtures=[
        Fixture("string name;\n", "#include <string>\nstd::string name;\n"),
        create_cpp_fixture("ios:sync_with_stdio(0);", "ios::sync_with_stdio(0);"),
        Fixture(
            "using namespace __gnu_pbds;\n",
            f"#include <{_POLICY_HEADER}>\nusing namespace __gnu_pbds;\n",
        ),
    ],
)
def fix_undeclared_library_name(
    snapshot: Snapshot, error: CompilerDiagnostic
) -> Iterator[Proposal]:
    index = snapshot.get_token_index(error.start)
    name = None
    if (undefined_template := error.get_slot("std_name")) in STD_NAME_HEADERS:
        name = undefined_template
    elif is_unknown_name_error(error):
        name = get_library_name(snapshot, index)
    elif error.code is Code.MISSING_SEMICOLON and snapshot.token_texts[index - 1] == ">":
        # clang can read an undeclared template and its arguments as an expression.
        index = snapshot.get_enclosing_row_span(index).start
        name = get_library_name(snapshot, index)
    previous = snapshot.token_texts[max(index - 2, 0) : index]
    if is_unknown_name_error(error) and previous in ([scope, ":"] for scope in _SCOPES):
        yield Proposal([replace_token(snapshot, index - 1, "::")], "single-colon", flags=DECISIVE)
        return
    if snapshot.token_texts[index] == "__gnu_pbds" and error.code is Code.EXPECTED_SCOPE_NAME:
        edits = [insert_include(snapshot, _POLICY_HEADER, error.start)]
        title = Title("add-header", header=_POLICY_HEADER, name="__gnu_pbds")
        yield Proposal(edits, "missing-header", title, flags=DECISIVE | NON_LOCAL)
    if not name:
        return
    header, flags = _find_missing_header(snapshot, name, error.start), DECISIVE | NON_LOCAL
    if not undefined_template and _needs_std_prefix(snapshot, index, name):
        edits, part = _qualify_library_names(snapshot, header)
        title = Title(
            "add-header-and-part" if header else "add-part", header=header or "", part=part
        )
        yield Proposal(edits, "missing-header", title, "both" if header else "std", flags)
    elif header:
        edits = [insert_include(snapshot, header, error.start)]
        yield Proposal(
            edits, "missing-header", Title("add-header", header=header, name=name), "", flags
        )


@register_rule(
    "misspelt-name",
    languages=[CPP],
    priority=50,
    fixtures=[create_cpp_fixture("cuot << a;", "cout << a;")],
)
def fix_misspelled_library_name(
    snapshot: Snapshot, error: CompilerDiagnostic
) -> Iterator[Proposal]:
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    if not is_unknown_name_error(error) or get_library_name(snapshot, index):
        return
    stem = texts[index].removeprefix("std::")
    names = (name for name in STD_NAME_HEADERS if _fits_context(snapshot, index, name))
    threshold = _MIN_NAME_SIMILARITY if len(stem) >= _MIN_TYPO_LENGTH else 1
    for name in find_similar_names(stem, names, _MAX_SIMILAR_NAMES, threshold):
        has_prefix = stem != texts[index] or _needs_std_prefix(snapshot, index, name)
        uses = [
            use
            for use in range(index, len(texts))
            if texts[use] == texts[index] and _fits_context(snapshot, use, name)
        ]
        header = _find_missing_header(snapshot, name, error.start)
        edits, title = rename_tokens(snapshot, uses, f"std::{name}" if has_prefix else name, header)
        features = get_similarity_features(stem, name)
        flags = DECISIVE if stem.lower() == name and stem not in snapshot.declarations else NO_FLAGS
        yield Proposal(edits, "misspelt-name", title, "library True", flags, features)


@register_rule(
    "misspelt-keyword",
    "null-string",
    languages=[CPP],
    priority=55,
    fixtures=[
        create_cpp_fixture("boolean done;", "bool done;"),
        create_cpp_fixture("string t = null;", 'string t = "";'),
        create_cpp_fixture("string t; a = t == null;", 'string t; a = t == "";'),
    ],
)
def fix_misspelled_keyword(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, error_index = snapshot.token_texts, snapshot.get_token_index(error.start)
    for index in get_nearby_indices(snapshot, error):
        is_candidate = index == error_index or texts[index - 1] in LINE_BREAKS
        if snapshot.symbols[index] == UNDECLARED_SYMBOL and is_candidate:
            word = texts[index]
            similar = find_similar_names(word, KEYWORDS, 1, _MIN_KEYWORD_SIMILARITY)
            if keyword := _FOREIGN_KEYWORDS.get(word, next(iter(similar), None)):
                # `string s = nullptr` compiles, and crashes.
                owner = snapshot.find_declaration(texts[index - 2], error.start)
                if keyword == "nullptr" and owner and owner.type.removeprefix("std::") == "string":
                    edits = [replace_token(snapshot, index, '""')]
                    yield Proposal(edits, "null-string", flags=DECISIVE)
                    continue
                edits = [replace_token(snapshot, index, keyword)]
                features = get_similarity_features(word, keyword)
                flags = DECISIVE if word.lower() in ("null", "none", "boolean") else NO_FLAGS
                yield Proposal(edits, "misspelt-keyword", flags=flags, features=features)
