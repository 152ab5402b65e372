"""Text that is not valid code and needs quotes."""

import builtins
import math
import re
from collections.abc import Iterator

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.common.tokens import get_nearby_indices, replace_span
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, NO_FLAGS, Proposal, ProposalFlag
from unstuck.rules.python.line_patterns import (
    LinePattern,
    find_line_matches,
    register_line_patterns,
)
from unstuck.rules.python.signatures import COMMON_KEYWORD_ARGUMENTS
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import create_insertion

_ITEM_END = r"\s*(?:[,)\]}]|$)"
_PATH_ADDRESS_OR_DATE = (
    r"(?:\w+://|[A-Za-z]:[\\/]|[.~]*/\w|\w+@\w+\.|\d+[.:]\d+[.:]\d)[^\s,()\"'\]}]*"
)
_WORDS = r"(?!(?:\w+ )*?(?:for|in|if|is|not|and|or|else|lambda)\b)[^\W\d]\w*(?: \w+)+[.!?]?"
_INVALID_ELLIPSIS = r"\.{4,}|\.\.(?!\.)|(?:\.+ ?)?etc\b ?\.*"
_UNSEPARATED_ELLIPSIS = r",[^,]*?[\w\"')\]]( *\.{3,}(?: ?etc\.?)?)(?= *(?:[,\]}]|$))"
_PROMPT = r"[^\W\d][\w ,/]*[:?=] *"
_SENTENCE = r"[^\W\d_]{2,}(?:[,.!?]? +[^\W_]+)*[.!?:]* *"
_SENTENCE_ARGUMENT = rf"\b(?:print|input) *\( *({_SENTENCE})(?:\.(?:upper|lower)\(\))?\)"
_FUNCTION_NAMES = frozenset([*dir(builtins), *dir(math)])
_HEX_COLOR = re.compile(r"[(,=] ?(#(?:[0-9a-fA-F]{3}){1,2})(?=[,)])")


def _create_pattern(regex: str, flags: ProposalFlag = NO_FLAGS) -> LinePattern:
    """Return a pattern that inserts a quote at each of the two empty groups in `regex`."""
    return LinePattern("missing-quotes", regex, ['"', '"'], Title("quote-text"), flags)


register_line_patterns(
    _create_pattern(rf"[(,=:\[]\s*(){_PATH_ADDRESS_OR_DATE}()"),
    _create_pattern(rf"(?:[(,:\[]|[^=]=)\s*(){_WORDS}(){_ITEM_END}"),
    _create_pattern(r"\w\(()[^\w\s()\[\]{}\"'\\]{1,2}()\)"),  # f(,)
    _create_pattern(rf"[(,=:\[]\s*()\d+[A-Za-z]\w{{2,}}(){_ITEM_END}"),  # f(10kgs)
    _create_pattern(r"[,\[]\s*()[-+*/?!$%&.]()\s*[,\]]"),  # [+, -]
    _create_pattern(r"()\{\w*:[^{}]*\}()\.format\("),
    LinePattern(
        "dots", rf"(?:^|[,(\[=:])\s*({_INVALID_ELLIPSIS})(?={_ITEM_END})", ["..."], flags=NO_FLAGS
    ),
    LinePattern("dots", _UNSEPARATED_ELLIPSIS, [", ..."], flags=DECISIVE | AMBIGUOUS),
    _create_pattern(rf"\binput *\( *(){_PROMPT}()\)", DECISIVE),
    _create_pattern(r"[=!]= *()[-+*/?!%^]() *(?=:|or |and )", DECISIVE),  # if op == +:
    _create_pattern(r"\bprint *\(.*[+,] *()(?:[!?.]+|%)() *\)\s*$", DECISIVE),
    LinePattern(
        "early-quote",
        r"""\b(?:print|input) *\(.*[^"](")[!?.]+()\)+\s*$""",
        ["", '"'],
        Title("move-quote"),
        DECISIVE | AMBIGUOUS,
    ),
    _create_pattern(r"\.split\(()[-,;:./|]()\)", DECISIVE),
    priority=640,
    fixtures=[Fixture("f(/tmp/a)", 'f("/tmp/a")'), Fixture("a.split(,)", 'a.split(",")')],
)
register_line_patterns(
    _create_pattern(r"(?<![\w.])()\d+(?:\.\d+){2,}\w*()"),
    priority=122,
    fixtures=[Fixture("version = 1.2.3", 'version = "1.2.3"')],
)


@register_rule(
    "missing-quotes",
    languages=[PYTHON],
    priority=642,
    fixtures=[
        Fixture("print(Hello, world!)", 'print("Hello, world!")'),
        Fixture("print(Good day to you.upper())", 'print("Good day to you".upper())'),
    ],
)
def quote_sentence(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Quote the whole argument of `print` or `input` if it is prose, with few variable names."""
    for match in find_line_matches(snapshot, error, _SENTENCE_ARGUMENT):
        words = re.findall(r"\w+", match[1])
        has_variable = any(
            word in snapshot.declarations
            for word in {*words, "".join(words), "_".join(words)} - {"a", "I"}
        )
        is_call = words[0] in _FUNCTION_NAMES
        is_prose = len(words) > 2 or words[0].istitle() or match[1].rstrip()[-1] in "!?:"
        if is_prose and not has_variable and not is_call:
            edits = [create_insertion(offset, '"') for offset in match.span(1)]
            yield Proposal(edits, "missing-quotes", Title("quote-text"), "sentence", DECISIVE)


@register_rule(
    "early-quote",
    languages=[PYTHON],
    priority=645,
    fixtures=[Fixture("x = ['a', ''b]", "x = ['a', 'b']"), Fixture('f(hi"")', 'f("hi")')],
)
def move_word_into_quotes(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """An editor inserts both quotes at once, so a word is easily typed next to the pair."""
    texts, edits = snapshot.token_texts, []
    for index in get_nearby_indices(snapshot, error)[:-1]:
        for word, string in ((index, index + 1), (index + 1, index)):
            is_item = texts[index - 1] in (*"([,=", "==") and texts[index + 2] not in (*"([.",)
            is_keyword = texts[word] in COMMON_KEYWORD_ARGUMENTS
            is_unknown = snapshot.symbols[word] == UNDECLARED_SYMBOL and not is_keyword
            if texts[string] in ('""', "''") and is_unknown and is_item:
                code = texts[word].join(texts[string])
                edits.append(replace_span(snapshot, index, index + 2, code))
    yield Proposal(edits, "early-quote", Title("word-into-quotes"), flags=DECISIVE)


@register_rule(
    "bare-colour", languages=[PYTHON], priority=670, fixtures=[Fixture("f(#f00)", 'f("#f00")')]
)
def fix_unquoted_color(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The `#` starts a comment, so the color follows the last token of the row."""
    span = get_nearby_indices(snapshot, error)
    if span and (match := _HEX_COLOR.match(snapshot.text, snapshot.tokens[span[-1]].start)):
        edits = [create_insertion(offset, '"') for offset in match.span(1)]
        yield Proposal(edits, "bare-colour", Title("quote-text"), flags=DECISIVE)
