"""Detection of Simpson's paradox: a rule's association in all rows is reversed within groups of rows.

An attribute stratifies the rows into groups: one for each label, and one for the missing value.

References:
    Simpson (1951), "The Interpretation of Interaction in Contingency Tables".
    Mantel and Haenszel (1959), "Statistical Aspects of the Analysis of Data from Retrospective Studies of
    Disease".
"""

import enum
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from assoclab.core.analysis.contingency import ContingencyTable
from assoclab.core.analysis.rule_selection import Itemset, RuleSelection
from assoclab.core.array_types import BoolArray, FloatArray, Int64Array
from assoclab.core.data.column import MISSING
from assoclab.core.data.dataset import Dataset
from assoclab.core.mining.index.bitsets import count_words, pack_bitset
from assoclab.core.mining.items import Items
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.patterns import Rules
from assoclab.core.mining.rules.query import RuleQuery
from assoclab.core.mining.rules.search import find_top_rules
from assoclab.core.progress import Progress

MIN_GROUP_ROWS = 5
"""A group is comparable if at least this many of its rows contain the premise, and this many do not."""
MAX_ITEM_PAIRS = 500

# An attribute with more groups of a sufficient size is assumed to be an identifier, and is not scanned.
_MAX_GROUPS = 250
# Limits on the memory of a scan. A word is 64 bits of a bitset, and a table is one rule in one group.
_WORDS_PER_BLOCK = 1 << 20
_MAX_CACHED_WORDS = 1 << 22
_TABLES_PER_BATCH = 1 << 16
_MAX_RULES_PER_BATCH = 1000
# A smaller leverage, or relative distance of an odds ratio from 1, is rounding error.
_TOLERANCE = 1e-12


class ReversalType(enum.IntEnum):
    """The effect of stratification on a rule, in ascending order of strength."""

    NOT_COMPARABLE = 0
    """Fewer than two groups are comparable."""
    NO_REVERSAL = 1
    MANTEL_HAENSZEL = 2
    """The Mantel-Haenszel odds ratio and the pooled odds ratio are on opposite sides of 1."""
    FULL = 3
    """The association is reversed in every comparable group."""


class ReversalStatistics(NamedTuple):
    """Arrays of one shape, with an element for each pair of a rule and a stratifying attribute."""

    reversal_types: Int64Array
    comparable_counts: Int64Array
    """The number of comparable groups."""
    reversed_counts: Int64Array
    """The number of comparable groups in which the association is reversed."""
    odds_ratios: FloatArray
    """The Mantel-Haenszel odds ratio of the comparable groups."""


class AttributeRanking(NamedTuple):
    """The attributes that have comparable groups for one rule, with the strongest reversal first."""

    attribute_indices: Int64Array
    statistics: ReversalStatistics


@dataclass(frozen=True, eq=False)
class StratifiedTable:
    """The contingency table of one rule in each non-empty group of one attribute."""

    selection: RuleSelection
    attribute_index: int
    codes: Int64Array
    """Shape (group count,): the label index of each group. The last may be MISSING."""
    groups: ContingencyTable
    """Each cell has shape (group count,)."""
    statistics: ReversalStatistics
    """Each array has shape (1,)."""

    @classmethod
    def from_selection(cls, selection: RuleSelection, attribute_index: int) -> Self:
        items, column = selection.items, selection.items.data.columns[attribute_index]
        group_count = len(column.texts) + 1
        # The modulo maps MISSING, which is -1, to the last group.
        row_groups = column.to_array().astype(np.intp) % group_count
        # Each row's cell, as an index into (f11, f10, f01, f00).
        row_cells = 2 * ~items.get_row_mask(selection.premise) + ~items.get_row_mask(selection.consequent)
        cell_counts = np.bincount(4 * row_groups + row_cells, minlength=4 * group_count).reshape(-1, 4)
        group_indices = np.flatnonzero(cell_counts.any(axis=1))
        codes = np.where(group_indices == group_count - 1, MISSING, group_indices)
        groups = ContingencyTable.from_cells(*cell_counts[group_indices].T)
        statistics = _compute_statistics(np.sign(selection.table.determinant), groups, np.zeros(1, np.int64))
        return cls(selection, attribute_index, codes, groups, statistics)

    @property
    def reversal_type(self) -> ReversalType:
        return ReversalType(self.statistics.reversal_types[0])

    def get_group_table(self, group_index: int) -> ContingencyTable:
        return ContingencyTable(*(cell[group_index] for cell in self.groups.cells))


@dataclass(frozen=True, eq=False)
class RuleReversals:
    """The strongest reversal of some rules. Each array has one element for each rule checked."""

    rules: Rules
    rule_indices: Int64Array
    reversal_types: Int64Array
    """The strongest ReversalType over all attributes."""
    attribute_indices: Int64Array
    """The first attribute that gives that type."""
    reversing_attribute_counts: Int64Array

    @cached_property
    def reversed_entries(self) -> Int64Array:
        """The indices of the elements that have a reversal, with the full reversals first."""
        entries = np.flatnonzero(self.reversal_types > ReversalType.NO_REVERSAL)
        return entries[np.argsort(-self.reversal_types[entries], kind="stable")]


def is_comparable(groups: ContingencyTable) -> BoolArray:
    """Return, for each of `groups`, whether it has MIN_GROUP_ROWS rows both with and without the premise."""
    return (groups.a >= MIN_GROUP_ROWS) & (groups.n - groups.a >= MIN_GROUP_ROWS)


def compute_mantel_haenszel_terms(groups: ContingencyTable) -> tuple[FloatArray, FloatArray]:
    """Return each group's term in the numerator and the denominator. Both are 0 unless it is comparable."""
    weights = is_comparable(groups) / np.maximum(groups.n, 1)
    return groups.f11 * groups.f00 * weights, groups.f10 * groups.f01 * weights


def rank_attributes(selection: RuleSelection, progress: Progress) -> AttributeRanking:
    """Stratify the selected rule by every attribute outside it, and rank those with comparable groups."""
    empty = np.zeros(0, np.int64)
    batches: list[tuple[NDArray[Any], ...]] = [(empty, empty, empty, empty, np.zeros(0))]
    for _, block_attributes, block_statistics in _scan_rules(selection.rules, progress):
        batches.append((block_attributes, *(array[0] for array in block_statistics)))
    attribute_indices, *arrays = map(np.concatenate, zip(*batches, strict=True))
    statistics = ReversalStatistics(*arrays)
    reversed_fractions = statistics.reversed_counts / np.maximum(statistics.comparable_counts, 1)
    order = np.lexsort((-reversed_fractions, -statistics.reversal_types))
    order = order[statistics.reversal_types[order] > ReversalType.NOT_COMPARABLE]
    return AttributeRanking(attribute_indices[order], ReversalStatistics(*(array[order] for array in arrays)))


def find_reversals(rules: Rules, progress: Progress, rule_indices: Int64Array | None = None) -> RuleReversals:
    """Stratify the rules at `rule_indices`, by default all of them, by every attribute outside the rule."""
    rule_indices = np.arange(len(rules)) if rule_indices is None else rule_indices
    reversal_types, attribute_indices, attribute_counts = np.zeros((3, len(rule_indices)), np.int64)
    for batch, block_attributes, statistics in _scan_rules(rules.take(rule_indices), progress):
        block_types = statistics.reversal_types
        strongest_types = block_types.max(axis=1)
        is_stronger = strongest_types > reversal_types[batch]
        attribute_indices[batch][is_stronger] = block_attributes[block_types.argmax(axis=1)][is_stronger]
        reversal_types[batch][is_stronger] = strongest_types[is_stronger]
        attribute_counts[batch] += (block_types > ReversalType.NO_REVERSAL).sum(axis=1)
    return RuleReversals(rules, rule_indices, reversal_types, attribute_indices, attribute_counts)


def mine_item_pairs(items: Items, progress: Progress) -> Rules:
    """Return one rule for each of the MAX_ITEM_PAIRS pairs with the highest positive leverage, in item order.

    A run seldom lists the rule behind a paradox, because its confidence need not be high.
    """
    # The search finds each pair in both directions.
    query = RuleQuery(Metric.LEVERAGE, _TOLERANCE, 2 * MAX_ITEM_PAIRS, max_size=2)
    rules = find_top_rules(items, MIN_GROUP_ROWS, query, progress)
    premise_items, consequent_items = rules.premises.flat, rules.consequents.flat
    order = np.lexsort((consequent_items, premise_items))
    return rules.take(order[(premise_items < consequent_items)[order]])


def _compute_statistics(
    pooled_signs: FloatArray, groups: ContingencyTable, group_starts: Int64Array
) -> ReversalStatistics:
    """Return the reversal statistics of `groups`. `pooled_signs` is the sign of each rule's association in
    all rows.

    The last axis of `groups` spans the groups of several attributes. `group_starts` has the index of each
    attribute's first group.
    """
    comparable_mask = is_comparable(groups)
    reversed_mask = comparable_mask & (groups.determinant * pooled_signs < 0)
    comparable_counts, reversed_counts, numerators, denominators = (
        np.add.reduceat(terms, group_starts, axis=-1)
        for terms in (comparable_mask * 1, reversed_mask * 1, *compute_mantel_haenszel_terms(groups))
    )
    is_ratio_reversed = (numerators - denominators) * pooled_signs < -_TOLERANCE * (numerators + denominators)
    reversal_types = np.select(
        [comparable_counts < 2, reversed_counts == comparable_counts, is_ratio_reversed],
        [ReversalType.NOT_COMPARABLE, ReversalType.FULL, ReversalType.MANTEL_HAENSZEL],
        ReversalType.NO_REVERSAL,
    )
    with np.errstate(all="ignore"):
        return ReversalStatistics(
            reversal_types, comparable_counts, reversed_counts, numerators / denominators
        )


def _scan_rules(rules: Rules, progress: Progress) -> Iterator[tuple[slice, Int64Array, ReversalStatistics]]:
    """Yield (slice of `rules`, attribute indices, statistics) in batches, which bound the memory used.

    The arrays of the statistics have shape (rules in the slice, attributes).
    """
    if not len(rules):
        return
    data, start_attribute = rules.items.data, 0
    pooled_signs = np.sign(ContingencyTable.from_rules(rules).determinant)

    @lru_cache(maxsize=_MAX_CACHED_WORDS // count_words(len(data)))
    def get_bitset(itemset: Itemset) -> Int64Array:
        return pack_bitset(rules.items.get_row_mask(itemset))

    for block in _iter_group_blocks(data, progress):
        count_by_group = _make_group_counter(block, get_bitset, progress)
        end_attribute = int(block.attribute_indices[-1]) + 1
        batch_size = max(1, min(_TABLES_PER_BATCH // block.group_count, _MAX_RULES_PER_BATCH))
        for start in range(0, len(rules), batch_size):
            attributes_done = start_attribute + (end_attribute - start_attribute) * start / len(rules)
            progress.report_status("Checking for Simpson's paradox", attributes_done / len(data.columns))
            batch = slice(start, start + batch_size)
            statistics = _scan_batch(rules.take(batch), pooled_signs[batch, None], block, count_by_group)
            yield batch, block.attribute_indices, statistics
        start_attribute = end_attribute


def _scan_batch(
    rules: Rules,
    pooled_signs: FloatArray,
    block: _GroupBlock,
    count_by_group: Callable[[Itemset], Int64Array],
) -> ReversalStatistics:
    """Return the statistics of `rules` for the attributes of `block`.

    An attribute that occurs in a rule is NOT_COMPARABLE for that rule.
    """
    counts = []
    for index in range(len(rules)):
        premise, consequent = rules.premises[index], rules.consequents[index]
        itemset = tuple(sorted(premise + consequent))
        counts.append((count_by_group(premise), count_by_group(consequent), count_by_group(itemset)))
    tables = ContingencyTable.from_totals(count_by_group(()), *np.array(counts).swapaxes(0, 1))
    statistics = _compute_statistics(pooled_signs, tables, block.group_starts)
    for side in (rules.premises, rules.consequents):
        is_item_attribute = rules.items.attributes[side.flat][:, None] == block.attribute_indices
        is_rule_attribute = np.logical_or.reduceat(is_item_attribute, side.starts[:-1])
        statistics.reversal_types[is_rule_attribute] = ReversalType.NOT_COMPARABLE
    return statistics


def _make_group_counter(
    block: _GroupBlock, get_bitset: Callable[[Itemset], Int64Array], progress: Progress
) -> Callable[[Itemset], Int64Array]:
    """Return a function that counts an itemset in each group of `block`. It caches, as itemsets recur."""

    @lru_cache(maxsize=min(_TABLES_PER_BATCH, _MAX_CACHED_WORDS // block.group_count) + 1)
    def count_by_group(itemset: Itemset) -> Int64Array:
        progress.raise_if_cancelled()
        item_bitsets = (get_bitset((item,)) for item in itemset)
        return block.count_rows(reduce(np.bitwise_and, item_bitsets, get_bitset(())))

    return count_by_group


class _SparseBitset(NamedTuple):
    """The non-zero words of a bitset. In basket data they are few."""

    word_indices: Int64Array
    words: Int64Array


class _AttributeGroups(NamedTuple):
    attribute_index: int
    bitsets: list[_SparseBitset]
    """The rows of each group."""
    has_complement: bool
    """There is one bitset, and all other rows are a second group, which is counted by subtraction."""


class _GroupBlock:
    """The groups of several attributes, concatenated so that one vector operation counts rows in them all."""

    def __init__(self, attributes: Sequence[_AttributeGroups]) -> None:
        bitsets = [bitset for attribute in attributes for bitset in attribute.bitsets]
        self._word_indices, self._words = (np.concatenate(arrays) for arrays in zip(*bitsets, strict=True))
        self._bitset_starts = np.cumsum([0, *(len(bitset.words) for bitset in bitsets[:-1])])
        self.attribute_indices = np.array([attribute.attribute_index for attribute in attributes])
        has_complement = np.array([attribute.has_complement for attribute in attributes])
        group_counts = np.array([len(attribute.bitsets) for attribute in attributes]) + has_complement
        self.group_count = int(group_counts.sum())
        self.group_starts = group_counts.cumsum() - group_counts
        """The index of each attribute's first group."""
        self._is_complement = np.zeros(self.group_count, bool)
        self._is_complement[self.group_starts[has_complement] + 1] = True
        self._group_bitset_indices = np.cumsum(~self._is_complement) - 1

    def count_rows(self, bitset: Int64Array) -> Int64Array:
        """Return the number of rows of `bitset` in each group."""
        common_words = bitset.take(self._word_indices)
        common_words &= self._words
        word_counts = np.bitwise_count(common_words.view(np.uint64))
        counts = np.add.reduceat(word_counts, self._bitset_starts, dtype=np.int32)[self._group_bitset_indices]
        total_count = int(np.bitwise_count(bitset.view(np.uint64)).sum())
        return np.where(self._is_complement, total_count - counts, counts)


def _iter_group_blocks(data: Dataset, progress: Progress) -> Iterator[_GroupBlock]:
    """Yield, in blocks, the attributes that have from 2 to _MAX_GROUPS groups large enough to compare."""
    attributes, word_count = [], 0
    for attribute_index, column in enumerate(data.columns):
        progress.raise_if_cancelled()
        group_sizes = dict(enumerate([column.count_missing(), *column.count_labels()], MISSING))
        codes = [code for code, size in group_sizes.items() if size >= 2 * MIN_GROUP_ROWS]
        if not 2 <= len(codes) <= _MAX_GROUPS:
            continue
        has_complement = len(codes) == 2 and sum(group_sizes[code] for code in codes) == len(data)
        if has_complement:
            codes = [min(codes, key=group_sizes.__getitem__)]
        values = column.to_array()
        bitsets = [_compress_bitset(pack_bitset(values == code)) for code in codes]
        attributes.append(_AttributeGroups(attribute_index, bitsets, has_complement))
        word_count += sum(len(bitset.words) for bitset in bitsets)
        if word_count >= _WORDS_PER_BLOCK:
            yield _GroupBlock(attributes)
            attributes, word_count = [], 0
    if attributes:
        yield _GroupBlock(attributes)


def _compress_bitset(bitset: Int64Array) -> _SparseBitset:
    word_indices = bitset.nonzero()[0]
    return _SparseBitset(word_indices, bitset[word_indices])
