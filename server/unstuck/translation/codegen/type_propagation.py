"""Propagates types through the assignments, operators and calls of a syntax tree.

Types only widen, so the passes over the program reach a fixed point.
"""

from collections.abc import Sequence
from functools import reduce

from unstuck.translation.codegen import builtins
from unstuck.translation.codegen.builtins import Builtin, get_overloads, normalize_name
from unstuck.translation.codegen.name_resolution import Bindings, iter_parsed
from unstuck.translation.codegen.type_lattice import join_types
from unstuck.translation.codegen.usage import Usage, has_division
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.program_parser import Program
from unstuck.translation.parsing.syntax_tree import (
    BOOL,
    CHAR,
    INT,
    REAL,
    STRING,
    UNKNOWN,
    UNSIZED_ARRAY,
    VOID,
    Binary,
    Call,
    Expression,
    Name,
    Statement,
    Type,
    Variable,
)

_MAX_PASS_COUNT = 12
_RESULT_TYPES: dict[str, Type] = {
    **{str(scalar.kind): scalar for scalar in (BOOL, CHAR, INT, REAL, STRING, VOID)},
    "position": INT,
    "strings": Type("list", (STRING,)),
    "indexed": UNSIZED_ARRAY,
    "list": Type("list", (UNKNOWN,)),
    "collection": Type("collection", (UNKNOWN,)),
}


def is_input_call(expression: Expression) -> bool:
    return isinstance(expression, Call) and expression.name.lower() == "input"


class TypePropagation:
    def __init__(self, program: Program, bindings: Bindings) -> None:
        self.dialect, self.bindings = program.dialect, bindings
        self._statements = [
            (statement, scope.function)
            for scope in bindings.scopes
            for statement in iter_parsed(scope.statements, program.unparsed_lines)
        ]
        self.statements = [statement for statement, _ in self._statements]
        self.expressions = [
            child for node in self.statements for child in tree.walk_expressions(node)
        ]
        self.usage = Usage(self.statements, bindings.functions)
        self._has_changed = False
        self._truncated_variables = self.usage.indices | {
            variable
            for variable, limit in self.usage.divided_to_limit.items()
            if limit == 0 or self.dialect.division == "inferred"
        }
        if self.dialect.division == "inferred":
            self._truncated_variables |= self.usage.integers

    def _propagate_types(self) -> None:
        for _ in range(_MAX_PASS_COUNT):
            self._has_changed = False
            for statement, function in self._statements:
                self._check_statement(statement, function)
            if not self._has_changed:
                return

    def _check_statement(self, statement: Statement, function: tree.Function | None) -> None:
        for operand in tree.get_operands(statement):
            self.infer(operand)
        for target in tree.get_targets(statement):
            if isinstance(target, tree.Index | tree.Member):
                self._mark_mutated(target)
        match statement:
            case tree.Assign(target, item, "+") if self.is_append(statement):
                self.infer(Call("append", [target, item], "phrase"))
            case tree.Assign(target, value, operator):
                self._check_assignment(
                    target, Binary(operator, target, value) if operator else value
                )
            case tree.Declare(target, _, Expression() as value):
                self._check_assignment(target, value)
            case tree.Input(targets, types):
                list(map(self._widen_type, targets, types, strict=True))
            case tree.For(counter, start, end, stride):
                for bound in filter(None, (start, end, stride)):
                    self._expect_type(bound, INT)
                self._widen_type(counter, INT)
                for value in filter(None, (start, stride)):
                    self._check_assignment(counter, value)
            case tree.ForEach(item, container):
                self._expect_type(container, UNSIZED_ARRAY)
                self._widen_type(item, self.infer(container).element)
                self._fill_element(container, item.variable.type)
            case tree.Return(Expression() as value) if function:
                self._check_assignment(Name(function.name, function.result), value)
            case tree.Branch(Expression() as condition) | tree.While(condition):
                self._expect_type(condition, BOOL)

    def is_append(self, statement: tree.Assign) -> bool:
        """Whether `add x to xs` adds an element."""
        is_scalar = not self.infer(statement.value).is_container
        return statement.operator == "+" and self.infer(statement.target).is_container and is_scalar

    def get_variable(self, expression: Expression) -> Variable:
        """Return the variable that `expression` is part of, or a dummy."""
        if isinstance(expression, Call):
            return expression.variable
        root = tree.get_root_name(expression)
        return root.variable if root else Variable("")

    def find_field(self, member: tree.Member) -> Variable | None:
        fields = self.bindings.records.get(self.infer(member.owner).name, {})
        return fields.get(member.name.lower())

    def _mark_mutated(self, expression: Expression) -> None:
        variable = self.get_variable(expression)
        self._has_changed |= not variable.is_mutated
        variable.is_mutated = True

    def _check_assignment(self, target: Expression, value: Expression) -> None:
        value_type = self.infer(value)
        is_index = isinstance(target, Name) and target.variable in self._truncated_variables
        self._widen_type(target, INT if is_index and has_division(value) else value_type)
        if value_type.is_container and not isinstance(value, tree.ListLiteral):
            self._widen_type(value, self.infer(target))
        else:
            self._expect_type(value, self.infer(target))

    def _widen_type(self, target: Expression, new_type: Type) -> None:
        variable: Variable | None = None
        match target:
            case Name():
                variable = target.variable
            case Call() if is_input_call(target):
                variable = target.variable
            case Call() if new_type.is_container and (function := self.find_function(target)):
                variable = function.result
            case Call() if {overload.result for overload in self.find_overloads(target)} == {
                "element"
            }:
                if not self.find_function(target):
                    self._fill_element(target.arguments[0], new_type)
            case tree.Member():
                variable = self.find_field(target)
            case tree.Index(container) if not self.infer(container).is_text:
                self._widen_type(container, UNSIZED_ARRAY._replace(arguments=(new_type,)))
            case tree.TupleLiteral(items) if new_type.kind == "tuple":
                list(map(self._widen_type, items, new_type.arguments, strict=False))
        if variable and not (variable.is_external and variable.type != UNKNOWN):
            if variable.is_input and new_type.kind == "indexed":
                new_type = STRING
            joined = join_types(variable.type, new_type, variable.is_typed)
            self._has_changed |= joined != variable.type
            variable.type = joined

    def _expect_type(self, expression: Expression, expected: Type) -> None:
        """Give `expression` a type that fits its use, if it has none yet."""
        if isinstance(expression, tree.ListLiteral):
            for item in expression.items:
                self._expect_type(item, expected.element)
        elif isinstance(expression, Binary) and expression.operator == "+" and expected.is_number:
            self._expect_type(expression.left, INT)
            self._expect_type(expression.right, INT)
        elif self.infer(expression) == UNKNOWN:
            self._widen_type(expression, INT if expected == REAL else expected)

    def _fill_element(self, container: Expression, element: Type) -> None:
        container_type = self.infer(container)
        if container_type.is_container and container_type.element == UNKNOWN:
            self._widen_type(container, UNSIZED_ARRAY._replace(arguments=(element,)))

    def infer(self, expression: Expression) -> Type:
        match expression:
            case tree.Constant(_, constant_type):
                return constant_type
            case Name():
                return expression.variable.type
            case tree.Index(container, index):
                self._expect_type(container, UNSIZED_ARRAY)
                if self.infer(index).is_text and self.infer(container).kind == "indexed":
                    self._widen_type(container, UNSIZED_ARRAY._replace(name="string"))
                elif self.infer(container).kind != "indexed":
                    self._expect_type(index, INT)
                return self.infer(container).element
            case tree.Member(owner, name):
                if field := self.find_field(expression):
                    return field.type
                is_field = any(name.lower() in fields for fields in self.bindings.records.values())
                return UNKNOWN if is_field else self.infer(Call(name, [owner], "method"))
            case Call():
                return self._infer_call(expression)
            case tree.Unary(operator, operand):
                self._expect_type(operand, INT if operator == "-" else BOOL)
                return join_types(self.infer(operand), INT) if operator == "-" else BOOL
            case Binary():
                return self._infer_binary(expression)
            case tree.Conditional(condition, consequence, alternative):
                self._expect_type(condition, BOOL)
                return join_types(self.infer(consequence), self.infer(alternative))
            case tree.ListLiteral(items):
                element = self._unify_types(items)
                return Type("list", (element,)) if items else UNSIZED_ARRAY
            case tree.TupleLiteral(items):
                return Type("tuple", tuple(map(self.infer, items)))
            case tree.NewArray(sizes, array_type, fill):
                for size in sizes:
                    self._expect_type(size, INT)
                element = self.infer(fill) if fill else UNKNOWN
                while isinstance(fill, tree.ListLiteral) and element.is_container:
                    element = element.element
                filled = reduce(lambda inner, _: Type("list", (inner,)), sizes, element)
                return join_types(array_type, filled, is_fixed=True)
        return UNKNOWN

    def _unify_types(self, operands: Sequence[Expression]) -> Type:
        common = reduce(join_types, map(self.infer, operands), UNKNOWN)
        for operand in operands:
            if not isinstance(operand, Binary):
                self._expect_type(operand, common)
        return common

    def _infer_binary(self, expression: Binary) -> Type:
        operator, operands = expression.operator, (expression.left, expression.right)
        left, right = map(self.infer, operands)
        expected = INT
        if operator in ("and", "or"):
            return BOOL
        if operator in tree.NEGATED_COMPARISONS:
            expected, result = join_types(left, right), BOOL
        elif operator == "&":
            is_bitwise = left == right == INT and not self.dialect.is_published
            return (
                INT
                if is_bitwise
                else STRING
                if UNKNOWN not in (left, right) or left.is_text or right.is_text
                else UNKNOWN
            )
        elif operator in "+*" and left.is_container:
            return join_types(left, right) if right.is_container else left
        elif operator == "+" and (left.is_text or right.is_text):
            is_shift = left == CHAR and right.is_number and type(operands[0]) is not tree.Constant
            return INT if is_shift else STRING
        elif operator == "+" and left == right == UNKNOWN:
            return UNKNOWN
        elif operator == "*" and type(operands[0]) is tree.Constant and left.is_text:
            result = STRING
        elif operator == "/":
            is_truncated = self.dialect.division == "c" and REAL not in (left, right)
            result = INT if is_truncated else REAL
        elif operator == "^" and self._may_be_negative(expression.right):
            result = REAL
        else:
            result = REAL if REAL in (left, right) and operator != "div" else INT
        for operand, operand_type in zip(operands, (left, right), strict=True):
            if operand_type == UNKNOWN:
                self._expect_type(operand, expected)
        return result

    def _may_be_negative(self, exponent: Expression) -> bool:
        is_input = isinstance(exponent, Name) and exponent.variable.is_input
        return is_input or isinstance(exponent, tree.Unary)

    def find_function(self, call: Call) -> tree.Function | None:
        is_builtin = call.syntax != "function" and get_overloads(call.name, self.dialect)
        return None if is_builtin else self.bindings.functions.get(normalize_name(call.name))

    def find_overloads(self, call: Call) -> list[Builtin]:
        types = list(map(self.infer, call.arguments))
        return [
            overload
            for overload in get_overloads(call.name, self.dialect)
            if overload.accepts(types)
        ]

    def has_side_effect(self, expression: Expression) -> bool:
        if not isinstance(expression, Call):
            return False
        overloads = self.find_overloads(expression)
        return is_input_call(expression) or any(any(overload.mutated) for overload in overloads[:1])

    def is_passed_by_reference(self, parameter: Variable) -> bool:
        if parameter.is_reference is not None:
            return parameter.is_reference
        is_object = parameter.type.kind == "record" and not self.dialect.copies_records
        return parameter.is_mutated and (parameter.type.is_container or is_object)

    def _infer_call(self, call: Call) -> Type:
        if function := self.find_function(call):
            for parameter, argument in zip(function.parameters, call.arguments, strict=False):
                self._check_assignment(Name(parameter.name, parameter), argument)
                if self.is_passed_by_reference(parameter):
                    self._widen_type(argument, parameter.type)
                    self._mark_mutated(argument)
            return function.result.type
        if fields := self.bindings.records.get(call.name):
            for field, argument in zip(fields.values(), call.arguments, strict=False):
                self._check_assignment(Name(field.name, field), argument)
            return Type("record", name=call.name)
        if is_input_call(call):
            return call.variable.type
        if external := self.bindings.external.get(call.name):
            return external.type
        overloads = self.find_overloads(call)
        for index, argument in enumerate(call.arguments if overloads else []):
            self._expect_parameter(argument, {overload.parameters[index] for overload in overloads})
        overloads = self.find_overloads(call)
        are_types_known = UNKNOWN not in map(self.infer, call.arguments)
        if not overloads or not (
            are_types_known or len({overload.result for overload in overloads}) == 1
        ):
            return UNKNOWN
        return self._apply_builtin(overloads[0], call.arguments)

    def _expect_parameter(self, argument: Expression, parameters: set[str]) -> None:
        """Use what all the remaining overloads require."""
        if parameters <= builtins.NUMERIC_PARAMETERS:
            self._expect_type(argument, INT)
        elif parameters <= builtins.TEXT_PARAMETERS:
            self._expect_type(argument, STRING)
        elif parameters <= builtins.TEXT_PARAMETERS | builtins.CONTAINER_PARAMETERS:
            self._expect_type(argument, UNSIZED_ARRAY)

    def _apply_builtin(self, builtin: Builtin, arguments: Sequence[Expression]) -> Type:
        same = self._unify_types(arguments) if "same" in builtin.parameters else UNKNOWN
        for parameter, is_mutated, argument in zip(
            builtin.parameters, builtin.mutated, arguments, strict=True
        ):
            if is_mutated:
                self._mark_mutated(argument)
                self._widen_type(argument, _RESULT_TYPES.get(parameter, same))
            elif parameter == "element":
                if builtin.mutated[0]:
                    self._widen_type(arguments[0], Type("list", (self.infer(argument),)))
                self._expect_type(argument, self.infer(arguments[0]).element)
            elif parameter == "same" and not builtin.mutated[0] and not same.is_text:
                self._expect_type(argument, INT)
        match builtin.result:
            case "same":
                return same
            case "number":
                return reduce(join_types, map(self.infer, arguments), INT)
            case "element":
                return self.infer(arguments[0]).element
        return _RESULT_TYPES[builtin.result]
