"""Reference parameters of C++ in a C program."""

from collections.abc import Iterator

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.c.signatures import find_arguments, find_parameters, find_signatures
from unstuck.rules.c.token_ranges import MEMBER_OPERATORS, find_block
from unstuck.rules.common.tokens import replace_span
from unstuck.rules.proposal import DECISIVE, Proposal
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket, split_bracket_items
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.text.edits import Edit, create_insertion


@register_rule(
    "reference-parameter",
    languages=[C],
    priority=465,
    fixtures=[
        Fixture(
            "void f(int &a) { a++; a = a * 2; }\nvoid g(int n) { f(n); }\n",
            "void f(int *a) { (*a)++; *a = *a * 2; }\nvoid g(int n) { f(&n); }\n",
        )
    ],
    applies_to_cpp=False,
)
def fix_reference_parameter(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Pass pointers, since without the `&` the function would change only its own copies."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    opener = find_enclosing_bracket(snapshot, index) if texts[index] == "&" else None
    signatures = find_signatures(snapshot, texts[opener - 1]) if opener else []
    if not opener or not any(index in signature for signature in signatures):
        return
    function, definition = texts[opener - 1], signatures[-1]
    edits: list[Edit] = []
    parameters = split_bracket_items(snapshot, snapshot.matching_brackets[definition[-1]])
    for position, parameter in enumerate(parameters):
        if texts[parameter.stop - 2] != "&":
            continue
        for other in find_parameters(snapshot, function, position):
            edits += (replace_token(snapshot, i, "*") for i in other if texts[i] == "&")
        arguments = [span.start for span in find_arguments(snapshot, function, position)]
        uses = {
            use
            for use in find_block(snapshot, definition.stop)
            if texts[use] == texts[parameter[-1]] and texts[use - 1] not in MEMBER_OPERATORS
        }
        edits += (_dereference(snapshot, use) for use in uses.difference(arguments))
        edits += (
            create_insertion(snapshot.tokens[start].start, "&")
            for start in arguments
            if start not in uses and texts[start] != "&"
        )
    title = Title("use-pointers", name=function)
    yield Proposal(sorted(edits), "reference-parameter", title, flags=DECISIVE)


def _dereference(snapshot: Snapshot, use: int) -> Edit:
    previous, name, following = snapshot.token_texts[use - 1 : use + 2]
    if following == ".":
        return replace_span(snapshot, use, use + 2, f"{name}->")
    needs_parentheses = following in ("++", "--", "[", "->") or previous == "/"
    return replace_token(snapshot, use, f"(*{name})" if needs_parentheses else f"*{name}")
