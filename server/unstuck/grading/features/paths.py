"""Classifies control-flow paths as feasible or infeasible, and computes six metrics.

A path covers one function and executes each loop zero times or once. Paths are counted in groups,
never enumerated, so the cost is linear in the size of the graph.
"""

from collections.abc import Iterable
from math import log, log1p
from typing import NamedTuple

from unstuck.grading.features import intervals
from unstuck.grading.features.control_flow import ControlFlowGraph

_MAX_PATH_GROUPS = 8
"""Per node. Merging further groups can only make an infeasible path count as feasible."""


class PathMetrics(NamedTuple):
    feasible_paths: int
    infeasible_paths: int
    mean_feasible_length: float
    """In nodes per path."""
    mean_infeasible_length: float
    decisions: int
    unreachable_statements: int

    def to_log_scale(self) -> list[float]:
        """Logarithms, since the number of paths doubles with each decision."""
        return [log1p(log(1 + count)) for count in self[:2]] + [log1p(size) for size in self[2:]]


class PathAnalysis(NamedTuple):
    metrics: PathMetrics
    unreachable: frozenset[int]


class _PathGroup(NamedTuple):
    """Paths from a function's entry that result in the same variable ranges."""

    ranges: intervals.Ranges | None
    path_count: int
    nodes: int


def analyze_paths(graph: ControlFlowGraph) -> PathAnalysis:
    groups_by_node: list[list[_PathGroup]] = []
    for node in graph.nodes:
        incoming = _merge_groups(
            group for predecessor in node.predecessors for group in groups_by_node[predecessor]
        )
        outgoing = [
            _PathGroup(
                None if ranges is None else intervals.transfer_ranges(node, ranges),
                path_count,
                node_count + path_count,
            )
            for ranges, path_count, node_count in incoming
        ]
        groups_by_node.append([_PathGroup({}, 1, 0)] if node.action == "start" else outgoing)
    ends = (
        end for function in graph.functions.values() for end in (*function.returns, *function.exits)
    )
    complete = [group for end in ends for group in groups_by_node[end] if group.nodes]
    feasible = _sum_groups([group for group in complete if group.ranges is not None])
    infeasible = _sum_groups([group for group in complete if group.ranges is None])
    unreachable = frozenset(
        index
        for index, groups in enumerate(groups_by_node)
        if all(group.ranges is None for group in groups)
    )
    metrics = PathMetrics(
        feasible.path_count,
        infeasible.path_count,
        feasible.nodes / max(feasible.path_count, 1),
        infeasible.nodes / max(infeasible.path_count, 1),
        sum(node.action in ("holds", "repeats") for node in graph.nodes),
        sum(graph.nodes[index].action == "do" for index in unreachable),
    )
    return PathAnalysis(metrics, unreachable)


def _merge_groups(groups: Iterable[_PathGroup]) -> list[_PathGroup]:
    groups_by_ranges: dict[object, list[_PathGroup]] = {}
    for group in groups:
        key = None if group.ranges is None else frozenset(group.ranges.items())
        groups_by_ranges.setdefault(key, []).append(group)
    infeasible = [_sum_groups(groups_by_ranges.pop(None))] if None in groups_by_ranges else []
    feasible = [_sum_groups(members, members[0].ranges) for members in groups_by_ranges.values()]
    if len(feasible) > _MAX_PATH_GROUPS:
        feasible = [
            _sum_groups(feasible, intervals.join_ranges(group.ranges or {} for group in feasible))
        ]
    return feasible + infeasible


def _sum_groups(groups: list[_PathGroup], ranges: intervals.Ranges | None = None) -> _PathGroup:
    return _PathGroup(
        ranges, sum(group.path_count for group in groups), sum(group.nodes for group in groups)
    )
