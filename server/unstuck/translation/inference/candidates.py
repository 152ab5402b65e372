"""Generates the candidate lines of C++ for one step."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from unstuck.syntax.tokens import NAME
from unstuck.translation.inference import coverage
from unstuck.translation.inference.expression_merging import merge_expressions
from unstuck.translation.inference.lexicon import (
    MAX_STEP_WORDS,
    ProgramStatistics,
    Scope,
    StepContext,
    find_symbol,
)
from unstuck.translation.inference.model import LineModel
from unstuck.translation.inference.normalization import (
    has_type_word,
    normalize_case,
    normalize_step,
)
from unstuck.translation.inference.postprocessing import generate_fallbacks, postprocess_line
from unstuck.translation.inference.templates import INPUT_VERBS, match_template, match_typed_input
from unstuck.translation.inference.verbatim import parse_verbatim
from unstuck.translation.parsing.cpp_statements import (
    Statement,
    Symbol,
    has_unused_result,
    parse_statement,
)
from unstuck.translation.parsing.outline import Step
from unstuck.translation.parsing.syntax_tree import NEGATED_COMPARISONS
from unstuck.translation.parsing.words import Word, split_words

_OMISSION_PENALTY = -1.5
"""Added to the score for each required word that a line omits."""
_FALLBACK_PENALTY = -0.1
_LONG_STEP_WORDS = 9
_LOW_TEMPLATE_PRIOR, _HIGH_TEMPLATE_PRIOR = 0.2, 0.7
_UNTIL = re.compile(r"(?:(?:repeat|loop|do) )?until\b", re.IGNORECASE)


class Candidate(NamedTuple):
    line: Statement
    log_probability: float
    omitted_words: tuple[str, ...] = ()
    is_verbatim: bool = False
    """Whether the step is C++ already."""
    has_type_word: bool = True


class CandidateGenerator:
    def __init__(self, model: LineModel, steps: Sequence[Step]) -> None:
        self._model = model
        self._statistics = ProgramStatistics(steps)
        self._cache: dict[tuple[object, ...], list[Candidate]] = {}

    def get_candidates(self, step: Step, context: StepContext, scope: Scope) -> list[Candidate]:
        if verbatim := parse_verbatim(step, scope):
            return [Candidate(verbatim, 0.0, is_verbatim=True)]
        text = normalize_step(step.text)
        if line := match_typed_input(text, scope):
            return [Candidate(line, 0.0)]
        if text.lower() in ("do", "repeat") and step.children and (header := parse_statement("do")):
            return [Candidate(header, 0.0)]
        if until := _UNTIL.match(text):
            conditions = self._get_model_candidates(
                f"if {text[until.end() :]}",
                context._replace(opens_block=True, follows_do=False),
                scope,
            )
            return list(_negate_conditions(conditions, context.follows_do))
        return self._get_model_candidates(text, context, scope)

    def _get_model_candidates(
        self, text: str, context: StepContext, scope: Scope
    ) -> list[Candidate]:
        step_words = [normalize_case(word, scope) for word in split_words(text)]
        if not 0 < len(step_words) <= 2 * MAX_STEP_WORDS:
            return []
        # The cache key holds only the symbols that the step mentions. A declaration of
        # `now` does not refer to `Now`.
        lookup = scope.get if has_type_word(step_words) else partial(find_symbol, scope=scope)
        scope = {name.text: name for word in step_words if (name := lookup(word.text))}
        key = text, context, *scope.values()
        if key not in self._cache:
            self._cache[key] = list(self._decode_candidates(step_words, context, scope))
        return self._cache[key]

    def _decode_candidates(
        self, original_words: Sequence[Word], context: StepContext, scope: Scope
    ) -> Iterator[Candidate]:
        step_words = merge_expressions(original_words, scope)
        merged_symbols = {
            w.text: Symbol(w.text, "int") for w in step_words if w.kind == NAME and " " in w.text
        }
        model_scope = {**_get_input_symbols(step_words), **scope, **merged_symbols}
        required_words = coverage.find_required_words(
            step_words, self._model.lexicon, model_scope, self._statistics
        )
        lines: dict[str, float] = {}
        if len(step_words) <= MAX_STEP_WORDS:
            copy_rewards = coverage.compute_copy_rewards(step_words, required_words)
            lines = self._model.predict_lines(
                step_words, context, model_scope, self._statistics, copy_rewards
            )
        if template_line := match_template(original_words, context.opens_block, scope):
            model_probability = math.exp(lines.get(template_line.text, -math.inf))
            lines[template_line.text] = math.log(
                model_probability + self._get_template_probability(original_words, scope)
            )
        for code, log_probability in sorted(lines.items(), key=lambda pair: -pair[1]):
            processed = postprocess_line(code, scope, context.in_loop)
            for rank, text in enumerate([processed, *generate_fallbacks(processed, scope)]):
                if (line := parse_statement(text)) and not has_unused_result(text):
                    omitted_words = (
                        *coverage.find_omitted_words(step_words, required_words, code),
                        *coverage.find_missing_dimensions(step_words, line, self._statistics),
                    )
                    score = (
                        log_probability
                        + _OMISSION_PENALTY * len(omitted_words)
                        + _FALLBACK_PENALTY * rank
                    )
                    yield Candidate(
                        line, score, omitted_words, has_type_word=has_type_word(step_words)
                    )

    def _get_template_probability(self, step_words: Sequence[Word], scope: Scope) -> float:
        """Return the template's prior. The model is better on characters and on short steps."""
        if any(re.search("char|string", name.type) for name in scope.values()):
            return _LOW_TEMPLATE_PRIOR
        return _LOW_TEMPLATE_PRIOR if len(step_words) < _LONG_STEP_WORDS else _HIGH_TEMPLATE_PRIOR


def _get_input_symbols(step_words: Sequence[Word]) -> Scope:
    """Treat the targets of an input step as declared, as they are in the training data."""
    is_input = step_words[0].text.lower() in INPUT_VERBS.split("|")
    is_list = all(
        w.kind != NAME or v.text.lower() in (",", "and", "[") or w.text == "and"
        for v, w in pairwise(step_words[1:])
    )
    names = [word.text for word in step_words[1:] if word.kind == NAME and word.text != "and"]
    return {text: Symbol(text, "int") for text in names} if is_input and is_list else {}


def _negate_conditions(conditions: Sequence[Candidate], ends_do: bool) -> Iterator[Candidate]:
    """Convert `if` headers into `while` loops with the negated condition."""
    for condition in conditions:
        if match := re.fullmatch(r"if \((.*)\)", condition.line.text):
            simple = re.fullmatch(r"([^&|?=<>]+) (==|!=|<=?|>=?) ([^&|?=<>]+)", match[1])
            negated = (
                f"{simple[1]} {NEGATED_COMPARISONS[simple[2]]} {simple[3]}"
                if simple
                else f"!({match[1]})"
            )
            if line := parse_statement(f"while ({negated}){';' * ends_do}"):
                yield condition._replace(line=line)
