"""Token access for the checkers. A text is tokenized only when a diagnostic needs its tokens."""

from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from itertools import pairwise

from unstuck import languages
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import CHARACTER, LINE_BREAKS, STRING, Token


class Source:
    def __init__(self, text: str, is_cpp: bool = False) -> None:
        self.text, self.is_cpp = text, is_cpp

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot(languages.load_language("cpp" if self.is_cpp else "c"), self.text)

    @cached_property
    def tokens(self) -> list[Token]:
        """The tokens without line breaks."""
        return [token for token in self.snapshot.tokens if token.kind not in LINE_BREAKS]

    @cached_property
    def non_directive_tokens(self) -> list[Token]:
        """The tokens without line breaks and preprocessor directives."""
        tokens, is_in_directive = [], False
        for previous, token in pairwise(self.snapshot.tokens):
            if token.kind in LINE_BREAKS:
                is_in_directive &= previous.text == "\\"
            elif token.text == "#" and previous.kind in LINE_BREAKS:
                is_in_directive = True
            elif not is_in_directive:
                tokens.append(token)
        return tokens

    @cached_property
    def masked_text(self) -> str:
        """The text with spaces for comments and the contents of literals, at the same offsets."""
        characters = [character if character == "\n" else " " for character in self.text]
        for kind, text, start, end in self.tokens:
            if kind in (STRING, CHARACTER):
                characters[start], characters[end - 1] = text[0], text[-1]
            else:
                characters[start:end] = text
        return "".join(characters)

    def get_tokens_from(self, offset: int) -> list[Token]:
        return self.tokens[self._find_token_index(offset) :]

    def get_tokens_between(self, start: int, end: int) -> list[Token]:
        return self.tokens[self._find_token_index(start) : self._find_token_index(end)]

    def get_text_at(self, offset: int) -> str:
        """Returns the text of the first token that starts at or after `offset`, if any."""
        index = self._find_token_index(offset)
        return self.tokens[index].text if index < len(self.tokens) else ""

    def get_texts_from(self, offset: int) -> list[str]:
        return [token.text for token in self.get_tokens_from(offset)]

    def get_texts_before(self, offset: int) -> list[str]:
        """Returns the texts of the tokens before `offset`, nearest first."""
        return [token.text for token in reversed(self.tokens[: self._find_token_index(offset)])]

    def find_tokens(self, *texts: str) -> list[Token]:
        if not any(text in self.text for text in texts):
            return []
        tokens = (token for text in {*texts} for token in self._tokens_by_text.get(text, ()))
        return sorted(tokens, key=lambda token: token.start)

    @cached_property
    def _tokens_by_text(self) -> dict[str, list[Token]]:
        tokens_by_text = defaultdict(list)
        for token in self.tokens:
            tokens_by_text[token.text].append(token)
        return tokens_by_text

    def _find_token_index(self, offset: int) -> int:
        return bisect_left(self.tokens, offset, key=lambda token: token.start)
