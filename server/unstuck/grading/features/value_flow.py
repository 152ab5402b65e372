"""Builds the value graph of a program's output: a gated single-assignment form.

Inputs stay symbols, both sides of every branch are merged, and a loop's body is visited once, so
the program is never run. Variables, their order and the division into functions leave no trace.
"""

from collections import Counter
from collections.abc import Sequence

from unstuck.grading.features.data_flow import get_base_variables
from unstuck.grading.features.effects import (
    find_written_variables,
    has_unknown_effect,
)
from unstuck.grading.features.expression_values import (
    REAL_TYPES,
    ExpressionEvaluator,
    TooComplexError,
)
from unstuck.grading.features.intervals import get_increment
from unstuck.grading.features.path_state import PathState, merge_states
from unstuck.grading.features.values import (
    COUNTER,
    ENDLESS,
    INPUT,
    OUTPUT,
    Value,
    ValueGraph,
    get_polynomial,
)
from unstuck.grading.parsing.terms import JUMP_KINDS, UNKNOWN, Term, make_block

_RESULT = "result"


def build_output_value(program: Term, graph: ValueGraph) -> Value:
    """Return the `OUTPUT` node of `program`. Raises `TooComplexError` or `RecursionError`."""
    return _ValueFlow(program, graph).compute_output(program)


class _ValueFlow(ExpressionEvaluator):
    def __init__(self, program: Term, graph: ValueGraph) -> None:
        super().__init__(graph)
        functions = [term for term in program.walk() if term.kind == "function"]
        self._functions = {term.text: term for term in functions}
        if len(self._functions) < len(functions):
            raise TooComplexError("Overloaded functions are not resolved.")
        self._jumps: dict[str, list[PathState]] = {kind: [] for kind in JUMP_KINDS}

    def compute_output(self, program: Term) -> Value:
        self._evaluate_term(program)
        invoked = {term.text for term in program.walk() if term.kind == "invoke"}
        uncalled = [name for name in self._functions if name not in invoked]
        if "main" in uncalled:
            status = self._inline_call("main", ())
            self._state.output += (status,) * (status is not self._graph.false)
        for name in uncalled:  # Constructors, operators, and what the teacher's tests call.
            if name != "main":
                result = self._inline_call(name, ())
                parameters = self._functions[name].children[0].get_variables()
                self._state.output += (result, *map(self._state.variables.__getitem__, parameters))
        state = merge_states([*self._jumps["exit"], self._state])
        endless = [self._graph.make(ENDLESS)] * (not state.is_reachable)
        return self._graph.make(OUTPUT, *state.output, *endless)

    def _on_return(self, term: Term) -> Value:
        results = [*map(self._evaluate_term, term.children)]
        self._state.variables[_RESULT] = results[0] if results else self._graph.false
        self._jumps[term.kind].append(self._state)
        self._state = self._state.fork(self._graph.false)
        return self._graph.make(term.kind, detail=term.text)

    _on_break = _on_continue = _on_exit = _on_return

    def _evaluate_condition(self, term: Term) -> Value:
        return self._graph.to_condition(self._evaluate_term(term))

    def _on_block(self, term: Term) -> Value:
        value = self._graph.true
        for statement in term.children:
            value = self._evaluate_term(statement)
            if has_unknown_effect(statement):
                self._state.output += (value,)
        return value

    def _on_if(self, term: Term) -> Value:
        if len(term.children) != 3:
            return self._make_generic(term)
        condition = self._evaluate_condition(term.children[0])
        before, states, results = self._state, [], []
        for branch, guard in zip(
            term.children[1:], (condition, self._graph.negate(condition)), strict=True
        ):
            self._state = before.fork(guard)
            results.append(self._evaluate_term(branch))
            states.append(self._state)
        self._state = merge_states(states)
        return self._graph.select(condition, *results)

    _on_choice = _on_if

    def _on_switch(self, term: Term) -> None:
        graph, outer_jumps = self._graph, self._jumps
        self._jumps = outer_jumps | {"break": []}
        guards = {
            index: self._evaluate_condition(case.children[0])
            for index, case in enumerate(term.children)
            if case.children[0] != UNKNOWN
        }
        before, default = self._state, graph.negate(graph.disjoin(guards.values()))
        self._state = before.fork(graph.false)
        for index, case in enumerate(term.children):
            entry = before.fork(guards.get(index, default))
            self._state = merge_states([entry, self._state])
            self._evaluate_term(case.children[1])
        skipped = [before.fork(default)] * (len(guards) == len(term.children))
        self._state = merge_states([*self._jumps["break"], self._state, *skipped])
        self._state.conditions = self._restore_conditions(before, term)
        self._jumps = outer_jumps

    def _restore_conditions(self, before: PathState, statement: Term) -> tuple[Value, ...]:
        """Return the path condition after a loop or switch that was entered in `before`."""
        may_jump = any(term.kind in ("return", "exit") for term in statement.walk())
        keep = may_jump or not self._state.is_reachable
        return self._state.conditions if keep else before.conditions

    def _on_loop(self, term: Term) -> None:
        graph, before, outer_jumps = self._graph, self._state, self._jumps
        condition, body, update = term.children
        self._jumps = outer_jumps | {"break": [], "continue": []}
        self._loop_depth += 1
        loop, counter = graph.make_unique("loop"), graph.make_unique(COUNTER, self._loop_depth)
        self._state = before.fork(graph.true)
        self._state.output += (loop,)
        self._state.input_position = first_position = (before.input_position[0] + 1, 0)
        written = Counter(find_written_variables(term, self._functions))
        recurrences = self._abstract_variables(term, written, counter)
        if term.text != "do":
            self._apply_loop_condition(condition, counter)
        self._evaluate_term(body)
        self._state = merge_states([*self._jumps["continue"], self._state])
        self._evaluate_term(update)
        if term.text == "do":
            self._apply_loop_condition(condition, counter)
        end, exits = self._state, self._jumps["break"]
        for name, value in recurrences.items():
            _close_recurrence(value, end.variables[name])
        loop.operands = (
            graph.conjoin(end.conditions[len(before.conditions) :]),
            graph.make(OUTPUT, *end.output[len(before.output) + 1 :]),
        )
        self._state = merge_states([*exits, end.fork(graph.false)])
        self._state.input_position = before.input_position
        if end.input_position != first_position:
            loop.operands += (graph.make("position", detail=str(end.input_position)),)
            self._state.input_position = (end.input_position[0] + 1, 0)
        for name in written.keys() & self._state.variables.keys():
            self._state.variables[name] = graph.make(
                "final", self._state.variables[name], loop.operands[0]
            )
        self._state.conditions = self._restore_conditions(before, term)
        self._jumps = outer_jumps
        self._loop_depth -= 1

    def _abstract_variables(
        self, loop: Term, written: Counter[str], counter: Value
    ) -> dict[str, Value]:
        """Give each written variable its value in any iteration; return the recurrences."""
        graph, variables, recurrences = self._graph, self._state.variables, {}
        condition, body, update = loop.children
        statements = [*condition.walk(), *update.children]
        if not any(term.kind == "continue" for term in body.walk()):
            statements += body.children
        steps = {
            assignment.children[0].text: get_increment(*assignment.children)
            for statement in statements
            for assignment in (statement.children if statement.kind == "postfix" else [statement])
            if assignment.kind == "assign" and assignment.children[0].kind == "variable"
        }
        for name in written:
            if name not in variables:
                continue
            if written[name] == 1 and steps.get(name):
                variables[name] = graph.add(variables[name], counter, steps[name])
            else:
                is_real = variables[name].is_real or self._types.get(name) in REAL_TYPES
                recurrences[name] = graph.make_unique("recurrence", "", is_real)
                recurrences[name].operands, variables[name] = (variables[name],), recurrences[name]
        return recurrences

    def _apply_loop_condition(self, term: Term, counter: Value) -> None:
        graph, condition = self._graph, self._evaluate_condition(term)
        negated = graph.negate(condition)
        if negated.operation == "zero" and get_polynomial(negated.operands[0]).get((counter,)) == 1:
            condition = graph.compare("<", negated.operands[0], graph.false)  # `i != n` is `i < n`.
        self._jumps["break"].append(self._state.fork(graph.negate(condition)))
        self._state = self._state.fork(condition)

    def _on_function(self, term: Term) -> None:
        """A definition has no effect; each call is inlined."""

    def _on_invoke(self, term: Term) -> Value:
        if term.text in self._call_stack or term.text not in self._functions:
            result = self._make_generic(term._replace(text=""))
            self._state.output += (result,)  # The recursive call may print.
            return result
        return self._inline_call(term.text, term.children)

    def _inline_call(self, name: str, arguments: Sequence[Term]) -> Value:
        parameters, body = self._functions[name].children
        names, values = parameters.get_variables(), [*map(self._evaluate_term, arguments)]
        values += [self._read_input("") for _ in names[len(values) :] if name != "main"]
        self._state.variables.update(zip(names, values, strict=False))
        conditions, exit_count = self._state.conditions, len(self._jumps["exit"])
        outer_jumps, self._jumps = self._jumps, self._jumps | {"return": []}
        self._call_stack.append(name)
        self._evaluate_term(make_block(body, Term("return")))
        self._call_stack.pop()
        self._state = merge_states(self._jumps["return"])
        if self._state.is_reachable and exit_count == len(self._jumps["exit"]):
            self._state.conditions = conditions
        self._jumps = outer_jumps
        for parameter, local, argument in zip(parameters.children, names, arguments, strict=False):
            if parameter.kind == "reference" or local in self._mutated:
                self._assign_value(argument, self._state.variables[local])
                self._mutated.update(get_base_variables(argument))
        return self._state.variables[_RESULT]

    def _on_prompted(self, term: Term) -> Value:
        return self._on_block(term)


def _close_recurrence(value: Value, following: Value) -> None:
    """A variable that is read before a loop and at the end of its body is just the input."""
    (initial,) = value.operands
    if initial.operation == following.operation == INPUT and initial.detail == following.detail:
        value.operation, value.detail = INPUT, following.detail
        value.operands = following.operands
    else:
        value.operands = initial, following
