"""Binds each name to a variable, and decides which variables are local and which global."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field

from unstuck.languages.cpp.library import get_header_index
from unstuck.text.edits import Edit
from unstuck.translation.codegen.builtins import normalize_name
from unstuck.translation.issues import Issue, IssueFix
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.lexer import find_tokens, tokenize
from unstuck.translation.parsing.program_parser import Program
from unstuck.translation.parsing.syntax_tree import Statement, Variable
from unstuck.translation.parsing.words import find_similar_name

_PREDEFINED = {
    "pi": ("M_PI", tree.REAL),
    "inf": ("INFINITY", tree.REAL),
    "tab": ("'\\t'", tree.CHAR),
    "newline": ("'\\n'", tree.CHAR),
    "endl": ("'\\n'", tree.CHAR),
    "intmax": ("INT_MAX", tree.INT),
    "intmin": ("INT_MIN", tree.INT),
} | {
    word: (str(value), tree.INT)
    for value, word in enumerate("zero one two three four five six seven eight nine ten".split())
}


@dataclass
class Scope:
    """The top-level statements, or one function."""

    statements: list[Statement]
    function: tree.Function | None = None
    variables: dict[str, Variable] = field(default_factory=dict)
    declared_names: set[str] = field(default_factory=set)
    """The names that have a declaration statement."""
    loop_variables: set[Variable] = field(default_factory=set)
    """Variables that exist only within the loop that assigns them."""


@dataclass
class Bindings:
    scopes: list[Scope]
    """The first is the top level."""
    functions: dict[str, tree.Function]
    """By normalized name."""
    records: dict[str, dict[str, Variable]]
    """Each record type's fields, by lowercase name."""
    external: Mapping[str, Variable]
    issues: list[Issue] = field(default_factory=list)
    unknown_names: dict[int, str] = field(default_factory=dict)
    """For each line with an undefined name, the first such name."""


def resolve_names(program: Program, external: Mapping[str, Variable]) -> Bindings:
    """`external` has the variables and functions of the surrounding C++ code."""
    return _Resolver(program, external).bindings


def iter_parsed(statements: Sequence[Statement], skipped_lines: Set[int]) -> Iterator[Statement]:
    """Yield the statements of one scope, except those on or nested in `skipped_lines`."""
    for statement in statements:
        is_definition = isinstance(statement, tree.Definition)
        if statement.line not in skipped_lines and not is_definition:
            yield statement
            yield from iter_parsed(statement.body, skipped_lines)


def _find_escaping_names(statements: Sequence[Statement], active: Set[str]) -> Iterator[str]:
    """Yield the lowercase names that occur outside a loop that assigns them."""
    for statement in statements:
        if not isinstance(statement, tree.Function):
            inner = active | {tree.get_counter_name(statement).lower()}
            yield from {name.identifier.lower() for name in tree.get_read_names(statement)} - active
            yield from {name.identifier.lower() for name in tree.get_names(statement)} - inner
            yield from _find_escaping_names(statement.body, inner)


class _Resolver:
    def __init__(self, program: Program, external: Mapping[str, Variable]) -> None:
        self._program, self._skipped = program, program.unparsed_lines
        self._main = Scope(program.statements, variables=dict(external))
        self.bindings = Bindings([self._main], {}, {}, external)
        self._unparsed_words = {
            word for line in self._skipped for word in tokenize(program.lines[line].text)
        }
        statements = list(tree.walk_statements(program.statements))
        self._record_names = {
            statement.name for statement in statements if isinstance(statement, tree.Record)
        }
        for statement in statements:
            if isinstance(statement, tree.Record):
                fields = (child for child in statement.body if isinstance(child, tree.Declare))
                self.bindings.records[statement.name] = {
                    field.target.identifier.lower(): self._create_declared(field)
                    for field in fields
                }
            elif isinstance(statement, tree.Function) and statement.name:
                self.bindings.functions[normalize_name(statement.name)] = statement
                parameters = {parameter.name: parameter for parameter in statement.parameters}
                self.bindings.scopes.append(Scope(statement.body, statement, parameters))
        for scope in self.bindings.scopes:
            self._define_variables(scope)
        for scope in self.bindings.scopes:
            self._bind_block(scope, scope.statements, {}, self._find_loop_names(scope))

    def _create_declared(self, declaration: tree.Declare) -> Variable:
        record_name = declaration.type.innermost.name
        is_known = not record_name or record_name in self._record_names
        variable_type = declaration.type if is_known else tree.UNKNOWN
        variable = Variable(declaration.target.identifier, variable_type)
        variable.is_constant = declaration.modifier == "constant"
        return variable

    def _find_loop_names(self, scope: Scope) -> set[str]:
        names = {
            tree.get_counter_name(statement)
            for statement in iter_parsed(scope.statements, self._skipped)
        }
        escaping = set(_find_escaping_names(scope.statements, set()))
        return {
            name for name in names if name.lower() not in escaping
        } - self.bindings.external.keys()

    def _define_variables(self, scope: Scope) -> None:
        statements = list(iter_parsed(scope.statements, self._skipped))
        loop_names = self._find_loop_names(scope)
        reads = [
            {name.identifier for name in tree.get_read_names(statement)} for statement in statements
        ]
        for index, statement in enumerate(statements):
            if isinstance(statement, tree.Verbatim):
                scope.variables |= {
                    variable.name: variable for variable in statement.declared_variables
                }
            elif isinstance(statement, tree.Declare):
                name = statement.target.identifier
                owner = self._main if statement.modifier == "global" else scope
                owner.variables.setdefault(name, self._create_declared(statement))
                owner.declared_names.add(name)
            read_names = tree.get_read_names(statement)
            roots = [tree.get_root_name(target) for target in tree.get_targets(statement)]
            if isinstance(statement, tree.Evaluate):
                roots = [name for name in tree.get_names(statement) if name not in read_names]
            for root in filter(None, roots):
                name = root.identifier
                is_read_first = any(name in names for names in reads[: index + 1])
                if name in loop_names or self._find_variable(scope.variables, name, is_read_first):
                    continue
                shared = scope.function and self._find_variable(self._main.variables, name, False)
                # A function that assigns a name and then reads it has its own variable.
                is_assigned = root in tree.get_targets(statement) and not is_read_first
                is_local = is_assigned and any(name in names for names in reads)
                is_declared = shared and shared.name in self._main.declared_names
                if not shared or tree.get_counter_name(statement) or (is_local and not is_declared):
                    scope.variables[name] = Variable(name)

    def _find_variable(
        self, variables: Mapping[str, Variable], name: str, is_read: bool
    ) -> Variable | None:
        """A read falls back to any letter case. A write does so if the dialect ignores case."""
        dialect = self._program.dialect
        ignores_case = dialect.ignores_case and (len(name) > 1 or dialect.is_published)
        if name in variables or not (is_read or ignores_case):
            return variables.get(name)
        key = normalize_name(name)
        return next(
            (variable for text, variable in variables.items() if normalize_name(text) == key), None
        )

    def _bind_block(
        self,
        scope: Scope,
        statements: Sequence[Statement],
        counters: Mapping[str, Variable],
        loop_names: Set[str],
    ) -> None:
        for statement in statements:
            is_definition = isinstance(statement, tree.Definition)
            if statement.line in self._skipped or is_definition:
                continue
            inner = dict(counters)
            if (loop_name := tree.get_counter_name(statement)) and loop_name in loop_names:
                inner[loop_name] = Variable(loop_name)
                scope.loop_variables.add(inner[loop_name])
            read_names = tree.get_read_names(statement)
            for name in tree.get_names(statement):
                is_read = any(name is read_name for read_name in read_names)
                visible = {**scope.variables, **(counters if is_read else inner)}
                name.variable = self._bind_name(name.identifier, visible, statement, scope)
                name.variable.is_read |= is_read
            self._bind_block(scope, statement.body, inner, loop_names)

    def _bind_name(
        self, name: str, local: Mapping[str, Variable], statement: Statement, scope: Scope
    ) -> Variable:
        visible = {**self._main.variables, **local}
        variable = self._find_variable(visible, name, True) or self._guess_variable(
            name, visible, statement, scope
        )
        if scope.function and variable in self._main.variables.values():
            variable.is_global = True
        return variable

    def _guess_variable(
        self, name: str, visible: Mapping[str, Variable], statement: Statement, scope: Scope
    ) -> Variable:
        line = getattr(statement, "condition_line", statement.line)
        if predefined := _PREDEFINED.get(normalize_name(name)):
            return Variable(*predefined, is_external=True)
        if isinstance(statement, tree.Verbatim) and (name in get_header_index() or name == "std"):
            return Variable(name, is_external=True)
        if name in self._unparsed_words:  # The step that was not understood may assign it.
            return scope.variables.setdefault(name, Variable(name))
        source = self._program.lines[line]
        longer = [
            candidate for candidate in visible if name.lower() in candidate.lower().split("_")
        ]
        if similar := find_similar_name(name, visible) or (len(longer) == 1 and longer[0]):
            spans = [token.span() for token in find_tokens(source.text) if token[0] == name]
            edits = [
                Edit(source.start + start, source.start + end, similar) for start, end in spans
            ]
            slots = {"old": name, "new": similar}
            fix = IssueFix("step-fix-replace", slots, edits[0], False) if edits else None
            slots = {"written": name, "name": similar}
            self.bindings.issues.append(Issue(line, "step-respelled", slots, fix=fix))
            return visible[similar]
        self.bindings.unknown_names.setdefault(line, name)
        return Variable(name)
