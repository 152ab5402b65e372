"""Pseudocode in the editor: its C++ beside it or on hover, and comments turned into code."""

import asyncio

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from unstuck.analysis.report import AnalysisError, Fix
from unstuck.lsp.document_report import DocumentReport
from unstuck.lsp.markup import format_code_block, format_plain_text, render_help_page
from unstuck.lsp.open_files import OpenFiles
from unstuck.lsp.viewer import Viewer
from unstuck.translation.results import COMMENT_LINE, Translation
from unstuck.translation.tasks import PSEUDOCODE, ExpandComments
from unstuck.workers.pool import WorkerPool

KIND = "refactor.rewrite"
SHOW_CPP = "unstuck.showCpp"
TRANSLATE = "unstuck.translate"
EXPAND_COMMENTS = "unstuck.expandComments"


def create_actions(
    report: DocumentReport, selection: types.Range, is_invoked: bool
) -> list[types.CodeAction]:
    """Offer comment expansion only on request, or every comment would show a light bulb."""
    if not report.course.offers_fixes:
        return []
    document = types.TextDocumentIdentifier(report.uri)
    is_explicit = is_invoked or selection.start != selection.end
    if report.language == PSEUDOCODE:
        title = report.course.wording.render_label("show-cpp")
        command = types.Command(title, command=SHOW_CPP, arguments=[document])
    elif (
        is_explicit
        and report.client_features.applies_edits
        and _get_comment_lines(report, selection)
    ):
        title = report.course.wording.render_label("comments-to-code")
        location = types.Location(report.uri, selection)
        command = types.Command(title, command=EXPAND_COMMENTS, arguments=[location])
    else:
        return []
    return [types.CodeAction(title, KIND, command=command)]


def render_step_hover(report: DocumentReport, offset: int) -> str:
    """Return the C++ of the step at `offset` and the explanation of its mistake, if any."""
    result, line = report.report, report.document.lines.get_line_index(offset)
    if not isinstance(result, Translation):
        return ""
    markdown = report.client_features.markdown
    code = "\n".join(
        text.strip()
        for text, source in zip(result.text.split("\n"), result.sources, strict=False)
        if source == line
    )
    blocks = [
        render_help_page(report, diagnostic, 0, markdown)
        for diagnostic in result.diagnostics
        if diagnostic.explanation and diagnostic.start <= offset <= diagnostic.end
    ]
    if code:
        blocks.append(format_code_block(code, "cpp") if markdown else code)
    return "\n\n".join(blocks)


def register(server: LanguageServer, files: OpenFiles, workers: WorkerPool, viewer: Viewer) -> None:
    @server.command(TRANSLATE)
    async def translate(document: types.TextDocumentIdentifier) -> dict[str, object]:
        """Return the translation as data, for clients with their own preview."""
        response = await files.wait_for_report(document.uri)
        if not response or response[0].language != PSEUDOCODE:
            return {"problem": "Open a .pseudo file first."}
        report = response[0]
        result = report.report
        if isinstance(result, Translation):
            fields = {"text": result.text, "compiles": result.compiles, "sources": result.sources}
            return {"version": report.document.version, **fields}
        return {"problem": format_plain_text(_explain_missing_translation(report))}

    @server.command(SHOW_CPP)
    async def show_cpp(document: types.TextDocumentIdentifier) -> None:
        response = await translate(document)
        if "problem" in response:
            viewer.show_plain_text(str(response["problem"]))
        else:
            viewer.show_document("steps", ".cpp", str(response["text"]), str(response["text"]))

    @server.command(EXPAND_COMMENTS)
    async def expand_comments(location: types.Location) -> None:
        response = await files.wait_for_report(location.uri)
        if not response or not (lines := _get_comment_lines(response[0], location.range)):
            viewer.show_message("Select whole comment lines of a C++ file first.")
            return
        report = response[0]
        task = ExpandComments(
            report.document.text,
            "cpp",
            files.get_project(location.uri),
            course=report.course,
            lines=lines,
            model=files.settings.translation_model,
        )
        try:
            expansion = await asyncio.wrap_future(workers.submit(task))
        except AnalysisError as error:
            viewer.show_message(str(error))
            return
        current = await files.wait_for_report(location.uri)
        # Not every editor checks the version of an edit.
        if not current or current[0].document.text != task.text:
            viewer.show_message("The file has changed, so its comments were left as they are.")
            return
        edit = current[0].create_workspace_edit(Fix("", expansion.edits, 1.0, False))
        server.workspace_apply_edit(types.ApplyWorkspaceEditParams(edit))
        if expansion.diagnostics:
            viewer.show_message(
                "\n".join(diagnostic.message for diagnostic in expansion.diagnostics)
            )


def _explain_missing_translation(report: DocumentReport) -> str:
    if report.diagnostics:
        return report.diagnostics[0].message
    if report.course.offers_fixes:
        return "There are no steps to translate."
    return report.course.wording.render_label("translation-withheld", level=report.course.level)


def _get_comment_lines(report: DocumentReport, selection: types.Range) -> range | None:
    """Return the selected lines if they contain only `//` comments."""
    lines, first, last = report.document.lines, selection.start.line, selection.end.line
    last -= last > first and selection.end.character == 0
    selected = range(first, min(last + 1, len(lines)))
    nonblank_lines = [
        lines[number].lstrip("\ufeff") for number in selected if lines[number].strip()
    ]
    is_comments = nonblank_lines and all(COMMENT_LINE.fullmatch(line) for line in nonblank_lines)
    return selected if report.language == "cpp" and is_comments else None
