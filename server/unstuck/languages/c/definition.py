"""The `Language` definition of C."""

import re

from unstuck.languages.c import symbols
from unstuck.languages.c.checker import check_source
from unstuck.languages.c.lexer import LEXER
from unstuck.languages.c.lint.linter import lint_source
from unstuck.languages.language import Language
from unstuck.syntax.tokens import LINE_BREAKS

_BASE_COST_MS, _CHARACTERS_PER_MS = 0.6, 4000
_KEYWORDS = (
    "auto break case char const continue default do double else enum extern float for "
    "goto if inline int long register return short signed sizeof static struct switch "
    "typedef union unsigned void volatile while"
).split()
_PUNCTUATION = (
    "( ) [ ] { } ; , . -> : ? = == != < > <= >= + - * / % ++ -- += -= *= /= %= & && | || "
    "! ~ ^ << >> &= |= ^= <<= >>= ... # \\ \" ' 0 1"
).split()
_LIBRARY_NAMES = (
    "include define main printf scanf getchar putchar malloc calloc free strlen sqrt pow NULL EOF"
).split()

_FUNCTION_DEFINITION = re.compile(
    r"^(?=[A-Za-z_])[^;{}#=()/]{0,200}?(?<![\w:~])(?P<name>[\w:~]++)"
    r"\s*\([^;{}#]{0,400}\)\s*(?P<body>\{.*\n(?:[ \t].*\n|\n)*+\})",
    re.MULTILINE,
)


def _normalize_program(text: str) -> object:
    return tuple(token.text for token in LEXER.tokenize(text) if token.kind not in LINE_BREAKS)


LANGUAGE = Language(
    name="c",
    lexer=LEXER,
    grammar=symbols.GRAMMAR,
    keywords=frozenset(_KEYWORDS),
    literal_symbols=(*_KEYWORDS, *_PUNCTUATION, *_LIBRARY_NAMES),
    abstract_symbols=symbols.ABSTRACT_SYMBOLS,
    check_source=check_source,
    find_declarations=symbols.find_declarations,
    get_name_symbol=symbols.get_name_symbol,
    normalize_program=_normalize_program,
    estimate_check_cost=lambda text: _BASE_COST_MS + len(text) / _CHARACTERS_PER_MS,
    function_pattern=_FUNCTION_DEFINITION,
    empty_body=";",
    has_significant_indentation=False,
    is_statically_typed=True,
    has_preprocessor=True,
    has_stream_operators=False,
    model_name="c",
    lint_source=lint_source,
    checks_release_gil=True,
)
