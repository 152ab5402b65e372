"""Infers the type of every variable and expression of a syntax tree.

Where propagation leaves a type open, defaults are applied in stages, from the best evidence to
none, with a new fixed point after each.
"""

import re
from collections.abc import Iterator, Sequence

from unstuck.translation.codegen.builtins import normalize_name
from unstuck.translation.codegen.name_resolution import Bindings
from unstuck.translation.codegen.type_propagation import TypePropagation, is_input_call
from unstuck.translation.codegen.usage import BaseEvidence
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.program_parser import Program
from unstuck.translation.parsing.syntax_tree import (
    CHAR,
    INT,
    REAL,
    STRING,
    UNKNOWN,
    Binary,
    Call,
    Expression,
    Name,
    Type,
    Variable,
)

_STRING_NAME = re.compile(
    r".*(?:name|word|text|sentence|message|phrase|address|title|city|town|country|colou?r)s?\d*"
    r"|str(?:ing)?\d*|line",
    re.IGNORECASE,
)
_REAL_NAME = re.compile(
    r".*(?:price|cost|rate|salary|wage|balance|weight|radius|distance|temperature|hours)s?",
    re.IGNORECASE,
)


class TypeChecker(TypePropagation):
    def __init__(self, program: Program, bindings: Bindings) -> None:
        super().__init__(program, bindings)
        self.added_inputs: set[Variable] = set()
        """Inputs that are numbers only because they are added, as strings can be too."""
        self.ordered_inputs: set[Variable] = set()
        self.untyped_inputs: set[Variable] = set()
        """Inputs that are only copied and printed."""
        self.guessed_bases: set[Variable] = set()
        self.string_index_base = self.dialect.string_index_base or 0
        self.is_string_base_guessed = False
        inputs = list(self._find_untyped_inputs())
        self._remove_unread_sizes()
        self._propagate_types()
        self._apply_input_defaults(inputs)
        self._apply_index_bases()
        self._apply_integer_default()

    def _find_untyped_inputs(self) -> Iterator[Expression]:
        for statement in self.statements:
            if isinstance(statement, tree.Input):
                for target, input_type in zip(statement.targets, statement.types, strict=True):
                    if isinstance(target, Name):
                        target.variable.is_input = True
                    if input_type == UNKNOWN:
                        yield target
        for expression in filter(is_input_call, self.expressions):
            self.get_variable(expression).is_input = True
            yield expression

    def _remove_unread_sizes(self) -> None:
        """An array that is declared before its size is read grows as needed instead."""
        assigned: set[Variable] = set()
        for statement, function in self._statements:
            match statement:
                case tree.Declare(target, declared_type, tree.NewArray(fill=None) as array):
                    sizes = {
                        node.variable for node in tree.walk_expressions(array) if type(node) is Name
                    }
                    if not function and any(size.is_input for size in sizes - assigned):
                        statement.value = None
                        statement.type = target.variable.type = _remove_sizes(declared_type)
            assigned |= {self.get_variable(target) for target in tree.get_targets(statement)}
            if isinstance(statement, tree.Evaluate):
                assigned |= {
                    self.get_variable(operand) for operand in tree.get_operands(statement.call)
                }

    def _apply_input_defaults(self, inputs: Sequence[Expression]) -> None:
        for target in inputs:
            name = (
                target.name if isinstance(target, tree.Member) else self.get_variable(target).name
            )
            if _STRING_NAME.fullmatch(name):
                self._expect_type(target, STRING)
        self._propagate_types()
        self.added_inputs = self._assume_numbers(inputs, {"+"})
        self.ordered_inputs = self._assume_numbers(inputs, {"<", ">", "<=", ">="})
        self.untyped_inputs = {
            self.get_variable(target) for target in inputs if self.infer(target) == UNKNOWN
        }
        for target in inputs:
            variable, input_type = self.get_variable(target), self.infer(target)
            is_integer = variable in self.usage.integers or variable in self._truncated_variables
            may_be_real = (
                _REAL_NAME.fullmatch(variable.name) and variable not in self._truncated_variables
            )
            if input_type == INT and (may_be_real or not is_integer):
                self._widen_type(target, REAL)
            elif input_type in (UNKNOWN, CHAR):
                self._widen_type(target, STRING)
        self._propagate_types()

    def _assume_numbers(self, inputs: Sequence[Expression], operators: set[str]) -> set[Variable]:
        """Type the untyped operands of `operators` as numbers. Return the inputs affected."""
        unknown = [target for target in inputs if self.infer(target) == UNKNOWN]
        for expression in self._iter_values():
            match expression:
                case Binary(operator, left, right) if operator in operators:
                    if self.infer(left) == self.infer(right) == UNKNOWN:
                        self._expect_type(left, INT)
                        self._expect_type(right, INT)
        self._propagate_types()
        return {self.get_variable(target) for target in unknown if self.infer(target) != UNKNOWN}

    def _iter_values(self) -> Iterator[Expression]:
        yield from self.expressions
        for statement in self.statements:
            if isinstance(statement, tree.Assign) and statement.operator:
                yield Binary(statement.operator, statement.target, statement.value)

    def _apply_index_bases(self) -> None:
        """Give a base to strings, and to each array without declared bounds."""
        for base, containers, is_guess in self._list_base_sources(self.dialect.index_base):
            for container in containers:
                array_type = self.infer(container)
                if array_type.kind == "list" and array_type.index_base is None:
                    self._widen_type(container, array_type._replace(index_base=base))
                    if is_guess:
                        self.guessed_bases.add(self.get_variable(container))
            self._propagate_types()
        for base, containers, is_guess in self._list_base_sources(self.dialect.string_index_base):
            if any(self.infer(container).is_text for container in containers):
                self.string_index_base, self.is_string_base_guessed = base, is_guess
                break

    def _list_base_sources(self, default: int | None) -> list[tuple[int, list[Expression], bool]]:
        """Return each base with the containers that suggest it and whether it is a guess."""
        evidence = self.usage.base_evidence
        indexed = [node.container for node in self.expressions if isinstance(node, tree.Index)]
        has_zero = bool(evidence[BaseEvidence.ZERO] or evidence[BaseEvidence.LIKELY_ZERO])
        has_one = bool(evidence[BaseEvidence.ONE] or evidence[BaseEvidence.LIKELY_ONE])
        certain = [
            (0, evidence[BaseEvidence.ZERO], default == 1),
            (1, evidence[BaseEvidence.ONE], default == 0),
        ]
        if default is not None:
            return [*certain, (default, indexed, False)]
        return [
            *certain,
            (0, evidence[BaseEvidence.LIKELY_ZERO], False),
            (1, evidence[BaseEvidence.LIKELY_ONE], has_zero),
            (1, evidence[BaseEvidence.POSSIBLY_ONE], True),
            (int(has_one and not has_zero), indexed, has_one or not has_zero),
        ]

    def _apply_integer_default(self) -> None:
        called = {normalize_name(node.name) for node in self.expressions if isinstance(node, Call)}
        for name, function in self.bindings.functions.items():
            for parameter in function.parameters:
                if parameter.type.kind == "indexed" and name not in called:
                    base = self.dialect.index_base
                    parameter.type = parameter.type._replace(kind="list", index_base=base)
                parameter.type = _fill_unknown(parameter.type)
        self._propagate_types()
        for expression in self.expressions:
            if isinstance(expression, Name):
                expression.variable.type = _fill_unknown(expression.variable.type)
        self._propagate_types()


def _fill_unknown(value_type: Type) -> Type:
    arguments = tuple(map(_fill_unknown, value_type.arguments))
    return INT if value_type == UNKNOWN else value_type._replace(arguments=arguments)


def _remove_sizes(array_type: Type) -> Type:
    if not array_type.is_container:
        return array_type
    return Type("indexed", (_remove_sizes(array_type.element),))
