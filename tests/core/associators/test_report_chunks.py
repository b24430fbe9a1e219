"""The tags of a report's chunks, its truncation, and the index of its row counts."""

import random

import numpy as np
import pytest

from assoclab.core import associate, load
from assoclab.core.associators.report import ReportChunk, ReportIndex, Section, truncate_report
from assoclab.core.associators.report_lines import format_decimals, join_fields
from assoclab.core.java.numbers import format_decimal
from assoclab.resources.samples import SAMPLES

LENSES = load(SAMPLES[0].path)


def load_arff(directory, text):
    (path := directory / "data.arff").write_text(f"@relation r\n{text}")
    return load(path)


def find_all_counts(result):
    """Return (line, printed count, itemset) for each count that the report's index finds."""
    index = ReportIndex(result.iter_report(), result.model.get_report_counts)
    return [
        (line, int(line[span.start : span.end]), span.itemset)
        for line_index, line in enumerate(result.report().split("\n"))
        for span in index.find_counts(line_index, line)
    ]


def test_chunk_indices_cover_every_rule_and_listed_itemset_once():
    result = associate(LENSES, "Apriori -I -N 2000 -C 0.1 -M 0.01")
    indices = {section: [] for section in Section}
    for chunk in result.iter_report():
        indices[chunk.section] += chunk.indices
        assert not chunk.indices or chunk.text.count("\n") == len(chunk.indices)
    assert indices[Section.RULES] == list(range(2000))
    assert indices[Section.ITEMSETS] == list(range(len(result.itemsets())))
    assert all(
        c.section is not Section.ITEMSETS for c in result.model.without_listed_itemsets().iter_report()
    )


@pytest.mark.parametrize(
    ("scheme", "rules_heading", "counts_per_itemset"),
    [
        ("Apriori -I", "Best rules found:", 1),
        ("Apriori -I -A", "Best rules found:", 2),
        ("Apriori -I -B ;|", "Best rules found:", 1),
        ('FilteredAssociator -F "NominalToBinary -N -A" -W FPGrowth', "FPGrowth found", 0),
    ],
)
def test_index_maps_every_printed_count_to_its_itemset(scheme, rules_heading, counts_per_itemset):
    result = associate(LENSES, scheme)
    counts = find_all_counts(result)
    assert len(counts) == 2 * len(result.rules) + counts_per_itemset * len(result.itemsets())
    assert all(result.model.items.count_support(itemset) == count for _, count, itemset in counts)
    rules_line = ReportIndex(result.iter_report(), result.model.get_report_counts).rules_line
    assert result.report().split("\n")[rules_line].startswith(rules_heading)


def test_index_skips_digits_in_names_and_rules_with_line_breaks(tmp_path):
    header = "@attribute 2 {2}\n@attribute b {'x\\ny'}\n@attribute 22 {2}\n"
    result = associate(load_arff(tmp_path, header + "@data\n" + "2,'x\\ny',2\n" * 2), "Apriori -N 12")
    counts = find_all_counts(result)
    assert [count for _, count, _ in counts] == [2] * 4
    assert {itemset for _, _, itemset in counts} == {(0,), (2,), (0, 2), (2, 0)}


@pytest.mark.parametrize(
    ("max_characters", "max_lines", "expected_text", "expected_indices"),
    [(11, 4, "title\na\nb\n", range(2)), (12, 2, "title\na\n", range(1)), (7, None, "title\n", range(0))],
)
def test_truncation_keeps_whole_lines(max_characters, max_lines, expected_text, expected_indices):
    chunks = [ReportChunk("title\n"), ReportChunk("a\nb\nc\n", Section.RULES, range(3))]
    truncated = truncate_report(chunks, max_characters, max_lines)
    assert (truncated.text, truncated.is_complete) == (expected_text, False)
    assert truncated.chunks[-1].indices == expected_indices
    assert truncate_report(chunks, 12, 4) == (chunks, True)


def test_array_formatting_matches_scalar_formatting():
    rng = random.Random(1)
    values = [0.125, 0.005, 1.005, 2.675, -0.001, 0.0, 99.995, 1e6 + 0.125]
    values += [rng.randint(-4000, 4000) / rng.choice([8, 200, 1000, 777]) for _ in range(5000)]
    assert join_fields(format_decimals(np.array(values), "", " ")).split() == list(
        map(format_decimal, values)
    )
