"""Comprehensions and conditional expressions in which a part is missing or misplaced."""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.proposal import CERTAIN, Proposal
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_tokens
from unstuck.text.edits import Edit, create_insertion

_MAX_COMPREHENSION_TOKENS = 100
_TOKENS_BEFORE_FOR, _TOKENS_AFTER_FOR = 12, 25
"""The window in which an undeclared name may be the missing loop variable."""
_MAX_UNDECLARED_NAMES, _MAX_LOOP_VARIABLE_LENGTH = 2, 2


@register_rule(
    *("missing-keyword", "missing-value", "misplaced-filter"),
    languages=[PYTHON],
    priority=740,
    fixtures=[
        Fixture("[x for f(a)]", "[x for x in f(a)]"),
        Fixture("[for x in a]", "[x for x in a]"),
        Fixture("[x if x for x in a]", "[x for x in a if x]"),
        Fixture("[x for x in a if x else 0]", "[x if x else 0 for x in a]"),
    ],
)
def fix_comprehension(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, tokens = snapshot.token_texts, snapshot.tokens
    for opener in get_nearby_indices(snapshot, error):
        if (closer := snapshot.matching_brackets.get(opener, opener)) <= opener:
            continue
        first_index = {
            texts[index]: index
            for index in reversed(
                range(opener + 1, min(closer, opener + _MAX_COMPREHENSION_TOKENS))
            )
            if texts[index] in ("for", "if", "else")
            and find_enclosing_bracket(snapshot, index) == opener
        }
        for_index, if_index, else_index = (first_index.get(k, 0) for k in ("for", "if", "else"))
        end = tokens[closer - 1].end
        if texts[opener + 2 : opener + 3] == ["in"] and not for_index:
            edit = replace_tokens(snapshot, opener + 2, opener + 2, ["for", texts[opener + 1]])
            yield Proposal([edit], "missing-keyword")
        elif texts[opener + 1] == "for" and opener + 3 < closer:
            edit = replace_tokens(snapshot, opener + 1, opener + 1, [texts[opener + 2]])
            yield Proposal([edit], "missing-value")
        elif for_index and "in" not in texts[for_index:closer]:
            names = (
                i for i in range(opener, for_index) if snapshot.symbols[i] == UNDECLARED_SYMBOL
            )
            for name in sorted({texts[i] for i in names} - {*texts[for_index:closer]}):
                if len(name) <= _MAX_LOOP_VARIABLE_LENGTH:
                    edit = replace_tokens(snapshot, for_index + 1, for_index + 1, [name, "in"])
                    yield Proposal([edit], "missing-value", variant="target")
        elif 0 < if_index < for_index and not else_index:
            code = snapshot.get_source_text(if_index, for_index).strip()
            removal = Edit(tokens[if_index].start, tokens[for_index].start, "")
            edits, title = (
                [removal, create_insertion(end, f" {code}")],
                Title("move-after-loop", code=code),
            )
            yield Proposal(edits, "misplaced-filter", title, flags=CERTAIN)
        elif 0 < for_index < if_index < else_index:
            code = snapshot.get_source_text(if_index, closer).strip()
            removal = Edit(tokens[if_index - 1].end, end, "")
            edits = [create_insertion(tokens[for_index].start, f"{code} "), removal]
            yield Proposal(
                edits, "misplaced-filter", Title("move-before-loop", code=code), flags=CERTAIN
            )


@register_rule(
    "missing-value",
    languages=[PYTHON],
    priority=742,
    fixtures=[Fixture("[x for in items]", "[x for x in items]")],
)
def fix_missing_loop_variable(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, span = snapshot.token_texts, get_nearby_indices(snapshot, error)
    for index in (index for index in span if texts[index] == "for" and texts[index + 1] == "in"):
        start = max(span.start, index - _TOKENS_BEFORE_FOR)
        window = range(start, min(index + _TOKENS_AFTER_FOR, len(texts)))
        names = [
            texts[i] for i in window if snapshot.symbols[i] == UNDECLARED_SYMBOL and i != index + 2
        ]
        stop = index + 1 + (texts[index + 2] == "in")  # In `for in in`, the first `in` is the typo.
        for name in dict.fromkeys([*sorted(names, key=len)[:_MAX_UNDECLARED_NAMES], "i"]):
            edit = replace_tokens(snapshot, index + 1, stop, [name])
            features = {
                "uses": min(names.count(name), 6) / 6,
                "meant length": min(len(name), 8) / 8,
            }
            yield Proposal([edit], "missing-value", variant="target", features=features)


@register_rule(
    "missing-else",
    languages=[PYTHON],
    priority=744,
    fixtures=[Fixture("x = 1 if ok", "x = 1 if ok else None")],
)
def fix_missing_else(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code == DiagnosticCode.MISSING_ELSE:
        index = snapshot.get_token_index(error.end)
        yield Proposal([replace_tokens(snapshot, index, index, ["else", "None"])], "missing-else")
