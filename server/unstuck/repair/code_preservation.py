"""Checks that a change keeps the code that the learner wrote, and invents no value.

The checks compare what all hunks remove with what they add. Moving code, or putting it in quotes,
therefore loses nothing, however many tokens it takes.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from unstuck.rules.common.tokens import ARITHMETIC, COMPARISONS
from unstuck.syntax.name_similarity import are_similar_names, find_similar_names
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_diff import Hunk
from unstuck.syntax.tokens import LINE_BREAKS, NAME, NUMBER, PUNCTUATION

CONTROL_WORDS = frozenset(
    "if else elif for while do return break continue switch case def class try except finally "
    "import from global del raise assert with lambda yield not print printf scanf pass".split()
)
TYPE_KEYWORDS = frozenset(
    "auto bool char const double float int long short signed static unsigned void".split()
)
STATEMENT_SEPARATORS = frozenset([*LINE_BREAKS, ";"])
_STREAM_OPERATORS = frozenset(["<<", ">>"])
_BINARY_OPERATORS = (
    ARITHMETIC | COMPARISONS | _STREAM_OPERATORS | {*"= += -= *= /= %= && || and or".split()}
)
_MAX_SHORT_WORD_LENGTH, _MAX_ABBREVIATION_LENGTH = 2, 3
_MIN_KEYWORD_SIMILARITY = 0.4
_VALUE_PREFIXES = _BINARY_OPERATORS | {"if", "elif", "while"}
_CLAUSE_STARTS = ("and", "or", "&&", "||", ";")
_CONSTANTS = ("...", "\\", "None", "True", "False", "true", "false", "NULL", "EOF")
_QUOTES = ('"', "'")
_PART_PATTERN = re.compile(r"""\d+|[^\W\d_]+|[^\w\s"'\\]""")
_FORMATTING_PATTERN = re.compile(r"""%[\d.]*l*[a-z]|\\.|[{}]|^[a-zA-Z]+(?=["'])""")


def is_unrelated_name(old_name: str, new_name: str) -> bool:
    """`height` to `age`. A short name such as `n` says too little to be unrelated to another."""
    old_words, new_words = (set(name.lower().split("_")) for name in (old_name, new_name))
    is_descriptive = len(old_name) > _MAX_ABBREVIATION_LENGTH
    return is_descriptive and not (old_words & new_words or are_similar_names(old_name, new_name))


class TokenChange:
    def __init__(self, snapshot: Snapshot, hunks: Sequence[Hunk]) -> None:
        self._snapshot, self._hunks, self._texts = snapshot, hunks, snapshot.token_texts
        removed = Counter(text for hunk in hunks for text in hunk.get_removed(self._texts))
        added = Counter(text for hunk in hunks for text in hunk.texts)
        self._lost, self._new = removed - added, added - removed
        self._lost_text, self._new_text = _join_tokens(self._lost), _join_tokens(self._new)
        self._new_strings = _join_tokens(text for text in self._new if text.endswith(_QUOTES))

    def loses_code(self) -> bool:
        """Whether a value, an operand, an operator, a branch or a grouping is lost."""
        return any(
            self._loses_words(hunk) or self._loses_operator(hunk) or self._loses_grouping(hunk)
            for hunk in self._hunks
        )

    def invents_value(self) -> bool:
        """Whether a literal or an operand is added that only the learner could choose."""
        for hunk in self._hunks:
            previous, following = hunk.get_neighbors(self._texts)
            window = (self._texts[hunk.first - 2], previous, *hunk.texts, following)
            for index, triple in enumerate(zip(window, window[1:], window[2:], strict=False)):
                if hunk.texts and triple[1:] == ("(", ")") and triple[0] in _VALUE_PREFIXES:
                    return True  # An empty tuple.
                if index and triple[1] in self._new and self._is_invented(hunk, *triple):
                    return True
        return False

    def _get_remaining_row(self, hunk: Hunk) -> list[str]:
        span = self._snapshot.get_enclosing_row_span(hunk.first) if self._snapshot.row_count else ()
        return [self._texts[index] for index in span if not hunk.first <= index < hunk.stop]

    def _is_invented(self, hunk: Hunk, previous: str, text: str, following: str) -> bool:
        if text.endswith(_QUOTES):
            content = _FORMATTING_PATTERN.sub(" ", text)
            has_source = content != text or bool(self._lost_text)
            return len(text) == 1 or not (has_source and _has_parts(self._lost_text, content))
        if text in _CONSTANTS:
            return text.lower() not in self._lost_text.lower()
        if text.lstrip(".")[:1].isdigit():
            if (previous, following) == ("[", "]") or (hunk.texts.count("=") and text == "0"):
                # A declaration needs a size or an initial value.
                return TYPE_KEYWORDS.isdisjoint([*self._get_remaining_row(hunk)[:1], *hunk.texts])
            is_increment = text == "1" and previous in ("+=", "-=") and previous in self._new
            return not (is_increment or _has_parts(self._lost_text, text.replace(".", " ")))
        if not (self._is_word(text) and text.isidentifier()) or text in self._lost_text:
            return False
        if any(map(str.isidentifier, hunk.get_removed(self._texts))):
            return False  # `_loses_words` checks a rename.
        if previous in (*TYPE_KEYWORDS, "::") or following in ("(", "::", "."):
            return False  # A declaration, a function or a namespace is not a value.
        clause_start = self._texts[hunk.first - 2] if previous == "(" else previous
        may_repeat = clause_start in _CLAUSE_STARTS or following == "["
        if may_repeat and text in self._get_remaining_row(hunk):
            return False  # `n > 0 and < 9` repeats its subject.
        has_operator = not _BINARY_OPERATORS.isdisjoint(
            (previous, following, self._texts[hunk.first - 1])
        )
        return has_operator or previous in ("import", "?", ":") or not hunk.is_insertion

    def _loses_words(self, hunk: Hunk) -> bool:
        removed = [t for t in hunk.get_removed(self._snapshot.tokens) if t.kind not in LINE_BREAKS]
        lost = [
            token
            for token in removed
            if token.kind != PUNCTUATION
            and token.text in self._lost
            and not self._is_rewritten(token.text)
        ]
        previous, following = hunk.get_neighbors(self._texts)
        if not lost:  # Removing the backslash of a stray `\n` would leave the name `n`.
            return hunk.get_removed(self._texts)[-1:] == ["\\"] and following[:1].isalnum()
        if "\\" in self._texts[max(hunk.first - 1, 0) : hunk.stop]:
            return True
        replacements = [text for text in hunk.texts if text in self._new and text.isidentifier()]
        replacements = [text for text in replacements if text not in LINE_BREAKS]
        if replacements:
            return not all(self._is_replaced(token.text, replacements) for token in lost)
        words, keywords = [token.text for token in lost], self._snapshot.language.keywords
        if not CONTROL_WORDS.isdisjoint(words):  # Allow one of two adjacent ones to be removed.
            precedes_another = following in CONTROL_WORDS and (
                words != ["else"] or following == "if"
            )
            return not (previous in CONTROL_WORDS or precedes_another)
        if keywords.issuperset(words):
            return False
        is_one_word = len(lost) == 1 and lost[0].kind in (NAME, NUMBER)
        return not (is_one_word and self._is_stray_word(hunk, words[0]))

    def _is_stray_word(self, hunk: Hunk, word: str) -> bool:
        """Whether `word`, the only one that `hunk` loses, is no term of an expression."""
        previous, following = hunk.get_neighbors(self._texts)
        removed = [text for text in hunk.get_removed(self._texts) if text not in LINE_BREAKS]
        is_repeated = word.isidentifier() and word in self._get_remaining_row(hunk)
        if removed == ["=", word]:  # `i = i += 1`.
            return previous == word
        if removed == [word, "="]:  # `x = return y`, or the result of a void call.
            is_call = self._texts[hunk.stop + 1 : hunk.stop + 2] == ["("]
            is_static = self._snapshot.language.is_statically_typed
            is_result = is_static and is_call and word in self._snapshot.declarations
            return following == "return" or is_result
        is_juxtaposed = _BINARY_OPERATORS.isdisjoint((previous, following))
        is_item = previous in ("(", "[", ",") and following in (")", "]", ",")
        is_keystroke = len(word) <= _MAX_SHORT_WORD_LENGTH and is_juxtaposed and not is_item
        is_after_statement = previous in ("{", "}", ";", ")", ":") and following in LINE_BREAKS
        return removed == [word] and (
            (is_repeated and not is_item) or is_keystroke or is_after_statement
        )

    def _is_rewritten(self, text: str) -> bool:
        """Whether the lost token `text` is now in a string, or is split or joined differently."""
        if text.isidentifier() and len(text) <= _MAX_SHORT_WORD_LENGTH:
            return text in _PART_PATTERN.findall(self._new_text) or text in self._new_strings
        return _has_parts(self._new_text, text)

    def _is_replaced(self, word: str, replacements: Sequence[str]) -> bool:
        """Whether one of `replacements` may be what the learner meant by `word`."""
        keywords = self._snapshot.language.keywords
        if word in CONTROL_WORDS:
            return not (CONTROL_WORDS - {"pass"}).isdisjoint(replacements)
        if word in keywords or not word.isidentifier():
            return word in keywords
        if keywords.issuperset(replacements):
            return len(word) == _MAX_SHORT_WORD_LENGTH or bool(
                find_similar_names(word, replacements, min_similarity=_MIN_KEYWORD_SIMILARITY)
            )
        if any(are_similar_names(word, name) for name in replacements):
            return True
        merges_names = any(self._new[name] > self._lost[word] for name in replacements)
        return not (
            word in self._snapshot.declarations
            or merges_names
            or all(is_unrelated_name(word, name) for name in replacements)
        )

    def _loses_operator(self, hunk: Hunk) -> bool:
        """Whether `hunk` drops an operator that cannot be an accidental keystroke."""
        previous, following = hunk.get_neighbors(self._texts)
        removed = [text for text in hunk.get_removed(self._texts) if text in self._lost]
        lost = {text for text in removed if text not in self._new_strings} - {previous, following}
        if "?" in removed and previous in _VALUE_PREFIXES and not self._new_strings:
            return True  # `x = ???` is a placeholder for a value.
        if not lost:
            return False
        if "?" in lost and self._snapshot.language.is_statically_typed and previous == ")":
            return True  # `(n > 0) ? 1` lacks its second value.
        follows_operand = previous[-1] in ")]\"'" or self._is_word(previous)
        precedes_operand = following.startswith(("(", *_QUOTES)) or self._is_word(following)
        if lost & _STREAM_OPERATORS and self._snapshot.language.has_stream_operators:
            return follows_operand and precedes_operand and _STREAM_OPERATORS.isdisjoint(hunk.texts)
        if lost & {"!", "√"}:
            is_replaced = any(text.isidentifier() or "!" in text for text in self._new)
            is_exclamation = previous.endswith(_QUOTES) or not (follows_operand or precedes_operand)
            return not (is_replaced or is_exclamation)
        if lost & COMPARISONS:
            has_other = not {*COMPARISONS, "=", "in"}.isdisjoint((previous, *self._new, following))
            is_bracket = {"<", ">"} <= self._lost.keys()
            has_operand = follows_operand or precedes_operand or bool(hunk.texts)
            return has_operand and not (has_other or is_bracket or previous in LINE_BREAKS)
        if lost == {","}:
            return previous == "(" and not hunk.texts and not following.endswith(_QUOTES)
        return bool(lost & {"%", "//"}) and follows_operand and not self._new

    def _loses_grouping(self, hunk: Hunk) -> bool:
        """`(a + b) * c` to `a + b * c`."""
        closer = self._snapshot.matching_brackets.get(hunk.first, 0)
        if hunk.get_removed(self._texts) != ["("] or "(" not in self._lost or ")" not in self._lost:
            return False
        operators = ARITHMETIC.intersection(self._texts[hunk.first + 2 : closer - 1])
        neighbors = (self._texts[hunk.first - 1], *self._texts[closer + 1 : closer + 2])
        return bool(operators) and not (ARITHMETIC - {"+"}).isdisjoint(neighbors)

    def _is_word(self, text: str) -> bool:
        is_syntax = text in LINE_BREAKS or text in self._snapshot.language.keywords
        return text[:1].isalnum() and not is_syntax


def _join_tokens(texts: Iterable[str]) -> str:
    return " ".join(text for text in texts if text not in LINE_BREAKS)


def _has_parts(container: str, text: str) -> bool:
    """Whether each word, number and symbol of `text` occurs in `container`, ignoring spaces."""
    compact = container.replace(" ", "")
    return all(part in compact for part in _PART_PATTERN.findall(text))
