"""The public functions, and the Result that `associate` returns."""

import inspect

import pytest

from assoclab.core import OptionError, apply_filter, associate, count_itemsets, itemsets, load
from assoclab.core.progress import Progress
from assoclab.resources.samples import SAMPLES

LENSES = load(SAMPLES[0].path)


def test_itemset_counts_of_contact_lenses_by_kind():
    assert count_itemsets(LENSES, min_count=5) == [11, 21, 6]
    kinds = "all", "closed", "maximal", "non-derivable"
    result = associate(LENSES)
    assert [len(itemsets(LENSES, 5, kind)) for kind in kinds] == [38, 30, 15, 33]
    assert [sum(result.model.count_itemsets(kind, Progress())) for kind in kinds] == [38, 30, 15, 33]
    assert next(iter(result.itemsets())) == (("age=young",), 8)


def test_rules_about_finds_rules_outside_the_report():
    result = associate(LENSES)
    rules = result.rules_about(consequent=["contact-lenses=hard"], min_metric=0.6, n=2)
    assert rules.to_dict()["consequent"] == ["contact-lenses=hard"] * 2
    assert "contact-lenses=hard" not in result.report()
    with pytest.raises(OptionError, match="no item named 'hard'"):
        result.rules_about(consequent=["hard"])


def test_rules_iterate_as_premise_consequent_and_count():
    assert next(iter(associate(LENSES).rules)) == (("tear-prod-rate=reduced",), ("contact-lenses=none",), 12)


def test_only_unexpected_readings_are_logged_as_warnings(tmp_path, caplog):
    (file := tmp_path / "table.csv").write_text(table := "age,play\nyoung,yes\nold,no\nyoung,no\n")
    load(file)
    assert not caplog.messages
    file.write_text(f"Survey of 2026\n\n{table}")
    assert len(load(file)) == 3
    assert "The title above is left out" in caplog.text


@pytest.mark.parametrize("call", [associate, apply_filter, count_itemsets, itemsets])
def test_file_name_as_data_raises_type_error(call):
    with pytest.raises(TypeError, match="data must be a Dataset, got str"):
        call("lenses.arff", LENSES)


@pytest.mark.parametrize("call", [associate, apply_filter])
def test_number_as_scheme_raises_type_error(call):
    with pytest.raises(TypeError, match="must be a str with a name and flags, got int"):
        call(LENSES, 5)


def test_rules_about_takes_only_documented_parameters():
    parameters = inspect.signature(associate(LENSES).rules_about).parameters
    assert list(parameters) == ["premise", "consequent", "n", "min_metric", "min_count"]
