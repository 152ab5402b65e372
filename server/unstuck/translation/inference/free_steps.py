"""Rewrites the free English steps of a parsed program into lines that the grammar accepts."""

import re
from collections.abc import Iterator, Mapping, Sequence

from unstuck.translation.codegen.name_resolution import Bindings
from unstuck.translation.inference.candidates import Candidate, CandidateGenerator
from unstuck.translation.inference.lexicon import Scope, StepContext
from unstuck.translation.inference.model import LineModel
from unstuck.translation.inference.verification import check_candidate
from unstuck.translation.issues import Issue
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.cpp_statements import Symbol
from unstuck.translation.parsing.cpp_types import format_type
from unstuck.translation.parsing.line_parser import parse_line
from unstuck.translation.parsing.outline import Step
from unstuck.translation.parsing.program_parser import Program
from unstuck.translation.parsing.words import quote_literal, split_words

_MIN_LOG_PROBABILITY = -6.0
"""A line with a lower score is not offered even with a warning."""
_UNQUOTED_OUTPUT = re.compile(
    r"(?:print|output|display|write|show) +([\w' ,!?-]+?)\.?", re.IGNORECASE
)


def rewrite_free_steps(
    program: Program, bindings: Bindings, model: LineModel
) -> tuple[dict[int, str], list[Issue]]:
    """Return the new text for each line that could be rewritten, and the warnings about them."""
    steps = {line.number: Step(line.number, line.text) for line in program.lines.values()}
    generator = CandidateGenerator(model, list(steps.values()))
    syntax_errors = {issue.line for issue in program.issues if issue.severity == "error"}
    replacements: dict[int, str] = {}
    issues: list[Issue] = []
    for scope in bindings.scopes:
        variables = [
            *bindings.scopes[0].variables.values(),
            *scope.variables.values(),
            *scope.loop_variables,
        ]
        symbols = {variable.name: _create_symbol(variable) for variable in variables}
        for statement, in_loop in _walk_with_loop_flag(scope.statements, False):
            step, unknown_name = steps[statement.line], bindings.unknown_names.get(statement.line)
            is_free = unknown_name or step.line in program.unparsed_lines - syntax_errors
            if not is_free or step.line in replacements:
                continue
            if text := _find_unquoted_text(step.text, symbols):
                replacements[step.line] = f"print {text}"
                issues.append(Issue(step.line, "step-unquoted", {"text": text}))
                continue
            if unknown_name and "_" not in unknown_name:  # A missing value, not a phrase.
                continue
            opens_block = isinstance(statement, tree.Block) and any(
                child.line != step.line for child in statement.body
            )
            step.children = [Step(step.line, "")] * opens_block
            context = StepContext(step.line, opens_block, False, in_loop)
            candidates = generator.get_candidates(step, context, symbols)
            if candidate := _choose_candidate(candidates, step, symbols):
                replacements[step.line] = candidate.line.text
                issues += check_candidate(step, candidate, candidate.line.text, is_strict=True)
                symbols |= {symbol.text: symbol for symbol in candidate.line.declared}
    return replacements, issues


def _walk_with_loop_flag(
    statements: Sequence[tree.Statement], in_loop: bool
) -> Iterator[tuple[tree.Statement, bool]]:
    for statement in statements:
        if not isinstance(statement, tree.Definition):
            yield statement, in_loop
            yield from _walk_with_loop_flag(
                statement.body, in_loop or isinstance(statement, tree.Loop)
            )


def _create_symbol(variable: tree.Variable) -> Symbol:
    element, dimension_count = variable.type, 0
    while element.is_container:
        element, dimension_count = element.element, dimension_count + 1
    # The model's training data mostly has `int`.
    return Symbol(variable.name, format_type(element).replace("long long", "int"), dimension_count)


def _find_unquoted_text(step_text: str, symbols: Mapping[str, Symbol]) -> str | None:
    """Return the string literal for `print Not found`, if none of its words is a variable."""
    if not (match := _UNQUOTED_OUTPUT.fullmatch(step_text)):
        return None
    words = match[1].lower().split()
    has_variable = not {name.lower() for name in symbols}.isdisjoint(
        re.findall(r"\w+", match[1].lower())
    )
    is_message = match[1][0].isupper() or words[0] in ("yes", "no", "not", "even", "odd", "invalid")
    return quote_literal(match[1], '"') if is_message and not has_variable else None


def _choose_candidate(
    candidates: Sequence[Candidate], step: Step, symbols: Scope
) -> Candidate | None:
    """Return the most probable line that parses, fits the block and uses only known names."""
    step_words = {word.text for word in split_words(step.text)}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.log_probability):
        line = candidate.line
        statements = parse_line(line.text) or []
        assigned = {
            root.identifier
            for statement in tree.walk_statements(statements)
            for root in map(tree.get_root_name, tree.get_targets(statement))
            if root
        }
        names = {
            node.identifier
            for statement in tree.walk_statements(statements)
            for node in tree.walk_expressions(statement)
            if isinstance(node, tree.Name)
        }
        is_known = names <= symbols.keys() | (assigned & step_words)
        fits_block = line.opens_block == bool(step.children)
        if (
            statements
            and is_known
            and fits_block
            and candidate.log_probability > _MIN_LOG_PROBABILITY
        ):
            return candidate
    return None
