"""Counts rules and finds the top k by merging states. merging/states.py defines the terms.

The layers and the roles that lead from one to the next form a graph, in which each path is one rule. A beam
search keeps only the most promising states of each layer, and so finds a threshold cheaply. It is repeated
with a wider beam and that threshold, until the beam drops no state. The result is then exact.

Reference: Bergman, Cire, van Hoeve and Hooker, "Discrete Optimization with Decision Diagrams", INFORMS
Journal on Computing 28(1), 2016.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import BoolArray, FloatArray, Int32Array, Int64Array
from assoclab.core.mining.merging.states import (
    LAYER_COST,
    MAX_LAYER_WORDS,
    Steps,
    group_equal_columns,
    widen_counts,
)
from assoclab.core.mining.rules import branch_and_bound
from assoclab.core.mining.rules.branch_and_bound import PruningThreshold
from assoclab.core.mining.rules.collector import (
    NO_THRESHOLD,
    TopRuleCollector,
    check_rule_limit,
    check_rule_size,
)
from assoclab.core.mining.rules.constraints import CONSEQUENT, OMITTED
from assoclab.core.mining.rules.partial_rules import PREMISE_COUNT, SUPPORT_COUNT, RuleLayer, RuleSpace

_FIRST_BEAM_WIDTH = 256
_BEAM_GROWTH = 6
_MAX_EDGES = 1 << 24
_MAX_TRACED_ROLES = 1 << 25
_PATHS_PER_BATCH = 1 << 15
_WORD_COST = 16


class _Edges(NamedTuple):
    """The edges into one layer. Those into state i are `starts[i]:starts[i + 1]`."""

    starts: Int32Array
    parents: Int32Array
    roles: NDArray[np.int8]
    min_sizes: NDArray[np.int16]
    """The fewest items on a path that ends with the edge."""


class _Graph(NamedTuple):
    edges: list[_Edges]
    last_layer: RuleLayer
    values: FloatArray
    """The metric of each state of `last_layer`."""
    accepted: Int64Array
    """The states of `last_layer` that meet the constraints."""
    path_count: int
    """The number of paths to those states."""
    is_exact: bool
    """False if the beam dropped a state."""


class _Paths(NamedTuple):
    """Paths from some layer to the last one. The first axis of each array has one element per path."""

    states: Int64Array
    last_states: Int64Array
    sizes: Int64Array
    roles: NDArray[np.int8]
    """Shape (path_count, item_count). The role of each item that the path has passed."""

    def take(self, indices: Int64Array) -> _Paths:
        return _Paths._make(array.take(indices, axis=0) for array in self)


def collect_by_merging(
    create_space: Callable[[], RuleSpace],
    collector: TopRuleCollector,
    limit: int,
    get_threshold: Callable[[], PruningThreshold],
) -> Steps[int]:
    """Add the top `limit` rules of the space to `collector`, and return the number of accepted rules.

    That number is exact only with `counts_all_rules`. `get_threshold` returns a threshold that `limit` rules
    are known to reach, which may rise between steps.
    """
    yield 100 * LAYER_COST
    space, accepted_count = create_space(), 0
    if space.constraints.counts_all_rules:
        if (graph := (yield from _build_graph(space, NO_THRESHOLD, None))) is None:
            return None
        accepted_count = graph.path_count
        check_rule_limit(min(accepted_count, limit), 2)
    threshold, beam_width = NO_THRESHOLD, _FIRST_BEAM_WIDTH
    while True:
        threshold = max(threshold, get_threshold(), key=lambda keys: _get_rank(space, *keys))
        if (graph := (yield from _build_graph(space, threshold, beam_width))) is None:
            return None
        check_rule_limit(min(graph.path_count, limit), 2)
        if graph.path_count >= limit:
            if limit * len(space.items) > _MAX_TRACED_ROLES:
                return None
            threshold = (yield from _trace_paths(space, graph, threshold, limit, None)) or threshold
        if graph.is_exact:
            break
        beam_width *= _BEAM_GROWTH
    yield from _trace_paths(space, graph, threshold, limit, collector)
    return max(accepted_count, graph.path_count)


def _get_rank(space: RuleSpace, values: Any, support_counts: Any, sizes: Any) -> tuple[Any, Any]:
    """Return two keys by which a better rule compares higher. The arguments are numbers or arrays."""
    return values, support_counts * space.constraints.breaks_ties_by_count * (len(space.items) + 1) - sizes


def _mark_reaching(space: RuleSpace, ranks: tuple[Any, Any], threshold: PruningThreshold) -> BoolArray:
    """Return which of `ranks` tie with `threshold` or are above it."""
    value, tie_key = _get_rank(space, *threshold)
    return (ranks[0] > value) | (ranks[0] == value) & (ranks[1] >= tie_key)


def _build_graph(space: RuleSpace, threshold: PruningThreshold, beam_width: int | None) -> Steps[_Graph]:
    """Return the graph of the states that can reach `threshold`, with at most `beam_width` in a layer.

    With no `beam_width`, the paths are only counted, and the graph has no edges.
    """
    constraints, layer = space.constraints, space.create_first_layer()
    path_counts: NDArray[Any] = np.ones(1, np.int64)
    all_edges, edge_count, is_exact, bounds = [], 0, True, np.zeros(1)
    for depth in range(len(space.items)):
        word_count = 3 * sum(array.size for array in layer)
        if word_count > MAX_LAYER_WORDS or edge_count > _MAX_EDGES:
            return None
        yield 4 * LAYER_COST + _WORD_COST * word_count
        role_list = space.list_roles(depth)
        layers, parent_lists = zip(
            *(space.assign_role(layer, depth, role) for role in role_list), strict=True
        )
        layer = RuleLayer._make(np.concatenate(arrays, axis=-1) for arrays in zip(*layers, strict=True))
        parents, roles = np.concatenate(parent_lists), np.repeat(role_list, list(map(len, parent_lists)))

        bounds = space.compute_bounds(layer, depth + 1)
        max_counts = np.minimum(layer.fields[SUPPORT_COUNT], constraints.max_count)
        ranks = _get_rank(space, bounds, max_counts, layer.min_sizes)
        retained = np.flatnonzero(
            (bounds >= constraints.min_metric) & _mark_reaching(space, ranks, threshold)
        )
        if not len(retained):
            return _Graph([], layer, bounds, retained, 0, is_exact)
        order, starts = group_equal_columns(layer.pack_keys().take(retained, axis=1))
        order = retained[order]
        if beam_width and len(starts) > beam_width:
            is_exact, group_sizes = False, np.diff(starts, append=len(order))
            tie_keys = np.maximum.reduceat(ranks[1][order], starts)
            is_selected = np.zeros(len(starts), bool)
            is_selected[np.lexsort((tie_keys, bounds[order[starts]]))[-beam_width:]] = True
            order, group_sizes = order[np.repeat(is_selected, group_sizes)], group_sizes[is_selected]
            starts = np.cumsum(group_sizes) - group_sizes

        parents, min_sizes = parents[order], layer.min_sizes[order]
        path_counts = np.add.reduceat(widen_counts(path_counts)[parents], starts)
        layer = layer.take(order[starts])._replace(min_sizes=np.minimum.reduceat(min_sizes, starts))
        bounds = bounds[order[starts]]
        if beam_width:
            edge_count += len(order)
            offsets = np.append(starts, len(order)).astype(np.int32)
            all_edges.append(
                _Edges(
                    offsets,
                    parents.astype(np.int32),
                    roles[order].astype(np.int8),
                    min_sizes.astype(np.int16),
                )
            )
    accepted = np.flatnonzero(space.mark_accepted(layer, bounds))
    return _Graph(all_edges, layer, bounds, accepted, int(path_counts[accepted].sum()), is_exact)


def _trace_paths(
    space: RuleSpace,
    graph: _Graph,
    threshold: PruningThreshold,
    limit: int,
    collector: TopRuleCollector | None,
) -> Steps[PruningThreshold]:
    """Follow the paths that reach `threshold` backwards from the last layer, and add them to `collector`.

    With no `collector`, follow only the best `limit`, and return the keys of the worst if there are so many.
    The best completion of a partial path is known exactly from `min_sizes`, so no path is a dead end.
    """
    last_states, support_counts = graph.accepted, graph.last_layer.fields[SUPPORT_COUNT]
    no_roles = np.zeros((len(last_states), len(space.items)), np.int8)
    stack = [(len(graph.edges), _Paths(last_states, last_states, np.zeros_like(last_states), no_roles))]
    while stack:
        depth, paths = stack.pop()
        if not len(paths.states):
            continue
        yield LAYER_COST + _WORD_COST * paths.roles.size // 2
        if not depth:
            if collector is not None:
                collector.add_rules(*_convert_to_table(space, graph, paths))
            elif len(paths.states) == limit:
                worst, size = paths.last_states[0], int(paths.sizes[0])
                return PruningThreshold(float(graph.values[worst]), int(support_counts[worst]), size)
            continue
        edges = graph.edges[depth - 1]
        starts = edges.starts[paths.states]
        degrees = edges.starts[paths.states + 1] - starts
        sources = np.repeat(np.arange(len(starts)), degrees)
        followed = np.arange(len(sources)) + (starts - np.cumsum(degrees) + degrees)[sources]
        last_states, sizes = paths.last_states[sources], paths.sizes[sources] + edges.min_sizes[followed]
        ranks = _get_rank(space, graph.values[last_states], support_counts[last_states], sizes)
        retained = np.flatnonzero(_mark_reaching(space, ranks, threshold))
        if collector is None:
            retained = retained[np.lexsort((ranks[1][retained], ranks[0][retained]))[-limit:]]
        batch_size = limit if collector is None else _PATHS_PER_BATCH
        for start in range(0, len(retained), batch_size):
            batch = retained[start : start + batch_size]
            extended, roles = paths.take(sources[batch]), edges.roles[followed[batch]]
            extended.states[:], extended.roles[:, depth - 1] = edges.parents[followed[batch]], roles
            extended.sizes[:] += roles != OMITTED
            stack.append((depth - 1, extended))
    return None


def _convert_to_table(space: RuleSpace, graph: _Graph, paths: _Paths) -> tuple[Int64Array, Int32Array]:
    """Return the complete `paths` as the (table, members) of `TopRuleCollector.add_rules`."""
    max_size, item_order = int(paths.sizes.max()), np.argsort(space.items)
    check_rule_size(max_size)
    roles = paths.roles[:, item_order]
    columns = np.argsort(roles == OMITTED, axis=1, kind="stable")[:, :max_size]
    roles = np.take_along_axis(roles, columns, axis=1)
    members = np.where(roles == OMITTED, 0, space.items[item_order][columns]).astype(np.int32)
    table = np.empty((len(members), branch_and_bound.RULE_COLUMN_COUNT), np.int64)
    fields = graph.last_layer.fields[:, paths.last_states]
    table[:, branch_and_bound.PREMISE_COUNT] = fields[PREMISE_COUNT]
    table[:, branch_and_bound.CONSEQUENT_COUNT] = space.count_rows_with_items(paths.roles == CONSEQUENT)
    table[:, branch_and_bound.SUPPORT_COUNT] = fields[SUPPORT_COUNT]
    table[:, branch_and_bound.RULE_SIZE] = paths.sizes
    table[:, branch_and_bound.CONSEQUENT_MASK] = (roles == CONSEQUENT) @ (1 << np.arange(max_size))
    return table, members
