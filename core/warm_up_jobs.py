"""Tiny jobs that together call every kernel, the most often needed first."""

from typing import Any

import numpy as np

from assoclab.core.analysis.candidates import CandidateLevel
from assoclab.core.analysis.recount import recount_rules
from assoclab.core.analysis.redundancy import find_redundant_rules
from assoclab.core.analysis.significance import compute_log_p_values
from assoclab.core.api import associate, count_itemsets, itemsets
from assoclab.core.associators.apriori import Apriori
from assoclab.core.associators.base import Associator
from assoclab.core.associators.tertius import Tertius
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column, RowIndices
from assoclab.core.data.dataset import Dataset
from assoclab.core.filters import Randomize
from assoclab.core.formats.arff.cached_rows import CachedRowParser
from assoclab.core.formats.arff.token_cache import TokenCache
from assoclab.core.formats.arff.vector_tokenizer import PaddedBlock
from assoclab.core.jit.kernel import KERNELS, Kernel
from assoclab.core.mining.concatenation import concatenate_ranges
from assoclab.core.progress import Progress


def get_kernels() -> list[Kernel[Any, Any]]:
    """Return every kernel. Importing this module and the associators declares them all."""
    Associator.get_members()
    return KERNELS


def call_every_kernel(progress: Progress) -> None:
    dense_data = _make_baskets(8, [np.arange(item, 8) for item in range(4)])
    model = Apriori().run(dense_data, progress)
    count_itemsets(_make_baskets(6400, [np.array([item]) for item in range(40)]), 1, "all", progress)
    associate(dense_data, "Apriori -A -I", progress)
    associate(dense_data, "AllRules", progress)
    Randomize().apply_to(
        Dataset("warm-up", (Column.from_dense(Attribute("x", "numeric"), range(8)),), 8), progress
    )
    token_table = TokenCache(lambda *_: 0, progress).get_table()
    CachedRowParser(1, 0, progress).parse_block(PaddedBlock.from_bytes(b"a\n"), token_table)
    find_redundant_rules(model.rules, progress)
    compute_log_p_values(model.rules, progress)
    recount_rules(model.rules, model.rules.items, progress)
    CandidateLevel(model, model.cycles[-1], 2).count_by_status(progress)
    itemsets(dense_data, 1, "non-derivable", progress)
    concatenate_ranges(np.zeros(1, np.uint8), np.arange(2), np.zeros(1, np.int32), progress)
    Tertius(max_size=2).run(dense_data, progress)
    associate(dense_data, "PredictiveApriori -N 1", progress)
    associate(_make_baskets(2, [np.arange(2)] * 2), "GeneralizedSequentialPatterns", progress)


def _make_baskets(row_count: int, item_rows: list[RowIndices]) -> Dataset:
    """Return `row_count` baskets in which item i occurs in the rows `item_rows[i]`."""
    columns = (
        Column.from_sparse(Attribute(str(item), "nominal", ("t",)), row_count, rows, np.zeros(len(rows)))
        for item, rows in enumerate(item_rows)
    )
    return Dataset("warm-up", tuple(columns), row_count)
