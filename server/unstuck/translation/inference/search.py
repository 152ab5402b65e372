"""Beam search over the steps' candidates, with consistent blocks and declarations."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from unstuck.languages.cpp.library import get_header_index
from unstuck.translation.inference.candidates import Candidate, CandidateGenerator
from unstuck.translation.inference.lexicon import Scope, StepContext
from unstuck.translation.parsing.cpp_statements import (
    Statement,
    Symbol,
    parse_statement,
    rename_identifiers,
)
from unstuck.translation.parsing.outline import Step
from unstuck.translation.parsing.words import find_similar_name

_BEAM_WIDTH = 4
_SCORE_MARGIN = 5.0
# Penalties, as log probabilities.
_UNTRANSLATED_PENALTY = -11.0
_EMPTY_BLOCK_PENALTY = -5.0
_UNDECLARED_PENALTY = -1.5
_SPELLING_PENALTY = -2.5
_SHADOWING_PENALTY = -0.5


class Choice(NamedTuple):
    candidate: Candidate | None
    """None for a step that could not be translated."""
    undeclared_names: tuple[str, ...] = ()
    """Names that first need a declaration at this step."""
    spelling_fixes: tuple[tuple[str, str], ...] = ()
    unknown_name: str = ""
    """The undefined name that prevented translation."""
    compiler_error: str = ""
    """The compiler's error message for its line."""
    fix_title: str = ""
    """The title of the fix that made its line compile."""

    @property
    def is_verbatim(self) -> bool:
        return bool(self.candidate and self.candidate.is_verbatim)


Choices = Mapping[Step, Choice]
ExcludedLines = Set[tuple[Step, str]]


class _Hypothesis(NamedTuple):
    score: float
    choices: dict[Step, Choice]
    frames: tuple[Scope, ...]
    """The names of each open block, the outermost first."""
    expired_names: frozenset[str]
    """Names that have gone out of scope."""
    implicit_names: Scope
    """Names assigned without a declaration. In pseudocode they outlive their block."""
    previous: Statement | None
    """The line of the last step in this block."""
    in_loop: bool

    @property
    def scope(self) -> Scope:
        return {text: name for frame in self.frames for text, name in frame.items()}


def choose_candidates(
    steps: Sequence[Step],
    generator: CandidateGenerator,
    scope: Scope,
    excluded_lines: ExcludedLines,
) -> Choices:
    start = _Hypothesis(
        0.0, {}, ({**scope, **_find_functions(steps, generator)},), frozenset(), {}, None, False
    )
    return _search_block([start], steps, generator, excluded_lines)[0].choices


def _find_functions(steps: Sequence[Step], generator: CandidateGenerator) -> Scope:
    """Collect function signatures first, since a call may precede the definition."""
    functions: dict[str, Symbol] = {}
    for step in (step for step in steps if step.children):
        candidates = generator.get_candidates(step, StepContext(step.line, True, False, False), {})
        best = max(candidates, key=lambda candidate: candidate.log_probability, default=None)
        if best and best.line.is_function:
            functions |= {name.text: name for name in best.line.declared}
    return functions


def _search_block(
    hypotheses: list[_Hypothesis],
    steps: Sequence[Step],
    generator: CandidateGenerator,
    excluded_lines: ExcludedLines,
) -> list[_Hypothesis]:
    for step in (step for step in steps if step.text):
        extended = [
            new
            for hypothesis in hypotheses
            for new in _extend_hypothesis(hypothesis, step, generator, excluded_lines)
        ]
        hypotheses = _prune_beam(extended)
        if step.children:
            in_loop = hypotheses[0].in_loop
            entered = [_enter_block(hypothesis) for hypothesis in hypotheses]
            hypotheses = [
                _exit_block(hypothesis, step, in_loop)
                for hypothesis in _search_block(entered, step.children, generator, excluded_lines)
            ]
    return hypotheses


def _prune_beam(hypotheses: list[_Hypothesis]) -> list[_Hypothesis]:
    """Keep the best hypothesis for each combination of scope and last statement."""
    hypotheses.sort(key=lambda hypothesis: -hypothesis.score)
    best_by_state: dict[object, _Hypothesis] = {}
    for hypothesis in hypotheses:
        if (
            len(best_by_state) < _BEAM_WIDTH
            and hypothesis.score > hypotheses[0].score - _SCORE_MARGIN
        ):
            shape = hypothesis.previous and (hypothesis.previous.kind, hypothesis.previous.inner)
            best_by_state.setdefault((frozenset(hypothesis.scope.values()), shape), hypothesis)
    return list(best_by_state.values())


def _enter_block(hypothesis: _Hypothesis) -> _Hypothesis:
    header = hypothesis.previous
    inner = {name.text: name for name in header.inner} if header else {}
    in_loop = hypothesis.in_loop or bool(header and header.is_loop)
    return hypothesis._replace(frames=(*hypothesis.frames, inner), previous=None, in_loop=in_loop)


def _exit_block(hypothesis: _Hypothesis, step: Step, in_loop: bool) -> _Hypothesis:
    candidate = hypothesis.choices[step].candidate
    line = candidate.line if candidate else None
    if line and line.is_function:
        return _Hypothesis(
            hypothesis.score,
            hypothesis.choices,
            hypothesis.frames[:-1],
            frozenset(),
            {},
            line,
            in_loop,
        )
    expired_names = hypothesis.expired_names.union(hypothesis.frames[-1])
    return hypothesis._replace(
        frames=hypothesis.frames[:-1], expired_names=expired_names, previous=line, in_loop=in_loop
    )


def _extend_hypothesis(
    hypothesis: _Hypothesis,
    step: Step,
    generator: CandidateGenerator,
    excluded_lines: ExcludedLines,
) -> Iterator[_Hypothesis]:
    scope = hypothesis.scope
    follows_do = bool(hypothesis.previous and hypothesis.previous.kind == "do")
    context = StepContext(step.line, bool(step.children), follows_do, hypothesis.in_loop)
    candidates = generator.get_candidates(step, context, {**hypothesis.implicit_names, **scope})
    resolved = [_resolve_names(candidate, hypothesis, scope, step) for candidate in candidates]
    unknown_names = [choice.unknown_name for choice in resolved if choice.unknown_name]
    for choice in resolved:
        # Reject a candidate that avoids an undefined name by omitting it.
        if not (candidate := choice.candidate) or {*unknown_names} & {*candidate.omitted_words}:
            continue
        line = candidate.line
        if (step, line.text) in excluded_lines or not (
            candidate.is_verbatim or _is_valid_in_block(line, step, hypothesis)
        ):
            continue
        score = candidate.log_probability + _EMPTY_BLOCK_PENALTY * (
            line.opens_block and not step.children
        )
        score += _UNDECLARED_PENALTY * bool(choice.undeclared_names) + _SPELLING_PENALTY * len(
            choice.spelling_fixes
        )
        score += _SHADOWING_PENALTY * sum(name.text in scope for name in line.declared)
        frames = [
            *hypothesis.frames[:-1],
            {**hypothesis.frames[-1], **{symbol.text: symbol for symbol in line.declared}},
        ]
        if choice.undeclared_names:
            frame_index = int(_is_in_function(hypothesis))
            frames[frame_index] = {
                **frames[frame_index],
                **{text: Symbol(text, "int") for text in choice.undeclared_names},
            }
        expired_names = hypothesis.expired_names.union(
            name.text for name in line.inner if not step.children
        )
        choices = {**hypothesis.choices, step: choice}
        implicit_names = {
            **hypothesis.implicit_names,
            **{symbol.text: symbol for symbol in line.declared if not candidate.has_type_word},
        }
        yield _Hypothesis(
            hypothesis.score + score,
            choices,
            (*frames,),
            expired_names,
            implicit_names,
            line,
            hypothesis.in_loop,
        )
    choices = {**hypothesis.choices, step: Choice(None, unknown_name=next(iter(unknown_names), ""))}
    yield hypothesis._replace(
        score=hypothesis.score + _UNTRANSLATED_PENALTY, choices=choices, previous=None
    )


def _is_in_function(hypothesis: _Hypothesis) -> bool:
    if len(hypothesis.frames) == 1:
        return False
    headers = (c.candidate for s, c in reversed(hypothesis.choices.items()) if s.depth == 0)
    header = next(headers)
    return bool(header and header.line.is_function)


def _is_valid_in_block(line: Statement, step: Step, hypothesis: _Hypothesis) -> bool:
    previous_text = hypothesis.previous.text if hypothesis.previous else ""
    if any(child.text for child in step.children) and not line.opens_block:
        return False
    if line.kind == "else" and not re.match(r"(?:else )?if\b|for \(.*\) if \(", previous_text):
        return False
    if (previous_text == "do" and line.kind != "while_of_do") or (line.is_function and step.depth):
        return False
    names = [name.text for name in line.declared if not name.is_function]
    return len({*names}) == len(names) and hypothesis.frames[-1].keys().isdisjoint(names)


def _resolve_names(
    candidate: Candidate, hypothesis: _Hypothesis, scope: Scope, step: Step
) -> Choice:
    """Classify each undeclared name as a new variable, a misspelling or undefined."""
    line = candidate.line
    declared_names = {name.text for name in line.declared + line.inner}
    undeclared_names, spelling_fixes = [], []
    for name in sorted(line.used - declared_names - scope.keys()):
        is_assigned = re.search(
            rf">> {name}\b|(?<![\w.]){name}(?:\[.*\])? = (?!.*\b{name}\b)", line.text
        )
        is_modified = re.search(rf"(?<![\w.]){name}(?:\[.*\])?(?: [-+*]?= |\+\+|--)", line.text)
        is_variable = is_assigned or is_modified or name in hypothesis.expired_names
        if (name in get_header_index() or name.startswith("__builtin_")) and not is_variable:
            continue
        similar_name = find_similar_name(name, scope)
        is_in_step = re.search(rf"\b{name}\b", step.text)
        is_new = name in hypothesis.expired_names or (
            is_assigned and similar_name and similar_name.lower() != name.lower()
        )
        if similar_name and is_in_step and not is_new and not candidate.is_verbatim:
            spelling_fixes.append((name, similar_name))
        elif is_variable and is_in_step:
            undeclared_names.append(name)
        elif not candidate.is_verbatim:
            return Choice(None, unknown_name=name if is_in_step else "")
    changed = (
        parse_statement(rename_identifiers(line.text, dict(spelling_fixes)))
        if spelling_fixes
        else line
    )
    return Choice(
        changed and candidate._replace(line=changed), (*undeclared_names,), (*spelling_fixes,)
    )
