import pytest
from helpers.sample_projects import build_complete_project, get_sample_path

from assoclab.core import cli, load, load_project, save_project
from assoclab.core.progress import Progress
from assoclab.core.project.storage import write_project


@pytest.fixture(scope="module")
def project_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("commands") / "lab.assoclab"
    write_project(build_complete_project(), path, Progress())
    return path


def run_cli(*arguments):
    return cli.main([str(argument) for argument in arguments])


def test_record_has_the_saved_settings_and_steps(project_path, tmp_path):
    path = tmp_path / "record.html"
    assert run_cli("record", project_path, path) == 0
    page = path.read_text("utf-8")
    for text in (
        "Lab 4",
        "Removed humidity",
        "Renamed 3 labels of temperature",
        "Fünf &lt;b&gt;",
        "for play",
    ):
        assert text in page


def test_record_needs_a_result(project_path, tmp_path, capsys):
    save_project(path := tmp_path / "data.assoclab", load(project_path))
    assert run_cli("record", path, tmp_path / "record.html") == 1
    assert "has no results" in capsys.readouterr().err


def test_data_commands_accept_a_project(project_path, tmp_path, capsys):
    assert run_cli("apriori", project_path, "-N", 5) == 0
    assert capsys.readouterr().out == load_project(project_path).results[0].report()
    assert run_cli("info", project_path) == 0
    assert "cool (6)" in capsys.readouterr().out
    path = tmp_path / "data.arff"
    assert run_cli("convert", project_path, path) == 0
    assert load(path).attributes == load(project_path).attributes


def test_apply_writes_a_new_project(project_path, tmp_path, capsys):
    path = tmp_path / "new.assoclab"
    assert run_cli("apply", project_path, get_sample_path("contact-lenses"), path) == 1
    assert "Removed humidity" in capsys.readouterr().err
    assert run_cli("apply", project_path, get_sample_path("weather.numeric"), project_path) == 1
    assert not path.exists()
    assert run_cli("apply", project_path, get_sample_path("weather.numeric"), path) == 0
    assert "Fünf <b>: 5 rules." in capsys.readouterr().out
    assert load_project(path).results[0].report() == load_project(project_path).results[0].report()
