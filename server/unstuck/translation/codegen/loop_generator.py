"""Generates the C++ headers of counted loops and of loops over a container."""

from unstuck.translation.codegen.expression_generator import ExpressionGenerator
from unstuck.translation.codegen.fragments import (
    SHIFT,
    UntranslatableError,
)
from unstuck.translation.codegen.name_resolution import Scope
from unstuck.translation.codegen.type_checker import TypeChecker
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.cpp_types import format_type
from unstuck.translation.parsing.syntax_tree import Binary, Expression, Name, Variable


class LoopGenerator:
    def __init__(self, checker: TypeChecker, expressions: ExpressionGenerator) -> None:
        self._checker, self._expressions, self._infer = checker, expressions, checker.infer

    def generate_for_each(self, loop: tree.ForEach, scope: Scope) -> list[str]:
        expressions, container_type = self._expressions, self._infer(loop.container)
        if container_type.name == "string":
            raise UntranslatableError("step-unclear")
        if container_type.is_text:
            items = expressions.generate_receiver(loop.container)
        else:
            items = expressions.convert(loop.container, container_type._replace(kind="list")).text
        variable, element_type = loop.item.variable, container_type.element
        name, is_local = expressions.format_name(variable), variable in scope.loop_variables
        if is_local and variable.type == element_type:
            return [f"for ({format_type(element_type)} {name} : {items})"]
        element = Name("", Variable("element_", element_type, is_external=True))
        prefix = f"{format_type(variable.type)} " if is_local else ""
        assignment = f"{prefix}{name} = {expressions.convert(element, variable.type).text};"
        return [f"for ({format_type(element_type)} element_ : {items})", assignment]

    def generate_for(self, loop: tree.For, scope: Scope) -> str:
        expressions, variable = self._expressions, loop.counter.variable
        stride, is_inclusive = self._interpret_range(loop)
        name, is_local = expressions.format_name(variable), variable in scope.loop_variables
        start = expressions.convert_stored(loop.start, variable.type, variable).text
        initializer = f"{format_type(variable.type)} " * is_local + f"{name} = {start}"
        end_type = variable.type if variable.type.is_text else tree.REAL
        end = expressions.convert(loop.end, end_type).parenthesize(SHIFT)
        if self._changes_end(loop):  # Pseudocode evaluates the end once.
            if is_local and variable.type == self._infer(loop.end):
                initializer, end = f"{initializer}, {name}_end = {end}", f"{name}_end"
            else:
                expressions.warn("step-changing-end")
        sign, amount = ("-", stride.operand) if isinstance(stride, tree.Unary) else ("+", stride)
        amount_code = expressions.generate(amount).text
        update = 2 * sign if amount_code == "1" else f" {sign}= {amount_code}"
        below, above = (f"{name} {operator}{'=' * is_inclusive} {end}" for operator in "<>")
        condition = above if sign == "-" else below
        if isinstance(stride, Name):
            condition = f"{amount_code} > 0 ? {below} : {above}"
        return f"for ({initializer}; {condition}; {name}{update})"

    def _interpret_range(self, loop: tree.For) -> tuple[Expression, bool]:
        """Return the stride and whether the end is included, which informal steps leave open."""
        dialect, stride = self._checker.dialect, loop.stride or tree.create_integer(1)
        if loop.is_inclusive is not None:
            return stride, loop.is_inclusive
        first, last = tree.get_integer(loop.start), tree.get_integer(loop.end)
        ends_early = isinstance(loop.end, Binary) and loop.end.operator == "-"
        if dialect.excludes_end_from_zero and first == 0 and not ends_early:
            self._expressions.warn("step-excludes-end")
            return stride, False
        if not loop.stride and last is not None and (last <= 1 if first is None else first > last):
            if dialect.is_published:
                self._expressions.warn("step-counts-up")
                return stride, True
            if first is None:
                self._expressions.warn("step-counts-down")
            return tree.create_integer(-1), True
        return stride, True

    def _changes_end(self, loop: tree.For) -> bool:
        has_side_effect = self._checker.has_side_effect
        changed: list[Expression] = []
        for statement in tree.walk_statements(loop.body):
            changed += tree.get_targets(statement)
            for call in filter(has_side_effect, tree.walk_expressions(statement)):
                changed += tree.get_operands(call)[:1]
        return any(
            node in changed or has_side_effect(node) for node in tree.walk_expressions(loop.end)
        )
