"""Translates textbook pseudocode: parse, resolve names, infer types, generate, compile."""

from collections.abc import Mapping, Sequence

from unstuck.translation.codegen.generator import generate_code
from unstuck.translation.codegen.name_resolution import resolve_names
from unstuck.translation.codegen.type_checker import TypeChecker
from unstuck.translation.compilation import (
    MAX_COMMENT_OUT_ROUNDS,
    TranslatedSteps,
    TranslationContext,
    check_depth,
)
from unstuck.translation.inference.free_steps import rewrite_free_steps
from unstuck.translation.issues import Issue
from unstuck.translation.parsing.cpp_types import convert_symbol
from unstuck.translation.parsing.dialects import Dialect
from unstuck.translation.parsing.lexer import SourceLine
from unstuck.translation.parsing.line_repair import diagnose_line
from unstuck.translation.parsing.program_parser import Program, parse_program


def translate_textbook(
    lines: Sequence[SourceLine], dialect: Dialect, context: TranslationContext
) -> TranslatedSteps:
    program, checker = _analyze_program(lines, dialect, {}, context)
    model_issues: list[Issue] = []
    # A custom model is always loaded, so that a wrong setting is reported at once.
    if program.unparsed_lines or checker.bindings.unknown_names or context.model_directory:
        with context.open_model() as model:
            replacements, model_issues = rewrite_free_steps(program, checker.bindings, model)
        if replacements:
            program, checker = _analyze_program(lines, dialect, replacements, context)
    issues = program.issues + checker.bindings.issues
    explained = {issue.line for issue in issues if issue.severity == "error"}
    unknown_names = checker.bindings.unknown_names
    issues += (
        Issue(line, "step-unclear", {}, "error") for line in program.unparsed_lines - explained
    )
    issues += (
        _explain_unknown_name(program.lines[line], name) for line, name in unknown_names.items()
    )
    failed_lines = program.unparsed_lines | unknown_names.keys()
    for _ in range(MAX_COMMENT_OUT_ROUNDS):
        code, code_issues = generate_code(program, checker, failed_lines, context.scope is not None)
        compilation = context.compile(code)
        rejected = {
            line: message
            for line, message in compilation.errors.items()
            if line is not None and line not in failed_lines
        }
        if not rejected:
            break
        failed_lines |= rejected.keys()
        issues += (
            Issue(line, "step-fails", {"said": message}, "error")
            for line, message in rejected.items()
        )
    issues += model_issues + code_issues
    if any(issue.severity == "error" for issue in issues):  # The failed step may use the variable.
        issues = [issue for issue in issues if issue.key != "step-unused-variable"]
    return TranslatedSteps(compilation, issues)


def _explain_unknown_name(line: SourceLine, name: str) -> Issue:
    """A misspelled keyword can parse as a name, as in `IF a > 2 THNE`."""
    match diagnose_line(line):
        case issue, _ if issue.slots.get("old") in name.split("_"):
            return issue
    return Issue(line.number, "step-unknown-name", {"name": name}, "error")


def _analyze_program(
    lines: Sequence[SourceLine],
    dialect: Dialect,
    replacements: Mapping[int, str],
    context: TranslationContext,
) -> tuple[Program, TypeChecker]:
    program = parse_program(lines, dialect, replacements)
    level, depth = program.statements, 0
    while level := [child for statement in level for child in statement.body]:
        check_depth(depth := depth + 1)
    external = {name: convert_symbol(symbol) for name, symbol in (context.scope or {}).items()}
    return program, TypeChecker(program, resolve_names(program, external))
