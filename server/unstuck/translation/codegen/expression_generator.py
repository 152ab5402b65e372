"""Generates the C++ for expressions, with the conversions that pseudocode leaves implicit."""

import re
from collections.abc import Sequence

from unstuck.translation.codegen.builtins import get_overloads
from unstuck.translation.codegen.call_generator import CallGenerator
from unstuck.translation.codegen.fragments import (
    OR,
    POSTFIX,
    SUM,
    TERNARY,
    UNARY,
    Code,
    UntranslatableError,
    combine_operands,
    create_call,
)
from unstuck.translation.codegen.type_checker import TypeChecker
from unstuck.translation.codegen.type_lattice import join_types
from unstuck.translation.codegen.usage import has_division
from unstuck.translation.issues import Issue
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.cpp_types import USER_PREFIX, format_type
from unstuck.translation.parsing.syntax_tree import (
    BOOL,
    CHAR,
    INT,
    REAL,
    STRING,
    Binary,
    Call,
    Constant,
    Expression,
    Type,
    Variable,
)
from unstuck.translation.parsing.words import quote_literal

_LITERAL_BACKSLASH = re.compile(r"""\b[A-Za-z]:\\|\\[^nt"']""")
"""A backslash after a drive letter, or before a character that starts no common escape."""
_AMBIGUOUS_PREFIX_FUNCTIONS = ("square_root", "sqrt", "absolute_value")
"""In `the square root of a + b`, the argument may be `a` or the sum."""
_MAX_CPP_INT = 2**31 - 1


def _fold_integer_literals(expression: Expression) -> int | None:
    """Return the value of `expression` if it has only integer literals, `+`, `-` and `*`."""
    if not isinstance(expression, Binary):
        return tree.get_integer(expression)
    left, right = map(_fold_integer_literals, (expression.left, expression.right))
    if left is None or right is None:
        return None
    return {"+": left + right, "-": left - right, "*": left * right}.get(expression.operator)


def describe_type(value_type: Type) -> str:
    names = {"int": "INTEGER", "bool": "BOOLEAN", "list": "ARRAY", "indexed": "ARRAY"}
    return names.get(value_type.kind, value_type.name or value_type.kind.upper())


class ExpressionGenerator:
    def __init__(self, checker: TypeChecker) -> None:
        self._checker, self._dialect, self.infer = checker, checker.dialect, checker.infer
        self._calls = CallGenerator(checker, self)
        self.issues: list[Issue] = []
        self.line = 0
        """The line that `issues` are reported on."""
        functions = checker.bindings.functions.values()
        self._definition_names = {
            function.name for function in functions
        } | checker.bindings.records.keys()
        literals = [
            node.value
            for node in checker.expressions
            if type(node) is Constant and node.type == BOOL
        ]
        false, true = self._dialect.boolean_words
        if literals:  # Print booleans as the program writes them.
            change_case = next(
                f for f in (str.upper, str.title, str.lower, str) if f(literals[0]) == literals[0]
            )
            false, true = change_case(false), change_case(true)
        self._boolean_texts = f'"{true}" : "{false}"'

    def warn(self, key: str, **slots: object) -> None:
        self.issues.append(Issue(self.line, key, slots))

    def format_name(self, variable: Variable) -> str:
        if variable.is_external:
            return variable.name
        suffix = "_value" if variable.name in self._definition_names else ""
        return f"{USER_PREFIX}{variable.name}{suffix}"

    def generate(self, expression: Expression) -> Code:
        match expression:
            case Constant(value, Type(kind="string" | "char" as kind)):
                if _LITERAL_BACKSLASH.search(value.replace("\\\\", "")):
                    self.warn("step-backslash")
                return Code(quote_literal(value, '"' if kind == "string" else "'"))
            case Constant(value):
                return Code(value.lower())
            case tree.Name():
                return Code(self.format_name(expression.variable))
            case tree.Index():
                return self._generate_index(expression)
            case tree.Member(owner, name):
                if field := self._checker.find_field(expression):
                    return Code(f"{self.generate_receiver(owner)}.{self.format_name(field)}")
                if self.infer(owner).kind == "opaque":
                    return Code(f"{self.generate_receiver(owner)}.{name}")
                if not get_overloads(name, self._dialect):
                    raise UntranslatableError("step-unknown-field", name=name)
                return self.generate(Call(name, [owner], "method"))
            case Call():
                return self._calls.generate_call(expression)
            case tree.Unary("-", operand):
                return Code(f"-{self.convert(operand, REAL).parenthesize(POSTFIX)}", UNARY)
            case tree.Unary(_, operand):
                return Code(f"!{self.generate_condition(operand).parenthesize(UNARY)}", UNARY)
            case Binary():
                return self._generate_binary(expression)
            case tree.Conditional(condition, consequence, alternative):
                result_type = self.infer(expression)
                parts = [self.generate_condition(condition)]
                parts += (
                    self.convert(consequence, result_type),
                    self.convert(alternative, result_type),
                )
                return Code(
                    "{} ? {} : {}".format(*(part.parenthesize(OR) for part in parts)), TERNARY
                )
        return self.convert(expression, self.infer(expression))

    def generate_condition(self, expression: Expression) -> Code:
        condition_type = self.infer(expression)
        if condition_type.is_container or condition_type == STRING:
            self.warn("step-not-a-condition")
            return Code(f"!{self.generate_receiver(expression)}.empty()", UNARY)
        if condition_type != BOOL and not isinstance(expression, Binary | Call):
            self.warn("step-not-a-condition")
        return self.generate(expression)

    def generate_receiver(self, expression: Expression) -> str:
        """C++ string literals and characters have no methods."""
        if self.infer(expression).is_text:
            return self._generate_string_object(expression).parenthesize(POSTFIX)
        return self.generate(expression).parenthesize(POSTFIX)

    def _generate_string_object(self, expression: Expression) -> Code:
        code = self.convert(expression, STRING)
        is_literal = code.precedence == TERNARY or re.fullmatch(r'"(?:\\.|[^"\\])*"', code.text)
        return create_call("string", code) if is_literal else code

    def convert(self, expression: Expression, target: Type) -> Code:
        """Generate `expression` as a value of type `target`."""
        match expression:
            case tree.ListLiteral(items) if target.kind in ("list", "collection") or not items:
                values = (self.convert_item(item, target.element) for item in items)
                return Code(f"{format_type(target)}{{{', '.join(values)}}}")
            case tree.TupleLiteral(items) if len(items) == len(target.arguments):
                return create_call(
                    format_type(target), *map(self.convert, items, target.arguments, strict=True)
                )
            case tree.NewArray(sizes, _, fill) if target.kind == "list":
                return self._generate_array(sizes, target, fill)
            case Binary("*", tree.ListLiteral([fill]), size) if target.kind == "list":
                return self._generate_array([size], target, fill)
            case tree.ListLiteral() | tree.TupleLiteral() | tree.NewArray():
                raise self.create_mismatch(self.infer(expression), target)
            case Constant(value, Type(kind="char")) if target == STRING:
                return Code(quote_literal(value, '"'))
            case Constant(value, Type(kind="string")) if target == CHAR and len(value) == 1:
                return Code(quote_literal(value, "'"))
            case Constant("", Type(kind="string")) if target == CHAR:
                return Code("'\\0'")
            case Binary("/", left, right) if target == INT == self.infer(left) == self.infer(right):
                return combine_operands(self.generate(left), "/", self.generate(right))
        return self._convert_code(self.generate(expression), self.infer(expression), target)

    def _convert_code(self, code: Code, source: Type, target: Type) -> Code:
        match source.kind, target.kind:
            case "char", "string":
                return create_call("string", Code("1"), code)
            case "string", "char":
                return Code(f"{code.parenthesize(POSTFIX)}[0]")
            case "int", "string":
                return create_call("to_string", code)
            case "real", "string":
                return create_call("to_text", code)
            case "bool", "string":
                return Code(f"{code.parenthesize(OR)} ? {self._boolean_texts}", TERNARY)
            case "real", "int":
                return create_call("static_cast<long long>", code)
            case "string", "int" | "real":
                self.warn(
                    "step-converted", source=describe_type(source), target=describe_type(target)
                )
                return create_call("stoll" if target == INT else "stod", code)
            case ("char", "int" | "real") | ("int", "char"):
                self.warn("step-character-code")
            case "indexed", "list" if code.text != "{}":
                return create_call("get_values", code)
            case "list" | "indexed" | "collection", "string":
                if self._dialect.name != "python":
                    self.warn("step-list-output")
                if source.kind == "indexed":
                    code = create_call("get_values", code)
                if self._dialect.output_spacing != "space":
                    return create_call("join_items", code, Code('" "'))
                return Code(f'"[" + join_items({code.text}, ", ") + "]"', SUM)
            case "void", _:
                raise UntranslatableError("step-no-result")
            case ("opaque", _) | (_, "opaque"):
                pass
            case _ if source.is_container != target.is_container:
                raise self.create_mismatch(source, target)
        return code

    def create_mismatch(self, source: Type, target: Type) -> UntranslatableError:
        slots = {"source": describe_type(source), "target": describe_type(target)}
        return UntranslatableError("step-type-mismatch", **slots)

    def convert_stored(self, value: Expression, target: Type, variable: Variable) -> Code:
        """Generate a value that is stored in `variable`, and report what that loses."""
        source = self.infer(value)
        if (source.is_number or source == BOOL) and target.is_text:
            self.warn("step-mixed-types", name=variable.name)
        elif (source, target) == (REAL, INT) and not self._is_truncation_intended(value, variable):
            self.warn("step-truncated", name=variable.name)
        return self.convert(value, target)

    def _is_truncation_intended(self, value: Expression, variable: Variable) -> bool:
        usage, division = self._checker.usage, self._dialect.division
        if not has_division(value):
            return isinstance(value, Call) and value.name.lower().endswith("to_num")
        is_digit_loop = usage.divided_to_limit.get(variable) == 0
        if division == "inferred" and (is_digit_loop or variable in usage.integers):
            return True
        return division == "declared" or variable in usage.indices

    def convert_item(self, item: Expression, element: Type) -> str:
        """Braces forbid narrowing conversions."""
        code = self.convert_stored(item, element, Variable(describe_type(element)))
        is_narrowing = (self.infer(item), element) == (INT, REAL) and tree.get_integer(item) is None
        if element.element.is_number and code.text.endswith("}"):
            return code.text.removeprefix(format_type(element))
        return f"double({code.text})" if is_narrowing else code.text

    def _generate_array(
        self, sizes: Sequence[Expression], array_type: Type, fill: Expression | None
    ) -> Code:
        arguments = [self.convert(sizes[0], INT)]
        if isinstance(fill, tree.ListLiteral) and not array_type.element.is_container:
            items = self.convert(fill, array_type)
            is_complete = tree.get_integer(sizes[0]) == len(fill.items)
            return items if is_complete else create_call("resize_to", items, *arguments)
        if isinstance(fill, tree.ListLiteral) and sizes[1:]:
            if all(isinstance(item, tree.ListLiteral) for item in fill.items):
                return self.convert(fill, array_type)
            items = self.convert(fill, array_type.element)
            return create_call("split_rows", items, *(self.convert(size, INT) for size in sizes))
        if sizes[1:]:
            arguments.append(self._generate_array(sizes[1:], array_type.element, fill))
        elif fill:
            arguments.append(self.convert(fill, array_type.element))
        return create_call(format_type(array_type), *arguments)

    def _generate_index(self, expression: tree.Index) -> Code:
        container, index = expression.container, expression.index
        container_type, receiver = self.infer(container), self.generate_receiver(container)
        if container_type.kind == "indexed":
            key = self.convert(index, STRING if container_type.name else INT)
            return Code(f"{receiver}[{key.text}]")
        if not (container_type.is_container or container_type.is_text or container_type.name):
            raise self.create_mismatch(container_type, Type("list"))
        position = tree.get_integer(index) or 0
        if position < 0 and (container_type.index_base or 0) >= 0:
            return Code(f"{receiver}[{receiver}.size() - {-position}]")
        return Code(f"{receiver}[{self.generate_offset(container, index).text}]")

    def generate_offset(self, container: Expression, index: Expression) -> Code:
        """Generate the zero-based form of `index`."""
        checker, container_type = self._checker, self.infer(container)
        variable = checker.get_variable(container)
        base, is_guess = container_type.index_base, variable in checker.guessed_bases
        if container_type.is_text:
            base, is_guess = checker.string_index_base, checker.is_string_base_guessed
        elif base is None:
            base, is_guess = self._dialect.index_base or 0, self._dialect.index_base is None
        if is_guess and not variable.is_external:
            self.warn("step-index-base", name=variable.name, base=base)
        return self.convert(tree.add_offset(index, -base) if base else index, INT)

    def _generate_binary(self, expression: Binary) -> Code:
        operator, left, right = expression.operator, expression.left, expression.right
        result_type, types = self.infer(expression), (self.infer(left), self.infer(right))
        if operator in ("and", "or"):
            symbol = "&&" if operator == "and" else "||"
            return combine_operands(
                self.generate_condition(left), symbol, self.generate_condition(right)
            )
        if operator in tree.NEGATED_COMPARISONS:
            return self._generate_comparison(operator, left, right)
        if result_type.is_container:
            if operator == "+" and types[1].is_container:
                return create_call(
                    "concatenate",
                    *(self.convert(operand, result_type) for operand in (left, right)),
                )
            raise self.create_mismatch(result_type, REAL)
        if result_type == STRING and operator == "*":
            return create_call("repeat_text", self.convert(left, STRING), self.convert(right, INT))
        if result_type == STRING:
            second = self.generate(right) if types[1] == CHAR else self.convert(right, STRING)
            is_object = types[1] == STRING and not isinstance(right, Constant | tree.Conditional)
            first = self.convert(left, STRING) if is_object else self._generate_string_object(left)
            return combine_operands(first, "+", second)
        match left:
            case Call(name, [operand], "phrase", is_parenthesized=False) if operator in "+-":
                if name in _AMBIGUOUS_PREFIX_FUNCTIONS and not operand.is_parenthesized:
                    self.warn("step-grouping")
        if types == (CHAR, CHAR) and operator == "-":
            return combine_operands(self.generate(left), "-", self.generate(right))
        return self._generate_arithmetic(expression, REAL in types)

    def _generate_arithmetic(self, expression: Binary, has_real: bool) -> Code:
        operator, left, right = expression.operator, expression.left, expression.right
        if operator in ("mod", "div") and has_division(left):
            self.warn("step-quotient-operand")
            if self._dialect.division == "inferred":
                return combine_operands(
                    self.convert(left, INT),
                    "%" if operator == "mod" else "/",
                    self.convert(right, INT),
                )
        first, second = self.convert(left, REAL), self.convert(right, REAL)
        if abs(_fold_integer_literals(expression) or 0) > _MAX_CPP_INT:
            first = create_call("static_cast<long long>", first)  # C++ literals have type `int`.
        subtracts = any(
            getattr(node, "operator", "") == "-" for node in tree.walk_expressions(left)
        )
        match operator:
            case "/" if not has_real and self.infer(expression) == REAL:
                if self._dialect.division == "declared":
                    self.warn("step-integer-division")
                first = create_call("double", first)
            case "^" if tree.get_integer(right) == 2 and tree.get_root_name(left):
                return combine_operands(first, "*", first)
            case "^":
                is_integer = self.infer(expression) == INT
                return create_call("integer_power" if is_integer else "pow", first, second)
            case "mod" if has_real:
                return create_call("fmod", first, second)
            case "div" if has_real:
                return create_call(
                    "llround", create_call("floor", combine_operands(first, "/", second))
                )
            case "mod" if self._dialect.rounds_down or subtracts:
                return create_call("floor_mod", first, second)
            case "div" if self._dialect.rounds_down:
                return create_call("floor_div", first, second)
        return combine_operands(first, {"mod": "%", "div": "/"}.get(operator, operator), second)

    def _generate_comparison(self, operator: str, left: Expression, right: Expression) -> Code:
        types = self.infer(left), self.infer(right)
        common = join_types(*types)
        match left:
            case Binary("mod", dividend, divisor) if operator in ("==", "!="):
                # The sign of the remainder does not matter here, so `%` is exact.
                is_parity = (tree.get_integer(divisor), tree.get_integer(right)) == (2, 1)
                if common == INT and (is_parity or tree.get_integer(right) == 0):
                    remainder = combine_operands(
                        self.generate(dividend), "%", self.generate(divisor)
                    )
                    operator = tree.NEGATED_COMPARISONS[operator] if is_parity else operator
                    return combine_operands(remainder, operator, Code("0"))
        if CHAR in types and any(
            type(operand) is Constant and len(operand.value) == 1 and operand.type == STRING
            for operand in (left, right)
        ):
            common = CHAR
        elif common.is_text and any(operand_type.is_number for operand_type in types):
            self.warn("step-converted", source=describe_type(STRING), target=describe_type(REAL))
            return combine_operands(self._parse_number(left), operator, self._parse_number(right))
        is_literal_pair = common == STRING and type(left) is type(right) is Constant
        first = (
            self._generate_string_object(left) if is_literal_pair else self.convert(left, common)
        )
        return combine_operands(first, operator, self.convert(right, common))

    def _parse_number(self, expression: Expression) -> Code:
        is_text = self.infer(expression).is_text
        return (
            create_call("stod", self.convert(expression, STRING))
            if is_text
            else self.generate(expression)
        )

    def generate_read(self, target: Expression) -> Code:
        """Generate an expression that reads one value of `target`'s type."""
        value_type = self.infer(target)
        if value_type == STRING:
            is_untyped = self._checker.get_variable(target) in self._checker.untyped_inputs
            return Code("read_value()" if is_untyped else "read_line()")
        return Code(
            "read_bool()" if value_type == BOOL else f"read_next<{format_type(value_type)}>()"
        )
