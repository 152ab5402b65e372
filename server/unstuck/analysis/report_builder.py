"""Groups compiler messages by cause, and gives each a location, text, examples and fixes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from string import Template

from unstuck.analysis.error_location import (
    PREFERRED_PROBABILITY,
    TRUSTED_PROBABILITY,
    get_cause,
    get_visible_span,
    is_cause_certain,
    locate_error,
    move_to_line,
)
from unstuck.analysis.report import CompilerMessage, Diagnostic, Fix
from unstuck.course.settings import Course
from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.suggestions import remove_suggestion
from unstuck.examples.example import Example
from unstuck.examples.retriever import ExampleRetriever
from unstuck.messages.explanations import RenderedMessage, explain_diagnostic, select_entries
from unstuck.messages.titles import join_titles, render_distinct_titles, render_title
from unstuck.repair.alternatives import is_unconfirmed_guess, prune_alternatives
from unstuck.repair.models import RepairModels
from unstuck.repair.paths import RepairPath, RepairStep, SearchNode, StepSequence
from unstuck.repair.search import RepairSearch
from unstuck.repair.verification import BudgetedCompiler, get_pending_errors
from unstuck.repair.warning_fixes import verify_warning_fixes
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import Edit, invert_edits, map_offset
from unstuck.text.normalization import NormalizedText

_MAX_FIXES, _MAX_ERRORS, _MAX_WARNINGS = 3, 12, 12
_MAX_SEARCHED_ERRORS = 3
"""Limits the additional searches for errors that the best repair path did not resolve."""
_MAX_EXAMPLE_QUERY_FIXES = 6
_UNDECLARED_CODES = {Code.UNDECLARED_IDENTIFIER, Code.UNDECLARED_FUNCTION, Code.UNDECLARED_NAME}

DiagnosticsAndRepairs = tuple[tuple[Diagnostic, ...], tuple[Fix, ...]]
"""The diagnostics, and the repairs of the whole file."""


@dataclass
class _ErrorGroup:
    node: SearchNode
    sequences: Sequence[StepSequence]
    """The step sequences that resolve the error, best first."""
    cascading_errors: list[CompilerDiagnostic] = field(default_factory=list)
    """With offsets in the original text."""
    reported: CompilerDiagnostic | None = None
    """The error as reported in the original text, since `node` may follow earlier fixes."""


def _get_single_step_fixes(node: SearchNode) -> list[StepSequence]:
    """Exclude steps that only move the error along its line."""
    return [
        StepSequence((RepairStep(node, scored),))
        for scored in node.scored_candidates
        if scored.candidate.resolves_error
    ]


def _create_group(node: SearchNode) -> _ErrorGroup:
    return _ErrorGroup(node, _get_single_step_fixes(node))


class ReportBuilder:
    def __init__(
        self,
        normalized: NormalizedText,
        models: RepairModels | None,
        course: Course,
        retriever: ExampleRetriever | None,
        snapshot: Snapshot,
        compiler: BudgetedCompiler,
    ) -> None:
        self._offers_fixes, self._overrides = course.offers_fixes, course.wording
        self._retriever = retriever
        self._snapshot, self._normalized, self._compiler = snapshot, normalized, compiler
        self._search = RepairSearch(snapshot, models, compiler) if models else None

    def build(self, diagnostics: Sequence[CompilerDiagnostic]) -> DiagnosticsAndRepairs:
        errors = get_pending_errors(diagnostics)
        groups: list[_ErrorGroup] = []
        repairs: list[RepairPath] = []
        remaining = errors
        if errors and self._search:
            root, repairs, best_path = self._search.run(errors)
            groups, remaining = self._group_by_path(root, best_path, errors)
        self._group_remaining(groups, remaining, errors)
        # A warning on a line that has an error is only a consequence of that error.
        get_line = self._snapshot.lines.get_line_index
        error_lines = {get_line(error.start) for error in errors}
        warnings = [entry for entry in diagnostics if entry.severity == "warning"]
        warnings = [entry for entry in warnings if get_line(entry.start) not in error_lines]
        for warning in warnings[:_MAX_WARNINGS]:
            candidates = verify_warning_fixes(self._snapshot, warning, diagnostics, self._compiler)
            node = SearchNode(self._snapshot, [warning], candidates)
            groups.append(_create_group(node))
        if not self._offers_fixes:
            return tuple(map(self._describe_without_fixes, groups)), ()
        described = (self._describe_with_fixes(group, bool(repairs)) for group in groups)
        return tuple(described), tuple(self._create_repairs(repairs))

    def _group_by_path(
        self, root: SearchNode, path: RepairPath, errors: list[CompilerDiagnostic]
    ) -> tuple[list[_ErrorGroup], list[CompilerDiagnostic]]:
        """Return a group for each trusted step sequence of `path`, and the remaining errors."""
        groups: list[_ErrorGroup] = []
        remaining = errors
        min_probability = 1.0
        resolving = [sequence for sequence in path.split_by_error() if sequence.resolves_error]
        for sequence in resolving[:_MAX_ERRORS]:
            node = sequence.first_node
            offset = node.get_original_offset(node.errors[0].start)
            reported = [error for error in remaining if error.start == offset]
            # An error that appears only after an uncertain fix may be caused by that fix.
            if min_probability < (TRUSTED_PROBABILITY if reported else PREFERRED_PROBABILITY):
                break
            if not (reported or self._offers_fixes):
                break
            others = _get_single_step_fixes(node)
            sequences = [sequence, *(other for other in others if other.edits != sequence.edits)]
            inverse_edits = invert_edits(node.snapshot.text, sequence.edits)
            pending_offsets = {
                node.get_original_offset(map_offset(error.start, inverse_edits))
                for error in sequence.pending_errors
            }
            resolved = [error for error in remaining if error.start not in pending_offsets]
            cascading_errors = [error for error in resolved if error not in reported[:1]]
            groups.append(_ErrorGroup(node, sequences, cascading_errors, *reported[:1]))
            remaining = [error for error in remaining if error not in resolved + reported[:1]]
            error_count = len(sequence.pending_errors)
            equivalent = (other for other in sequences if len(other.pending_errors) == error_count)
            min_probability = min(min_probability, sum(other.probability for other in equivalent))
        return (groups, remaining) if groups else ([_create_group(root)], errors[1:])

    def _group_remaining(
        self,
        groups: list[_ErrorGroup],
        remaining: Sequence[CompilerDiagnostic],
        errors: list[CompilerDiagnostic],
    ) -> None:
        """Add each error in `remaining` to a related group, or to a new one."""
        search_count = 0
        for error in remaining:
            related = (group for group in groups if self._is_follow_on(error, group.node))
            if group := next(related, groups[-1] if len(groups) >= _MAX_ERRORS else None):
                group.cascading_errors.append(error)
                continue
            reordered = [error, *(other for other in errors if other is not error)]
            node, search = SearchNode(self._snapshot, reordered), self._search
            if search and search_count < _MAX_SEARCHED_ERRORS and not search.is_budget_exhausted:
                search_count += 1
                node = search.create_node(self._snapshot, reordered)
            groups.append(_create_group(node))

    def _is_follow_on(self, error: CompilerDiagnostic, node: SearchNode) -> bool:
        """Whether `error` is on the line of the node's error, or about the same undeclared name."""
        cause, get_line = node.errors[0], self._snapshot.lines.get_line_index
        if error.code in _UNDECLARED_CODES and error.message == cause.message:
            return True
        return get_line(node.get_original_offset(cause.start)) == get_line(error.start)

    def _describe_with_fixes(self, group: _ErrorGroup, has_repair: bool) -> Diagnostic:
        node, sequences = group.node, prune_alternatives(group.sequences)[:_MAX_FIXES]
        snapshot, error = node.snapshot, node.errors[0]
        best = sequences[0] if sequences else None
        causes = [get_cause(sequence.steps[0]) for sequence in sequences]
        is_certain = is_cause_certain(sequences)
        if causes and causes[0][0].confidence and self._compiler.checks_semantics:
            is_certain = False  # The message of a semantic warning already states the cause.
        span = locate_error(snapshot, error, best)
        cause = causes[0] if is_certain else None
        wording = explain_diagnostic(snapshot, error, cause, self._overrides)
        entry, slots = select_entries(snapshot, error, None if error.suggested_fixes else cause)[0]
        if "rule" not in slots:
            wording = self._redirect_wording(wording, snapshot, error, span[0])
        elif "line" in Template(entry.message).get_identifiers():
            span = move_to_line(snapshot, span, int(slots["line"]))
        original_error = error._replace(
            start=node.get_original_offset(error.start), end=node.get_original_offset(error.end)
        )
        fixes = []
        first_titles = render_distinct_titles(snapshot, causes, self._overrides)
        for first_title, sequence in zip(first_titles, sequences, strict=True):
            edits = node.get_original_edits(sequence.edits)
            if edits and not is_unconfirmed_guess(sequence, has_repair):
                titles = [first_title, *map(self._render_title, sequence.steps[1:])]
                fixes += [self._create_fix(titles, edits, sequence.probability, sequence is best)]
        errors = [original_error, *group.cascading_errors]
        return self._create_diagnostic(group, span, wording, errors, fixes)

    def _describe_without_fixes(self, group: _ErrorGroup) -> Diagnostic:
        """Use the best fix only for the location. Its cause would reveal it, and the text after
        earlier fixes would quote those, so the wording uses only the original error.
        """
        node, best = group.node, next(iter(group.sequences), None)
        error = group.reported or node.errors[0]
        wording = explain_diagnostic(self._snapshot, error, None, self._overrides)
        if error.message in wording.message:  # No catalog entry matched, so the compiler is quoted.
            wording = explain_diagnostic(
                self._snapshot, remove_suggestion(error), None, self._overrides
            )
        span = locate_error(node.snapshot, node.errors[0], best)
        start = node.get_original_offset(span[0])
        wording = self._redirect_wording(wording, self._snapshot, error, start)
        errors = [*map(remove_suggestion, (error, *group.cascading_errors))]
        return self._create_diagnostic(group, span, wording, errors, ())

    def _create_diagnostic(
        self,
        group: _ErrorGroup,
        span: tuple[int, int],
        wording: RenderedMessage,
        errors: Sequence[CompilerDiagnostic],
        fixes: Iterable[Fix],
    ) -> Diagnostic:
        """`span` is in the text of the group's node; `errors` are in the original text."""
        start, end = map(self._normalized.get_raw_offset, map(group.node.get_original_offset, span))
        return Diagnostic(
            "error" if errors[0].severity == "error" else "warning",
            start,
            end,
            wording.message,
            wording.explanation,
            tuple(map(self._convert_message, errors)),
            self._find_examples(group),
            tuple(fixes),
            wording.key,
            code=errors[0].code,
            error_flag=errors[0].get_slot("error_flag"),
        )

    def _redirect_wording(
        self,
        wording: RenderedMessage,
        snapshot: Snapshot,
        error: CompilerDiagnostic,
        underline_start: int,
    ) -> RenderedMessage:
        """`wording` describes the line of `error`. If another line is underlined, it becomes the
        start of the explanation, under a message about the underlined line.
        """
        error_start, _ = get_visible_span(snapshot, error.start, error.end)
        error_line = snapshot.get_original_line_number(error_start)
        if snapshot.get_original_line_number(underline_start) == error_line:
            return wording
        template = Template(self._overrides.get_title_template("elsewhere"))
        compiler_message = template.substitute(message=wording.message, line=error_line)
        prefix = self._overrides.render_label("noticed-as", message=compiler_message)
        message = self._overrides.render_label("likely-cause")
        return wording._replace(message=message, explanation=f"{prefix} {wording.explanation}")

    def _find_examples(self, group: _ErrorGroup) -> tuple[Example, ...]:
        if not self._retriever:
            return ()
        node = group.node
        sequences = group.sequences[:_MAX_EXAMPLE_QUERY_FIXES]
        changes = [(sequence.edits, sequence.probability) for sequence in sequences]
        if node.errors[0].template == node.errors[0].code:  # The bank has examples of this cause.
            changes = []
        return self._retriever.find_examples(
            node.snapshot, node.errors, changes, node.class_probabilities
        )

    def _render_title(self, step: RepairStep) -> str:
        return render_title(step.node.snapshot, *get_cause(step), self._overrides)

    def _convert_message(self, diagnostic: CompilerDiagnostic) -> CompilerMessage:
        start, end = get_visible_span(self._snapshot, diagnostic.start, diagnostic.end)
        get_raw_offset = self._normalized.get_raw_offset
        is_from_checker = diagnostic.severity == "warning" and self._compiler.checks_semantics
        return CompilerMessage(
            get_raw_offset(start), get_raw_offset(end), diagnostic.message, is_from_checker
        )

    def _create_repairs(self, paths: Sequence[RepairPath]) -> Iterator[Fix]:
        for path in paths:
            titles = map(self._render_title, path.steps)
            yield self._create_fix(titles, path.edits, path.probability, path is paths[0])

    def _create_fix(
        self, titles: Iterable[str], edits: Sequence[Edit], probability: float, is_best: bool
    ) -> Fix:
        title = join_titles(titles, self._overrides)
        raw_edits = tuple(map(self._normalized.denormalize_edit, edits))
        is_preferred = is_best and probability >= PREFERRED_PROBABILITY
        return Fix(title, raw_edits, round(probability, 3), is_preferred)
