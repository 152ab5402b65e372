"""The example bank: built-in valid programs, and stored erroneous variants of their lines."""

import re
import textwrap
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from unstuck.diagnostics.diagnostic import CompilerDiagnostic
from unstuck.examples.changes import ChangeKind, CodeChange, get_token_shape
from unstuck.examples.example import Example
from unstuck.languages import BASE_LANGUAGES
from unstuck.languages.language import Language
from unstuck.languages.project import Project
from unstuck.syntax.language_syntax import LanguageSyntax
from unstuck.syntax.snapshot import Snapshot, get_vocabulary
from unstuck.syntax.tokens import Token

_BANKS_DIRECTORY = Path(__file__).with_name("banks")


def get_first_diagnostic(language: Language, text: str) -> CompilerDiagnostic | None:
    """Return the first error in `text`, or else the first warning."""
    diagnostics: Sequence[CompilerDiagnostic] = language.check_source(text, Project())
    if language.is_statically_typed:  # Its linter is cheap, and promotes clang's remarks.
        diagnostics, _ = language.lint_source(Snapshot(language, text), Project(), diagnostics)
    visible = (diagnostic for diagnostic in diagnostics if diagnostic.severity != "remark")
    return min(visible, key=lambda diagnostic: diagnostic.severity != "error", default=None)


def encode_token_shapes(language: LanguageSyntax, tokens: list[Token]) -> str:
    """Encode each token as one character for string distances, abstracting names and literals."""
    token_ids = get_vocabulary(language)
    return "".join(
        chr(token_ids.get(token.text) or len(token_ids) + len(get_token_shape(language, token)))
        for token in tokens
    )


@dataclass(frozen=True, eq=False)
class ErrorExample:
    """Whole lines of a valid program (`after`), and an erroneous variant of them (`before`)."""

    language: Language
    program: str
    """The name of the bank program; empty for an example from a course pack."""
    before: str
    after: str
    message: str
    """The template of the first diagnostic."""
    repair: str = ""
    """The repair class; empty for a synthesized example."""
    students: int = 0
    """In a course pack, the number of students who made this error."""

    @cached_property
    def change(self) -> CodeChange:
        return CodeChange(self.language, self.before, self.after)

    @cached_property
    def erroneous_lines(self) -> list[list[Token]]:
        return self.change.get_changed_lines() or [self.change.old]

    @cached_property
    def token_shapes(self) -> str:
        tokens = [token for line in self.erroneous_lines for token in line]
        return encode_token_shapes(self.language, tokens)

    @cached_property
    def example(self) -> Example:
        # Dedent both sides together, to preserve a change of indentation.
        lines = textwrap.dedent(f"{self.before}\n{self.after}").split("\n")
        line_count = self.before.count("\n") + 1
        before, after = "\n".join(lines[:line_count]), "\n".join(lines[line_count:])
        removed, added = CodeChange(self.language, before, after).get_changed_spans()
        return Example(before, after, removed, added, self.students)


class ExampleIndex:
    """Lookup tables for `examples`, which keep their order: most frequent first."""

    def __init__(self, examples: list[ErrorExample]) -> None:
        self.examples = examples
        self.by_topic: dict[ChangeKind | str, list[ErrorExample]] = defaultdict(list)
        self.by_repair: dict[str, list[ErrorExample]] = defaultdict(list)
        self.by_message: dict[str, list[ErrorExample]] = defaultdict(list)
        for example in examples:
            self.by_topic[example.change.topic].append(example)
            self.by_repair[example.repair].append(example)
            self.by_message[example.message].append(example)


class ExampleBank(ExampleIndex):
    def __init__(self, language: Language) -> None:
        self.programs: dict[str, str] = _read_bank_file(f"{language.name}_programs")
        table = _read_bank_file(f"{language.name}_errors")
        entries = table["example"]
        if base_language := BASE_LANGUAGES.get(language.name):
            excluded = re.compile(table["exclude_inherited"])
            entries += [
                entry
                for entry in _read_bank_file(f"{base_language}_errors")["example"]
                if not excluded.search("{program} {before} {after}".format_map(entry))
            ]
        super().__init__([ErrorExample(language, **entry) for entry in entries])


@cache
def load_example_bank(language: Language) -> ExampleBank:
    return ExampleBank(language)


def _read_bank_file(name: str) -> dict[str, Any]:
    return tomllib.loads((_BANKS_DIRECTORY / f"{name}.toml").read_text("utf-8"))
