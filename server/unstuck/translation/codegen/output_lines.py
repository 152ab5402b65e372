"""Lines of generated C++, and the layout of a whole program."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from unstuck.languages.cpp.library import STD_NAME_HEADERS, get_header_index

_UNTRANSLATED_MARKER = "NOT TRANSLATED:"
_INDENT = "    "
_USING = "using namespace std;"
_RETURN = "return 0;"


class OutputLine(NamedTuple):
    code: str
    source_line: int | None = None
    """The zero-based line of pseudocode that produced it."""
    comment: str = ""

    @property
    def text(self) -> str:
        if not self.comment:
            return self.code.rstrip()
        # A trailing backslash would extend the comment over the next line.
        comment = f"{self.comment} ." if self.comment.endswith("\\") else self.comment
        return f"{self.code}{'  ' if self.code.strip() else ''}// {comment}"

    def add_indent(self, indent: str = _INDENT) -> OutputLine:
        return self._replace(code=indent + self.code)


class GeneratedCode(NamedTuple):
    helpers: list[OutputLine]
    """Library functions of builtins.toml, which must be at file scope."""
    lines: list[OutputLine]
    library_names: set[str]
    """The standard library names that need a header."""


BLANK_LINE = OutputLine("")


def mark_untranslated(step_text: str, source_line: int) -> OutputLine:
    return OutputLine("", source_line, f"{_UNTRANSLATED_MARKER} {step_text}")


def join_lines(lines: Iterable[OutputLine]) -> str:
    return "".join(f"{line.text}\n" for line in lines)


def wrap_in_main(body: Sequence[OutputLine]) -> list[OutputLine]:
    ending = [] if body and body[-1].code.startswith("return") else [OutputLine(_RETURN)]
    indented = [line.add_indent() for line in [*body, *ending]]
    return [BLANK_LINE, OutputLine("int main() {"), *indented, OutputLine("}")]


def add_preamble(code: GeneratedCode) -> list[OutputLine]:
    """Put the `#include` lines first, add the missing ones, and collapse blank lines."""
    lines, library_names = [*code.helpers, BLANK_LINE, *code.lines], code.library_names
    includes = [line._replace(code=line.code.strip()) for line in lines if _is_include(line)]
    missing = {f"#include <{get_header_index()[name]}>" for name in library_names}
    missing -= {line.code for line in includes}
    preamble = [*includes, *map(OutputLine, sorted(missing))]
    if includes or library_names & STD_NAME_HEADERS.keys():
        preamble += BLANK_LINE, OutputLine(_USING)
    rest = (line for line in lines if not _is_include(line) and line.code.strip() != _USING)
    result: list[OutputLine] = []
    for line in [*preamble, BLANK_LINE, *rest]:
        if line.text or (result and result[-1].text):
            result.append(line)
    return result if not result or result[-1].text else result[:-1]


def _is_include(line: OutputLine) -> bool:
    return line.code.lstrip().startswith("#include")
