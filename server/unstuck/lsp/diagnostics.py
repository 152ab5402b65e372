"""Converts diagnostics to their LSP form."""

from pathlib import Path

from lsprotocol import types

from unstuck.analysis.report import CompilerMessage, Diagnostic
from unstuck.lsp.document_report import DocumentReport
from unstuck.lsp.markup import format_plain_text

SOURCE = "unstuck"
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_MAX_CASCADING_LINES = 4


def create_lsp_diagnostic(report: DocumentReport, diagnostic: Diagnostic) -> types.Diagnostic:
    """The compiler's text follows ours in `message`, the only field that every editor shows."""
    get_line = report.document.lines.get_line_index
    render_label = report.course.wording.render_label

    def quote_message(key: str, compiler_message: CompilerMessage) -> str:
        line = get_line(compiler_message.start)
        key += "" if line == get_line(diagnostic.start) else "-on-line"
        return render_label(key, line=line + 1, said=compiler_message.message)

    compiler_messages, lines, links = diagnostic.compiler_messages, [diagnostic.message], []
    cascading = compiler_messages[1:]
    if compiler_messages and compiler_messages[0].message not in diagnostic.message:
        key = "checker" if compiler_messages[0].is_from_checker else "compiler"
        lines.append(quote_message(key, compiler_messages[0]))
    if report.client_features.related_information:
        for message in cascading:
            location = types.Location(report.uri, report.get_range(message.start, message.end))
            links.append((location, render_label("follows", said=message.message)))
        if header := diagnostic.header:
            position = types.Position(header.line - 1, 0)
            location = types.Location(Path(header.path).as_uri(), types.Range(position, position))
            links.append((location, render_label("header-error-location")))
    else:
        lines += [quote_message("follows", entry) for entry in cascading[:_MAX_CASCADING_LINES]]
        if len(cascading) > _MAX_CASCADING_LINES:
            lines.append(render_label("more-follow", count=len(cascading) - _MAX_CASCADING_LINES))
    related = [
        types.DiagnosticRelatedInformation(location, format_plain_text(text))
        for location, text in links
    ]
    return types.Diagnostic(
        range=report.get_range(diagnostic.start, diagnostic.end),
        message=format_plain_text("\n".join(lines)),
        severity=_SEVERITIES[diagnostic.severity],
        source=SOURCE,
        related_information=related or None,
        data={"isPreliminary": True} if report.is_preliminary else None,
    )


def create_publish_params(report: DocumentReport) -> types.PublishDiagnosticsParams:
    diagnostics = [create_lsp_diagnostic(report, entry) for entry in report.diagnostics]
    return types.PublishDiagnosticsParams(report.uri, diagnostics, report.document.version)
