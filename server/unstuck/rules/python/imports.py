"""Import statements whose parts are missing or in the wrong order."""

from collections.abc import Iterator
from itertools import pairwise

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, NO_FLAGS, Proposal
from unstuck.rules.python.line_patterns import (
    LinePattern,
    find_line_matches,
    propose_rewrite,
    register_line_patterns,
)
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot

_STAR_MODULES = r"(?:turtle|tkinter|math|random|numpy(?:\.\w+)?|pygame(?:\.locals)?)"
"""The modules that first courses import with `*`."""
_STAR_IMPORT = r"^\s*(import\s+([\w.]+?)(?:\s+as\s+|\.|\s+)\*)\s*$"
_REVERSED_IMPORT = r"^\s*(import\s+([\w, *]+?)\s+from\s+([\w.]+))\s*$"
_BARE_FROM = r"^\s*(from +(\w+))\s*$"
_NAME_AFTER_STAR = r"^\s*from +[\w.]+ +import"
_MAX_LINE_LENGTH = 300

register_line_patterns(
    LinePattern("reversed-import", r"^\s*(import)\s+[\w.]+\s+import\b", ["from"]),
    LinePattern(
        "missing-import", rf"^\s*from +{_STAR_MODULES} +import()\s*$", [" *"], flags=DECISIVE
    ),
    *(
        LinePattern("name-after-star", _NAME_AFTER_STAR + regex, [new], flags=DECISIVE | AMBIGUOUS)
        for regex, new in ((r" *\*( *\w+)\s*$", ""), (r"( *\* *)\w+\s*$", " "))
    ),
    LinePattern("import-list", r"^\s*(?:from|import) .*?\w(,? +and) ", [","], flags=DECISIVE),
    priority=215,
    fixtures=[
        Fixture("from numpy import", "from numpy import *"),
        Fixture("from math import * pi", "from math import *"),
        Fixture("from math import sin and cos", "from math import sin, cos"),
    ],
)


@register_rule(
    *("reversed-import", "missing-import"),
    languages=[PYTHON],
    priority=213,
    fixtures=[
        Fixture("import pi from math", "from math import pi"),
        Fixture("from math\nf(math.pi)", "import math\nf(math.pi)"),
        Fixture("from math\nf(pi)", "from math import *\nf(pi)"),
    ],
)
def rewrite_import(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    for match in find_line_matches(snapshot, error, _STAR_IMPORT, _MAX_LINE_LENGTH):
        code = f"from {match[2]} import *"
        yield propose_rewrite(match, code, "reversed-import", NO_FLAGS, "everything")
    for match in find_line_matches(snapshot, error, _REVERSED_IMPORT, _MAX_LINE_LENGTH):
        code = f"from {match[3]} import {match[2]}"
        yield propose_rewrite(match, code, "reversed-import", DECISIVE)
    for match in find_line_matches(snapshot, error, _BARE_FROM):
        is_qualified = (match[2], ".") in pairwise(snapshot.token_texts)
        code = f"import {match[2]}" if is_qualified else f"from {match[2]} import *"
        flags = DECISIVE if is_qualified else DECISIVE | AMBIGUOUS
        yield propose_rewrite(match, code, "missing-import", flags)
