"""Misspelled names, and names that are used in place of another."""

import math
from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import UNLINKED, CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.includes.edits import find_includes, insert_include
from unstuck.languages.c.library import get_header_index
from unstuck.languages.c.symbols import VARIABLE_SYMBOLS
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.signatures import find_parameter_position, find_parameters
from unstuck.rules.c.token_ranges import MEMBER_OPERATORS, skip_subscripts
from unstuck.rules.c.usage import (
    find_undeclared_uses,
    infer_usage,
    is_assigned,
    is_other_operand,
    is_own_initializer,
    starts_new_value,
)
from unstuck.rules.common.tokens import get_nearby_indices
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, INVENTED, NO_FLAGS, Proposal
from unstuck.rules.registry import C, register_rule
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL, Declaration
from unstuck.syntax.name_similarity import find_similar_names, get_similarity_features
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.syntax.tokens import LINE_BREAKS, NAME, Token
from unstuck.text.edits import Edit, create_insertion

_DIGIT_BY_LOOKALIKE = {"o": "0", "O": "0", "l": "1", "I": "1", "true": "1", "false": "0"}
_OPERAND_TYPE_CODES = frozenset(
    {Code.NOT_SUBSCRIPTABLE, Code.INVALID_SUBSCRIPT, Code.INVALID_OPERANDS}
    | {Code.INVALID_ASSIGNMENT_TARGET, Code.INCOMPATIBLE_TYPE, Code.INVALID_DEREFERENCE}
    | {Code.NOT_CALLABLE, Code.MEMBER_OF_FUNCTION, Code.INVALID_MEMBER_ACCESS}
)
# Limits on the number of candidates.
_MAX_SIMILAR_NAMES, _MAX_SCORED_NAMES, _MAX_PROPOSED_NAMES = 6, 24, 9
_MAX_LIBRARY_NAMES, _MAX_FIELDS, _MAX_NAMES_PER_OPERAND = 3, 4, 3
_MAX_OPERANDS, _MAX_LOOP_COUNTERS, _MAX_SPLIT_LENGTH = 2, 2, 12
_COUNTER_SEARCH_TOKENS_BEFORE, _COUNTER_SEARCH_TOKENS_AFTER = 60, 20
# Thresholds on the similarity of two names, from 0 to 1.
_MIN_SIMILARITY, _MIN_FUNCTION_SIMILARITY = 0.3, 0.5
_MIN_TYPO_SIMILARITY, _MIN_LIBRARY_SIMILARITY = 0.6, 0.65
_MIN_LIBRARY_TYPO_LENGTH = 4
_UNUSED_NAME_DISTANCE_ROWS = 20
_FEATURE_WEIGHTS = {"likeness": 3, "same shape": 2, "same type": 1, "never used": 1}


def _get_replacement_features(
    snapshot: Snapshot, index: int, declaration: Declaration, base_type: str
) -> dict[str, float]:
    """Describe how well `declaration` fits at `index`, where `base_type` is expected."""
    uses = [
        use
        for use, text in enumerate(snapshot.token_texts)
        if text == declaration.name
        and declaration.start < snapshot.tokens[use].start < declaration.scope_end
    ]
    row, name_index = snapshot.get_row_index(index), snapshot.get_token_index(declaration.start)
    distances = [abs(snapshot.get_row_index(use) - row) for use in uses]
    return {
        **get_similarity_features(snapshot.token_texts[index], declaration.name),
        "same type": declaration.type.rstrip("*") == base_type.rstrip("*"),
        "same shape": declaration.type.count("*") == skip_subscripts(snapshot, index)[1],
        "never used": not uses,
        "its uses": math.log1p(len(uses)) / 2,
        "on this row": 0 in distances,
        "rows from its use": math.log1p(min(distances, default=_UNUSED_NAME_DISTANCE_ROWS)) / 2,
        "rows from its declaration": math.log1p(abs(row - snapshot.get_row_index(name_index))) / 2,
        "set before": any(
            use < index and is_assigned(snapshot, use) for use in (name_index, *uses)
        ),
        "set here": is_assigned(snapshot, index),
        "is global": declaration.scope_end > len(snapshot.text),
    }


def _rank_replacements(
    snapshot: Snapshot, index: int, base_type: str
) -> list[tuple[Declaration, dict[str, float]]]:
    """Return the visible names that could replace the token at `index`, best first."""
    token, is_call = snapshot.tokens[index], snapshot.token_texts[index + 1] == "("
    symbols = ("FUNCTION", "MACRO") if is_call else (*VARIABLE_SYMBOLS, "MACRO", "TYPE")
    declarations = [
        declaration
        for declaration in snapshot.get_visible_declarations(token.start)
        if declaration.symbol in symbols
        and declaration.name.isidentifier()
        and declaration.name not in (token.text, "main")
        and not is_own_initializer(snapshot, index, declaration.name)
        and not is_other_operand(snapshot, index, declaration.name)
    ]
    names = (declaration.name for declaration in declarations)
    similar = find_similar_names(token.text, names, _MAX_SIMILAR_NAMES, _MIN_SIMILARITY)
    declarations.sort(key=lambda declaration: (declaration.name not in similar, -declaration.start))
    candidates = [
        (declaration, _get_replacement_features(snapshot, index, declaration, base_type))
        for declaration in declarations[:_MAX_SCORED_NAMES]
    ]
    return sorted(candidates, key=lambda pair: -_score_features(pair[1]))[:_MAX_PROPOSED_NAMES]


def _score_features(features: dict[str, float]) -> float:
    score = sum(weight * features[name] for name, weight in _FEATURE_WEIGHTS.items())
    return score - features["rows from its use"]


def rename_tokens(
    snapshot: Snapshot, indices: list[int], new_name: str, header: str | None = None
) -> tuple[list[Edit], Title]:
    """Replace the name at each of `indices`, and include `header` if one is given."""
    first = snapshot.tokens[indices[0]]
    edits = [replace_token(snapshot, index, new_name) for index in indices]
    key = "replace-names" if len(indices) > 1 else "replace-name"
    title = Title(key, old=first.text, new=new_name, count=len(indices))
    if header:
        edits.insert(0, insert_include(snapshot, header, first.start))
        title = Title("from-header", title=title, header=header)
    return edits, title


@register_rule(
    "misspelt-name",
    "other-name",
    "misspelt-declaration",
    "letter-for-digit",
    "bare-character",
    "implied-product",
    "missing-subscript",
    languages=[C],
    priority=400,
    fixtures=[
        create_c_fixture("int total = 0; totl++;", "int total = 0; total++;"),
        create_c_fixture("return ab;", "return a*b;"),
    ],
)
def fix_unknown_name(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    is_call = error.category == UNLINKED
    if not is_call and error.code not in (Code.UNDECLARED_IDENTIFIER, Code.UNKNOWN_TYPE):
        return
    index = snapshot.get_token_index(error.start)
    name = snapshot.token_texts[index]
    uses = [use for use in find_undeclared_uses(snapshot, name) if use >= index] or [index]
    usage = infer_usage(snapshot, uses)
    is_row_start = snapshot.token_texts[index - 1] in (*LINE_BREAKS, *";{")
    is_new_variable = is_row_start and starts_new_value(snapshot, index)
    for declaration, features in _rank_replacements(snapshot, index, usage.base_type):
        if is_call and features["likeness"] < _MIN_FUNCTION_SIMILARITY:
            continue  # Any function would compile here, so only a similar name is evidence.
        features |= usage.features
        is_unrelated = features["likeness"] < _MIN_SIMILARITY and not features["never used"]
        if is_unrelated and is_new_variable and features["set before"]:
            continue  # The assignment would overwrite a value that is in use.
        in_scope = [use for use in uses if snapshot.tokens[use].start < declaration.scope_end]
        edits, title = rename_tokens(snapshot, in_scope or [index], declaration.name)
        rule_id = "misspelt-name" if features["likeness"] >= _MIN_TYPO_SIMILARITY else "other-name"
        is_numbered = name.removeprefix(declaration.name).isdigit()  # `sum2 = 0` after `sum`
        flags = AMBIGUOUS if is_numbered and is_new_variable else NO_FLAGS
        yield Proposal(edits, rule_id, title, declaration.symbol, flags, features)
        if features["never used"] and declaration.symbol in VARIABLE_SYMBOLS:
            edit = Edit(declaration.start, declaration.start + len(declaration.name), name)
            title = Title("declare-instead", new=name, old=declaration.name)
            yield Proposal([edit], "misspelt-declaration", title, features=features)
    yield from _propose_library_names(snapshot, uses, is_call)
    if not is_call:
        yield from _propose_expressions(snapshot, index, usage.features)


def _propose_library_names(
    snapshot: Snapshot, uses: list[int], is_call: bool
) -> Iterator[Proposal]:
    token, headers = snapshot.tokens[uses[0]], get_header_index()
    names = [name for name in headers if is_call == (name.islower() and not name.endswith("_t"))]
    is_variable = any(is_assigned(snapshot, use) for use in uses)
    threshold = _MIN_LIBRARY_SIMILARITY if len(token.text) >= _MIN_LIBRARY_TYPO_LENGTH else 1
    for name in find_similar_names(
        token.text, [*names, "stdin", "stdout"], _MAX_LIBRARY_NAMES, threshold
    ):
        is_declared = name in ("NULL", "size_t") or headers[name] in find_includes(
            snapshot, token.start
        )
        edits, title = rename_tokens(snapshot, uses, name, None if is_declared else headers[name])
        is_common = name in snapshot.language.literal_symbols or name in snapshot.token_counts
        features = get_similarity_features(token.text, name)
        is_certain = name in ("EOF", "NULL") and token.text.upper() == name and not is_variable
        flags = DECISIVE if is_certain else NO_FLAGS
        yield Proposal(edits, "misspelt-name", title, f"library {is_common}", flags, features)


def _is_character_expected(snapshot: Snapshot, index: int) -> bool:
    """Whether the name at `index` is a `case` label, or is combined with or passed as a `char`."""
    texts, position = snapshot.token_texts, find_parameter_position(snapshot, index)
    parameters = find_parameters(snapshot, *position) if position else []
    usage = infer_usage(snapshot, [index])
    return not usage.subscript_count and (
        usage.base_type == "char"
        or texts[index - 1] == "case"
        or texts[index - 2] == "putchar"
        or (
            texts[snapshot.get_enclosing_row_span(index).start] == "char"
            and texts[index - 1] != "["
        )
        or any(texts[parameter.start] == "char" for parameter in parameters)
    )


def _is_label(snapshot: Snapshot, letter: Token) -> bool:
    """Whether `letter` is a whole argument in upper case that no variable could be meant by."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(letter.start)
    return (
        letter.text.isupper()
        and not any(
            other.name == letter.text.lower() or (other.symbol == "CHAR" and other.name.isupper())
            for other in snapshot.get_visible_declarations(letter.start)
        )
        and {texts[index - 1], texts[index + 1]} <= {*"(,)"}
        and not any(is_assigned(snapshot, i) for i in find_undeclared_uses(snapshot, letter.text))
    )


def _propose_expressions(
    snapshot: Snapshot, index: int, features: dict[str, float]
) -> Iterator[Proposal]:
    """Read the undeclared name at `index` as a digit, a character, a product or a subscript."""
    tokens, token = snapshot.tokens, snapshot.tokens[index]
    if digit := _DIGIT_BY_LOOKALIKE.get(token.text):
        edits = [replace_token(snapshot, index, digit)]
        yield Proposal(edits, "letter-for-digit", variant=token.text, features=features)
    row_letters = [
        tokens[other]
        for other in snapshot.get_row_span(snapshot.get_row_index(index))
        if snapshot.symbols[other] == UNDECLARED_SYMBOL
        and len(tokens[other].text) == 1
        and _is_character_expected(snapshot, other)
    ]
    for letters in ([token], row_letters) if token in row_letters else ():
        offsets = [offset for letter in letters for offset in (letter.start, letter.end)]
        edits, is_plural = [create_insertion(offset, "'") for offset in offsets], len(letters) > 1
        title = Title(
            "quote-characters" if is_plural else "quote-character", code=f"'{token.text}'"
        )
        is_certain = letters is row_letters and all(_is_label(snapshot, t) for t in letters)
        flags = DECISIVE if is_certain else NO_FLAGS
        yield Proposal(edits, "bare-character", title, str(is_plural), flags, features)
    for length in range(1, min(len(token.text), _MAX_SPLIT_LENGTH)):
        parts, offset = (token.text[:length], token.text[length:]), token.start + length
        if all(snapshot.find_declaration(part, token.start) for part in parts):
            yield Proposal([create_insertion(offset, "*")], "implied-product", features=features)
            edits = [create_insertion(offset, "["), create_insertion(token.end, "]")]
            yield Proposal(edits, "missing-subscript", features=features)


@register_rule(
    "other-name",
    "round-subscript",
    "missing-subscript",
    "square-call",
    languages=[C],
    priority=410,
    fixtures=[create_c_fixture("int m[3]; m(0) = 1;", "int m[3]; m[0] = 1;")],
)
def fix_operand_of_wrong_type(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code not in _OPERAND_TYPE_CODES:
        return
    texts, symbols, brackets = snapshot.token_texts, snapshot.symbols, snapshot.matching_brackets
    error_index, span = snapshot.get_token_index(error.start), get_nearby_indices(snapshot, error)
    operands = [index for index in span if symbols[index] in (*VARIABLE_SYMBOLS, "FUNCTION")]

    def replace_brackets(opener: int, pair: str) -> list[Edit]:
        indices = opener, brackets[opener]
        return [replace_token(snapshot, *item) for item in zip(indices, pair, strict=True)]

    for index in sorted(operands, key=lambda index: abs(index - error_index))[:_MAX_OPERANDS]:
        if not (current := snapshot.find_declaration(texts[index], error.start)):
            continue
        for other, features in _rank_replacements(snapshot, index, current.type)[
            :_MAX_NAMES_PER_OPERAND
        ]:
            if other.type != current.type or current.symbol == "FUNCTION":
                edits = [replace_token(snapshot, index, other.name)]
                yield Proposal(edits, "other-name", variant="typed", features=features)
        stop, subscript_count = skip_subscripts(snapshot, index)
        if current.type.count("*") <= subscript_count:
            continue
        if texts[stop] == "(" and stop in brackets:
            title = Title("square-brackets", name=current.name)
            yield Proposal(replace_brackets(stop, "[]"), "round-subscript", title)
        else:
            for name in _find_loop_counters(snapshot, index):
                edit = create_insertion(snapshot.tokens[stop - 1].end, f"[{name}]")
                yield Proposal([edit], "missing-subscript")
    for index in operands:
        if symbols[index : index + 2] == ["FUNCTION", "["] and index + 1 in brackets:
            title = Title("round-brackets", name=texts[index])
            yield Proposal(replace_brackets(index + 1, "()"), "square-call", title)


@register_rule(
    "missing-subscript",
    languages=[C],
    priority=412,
    fixtures=[
        create_c_fixture(
            "int v[3]; for (a = 0; a < 3; a++) v[] = 1;",
            "int v[3]; for (a = 0; a < 3; a++) v[a] = 1;",
        )
    ],
)
def fix_empty_subscript(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    closer = snapshot.get_token_index(error.start)
    is_empty = snapshot.token_texts[closer - 1 : closer + 1] == ["[", "]"]
    if error.code is Code.EXPECTED_EXPRESSION and is_empty:
        for name in _find_loop_counters(snapshot, closer):
            yield Proposal(
                [create_insertion(error.start, name)], "missing-subscript", flags=INVENTED
            )


def _find_loop_counters(snapshot: Snapshot, center: int) -> list[str]:
    """Return the integer variables nearest to `center` that are subscripts or are incremented."""
    texts = snapshot.token_texts
    start = max(center - _COUNTER_SEARCH_TOKENS_BEFORE, 1)
    stop = min(center + _COUNTER_SEARCH_TOKENS_AFTER, len(texts) - 1)
    names = dict.fromkeys(
        texts[index]
        for index in sorted(range(start, stop), key=lambda index: abs(index - center))
        if (texts[index - 1] == "[" or texts[index + 1] == "++")
        and snapshot.symbols[index] == "INT"
    )
    return list(names)[:_MAX_LOOP_COUNTERS]


@register_rule(
    "misspelt-name",
    "other-name",
    languages=[C],
    priority=420,
    fixtures=[
        create_c_fixture("struct { int age; } p; p.aeg++;", "struct { int age; } p; p.age++;")
    ],
)
def fix_unknown_field(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    fields = [name[1:] for name in snapshot.declarations if name.startswith(".")]
    if error.code is Code.EXPECTED_IDENTIFIER and texts[index - 1] in MEMBER_OPERATORS:
        for field in sorted(fields, key=lambda name: -snapshot.token_counts[name])[:_MAX_FIELDS]:
            edit = create_insertion(snapshot.tokens[index - 1].end, field)
            yield Proposal([edit], "other-name", variant="field", flags=INVENTED)
    if error.code is Code.UNKNOWN_MEMBER and snapshot.tokens[index].kind == NAME:
        name, span = texts[index], get_nearby_indices(snapshot, error)
        uses = [use for use in span if texts[use] == name and snapshot.symbols[use] == "FIELD"]
        for field in find_similar_names(name, fields, _MAX_FIELDS, min_similarity=0):
            edits, title = rename_tokens(snapshot, uses or [index], field)
            features = get_similarity_features(name, field)
            yield Proposal(edits, "misspelt-name", title, "field", features=features)
