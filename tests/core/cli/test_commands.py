import io
import json
import os
import subprocess
import sys

import pytest

from assoclab.core import associate, cli, load
from assoclab.resources.samples import SAMPLES

LENSES, WEATHER, NUMERIC_WEATHER = (str(sample.path) for sample in SAMPLES[:3])


@pytest.fixture
def run_cli(capsys):
    def run_command(*arguments, status=0):
        assert cli.main([str(argument) for argument in arguments]) == status
        captured = capsys.readouterr()
        assert not status or (not captured.out and captured.err.count("\n") == 1)
        return captured.err if status else captured.out

    return run_command


@pytest.mark.parametrize("arguments", [(LENSES, "-I", "-S", "-1"), ("-S", "-1", "-t", LENSES, "-I")])
def test_weka_flags_are_accepted_in_any_order(run_cli, arguments):
    assert run_cli("apriori", *arguments) == associate(load(LENSES), "Apriori -I").report()


def test_small_run_imports_neither_qt_nor_numba(tmp_path):
    code = (
        "import sys; from assoclab.gui.app.launcher import main; status = main();"
        "print(status, {'PySide6', 'numba'} & set(sys.modules))"
    )
    environment = {**os.environ, "ASSOCLAB_CACHE": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", code, "apriori", LENSES, "-I"], env=environment)
    assert b"Number of cycles performed: 16" in output
    assert output.split(b"\n")[-2].strip() == b"0 set()"


def test_associator_command_applies_filters_and_exports(run_cli, tmp_path):
    filters = "--filter", "Discretize -B 2", "--filter=NominalToBinary -N -A"
    output = run_cli("fpgrowth", NUMERIC_WEATHER, *filters, "-N", 3, "--export", tmp_path / "rules.json")
    assert "(displaying top 3)" in output
    assert json.loads((tmp_path / "rules.json").read_text())


def test_flags_after_double_hyphen_reach_nested_associator(run_cli):
    output = run_cli(
        "filteredassociator", NUMERIC_WEATHER, "-F", "Discretize -B 3", "-W", "Apriori", "--", "-N", 4
    )
    assert output.count("==>") == 4


def test_itemsets_command_lists_and_counts(run_cli):
    assert run_cli("itemsets", LENSES, "--min-count", 5).splitlines()[0] == "age=young 8"
    assert run_cli("itemsets", LENSES, "--min-support", "20%", "--kind", "maximal").count("\n") == 15
    assert run_cli("itemsets", LENSES, "--min-count", 5, "--counts").split()[-4:] == ["38", "30", "15", "33"]


def test_info_describes_original_and_converted_data(run_cli, tmp_path):
    assert "64 to 85, mean 73.571" in run_cli("info", NUMERIC_WEATHER)
    run_cli("convert", NUMERIC_WEATHER, tmp_path / "w.csv", "--filter", "Remove -R 1")
    assert "85 (2)" not in run_cli("info", tmp_path / "w.csv")
    assert "85 (1)" in run_cli("info", tmp_path / "w.csv", "--type", "temperature=nominal")


def test_bad_rows_can_be_skipped(run_cli, tmp_path):
    (file := tmp_path / "bad.arff").write_text("@relation r\n@attribute a {x,y}\n@data\nx\nz\ny\n")
    assert "--skip-bad-rows" in run_cli("info", file, status=1)
    assert "Instances:  2" in run_cli("info", file, "--skip-bad-rows")


def test_output_path_cannot_overwrite_input_file(run_cli, tmp_path):
    (file := tmp_path / "data.csv").write_text(text := "a,b\nx,y\nx,y\n")
    assert "overwrite" in run_cli("apriori", file, "--export", file, status=1)
    assert "overwrite" in run_cli("convert", file, file, "--filter", "Remove -R 1", status=1)
    assert file.read_text() == text


def test_keep_case_distinguishes_items_by_case(run_cli, tmp_path):
    (file := tmp_path / "typed.csv").write_text("Milk,tea\nmilk\ntea,milk,jam\n")
    assert "Attributes:   3" in run_cli("apriori", file)
    assert "Attributes:   4" in run_cli("apriori", "--keep-case", file)


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere a file's name is always text.")
def test_file_name_that_is_not_utf8_is_decoded(run_cli, tmp_path):
    (file := tmp_path / os.fsdecode(b"caf\xe9.arff")).write_text("@attribute a {x}\n@data\nx\n")
    assert "café" in run_cli("apriori", file)


def test_unencodable_character_is_escaped_on_terminal(monkeypatch, tmp_path):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    (file := tmp_path / "data.csv").write_text("a,b\nthé,1\n", "utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(terminal := Terminal(), "ascii"))
    assert cli.main(["info", str(file)]) == 0
    assert rb"th\xe9" in terminal.getvalue()


def test_closed_stderr_is_ignored_and_closed_stdout_fails(run_cli, monkeypatch, tmp_path):
    (file := tmp_path / "data.csv").write_text("a,b\nx,1\n")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", None)
        assert run_cli("info", file).startswith("Relation")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        assert "closed" in run_cli("info", file, status=1)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("apriori",), 2, "FILE"),
        (("apriori", "absent.arff"), 1, "absent.arff"),
        (("apriori", NUMERIC_WEATHER), 1, "'temperature'"),
        (("apriori", WEATHER, "-N", "ten"), 2, "numRules"),
        (("apriori", WEATHER, "--filter", "Nope"), 2, "no filter named"),
        (("apriori", WEATHER, "--export", "rules.doc"), 1, ".csv"),
        (("apriori", "absent.arff", "--export", "rules.doc"), 1, ".csv"),
        (("info", WEATHER, "--type", "outlook"), 2, "zip=nominal"),
        (("info", WEATHER, "--ignore-case"), 2, "ARFF"),
        (("itemsets", WEATHER, "--min-support", "1e-999999999"), 2, "above 0"),
        (("itemsets", WEATHER), 2, "--min-count"),
        (("itemsets", WEATHER, "--min-support", "20"), 2, "at most 1"),
    ],
)
def test_failure_prints_one_line_and_sets_exit_status(run_cli, arguments, status, message):
    assert message in run_cli(*arguments, status=status)
