"""The explanation pages: their values on the samples, and their consistency for every kind of run."""

import re

import pytest
from helpers.document_text import extract_text, flatten_spans, iter_lines
from helpers.oracle import make_random_data
from helpers.sample_runs import load_sample, mine_sample, run_until_cycle, select_rule

from assoclab.core import associate
from assoclab.core.analysis.candidates import CandidateLevel, CandidateStatus
from assoclab.core.analysis.contingency import ContingencyTable
from assoclab.core.analysis.redundancy import find_redundant_rules
from assoclab.core.analysis.row_sets import RowSet
from assoclab.core.analysis.rule_selection import RuleSelection
from assoclab.core.analysis.simpson import StratifiedTable, find_reversals, rank_attributes
from assoclab.core.explain.document import format_percent
from assoclab.core.explain.pages.calculator import build_calculator_page
from assoclab.core.explain.pages.cycles import build_cycles_page
from assoclab.core.explain.pages.itemset import build_itemset_page
from assoclab.core.explain.pages.levels import build_level_page, get_last_level
from assoclab.core.explain.pages.near_misses import build_near_misses_page, list_miss_reasons
from assoclab.core.explain.pages.options import build_options_page
from assoclab.core.explain.pages.redundancy import build_redundancy_page
from assoclab.core.explain.pages.reversals import build_reversals_page
from assoclab.core.explain.pages.rule import build_rule_page
from assoclab.core.explain.pages.simpson import build_stratification_page
from assoclab.core.explain.pages.why_not import build_why_not_page
from assoclab.core.progress import Progress


def iter_all_pages(result):
    model, rules, progress = result.model, result.rules, Progress()
    yield build_options_page(result.associator, result.data, model)
    yield build_cycles_page(model)
    yield build_redundancy_page(rules, find_redundant_rules(rules, progress))
    yield build_reversals_page(find_reversals(rules, progress))
    yield from (build_near_misses_page(model, reason, 0, progress) for reason in list_miss_reasons(model))
    for cycle in model.cycles[-1:]:
        for k in range(1, get_last_level(model, cycle) + 1):
            yield build_level_page(CandidateLevel(model, cycle, k), tuple(CandidateStatus), 0, progress)
    any_rule = RuleSelection(model.items, (0,), (len(model.items) - 1,))
    for selection in [
        any_rule,
        *(RuleSelection.from_rules(rules, index) for index in range(len(rules))[-2:]),
    ]:
        yield build_rule_page(selection)
        yield build_why_not_page(model, selection)
        yield build_itemset_page(model, selection.itemset, 0, progress)
        yield build_stratification_page(
            StratifiedTable.from_selection(selection, 1), rank_attributes(selection, progress)
        )


def assert_count_links_match_their_rows(result):
    all_spans = [
        span for page in iter_all_pages(result) for line in iter_lines(page) for span in flatten_spans(line)
    ]
    counts = [span for span in all_spans if isinstance(span.target, RowSet)]
    assert counts
    for span in counts:
        assert span.text == f"{len(span.target.find_rows()):,}", span.target.title
    assert not [
        span.text for span in all_spans if re.search(r"(?<!-)\b(nan|inf|None(?! of))\b|np\.", span.text)
    ]


@pytest.mark.parametrize(
    ("stem", "scheme"),
    [
        *(
            ("contact-lenses", f"Apriori {flags}")
            for flags in ("", "-T 1", "-T 2", "-T 3", "-S 0.01", "-U 0.3")
        ),
        *(
            ("contact-lenses", f"Apriori {flags}")
            for flags in ("-Z -R -I", "-A", "-A -c 1 -N 2147483647 -C 0")
        ),
        *(("contact-lenses", f"Apriori {flags}") for flags in ("-M 0.9", "-M 0.55", "-M 0 -N 9999 -D 0.5")),
        ("six-baskets", "FPGrowth"),
        ("six-baskets", "FPGrowth -S -M 2 -I 2 -transactions A -rules B"),
        ("hdtv", "FPGrowth -P 1 -C 0.5 -D 30"),
        ("berkeley", "Apriori -N 50 -C 0.4"),
        ("weather.numeric", "FilteredAssociator"),
        ("weather.numeric", 'FilteredAssociator -F "MultiFilter -F \\"Discretize -B 2\\"" -W Apriori -- -A'),
    ],
)
def test_every_count_links_to_that_number_of_rows(stem, scheme):
    assert_count_links_match_their_rows(associate(load_sample(stem), scheme))


@pytest.mark.parametrize("cycles", [0, 3, 15])
def test_all_pages_build_for_cancelled_run(cycles):
    result = run_until_cycle(cycles, load_sample("contact-lenses"))
    assert_count_links_match_their_rows(result)
    assert extract_text(build_cycles_page(result.model)).startswith(f"{cycles} cycles. You stopped the run.")


@pytest.mark.parametrize("seed", range(6))
def test_all_pages_build_for_random_data(seed):
    assert_count_links_match_their_rows(associate(make_random_data(seed), "Apriori -C 0.5"))


def test_cycles_page_of_contact_lenses_has_expected_counts():
    text = extract_text(build_cycles_page(mine_sample("contact-lenses")))
    table = [line.split(" | ") for line in text.split("\n")[3:]]
    assert text.startswith("16 cycles. The search stopped at support 0.2 (5 rows)")
    min_counts = [int(line[2].split()[-1]) for line in table]
    assert min_counts == [23, 22, 20, 19, 18, 17, 16, 14, 13, 12, 11, 10, 8, 7, 6, 5]
    assert [line[3] for line in table] == [
        *["none"] * 7,
        "1",
        "1",
        *["7, 1"] * 3,
        "10, 3",
        "10, 5",
        "10, 18, 4",
        "11, 21, 6",
    ]
    assert [int(line[4].split()[0]) for line in table] == [*[0] * 9, *[1] * 5, 5, 10]
    assert table[-1][1:3] == ["0.25 − 0.05 = 0.2", "⌊0.2 × 24 + 0.5⌋ = ⌊5.3⌋ = 5"]


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        ("Apriori -N 9999", "⌊0.15 × 10 + 0.5⌋ = ⌊2⌋ = 2 on paper, but the support is held as 0.14999"),
        ("Apriori -N 9999 -M 0.33", "the lower bound, 0.33"),
        ("Apriori -N 9999 -M 0.33", "because the lower bound allows no lower support"),
        ("Apriori -N 9999 -M 0 -D 0.7", "the lowest allowed, 1 / 10 = 0.1"),
        ("Apriori -N 9999 -M 0 -D 0.7", "less than one row"),
        ("Apriori -A -N 2147483647 -M 0.25", "⌈0.25 × 10⌉ = ⌈2.5⌉ = 3"),
        ("FPGrowth -N 9999 -D 3 -M 2", "1 − 0.3 = 0.7"),
        ("FPGrowth -N 9999 -D 3 -M 2", "the lowest allowed, 2 / 10 = 0.2"),
        ("FPGrowth -S", "1 cycle. All rules were asked for"),
    ],
)
def test_cycles_page_explains_other_support_schedules(scheme, expected):
    model = associate(make_random_data(1, row_count=10, attribute_count=3, max_labels=2), scheme).model
    assert expected in extract_text(build_cycles_page(model))


def test_every_option_of_the_scheme_line_has_a_row():
    result = associate(
        load_sample("weather.numeric"), 'FilteredAssociator -F "Discretize -B 2" -W Apriori -- -A -T 0'
    )
    text = extract_text(build_options_page(result.associator, result.data, result.model))
    for written in ("-F Discretize", "-B 2", "-W Apriori", "-N 10", "-S -1.0", "-A", "-c -1"):
        assert f"\n{written} | " in text
    assert "Here: play." in text


def test_level_page_counts_candidate_pairs():
    model = mine_sample("contact-lenses")
    text = extract_text(
        build_level_page(CandidateLevel(model, model.cycles[-1], 2), tuple(CandidateStatus), 0, Progress())
    )
    assert "11 × 10 / 2 = 55 pairs. Less 7 within one attribute, that leaves 48 candidate pairs" in text


def test_redundancy_page_names_general_rules():
    rules = mine_sample("contact-lenses").rules
    text = extract_text(build_redundancy_page(rules, find_redundant_rules(rules, Progress())))
    pairs = re.findall(r"^(\d+) \|.*\n.*Rule (\d+):", text, re.MULTILINE)
    labels = [f"{rule}>{general_rule}" for rule, general_rule in pairs]
    assert labels == ["2>1", "3>1", "4>1", "5>1", "8>6", "9>7"]


def test_rule_page_distinguishes_weka_and_textbook_conviction():
    text = extract_text(build_rule_page(RuleSelection.from_rules(mine_sample("contact-lenses").rules, 0)))
    assert "12 × (24 − 15) / 24 / (0 + 1) | 4.5\nconv:(4.5)" in text
    assert "12 × (24 − 15) / (24 × 0) | ∞" in text
    assert "leverage × n = 4.5, with the fraction dropped: [4]" in text


def test_rule_page_flags_confident_rule_with_negative_association():
    text = extract_text(build_rule_page(select_rule(mine_sample("tea-coffee"), "tea=yes", "coffee=yes")))
    assert "75%, against 80% of all rows, so with A, B is less likely. The rule misleads" in text


def test_format_percent_does_not_round_to_0_or_100():
    texts = [format_percent(fraction) for fraction in (0, 1e-5, 0.75, 0.99999, 1)]
    assert texts == ["0%", "0.001%", "75%", "99.999%", "100%"]


def test_calculator_distinguishes_invariance_from_coincidence():
    text = extract_text(build_calculator_page(ContingencyTable.from_cells(150, 50, 650, 150)))
    assert "Odds ratio | 0.692308 | same: 0.692308 | 5.307692 | same: 0.692308" in text
    assert "Support | 0.15 | same here: 0.15 | 0.075" in text
    assert "Confidence | n/a" in extract_text(build_calculator_page(ContingencyTable.from_cells(0, 0, 0, 0)))


def test_cycles_page_reports_surplus_rules_of_last_cycle():
    assert "It gave 18, and the output keeps the best." in extract_text(
        build_cycles_page(mine_sample("six-baskets"))
    )
    assert "It gave" not in extract_text(build_cycles_page(mine_sample("contact-lenses")))
