"""Infers the type of a name from its uses."""

import re
from collections import Counter
from typing import NamedTuple

from unstuck.languages.c.symbols import VARIABLE_SYMBOLS
from unstuck.rules.c.token_ranges import (
    MEMBER_OPERATORS,
    find_expression_end,
    find_function_body,
    find_subscripted_name,
    skip_subscripts,
    skip_token,
)
from unstuck.rules.common.tokens import ARITHMETIC, COMPARISONS
from unstuck.syntax.brackets import find_enclosing_bracket, split_bracket_items
from unstuck.syntax.language_syntax import Declaration
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import CHARACTER, LINE_BREAKS, NUMBER, STRING, Token

FLOATING_TYPES = ("float", "double", "long double")
UPDATE_OPERATORS = ("+=", "-=", "*=", "/=", "++", "--")
_SELF_CANCELING_OPERATORS = (*COMPARISONS, *"=-/%")
_TIGHTER_OPERATORS = (*ARITHMETIC, *MEMBER_OPERATORS)
_ARITHMETIC_TYPES = ("char", "int", "long", "long long", "float", "double")
"""In order of implicit conversion."""
_ARITHMETIC_TOKENS = frozenset("+-*/%()")
DEFAULT_DIMENSION = "[100]"
_CONVERSION = re.compile(r"%%|%[-+ #0-9.]*(l{0,2}[a-zA-Z])")
_TYPE_BY_CONVERSION = {"d": "int", "i": "int", "ld": "long", "lld": "long long", "f": "float"}
_TYPE_BY_CONVERSION |= {"lf": "double", "c": "char", "s": "char*", "u": "unsigned"}
_CONVERSION_BY_TYPE = {name: f"%{letters}" for letters, name in _TYPE_BY_CONVERSION.items()}
_CONVERSION_BY_TYPE |= {"int": "%d", "double": "%f", "short": "%d"}
_BINARY_OPERATORS = frozenset("= == != < > <= >= + - * / += -= *= /=".split())
_STRING_FUNCTIONS = frozenset("strlen strcmp strcpy strcat puts gets fgets".split())
_MAX_INSPECTED_USES, _MAX_COUNTED_USES, _MAX_SIZE_DIGITS = 12, 6, 9
_FORMAT_VOTES, _INTEGER_OPERATOR_VOTES, _OPERAND_VOTES = 6, 4, 2


class Usage(NamedTuple):
    base_type: str
    """The type of the variable, or of its elements."""
    subscript_count: int
    is_assigned: bool
    features: dict[str, float]


def find_undeclared_uses(snapshot: Snapshot, name: str) -> list[int]:
    """Return the token indices at which `name` has no declaration in scope."""
    return [
        index
        for index, text in enumerate(snapshot.token_texts)
        if text == name
        and snapshot.token_texts[index - 1] not in MEMBER_OPERATORS
        and not snapshot.find_declaration(name, snapshot.tokens[index].start)
    ]


def find_variables(snapshot: Snapshot, name: str) -> list[Declaration]:
    """Return the variables called `name` in any scope, without statements that were misparsed."""
    return [
        declaration
        for declaration in snapshot.declarations.get(name, ())
        if declaration.symbol in VARIABLE_SYMBOLS
        and declaration.type not in ("else", "return", "do")
    ]


def find_uses(snapshot: Snapshot, variable: Declaration) -> list[int]:
    """Return the token indices of the names that refer to `variable`, after its declaration."""
    return [
        index
        for index, token in enumerate(snapshot.tokens)
        if token.text == variable.name
        and token.start > variable.start
        and snapshot.token_texts[index - 1] not in MEMBER_OPERATORS
        and snapshot.find_declaration(token.text, token.start) == variable
    ]


def is_assigned(snapshot: Snapshot, index: int) -> bool:
    stop, _ = skip_subscripts(snapshot, index)
    return snapshot.token_texts[stop] == "=" or snapshot.token_texts[index - 1] in ("&", ">>")


def find_local_variables(snapshot: Snapshot, use: int) -> list[Declaration]:
    """Return the variables with the name at `use`, in any block of the same function."""
    body = find_function_body(snapshot, use)
    variables = find_variables(snapshot, snapshot.token_texts[use])
    return [variable for variable in variables if snapshot.get_token_index(variable.start) in body]


def starts_new_value(snapshot: Snapshot, index: int) -> bool:
    """Whether the name at `index` is assigned a value that does not depend on itself."""
    texts = snapshot.token_texts
    value = range(index + 2, find_expression_end(snapshot, index, (";", ",", *LINE_BREAKS)))
    return texts[index + 1] == "=" and not any(
        texts[use] == texts[index] and texts[use - 1] not in MEMBER_OPERATORS for use in value
    )


def is_modified(snapshot: Snapshot, index: int) -> bool:
    """Whether the name at `index` is assigned, read into, incremented or otherwise updated."""
    texts, (stop, _) = snapshot.token_texts, skip_subscripts(snapshot, index)
    is_updated = texts[index - 1] in ("++", "--") or texts[stop] in UPDATE_OPERATORS
    return is_updated or is_assigned(snapshot, index)


def is_own_initializer(snapshot: Snapshot, index: int, name: str) -> bool:
    """Whether the token at `index` is in the initializer of the variable `name`."""
    texts = snapshot.token_texts
    declaration = snapshot.find_declaration(name, snapshot.tokens[index].start)
    if not declaration or texts[index - 2 : index] in (["sizeof", "*"], ["(", "*"]):
        return False
    name_index = snapshot.get_token_index(declaration.start)
    position, _ = skip_subscripts(snapshot, name_index)
    if texts[position] != "=":
        return False
    while position < index and texts[position] not in (";", ",", *LINE_BREAKS):
        position = skip_token(snapshot, position)
    return position >= index > name_index


def is_other_operand(snapshot: Snapshot, index: int, name: str) -> bool:
    """Whether `name` at `index` would be compared with, subtracted from or assigned to itself."""
    texts = snapshot.token_texts
    return any(
        texts[start + 1] in _SELF_CANCELING_OPERATORS
        and texts[other] == name
        and texts[start - 1] not in _TIGHTER_OPERATORS
        and texts[start + 3] not in (*_TIGHTER_OPERATORS, "[", "(")
        for start, other in ((index, index + 2), (index - 2, index - 2))
        if 0 < start < len(texts) - 3
    )


def get_element_type(type_name: str, subscript_count: int) -> str:
    """Remove up to `subscript_count` pointer levels from the end of `type_name`."""
    return type_name[: len(type_name) - min(subscript_count, type_name.count("*"))]


def infer_usage(snapshot: Snapshot, use_indices: list[int]) -> Usage:
    """Each use votes for a type. The default is `int`."""
    texts, votes, subscript_count = snapshot.token_texts, Counter({"int": 1}), 0
    for index in use_indices[:_MAX_INSPECTED_USES]:
        stop, count = skip_subscripts(snapshot, index)
        format_type = get_format_type(snapshot, index, stop)
        if texts[index - 2] in _STRING_FUNCTIONS and texts[stop] in (",", ")"):
            format_type = "char*"
        subscript_count = max(subscript_count, count + format_type.count("*"))
        votes[format_type.rstrip("*")] += _FORMAT_VOTES
        if texts[index - 1] in ("[", "%") or texts[stop] in ("++", "--", "%"):
            votes["int"] += _INTEGER_OPERATOR_VOTES
        if texts[stop] in _BINARY_OPERATORS:
            votes[_get_operand_type(snapshot, stop + 1)] += _OPERAND_VOTES + (texts[stop] == "=")
        if texts[index - 1] in _BINARY_OPERATORS:
            votes[_get_operand_type(snapshot, index - 2)] += _OPERAND_VOTES
    del votes[""]
    has_assignment = any(is_assigned(snapshot, index) for index in use_indices)
    features = {"uses": min(len(use_indices) / _MAX_COUNTED_USES, 1), "written": has_assignment}
    return Usage(votes.most_common(1)[0][0], subscript_count, has_assignment, features)


def infer_dimension(snapshot: Snapshot, use_indices: list[int]) -> str:
    """Return the brackets that fit each loop, such as `[5]` for `v[i]` and `i < 5`.

    Return `DEFAULT_DIMENSION` unless each use is subscripted by a counter with a constant bound.
    """
    texts, sizes = snapshot.token_texts, []
    for use in use_indices:
        if texts[use + 1 : use + 4 : 2] != ["[", "]"]:
            return DEFAULT_DIMENSION
        headers = (i for i in range(use, 0, -1) if texts[i : i + 2] == [texts[use + 2], "="])
        start = find_expression_end(snapshot, next(headers, use), (";",))
        match texts[start + 1 : start + 5]:
            case [counter, "<" | "<=" as comparison, bound, ";"] if (
                counter == texts[use + 2] and bound.isdecimal() and len(bound) <= _MAX_SIZE_DIGITS
            ):
                sizes.append(int(bound) + (comparison == "<="))
            case _:
                return DEFAULT_DIMENSION
    return f"[{max(sizes)}]" if sizes else DEFAULT_DIMENSION


def is_floating_literal(token: Token) -> bool:
    characters = {*token.text.lower()}
    return token.kind == NUMBER and "x" not in characters and not characters.isdisjoint(".e")


def is_capitalized(name: str) -> bool:
    """Whether `name` is written like a word of text or a type, such as `Monday`."""
    return name[0].isupper() and name[1:].islower()


def _get_operand_type(snapshot: Snapshot, index: int) -> str:
    """Return the type of the operand that starts or ends at `index`; empty if it is unknown."""
    texts = snapshot.token_texts
    index = find_subscripted_name(snapshot, index)
    token = snapshot.tokens[index]
    if token.kind == CHARACTER:
        return "char"
    if token.text in ("sqrt", "sqrtf", "pow") or is_floating_literal(token):
        return "float"
    declaration = snapshot.find_declaration(token.text, token.start)
    if not declaration or declaration.type == "void":
        return ""
    stop, count = skip_subscripts(snapshot, index)
    if texts[stop] in MEMBER_OPERATORS:
        field = snapshot.find_declaration(f".{texts[stop + 1]}", token.start)
        return field.type if field else ""
    return get_element_type(declaration.type, count)


def get_format_type(snapshot: Snapshot, index: int, stop: int) -> str:
    """Return the type that a format string gives the argument from `index` to `stop`, if any."""
    opener = find_enclosing_bracket(snapshot, index)
    if opener is None or snapshot.tokens[opener + 1].kind != STRING:
        return ""
    conversions = find_conversions(snapshot.token_texts[opener + 1])
    arguments = split_bracket_items(snapshot, opener)[1:]
    for conversion, argument in zip(conversions, arguments, strict=False):
        if argument.stop == stop and 0 <= index - argument.start <= 1:
            return _TYPE_BY_CONVERSION.get(conversion, "")
    return ""


def infer_expression_type(snapshot: Snapshot, expression: range) -> str | None:
    """Return the type of a variable, a call or arithmetic on them; None for anything else."""
    types, index, has_operator = set(), expression.start, False
    while index < expression.stop:
        token = snapshot.tokens[index]
        index += 1
        if token.kind == NUMBER:
            integer_type = ("int", "long", "long long")[min(token.text.lower().count("l"), 2)]
            types.add("double" if is_floating_literal(token) else integer_type)
        elif token.kind == CHARACTER and (len(token.text) == len("'a'") or token.text[1] == "\\"):
            types.add("char")
        elif declaration := snapshot.find_declaration(token.text, token.start):
            type_name = declaration.type
            while (suffix := snapshot.token_texts[index]) in ("[", "(", *MEMBER_OPERATORS):
                if suffix == "[":
                    type_name = type_name.removesuffix("*")
                elif suffix != "(":
                    index += 1
                    field = snapshot.find_declaration(f".{snapshot.token_texts[index]}", 0)
                    if not field:
                        return None
                    type_name = field.type
                index = skip_token(snapshot, index)
            types.add(type_name)
        elif token.text in _ARITHMETIC_TOKENS:
            has_operator |= token.text not in "()"
        else:
            return None
    types.discard("void")  # A recursive call.
    if types.issubset(_ARITHMETIC_TYPES):
        return max(types, key=_ARITHMETIC_TYPES.index, default=None)
    return None if has_operator else types.pop()


def find_conversions(format_text: str) -> list[str]:
    """Return the letters of each conversion specifier that needs an argument, such as `ld`."""
    return [*filter(None, _CONVERSION.findall(format_text))]


def get_conversion(type_name: str | None) -> str:
    """Return the conversion specifier that prints `type_name`; empty if there is none."""
    return _CONVERSION_BY_TYPE.get(type_name or "", "")


def is_bare_format(literal: str) -> bool:
    """Whether the string `literal` has no text besides conversion specifiers and line breaks."""
    return not _CONVERSION.sub("", literal).replace("\\n", "").strip('" ')
