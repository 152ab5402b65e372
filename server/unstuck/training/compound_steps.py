"""Synthesizes long steps from short ones. A model trained without them skips words."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from unstuck.training.step_examples import StepExample
from unstuck.translation.inference.lexicon import MAX_STEP_WORDS
from unstuck.translation.parsing.cpp_statements import Symbol, format_line, rename_identifiers
from unstuck.translation.parsing.words import Word, split_words

_SEPARATORS = (",", ",", ",", ", then", "then", "", "")
_TYPES = {
    "int": ("int", "integer"),
    "long long": ("long long", "long long integer"),
    "double": ("double",),
}
_VALUES = (
    ("{0} + {1}", "{0} + {1}"),
    ("{0} - {1}", "{0} - {1}"),
    ("{0} * {1}", "{0} * {1}"),
    ("({0} + {1}) / 2", "({0} + {1}) / 2"),
    ("{0} - 1", "{0} - 1"),
    ("{0} modulo {1}", "{0} % {1}"),
    ("{0} divided by {1}", "{0} / {1}"),
    ("absolute value of {0}", "abs({0})"),
    ("absolute value of ({0} - {1})", "abs({0} - {1})"),
    ("square root of {0}", "sqrt({0})"),
    ("sqrt of {0}", "sqrt({0})"),
    ("sqrt({0})", "sqrt({0})"),
    ("min of {0} and {1}", "min({0}, {1})"),
    ("minimum of ({0} and {1})", "min({0}, {1})"),
    ("maximum of {0} and {1}", "max({0}, {1})"),
    ("max of {0}, {1}", "max({0}, {1})"),
    ("max({0}, {1})", "max({0}, {1})"),
)
_CONDITIONS = (
    ("{0} is a multiple of {1}", "{0} % {1} == 0"),
    ("{0} is divisible by {1}", "{0} % {1} == 0"),
    ("{0} is not divisible by {1}", "{0} % {1} != 0"),
    ("{0} is odd", "{0} % 2 != 0"),
    ("{0} is even", "{0} % 2 == 0"),
    ("{0} is positive", "{0} > 0"),
    ("{0} is negative", "{0} < 0"),
    ("{0} is truthy", "{0}"),
    ("{0} is true", "{0}"),
    ("{0} is false", "!{0}"),
)


def generate_compounds(
    examples: Sequence[StepExample], count: int, rng: random.Random
) -> Iterator[StepExample]:
    """Yield up to `count` examples, each from the steps and names of one program."""
    first_seen = {statistics: n for n, statistics in enumerate(x.statistics for x in examples)}
    ordered = sorted(examples, key=lambda x: first_seen[x.statistics])
    programs = [list(group) for _, group in groupby(ordered, lambda x: x.statistics)]
    for _ in range(count):
        program = rng.choice(programs)
        generated = rng.choice(_GENERATORS)(program, rng)
        if generated and rng.random() < 0.3:
            generated = _substitute_expression([generated], rng) or generated
        if generated and len(generated.step) <= MAX_STEP_WORDS // 2:
            yield generated._replace(code=format_line(generated.code))


def _choose_example(
    program: Sequence[StepExample], pattern: str, rng: random.Random
) -> StepExample | None:
    matching = [example for example in program if re.fullmatch(pattern, example.code)]
    return rng.choice(matching) if matching else None


def _strip_filler(example: StepExample) -> list[Word]:
    text = " ".join(word.text for word in example.step).lower()
    filler = re.search(r"(?: then| do| the following| ,)*$", text)
    step = example.step[: len(example.step) - len(filler[0].split() if filler else "")]
    return step[1:] if step and step[0].text == "then" else step


def _choose_operand(example: StepExample, rng: random.Random) -> str:
    numbers = [
        x for x in example.scope.values() if x.type in ("int", "long long") and not x.is_function
    ]
    simple = [name.text for name in numbers if not name.dimensions] or ["0"]
    name = rng.choice(numbers or [Symbol("7", "int")])
    if rng.random() < 0.1:
        return str(rng.choice((0, 1, 2, 3, 10, 100)))
    return name.text + "".join(f"[{rng.choice(simple)}]" for _ in range(name.dimensions))


_SIMPLE_STATEMENT = (
    r"(?!if|for|while|else|do|int|long|double|bool|char|string|const|float|vector)[^{};]+;"
)


def _join_header_and_body(program: Sequence[StepExample], rng: random.Random) -> StepExample | None:
    header = _choose_example(program, r"(?:if|else if|for|while) \(.*\)", rng)
    if header and header.code.startswith("if") and rng.random() < 0.3:
        header = _join_conditions([header, *program], rng) or header
    body = _choose_example(program, _SIMPLE_STATEMENT, rng)
    if not header or not body:
        return None
    if rng.random() < 0.1:
        body = _join_statements(program, rng) or body
    step = [*_strip_filler(header), *split_words(rng.choice(_SEPARATORS)), *_strip_filler(body)]
    counter = re.match(r"for \(\w[\w ]* (\w+) =", header.code)
    scope = {
        t: x for t, x in {**body.scope, **header.scope}.items() if not counter or t != counter[1]
    }
    context = header.context._replace(opens_block=False)
    return header._replace(
        step=step, code=f"{header.code} {body.code}", scope=scope, context=context
    )


def _join_conditions(program: Sequence[StepExample], rng: random.Random) -> StepExample | None:
    conditions = [
        x for x in program if x.step[0].text == "if" and re.fullmatch(r"if \([^|;?]*\)", x.code)
    ]
    if not conditions:
        return None
    first = rng.choice(conditions)
    step, code, scope = _strip_filler(first), first.code[:-1], first.scope
    for _ in range(rng.choice((1, 1, 2, 3))):
        other, (word, operator) = rng.choice(conditions), rng.choice((("and", "&&"), ("or", "||")))
        if rng.random() < 0.3:
            pair = _choose_operand(other, rng), _choose_operand(other, rng)
            description, cpp_code = (template.format(*pair) for template in rng.choice(_CONDITIONS))
            other = other._replace(step=split_words(f"if {description}"), code=f"if ({cpp_code})")
        step = [*step, *split_words(word), *_strip_filler(other)[1:]]
        code, scope = f"{code} {operator} {other.code[4:-1]}", {**other.scope, **scope}
    return first._replace(step=step, code=f"{code})", scope=scope)


def _describe_condition(program: Sequence[StepExample], rng: random.Random) -> StepExample | None:
    example, keyword = rng.choice(program), rng.choice(("if", "if", "else if", "while"))
    pair = _choose_operand(example, rng), _choose_operand(example, rng)
    description, cpp_code = (template.format(*pair) for template in rng.choice(_CONDITIONS))
    context = example.context._replace(opens_block=True, follows_do=False)
    header = example._replace(
        step=split_words(f"{keyword} {description}"),
        code=f"{keyword} ({cpp_code})",
        context=context,
    )
    bodies = [x for x in program if x.code.endswith(";")]
    return _join_header_and_body([header, *bodies], rng) if rng.random() < 0.5 else header


def _join_statements(program: Sequence[StepExample], rng: random.Random) -> StepExample | None:
    first, second = (
        _choose_example(program, rf"(?!return|break|continue|cin|cout){_SIMPLE_STATEMENT}", rng)
        for _ in "12"
    )
    if not first or not second:
        return None
    step = [
        *_strip_filler(first),
        *split_words(rng.choice((",", "and", "then"))),
        *_strip_filler(second),
    ]
    scope = {**first.scope, **second.scope}
    return first._replace(step=step, code=f"{first.code[:-1]}, {second.code}", scope=scope)


def _substitute_expression(
    program: Sequence[StepExample], rng: random.Random
) -> StepExample | None:
    """Replace a variable that is used once as an operand with an expression."""
    example = rng.choice(program)
    description = [word.text for word in example.step]
    operands = re.findall(r"(?:[=<>] |return |, )(?<!>> )(\w+)(?=[;)]| <<| &&| \|\|)", example.code)
    names = [x for x in operands if x in example.scope and description.count(x) == 1 and x != "a"]
    names = [x for x in names if len(re.findall(rf"\b{x}\b", example.code)) == 1]
    if not names:
        return None
    name, pair = rng.choice(names), (_choose_operand(example, rng), _choose_operand(example, rng))
    phrase, cpp_code = (template.format(*pair) for template in rng.choice(_VALUES))
    step = [
        *example.step[: description.index(name)],
        *split_words(phrase),
        *example.step[description.index(name) + 1 :],
    ]
    return example._replace(step=step, code=rename_identifiers(example.code, {name: cpp_code}))


def _generate_io(program: Sequence[StepExample], rng: random.Random) -> StepExample | None:
    example = rng.choice(program)
    values = list(dict.fromkeys(_choose_operand(example, rng) for _ in range(rng.randint(2, 12))))
    values = [value for value in values if not value.isdigit()]
    if len(values) < 2:
        return None
    template = rng.choice(("read", "read", "read", "lines"))
    if template == "lines":
        values = values[:3]
        separator = rng.choice((" print newline print ", ", new line and ", ", newline, "))
        description, code = (
            f"print {separator.join(values)}",
            f"cout << {' << endl << '.join(values)} << endl;",
        )
    else:
        separator = rng.choice((", ", ", ", " read ", " then ", " and "))
        description, code = f"read {separator.join(values)}", f"cin >> {' >> '.join(values)};"
    context = example.context._replace(opens_block=False, follows_do=False)
    return example._replace(step=split_words(description), code=code, context=context)


def _generate_declarations(
    program: Sequence[StepExample], rng: random.Random
) -> StepExample | None:
    example = rng.choice(program)
    known = sorted({text for other in program for text in other.scope} - {"main"})
    if len(known) < 3:
        return None
    names = rng.sample(known, rng.randint(3, min(len(known), 9)))
    type_name = rng.choice(("int", "int", "long long", "long long", "double"))
    values = {name: rng.choice("00001") for name in names if rng.random() < 0.3}
    declarators = ", ".join(
        f"{name} = {values[name]}" if name in values else name for name in names
    )
    clause = rng.choice((", ", " and ")).join(f"{name} = {value}" for name, value in values.items())
    listed, word = ", ".join(names), rng.choice(_TYPES[type_name])
    clause = f" with {clause}" * bool(clause)
    description = rng.choice(
        (
            f"create {word}s {listed}{clause}",
            f"{listed} = {word}s{clause}",
            f"let {listed} be {word}s{clause}",
            f"declare {word} variables {declarators}",
            f"{declarators} = {word}s",
        )
    )
    scope = {text: name for text, name in example.scope.items() if text not in names}
    context = example.context._replace(opens_block=False, follows_do=False)
    return example._replace(
        step=split_words(description),
        code=f"{type_name} {declarators};",
        scope=scope,
        context=context,
    )


_GENERATORS: Sequence[Callable[[Sequence[StepExample], random.Random], StepExample | None]] = (
    *[_join_header_and_body] * 4,
    *[_substitute_expression] * 8,
    *[_join_conditions, _generate_declarations] * 2,
    _describe_condition,
    _join_statements,
    _generate_io,
)
