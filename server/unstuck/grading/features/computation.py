"""Describes how a program computes its output, as checksums of parts of its value graph."""

import zlib
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import product
from typing import NamedTuple

from unstuck.grading.features.expression_values import TooComplexError
from unstuck.grading.features.value_flow import build_output_value
from unstuck.grading.features.values import ENDLESS, OUTPUT, Value, ValueGraph, get_polynomial
from unstuck.grading.parsing.terms import Term

_COMMUTATIVE_OPERATIONS = frozenset(["sum", "product", "and", "min", "max"])
_COMPARISONS, _SELECTIONS = ("negative", "zero"), ("select", "min", "max")
_STEP_DEPTH, _SUBGRAPH_DEPTH = 3, 12
_MAX_COMPARED_VALUES, _MAX_ORDERED_NODES = 4, 400


class Computation(NamedTuple):
    """The sets are empty if the program has no output, or is too complex to analyze."""

    literals: frozenset[int] = frozenset()
    """The numbers and text that reach the output."""
    steps: frozenset[int] = frozenset()
    """Each operation with its operands, up to `_STEP_DEPTH` deep."""
    subgraphs: frozenset[int] = frozenset()
    """The same at `_SUBGRAPH_DEPTH`. Programs with equal sets compute their output alike."""
    is_endless: bool = False
    """Whether no path reaches the end of the program."""


class _UndecidedError(Exception):
    """The order of the compared values does not decide a condition."""


def describe_computation(program: Term) -> Computation:
    graph = ValueGraph()
    try:
        output = _split_by_order(build_output_value(program, graph), graph)
    except TooComplexError, RecursionError, OverflowError, ValueError:
        # The last two come from constants that overflow to infinity or NaN.
        return Computation()
    if not output.operands:
        return Computation()
    levels = _compute_labels(_find_reachable(output))
    return Computation(
        frozenset(
            label for node, label in levels[0].items() if node.operation in ("constant", "text")
        ),
        frozenset(label for labels in levels[: _STEP_DEPTH + 1] for label in labels.values()),
        frozenset(levels[-1].values()),
        output.operands[-1].operation == ENDLESS,
    )


def _compute_labels(nodes: Sequence[Value]) -> list[dict[Value, int]]:
    """Return each node's Weisfeiler-Lehman label at each depth; the graph may have cycles."""
    levels = [{node: zlib.crc32(ascii((node.operation, node.detail)).encode()) for node in nodes}]
    for _ in range(_SUBGRAPH_DEPTH):
        levels.append({node: _refine_label(node, levels[-1]) for node in nodes})
    return levels


def _refine_label(node: Value, labels: Mapping[Value, int]) -> int:
    operands = [labels[operand] for operand in node.operands]
    if node.operation in _COMMUTATIVE_OPERATIONS:
        operands.sort()
    return zlib.crc32(repr((labels[node], operands)).encode())


def _find_reachable(root: Value) -> list[Value]:
    reachable, pending = {root}, [root]
    while pending:
        new = {*pending.pop().operands} - reachable
        reachable |= new
        pending += new
    return sorted(reachable, key=lambda node: node.index)


def _split_by_order(output: Value, graph: ValueGraph) -> Value:
    """If every condition compares two of a few values, return the output for each of their orders.

    All correct ways to sort or to select from these values then have one normal form.
    """
    nodes = _find_reachable(output)
    if len(nodes) > _MAX_ORDERED_NODES or any(node.operation == "loop" for node in nodes):
        return output
    compared = {
        factor
        for node in nodes
        if node.operation in (*_COMPARISONS, "min", "max")
        for operand in node.operands
        for factors in get_polynomial(operand)
        for factor in factors
    }
    while selections := {node for node in compared if node.operation in _SELECTIONS}:
        compared -= selections
        compared |= {operand for node in selections for operand in node.operands[-2:]}
    if not 2 <= len(compared) <= _MAX_COMPARED_VALUES:
        return output
    values, cases = sorted(compared, key=_compute_labels(nodes)[-1].__getitem__), []
    for ranks in product(range(len(values)), repeat=len(values)):
        if {*ranks} == {*range(max(ranks) + 1)}:
            try:
                case = _simplify_for_order(nodes, dict(zip(values, ranks, strict=True)), graph)
            except _UndecidedError:
                return output
            cases.append(case[output])
    return graph.make("cases", *values, *cases)


def _simplify_for_order(
    nodes: list[Value], ranks: Mapping[Value, int], graph: ValueGraph
) -> dict[Value, Value]:
    """Map each of `nodes`, which are sorted operands first, to a node without conditions."""
    # Equal values are replaced by the first of them.
    representatives = {rank: node for node, rank in reversed([*ranks.items()])}
    simplified = {node: representatives[rank] for node, rank in ranks.items()}
    for node in nodes:
        if node in simplified:
            continue
        operands = [simplified[operand] for operand in node.operands]
        match node.operation:
            case "negative" | "zero":
                result = _decide_comparison(node.operation, operands[0], ranks, graph)
            case "not":
                result = graph.negate(operands[0])
            case "and":
                result = graph.conjoin(operands)
            case "select":
                result = graph.select(*operands)
            case "min" | "max" if all(operand in ranks for operand in operands):
                result = (min if node.operation == "min" else max)(operands, key=ranks.__getitem__)
            case "sum":
                result = reduce(graph.add, operands)
            case "product":
                result = reduce(graph.multiply, operands, graph.make_constant(float(node.detail)))
            case "output":
                items = (
                    item
                    for operand in operands
                    for item in (operand.operands if operand.operation == OUTPUT else [operand])
                )
                result = graph.make(OUTPUT, *items)
            case _:
                result = graph.make(node.operation, *operands, detail=node.detail)
        simplified[node] = result
    return simplified


def _decide_comparison(
    operation: str, difference: Value, ranks: Mapping[Value, int], graph: ValueGraph
) -> Value:
    """Decide `difference < 0` or `difference == 0`, where it is `a - b` or `a - b - 1`."""
    terms = get_polynomial(difference)
    offset = terms.pop((), 0)
    signs = {coefficient: factors for factors, coefficient in terms.items()}
    if terms and (
        len(terms) != 2
        or signs.keys() != {1, -1}
        or offset not in ((0, -1) if operation == "negative" else (0,))
        or not all(len(factors) == 1 and factors[0] in ranks for factors in terms)
    ):
        raise _UndecidedError
    sign = offset + sum(coefficient * ranks[factors[0]] for factors, coefficient in terms.items())
    return graph.make_constant(sign < 0 if operation == "negative" else sign == 0)
