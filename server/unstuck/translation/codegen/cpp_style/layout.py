"""Lays out the chosen lines as a C++ program: braces, indentation and `main`."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from unstuck.languages.cpp.library import STD_NAME_HEADERS, get_header_index
from unstuck.translation.codegen.cpp_style.declarations import DeclaredProgram, format_declaration
from unstuck.translation.codegen.output_lines import (
    BLANK_LINE,
    OutputLine,
    mark_untranslated,
    wrap_in_main,
)
from unstuck.translation.parsing.cpp_statements import Statement, parse_statement
from unstuck.translation.parsing.outline import Step, walk_steps

_FILE_SCOPE_LINE = re.compile(r"#|(?:using|typedef|struct|class|enum|template)\b")


class Layout:
    def __init__(self, steps: Sequence[Step], declared: DeclaredProgram) -> None:
        self._steps = steps
        self._code, self._inserted_declarations = declared.code, declared.inserted_declarations
        # If the file closes some blocks with `}`, an unclosed one-step block gets no braces.
        all_steps = list(walk_steps(steps))
        self._unclosed_steps = {step for step in all_steps if not step.is_closed}
        if len(self._unclosed_steps) == len(all_steps):
            self._unclosed_steps.clear()
        for step, following in pairwise(child for parent in all_steps for child in parent.children):
            if following.is_closed and self._code.get(following, "").startswith("else"):
                self._unclosed_steps.discard(step)

    def render_program(self) -> list[OutputLine]:
        lines = {
            step: parse_statement(self._code[step]) for step in self._steps if step in self._code
        }
        functions = {
            step: parsed
            for step, parsed in lines.items()
            if parsed and parsed.is_function and parsed.declared
        }
        called: set[str] = set()
        prototypes = []
        for step, line in functions.items():
            if line.declared[0].text in called and line.opens_block:
                prototypes.append(OutputLine(f"{line.text};"))
            called |= self._get_used_names([step])
        if any(line.declared[0].text == "main" for line in functions.values()):
            return [*prototypes, BLANK_LINE, *self.render_block(self._steps)]
        file_scope = [
            step for step in self._steps if step in functions or self._is_shared(step, called)
        ]
        main = self.render_block([step for step in self._steps if step not in file_scope])
        shared = [
            line
            for line in main
            if line.source_line is None and self._declares_shared_name(line.code, called)
        ]
        main = wrap_in_main([line for line in main if line not in shared])
        return [*prototypes, BLANK_LINE, *shared, *self.render_block(file_scope), *main]

    def get_library_names(self) -> set[str]:
        lines = [line for code in self._code.values() if (line := parse_statement(code))]
        local = {name.text for line in lines for name in line.declared + line.inner}
        undeclared_names = [
            name for names in self._inserted_declarations.values() for name in names
        ]
        used = self._get_used_names(self._steps) | (
            {name.type for name in undeclared_names} & STD_NAME_HEADERS.keys()
        )
        called = {name for line in lines for name in re.findall(r"(?<![\w.])(\w+)\(", line.text)}
        functions = {name.text for line in lines for name in line.declared if name.is_function}
        variables = (local | {name.text for name in undeclared_names}) - called
        return (used - variables - functions) & get_header_index().keys()

    def render_block(self, steps: Sequence[Step]) -> list[OutputLine]:
        output_lines: list[OutputLine] = []
        is_untranslated = False
        for step in steps:
            output_lines += [
                OutputLine(format_declaration(name))
                for name in self._inserted_declarations.get(step, ())
            ]
            line = parse_statement(self._code[step]) if step in self._code else None
            is_untranslated = bool(step.text and not line) or (
                is_untranslated and bool(line and line.continues_block)
            )
            local = list(self._render_step(step, line))
            if is_untranslated:
                output_lines += map(_comment_out, local)
            elif line and line.continues_block and output_lines and output_lines[-1].text == "}":
                output_lines[-1:] = [local[0].add_indent("} "), *local[1:]]
            else:
                blank_lines = [BLANK_LINE] if line and line.is_function else []
                output_lines += [*blank_lines, *local, *blank_lines]
        return output_lines

    def _render_step(self, step: Step, line: Statement | None) -> Iterator[OutputLine]:
        body = [output_line.add_indent() for output_line in self.render_block(step.children)]
        if not step.text:
            yield OutputLine("" if step.comment else "//", step.line, step.comment)
        elif line is None:
            yield mark_untranslated(
                f"{step.text}  // {step.comment}" if step.comment else step.text, step.line
            )
        elif not line.opens_block or self._needs_no_braces(step, line, body):
            yield OutputLine(line.text, step.line, step.comment)
        else:
            yield OutputLine(f"{line.text} {{", step.line, step.comment)
            body.append(OutputLine("};" if line.kind.endswith("_specifier") else "}"))
        yield from body

    def _needs_no_braces(self, step: Step, line: Statement, body: Sequence[OutputLine]) -> bool:
        if step not in self._unclosed_steps or line.is_function or len(body) != 1:
            return False
        body_statement = parse_statement(body[0].text.strip())
        is_simple = body_statement and body_statement.kind.endswith(
            ("expression_statement", "return_statement")
        )
        return bool(is_simple or body[0].text.strip() in ("break;", "continue;"))

    def _get_used_names(self, steps: Sequence[Step]) -> set[str]:
        """Return the names and types that `steps` use."""
        lines = [
            parsed
            for step in walk_steps(steps)
            if step in self._code and (parsed := parse_statement(self._code[step]))
        ]
        return {name for line in lines for name in line.used | line.types}

    def _is_shared(self, step: Step, called: set[str]) -> bool:
        code = self._code.get(step, "")
        is_constant = bool(re.match(r"const \w+ \w+ = [\d.]+;$", code))
        is_independent = is_constant or not self._get_used_names([step]) - get_header_index().keys()
        return bool(_FILE_SCOPE_LINE.match(code)) or (
            is_independent and self._declares_shared_name(code, called)
        )

    def _declares_shared_name(self, code: str, called: set[str]) -> bool:
        """Whether `code` declares a name that a function uses without declaring it."""
        line = parse_statement(code)
        names = {name.text for name in line.declared} & called if line else set()
        for function in (step for step in self._steps if names and step.children):
            lines = [
                parsed
                for step in walk_steps([function])
                if (parsed := parse_statement(self._code.get(step, "")))
            ]
            local = {name.text for parsed in lines for name in parsed.declared + parsed.inner}
            if (
                lines
                and lines[0].is_function
                and (names - local) & self._get_used_names([function])
            ):
                return True
        return False


def _comment_out(line: OutputLine) -> OutputLine:
    return OutputLine("", line.source_line, line.text) if line.code.strip() else line
