"""Builds branches, loops, block markers and jumps from their rules of grammar.lark.

Each public method has the name of its rule, as lark requires.
"""

from copy import deepcopy
from typing import Any

from lark import v_args

from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.declaration_builder import Statements
from unstuck.translation.parsing.expression_builder import (
    ExpressionBuilder,
    Predicate,
    UnsupportedSyntaxError,
    fold_operands,
)
from unstuck.translation.parsing.syntax_tree import (
    Binary,
    Call,
    Expression,
    Name,
    Statement,
    create_integer,
    get_integer,
)

_REPETITION_COUNTER = "repetition"
_END_ALIASES = {"fi": "if", "od": "do", "wend": "while", "next": "for", "done": "", "}": ""}


@v_args(inline=True)
class ControlBuilder(ExpressionBuilder):
    def compound(self, header: Statement, body: Any, branches: Any, end: str | None) -> Statements:
        if (body or branches) and not isinstance(header, tree.Branch | tree.Loop):
            raise UnsupportedSyntaxError("a statement after a definition's header")
        header.body = body or []
        match header:
            case tree.Branch(
                Binary(_, left, right), body=[tree.Evaluate(Call("swap", []) as call)]
            ):
                call.arguments = deepcopy([left, right])  # `if a > b, swap them`
        return [header, *(branches or []), *(self.end(end) if end else [])]

    def else_line(self, body: Statements | None, end: str | None) -> Statements:
        return self.compound(tree.Branch(None, True), body, None, end)

    def inline_else(self, body: Statements) -> Statements:
        return self.else_line(body, None)

    def inline_else_if(self, condition: Expression, body: Statements, rest: Any) -> Statements:
        return self.compound(tree.Branch(condition, True), body, rest, None)

    def postfix_if(self, body: Statements, condition: Expression, rest: Any) -> Statements:
        return self.compound(tree.Branch(condition), body, rest, None)

    def postfix_loop(self, body: Statements, loop: tree.Loop) -> Statements:
        if isinstance(loop, tree.While) and loop.is_until:
            return [tree.DoWhile(loop.condition, body=body)]
        return self.compound(loop, body, None, None)

    def if_header(self, condition: Expression) -> Statement:
        return tree.Branch(condition)

    def else_if_header(self, condition: Expression) -> Statement:
        return tree.Branch(condition, True)

    def do_header(self) -> Statement:
        return tree.DoWhile()

    def while_header(self, condition: Expression) -> Statement:
        return tree.While(condition)

    def until_header(self, condition: Expression) -> Statement:
        return tree.While(tree.negate(condition), True)

    def forever_header(self) -> Statement:
        return tree.While(tree.Constant("true", tree.BOOL))

    def times_header(self, count: Expression) -> Statement:
        return tree.For(Name(_REPETITION_COUNTER), create_integer(1), count, None, True)

    def for_header(self, _type: Any, name: str, start: Expression, *rest: Any) -> Statement:
        word, end, stride, bound = rest
        if word.lower() == "downto" and not isinstance(stride, tree.Unary):
            stride = tree.Unary("-", stride or create_integer(1))
        is_inclusive = bound.lower() == "inclusive" if bound else None
        return tree.For(Name(str(name)), start, end, stride, is_inclusive)

    def parity_header(self, parity: str, name: str, start: Expression, *rest: Any) -> Statement:
        word, end = rest
        if (first := get_integer(start)) is None or word.lower() == "downto":
            raise UnsupportedSyntaxError("the first value's parity is unknown")
        first += (first + (parity.lower() == "odd")) % 2
        return tree.For(Name(str(name)), create_integer(first), end, create_integer(2), True)

    def for_each_header(self, identifier: str, container: Expression) -> Statement:
        name = Name(str(identifier))
        match container:
            case Call("range", [end]):
                return tree.For(name, create_integer(0), end, None, False)
            case Call("range", [start, end, *stride]) if len(stride) < 2:
                return tree.For(name, start, end, next(iter(stride), None), False)
        return tree.ForEach(name, container)

    def c_for_header(self, _type: Any, name: str, start: Expression, *rest: Any) -> Statement:
        counter = Name(str(name))
        match rest:
            case [
                Binary("<" | "<=" | ">" | ">=" as comparison, left, end),
                [tree.Assign(target, stride, "+" | "-" as sign)],
            ] if left == target == counter and (sign == "+") == ("<" in comparison):
                stride = stride if sign == "+" else tree.Unary("-", stride)
                return tree.For(counter, start, end, stride, "=" in comparison)
        raise UnsupportedSyntaxError("not a counting loop")

    def repeat_steps(self, first: str, last: str | None, loop: tree.Loop) -> Statement:
        return tree.RepeatSteps(str(first), str(last or ""), loop)

    def repeat_steps_after(self, loop: tree.Loop, first: str, last: str | None) -> Statement:
        return self.repeat_steps(first, last, loop)

    def switch_header(self, subject: Expression) -> Statement:
        return tree.Switch(subject)

    def end(self, word: str, name: str | None = None) -> Statements:
        block_word = _END_ALIASES.get(word.lower(), word.lower().removeprefix("end").strip("_"))
        return [tree.Marker("end", block_word, str(name or ""))]

    def begin(self) -> Statements:
        return [tree.Marker("begin")]

    def continuation(self) -> Statements:
        return [tree.Marker("then")]

    def heading(self) -> Statements:
        return [tree.Marker("heading")]

    def label(self, condition: Expression | None, content: Statements | None) -> Statements:
        return [tree.Case(condition), *(content or [])]

    def default_label(self, content: Statements | None) -> Statements:
        return self.label(None, content)

    def case_values(self, *values: Expression | Predicate) -> Expression:
        tests = (
            self.equality(None, value) if isinstance(value, Expression) else value
            for value in values
        )
        return fold_operands("or", [test(Name(tree.CASE_SUBJECT)) for test in tests])

    def case_range(self, low: Expression, high: Expression) -> Predicate:
        return self.between(low, high, None)

    def case_predicate(self, predicate: Predicate) -> Predicate:
        return predicate

    def return_statement(self, *values: Expression | None) -> Statements:
        items = [value for value in values if value]
        return [tree.Return(tree.TupleLiteral(items) if items[1:] else next(iter(items), None))]

    def break_statement(self) -> Statements:
        return [tree.Jump("break")]

    def continue_statement(self) -> Statements:
        return [tree.Jump("continue")]

    def stop_statement(self) -> Statements:
        return [tree.Jump("stop")]

    def goto(self, step_number: str) -> Statements:
        return [tree.Jump("goto", str(step_number))]
