"""Strings and values that are adjacent, without an operator or a comma between them."""

import re
from collections.abc import Iterator

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.common.tokens import find_operand_start, get_nearby_indices, replace_space_before
from unstuck.rules.proposal import DECISIVE, Proposal
from unstuck.rules.python.plausibility import create_anomaly_counter
from unstuck.rules.python.signatures import ANY_VALUE, FUNCTION_SIGNATURES, Types
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_tokens
from unstuck.syntax.tokens import NAME, STRING

_FORMAT_SPECIFIER = re.compile(r"%[\d.]*[sdif]\b")
_MAX_GAPS = 12


@register_rule(
    "unjoined-parts",
    languages=[PYTHON],
    priority=650,
    fixtures=[
        Fixture('print("Hi " name "!")', 'print("Hi " + name + "!")'),
        Fixture('print("{}"format(1))', 'print("{}".format(1))'),
    ],
)
def fix_missing_concatenation(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, span = snapshot.token_texts, get_nearby_indices(snapshot, error)
    gaps = _find_gaps(snapshot, span)
    if not 0 < len(gaps) <= _MAX_GAPS:
        return
    for gap in gaps:
        if texts[gap : gap + 2] == ["format", "("] and "{" in texts[gap - 1]:
            edit = replace_space_before(snapshot, gap, ".")
            yield Proposal([edit], "unjoined-parts", variant="format", flags=DECISIVE)
    has_stray_quote = {"'", '"'} & set(texts[span.start : span.stop])
    if not has_stray_quote and (separator := _infer_separator(snapshot, gaps)):
        edits = [replace_tokens(snapshot, gap, gap, [separator]) for gap in gaps]
        title = Title("join-texts", joint=separator) if len(gaps) > 1 else ""
        yield Proposal(edits, "unjoined-parts", title, f"only {separator}", DECISIVE)
    for separator in ",+" if len(gaps) > 1 else "":
        edits = [replace_tokens(snapshot, gap, gap, [separator]) for gap in gaps]
        yield Proposal(edits, "unjoined-parts", Title("join-texts", joint=separator), separator)


def _find_gaps(snapshot: Snapshot, span: range) -> dict[int, int]:
    """Map the index of the token after each missing separator to the index of the value's name."""
    gaps = {}
    for index in span:
        left, right = snapshot.tokens[index : index + 2]
        if STRING in (left.kind, right.kind):
            value = index + 1 if left.kind == STRING else find_operand_start(snapshot, index + 1)
            name = snapshot.tokens[value]
            if name.kind == NAME and name.text not in (*snapshot.language.keywords, "print"):
                gaps[index + 1] = value
    return gaps


def _infer_separator(snapshot: Snapshot, gaps: dict[int, int]) -> str:
    """Return the only separator that suits the types of the values, or "" if that is unknown."""
    texts, first_gap = snapshot.token_texts, min(gaps)
    openers = {find_enclosing_bracket(snapshot, gap) for gap in gaps}
    callees = {"" if opener is None else texts[opener - 1] for opener in openers}
    value_types = [_infer_value_types(snapshot, value) for value in gaps.values()]
    if not all(value_types):
        return ""  # An unknown name may be a quoted word inside one string.
    strings = " ".join(
        texts[gap - 1] if gap == value else texts[gap] for gap, value in gaps.items()
    )
    if specifiers := _FORMAT_SPECIFIER.findall(strings):
        ends_call = gaps == {first_gap: first_gap} and texts[first_gap + 1] == ")"
        return "%" if len(specifiers) == 1 and ends_call and callees == {"print"} else ""
    if re.search(r"""\{|["']\+|\+["']""", strings):
        return ""  # The string is a template, or its `+` is on the wrong side of the quote.
    if len(gaps) == 1 and not re.search(r"\w", strings) and texts[first_gap] != "str":
        return ""  # This may be a repetition, as in `"-" * width`.
    if Types.NUMBER in value_types:
        return "," if callees == {"print"} else ""
    is_converted = any(texts[value : value + 2] == ["str", "("] for value in gaps.values())
    is_spaced = all(
        texts[gap - 1][-2] == " " if gap == value else texts[gap].lstrip("f")[1] in " .,!?'"
        for gap, value in gaps.items()
    )
    are_strings = is_converted or (is_spaced and {*value_types} == {Types.STRING})
    return "+" if are_strings and callees <= {"print", "input", ""} else ""


def _infer_value_types(snapshot: Snapshot, index: int) -> Types | None:
    """Return the types of the value that starts with the name at `index`, if that is defined."""
    name, next_text = snapshot.token_texts[index : index + 2]
    variable_types = create_anomaly_counter(snapshot, snapshot.get_row_index(index)).variable_types
    # The syntax tree of an invalid file can lack assignments, which `variable_types` has.
    is_undefined = snapshot.symbols[index] == UNDECLARED_SYMBOL and name not in variable_types
    if next_text == "=" or is_undefined:
        return None
    if next_text == "(" and name in FUNCTION_SIGNATURES:
        return FUNCTION_SIGNATURES[name].result
    if next_text in ("(", "[", "."):
        return ANY_VALUE
    return variable_types.get(name, ANY_VALUE if name in snapshot.declarations else None)
