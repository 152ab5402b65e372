"""Generates the C++ for the statements of one function or of the top level."""

from collections.abc import Iterator, Mapping, Sequence

from unstuck.translation.codegen.expression_generator import ExpressionGenerator
from unstuck.translation.codegen.fragments import (
    UntranslatableError,
)
from unstuck.translation.codegen.io_generator import IoGenerator
from unstuck.translation.codegen.loop_generator import LoopGenerator
from unstuck.translation.codegen.name_resolution import Scope
from unstuck.translation.codegen.output_lines import OutputLine, mark_untranslated
from unstuck.translation.codegen.type_checker import TypeChecker
from unstuck.translation.issues import Issue
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.cpp_statements import rename_identifiers
from unstuck.translation.parsing.cpp_types import format_type
from unstuck.translation.parsing.lexer import SourceLine
from unstuck.translation.parsing.syntax_tree import Binary, Expression, Name, Statement, Variable

_INITIAL_VALUES = {"int": " = 0", "real": " = 0", "bool": " = false", "char": " = ' '"}
_COMPOUND_OPERATORS = ("+", "-", "*", "/")


def _find_variables(node: Statement | Expression) -> list[Variable]:
    return [child.variable for child in tree.walk_expressions(node) if isinstance(child, Name)]


class StatementGenerator:
    def __init__(
        self,
        checker: TypeChecker,
        expressions: ExpressionGenerator,
        sources: Mapping[int, SourceLine],
        failed_lines: set[int],
    ) -> None:
        """Lines that turn out to have no C++ are added to `failed_lines`."""
        self._checker, self._expressions, self._infer = checker, expressions, checker.infer
        self._sources, self._failed_lines = sources, failed_lines
        self.io = IoGenerator(checker, expressions)
        self._loops = LoopGenerator(checker, expressions)
        self._scope = Scope([])
        self._undeclared: list[Variable] = []
        self._jump_targets: set[str] = set()
        self._step_numbers: set[str] = set()

    def format_declaration(self, variable: Variable, value: Expression | None = None) -> str:
        initializer = _INITIAL_VALUES.get(variable.type.kind, "")
        if value:
            initializer = f" = {self._expressions.convert(value, variable.type).text}"
        name = self._expressions.format_name(variable)
        return f"{format_type(variable.type)} {name}{initializer};"

    def generate_scope(self, scope: Scope) -> Iterator[OutputLine]:
        """Declare each local variable at or before the outermost statement that first uses it."""
        self._scope = scope
        statements = [
            statement
            for statement in scope.statements
            if not isinstance(statement, tree.Definition) or statement.line in self._failed_lines
        ]
        nested = list(tree.walk_statements(statements))
        self._step_numbers = {statement.step_number for statement in nested}
        self._jump_targets = {
            statement.target_step for statement in nested if isinstance(statement, tree.Jump)
        } - {""}
        local = [
            variable
            for variable in scope.variables.values()
            if not (variable.is_global or variable.is_parameter or variable.is_external)
        ]
        declarations = {
            statement.target.variable: statement.line
            for statement in nested
            if isinstance(statement, tree.Declare)
        }
        for group in _group_branches(statements):
            used = {
                variable
                for node in tree.walk_statements(group)
                for variable in _find_variables(node)
            }
            # A jump may not cross an initialization.
            self._undeclared = [
                variable for variable in local if variable in used or self._jump_targets
            ]
            local = [variable for variable in local if variable not in self._undeclared]
            lines = list(self._generate_block(group, not self._jump_targets))
            for variable in self._undeclared:
                yield OutputLine(self.format_declaration(variable), declarations.get(variable))
            yield from lines

    def generate_fields(self, record: tree.Record) -> Iterator[OutputLine]:
        fields = self._checker.bindings.records[record.name]
        for statement in record.body:
            if isinstance(statement, tree.Declare):
                field = fields[statement.target.identifier.lower()]
                code = self.format_declaration(field, statement.value)
                yield OutputLine(code, statement.line, statement.comment)
            else:
                if self._sources[statement.line].text and statement.line not in self._failed_lines:
                    self._expressions.issues.append(
                        Issue(statement.line, "step-unclear", {}, "error")
                    )
                    self._failed_lines.add(statement.line)
                yield from self._comment_out([statement])

    def _generate_block(
        self, statements: Sequence[Statement], can_declare: bool = False
    ) -> Iterator[OutputLine]:
        for group in _group_branches(statements):
            lines: list[OutputLine] = []
            for index, statement in enumerate(group):
                generated = self._try_statement(statement, can_declare)
                if statement.step_number in self._jump_targets and not index:
                    yield OutputLine(f"{_format_label(statement.step_number)}:;")
                if generated is None:
                    lines += self._comment_out(group[index:])
                    break
                if index:
                    lines.pop()
                    generated[0] = generated[0].add_indent("} ")
                lines += generated
            yield from lines

    def _try_statement(self, statement: Statement, can_declare: bool) -> list[OutputLine] | None:
        condition_line = getattr(statement, "condition_line", statement.line)
        if self._failed_lines & {statement.line, condition_line}:
            return None
        self._expressions.line = statement.line
        try:
            lines = list(self._generate_statement(statement, can_declare))
        except UntranslatableError as error:
            line = self._expressions.line
            self._expressions.issues.append(Issue(line, error.key, error.slots, "error"))
            self._failed_lines.add(line)
            return None
        if statement.comment:
            first = lines[0] if lines else OutputLine("", statement.line)
            lines[:1] = [first._replace(comment=statement.comment)]
        return lines

    def _comment_out(self, statements: Sequence[Statement]) -> Iterator[OutputLine]:
        """A block must not run without its header, so it is commented out too."""
        nested = list(tree.walk_statements(statements))
        numbers = {statement.line for statement in nested}
        numbers |= {
            statement.condition_line
            for statement in nested
            if isinstance(statement, tree.DoWhile) and statement.condition
        }
        for number in sorted(numbers):
            text = self._sources[number].text or self._sources[number].comment
            is_failed = number in self._failed_lines
            yield mark_untranslated(text, number) if is_failed else OutputLine("", number, text)

    def _generate_statement(self, statement: Statement, can_declare: bool) -> Iterator[OutputLine]:
        if not isinstance(statement, tree.Block):
            for text in self._generate_simple(statement, can_declare):
                yield OutputLine(text, statement.line)
            return
        header, *prologue = self._generate_header(statement)
        footer = OutputLine("}")
        if isinstance(statement, tree.DoWhile):
            self._expressions.line = statement.condition_line or statement.line
            condition = statement.condition or tree.Constant("true", tree.BOOL)
            code = self._expressions.generate_condition(condition).text
            footer = OutputLine(f"}} while ({code});", self._expressions.line)
        elif isinstance(statement, tree.Verbatim) and statement.code.startswith(
            ("struct", "class")
        ):
            footer = OutputLine("};")
        yield OutputLine(f"{header} {{", statement.line)
        yield from (OutputLine(text).add_indent() for text in prologue)
        yield from (line.add_indent() for line in self._generate_block(statement.body))
        yield footer

    def _generate_header(self, statement: tree.Block) -> list[str]:
        """Return the header, and any lines that must start the body."""
        expressions = self._expressions
        match statement:
            case tree.Branch(None):
                return ["else"]
            case tree.Branch(Expression() as condition, is_continuation):
                code = expressions.generate_condition(condition).text
                return [f"else if ({code})" if is_continuation else f"if ({code})"]
            case tree.While(condition):
                return [f"while ({expressions.generate_condition(condition).text})"]
            case tree.DoWhile():
                return ["do"]
            case tree.For():
                return [self._loops.generate_for(statement, self._scope)]
            case tree.ForEach():
                return self._loops.generate_for_each(statement, self._scope)
            case tree.VerbatimBlock():
                return [self._format_verbatim(statement)]
        raise UntranslatableError("step-unclear")

    def _generate_simple(self, statement: Statement, can_declare: bool) -> Iterator[str]:
        expressions, function = self._expressions, self._scope.function
        match statement:
            case tree.Declare(target, _, value):
                self._check_declaration(statement)
                if value and not is_file_constant(statement):
                    yield self._generate_assignment(target, value, can_declare)
            case tree.Assign(target, value, "+") if self._checker.is_append(statement):
                call = tree.Call("append", [target, value], "phrase")
                yield f"{expressions.generate(call).text};"
            case tree.Assign(target, value, operator):
                if (variable := self._checker.get_variable(target)).is_constant:
                    raise UntranslatableError("step-changes-constant", name=variable.name)
                yield (
                    self._generate_update(statement)
                    if operator
                    else self._generate_assignment(target, value, can_declare)
                )
            case tree.Input():
                yield from self.io.generate_input(statement)
            case tree.Output():
                if not self._checker.dialect.is_published and any(
                    map(_is_bare_comparison, statement.items)
                ):
                    expressions.warn("step-prints-condition")
                yield self.io.generate_output(statement)
            case tree.Evaluate(call):
                is_builtin = isinstance(call, tree.Call) and not self._checker.find_function(call)
                if (
                    is_builtin
                    and self._infer(call) != tree.VOID
                    and not self._checker.has_side_effect(call)
                ):
                    expressions.warn("step-unused-result")
                yield f"{expressions.generate(call).text};"
            case tree.Return(Expression() as value) if function:
                code = expressions.convert_stored(value, function.result.type, function.result).text
                yield f"return {code};"
            case tree.Return(None) if function:
                yield (
                    "return;" if function.result.type in (tree.VOID, tree.UNKNOWN) else "return {};"
                )
            case tree.Return(value):
                if value and tree.get_integer(value) != 0:
                    expressions.warn("step-return-printed")
                    yield self.io.generate_output(tree.Output([value]))
                yield "return 0;"
            case tree.Jump("goto", step_number):
                if step_number not in self._step_numbers:
                    raise UntranslatableError("step-unknown-step", number=step_number)
                yield f"goto {_format_label(step_number)};"
            case tree.Jump("stop"):
                yield "exit(0);" if function else "return 0;"
            case tree.Jump(keyword):
                yield f"{keyword};"
            case tree.Verbatim():
                yield self._format_verbatim(statement)
            case _ if type(statement) is not Statement:
                raise UntranslatableError("step-unclear")

    def _format_verbatim(self, statement: tree.Verbatim) -> str:
        names = {
            name.identifier: self._expressions.generate(name).text for name in statement.used_names
        }
        return rename_identifiers(statement.code, names)

    def _check_declaration(self, declaration: tree.Declare) -> None:
        declared, variable = declaration.type, declaration.target.variable
        if declared != tree.UNKNOWN and not declared.is_container and declared != variable.type:
            self._expressions.warn("step-mixed-types", name=variable.name)
        declared = declared.innermost
        if declared.kind == "record" and declared.name not in self._checker.bindings.records:
            raise UntranslatableError("step-unknown-type", name=declared.name)

    def _generate_assignment(self, target: Expression, value: Expression, can_declare: bool) -> str:
        expressions, variable = self._expressions, self._checker.get_variable(target)
        target_type, name = self._infer(target), expressions.generate(target).text
        if isinstance(target, tree.TupleLiteral):
            name = f"tie({', '.join(expressions.generate(item).text for item in target.items)})"
        is_alias = (
            isinstance(value, Name)
            and target_type.is_container
            and not self._checker.dialect.copies_arrays
        )
        if is_alias and (variable.is_mutated or self._checker.get_variable(value).is_mutated):
            expressions.warn("step-copies-array", name=variable.name)
        code = expressions.convert_stored(value, target_type, variable).text
        type_name = format_type(target_type)
        if isinstance(value, tree.ListLiteral | tree.NewArray) and code.startswith(
            f"{type_name}{{"
        ):
            code = code.removeprefix(type_name)
        is_first = can_declare and isinstance(target, Name) and variable in self._undeclared
        if not is_first or variable in _find_variables(value):
            return f"{name} = {code};"
        self._undeclared.remove(variable)
        if isinstance(value, tree.NewArray) and code.startswith(f"{type_name}("):
            return f"{type_name} {name}{code.removeprefix(type_name)};"
        return f"{'const ' * variable.is_constant}{type_name} {name} = {code};"

    def _generate_update(self, statement: tree.Assign) -> str:
        target, value, operator = statement.target, statement.value, statement.operator
        result = Binary(operator, target, value)
        target_type, name = self._infer(target), self._expressions.generate(target).text
        is_exact = target_type in (tree.REAL, self._infer(result)) and self._infer(value).is_number
        if operator not in _COMPOUND_OPERATORS or not is_exact or not target_type.is_number:
            return self._generate_assignment(target, result, False)
        if operator in "+-" and tree.get_integer(value) == 1:
            return f"{name}{2 * operator};"
        return f"{name} {operator}= {self._expressions.generate(value).text};"


def is_file_constant(declaration: tree.Declare) -> bool:
    """Whether `declaration` is generated at file scope, together with its value."""
    variable, value = declaration.target.variable, declaration.value
    is_literal = isinstance(value, tree.Constant) or tree.get_integer(value) is not None
    return variable.is_global and variable.is_constant and is_literal


def _is_bare_comparison(item: Expression) -> bool:
    """Whether an output item such as `n is even` may be a message without its quotation marks."""
    is_comparison = isinstance(item, Binary) and item.operator in tree.NEGATED_COMPARISONS
    return is_comparison and not item.is_parenthesized


def _format_label(step_number: str) -> str:
    return f"step_{step_number.replace('.', '_')}"


def _group_branches(statements: Sequence[Statement]) -> list[list[Statement]]:
    """Group each `if` with its `else` branches."""
    groups: list[list[Statement]] = []
    for statement in statements:
        if isinstance(statement, tree.Branch) and statement.is_continuation and groups:
            groups[-1].append(statement)
        else:
            groups.append([statement])
    return groups
