"""Checks a line from the line model against its step, so that no mistranslation is silent."""

import math
import re
from collections.abc import Iterator

from unstuck.syntax.tokens import NAME, NUMBER
from unstuck.translation.inference.candidates import Candidate
from unstuck.translation.inference.coverage import IMPLICIT_NUMBERS
from unstuck.translation.inference.search import Choice
from unstuck.translation.issues import Issue
from unstuck.translation.parsing.lexer import mask_strings
from unstuck.translation.parsing.outline import Step
from unstuck.translation.parsing.words import split_words

_MIN_LOG_PROBABILITY = math.log(0.3)
_OPERATIONS = {
    r"\+=?|\+\+|plus|add\w*|sum|incr\w+|append\w*": r"\+|push|insert|append",
    r"-=?|--|minus|subtract\w*|decr\w+|reduce\w*|difference|negat\w+": r"-|< 0",
    r"\*=?|multipl[yi]\w*|product|twice|squared|cubed": r"\*|pow",
    r"/=?|div|divided?|half|halve|quotient": r"/|%",
    r"%=?|mod|modulo|modulus|remainder|odd|even|divisible": r"%|&|fmod",
    r"[<>]=?|greater|less|more|larger|smaller|exceeds|least|most|positive": r" [<>]=? |max|min",
    r"between": r" [<>]=? .* [<>]=? |abs|min|max|gcd|-",
    r"!=|not|unequal|different": r"!| [<>]=? |false",
    r"\^|power": r"\^|pow|\*",
    r"round\w*": "round|ceil|floor",
    r"sort\w*": "sort",
    r"reverse\w*": r"reverse|rbegin|--",
    r"swap|exchange": "swap",
    r"random\w*": "rand",
    r"read|input|get|enter": r"cin|scanf|get",
    r"print|output|display|show|write": "cout|put|print",
}
"""Maps the words for an operation to the pattern that its code must contain."""
_ARITHMETIC = re.compile(r" ([-+*/%])=? ")
_NEUTRAL_WORDS = set(
    "a an the of to it its is are be by then do if else otherwise while set let now value variable "
    "and with from in into as than equal equals or user".split()
)


def check_choice(step: Step, choice: Choice, code: str) -> Iterator[Issue]:
    """`code` is the final form of the line that the search chose for `step`."""
    line, candidate = step.line, choice.candidate
    if choice.compiler_error:
        yield Issue(line, "step-fails", {"said": choice.compiler_error}, "error")
    elif choice.unknown_name:
        yield Issue(line, "step-unknown-name", {"name": choice.unknown_name}, "error")
    elif not candidate:
        yield Issue(line, "step-unclear", {}, "error")
    if not candidate:
        return
    if choice.fix_title:
        yield Issue(line, "step-mended", {"title": choice.fix_title})
    for misspelled, name in choice.spelling_fixes:
        if misspelled.lower() != name.lower():
            yield Issue(line, "step-respelled", {"written": misspelled, "name": name})
    if not candidate.is_verbatim:
        if candidate.line.opens_block and not step.children:
            yield Issue(line, "step-empty")
        yield from check_candidate(step, candidate, code, is_strict=False)


def check_candidate(
    step: Step, candidate: Candidate, code: str, is_strict: bool
) -> Iterator[Issue]:
    """With `is_strict`, every word must be in the code, name an operation in it, or be neutral."""
    omitted = [
        *candidate.omitted_words,
        *_find_omissions(step.text, candidate.line.text, is_strict),
    ]
    is_unlikely = candidate.log_probability < _MIN_LOG_PROBABILITY
    if omitted:
        yield Issue(step.line, "step-leaves-out", {"code": code, "word": omitted[0]})
    elif is_unlikely or _has_additions(step.text, candidate.line.text, is_strict):
        yield Issue(step.line, "step-guessed", {"code": code})


def _find_omissions(step_text: str, code: str, is_strict: bool) -> Iterator[str]:
    code_words = {word.content.lower() for word in split_words(code)}
    masked_code = mask_strings(code)
    for word in split_words(step_text):
        spelling = word.content.lower()
        patterns = [
            pattern for words, pattern in _OPERATIONS.items() if re.fullmatch(words, spelling)
        ]
        is_copied = spelling in code_words or (word.kind != NAME and word.content in code)
        if word.is_quoted or (word.kind == NAME and is_copied):
            continue
        if patterns and not is_copied and not re.search(patterns[0], masked_code):
            yield word.text
        is_accounted_for = patterns or is_copied or spelling in _NEUTRAL_WORDS
        if is_strict and word.kind in (NAME, NUMBER) and not is_accounted_for:
            yield word.text


def _has_additions(step_text: str, code: str, is_strict: bool) -> bool:
    """Whether `code` has a number, string or arithmetic operator that the step does not imply."""
    step_words, code_words = split_words(step_text), split_words(code)
    spellings = {word.content.lower() for word in step_words}
    for word in code_words:
        if word.kind == NUMBER and word.text.lower() not in spellings | IMPLICIT_NUMBERS:
            return True
        if is_strict and word.is_quoted and word.content.strip().lower() not in {"", *spellings}:
            return True
    stated = [
        pattern
        for words, pattern in _OPERATIONS.items()
        if any(re.fullmatch(words, spelling) for spelling in spellings)
    ]
    operators = _ARITHMETIC.findall(mask_strings(code)) if is_strict else []
    return any(
        not any(re.search(pattern, operator) for pattern in stated) for operator in operators
    )
