"""Removes a compiler's own suggestion, such as "did you mean", from its diagnostic."""

import re

from unstuck.diagnostics.diagnostic import CompilerDiagnostic

# Not a row of a message table: it must also apply to messages that no table classifies.
_SUGGESTION = re.compile(r"(?i)[;.] (did you mean|maybe you meant|perhaps you).*")


def get_base_message(message: str) -> str:
    return _SUGGESTION.sub("", message)


def remove_suggestion(diagnostic: CompilerDiagnostic) -> CompilerDiagnostic:
    """Return `diagnostic` without the suggestion in its message, slots and fix-its."""
    slots = tuple(slot for slot in diagnostic.slots if slot[0] != "suggestion")
    return diagnostic._replace(message=get_base_message(diagnostic.message), slots=slots, fixits=())
