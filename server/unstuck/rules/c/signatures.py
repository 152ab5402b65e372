"""Finds the signatures of a function, and the arguments of its calls."""

from collections.abc import Iterable

from unstuck.syntax.brackets import find_enclosing_bracket, split_bracket_items
from unstuck.syntax.language_syntax import Declaration
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import NAME


def find_signatures(snapshot: Snapshot, name: str) -> list[range]:
    """Return the tokens from return type to `)` of each prototype and definition of `name`."""
    signatures = []
    for declaration in snapshot.declarations.get(name, ()):
        start = index = snapshot.get_token_index(declaration.start)
        if declaration.symbol == "FUNCTION" and index + 1 in snapshot.matching_brackets:
            while snapshot.tokens[start - 1].kind == NAME or snapshot.token_texts[start - 1] == "*":
                start -= 1
            signatures.append(range(start, snapshot.matching_brackets[index + 1] + 1))
    return signatures


def find_parameter_position(snapshot: Snapshot, index: int) -> tuple[str, int] | None:
    """Return the function and the position of the parameter that contains the token at `index`."""
    opener = find_enclosing_bracket(snapshot, index)
    if opener is not None and snapshot.symbols[opener - 1 : opener + 1] == ["FUNCTION", "("]:
        for position, parameter in enumerate(split_bracket_items(snapshot, opener)):
            if index in parameter:
                return snapshot.token_texts[opener - 1], position
    return None


def find_parameters(snapshot: Snapshot, function: str, position: int) -> list[range]:
    """Return the parameter at `position` in each prototype and definition of `function`."""
    openers = (snapshot.matching_brackets[s[-1]] for s in find_signatures(snapshot, function))
    return _select_items(snapshot, openers, position)


def find_arguments(snapshot: Snapshot, function: str, position: int) -> list[range]:
    """Return the argument at `position` in each call of `function`."""
    texts, signatures = snapshot.token_texts, find_signatures(snapshot, function)
    openers = (
        index + 1
        for index, text in enumerate(texts)
        if text == function and texts[index + 1] == "(" and not any(index in s for s in signatures)
    )
    return _select_items(snapshot, openers, position)


def find_passed_variables(snapshot: Snapshot, function: str, position: int) -> list[Declaration]:
    tokens = (
        snapshot.tokens[argument.start]
        for argument in find_arguments(snapshot, function, position)
        if len(argument) == 1
    )
    return [*filter(None, (snapshot.find_declaration(token.text, token.start) for token in tokens))]


def _select_items(snapshot: Snapshot, openers: Iterable[int], position: int) -> list[range]:
    lists = (split_bracket_items(snapshot, opener) for opener in openers)
    return [items[position] for items in lists if position < len(items) and items[position]]
