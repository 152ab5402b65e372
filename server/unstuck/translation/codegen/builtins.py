"""The built-in functions of builtins.toml."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from unstuck.translation.parsing.dialects import Dialect
from unstuck.translation.parsing.syntax_tree import UNKNOWN, Type

_SIGNATURE = re.compile(r"([\w|]+)\((.*)\) (\w+)")
NUMERIC_PARAMETERS = {"int", "real", "number", "index", "position"}
TEXT_PARAMETERS = {"char", "character", "string"}
CONTAINER_PARAMETERS = {"list", "collection", "container", "map"}


class Builtin(NamedTuple):
    parameters: tuple[str, ...]
    mutated: tuple[bool, ...]
    result: str
    template: str
    is_guess: bool

    def accepts(self, types: Sequence[Type]) -> bool:
        has_same_count = len(types) == len(self.parameters)
        return has_same_count and all(map(_accepts_argument, self.parameters, types, strict=True))


def _accepts_argument(parameter: str, argument: Type) -> bool:
    if argument == UNKNOWN:
        return True
    if parameter in NUMERIC_PARAMETERS:
        return argument.is_number
    if parameter in TEXT_PARAMETERS:
        return argument.kind == "char" if parameter == "char" else argument.is_text
    if parameter == "map":
        return argument.name == "string"
    return argument.is_container or parameter not in CONTAINER_PARAMETERS


def normalize_name(name: str) -> str:
    return name.replace("_", "").lower()


@cache
def _load_tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("builtins.toml").read_text(encoding="utf-8"))


def get_helpers() -> Mapping[str, str]:
    return _load_tables()["helpers"]


@cache
def _load_builtins(dialect_name: str) -> dict[str, list[Builtin]]:
    tables = _load_tables()
    overloads: dict[str, list[Builtin]] = {}
    for signature, template in [*tables.get(dialect_name, {}).items(), *tables["common"].items()]:
        match = _SIGNATURE.fullmatch(signature)
        assert match, signature
        written = match[2].split(", ") if match[2] else []
        parameters = tuple(parameter.removesuffix("!") for parameter in written)
        mutated = tuple(parameter.endswith("!") for parameter in written)
        builtin = Builtin(parameters, mutated, match[3], template.lstrip("?"), template[0] == "?")
        for name in match[1].split("|"):
            overloads.setdefault(normalize_name(name), []).append(builtin)
    return overloads


def get_overloads(name: str, dialect: Dialect) -> list[Builtin]:
    return _load_builtins(dialect.name).get(normalize_name(name), [])
