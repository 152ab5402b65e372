"""Invalid identifiers."""

import re
from collections.abc import Iterator

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.common.names import propose_joined_name
from unstuck.rules.common.tokens import find_occurrences, get_nearby_indices, replace_span
from unstuck.rules.proposal import DECISIVE, INVENTED, Proposal
from unstuck.rules.python.foreign_syntax import FOREIGN_TYPE
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.name_similarity import find_similar_names
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import LINE_BREAKS, NAME, NUMBER
from unstuck.text.edits import create_insertion

_DECLARATION_WORD = rf"{FOREIGN_TYPE}|print|\d.*|set|dim|val|local|final|static|public|private|list"
_MIN_SIMILARITY = 0.7
_BEFORE_NAME = {*"(,=[+-*/%.<>{", "==", "in", "for", "def", "return", "as", "if", *LINE_BREAKS}
_AFTER_NAME = {*"),=].+*/%<>}", "==", "+=", "-=", "in"}


@register_rule(
    "split-name",
    languages=[PYTHON],
    priority=620,
    fixtures=[
        Fixture("my age = 3\nf(my age)", "my_age = 3\nf(my_age)"),
        Fixture("my-age = 3", "my_age = 3"),
    ],
)
def fix_spaced_name(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Join the words of an assignment target or a function name, unless one is a name already."""
    span, texts = get_nearby_indices(snapshot, error), snapshot.token_texts
    start, terminator = (
        (span[0] + 1, "(") if span and texts[span[0]] == "def" else (span.start, "=")
    )
    if terminator not in texts[start : span.stop]:
        return
    name = range(start, texts.index(terminator, start))
    words = [text for text in texts[name.start : name.stop] if text != "-"]
    keywords = snapshot.language.keywords
    if len(words) < 2 or re.fullmatch(_DECLARATION_WORD, words[0], re.IGNORECASE):
        return
    if not all(re.fullmatch(r"\w+", word) and word not in keywords for word in words):
        return
    joined = re.sub("_+", "_", "_".join(words))
    spellings = (joined, "".join(words))
    known = next((spelling for spelling in spellings if spelling in snapshot.token_counts), "")
    proposal = propose_joined_name(snapshot, name, known or joined, is_known=False)
    use_count = len(proposal.edits)
    are_words_unused = all(
        word.isdigit() or snapshot.token_counts[word] <= use_count for word in (words[0], words[-1])
    )
    is_misspelled_keyword = find_similar_names(words[0], keywords, min_similarity=_MIN_SIMILARITY)
    is_repeated = use_count > 1 and len(words) == len(name)
    if known or is_repeated or (are_words_unused and not is_misspelled_keyword):
        proposal.flags = DECISIVE
        yield proposal


@register_rule(
    "split-name",
    languages=[PYTHON],
    priority=621,
    fixtures=[Fixture("num1 = 3\nf(num 1)", "num1 = 3\nf(num1)")],
)
def fix_split_variables(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Join each undefined name with the next word, if together they name a variable."""
    texts, edits = snapshot.token_texts, []
    for index in get_nearby_indices(snapshot, error)[:-1]:
        spellings = (separator.join(texts[index : index + 2]) for separator in ("", "_"))
        if snapshot.symbols[index] == UNDECLARED_SYMBOL and (
            name := next(filter(snapshot.declarations.__contains__, spellings), "")
        ):
            edits.append(replace_span(snapshot, index, index + 2, name))
    yield Proposal(edits, "split-name", variant="True False", flags=DECISIVE)


@register_rule(
    *("keyword-as-name", "digit-first"),
    languages=[PYTHON],
    priority=630,
    fixtures=[
        Fixture("class = 1\nf(class)", "class_ = 1\nf(class_)"),
        Fixture("2nd = 1", "nd2 = 1"),
        Fixture("2d_list = 1", "list_2d = 1"),
    ],
)
def rename_invalid_names(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, tokens = snapshot.token_texts, snapshot.tokens
    keywords = snapshot.language.keywords - {"True", "False", "None"}
    for index in get_nearby_indices(snapshot, error):
        token, suffix = tokens[index : index + 2]
        if token.text in keywords and _is_used_as_name(texts, index):
            uses = [
                i
                for i, text in enumerate(texts)
                if text == token.text and _is_used_as_name(texts, i)
            ]
            edits = [create_insertion(tokens[use].end, "_") for use in uses]
            title = Title("rename", old=token.text, new=f"{token.text}_")
            variant, features = str(suffix.text == "="), {"places": len(uses) > 1}
            yield Proposal(edits, "keyword-as-name", title, variant, INVENTED, features)
        elif token.kind == NUMBER and suffix.kind == NAME and token.end == suffix.start:
            first_word, separator, rest = (token.text + suffix.text).partition("_")
            name = f"{rest}_{first_word}" if separator else suffix.text + token.text
            if name.isidentifier():
                spans = find_occurrences(snapshot, range(index, index + 2))
                edits = [replace_span(snapshot, span.start, span.stop, name) for span in spans]
                title = Title("rename", old=token.text + suffix.text, new=name)
                is_target = texts[index - 1] in LINE_BREAKS and texts[index + 2] == "="
                # `2x = 10` is an equation, and `2nota = 10` names a variable.
                is_name = is_target and len(suffix.text) > 1 and name not in snapshot.token_counts
                flags = DECISIVE | INVENTED if is_name else INVENTED
                yield Proposal(edits, "digit-first", title, str(texts[index + 2] == "="), flags)


def _is_used_as_name(texts: list[str], index: int) -> bool:
    before, after = texts[index - 1], texts[index + 1]
    if after in ("(", *LINE_BREAKS):
        return before in ("def", ".", "=")
    return before in _BEFORE_NAME and after in _AFTER_NAME
