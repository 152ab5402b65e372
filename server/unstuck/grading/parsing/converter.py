"""The base class of the syntax-tree converters: dispatch, scopes and literals."""

import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count

from tree_sitter import Node

from unstuck.grading.parsing.terms import (
    UNKNOWN,
    Term,
    make_assignment,
    make_block,
    make_number,
    make_operator,
    make_output,
)

_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "b": "\b", "\n": ""}
_CONVERSION = re.compile(r"%([-+ #0]*[\d*]*(?:\.[\d*]+)?)[hlLzjt]*([a-zA-Z]|\[[^]]*\])")


class TermConverter:
    """The method `_on_TYPE` converts tree-sitter nodes of type TYPE."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._ids = map(str, count())
        self.variables: ChainMap[str, Term] = ChainMap()
        self._field_indices: dict[str, int] = {}
        self.functions: dict[str, str] = {}

    @staticmethod
    def preprocess(text: str) -> str:
        return text

    def convert(self, node: Node | None) -> Term:
        if node is None:
            return make_block()
        handler: Callable[[Node], Term] | None = getattr(self, f"_on_{node.type}", None)
        term = handler(node) if handler else Term(node.type, children=self.convert_children(node))
        line = node.start_point[0] + 1
        if term.kind == "block":
            return make_block(
                *(child if child.line else child._replace(line=line) for child in term.children)
            )
        return term._replace(line=line)

    def convert_children(self, node: Node | None) -> tuple[Term, ...]:
        return tuple(map(self.convert, get_children(node)))

    def convert_field(self, node: Node, name: str) -> Term:
        return self.convert(node.child_by_field_name(name))

    def get_text(self, node: Node | None, field: str | None = None) -> str:
        node = node.child_by_field_name(field) if node and field else node
        return self._text[node.start_byte : node.end_byte] if node else ""

    def convert_block(self, node: Node) -> Term:
        return make_block(*self.convert_children(node))

    def unwrap(self, node: Node) -> Term:
        """Convert a node that only wraps another, such as a parenthesized expression."""
        children = self.convert_children(node)
        return children[0] if len(children) == 1 else make_block(*children)

    def discard(self, node: Node) -> Term:
        return make_block()

    def convert_jump(self, node: Node) -> Term:
        return Term(node.type.removesuffix("_statement"), children=self.convert_children(node))

    def convert_assignment(self, node: Node) -> Term:
        target, value = self.convert_field(node, "left"), self.convert_field(node, "right")
        symbol = self.get_text(node, "operator").removesuffix("=")
        return make_assignment(target, make_operator(symbol, target, value) if symbol else value)

    def convert_subscript(self, node: Node) -> Term:
        return Term("index", children=self.convert_children(node))

    def convert_number(self, node: Node) -> Term:
        digits = self.get_text(node).lower().replace("'", "").rstrip("ul")
        with suppress(ValueError, OverflowError):
            has_radix_prefix = digits.startswith(("0x", "0b", "0o"))
            number = make_number(int(digits, 0) if has_radix_prefix else float(digits.rstrip("f")))
            # `n / 2.0` differs from `n / 2`.
            is_real = "." in digits and number.text.isdigit()
            return number._replace(text=number.text + ".0" * is_real)
        return UNKNOWN

    def bind_variable(self, name: str) -> Term:
        self.variables[name] = Term("variable", next(self._ids))
        return self.variables[name]

    def make_field(self, owner: Term, name: str, is_user_defined: bool) -> Term:
        """A user-defined field is identified by the order of first use, not by its name."""
        if not is_user_defined:
            return Term("field", name, (owner,))
        index = self._field_indices.setdefault(name, len(self._field_indices))
        return Term("field", "", (owner, make_number(index)))

    def define_function(self, name: str) -> None:
        self.functions.setdefault(name, name if name == "main" else next(self._ids))

    @contextmanager
    def enter_scope(self) -> Iterator[None]:
        self.variables = self.variables.new_child()
        yield
        self.variables = self.variables.parents

    def _on_true(self, node: Node) -> Term:
        return self.variables.get(self.get_text(node), make_number(node.type == "true"))

    _on_false = _on_true
    _on_parenthesized_expression = _on_expression_statement = unwrap
    _on_return_statement = _on_break_statement = _on_continue_statement = convert_jump


def get_children(node: Node | None) -> list[Node]:
    """Exclude comments and line continuations, but keep error nodes, which are also extras."""
    return (
        [child for child in node.named_children if child.is_error or not child.is_extra]
        if node
        else []
    )


def iter_descendants(node: Node, opaque_types: Sequence[str] = ()) -> Iterator[Node]:
    """Yield the descendants in pre-order, without entering nodes of `opaque_types`."""
    pending = get_children(node)[::-1]
    while pending:
        yield (node := pending.pop())
        if node.type not in opaque_types:
            pending += get_children(node)[::-1]


def unescape_string(text: str) -> str:
    return re.sub(r"(?s)\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text)


def parse_format_string(template: str, values: Sequence[Term]) -> list[Term]:
    """Return the output segments of `printf(template, *values)`."""
    segments, remaining = [], iter(values)
    text, *rest = _CONVERSION.split(template.replace("%%", "％"))
    segments.append(Term("text", text))
    for width, letter, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        format_spec = width + ("" if letter in "diu" else letter)
        segments += make_output(next(remaining, UNKNOWN), format_spec), Term("text", text)
    return [segment for segment in segments if segment.text or segment.children]
