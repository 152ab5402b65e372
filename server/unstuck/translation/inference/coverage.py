"""Finds the words of a step that its line of C++ omits."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest

from rapidfuzz import process
from rapidfuzz.distance import OSA

from unstuck.syntax.tokens import NAME, NUMBER, PUNCTUATION
from unstuck.translation.inference.lexicon import Lexicon, ProgramStatistics, Scope
from unstuck.translation.parsing.cpp_statements import Statement
from unstuck.translation.parsing.words import Word, split_words

_COPY_REWARD, _REPEATED_COPY_REWARD = 2.0, 1.0
_MIN_SIMILARITY = 0.72
_MIN_MISSPELLING_LENGTH = 5
IMPLICIT_NUMBERS = {"0", "1", "2"}
"""Code can express these without a literal: `!x`, `x++`, `x * x`."""
_ENGLISH_WORDS = set(
    "a in is to of as or size length len max min first last end start value number array string "
    "index count sum line space step time times digit element result input output set new".split()
)
_OPERATION_PATTERNS = {
    "^(?:read|input)": "cin|get|scanf|read|input",
    "^(?:print|output|display)": "cout|put|print",
    "exclusive": r" [<>] | != ",
    "inclusive": r" [<>]= ",
    "sqrt|square root": "sqrt",
    "absolute|abs": "abs",
    "maximum of|max of": r"max|\?",
    "minimum of|min of": r"min|\?",
    "down ?to": "-",
    "lowercase|lower case": r"lower|'[aA]'|\d\d",
    "uppercase|upper case": r"upper|'[aA]'|\d\d",
    "rounded up|ceiling": "ceil",
    "increment|incrementing": r"\+",
    "decrement|decrementing": "-",
    "break": "break|continue|return|>>|<<",
    "iterator": "iterator|auto|for",
    "modulo|divisible|multiple of": "%|fmod",
}
"""Maps a phrase in a step to the pattern that its code must contain."""


def find_required_words(
    step: Sequence[Word], lexicon: Lexicon, scope: Scope, statistics: ProgramStatistics
) -> list[Word]:
    """Return the step's literals, its names and its out-of-vocabulary words."""

    def is_required(word: Word, next_word: Word | None) -> bool:
        spelling = word.text.lower()
        if word.kind != NAME:
            is_symbol = spelling in ("?", "#", "@", "$")
            return (
                word.is_quoted
                or is_symbol
                or (word.kind == NUMBER and spelling not in IMPLICIT_NUMBERS)
            )
        if word.text in scope or (word.text in statistics.dimensions and spelling != "array"):
            return (
                spelling not in _ENGLISH_WORDS
                or not next_word
                or next_word.kind == PUNCTUATION
                or next_word.text == "and"
            )
        if re.fullmatch(r"[b-z]|[a-z]+\d+", spelling):
            return True
        return spelling not in lexicon.word_ids and not _is_misspelled(spelling, lexicon)

    return list(
        {
            word.text: word
            for word, next_word in zip_longest(step, step[1:])
            if is_required(word, next_word)
        }.values()
    )


def compute_copy_rewards(step: Sequence[Word], required_words: Collection[Word]) -> list[float]:
    """Return the reward for copying each word. A repeated word, as in `x = x + 1`, earns less."""
    counts = Counter(word.text for word in step)
    texts = {word.text for word in required_words if word.content.replace("\\n", "").strip()}
    return [
        (word.text in texts) * (_COPY_REWARD if counts[word.text] == 1 else _REPEATED_COPY_REWARD)
        for word in step
    ]


def find_omitted_words(
    step: Sequence[Word], required_words: Collection[Word], code: str
) -> Iterator[str]:
    step_text = " ".join(word.text.lower() for word in step if not word.is_quoted)
    for phrase, code_pattern in _OPERATION_PATTERNS.items():
        if (match := re.search(rf"\b(?:{phrase})\b", step_text)) and not re.search(
            code_pattern, code
        ):
            yield match[0]
    code_words = split_words(code.lower())
    literals = [word.content for word in code_words if word.is_quoted or word.kind == NUMBER]
    code_text = f" {' '.join(word.text for word in code_words)} "
    for word in required_words:
        content = word.content.lower().replace("\\n", "").strip()
        is_in_literal = not content or any(content in literal for literal in literals)
        if not is_in_literal and (word.is_quoted or f" {content} " not in code_text):
            yield re.sub(r" (?=[][)])|(?<=[\[(]) ", "", word.text)


def find_missing_dimensions(
    step: Sequence[Word], line: Statement, statistics: ProgramStatistics
) -> Iterator[str]:
    """Yield arrays that `line` declares with fewer dimensions than the program uses."""
    if any(word.text.lower().startswith("array") for word in step):
        for name in line.declared:
            is_scalar_type = name.type in ("int", "long long", "double", "bool", "char")
            if is_scalar_type and name.dimensions < statistics.dimensions.get(name.text, 0):
                yield f"{name.text}[…]"


@lru_cache(maxsize=1024)
def _is_misspelled(spelling: str, lexicon: Lexicon) -> bool:
    """Whether `spelling` is close to a vocabulary word. Short words match too easily."""
    closest = process.extractOne(
        spelling, lexicon.words, scorer=OSA.normalized_similarity, score_cutoff=_MIN_SIMILARITY
    )
    return len(spelling) >= _MIN_MISSPELLING_LENGTH and closest is not None
