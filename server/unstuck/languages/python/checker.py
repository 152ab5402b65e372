"""Compiles a text with CPython: the learner's interpreter, if its version is not the server's."""

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.cpython import CPYTHON_MESSAGES
from unstuck.diagnostics.diagnostic import FATAL, CompilerDiagnostic
from unstuck.languages.project import Project
from unstuck.languages.python import compile_helper, notebook
from unstuck.languages.python.interpreter import SERVER_VERSION, format_version, select_interpreter
from unstuck.languages.python.positions import get_offset
from unstuck.languages.python.protected_lines import changes_protected_line, protect_line
from unstuck.text.lines import LineIndex

_REQUIRES_NEWER_VERSION = "newer"
"""The category of an error in code that a later Python accepts."""
_MODEL_TRAINING_VERSION = (3, 11)
"""The models were trained on this version's error messages."""
_MIN_TOP_LEVEL_AWAIT_VERSION = (3, 8)
_MIN_LAZY_IMPORT_VERSION = (3, 15)
_LAZY_IMPORT_PREFIXES = (["lazy", "import"], ["lazy", "from"])
_LAZY_IMPORT_CODES = (DiagnosticCode.INVALID_LAZY_IMPORT, DiagnosticCode.UNSUPPORTED_LAZY_IMPORT)
_MISSING_SEPARATOR_CODES = (DiagnosticCode.MISSING_COMMA, DiagnosticCode.MISSING_DICTIONARY_VALUE)
_EXCEPT_COMMA_MESSAGE = "multiple exception types must be parenthesized"


def check_source(text: str, project: Project) -> list[CompilerDiagnostic]:
    """Return one error, since CPython stops at the first, or else its warnings as remarks."""
    if changes_protected_line(text, project):
        return [CompilerDiagnostic("error", "a protected line was changed", 0, 0, category=FATAL)]
    code = notebook.get_python_source(text, project)
    interpreter = select_interpreter(project).interpreter
    if interpreter and project.is_notebook and interpreter.version < _MIN_TOP_LEVEL_AWAIT_VERSION:
        interpreter = None
    result = (interpreter or compile_helper).compile_source(code, project.is_notebook)
    if isinstance(result, list):
        return [
            CompilerDiagnostic("remark", message, 0, 0, category=category)
            for category, message in result
        ]
    lines, version = LineIndex(code), interpreter.version if interpreter else SERVER_VERSION
    error = convert_syntax_error(result, lines)
    line = lines[lines.get_line_index(error.start)]
    if version < SERVER_VERSION:
        local_error = _compile_locally(code, project)
        has_generic_messages = version < _MODEL_TRAINING_VERSION  # Mostly "invalid syntax".
        is_except_comma = line.split()[:1] == ["except"] and code.startswith(",", error.start)
        if has_generic_messages and is_except_comma:
            return [convert_syntax_error(SyntaxError(_EXCEPT_COMMA_MESSAGE, result.args[1]), lines)]
        if not local_error:
            return [_report_newer_syntax(error, text, version, project)]
        if has_generic_messages:
            error = local_error
            line = lines[lines.get_line_index(error.start)]
    elif version > SERVER_VERSION and error.code is DiagnosticCode.MISSING_COMMA:
        # Python 3.15 reports this for `{"a": 1, "b" 2}` too, and moves it in multiline code.
        local_error = _compile_locally(code, project)
        if local_error and local_error.code in _MISSING_SEPARATOR_CODES:
            error = local_error
    if error.code is DiagnosticCode.EXPRESSION_BETWEEN_STRINGS:
        # Python 3.11, whose wording the models know, suggested a comma only inside brackets.
        prefix_error = _compile_locally(code[: error.start], project)
        if not prefix_error or prefix_error.code is not DiagnosticCode.UNCLOSED_BRACKET:
            error = error._replace(canonical_message="invalid syntax")
    if version < _MIN_LAZY_IMPORT_VERSION and line.split()[:2] in _LAZY_IMPORT_PREFIXES:
        slots = (("version", format_version(version)),)
        error = error._replace(code=DiagnosticCode.UNSUPPORTED_LAZY_IMPORT, slots=slots)
    if error.code in _LAZY_IMPORT_CODES:
        protect_line(line, project)
    return [error]


def convert_syntax_error(error: SyntaxError, lines: LineIndex) -> CompilerDiagnostic:
    def convert_position(line_number: int, column_number: int | None) -> int:
        line_index = min(max(line_number, 1), len(lines)) - 1
        column = max((column_number or 1) - 1, 0)
        if error.text is None:  # Errors raised after parsing count bytes, not characters.
            return get_offset(lines, line_index, column)
        return lines.get_offset(line_index, column)

    start = convert_position(error.lineno or 1, error.offset)
    end = convert_position(error.end_lineno or error.lineno or 1, error.end_offset)
    code, slots, canonical_message = CPYTHON_MESSAGES.classify_message(error.msg)
    opening_line = dict(slots).get("opening_line")
    return CompilerDiagnostic(
        "error",
        error.msg,
        start,
        max(end, start),
        related_offset=convert_position(int(opening_line), 1) if opening_line else None,
        canonical_message=canonical_message,
        code=code,
        slots=slots,
    )


def _compile_locally(code: str, project: Project) -> CompilerDiagnostic | None:
    """Return the error that the server's interpreter reports for `code`."""
    result = compile_helper.compile_source(code, project.is_notebook)
    return None if isinstance(result, list) else convert_syntax_error(result, LineIndex(code))


def _report_newer_syntax(
    error: CompilerDiagnostic, text: str, version: tuple[int, ...], project: Project
) -> CompilerDiagnostic:
    """Restate an `error` of the learner's older interpreter in code that the server's accepts."""
    if error.code is DiagnosticCode.UNPARENTHESIZED_EXCEPTION_TYPES:
        return error  # Python 3.14 accepts `except KeyError, error:` with another meaning.
    if not error.template.startswith("f-string"):  # Other quotes fix that in every version.
        lines = LineIndex(text)
        protect_line(lines[lines.get_line_index(error.start)], project)
    return error._replace(
        message=f"{error.message} (in Python {format_version(version)})",
        category=_REQUIRES_NEWER_VERSION,
        slots=(("version", format_version(version)),),
    )
