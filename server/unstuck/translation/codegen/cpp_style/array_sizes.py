"""Default sizes for arrays whose steps give no usable size."""

import math
from collections.abc import Mapping

from unstuck.translation.inference.search import Choices
from unstuck.translation.parsing.cpp_statements import (
    find_declarators,
    get_node_text,
    replace_nodes,
)
from unstuck.translation.parsing.outline import Step

DEFAULT_ARRAY_SIZE = 1000
_DEFAULT_ELEMENT_COUNT = 10_000
"""The total for a multidimensional array of default size."""
_MAX_SIZE_DIGITS = 18
_MAX_STACK_ELEMENTS = 250_000
"""A larger array may overflow the stack."""


def format_default_sizes(dimensions: int) -> str:
    side = (
        DEFAULT_ARRAY_SIZE
        if dimensions < 2
        else max(round(_DEFAULT_ELEMENT_COUNT ** (1 / dimensions)), 2)
    )
    return f"[{side}]" * dimensions


def replace_unsafe_sizes(code: Mapping[Step, str], choices: Choices) -> dict[Step, str]:
    """Replace a size that the model invented and that is too large for the stack."""
    return {
        step: line if choices[step].is_verbatim else _replace_sizes(line, step.text)
        for step, line in code.items()
    }


def _replace_sizes(line: str, step_text: str) -> str:
    replacements = {}
    for declarator in find_declarators(line):
        arrays = declarator.find_wrappers("array_declarator")
        sizes = (get_node_text(array.child_by_field_name("size")) for array in arrays)
        numbers = [size for size in sizes if size.isdecimal() and len(size) <= _MAX_SIZE_DIGITS]
        values = (wrapper.child_by_field_name("value") for wrapper in declarator.wrappers)
        has_elements = any(value and value.named_children for value in values)
        is_invented = any(number not in step_text for number in numbers)
        if is_invented and not has_elements and math.prod(map(int, numbers)) > _MAX_STACK_ELEMENTS:
            name = get_node_text(declarator.name)
            replacements[arrays[0]] = name + format_default_sizes(len(arrays))
    return replace_nodes(line, replacements)
