"""Syntax errors in a C statement or operator."""

from collections.abc import Iterator

from unstuck.diagnostics.clang import UNDECLARED_CODES
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.rules.c.fixtures import create_c_fixture
from unstuck.rules.c.token_ranges import (
    find_expression_end,
    is_block_start,
    skip_line_break,
    skip_token,
)
from unstuck.rules.c.usage import get_format_type
from unstuck.rules.common.tokens import COMPARISONS, get_nearby_indices
from unstuck.rules.proposal import (
    AMBIGUOUS,
    CERTAIN,
    DECISIVE,
    NO_FLAGS,
    Proposal,
)
from unstuck.rules.registry import C, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token, replace_tokens
from unstuck.syntax.tokens import INDENT, NAME
from unstuck.text.edits import Edit, create_insertion

_OPERATOR_REPLACEMENTS = {"=": "==", ".": "->", "->": ".", "and": "&&", "or": "||", "\\": "/"}
_OPERATOR_REPLACEMENTS |= {"not": "!", "mod": "%"}
_CONTROL_KEYWORDS = ("if", "for", "while", "switch")
_SEMICOLON_SEARCH_TOKENS, _MAX_STRAY_SEMICOLONS = 400, 2


@register_rule(
    "stray-semicolon",
    languages=[C],
    priority=530,
    fixtures=[create_c_fixture("if (a); { b++; } else b--;", "if (a) { b++; } else b--;")],
)
def fix_stray_semicolon(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """A `;` after a header. clang reports it later, at the `else`, `break` or body."""
    texts, error_index = snapshot.token_texts, snapshot.get_token_index(error.start)
    is_at_keyword = texts[error_index] in ("else", "break", "continue", "{", "case")
    if not is_at_keyword and error.code not in UNDECLARED_CODES:
        return
    count = 0
    for index in range(error_index - 1, max(error_index - _SEMICOLON_SEARCH_TOKENS, 1), -1):
        if (
            texts[index - 1 : index + 1] != [")", ";"]
            or index - 1 not in snapshot.matching_brackets
        ):
            continue
        header = snapshot.matching_brackets[index - 1] - 1
        has_body = is_block_start(snapshot, index + 1) or texts[index + 1] == INDENT
        is_function = has_body and snapshot.symbols[header] in ("FUNCTION", "main")
        if texts[header] in _CONTROL_KEYWORDS or is_function:
            edits = [replace_tokens(snapshot, index, index + 1)]
            title = Title("remove-after", old=";", code=snapshot.get_source_text(header, index))
            yield Proposal(edits, "stray-semicolon", title, str(has_body))
            if (count := count + 1) == _MAX_STRAY_SEMICOLONS:
                return


@register_rule(
    "missing-parameters",
    languages=[C],
    priority=540,
    fixtures=[Fixture("int main {}\n", "int main() {}\n")],
)
def fix_missing_parameter_list(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    for index in get_nearby_indices(snapshot, error):
        if snapshot.token_texts[index - 1] in ("int", "void") and is_block_start(
            snapshot, index + 1
        ):
            edit = create_insertion(snapshot.tokens[index].end, "()")
            flags = DECISIVE if snapshot.token_texts[index] == "main" else CERTAIN
            yield Proposal([edit], "missing-parameters", flags=flags)


@register_rule(
    "missing-parentheses",
    languages=[C],
    priority=560,
    fixtures=[create_c_fixture("if a > 0 {}", "if (a > 0) {}")],
)
def fix_missing_parentheses(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Also handles `if (a) || (b)` and `printf "text"`."""
    texts, span = snapshot.token_texts, get_nearby_indices(snapshot, error)
    for keyword in span:
        if texts[keyword] not in (*_CONTROL_KEYWORDS, "printf", "scanf"):
            continue
        closer = snapshot.matching_brackets.get(keyword + 1, 0)
        if (
            texts[keyword + 1] in "[{"
            and closer in span
            and ";" not in texts[keyword:closer]
            and not COMPARISONS.isdisjoint(texts[keyword:closer])
        ):
            edits = [
                replace_token(snapshot, keyword + 1, "("),
                replace_token(snapshot, closer, ")"),
            ]
            yield Proposal(edits, "missing-parentheses", flags=DECISIVE)
        is_partly_enclosed = texts[keyword + 1] == "("
        if is_partly_enclosed and (
            not closer or texts[closer + 1] not in (*"+-*/%", "&&", "||", *COMPARISONS)
        ):
            continue
        terminators = ("{", "printf", "return", "break") + (";",) * (texts[keyword] != "for")
        ends = (index for index in range(keyword + 2, span.stop) if texts[index] in terminators)
        stop, literal = next(ends, span.stop), texts[keyword + 1]
        if stop == keyword + 2 and (literal[:2], literal[-2:]) == ('"(', ')"'):
            edit = replace_token(snapshot, keyword + 1, f'("{literal[2:-2]}")')
            title = Title("write", code=texts[keyword] + edit.text)
            yield Proposal([edit], "missing-parentheses", title, "False", DECISIVE)
        elif stop > keyword + 1:
            edits, title = parenthesize_tokens(snapshot, keyword + 1, stop)
            yield Proposal(edits, "missing-parentheses", title, str(is_partly_enclosed))


def parenthesize_tokens(snapshot: Snapshot, first: int, stop: int) -> tuple[list[Edit], Title]:
    start, end = snapshot.tokens[first].start, snapshot.tokens[stop - 1].end
    title = Title("wrap", opener="(", closer=")", code=snapshot.get_source_text(first, stop))
    return [create_insertion(start, "("), create_insertion(end, ")")], title


@register_rule(
    "else-with-condition",
    languages=[C],
    priority=570,
    fixtures=[
        create_c_fixture("if (a) {} else (b) {}", "if (a) {} else if (b) {}"),
        create_c_fixture("if (a) {} else (!a) b++;", "if (a) {} else b++;"),
    ],
)
def fix_else_with_condition(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """In the last branch, the condition may only restate that the others are false."""
    texts = snapshot.token_texts
    for index in get_nearby_indices(snapshot, error, rows_above=1):
        if texts[index : index + 2] != ["else", "("] or index + 1 not in snapshot.matching_brackets:
            continue
        stop = skip_token(snapshot, index + 1)
        body = skip_line_break(snapshot, stop)
        # Without a body, as in `else (a = 1);`, the parentheses are a valid statement.
        flags = DECISIVE if texts[body] == "{" or snapshot.tokens[body].kind == NAME else NO_FLAGS
        end = body if texts[body] == "{" else find_expression_end(snapshot, body, (";",))
        is_last = texts[skip_line_break(snapshot, skip_token(snapshot, end))] != "else"
        flags |= AMBIGUOUS if is_last else NO_FLAGS
        edits = [create_insertion(snapshot.tokens[index].end, " if")]
        yield Proposal(edits, "else-with-condition", "", "if", flags)
        if is_last and DECISIVE in flags:
            edits = [replace_tokens(snapshot, index + 1, stop)]
            title = Title("remove-else-condition")
            yield Proposal(edits, "else-with-condition", title, "remove", flags)


@register_rule(
    "bare-character",
    "empty-character",
    languages=[C],
    priority=580,
    fixtures=[create_c_fixture(r"a = \n;", r"a = '\n';"), create_c_fixture("a = '';", "a = ' ';")],
)
def fix_character_literal(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts, tokens = snapshot.token_texts, snapshot.tokens
    for index in get_nearby_indices(snapshot, error):
        start, end = tokens[index].start, tokens[index + 1].end
        is_operand, literal = texts[index - 1] in ("=", "==", "!="), f"'\\{texts[index + 1]}'"
        if texts[index] == "\\" and texts[index + 1] in ("n", "t", "0"):
            edits = [create_insertion(start, "'"), create_insertion(end, "'")]
            title = Title("quote-character", code=literal)
            flags = CERTAIN if is_operand else NO_FLAGS
            yield Proposal(edits, "bare-character", title, "escape", flags)
        elif texts[index] == "/" and texts[index + 1] in ("n", "0") and is_operand:
            title = Title("write-character", code=literal)
            flags = DECISIVE | AMBIGUOUS if start == error.start else CERTAIN
            yield Proposal([Edit(start, end, literal)], "bare-character", title, "escape", flags)
        elif texts[index - 1 : index + 2] in ([",", sign, ")"] for sign in "*#+-") and (
            get_format_type(snapshot, index, index + 1) == "char"
        ):
            edit = replace_token(snapshot, index, f"'{texts[index]}'")
            title = Title("quote-character", code=edit.text)
            yield Proposal([edit], "bare-character", title, "symbol", DECISIVE)
        elif texts[index] == "''":
            for character in (" ", "\\0"):
                edits = [create_insertion(start + 1, character)]
                title = Title("write", code=f"'{character}'")
                yield Proposal(edits, "empty-character", title, character)


@register_rule(
    "wrong-operator",
    languages=[C],
    priority=610,
    fixtures=[create_c_fixture("a = a mod b;", "a = a % b;")],
)
def fix_wrong_operator(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Replace every occurrence on the error's row of one operator, such as `=` for `==`."""
    texts, span = snapshot.token_texts, get_nearby_indices(snapshot, error)
    for old, new in _OPERATOR_REPLACEMENTS.items():
        indices = [index for index in span if texts[index] == old]
        if len(indices) > 1 or (indices and old.isalpha()):
            title = Title("replace-each-on-line", old=old, new=new) if len(indices) > 1 else ""
            edits = [replace_token(snapshot, index, new) for index in indices]
            is_keyword = old.isalpha() and old not in snapshot.declarations
            is_decisive = (
                snapshot.get_token_index(error.start) in indices
                and all(texts[index + 1] not in (*"=;,)", *COMPARISONS) for index in indices)
                and '"' not in texts[span.start : span.stop]  # The word may be inside a string.
                and (is_keyword or error.get_slot("suggestion") == new)
            )
            yield Proposal(
                edits, "wrong-operator", title, old, DECISIVE if is_decisive else NO_FLAGS
            )
