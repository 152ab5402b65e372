"""Compiles changed texts, and decides from their diagnostics whether a change is progress."""

import re
from collections.abc import Callable, Sequence

from unstuck.diagnostics.clang import PARSE_ERROR_CODES
from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.diagnostic import FATAL, UNLINKED, CompilerDiagnostic
from unstuck.languages.background_tasks import BackgroundTask, schedule_background_task
from unstuck.languages.deadline import is_past_deadline, raise_if_cancelled
from unstuck.languages.language import Language
from unstuck.languages.project import Project
from unstuck.repair.candidate import Candidate
from unstuck.rules.proposal import DECISIVE
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import Edit, apply_edits, invert_edits, map_offset


class BudgetedCompiler:
    """Checks versions of one file, and sums estimated costs, so that budgets are deterministic."""

    def __init__(
        self,
        language: Language,
        project: Project,
        cost: Callable[[str], float] | None = None,
        overlaps: bool = False,
    ) -> None:
        """`overlaps` enables `prefetch_check`, for when a second core is likely to be idle."""
        self._language, self._project, self._overlaps = language, project, overlaps
        self.estimate_cost = cost or language.estimate_check_cost
        self.spent_cost = 0.0
        self._prefetched: dict[str, list[CompilerDiagnostic]] = {}

    def __call__(self, text: str) -> list[CompilerDiagnostic]:
        raise_if_cancelled()
        self.spent_cost += self.estimate_cost(text)
        prefetched = self._prefetched.pop(text, None)
        return (
            self._language.check_source(text, self._project) if prefetched is None else prefetched
        )

    @property
    def is_out_of_time(self) -> bool:
        """Whether the task is near its timeout, as on a busy machine, and must skip the rest."""
        return is_past_deadline()

    @property
    def checks_semantics(self) -> bool:
        return self._language.check_semantics is not None

    def check_semantics(self, text: str) -> Sequence[CompilerDiagnostic]:
        """Return the lint warnings for `text`, which compiles. They do not count as a cost."""
        check = self._language.check_semantics
        return check(text, self._project).diagnostics if check else ()

    def prefetch_check(self, text: str, background_task: BackgroundTask) -> None:
        """Check `text` while `background_task` runs. The cost counts once it is requested."""
        if self._overlaps and not self.is_out_of_time:
            with schedule_background_task(background_task):
                self._prefetched = {text: self._language.check_source(text, self._project)}


class ExpiredCompiler(BudgetedCompiler):
    """For a report that verifies no fix, which may be built while another thread is checking."""

    def __call__(self, text: str) -> list[CompilerDiagnostic]:
        raise RuntimeError("A caller did not test is_out_of_time before a check")

    @property
    def is_out_of_time(self) -> bool:
        return True


def get_pending_errors(diagnostics: Sequence[CompilerDiagnostic]) -> list[CompilerDiagnostic]:
    """Return the errors in repair order, with link errors last."""
    errors = (diagnostic for diagnostic in diagnostics if diagnostic.severity == "error")
    return sorted(errors, key=lambda error: error.category == UNLINKED)


def is_progress(
    text: str,
    before: Sequence[CompilerDiagnostic],
    edits: Sequence[Edit],
    after: Sequence[CompilerDiagnostic],
) -> bool:
    """Whether `edits` fix `before[0]`. `before` and `after` are the pending errors."""
    if not after:
        return True
    target, next_error = before[0], after[0]
    target_offset = map_offset(target.start, edits)
    inverse_edits = invert_edits(text, edits)
    # Each unclosed brace gives the same error at the same offset, so one fewer is progress.
    duplicate_count = sum(error[:3] == target[:3] for error in before)
    for error in after:
        original_offset = map_offset(error.start, inverse_edits)
        if error.category == UNLINKED and not _is_call_at(
            error.quoted_texts[0], text, original_offset
        ):
            return False
        if error.message == target.message and (
            error.start == target_offset or original_offset == target.start
        ):
            duplicate_count -= 1
            if not duplicate_count:
                return False
        if error.category == FATAL and target.category != FATAL:
            return False
    if target.code is DiagnosticCode.UNMATCHED_UNINDENT:  # Reported at the end of the line.
        target_offset = map_offset(text.rfind("\n", 0, target.start - 1) + 1, edits) - 1
    if len(after) < len(before) or next_error.start > target_offset or target.category == FATAL:
        return True
    # The fixed error may have masked an earlier one, on another line or in the closed statement.
    between = text[map_offset(next_error.start, inverse_edits) : edits[0].start]
    return "\n" in between or _closes_statement(target, edits, next_error)


def _closes_statement(
    target: CompilerDiagnostic, edits: Sequence[Edit], next_error: CompilerDiagnostic
) -> bool:
    """Whether `edits` add the `)` that clang expects, after which it can check the call's types."""
    return (
        target.code is DiagnosticCode.MISSING_CLOSING_PARENTHESIS
        and [edit.text for edit in edits] == [")"]
        and next_error.code not in PARSE_ERROR_CODES
    )


def resolves_error(
    snapshot: Snapshot, errors: Sequence[CompilerDiagnostic], candidate: Candidate
) -> bool:
    """Whether `candidate`, which is progress, fixes `errors[0]` without a further step."""
    edits, remaining = candidate.proposal.edits, candidate.pending_errors
    if not remaining:
        return True
    if DECISIVE not in candidate.flags and _leaves_own_error(snapshot, errors, candidate):
        return False
    # An unclosed bracket also moves the error to another line.
    keeps_balance = candidate.features.values.get("balance", 0) >= 0
    # A generic edit that adds one is half of a fix, even if the parser reports less.
    if len(remaining) < len(errors) and (keeps_balance or candidate.is_structural):
        return True
    start, end = sorted((map_offset(errors[0].start, edits), remaining[0].start))
    return keeps_balance and "\n" in apply_edits(snapshot.text, edits)[start:end]


def breaks_parsed_line(
    snapshot: Snapshot, errors: Sequence[CompilerDiagnostic], candidate: Candidate
) -> bool:
    """`int` before `for (i = 0; …)` leaves fewer errors, only because the parser skips the loop."""
    get_line_index = snapshot.lines.get_line_index
    malformed_lines = {get_line_index(e.start) for e in errors if e.code in PARSE_ERROR_CODES}
    return any(
        is_new
        and error.code in PARSE_ERROR_CODES
        and get_line_index(error.start) not in malformed_lines
        for error, is_new in _list_errors_on_edited_lines(snapshot, errors, candidate)
    )


def _leaves_own_error(
    snapshot: Snapshot, errors: Sequence[CompilerDiagnostic], candidate: Candidate
) -> bool:
    """Whether a new or a parse error is at an edit, or a new parse error is on its line."""
    for error, is_new in _list_errors_on_edited_lines(snapshot, errors, candidate):
        is_parse_error = error.code in PARSE_ERROR_CODES
        is_at_edit = any(edit.start <= error.start <= edit.end for edit in candidate.proposal.edits)
        if (is_new or is_parse_error) if is_at_edit else (is_new and is_parse_error):
            return True
    return False


def _list_errors_on_edited_lines(
    snapshot: Snapshot, errors: Sequence[CompilerDiagnostic], candidate: Candidate
) -> list[tuple[CompilerDiagnostic, bool]]:
    """Return each remaining error, at its offset in `snapshot`, and whether `errors` lacks it."""
    edits, get_line_index = candidate.proposal.edits, snapshot.lines.get_line_index
    inverse_edits = invert_edits(snapshot.text, edits)
    known = {(error.start, error.code) for error in errors}
    edited_lines = {get_line_index(edit.start) for edit in edits}
    return [
        (error._replace(start=start), (start, error.code) not in known)
        for error in candidate.pending_errors
        if get_line_index(start := map_offset(error.start, inverse_edits)) in edited_lines
    ]


def _is_call_at(function_name: str, text: str, offset: int) -> bool:
    return bool(re.compile(rf"{re.escape(function_name)}\s*\(").match(text, offset))
