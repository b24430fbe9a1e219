import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers.arff_generator import get_content
from helpers.example_associator import register_example_associators
from helpers.oracle import make_basket_data, make_random_data
from helpers.sample_projects import SAMPLE_RUNS, build_complete_project, get_sample_path, read_entries
from helpers.sample_runs import load_sample

from assoclab.core import apply_filter, associate, load, load_project, save, save_project
from assoclab.core.associators.base import Associator, ItemsetModel, RuleModel
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import Cancelled, DataError, OptionError
from assoclab.core.explain.print_renderer import render_web_page
from assoclab.core.explain.printing import PrintBackend
from assoclab.core.lab_record.settings import RecordSection
from assoclab.core.lab_record.writer import build_lab_record
from assoclab.core.progress import Progress
from assoclab.core.project.replay import apply_steps
from assoclab.core.project.steps import list_sentences
from assoclab.core.project.storage import write_project

RANDOM_DATA_SCHEMES = (
    "Apriori -I -R -Z -C 0.2",
    "Apriori -I -A -c 1 -C 0.2 -U 0.6",
    "Apriori -T 3 -C 0.5 -N 50",
    "AllRules -M 1 -C 0.5 -max-size 3",
    'FilteredAssociator -F "NominalToBinary -N -A" -W FPGrowth -- -C 0.3 -I 3',
    "PredictiveApriori -A -c 1 -N 5",
    "Tertius -L 2 -K 3 -I 2",
    "HotSpot -c 1 -V 1 -S 0.05",
    "GeneralizedSequentialPatterns -S 0.9 -F 1",
)
FORMAT_1_PATH = Path(__file__).with_name("format-1.assoclab")


@pytest.fixture(scope="module")
def original():
    return build_complete_project()


@pytest.fixture(scope="module")
def reopened(original, tmp_path_factory):
    write_project(original, path := tmp_path_factory.mktemp("project") / "lab.assoclab", Progress())
    return load_project(path)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lab.assoclab"


def test_sample_runs_cover_every_associator():
    assert {type(Associator.from_text(scheme)) for _, scheme in SAMPLE_RUNS} == set(Associator.get_members())


def test_reopened_results_have_the_same_report_and_options(original, reopened):
    for expected, actual in zip(original.results, reopened.results, strict=True):
        assert actual.report() == expected.report()
        assert type(actual.model) is type(expected.model)
        assert (actual.associator, actual.model.associator) == (
            expected.associator,
            expected.model.associator,
        )
    assert [result.model.cancelled for result in reopened.results[-3:]] == [False, True, True]


@pytest.mark.parametrize("suffix", [".csv", ".json"])
def test_reopened_results_have_the_same_exports(original, reopened, tmp_path, suffix):
    paths = tmp_path / f"expected{suffix}", tmp_path / f"actual{suffix}"
    for results in zip(original.results[:-2], reopened.results[:-2], strict=True):
        for result, export_path in zip(results, paths, strict=True):
            result.export(export_path)
        assert paths[0].read_bytes() == paths[1].read_bytes()


def test_reopened_project_has_the_same_record(original, reopened):
    def render_record(project):
        indices, runs = tuple(range(len(project.runs))), [run.to_recorded_run() for run in project.runs]
        settings = replace(project.record_settings, run_indices=indices, sections=tuple(RecordSection))
        return render_web_page(build_lab_record(settings, runs, Progress(), PrintBackend()))

    assert render_record(reopened) == render_record(original)


def test_reopened_results_support_new_searches(original, reopened):
    for expected, actual in zip(original.results[:-2], reopened.results[:-2], strict=True):
        if isinstance(expected.model, RuleModel):
            assert list(actual.rules_about(n=5)) == list(expected.rules_about(n=5))
        if isinstance(expected.model, ItemsetModel):
            assert list(actual.itemsets("closed")) == list(expected.itemsets("closed"))


def test_steps_names_notes_logs_and_settings_are_stored(original, reopened):
    assert (reopened.steps, reopened.record_settings) == (original.steps, original.record_settings)
    for expected, actual in zip(original.runs, reopened.runs, strict=True):
        assert replace(actual, result=None) == replace(expected, result=None)
    assert reopened.results[0].data is reopened.data


def test_saving_a_reopened_project_gives_the_same_objects(original, reopened, tmp_path):
    paths = tmp_path / "first.assoclab", tmp_path / "second.assoclab"
    write_project(reopened, paths[0], Progress())
    write_project(load_project(paths[0]), paths[1], Progress())
    assert paths[0].read_bytes() == paths[1].read_bytes()


def test_project_in_format_1_opens():
    project = load_project(FORMAT_1_PATH)
    assert list_sentences(project.steps)[1:] == (
        "Removed humidity",
        "Cut temperature into 3 bins of equal width",
        "Renamed 3 labels of temperature",
    )
    assert (len(project.runs), project.runs[0].name, project.record_settings.title) == (
        15,
        "Fünf <b>",
        "Lab 4",
    )
    for result in project.results[:-2]:
        assert result.report() == associate(result.data, result.associator, Progress()).report()
    assert all(result.model.cancelled for result in project.results[-2:])
    repeated = apply_steps(project, get_sample_path("weather.numeric"), Progress())
    assert repeated.results[0].report() == project.results[0].report()


def test_new_associators_need_no_code_for_projects(path):
    data = load_sample("weather.nominal")
    with register_example_associators():
        results = [associate(data, "MostFrequentLabel"), associate(data, "SingleItemRules")]
        save_project(path, data, results)
        assert [result.report() for result in load_project(path).results] == [r.report() for r in results]
    with pytest.raises(DataError, match=r"needs 'example.MostFrequentLabel.*newer version"):
        load_project(path)


def test_every_kind_of_column_is_stored_exactly(path, tmp_path):
    row_count, rng = 25_000, np.random.default_rng(1)
    texts = [f"id {index}\n\0'\u2028é" for index in range(row_count)]
    numbers = np.r_[np.nan, np.inf, -0.0, 5e-324, rng.random(row_count - 4)]
    columns = (
        Column.from_dense(Attribute("number", "numeric", weight=0.5), numbers),
        Column.from_dense(Attribute("day", "date", date_format="yyyy-MM-dd"), np.arange(row_count) * 864e5),
        Column.from_dense(Attribute("wide", "nominal", tuple(texts[:300])), rng.integers(-1, 300, row_count)),
        Column.from_sparse(Attribute("item", "nominal", ("t",)), row_count, [3, 9], [0, 0]),
        Column.from_sparse(Attribute("absent", "nominal", ("t",)), row_count, [], []),
        Column.from_sparse(Attribute("zero", "numeric"), row_count, [1], [np.nan], 0.0),
        Column.from_sparse(Attribute("unknown", "numeric"), row_count, [1], [2.5], np.nan),
    )
    row_ids = Column.from_dense(Attribute("id", "string"), np.arange(row_count), [*texts[:-1], "\ud800"])
    data = Dataset("all", columns, row_count, rng.random(row_count), row_ids)
    save_project(path, data)
    loaded = load(path)
    assert np.array_equal(loaded.weights, data.weights)
    for expected, actual in zip((*columns, row_ids), (*loaded.columns, loaded.row_ids), strict=True):
        assert (actual.attribute, actual.texts) == (expected.attribute, expected.texts)
        assert actual.to_array().tobytes() == expected.to_array().tobytes()
        assert (actual.rows is None, actual.stored_values.flags.writeable) == (expected.rows is None, False)


@pytest.mark.parametrize("seed", range(6))
def test_results_on_random_data_pass_validation(path, seed):
    data, results = make_random_data(seed), []
    for scheme in RANDOM_DATA_SCHEMES:
        with suppress(DataError, OptionError):
            results.append(associate(data, scheme, Progress()))
    save_project(path, data, results)
    assert len(results) > 3
    assert [result.report() for result in load_project(path).results] == [r.report() for r in results]


def test_empty_data_is_stored(path):
    save_project(path, Dataset("empty", (), 0))
    assert (load_project(path).data.relation, load_project(path).results) == ("empty", [])


def test_shared_columns_are_stored_once(path):
    data = load_sample("contact-lenses")
    subset = apply_filter(data, "Remove -R 1")
    save_project(path, data, [associate(data), associate(data, "Apriori -N 3"), associate(subset)])
    assert [entry["$type"] for entry in read_entries(path) if "$type" in entry].count("Column") == 5
    project = load_project(path)
    assert project.results[2].data.columns == project.data.columns[1:]
    with zipfile.ZipFile(path) as archive:
        assert archive.namelist() == ["assoclab.json", "objects.jsonl", "arrays.bin"]


def test_shared_basket_columns_are_stored_once(path):
    data = make_basket_data([range(2500), range(0, 2500, 2), [7]])
    subset = data.with_columns([*data.columns[2100:], *data.columns[1:1990:3]])
    save_project(path, data, [associate(subset, "AllRules -M 3", Progress())])
    groups = [entry for entry in read_entries(path) if "starts" in entry and "template" in entry]
    assert [group["starts"]["shape"] for group in groups] == [[2001], [501]]
    project = load_project(path)
    assert get_content(project.data) == get_content(data)
    assert project.results[0].data.columns == (*project.data.columns[2100:], *project.data.columns[1:1990:3])


def test_load_recognises_a_project_by_its_content(path):
    save_project(path, data := load_sample("weather.numeric"))
    renamed_path = path.rename(path.with_suffix(".zip"))
    assert load(renamed_path).values("humidity") == data.values("humidity")
    with pytest.raises(OptionError, match="is a project"):
        load(renamed_path, layout="basket")


def test_cancelled_save_leaves_the_old_file(path):
    save_project(path, load_sample("tea-coffee"))
    content = path.read_bytes()
    column = Column.from_dense(Attribute("x", "numeric"), np.zeros(600_000))
    progress = Progress(lambda event: event.fraction and progress.cancel())
    with pytest.raises(Cancelled):
        save_project(path, Dataset("long", (column,), 600_000), progress=progress)
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], content)


def test_save_project_rejects_wrong_arguments(path, tmp_path):
    data = load_sample("tea-coffee")
    save(data, data_path := tmp_path / "data.arff")
    with pytest.raises(DataError, match=r"must end in \.assoclab"):
        save_project(data_path, data)
    with pytest.raises(TypeError, match="data must be a Dataset, got str"):
        save_project(path, "data.arff")
    with pytest.raises(TypeError, match="got str"):
        save_project(path, data, ["Apriori"])
    assert len(load(data_path)) == len(data)
