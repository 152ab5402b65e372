"""The names and headers of the standard library, read from the bundled headers."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

HEADERS_DIRECTORY = Path(__file__).parents[2] / "headers"
UMBRELLA_HEADER = "bits/stdc++.h"

# A name that several headers declare belongs to the first of them.
STANDARD_HEADERS = (
    *("stdio.h", "stdlib.h", "string.h", "math.h", "ctype.h", "limits.h", "float.h", "time.h"),
    *("stdint.h", "assert.h", "errno.h", "locale.h", "signal.h", "setjmp.h", "wchar.h"),
    *("wctype.h", "inttypes.h", "strings.h", "unistd.h", "fcntl.h", "pthread.h", "complex.h"),
    *("sys/stat.h", "sys/time.h", "sys/wait.h", "sys/ioctl.h", "sys/socket.h", "dirent.h"),
)
_INDIRECTLY_DECLARED_NAMES = {
    "stdbool.h": "bool true false",
    "stdio.h": "FILE size_t stdin stdout stderr",
    "time.h": "time_t clock_t",
    "stdarg.h": "va_list va_start va_arg va_end",
    "limits.h": "LONG_MAX",
    "stdint.h": "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t",
}
_MACRO_OR_FUNCTION = re.compile(
    r"^#[ \t]*define[ \t]+([A-Za-z]\w+)|^[\w \t*]*?[ \t*]\(?([a-z]\w+) ?\(", re.MULTILINE
)
_KEYWORDS_BEFORE_PARENTHESIS = ("int", "void", "sizeof")
"""`_MACRO_OR_FUNCTION` also matches these, as in `void (*handler)(int)`."""
_CPP_HEADER_NAME = re.compile(r"[a-z_]{1,30}")


def invert_name_table(table: dict[str, str]) -> dict[str, str]:
    """Maps each of the space-separated names in the values of `table` to its key."""
    return {name: key for key, names in table.items() for name in names.split()}


@cache
def get_header_index() -> dict[str, str]:
    """Returns the header that declares each function, macro and common type."""
    headers = invert_name_table(_INDIRECTLY_DECLARED_NAMES)
    for header in STANDARD_HEADERS:
        text = (HEADERS_DIRECTORY / "libc" / header).read_text("utf-8")
        for macro, function in _MACRO_OR_FUNCTION.findall(text):
            headers.setdefault(macro or function, header)
    # A name such as `y1` is far more often a learner's variable than the library's function.
    return {
        name: header
        for name, header in headers.items()
        if not name[1:].isdigit() and name not in _KEYWORDS_BEFORE_PARENTHESIS
    }


@cache
def is_bundled_header(header: str) -> bool:
    """Whether `header` belongs to the bundled C library or to clang."""
    return any(contains_header(HEADERS_DIRECTORY / name, header) for name in ("libc", "clang"))


@cache
def is_cpp_header(header: str) -> bool:
    return header == UMBRELLA_HEADER or contains_header(HEADERS_DIRECTORY / "libcxx", header)


def is_standard_header(header: str) -> bool:
    return is_bundled_header(header) or is_cpp_header(header)


def filter_cpp_headers(headers: Iterable[str]) -> frozenset[str]:
    """Returns those of the C++ library, except its wrappers of C headers, such as `cstdio`."""
    return frozenset(
        name
        for name in headers
        if (name == UMBRELLA_HEADER or _CPP_HEADER_NAME.fullmatch(name))
        and is_cpp_header(name)
        and not (name[0] == "c" and is_bundled_header(f"{name[1:]}.h"))
    )


def contains_header(directory: Path, header: str) -> bool:
    """False if `header` is an absolute path or contains `..`."""
    path = Path(header)
    return not path.anchor and ".." not in path.parts and (directory / path).is_file()
