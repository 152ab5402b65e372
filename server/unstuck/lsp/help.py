"""The help for one diagnostic: as data (`unstuck/help`), or as a page (`unstuck.showExamples`)."""

from dataclasses import asdict
from functools import partial
from typing import Any

import attrs
from lsprotocol import types
from pygls.lsp.server import LanguageServer

from unstuck.analysis.report import Fix
from unstuck.lsp.code_actions import MAX_FIXES, SHOW_EXAMPLES
from unstuck.lsp.diagnostic_lookup import find_diagnostics_in_range, sort_diagnostics_by_distance
from unstuck.lsp.document_report import DocumentReport
from unstuck.lsp.markup import format_plain_text, render_help_page
from unstuck.lsp.open_files import OpenFiles
from unstuck.lsp.viewer import Viewer
from unstuck.text.edits import apply_edits

HELP = "unstuck/help"
GET_HELP_OFF_MESSAGE = "unstuck.getHelpOffMessage"
GET_REPAIR = "unstuck.getRepair"
_MAX_MESSAGE_EXAMPLES = 3


@attrs.define
class HelpParams:
    text_document: types.TextDocumentIdentifier
    position: types.Position
    nearest: bool = False
    """Whether to return the nearest diagnostic if there is none at `position`."""


@attrs.define
class HelpRequest:
    id: int | str
    params: HelpParams
    method: str = HELP
    jsonrpc: str = "2.0"


async def get_help(files: OpenFiles, params: HelpParams) -> dict[str, Any] | None:
    if not (result := await files.wait_for_report(params.text_document.uri, params.position)):
        return None
    report, (offset,) = result
    diagnostics = find_diagnostics_in_range(report, offset, offset)
    if params.nearest and not diagnostics:
        diagnostics = sort_diagnostics_by_distance(report, offset)
    if not diagnostics:
        return None
    diagnostic = diagnostics[0]
    return {
        "uri": report.uri,
        "version": report.document.version,
        "language": report.language,
        "level": report.course.level,
        "range": report.get_range(diagnostic.start, diagnostic.end),
        "severity": diagnostic.severity,
        "message": diagnostic.message,
        "explanation": diagnostic.explanation,
        "compilerMessages": [
            {
                "range": report.get_range(entry.start, entry.end),
                "message": entry.message,
                "isFromChecker": entry.is_from_checker,
            }
            for entry in diagnostic.compiler_messages
        ],
        "examples": [asdict(example) for example in diagnostic.examples],
        "fixes": [_serialize_fix(report, fix) for fix in diagnostic.fixes[:MAX_FIXES]],
        "repair": _serialize_repair(report),
    }


def register(server: LanguageServer, files: OpenFiles, viewer: Viewer) -> None:
    server.feature(HELP)(partial(get_help, files))

    @server.command(SHOW_EXAMPLES)
    async def execute_show_examples(params: types.TextDocumentPositionParams) -> None:
        await show_examples(files, viewer, params)

    @server.command(GET_HELP_OFF_MESSAGE)
    async def get_help_off_message(document: types.TextDocumentIdentifier) -> str | None:
        message = files.get_course(document.uri).help_off_message
        return message and format_plain_text(message)

    @server.command(GET_REPAIR)
    async def get_repair(document: types.TextDocumentIdentifier) -> dict[str, Any] | None:
        if not (result := await files.wait_for_report(document.uri)):
            return None
        report = result[0]
        return {
            "level": report.course.level,
            "hasDiagnostics": bool(report.diagnostics),
            "repair": _serialize_repair(report),
        }


def _serialize_repair(report: DocumentReport) -> dict[str, Any] | None:
    if not report.repairs:
        return None
    best = report.repairs[0]
    return _serialize_fix(report, best) | {"text": apply_edits(report.document.text, best.edits)}


def _serialize_fix(report: DocumentReport, fix: Fix) -> dict[str, Any]:
    return {
        "title": fix.title,
        "confidence": fix.confidence,
        "preferred": fix.preferred,
        "edit": report.create_workspace_edit(fix),
    }


async def show_examples(
    files: OpenFiles, viewer: Viewer, params: types.TextDocumentPositionParams
) -> None:
    if not (result := await files.find_diagnostic(params.text_document.uri, params.position)):
        course = files.get_course(params.text_document.uri)
        viewer.show_message(course.help_off_message or course.wording.render_label("mistake-gone"))
        return
    report, diagnostic = result
    message = render_help_page(report, diagnostic, _MAX_MESSAGE_EXAMPLES, markdown=False)
    page = render_help_page(report, diagnostic, None, markdown=True)
    viewer.show_document("examples", ".md", page + "\n", message)
