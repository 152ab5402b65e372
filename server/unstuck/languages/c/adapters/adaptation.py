"""Compiles code that another standard, library or compiler accepts, but libclang's setup rejects.

An adapter recognizes one such construct from the errors, and returns edits or flags with which
libclang accepts it. The text is compiled again, so its other errors are still found. A text
without errors is compiled once.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import MISSING_HEADER, CompilerDiagnostic, SuggestedFix
from unstuck.diagnostics.title import Title
from unstuck.languages.c.compiler.flags import get_standard, has_dropped_flags, parse_year
from unstuck.languages.c.diagnostics import Diagnostics, create_fix, get_subject, map_diagnostic
from unstuck.languages.c.includes.directives import find_included_headers
from unstuck.languages.c.includes.edits import insert_include
from unstuck.languages.c.includes.graph import find_indirect_includes
from unstuck.languages.c.legacy_constructs import IMPLICIT_CALL, IMPLICIT_INT
from unstuck.languages.c.source import Source
from unstuck.languages.project import Project, cache_per_request
from unstuck.text.edits import Edit, apply_edits, invert_edits, map_offset

NEWER_STANDARD = "newer-standard"
"""The category of a construct that needs a newer standard than the default or the selected one."""
NOT_PORTABLE = "not-portable"
"""The category of a construct that only some compilers or C libraries accept."""

_MAX_ROUNDS = 4
"""clang skips the rest of a statement after an error, so one construct can hide another."""
_UNDECLARED_CODES = {
    *(Code.UNDECLARED_IDENTIFIER, Code.UNDECLARED_FUNCTION, Code.UNKNOWN_TYPE),
    *(Code.IMPLICIT_DECLARATION, Code.INCOMPLETE_TYPE),
    *(Code.INCOMPLETE_ELEMENT_TYPE, Code.INCOMPLETE_VARIABLE_TYPE),
}
_DROPPED_FLAG_REMARK = CompilerDiagnostic(
    "remark", "a compiler flag was dropped", 0, 0, category=MISSING_HEADER
)


class Adaptation(NamedTuple):
    notice: CompilerDiagnostic | None
    """The diagnostic to report; None if the construct is valid in the selected standard."""
    edits: tuple[Edit, ...] = ()
    flags: tuple[str, ...] = ()


@cache_per_request
def _get_original_sources(project: Project) -> tuple[Source, Source]:
    return Source(project.original_text or ""), Source(project.original_text or "", is_cpp=True)


class AdaptationContext(Source):
    def __init__(
        self,
        text: str,
        project: Project,
        diagnose_text: Callable[[str, tuple[str, ...]], Diagnostics],
        is_cpp: bool,
    ) -> None:
        """`diagnose_text` compiles a text with additional flags."""
        super().__init__(text, is_cpp)
        self.project, self._diagnose_text = project, diagnose_text
        self._cache: dict[object, Diagnostics] = {}

    @property
    def original(self) -> Source:
        """The text before any fix. A fix may not introduce a construct that needs adaptation."""
        is_original = self.project.original_text in (None, self.text)
        return self if is_original else _get_original_sources(self.project)[self.is_cpp]

    @property
    def standard(self) -> str | None:
        return get_standard(self.project, self.is_cpp)

    @property
    def is_strict(self) -> bool:
        """Whether the selected standard disables the GNU extensions."""
        return (self.standard or "gnu").startswith("c")

    @cached_property
    def headers(self) -> frozenset[str]:
        indirect_headers = find_indirect_includes(self.text, self.project, self.is_cpp)
        return find_included_headers(self.text) | indirect_headers

    def is_adaptable(self, *names: str) -> bool:
        """Whether the file does not declare `names`, and no fix has introduced them."""
        if self.find_tokens(*names) and not self.original.find_tokens(*names):
            return False
        return self.snapshot.declarations.keys().isdisjoint(names)

    def get_diagnostics(
        self, edits: Sequence[Edit] = (), flags: tuple[str, ...] = ()
    ) -> Diagnostics:
        """Compiles the text after `edits`. The result has the offsets of the unedited text."""
        key = (*edits, *flags)
        if key not in self._cache:
            diagnostics = self._diagnose_text(apply_edits(self.text, edits), flags)
            if inverse := invert_edits(self.text, edits):
                diagnostics = [
                    map_diagnostic(diagnostic, lambda offset: map_offset(offset, inverse))
                    for diagnostic in diagnostics
                ]
            self._cache[key] = diagnostics
        return self._cache[key]

    def create_notice(
        self, subject: str, offset: int, year: int, *fixes: SuggestedFix
    ) -> CompilerDiagnostic | None:
        """For a construct of the standard of `year`: an error only if an older one is selected."""
        if self.standard and parse_year(self.standard) >= year:
            return None
        standard = f"{'C++' if self.is_cpp else 'C'}{year % 100}"
        message, slots = (
            f"{subject} requires {standard}",
            {"subject": subject, "standard": standard},
        )
        warning = create_warning(Code.NEWER_STANDARD, message, offset, *fixes, **slots)
        warning = warning._replace(category=NEWER_STANDARD)
        return warning._replace(severity="error") if self.standard else warning

    def create_include_fix(self, header: str, name: str, offset: int) -> SuggestedFix:
        title = Title("add-header", header=header, name=name)
        return create_fix(
            insert_include(self.snapshot, header, offset), is_preferred=True, title=title
        )


type Adapter = Callable[[AdaptationContext, Diagnostics], Iterable[Adaptation]]


def create_warning(
    code: Code, message: str, offset: int, *fixes: SuggestedFix, **slots: str
) -> CompilerDiagnostic:
    """Returns a warning of the category `NOT_PORTABLE`."""
    warning = CompilerDiagnostic("warning", message, offset, offset, category=NOT_PORTABLE)
    return warning._replace(suggested_fixes=fixes, code=code, slots=(*slots.items(),))


def find_undeclared_names(errors: Diagnostics) -> dict[str, CompilerDiagnostic]:
    """Returns the first error for each name that has no declaration or definition."""
    return {get_subject(error): error for error in errors[::-1] if error.code in _UNDECLARED_CODES}


def diagnose_adapted(
    context: AdaptationContext, adapters: Sequence[Adapter]
) -> tuple[Diagnostics, Diagnostics]:
    """Returns the diagnostics of the adapted text, and the notices about its adaptations."""
    diagnostics = context.get_diagnostics()
    applied: list[Adaptation] = []
    for _ in range(_MAX_ROUNDS):
        errors = [
            diagnostic
            for diagnostic in diagnostics
            if diagnostic.severity == "error"
            or diagnostic.category in (IMPLICIT_CALL, IMPLICIT_INT)
        ]
        applied_changes = {(adaptation.edits, adaptation.flags) for adaptation in applied}
        additions = [
            adaptation
            for adapter in (adapters if errors else ())
            for adaptation in adapter(context, errors)
            if (adaptation.edits, adaptation.flags) not in applied_changes
        ]
        if not additions:
            break
        applied += additions
        edits = sorted({edit for adaptation in applied for edit in adaptation.edits})
        # Sorting puts the newest `-std` last, where it takes precedence.
        flags = sorted({flag for adaptation in applied for flag in adaptation.flags})
        diagnostics = context.get_diagnostics(edits, (*flags,))
    notices = [adaptation.notice for adaptation in applied if adaptation.notice]
    # Names that the same `#include` declares share the earliest notice.
    distinct_notices = {
        (notice.suggested_fixes[0].edits if notice.suggested_fixes else notice.message): notice
        for notice in sorted(notices, key=lambda notice: -notice.start)
    }
    remarks = [_DROPPED_FLAG_REMARK] * has_dropped_flags(context.project, context.is_cpp)
    return diagnostics, [*distinct_notices.values(), *remarks]


def merge_notices(diagnostics: Diagnostics, notices: Diagnostics) -> Diagnostics:
    """Keeps the compiler's order of `diagnostics`, unless one of `notices` is an error."""
    if any(notice.severity == "error" for notice in notices):
        return sorted(diagnostics + notices, key=lambda diagnostic: diagnostic.start)
    return diagnostics + notices[::-1]
