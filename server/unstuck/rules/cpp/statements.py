"""Loops, jumps, lambdas and constants."""

from collections.abc import Iterator

from unstuck.diagnostics.clang import PARSE_ERROR_CODES
from unstuck.diagnostics.clang_types import (
    parse_types,
)
from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.lint.nodes import list_children
from unstuck.rules.c.fixtures import create_cpp_fixture
from unstuck.rules.c.token_ranges import (
    find_body,
    find_expression_end,
    find_function_body,
    find_previous_token,
    is_block_start,
)
from unstuck.rules.c.usage import is_modified
from unstuck.rules.common.tokens import get_nearby_indices, replace_span
from unstuck.rules.cpp.arguments import find_common_type
from unstuck.rules.cpp.nodes import change_return_type, find_functions, find_node, wrap_node
from unstuck.rules.proposal import AMBIGUOUS, DECISIVE, NON_LOCAL, Proposal
from unstuck.rules.registry import CPP, Fixture, register_rule
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.token_edits import replace_token
from unstuck.syntax.tokens import LINE_BREAKS
from unstuck.text.edits import Edit, create_insertion


@register_rule(
    "range-for-syntax",
    languages=[CPP],
    priority=122,
    fixtures=[
        create_cpp_fixture(
            "string s; for (char c in s) a += c;", "string s; for (char c : s) a += c;"
        ),
        create_cpp_fixture("string s; for (c : s) a += c;", "string s; for (auto c : s) a += c;"),
    ],
)
def fix_range_for(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts = snapshot.token_texts
    for index in get_nearby_indices(snapshot, error):
        closer = snapshot.matching_brackets.get(index + 1, 0)
        header = range(index + 2, closer) if texts[index] in ("for", "foreach") else range(0)
        separator = next((i for i in header[1:] if texts[i] in ("in", "of", ":")), None)
        if separator and ";" not in texts[index:closer]:
            edits = [replace_token(snapshot, index, "for")] if texts[index] != "for" else []
            if separator == header[1]:
                # A copy would lose what the body stores in the element.
                body = find_body(snapshot, closer + 1)
                is_changed = any(
                    is_modified(snapshot, i) for i in body if texts[i] == texts[header[0]]
                )
                start = snapshot.tokens[header[0]].start
                edits.append(create_insertion(start, "auto &" if is_changed else "auto "))
            if texts[separator] != ":":
                edits.append(replace_token(snapshot, separator, ":"))
            yield Proposal(edits, "range-for-syntax", flags=DECISIVE)


@register_rule(
    "statement-after-comma",
    languages=[CPP],
    priority=123,
    fixtures=[
        create_cpp_fixture("while (a) if (b) b--, break;", "while (a) if (b) { b--; break; }"),
        create_cpp_fixture("a++, return b;", "a++; return b;"),
    ],
)
def fix_statement_after_comma(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """The comma operator cannot join a jump. Braces keep both parts under their condition."""
    tokens = snapshot.tokens
    texts = snapshot.token_texts
    index = snapshot.get_token_index(error.start)
    comma = index - (texts[index] != ",")
    if texts[comma] != "," or texts[comma + 1] not in ("break", "continue", "return", "goto"):
        return
    start = comma
    while start > 1 and texts[start - 1] not in (";", "{", "}", ":", "else"):
        opener = min(snapshot.matching_brackets.get(start - 1, start), start - 1)
        if texts[start - 1] == ")" and texts[opener - 1] in ("if", "for", "while"):
            break
        start = opener
    edits = [replace_token(snapshot, comma, ";")]
    end = find_expression_end(snapshot, comma, (";",))
    if texts[start - 1] in (")", "else"):
        first = tokens[start + (texts[start] in LINE_BREAKS)]
        edits = [
            create_insertion(first.start, "{ "),
            *edits,
            create_insertion(tokens[end].end, " }"),
        ]
    yield Proposal(edits, "statement-after-comma", flags=DECISIVE)


@register_rule(
    "main-without-status",
    "status-in-void",
    "bare-return",
    languages=[CPP],
    priority=124,
    fixtures=[
        create_cpp_fixture("if (a) return;", "if (a) return 0;"),
        Fixture("void f() { return 0; }\n", "void f() { return; }\n"),
        Fixture("int f() { return; }\n", "void f() { return; }\n"),
        Fixture(*(f"int f(int a) {{ if (a) return{v}; return 1; }}\n" for v in ("", " 0"))),
    ],
)
def fix_return_statement(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """Code that has moved between `main` and a `void` function keeps its form of `return`."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    if error.code is not Code.RETURN_VALUE_MISMATCH or texts[index] != "return":
        return
    name, keyword = error.quoted_texts[0], snapshot.tokens[index]
    body = find_function_body(snapshot, index)
    results = {"".join(texts[use + 1 : use + 3]) for use in body if texts[use] == "return"}
    results = {result for result in results if not result.startswith(";")}
    if error.get_slot("function_kind") == "void":
        if results == {"0;"}:
            edits = [Edit(keyword.end, snapshot.tokens[index + 1].end, "")]
            yield Proposal(edits, "status-in-void", flags=DECISIVE)
    elif name == "main":
        yield Proposal([create_insertion(keyword.end, " 0")], "main-without-status", flags=DECISIVE)
    elif results:
        yield Proposal(
            [create_insertion(keyword.end, " 0")], "bare-return", flags=DECISIVE | AMBIGUOUS
        )
    else:
        edits = change_return_type(find_functions(snapshot, name), "void")
        title = Title("change-return-type", name=name, type="void")
        yield Proposal(edits, "bare-return", title, flags=DECISIVE | AMBIGUOUS | NON_LOCAL)


@register_rule(
    "lambda-return-types",
    languages=[CPP],
    priority=125,
    fixtures=[
        create_cpp_fixture(
            "auto f = [&]() { if (a) return 0; return 0.5; }; f();",
            "auto f = [&]() -> double { if (a) return 0; return 0.5; }; f();",
        )
    ],
)
def fix_lambda_return_types(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    node = find_node(snapshot, error.start, "lambda_expression")
    declarator = node and node.child_by_field_name("declarator")
    if error.code is Code.CONFLICTING_LAMBDA_RETURNS and declarator:
        edits = wrap_node(declarator, "", f" -> {find_common_type(parse_types(error.message))}")
        yield Proposal(edits, "lambda-return-types", flags=DECISIVE)


@register_rule(
    "non-constant-size",
    languages=[CPP],
    priority=126,
    fixtures=[
        Fixture("int n = 9;\nint all[n];\n", "const int n = 9;\nint all[n];\n"),
    ],
)
def fix_non_constant_size(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    if error.code is Code.GLOBAL_VARIABLE_LENGTH_ARRAY:
        for index in get_nearby_indices(snapshot, error):
            variable = snapshot.find_declaration(snapshot.token_texts[index], error.start)
            node = variable and find_node(snapshot, variable.start, "declaration")
            parts = [part.type for part in list_children(node)]
            if node and parts[1:] == ["init_declarator"] and node.end_byte < error.start:
                edits = wrap_node(node, "const ", "")
                yield Proposal(edits, "non-constant-size", flags=DECISIVE | NON_LOCAL)


@register_rule(
    "uncaptured-variable",
    languages=[CPP],
    priority=129,
    fixtures=[
        create_cpp_fixture("[] { a++; }();", "[&] { a++; }();"),
        create_cpp_fixture("[b] { a += b; }();", "[b, &a] { a += b; }();"),
    ],
)
def fix_uncaptured_variable(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    node = find_node(snapshot, error.start, "lambda_expression")
    captures = node and node.child_by_field_name("captures")
    if error.code is Code.UNCAPTURED_VARIABLE and captures:
        code = f", &{error.quoted_texts[0]}" if list_children(captures) else "&"
        edits = [create_insertion(captures.end_byte - 1, code)]
        yield Proposal(edits, "uncaptured-variable", flags=DECISIVE)


@register_rule(
    "jump-for-return",
    "label-without-statement",
    languages=[CPP],
    priority=131,
    fixtures=[
        create_cpp_fixture("if (a) break; b++;", "if (a) return 0; b++;"),
        Fixture("void f(int a) { if (a) continue; }\n", "void f(int a) { if (a) return; }\n"),
        create_cpp_fixture("switch (a) { default: }", "switch (a) { default: break; }"),
    ],
)
def fix_jump(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    """After a loop, a misplaced brace is more likely than a `break` that is meant as `return`."""
    texts, index = snapshot.token_texts, snapshot.get_token_index(error.start)
    if error.code is Code.LABEL_AT_BLOCK_END:
        colon = snapshot.tokens[find_previous_token(snapshot, index)]
        code = " break;" if find_node(snapshot, colon.start, "case_statement") else ";"
        yield Proposal(
            [create_insertion(colon.end, code)], "label-without-statement", flags=DECISIVE
        )
    if error.code is Code.OUTSIDE_LOOP and texts[index] in ("break", "continue"):
        start = find_function_body(snapshot, index).start
        if {"for", "while", "do", "switch"}.isdisjoint(texts[start:index]):
            for code in ("return", "return 0"):
                edits = [replace_token(snapshot, index, code)]
                yield Proposal(edits, "jump-for-return", flags=DECISIVE | AMBIGUOUS)


@register_rule(
    "array-delete",
    "catch-without-parameter",
    languages=[CPP],
    priority=145,
    fixtures=[
        *(
            create_cpp_fixture(f"int *p = new int[a]; {code}", "int *p = new int[a]; delete[] p;")
            for code in ("delete p[];", "delete[a] p;")
        ),
        create_cpp_fixture("try { a++; } catch { b++; }", "try { a++; } catch (...) { b++; }"),
    ],
)
def fix_keyword_brackets(snapshot: Snapshot, error: CompilerDiagnostic) -> Iterator[Proposal]:
    texts = snapshot.token_texts
    for index in get_nearby_indices(snapshot, error, 1) if error.code in PARSE_ERROR_CODES else ():
        match texts[index : index + 5]:
            case ["delete", name, "[", "]", _] | ["delete", "[", _, "]", name]:
                stop = index + (5 if texts[index + 1] == "[" else 4)
                edits = [replace_span(snapshot, index, stop, f"delete[] {name}")]
                yield Proposal(
                    edits, "array-delete", Title("write", code=edits[0].text), flags=DECISIVE
                )
            case ["catch", *_] if is_block_start(snapshot, index + 1):
                edits = [create_insertion(snapshot.tokens[index].end, " (...)")]
                yield Proposal(edits, "catch-without-parameter", flags=DECISIVE)
