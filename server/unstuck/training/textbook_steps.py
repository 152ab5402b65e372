"""Generates textbook-style steps from lines of C++, since SPoC has few of them."""

import random
import re
from collections.abc import Callable
from itertools import pairwise

from unstuck.translation.parsing.cpp_statements import Statement

_TYPES = {
    "int": ("integer", "int", "whole number", "number"),
    "double": ("real", "real number", "double", "decimal"),
    "float": ("float",),
    "char": ("char", "character"),
    "string": ("string", "text"),
    "bool": ("boolean", "bool"),
}
_OPERATORS = {
    "==": ("=", "=", "==", "equals", "is equal to"),
    "!=": ("!=", "!=", "is not equal to"),
    "&&": ("and",),
    "||": ("or",),
    "%": ("mod", "mod", "%"),
    "/": ("/", "/", "div"),
}
_LABELS = (
    "The result is ",
    "Total: ",
    "Enter a value",
    "Not found",
    "Too small",
    "The answer is",
    "Count = ",
    " is the best",
)
_TYPE = "|".join(_TYPES)
_SIMPLE_CODE = r"[^;{}]+"


def generate_textbook_step(line: Statement, rng: random.Random) -> tuple[str, str] | None:
    """Return a step and its C++, which may differ slightly from `line`."""
    for pattern, describe in _DESCRIBERS:
        if match := re.fullmatch(pattern, line.text):
            return describe(match, rng)
    return None


def _describe_expression(code: str, rng: random.Random) -> str:
    length = rng.choice((r"length(\1)", r"length of \1", r"len(\1)"))
    code = re.sub(r"\b(\w+)\.(?:size|length)\(\)", length, code)
    code = re.sub(r"!(?=[\w(])", "not ", code)
    return " ".join(rng.choice(_OPERATORS.get(part, (part,))) for part in code.split(" "))


def _join_list(parts: list[str], rng: random.Random) -> str:
    last = rng.choice((", ", ", ", " and "))
    return last.join(filter(None, (", ".join(parts[:-1]), parts[-1])))


def _describe_variables(match: re.Match[str], rng: random.Random) -> tuple[str, str]:
    type_name = rng.choice([*_TYPES, "int", "int"])
    names, word = _join_list(match[1].split(", "), rng), rng.choice(_TYPES[type_name])
    if rng.random() < 0.4:
        verb = rng.choice(("declare", "declare", "declare variables", "var", "define"))
        return f"{verb} {names}", f"int {match[1]};"
    templates = (
        "declare {} : {}",
        "declare {} as {}",
        "declare {1} {0}",
        "{1} {0}",
        "dim {} as {}",
    )
    return rng.choice(templates).format(names, word), f"{type_name} {match[1]};"


def _describe_array(match: re.Match[str], rng: random.Random) -> tuple[str, str]:
    type_name, name, size = match.groups()
    word = rng.choice(_TYPES[type_name])
    if rng.random() < 0.3:
        bounds = rng.choice(("1:", "0:", "1..", "0.."))
        template = rng.choice(("declare {} : array[{}] of {}", "declare {} as array[{}] of {}"))
        return template.format(name, bounds + size, word), f"{type_name} {name}[{size} + 1];"
    templates = [
        "declare {}[{}] as {}",
        "declare {} : array[{}] of {}",
        "declare {} as array of {} {}s",
    ]
    templates += ["declare {}[{}]", "declare array {}[{}]", "declare array {} of size {}"] * (
        type_name == "int"
    )
    return rng.choice(templates).format(name, size, word), match[0]


def _describe_input(match: re.Match[str], rng: random.Random) -> tuple[str, str]:
    verb = rng.choice(("input", "input", "read", "get", "accept", "enter"))
    return f"{verb} {_join_list(match[1].split(' >> '), rng)}", match[0]


def _describe_output(match: re.Match[str], rng: random.Random) -> tuple[str, str]:
    parts = [part for part in match[1].split(" << ") if part not in ("endl", '" "', "' '")]
    if not parts or rng.random() < 0.4:
        parts.insert(rng.choice((0, 0, len(parts))), f'"{rng.choice(_LABELS)}"')
    code = parts[0]
    for before, part in pairwise(parts):
        has_space = before.endswith(' "') or part.startswith('" ')
        code += f" << {part}" if has_space else f' << " " << {part}'
    verb = rng.choice(("output", "output", "print", "print", "display", "write", "show"))
    has_string = any(part.startswith('"') for part in parts)
    separator = rng.choice((", ", ", ", ", ", " + ", " & ")) if has_string else ", "
    items = separator.join(
        part if part[0] == '"' else _describe_expression(part, rng) for part in parts
    )
    return rng.choice(("{} {}",) * 5 + ("{}({})",)).format(verb, items), f"cout << {code} << endl;"


def _describe_assignment(match: re.Match[str], rng: random.Random) -> tuple[str, str]:
    templates: tuple[str, ...] = ("{} = {}",) * 4 + (
        "set {} to {}",
        "let {} = {}",
        "calculate {} = {}",
        "compute {} as {}",
    )
    templates += ("initialize {} to {}", "initialise {} = {}") * match[2].isdigit()
    return rng.choice(templates).format(match[1], _describe_expression(match[2], rng)), match[0]


def _describe_condition(match: re.Match[str], rng: random.Random) -> tuple[str, str]:
    templates = {
        "if": ("if {} then", "if {} then", "if {}", "if ({}) then"),
        "else if": ("else if {} then", "elseif {} then", "elif {}", "otherwise if {}"),
        "while": ("while {} do", "while {}", "repeat while {}", "while ({}) do"),
    }[match[1]]
    return rng.choice(templates).format(_describe_expression(match[2], rng)), match[0]


def _describe_counted_loop(match: re.Match[str], rng: random.Random) -> tuple[str, str]:
    declares, name, first, comparison, last = match.groups("")
    if comparison == "<":
        last += " - 1"
    is_descending, stride = comparison.startswith(">"), rng.choice((1, 1, 1, 1, 1, 2, 3))
    to = rng.choice(("downto", "down to", "to")) if is_descending else "to"
    step = f"for {name} {rng.choice(('=', '=', 'from'))} {_describe_expression(first, rng)} {to} "
    step += _describe_expression(last, rng)
    if stride > 1 or (is_descending and to == "to"):
        step += (
            f" {rng.choice(('step', 'step', 'by'))} {'-' * (is_descending and to == 'to')}{stride}"
        )
    sign = "-" if is_descending else "+"
    update = f"{name}{sign}{sign}" if stride == 1 else f"{name} {sign}= {stride}"
    condition = f"{name} {'>=' if is_descending else '<='} {last}"
    return step + " inclusive", f"for ({declares}{name} = {first}; {condition}; {update})"


def _describe_function(match: re.Match[str], rng: random.Random) -> tuple[str, str]:
    type_name, name = match[1], match[2]
    parameters = re.findall(r"(\w+) (\w+)(\[\])?", match[3])
    verb = rng.choice(
        ("procedure", "subroutine") if type_name == "void" else ("function", "define")
    )
    if rng.random() < 0.5:
        code = ", ".join(f"int {parameter}{array}" for _, parameter, array in parameters)
        parameter_list = ", ".join(parameter for _, parameter, _ in parameters)
        return (
            f"{verb} {name}({parameter_list})",
            f"{'void' if type_name == 'void' else 'int'} {name}({code})",
        )
    separator = rng.choice((" : ", " as "))
    parameter_list = ", ".join(
        f"{parameter}{separator}{'array of ' * bool(array)}{_TYPES[parameter_type][0]}"
        for parameter_type, parameter, array in parameters
    )
    returns = (
        "" if type_name == "void" else rng.choice((" returns ", separator)) + _TYPES[type_name][0]
    )
    return f"{verb} {name}({parameter_list}){returns}", match[0]


def _make_describer(*templates: str) -> Describer:
    def describe_match(match: re.Match[str], rng: random.Random) -> tuple[str, str]:
        return rng.choice(templates).format(
            *(_describe_expression(x, rng) for x in match.groups())
        ), match[0]

    return describe_match


Describer = Callable[[re.Match[str], random.Random], tuple[str, str]]
_DESCRIBERS: tuple[tuple[str, Describer], ...] = (
    (r"(?:int|long long) (\w+(?:, \w+)*);", _describe_variables),
    (rf"({_TYPE}) (\w+)\[(\w+)\];", _describe_array),
    (r"const \w+ (\w+) = ([\w.]+);", _make_describer("constant {} = {}", "const {} = {}")),
    (rf"cin >> ({_SIMPLE_CODE});", _describe_input),
    (rf"cout << ({_SIMPLE_CODE});", _describe_output),
    (r"(?:int |double |bool |string |char )?([\w\[\]]+) = ([^;{},]+);", _describe_assignment),
    (rf"(if|else if|while) \(({_SIMPLE_CODE})\)", _describe_condition),
    (
        r"for \((int )?(\w+) = ([^;,]+); \2 (<=?|>=) ([^;&|]+); \2(?:\+\+|--)\)",
        _describe_counted_loop,
    ),
    (r"for \(auto &?(\w+) : (\w+)\)", _make_describer("for each {} in {}", "for {} in {}")),
    (
        rf"({_TYPE}|void) (?!main)(\w+)\(((?:(?:{_TYPE}) \w+(?:\[\])?(?:, )?)*)\)",
        _describe_function,
    ),
    (
        r"swap\(([^,]+), ([^,]+)\);",
        _make_describer("swap {} and {}", "swap {}, {}", "exchange {} with {}"),
    ),
    (r"(\w+\([^;]*\));", _make_describer("call {}", "{}")),
    (rf"return ({_SIMPLE_CODE});", _make_describer("return {}")),
    (r"else", _make_describer("else", "else", "otherwise")),
    (r"break;", _make_describer("break", "exit loop", "exit for", "exit while", "stop the loop")),
)
