"""Parses one line of pseudocode with grammar.lark."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedInput, VisitError
from lark.lexer import Lexer

from unstuck.translation.parsing.expression_builder import UnsupportedSyntaxError
from unstuck.translation.parsing.lexer import tokenize
from unstuck.translation.parsing.statement_builder import StatementBuilder
from unstuck.translation.parsing.syntax_tree import Expression, Statement

MAX_TOKEN_COUNT = 150
_FUNCTION_MARK = "<function>"
_DEFINITION_RULES = {"function_header", "typed_function_header"}


class _TokenStream(Lexer):
    """Passes on the tokens of lexer.py. The parser decides which terminal each one matches."""

    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, tokens: tuple[str, ...]) -> Iterator[Token]:  # type: ignore[override]
        return (Token("TOKEN", text) for text in tokens)


class _Parser:
    """An Earley parser: it needs no tables, so it loads quickly, and it accepts ambiguity."""

    def __init__(self) -> None:
        grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
        self._lark = Lark(grammar, lexer=_TokenStream, start=["line", "expression"])
        self._patterns = {
            terminal.name: re.compile(terminal.pattern.to_regexp(), re.IGNORECASE)
            for terminal in self._lark.terminals
        }
        expansions = [{symbol.name for symbol in rule.expansion} for rule in self._lark.rules]
        self._symbol_counts = list(map(len, expansions))
        self._rule_indices: dict[str, list[int]] = defaultdict(list)
        """The rules that contain each symbol."""
        for index, names in enumerate(expansions):
            for name in names:
                self._rule_indices[name].append(index)
        self._find_terminals = lru_cache(maxsize=4096)(self._match_terminals)
        self._earley: Any = self._lark.parser.parser
        self._earley.term_matcher = lambda terminal, token: (
            terminal.name in self._find_terminals(token.value)
        )

    def parse(self, tokens: tuple[str, ...], start: str) -> Tree[Token] | None:
        self._earley.predictions = self._select_rules(tokens)
        try:
            return self._lark.parse(tokens, start)
        except UnexpectedInput:
            return None

    def _match_terminals(self, text: str) -> set[str]:
        return {name for name, pattern in self._patterns.items() if pattern.fullmatch(text)}

    def _select_rules(self, tokens: tuple[str, ...]) -> dict[object, list[object]]:
        """Keep only the rules that `tokens` can satisfy, which is several times faster.

        Lark's predictions include those of each rule's first symbol, but it also predicts again
        from every new item, so a symbol's own rules are enough.
        """
        new_names = set().union(*map(self._find_terminals, tokens))
        missing_counts = self._symbol_counts.copy()
        usable = [index for index, count in enumerate(missing_counts) if not count]
        predictions: dict[object, list[object]] = defaultdict(list)
        while new_names or usable:
            for name in new_names:
                for index in self._rule_indices[name]:
                    missing_counts[index] -= 1
                    if not missing_counts[index]:
                        usable.append(index)
            new_names = set()
            for rule in map(self._lark.rules.__getitem__, sorted(usable)):
                if not (rules := predictions[rule.origin]):
                    new_names.add(rule.origin.name)
                rules.append(rule)
            usable = []
        return predictions


_load_parser = cache(_Parser)


@lru_cache(maxsize=2048)
def _parse_tokens(tokens: tuple[str, ...], start: str) -> Tree[Token] | None:
    if not 0 < len(tokens) <= MAX_TOKEN_COUNT:
        return None
    return _load_parser().parse(tokens, start)


def _parse_expression(text: str) -> Expression:
    if not (parse_tree := _parse_tokens(tokenize(text), "expression")):
        raise UnsupportedSyntaxError(text)
    expression: Expression = StatementBuilder(_parse_expression).transform(parse_tree)
    return expression


def _mark_calls(tokens: tuple[str, ...], function_names: Set[str]) -> Iterator[str]:
    for index, token in enumerate(tokens):
        is_call = token in function_names and tokens[index + 1 : index + 2] == ("(",)
        if is_call and tokens[index - 1 : index] != (".",):
            yield _FUNCTION_MARK
        yield token


def parse_line(
    text: str, function_names: Set[str] = frozenset(), chains_assignments: bool = True
) -> list[Statement] | None:
    """Return new statements for `text`, or None if the grammar does not accept it.

    A name in `function_names` that precedes `(` is a call, even if it is a keyword like `show`.
    """
    tokens = tokenize(text)
    parse_tree = _parse_tokens(tokens, "line")
    if not (
        parse_tree
        and any(subtree.data in _DEFINITION_RULES for subtree in parse_tree.iter_subtrees())
    ):
        parse_tree = _parse_tokens(tuple(_mark_calls(tokens, function_names)), "line") or parse_tree
    if not parse_tree:
        return None
    builder = StatementBuilder(_parse_expression, chains_assignments)
    try:
        statements: list[Statement] = builder.transform(parse_tree)
    except VisitError as error:
        # A malformed format string raises ValueError.
        if isinstance(error.orig_exc, UnsupportedSyntaxError | ValueError | VisitError):
            return None
        raise
    return statements
