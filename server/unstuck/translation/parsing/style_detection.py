"""Decides whether a file is textbook pseudocode, and in which dialect, or C++-style pseudocode."""

import re
from collections.abc import Sequence

from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.dialects import (
    Dialect,
    detect_dialect,
    has_textbook_notation,
    load_dialects,
)
from unstuck.translation.parsing.lexer import SourceLine, mask_strings, tokenize
from unstuck.translation.parsing.line_parser import parse_line
from unstuck.translation.parsing.words import TYPE_WORD

_CPP_MAIN = re.compile(r"#include\b|(?:int|void|signed|int\d+_t) main ?\(.*\) ?\{?$")
_CPP_DECLARATION = re.compile(r"(?:const )?(?:int|long|double|float|char|bool|string|auto) .*;$")
_MIN_PARSED_SHARE = 0.75
_ARROW = re.compile(r"←|\w <- ")


def choose_dialect(lines: Sequence[SourceLine]) -> Dialect | None:
    """Return None for C++-style pseudocode, which describes a C++ program line by line."""
    steps = [mask_strings(line.text) for line in lines if line.text]
    published, is_textbook = detect_dialect(lines), has_textbook_notation(lines)
    has_arrow = any(map(_ARROW.search, steps))
    has_main = any(map(_CPP_MAIN.match, steps))
    if (has_main and not has_arrow) or (not is_textbook and _has_cpp_syntax(steps)):
        return None
    if is_textbook or (published and published.name == "gaddis"):
        return published or load_dialects()["english"]
    statements = {step: parse_line(step) for step in steps}
    variables = {
        root.identifier
        for parsed in statements.values()
        for statement in tree.walk_statements(parsed or [])
        for target in tree.get_targets(statement)
        if (root := tree.get_root_name(target))
    } - {"integer"}  # `d = integer = 5` declares `d`.
    typed_steps = [
        parsed
        for step, parsed in statements.items()
        if any(TYPE_WORD.match(word) for word in set(tokenize(step)) - variables)
    ]
    is_prose = 2 * sum(step[0].isupper() for step in steps) > len(steps)
    parsed_share = sum(map(bool, statements.values())) / len(statements)
    is_fully_parsed = parsed_share == 1 and all(map(_states_its_type, typed_steps))
    if typed_steps and not (is_fully_parsed or (is_prose and parsed_share >= _MIN_PARSED_SHARE)):
        return None
    if published:
        return published
    has_declaration = any(
        isinstance(statement, tree.Declare) for parsed in typed_steps for statement in parsed or []
    )
    return load_dialects()["english" if is_prose else "typed" if has_declaration else "plain"]


def _has_cpp_syntax(steps: Sequence[str]) -> bool:
    """Whether there is a C++ declaration, or a `}` that closes a block described in words."""
    has_unmatched_brace = "}" in steps and not any(step.endswith("{") for step in steps)
    return has_unmatched_brace or any(map(_CPP_DECLARATION.match, steps))


def _states_its_type(statements: Sequence[tree.Statement] | None) -> bool:
    """False for a step such as `n = integer`, whose type word was not parsed as a type."""
    names = (
        word
        for statement in tree.walk_statements(statements or [])
        for node in tree.walk_expressions(statement)
        if isinstance(node, tree.Name)
        for word in node.identifier.split("_")
    )
    return bool(statements) and not any(map(TYPE_WORD.match, names))
