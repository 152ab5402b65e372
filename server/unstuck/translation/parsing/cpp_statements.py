"""Parses one line of C++ into the names that it declares and uses.

A block header has no opening brace, so `if (a)` and `int f(int n)` are valid lines.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node, Parser

from unstuck.languages.c.declarators import Declarator, read_declarator
from unstuck.languages.cpp.symbols import GRAMMAR

_PARSER = Parser(GRAMMAR)
_WORD_OR_LITERAL = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?:\.|\bstd::)?\w+""")
_DECLARATION_TYPES = {
    "declaration",
    "parameter_declaration",
    "optional_parameter_declaration",
    "function_definition",
    "for_range_loop",
}
_TYPE_DEFINITIONS = {"struct_specifier", "class_specifier", "enum_specifier", "union_specifier"}
_LITERAL_TYPES = {"string_literal", "char_literal", "number_literal", "raw_string_literal"}
_SPACED_OPERATORS = {
    "binary_expression",
    "assignment_expression",
    "conditional_expression",
    "init_declarator",
    "optional_parameter_declaration",
    "for_range_loop",
    "compound_statement",
}
_SIDE_EFFECT_TYPES = {
    f"{kind}_expression" for kind in "assignment update call comma conditional delete".split()
}
_HEADER_TYPES = {"condition_clause", "for_statement", "for_range_loop"}
_FOLLOWED_BY_SPACE = set(", ; if for while switch return else do case".split())


class Symbol(NamedTuple):
    """A declared name."""

    text: str
    type: str
    dimensions: int = 0
    is_function: bool = False


class Statement(NamedTuple):
    text: str
    kind: str
    """The tree-sitter node type, or `else`, `do` or `while_of_do`."""
    opens_block: bool
    declared: tuple[Symbol, ...]
    """The names that stay in scope after it."""
    inner: tuple[Symbol, ...]
    """The names that are in scope only within it and its block."""
    used: frozenset[str]
    types: frozenset[str]
    """The names that it uses as types."""

    @property
    def is_function(self) -> bool:
        return self.kind == "function_definition"

    @property
    def is_loop(self) -> bool:
        return self.kind.startswith(("for", "while_statement", "do"))

    @property
    def continues_block(self) -> bool:
        """Whether it must directly follow the previous block."""
        return self.kind in ("else", "while_of_do")

    @property
    def referenced_names(self) -> frozenset[str]:
        return self.used.union(name.text for name in self.declared + self.inner)


@lru_cache(maxsize=4096)
def parse_statement(line: str) -> Statement | None:
    """Return None unless `line` is one well-formed statement or block header."""
    root, start = parse_fragment(line)
    if root.has_error or root.type != "compound_statement" or not root.named_children:
        return None
    first_statement = root.named_children[0]
    declared: list[Symbol] = []
    inner: list[Symbol] = []
    used, types = set(), set()
    declarators: set[int] = set()
    for node in iter_descendants(root):
        if node.type in _DECLARATION_TYPES:
            for identifier, name in _iter_declarations(node):
                declarators.add(identifier.id)
                is_outer = node.parent == root and node.type != "for_range_loop"
                (declared if is_outer else inner).append(name)
        elif node.type.startswith("preproc") and (macro := node.child_by_field_name("name")):
            declared.append(Symbol(get_node_text(macro), "auto"))
        elif node.type == "identifier" and node.id not in declarators:
            if node.parent and node.parent.type != "qualified_identifier":
                used.add(get_node_text(node))
        elif node.type == "type_identifier" and node.parent:
            if node.parent.type in (*_TYPE_DEFINITIONS, "type_definition", "alias_declaration"):
                declared.append(Symbol(get_node_text(node), "struct"))
            elif node.parent.type != "qualified_identifier":
                types.add(get_node_text(node))
    kind = "else" if start > 2 else "do" if line == "do" else first_statement.type
    if (
        re.fullmatch(r"while ?\(.*\) ?;", line)
        and get_node_text(first_statement.children[-1]) == ";"
    ):
        kind = "while_of_do"
    return Statement(
        line, kind, _opens_block(line), (*declared,), (*inner,), frozenset(used), frozenset(types)
    )


@lru_cache(maxsize=1024)
def parse_fragment(line: str) -> tuple[Node, int]:
    """Parse `line` inside a block. Return the block and the byte offset of `line`."""
    prefix = "{ if (0) {} " if re.match(r"else\b", line) else "{ "
    suffix = " {} while (0);" if line == "do" else " {}" if _opens_block(line) else ""
    if re.match(r"(?:struct|class|union|enum) \w+$", line):
        suffix += ";"
    root = _PARSER.parse(f"{prefix}{line}{suffix}\n}}".encode()).root_node
    return root.children[0] if root.child_count == 1 else root, len(prefix)


@lru_cache(maxsize=4096)
def format_line(line: str) -> str:
    """Return `line` with conventional spacing."""
    root, start = parse_fragment(line)
    stop = start + len(line.encode())
    leaves = [
        node
        for node in iter_descendants(root)
        if start <= node.start_byte < node.end_byte <= stop
        and (node.type in _LITERAL_TYPES or not node.child_count)
    ]
    kinds = (node.type for node in iter_descendants(root))
    if root.has_error or any(kind.startswith(("preproc", "comment")) for kind in kinds):
        return line
    spaced = (
        " " * _needs_space(prefix, leaf) + get_node_text(leaf) for prefix, leaf in pairwise(leaves)
    )
    return "".join([*map(get_node_text, leaves[:1]), *spaced])


@lru_cache(maxsize=4096)
def has_unused_result(line: str) -> bool:
    """Whether `line` discards a computed value, as `a + 1;` and `(a, b)` do."""
    for node in iter_descendants(parse_fragment(line)[0]):
        is_comma = node.type == "comma_expression"
        if (
            is_comma
            and node.parent
            and node.parent.type in ("parenthesized_expression", "condition_clause")
        ):
            return not re.search(r"[^=!<>]=[^=]|>>", get_node_text(node))
        update = node.child_by_field_name("update")
        if update and update.type not in _SIDE_EFFECT_TYPES:
            return True
        if is_comma or node.type == "expression_statement":
            for part in node.named_children:
                is_stream = (
                    re.search(r"<<|>>", get_node_text(part)) and part.type == "binary_expression"
                )
                if part.type not in _SIDE_EFFECT_TYPES and not is_stream:
                    return True
    return False


def find_identifiers(line: str) -> list[str]:
    """Return the names outside literals. A member's name keeps its leading dot."""
    return [word for word in _WORD_OR_LITERAL.findall(line) if word[0] not in "\"'"]


def rename_identifiers(line: str, names: Mapping[str, str]) -> str:
    return _WORD_OR_LITERAL.sub(lambda match: names.get(match[0], match[0]), line)


def replace_nodes(line: str, replacements: Mapping[Node, str]) -> str:
    """The keys of `replacements` are disjoint nodes of `parse_fragment(line)`."""
    content, offset = bytearray(line.encode()), parse_fragment(line)[1]
    for node in sorted(replacements, key=lambda node: -node.start_byte):
        content[node.start_byte - offset : node.end_byte - offset] = replacements[node].encode()
    return content.decode()


def find_declarators(line: str) -> list[Declarator]:
    """Return the declarators of the variables that stay in scope after `line`."""
    statements = parse_fragment(line)[0].named_children
    declarators = (
        read_declarator(node)
        for statement in statements
        if statement.type == "declaration"
        for node in statement.children_by_field_name("declarator")
    )
    return [
        declarator
        for declarator in declarators
        if declarator and not declarator.find_wrappers("function_declarator")
    ]


def iter_identifiers(line: str) -> Iterator[Node]:
    return (node for node in iter_descendants(parse_fragment(line)[0]) if node.type == "identifier")


def iter_descendants(node: Node) -> Iterator[Node]:
    """Yield `node` and its descendants in pre-order. Literals are leaves."""
    stack = [node]
    while stack:
        yield (node := stack.pop())
        if node.type not in _LITERAL_TYPES:
            stack += reversed(node.children)


def get_node_text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def _opens_block(line: str) -> bool:
    return not line.endswith((";", "}", ":")) and not line.startswith("#")


def _iter_declarations(node: Node) -> Iterator[tuple[Node, Symbol]]:
    type_text = _normalize_type(get_node_text(node.child_by_field_name("type")))
    for declarator in map(read_declarator, node.children_by_field_name("declarator")):
        if declarator and declarator.name.type == "identifier":
            dimensions = len(declarator.find_wrappers("array_declarator", "pointer_declarator"))
            # `vector<int> v(n)` also parses as a function, with an unnamed parameter.
            functions = declarator.find_wrappers("function_declarator")
            is_function = not all(_is_construction(function, node) for function in functions)
            name = get_node_text(declarator.name)
            yield declarator.name, Symbol(name, type_text, dimensions, is_function)


def _is_construction(declarator: Node, parent: Node) -> bool:
    parameters = declarator.child_by_field_name("parameters")
    kinds = [p.child_by_field_name("type") for p in parameters.named_children] if parameters else []
    return parent.type == "declaration" and any(k and k.type == "type_identifier" for k in kinds)


def _normalize_type(text: str) -> str:
    return re.sub(r" ?([<>:]) ?| (?=,)", r"\1", " ".join(text.split()))


def _needs_space(left: Node, right: Node) -> bool:
    left_text, right_text = get_node_text(left), get_node_text(right)
    if right_text in (";", ",") or (left_text, right_text) in (("{", "}"), (";", ")")):
        return False
    for leaf in left, right:
        is_operator = not leaf.is_named and leaf.type not in "()"
        if is_operator and leaf.parent and leaf.parent.type in _SPACED_OPERATORS:
            return True
    if left_text in _FOLLOWED_BY_SPACE or (
        left_text[-1] == right_text[0] and left_text[-1] in "+-&"
    ):
        return True
    if right.parent and right.parent.type in ("pointer_declarator", "reference_declarator"):
        return right_text in ("*", "&") and left_text not in "*(" and not right.is_named
    is_word = bool(re.match(r"[\w\"']", right_text))
    if left_text == ")":  # This ends either a block header or a cast.
        return bool(left.parent and left.parent.type in _HEADER_TYPES)
    return is_word and bool(
        re.search(r"[\w\"']$", left_text) or (left_text == ">" and not left.is_named)
    )
