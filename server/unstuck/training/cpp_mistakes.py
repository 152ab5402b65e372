"""Puts one beginner's mistake into a valid C++ program, since no corpus pairs real ones with fixes.

The conceptual mistakes are patterns. The slips change a random token, so they also produce errors
that no repair rule was written for.

The patterns are not in mistakes.toml, which has weighted training noise: these are named, so that
benchmarks/cpp_confidence.py can balance and report them, and no model is trained on them.
"""

import random
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unstuck.diagnostics.diagnostic import get_errors
from unstuck.languages import load_language
from unstuck.languages.project import Project
from unstuck.syntax.tokens import LINE_BREAKS, NAME
from unstuck.text.edits import Edit, apply_edits

_MAX_PROGRAM_LENGTH = 1500
_MAX_ATTEMPTS = 4
_SLIP_SHARE = 0.4
_STRAY_TOKENS = "; , . ( ) { } [ ] < > << >> = & * : :: \" ' int const".split()
_MISTAKES = {
    "header": (r"#include ?<(?!bits|iostream)\w+>\n", ""),
    "using": (r"using namespace std;\n", ""),
    "std prefix": (r"\bstd::", ""),
    "reversed stream": (r"(?<=cin) ?>>", " <<"),
    "missing <<": (r'(?<=") ?<< ?(?=\w)', " "),
    "+ in output": (r'(?<=") ?<< ?(?=\w)', " + "),
    "unparenthesized output": (r"(?<=<<) ?\(([^()]*\?[^()]*)\)", r" \1"),
    "getline order": (r"getline\(cin, ?(\w+)\)", r"getline(\1, cin)"),
    "uncalled method": (r"(\.(?:size|length|begin|end|top|front))\(\)", r"\1"),
    "foreign method": (r"\.(?:push_back|push|insert)\(", ".append("),
    "len": (r"\b(\w+)\.size\(\)", r"len(\1)"),
    "whole container": (r"(\w+)\.begin\(\), ?\1\.end\(\)", r"\1"),
    "iterators of array": (r"(?<=sort\()(\w+), ?\1 ?\+ ?\w+", r"\1.begin(), \1.end()"),
    "called subscript": (r"(?<=[=<>] )(\w+)\[(\w+)\]", r"\1(\2)"),
    "array of vectors": (r"(vector<\w+> \w+)\((\w+)\)", r"\1[\2]"),
    "template arguments": (r"\bvector<\w+>", "vector"),
    "dot for arrow": (r"->", "."),
    "arrow for dot": (r"(?<=[a-z\]])\.(?=[a-gi-z])", "->"),
    "dot for scope": (r"::", "."),
    "called field": (r"\.(first|second)\b", r".\1()"),
    "character quotes": (r"'(\w)'", r'"\1"'),
    "string quotes": (r'"(\w+)"', r"'\1'"),
    "conversion": (r"\b(?:to_string|stoi)\((\w+)\)|\.c_str\(\)", r"\1"),
    "literal suffix": (r"(?<=\d)(?:LL|ll|\.0)(?=[,)])", ""),
    "cast": (r"\((?:int|long long|ll|double)\) ?(?=\w)", ""),
    "exponent": (r"(?<=\[)1(0{3,})(?=\])", "1e5"),
    "dereference": (r"\*(?=m(?:ax|in)_element|it\b)", ""),
    "pointer type": (r"\* ?(\w+ ?= ?new)\b", r" \1"),
    "address of argument": (r"(?<=[a-z]\()([a-z]\w*)(?=[,)])", r"&\1"),
    "range for": (r"(for ?\([\w &]+?) ?: ?", r"\1 in "),
    "public": (r"\bpublic ?:", ""),
    "const": (r"\) ?const\b", ")"),
    "class qualifier": (r"(?<=\w )[A-Za-z]\w*::(?=\w+ ?\()", ""),
    "class semicolon": (r"(?<=\n\});", ""),
    "template header": (r"template ?<(?:class|typename) \w+>\s*", ""),
    "return type": (r"(?m)^(?:int|bool|double) (?=\w+ ?\()", "void "),
    "declaration": (r"\b(?:int|double|string|auto|bool) (?=\w+ ?=)", ""),
    "loop variable": (r"(for ?\()int ", r"\1"),
    "null": (r"\b(?:NULL|nullptr)\b", "null"),
}


class Mistake(NamedTuple):
    kind: str
    source: str
    target: str


def generate_mistakes(programs: Sequence[str], seed: int) -> Iterator[Mistake]:
    """Yield at most one erroneous variant of each short program that compiles, in random order."""
    language, rng = load_language("cpp"), random.Random(seed)
    counts = dict.fromkeys(_MISTAKES, 0)
    suitable = [text for text in programs if len(text) <= _MAX_PROGRAM_LENGTH and "main" in text]
    for target in rng.sample(suitable, len(suitable)):
        if get_errors(language.check_source(target, Project())):
            continue
        # The least used kinds come first, because a few patterns match nearly every program.
        kinds = [kind for kind in counts if re.search(_MISTAKES[kind][0], target)]
        kinds = ["slip"] * _MAX_ATTEMPTS if rng.random() < _SLIP_SHARE else kinds
        for kind in sorted(kinds, key=lambda kind: counts.get(kind, 0))[:_MAX_ATTEMPTS]:
            edit = _create_slip(target, rng) if kind == "slip" else _create_edit(kind, target, rng)
            source = apply_edits(target, [edit])
            if kind in counts:
                counts[kind] += 1
            if get_errors(language.check_source(source, Project())):
                yield Mistake(kind, source, target)
                break


def _create_edit(kind: str, text: str, rng: random.Random) -> Edit:
    pattern, replacement = _MISTAKES[kind]
    match = rng.choice(list(re.finditer(pattern, text)))
    return Edit(*match.span(), match.expand(replacement))


def _create_slip(text: str, rng: random.Random) -> Edit:
    tokens = load_language("cpp").lexer.tokenize(text)
    token = rng.choice([token for token in tokens if token.kind not in LINE_BREAKS])
    stray = rng.choice(_STRAY_TOKENS)
    if token.kind == NAME:
        index = rng.randrange(len(token.text))
        typo = token.text[:index] + token.text[index + 1 :]
        return Edit(token.start, token.end, rng.choice([typo, f"{stray} {token.text}"]))
    return Edit(token.start, token.end, rng.choice(["", "", f" {stray} "]))
