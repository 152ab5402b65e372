"""A `for` header with a missing part or a wrong separator."""

from collections.abc import Iterator
from itertools import pairwise

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.token_ranges import (
    find_block,
    find_body,
    find_expression_end,
    is_block_start,
    skip_token,
)
from unstuck.rules.c.usage import UPDATE_OPERATORS, is_modified
from unstuck.rules.common.tokens import COMPARISONS, get_nearby_indices
from unstuck.rules.proposal import (
    AMBIGUOUS,
    CERTAIN,
    DECISIVE,
    INVENTED,
    NO_FLAGS,
    Proposal,
)
from unstuck.rules.registry import C, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket, split_bracket_items
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token, replace_tokens
from unstuck.syntax.tokens import INDENT
from unstuck.text.edits import create_insertion


@register_rule(
    "loop-without-for",
    "for-commas",
    "for-as-while",
    "extra-quotes",
    languages=[C],
    priority=550,
    fixtures=[
        create_c_fixture("for (a = 0, a < b, a++) {}", "for (a = 0; a < b; a++) {}"),
        create_c_fixture("for (a < b) a++;", "while (a < b) a++;"),
    ],
)
def fix_for_header(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts = snapshot.token_texts
    for index in get_nearby_indices(snapshot, error):
        if texts[index + 1] != "(" or index + 1 not in snapshot.matching_brackets:
            continue
        header = texts[index + 2 : snapshot.matching_brackets[index + 1]]
        if texts[index] in ("if", "while") and header.count(";") == 2:
            yield Proposal(
                [replace_token(snapshot, index, "for")], "loop-without-for", flags=CERTAIN
            )
        if texts[index] != "for":
            continue
        items = split_bracket_items(snapshot, index + 1)
        commas = [item.stop for item in items[:-1]]
        if len(commas) >= 2 and ";" not in header[:-1]:
            # With two counters, the other commas are operators.
            conditions = (s for s in items[-2:0:-1] if COMPARISONS & {*texts[s.start : s.stop]})
            if not (condition := next(conditions, items[1] if len(items) == 3 else None)):
                continue
            edits = [replace_token(snapshot, i, ";") for i in (condition.start - 1, condition.stop)]
            end = skip_token(snapshot, index + 1)
            title, flags = Title("for-semicolons"), CERTAIN
            if header[-1] == ";":
                edits.append(replace_tokens(snapshot, end - 2, end - 1))
                flags = DECISIVE if len(commas) == 2 else flags
            if texts[end] == ";":  # The loop would have an empty body.
                flags = DECISIVE | AMBIGUOUS
                if is_block_start(snapshot, end + 1) or texts[end + 1] == INDENT:
                    edits.append(replace_tokens(snapshot, end, end + 1))
                    title, flags = Title("for-semicolons-only"), DECISIVE
            yield Proposal(edits, "for-commas", title, flags=flags)
        elif not commas and {";", "="}.isdisjoint(header) and COMPARISONS & set(header):
            yield Proposal([replace_token(snapshot, index, "while")], "for-as-while")
        elif len(header) == 1 and header[0].startswith('"'):
            edits = [replace_token(snapshot, index + 2, header[0][1:-1])]
            yield Proposal(edits, "extra-quotes", Title("remove-quotes"))


@register_rule(
    "missing-update",
    "wrong-operator",
    languages=[C],
    priority=555,
    fixtures=[
        create_c_fixture("for (a = 0; a < b, a++) {}", "for (a = 0; a < b; a++) {}"),
        create_c_fixture("for (a = 0; a < b) {}", "for (a = 0; a < b; a++) {}"),
        create_c_fixture("for (a = b; a >= 0) { a--; }", "for (a = b; a >= 0;) { a--; }"),
    ],
)
def fix_missing_update(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Count towards the bound of the condition, unless the body changes the counter."""
    texts, closer = snapshot.token_texts, snapshot.get_token_index(error.start)
    opener = snapshot.matching_brackets.get(closer, closer)
    if error.get_slot("context") != "for" or texts[opener:closer].count(";") != 1:
        return
    condition = texts.index(";", opener) + 1
    # In `for (i = 0; i < n); i++)`, a `)` is extra instead.
    if texts[closer + 1] == ";" or COMPARISONS.isdisjoint(texts[condition:closer]):
        return
    if (comma := find_expression_end(snapshot, condition, (",",))) < closer:
        # In `for (i = 0; i < n, i++)`, the update is there but follows a comma.
        if not {"=", *UPDATE_OPERATORS}.isdisjoint(texts[comma:closer]):
            yield Proposal([replace_token(snapshot, comma, ";")], "wrong-operator", flags=DECISIVE)
        return
    if not {"=", *UPDATE_OPERATORS}.isdisjoint(texts[condition:closer]):
        return
    counter, comparison = texts[condition : condition + 2]
    body = find_body(snapshot, closer + 1)
    if comparison in ("<", "<=", ">", ">=") and (counter, "=") in pairwise(texts[opener:condition]):
        is_updated = any(is_modified(snapshot, i) for i in body if texts[i] == counter)
        update = [] if is_updated else [counter, "++" if "<" in comparison else "--"]
        edit = replace_tokens(snapshot, closer, closer, [";", *update])
        yield Proposal(
            [edit], "missing-update", flags=DECISIVE | (INVENTED if update else NO_FLAGS)
        )


@register_rule(
    "missing-counter",
    "missing-start",
    "missing-loop-condition",
    languages=[C],
    priority=553,
    fixtures=[
        create_c_fixture("for (= 0; a < b; a++) {}", "for (a= 0; a < b; a++) {}"),
        create_c_fixture("for (a = ; a < b; a++) {}", "for (a = 0; a < b; a++) {}"),
        create_c_fixture("for (a = 0; a++) { break; }", "for (a = 0; ; a++) { break; }"),
    ],
)
def fix_incomplete_for(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Start a rising counter at 0. Leave the condition empty if the body can end the loop."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    opener = find_enclosing_bracket(snapshot, index)
    if not opener or texts[opener - 1] != "for":
        return
    match texts[index - 3 : index + 4]:
        case [_, "for", "(", "=", _, ";", counter] if counter.isidentifier():
            yield Proposal(
                [create_insertion(error.start, counter)], "missing-counter", flags=DECISIVE
            )
        case [_, counter, "=", ";", operand, "<" | "<=", _] if operand == counter:
            edit = create_insertion(error.start, "0")
            yield Proposal([edit], "missing-start", flags=DECISIVE | INVENTED)
        case [";", _, "++" | "--", ")", *_] if COMPARISONS.isdisjoint(texts[opener:index]):
            if any(texts[i] in ("break", "return") for i in find_block(snapshot, index + 1)):
                edit = create_insertion(snapshot.tokens[index - 3].end, " ;")
                yield Proposal([edit], "missing-loop-condition", flags=DECISIVE | AMBIGUOUS)
