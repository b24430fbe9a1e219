"""Tertius agrees with its brute-force definition, and refuses what it cannot do."""

import random

import numpy as np
import pytest
from helpers.gui_data import SAMPLE_PATHS
from helpers.tertius_oracle import TertiusOracle

from assoclab.core import DataError, OptionError, associate, load
from assoclab.core.associators.base import Associator
from assoclab.core.associators.tertius import Tertius
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import Cancelled, LimitError
from assoclab.core.mining.clauses import literals, search
from assoclab.core.progress import Progress


def make_data(columns, label_counts):
    attributes = (
        Attribute(f"a{i}", "nominal", tuple("pqrs"[:count])) for i, count in enumerate(label_counts)
    )
    return Dataset(
        "generated", tuple(map(Column.from_dense, attributes, columns, strict=True)), len(columns[0])
    )


def generate_case(seed):
    rng = random.Random(seed)
    label_counts = [rng.choice([1, 2, 2, 2, 3]) for _ in range(rng.randint(1, 5))]
    row_count, missing_rate = rng.choice([1, 3, 6, 10, 20, 70]), rng.choice([0, 0, 0.2])
    columns = [
        [-1 if rng.random() < missing_rate else rng.randrange(count) for _ in range(row_count)]
        for count in label_counts
    ]
    flags = [flag for flag in ("-R", "-S", "-E", "-M", "-T") if rng.random() < 0.25]
    flags += [
        rng.choice(["-K 1", "-K 3", "-K 10", "-K 40", "-C 0.2", "-C 0.5"]),
        rng.choice(["", "", "-H", "-G 1", "-G 2", "-G 3"]),
        rng.choice(["", "", "", "-F 0.2", "-N 0", "-N 0.1"]),
        f"-L {rng.choice([1, 2, 3, 3] if '-R' in flags or sum(label_counts) > 10 else [2, 3, 4, 4, 5])}",
        f"-I {rng.randrange(3)} -c {rng.randrange(-1, len(columns))}",
    ]
    return make_data(columns, label_counts), Tertius.from_arguments(" ".join(flags).split())


def list_rules(data, options):
    table = associate(data, options).patterns.to_dict()
    texts = map(" ==> ".join, zip(table["body"], table["head"], strict=True))
    return list(zip(texts, table["confirmation"].tolist(), table["counterexamples"].tolist(), strict=True))


def test_rules_and_their_order_match_brute_force(kernel_mode):
    rule_count = 0
    for seed in range(120):
        data, options = generate_case(seed)
        expected = TertiusOracle(data, options).list_rules()
        assert list_rules(data, options) == expected, f"seed={seed}"
        rule_count += len(expected)
    assert rule_count > 500


def test_result_is_independent_of_the_thread_count(compiled_kernels, monkeypatch):
    data = make_data(np.random.default_rng(1).integers(0, 3, (16, 300)), [3] * 16)
    reports = set()
    for thread_count in "14":
        monkeypatch.setenv("ASSOCLAB_THREADS", thread_count)
        reports.add(associate(data, "Tertius -K 200").report())
    assert len(reports) == 1


def test_counts_above_32_bit_products_give_the_same_rules(compiled_kernels):
    columns = np.array([[0, 0, 1, 1, 0, 1, 0], [0, 0, 1, 1, 1, 0, 0], [0, 1, 0, 1, 1, 0, 0]])
    small, large = (list_rules(make_data(np.tile(columns, n), [2] * 3), Tertius(2)) for n in (1, 1 << 14))
    assert [rule[:2] for rule in large] == [rule[:2] for rule in small] != []


def test_row_queries_return_the_counted_rows():
    for seed in range(30):
        table = associate(*generate_case(seed)).patterns
        for query in table.row_queries:
            row_counts = [len(query.find_rows(index, Progress()).rows) for index in range(len(table))]
            assert row_counts == query.counts.tolist()


def test_report_has_wekas_layout():
    report = associate(load(SAMPLE_PATHS["contact-lenses"]), "Tertius -K 2").report()
    assert "weka.associations.Tertius -K 2 -F 0.0 -N 1.0 -L 4 -G 0 -c 0 -I 0 -P 0\n" in report
    assert report.endswith(
        "\n\n\nTertius\n=======\n\n"
        "1. /* 0.763708 0.000000 */ tear-prod-rate = reduced ==> contact-lenses = none\n"
        "2. /* 0.760597 0.125000 */ contact-lenses = none ==> tear-prod-rate = reduced\n\n"
    )


@pytest.mark.parametrize("flags", ["", "-C 0.5 -R -G 3 -S -c -1 -E -M -T -I 2 -O", "-K 3 -H -F 0.1 -N 0.2"])
def test_option_string_round_trips(flags):
    options = Associator.from_text(f"Tertius {flags}")
    assert Associator.from_text(options.format_text()) == options


@pytest.mark.parametrize("flags", ["-K 2 -C 0.5", "-H -G 1", "-K 0", "-L 0", "-C 2", "-c 5", "-P 1"])
def test_invalid_options_are_refused(flags):
    with pytest.raises(OptionError):
        associate(load(SAMPLE_PATHS["contact-lenses"]), f"Tertius {flags}")


def test_class_can_be_named():
    data = load(SAMPLE_PATHS["contact-lenses"])
    assert (
        associate(data, "Tertius -S -c astigmatism").report() == associate(data, "Tertius -S -c 2").report()
    )


def test_basket_data_gets_a_warning_about_missing_values(caplog):
    data = make_data([[0, 0, -1, -1], [0, 0, -1, -1]], [1, 1])
    assert list_rules(data, "Tertius -I 1 -K 1")[0][1] == 1
    assert not caplog.text
    assert list_rules(data, "Tertius")[0][1] == 0
    assert "(-I 1)" in caplog.text


def test_numeric_data_needs_a_filter():
    data = Dataset("numbers", tuple(Column.from_dense(Attribute(x, "numeric"), range(8)) for x in "xy"), 8)
    with pytest.raises(DataError, match="Discretize"):
        associate(data, "Tertius")
    scheme = 'FilteredAssociator -F "Discretize -B 2" -W Tertius -- -K 1'
    assert associate(data, scheme).patterns.to_dict()["confirmation"].tolist() == [1, 1]


def test_rule_limit_refuses_only_results_that_exceed_it(monkeypatch):
    cases = [generate_case(seed) for seed in range(80)]
    cases = [(data, options.with_options(keeps_equivalent=True)) for data, options in cases]
    expected_rules = [list_rules(*case) for case in cases]
    monkeypatch.setattr(search, "MAX_CLAUSES", 6)
    for case, expected in zip(cases, expected_rules, strict=True):
        if len(expected) <= 6:
            assert list_rules(*case) == expected
            continue
        with pytest.raises(LimitError, match=r"over 6 rules.*-K"):
            list_rules(*case)


def test_bitset_limit_is_refused_before_the_search(monkeypatch):
    monkeypatch.setattr(literals, "MAX_BITSET_BYTES", 16)
    with pytest.raises(LimitError, match="Remove attributes"):
        associate(load(SAMPLE_PATHS["contact-lenses"]), "Tertius")


def test_cancellation_stops_every_thread(compiled_kernels):
    data = make_data(np.random.default_rng(2).integers(0, 4, (60, 500)), [4] * 60)
    progress = Progress(lambda event: "4 literals" in event.text and progress.cancel())
    with pytest.raises(Cancelled):
        associate(data, "Tertius -L 8", progress)
