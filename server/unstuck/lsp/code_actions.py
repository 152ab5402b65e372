"""Code actions: a diagnostic's fixes, the repair of the whole file, and examples."""

from collections.abc import Iterator, Sequence
from itertools import batched

from lsprotocol import types

from unstuck.analysis.report import Diagnostic
from unstuck.lsp import pseudocode
from unstuck.lsp.diagnostic_lookup import find_diagnostics_in_range, find_matching_diagnostic
from unstuck.lsp.diagnostics import SOURCE, create_lsp_diagnostic
from unstuck.lsp.document_report import DocumentReport
from unstuck.lsp.markup import format_plain_text
from unstuck.lsp.open_files import OpenFiles

FIX_KIND = "quickfix"
# Editors run `source.*` actions on save, and a repair must never be applied automatically.
FIX_ALL_KIND = "quickfix.fixAll"
EXAMPLES_KIND = "quickfix.examples"
KINDS = (FIX_KIND, FIX_ALL_KIND, EXAMPLES_KIND, pseudocode.KIND)
SHOW_EXAMPLES = "unstuck.showExamples"
MAX_FIXES = 3

_Targets = dict[Diagnostic, list[types.Diagnostic]]
"""Maps a diagnostic to the LSP diagnostics (ours and other tools') for the same error."""


async def get_code_actions(
    files: OpenFiles, params: types.CodeActionParams
) -> list[types.CodeAction]:
    context = params.context
    kinds = [kind for kind in KINDS if _is_kind_requested(kind, context.only)]
    if not kinds:  # A save waits for this response, so do not wait for a check.
        return []
    is_automatic = context.trigger_kind == types.CodeActionTriggerKind.Automatic
    if is_automatic and not context.diagnostics and files.is_being_typed(params.text_document.uri):
        return []  # The light bulb would flicker on a half-typed line.
    external = [entry for entry in context.diagnostics if entry.source != SOURCE]
    ranges = [params.range, *(entry.range for entry in external)]
    positions = [position for span in ranges for position in (span.start, span.end)]
    if not (result := await files.wait_for_report(params.text_document.uri, *positions)):
        return []
    report, offsets = result
    targets = _find_targets(report, external, offsets)
    actions = list(_create_fix_actions(report, targets))
    is_invoked = context.trigger_kind == types.CodeActionTriggerKind.Invoked
    # If it were offered automatically on every line, the light bulb would always show.
    if targets or is_invoked or FIX_ALL_KIND in (context.only or ()):
        actions += _create_fix_all_actions(report)
    actions += _create_example_actions(report, targets)
    actions += pseudocode.create_actions(report, params.range, is_invoked)
    for action in actions:
        action.title = format_plain_text(action.title)
        if action.command:
            action.command.title = action.title
    return [action for action in actions if action.kind in kinds]


def _is_kind_requested(kind: str, only: Sequence[str] | None) -> bool:
    return not only or any(prefix in ("", kind, kind.partition(".")[0]) for prefix in only)


def _find_targets(
    report: DocumentReport, external: list[types.Diagnostic], offsets: list[int]
) -> _Targets:
    selection, *spans = batched(offsets, 2, strict=True)
    nearby = find_diagnostics_in_range(report, *selection)
    targets = {diagnostic: [create_lsp_diagnostic(report, diagnostic)] for diagnostic in nearby}
    for other, span in zip(external, spans, strict=True):
        if match := find_matching_diagnostic(report, other, *span):
            targets.setdefault(match, [create_lsp_diagnostic(report, match)]).append(other)
    return targets


def _create_fix_actions(report: DocumentReport, targets: _Targets) -> Iterator[types.CodeAction]:
    seen_edits = set()
    for diagnostic, diagnostics in targets.items():
        for fix in diagnostic.fixes[:MAX_FIXES]:
            if fix.edits not in seen_edits:  # One `#include` can fix two diagnostics.
                seen_edits.add(fix.edits)
                edit = report.create_workspace_edit(fix)
                yield types.CodeAction(fix.title, FIX_KIND, diagnostics, fix.preferred, edit=edit)


def _create_fix_all_actions(report: DocumentReport) -> Iterator[types.CodeAction]:
    for repair in report.repairs[:1]:
        if repair.preferred:
            edit = report.create_workspace_edit(repair)
            key = "fix-all-in-cell" if report.is_cell else "fix-all-in-file"
            yield types.CodeAction(report.course.wording.render_label(key), FIX_ALL_KIND, edit=edit)


def _create_example_actions(
    report: DocumentReport, targets: _Targets
) -> Iterator[types.CodeAction]:
    document = types.TextDocumentIdentifier(report.uri)
    for index, diagnostic in enumerate(target for target in targets if target.examples):
        key = "show-examples-of" if index else "show-examples"
        title = report.course.wording.render_label(key, message=diagnostic.message)
        params = types.TextDocumentPositionParams(document, report.get_position(diagnostic.start))
        command = types.Command(title, command=SHOW_EXAMPLES, arguments=[params])
        yield types.CodeAction(title, EXAMPLES_KIND, targets[diagnostic], command=command)
