"""Products and factorials in the notation of school mathematics."""

from collections.abc import Iterator

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.common.operators import fix_implied_products, split_factors
from unstuck.rules.common.tokens import (
    ARITHMETIC,
    COMPARISONS,
    find_operand_start,
    get_nearby_indices,
    is_identifier_or_number,
    is_tightly_bound,
)
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, Proposal
from unstuck.rules.python.line_patterns import find_line_matches
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.brackets import find_enclosing_bracket, iterate_outer_indices
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import NAME, NUMBER
from unstuck.text.edits import Edit, create_insertion

_SPACED_TIMES = r"(\b\w+|\)) ([xX]) (?=(\w+|\())"
_JOINED_TIMES = r"(?<![\w.])(?!0[xX])(\d+)([xX])(?=(\d+)\b)"


@register_rule(
    "written-times",
    languages=[PYTHON],
    priority=141,
    fixtures=[Fixture("a = 2 x 3", "a = 2 * 3"), Fixture("a = 20x3", "a = 20*3")],
)
def fix_times_sign(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Replace `x` between numbers or variables."""
    for regex in (_SPACED_TIMES, _JOINED_TIMES):
        matches = find_line_matches(snapshot, error, regex)
        operands = {operand for match in matches for operand in match.group(1, 3)} - {"(", ")"}
        if matches and all(t.isdigit() or t in snapshot.declarations for t in operands):
            edits = [Edit(*match.span(2), "*") for match in matches]
            is_size = regex == _JOINED_TIMES and "geometry" in snapshot.token_counts  # 400x300
            if not is_size:
                yield Proposal(edits, "written-times", variant="*", flags=DECISIVE)


@register_rule(
    "implied-product",
    languages=[PYTHON],
    priority=142,
    fixtures=[
        Fixture("a = 1\nb = 2a + 3a", "a = 1\nb = 2 * a + 3 * a"),
        Fixture("a = 1\nb = 2(a + 1)(a - 1)a", "a = 1\nb = 2 * (a + 1) * (a - 1) * a"),
    ],
)
def expand_products(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Insert every implied `*` of the row, unless one is in the target of an assignment."""
    texts, tokens, span = snapshot.token_texts, snapshot.tokens, get_nearby_indices(snapshot, error)
    operator = " * " if snapshot.uses_spaces else "*"
    edit_by_index: dict[int, Edit] = {}
    for index in span[1:]:
        if _is_left_factor(snapshot, index - 1, index - 1 in edit_by_index):
            is_literal = texts[index] == "(" or (
                texts[index - 1] == ")" and tokens[index].kind == NUMBER
            )
            factors = [texts[index]] if is_literal else split_factors(snapshot, tokens[index])
            if factors and not _may_be_next_item(snapshot, index):
                code = operator + operator.join(factors)
                edit_by_index[index] = Edit(tokens[index - 1].end, tokens[index].end, code)
    if not edit_by_index or (
        "=" not in texts[span.start : min(edit_by_index)] and ("=" in texts[span.start : span.stop])
    ):
        return
    products = list(fix_implied_products(snapshot, error))
    flat = [*edit_by_index.values()]
    grouped = [edit for product in products for edit in product.edits]
    grouped += [e for e in flat if not any(e.start <= g.start < e.end for g in grouped)]
    grouped.sort(key=lambda edit: edit[:2])
    bound = [
        start
        for index in edit_by_index
        if is_tightly_bound(snapshot, start := find_operand_start(snapshot, index))
    ]
    # `1/2m` and `r**2pi` usually end at the number, but `t / 2pi` divides by the whole product.
    is_fraction = any(tokens[i - 2].kind == NUMBER and texts[i - 3] != "**" for i in bound)
    if is_fraction or any(texts[start - 1 : start + 2 : 2] == ["**", "pi"] for start in bound):
        for edits in (flat, grouped):
            yield Proposal(edits, "implied-product", flags=DECISIVE | AMBIGUOUS)
    else:
        # In `n * 10 digit`, the learner knows `*`, so another operator may be missing.
        has_space = any(tokens[index - 1].end < tokens[index].start for index in edit_by_index)
        is_ambiguous = has_space and "*" in texts[span.start : span.stop]
        is_ambiguous |= any(AMBIGUOUS in product.flags for product in products)
        flags = DECISIVE | AMBIGUOUS if is_ambiguous else DECISIVE
        yield Proposal(grouped, "implied-product", flags=flags)


def _is_left_factor(snapshot: Snapshot, index: int, is_right_factor: bool) -> bool:
    """Whether token `index` ends a number, a parenthesized calculation or a previous product."""
    token, texts = snapshot.tokens[index], snapshot.token_texts
    if token.kind == NAME:
        return is_right_factor and (snapshot.symbols[index] == "VARIABLE" or token.text == "pi")
    if token.text != ")" or (opener := snapshot.matching_brackets.get(index)) is None:
        return token.kind == NUMBER and not is_identifier_or_number(snapshot, index - 1)
    contents = {texts[i] for i in iterate_outer_indices(snapshot, opener + 1, index)}
    is_call = find_operand_start(snapshot, index + 1) < opener
    return not is_call and bool(contents & ARITHMETIC) and not contents & {",", *COMPARISONS}


def _may_be_next_item(snapshot: Snapshot, index: int) -> bool:
    """Whether a comma or a line break could be missing before token `index`, as in `f(1 x)`."""
    previous, token = snapshot.tokens[index - 1 : index + 1]
    if previous.end == token.start:
        return False
    starts_statement = snapshot.token_texts[index + 1] in ("=", "+=", "-=")
    is_bracketed = find_enclosing_bracket(snapshot, index) is not None
    row = snapshot.get_enclosing_row_span(index)
    is_assigned = snapshot.token_texts[row.start + 1] == "="
    is_call = snapshot.symbols[index] != "VARIABLE" and token.text != "pi"
    return starts_statement or is_bracketed or is_call or not is_assigned


@register_rule(
    "written-factorial",
    languages=[PYTHON],
    priority=143,
    fixtures=[
        Fixture("import math\nx = (n - 1)!", "import math\nx = math.factorial(n - 1)"),
        Fixture("x = 5!", "from math import factorial\nx = factorial(5)"),
    ],
)
def fix_factorials(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, span = snapshot.token_texts, get_nearby_indices(snapshot, error)
    rows = [texts[r.start : r.stop] for r in map(snapshot.get_row_span, range(snapshot.row_count))]
    function = "math.factorial" if ["import", "math"] in rows else "factorial"
    edits = []
    for index in (index for index in span[1:] if texts[index] == "!"):
        start = find_operand_start(snapshot, index)
        is_group = texts[start] == "(" and texts[index - 1] == ")"
        is_value = snapshot.tokens[start].kind == NUMBER or snapshot.symbols[start] == "VARIABLE"
        follows_operator = texts[start - 1] in (*ARITHMETIC, "=", "(", "return")
        precedes_operator = index == span[-1] or texts[index + 1] in (*ARITHMETIC, ")", ",")
        if not ((is_group or is_value) and follows_operator and precedes_operator):
            return
        name = create_insertion(snapshot.tokens[start].start, function + "(" * is_value)
        end = snapshot.tokens[index - 1].end
        edits += [name, Edit(end, snapshot.tokens[index].end, ")" * is_value)]
    is_imported = "." in function or "factorial" in snapshot.declarations
    flags = DECISIVE
    if edits and not is_imported and ["from", "math", "import", "*"] not in rows:
        flags |= AMBIGUOUS  # Without the import, the `!` may be a typo.
        edits.append(create_insertion(snapshot.tokens[1].start, "from math import factorial\n"))
    edits.sort(key=lambda edit: edit[:2])
    yield Proposal(edits, "written-factorial", Title("use-factorial"), flags=flags)
