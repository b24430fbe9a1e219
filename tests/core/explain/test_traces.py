"""The stepped algorithms of By hand: the textbook figures, and their agreement with the mining engine."""

from itertools import combinations

import pytest
from helpers.document_text import extract_text, flatten_spans, iter_lines
from helpers.oracle import find_frequent_itemsets, make_basket_data, make_random_data
from helpers.sample_runs import load_sample
from helpers.textbook_data import NINE_BASKETS, SIX_BASKETS

from assoclab.core import associate
from assoclab.core.analysis.condensed import ExtensionCounts
from assoclab.core.analysis.row_sets import RowSet
from assoclab.core.errors import LimitError
from assoclab.core.explain.pages.closed_and_maximal import build_charm_page, build_maximal_page
from assoclab.core.explain.pages.closure import build_closure_page
from assoclab.core.explain.pages.eclat import build_eclat_page
from assoclab.core.explain.pages.fp_tree import build_fp_tree_page
from assoclab.core.explain.pages.generalized import build_generalized_page, list_terms
from assoclab.core.explain.pages.itemset_rules import build_itemset_rules_page
from assoclab.core.explain.pages.steps import Notation
from assoclab.core.explain.traces.border import find_negative_border, is_possible
from assoclab.core.explain.traces.charm import CharmAction, trace_charm
from assoclab.core.explain.traces.database import MAX_TIDSET_ROWS, VerticalDatabase
from assoclab.core.explain.traces.eclat import trace_eclat, trace_maximal
from assoclab.core.explain.traces.fp_growth import FpGrowthTrace, TieRule
from assoclab.core.explain.traces.itemset_rules import list_premises, trace_itemset_rules
from assoclab.core.mining.items import Items
from assoclab.core.progress import Progress

SEEDS = range(20)


def make_database(data, min_count):
    return VerticalDatabase.from_items(Items.from_dataset(data), min_count)


def trace_fp_growth(database, tie_order=TieRule.NAME):
    return FpGrowthTrace.from_database(database, tie_order, Progress())


def abbreviate_items(items, itemset):
    """Return the last character of each item's name, so that I2, I1 is "21"."""
    return "".join(items.get_display_name(item)[-1] for item in itemset)


def format_nodes(items, nodes):
    return " ".join(f"{abbreviate_items(items, path)}:{count}" for path, count in nodes)


def mine_random_data(seed):
    """Return (model, database) for a seeded table, at a minimum count from 1 to 4."""
    data = make_random_data(seed, row_count=6 + seed, attribute_count=3 + seed % 4, max_labels=2)
    model = associate(data, f"AllRules -M {1 + seed % 4} -C 2/3").model
    return model, VerticalDatabase.from_items(model.items, model.min_count)


def list_engine_counts(model, kind):
    itemsets = model.list_itemsets(kind, Progress())
    return {itemsets.members[index]: count for index, count in enumerate(itemsets.counts.tolist())}


def test_fp_tree_of_the_nine_baskets():
    trace = trace_fp_growth(make_database(NINE_BASKETS, 2))
    items = trace.database.items
    assert (
        format_nodes(items, (((item,), count) for item, count in trace.tree.header.items()))
        == "2:7 1:6 3:6 4:2 5:2"
    )
    expected_nodes = "2:7 21:4 213:2 2135:1 214:1 215:1 23:2 24:1 1:2 13:2"
    assert sorted(format_nodes(items, trace.tree.nodes).split()) == sorted(expected_nodes.split())
    bases = {
        abbreviate_items(items, step.suffix): format_nodes(items, step.pattern_base)
        for step in trace.projections
    }
    assert [bases[item] for item in "54312"] == ["21:1 213:1", "21:1 2:1", "21:2 2:2 1:2", "2:4", ""]
    assert format_nodes(items, trace.build_partial_tree(2).nodes) == "2:2 21:1 215:1 24:1"
    expected_row = "I3 | {I2, I1: 2}, {I2: 2}, {I1: 2} | <I2: 4, I1: 2>, <I1: 2> | {I3: 6}, {I1, I3: 4}"
    assert expected_row in extract_text(build_fp_tree_page(trace, None))


@pytest.mark.parametrize(
    ("tie_order", "expected"),
    [(TieRule.NAME, "21345"), (TieRule.FIRST_APPEARANCE, "21354"), ((4, 3, 2, 0), "23154")],
)
def test_tie_order_reorders_only_equal_counts(tie_order, expected):
    trace = trace_fp_growth(make_database(NINE_BASKETS, 2), tie_order)
    assert abbreviate_items(trace.database.items, trace.tree.header) == expected
    assert len(trace.collect_itemsets()) == 13


def test_ties_by_name_are_in_natural_order():
    trace = trace_fp_growth(make_database(make_basket_data([["I10", "I2"]]), 1))
    assert [trace.database.items.get_display_name(item) for item in trace.tree.header] == ["I2", "I10"]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (NINE_BASKETS, "{1, 4, 5, 7, 8, 9} {1, 2, 3, 4, 6, 8, 9} {3, 5, 6, 7, 8, 9} {2, 4} {1, 8}"),
        (SIX_BASKETS, "1345 123456 2456 1356 12345"),
    ],
)
def test_textbook_tidsets(data, expected):
    database = make_database(data, 2)
    assert " ".join(map(Notation(database.items).format_tidset, database.tidsets.values())) == expected


def test_rules_of_an_itemset_of_the_nine_baskets():
    model = associate(NINE_BASKETS, "AllRules -M 2 -C 70%").model
    itemset = model.items.get_indices(["I1", "I2", "I5"])
    all_tests = trace_itemset_rules(model.items, itemset, 0, Progress())
    assert format_nodes(model.items, (test[:2] for test in all_tests)) == "12:4 15:2 25:2 1:6 2:7 5:2"
    text = extract_text(build_itemset_rules_page(model, itemset, 0.7, None, 0, Progress()))
    for expected in (
        "I1, I2 ==> I5 | 2/4 = 50% | Fails",
        "I1, I5 ==> I2 | 2/2 = 100% | Passes",
        "I2, I5 ==> I1 | 2/2 = 100% | Passes",
        "I1 ==> I2, I5 |  | Pruned by I1, I2 ==> I5",
        "I2 ==> I1, I5 |  | Pruned by I1, I2 ==> I5",
        "I5 ==> I1, I2 | 2/2 = 100% | Passes",
    ):
        assert expected in text


def test_rules_of_an_itemset_of_the_six_baskets():
    items = Items.from_dataset(SIX_BASKETS)
    tests = trace_itemset_rules(items, items.get_indices(list("ABDE")), 0.9, Progress())
    notation = Notation(items)
    assert notation.format_itemsets(test.premise for test in tests if test.passed) == "ABD, ADE, BDE, AD, DE"
    assert [
        (
            notation.format_itemset(test.premise),
            test.premise_count,
            notation.format_itemsets(test.pruned_premises),
        )
        for test in tests
        if not test.passed
    ] == [("ABE", 4, "AB, AE, BE, A, B, E"), ("BD", 4, "D")]


def test_closed_and_maximal_itemsets_of_the_six_baskets():
    database = make_database(SIX_BASKETS, 3)
    text = extract_text(build_charm_page(database, trace_charm(database), None))
    assert "Closed itemsets: B, BC, BD, BE, ABE, BCE, ABDE\n" in text
    assert "A and E | 1345 ⊂ 12345 | One within the other: replace A by AE, and keep E." in text
    assert "A and D | 1345 ∩ 1356 = 135 | Neither: AD starts a new branch." in text
    page = build_maximal_page(database, trace_maximal(database), None)
    for expected in (
        "The list: ABDE, BCE\n",
        "ABE | Skipped: it is within ABDE.",
        "It replaces BC. | ABDE, BCE",
    ):
        assert expected in extract_text(page)
    assert [title for title, _ in page.chart_data.bands] == ["Frequent: 19", "Closed: 7", "Maximal: 2"]


def test_charm_merges_equal_tidsets_and_prunes_the_second():
    database = make_database(make_basket_data(["AB", "AB", "C"]), 1)
    text = extract_text(build_charm_page(database, trace_charm(database), None))
    assert "A and B | 12 = 12 | Equal: replace A by AB, and prune B." in text and "\nB |" not in text


def test_generalized_itemset_and_closure_of_the_six_baskets():
    items = Items.from_dataset(SIX_BASKETS)
    page = build_generalized_page(
        items, items.get_indices("C"), items.get_indices(list("AD")), None, Progress()
    )
    expected = "supp(C, not A, not D) = supp(C) − supp(AC) − supp(CD) + supp(ACD) = 4 − 2 − 2 + 1 = 1."
    assert extract_text(page).startswith(expected)
    assert page.chart_data.region_counts == (0, 0, 1, 1, 0, 2, 1, 1) and page.chart_data.shaded_regions == {2}
    closure_page = build_closure_page(items, items.get_indices(list("AD")), None)
    assert extract_text(closure_page).startswith("t(AD) = 135 and i(135) = ABDE.")


@pytest.mark.parametrize("seed", SEEDS)
def test_searches_find_the_itemsets_of_the_engine(seed):
    model, database = mine_random_data(seed)
    expected = list_engine_counts(model, "all")
    for tie_order in (*TieRule, tuple(reversed(database.tidsets))):
        trace = trace_fp_growth(database, tie_order)
        assert trace.collect_itemsets() == expected
        assert sum(len(projection.itemsets) for projection in trace.projections) == len(expected)
    counts = {(item,): len(tidset) for item, tidset in database.tidsets.items()}
    counts |= {join.result.itemset: len(join.result.tidset) for join in trace_eclat(database)}
    assert {itemset: count for itemset, count in counts.items() if count >= model.min_count} == expected
    closed = [step.first for step in trace_charm(database) if step.action is CharmAction.CLOSED]
    assert sorted((itemset, len(tidset)) for itemset, tidset in closed) == sorted(
        list_engine_counts(model, "closed").items()
    )
    steps = trace_maximal(database)
    assert sorted(steps[-1].maximal_itemsets if steps else ()) == sorted(list_engine_counts(model, "maximal"))


@pytest.mark.parametrize("seed", SEEDS)
def test_rules_of_every_itemset_are_the_rules_of_the_engine(seed):
    model, _ = mine_random_data(seed)
    items, rules, passed_rules = model.items, model.rules, set()
    for itemset in list_engine_counts(model, "all"):
        tests = trace_itemset_rules(items, itemset, model.query.min_metric, Progress())
        premises = [premise for test in tests for premise in (test.premise, *test.pruned_premises)]
        assert sorted(premises) == sorted(list_premises(items, itemset))
        passed_rules |= {(frozenset(test.premise), frozenset(itemset)) for test in tests if test.passed}
    assert passed_rules == {
        (frozenset(rules.premises[index]), frozenset(rules.premises[index] + rules.consequents[index]))
        for index in range(len(rules))
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_closure_inclusion_exclusion_and_border_match_their_definitions(seed):
    model, _ = mine_random_data(seed)
    items, frequent, closed = (
        model.items,
        list_engine_counts(model, "all"),
        list_engine_counts(model, "closed"),
    )
    for itemset in list(frequent)[::3]:
        closure = ExtensionCounts.from_itemset(items, itemset, Progress()).closure
        summary = extract_text(build_closure_page(items, itemset, None)).partition("\n")[0]
        assert f") = {Notation(items).format_itemset(closure)}. " in summary
        assert summary.endswith("it is closed.") == (itemset in closed)
        required, negated = itemset[: seed % 3], itemset[seed % 3 :]
        total = sum(
            term.sign * term.support_count for term in list_terms(items, required, negated, Progress())
        )
        assert total == len(RowSet(items, required, tuple((item,) for item in negated)).find_rows())
    known = find_frequent_itemsets(items, model.min_count)
    assert find_negative_border(items, frequent, range(len(items))) == sorted(
        itemset
        for size in range(1, len(items) + 1)
        for itemset in combinations(range(len(items)), size)
        if itemset not in known
        and all(subset in known for subset in combinations(itemset, size - 1))
        and is_possible(items, itemset)
    )


@pytest.mark.parametrize(
    ("stem", "min_count"), [("six-baskets", 3), ("six-baskets", 7), ("weather.nominal", 4)]
)
def test_every_step_has_its_own_page_whose_counts_match_their_rows(stem, min_count):
    model = associate(load_sample(stem), f"AllRules -M {min_count}").model
    items, database, itemset = (
        model.items,
        VerticalDatabase.from_items(model.items, min_count),
        (0, 3, 6 % len(model.items)),
    )
    trace, joins = trace_fp_growth(database), trace_eclat(database)
    for build_page in (
        lambda step: build_fp_tree_page(trace, step),
        lambda step: build_eclat_page(database, joins, step),
        lambda step: build_charm_page(database, trace_charm(database), step),
        lambda step: build_maximal_page(database, trace_maximal(database), step),
        lambda step: build_closure_page(items, itemset, step),
        lambda step: build_itemset_rules_page(model, tuple(sorted(itemset)), 0.8, step, 0, Progress()),
        lambda step: build_generalized_page(items, (), itemset, step, Progress()),
    ):
        pages = [build_page(step) for step in range(build_page(None).step_count)]
        assert [page.step_index for page in pages] == list(range(len(pages)))
        assert len(set(map(extract_text, pages))) == len(pages)
        for span in (span for page in pages for line in iter_lines(page) for span in flatten_spans(line)):
            assert not isinstance(span.target, RowSet) or span.text == str(len(span.target.find_rows()))


def test_each_limit_is_stated():
    dense_database = make_database(make_basket_data([range(40)] * 2), 1)
    for run_algorithm in (trace_fp_growth, trace_eclat, trace_maximal):
        with pytest.raises(LimitError, match="up to 2,000"):
            run_algorithm(dense_database)
    with pytest.raises(LimitError, match="up to 2,000 steps"):
        trace_charm(make_database(make_basket_data(list(combinations(range(20), 19))), 1))
    with pytest.raises(LimitError, match="up to 200 nodes"):
        trace_fp_growth(make_database(make_basket_data(list(combinations(range(25), 2))), 1))
    with pytest.raises(LimitError, match="up to 40 frequent items"):
        make_database(make_basket_data([range(41)]), 1)
    with pytest.raises(LimitError, match="up to 100 rows, and the data has 101"):
        build_closure_page(Items.from_dataset(make_basket_data(["A"] * (MAX_TIDSET_ROWS + 1))), (0,), None)
    with pytest.raises(LimitError, match="up to 8 items"):
        trace_itemset_rules(dense_database.items, tuple(range(9)), 0.5, Progress())
    with pytest.raises(LimitError, match="up to 6 items"):
        list_terms(dense_database.items, (), tuple(range(7)), Progress())
