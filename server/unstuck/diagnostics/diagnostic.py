"""A compiler's message as plain data."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from unstuck.diagnostics.codes import DiagnosticCode
from unstuck.diagnostics.table import Slots
from unstuck.text.edits import Edit

# A remark is never shown; it only counts against a fix that causes it.
Severity = Literal["error", "warning", "remark"]

_QUOTED_TEXT = re.compile(r"(?<!\w)'(.+?)'(?!\w)(?: \(aka '.+?'\))?")
_SYNTAX_TOKEN = re.compile(r"[^\w\s]+|else|while|in|except|finally|break|continue|return|print")


HIGH_CONFIDENCE, LOW_CONFIDENCE = 0.95, 0.5
"""The confidence, from 0 to 1, in a warning's fix. These values are chosen, not trained."""


class SuggestedFix(NamedTuple):
    edits: tuple[Edit, ...]
    confidence: float
    title: str = ""
    """A `Title`, or empty to generate one from the changed tokens."""


class CompilerDiagnostic(NamedTuple):
    severity: Severity
    message: str
    start: int
    end: int
    fixits: tuple[tuple[Edit, ...], ...] = ()
    """The compiler's own suggestions, each a list of edits."""
    related_offset: int | None = None
    """The offset of a related note, such as the unclosed bracket or the first definition."""
    category: str = ""
    """The warning option, or one of the categories below."""
    suggested_fixes: tuple[SuggestedFix, ...] = ()
    """The fixes from a lint check or an adapter, best first and not yet compiled."""
    canonical_message: str = ""
    """The wording that models and examples were built on, if it differs from `message`."""
    code: DiagnosticCode = DiagnosticCode.UNCLASSIFIED
    """Branch on this, not on `message`, whose wording changes with the compiler's version."""
    slots: Slots = ()
    """The values in `message`, such as `opener` or `keyword`."""
    notes: tuple[str, ...] = ()
    """The messages of clang's notes on an error, such as why each overload is not viable."""

    def get_slot(self, name: str) -> str:
        """Return the value of the slot `name`, or an empty string if `message` has none."""
        return dict(self.slots).get(name, "")

    @property
    def quoted_texts(self) -> list[str]:
        return _QUOTED_TEXT.findall(self.message)

    @property
    def template(self) -> str:
        return _create_template(self.canonical_message or self.message)


FATAL = "fatal"
"""The compiler stopped here, so the rest of the file is unchecked."""
IN_TEMPLATE = "template"
"""The error is in a header's template, and is reported at the point of instantiation."""
UNLINKED = "unlinked"
"""The file compiles, but it calls a function that does not exist."""
MISSING_HEADER = "absent"
"""A header is not installed, so undeclared names that it might declare are not reported."""


def get_errors(diagnostics: Sequence[CompilerDiagnostic]) -> list[CompilerDiagnostic]:
    return [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]


@lru_cache(maxsize=1024)
def _create_template(message: str) -> str:
    """Replace the names, types and numbers in `message` with placeholders; keep punctuation."""
    masked = _QUOTED_TEXT.sub(
        lambda match: match[0] if _SYNTAX_TOKEN.fullmatch(match[1]) else "'_'", message
    )
    return re.sub(r"(?<![\w+])\d+\b", "N", masked)
