"""Text that was pasted or typed into the file by accident."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.c.token_ranges import skip_line_break, skip_token
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, NON_LOCAL, Proposal
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_tokens
from unstuck.syntax.tokens import LINE_BREAKS, NUMBER
from unstuck.text.edits import Edit

_PROGRAM = "#include <map>\nint main() {}\n"


@register_rule(
    "text-before-include",
    "stray-numbers",
    languages=[CPP],
    priority=15,
    fixtures=[
        Fixture(".#include <map>\n", "#include <map>\n"),
        Fixture("Copy\n#include <map>\n", "#include <map>\n"),
        create_cpp_fixture("a++; 3 14\n    b++;", "a++;\n    b++;"),
        Fixture(f"{_PROGRAM}3\n1 4\n", _PROGRAM),
    ],
)
def fix_stray_text(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """One token where the cursor is when the file opens, or sample input between statements."""
    tokens, texts = snapshot.tokens, snapshot.token_texts
    directive = skip_line_break(snapshot, 2) if len(texts) > 4 else 0
    is_second = texts[directive : directive + 2] == ["#", "include"]
    if is_second and error.start < tokens[directive + 1].end:
        edits = [replace_tokens(snapshot, 1, 2)]
        yield Proposal(edits, "text-before-include", flags=DECISIVE)
    if error.code not in (Code.MISSING_SEMICOLON, Code.EXPECTED_UNQUALIFIED_ID):
        return
    first = stop = snapshot.get_token_index(error.start)
    while first > 1 and tokens[first - 1].kind in (NUMBER, *LINE_BREAKS):
        first -= 1
    while stop < len(tokens) and tokens[stop].kind in (NUMBER, *LINE_BREAKS):
        stop += 1
    opener = find_enclosing_bracket(snapshot, first)
    is_in_list = opener and (texts[opener] != "{" or "=" in texts[opener - 2 : opener])
    numbers = [token for token in tokens[first:stop] if token.kind == NUMBER]
    is_after_statement = texts[first - 1] in (";", "{", "}") and not is_in_list
    if numbers and is_after_statement and texts[stop - 1] in LINE_BREAKS:
        gap = snapshot.text[tokens[first - 1].end : numbers[0].start]
        edits = [Edit(numbers[0].start - len(gap) + len(gap.rstrip()), numbers[-1].end, "")]
        yield Proposal(edits, "stray-numbers", flags=DECISIVE | AMBIGUOUS)


@register_rule(
    "second-program",
    languages=[CPP],
    priority=5,
    fixtures=[
        Fixture(_PROGRAM * 2, _PROGRAM),
        Fixture(f"#include <set>\nint main() {{ return 1; }}{_PROGRAM}", _PROGRAM),
    ],
)
def fix_second_program(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A directive follows the first `main`, and a second `main` follows that."""
    if snapshot.token_counts["main"] != 2:
        return
    texts, text = snapshot.token_texts, snapshot.text
    header = texts.index("main")
    body = skip_line_break(snapshot, skip_token(snapshot, header + 1))
    boundary = skip_line_break(snapshot, skip_token(snapshot, body)) if texts[body] == "{" else 0
    offset = snapshot.tokens[boundary].start
    if texts[boundary] == "#" and "main" in texts[boundary:] and error.start >= offset:
        is_copy = text[:offset].split() == text[offset:].split()
        flags = DECISIVE | NON_LOCAL if is_copy else DECISIVE | NON_LOCAL | AMBIGUOUS
        for key, edit in (("second", Edit(offset, len(text), "")), ("first", Edit(0, offset, ""))):
            yield Proposal([edit], "second-program", Title(f"remove-{key}-program"), flags=flags)
