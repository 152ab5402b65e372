"""Comments that are not closed, or that have a wrong marker or none."""

from collections.abc import Iterator
from itertools import pairwise

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.proposal import CERTAIN, DECISIVE, LOSSLESS, Proposal
from unstuck.rules.registry import C, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import LINE_BREAKS, PUNCTUATION, STRING, Token
from unstuck.text.edits import Edit, create_insertion

_MIN_COMMENT_WORDS, _MIN_UNMARKED_COMMENT_WORDS = 2, 3


@register_rule(
    "unclosed-comment",
    "wrong-comment",
    "missing-comment",
    languages=[C],
    priority=600,
    fixtures=[
        create_c_fixture("/* the sum", "/* the sum */"),
        create_c_fixture("a++; count the items", "a++; // count the items"),
        create_c_fixture("# the sum", "// the sum"),
    ],
)
def fix_malformed_comment(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, tokens, span = snapshot.token_texts, snapshot.tokens, get_nearby_indices(snapshot, error)
    if error.code is Code.UNTERMINATED_COMMENT and span:
        terminator = "/" if texts[span[-1]] == "*" and len(span) > 2 else " */"
        edit = create_insertion(tokens[span[-1]].end, terminator)
        yield Proposal([edit], "unclosed-comment", Title("close-comment"), flags=LOSSLESS)
    # Only prose becomes a comment: commenting out code would lose the user's work.
    for index in span:
        if texts[index] not in ("\\", "/", "#") or texts[index - 1] not in (*LINE_BREAKS, *";{})"):
            continue
        first_word = index + 1 + (texts[index + 1] == texts[index])
        is_directive = texts[index] == "#" and texts[first_word] in ("include", "define")
        # One word after `# ` is Python's comment; a misspelled directive has its own rule.
        is_spaced = texts[index] == "#" and tokens[index].end < tokens[first_word].start
        min_word_count = 1 if is_spaced else _MIN_COMMENT_WORDS
        if (
            not is_directive
            and _count_prose_words(tokens[first_word : span.stop]) >= min_word_count
        ):
            edit = Edit(tokens[index].start, tokens[first_word - 1].end, "//")
            yield Proposal(
                [edit], "wrong-comment", Title("start-comment"), flags=CERTAIN | LOSSLESS
            )
    first = max((index + 1 for index in span if texts[index] == ";"), default=span.start)
    if (
        _count_prose_words(tokens[first : span.stop]) >= _MIN_UNMARKED_COMMENT_WORDS
        and texts[first] not in snapshot.language.keywords
        and texts[first] not in snapshot.declarations
    ):
        edit = create_insertion(tokens[first].start, "// ")
        title = Title("make-comment", code=snapshot.get_source_text(first, span.stop))
        # Words after a statement are rarely anything else.
        flags = LOSSLESS | (DECISIVE if first > span.start else CERTAIN)
        yield Proposal([edit], "missing-comment", title, flags=flags)


def _count_prose_words(tokens: list[Token]) -> int:
    """Return the number of words in `tokens`, or 0 if they look like code."""
    has_code = any(
        token.kind == STRING or (token.kind == PUNCTUATION and token.text not in ",.'-!?")
        for token in tokens
    )
    if has_code or not tokens or not tokens[0].text.isalpha():
        return 0
    return 1 + sum(left.end < right.start for left, right in pairwise(tokens))
