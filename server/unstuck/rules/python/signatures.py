"""How first courses call the common built-in functions and methods.

A signature is narrower than the real one: it omits parameters and types that beginners rarely use.
"""

from collections.abc import Mapping, Sequence
from enum import Flag, auto
from typing import NamedTuple


class Types(Flag):
    """The set of types that a value may have."""

    NUMBER = auto()
    STRING = auto()
    BOOLEAN = auto()
    STRING_LIST = auto()
    OTHER_COLLECTION = auto()
    NONE = auto()
    FUNCTION = auto()


NUMBER, STRING, BOOLEAN, STRING_LIST = Types.NUMBER, Types.STRING, Types.BOOLEAN, Types.STRING_LIST
COLLECTION = STRING_LIST | Types.OTHER_COLLECTION
ITERABLE = STRING | COLLECTION
DATA = NUMBER | ITERABLE
ANY_VALUE = DATA | BOOLEAN

COMMON_KEYWORD_ARGUMENTS = ("end", "sep", "key", "reverse")


class Signature(NamedTuple):
    parameters: Sequence[Types]
    required_count: int
    result: Types
    receiver: Types = ANY_VALUE
    """For a method: the types of the object before the dot."""


def _expand_names(signature_by_names: Mapping[str, Signature]) -> dict[str, Signature]:
    return {name: value for names, value in signature_by_names.items() for name in names.split()}


FUNCTION_SIGNATURES = _expand_names(
    {
        "abs sqrt exp floor ceil factorial log10": Signature([NUMBER], 1, NUMBER),
        "sin cos tan asin acos atan radians degrees": Signature([NUMBER], 1, NUMBER),
        "round log": Signature([NUMBER] * 2, 1, NUMBER),
        "randint": Signature([NUMBER] * 2, 2, NUMBER),
        "pow": Signature([NUMBER] * 3, 2, NUMBER),
        "range": Signature([NUMBER] * 3, 1, Types.OTHER_COLLECTION),
        "int float": Signature([NUMBER | STRING], 1, NUMBER),
        "str": Signature([ANY_VALUE], 1, STRING),
        "chr": Signature([NUMBER], 1, STRING),
        "ord": Signature([STRING], 1, NUMBER),
        "len": Signature([ITERABLE], 1, NUMBER),
        "sum": Signature([COLLECTION], 1, NUMBER),
        "sorted reversed": Signature([ITERABLE], 1, COLLECTION),
        "list set tuple": Signature([ITERABLE], 0, COLLECTION),
        "enumerate": Signature([ITERABLE, NUMBER], 1, Types.OTHER_COLLECTION),
        "input": Signature([STRING], 0, STRING),
        "eval": Signature([STRING], 1, ANY_VALUE),
        "open": Signature([STRING] * 2, 1, ANY_VALUE),
        "isinstance": Signature([ANY_VALUE, DATA | Types.FUNCTION], 2, BOOLEAN),
    }
)
METHOD_SIGNATURES = _expand_names(
    {
        "upper lower title capitalize swapcase": Signature([], 0, STRING, STRING),
        "isdigit isalpha isalnum isupper islower isspace": Signature([], 0, BOOLEAN, STRING),
        "strip lstrip rstrip": Signature([STRING], 0, STRING, STRING),
        "split": Signature([STRING, NUMBER], 0, STRING_LIST, STRING),
        "join": Signature([ITERABLE], 1, STRING, STRING),
        "replace": Signature([STRING, STRING, NUMBER], 2, STRING, STRING),
        "startswith endswith": Signature([ITERABLE], 1, BOOLEAN, STRING),
        "count": Signature([DATA], 1, NUMBER, ITERABLE),
        "index": Signature([DATA, NUMBER], 1, NUMBER, ITERABLE),
        "append": Signature([ANY_VALUE], 1, Types.NONE, COLLECTION),
        "items keys values": Signature([], 0, COLLECTION, COLLECTION),
        "get": Signature([DATA, ANY_VALUE], 1, ANY_VALUE),
        "readline": Signature([], 0, STRING),
        "readlines": Signature([], 0, STRING_LIST),
        "write": Signature([STRING], 1, Types.NONE),
    }
)
