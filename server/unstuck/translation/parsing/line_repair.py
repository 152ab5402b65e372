"""Explains syntax errors within one line, and finds the edit that makes the line parse."""

from collections.abc import Iterator

from rapidfuzz.distance import OSA

from unstuck.text.edits import Edit, apply_edits
from unstuck.translation.issues import Issue, IssueFix, Slots
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.lexer import SourceLine, find_tokens
from unstuck.translation.parsing.line_parser import parse_line

_KEYWORDS = """if then else elseif endif while endwhile for to next endfor step repeat until input
output print display read declare constant return returns function endfunction procedure
endprocedure subroutine endsubroutine module call case endcase otherwise switch endswitch select
default endtype endrecord end loop from set integer real string boolean array and""".split()
_CLOSERS = {"(": ")", "[": "]"}
_OPERATORS = set("+ - * / ^ & = == < > <= >= <> != ≠ ≤ ≥ ← <- := and or not mod div".split())
_OPERAND_ENDS = {"then", "do", ")", "]", ",", ":", "*", "/"}
_REVERSED_OPERATORS = {"=>": ">=", "=<": "<=", "=!": "!=", "><": "<>"}
_MIN_KEYWORD_LENGTH = 3
_MAX_CANDIDATE_EDITS = 12


def diagnose_line(line: SourceLine) -> tuple[Issue, str | None] | None:
    """Return the syntax error of `line` and its corrected text, or None for free English."""
    for key, slots, edits in _propose_edits(line.text):
        valid = [
            edit
            for edit in edits[:_MAX_CANDIDATE_EDITS]
            if parse_line(apply_edits(line.text, [edit]))
        ]
        if valid:
            start, end, new = valid[0]
            old = line.text[start:end]
            action = "replace" if old and new else "insert" if new else "remove"
            slots = {"old": old, "new": new, "text": (new or old).strip(), **slots}
            edit = Edit(line.start + start, line.start + end, new)
            fix = IssueFix(f"step-fix-{action}", slots, edit, len(valid) == 1)
            corrected = apply_edits(line.text, valid) if len(valid) == 1 else None
            return Issue(line.number, key, slots, "error", fix), corrected
        if slots:
            return Issue(line.number, key, slots, "error"), None
    return None


def _propose_edits(text: str) -> Iterator[tuple[str, Slots, list[Edit]]]:
    """Yield each possible error with its edits. One with slots is certain without any edit."""
    tokens = find_tokens(text)
    words = [token[0].lower() for token in tokens]
    ends = [token.end() for token in reversed(tokens)]
    for token in tokens:
        if token[0] == '"' or (token[0] == "'" and not text[: token.start()][-1:].isalnum()):
            edits = [Edit(end, end, token[0]) for end in ends if end > token.end()]
            yield "step-unclosed-string", {"quote": token[0]}, edits
    for opener, closer in _CLOSERS.items():
        if words.count(opener) > words.count(closer):
            edits = [Edit(end, end, closer) for end in ends]
            yield "step-unclosed-bracket", {"bracket": opener}, edits
        elif words.count(opener) < words.count(closer):
            edits = [Edit(*token.span(), "") for token in reversed(tokens) if token[0] == closer]
            yield "step-extra-bracket", {"bracket": closer}, edits
    for token in tokens:
        if corrected := _REVERSED_OPERATORS.get(text[token.start() : token.start() + 2]):
            yield "step-misspelled", {}, [Edit(token.start(), token.start() + 2, corrected)]
    edits = [
        Edit(*token.span(), _copy_case(token[0], keyword))
        for token, word in zip(tokens, words, strict=True)
        for keyword in _KEYWORDS
        if word not in _KEYWORDS and len(word) >= _MIN_KEYWORD_LENGTH and word[0] == keyword[0]
        if OSA.distance(word, keyword) == 1
    ]
    yield "step-misspelled", {}, [edit for edit in edits if _is_keyword_after(text, edit)]
    for token, word, following in zip(tokens, words, [*words[1:], "then"], strict=True):
        if word in _OPERATORS and following in _OPERAND_ENDS:
            yield "step-missing-value", {"operator": token[0]}, []
    if words[0] == "for" and "to" not in words:
        keyword = f" {_copy_case(tokens[0][0], 'to')}"
        yield "step-missing-word", {}, [Edit(end, end, keyword) for end in ends]
    if words[0] in ("if", "while", "until") and set(words[1:]) <= _OPERAND_ENDS:
        yield "step-missing-value", {"operator": tokens[0][0]}, []


def _is_keyword_after(text: str, edit: Edit) -> bool:
    """Most keywords are also valid names, so a line that parses may still not use this one."""
    statements = tree.walk_statements(parse_line(apply_edits(text, [edit])) or [])
    names = (name.identifier for statement in statements for name in tree.get_names(statement))
    return not any(edit.text in name.split("_") for name in names)


def _copy_case(model: str, word: str) -> str:
    return word.upper() if model.isupper() else word.title() if model.istitle() else word
