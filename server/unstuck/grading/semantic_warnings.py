"""Selects the warnings that say that a program misbehaves.

A portability warning, such as one about an implicit `int` or a missing header, describes the
compiler and not the program's behavior, so its code is not listed.
"""

from collections.abc import Iterable

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.grading.parsing.python import PYTHON2_ALIASES

_SEMANTIC_CODES = frozenset(
    {
        # C and C++
        Code.FORMAT_MISMATCH,
        Code.MISSING_FORMAT_ARGUMENT,
        Code.ASSIGNMENT_CONDITION,
        Code.EMPTY_IF,
        Code.EMPTY_LOOP,
        Code.CHAINED_COMPARISON,
        Code.CONSTANT_LOGICAL_OPERAND,
        Code.UNINITIALIZED_VARIABLE,
        Code.CONDITIONAL_INITIALIZATION,
        Code.ARRAY_INDEX_OUT_OF_BOUNDS,
        Code.EMPTY_VECTOR_INDEX,
        Code.MISSING_RETURN,
        Code.RETURNED_LOCAL_ADDRESS,
        Code.UNCALLED_FUNCTION,
        Code.STRING_COMPARISON,
        Code.CHARACTER_COMPARISON,
        Code.CHARACTER_FOR_STRING,
        Code.MULTICHARACTER_LITERAL,
        Code.STRING_ADDITION,
        Code.INTEGER_DIVISION,
        Code.XOR_AS_POWER,
        Code.MISSPELLED_MAIN,
        Code.UNQUALIFIED_METHOD,
        Code.PROTOTYPE_MISMATCH,
        Code.UNDEFINED_FUNCTION,
        # Python
        Code.INCOMPATIBLE_TYPE,
        Code.INVALID_OPERANDS,
        Code.INVALID_SUBSCRIPT,
        Code.NOT_CALLABLE,
        Code.NOT_SUBSCRIPTABLE,
        Code.READ_ONLY_ASSIGNMENT,
        Code.TOO_FEW_ARGUMENTS,
        Code.TOO_MANY_ARGUMENTS,
        Code.UNKNOWN_MEMBER,
        Code.MISSING_COMMA,
        Code.UNDEFINED_NAME,
        Code.UNQUOTED_WORD,
        Code.UNASSIGNED_IN_BRANCH,
        Code.USED_BEFORE_ASSIGNMENT,
        Code.CALLED_BEFORE_DEFINITION,
        Code.UNINITIALIZED_ACCUMULATOR,
        Code.LOCAL_TO_FUNCTION,
        Code.MISSING_GLOBAL,
        Code.MISSING_SELF_PREFIX,
        Code.MISSING_SELF_PARAMETER,
        Code.METHOD_AS_FUNCTION,
        Code.MISSING_ASSIGNMENT,
        Code.UNCONVERTED_INPUT,
        Code.INVALID_CONCATENATION,
        Code.CALLED_NUMBER,
        Code.MISSING_ITEM_SEPARATOR,
        Code.SHADOWED_FUNCTION,
        Code.MISPLACED_PARENTHESIS,
        Code.DECIMAL_COMMA,
        Code.CARET_AS_POWER,
        Code.FUNCTION_AS_VALUE,
        Code.NONE_RESULT,
        Code.INVALID_ARGUMENT,
        Code.UNKNOWN_KEYWORD,
        Code.NOT_ITERABLE,
        Code.UNPACKING_MISMATCH,
        Code.ZERO_DIVISOR,
        Code.INDEX_OUT_OF_RANGE,
        Code.MISSING_KEY,
        Code.INVALID_NUMBER_STRING,
        Code.OUTSIDE_DOMAIN,
        Code.MISSPELLED_NAME,
        Code.MISSING_IMPORT,
        Code.MISSING_INSTANCE,
    }
)


def get_warning_names(diagnostics: Iterable[CompilerDiagnostic]) -> frozenset[str]:
    """Return the codes of the semantic warnings as words, such as `format mismatch`."""
    warnings = [diagnostic for diagnostic in diagnostics if diagnostic.severity == "warning"]
    codes = {warning.code for warning in warnings if not _is_python2_name(warning)}
    if any(map(_is_python2_name, warnings)):
        codes.discard(Code.UNCONVERTED_INPUT)  # Python 2's `input` evaluates what it reads.
    return frozenset(code.replace("-", " ") for code in codes & _SEMANTIC_CODES)


def _is_python2_name(warning: CompilerDiagnostic) -> bool:
    is_name = warning.code in (Code.MISSPELLED_NAME, Code.UNDEFINED_NAME)
    return is_name and any(name in PYTHON2_ALIASES for name in warning.quoted_texts[:1])
