"""The reports of the associators.

The expected texts are WEKA 3.9.7's, except for the differences that docs/differences.md lists.
"""

import numpy as np
import pytest
from helpers.oracle import make_basket_data, make_random_data

from assoclab.core import DataError, OptionError, apply_filter, associate, load
from assoclab.core.progress import LogMessage, Progress
from assoclab.resources.samples import SAMPLES

LENSES, WEATHER, NUMERIC_WEATHER = (load(sample.path) for sample in SAMPLES[:3])
BASKETS = make_basket_data(["ABDE", "BCE", "ABDE", "ABCE", "ABCDE", "BCD"])


def get_report_lines(data, scheme):
    return associate(data, scheme).report().split("\n")


def get_log_messages(data, scheme):
    events = []
    associate(data, scheme, Progress(events.append))
    return [event.text for event in events if isinstance(event, LogMessage)]


def test_apriori_cycles_and_report_on_contact_lenses():
    result = associate(LENSES, "weka.associations.Apriori -I")
    cycles = result.model.cycles
    assert [cycle.min_count for cycle in cycles] == [
        23,
        22,
        20,
        19,
        18,
        17,
        16,
        14,
        13,
        12,
        11,
        10,
        8,
        7,
        6,
        5,
    ]
    assert [cycle.itemset_counts for cycle in cycles[-4:]] == [(10, 3), (10, 5), (10, 18, 4), (11, 21, 6)]
    assert [cycle.rule_count for cycle in cycles] == [0] * 9 + [1] * 5 + [5, 10]
    assert not cycles[-1].has_more_rules
    report = result.report().split("\n")
    assert report[:3] == [
        "=== Run information ===",
        "",
        "Scheme:       weka.associations.Apriori -I -N 10 -T 0 -C 0.9 -D 0.05 -U 1.0 -M 0.1 -S -1.0 -c -1",
    ]
    assert "Minimum support: 0.2 (5 instances)" in report
    assert "astigmatism=no tear-prod-rate=normal contact-lenses=soft 5" in report
    assert report[-12] == (
        " 1. tear-prod-rate=reduced 12 ==> contact-lenses=none 12    "
        "<conf:(1)> lift:(1.6) lev:(0.19) [4] conv:(4.5)"
    )


@pytest.mark.parametrize(
    ("data", "scheme", "line"),
    [
        (
            WEATHER,
            "Apriori -T 1",
            " 1. temperature=cool 4 ==> humidity=normal 4    conf:(1) < lift:(2)> lev:(0.14) [2] conv:(2)",
        ),
        (
            WEATHER,
            "Apriori -T 2",
            " 1. temperature=cool 4 ==> humidity=normal 4    conf:(1) lift:(2) < lev:(0.14) [2]> conv:(2)",
        ),
        (
            WEATHER,
            "Apriori -T 3",
            " 1. temperature=cool 4 ==> humidity=normal 4    conf:(1) lift:(2) lev:(0.14) [2] < conv:(2)>",
        ),
        (WEATHER, "Apriori -A", " 1. outlook=overcast 4 ==> play=yes 4    conf:(1)"),
        (WEATHER, "Apriori -A -I", "0  4"),
        (WEATHER, "Apriori -B ;|", " 2;temperature=cool;4;humidity=normal;4;1;2;0.14;2;2"),
        (WEATHER, "Apriori -S 0.05", "Significance level: 0.05"),
        (WEATHER, "Apriori -M 0.9", "No large itemsets and rules found!"),
        (BASKETS, "FPGrowth", "FPGrowth found 18 rules (displaying top 10)"),
        (
            BASKETS,
            "FPGrowth -T 1 -S",
            " 3. [E=t, D=t]: 3 ==> [B=t, A=t]: 3   conf:(1) <lift:(1.5)> lev:(0.17) conv:(1) ",
        ),
        (BASKETS, "FPGrowth -T 1 -C 9", "No rules found!"),
        (
            WEATHER,
            "FilteredAssociator -F weka.filters.AllFilter -W weka.associations.Apriori -- -R",
            "FilteredAssociator using weka.associations.Apriori -R -N 10 -T 0 -C 0.9 -D 0.05 -U "
            "0.6428571428571429 -M 0.1 -S -1.0 -c -1 on data filtered through weka.filters.AllFilter ",
        ),
    ],
)
def test_report_contains_expected_line(data, scheme, line):
    assert line in get_report_lines(data, scheme)


def test_report_prints_support_used_and_logs_weka_value():
    scheme = "Apriori -A -N 1000"
    assert "Minimum support: 0.1 (3 instances)" in get_report_lines(LENSES, scheme)
    assert get_log_messages(LENSES, scheme)[0].endswith("prints 0.1 (2 instances).")
    assert not get_log_messages(LENSES, "Apriori")


def test_verbose_logs_every_cycle_without_changing_report():
    assert len(get_log_messages(LENSES, "Apriori -V")) == 16
    assert get_report_lines(LENSES, "Apriori -V")[3:] == get_report_lines(LENSES, "Apriori")[3:]


def test_transactions_must_contain_filters_the_rows():
    assert len(associate(BASKETS, "FPGrowth -transactions A,C").model.items.data) == 2
    assert len(associate(BASKETS, "FPGrowth -transactions A,C -use-or").model.items.data) == 6


@pytest.mark.parametrize("flag", ["-transactions", "-rules"])
def test_unknown_name_in_a_must_contain_list_is_an_error(flag):
    with pytest.raises(OptionError, match=f"{flag}.*'a'.*Did you mean 'A'"):
        associate(BASKETS, f"FPGrowth {flag} C,a")


def test_rule_numbers_are_consecutive_across_chunks():
    report = get_report_lines(make_random_data(3, 300, 16), "Apriori -N 30000 -C 0.2 -M 0.02")
    assert [line[:7] for line in report if "==>" in line] == [f"{i:5}. " for i in range(1, 30001)]


def test_class_itemsets_match_last_cycle_counts():
    result = associate(LENSES, "Apriori -A")
    all_itemsets = list(result.itemsets())
    assert len(all_itemsets) == sum(result.model.cycles[-1].itemset_counts)
    assert set(result.itemsets("maximal")) < set(result.itemsets("closed")) <= set(all_itemsets)


@pytest.mark.parametrize(
    ("data", "scheme", "error", "message_pattern"),
    [
        (NUMERIC_WEATHER, "Apriori", DataError, r"'temperature' \(numeric\), 'humidity'.*Discretize"),
        (WEATHER, "FPGrowth", DataError, r"'outlook' \(3 labels\).*NominalToBinary"),
        (WEATHER.take_rows(np.arange(0)), "Apriori", DataError, "no rows"),
        (WEATHER, "Apriori -A -c 9", OptionError, "there are 5 attributes"),
        (WEATHER, "Apriori -C 90", OptionError, "write 90%"),
        (WEATHER, "Apriori -M 0,1", OptionError, "with a point"),
        (WEATHER, "Apriori -N", OptionError, "needs a value"),
        (WEATHER, "Apriori -Q", OptionError, "no option '-Q'"),
        (WEATHER, "Apriori -A -T 1", OptionError, "only be ranked by confidence"),
        (WEATHER, "Aprioi", OptionError, "Did you mean Apriori"),
    ],
)
def test_invalid_data_or_option_raises_specific_error(data, scheme, error, message_pattern):
    with pytest.raises(error, match=message_pattern):
        associate(data, scheme)


def test_filtered_associator_matches_run_on_filtered_data():
    result = associate(NUMERIC_WEATHER, 'FilteredAssociator -F "Discretize -B 3" -W Apriori -- -N 5')
    prefiltered_result = associate(apply_filter(NUMERIC_WEATHER, "Discretize -B 3"), "Apriori -N 5")
    assert result.report().endswith(prefiltered_result.report().partition("set) ===\n\n")[2])
    assert result.associator.find_unsupported_attributes(NUMERIC_WEATHER) == []
    assert type(result.associator)().find_unsupported_attributes(NUMERIC_WEATHER) == [1, 2]
