"""The adapter for the `_s` functions of Microsoft's C library.

The standard functions take no buffer size, so a fix is offered only if it drops no bound.
"""

import re
from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import SuggestedFix
from unstuck.diagnostics.title import Title
from unstuck.languages.c.adapters.adaptation import (
    Adaptation,
    AdaptationContext,
    create_warning,
    find_undeclared_names,
)
from unstuck.languages.c.compiler.preambles import get_leading_includes
from unstuck.languages.c.diagnostics import Diagnostics, create_fix
from unstuck.text.edits import Edit, create_insertion

_STEMS_BY_RETURN_TYPE = {
    "int": "scanf sscanf fscanf vscanf vsscanf vfscanf wscanf swscanf fwscanf printf fprintf "
    "sprintf snprintf _snprintf vprintf vfprintf vsprintf vsnprintf wprintf swprintf strcpy "
    "strncpy strcat strncat wcscpy wcsncpy wcscat wcsncat memcpy memmove fopen _wfopen freopen "
    "tmpfile tmpnam getenv _dupenv strerror localtime gmtime ctime asctime mbstowcs wcstombs "
    "_itoa _ltoa _strlwr _strupr _strdate _strtime rand",
    "__SIZE_TYPE__": "strnlen wcsnlen fread",
    "char *": "gets strtok",
    "void *": "bsearch",
    "void": "qsort",
}
_DECLARATIONS = {
    # With this attribute, `(...)` is valid in every standard of C too.
    f"{stem}_s": f"__attribute__((overloadable)) {return_type} {stem}_s(...);"
    for return_type, stems in _STEMS_BY_RETURN_TYPE.items()
    for stem in stems.split()
} | {
    "errno_t": "typedef int errno_t;",
    "rsize_t": "typedef __SIZE_TYPE__ rsize_t;",
    "_countof": "#define _countof(array) (sizeof(array) / sizeof((array)[0]))",
    "_TRUNCATE": "#define _TRUNCATE ((__SIZE_TYPE__)-1)",
}
_NUMERIC_FORMAT = re.compile(r'"(?:[^%]|%[*\d]*[hlL]{0,2}[diufegx])*"')


def adapt_msvc(context: AdaptationContext, errors: Diagnostics) -> Iterator[Adaptation]:
    for name, error in find_undeclared_names(errors).items():
        if name in _DECLARATIONS and context.is_adaptable(name):
            _, offset = get_leading_includes(context.text)
            message, fixes = f"'{name}' is specific to MSVC", _create_fixes(context, name)
            notice = create_warning(DiagnosticCode.MSVC_NAME, message, error.start, *fixes)
            yield Adaptation(notice, (create_insertion(offset, f"\n{_DECLARATIONS[name]}\n"),))


def _create_fixes(context: AdaptationContext, name: str) -> list[SuggestedFix]:
    """Drops the `_s` of every call, unless one of them reads characters into a buffer."""
    calls, stem = context.find_tokens(name), name.removesuffix("_s")
    formats = ("".join(context.get_texts_from(call.start)[2:3]) for call in calls)
    if stem != "printf" and not (stem == "scanf" and all(map(_NUMERIC_FORMAT.fullmatch, formats))):
        return []
    edits = (Edit(call.start, call.end, stem) for call in calls)
    title = Title("replace-name", old=name, new=stem)
    return [create_fix(*edits, is_preferred=True, title=title)]
