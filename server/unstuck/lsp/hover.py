"""Hover: the explanation and the first example, or the C++ for a pseudocode line."""

from lsprotocol import types

from unstuck.lsp.diagnostic_lookup import find_diagnostics_in_range
from unstuck.lsp.markup import render_help_page
from unstuck.lsp.open_files import OpenFiles
from unstuck.lsp.pseudocode import render_step_hover
from unstuck.translation.tasks import PSEUDOCODE


async def get_hover(files: OpenFiles, params: types.HoverParams) -> types.Hover | None:
    if not (result := await files.wait_for_report(params.text_document.uri, params.position)):
        return None
    report, (offset,) = result
    markdown = report.client_features.markdown
    if report.language == PSEUDOCODE:
        text = render_step_hover(report, offset)
    else:
        diagnostics = find_diagnostics_in_range(report, offset, offset)
        text = render_help_page(report, diagnostics[0], 1, markdown) if diagnostics else ""
    kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
    return types.Hover(types.MarkupContent(kind, text)) if text else None
