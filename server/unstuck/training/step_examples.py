"""Training examples for the line model: a step in its context, and the script of its C++."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from unstuck.syntax.tokens import NAME, PUNCTUATION
from unstuck.training.corpus import PseudocodeProgram
from unstuck.training.seq2seq import TrainingExample
from unstuck.training.textbook_steps import generate_textbook_step
from unstuck.translation.inference import lexicon as encoding
from unstuck.translation.inference.lexicon import (
    FIRST_COPY_ID,
    QUOTES,
    SPACE,
    Lexicon,
    ProgramStatistics,
    Scope,
    StepContext,
)
from unstuck.translation.parsing.cpp_statements import parse_statement
from unstuck.translation.parsing.outline import Step, parse_outline
from unstuck.translation.parsing.words import Word, split_words

_MIN_PROBLEM_COUNT = 3
_MAX_DUPLICATE_COUNT = 4
_TEXTBOOK_SHARE = 0.2
_COPIED_MASK_RATE, _WORD_MASK_RATE = 0.3, 0.02
# Cumulative probabilities of the letter case augmentations.
_ALL_UPPERCASE, _KEYWORDS_UPPERCASE, _CAPITALIZED = 0.04, 0.1, 0.2
_KEYWORDS = set(
    "if else for while do return break continue int long short double float char bool void const "
    "unsigned string true false auto sizeof switch case goto cin cout endl".split()
)
# Equivalent code is normalized to one form, so that it does not split the probability.
_CANONICAL_FORMS = (
    (r"^\} | \{$", ""),
    (r"""<< ["']\\n["']""", "<< endl"),
    (r"<< ' '", '<< " "'),
    (r'\bputs\(("[^"]*")\)', r"cout << \1 << endl"),
    (r'<< ("[^"]+)\\n"', r'<< \1" << endl'),
    (r"\blong long int\b", "long long"),
    (r"\b(?:register|inline) |\bstd::", ""),
    (r"(^|; |\) |\{ )(\+\+|--)(\w+)(?=;|\)$)", r"\1\3\2"),
    (r"^\};$", ";"),
)


class StepExample(NamedTuple):
    problem: str
    step: list[Word]
    code: str
    context: StepContext
    scope: Scope
    statistics: ProgramStatistics


def collect_examples(
    programs: Iterable[PseudocodeProgram], rng: random.Random
) -> list[StepExample]:
    examples = [example for program in programs for example in _extract_examples(program, rng)]
    rng.shuffle(examples)
    seen: Counter[tuple[object, ...]] = Counter()
    selected = []
    for example in examples:
        seen[key := (*example.step, example.code)] += 1
        if seen[key] <= _MAX_DUPLICATE_COUNT and 0 < len(example.step) <= encoding.MAX_STEP_WORDS:
            selected.append(example)
    return selected


def _extract_examples(program: PseudocodeProgram, rng: random.Random) -> Iterator[StepExample]:
    root_steps = parse_outline(program.text)
    statistics = ProgramStatistics(root_steps)

    def visit_block(steps: Sequence[Step], scope: Scope, in_loop: bool) -> Iterator[StepExample]:
        follows_do = False
        for step in steps:
            code = program.code[step.line]
            is_described = step.text != code
            for pattern, replacement in _CANONICAL_FORMS:
                code = re.sub(pattern, replacement, code)
            line = parse_statement(code)
            if line is None:
                continue
            context = StepContext(step.line, bool(step.children), follows_do, in_loop)
            if is_described:
                yield StepExample(
                    program.problem, split_words(step.text), code, context, scope, statistics
                )
            is_rare = line.kind in ("function_definition", "for_range_loop")
            if (is_rare or rng.random() < _TEXTBOOK_SHARE) and (
                textbook_pair := generate_textbook_step(line, rng)
            ):
                yield StepExample(
                    program.problem,
                    split_words(textbook_pair[0]),
                    textbook_pair[1],
                    context,
                    scope,
                    statistics,
                )
            scope = {**scope, **{name.text: name for name in line.declared}}
            is_in_loop = in_loop or line.is_loop
            yield from visit_block(
                step.children,
                {**scope, **{name.text: name for name in line.inner}},
                is_in_loop,
            )
            follows_do = line.kind == "do"

    return visit_block(root_steps, {}, False)


def build_lexicon(examples: Sequence[StepExample]) -> Lexicon:
    """Build the vocabulary from words that occur in several problems."""

    def select_common(pairs: Iterable[tuple[str, str]], max_count: int) -> list[str]:
        counts = Counter(text for _, text in sorted(set(pairs)))
        return [
            text for text, count in counts.most_common(max_count) if count >= _MIN_PROBLEM_COUNT
        ]

    input_words = (
        (example.problem, w.text.lower())
        for example in examples
        for w in example.step
        if not w.is_quoted
    )
    output_symbols = (
        (example.problem, part)
        for example in examples
        for part in _align_tokens(example)
        if isinstance(part, str)
    )
    return Lexicon(
        [
            *select_common(input_words, encoding.MAX_VOCABULARY_SIZE - 10),
            '" "',
            "' '",
            '"\\n"',
            "'\\n'",
            '""',
        ],
        select_common(output_symbols, FIRST_COPY_ID - 1),
    )


def encode_examples(
    examples: Iterable[StepExample], lexicon: Lexicon, rng: random.Random
) -> Iterator[TrainingExample]:
    """Encode `examples`, with random letter case and word masking as augmentation."""
    for example in examples:
        parts = _align_tokens(example)
        if len(parts) >= encoding.MAX_SCRIPT_LENGTH or not all(
            isinstance(part, int) or part in lexicon.symbol_ids for part in parts
        ):
            continue
        copied = {example.step[part].text for part in parts if isinstance(part, int)}
        features = lexicon.encode_step(
            example.step, example.context, example.scope, example.statistics
        )
        features[:-1, 3] = [*map(encoding.encode_shape, _randomize_case(example.step, copied, rng))]
        features[:-1, 3] += encoding.COLUMN_STARTS[3]
        masked_words = {text for text in sorted(copied) if rng.random() < _COPIED_MASK_RATE}
        for row, word in zip(features, example.step, strict=False):
            if word.kind == NAME and (word.text in masked_words or rng.random() < _WORD_MASK_RATE):
                row[0] = encoding.UNKNOWN
                if word.text in masked_words:
                    row[1] = rng.randrange(*encoding.COLUMN_STARTS[1:3])
        script = [
            FIRST_COPY_ID + part if isinstance(part, int) else lexicon.symbol_ids[part]
            for part in parts
        ]
        yield TrainingExample(features.astype(np.int16), script)


def _randomize_case(step: list[Word], copied: set[str], rng: random.Random) -> list[Word]:
    sample = rng.random()
    if sample < _ALL_UPPERCASE:
        return [w if w.is_quoted else w._replace(text=w.text.upper()) for w in step]
    if sample < _KEYWORDS_UPPERCASE:
        return [w if w.text in copied else w._replace(text=w.text.upper()) for w in step]
    if sample < _CAPITALIZED and step[0].text not in copied:
        return [step[0]._replace(text=step[0].text.capitalize()), *step[1:]]
    return step


def _align_tokens(example: StepExample) -> list[int | str]:
    """Map each code token to the indices of the step words that it copies, or to itself."""
    step = example.step
    tokens = split_words(example.code)
    line = parse_statement(example.code)
    known_names = {
        *example.scope,
        *(name.text for name in (line.declared + line.inner if line else ())),
    }
    matcher = SequenceMatcher(None, [t.text for t in tokens], [w.text for w in step], False)
    aligned = {a + n: b + n for a, b, size in matcher.get_matching_blocks() for n in range(size)}
    parts: list[int | str] = []
    last = 0
    for index, token in enumerate(tokens):
        indices = [n for n, word in enumerate(step) if word.text == token.text]
        if token.text in known_names:
            indices = indices or [
                n for n, w in enumerate(step) if w.text.lower() == token.text.lower()
            ]
        if token.kind == PUNCTUATION or token.text in _KEYWORDS:
            parts.append(token.text)
        elif indices:
            last = aligned.get(index, min(indices, key=lambda n: abs(n - last - 1.2)))
            parts.append(last)
        elif token.text[0] in QUOTES and (inside := _align_literal(token.text[1:-1], step, last)):
            parts += [token.text[0], *inside, token.text[0]]
            last = max(part for part in inside if isinstance(part, int))
        else:
            parts.append(token.text)
    return parts


def _align_literal(content: str, step: Sequence[Word], after: int) -> list[int | str]:
    """Return the indices of the words that spell the literal `content`."""
    spans = [[n] for n, word in enumerate(step) if word.content == content]
    if spans:
        return [*min(spans, key=lambda span: span[0] <= after)]
    expected = [word.text for word in split_words(content)]
    for n in range(len(step) if expected else 0):
        if [word.content for word in step[n : n + len(expected)]] == expected:
            spans.append(list(range(n, n + len(expected))))
    if not spans:
        return []
    leading, trailing = ([SPACE] * (edge == SPACE) for edge in (content[0], content[-1]))
    return [*leading, *min(spans, key=lambda span: span[0] <= after), *trailing]
