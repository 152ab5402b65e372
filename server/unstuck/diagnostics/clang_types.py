"""The C++ types that clang names in an error and in its notes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from unstuck.diagnostics.diagnostic import CompilerDiagnostic

_QUOTED_TYPE = re.compile(r"'([^']+)'(?: \(aka '([^']+)'\))?")
_QUALIFIERS = re.compile(r"\b(?:const |std::|basic_(?=string))|(?<=string)<char>|\s*&+$")
_CONVERSION_NOTE = re.compile(r".*no known conversion (from .*) for (\d+)\w\w argument.*")
_LVALUE_NOTE = re.compile(r".*(?:expects an lvalue for (\d+)|: (\d+)\w\w argument .* would lose).*")
_DEDUCTION_NOTE = re.compile(r".*deduced conflicting types for parameter '\w+' (.*)")


class ArgumentMismatch(NamedTuple):
    """An argument that a candidate function cannot take."""

    argument_index: int
    value_type: str = ""
    """Empty if the only obstacle is that the parameter is a reference without `const`."""
    target_type: str = ""


def parse_types(message: str) -> list[str]:
    """Return each quoted type with its aliases resolved, without `const`, `std::` and `&`."""
    return [_QUALIFIERS.sub("", alias or name) for name, alias in _QUOTED_TYPE.findall(message)]


def parse_argument_mismatches(error: CompilerDiagnostic) -> Iterator[ArgumentMismatch]:
    for note in error.notes:
        if (match := _CONVERSION_NOTE.fullmatch(note)) and len(types := parse_types(match[1])) == 2:
            yield ArgumentMismatch(int(match[2]) - 1, *types)
        elif match := _LVALUE_NOTE.fullmatch(note):
            yield ArgumentMismatch(int(match[1] or match[2]) - 1)


def parse_conflicting_types(error: CompilerDiagnostic) -> list[str]:
    """Return the two types that were deduced for one template parameter, or an empty list."""
    matches = filter(None, map(_DEDUCTION_NOTE.fullmatch, error.notes))
    return next((parse_types(match[1]) for match in matches), [])
