"""Missing and misspelled `#include` directives."""

import re
from collections.abc import Iterator

from unstuck.diagnostics.clang import UNDECLARED_CODES
from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.diagnostics import get_subject
from unstuck.languages.c.includes.edits import find_includes, insert_include
from unstuck.languages.c.library import STANDARD_HEADERS, get_header_index
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.proposal import CERTAIN, LOSSLESS, NO_FLAGS, NON_LOCAL, Proposal
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.name_similarity import find_similar_names, get_similarity_features
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_tokens
from unstuck.text.edits import compute_edit

_HEADER_STEMS = [
    *(name.removesuffix(".h") for name in STANDARD_HEADERS),
    "stdbool",
    "stddef",
    "stdarg",
]
_MAX_SIMILAR_HEADERS, _MIN_HEADER_SIMILARITY = 2, 0.5
_MIN_DISTINCTIVE_NAME_LENGTH = 3


def parse_include_attempt(snapshot: Snapshot, error: CompilerDiagnostic) -> str | None:
    """Return the header name, if the tokens of the error's row resemble an `#include` directive."""
    texts = [snapshot.token_texts[index] for index in get_nearby_indices(snapshot, error)]
    match texts[1:] if texts[:1] == ["#"] else texts:
        # The underscore is appended because `find_similar_names` omits an exact match.
        case [directive, *rest] if rest and find_similar_names(directive + "_", ["include"]):
            header = "".join(rest).strip("<>(){}\"'; ")
            return header if re.fullmatch(r"[\w/\\+., ]+", header) else None
    return None


def get_row_code(snapshot: Snapshot, error: CompilerDiagnostic) -> tuple[str, int]:
    """Return the code of the error's row, without indentation or comments, and its offset."""
    span = get_nearby_indices(snapshot, error)
    if not span:
        return "", 0
    return snapshot.get_source_text(span.start, span.stop), snapshot.tokens[span.start].start


def format_include(header: str, original_code: str) -> str:
    """Omit the space before `<` if `original_code` does."""
    return f"#include{'' if 'e<' in original_code else ' '}<{header}>"


@register_rule(
    "missing-header",
    languages=[C],
    priority=30,
    applies_to_cpp=False,
    fixtures=[Fixture("FILE *input;\n", "#include <stdio.h>\nFILE *input;\n")],
)
def fix_missing_header(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code not in UNDECLARED_CODES and error.code is not Code.UNKNOWN_TYPE:
        return
    name = get_subject(error)
    header = get_header_index().get(name)
    if header and header not in find_includes(snapshot, error.start):
        is_certain = len(name) >= _MIN_DISTINCTIVE_NAME_LENGTH and name not in snapshot.declarations
        flags = NON_LOCAL | (CERTAIN if is_certain else NO_FLAGS)
        edits = [insert_include(snapshot, header, error.start)]
        yield Proposal(
            edits, "missing-header", Title("add-header", header=header, name=name), "", flags
        )


@register_rule(
    "misspelt-include",
    "foreign-header",
    languages=[C],
    priority=40,
    applies_to_cpp=False,
    fixtures=[Fixture("#include <stdoi.h>\n", "#include <stdio.h>\n")],
)
def fix_misspelled_include(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if not (header := parse_include_attempt(snapshot, error)):
        return
    code, start = get_row_code(snapshot, error)
    original_stem = re.sub(r"[.,] *\w?$", "", header).strip()
    stems = [original_stem]
    if original_stem not in _HEADER_STEMS:
        stems = find_similar_names(
            original_stem, _HEADER_STEMS, _MAX_SIMILAR_HEADERS, _MIN_HEADER_SIMILARITY
        )
    for stem in stems:
        directive = format_include(f"{stem}.h", code)
        edits, title = [compute_edit(code, directive, start)], Title("write", code=directive)
        features = get_similarity_features(original_stem, stem)
        yield Proposal(edits, "misspelt-include", title, features=features, flags=LOSSLESS)
    is_missing = error.code in (Code.HEADER_NOT_FOUND, Code.ABSENT_HEADER)
    if is_missing and original_stem in ("conio", "iostream"):
        span = get_nearby_indices(snapshot, error)
        edits = [replace_tokens(snapshot, span.start, span.stop)]
        yield Proposal(edits, "foreign-header", Title("remove", code=code), flags=LOSSLESS)
