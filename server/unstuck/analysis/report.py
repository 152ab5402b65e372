"""The analysis request and its report, as plain data for the editor and the terminal.

Offsets count characters of the text exactly as given, including a BOM and CRLF.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, TypeVar

from unstuck.course.settings import Course
from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.examples.example import Example
from unstuck.languages.deadline import get_deadline
from unstuck.languages.project import Project
from unstuck.text.edits import Edit


class AnalysisError(Exception):
    """The file could not be processed; the message explains why to the user."""


Result = TypeVar("Result")
Analyze = Callable[["Request"], "Report"]
SchedulePreliminary = Callable[[Callable[[], "Report"]], None]
"""Called before a search, with a function that builds the report without one, on any thread."""
_PARTIAL_NOTICE = (
    "The search for fixes reached its time limit, so some fixes may be missing. "
    "Try again when the computer is less busy."
)


@dataclass(frozen=True)
class Task[Result](ABC):
    """A job on one text. It runs in a worker, where a compiler may safely crash or hang."""

    text: str
    language: str
    project: Project = field(default_factory=Project)
    document: str | None = None
    """The key of an open document, whose syntax tree is then reused between requests."""
    course: Course = field(default_factory=Course, kw_only=True)
    """`analyze` applies it. A task that compiles directly must call `course.configure_project`."""
    timeout_multiplier: ClassVar[int] = 1
    """The task's timeout, as a multiple of the pool's."""

    @abstractmethod
    def run(self, analyze: Analyze) -> Result:
        """Called in the worker, so it may import the compilers and the models."""


@dataclass(frozen=True)
class Request(Task["Report"]):
    def run(self, analyze: Analyze) -> Report:
        """Only the learner sees a rejected warning as an error; other tasks ask what compiles."""
        report = analyze(self)
        diagnostics = tuple(map(self._apply_error_flag, report.diagnostics))
        is_partial = report.is_partial or get_deadline().was_reached
        # An editor needs no notice, because it repeats the search at the next save.
        notices = report.notices + (_PARTIAL_NOTICE,) * (is_partial and self.document is None)
        return replace(report, diagnostics=diagnostics, notices=notices, is_partial=is_partial)

    def _apply_error_flag(self, diagnostic: Diagnostic) -> Diagnostic:
        if not diagnostic.error_flag:
            return diagnostic
        reason = self.course.wording.render_label("rejected-warning", flag=diagnostic.error_flag)
        return replace(
            diagnostic, severity="error", explanation=f"{diagnostic.explanation} {reason}"
        )


@dataclass(frozen=True)
class Fix:
    """A verified change. Only a preferred one is likely enough to be applied automatically."""

    title: str
    edits: tuple[Edit, ...]
    confidence: float
    preferred: bool


@dataclass(frozen=True)
class CompilerMessage:
    """One message with the compiler's original wording."""

    start: int
    end: int
    message: str
    is_from_checker: bool = False
    """Whether the compiler accepts the code, and the message is the static checker's."""


@dataclass(frozen=True)
class HeaderLocation:
    path: str
    line: int
    """1-based."""


@dataclass(frozen=True)
class Diagnostic:
    """One error or warning, at its most likely location."""

    severity: Literal["error", "warning"]
    start: int
    end: int
    message: str
    """One short line of plain text, with code between backticks."""
    explanation: str = ""
    """A few sentences, written like `message`."""
    compiler_messages: tuple[CompilerMessage, ...] = ()
    """The compiler's message for this error, then those of its follow-on errors."""
    examples: tuple[Example, ...] = ()
    fixes: tuple[Fix, ...] = ()
    """Best first. Each fixes only this error."""
    key: str = ""
    """The catalog key of `message`, with which a course can override it."""
    header: HeaderLocation | None = None
    """For a diagnostic at an `#include`: the error's location in the header."""
    code: DiagnosticCode = DiagnosticCode.UNCLASSIFIED
    error_flag: str = ""
    """The course's flag, such as `-Werror`, that makes this warning an error."""


@dataclass(frozen=True)
class Report:
    diagnostics: tuple[Diagnostic, ...] = ()
    """Errors, starting with the root cause of the first one, then warnings."""
    repairs: tuple[Fix, ...] = ()
    """Up to five, best first. Each makes the whole file compile."""
    notices: tuple[str, ...] = ()
    """Installation problems, such as a model that did not load; each is shown once."""
    warning_repairs: tuple[Fix, ...] = ()
    """If there are only warnings: their preferred fixes combined, then the other fixes."""
    is_partial: bool = False
    """The search for fixes did not finish, so another attempt may find more."""
