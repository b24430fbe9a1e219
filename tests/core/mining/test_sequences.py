"""GeneralizedSequentialPatterns against brute force: every subpattern of every data sequence."""

import json
import math
from collections import Counter
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from helpers.gui_data import CONTACT_LENSES

from assoclab.core import DataError, OptionError, associate, load
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import LimitError
from assoclab.core.progress import Progress

GSP = "GeneralizedSequentialPatterns"


def make_table(rows):
    """Return nominal data from rows of labels. The attributes are named a0, a1, and so on."""
    columns = []
    for index, values in enumerate(zip(*rows, strict=True)):
        labels = tuple(sorted(set(values) - {"?"}))
        codes = [-1 if value == "?" else labels.index(value) for value in values]
        columns.append(Column.from_dense(Attribute(f"a{index}", "nominal", labels), codes))
    return Dataset("sequences", tuple(columns), len(rows))


def make_random_rows(rng, attribute_count, id_index):
    """Return the interleaved rows of up to 7 sequences. Labels sort in the order of their items."""
    ids = rng.permutation(
        np.arange(count := rng.integers(1, 8)).repeat(rng.integers(1, 7 - attribute_count, count))
    )
    rows = [[f"{'pqr'[index]}{rng.integers(3)}" for index in range(attribute_count)] for _ in ids]
    return [[*row[:id_index], f"s{id_}", *row[id_index:]] for row, id_ in zip(rows, ids, strict=True)]


def list_subpatterns(rows, id_index):
    """Return {ID: the set of all non-empty patterns that its sequence contains}."""
    subpatterns = {}
    for row in rows:
        items = row[:id_index] + row[id_index + 1 :]
        elements = [subset for size in range(1, len(items) + 1) for subset in combinations(items, size)]
        known = subpatterns.setdefault(row[id_index], set())
        known |= {(*prefix, element) for prefix, element in product([(), *known], elements)}
    return subpatterns


def get_sort_key(pattern):
    flat = [(item, offset == 0) for element in pattern for offset, item in enumerate(element)]
    keys = [(x, y, 0) if starts_element else (y, x, 1) for (x, _), (y, starts_element) in pairwise(flat)]
    return len(flat), keys, flat


@pytest.mark.parametrize("seed", range(12))
def test_report_and_sequences_match_brute_force(seed, kernel_mode):
    rng = np.random.default_rng(seed)
    attribute_count, support = 1 + seed % 3, float(rng.choice([0, 0.3, 0.5, 1]))
    id_index = int(rng.integers(attribute_count + 1))
    required = [index for index in range(attribute_count) if rng.random() < 0.25]
    rows = make_random_rows(rng, attribute_count, id_index)
    subpatterns = list_subpatterns(rows, id_index)
    counts = Counter(pattern for patterns in subpatterns.values() for pattern in patterns)
    min_count = max(1, math.floor(support * len(subpatterns) + 0.5))
    frequent = sorted((pattern for pattern in counts if counts[pattern] >= min_count), key=get_sort_key)
    letters = {"pqr"[index] for index in required}
    expected = [p for p in frequent if all(letters <= {item[0] for item in element} for element in p)]

    filter_text = ",".join(map(str, required)) or "-1"
    result = associate(make_table(rows), f"{GSP} -S {support} -I {id_index} -F {filter_text}")
    report = result.report()
    assert f"Total number of frequent sequences: {len(frequent)}\n" in report
    assert [line.partition(" ")[2] for line in report.splitlines() if line.startswith("[")] == [
        f"<{''.join('{' + ','.join(element) + '}' for element in pattern)}> ({counts[pattern]})"
        for pattern in expected
    ]
    find_rows = result.patterns.row_queries[0].find_rows
    for index in range(0, len(expected), 1 + len(expected) // 10):
        containing = [i for i, row in enumerate(rows) if expected[index] in subpatterns[row[id_index]]]
        assert find_rows(index, Progress()).rows.tolist() == sorted(
            containing, key=lambda i: rows[i][id_index]
        )


def test_report_has_the_layout_of_weka():
    report = associate(make_table(["1a", "2a", "1b", "2b"]), GSP).report()
    assert report.endswith(
        f"{GSP}\n{'=' * 29}\n\nNumber of cycles performed: 2\nTotal number of frequent sequences: 3\n\n"
        "Frequent Sequences Details (filtered):\n\n- 1-sequences\n\n[1] <{a}> (2)\n[2] <{b}> (2)\n\n"
        "- 2-sequences\n\n[1] <{a}{b}> (2)\n\n\n"
    )


def test_data_with_only_an_id_has_no_patterns():
    assert "Total number of frequent sequences: 0\n" in associate(make_table(["1", "2"]), GSP).report()


def test_long_sequence_of_one_item_is_not_refused(compiled_kernels):
    assert associate(make_table(["1a"] * 400), GSP).model.max_size == 400


def test_export_names_the_attributes(tmp_path):
    scheme = f"FilteredAssociator -F ReplaceMissingValues -W {GSP} -- -S 1"
    result = associate(make_table(["1ax", "1b?", "2ax", "2bx", "2cy"]), scheme)
    result.export(tmp_path / "patterns.json")
    assert result.patterns.to_dict()["pattern"][-1] == "<{a1=a, a2=x} {a1=b, a2=x}>"
    assert '[["a1=a", "a2=x"], ["a1=b", "a2=x"]]' in json.dumps(
        json.loads((tmp_path / "patterns.json").read_text())
    )


def test_too_many_patterns_are_refused(kernel_mode):
    with pytest.raises(LimitError, match=r"more than 2,000,000 patterns.*minSupport"):
        associate(load(CONTACT_LENSES), GSP)


def test_too_many_items_in_all_are_refused(monkeypatch):
    monkeypatch.setattr("assoclab.core.mining.sequences.search.MAX_MEMBERS", 100)
    with pytest.raises(LimitError, match="100 items"):
        associate(make_table(["1a"] * 20), GSP)


@pytest.mark.parametrize("options", ["-I 2", "-I -1", "-F 1", "-F x", "-F 0,-1", "-S -0.1"])
def test_invalid_option_is_refused(options):
    with pytest.raises(OptionError, match=options[:2]):
        associate(make_table(["1a"]), f"{GSP} {options}")


def test_missing_value_is_refused():
    with pytest.raises(DataError, match=r"missing values.*'a1'"):
        associate(make_table(["1a", "1?"]), GSP)
