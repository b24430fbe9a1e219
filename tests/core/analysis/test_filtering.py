import math
import random
import threading

import numpy as np
import pytest
from helpers.rule_factories import (
    SPECIAL_LABELS,
    enumerate_itemsets,
    make_dataset,
    make_random_dataset,
    sample_rules,
)

from assoclab.core.analysis.filtering import (
    ItemCondition,
    RangeCondition,
    RuleFilter,
    RuleIndex,
    SortOrder,
    argsort_column,
    select_itemsets,
)
from assoclab.core.analysis.measures import MEASURES, measures
from assoclab.core.analysis.redundancy import find_redundant_rules
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress


def get_rule_columns(rules, rule):
    premise_count, consequent_count, support_count = (
        int(counts[rule]) for counts in (rules.premise_counts, rules.consequent_counts, rules.support_counts)
    )
    f10, f01 = premise_count - support_count, consequent_count - support_count
    premise, consequent = rules.premises[rule], rules.consequents[rule]
    return {
        "items": {"premise": premise, "consequent": consequent},
        "premise": [rules.items.get_display_name(item).casefold() for item in premise],
        "consequent": [rules.items.get_display_name(item).casefold() for item in consequent],
        "number": rule + 1,
        "size": len(premise + consequent),
        "premise_count": premise_count,
        "consequent_count": consequent_count,
        "count": support_count,
        **measures(support_count, f10, f01, rules.row_count - support_count - f10 - f01),
    }


def filter_rules(rules, text="", *conditions):
    return RuleIndex(rules).select_rules(RuleFilter(text, conditions), None, Progress()).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_sort_by_every_column_matches_python_sort(seed):
    rules = sample_rules(make_random_dataset(seed), seed, 0.3)
    records, index = [get_rule_columns(rules, rule) for rule in range(len(rules))], RuleIndex(rules)
    for key in ("premise", "consequent", "number", "size", "count", "premise_count", *MEASURES):
        for descending in (False, True):
            defined = [rule for rule, record in enumerate(records) if record[key] == record[key]]
            expected = sorted(defined, key=lambda rule: records[rule][key], reverse=descending)
            expected += [rule for rule in range(len(rules)) if rule not in defined]
            assert (
                index.select_rules(RuleFilter(), SortOrder(key, descending), Progress()).tolist() == expected
            )


@pytest.mark.parametrize("seed", range(4))
def test_combined_filters_match_brute_force(seed):
    rules, rng = sample_rules(make_random_dataset(seed), seed), random.Random(seed)
    records, index = [get_rule_columns(rules, rule) for rule in range(len(rules))], RuleIndex(rules)
    if seed % 2:
        index.build_caches(Progress())
    redundant, match_count = find_redundant_rules(rules, Progress()) >= 0, 0
    for _ in range(40):
        word, hide_redundant_rules = rng.choice(["", "=X", "b=", "y"]), rng.random() < 0.3
        sides = rng.choice([("premise",), ("consequent",), ("premise", "consequent")])
        item_condition = ItemCondition(rng.randrange(len(rules.items)), sides)
        range_condition = rng.choice(
            [RangeCondition("size", 3, 3), RangeCondition("lift", 1.01), RangeCondition("phi", high=0.101)]
        )
        expected = [
            rule
            for rule, record in enumerate(records)
            if any(word.lower() in name for name in record["premise"] + record["consequent"])
            and any(item_condition.item in record["items"][side] for side in sides)
            and range_condition.low <= record[range_condition.key] <= range_condition.high
            and not (hide_redundant_rules and redundant[rule])
        ]
        actual = index.select_rules(
            RuleFilter(word, (item_condition, range_condition), hide_redundant_rules),
            SortOrder("count", True),
            Progress(),
        )
        assert actual.tolist() == sorted(expected, key=lambda rule: -records[rule]["count"])
        match_count += len(expected)
    assert match_count


def test_arrow_in_search_text_restricts_words_to_one_side():
    rules = sample_rules(make_random_dataset(1))
    item = rules.items.names.index("a=x")
    assert (
        filter_rules(rules, "==> a=x") == filter_rules(rules, "", ItemCondition(item, ("consequent",))) != []
    )
    assert filter_rules(rules, "a=x =>") == filter_rules(rules, "", ItemCondition(item, ("premise",))) != []


def test_text_of_rule_matches_that_rule_with_special_characters():
    rules = sample_rules(make_random_dataset(2, SPECIAL_LABELS), fraction=0.3)
    assert all(rule in filter_rules(rules, rules.format_rule(rule)) for rule in range(len(rules)))


def test_range_condition_tolerates_rounding_error_at_endpoints():
    items = Items.from_dataset(make_dataset({"p": "x", "q": "x"}, [[0, 0]] * 10))
    rules = Rules(items, ItemLists.from_lists([[0]]), ItemLists.from_lists([[1]]), *np.array([[5], [4], [3]]))
    assert get_rule_columns(rules, 0)["lift"] != 1.5
    assert filter_rules(rules, "", RangeCondition("lift", 1.5, 1.5)) == [0]
    assert filter_rules(rules, "", RangeCondition("lift", 1.5001, math.inf)) == []


def test_empty_rule_list_can_be_filtered_and_sorted():
    index = RuleIndex(Rules.create_empty(Items.from_dataset(make_random_dataset(0))))
    assert not len(
        index.select_rules(
            RuleFilter("a", (RangeCondition("lift", 1),), True), SortOrder("premise"), Progress()
        )
    )


@pytest.mark.parametrize("key", ["itemset", "size", "count"])
@pytest.mark.parametrize("size", [None, 2])
def test_itemsets_are_searched_and_sorted(key, size):
    itemsets = enumerate_itemsets(make_random_dataset(5))
    records = [
        {"itemset": [name.casefold() for name in names], "size": len(names), "count": count}
        for names, count in itemsets
    ]
    expected = [
        index
        for index, record in enumerate(records)
        if size in (None, record["size"]) and any("=y" in name for name in record["itemset"])
    ]
    expected.sort(key=lambda index: records[index][key], reverse=True)
    assert select_itemsets(itemsets, "=Y", size, SortOrder(key, True), Progress()).tolist() == expected != []


def test_query_during_build_caches_does_not_repeat_computation():
    index, events = RuleIndex(sample_rules(make_random_dataset(1), 1)), []
    query_progress = Progress(events.append)
    query_thread = threading.Thread(
        target=index.select_rules, args=(RuleFilter(hide_redundant=True), None, query_progress)
    )

    def start_query(_):
        query_thread.start()
        query_thread.join(0.05)

    index.build_caches(Progress(start_query))
    query_thread.join()
    assert not events


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("size", [0, 1, 2, 64, 500])
def test_argsort_column_is_stable_and_puts_nan_last(size, descending):
    values = random.Random(size).choices([0.0, -0.0, 0.5, -3, math.inf, -math.inf, math.nan], k=size)
    defined = [index for index in range(size) if not math.isnan(values[index])]
    expected = sorted(defined, key=values.__getitem__, reverse=descending)
    expected += [index for index in range(size) if index not in defined]
    assert argsort_column(np.array(values), descending).tolist() == expected
