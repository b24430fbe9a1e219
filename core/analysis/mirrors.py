"""Mirror pairs: the rules A => B and B => A, which have the same support, lift and p-value."""

import numpy as np

from assoclab.core.analysis.distinct_lists import DistinctLists
from assoclab.core.array_types import BoolArray, Int64Array
from assoclab.core.mining.items import ItemLists
from assoclab.core.mining.ordering import compute_dense_ranks
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress


def find_mirror_rules(premises: DistinctLists, consequents: DistinctLists, progress: Progress) -> Int64Array:
    """Return, for each rule with these sides, the index of its mirror, or -1 if the list has none."""
    sides = ItemLists.from_sizes(
        np.concatenate([premises.lists.sizes, consequents.lists.sizes]),
        np.concatenate([premises.lists.flat, consequents.lists.flat]),
    )
    side_ids = DistinctLists.from_lists(sides, progress).ids
    premise_ids = side_ids[premises.ids]
    consequent_ids = side_ids[consequents.ids + len(premises.lists)]
    pair_ids = compute_dense_ranks(
        np.minimum(premise_ids, consequent_ids) * len(sides) + np.maximum(premise_ids, consequent_ids),
        progress,
    )
    # Each unordered pair of sides has two slots, one for each direction.
    slots = 2 * pair_ids + (premise_ids < consequent_ids)
    rule_by_slot = np.full(2 * len(slots), -1, np.int64)
    rule_by_slot[slots] = np.arange(len(slots))
    return rule_by_slot[slots ^ 1]


def fold_mirror_pairs(rules: Rules, mirror_indices: Int64Array, mask: BoolArray) -> BoolArray:
    """Return `mask` without the less confident rule of each pair that is wholly in it, or else the later."""
    indices = np.flatnonzero(mask & (mirror_indices >= 0) & mask[mirror_indices])
    # The mirror's premise is this rule's consequent, and the rarer premise gives the higher confidence.
    excess_counts = rules.premise_counts[indices] - rules.consequent_counts[indices]
    is_folded = (excess_counts > 0) | ((excess_counts == 0) & (mirror_indices[indices] < indices))
    folded_mask = mask.copy()
    folded_mask[indices[is_folded]] = False
    return folded_mask
