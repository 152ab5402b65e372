"""Replaces English references to variables, such as `it` or `the next grade`, with their names."""

from collections.abc import Mapping, Sequence

from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.lexer import SourceLine, tokenize
from unstuck.translation.parsing.statement_builder import IMPLICIT_RESULT
from unstuck.translation.parsing.syntax_tree import Name, Statement

_NEUTRAL_WORDS = set(
    "current final new next updated running value number variable result array list string".split()
)
"""In `the running total`, the variable is `total`."""
_LAST_RESULT = {"it", "result", "answer"}
_OPERATION_NOUNS = {"sum", "product", "difference", "quotient", "average"}


def resolve_references(statements: Sequence[Statement], lines: Mapping[int, SourceLine]) -> None:
    steps = list(tree.walk_statements(statements))
    written_words = {token for line in lines.values() for token in tokenize(line.text)}
    parameters = {parameter.name for step in steps for parameter in getattr(step, "parameters", [])}
    read = {name.identifier for step in steps for name in tree.get_read_names(step)}
    assigned = parameters | {
        name.identifier
        for step in steps
        for name in tree.get_names(step)
        if _is_assigned(name, step)
    }
    last_target = ""
    for step in steps:
        for name in tree.get_names(step):
            identifier = name.identifier
            is_phrase = "_" in identifier and identifier not in written_words
            if is_phrase and identifier not in read & assigned:
                name.identifier = _shorten_phrase(name, step, read, assigned)
            elif last_target and _is_result_reference(identifier, last_target, assigned):
                name.identifier = last_target
        targets = tree.get_targets(step)
        if len(targets) == 1 and isinstance(targets[0], Name):
            last_target = targets[0].identifier


def _is_assigned(name: Name, statement: Statement) -> bool:
    return not any(name is read_name for read_name in tree.get_read_names(statement))


def _is_result_reference(identifier: str, last_target: str, assigned: set[str]) -> bool:
    words = _LAST_RESULT | _OPERATION_NOUNS if last_target == IMPLICIT_RESULT else _LAST_RESULT
    return identifier in words - assigned


def _shorten_phrase(name: Name, statement: Statement, read: set[str], assigned: set[str]) -> str:
    """Return the one word of the phrase that other steps use as a variable, or the phrase."""
    words = name.identifier.split("_")
    if _is_assigned(name, statement):
        is_spelled_differently = "".join(words).lower() in {other.lower() for other in read}
        matches = [] if is_spelled_differently else [word for word in words if word in read]
    else:
        matches = [word for word in words if word.lower() not in _NEUTRAL_WORDS]
        if "_".join(matches) in assigned:
            matches = ["_".join(matches)]
        if "".join(words).lower() in {other.replace("_", "").lower() for other in assigned}:
            matches = []
    return matches[0] if len(matches) == 1 else name.identifier
