"""Breaks valid programs with beginners' mistakes, edits mined from real pairs and random edits.

It matches text rather than tokens, because its input may be broken already, and because many
mistakes are inside a token: a missing quote, a decimal comma, a space in a name.
"""

import keyword
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, chain
from pathlib import Path
from random import Random
from string import ascii_lowercase

from unstuck.training.corpus import RepairPair
from unstuck.training.corruption import misspell_word

_TOKEN = re.compile(
    r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[^\W\d]\w*|\.?\d[\w.]*|\+\+|--|->|::|\*\*|//"""
    r"|<<|>>|[-<>=!+*/%]=|&&|\|\||\S|\n"
)
_RESERVED_WORDS = frozenset(keyword.kwlist) | frozenset(
    "case char const default do double float int long sizeof struct switch void include define "
    "print input range printf scanf main cout cin endl std using namespace".split()
)
_PUNCTUATION = "()()[]{},,;;::..=+-*/%<>\"'&!\\"
_DECLARATION = re.compile(
    r"^[ \t]*(?:(?:int|long|char|float|double|bool|string|unsigned) +)+([^(){};\n]+);.*\n", re.M
)
_CONDITION = re.compile(r"\b(?:if|elif|while) ?(?:\((.*)\)|(.*)(?=:))")
_NEARBY_CHARACTERS = 300

type EditPattern = tuple[tuple[str, ...], tuple[str, ...]]
"""Abstract tokens of valid code with one token of context on each side, and their replacement."""


@lru_cache(maxsize=1 << 16)
def _abstract_token(token: str) -> str:
    if token[0] in "\"'" and len(token) > 1:
        return "STRING"
    if token.lstrip(".")[:1].isdigit():
        return "NUMBER"
    return "NAME" if token.isidentifier() and token not in _RESERVED_WORDS else token


def _find_changed_lines(pair: RepairPair) -> Iterator[tuple[str, str]]:
    broken, valid = pair.source.split("\n"), pair.target.split("\n")
    matcher = SequenceMatcher(None, broken, valid, autojunk=False)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag == "replace":
            yield from zip(broken[start:end], valid[new_start:new_end], strict=False)


def _mine_edit_patterns(pairs: Iterable[RepairPair]) -> Counter[EditPattern]:
    """Count the edits in those lines that differ in one run of up to 3 tokens."""
    counts: Counter[EditPattern] = Counter()
    for lines in chain.from_iterable(map(_find_changed_lines, pairs)):
        broken, valid = (_TOKEN.findall(f"\n{line}\n") for line in lines)
        opcodes = SequenceMatcher(None, valid, broken, autojunk=False).get_opcodes()
        if len(opcodes) == 3 and opcodes[0][0] == opcodes[2][0] == "equal":
            _, start, end, new_start, new_end = opcodes[1]
            if max(end - start, new_end - new_start) <= 3:
                old = tuple(map(_abstract_token, valid[start - 1 : end + 1]))
                counts[old, tuple(map(_abstract_token, broken[new_start:new_end]))] += 1
    return counts


class MistakeInjector:
    """Its results may still compile: the caller checks them."""

    def __init__(self, language: str, pairs: Iterable[RepairPair], rng: Random) -> None:
        self._rng = rng
        patterns = _mine_edit_patterns(pairs)
        table = tomllib.loads(Path(__file__).with_name("mistakes.toml").read_text("utf-8"))
        rows = table["common"] + table[language]
        self._mistakes = [(re.compile(row[1], re.M), row[2:]) for row in rows]
        self._mistake_weights = list(accumulate(row[0] for row in rows))
        self._patterns = list(patterns)
        self._pattern_weights = list(accumulate(count**0.85 for count in patterns.values()))
        self._operations: dict[Callable[[str], str], float] = {
            self._apply_mistake: 52,
            self._apply_pattern: 20 if patterns else 0,
            self._edit_random_token: 9,
        }
        if language == "python":
            self._operations[self._change_indentation] = 14
        else:
            self._operations |= {self._replace_name: 11, self._remove_declaration: 8}

    def inject_mistake(self, source: str) -> str:
        (operation,) = self._rng.choices([*self._operations], [*self._operations.values()])
        return operation(source)

    def _choose_nearby_token(self, source: str, offset: int, kind: str) -> str:
        nearby = source[max(offset - _NEARBY_CHARACTERS, 0) : offset + _NEARBY_CHARACTERS // 3]
        tokens: list[str] = [
            token for token in _TOKEN.findall(nearby) if _abstract_token(token) == kind
        ]
        default = {"NAME": "x", "NUMBER": "1", "STRING": '""'}.get(kind, kind)
        return self._rng.choice(tokens or [default])

    def _apply_mistake(self, source: str) -> str:
        for pattern, replacements in self._rng.choices(
            self._mistakes, cum_weights=self._mistake_weights, k=10
        ):
            if not (matches := list(pattern.finditer(source))):
                continue
            match = self._rng.choice(matches)
            template = self._rng.choice(replacements)
            # A misconception is often repeated along the line.
            line_end = source.find("\n", match.start()) if self._rng.random() < 0.15 else 0
            repeats = [other for other in matches if match.start() < other.start() < line_end]
            for site in reversed([match, *repeats]):
                text = site.expand(template)
                if "<name>" in text:
                    name = self._choose_nearby_token(source, site.start(), "NAME")
                    text = text.replace("<name>", name)
                if "<condition>" in text:
                    text = text.replace("<condition>", self._create_condition(source, site.start()))
                source = source[: site.start()] + text + source[site.end() :]
            break
        return source

    def _create_condition(self, source: str, offset: int) -> str:
        """Return a variant of the last condition before `offset`."""
        conditions = _CONDITION.findall(source, 0, offset) or [("x", "")]
        operator = self._rng.choice(["<", ">", "<=", ">=", "==", "!="])
        return re.sub(r"[<>=!]=|[<>]", operator, "".join(conditions[-1]), count=1)

    def _apply_pattern(self, source: str) -> str:
        tokens = list(_TOKEN.finditer(source))
        kinds = tuple(_abstract_token(token[0]) for token in tokens)
        for old, new in self._rng.choices(self._patterns, cum_weights=self._pattern_weights, k=8):
            sites = [
                index
                for index, kind in enumerate(kinds)
                if kind == old[0] and kinds[index : index + len(old)] == old
            ]
            if not sites:
                continue
            index = self._rng.choice(sites)
            if len(old) > 2:
                start, end = tokens[index + 1].start(), tokens[index + len(old) - 2].end()
            else:
                start = end = tokens[index + 1].start() if old[0] == "\n" else tokens[index].end()
            result = source[:start]
            inserted = [self._choose_nearby_token(source, start, kind) for kind in new]
            for part in (*inserted, source[end:]):
                result += " " * (result[-1:].isalnum() and part[:1].isalnum()) + part
            return result
        return source

    def _edit_random_token(self, source: str) -> str:
        if not (tokens := list(_TOKEN.finditer(source))):
            return source
        match = self._rng.choice(tokens)
        token, symbol = match[0], self._rng.choice(_PUNCTUATION)
        options = [token + symbol, symbol + token]
        if token in _RESERVED_WORDS:
            options += "", *(misspell_word(token, self._rng) for _ in range(8))
        elif _abstract_token(token) == token:
            options += "", "", symbol, token * 2, token + self._rng.choice(ascii_lowercase)
        return source[: match.start()] + self._rng.choice(options) + source[match.end() :]

    def _change_indentation(self, source: str) -> str:
        lines = source.split("\n")
        indentation = re.search(r"(?m)^[ \t]+(?=\S)", source)
        unit = indentation[0] if indentation else self._rng.choice(["\t", "    "])
        other_unit = "    " if unit == "\t" else "\t"
        changes = [(unit, "")] * 5 + [("", unit)] * 3 + [("", " "), (" ", ""), (unit, other_unit)]
        old, new = self._rng.choice([*changes, (unit, " " * self._rng.randint(1, 3))])
        starts = [n for n, line in enumerate(lines) if line.strip() and line.startswith(old)]
        start = self._rng.choice(starts or [0])
        margin = lines[start].removesuffix(lines[start].lstrip())
        # A whole block, or the first few lines of one.
        line_count = self._rng.choice([1, 1, 1, 1, 2, 3, 5, 5] if margin else [1, 1, 1, 1, 2, 3])
        for index in range(start, min(start + line_count, len(lines))):
            if not lines[index].startswith(margin) or not lines[index].startswith(old):
                break
            lines[index] = new + lines[index].removeprefix(old)
        return "\n".join(lines)

    def _replace_name(self, source: str) -> str:
        """Misspell one occurrence of a name, or use an undeclared name for it along its line."""
        names = [m for m in _TOKEN.finditer(source) if _abstract_token(m[0]) == "NAME"]
        if not names:
            return source
        match = self._rng.choice(names)
        name, common_name = match[0], self._rng.choice("aabcdiijkmnnstxy")
        options = [misspell_word(name, self._rng), common_name] * 2
        options += name[: self._rng.randint(1, 3)], name + self._rng.choice("12s"), name.swapcase()
        rest, line_feed, following = source[match.start() :].partition("\n")
        new_name, count = self._rng.choice(options) or "x", self._rng.choice([1, 1, 0])
        rest = re.sub(rf"(?<![\w%\\]){name}\b", new_name, rest, count=count)
        return source[: match.start()] + rest + line_feed + following

    def _remove_declaration(self, source: str) -> str:
        """Remove one declarator. Sometimes declare it in a `for`, whose scope is too small."""
        if not (declarations := list(_DECLARATION.finditer(source))):
            return source
        match = self._rng.choice(declarations)
        declarators = match[1].split(",")
        removed = declarators.pop(self._rng.randrange(len(declarators))).strip()
        rest = source[match.end() :]
        if self._rng.random() < 0.3:
            rest = re.sub(rf"\bfor ?\((?={re.escape(removed)} ?=)", r"\g<0>int ", rest, count=1)
        if not declarators:
            return source[: match.start()] + rest
        remaining = ",".join(declarators).strip() + source[match.end(1) : match.end()]
        return source[: match.start(1)] + remaining + rest
