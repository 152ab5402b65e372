"""The adapter for math functions that gcc evaluates at compile time, as in `pi = acos(-1)`.

Such a call is compiled as an expression that is constant if and only if its arguments are.
"""

from collections.abc import Iterator

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.languages.c.adapters.adaptation import (
    Adaptation,
    AdaptationContext,
    find_undeclared_names,
)
from unstuck.languages.c.diagnostics import Diagnostics
from unstuck.text.edits import Edit, create_insertion

_FUNCTIONS = (
    "sqrt cbrt pow exp exp2 log log2 log10 ceil floor round fabs sin cos tan asin acos atan atan2"
).split()
_NAMES = [f"{prefix}{name}" for name in _FUNCTIONS for prefix in ("", "std::")]
_NON_CONSTANT_CODES = (
    Code.NON_CONSTANT_INITIALIZER,
    Code.NON_CONSTANT_EXPRESSION,
    Code.GLOBAL_VARIABLE_LENGTH_ARRAY,
)
_RESULT = "1e4"
"""Stands for the call's value. It is large, so that no index is reported as out of bounds."""


def adapt_folded_calls(context: AdaptationContext, errors: Diagnostics) -> Iterator[Adaptation]:
    is_gcc = context.project.toolchain.name == "gcc"
    if not is_gcc or not any(error.code in _NON_CONSTANT_CODES for error in errors):
        return
    snapshot, undeclared_names = context.snapshot, find_undeclared_names(errors)
    for token in context.find_tokens(*_NAMES):
        opener = snapshot.get_token_index(token.start) + 1
        closer = snapshot.matching_brackets.get(opener)
        is_declared = token.text.removeprefix("std::") not in undeclared_names
        is_call = snapshot.token_texts[opener] == "(" and context.is_adaptable(token.text)
        if closer and is_call and is_declared:
            prefix = Edit(token.start, token.end, f"({_RESULT} + 0 * ")
            suffix = create_insertion(snapshot.tokens[closer].end, ")")
            yield Adaptation(None, (prefix, suffix))
