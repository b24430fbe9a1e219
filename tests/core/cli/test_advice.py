"""The commands and Python give the banners' advice, and the commands take WEKA's class names."""

import pytest
from helpers.gui_data import CONTACT_LENSES, SAMPLE_PATHS, write_arff

from assoclab.core import associate, cli, load

TEA_COFFEE = SAMPLE_PATHS["tea-coffee"]


@pytest.mark.parametrize("name", ["Apriori", "AllRules"])
def test_run_without_rules_gets_a_reason_and_settings_that_work(name, capsys, caplog):
    data = load(TEA_COFFEE)
    reason, *suggestions = associate(data, f"{name} -C 0.9").get_advice()
    assert reason.startswith("No rules: none reaches min")
    assert reason in caplog.text
    assert suggestions
    assert all(len(associate(data, line.partition(": run ")[2]).rules) for line in suggestions)
    assert cli.main([name, str(TEA_COFFEE), "-C", "0.9"]) == 0
    assert capsys.readouterr().err.splitlines() == [reason, *suggestions]


def test_rules_about_absent_items_get_advice(tmp_path, capsys, caplog):
    rows = [["yes" if column // 2 == row % 8 else "no" for column in range(16)] for row in range(80)]
    path = write_arff(tmp_path, {f"item{column}": "{no,yes}" for column in range(16)}, rows)
    reason, suggestion = associate(load(path)).get_advice()
    assert reason.startswith("These rules are about absent items")
    assert reason in caplog.text
    assert " -Z" in suggestion
    assert cli.main(["apriori", str(path)]) == 0
    assert suggestion in capsys.readouterr().err


def test_wekas_class_name_is_a_command_and_a_useful_run_gets_no_advice(capsys, caplog):
    arguments = ["weka.associations.Apriori", "-t", str(CONTACT_LENSES)]
    assert cli.is_command(arguments)
    assert cli.main(arguments) == 0
    result = associate(load(CONTACT_LENSES))
    assert tuple(capsys.readouterr()) == (result.report(), "")
    assert not result.get_advice()
    assert not caplog.text
