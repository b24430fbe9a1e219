"""The flags --consequent and --hide-redundant."""

import csv

import pytest
from helpers.gui_data import SAMPLE_PATHS

from assoclab.core import associate, load, mine_rules
from assoclab.core.cli import main

LENSES, BASKETS = str(SAMPLE_PATHS["contact-lenses"]), str(SAMPLE_PATHS["six-baskets"])


def test_consequent_finds_rules_that_the_report_lacks(capsys):
    assert not len(associate(load(LENSES), "Apriori -N 3").rules.filter(consequent="contact-lenses=hard"))
    assert main(["apriori", LENSES, "-N", "3", "--consequent", "contact-lenses=hard"]) == 0
    heading, _, *lines = capsys.readouterr().out.splitlines()
    assert heading == "2 rules with contact-lenses=hard in the consequent, in at least 2 rows"
    assert [line.partition("==> ")[2].split()[:2] for line in lines] == [
        ["contact-lenses=hard", "3"],
        ["contact-lenses=hard", "2"],
    ]


@pytest.mark.parametrize("command", [["allrules", "-M", "3"], ["fpgrowth", "-S", "-M", "0.5"]])
def test_selection_is_printed_and_exported(command, capsys, tmp_path):
    rules = mine_rules(load(BASKETS), min_count=3, min_confidence=0.7).rules.filter(consequent="A")
    expected = rules.remove_redundant()
    flags = ["-C", "0.7", "--consequent", "A", "--export", str(tmp_path / "rules.csv")]
    assert main([*command, "--hide-redundant", BASKETS, *flags]) == 0
    output = capsys.readouterr().out
    assert f"({len(rules) - len(expected)} more hidden as redundant)" in output
    assert output.count("==>") == len(expected)
    rows = csv.DictReader((tmp_path / "rules.csv").read_text("utf-8-sig").splitlines())
    exported = {tuple(frozenset(row[key].split(", ")) for key in ("premise", "consequent")) for row in rows}
    assert exported == {tuple(map(frozenset, rule[:2])) for rule in expected}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tertius", LENSES, "--hide-redundant"], "need an associator that finds association rules"),
        (["apriori", LENSES, "--consequent", "age=yung"], "Did you mean age=young?"),
    ],
)
def test_invalid_selection_is_an_option_error(arguments, message, capsys):
    assert main(arguments) == 2
    assert message in capsys.readouterr().err
