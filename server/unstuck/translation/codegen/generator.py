"""Generates a C++ program from a typed syntax tree."""

from collections.abc import Iterable, Iterator, Set

from unstuck.languages.cpp.library import TRANSITIVE_NAMES, get_header_index
from unstuck.translation.codegen.builtins import get_helpers
from unstuck.translation.codegen.expression_generator import ExpressionGenerator
from unstuck.translation.codegen.flow_checks import check_data_flow
from unstuck.translation.codegen.name_resolution import Bindings, Scope
from unstuck.translation.codegen.output_lines import (
    BLANK_LINE,
    GeneratedCode,
    OutputLine,
    wrap_in_main,
)
from unstuck.translation.codegen.statement_generator import StatementGenerator, is_file_constant
from unstuck.translation.codegen.type_checker import TypeChecker
from unstuck.translation.issues import Issue
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.cpp_statements import find_identifiers, rename_identifiers
from unstuck.translation.parsing.cpp_types import USER_PREFIX, format_type
from unstuck.translation.parsing.program_parser import Program

_RESERVED_NAMES = set(
    """alignas alignof and asm auto bitand bitor bool break case catch char class compl concept
    const constexpr continue decltype default delete do double else enum explicit export extern
    false float for friend goto if inline int long mutable namespace new noexcept not nullptr
    operator or private protected public register requires return short signed sizeof static struct
    switch template this throw true try typedef typeid typename union unsigned using virtual void
    volatile while xor main std linux unix errno stdin stdout stderr""".split()
)
_OTHER_LIBRARY_NAMES = set(
    """size data begin end empty next prev distance advance equal plus minus divides modulus negate
    hash ref get byte dec oct internal ws ends flush partition sample clamp generate remove
    includes mismatch collate locale messages norm real invoke bind launch visit random select
    div""".split()
) | {name for names in TRANSITIVE_NAMES.values() for name in names.split()}
"""Names that a global variable or a function must avoid, besides those of the header index."""
_PRECISION_LINE = "cout << setprecision(12);"


def generate_code(
    program: Program, checker: TypeChecker, failed_lines: Set[int], is_fragment: bool
) -> tuple[GeneratedCode, list[Issue]]:
    """`failed_lines` become comments. A fragment goes into an existing C++ file."""
    generator = _ProgramGenerator(program, checker, failed_lines)
    lines = generator.generate_lines(is_fragment)
    identifiers = _find_identifiers(lines)
    helpers = [
        OutputLine("", None, line[3:]) if line.startswith("// ") else OutputLine(line)
        for name, definition in get_helpers().items()
        if name in identifiers
        for line in ["", *definition.split("\n")]
    ]
    variables = (
        variable for scope in checker.bindings.scopes for variable in scope.variables.values()
    )
    external_names = {variable.name for variable in variables if variable.is_external}
    spellings = _choose_spellings(identifiers - external_names, checker.bindings)
    lines = [line._replace(code=rename_identifiers(line.code, spellings)) for line in lines]
    library_names = (identifiers | _find_identifiers(helpers)) & get_header_index().keys()
    library_names -= _RESERVED_NAMES
    issues = [*generator.expressions.issues, *check_data_flow(checker, program.lines)]
    return GeneratedCode(helpers, lines, library_names - external_names), issues


def _find_identifiers(lines: Iterable[OutputLine]) -> set[str]:
    return {name for line in lines for name in find_identifiers(line.code)}


def _choose_spellings(identifiers: Set[str], bindings: Bindings) -> dict[str, str]:
    """Map each prefixed name to its spelling, with a `_` added if that would conflict in C++."""
    global_names = {
        variable.name for variable in bindings.scopes[0].variables.values() if variable.is_global
    }
    global_names |= {
        function.name for function in bindings.functions.values()
    } | bindings.records.keys()
    spellings = {}
    for identifier in identifiers:
        if USER_PREFIX in identifier:
            name = identifier.removeprefix(".").removeprefix(USER_PREFIX)
            is_library_name = name in get_header_index() or name in _OTHER_LIBRARY_NAMES
            is_visible = name in global_names or name.isupper()  # A macro ignores scopes.
            has_conflict = name in _RESERVED_NAMES | identifiers or (is_library_name and is_visible)
            spellings[identifier] = identifier.replace(USER_PREFIX, "", 1) + "_" * has_conflict
    return spellings


class _ProgramGenerator:
    def __init__(self, program: Program, checker: TypeChecker, failed_lines: Set[int]) -> None:
        self._program, self._checker = program, checker
        self.expressions = ExpressionGenerator(checker)
        self._statements = StatementGenerator(
            checker, self.expressions, program.lines, set(failed_lines)
        )

    def generate_lines(self, is_fragment: bool) -> list[OutputLine]:
        main, *function_scopes = self._checker.bindings.scopes
        body = list(self._statements.generate_scope(main))
        definitions = [*self._generate_records(), BLANK_LINE, *self._generate_globals(main)]
        definitions += self._generate_functions(function_scopes)
        if is_fragment:
            return definitions + body
        precision = [OutputLine(_PRECISION_LINE)] if self._statements.io.prints_real else []
        return definitions + wrap_in_main(precision + body)

    def _generate_records(self) -> Iterator[OutputLine]:
        for record in tree.walk_statements(self._program.statements):
            if isinstance(record, tree.Record):
                yield BLANK_LINE
                yield OutputLine(f"struct {USER_PREFIX}{record.name} {{", record.line)
                yield from (line.add_indent() for line in self._statements.generate_fields(record))
                yield OutputLine("};")

    def _generate_globals(self, main: Scope) -> Iterator[OutputLine]:
        declarations = {
            statement.target.variable: statement
            for statement in main.statements
            if isinstance(statement, tree.Declare)
        }
        for variable in main.variables.values():
            if variable.is_global and not variable.is_external:
                declaration = declarations.get(variable)
                value = declaration.value if declaration and is_file_constant(declaration) else None
                code = "const " * bool(value) + self._statements.format_declaration(variable, value)
                yield OutputLine(code, declaration.line if declaration else None)

    def _generate_functions(self, scopes: Iterable[Scope]) -> list[OutputLine]:
        prototypes = [BLANK_LINE]
        definitions: list[OutputLine] = []
        for scope in scopes:
            function = scope.function
            assert function
            result = tree.VOID if function.result.type == tree.UNKNOWN else function.result.type
            name = USER_PREFIX + function.name
            parameters = (
                self._format_parameter(parameter, function) for parameter in function.parameters
            )
            signature = f"{format_type(result)} {name}({', '.join(parameters)})"
            if name in _find_identifiers(definitions):
                prototypes.append(OutputLine(f"{signature};"))
            header = OutputLine(f"{signature} {{", function.line, function.comment)
            body = (line.add_indent() for line in self._statements.generate_scope(scope))
            definitions += BLANK_LINE, header, *body, OutputLine("}")
        return prototypes + definitions

    def _format_parameter(self, parameter: tree.Variable, function: tree.Function) -> str:
        type_name, name = format_type(parameter.type), self.expressions.format_name(parameter)
        if self._checker.is_passed_by_reference(parameter):
            return f"{type_name} &{name}"
        is_changed = parameter.is_mutated or any(
            self._checker.get_variable(target) is parameter
            for statement in tree.walk_statements(function.body)
            for target in tree.get_targets(statement)
        )
        is_shared = parameter.type.kind == "list" and not is_changed
        return f"const {type_name} &{name}" if is_shared else f"{type_name} {name}"
