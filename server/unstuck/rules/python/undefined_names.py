"""Names that raise NameError, ImportError or AttributeError."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from unstuck.diagnostics.codes import DiagnosticCode as Code
from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.diagnostics.title import Title
from unstuck.languages.python.semantics import names, spelling
from unstuck.languages.python.semantics.imports import find_missing_import, list_exported_names
from unstuck.languages.python.semantics.program import Program
from unstuck.languages.python.semantics.spelling import Similarity
from unstuck.rules.proposal import Proposal
from unstuck.rules.python.runtime_rules import (
    CLEAR,
    LIKELY,
    POSSIBLE,
    propose_fix,
    register_runtime_rule,
    replace_node,
    wrap_node,
)
from unstuck.text.edits import Edit, create_insertion

_UNKNOWN_NAME_CODES = (Code.UNDEFINED_NAME, Code.MISSPELLED_NAME, Code.UNQUOTED_WORD)
_MAX_SUGGESTIONS = 3
_CONFIDENCE_BY_SIMILARITY = {
    Similarity.FOREIGN: 0.92,
    Similarity.CASE: 0.92,
    Similarity.TYPO: 0.9,
    Similarity.SIMILAR: 0.5,
    Similarity.ABBREVIATION: 0.3,
}
_UNUSED_BONUS = 0.15
_DIGIT_BY_LETTER = {"o": "0", "O": "0", "l": "1"}
_METHODS_BY_FOREIGN_NAME = {
    **{"push": "append", "add": "append", "toUpperCase": "upper", "toLowerCase": "lower"},
    **{"uppercase": "upper", "lowercase": "lower", "trim": "strip", "indexOf": "index"},
    "append": "add",
}


def _list_uses(program: Program, warning: CompilerDiagnostic) -> list[Any]:
    length = warning.end - warning.start
    offsets = map(int, warning.get_slot("offsets").split())
    return [program.find_node(offset, offset + length) for offset in offsets]


def _list_unused_variables(program: Program, use: ast.Name) -> list[str]:
    """Return the variables that have a value at `use` and are never read, in source order."""
    assigned = {
        name: program.find_visible_bindings(name, use)[0]
        for name in spelling.list_visible_names(program, use)
        if not program.reads.get(name) and not name.startswith("_")
    }
    variables = (name for name in assigned if program.get_assigned_value(assigned[name]))
    return sorted(variables, key=lambda name: program.get_start(assigned[name]))


def _is_other_variable(program: Program, use: ast.Name, name: str) -> bool:
    """Whether `name` has its own role beside `use`, as in `side1 + side2` and `grid[row, col]`."""
    node: ast.AST = use
    while isinstance(getattr(program.parents[node], "op", None), ast.Add | ast.Sub):
        node = program.parents[node]
    while isinstance(program.parents[node], ast.Compare | ast.Tuple | ast.Subscript):
        node = program.parents[node]
    # A typo can repeat a name, but not by changing only its prefix or its number.
    is_series = use.id[:-1] == name[:-1] or use.id[1:] in (name, name[1:])
    is_sibling = any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(node))
    return is_series and is_sibling and name.lower() != use.id.lower()


def _propose_rename(
    program: Program, nodes: Sequence[ast.AST], name: str, confidence: float, variant: str
) -> Proposal:
    return propose_fix((replace_node(program, node, name) for node in nodes), confidence, variant)


@register_runtime_rule(
    "similar-name",
    (*_UNKNOWN_NAME_CODES, Code.LOCAL_TO_FUNCTION, Code.UNINITIALIZED_ACCUMULATOR),
    2000,
    ("pritn(1)", "print(1)"),
    ("while True:\n    braek", "while True:\n    break"),
    ("totl = 1\nprint(total, total)", "total = 1\nprint(total, total)"),
)
def fix_misspelled_name(
    program: Program, node: ast.Name, warning: CompilerDiagnostic
) -> Iterator[Proposal]:
    uses = _list_uses(program, warning)
    suggestions = spelling.suggest_names(program, uses)[:_MAX_SUGGESTIONS]
    unused_names = _list_unused_variables(program, node)
    for rank, (name, similarity) in enumerate(suggestions):
        is_other_kind = rank and similarity is not suggestions[0][1]
        is_other_letter = len(name) == 1 < len(node.id) - 2 and name not in unused_names
        if is_other_kind or is_other_letter or _is_other_variable(program, node, name):
            continue
        confidence, is_unused = _CONFIDENCE_BY_SIMILARITY[similarity], name in unused_names
        alternatives = (
            {similarity, Similarity.SIMILAR} if similarity is Similarity.TYPO else {similarity}
        )
        alternative_count = sum(
            kind in alternatives
            and (sorted(other) == sorted(name) or sorted(name) != sorted(node.id))
            for other, kind in suggestions
        )
        if rank or alternative_count > 1:
            confidence = min(confidence, POSSIBLE) - rank / 100
        if warning.code is Code.UNQUOTED_WORD or node.id in program.bindings:
            confidence = min(confidence, POSSIBLE)
        confidence += _UNUSED_BONUS * (is_unused and confidence < LIKELY)
        variant = f"{similarity}{' unused' * is_unused}"
        if is_unused and len(uses) > 1 and similarity is not Similarity.ABBREVIATION:
            # The spelling that occurs more often is the intended one.
            yield _propose_rename(
                program, program.bindings[name], node.id, confidence, "definition"
            )
        else:
            yield _propose_rename(program, uses, name, confidence, variant)


@register_runtime_rule(
    "unused-variable",
    _UNKNOWN_NAME_CODES,
    2010,
    ("result = 6 * 7\nprint(answer)", "result = 6 * 7\nprint(result)"),
    ("a = 1\na = 2\nprint(a + b)", "a = 1\nb = 2\nprint(a + b)"),
    ("n = 3\nprint(n == o)", "n = 3\nprint(n == 0)"),
)
def fix_other_name(
    program: Program, node: ast.Name, warning: CompilerDiagnostic
) -> Iterator[Proposal]:
    """A value that nothing reads is probably the one that the undefined name stands for."""
    uses = _list_uses(program, warning)
    if any(map(program.is_callee, uses)) or isinstance(program.parents[node], ast.Expr):
        return
    if (digit := _DIGIT_BY_LETTER.get(node.id)) and len(uses) == 1:
        yield _propose_rename(program, uses, digit, POSSIBLE - 0.1, "digit")
    for binding in _list_overwriting_bindings(program, node):
        yield _propose_rename(program, [binding], node.id, POSSIBLE + 0.1, "overwritten")
    unused_names = _list_unused_variables(program, node)
    missing_names = names.list_unbound_names(program)
    if len(unused_names) == len(missing_names) and node.id in missing_names:
        name = unused_names[missing_names.index(node.id)]
        yield _propose_rename(program, uses, name, POSSIBLE + 0.05, "paired")


def _list_overwriting_bindings(program: Program, use: ast.Name) -> Iterator[ast.AST]:
    """Yield the target of a copied line that assigns to the same variable as the line above."""
    for name in program.bindings:
        bindings = program.find_visible_bindings(name, use)
        for first, second in pairwise(bindings):
            if type(assignment := program.parents[second]) is not ast.Assign:
                continue
            block = program.get_block(assignment)
            is_read = any(
                assignment in program.iterate_ancestors(n) for n in program.reads.get(name, ())
            )
            if not is_read and program.parents[first] in block[: block.index(assignment)][-1:]:
                yield second


@register_runtime_rule(
    "unquoted-word",
    _UNKNOWN_NAME_CODES,
    2020,
    ("if input() == yes:\n    pass", 'if input() == "yes":\n    pass'),
    ("print(hello)", 'print("hello")'),
)
def quote_word(program: Program, node: ast.Name, warning: CompilerDiagnostic) -> Iterator[Proposal]:
    uses = _list_uses(program, warning)

    def rate_use(use: ast.Name) -> float:
        parent = program.parents[use]
        if names.is_compared_with_string(program, use):
            return CLEAR
        if program.is_builtin_call(parent, "input"):
            return LIKELY
        # A branch often prints a verdict. Elsewhere, a lowercase word is a variable to set first.
        is_in_branch = isinstance(program.parents[program.get_statement(use)], ast.If)
        is_word = is_in_branch or use.id[0].isupper() or not program.bindings
        is_text = is_word and len(use.id) > 1 and not use.id[-1].isdigit()
        is_value = program.is_builtin_call(parent, "print") or isinstance(parent, ast.Assign)
        return POSSIBLE if is_text and is_value else 0

    is_in_string = any(
        isinstance(parent, ast.JoinedStr)
        for use in uses
        for parent in program.iterate_ancestors(use)
    )
    if (
        node.id not in program.bindings
        and not is_in_string
        and (ratings := [*map(rate_use, uses)])
        and all(ratings)
    ):
        edits = (edit for use in uses for edit in wrap_node(program, use, '"', '"'))
        confidence = min(max(ratings), CLEAR if min(ratings) == CLEAR else LIKELY)
        yield propose_fix(edits, confidence)


@register_runtime_rule(
    "missing-import",
    [Code.MISSING_IMPORT],
    2030,
    ("print(math.pi)", "import math\nprint(math.pi)"),
    ("import math\nsqrt(2)", "import math\nmath.sqrt(2)"),
    ("from math import *\nmath.sqrt(2)", "from math import *\nsqrt(2)"),
)
def add_import(program: Program, node: ast.Name, warning: CompilerDiagnostic) -> Iterator[Proposal]:
    uses = _list_uses(program, warning)
    statement = find_missing_import(program, uses) or ""
    module = statement.split()[1]
    if statement.startswith("from") and any(
        isinstance(binding, ast.alias) and binding.name == module
        for binding in program.find_visible_bindings(module, node)
    ):
        edits = [create_insertion(program.get_start(use), f"{module}.") for use in uses]
        yield propose_fix(edits, CLEAR, "qualify", Title("write", code=f"{module}.{node.id}"))
        return
    if any(star.module == node.id for star in program.star_imports):
        members = {getattr(program.parents[use], "attr", "") for use in uses}
        if members <= list_exported_names(node.id).difference(program.bindings):
            parents: list[Any] = [program.parents[use] for use in uses]
            edits = [replace_node(program, parent, parent.attr) for parent in parents]
            yield propose_fix(edits, CLEAR + 0.01, "unqualify")
    edit = create_insertion(_find_import_offset(program), f"{statement}\n")
    yield propose_fix([edit], CLEAR, "import", Title("add", code=statement))


def _find_import_offset(program: Program) -> int:
    """Skip the leading imports, the docstring, or the shebang and coding."""
    line_index, tree = 0, program.tree
    for node in tree.body:
        is_docstring = node is tree.body[0] and ast.get_docstring(tree) is not None
        if not (is_docstring or isinstance(node, ast.Import | ast.ImportFrom)):
            line_index = min(line_index, node.lineno - 1)
            break
        line_index = node.end_lineno or node.lineno
    while line_index < 2 and re.match(r"#!|#.*coding[:=]", program.lines[line_index]):
        line_index += 1
    return program.lines.starts[line_index]


@register_runtime_rule(
    "misspelled-import",
    [Code.UNKNOWN_MODULE, Code.UNKNOWN_IMPORTED_NAME],
    2040,
    ("from maths import pi", "from math import pi"),
    ("from math import sqrtt\nsqrtt(2)", "from math import sqrt\nsqrt(2)"),
)
def fix_import(program: Program, node: ast.AST, warning: CompilerDiagnostic) -> Iterator[Proposal]:
    if suggestion := warning.get_slot("suggestion"):
        is_bound = isinstance(node, ast.alias) and not node.asname
        uses = program.reads.get(program.text[warning.start : warning.end], []) * is_bound
        edits = [replace_node(program, use, suggestion) for use in uses]
        yield propose_fix([Edit(warning.start, warning.end, suggestion), *edits], CLEAR)


@register_runtime_rule(
    "wrong-member",
    [Code.UNKNOWN_MEMBER],
    2050,
    ("input().uper()", "input().upper()"),
    ("[1].push(2)", "[1].append(2)"),
    ("print([1].length)", "print(len([1]))"),
    ("a = b = 2\nprint(a.b)", "a = b = 2\nprint(a * b)"),
)
def fix_member(
    program: Program, node: ast.Attribute, warning: CompilerDiagnostic
) -> Iterator[Proposal]:
    start, type_name = warning.end - len(node.attr), warning.get_slot("type")
    owner, parent = program.get_source(node.value), program.parents[node]
    if type_name in ("int", "float") and program.find_visible_bindings(node.attr, node):
        dot = program.text.rindex(".", warning.start, start)
        is_argument = isinstance(parent, ast.Call) and len(parent.args) > 1
        yield propose_fix([Edit(dot, start, " * ")], POSSIBLE)
        yield propose_fix([Edit(dot, start, ", ")] * is_argument, POSSIBLE + 0.1)
    elif node.attr in ("length", "len", "size") and type_name in ("str", "list", "tuple", "dict"):
        is_call = program.is_callee(node) and not getattr(parent, "args", ())
        yield propose_fix(
            [replace_node(program, parent if is_call else node, f"len({owner})")], CLEAR
        )
    elif type_name in ("str", "list", "set") and node.attr in _METHODS_BY_FOREIGN_NAME:
        yield propose_fix([Edit(start, warning.end, _METHODS_BY_FOREIGN_NAME[node.attr])], CLEAR)
    elif suggestion := warning.get_slot("suggestion"):
        is_close = spelling.compare_names(node.attr, suggestion) is not Similarity.SIMILAR
        yield propose_fix([Edit(start, warning.end, suggestion)], CLEAR if is_close else LIKELY)


@register_runtime_rule(
    "method-as-function",
    [Code.METHOD_AS_FUNCTION],
    2060,
    ("word = input()\nprint(upper(word))", "word = input()\nprint(word.upper())"),
)
def call_as_method(
    program: Program, node: ast.Name, _warning: CompilerDiagnostic
) -> Iterator[Proposal]:
    match call := program.parents[node]:
        case ast.Call(_, [ast.Name() | ast.Call() | ast.Subscript() as owner, *others], []):
            arguments = ", ".join(map(program.get_source, others))
            text = f"{program.get_source(owner)}.{node.id}({arguments})"
            yield propose_fix([replace_node(program, call, text)], CLEAR)


@register_runtime_rule(
    "missing-assignment",
    [Code.MISSING_ASSIGNMENT],
    2070,
    ("total == 0", "total = 0"),
    ("total(1 + 2)\nprint(total)", "total = (1 + 2)\nprint(total)"),
)
def assign_value(
    program: Program, node: ast.Name, warning: CompilerDiagnostic
) -> Iterator[Proposal]:
    if program.is_callee(node):
        yield propose_fix([Edit(warning.end, program.text.index("(", warning.end), " = ")], CLEAR)
    else:
        offset = program.text.index("==", warning.end)
        yield propose_fix([Edit(offset, offset + 2, "=")], CLEAR)
