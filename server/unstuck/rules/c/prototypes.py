"""Prototypes that are missing, or do not match the function's definition."""

from collections.abc import Iterator

from unstuck.diagnostics.clang import PARSE_ERROR_CODES
from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import UNLINKED, CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.diagnostics import get_subject
from unstuck.rules.c.signatures import find_signatures
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.proposal import CERTAIN, DECISIVE, NO_FLAGS, NON_LOCAL, Proposal
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.text.edits import compute_edit, create_insertion


@register_rule(
    "missing-prototype",
    languages=[C],
    priority=430,
    fixtures=[
        Fixture("void f() { g(); }\nvoid g() {}\n", "void g();\n\nvoid f() { g(); }\nvoid g() {}\n")
    ],
)
def fix_missing_prototype(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code in (Code.UNDECLARED_FUNCTION, Code.CONFLICTING_TYPES):
        yield from _declare_function(snapshot, error, get_subject(error))
    elif error.severity == "error" and error.code not in PARSE_ERROR_CODES:
        # The `int` that is assumed for the result may be invalid here, as in `f()[0]`.
        for index in get_nearby_indices(snapshot, error):
            if snapshot.token_texts[index + 1] == "(":
                yield from _declare_function(snapshot, error, snapshot.token_texts[index])


def _declare_function(
    snapshot: Snapshot, error: CompilerDiagnostic, name: str
) -> Iterator[Proposal]:
    signatures = find_signatures(snapshot, name)
    if not signatures or (first_use := snapshot.token_texts.index(name)) >= signatures[0].start:
        return
    function_offsets = [
        declaration.start
        for declarations in snapshot.declarations.values()
        for declaration in declarations
        if declaration.symbol == "FUNCTION" and declaration.scope_start == 0
        if declaration.start < snapshot.tokens[first_use].start
    ]
    if function_offsets:
        line_start = snapshot.lines.starts[snapshot.lines.get_line_index(max(function_offsets))]
        prototype = snapshot.get_source_text(signatures[0].start, signatures[0].stop)
        edits = [create_insertion(line_start, f"{prototype};\n\n")]
        # In C the call is usually a warning. Where it is an error, the ranker has not seen it.
        is_only_cause = error.code is not Code.UNDECLARED_FUNCTION and len(signatures) == 1
        flags = NON_LOCAL | (DECISIVE if error.category == UNLINKED or is_only_cause else CERTAIN)
        yield Proposal(edits, "missing-prototype", Title("declare-function", name=name), "", flags)


@register_rule(
    "differing-prototype",
    languages=[C],
    priority=440,
    fixtures=[Fixture("int f();\nvoid f() {}\n", "void f();\nvoid f() {}\n")],
)
def fix_mismatched_prototype(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    is_mismatch = error.code in (
        Code.CONFLICTING_TYPES,
        Code.TOO_FEW_ARGUMENTS,
        Code.TOO_MANY_ARGUMENTS,
    )
    if not is_mismatch or error.related_offset is None:
        return
    texts = snapshot.token_texts
    signatures = find_signatures(snapshot, texts[snapshot.get_token_index(error.related_offset)])
    if len(signatures) < 2 or texts[signatures[0].stop] != ";":
        return
    first, second = signatures[:2]
    # The body was written for the definition's types, unless it lacks a return type or parameters.
    is_definition_right = (
        error.code is Code.CONFLICTING_TYPES
        and texts[second.stop] != ";"
        and texts[second.start + 1] != "("
        and (texts[second.stop - 2] != "(" or texts[first.stop - 2] in ("(", "void"))
    )
    for variant, old, new in (("prototype", first, second), ("definition", second, first)):
        flags = DECISIVE if is_definition_right and old is first else NO_FLAGS
        if (return_type := texts[new.start]) != texts[old.start]:
            edit = replace_token(snapshot, old.start, return_type)
            title = Title(f"{variant}-returns", type=return_type)
            yield Proposal([edit], "differing-prototype", title, variant, flags)
        old_code, new_code = (
            snapshot.get_source_text(span.start, span.stop) for span in (old, new)
        )
        edit = compute_edit(old_code, new_code, snapshot.tokens[old.start].start)
        title = Title(f"change-{variant}", code=" ".join(new_code.split()))
        yield Proposal([edit], "differing-prototype", title, variant, flags)
