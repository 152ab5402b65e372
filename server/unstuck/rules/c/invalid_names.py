"""An invalid declared name: two words, a leading digit, a keyword or a literal."""

from collections.abc import Iterator

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.cpp.symbols import KEYWORDS as CPP_KEYWORDS
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.token_ranges import TYPE_KEYWORDS
from unstuck.rules.common.names import propose_joined_name
from unstuck.rules.common.tokens import find_occurrences, get_nearby_indices, replace_span
from unstuck.rules.proposal import DECISIVE, INVENTED, LOSSLESS, Proposal
from unstuck.rules.registry import CPP, C, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_tokens
from unstuck.syntax.tokens import CHARACTER, LINE_BREAKS, NAME, NUMBER
from unstuck.text.edits import Edit

_DECLARATOR_ENDS = ("=", ";", ",", "[", "(", ")")


@register_rule(
    "split-name",
    "digit-starts-name",
    "keyword-as-name",
    languages=[C],
    priority=275,
    fixtures=[
        create_c_fixture(f"int {old} = 1; return {old};", f"int {new} = 1; return {new};")
        for old, new in (
            ("my age", "my_age"),
            ("my-age", "my_age"),
            ("2nd", "_2nd"),
            ("default", "default_value"),
            ("double", "double_value"),
        )
    ],
)
def fix_invalid_name(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Rename only a name that is used again, since `int a b;` lacks a comma instead."""
    tokens, texts, keywords = snapshot.tokens, snapshot.token_texts, snapshot.language.keywords
    if snapshot.language.name == CPP:
        keywords = keywords.union(CPP_KEYWORDS)
    row, error_index = get_nearby_indices(snapshot, error), snapshot.get_token_index(error.start)
    is_declaration = bool(row) and texts[row.start] in TYPE_KEYWORDS
    prefixes = (*TYPE_KEYWORDS, ",") if is_declaration else TYPE_KEYWORDS
    starts = (i for i in reversed(row) if i <= error_index and texts[i - 1] in prefixes)
    if (start := next(starts, None)) is None:
        return
    stop = start
    while tokens[stop].kind in (NAME, NUMBER) or texts[stop] == "-":
        stop += 1
    words = [text for text in texts[start:stop] if text != "-"]
    if not words or error_index > stop or texts[stop] not in _DECLARATOR_ENDS:
        return
    span = range(start, stop)
    occurrences = find_occurrences(snapshot, span)
    if len(words) == 1 and words[0] in keywords:
        occurrences = [s for s in occurrences if s == span or _is_operand(snapshot, s.start)]
        rule_id, name = "keyword-as-name", f"{words[0]}_value"
    elif len(words) == 1 or not keywords.isdisjoint(words):
        return
    elif "-" in texts[start:stop] and (words[-1].isdigit() or words[-1] in snapshot.declarations):
        return  # `n-1` is a subtraction.
    elif tokens[start].kind == NUMBER and tokens[start].end == tokens[start + 1].start:
        rule_id, name = "digit-starts-name", f"_{''.join(words)}"
    else:
        rule_id, name = "split-name", "_".join(words)
    if len(occurrences) < 2 or name in snapshot.token_counts:
        return
    if rule_id == "split-name":
        proposal = propose_joined_name(snapshot, span, name, is_known=False)
        proposal.flags = DECISIVE | LOSSLESS
        yield proposal
    else:
        edits = [replace_span(snapshot, s.start, s.stop, name) for s in occurrences]
        title = Title("rename", old=snapshot.get_source_text(start, stop), new=name)
        yield Proposal(edits, rule_id, title, flags=DECISIVE | INVENTED)


@register_rule(
    "quoted-name",
    languages=[C],
    priority=276,
    fixtures=[create_c_fixture("char 'X', 'Y'; a = X;", "char X = 'X', Y = 'Y'; a = X;")],
)
def fix_quoted_name(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A declaration lists letters in quotes. Name each variable after its letter."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    edits: list[Edit] = []
    while snapshot.tokens[index].kind == CHARACTER and texts[index - 1] == (
        "," if edits else "char"
    ):
        letter = texts[index].strip("'")
        if not letter.isidentifier() or texts[index + 1] not in (",", ";"):
            return
        edits.append(replace_tokens(snapshot, index, index, [letter, "="]))
        index += 1 + (texts[index + 1] == ",")
    yield Proposal(edits, "quoted-name", Title("name-characters"), flags=DECISIVE | INVENTED)


def _is_operand(snapshot: Snapshot, index: int) -> bool:
    """Whether the keyword at `index` stands where only a variable can."""
    previous, _, following = snapshot.token_texts[index - 1 : index + 2]
    if previous in (*LINE_BREAKS, *";{}):", "else"):
        return following in ("=", "+=", "-=", "*=", "/=", "++", "--", "[")
    is_type = (
        previous == "(" and snapshot.token_texts[index] in TYPE_KEYWORDS and following in (")", "*")
    )
    is_declaration = snapshot.tokens[index + 1].kind == NAME or previous in TYPE_KEYWORDS
    return not (is_type or is_declaration or following == "(")
