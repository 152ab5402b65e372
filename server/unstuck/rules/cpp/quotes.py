"""Missing quotes in output statements, and the wrong quotes for a `string` or a `char`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, Proposal
from unstuck.rules.registry import CPP, register_rule
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import CHARACTER, NAME, STRING
from unstuck.text.edits import Edit, create_insertion

_COMPLETE_OPERANDS = r'(?:std::)?cout\s*(?:<<\s*(?:"(?:\\.|[^"\\<])*"|[^"<]+?)\s*)*?<<\s*'
_OPERAND_END = r"(?=\s*<<|;\s*(?://.*)?$)"
_UNCLOSED_STRING = re.compile(rf'{_COMPLETE_OPERANDS}"(?:\\.|[^"\\])*?{_OPERAND_END}')
_UNOPENED_STRING = re.compile(rf'{_COMPLETE_OPERANDS}([^"<\s][^"<]*)"{_OPERAND_END}')
_ANSWERS = ("yes", "no", "impossible", "hello")
_MAX_LINE_LENGTH = 300
_LITERAL_SEARCH_TOKENS = 3


@register_rule(
    "missing-quotes",
    "unclosed-quote",
    languages=[CPP],
    priority=60,
    fixtures=[
        create_cpp_fixture('cout << "Sum << a;', 'cout << "Sum" << a;'),
        create_cpp_fixture("cout << YES;", 'cout << "YES";'),
        create_cpp_fixture("cout << a << ' << b;", "cout << a << ' ' << b;"),
        create_cpp_fixture("cout << Good day;", 'cout << "Good day";'),
    ],
)
def fix_output_quotes(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The `<<` operators on either side show where a string should start and end."""
    texts, span = snapshot.token_texts, get_nearby_indices(snapshot, error)
    for index in span:
        if texts[index - 1 : index + 2] == ["<<", "'", "<<"]:  # A separator has lost its space.
            edits = [create_insertion(snapshot.tokens[index].end, " '")]
            yield Proposal(edits, "unclosed-quote", flags=DECISIVE | AMBIGUOUS)
    if '"' in texts[span.start : span.stop]:
        for index in span:
            if texts[index] in ("cout", "std::cout"):
                yield from _propose_missing_quote(snapshot, snapshot.tokens[index].start)
        return
    for operator, stop in pairwise(index for index in span if texts[index] in ("<<", ";")):
        words = snapshot.tokens[operator + 1 : stop]
        is_prose = all(word.kind == NAME or word.text in ",:.!?" for word in words)
        has_space = any(left.end < right.start for left, right in pairwise(words))
        is_undeclared = snapshot.symbols[operator + 1 : stop].count(UNDECLARED_SYMBOL) > 1
        is_answer = len(words) == 1 and words[0].text.lower() in _ANSWERS
        is_answer &= snapshot.symbols[operator + 1] == UNDECLARED_SYMBOL
        if texts[operator] == "<<" and (is_answer or (is_prose and has_space and is_undeclared)):
            edits = [create_insertion(words[0].start, '"'), create_insertion(words[-1].end, '"')]
            yield Proposal(edits, "missing-quotes", Title("quote-text"), "sentence", DECISIVE)


def _propose_missing_quote(snapshot: Snapshot, start: int) -> Iterator[Proposal]:
    """Match the text of the statement at `start`, because an odd quote invalidates its tokens."""
    line = snapshot.text[start : snapshot.lines.ends[snapshot.lines.get_line_index(start)]]
    if len(line) > _MAX_LINE_LENGTH:
        return
    if match := _UNCLOSED_STRING.match(line):
        # Of two spaces before `<<`, the first belongs to the string.
        end = start + match.end() + line.startswith("  <<", match.end())
        yield Proposal([create_insertion(end, '"')], "unclosed-quote", flags=DECISIVE)
    if match := _UNOPENED_STRING.match(line):
        edits = [create_insertion(start + match.start(1), '"')]
        yield Proposal(edits, "missing-quotes", "", "open", DECISIVE)


@register_rule(
    "wrong-quotes",
    languages=[CPP],
    priority=70,
    fixtures=[
        create_cpp_fixture('char grade = "A";', "char grade = 'A';"),
        create_cpp_fixture('a = "A" == b;', "a = 'A' == b;"),
    ],
)
def fix_quote_kind(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.get_slot("string_type") or error.category == "-Wmultichar":
        wrong_kind, quote, title = CHARACTER, '"', Title("double-quotes")
    elif error.get_slot("target_type") == "char" or error.code is Code.POINTER_INTEGER_COMPARISON:
        wrong_kind, quote, title = STRING, "'", Title("single-quotes")
    else:
        return
    index = snapshot.get_token_index(error.start)
    for kind, text, start, end in [
        *snapshot.tokens[index : index + _LITERAL_SEARCH_TOKENS],
        snapshot.tokens[index - 1],
    ]:
        content = text[1:-1]
        is_convertible = kind == CHARACTER or len(content.removeprefix("\\")) == 1
        if kind == wrong_kind and is_convertible and quote not in content:
            edits = [Edit(start, end, quote + content + quote)]
            yield Proposal(edits, "wrong-quotes", title, flags=DECISIVE)
