"""A report with the document version that it describes, and conversions to LSP positions."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from lsprotocol import types

from unstuck.analysis.report import Diagnostic, Fix, Report
from unstuck.course.settings import Course
from unstuck.lsp.client_features import ClientFeatures
from unstuck.text.document import Document, Position


def convert_position(position: types.Position) -> Position:
    return Position(position.line, position.character)


@dataclass(frozen=True)
class DocumentReport:
    uri: str
    language: str
    document: Document
    report: Report
    client_features: ClientFeatures
    course: Course
    is_cell: bool = False
    is_preliminary: bool = False
    """The search for fixes is still running."""

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return self.report.diagnostics

    @property
    def repairs(self) -> tuple[Fix, ...]:
        return self.report.repairs

    def replace_diagnostics(self, diagnostics: Iterable[Diagnostic]) -> DocumentReport:
        return replace(self, report=replace(self.report, diagnostics=tuple(diagnostics)))

    def get_position(self, offset: int) -> types.Position:
        return types.Position(*self.document.get_position(offset))

    def get_range(self, start: int, end: int) -> types.Range:
        return types.Range(self.get_position(start), self.get_position(end))

    def create_workspace_edit(self, fix: Fix) -> types.WorkspaceEdit:
        edits = [types.TextEdit(self.get_range(start, end), text) for start, end, text in fix.edits]
        if not self.client_features.versioned_edits:
            return types.WorkspaceEdit(changes={self.uri: edits})
        target = types.OptionalVersionedTextDocumentIdentifier(
            uri=self.uri, version=self.document.version
        )
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(target, edits)])
