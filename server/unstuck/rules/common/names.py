"""Keywords and names that are misspelled, joined or split."""

from collections.abc import Iterator

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.common.tokens import find_occurrences, get_nearby_indices
from unstuck.rules.proposal import DECISIVE, NO_FLAGS, Proposal
from unstuck.rules.registry import PYTHON, C, Fixture, register_rule
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.name_similarity import find_similar_names, get_similarity_features
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.syntax.tokens import LINE_BREAKS, NAME, NUMBER
from unstuck.text.edits import compute_edit, create_insertion

_MAX_SIMILAR_KEYWORDS = 2
_MIN_SIMILARITY, _MIN_SIMILARITY_AT_ROW_START = 0.6, 0.5
_MAX_SPLIT_NAME_TOKENS = 7
_TYPE_KEYWORDS = ("enum", "struct", "union", "int", "char", "float", "double", "long", "short")


@register_rule(
    "misspelt-keyword",
    "missing-space",
    languages=[PYTHON, C],
    priority=280,
    fixtures=[
        Fixture("whlie x: pass", "while x: pass"),
        Fixture("int f(void) { return0; }", "int f(void) { return 0; }", C),
    ],
)
def fix_misspelled_keywords(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    keywords = sorted(snapshot.language.keywords)
    for index in get_nearby_indices(snapshot, error, rows_above=1):
        token = snapshot.tokens[index]
        if token.kind != NAME or token.text in snapshot.language.keywords:
            continue
        starts_row = snapshot.token_texts[index - 1] in LINE_BREAKS
        if not starts_row and snapshot.symbols[index] != UNDECLARED_SYMBOL:
            continue
        threshold = _MIN_SIMILARITY_AT_ROW_START if starts_row else _MIN_SIMILARITY
        for keyword in find_similar_names(token.text, keywords, _MAX_SIMILAR_KEYWORDS, threshold):
            # A type cannot be called, and in `inti;` it would leave the declaration no name.
            following = snapshot.token_texts[index + 1]
            has_no_name = following in ("(", "[", "=", ",", ";") or token.text == "print"
            has_no_name |= following == ")" and token.text[len(keyword) :] in snapshot.token_counts
            if has_no_name and keyword in _TYPE_KEYWORDS:
                continue
            edit = replace_token(snapshot, index, keyword)
            features = get_similarity_features(token.text, keyword)
            # In Python, only the case can be wrong in `Elif`, although `if` would compile too.
            is_only_case = starts_row and token.text.lower() == keyword == "elif"
            flags = DECISIVE if is_only_case else NO_FLAGS
            yield Proposal([edit], "misspelt-keyword", flags=flags, features=features)
        for keyword in filter(token.text.startswith, keywords):
            suffix = token.text.removeprefix(keyword)
            if suffix.isdigit() or suffix in keywords or snapshot.token_counts[suffix]:
                yield Proposal([create_insertion(token.start + len(keyword), " ")], "missing-space")


@register_rule(
    "split-name",
    languages=[PYTHON, C],
    priority=290,
    fixtures=[
        Fixture("my-name = 1", "my_name = 1"),
        Fixture("int n = size of(int);", "int n = sizeof(int);", C),
    ],
)
def fix_split_names(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    tokens, texts, keywords = snapshot.tokens, snapshot.token_texts, snapshot.language.keywords
    for start in get_nearby_indices(snapshot, error)[:-1]:
        stop = start + 1
        while tokens[start].kind == NAME and stop - start < _MAX_SPLIT_NAME_TOKENS:
            has_hyphen = texts[stop] == "-"
            word = tokens[stop + has_hyphen]
            is_word = word.kind in (NAME, NUMBER) and word.text.replace("_", "").isalnum()
            if not is_word or (has_hyphen and tokens[stop].end < word.start):
                break
            stop += has_hyphen + 1
            words = [text for text in texts[start:stop] if text != "-"]
            is_complete = tokens[stop].kind != NAME or texts[stop] in keywords
            may_be_new = is_complete and keywords.isdisjoint(words) and words[0] != "print"
            # Prose, such as `missing X`, is a new name only where it is defined.
            is_prose = len(words) > 2 or not "".join(words[1:]).islower()
            is_defined = texts[stop] in ("=", "(") or snapshot.language.is_statically_typed
            may_be_new &= is_defined or not is_prose or words[-1].isdigit()
            for separator in ("", "_"):
                name = separator.join(words)
                is_known = name in keywords or name in snapshot.token_counts
                if is_known or (separator and may_be_new):
                    yield propose_joined_name(snapshot, range(start, stop), name, is_known)


def propose_joined_name(snapshot: Snapshot, span: range, name: str, is_known: bool) -> Proposal:
    """Replace every occurrence of the tokens in `span` with `name`."""
    edits = [
        compute_edit(snapshot.get_source_text(s.start, s.stop), name, snapshot.tokens[s[0]].start)
        for s in find_occurrences(snapshot, span)
    ]
    title = Title("one-name", code=snapshot.get_source_text(span.start, span.stop), name=name)
    has_hyphen = "-" in snapshot.token_texts[span.start : span.stop]
    undeclared_count = snapshot.symbols[span.start : span.stop].count(UNDECLARED_SYMBOL)
    features = {"places": len(edits) > 1, "unknown words": undeclared_count / len(span)}
    flags = DECISIVE if name == "sizeof" and snapshot.language.is_statically_typed else NO_FLAGS
    return Proposal(edits, "split-name", title, f"{is_known} {has_hyphen}", flags, features)
