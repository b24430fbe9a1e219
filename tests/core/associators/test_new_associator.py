"""An associator in its own module works with no change but its entry in the registry."""

import pytest
from helpers.example_associator import MostFrequentLabel, register_example_associators

from assoclab.core import DataError, OptionError, associate, cli, load
from assoclab.core.associators.base import Associator, ItemsetModel, RuleModel
from assoclab.resources.samples import SAMPLES

LENSES, _, NUMERIC_WEATHER = (load(sample.path) for sample in SAMPLES[:3])


@pytest.fixture(autouse=True)
def registered_examples():
    with register_example_associators():
        yield


def test_model_without_rules_itemsets_or_cycles_has_report_and_outcome():
    result = associate(LENSES, "MostFrequentLabel -M 13")
    assert result.associator == MostFrequentLabel(min_count=13)
    assert not isinstance(result.model, RuleModel | ItemsetModel)
    assert repr(result) == "<Result of MostFrequentLabel on 'contact-lenses': 1 label>"
    assert "Scheme:       example.MostFrequentLabel -M 13\n" in result.report()
    assert result.report().endswith("Most frequent labels:\ncontact-lenses: none\n\n")


def test_result_raises_option_error_for_content_that_model_lacks(tmp_path):
    result = associate(LENSES, "MostFrequentLabel")
    for call in (lambda: result.rules, result.rules_about, lambda: result.export(tmp_path / "rules.csv")):
        with pytest.raises(OptionError, match="MostFrequentLabel finds no rules"):
            call()
    with pytest.raises(OptionError, match="MostFrequentLabel finds no itemsets"):
        result.itemsets()


def test_model_with_only_rules_supports_export_and_new_search(tmp_path):
    result = associate(LENSES, "SingleItemRules -N 3")
    assert next(iter(result.rules)) == (("tear-prod-rate=reduced",), ("contact-lenses=none",), 12)
    assert list(result.rules_about(["contact-lenses=hard"], n=1)) == [
        (("contact-lenses=hard",), ("astigmatism=yes",), 4)
    ]
    result.export(tmp_path / "rules.csv")
    assert len((tmp_path / "rules.csv").read_text().splitlines()) == 1 + 3


def test_new_associator_runs_inside_filtered_associator():
    with pytest.raises(DataError, match="'temperature'"):
        associate(NUMERIC_WEATHER, "MostFrequentLabel")
    result = associate(NUMERIC_WEATHER, 'FilteredAssociator -F "Discretize -B 3" -W MostFrequentLabel')
    assert result.model.outcome == "5 labels"
    assert "FilteredAssociator using example.MostFrequentLabel -M 1 on data" in result.report()


def test_registry_entry_gives_membership_and_command(capsys):
    assert MostFrequentLabel in Associator.get_members()
    argv = ["mostfrequentlabel", str(SAMPLES[0].path), "-M", "13"]
    assert cli.is_command(argv)
    assert cli.main(argv) == 0
    assert capsys.readouterr().out == associate(LENSES, "MostFrequentLabel -M 13").report()
    assert cli.main(["--help"]) == 0
    assert "assoclab mostfrequentlabel FILE [FLAGS]" in capsys.readouterr().out
