from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from helpers.document_text import extract_text
from helpers.oracle import make_random_data
from helpers.sample_runs import mine_sample, select_rule

from assoclab.core import associate
from assoclab.core.analysis import simpson
from assoclab.core.analysis.measures import odds_ratio
from assoclab.core.analysis.rule_selection import RuleSelection
from assoclab.core.analysis.simpson import (
    ReversalType,
    StratifiedTable,
    find_reversals,
    mine_item_pairs,
    rank_attributes,
)
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.explain.pages.simpson import build_stratification_page
from assoclab.core.mining.items import Items
from assoclab.core.progress import Progress

COLLEGE_CELLS, WORKING_CELLS = (1, 9, 4, 30), (98, 72, 50, 36)


def make_stratified_rule(tables, label_count=None):
    """Return a rule with one of `tables` in each group. Groups past `label_count` have a missing value."""
    label_count = label_count or len(tables)
    cells = np.arange(4 * len(tables)).repeat(np.ravel(tables))
    columns = (
        Column.from_dense(Attribute("A", "nominal", ("t",)), -(cells // 2 % 2)),
        Column.from_dense(Attribute("B", "nominal", ("t",)), -(cells % 2)),
        Column.from_dense(
            Attribute("Z", "nominal", tuple(map(str, range(label_count)))),
            np.where(cells // 4 < label_count, cells // 4, -1),
        ),
    )
    return RuleSelection(Items.from_dataset(Dataset("groups", columns, len(cells))), (0,), (1,))


def classify_by_definition(selection, attribute):
    premise_mask, consequent_mask = (
        selection.items.get_row_mask(selection.premise),
        selection.items.get_row_mask(selection.consequent),
    )
    codes = selection.items.data.columns[attribute].to_array()

    def count_cells(rows):
        return [
            int((rows & x & y).sum())
            for x in (premise_mask, ~premise_mask)
            for y in (consequent_mask, ~consequent_mask)
        ]

    tables = [
        cells
        for code in set(codes)
        if min(sum((cells := count_cells(codes == code))[:2]), sum(cells[2:])) >= 5
    ]
    pooled_determinant, *determinants = (
        cells[0] * cells[3] - cells[1] * cells[2]
        for cells in (count_cells(premise_mask | ~premise_mask), *tables)
    )
    if len(determinants) < 2:
        return ReversalType.NOT_COMPARABLE
    if all(determinant * pooled_determinant < 0 for determinant in determinants):
        return ReversalType.FULL
    weighted_determinant = sum(
        Fraction(determinant, sum(cells)) for determinant, cells in zip(determinants, tables, strict=True)
    )
    return (
        ReversalType.MANTEL_HAENSZEL
        if weighted_determinant * pooled_determinant < 0
        else ReversalType.NO_REVERSAL
    )


def get_page_text(selection, attribute_index):
    strata = StratifiedTable.from_selection(selection, attribute_index)
    return extract_text(build_stratification_page(strata, rank_attributes(selection, Progress())))


def test_hdtv_sample_has_full_reversal():
    selection = select_rule(mine_sample("hdtv"), "hdtv=yes", "exercise-machine=yes")
    text = get_page_text(selection, 0)
    assert text.startswith("Full reversal by group.")
    assert "All rows | 99 / 180 = 0.55 | 54 / 120 = 0.45" in text
    assert "group=college | 1 / 10 = 0.1 | 4 / 34 = 0.118" in text
    assert "group=working | 98 / 170 = 0.576 | 50 / 86 = 0.581" in text


def test_berkeley_sample_has_mantel_haenszel_reversal():
    selection = select_rule(mine_sample("berkeley"), "gender=male", "admission=admitted")
    attribute_indices, statistics = rank_attributes(selection, Progress())
    assert (attribute_indices.tolist(), statistics.reversal_types[0]) == ([1], ReversalType.MANTEL_HAENSZEL)
    assert (statistics.reversed_counts[0], statistics.comparable_counts[0]) == (4, 6)
    assert (round(statistics.odds_ratios[0], 4), round(float(odds_ratio(selection.table)), 2)) == (
        0.9047,
        1.84,
    )


@pytest.mark.parametrize(
    ("tables", "expected_type"),
    [
        ([(0, 4, 4, 30), WORKING_CELLS], ReversalType.NOT_COMPARABLE),
        ([(0, 5, 4, 30), WORKING_CELLS], ReversalType.FULL),
        ([COLLEGE_CELLS, WORKING_CELLS, (4, 0, 0, 9)], ReversalType.FULL),
        ([(20, 5, 5, 20), (20, 5, 5, 20), (0, 4, 4, 0)], ReversalType.NO_REVERSAL),
        ([(1, 9, 3, 27), (90, 60, 30, 20)], ReversalType.NO_REVERSAL),
        ([(9, 1, 1, 9), (1, 9, 9, 1)], ReversalType.NO_REVERSAL),
    ],
)
def test_small_groups_and_ties_are_not_reversals(tables, expected_type):
    selection = make_stratified_rule(tables)
    assert (
        StratifiedTable.from_selection(selection, 2).reversal_type
        == find_reversals(selection.rules, Progress()).reversal_types[0]
        == expected_type
    )


def test_rows_with_missing_value_form_group():
    selection = make_stratified_rule([COLLEGE_CELLS, WORKING_CELLS], label_count=1)
    text = get_page_text(selection, 2)
    assert text.startswith("Full reversal") and "no Z | 98 / 170" in text


@pytest.mark.parametrize("seed", range(3))
def test_item_pairs_are_those_with_positive_leverage(seed):
    items = Items.from_dataset(make_random_data(seed, row_count=200, attribute_count=5))
    pair_counts = {pair: items.count_support(pair) for pair in combinations(range(len(items)), 2)}
    expected = [
        (first, second)
        for (first, second), count in pair_counts.items()
        if count >= 5 and count * 200 > items.counts[first] * items.counts[second]
    ]
    rules = mine_item_pairs(items, Progress())
    assert [rules.premises[rule] + rules.consequents[rule] for rule in range(len(rules))] == expected != []


def test_small_third_group_is_not_merged_into_complement():
    selection = make_stratified_rule([(0, 5, 4, 30), (98, 72, 50, 36), (4, 0, 0, 5)])
    assert (
        rank_attributes(selection, Progress()).statistics.odds_ratios
        == StratifiedTable.from_selection(selection, 2).statistics.odds_ratios
    )


@pytest.mark.parametrize("words_per_block", [8, 1 << 20])
@pytest.mark.parametrize("seed", range(5))
def test_find_reversals_matches_definition(seed, words_per_block, monkeypatch):
    monkeypatch.setattr(simpson, "_WORDS_PER_BLOCK", words_per_block)
    rules = associate(
        make_random_data(seed, row_count=200, attribute_count=6), "Apriori -N 60 -C 0.3 -D 0.9"
    ).rules
    reversals = find_reversals(rules, Progress())
    assert len(rules)
    for rule_index in range(len(rules)):
        selection = RuleSelection.from_rules(rules, rule_index)
        other_attributes = sorted(set(range(6)) - set(rules.items.attributes[list(selection.itemset)]))
        expected = {attribute: classify_by_definition(selection, attribute) for attribute in other_attributes}
        assert {
            attribute: StratifiedTable.from_selection(selection, attribute).reversal_type
            for attribute in other_attributes
        } == expected
        assert reversals.reversal_types[rule_index] == max(expected.values(), default=0)
        assert reversals.reversing_attribute_counts[rule_index] == sum(
            reversal_type > ReversalType.NO_REVERSAL for reversal_type in expected.values()
        )
        assert (
            not reversals.reversal_types[rule_index]
            or expected[reversals.attribute_indices[rule_index]] == reversals.reversal_types[rule_index]
        )


def test_page_without_reversal_reports_whether_another_attribute_has_one():
    def get_summary(selection):
        return get_page_text(selection, 3).split("\n")[0]

    for tables, expected in (
        ([COLLEGE_CELLS, WORKING_CELLS], "Another attribute does"),
        ([WORKING_CELLS] * 2, "No other attribute"),
    ):
        data = make_stratified_rule(tables).items.data
        alternating_column = Column.from_dense(
            Attribute("parity", "nominal", ("even", "odd")), np.arange(len(data)) % 2
        )
        assert expected in get_summary(
            RuleSelection(
                Items.from_dataset(data.with_columns([*data.columns, alternating_column])), (0,), (1,)
            )
        )
