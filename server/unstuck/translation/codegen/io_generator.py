"""Generates the C++ for input and output statements."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from unstuck.translation.codegen.expression_generator import ExpressionGenerator
from unstuck.translation.codegen.fragments import (
    SUM,
)
from unstuck.translation.codegen.type_checker import TypeChecker
from unstuck.translation.codegen.type_propagation import is_input_call
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.syntax_tree import BOOL, REAL, STRING, Binary, Constant, Expression

_SPACE = Constant(" ", STRING)
_NO_SPACE_AFTER = re.compile(r"(?:[\s$£€(\[]|\\[nt])$|^[:.]?$")
_NO_SPACE_BEFORE = re.compile(r"[\s.,:;!?%)\]]|\\[nt]|$")
_LABEL = re.compile(r"[^\W\d]{2}:?$")
_NUMERIC_NOUN = re.compile(r"num|mark|score|age|value|height|weight|time", re.IGNORECASE)
_NUMBER_NAME = re.compile(r".\d*|(?:num|val|first|second).*", re.IGNORECASE)


class IoGenerator:
    def __init__(self, checker: TypeChecker, expressions: ExpressionGenerator) -> None:
        self._checker, self._expressions, self._infer = checker, expressions, checker.infer
        self.prints_real = False
        inputs = [
            statement for statement in checker.statements if isinstance(statement, tree.Input)
        ]
        targets = [target for statement in inputs for target in statement.targets]
        self._reads_only_lines = all(
            len(statement.targets) == 1 and self._is_line(statement.targets[0])
            for statement in inputs
        ) and not any(map(is_input_call, checker.expressions))
        self._allows_empty_line = any(
            isinstance(node, Binary) and node.left in targets and node.right == Constant("", STRING)
            for node in checker.expressions
        )
        self._has_large_reals = any(map(self._can_grow, checker.statements))

    def _is_line(self, target: Expression) -> bool:
        is_untyped = self._checker.get_variable(target) in self._checker.untyped_inputs
        return self._infer(target) == STRING and not is_untyped

    def _can_grow(self, statement: tree.Statement) -> bool:
        """Whether it computes a power or a repeated product, which can exceed 12 digits."""
        match statement:
            case tree.Assign(_, _, "*" | "^") | tree.Return(Binary("*", _, tree.Call())):
                return True
            case tree.Assign(target, Binary("*", left, right)) if target in (left, right):
                return True
        powers = (node for node in tree.walk_expressions(statement) if isinstance(node, Binary))
        return any(power.operator == "^" and not tree.get_integer(power.right) for power in powers)

    def generate_input(self, statement: tree.Input) -> Iterator[str]:
        expressions = self._expressions
        if statement.prompt:
            yield self.generate_output(tree.Output([statement.prompt]))
        for target, input_type in zip(statement.targets, statement.types, strict=True):
            variable = self._checker.get_variable(target)
            is_word = statement.targets[1:] and self._infer(target) == STRING
            if self._infer(target).is_container:
                raise expressions.create_mismatch(STRING, self._infer(target))
            if is_word and (self._is_line(target) or not _NUMBER_NAME.fullmatch(variable.name)):
                expressions.warn("step-reads-word", name=variable.name)
            elif input_type.is_number and self._infer(target).is_text:
                expressions.warn("step-mixed-types", name=variable.name)
            elif self._may_be_string(variable):
                expressions.warn("step-reads-number", name=variable.name)

        def is_token(target: Expression) -> bool:
            return self._infer(target) not in ((BOOL,) if statement.targets[1:] else (BOOL, STRING))

        for are_tokens, group in groupby(statement.targets, is_token):
            targets = list(group)
            codes = [expressions.generate(target).text for target in targets]
            if are_tokens:
                yield f"cin >> {' >> '.join(codes)};"
                if self._allows_empty_line:
                    yield "cin.ignore();"
                continue
            for target, code in zip(targets, codes, strict=True):
                if not self._is_line(target):
                    yield f"{code} = {expressions.generate_read(target).text};"
                elif self._reads_only_lines or self._allows_empty_line:
                    yield f"getline(cin, {code});"
                else:
                    yield f"getline(cin >> ws, {code});"

    def _may_be_string(self, variable: tree.Variable) -> bool:
        checker = self._checker
        if variable in checker.added_inputs:
            return checker.dialect.reads_strings
        is_ordered = variable in checker.ordered_inputs and checker.dialect.is_published
        is_numeric = variable.type.is_container or _NUMERIC_NOUN.search(variable.name)
        return is_ordered and not is_numeric

    def generate_output(self, statement: tree.Output) -> str:
        items = [
            list(self._split_concatenation(element))
            for item in statement.items
            for element in self._split_list(item)
        ]
        parts = items[0][:] if items else []
        for previous, item in pairwise(items):
            if statement.separator:
                parts.append(statement.separator)
            elif self._needs_space(previous[-1], item[0]):
                parts.append(_SPACE)
            parts += item
        parts += filter(None, [statement.terminator])
        codes = [self._format_part(part) for part in parts if part != Constant("", STRING)]
        return f"{' << '.join(['cout', *codes, *([] if statement.terminator else ['endl'])])};"

    def _split_list(self, item: Expression) -> Iterator[Expression]:
        """In `print a and b`, `and` separates two items unless both are conditions."""
        match item:
            case Binary("and", left, right, is_parenthesized=False):
                operands = [*self._split_list(left), right]
                if any(self._infer(operand) != BOOL for operand in operands):
                    yield from operands
                    return
        yield item

    def _split_concatenation(self, item: Expression) -> Iterator[Expression]:
        match item:
            case Binary("+" | "&", left, right) if self._infer(item) == STRING:
                yield from (*self._split_concatenation(left), *self._split_concatenation(right))
            case tree.Call(name, [value]) if name.lower() in ("str", "num_to_str", "int_to_string"):
                yield item if self._checker.find_function(item) else value
            case _:
                yield item

    def _needs_space(self, left: Expression, right: Expression) -> bool:
        before, after = (
            operand.value if isinstance(operand, Constant) and operand.type.is_text else None
            for operand in (left, right)
        )
        match self._checker.dialect.output_spacing:
            case "space":
                return not (before or "").endswith(" ") and not (after or "").startswith(" ")
            case "none":
                # Still separate two numbers, and a label from its value.
                are_numbers = self._infer(left).is_number and self._infer(right).is_number
                return are_numbers or bool(before and after is None and _LABEL.search(before))
        forbids_space = before is not None and _NO_SPACE_AFTER.search(before)
        return not (forbids_space or (after is not None and _NO_SPACE_BEFORE.match(after)))

    def _format_part(self, part: Expression) -> str:
        part_type = self._infer(part)
        needs_text = part_type == REAL and self._has_large_reals
        self.prints_real |= part_type == REAL and not needs_text
        if needs_text or part_type.is_container or part_type in (BOOL, tree.VOID):
            return self._expressions.convert(part, STRING).parenthesize(SUM)
        return self._expressions.generate(part).parenthesize(SUM)
