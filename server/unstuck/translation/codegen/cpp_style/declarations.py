"""Declares each name once, before its first use, with an inferred type."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unstuck.translation.codegen.cpp_style.array_sizes import (
    DEFAULT_ARRAY_SIZE,
    format_default_sizes,
    replace_unsafe_sizes,
)
from unstuck.translation.codegen.cpp_style.initialization import initialize_to_zero
from unstuck.translation.codegen.cpp_style.type_inference import TypeInference
from unstuck.translation.inference.lexicon import Scope
from unstuck.translation.inference.search import Choices
from unstuck.translation.parsing.cpp_statements import (
    Statement,
    Symbol,
    get_node_text,
    parse_fragment,
    parse_statement,
)
from unstuck.translation.parsing.outline import Step, walk_steps

_UNTYPED_RESULT = re.compile(r"(?:function|subroutine|def) \w+ ?\(.*\):?", re.IGNORECASE)
_SIMPLE_TYPE = r"(?:int|long long|double|float|char|bool|string)"


class DeclaredProgram(NamedTuple):
    code: dict[Step, str]
    """The final line of each translated step."""
    inserted_declarations: dict[Step, list[Symbol]]
    """The declarations to insert before each step."""
    resized_steps: set[Step]
    """Steps that have an array of the default size."""


def declare_names(steps: Sequence[Step], choices: Choices, scope: Scope) -> DeclaredProgram:
    lines = {step: c.candidate.line for step, c in choices.items() if c.candidate}
    untyped_steps = {
        step for step, c in choices.items() if c.candidate and not c.candidate.has_type_word
    }
    regions = dict(_find_declaration_regions(steps, choices, lines))
    names = dict(scope)
    for line in lines.values():
        names |= {name.text: name for name in line.declared + line.inner}
    typed_names = {
        name.text
        for step, line in lines.items()
        if step not in untyped_steps
        for name in line.inner + (() if _UNTYPED_RESULT.fullmatch(step.text) else line.declared)
    }
    implied = (name for step in untyped_steps for name in lines[step].declared)
    untyped_names = {name.text for name in implied if name.type == "int"} - typed_names
    untyped_names |= {text for _, text in regions if text not in names}
    untyped_names -= scope.keys()
    names |= {text: Symbol(text, "int") for text in untyped_names - names.keys()}
    inference = TypeInference(lines.values(), names, untyped_names)

    def apply_inferred_type(name: Symbol) -> Symbol:
        if name.text not in untyped_names:
            return name
        type_name = inference.types[name.text] or (name.type if name.is_function else "int")
        return name._replace(type=type_name, dimensions=inference.count_dimensions(name.text))

    undeclared_names: dict[Step, list[Symbol]] = {}
    for (_, text), region in regions.items():
        undeclared_names.setdefault(region[0], []).append(apply_inferred_type(names[text]))
        for step in (step for step in walk_steps(region) if step in lines):
            plain = re.sub(rf"\b{_SIMPLE_TYPE} (?={text} = [^,;]*;)", "", lines[step].text)
            lines[step] = parse_statement(plain) or lines[step]
    code = {}
    for step, line in lines.items():
        code[step] = line.text
        if step in untyped_steps or _UNTYPED_RESULT.fullmatch(step.text):
            inner = [
                _adjust_parameter(apply_inferred_type(name), step, lines) for name in line.inner
            ]
            code[step] = _rewrite_types(
                code[step], line, [*map(apply_inferred_type, line.declared), *inner]
            )
    safe = replace_unsafe_sizes(code, choices)
    resized_steps = {step for step in code if safe[step] != code[step]}
    default_size = f"[{DEFAULT_ARRAY_SIZE}]"
    resized_steps |= {
        step for step in code if default_size in code[step] and default_size not in lines[step].text
    }
    resized_steps |= {
        step for step, names in undeclared_names.items() if any(name.dimensions for name in names)
    }
    return DeclaredProgram(initialize_to_zero(safe, choices), undeclared_names, resized_steps)


def format_declaration(name: Symbol) -> str:
    initializer = {"string": "", "bool": " = false"}.get(name.type, " = 0")
    initializer = " = {}" if name.dimensions or name.type.startswith("vector") else initializer
    return f"{name.type} {name.text}{format_default_sizes(name.dimensions)}{initializer};"


def _adjust_parameter(name: Symbol, header: Step, lines: dict[Step, Statement]) -> Symbol:
    """Drop array dimensions that a parameter has only from another variable of the same name."""
    body = "\n".join(lines[step].text for step in walk_steps(header.children) if step in lines)
    may_be_array = re.search(rf"\b{name.text}\[|(?:\w\(|, ){name.text}[,)]", body)
    return name if may_be_array or name in lines[header].inner else name._replace(dimensions=0)


def _find_declaration_regions(
    steps: Sequence[Step], choices: Choices, lines: dict[Step, Statement]
) -> Iterator[tuple[tuple[Step, str], Sequence[Step]]]:
    """Yield each undeclared name, with the steps of its function from its first use on."""
    functions = [step for step in steps if step in lines and lines[step].is_function]
    top_level_steps = [step for step in steps if step not in functions]
    for body in top_level_steps, *(function.children for function in functions):
        missing_names = (
            text
            for step in walk_steps(body)
            if step in choices
            for text in choices[step].undeclared_names
        )
        for text in dict.fromkeys(missing_names):
            for index, step in enumerate(body):
                if any(
                    text in lines[other].referenced_names
                    for other in walk_steps([step])
                    if other in lines
                ):
                    while body[index] in lines and lines[body[index]].continues_block and index:
                        index -= 1
                    yield (step, text), body[index:]
                    break


def _rewrite_types(code: str, line: Statement, symbols: Sequence[Symbol]) -> str:
    changed = [new for new in symbols if new not in line.declared + line.inner]
    if changed and line.kind == "declaration" and not code.startswith("const"):
        top = parse_fragment(code)[0].named_children[0]
        groups: dict[str, list[str]] = {}
        for name, part in zip(symbols, top.children_by_field_name("declarator"), strict=False):
            is_new_array = name.dimensions and part.type == "identifier"
            text = (
                format_declaration(name)[len(name.type) + 1 : -1]
                if is_new_array
                else get_node_text(part)
            )
            groups.setdefault(name.type, []).append(text)
        return " ".join(f"{type_name} {', '.join(texts)};" for type_name, texts in groups.items())
    for name in changed:
        sizes = re.sub(r"\d+", "", format_default_sizes(name.dimensions), count=1)
        array = sizes * line.is_function
        code = re.sub(
            rf"\b(?:{_SIMPLE_TYPE}|void) (&?){name.text}\b(?:\[\])?",
            rf"{name.type} \1{name.text}{array}",
            code,
            count=1,
        )
    return code
