"""Statements that read with `>>` or write with `<<`."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.lint.nodes import get_text, list_children
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.c.statements import parenthesize_tokens
from unstuck.rules.c.token_ranges import MEMBER_OPERATORS, find_previous_token, skip_token
from unstuck.rules.common.tokens import COMPARISONS, get_nearby_indices
from unstuck.rules.cpp.fixtures import create_contest_fixture
from unstuck.rules.cpp.nodes import find_functions, find_node, is_in_block, read_call
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, NO_FLAGS, Proposal
from unstuck.rules.registry import CPP, register_rule
from unstuck.syntax.language_syntax import UNDECLARED_SYMBOL
from unstuck.syntax.name_similarity import get_similarity_features
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token, replace_tokens
from unstuck.syntax.tokens import CHARACTER, CLOSING_BRACKET, LINE_BREAKS, PUNCTUATION, STRING
from unstuck.text.edits import Edit, create_insertion

_OPERATOR_BY_STREAM = {
    **dict.fromkeys(("cout", "cerr", "clog", "ofstream", "ostream", "ostringstream"), "<<"),
    **dict.fromkeys(("cin", "ifstream", "istream", "istringstream"), ">>"),
}
_LOWER_PRECEDENCE_OPERATORS = COMPARISONS | {"&&", "||", "&", "|", "^"}
_STATEMENT_BOUNDARIES = frozenset([*LINE_BREAKS, ";", "{", "}", ")", "(", ":", "else"])
_NAME_BY_TYPO_AND_NEXT_TOKEN = {
    ("count", "<<"): "cout",
    ("out", "<<"): "cout",
    ("in", ">>"): "cin",
    ("end", ";"): "endl",
    ("end", "<<"): "endl",
}
_OPERATOR_BY_GUILLEMET = {"«": "<<", "»": ">>"}
_MAX_CONTINUATION_ROWS = 3


class StreamExpression(NamedTuple):
    operator: str
    """The correct operator for the stream: `<<` or `>>`."""
    indices: list[int]
    """The top-level tokens, starting with the stream. A bracket pair is listed as its opener."""


def _get_unqualified_name(snapshot: Snapshot, index: int) -> str:
    return snapshot.token_texts[index].removeprefix("std::")


def _get_stream_operator(snapshot: Snapshot, index: int) -> str | None:
    """Return None unless the token at `index` is a use of a stream object."""
    token = snapshot.tokens[index]
    if declaration := snapshot.find_declaration(token.text, token.start):
        is_use = declaration.start != token.start
        return _OPERATOR_BY_STREAM.get(declaration.type.removeprefix("std::")) if is_use else None
    name = _get_unqualified_name(snapshot, index)
    return None if name.endswith("stream") else _OPERATOR_BY_STREAM.get(name)


def find_stream_expression(
    snapshot: Snapshot, error: CompilerDiagnostic
) -> StreamExpression | None:
    """Return the last stream statement that starts before `error`, if it contains the error."""
    texts, error_index = snapshot.token_texts, snapshot.get_token_index(error.start)
    for first in reversed(get_nearby_indices(snapshot, error, _MAX_CONTINUATION_ROWS)):
        operator = _get_stream_operator(snapshot, first) if first <= error_index else None
        if operator and texts[first - 1] in _STATEMENT_BOUNDARIES:
            indices, end = [], first
            while end < len(texts) - 1 and texts[end] not in (";", ")", "{", "}"):
                if texts[end] not in LINE_BREAKS:
                    indices.append(end)
                elif not {texts[end - 1], texts[end + 1]} & {"<<", ">>", ","}:
                    break
                end = skip_token(snapshot, end)
            openers = (index for index in indices if texts[index] in CLOSING_BRACKET)
            is_closed = all(opener in snapshot.matching_brackets for opener in openers)
            return StreamExpression(operator, indices) if error_index <= end and is_closed else None
    return None


def _is_output_only(snapshot: Snapshot, index: int) -> bool:
    is_literal = snapshot.tokens[index].kind in (STRING, CHARACTER)
    return is_literal or _get_unqualified_name(snapshot, index) == "endl"


@register_rule(
    "stream-operator",
    languages=[CPP],
    priority=80,
    fixtures=[
        create_cpp_fixture("cin << a << b;", "cin >> a >> b;"),
        create_cpp_fixture('cout("Sum");', 'cout << "Sum";'),
    ],
)
def fix_stream_operators(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Fix all the operators of the statement in one proposal."""
    if not (expression := find_stream_expression(snapshot, error)):
        return
    operator, indices = expression
    tokens, texts = snapshot.tokens, snapshot.token_texts
    if len(indices) == 2 and texts[indices[1]] == "(":
        stream, opener = indices
        closer = snapshot.matching_brackets[opener]
        argument = snapshot.get_source_text(opener + 1, closer)
        if argument and "," not in texts[opener:closer]:
            edit = Edit(tokens[stream].end, tokens[closer].end, f" {operator} {argument}")
            yield Proposal([edit], "stream-operator", "", "missing", DECISIVE)
        return
    variant_by_edit: dict[Edit, str] = {}
    is_ambiguous = False
    has_unknown_token = any(
        texts[index] == '"' or snapshot.symbols[index] == UNDECLARED_SYMBOL for index in indices
    )
    for left, index in pairwise(indices):
        text, follows_stream = texts[index], left == indices[0]
        needs_operator = (
            follows_stream
            or _is_output_only(snapshot, left)
            or _is_output_only(snapshot, index + 1)
        )
        if text in ("<<", ">>") and text != operator:
            variant_by_edit[replace_token(snapshot, index, operator)] = "reversed"
        elif (
            text in ("<", ">", "=")
            and needs_operator
            and operator not in (texts[left], texts[index + 1])
        ):
            if operator == "<<" or follows_stream:
                variant_by_edit[replace_tokens(snapshot, index, index + 1, [operator])] = "other"
        elif text == operator[0] and texts[left] == operator:
            variant_by_edit[Edit(tokens[left].end, tokens[index].end, "")] = "tripled"
        elif text == "+" and _joins_output(snapshot, error, index):
            variant_by_edit[replace_token(snapshot, index, operator)] = "other"
        elif text == ",":
            variant_by_edit[_write_operator(snapshot, index, index + 1, operator)] = "comma"
        elif tokens[index].kind != PUNCTUATION and _ends_operand(snapshot, left, index):
            variant_by_edit[_write_operator(snapshot, index, index, operator)] = "missing"
            # Between two numbers or variables, any operator could be the missing one.
            is_ambiguous |= operator == "<<" and not (
                needs_operator or _is_output_only(snapshot, index)
            )
    if variant_by_edit and not _writes_string_to_cin(snapshot, expression):
        variants = list(variant_by_edit.values())
        title = Title("use-throughout", operator=operator) if len(variants) > 1 else ""
        flags = DECISIVE | AMBIGUOUS if is_ambiguous else DECISIVE
        flags = NO_FLAGS if has_unknown_token and "missing" in variants else flags
        yield Proposal(list(variant_by_edit), "stream-operator", title, variants[0], flags)


def _joins_output(snapshot: Snapshot, error: CompilerDiagnostic, plus: int) -> bool:
    """Whether the `+` at index `plus` is meant to append a value to the text that is printed."""
    is_beside_text = _is_output_only(snapshot, plus - 1) or _is_output_only(snapshot, plus + 1)
    return is_beside_text and (
        error.code in (Code.INVALID_OPERANDS, Code.UNCLASSIFIED)
        and CHARACTER not in (snapshot.tokens[plus - 1].kind, snapshot.tokens[plus + 1].kind)
    )


def _ends_operand(snapshot: Snapshot, left: int, right: int) -> bool:
    """Whether an operand ends before `right`. A cast does not, and adjacent strings are one."""
    first, second = snapshot.tokens[left], snapshot.tokens[right]
    symbols = {snapshot.symbols[left], snapshot.symbols[right]}
    if first.kind == second.kind == STRING or symbols & {"&&", "||", "!", "sizeof", "^"}:
        return False
    if first.text == "(":
        return snapshot.token_texts[left - 1] not in ("<<", ">>") or second.kind == STRING
    return first.kind != PUNCTUATION or first.text == "["


def _write_operator(snapshot: Snapshot, first: int, stop: int, operator: str) -> Edit:
    """Replace the tokens from `first` to `stop` with `operator`, in the file's spacing style."""
    start, end = snapshot.tokens[first - 1].end, snapshot.tokens[stop].start
    if snapshot.token_texts[stop] in LINE_BREAKS or "/*" in snapshot.text[start:end]:
        return replace_tokens(snapshot, first, stop, [operator])
    gaps = [
        right.start - left.end for left, right in pairwise(snapshot.tokens) if left.text == operator
    ]
    return Edit(start, end, f" {operator} " if any(gaps) or not gaps else operator)


def _writes_string_to_cin(snapshot: Snapshot, expression: StreamExpression) -> bool:
    stream, *rest = expression.indices
    return (
        _get_unqualified_name(snapshot, stream) == "cin"
        and len(rest) > 1
        and snapshot.token_texts[rest[0]] == "<<"
        and snapshot.tokens[rest[1]].kind == STRING
    )


@register_rule(
    "misspelt-name",
    "stream-operator",
    "other-stream",
    "endl-in-input",
    languages=[CPP],
    priority=90,
    fixtures=[
        create_cpp_fixture("cout << a << end;", "cout << a << endl;"),
        create_cpp_fixture("in >> a;", "cin >> a;"),
        create_cpp_fixture("cin >> a >> endl;", "cin >> a;"),
    ],
)
def fix_stream_names(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Another library name in place of `cout` or `endl`, and `endl` in an input statement."""
    texts = snapshot.token_texts
    for index in get_nearby_indices(snapshot, error):
        old = _get_unqualified_name(snapshot, index)
        new = _NAME_BY_TYPO_AND_NEXT_TOKEN.get((old, texts[index + 1]))
        is_member = texts[index - 1] in MEMBER_OPERATORS
        for stream_name in ("cout", "cin") if snapshot.symbols[index] == UNDECLARED_SYMBOL else ():
            operand = old.removeprefix(stream_name)
            if operand != old and snapshot.find_declaration(operand, error.start):
                offset = snapshot.tokens[index].end - len(operand)
                edits = [create_insertion(offset, f" {_OPERATOR_BY_STREAM[stream_name]} ")]
                yield Proposal(edits, "stream-operator", "", "missing", DECISIVE)
        if new and not is_member and not snapshot.find_declaration(old, error.start):
            edits = [replace_token(snapshot, index, texts[index].replace(old, new))]
            features = get_similarity_features(old, new)
            yield Proposal(edits, "misspelt-name", "", "library True", DECISIVE, features)
    if not (expression := find_stream_expression(snapshot, error)):
        return
    operator, indices = expression
    stream, last = indices[0], indices[-1]
    if _writes_string_to_cin(snapshot, expression):
        edits = [replace_token(snapshot, stream, texts[stream].replace("cin", "cout"))]
        yield Proposal(edits, "other-stream", flags=DECISIVE)
    elif operator == ">>" and _get_unqualified_name(snapshot, last) == "endl" and len(indices) > 3:
        edits = [Edit(snapshot.tokens[last - 2].end, snapshot.tokens[last].end, "")]
        yield Proposal(edits, "endl-in-input", flags=DECISIVE)


@register_rule(
    "unbracketed-output",
    languages=[CPP],
    priority=100,
    fixtures=[create_cpp_fixture("cout << a == b;", "cout << (a == b);")],
)
def fix_unparenthesized_output(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """An operand whose operator has a lower precedence than `<<`."""
    expression = find_stream_expression(snapshot, error)
    if not expression or expression.operator != "<<":
        return
    texts, indices = snapshot.token_texts, expression.indices
    operators = [index for index in indices if texts[index] == "<<"]
    for operator, stop in pairwise([*operators, skip_token(snapshot, indices[-1])]):
        inner_texts = {texts[index] for index in indices if operator + 1 < index < stop - 1}
        has_string = any(_is_output_only(snapshot, index) for index in range(operator + 1, stop))
        if "?" in inner_texts or (inner_texts & _LOWER_PRECEDENCE_OPERATORS and not has_string):
            edits, title = parenthesize_tokens(snapshot, operator + 1, stop)
            yield Proposal(edits, "unbracketed-output", title, flags=DECISIVE)


@register_rule(
    "string-in-printf",
    languages=[CPP],
    priority=110,
    fixtures=[
        create_cpp_fixture('string s; printf("%s", s);', 'string s; printf("%s", s.c_str());')
    ],
)
def fix_string_in_printf(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    for edits in error.fixits if error.category == "-Wnon-pod-varargs" else ():
        if edits[0].text == ".c_str()":
            yield Proposal(edits, "string-in-printf", flags=DECISIVE)


@register_rule(
    "guillemets",
    "output-without-stream",
    "early-semicolon",
    "split-stream-operator",
    languages=[CPP],
    priority=75,
    fixtures=[
        create_cpp_fixture("cin » a; cout «a;", "cin >> a; cout <<a;"),
        create_cpp_fixture("cout < < a;", "cout << a;"),
        create_cpp_fixture("endl;", "cout << endl;"),
        create_cpp_fixture("cout << a; << endl;", "cout << a << endl;"),
    ],
)
def fix_broken_chain(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Operators that a chat program has replaced, and operands that have lost their stream."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    previous = find_previous_token(snapshot, index)
    if error.code is Code.INVALID_CHARACTER:
        edits = [
            replace_token(snapshot, other, _OPERATOR_BY_GUILLEMET[text])
            for other, text in enumerate(texts)
            if text in _OPERATOR_BY_GUILLEMET
        ]
        yield Proposal(edits, "guillemets", Title("pasted-characters"), flags=DECISIVE)
    elif texts[index] in ("<", ">") and texts[index - 1] == texts[index]:
        edits = [Edit(snapshot.tokens[index - 1].end, snapshot.tokens[index].start, "")]
        yield Proposal(edits, "split-stream-operator", flags=DECISIVE)
    elif texts[previous] == ";" and texts[index] in ("<<", ">>"):
        edits = [replace_token(snapshot, previous, "")]
        yield Proposal(edits, "early-semicolon", flags=DECISIVE)
    elif texts[previous] in (";", "{") and _get_unqualified_name(snapshot, index) == "endl":
        edits = [create_insertion(error.start, texts[index].replace("endl", "cout << "))]
        yield Proposal(edits, "output-without-stream", flags=DECISIVE)


@register_rule(
    "stream-direction",
    languages=[CPP],
    priority=78,
    fixtures=[
        create_contest_fixture(*(f'{t} out("a"); out << a;' for t in ("ifstream", "ofstream"))),
        create_contest_fixture(*(f'{t} file("a"); file >> a;' for t in ("ofstream", "ifstream"))),
    ],
)
def fix_stream_direction(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """If neither its name nor an operand shows the direction, the operator may be wrong instead."""
    if not (expression := find_stream_expression(snapshot, error)) or len(expression.indices) < 2:
        return
    texts, (stream, operator, *rest) = snapshot.token_texts, expression.indices
    variable = snapshot.find_declaration(texts[stream], error.start)
    if not variable or {texts[operator], expression.operator} != {"<<", ">>"}:
        return
    type_index, name = snapshot.get_token_index(variable.start) - 1, variable.name.lower()
    if texts[operator] == "<<":
        type_name = variable.type.replace("ifstream", "ofstream")
        is_evident = "out" in name or any(_is_output_only(snapshot, index) for index in rest)
    else:
        type_name = variable.type.replace("ofstream", "ifstream")
        is_evident = name.startswith(("in", "fin", "read"))
    if texts[type_index] == variable.type != type_name:
        edits = [replace_token(snapshot, type_index, type_name)]
        title = Title("change-type", name=variable.name, type=type_name)
        flags = DECISIVE if is_evident else DECISIVE | AMBIGUOUS
        yield Proposal(edits, "stream-direction", title, flags=flags)


@register_rule(
    "void-in-output",
    languages=[CPP],
    priority=105,
    fixtures=[
        create_contest_fixture(before, after, "void show() { cout << 1; }\n")
        for before, after in (
            ("cout << show();", "show();"),
            ("cout << a << show() << endl;", "cout << a; show(); cout << endl;"),
        )
    ],
)
def fix_void_in_output(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The function prints by itself, so its call becomes a statement of its own."""
    if error.code is not Code.INVALID_OPERANDS or error.get_slot("second") != "void":
        return
    operands = list_children(find_node(snapshot, error.start, "binary_expression"))
    statement = find_node(snapshot, error.start, "expression_statement")
    if not statement or len(operands) != 2 or not (call := read_call(snapshot, operands[1])):
        return
    stream = snapshot.token_texts[snapshot.get_token_index(statement.start_byte)]
    if not any(stream in get_text(snapshot, f.node) for f in find_functions(snapshot, call.name)):
        return
    edits = [Edit(operands[0].start_byte, call.node.start_byte, "")]
    if operands[0].type == "binary_expression":
        edits = [Edit(operands[0].end_byte, call.node.start_byte, "; ")]
    if "<<" in snapshot.text[call.node.end_byte : statement.end_byte]:
        edits.append(create_insertion(call.node.end_byte, f"; {stream}"))
    if is_in_block(statement) or not any(edit.text for edit in edits):
        yield Proposal(edits, "void-in-output", Title("only-call", name=call.name), flags=DECISIVE)
