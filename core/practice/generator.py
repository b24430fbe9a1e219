"""Generates tables of transactions that are equally hard to mine by hand.

The seed selects a typical random table as the reference. Each exercise then starts as another random table,
and single cells are flipped until it has the reference's sizes of L(k) and number of rules. This is
stochastic hill climbing (Russell and Norvig, "Artificial Intelligence: A Modern Approach", section 4.1).
"""

import math
import random
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from assoclab.core.array_types import Int64Array
from assoclab.core.associators.all_rules import AllRules
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import OptionError
from assoclab.core.mining.thresholds import parse_fraction
from assoclab.core.progress import Progress

SETTING_RANGES = {
    "exercise_count": range(1, 201),
    "seed": range(1_000_000),
    "transaction_count": range(4, 21),
    "item_count": range(4, 9),
}
"""The values that each integer field of WorksheetSettings may have."""
_ITEM_NAMES = "ABCDEFGH"
_REFERENCE_SAMPLE_SIZE = 400
# The reference is the sampled table nearest to this: three levels, so that there is pruning, and a few rules.
_TARGET_LEVEL_COUNT = 3
_TARGET_RULE_COUNT = 6
_TARGET_ITEMSETS_PER_ITEM = 2.5
# A size of L(k), or a number of rules, may differ from the reference's by this part of it, rounded down.
_RELATIVE_MARGIN = 0.1
_FLIPS_PER_ATTEMPT = 400
_MAX_ATTEMPTS = 100


@dataclass(frozen=True)
class WorksheetSettings:
    """Equal settings give equal exercises, and a higher `exercise_count` only appends to them."""

    exercise_count: int = 5
    seed: int = 1
    transaction_count: int = 9
    item_count: int = 5
    min_support: str = "30%"
    """As in AllRules: a number of rows, or a part of them."""
    min_confidence: str = "70%"
    has_exercises: bool = True
    has_keys: bool = True

    def __post_init__(self) -> None:
        for name, values in SETTING_RANGES.items():
            if (value := getattr(self, name)) not in values:
                title = name.replace("_", " ")
                raise OptionError(f"The {title} must be from {values[0]} to {values[-1]:,}, not {value}.")
        if self.min_count >= self.transaction_count:
            raise OptionError(
                f"The support needs {self.min_count:,} of {self.transaction_count} transactions, which "
                "leaves nothing to work out. Lower it, or add transactions."
            )

    @property
    def associator(self) -> AllRules:
        return AllRules(min_support=self.min_support, min_confidence=self.min_confidence)

    @property
    def min_count(self) -> int:
        return self.associator.get_schedule(self.transaction_count).min_count


class _Difficulty(NamedTuple):
    level_sizes: Int64Array
    """Shape (item_count,): the sizes of L(1), L(2) and so on."""
    rule_count: int

    def compute_distance(self, reference: _Difficulty) -> int:
        """Return the sum of the differences from `reference` that exceed the margin."""
        counts, expected = (np.append(*difficulty) for difficulty in (self, reference))
        return int(np.maximum(abs(counts - expected) - (expected * _RELATIVE_MARGIN).astype(int), 0).sum())


class _TableSampler:
    """A table is an array of transactions, each a bit mask of its items.

    Tables are measured over all 2^item_count itemsets at once, since thousands are tried for one exercise.
    """

    def __init__(self, settings: WorksheetSettings) -> None:
        self._settings, self._min_count = settings, settings.min_count
        self._itemsets = np.arange(1 << settings.item_count)
        self._itemset_sizes = np.bitwise_count(self._itemsets)
        subsets = self._itemsets[:, None]
        is_premise = (subsets & self._itemsets == subsets) & (subsets > 0) & (subsets != self._itemsets)
        self._premises, self._rule_itemsets = is_premise.nonzero()
        confidence: Fraction = parse_fraction(settings.min_confidence)
        premise_counts = range(settings.transaction_count + 1)
        self._required_counts = np.array(
            [max(self._min_count, -(-confidence * count // 1)) for count in premise_counts]
        )
        """The support count that a rule needs, by the count of its premise."""

    def measure_table(self, table: Int64Array) -> _Difficulty:
        counts = (table[:, None] & self._itemsets == self._itemsets).sum(axis=0)
        sizes = np.bincount(
            self._itemset_sizes[counts >= self._min_count], minlength=self._settings.item_count + 1
        )
        is_rule = counts[self._rule_itemsets] >= self._required_counts[counts[self._premises]]
        return _Difficulty(sizes[1:], int(is_rule.sum()))

    def is_valid_table(self, table: Int64Array) -> bool:
        """Return whether every transaction has an item, and every item a transaction."""
        return bool(table.all() and np.bitwise_or.reduce(table) == self._itemsets[-1])

    def draw_table(self, rng: random.Random) -> Int64Array:
        """Return a valid table of random density. Only `rng.random` is the same in every Python release."""
        item_bits = [1 << item for item in range(self._settings.item_count)]
        while True:
            density = 0.25 + 0.6 * rng.random()
            rows = range(self._settings.transaction_count)
            table = np.array([sum(bit for bit in item_bits if rng.random() < density) for _ in rows])
            if self.is_valid_table(table):
                return table

    def select_reference(self, rng: random.Random) -> _Difficulty:
        def compute_penalty(difficulty: _Difficulty) -> float:
            target_itemset_count = _TARGET_ITEMSETS_PER_ITEM * self._settings.item_count
            # If every pair of large items is large, no triple is pruned.
            has_every_pair = difficulty.level_sizes[1] == math.comb(difficulty.level_sizes[0], 2)
            return float(
                1000 * (not difficulty.rule_count)
                + 10 * has_every_pair
                + 10 * abs(np.count_nonzero(difficulty.level_sizes) - _TARGET_LEVEL_COUNT)
                + abs(difficulty.rule_count - _TARGET_RULE_COUNT)
                + abs(difficulty.level_sizes.sum() - target_itemset_count)
            )

        sample = (self.measure_table(self.draw_table(rng)) for _ in range(_REFERENCE_SAMPLE_SIZE))
        return min(sample, key=compute_penalty)

    def find_table(self, reference: _Difficulty, rng: random.Random) -> Int64Array | None:
        """Return a table as difficult as `reference`, or None if one attempt does not reach it."""
        table = self.draw_table(rng)
        distance = self.measure_table(table).compute_distance(reference)
        for _ in range(_FLIPS_PER_ATTEMPT):
            if not distance:
                return table
            neighbor = table.copy()
            neighbor[int(rng.random() * len(table))] ^= 1 << int(rng.random() * self._settings.item_count)
            if self.is_valid_table(neighbor):
                neighbor_distance = self.measure_table(neighbor).compute_distance(reference)
                if neighbor_distance <= distance:
                    table, distance = neighbor, neighbor_distance
        return None


def generate_datasets(settings: WorksheetSettings, progress: Progress) -> list[Dataset]:
    """Return the baskets of each exercise. No two have the same transactions, in any order.

    Raise OptionError if `settings` allow too few such tables.
    """
    sampler, rng = _TableSampler(settings), random.Random(settings.seed)
    reference = sampler.select_reference(rng)
    tables: dict[tuple[int, ...], Int64Array] = {}
    while (table_count := len(tables)) < settings.exercise_count:
        for _ in range(_MAX_ATTEMPTS):
            progress.report_status("Making the exercises", table_count / settings.exercise_count)
            if (table := sampler.find_table(reference, rng)) is not None:
                tables.setdefault(tuple(sorted(table.tolist())), table)
            if len(tables) > table_count:
                break
        else:
            raise OptionError(
                f"These settings give only {table_count} different exercises of like difficulty. "
                "Use more transactions or items, or another seed."
            )
    return [_make_dataset(table, settings.item_count) for table in tables.values()]


def _make_dataset(table: Int64Array, item_count: int) -> Dataset:
    columns = (
        Column.from_dense(Attribute(name, "nominal", ("t",)), (table >> item & 1) - 1)
        for item, name in enumerate(_ITEM_NAMES[:item_count])
    )
    return Dataset("exercise", tuple(columns), len(table))
