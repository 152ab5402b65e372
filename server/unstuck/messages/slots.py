"""Computes the slots: the strings that an entry's conditions and templates refer to by name."""

from collections.abc import Sequence

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.languages.c.lint.nodes import get_declared_name
from unstuck.messages import code_quotes
from unstuck.messages.text_changes import get_text_changes
from unstuck.rules.c.token_ranges import find_function_body
from unstuck.rules.c.usage import find_variables
from unstuck.rules.proposal import Proposal
from unstuck.syntax.brackets import find_enclosing_bracket
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import Hunk
from unstuck.syntax.tokens import LINE_BREAKS

_CHANGE_SEPARATOR = " … "


def get_diagnostic_slots(snapshot: Snapshot, diagnostic: CompilerDiagnostic) -> dict[str, str]:
    slots = _get_position_slots(snapshot, diagnostic.start, diagnostic.start)
    related = related_line = ""
    if (offset := diagnostic.related_offset) is not None:
        related = _get_token_text(snapshot, code_quotes.get_nearest_token_index(snapshot, offset))
        related_line = code_quotes.format_line_number(snapshot, offset)
    return {
        "reported": slots["token"],
        "said": diagnostic.message,
        "diagnostic": diagnostic.code,
        "template": diagnostic.template,
        "category": diagnostic.category,
        "severity": diagnostic.severity,
        "name": next(iter(diagnostic.quoted_texts), ""),
        "related": related,
        "related_line": related_line,
        "language": snapshot.language.name,
        **_get_scope_slots(snapshot, diagnostic),
        **slots,
        **dict(diagnostic.slots),
    }


def get_fix_slots(
    snapshot: Snapshot, proposal: Proposal, hunks: Sequence[Hunk], offset: int
) -> dict[str, str]:
    """Return a fix's slots. The position is that of its change at `offset`, or else its first."""
    changes = get_text_changes(snapshot, proposal.edits, hunks)
    replacements = dict.fromkeys((change.old, change.new) for change in changes)
    at_offset = (
        c for c in changes if c.start <= offset and snapshot.text[c.start : offset].strip() == ""
    )
    change = next(at_offset, changes[0])
    return {
        "rule": proposal.rule,
        "variant": proposal.variant,
        "old": _CHANGE_SEPARATOR.join(old for old, _ in replacements),
        "new": _CHANGE_SEPARATOR.join(new for _, new in replacements),
        **_get_position_slots(snapshot, change.start, change.end),
    }


def _get_scope_slots(snapshot: Snapshot, diagnostic: CompilerDiagnostic) -> dict[str, str]:
    """Say where the variable that `diagnostic` calls undeclared is declared, out of scope."""
    if diagnostic.code is not DiagnosticCode.UNDECLARED_IDENTIFIER:
        return {}
    body = find_function_body(snapshot, snapshot.get_token_index(diagnostic.start))
    slots = {}
    for variable in find_variables(snapshot, diagnostic.quoted_texts[0]):
        line = code_quotes.format_line_number(snapshot, variable.start)
        if snapshot.get_token_index(variable.start) in body:
            if variable.scope_end <= diagnostic.start:
                slots["earlier_line"] = line
            elif variable.start > diagnostic.start:
                slots.setdefault("later_line", line)
            continue
        for function in snapshot.tree.find_enclosing_nodes(variable.start, "function_definition"):
            if not function.start_byte <= diagnostic.start < function.end_byte:
                slots["other_function"] = get_declared_name(snapshot, function)
    return slots


def _get_token_text(snapshot: Snapshot, token_index: int) -> str:
    token = snapshot.tokens[max(token_index, 0)]
    return "" if token.kind in LINE_BREAKS else token.text


def _get_position_slots(snapshot: Snapshot, start: int, end: int) -> dict[str, str]:
    token_index = code_quotes.get_nearest_token_index(snapshot, start)
    row = code_quotes.get_row_at_offset(snapshot, start)
    left, right = code_quotes.get_adjacent_code(snapshot, start, end)
    inside = ""
    if (opener_index := find_enclosing_bracket(snapshot, token_index)) is not None:
        inside = _get_token_text(snapshot, opener_index - 1) + snapshot.token_texts[opener_index]
    return {
        "line": code_quotes.format_line_number(snapshot, start),
        "token": _get_token_text(snapshot, token_index),
        "previous": _get_token_text(snapshot, token_index - 1),
        "left": left.rstrip(),
        "right": right.lstrip(),
        "anchor": code_quotes.find_anchor_text(left, right),
        "last_operand": code_quotes.find_last_operand(left),
        "statement": code_quotes.get_statement_suffix(left),
        "code": code_quotes.get_row_code(snapshot, row),
        "above": code_quotes.get_row_code(snapshot, row - 1),
        "inside": inside,
    }
