"""Finds the headers and ends of blocks that a single line does not show, before nesting."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from unstuck.translation.issues import Issue
from unstuck.translation.parsing import syntax_tree as tree
from unstuck.translation.parsing.blocks import Entry
from unstuck.translation.parsing.dialects import Dialect
from unstuck.translation.parsing.lexer import (
    INDENT_WIDTH,
    SUBSTEP_INDENT,
)
from unstuck.translation.parsing.syntax_tree import Statement

_CONTROL_WORD = re.compile(
    r"\b(?:if|unless|when|whenever|case|while|until|each|every|all|times|repeat\w*|keep|class)\b",
    re.IGNORECASE,
)


def resolve_boundaries(
    entries: list[Entry], dialect: Dialect, tolerance: int, issues: list[Issue]
) -> None:
    """Modify `entries` in place, and append to `issues`. `tolerance` is that of `build_blocks`."""
    _align_continuations(entries)
    if not dialect.end_markers:
        _find_implicit_headers(entries, tolerance)
    _remove_delimiters(entries)
    _attach_loop_conditions(entries, dialect, tolerance)
    _bound_repeated_steps(entries, issues)


def _get_steps(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.source.text]


def _align_continuations(entries: Sequence[Entry]) -> None:
    """Unnumbered lines may be indented from a step's number instead of from its text."""
    steps = _get_steps(entries)
    for index, step in enumerate(steps):
        rest = list(takewhile(lambda entry: not entry.source.is_numbered, steps[index + 1 :]))
        if not step.source.is_numbered or not rest:
            continue
        # `5.1` counts as indented more than it is, and so do the lines that continue it.
        shift = SUBSTEP_INDENT * step.source.step_number.count(".")
        is_indented = len(rest[0].source.indentation) > len(step.source.indentation)
        if rest[0].column + shift < step.column:
            opens_block = isinstance(step.statement, tree.Block) and not step.inline_body
            shift = step.column - rest[0].column + INDENT_WIDTH * opens_block
        for entry in rest if is_indented else ():
            entry.column += shift


def _find_implicit_headers(entries: Sequence[Entry], tolerance: int) -> None:
    """`NAME(a, b)` above an indented block defines a function. An unparsed line keeps its block."""
    steps = _get_steps(entries)
    defined = {step.statement.name for step in steps if isinstance(step.statement, tree.Function)}
    margin = min((len(step.source.indentation) for step in steps), default=0)
    for entry, following in pairwise(steps):
        old = entry.statement
        if following.column <= entry.column + tolerance:
            continue
        match old:
            case tree.Evaluate(tree.Call(name, arguments, "function")):
                names = [
                    argument.identifier for argument in arguments if isinstance(argument, tree.Name)
                ]
                is_outermost = len(entry.source.indentation) == margin
                if len(names) == len(arguments) and is_outermost and name not in defined:
                    parameters = [
                        tree.Variable(identifier, is_parameter=True) for identifier in names
                    ]
                    entry.statement = tree.Function(name, parameters, tree.Variable(name))
            case _ if type(old) is Statement and not entry.is_parsed:
                if _CONTROL_WORD.search(entry.source.text):
                    entry.statement = tree.Block()
        entry.statement.line, entry.statement.comment = old.line, old.comment


def _remove_delimiters(entries: list[Entry]) -> None:
    """Drop `begin`, `then` and headings, and the `end` of the whole program."""
    steps = _get_steps(entries)
    program_ends = [
        step for step in steps if _get_end_word(step) in ("algorithm", "program", "main")
    ]
    bare_ends = [
        step for step in steps if _get_end_word(step) == "" and "}" not in step.source.text
    ]
    if any(
        isinstance(step.statement, tree.Function) and step.statement.keyword == "algorithm"
        for step in steps
    ):
        program_ends = []
    for index, entry in enumerate(steps):
        follows_header = index and isinstance(steps[index - 1].statement, tree.Block)
        if _get_role(entry) == "begin" and not follows_header:
            later = [end for end in bare_ends if end.source.number > entry.source.number]
            is_indented = any(step.column > entry.column for step in steps[index + 1 : index + 2])
            aligned = [end for end in later if end.column <= entry.column and is_indented]
            program_ends += aligned[:1] or later[-1:]
    if len(bare_ends) == 1 and bare_ends[0] is steps[-1]:
        program_ends += bare_ends
    for entry in steps:
        old, role = entry.statement, _get_role(entry)
        if entry in bare_ends and entry.source.is_numbered:
            entry.statement = tree.Jump("stop", line=old.line, step_number=old.step_number)
        elif role and (role != "end" or entry in program_ends):
            comment = entry.source.text if role == "heading" else old.comment
            if comment or old.step_number:
                entry.source = replace(entry.source, text="")
                entry.statement = Statement(line=old.line, comment=comment)
                entry.statement.step_number = old.step_number
            else:
                entries.remove(entry)


def _get_role(entry: Entry) -> str:
    return entry.statement.role if isinstance(entry.statement, tree.Marker) else ""


def _get_end_word(entry: Entry) -> str | None:
    return getattr(entry.statement, "block_word", None) if entry.ended_kinds else None


def _attach_loop_conditions(entries: list[Entry], dialect: Dialect, tolerance: int) -> None:
    """Pair each `repeat` or `do` with the `until` or `while` line that ends it."""
    steps = _get_steps(entries)
    open_loops: list[Entry] = []
    for index, entry in enumerate(steps):
        loop, rest = entry.statement, steps[index + 1 :]
        if isinstance(loop, tree.DoWhile) and not loop.condition:
            open_loops.append(entry)
        elif isinstance(loop, tree.DoWhile):
            loop.condition_line = loop.line
        elif isinstance(loop, tree.While) and open_loops and not entry.inline_body:
            header = open_loops[-1]
            has_body = rest and rest[0].column > entry.column + tolerance
            is_aligned = entry.column <= header.column + tolerance and not has_body
            may_be_tail = is_aligned or "while" in dialect.end_markers
            is_until = entry.source.text.lower().startswith("until")
            if is_until or (may_be_tail and not _has_end_while(rest)):
                if steps[index - 1].source.text.startswith("}") and header.source.text[-1] == "{":
                    entries.remove(steps[index - 1])
                _end_do_loop(open_loops.pop(), entry, loop)


def _has_end_while(entries: Sequence[Entry]) -> bool:
    """Whether `entries` has an `end while` for a loop that starts before them."""
    open_kinds: list[str] = []
    for entry in entries:
        if entry.ended_kinds == {"while"} and not open_kinds:
            return True
        if entry.ended_kinds == {"while"} or (entry.kind == "while" and open_kinds[-1:] == ["do"]):
            open_kinds.pop()
        elif entry.kind in ("while", "do"):
            open_kinds.append(entry.kind)
    return False


def _end_do_loop(header: Entry, tail: Entry, loop: tree.While) -> None:
    assert isinstance(header.statement, tree.DoWhile)
    header.statement.condition = loop.condition
    header.statement.condition_line = tail.source.number
    header.is_bounded, tail.closes = True, header
    old = tail.statement
    tail.statement = Statement(line=old.line, comment=old.comment, step_number=old.step_number)


def _bound_repeated_steps(entries: list[Entry], issues: list[Issue]) -> None:
    """Turn `repeat steps 4 to 6 until …` into a loop around the steps before or after it."""
    for entry in list(entries):
        if not isinstance(step := entry.statement, tree.RepeatSteps):
            continue
        numbers = [other.source.step_number for other in entries]
        index, last_step = entries.index(entry), step.last_step or step.first_step
        first = numbers.index(step.first_step) if step.first_step in numbers else None
        if first == index + 1 and last_step in numbers[first:]:
            end = numbers.index(last_step, first) + 1
            while end < len(numbers) and (
                numbers[end] in ("", last_step) or numbers[end].startswith(f"{last_step}.")
            ):
                end += 1
            step.loop.line, step.loop.step_number = step.line, step.step_number
            entry.statement, entry.is_bounded = step.loop, True
            entries.insert(
                end, Entry(Statement(), entries[end - 1].source, entry.column, closes=entry)
            )
        elif (
            first is not None
            and first < index
            and step.last_step in ("", [number for number in numbers[:index] if number][-1])
            and isinstance(step.loop, tree.While)
        ):
            header = Entry(tree.DoWhile(line=step.line), entry.source, entries[first].column)
            entries.insert(first, header)
            _end_do_loop(header, entry, step.loop)
        else:
            issues.append(Issue(step.line, "step-repeat-range", {}, "error"))
