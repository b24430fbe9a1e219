import numpy as np
import pytest
from helpers.document_text import extract_text
from helpers.oracle import (
    compute_count_bounds,
    find_frequent_itemsets,
    list_subsets,
    make_basket_data,
    make_random_data,
)
from helpers.sample_runs import mine_sample

from assoclab.core import associate
from assoclab.core.analysis.condensed import ExtensionCounts, SupportBounds
from assoclab.core.explain.pages.itemset import build_itemset_page
from assoclab.core.mining.items import Items
from assoclab.core.progress import Progress


def summarize_frequent_itemsets(model):
    """Return the first line of the page of each frequent itemset."""
    itemsets = [itemset for itemset in find_frequent_itemsets(model.items, model.min_count) if itemset]
    return {
        itemset: extract_text(build_itemset_page(model, itemset, 0, Progress())).split("\n")[0]
        for itemset in itemsets
    }


def filter_by_kind(summaries, kind):
    return [itemset for itemset, text in summaries.items() if kind in text and f"not {kind}" not in text]


def test_six_baskets_has_expected_closed_maximal_and_non_derivable_itemsets():
    summaries = summarize_frequent_itemsets(mine_sample("six-baskets", "Apriori -D 0.5 -M 0.5"))

    def format_kind(kind):
        return " ".join(
            "".join("ABCDE"[item] for item in itemset) for itemset in filter_by_kind(summaries, kind)
        )

    assert len(summaries) == 19
    assert format_kind("closed") == "B BC BD BE ABE BCE ABDE"
    assert format_kind("maximal") == "BCE ABDE"
    assert format_kind("non-derivable") == "A B C D E AD AE CE DE"


def test_contact_lenses_has_expected_count_of_all_kinds():
    summaries = summarize_frequent_itemsets(mine_sample("contact-lenses"))
    kinds = "frequent", "closed", "maximal", "non-derivable"
    assert [len(filter_by_kind(summaries, kind)) for kind in kinds] == [38, 30, 15, 33]


def test_page_shows_bounds_and_closure_of_derivable_itemset():
    text = extract_text(build_itemset_page(mine_sample("six-baskets"), (0, 2, 3), 0, Progress()))
    assert "not maximal. It is derivable, with bounds [1, 1]" in text
    assert "A | c(AD) + c(AC) − c(A) | 3 + 2 − 4 | c(ACD) ≥ 1" in text
    assert "the closure is {A, B, C, D, E}" in text


@pytest.mark.parametrize("seed", range(25))
def test_bounds_and_closure_follow_their_definitions(seed):
    items, rng = Items.from_dataset(make_random_data(seed, attribute_count=6)), np.random.default_rng(seed)
    itemset = tuple(sorted(rng.choice(len(items), rng.integers(1, 6), replace=False).tolist()))
    counts = {subset: items.count_support(subset) for subset in list_subsets(itemset)}
    bounds = SupportBounds.from_itemset(items, itemset, Progress())
    assert (bounds.lower, bounds.upper) == compute_count_bounds(counts, itemset)
    for subset, value in enumerate(bounds.subset_bounds):
        assert sum(sign * counts[bounds.get_items(term)] for sign, term in bounds.iter_terms(subset)) == value
    closure = tuple(
        item for item in range(len(items)) if items.count_support((*itemset, item)) == counts[itemset]
    )
    assert ExtensionCounts.from_itemset(items, itemset, Progress()).closure == closure


def test_bounds_are_paged_and_omitted_above_size_limit():
    model = associate(make_basket_data([range(24), [0]]), "Apriori -M 1").model
    page = build_itemset_page(model, tuple(range(12)), 4080, Progress())
    assert page.entry_count == 4096 and "4,080 more terms" in extract_text(page)
    assert "must be derivable" in extract_text(build_itemset_page(model, tuple(range(24)), 0, Progress()))
