"""The "Why not listed?" and near misses pages, compared with brute-force mining."""

from dataclasses import replace

import numpy as np
import pytest
from helpers.document_text import extract_text
from helpers.oracle import (
    convert_rules_to_tuples,
    find_accepted_rules,
    make_basket_data,
    make_random_data,
)
from helpers.sample_runs import load_sample, mine_sample, run_until_cycle, select_rule

from assoclab.core import associate
from assoclab.core.analysis.rule_selection import RuleSelection, include_all_labels
from assoclab.core.explain.pages import near_misses
from assoclab.core.explain.pages.near_misses import (
    MissReason,
    build_near_misses_page,
    find_near_misses,
    list_miss_reasons,
)
from assoclab.core.explain.pages.why_not import build_why_not_page, run_checks
from assoclab.core.progress import Progress

SCHEMES = [
    "Apriori",
    "Apriori -T 1 -N 4",
    "Apriori -T 2 -C 0.02",
    "Apriori -T 3 -U 0.4",
    "Apriori -C 0.5 -S 0.1",
    "Apriori -Z -C 0.6 -R",
    "Apriori -A -c 2 -C 0.5 -S 0.5 -N 3",
    "FPGrowth -C 0.6 -I 2",
    "FPGrowth -P 1 -C 0.5 -rules a0,a1 -use-or -U 0.5",
    "FPGrowth -P 1 -T 1 -C 1 -S -M 3 -rules a1",
    "AllRules -M 2 -C 40% -L 1.05 -max-consequent-size 1",
    "AllRules -M 2 -C 1/3 -max-size 3 -premise a0=x -not-consequent a1 -not-premise a2=x",
]
CHECK_TITLES = {
    MissReason.METRIC: "Minimum {metric}",
    MissReason.RANK: "Among the best",
    MissReason.SUPPORT: "Minimum support",
    MissReason.UPPER_BOUND: "Upper bound",
    MissReason.SIGNIFICANCE: "Significance",
}


def mine_random_data(seed, scheme):
    return associate(make_random_data(seed, row_count=40, attribute_count=4, max_labels=2), scheme).model


def list_failed_checks(model, selection):
    return [check.title for check in run_checks(model, selection) if not check.passed]


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("seed", range(4))
def test_checks_pass_exactly_for_rules_that_brute_force_accepts(seed, scheme):
    model, rng = mine_random_data(seed, scheme), np.random.default_rng(seed)
    accepted_rules = [rule[:2] for rule in find_accepted_rules(model.items, model.min_count, model.query)]
    for index, sides in enumerate(accepted_rules):
        assert list_failed_checks(model, RuleSelection(model.items, *sides)) == (
            [] if index < len(model.rules) else ["Among the best"]
        )
    items = include_all_labels(model.items)
    for _ in range(40):
        selection = RuleSelection(
            items,
            *(tuple(set(rng.integers(0, len(items), 2).tolist()[:size])) for size in rng.integers(1, 3, 2)),
        )
        mapped = selection.map_to_items(model.items)
        if not mapped or (mapped.premise, mapped.consequent) not in accepted_rules:
            assert list_failed_checks(model, selection) not in ([], ["Among the best"])
            assert extract_text(build_why_not_page(model, selection)).startswith("Not listed.")


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("seed", range(4))
def test_near_miss_fails_exactly_one_check(seed, scheme):
    model = mine_random_data(seed, scheme)
    for reason in list_miss_reasons(model):
        rules = find_near_misses(model, reason, 5, Progress())
        expected_title = CHECK_TITLES[reason].format(metric=model.query.metric.name.lower())
        for index in range(len(rules)):
            assert list_failed_checks(model, RuleSelection.from_rules(rules, index)) == [expected_title]
    below_minimum_query = replace(model.query, min_metric=-1, metric_upper_bound=model.associator.min_metric)
    expected = find_accepted_rules(model.items, model.min_count, below_minimum_query)[:5]
    assert convert_rules_to_tuples(find_near_misses(model, MissReason.METRIC, 5, Progress())) == expected


def test_contact_lenses_near_misses_include_two_rules_with_confidence_five_sixths():
    lines = extract_text(
        build_near_misses_page(mine_sample("contact-lenses"), MissReason.METRIC, 0, Progress())
    ).split("\n")
    assert [line.split(" | ")[0] for line in lines if "5/6 = 0.8333" in line and "reduced" not in line] == [
        "spectacle-prescrip=hypermetrope, astigmatism=yes ==> contact-lenses=none",
        "astigmatism=no, tear-prod-rate=normal ==> contact-lenses=soft",
    ]


def test_dense_data_is_not_searched_for_misses_that_cannot_exist():
    model = associate(make_basket_data([range(30)] * 3), "Apriori").model
    assert extract_text(build_near_misses_page(model, MissReason.METRIC, 0, Progress())).startswith(
        "No such rule."
    )


@pytest.mark.parametrize(
    ("scheme", "premise", "consequent", "expected"),
    [
        (
            "",
            "astigmatism=no tear-prod-rate=normal",
            "contact-lenses=soft",
            "5 / 6 = 0.833333, and minMetric is 0.9",
        ),
        ("", "contact-lenses=hard", "", "occurs in 4 of the 24 rows, and the last cycle needed 5"),
        (
            "",
            "age=young astigmatism=no contact-lenses=none",
            "",
            "no need to count it: its subset {age=young, ",
        ),
        ("", "age=young age=presbyopic", "", "A row has one label for each attribute"),
        ("", "astigmatism=no contact-lenses=soft", "", "belongs to L(2). Tick outputItemSets"),
        ("-I", "astigmatism=no contact-lenses=soft", "", "The output lists it."),
        ("", "contact-lenses=soft", "astigmatism=no", "It is listed, as rule 6"),
        ("-N 6", "contact-lenses=soft", "tear-prod-rate=normal", "Ties go to the rule in more rows"),
        ("-Z", "tear-prod-rate=reduced", "contact-lenses=none", "never uses tear-prod-rate=reduced"),
        ("-A", "contact-lenses=soft", "astigmatism=no", "must be one label of contact-lenses"),
        ("-A", "tear-prod-rate=reduced contact-lenses=none", "", "belongs to L(1)"),
        ("-U 0.3", "tear-prod-rate=reduced", "contact-lenses=none", "upperBoundMinSupport allows 7"),
    ],
)
def test_summary_states_reason(scheme, premise, consequent, expected):
    model = mine_sample("contact-lenses", f"Apriori {scheme}")
    assert (
        expected
        in extract_text(build_why_not_page(model, select_rule(model, premise, consequent))).split("\n")[0]
    )


def test_page_of_cancelled_run_reports_cancellation():
    for cycles, expected in ((0, "before it had found anything"), (12, "stopped lists no rules")):
        model = run_until_cycle(cycles, load_sample("contact-lenses")).model
        assert expected in extract_text(
            build_why_not_page(model, select_rule(model, "tear-prod-rate=reduced", "contact-lenses=none"))
        )


def test_support_misses_in_dense_data_are_found_among_short_rules():
    """Item i is in the first 10 + i % 3 rows, so the full search has trillions of ties to visit."""
    data = make_basket_data([[item for item in range(60) if row < 10 + item % 3] for row in range(13)])
    rules = find_near_misses(associate(data, "Apriori").model, MissReason.SUPPORT, 61, Progress())
    assert len(rules) == 61 and set(rules.premise_counts) == set(rules.support_counts) == {11}
    assert set(rules.premises.sizes + rules.consequents.sizes) == {2}


@pytest.mark.parametrize("scheme", ["Apriori -N 5", "Apriori -A -N 2 -C 0.6", "FPGrowth -C 0.7"])
@pytest.mark.parametrize("seed", range(4))
def test_short_rule_search_matches_full_search(seed, scheme, monkeypatch):
    rows = np.random.default_rng(seed).random((12, 9)) < 0.8
    model = associate(make_basket_data([np.flatnonzero(row).tolist() for row in rows]), scheme).model
    expected = convert_rules_to_tuples(find_near_misses(model, MissReason.SUPPORT, 3, Progress()))
    monkeypatch.setattr(near_misses, "_DENSE_ITEMSET_COUNT", 0)
    assert convert_rules_to_tuples(find_near_misses(model, MissReason.SUPPORT, 3, Progress())) == expected


def test_small_p_value_is_not_rounded_to_zero():
    model = mine_sample("berkeley", "Apriori -S 0.05")
    assert "p-value of 7.8e-22." in extract_text(
        build_why_not_page(model, select_rule(model, "gender=male", "admission=admitted"))
    )
