"""Infers the types of undeclared names from their uses in lines of C++."""

import re
from collections.abc import Iterable, Mapping, Set

from tree_sitter import Node

from unstuck.translation.parsing.cpp_statements import (
    Statement,
    Symbol,
    get_node_text,
    iter_descendants,
    parse_fragment,
)

_WIDENING_ORDER = ("", "bool", "char", "int", "long long", "float", "double", "string")
_LITERAL_TYPES = {
    "string_literal": "string",
    "char_literal": "char",
    "true": "bool",
    "false": "bool",
}
_REAL_FUNCTIONS = set("double sqrt pow sin cos tan acos asin atan log exp fabs".split())
_STRING_NAME = re.compile(r".*name|word|text|sentence|str(?:ing)?|message|password", re.IGNORECASE)
_ARRAY_ASSIGNMENT = re.compile(r'>> (\w+)\[|(\w+)\[.*\] = "')
_COMPARISONS = {"<", ">", "<=", ">=", "==", "!="}
_ITERATION_COUNT = 3


class TypeInference:
    """Flow-insensitive inference that identifies variables by name, ignoring scopes."""

    def __init__(
        self, lines: Iterable[Statement], declared: Mapping[str, Symbol], untyped_names: Set[str]
    ) -> None:
        lines = list(lines)
        self._untyped_names = untyped_names
        self.types = {
            name: "" if name in untyped_names else symbol.type for name, symbol in declared.items()
        }
        self._dimensions = {name: symbol.dimensions for name, symbol in declared.items()}
        self._parameters = {
            line.declared[0].text: line.inner
            for line in lines
            if line.is_function and line.declared
        }
        self._arrays = {name for name, symbol in declared.items() if symbol.dimensions}
        self._arrays |= {
            "".join(groups) for line in lines for groups in _ARRAY_ASSIGNMENT.findall(line.text)
        }
        self._integer_names: set[str] = set()
        self._arithmetic_names: set[str] = set()
        trees = [(line, list(iter_descendants(parse_fragment(line.text)[0]))) for line in lines]
        for _, nodes in trees:
            for node in nodes:
                self._record_use(node)
        for name in filter(_STRING_NAME.fullmatch, untyped_names - self._arithmetic_names):
            self.types[name] = "string"
        for _ in range(_ITERATION_COUNT):
            function = ""
            for line, nodes in trees:
                function = line.declared[0].text if line.is_function and line.declared else function
                for node in nodes:
                    self._record_value(node, function)

    def count_dimensions(self, name: str) -> int:
        """Return its array dimension count, which is 0 for a string."""
        is_string = self.types.get(name) == "string" and name not in self._arrays
        return 0 if is_string else self._dimensions.get(name, 0)

    def _infer_type(self, node: Node | None) -> str:
        if node is None:
            return ""
        text, operator = get_node_text(node), get_node_text(node.child_by_field_name("operator"))
        match node.type:
            case "number_literal":
                return "double" if re.search(r"\.|e-", text) else "int"
            case literal if literal in _LITERAL_TYPES:
                return _LITERAL_TYPES[literal]
            case "identifier":
                return self.types.get(text, "")
            case "subscript_expression":
                name = _get_base_name(node)
                is_character = self.types.get(name) == "string" and not self.count_dimensions(name)
                return "char" if is_character else _get_element_type(self.types.get(name, ""))
            case "call_expression":
                callee = get_node_text(node.child_by_field_name("function"))
                if callee in ("min", "max", "abs"):
                    return self._infer_type(node.child_by_field_name("arguments"))
                if callee == "to_string":
                    return "string"
                return "double" if callee in _REAL_FUNCTIONS else self.types.get(callee, "int")
            case "conditional_expression":
                return self._infer_type(node.child_by_field_name("consequence"))
        if operator in (*_COMPARISONS, "&&", "||", "!"):
            return "bool"
        widest = _get_widest_type(*map(self._infer_type, node.named_children))
        return _get_widest_type(widest, "int") if operator else widest

    def _record_use(self, node: Node) -> None:
        get_field = node.child_by_field_name
        operator = get_node_text(get_field("operator"))
        if node.type == "subscript_expression":
            name, depth = _get_base_name(node), get_node_text(node).count("][") + 1
            if name in self._untyped_names:
                self._dimensions[name] = max(self._dimensions.get(name, 0), depth)
            self._integer_names |= _get_identifiers(get_field("indices"))
        elif operator in ("%", "%=", "&", "|", "^") or node.type == "array_declarator":
            self._integer_names |= _get_identifiers(get_field("size") or node)
        elif node.type == "for_statement":
            self._integer_names |= _get_identifiers(get_field("condition"))
        elif get_node_text(get_field("field")) in ("length", "size", "substr"):
            self._widen_type(_get_base_name(node), "string")
        if operator in ("-", "*", "/", "%", "++", "--"):
            self._arithmetic_names |= _get_identifiers(node)

    def _record_value(self, node: Node, function: str) -> None:
        get_field = node.child_by_field_name
        if node.type in ("assignment_expression", "init_declarator"):
            target = _get_base_name(get_field("left") or get_field("declarator"))
            value = get_field("right") or get_field("value")
            self._widen_type(target, self._infer_type(value))
            if self.types.get(target) == "double":  # Its operands may have fractions too.
                for name in _get_identifiers(value):
                    if not self.types.get(name):
                        self._widen_type(name, "double")
        elif node.type == "return_statement" and node.named_children:
            self._widen_type(function, self._infer_type(node.named_children[0]) or "int")
        elif node.type == "for_range_loop":
            container = self._infer_type(get_field("right"))
            element = "char" if container == "string" else _get_element_type(container)
            self.types[_get_base_name(get_field("declarator"))] = element
        elif node.type == "call_expression" and (arguments := get_field("arguments")):
            parameters = self._parameters.get(get_node_text(get_field("function")), ())
            for parameter, argument in zip(parameters, arguments.named_children, strict=False):
                self._widen_type(parameter.text, self._infer_type(argument))
        elif get_node_text(get_field("operator")) in _COMPARISONS:
            left, right = get_field("left"), get_field("right")
            for operand, other in (left, right), (right, left):
                if operand and operand.type == "identifier" and self._infer_type(other) != "int":
                    self._widen_type(get_node_text(operand), self._infer_type(other))

    def _widen_type(self, name: str, new_type: str) -> None:
        must_be_integer = new_type in ("float", "double") and name in self._integer_names
        if name in self._untyped_names and not must_be_integer:
            self.types[name] = _get_widest_type(self.types[name], new_type)


def _get_element_type(type_name: str) -> str:
    return type_name.removeprefix("vector<").removesuffix(">")


def _get_widest_type(*types: str) -> str:
    return max(
        (name for name in types if name in _WIDENING_ORDER), key=_WIDENING_ORDER.index, default=""
    )


def _get_identifiers(node: Node | None) -> set[str]:
    descendants = iter_descendants(node) if node else ()
    return {
        get_node_text(descendant) for descendant in descendants if descendant.type == "identifier"
    }


def _get_base_name(node: Node | None) -> str:
    """Return the `a` of `a[i].b`."""
    while node and node.children:
        node = node.children[0]
    return get_node_text(node) if node and node.is_named else ""
