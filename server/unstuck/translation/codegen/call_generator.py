"""Generates the C++ for calls of functions, record constructors and built-ins."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from unstuck.translation.codegen.builtins import Builtin, get_overloads, normalize_name
from unstuck.translation.codegen.fragments import (
    POSTFIX,
    TERNARY,
    UNARY,
    Code,
    UntranslatableError,
    combine_operands,
    create_call,
)
from unstuck.translation.codegen.type_checker import TypeChecker
from unstuck.translation.codegen.type_propagation import is_input_call
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.cpp_types import USER_PREFIX, format_type
from unstuck.translation.parsing.syntax_tree import (
    CHAR,
    INT,
    STRING,
    Call,
    Expression,
    Variable,
)

if TYPE_CHECKING:
    from unstuck.translation.codegen.expression_generator import ExpressionGenerator

_PLACEHOLDER = re.compile(r"(?P<open>(?<=[(\[{])|(?<=, ))?\{(?P<index>\d)\}(?P<close>(?=[,)\]}]))?")


class CallGenerator:
    def __init__(self, checker: TypeChecker, expressions: ExpressionGenerator) -> None:
        self._checker, self._expressions, self._infer = checker, expressions, checker.infer

    def generate_call(self, call: Call) -> Code:
        checker, arguments = self._checker, call.arguments
        if (
            sum(
                any(map(checker.has_side_effect, tree.walk_expressions(argument)))
                for argument in arguments
            )
            > 1
        ):
            self._expressions.warn("step-evaluation-order")
        function, fields = checker.find_function(call), checker.bindings.records.get(call.name)
        if function or fields:
            parameters = function.parameters if function else list((fields or {}).values())
            if len(arguments) != len(parameters) and (function or arguments):
                raise UntranslatableError(
                    "step-argument-count", name=call.name, count=len(parameters)
                )
            pairs = zip(arguments, parameters, strict=False)
            if function:
                codes = [self._generate_argument(*pair) for pair in pairs]
                return create_call(USER_PREFIX + function.name, *codes)
            values = (self._expressions.convert_item(value, field.type) for value, field in pairs)
            return Code(f"{USER_PREFIX}{call.name}{{{', '.join(values)}}}")
        if is_input_call(call):
            prompts = "".join(
                f"cout << {self._expressions.generate(argument).text} << endl, "
                for argument in arguments
            )
            read = self._expressions.generate_read(call)
            return Code(f"({prompts}{read.text})") if prompts else read
        if call.name in checker.bindings.external:
            return create_call(call.name, *map(self._expressions.generate, arguments))
        if overloads := checker.find_overloads(call):
            return self._expand_builtin(overloads[0], call)
        if call.syntax == "method" and self._infer(arguments[0]).kind == "opaque":
            receiver = self._expressions.generate_receiver(arguments[0])
            return create_call(
                f"{receiver}.{call.name}", *map(self._expressions.generate, arguments[1:])
            )
        is_builtin = get_overloads(call.name, self._checker.dialect)
        raise UntranslatableError(
            "step-wrong-arguments" if is_builtin else "step-unknown-function", name=call.name
        )

    def _generate_argument(self, argument: Expression, parameter: Variable) -> Code:
        argument_type = self._infer(argument)
        if {argument_type.index_base, parameter.type.index_base} >= {0, 1}:
            self._expressions.warn(
                "step-index-base", name=parameter.name, base=parameter.type.index_base
            )
        code = self._expressions.convert_stored(argument, parameter.type, parameter)
        is_temporary = argument_type.is_container and not tree.get_root_name(argument)
        if is_temporary and self._checker.is_passed_by_reference(parameter):
            return create_call("as_reference", code)
        return code

    def _expand_builtin(self, builtin: Builtin, call: Call) -> Code:
        if builtin.is_guess:
            self._expressions.warn("step-function-guessed", name=call.name)
        if normalize_name(call.name) in ("int", "trunc") and self._infer(call.arguments[0]) == INT:
            return self._expressions.generate(call.arguments[0])
        codes = list(self._generate_builtin_arguments(builtin, call))
        if builtin.template == "{0}":
            return codes[0]

        def substitute_argument(match: re.Match[str]) -> str:
            code = codes[int(match["index"])]
            is_delimited = match["open"] is not None and match["close"] is not None
            if is_delimited:
                return code.text
            if builtin.parameters[int(match["index"])] == "string":
                return self._expressions.generate_receiver(call.arguments[int(match["index"])])
            return code.parenthesize(UNARY)

        template = builtin.template.replace("{type}", format_type(self._infer(call)))
        text = _PLACEHOLDER.sub(substitute_argument, template)
        outer = re.sub(r"(?<=\w)(<[^<>]*>)?\(.*\)|\[.*\]", "", builtin.template)
        code = Code(text, TERNARY if " " in outer or outer[0] == "-" else POSTFIX)
        if builtin.result == "position" and self._checker.string_index_base:
            return combine_operands(code, "+", Code("1"))
        return code

    def _generate_builtin_arguments(self, builtin: Builtin, call: Call) -> Iterator[Code]:
        arguments = call.arguments
        for parameter, argument in zip(builtin.parameters, arguments, strict=True):
            argument_type = self._infer(argument)
            if parameter in ("index", "position"):
                yield self._expressions.generate_offset(arguments[0], argument)
                continue
            target = {
                "int": INT,
                "string": STRING,
                "text": STRING,
                "character": CHAR,
                "element": self._infer(arguments[0]).element,
                "same": self._infer(call) if builtin.result == "same" else argument_type,
                "list": argument_type._replace(kind="list"),
            }.get(parameter, argument_type)
            is_element = parameter == "element"
            variable = self._checker.get_variable(arguments[0])
            yield (
                self._expressions.convert_stored(argument, target, variable)
                if is_element
                else self._expressions.convert(argument, target)
            )
