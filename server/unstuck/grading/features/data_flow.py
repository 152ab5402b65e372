"""Determines whether a program's output can depend on its input.

The analysis over-approximates dependencies: it ignores statement order and assumes that a call may
modify any argument. A result of "no dependency" is therefore reliable.
"""

from collections import defaultdict

from unstuck.grading.parsing.terms import JUMP_KINDS, Term

_INPUT, _OUTPUT = "input", "output"


def ignores_input(program: Term) -> bool:
    """Whether `program` prints, and its output is independent of its input."""
    has_output = any(term.kind == "print" for term in program.walk())
    return has_output and _OUTPUT not in _DependencyGraph(program).find_reachable(_INPUT)


class _DependencyGraph:
    def __init__(self, program: Term) -> None:
        self._successors: defaultdict[str, set[str]] = defaultdict(set)
        self._functions = {term.text: term for term in program.walk() if term.kind == "function"}
        self._invoked = {term.text for term in program.walk() if term.kind == "invoke"}
        self._visit_term(program, set(), "top", "top")

    def find_reachable(self, start: str) -> set[str]:
        reachable, pending = {start}, [start]
        while pending:
            new = self._successors[pending.pop()] - reachable
            reachable |= new
            pending += new
        return reachable

    def _add_edges(self, sources: set[str], *targets: str) -> None:
        for source in sources:
            self._successors[source].update(targets)

    def _visit_term(self, term: Term, guards: set[str], function: str, loop: str) -> set[str]:
        """Return the data dependencies of `term`; `guards` are its control dependencies."""
        if term.kind == "variable":
            return {term.text}
        if term.kind == "function":
            function = loop = f"function {term.text}"
            if term.text not in self._invoked:  # It is `main`, or the teacher's tests call it.
                self._add_edges({_INPUT}, *term.children[0].get_variables())
            self._visit_term(term.children[1], set(), function, loop)
            return set()
        if term.kind == "loop":
            guards, loop = guards | {loop}, f"loop {id(term)}"
        dependencies: set[str] = set()
        for index, child in enumerate(term.children):
            child_dependencies = self._visit_term(child, guards, function, loop)
            if index == 0 and term.kind in ("if", "choice", "loop", "case"):
                guards = guards | child_dependencies
            dependencies |= child_dependencies
        if term.kind in ("if", "loop", "switch"):
            return set()
        return self._add_side_effects(term, dependencies, guards | {function, loop}, function, loop)

    def _add_side_effects(
        self, term: Term, dependencies: set[str], guards: set[str], function: str, loop: str
    ) -> set[str]:
        changed = [name for child in term.children for name in get_base_variables(child)]
        if term.kind == "assign":
            target, value = term.children
            self._add_edges(dependencies | guards, *get_base_variables(target))
            if value.kind in ("variable", "index", "item") or value[:2] == ("operator", "&"):
                self._add_edges(
                    {*get_base_variables(target)}, *get_base_variables(value)
                )  # The target may now alias the value.
        elif term.kind == "read":
            self._add_edges(dependencies | guards | {_INPUT}, *changed)
            return dependencies | {_INPUT}
        elif term.kind == "print":
            self._add_edges(dependencies | guards, _OUTPUT)
        elif term.kind in JUMP_KINDS:
            jump_target = {"return": function, "exit": _OUTPUT}.get(term.kind, loop)
            self._add_edges(dependencies | guards, jump_target)
        elif term.kind == "call":
            self._add_edges(dependencies | guards, *changed)
        elif term.kind == "invoke" and term.text in self._functions:
            name, parameters = f"function {term.text}", self._functions[term.text].children[0]
            self._add_edges(dependencies | guards, name, *parameters.get_variables())
            self._add_edges({name, *parameters.get_variables()}, *changed)
            return dependencies | {name}
        return dependencies


def get_base_variables(target: Term) -> list[str]:
    """Return the variables that a write to `target` modifies: `a` for `a[i]`, both for `a, b`."""
    if target.kind == "variable":
        return [target.text]
    children = target.children[: 1 if target.kind == "index" else None]
    return [name for child in children for name in get_base_variables(child)]
