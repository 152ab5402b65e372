"""Prompts, markup and prose that are pasted along with code from a terminal or a web page."""

import html
import re
from collections.abc import Iterator

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.proposal import CERTAIN, DECISIVE, NO_FLAGS, Proposal
from unstuck.rules.python.line_patterns import mask_source
from unstuck.rules.registry import PYTHON, Fixture, register_rule
from unstuck.syntax.name_similarity import find_similar_names
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.syntax.tokens import LINE_BREAKS
from unstuck.text.edits import Edit, create_insertion

_LINE_NUMBER = r"^ *\d+[.:)]?(?: |\t|$)(?![-+*/=,])"
_REMOVALS = (
    ("pasted-prompt", "pasted-prompts", r"^[ \t]*(?:>{1,4}|\.\.\.(?=[ \t]+\S))(?: |(?=\S)|$)"),
    ("pasted-prompt", "pasted-notebook-prompts", r"^(?:In ?\[\d*\]:| +\.\.\.+:) ?"),
    ("pasted-prompt", "pasted-line-numbers", _LINE_NUMBER),
    ("pasted-markup", "pasted-fences", r"^[ \t]*```\w*[ \t]*\n?|```"),
    ("pasted-markup", "pasted-tags", r"[ \t]*</?(?:br|pre|code|b|p) ?/?>"),
    ("pasted-markup", "pasted-backticks", r"^[ \t]*(`)|(`)[ \t]*$"),
)
"""A rule id, a title key, and a regex whose groups (without groups, whose matches) are removed."""
_BEFORE_VALUE = frozenset([*"([{,:=.", "in", "if", "return", *LINE_BREAKS])
_AFTER_VALUE = frozenset([*")]},:=.", *LINE_BREAKS])
_PROSE = re.compile(
    r"""(?:^|[)\]}"']|\d(?=  ))\s*([^\W\d]\w*[,:]?(?: +\w[\w.-]*[,:]?)+[.!?]*)\s*$"""
)
_CODE_WORDS = (
    "if elif else while for def class return import from print with try except del global raise "
    "assert yield lambda pass break continue and or in is not as"
).split()
_MAX_PROSE_CHARACTERS, _MIN_SENTENCE_WORDS = 400, 4
_MIN_KEYWORD_SIMILARITY, _MAX_DECLARED_WORD_RATIO = 0.55, 1 / 3


@register_rule(
    *("pasted-prompt", "pasted-markup"),
    languages=[PYTHON],
    priority=80,
    fixtures=[Fixture(">>> f()\n>>> g()", "f()\ng()"), Fixture("f(a &lt; b)", "f(a < b)")],
)
def remove_prompts_and_markup(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Remove from the whole file each kind of prompt or markup that the line of `error` has."""
    source, line_index = mask_source(snapshot), snapshot.lines.get_line_index(error.start)
    line = source[snapshot.lines.starts[line_index] : snapshot.lines.ends[line_index]]
    for rule, title_key, regex in _REMOVALS:
        if re.search(regex, line):
            edits = [
                Edit(*match.span(group), "")
                for match in re.finditer(regex, source, re.MULTILINE)
                for group in range(1, match.re.groups + 1) or [0]
                if match[group]
            ]
            flags = NO_FLAGS if regex == _LINE_NUMBER and len(edits) < 2 else CERTAIN
            yield Proposal(edits, rule, Title(title_key), flags=flags)
    entities = re.finditer("&(?:lt|gt|amp|quot);", source)
    edits = [Edit(*entity.span(), html.unescape(entity[0])) for entity in entities]
    yield Proposal(edits, "pasted-markup", Title("pasted-entities"), flags=CERTAIN)


@register_rule(
    "pasted-markup",
    languages=[PYTHON],
    priority=81,
    fixtures=[
        Fixture("x = *f(1)*", "x = f(1)"),
        Fixture("**x = [1]\nf(**x)**", "x = [1]\nf(**x)"),
    ],
)
def remove_emphasis_markers(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Pair each `*` or `**` that has no right operand with the first that has no left operand."""
    texts, tokens = snapshot.token_texts, snapshot.tokens
    edits, opener_by_marker = [], dict[str, int]()
    for index in (index for index, text in enumerate(texts) if text in ("*", "**")):
        marker, previous = texts[index], tokens[index - 1]
        is_unpacking = previous.text in "([,{" and marker == "*"
        if previous.text in _BEFORE_VALUE:
            if not is_unpacking:
                opener_by_marker.setdefault(marker, index)
        elif (
            marker in opener_by_marker
            and texts[index + 1] in _AFTER_VALUE
            and previous.end == tokens[index].start
            and previous.text != "import"
        ):
            edits += [replace_token(snapshot, i, "") for i in (opener_by_marker.pop(marker), index)]
    yield Proposal(sorted(edits), "pasted-markup", Title("pasted-stars"), flags=DECISIVE)


@register_rule(
    "missing-comment",
    languages=[PYTHON],
    priority=170,
    fixtures=[Fixture("f() draws the square", "f() # draws the square")],
)
def comment_out_prose(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    line_index = snapshot.lines.get_line_index(error.start)
    line_start = snapshot.lines.starts[line_index]
    line = mask_source(snapshot)[line_start : snapshot.lines.ends[line_index]]
    if not (match := _PROSE.search(line[:_MAX_PROSE_CHARACTERS])):
        return
    words = re.findall(r"\w+", match[1])
    # `return total price` and `retrun total` are code with a typo.
    is_keyword_like = find_similar_names(
        f"{words[0]}_", _CODE_WORDS, min_similarity=_MIN_KEYWORD_SIMILARITY
    )
    is_sentence = len(words) >= _MIN_SENTENCE_WORDS and words[0] not in _CODE_WORDS
    if is_keyword_like and not is_sentence and (words[0] != "For" or "in" in words):
        return
    if sum(word in snapshot.declarations for word in words) / len(words) > _MAX_DECLARED_WORD_RATIO:
        return
    offset = line_start + match.start(1)
    padding = "" if offset == line_start or snapshot.text[offset - 1].isspace() else "  "
    keyword_count = sum(word in snapshot.language.keywords for word in words)
    features = {"words": min(len(words), 6) / 3, "keywords": keyword_count / len(words)}
    edits, title = [create_insertion(offset, f"{padding}# ")], Title("make-comment", code=match[1])
    yield Proposal(edits, "missing-comment", title, str(match.start() == 0), features=features)
