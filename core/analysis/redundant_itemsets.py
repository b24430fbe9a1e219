"""Detection of the itemsets that a longer itemset in the same list makes redundant."""

import numpy as np

from assoclab.core.array_types import BoolArray
from assoclab.core.mining.list_table import make_item_hashes
from assoclab.core.mining.patterns import Itemsets


def find_redundant_itemsets(itemsets: Itemsets) -> BoolArray:
    """Return, for each of `itemsets`, whether the list has it with one more item and the same count.

    In a list of all frequent itemsets, the others are the closed itemsets (Pasquier et al., 1999). An
    itemset and its count are compared by a 64-bit hash, from which one XOR removes an item.
    """
    if not len(itemsets):
        return np.zeros(0, bool)
    members, item_count = itemsets.members, len(itemsets.items)
    distinct_counts, count_ranks = np.unique(itemsets.counts, return_inverse=True)
    hashes = make_item_hashes(item_count + len(distinct_counts))
    member_hashes = hashes.take(members.flat)
    keys = np.bitwise_xor.reduceat(member_hashes, members.starts[:-1]) ^ hashes.take(item_count + count_ranks)
    subset_keys = np.sort(keys.repeat(members.sizes) ^ member_hashes)
    return subset_keys.take(subset_keys.searchsorted(keys), mode="clip") == keys
