"""Adapters for names that a glibc header declares, and the bundled header does not."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.languages.c.adapters.adaptation import (
    Adaptation,
    AdaptationContext,
    create_warning,
    find_undeclared_names,
)
from unstuck.languages.c.diagnostics import Diagnostics

_INTERNAL_TYPES = {
    f"__{sign}int{bits}_t": f"__{sign.upper()}INT{bits}_TYPE__"
    for sign in ("", "u")
    for bits in (8, 16, 32, 64)
} | {"__compar_fn_t": "__typeof__(int (*)(const void *, const void *))"}
_INTEGER_PROVIDERS = ("stdio.h", "stdlib.h", "math.h", "ctype.h", "time.h", "stdint.h", "unistd.h")


@cache
def _load_groups() -> dict[str, dict[str, str]]:
    table = tomllib.loads(Path(__file__).with_name("glibc_names.toml").read_text("utf-8"))
    return {
        name.replace(":", " "): group for group in table["group"] for name in group["names"].split()
    }


def adapt_internal_types(context: AdaptationContext, errors: Diagnostics) -> Iterator[Adaptation]:
    """For the types of glibc that no other C library has."""
    for name, error in find_undeclared_names(errors).items():
        if name not in _INTERNAL_TYPES or not context.is_adaptable(name):
            continue
        providers = ("stdlib.h",) if name == "__compar_fn_t" else _INTEGER_PROVIDERS
        if not context.headers.isdisjoint(providers):
            notice = create_warning(
                DiagnosticCode.GLIBC_INTERNAL_NAME, f"'{name}' is internal to glibc", error.start
            )
            yield Adaptation(notice, flags=(f"-D{name}={_INTERNAL_TYPES[name]}",))


def adapt_indirect_names(context: AdaptationContext, errors: Diagnostics) -> Iterator[Adaptation]:
    for name, error in find_undeclared_names(errors).items():
        if not (group := _load_groups().get(name)):
            continue
        providers = group["strict_providers" if context.is_strict else "providers"].split()
        provider = next((header for header in providers if header in context.headers), None)
        if provider and context.is_adaptable(name.removeprefix("struct ")):
            header = group["header"]
            message = f"'{name}' belongs to <{header}>; only glibc declares it in <{provider}>"
            fix = context.create_include_fix(header, name, error.start)
            notice = create_warning(
                DiagnosticCode.INDIRECT_HEADER,
                message,
                error.start,
                fix,
                header=header,
                provider=provider,
            )
            yield Adaptation(notice, flags=(f"-include{group['source']}",))


ADAPTERS = (adapt_indirect_names, adapt_internal_types)
