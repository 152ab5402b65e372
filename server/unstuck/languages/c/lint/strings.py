"""Lints for strings that are compared or added like numbers, or confused with characters."""

import re

from tree_sitter import Node

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.c.diagnostics import LintFixes, create_fix, get_subject
from unstuck.languages.c.includes.edits import find_includes, insert_include
from unstuck.languages.c.library import UMBRELLA_HEADER
from unstuck.languages.c.lint import nodes
from unstuck.languages.c.lint.nodes import get_text
from unstuck.syntax.snapshot import Snapshot
from unstuck.syntax.tokens import CHARACTER
from unstuck.text.edits import Edit, create_insertion

ONE_CHARACTER_STRING = re.compile(r'"(?:[ -&(-\[\]-~]|\\.)"')
_STRING_TYPE = re.compile(r"(?:const )?char \*(?:restrict)?")
_FILE_SIGNATURE = re.compile(r"'[A-Z ]{4}'")
_VALUE_TYPES = ("identifier", "field_expression", "subscript_expression", "char_literal")
_STRING_HEADERS = {"string.h", "cstring", UMBRELLA_HEADER}


def _find_operation(snapshot: Snapshot, remark: CompilerDiagnostic) -> Node | None:
    """clang points at the operator. None if that is in a macro."""
    operator = nodes.get_leaf(snapshot, remark.start)
    is_binary = not operator.is_named and nodes.get_operator(operator.parent)
    return operator.parent if is_binary else None


def lint_string_comparison(snapshot: Snapshot, remark: CompilerDiagnostic) -> LintFixes:
    if not (comparison := _find_operation(snapshot, remark)):
        return None
    left, right = operands = nodes.get_operands(comparison)
    if remark.category != "-Wstring-compare":  # Both may be arrays, but not of `char`.
        symbols = {snapshot.symbols[snapshot.get_token_index(n.start_byte)] for n in operands}
        if symbols != {"TEXT"} or not remark.message.startswith("array comparison"):
            return None
    edits = [
        create_insertion(left.start_byte, "strcmp("),
        Edit(left.end_byte, right.start_byte, ", "),
        create_insertion(right.end_byte, f") {nodes.get_operator(comparison)} 0"),
    ]
    if _STRING_HEADERS.isdisjoint(find_includes(snapshot, remark.start)):
        header = "cstring" if snapshot.language.name == "cpp" else "string.h"
        edits.insert(0, insert_include(snapshot, header, remark.start))
    return [create_fix(*edits, is_preferred=True, title=Title("use-strcmp"))]


def lint_character_comparison(snapshot: Snapshot, remark: CompilerDiagnostic) -> LintFixes:
    """For `letter == "y"` and `word == 'y'`. The second may mean `word` or `word[0]`."""
    comparison = _find_operation(snapshot, remark)
    for literal in nodes.get_operands(comparison) if comparison else ():
        text = get_text(snapshot, literal)
        if ONE_CHARACTER_STRING.fullmatch(text) and "char" in remark.quoted_texts:
            edit = Edit(*literal.byte_range, f"'{text[1:-1]}'")
            return [create_fix(edit, is_preferred=True, title=Title("single-quotes"))]
        if literal.type in ("string_literal", "char_literal"):
            return []
    return None


def lint_character_for_string(snapshot: Snapshot, remark: CompilerDiagnostic) -> LintFixes:
    token = snapshot.tokens[snapshot.get_token_index(remark.start)]
    if token.kind != CHARACTER or not any(map(_STRING_TYPE.fullmatch, remark.quoted_texts)):
        return None
    edit = Edit(token.start, token.end, f'"{re.sub(r'(?<!\\)"', r'\\"', token.text[1:-1])}"')
    return [create_fix(edit, is_preferred=True, title=Title("double-quotes"))]


def lint_multicharacter_literal(snapshot: Snapshot, remark: CompilerDiagnostic) -> LintFixes:
    token = snapshot.tokens[snapshot.get_token_index(remark.start)]
    is_new = remark.severity == "remark" and token.kind == CHARACTER
    return [] if is_new and not _FILE_SIGNATURE.fullmatch(token.text) else None


def lint_string_addition(snapshot: Snapshot, remark: CompilerDiagnostic) -> LintFixes:
    r"""`" %d" + !i` and `"no\0yes" + offset` are idioms that skip the start of a string."""
    if not (addition := _find_operation(snapshot, remark)) or not (parent := addition.parent):
        return None
    literal, value = nodes.get_operands(addition)
    text, is_character = get_text(snapshot, literal), get_subject(remark) == "char"
    is_call = value.type == "call_expression"
    if not (is_call or value.type in _VALUE_TYPES) or "\\0" in text or "%" in text:
        return None
    if literal.type != "string_literal":
        return []
    if nodes.get_operator(parent) == "<<":
        return [create_fix(Edit(remark.start, remark.start + 1, "<<"), is_preferred=True)]
    callee = get_text(snapshot, nodes.get_field(parent.parent or parent, "function"))
    if callee == "printf" and get_subject(remark) in ("int", "char"):
        conversion = "%c" if is_character or value.type == "char_literal" else "%d"
        edit = Edit(literal.end_byte - 1, value.start_byte, f'{conversion}", ')
        return [create_fix(edit, is_preferred=True)]
    if snapshot.language.name != "cpp":
        return []
    function_name, operand = ("string", literal) if is_character else ("to_string", value)
    prefix = "" if "namespace" in snapshot.token_counts else "std::"
    edit = Edit(*operand.byte_range, f"{prefix}{function_name}({get_text(snapshot, operand)})")
    return [create_fix(edit, is_preferred=True, title=Title("write", code=edit.text))]
