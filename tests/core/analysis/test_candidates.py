from collections import Counter
from itertools import combinations

import pytest
from helpers.oracle import find_frequent_itemsets, make_basket_data, make_random_data
from helpers.sample_runs import mine_sample

from assoclab.core import associate
from assoclab.core.analysis.candidates import CandidateLevel, CandidateStatus
from assoclab.core.errors import Cancelled
from assoclab.core.jit.kernel import ForceCompileProgress
from assoclab.core.progress import Progress


def classify_by_definition(model, k):
    """Return {candidate: status} for level `k`, by joining all of L(k-1)."""
    items, large, statuses = model.items, find_frequent_itemsets(model.items, model.min_count), {}
    class_items = [item for item in range(len(items)) if items.attributes[item] == model.class_index]
    non_class_items = [item for item in range(len(items)) if item not in class_items]
    for suffix in [(label,) for label in class_items] or [()]:
        previous_level = [
            candidate for candidate in combinations(non_class_items, k - 1) if candidate + suffix in large
        ]
        joined = [
            (*first, second[-1])
            for first, second in combinations(previous_level, 2)
            if first[:-1] == second[:-1]
        ]
        for candidate in joined if k > 1 else combinations(non_class_items, 1):
            status = CandidateStatus.LARGE if candidate + suffix in large else CandidateStatus.INFREQUENT
            if k > 1 and any(subset + suffix not in large for subset in combinations(candidate, k - 1)):
                status = CandidateStatus.PRUNED
            statuses[candidate + suffix] = (
                status if len(set(items.attributes[list(candidate)])) == k else CandidateStatus.SAME_ATTRIBUTE
            )
    return statuses


@pytest.mark.parametrize(
    "scheme", ["Apriori", "Apriori -A", "Apriori -Z", "Apriori -A -c 1 -Z", "FPGrowth -S"]
)
@pytest.mark.parametrize("seed", range(12))
def test_every_level_matches_textbook_apriori(seed, scheme):
    model = associate(
        make_random_data(seed, attribute_count=5, max_labels=2 if "FP" in scheme else 3), f"{scheme} -D 0.9"
    ).model
    cycle = model.cycles[-1]
    for k, size in enumerate((*cycle.itemset_counts, 0), 1):
        level, expected = CandidateLevel(model, cycle, k), classify_by_definition(model, k)
        candidates = level.list_candidates(tuple(CandidateStatus), 0, 10_000, Progress())
        assert [(candidate.itemset, candidate.status) for candidate in candidates] == list(expected.items())
        assert Counter(level.count_by_status(Progress())) == Counter(expected.values())
        assert level.status_counts[CandidateStatus.LARGE] == size
        for candidate in candidates:
            assert candidate.count == model.items.count_support(candidate.subset or candidate.itemset)
            if candidate.status is CandidateStatus.PRUNED:
                assert candidate.count < cycle.min_count and set(candidate.subset) < set(candidate.itemset)


def test_contact_lenses_has_48_candidate_pairs():
    model = mine_sample("contact-lenses")
    totals = [
        list(CandidateLevel(model, model.cycles[-1], k).count_by_status(Progress()).values())
        for k in (1, 2, 4)
    ]
    assert totals == [[11, 1, 0, 0], [21, 27, 0, 7], [0, 0, 0, 0]]


@pytest.mark.parametrize("scheme", ["Apriori", "Apriori -A -N 99"])
@pytest.mark.parametrize(
    "statuses",
    [tuple(CandidateStatus), (CandidateStatus.LARGE,), (CandidateStatus.INFREQUENT, CandidateStatus.PRUNED)],
)
@pytest.mark.parametrize("k", [1, 2, 3])
def test_concatenated_pages_equal_full_list(scheme, statuses, k):
    model = mine_sample("contact-lenses", scheme)
    level = CandidateLevel(model, model.cycles[-1], k)
    expected = [
        candidate
        for candidate in level.list_candidates(tuple(CandidateStatus), 0, 999, Progress())
        if candidate.status in statuses
    ]
    pages = [
        level.list_candidates(statuses, start, 4, Progress()) for start in range(0, len(expected) + 5, 4)
    ]
    assert [candidate for page in pages for candidate in page] == expected


def test_page_is_listed_without_visiting_entire_level():
    model = associate(make_basket_data([range(40)] * 3), "Apriori -D 0.5 -C 1", ForceCompileProgress()).model
    level, progress = CandidateLevel(model, model.cycles[-1], 20), ForceCompileProgress()
    assert level.list_candidates([CandidateStatus.LARGE], 1, 2, progress)[0].itemset == (*range(19), 20)
    assert level.status_counts is None
    progress = Progress(lambda _: progress.cancel())
    with pytest.raises(Cancelled):
        level.count_by_status(progress)
