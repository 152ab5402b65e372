"""Adapters for C23, the default standard from gcc 15 on.

The text is not compiled as C23: that would turn implicit declarations into errors, and libclang 18
lacks `constexpr` and `#embed`. Each construct is mapped to its GNU C17 equivalent instead.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from unstuck.diagnostics.diagnostic import SuggestedFix
from unstuck.languages.c.adapters.adaptation import (
    Adaptation,
    AdaptationContext,
    find_undeclared_names,
)
from unstuck.languages.c.diagnostics import Diagnostics, create_fix
from unstuck.languages.c.legacy_constructs import IMPLICIT_INT, is_rejected_by_compiler
from unstuck.languages.c.lexer import CHARACTER_PATTERN, create_lexer
from unstuck.syntax.tokens import CHARACTER, NAME, NUMBER, Token
from unstuck.text.edits import Edit

_YEAR = 2023
_MAX_TYPE_PROBES = 12
_BOOLEAN_MACROS = {"bool": "-Dbool=_Bool", "true": "-Dtrue=1", "false": "-Dfalse=0"}
_KEYWORD_FLAGS = {
    "nullptr": ("-Dnullptr=((void *)0)",),
    "nullptr_t": ("-Dnullptr_t=__typeof__((void *)0)",),
    # clang folds a `const` variable wherever a constant expression is required.
    "constexpr": ("-Dconstexpr=const", "-Wno-gnu-folding-constant"),
    "typeof": ("-Dtypeof=__typeof__",),
    "typeof_unqual": ("-Dtypeof_unqual(...)=__typeof__(((void)0, *(__typeof__(__VA_ARGS__) *)0))",),
    "static_assert": ("-Dstatic_assert=_Static_assert",),
    "alignas": ("-Dalignas=_Alignas",),
    "alignof": ("-Dalignof=_Alignof",),
    "thread_local": ("-Dthread_local=_Thread_local",),
    "unreachable": ("-Dunreachable()=__builtin_unreachable()",),
}
_C11_HEADERS = {
    "static_assert": "assert.h",
    "alignas": "stdalign.h",
    "alignof": "stdalign.h",
    "thread_local": "threads.h",
}
_REPLACEMENTS = {"nullptr": "NULL", "constexpr": "const", "typeof": "__typeof__"}
_NULL_HEADERS = frozenset("stddef.h stdio.h stdlib.h string.h time.h locale.h wchar.h".split())
_C23_LEXER = create_lexer(
    character=f"(?:u8)?{CHARACTER_PATTERN}",
    number=r"0[xX](?:[\w.]|(?<=[\da-fA-F])'(?=[\da-fA-F]))+|\.?\d(?:[\w.]|(?<=\d)'(?=\d))*",
)
_LITERAL_PREFILTER = re.compile(r"'(?:(?<=[\da-fA-F]')[\da-fA-F]|(?<=u8'))")
"""It starts with a literal, which makes a search many times faster."""


def adapt_booleans(context: AdaptationContext, errors: Diagnostics) -> Iterator[Adaptation]:
    undeclared = find_undeclared_names(errors)
    if undeclared.keys().isdisjoint(_BOOLEAN_MACROS):
        return
    free_names = [name for name in _BOOLEAN_MACROS if name not in context.snapshot.declarations]
    used_names = [name for name in free_names if name in undeclared]
    if used_names and context.is_adaptable(*free_names):
        name = min(used_names, key=lambda name: undeclared[name].start)
        error = undeclared[name]
        fix = context.create_include_fix("stdbool.h", name, error.start)
        if notice := context.create_notice(f"'{name}'", error.start, _YEAR, fix):
            # The original wording selects the examples, and the code the missing-header rule.
            message = f"{error.message.partition(';')[0]}; it requires C23 or <stdbool.h>"
            notice = notice._replace(
                message=message, canonical_message=error.message, code=error.code
            )
        yield Adaptation(notice, flags=tuple(_BOOLEAN_MACROS[name] for name in free_names))


def adapt_keywords(context: AdaptationContext, errors: Diagnostics) -> Iterator[Adaptation]:
    """clang reports most of these keywords as a syntax error somewhere on their line."""
    undeclared = find_undeclared_names(errors)
    for name, flags in _KEYWORD_FLAGS.items():
        tokens = context.find_tokens(name)
        if not (tokens or name in undeclared) or not _requires_c23(name, context):
            continue
        get_line_index = context.snapshot.lines.get_line_index
        error_lines = {get_line_index(error.start) for error in errors}
        if name in undeclared or any(get_line_index(t.start) in error_lines for t in tokens):
            offset = tokens[0].start if tokens else undeclared[name].start
            fixes = _create_keyword_fixes(name, tokens, offset, context)
            yield Adaptation(context.create_notice(f"'{name}'", offset, _YEAR, *fixes), (), flags)


def _requires_c23(name: str, context: AdaptationContext) -> bool:
    if name == "typeof" and not context.is_strict:
        return False
    if name in ("unreachable", "nullptr_t") and "stddef.h" not in context.headers:
        return False
    return _C11_HEADERS.get(name) not in context.headers and context.is_adaptable(name)


def _create_keyword_fixes(
    name: str, tokens: Sequence[Token], offset: int, context: AdaptationContext
) -> list[SuggestedFix]:
    if name in _C11_HEADERS:
        return [context.create_include_fix(_C11_HEADERS[name], name, offset)]
    if name not in _REPLACEMENTS or not tokens:
        return []
    edits = tuple(Edit(token.start, token.end, _REPLACEMENTS[name]) for token in tokens)
    if name == "nullptr" and _NULL_HEADERS.isdisjoint(context.headers):
        edits = context.create_include_fix("stddef.h", "NULL", offset).edits + edits
    # The fix is not preferred, so that valid code is not rewritten without review.
    return [create_fix(*edits, is_preferred=False)]


def adapt_auto(context: AdaptationContext, errors: Diagnostics) -> Iterator[Adaptation]:
    """Before C23, `auto x = 2.5;` declares an `int`."""
    if all(e.category != IMPLICIT_INT for e in errors) or not context.original.find_tokens("auto"):
        return
    names_by_edit = {
        Edit(token.start, token.end, "__auto_type"): following[0]
        for token in context.find_tokens("auto")
        if (following := context.get_tokens_from(token.end)[:2])
        and following[0].kind == NAME
        and following[-1].text == "="
    }
    for index, (edit, name) in enumerate(names_by_edit.items()):
        fixes = []
        if index < _MAX_TYPE_PROBES and (type_name := _probe_type(context, names_by_edit, edit)):
            fixes.append(create_fix(edit._replace(text=type_name), is_preferred=False))
        subject = f"'auto' as the type of '{name.text}'"
        notice = context.create_notice(subject, edit.start, _YEAR, *fixes)
        if notice and not is_rejected_by_compiler(IMPLICIT_INT, context.project):
            notice = notice._replace(severity="warning")
        yield Adaptation(notice, (edit,))


def _probe_type(context: AdaptationContext, names_by_edit: dict[Edit, Token], target: Edit) -> str:
    """Declares one variable as a struct, so that clang's error names its initializer's type."""
    probe = target._replace(text="struct { char unused; }")
    for error in context.get_diagnostics([probe if e == target else e for e in names_by_edit]):
        if error.start == names_by_edit[target].start and error.get_slot("value_type"):
            return error.get_slot("value_type") + " *" * bool(error.get_slot("array_size"))
    return ""


def adapt_literals(context: AdaptationContext, errors: Diagnostics) -> Iterator[Adaptation]:
    if not _LITERAL_PREFILTER.search(context.text):
        return
    literals = [
        token
        for token in _C23_LEXER.tokenize(context.text)
        if (token.kind == NUMBER and "'" in token.text)
        or (token.kind == CHARACTER and token.text.startswith("u8"))
        if token.text in context.original.text
    ]
    edits = tuple(
        Edit(start, end, text.replace("'", "") if kind == NUMBER else text.removeprefix("u8"))
        for kind, text, start, end in literals
    )
    if edits:
        subject = "a digit separator" if literals[0].kind == NUMBER else "the prefix 'u8'"
        fix = create_fix(*edits, is_preferred=False)
        yield Adaptation(context.create_notice(subject, edits[0].start, _YEAR, fix), edits)


def adapt_embed(context: AdaptationContext, errors: Diagnostics) -> Iterator[Adaptation]:
    if not context.find_tokens("embed") or not context.original.find_tokens("embed"):
        return
    lines = context.snapshot.lines
    for token, name in pairwise(context.tokens):
        if (token.text, name.text) == ("#", "embed"):
            edit = Edit(token.start, lines.ends[lines.get_line_index(token.start)], "0")
            yield Adaptation(context.create_notice("'#embed'", name.start, _YEAR), (edit,))


ADAPTERS = (adapt_booleans, adapt_keywords, adapt_auto, adapt_literals, adapt_embed)
