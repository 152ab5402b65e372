"""Loads valid programs to corrupt, split to the size of a learner's program."""

import ast
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from random import Random

from unstuck.languages.python.line_syntax import parse_silently
from unstuck.training import corpus

_MAX_PROGRAM_CHARACTERS = {"c": 1800, "python": 900}
_BEGINNER_CORPORA, _BEGINNER_REPEATS = ("practice", "itsp"), 6


def load_short_programs(data: Path, language: str) -> list[str]:
    """A program from a beginners' corpus occurs several times, in different styles."""
    rng = Random(0)
    programs = []
    for path in sorted((data / language).glob("valid-*.jsonl.gz")):
        sources = corpus.load_valid_programs(data, language, path.name)
        if language == "python":
            sources = [chunk for source in sources for chunk in _split_python_program(source)]
        is_beginner_corpus = any(name in path.name for name in _BEGINNER_CORPORA)
        programs += [
            _vary_style(source, language, rng)
            for source in sources * (_BEGINNER_REPEATS if is_beginner_corpus else 1)
            if len(source) <= _MAX_PROGRAM_CHARACTERS[language]
        ]
    return programs


def _vary_style(source: str, language: str, rng: Random) -> str:
    """Rewrite `source` with the spacing, indentation and parentheses that beginners often use."""
    if rng.random() < 0.25:
        source = re.sub(r"(?<=[\w)\]]) ([-+*/%<>=!]=?|\*\*|&&|\|\||<<|>>) ", r"\1", source)
    if rng.random() < 0.25:
        source = re.sub(r"(?<=\S), (?=\S)", ",", source)
    if rng.random() < 0.4:
        unit = rng.choice(["\t", "\t", "\t", "  ", "   "])
        source = re.sub(r"(?m)^(?:    )+", lambda match: unit * (len(match[0]) // 4), source)
    if language == "python":
        if rng.random() < 0.35:
            replacement = rng.choice([r"\1 (\2):", r"\1(\2):"])
            source = re.sub(r"(?m)^([ \t]*(?:if|elif|while)) ([^(\n].*):$", replacement, source)
        if rng.random() < 0.4:
            source = re.sub(r"'([^'\"\n]*)'", r'"\1"', source)
    return source


def _split_python_program(program: str) -> Iterator[str]:
    """Yield runs of whole statements, from the module and from each class body."""
    try:
        module = parse_silently(program)
    except SyntaxError:
        return
    lines = program.split("\n")
    class_bodies = [node.body for node in module.body if isinstance(node, ast.ClassDef)]
    for body in [module.body, *class_bodies]:
        chunk = ""
        for node in body:
            text = "\n".join(lines[node.lineno - 1 : node.end_lineno]) + "\n"
            if len(chunk + text) > _MAX_PROGRAM_CHARACTERS["python"] and chunk:
                yield textwrap.dedent(chunk)
                chunk = ""
            chunk += text
        if chunk:
            yield textwrap.dedent(chunk)
