"""Evaluates expressions, assignments, input and output to the nodes of a value graph."""

import re

from unstuck.grading.features.data_flow import get_base_variables
from unstuck.grading.features.effects import (
    is_mutating_call,
)
from unstuck.grading.features.output import OUTPUT_TOKEN
from unstuck.grading.features.path_state import PathState
from unstuck.grading.features.values import (
    INPUT,
    Value,
    ValueGraph,
    is_sequence,
)
from unstuck.grading.parsing.terms import Term

_MAX_STEPS = 50_000
REAL_TYPES = frozenset(["float", "double", "long double"])
_INTEGER_TYPES = frozenset(["int", "long", "long long", "long int", "short", "unsigned"])
_SEQUENCE_TYPES = ("string", "vector")
_REAL_FUNCTIONS = frozenset(["float", "sqrt", "pow", "fabs", "sin", "cos", "log", "exp"])
_NAMED_CONSTANTS = {"EOF": -1, "NULL": 0}
_CHARACTER_READS = frozenset(["getchar", "getc", "fgetc", "%c"])
_EXTREMA = {"max": "max", "fmax": "max", "min": "min", "fmin": "min"}


class TooComplexError(Exception):
    """The program is beyond the limits of the analysis."""


class ExpressionEvaluator:
    """The method `_on_KIND` evaluates terms of that kind. A subclass adds control flow."""

    def __init__(self, graph: ValueGraph) -> None:
        self._graph, self._state = graph, PathState(graph)
        self._types: dict[str, str] = {}
        self._call_stack: list[str] = []
        self._mutated: set[str] = set()
        """The variables written through an index, a field or a pointer."""
        self._loop_depth = self._step_count = 0

    def _count_step(self) -> None:
        # A branch copies the state, so a step costs more as that grows.
        state = self._state
        self._step_count += (
            1 + sum(map(len, (state.variables, state.output, state.conditions))) // 128
        )
        if self._step_count + self._graph.node_count > _MAX_STEPS:
            raise TooComplexError(f"The analysis takes over {_MAX_STEPS} steps.")

    def _evaluate_term(self, term: Term) -> Value:
        self._count_step()
        if handler := getattr(self, f"_on_{term.kind}", None):
            return handler(term) or self._graph.true
        return self._make_generic(term)

    def _make_generic(self, term: Term) -> Value:
        operands = map(self._evaluate_term, term.children)
        return self._graph.make(term.kind, *operands, detail=term.text)

    def _on_call(self, term: Term) -> Value:
        graph, call = self._graph, self._make_generic(term)
        operands = call.operands
        if term.text in _REAL_FUNCTIONS or (term.text == "int" and not self._types):
            call.is_real = term.text != "int"
        if term.text in _EXTREMA and operands:
            is_list = len(operands) == 1 and operands[0].operation == "list"
            items = operands[0].operands if is_list else operands
            return graph.make_extremum(_EXTREMA[term.text], items) if len(items) > 1 else call
        if len(operands) == 1 and self._types and term.text in REAL_TYPES | _INTEGER_TYPES:
            return self._convert_type(operands[0], term.text)
        if term.text == "swap" and len(operands) == 2:
            self._assign_value(term.children[0], operands[1])
            self._assign_value(term.children[1], operands[0])
        elif is_mutating_call(term):
            self._assign_value(term.children[0], call)
            self._mutated.update(get_base_variables(term.children[0]))
        return call

    def _on_declare(self, term: Term) -> None:
        name = term.children[0].text
        self._types[name] = term.text
        initial = self._graph.make("undefined") if self._call_stack else self._graph.false
        self._state.variables[name] = initial
        if term.children[1:] or term.text.startswith(_SEQUENCE_TYPES):
            self._state.variables[name] = self._graph.make("array")

    def _on_variable(self, term: Term) -> Value:
        return self._state.variables.get(term.text) or self._graph.make("unknown")

    def _on_assign(self, term: Term) -> Value:
        target, source = term.children
        value = self._convert_type(self._evaluate_term(source), self._types.get(target.text, ""))
        self._assign_value(target, value)
        return value

    def _on_postfix(self, term: Term) -> Value:
        (assignment,) = term.children
        old_value = self._evaluate_term(assignment.children[0])
        self._evaluate_term(assignment)
        return old_value

    def _assign_value(self, target: Term, value: Value) -> None:
        graph = self._graph
        if target.kind == "variable":
            self._state.variables[target.text] = value
        elif target.kind in ("index", "field", "operator") and target.children:
            container, *keys = target.children
            if target.text != "&":
                self._mutated.update(get_base_variables(container))
            if target.kind != "operator":
                operands = self._evaluate_term(container), value, *map(self._evaluate_term, keys)
                value = graph.make("store", *operands, detail=target.text)
            self._assign_value(container, value)
        else:  # Unpacking.
            is_literal = value.operation in ("tuple", "list", "expression_list")
            items = dict(enumerate(value.operands if is_literal else ()))
            for index, child in enumerate(target.children):
                self._assign_value(
                    child, items.get(index) or graph.make("item", value, detail=index)
                )

    def _on_index(self, term: Term) -> Value:
        element = self._make_generic(term)
        container = element.operands[0] if element.operands else element
        is_stored = (
            container.operation == "store" and container.operands[2:] == element.operands[1:]
        )
        return container.operands[1] if is_stored else element

    def _on_number(self, term: Term) -> Value:
        return self._graph.make_constant(float(term.text))

    def _on_character(self, term: Term) -> Value:
        if len(term.text) != 1:
            return self._make_generic(term)
        return self._graph.make_constant(ord(term.text))

    def _on_name(self, term: Term) -> Value:
        if term.text not in _NAMED_CONSTANTS:
            return self._make_generic(term)
        return self._graph.make_constant(_NAMED_CONSTANTS[term.text])

    def _on_operator(self, term: Term) -> Value:
        graph, operands = self._graph, [*map(self._evaluate_term, term.children)]
        match term.text, operands:
            case "&" | "*" | "+", [operand]:
                return operand
            case "-", [operand]:
                return graph.add(graph.false, operand, -1)
            case "!", [operand]:
                return graph.negate(graph.to_condition(operand))
            case "&&", _:
                return graph.conjoin(map(graph.to_condition, operands))
            case "||", _:
                return graph.disjoin(map(graph.to_condition, operands))
            case "+" | "-", [left, right] if not any(map(is_sequence, operands)):
                return graph.add(left, right, 1 if term.text == "+" else -1)
            case "*", [left, right]:
                return graph.multiply(left, right)
            case "<" | "<=" | "==" | "!=", [left, right]:
                return graph.compare(term.text, left, right)
        is_real = self._is_real(term) or any(operand.is_real for operand in operands)
        is_real |= term.text == "/" and not self._types  # Python's division.
        match term.text, operands:
            case "/", [left, Value("constant", detail=float(divisor))] if is_real and divisor:
                return graph.add(graph.false, left, 1 / divisor)
            case "/" | "//", [left, right] if not is_real:
                return graph.divide_integers(left, right)
            case "%", [left, right] if not is_real and not is_sequence(left):
                return graph.add(
                    left, graph.multiply(right, graph.divide_integers(left, right)), -1
                )
        operation = "real" if is_real else term.kind
        return graph.make(operation, *operands, detail=term.text, is_real=is_real)

    def _is_real(self, expression: Term) -> bool:
        """Whether `expression` has a floating-point variable, literal or cast."""
        return any(
            term.text in REAL_TYPES
            or (term.kind == "number" and "." in term.text)
            or (term.kind == "variable" and self._types.get(term.text) in REAL_TYPES)
            for term in expression.walk()
        )

    def _convert_type(self, value: Value, type_name: str) -> Value:
        """Of the implicit and explicit conversions of C, only truncation changes a number."""
        if not value.is_real or type_name not in _INTEGER_TYPES:
            return value
        truncated = self._graph.make("truncate", value)
        truncated.is_real = False
        return truncated

    def _read_input(self, detail: str) -> Value:
        boundary_count, input_count = self._state.input_position
        self._state.input_position = boundary_count, input_count + 1
        position = self._graph.make("position", detail=str(self._state.input_position))
        detail = "character" if detail in _CHARACTER_READS else detail
        value = self._graph.make_unique(INPUT, detail, detail in REAL_TYPES)
        value.operands = (position,)
        return value

    def _on_read(self, term: Term) -> Value:
        if not term.children:
            return self._read_input(term.text)
        is_function = term.text.isalpha()
        conversions = re.findall(r"[^%\s]*%\S*?[a-km-z\]]", term.text)
        for index, target in enumerate(term.children[: 1 if term.text.endswith("gets") else None]):
            type_name = self._types.get(next(iter(get_base_variables(target)), ""), "")
            conversion = term.text if is_function else "".join(conversions[index : index + 1])
            is_numeric = conversion in ("", "%d", "%i", "%ld", "%f", "%lf") and type_name
            self._assign_value(target, self._read_input(type_name if is_numeric else conversion))
            self._mutated.update(() if target.text in self._types else get_base_variables(target))
        if self._loop_depth:
            return self._graph.make("read status")
        return self._graph.make_constant(len(term.children))  # Valid input is assumed.

    def _on_print(self, term: Term) -> None:
        for segment in term.children:
            value = self._evaluate_term(segment.children[0] if segment.children else segment)
            items = self._format_value(value, segment.text if segment.children else "")
            self._state.output += items

    def _format_value(self, value: Value, format_spec: str) -> tuple[Value, ...]:
        graph = self._graph
        self._count_step()
        if value.operation == "text" and format_spec in ("", "s"):
            tokens = OUTPUT_TOKEN.findall(str(value.detail))
            return tuple(graph.make("text", detail=token) for token in tokens)
        if value.operation == "constant" and format_spec == "c" and value.detail in range(128):
            return (graph.make("text", detail=chr(int(value.detail))),)
        if value.operation == "select" and value.operands[1].operation == "text":
            condition, *branches = value.operands
            then, otherwise = (self._format_value(branch, format_spec) for branch in branches)
            return graph.select_output(condition, then, otherwise)
        return (graph.make("show", value, detail=format_spec),)
