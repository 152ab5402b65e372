"""Chooses the translator for a text, and words its issues as diagnostics."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from unstuck.analysis.report import AnalysisError, Analyze, Diagnostic, Fix, Task
from unstuck.messages.overrides import MessageOverrides
from unstuck.text.lines import LineIndex
from unstuck.text.normalization import NormalizedText
from unstuck.translation.codegen.output_lines import add_preamble, join_lines
from unstuck.translation.compilation import TranslatedSteps, TranslationContext
from unstuck.translation.cpp_style_translator import translate_cpp_style
from unstuck.translation.issues import EXPLAINED_KEYS, Issue
from unstuck.translation.parsing.lexer import split_lines
from unstuck.translation.parsing.style_detection import choose_dialect
from unstuck.translation.results import Translation
from unstuck.translation.textbook_translator import translate_textbook

_MAX_STEP_COUNT = 400
_UNCERTAIN_FIX_CONFIDENCE = 0.5


def translate_program(
    task: Task[Any], model_directory: str | None, analyze: Analyze
) -> Translation:
    context = TranslationContext(task, analyze, model_directory, add_preamble)
    compilation, issues = translate_steps(NormalizedText(task.text).text, context)
    diagnostics = build_diagnostics(task.text, issues, task.course.wording)
    for message in list(compilation.errors.values())[:1]:
        label = task.course.wording.render_label("program-fails", said=message)
        diagnostics += (Diagnostic("error", 0, 0, label, "", (), (), ()),)
    return Translation(
        diagnostics,
        _combine_fixes(diagnostics, task.course.wording),
        text=join_lines(compilation.lines),
        compiles=not compilation.errors,
        sources=tuple(line.source_line for line in compilation.lines),
    )


def translate_steps(text: str, context: TranslationContext) -> TranslatedSteps:
    lines, course = split_lines(text), context.task.course
    if len(lines) > _MAX_STEP_COUNT:
        raise AnalysisError(
            f"This has {len(lines):,} steps; Unstuck translates at most {_MAX_STEP_COUNT}."
        )
    if not any(line.text for line in lines):
        raise AnalysisError("There are no steps to translate. Write one step on each line.")
    if not course.offers_fixes:
        raise AnalysisError(course.wording.render_label("translation-withheld", level=course.level))
    if dialect := choose_dialect(lines):
        return translate_textbook(lines, dialect, context)
    return translate_cpp_style(text, context)


def build_diagnostics(
    text: str, issues: Sequence[Issue], wording: MessageOverrides
) -> tuple[Diagnostic, ...]:
    """Return one diagnostic for each line with issues. An error hides the line's warnings."""
    lines, normalized = LineIndex(text), NormalizedText(text)
    diagnostics = []
    for line, group in groupby(sorted(issues, key=_get_line), _get_line):
        found = list(group)
        shown = [issue for issue in found if issue.severity == "error"][:1] or found
        messages = dict.fromkeys(wording.render_label(issue.key, **issue.slots) for issue in shown)
        explanations = dict.fromkeys(
            wording.render_label(f"{issue.key}-explanation", **issue.slots)
            for issue in shown
            if issue.key in EXPLAINED_KEYS
        )
        end = lines.ends[line]
        start = end - len(lines[line].lstrip("\ufeff \t"))
        fixes = tuple(_build_fixes(shown, normalized, wording))
        message, explanation = " ".join(messages), " ".join(explanations)
        key = f"labels.{shown[0].key}"
        diagnostics.append(
            Diagnostic(shown[0].severity, start, end, message, explanation, (), (), fixes, key)
        )
    return tuple(diagnostics)


def _combine_fixes(diagnostics: Sequence[Diagnostic], wording: MessageOverrides) -> tuple[Fix, ...]:
    """Return one repair for the whole file, if every error has a preferred fix."""
    errors = [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]
    if not errors or not all(error.fixes and error.fixes[0].preferred for error in errors):
        return ()
    # Where two end markers go to one offset, that of the later header comes first.
    edits = sorted((error.fixes[0].edits[0] for error in errors[::-1]), key=lambda edit: edit.start)
    return (Fix(wording.render_label("fix-all-in-file"), tuple(edits), 1.0, True),)


def _get_line(issue: Issue) -> int:
    return issue.line


def _build_fixes(
    issues: Sequence[Issue], text: NormalizedText, wording: MessageOverrides
) -> Iterator[Fix]:
    for fix in filter(None, (issue.fix for issue in issues)):
        title = wording.render_label(fix.title_key, **fix.slots)
        confidence = 1.0 if fix.is_preferred else _UNCERTAIN_FIX_CONFIDENCE
        yield Fix(title, (text.denormalize_edit(fix.edit),), confidence, fix.is_preferred)
