"""Translates C++-style pseudocode: a beam search over the line model's output, with retries."""

from typing import NamedTuple

from unstuck.analysis.report import Request
from unstuck.text.edits import apply_edits
from unstuck.translation.codegen.cpp_style.declarations import DeclaredProgram, declare_names
from unstuck.translation.codegen.cpp_style.layout import Layout
from unstuck.translation.codegen.output_lines import GeneratedCode, join_lines
from unstuck.translation.compilation import (
    MAX_COMMENT_OUT_ROUNDS,
    Compilation,
    TranslatedSteps,
    TranslationContext,
    check_depth,
)
from unstuck.translation.inference.candidates import CandidateGenerator
from unstuck.translation.inference.search import Choice, Choices, choose_candidates
from unstuck.translation.inference.verification import check_choice
from unstuck.translation.issues import Issue
from unstuck.translation.parsing.cpp_statements import parse_statement
from unstuck.translation.parsing.outline import Step, parse_outline, walk_steps

_MAX_SEARCH_RETRIES = 4
_MIN_FIX_CONFIDENCE = 0.5


class _Attempt(NamedTuple):
    choices: Choices
    declared: DeclaredProgram
    compilation: Compilation
    errors: dict[Step, str]


def translate_cpp_style(text: str, context: TranslationContext) -> TranslatedSteps:
    return _Translator(text, context).translate()


class _Translator:
    def __init__(self, text: str, context: TranslationContext) -> None:
        self._steps, self._context, self._scope = parse_outline(text), context, context.scope or {}
        check_depth(max((step.depth for step in walk_steps(self._steps)), default=0))

    def translate(self) -> TranslatedSteps:
        with self._context.open_model() as model:
            attempt = self._search_lines(CandidateGenerator(model, self._steps))
        if attempt.errors:
            attempt = self._apply_fixes(attempt)
        for _ in range(MAX_COMMENT_OUT_ROUNDS):
            if not attempt.errors:
                break
            rejected = {
                step: Choice(None, compiler_error=message)
                for step, message in attempt.errors.items()
            }
            attempt = self._compile_choices({**attempt.choices, **rejected})
        declared = attempt.declared
        issues = [
            issue
            for step, choice in attempt.choices.items()
            for issue in check_choice(step, choice, declared.code.get(step, ""))
        ]
        issues += (Issue(step.line, "step-array-size") for step in declared.resized_steps)
        return TranslatedSteps(attempt.compilation, issues)

    def _search_lines(self, generator: CandidateGenerator) -> _Attempt:
        """Exclude a line that fails to compile and search again, unless that loses another step."""
        excluded: set[tuple[Step, str]] = set()
        choices = choose_candidates(self._steps, generator, self._scope, excluded)
        best = attempt = self._compile_choices(choices)
        for _ in range(_MAX_SEARCH_RETRIES):
            step = next(iter(attempt.errors), None)
            candidate = attempt.choices[step].candidate if step else None
            if not step or not candidate or candidate.is_verbatim:
                break
            excluded.add((step, candidate.line.text))
            choices = choose_candidates(self._steps, generator, self._scope, excluded)
            if _count_untranslated(choices) > _count_untranslated(best.choices):
                break
            attempt = self._compile_choices(choices)
            best = min(best, attempt, key=lambda other: len(other.compilation.errors))
        return best

    def _apply_fixes(self, attempt: _Attempt) -> _Attempt:
        """Apply the repair engine's confident fixes that change only one step's line."""
        lines, task = attempt.compilation.lines, self._context.task
        text = join_lines(lines)
        report = self._context.analyze(Request(text, "cpp", task.project, course=task.course))
        steps = {step.line: step for step in attempt.choices}
        choices = dict(attempt.choices)
        for fix in (
            diagnostic.fixes[0]
            for diagnostic in report.diagnostics
            if diagnostic.severity == "error" and diagnostic.fixes
        ):
            index = min(text.count("\n", 0, fix.edits[0].start), len(lines) - 1)
            before, after = text.split("\n"), apply_edits(text, fix.edits).split("\n")
            source_line = lines[index].source_line
            step = None if source_line is None else steps.get(source_line)
            is_local = after[:index] + after[index + 1 :] == before[:index] + before[index + 1 :]
            if step and is_local and fix.confidence >= _MIN_FIX_CONFIDENCE:
                line = parse_statement(after[index].strip().removeprefix("} ").removesuffix(" {"))
                if line and (candidate := choices[step].candidate):
                    repaired = candidate._replace(line=line)
                    choices[step] = choices[step]._replace(candidate=repaired, fix_title=fix.title)
        return attempt if choices == attempt.choices else self._compile_choices(choices)

    def _compile_choices(self, choices: Choices) -> _Attempt:
        declared = declare_names(self._steps, choices, self._scope)
        layout = Layout(self._steps, declared)
        is_program = self._context.scope is None
        lines = layout.render_program() if is_program else layout.render_block(self._steps)
        compilation = self._context.compile(GeneratedCode([], lines, layout.get_library_names()))
        steps: dict[int | None, Step] = {step.line: step for step in declared.code}
        errors = {
            steps[line]: message for line, message in compilation.errors.items() if line in steps
        }
        return _Attempt(choices, declared, compilation, errors)


def _count_untranslated(choices: Choices) -> int:
    return sum(choice.candidate is None for choice in choices.values())
