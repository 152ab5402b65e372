"""A Windows path whose final backslash escapes the closing quote."""

import re
from collections.abc import Iterator

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.proposal import DECISIVE, Proposal
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.text.edits import Edit

# The string is unterminated, so it is not a token.
_PATH_LITERAL = re.compile(r"""[rR]?(["'])([A-Za-z]:\\[^"'\n]+\\)\1""")


@register_rule(
    "windows-path",
    languages=[PYTHON],
    priority=685,
    fixtures=[Fixture('x = "C:\\new\\"\n', 'x = "C:\\\\new\\\\"\n')],
)
def fix_windows_path(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Double each backslash, since a raw string cannot end with one either."""
    line_index = snapshot.lines.get_line_index(error.start)
    line_span = snapshot.lines.starts[line_index], snapshot.lines.ends[line_index]
    # A later string on the line takes the escaped quote's role, so the error may be after the path.
    match = _PATH_LITERAL.search(snapshot.text, *line_span)
    if match and match.start() <= error.start and not match[2].endswith("\\\\"):
        quote, path = match[1], re.sub(r"\\\\?", r"\\\\", match[2])
        edit = Edit(*match.span(), f"{quote}{path}{quote}")
        yield Proposal([edit], "windows-path", Title("double-backslashes"), flags=DECISIVE)
