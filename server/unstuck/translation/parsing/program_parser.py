"""Parses a whole file of textbook pseudocode into a syntax tree."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from unstuck.translation.issues import Issue
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.block_boundaries import resolve_boundaries
from unstuck.translation.parsing.blocks import Entry, build_blocks
from unstuck.translation.parsing.cpp_statements import parse_statement
from unstuck.translation.parsing.cpp_types import convert_symbol
from unstuck.translation.parsing.desugaring import desugar_program
from unstuck.translation.parsing.dialects import Dialect
from unstuck.translation.parsing.lexer import (
    SourceLine,
    get_column_tolerance,
    tokenize,
)
from unstuck.translation.parsing.line_parser import parse_line
from unstuck.translation.parsing.line_repair import diagnose_line
from unstuck.translation.parsing.preprocessing import preprocess_lines
from unstuck.translation.parsing.references import resolve_references
from unstuck.translation.parsing.syntax_tree import Statement

_LINE_PREFIX = re.compile(
    r"\}\s*(?=\w)|(?:then,?|do(?! (?:while|until|the|following|nothing)\b|.* times\W*$))\s+(?=\w)",
    re.IGNORECASE,
)
_CPP_ONLY = re.compile(r"#|using |(?:std::)?cout\b")
_PLACEHOLDER_WORDS = {
    **dict.fromkeys(("if", "elif", "elseif", "else"), "if"),
    **dict.fromkeys(("for", "foreach"), "for"),
    **dict.fromkeys(("while", "loop", "repeat", "until"), "while"),
    **dict.fromkeys(("function", "procedure", "subroutine", "module", "method"), "function"),
}

type _LineParser = Callable[[str], list[Statement] | None]


class Program(NamedTuple):
    statements: list[Statement]
    dialect: Dialect
    lines: Mapping[int, SourceLine]
    issues: list[Issue]
    unparsed_lines: set[int]
    """The lines that have only a placeholder statement."""


def parse_program(
    lines: Sequence[SourceLine], dialect: Dialect, replacements: Mapping[int, str]
) -> Program:
    """`replacements` has the text to parse instead of a line's own."""
    originals = {line.number: line for line in lines}
    lines = preprocess_lines(lines, dialect)
    issues: list[Issue] = []
    parse = partial(
        parse_line,
        function_names=_find_function_names(lines),
        chains_assignments=dialect.chains_assignments,
    )
    entries = [
        entry for line in lines for entry in _create_entries(line, parse, replacements, issues)
    ]
    unparsed_lines = {entry.source.number for entry in entries if not entry.is_parsed}
    tolerance = get_column_tolerance(lines)
    resolve_boundaries(entries, dialect, tolerance, issues)
    statements, block_issues = build_blocks(entries, dialect, tolerance)
    issues += block_issues
    statements = desugar_program(statements, issues)
    resolve_references(statements, originals)
    return Program(statements, dialect, originals, issues, unparsed_lines)


def _find_function_names(lines: Sequence[SourceLine]) -> set[str]:
    statements = (statement for line in lines for statement in parse_line(line.text) or [])
    return {statement.name for statement in statements if isinstance(statement, tree.Function)}


def _create_entries(
    line: SourceLine, parse: _LineParser, replacements: Mapping[int, str], issues: list[Issue]
) -> Iterator[Entry]:
    text, column = line.text, line.column
    if prefix := _LINE_PREFIX.match(text):
        text = text[prefix.end() :]
        if prefix[0].startswith("}"):
            yield Entry(tree.Marker("end", line=line.number), line, column)
        elif not line.is_numbered:
            column += prefix.end()
    parsed = _parse_step(text, parse) if text else [Statement()]
    if line.number in replacements:
        parsed = parse_line(replacements[line.number])
    if not parsed and (diagnosis := diagnose_line(line)):
        issues.append(diagnosis[0])
        parsed = parse(diagnosis[1] or "")
    statements = parsed or [_create_placeholder(text)]
    for statement in tree.walk_statements(statements):
        statement.line = line.number
    statements[0].comment, statements[0].step_number = line.comment, line.step_number
    for statement in statements:
        yield Entry(statement, line, column, bool(parsed), statement.body)


def _parse_step(text: str, parse: _LineParser) -> list[Statement] | None:
    statements = None if _CPP_ONLY.match(text) and not text.endswith("endl;") else parse(text)
    is_cpp = text.endswith((";", "{", "}")) or text.startswith("#")
    if is_cpp and (cpp := parse_statement(text.removesuffix("{").strip())):
        is_declaration = bool(statements) and isinstance((statements or [])[0], tree.Declare)
        is_cpp_declaration = is_declaration and cpp.kind == "declaration" and not cpp.types
        if not statements or is_cpp_declaration:
            symbols = cpp.declared + cpp.inner
            names = [
                tree.Name(name) for name in sorted(cpp.used - {symbol.text for symbol in symbols})
            ]
            node_type = tree.VerbatimBlock if cpp.opens_block else tree.Verbatim
            return [node_type(cpp.text, names, list(map(convert_symbol, symbols)))]
    return statements


def _create_placeholder(text: str) -> Statement:
    """Keep the structure around a line that is not understood."""
    word = "".join(tokenize(text)[:1]).lower()
    condition = tree.Constant("true", tree.BOOL)
    match _PLACEHOLDER_WORDS.get(word):
        case "if":
            return tree.Branch(condition, word != "if")
        case "for":
            return tree.ForEach(tree.Name("item"), condition)
        case "while":
            return tree.While(condition, word == "until")
        case "function":
            return tree.Function("", [], tree.Variable(""), word)
    return Statement()
