"""HotSpot agrees with its brute-force definition, and refuses what it cannot do."""

import math
import random

import numpy as np
import pytest
from helpers.gui_data import CONTACT_LENSES, write_arff
from helpers.hotspot_oracle import HotSpotOracle

from assoclab.core import DataError, OptionError, associate, load
from assoclab.core.associators.hotspot import HotSpot
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import Cancelled, LimitError
from assoclab.core.mining.segments import tree
from assoclab.core.mining.segments.exact_sums import round_sums, split_into_limbs
from assoclab.core.progress import Progress

NUMBER_POOLS = ([0, 1, 2, 3], [-2, -1, 0, 1.5], [0.1, 0.2, 0.3, 0.7], [1e15, -1e15, 0.1, 1e-9, 3])


def generate_case(seed):
    rng = random.Random(seed)
    row_count, missing_rate, columns = rng.choice([1, 4, 10, 25, 40]), rng.choice([0, 0.2]), []
    for index in range(rng.randint(2, 5)):
        labels = tuple("pqr"[: rng.choice([0, 0, 0, 1, 2, 3, 3])])
        pool, missing = (range(len(labels)), -1) if labels else (rng.choice(NUMBER_POOLS), math.nan)
        values = [missing if rng.random() < missing_rate else rng.choice(pool) for _ in range(row_count)]
        attribute = Attribute(f"a{index}", "nominal" if labels else "numeric", labels)
        is_sparse = rng.random() < 0.2
        columns.append(
            Column.from_sparse(attribute, row_count, range(row_count), values, 0)
            if is_sparse
            else Column.from_dense(attribute, values)
        )
    switches = ("-L", "-R", "-Z", "-sum", "-direct", "-force", "-heuristic")
    flags = [flag for flag in switches if rng.random() < 0.25]
    flags += ["-S", rng.choice(["0.05", "0.33", "1", "3"]), "-M", rng.choice("0122333")]
    flags += ["-length", rng.choice(["-1", "0", "2", "3", "3"]), "-I", rng.choice(["0", "0.01", "0.01", "1"])]
    return Dataset("generated", tuple(columns), row_count), HotSpot.from_arguments(flags)


def list_segments(model):
    def decode_condition(condition):
        attribute = model.data.attributes[condition.attribute]
        value = attribute.labels[condition.value] if attribute.labels else condition.value
        return attribute.name, ("=", "<=", ">")[condition.operator], value

    return [
        (list(map(decode_condition, model.tree.list_conditions(index))), node.score, node.size, node.total)
        for index, node in enumerate(model.tree.segments)
    ]


def test_tree_matches_brute_force():
    segment_count = 0
    for seed in range(900):
        data, options = generate_case(seed)
        result, expected = associate(data, options), HotSpotOracle(data, options).list_segments()
        assert list_segments(result.model) == expected, f"seed={seed}"
        assert "nan" not in result.report()
        assert len(result.model.list_nodes()) == len(expected)
        segment_count += len(expected) - 1
    assert segment_count > 1000


def test_row_queries_return_the_counted_rows():
    for seed in range(100):
        table = associate(*generate_case(seed)).patterns
        for query in table.row_queries:
            row_counts = [len(query.find_rows(index, Progress()).rows) for index in range(len(table))]
            assert row_counts == query.counts.tolist()


@pytest.mark.parametrize("exponent_range", [0, 3, 20, 300])
def test_prefix_sums_are_correctly_rounded(exponent_range):
    rng = np.random.default_rng(exponent_range)
    values = rng.normal(size=200) * 10.0 ** rng.integers(-exponent_range, exponent_range + 1, 200)
    expected = [math.fsum(values[: end + 1]) for end in range(len(values))]
    assert round_sums(split_into_limbs(values).cumsum(axis=1)).tolist() == expected


def test_report_has_wekas_layout():
    report = associate(load(CONTACT_LENSES), "HotSpot -M 1 -length 2").report()
    assert "weka.associations.HotSpot -c last -V first -S 0.33 -M 1 -length 2 -I 0.01\n" in report
    assert report.endswith(
        "Minimum value count for segments: 2 instances (33% of target value total population)\n"
        "Maximum branching factor: 1\nMaximum rule length: 2\n"
        "Minimum improvement: 1% increase in probability\n\n"
        "contact-lenses=soft (20.83% [5/24])\n"
        "  astigmatism = no (41.67% [5/12])\n"
        "  |   tear-prod-rate = normal (83.33% [5/6])\n\n"
    )


@pytest.mark.parametrize(
    ("text", "expected_name"),
    [("age", "age"), ("vera", "average"), ("2", "age"), ("first", "average"), ('"net, 99"', "net, 99")],
)
def test_target_is_selected_by_index_name_or_part_of_a_name(tmp_path, text, expected_name):
    data = load(write_arff(tmp_path, dict.fromkeys(["average", "age", "net, 99"], "numeric"), [[1, 2, 3]]))
    for scheme in (
        f"HotSpot -c {text}",
        f"FilteredAssociator -F ReplaceMissingValues -W HotSpot -- -c {text}",
    ):
        report = associate(data, scheme).report()
        assert f"Target attribute: {expected_name}\n" in report
        assert f" -c {text} -V first " in report


@pytest.mark.parametrize("flags", ["-c 6", "-c 0", "-c xyz", "-V 4", "-V 1-2", "-S 0", "-S many", "-M -1"])
def test_invalid_options_are_refused(flags):
    with pytest.raises(OptionError):
        associate(load(CONTACT_LENSES), f"HotSpot {flags}")


def test_strings_and_infinite_targets_are_refused(tmp_path):
    with pytest.raises(DataError, match=r"nominal or numeric.*StringToNominal"):
        associate(load(write_arff(tmp_path, {"x": "string", "y": "numeric"}, [["a", 1]])), "HotSpot")
    column = Column.from_dense(Attribute("y", "numeric"), [1, math.inf])
    with pytest.raises(DataError, match="finite"):
        associate(Dataset("infinite", (column,), 2), "HotSpot")


def test_segment_limit_says_what_to_change(monkeypatch):
    monkeypatch.setattr(tree, "MAX_SEGMENTS", 8)
    assert associate(load(CONTACT_LENSES), "HotSpot").model.outcome == "8 segments"
    with pytest.raises(LimitError, match=r"over 8 segments.*-M"):
        associate(load(CONTACT_LENSES), "HotSpot -M 3")


@pytest.mark.parametrize(
    ("x_type", "flags", "expected_text"),
    [
        ("{1}", "", "basket items"),
        ("numeric", "-sum", "needs a nominal attribute"),
        ("numeric", "", "Lower support"),
        ("numeric", "-M 0", "Raise maxBranchingFactor"),
    ],
)
def test_tree_without_segments_says_why(tmp_path, caplog, x_type, flags, expected_text):
    associate(load(write_arff(tmp_path, {"x": x_type, "y": "numeric"}, [[1, 2]])), f"HotSpot {flags}")
    assert expected_text in caplog.text


def test_cancellation_stops_the_run():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        associate(load(CONTACT_LENSES), "HotSpot", progress)
