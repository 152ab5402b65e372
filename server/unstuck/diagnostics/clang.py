"""The table from clang's messages, for C and C++, to diagnostic codes."""

import re
from functools import lru_cache

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.table import MessageTable, Slots

# Slots that any message can have, whatever its code.
_HEADER_LOCATION = re.compile(
    r"(?P<header_message>.*) \(in (?P<header_name>.+), line (?P<header_line>\d+)\)"
)
_SUGGESTION = re.compile(
    r"(?P<base_message>.*?); did you mean(?: (?:to use )?'(?P<suggestion>[^']+)'\?|.*)"
)
_STRING_TYPE = "(?:.*(?P<string_type>string))?"

# The slot `$name` of the message catalog is the first quoted text, so no row needs to capture it.
CLANG_MESSAGES = MessageTable(
    # Syntax
    (
        Code.MISSING_SEMICOLON,
        "expected ';' after (?P<construct>class|struct|union|enum|namespace).*",
    ),
    (Code.MISSING_SEMICOLON, "expected ';' in '(?P<context>for)' statement.*"),
    (Code.MISSING_SEMICOLON, "expected ';' at end of (?P<context>declaration list)"),
    (Code.MISSING_SEMICOLON, "expected ';'.*"),
    (Code.MISSING_CLOSING_PARENTHESIS, r"expected '(?P<closer>\))'.*"),
    (Code.MISSING_COLON, "expected ':'"),
    (Code.EXPECTED_EXPRESSION, "expected (?P<expected>expression)"),
    (Code.EXPECTED_IDENTIFIER, "expected (?P<expected>identifier)"),
    (Code.EXPECTED_DECLARATOR, "expected (?P<expected>identifier).+"),
    (Code.EXPECTED_TOKEN, r"expected '(?P<closer>[]}])'.*"),
    (Code.EXPECTED_TOKEN, r"expected '(?P<expected>[:(])' after '(?P<keyword>\w+)'.*"),
    (Code.EXPECTED_TOKEN, "expected '?(?P<expected>statement|while).*"),
    (Code.EXPECTED_TOKEN, r"expected (?:'[:({}\]]'|expression).*"),
    (Code.EXPECTED_UNQUALIFIED_ID, "expected unqualified.*"),
    (Code.EXPECTED_SCOPE_NAME, "expected (?:namespace|class) name.*"),
    (Code.EXPECTED_PARAMETER, "expected parameter declarator.*"),
    (Code.UNCLOSED_TEMPLATE_ARGUMENTS, "expected '>'.*|type-id cannot have a name.*"),
    (Code.EXTRANEOUS_TOKEN, r"extraneous (?:closing brace \()?'(?P<closer>[])}])'.*|extraneous.*"),
    (Code.INVALID_CHARACTER, r"unexpected character.*|character <U\+.*"),
    (Code.INVALID_SYNTAX, "unexpected ';' before '(?P<closer>.)'"),
    (Code.INVALID_SYNTAX, "unexpected type name .*: expected (?P<expected>expression)"),
    (Code.INVALID_SYNTAX, """expected "?(?P<expected>FILENAME|function body|member name).*"""),
    (Code.INVALID_SYNTAX, "(?:un)?expected.*"),
    (Code.INVALID_NUMBER, "invalid (?:suffix|digit) .* (?:decimal|integer|floating) constant"),
    (Code.LEADING_ZERO, "invalid digit .* in octal constant"),
    # Names
    (Code.UNDECLARED_IDENTIFIER, "use of undeclared identifier.*"),
    (Code.UNDECLARED_FUNCTION, "call to undeclared (?P<origin>library)?.*"),
    (Code.IMPLICIT_DECLARATION, "implicit.* declar.*"),
    (Code.UNKNOWN_TYPE, "unknown type name.*"),
    (Code.MISSING_TAG_KEYWORD, r"must use '(?P<tag>\w+)' tag to refer to type '(?P<type>\w+)'"),
    (Code.UNKNOWN_TEMPLATE, "no template named.*|unknown template.*"),
    (Code.UNKNOWN_MEMBER, "no member named '.+?' in namespace '(?P<namespace>.+?)'.*"),
    (Code.UNKNOWN_MEMBER, "no member named(?: '.+?' in '(?P<owner_type>.+?)')?.*"),
    (Code.UNKNOWN_MEMBER_TYPE, "no type named(?: '.+?' in namespace '(?P<namespace>.+?)')?.*"),
    (Code.UNDECLARED_NAME, "use of undeclared label '(?P<label>.+)'"),
    (Code.UNDECLARED_NAME, r".*(?:undeclared|no \w+ named).*"),
    (Code.AMBIGUOUS_NAME, "reference to '.+' is ambiguous.*"),
    (Code.CONFLICTING_SYMBOL_KIND, "redefinition of '.+' as different kind.*"),
    (Code.REPEATED_DEFAULT_ARGUMENT, "redefinition of default argument.*"),
    (Code.REDEFINITION, "redefinition of(?: .*(?P<difference>different type))?.*"),
    (Code.PRIVATE_MEMBER, r".*private (?:member of|constructor of class) '(?P<owner>\w+)'.*"),
    # Lexical errors and the preprocessor
    (Code.UNTERMINATED_COMMENT, r"unterminated /\*.*"),
    (Code.UNTERMINATED_CONSTRUCT, "unterminated.*"),
    (Code.UNTERMINATED_STRING, "missing terminating.*"),
    (Code.UNICODE_WHITESPACE, "treating Unicode character as whitespace.*"),
    (Code.INVALID_DIRECTIVE, "invalid preprocessing.*"),
    (Code.HEADER_NOT_FOUND, "'(?P<included_file>.+?)' file not found(?! with).*"),
    (Code.MISSING_DIRECTIVE_NAME, "macro name missing|empty filename"),
    (Code.CONFLICT_MARKER, "version control conflict marker.*"),
    (Code.TOO_MANY_ERRORS, "too many errors emitted.*"),
    # Statements
    (Code.OUTSIDE_LOOP, "'(?:break|continue|case|default)' statement not in.*"),
    (Code.OUTSIDE_FUNCTION, "while loop outside of a function"),
    (
        Code.NON_CONSTANT_EXPRESSION,
        "(?:expression|case value) is not an? (?:\\w+ )?constant expr.*",
    ),
    (Code.NON_CONSTANT_EXPRESSION, "integer constant expression must have integer type.*"),
    (
        Code.NON_CONSTANT_EXPRESSION,
        "(?P<size>fields must have a constant size|non-type template argument is not a constant|"
        "variable length array declaration cannot have 'static').*",
    ),
    (Code.NON_INTEGER_SWITCH, "statement requires expression of integer type.*"),
    (Code.DUPLICATE_CASE, "duplicate case value.*"),
    (Code.NESTED_FUNCTION, "function definition is not allowed.*"),
    (Code.JUMP_PAST_DECLARATION, "cannot jump from switch statement.*"),
    (
        Code.RETURN_VALUE_MISMATCH,
        r"(?P<function_kind>(?:non-)?void) function '\w+' should (?:not )?return a value.*",
    ),
    (Code.MISSING_RETURN, r"non-void \w+ does not return a value(?: in (?P<paths>all) control.*)?"),
    # Declarations
    (Code.IMPLICIT_INT, "type specifier missing.*"),
    (Code.MISSING_TYPE_SPECIFIER, "a type specifier.*"),
    (Code.UNTYPED_PARAMETERS, "a parameter list without types.*"),
    (Code.UNDECLARED_PARAMETER, "parameter .* was not declared.*"),
    (Code.DEFAULT_ARGUMENT_IN_C, "C does not support default arguments"),
    (Code.CONFLICTING_SPECIFIERS, "cannot combine with previous.*"),
    (Code.INVALID_INITIALIZER_OPERATOR, "invalid '(?P<operator>.+?)' at end of declaration.*"),
    (Code.MISPLACED_ARRAY_BRACKETS, "brackets are not allowed here.*"),
    (Code.INVALID_ARRAY_INITIALIZER, "array initializer must be.*"),
    (Code.NON_INTEGER_ARRAY_SIZE, "size of array has non-(?P<expected>integer) type.*"),
    (Code.CONFLICTING_TYPES, "conflicting types for.*"),
    (Code.CONFLICTING_RETURN_TYPES, "functions that differ only in their return type.*"),
    (Code.INVALID_MAIN_RETURN_TYPE, "'main' must return.*"),
    (Code.INVALID_MAIN_PARAMETERS, r".*(?:parameter of|too many parameters \(\d+\) for) 'main'.*"),
    (Code.NON_CONSTANT_INITIALIZER, "initializer element is not.*"),
    (Code.MISSING_ARRAY_SIZE, ".*needs an explicit size.*"),
    (Code.INITIALIZED_VARIABLE_LENGTH_ARRAY, "variable-sized object may not.*"),
    (Code.FOLDED_VARIABLE_LENGTH_ARRAY, "variable length array folded to constant array.*"),
    (Code.GLOBAL_VARIABLE_LENGTH_ARRAY, "variable length array declaration not allowed at file.*"),
    (Code.INCOMPLETE_ELEMENT_TYPE, ".*incomplete element type.*"),
    (Code.INCOMPLETE_VARIABLE_TYPE, "(?:variable has )?incomplete.*|tentative definition has.*"),
    (Code.INCOMPLETE_TYPE, ".*incomplete type.*"),
    (
        Code.UNDEFINED_TEMPLATE,
        r".*undefined template(?: 'std::(?:basic_)?(?P<std_name>\w+))?.*",
    ),
    # Calls
    (Code.TOO_FEW_ARGUMENTS, "too few arguments.*"),
    (Code.TOO_MANY_ARGUMENTS, "too many arguments.*"),
    (Code.VOID_ARGUMENT, "argument type 'void' is incomplete"),
    (Code.NO_MATCHING_FUNCTION, f"no matching function{_STRING_TYPE}.*"),
    (Code.NO_MATCHING_OVERLOAD, f"no matching (?P<cast>conversion){_STRING_TYPE}.*"),
    (Code.NO_MATCHING_OVERLOAD, f"no matching{_STRING_TYPE}.*"),
    (Code.NOT_CALLABLE, "called object.*"),
    (Code.UNCALLED_METHOD, "reference to non-static member function must be called.*"),
    (
        Code.FORMAT_MISMATCH,
        r"format specifies type '(?P<format_type>[^']+)'(?: \(aka '(?P<format_alias>[^']+)'\))? "
        r"but the argument has type '(?P<argument_type>[^']+)'"
        r"(?: \(aka '(?P<argument_alias>[^']+)'\))?",
    ),
    # Types of operands
    (Code.NOT_SUBSCRIPTABLE, "subscripted value is (?P<operand>not an array).*"),
    (Code.INVALID_SUBSCRIPT, "array subscript is not an (?P<expected>integer)"),
    (Code.INVALID_SUBSCRIPT, "subscript of pointer to (?P<operand>function).*|.*subscript.*"),
    (
        Code.INVALID_OPERANDS,
        r"invalid operands(?=(?:.*'(?P<floating_type>float|double)')?)"
        r"(?=(?: to binary expression \('(?P<first>[^']+)'.* and "
        f"'(?P<second>[^']+)')?){_STRING_TYPE}.*",
    ),
    (Code.INVALID_ASSIGNMENT_TARGET, "(?P<operand>array)?.*not assignable.*"),
    (Code.READ_ONLY_ASSIGNMENT, r"cannot assign to(?: variable '(?P<variable>\w+)')?.*"),
    (Code.ADDRESS_OF_VALUE, "cannot take the address of an rvalue.*"),
    (Code.INVALID_DEREFERENCE, "indirection requires (?P<expected>pointer) operand.*"),
    (Code.INVALID_DEREFERENCE, ".*indirection.*"),
    (Code.MEMBER_OF_FUNCTION, r"base of member reference is a function.*|member .* '\w+ \(\)'.*"),
    (Code.INVALID_MEMBER_ACCESS, "member reference type .* is (?P<operand>(?:not )?a pointer).*"),
    (Code.INVALID_MEMBER_ACCESS, "member reference base type .* (?P<operand>not a structure).*"),
    (Code.INVALID_MEMBER_ACCESS, ".*member reference.*"),
    (
        Code.INCOMPATIBLE_TYPE,
        "(?:passing|returning) '(?P<given>[^']+)'.* "
        "(?P<target>parameter|result) (?:of incompatible )?type '(?P<wanted>[^']+)'.*",
    ),
    (
        Code.INCOMPATIBLE_TYPE,
        r"initializing '(?P<wanted>[^']+)'.* incompatible type '(?=(?P<given>[^']+))"
        r"(?:(?P<value_type>[\w ]+\**)(?P<array_size>\[\d+\])?')?.*",
    ),
    (
        Code.INCOMPATIBLE_TYPE,
        "assigning to '(?P<wanted>(?P<target_type>[^']+))'.* "
        "incompatible type '(?P<given>[^']+)'.*",
    ),
    (Code.INCOMPATIBLE_TYPE, ".*incompatible type.*"),
    (
        Code.INVALID_CONVERSION,
        "(?:incompatible (?P<conversion>pointer to integer) conversion )?"
        "assigning to '(?P<target_type>[^']+)'.*",
    ),
    (Code.INTEGER_POINTER_CONVERSION, r"incompatible (?P<conversion>\w+ to \w+) conversion.*"),
    (Code.INVALID_CONVERSION, "cannot initialize .* '(?P<target_type>[^']+)' with.*"),
    (Code.NO_VIABLE_CONVERSION, f"no viable conversion{_STRING_TYPE}.*"),
    (Code.POINTER_INTEGER_COMPARISON, "comparison between pointer and integer.*"),
    (
        Code.ARRAY_INDEX_OUT_OF_BOUNDS,
        r"array index (?P<index>\d+) is past the end .*?\[(?P<size>\d+)\].*",
    ),
    # Classes, templates and constants of C++
    (Code.NON_CONST_METHOD, "'this' argument to member function .* not marked const.*"),
    (Code.MISMATCHED_METHOD, "(?:return type of )?out-of-line definition of.*"),
    (Code.CONSTRUCTOR_RETURN_TYPE, "(?:con|de)structor cannot have a return type.*"),
    (Code.SPECIFIER_OUTSIDE_CLASS, "'.+' .*(?:inside the|outside a) class.*"),
    (Code.EXTRA_QUALIFICATION, "extra qualification on member.*"),
    (Code.OPERATOR_PARAMETER_COUNT, "overloaded .* must be a .*binary operator.*"),
    (Code.DELETED_CONSTRUCTOR, "call to .*deleted (?:copy )?constructor.*"),
    (Code.DELETED_CONSTRUCTOR, "calling a protected constructor of class 'std::.*"),
    (Code.MISSING_BASE_INITIALIZER, ".*constructor for .* must explicitly initialize the.*"),
    (Code.PRIVATE_BASE, "cannot cast .* to its private base class.*"),
    (Code.NO_CALL_OPERATOR, "type .* does not provide a call operator.*"),
    (Code.MISSING_TEMPLATE_ARGUMENTS, "use of class template .* requires template arg.*"),
    (Code.MISSING_TEMPLATE_ARGUMENTS, "no viable constructor or deduction guide.*"),
    (Code.CONFLICTING_LAMBDA_RETURNS, "return type .* must match previous return type.*"),
    (Code.UNCAPTURED_VARIABLE, "(?:variable )?'.+' cannot be implicitly captured.*"),
    (Code.AMBIGUOUS_CALL, "call to '.+' is ambiguous.*"),
    (Code.NOT_A_CONDITION, "value of type .* is not contextually convertible to 'bool'.*"),
    (Code.NOT_A_RANGE, "invalid range expression of type.*"),
    (Code.LABEL_AT_BLOCK_END, r"label at end of compound statement is a C\+\+.*"),
    (Code.NON_CONSTANT_INITIALIZER, "constexpr variable .* must be initialized by a constant.*"),
    (Code.DOT_AFTER_TYPE, "cannot use dot operator on a type"),
    (Code.TYPE_AS_VALUE, "'.+' does not refer to a value.*"),
    (Code.ABSTRACT_CLASS, "(?:variable type .* is an|allocating an object of) abstract class.*"),
    (Code.NOTHING_TO_OVERRIDE, "only virtual member functions can be.*|.* marked 'override' .*"),
    (Code.METHOD_WITHOUT_OBJECT, "call to non-static member function without an object.*"),
    (Code.NON_INTEGER_ARRAY_SIZE, "array size expression must have integ.*"),
    (Code.NON_INTEGER_ARRAY_SIZE, "conversion from .* in a converted constant expression"),
    # Features of a later standard
    (Code.C99_COMMENT, "// comments.*"),
    (Code.C99_LOOP_DECLARATION, "GCC does not allow variable declarations in for loop.*"),
    (Code.CPP11_EXTENSION, r"(?:'auto' type specifier|range-based for loop) is a C\+\+11 ext.*"),
    (Code.UNSUPPORTED_AUTO, ".*'auto' (?:not allowed|return).*"),
    (Code.EXPLICIT_OBJECT_PARAMETER, ".*explicit object.*"),
)

UNDECLARED_CODES = (Code.UNDECLARED_IDENTIFIER, Code.UNDECLARED_FUNCTION, Code.UNDECLARED_NAME)
PARSE_ERROR_CODES = frozenset(
    {
        Code.MISSING_SEMICOLON,
        Code.MISSING_CLOSING_PARENTHESIS,
        Code.MISSING_COLON,
        Code.EXPECTED_EXPRESSION,
        Code.EXPECTED_IDENTIFIER,
        Code.EXPECTED_DECLARATOR,
        Code.EXPECTED_TOKEN,
        Code.EXPECTED_UNQUALIFIED_ID,
        Code.EXPECTED_SCOPE_NAME,
        Code.EXPECTED_PARAMETER,
        Code.UNCLOSED_TEMPLATE_ARGUMENTS,
        Code.EXTRANEOUS_TOKEN,
        Code.INVALID_CHARACTER,
        Code.INVALID_SYNTAX,
    }
)
"""The codes of errors at which the parser expected a different token."""


def set_clang_message(diagnostic: CompilerDiagnostic, message: str) -> CompilerDiagnostic:
    """Return a copy of `diagnostic` with `message`, and with that message's code and slots."""
    code, slots = classify_clang_message(message)
    return diagnostic._replace(message=message, code=code, slots=slots)


@lru_cache(maxsize=4096)
def classify_clang_message(message: str) -> tuple[Code, Slots]:
    """Return the code and slots of `message`. Cached, because every candidate fix is compiled."""
    slots: dict[str, str] = {}
    if location := _HEADER_LOCATION.fullmatch(message):
        slots, message = location.groupdict(), location["header_message"]
    if suggestion := _SUGGESTION.fullmatch(message):
        slots |= suggestion.groupdict("")
    code, row_slots, _ = CLANG_MESSAGES.classify_message(message)
    return code, (*row_slots, *(item for item in slots.items() if item[1]))
