from dataclasses import replace

import numpy as np
import pytest
from helpers.sample_projects import ProjectBuilder, get_sample_path
from helpers.sample_runs import load_sample, run_until_cycle

from assoclab.core import apply_filter, associate, load
from assoclab.core.analysis.suggestions import remove_label
from assoclab.core.associators.support_descent import Cycle
from assoclab.core.data.attribute import Attribute
from assoclab.core.errors import Cancelled, DataError
from assoclab.core.lab_record.settings import RecordSection
from assoclab.core.progress import LogMessage, Progress
from assoclab.core.project.absent_labels import make_absent_label_step
from assoclab.core.project.contents import Project, Run
from assoclab.core.project.replay import apply_steps
from assoclab.core.project.steps import list_sentences

MARCH = "id;age;region;car\n1;20;north;yes\n2;30;south;no\n3;40;north;yes\n4;-9;east;no\n5;60;south;yes\n"
# The columns are in another order, and so are the labels.
APRIL = "car;region;id;age\nno;east;1;25\nno;south;2;-9\nyes;north;3;45\nyes;north;4;65\nno;south;5;35\n"


@pytest.fixture
def write_file(tmp_path):
    def write_text(text, name="april.csv"):
        (path := tmp_path / name).write_text(text)
        return path

    return write_text


@pytest.fixture
def builder(write_file):
    return ProjectBuilder(write_file(MARCH, "march.csv"), layout="table", missing=("-9",))


def rename_label(builder, name, old_label, new_label, **changes):
    labels = builder.data.attributes[builder.data.get_attribute_index(name)].labels
    new_labels = tuple(new_label if label == old_label else label for label in labels)
    return builder.rename_attribute(name, labels=new_labels, **changes)


@pytest.mark.parametrize(
    ("edit", "sentence", "has_row_edits"),
    [
        (lambda draft: draft.without_attribute(0), "Removed id", False),
        (
            lambda draft: draft.with_attribute(3, Attribute("auto", "nominal", ("1", "0", "maybe"))),
            "Renamed car to auto. Renamed 2 labels of auto. Added 1 label of auto",
            False,
        ),
        (lambda draft: draft.with_cells([(0, 1, "21"), (1, 0, "9")]), "Changed 2 cells of id and age", True),
        (lambda draft: draft.with_cells([(0, 1, "21")]).without_rows(np.array([0])), "Deleted 1 row", True),
        (lambda draft: draft.with_cells([(6, 1, "21")]), "Added 2 rows", True),
        (lambda draft: draft.sort_rows(0, Progress(), descending=True), "Sorted the rows", True),
        (
            lambda draft: draft.without_attribute(0).with_new_attribute(Attribute("id", "numeric")),
            "Removed id. Added id",
            True,
        ),
    ],
)
def test_edit_has_a_sentence_with_names(builder, edit, sentence, has_row_edits):
    step = builder.edit_data(edit)
    assert (step.sentence, step.has_row_edits) == (sentence, has_row_edits)


def test_steps_and_runs_are_repeated_by_name(builder, write_file):
    builder.apply_filter("Remove -R 1")
    builder.apply_filter("Discretize -B 2 -R 1")
    rename_label(builder, "region", "north", "N", new_name="area")
    builder.add_run("Apriori -A -c 2 -C 0.5", name="Areas", notes="About March")
    comments = ((RecordSection.CONCLUSION, "About March"),)
    project = apply_steps(builder.to_project(title="Cars", comments=comments), write_file(APRIL))
    assert list_sentences(project.steps) == (
        "Opened april.csv: 5 instances, 4 attributes",
        "Removed id",
        "Cut age into 2 bins of equal width",
        "Renamed region to area. Renamed 1 label of area",
    )
    assert project.data.values("area") == ["east", "south", "N", "N", "south"]
    assert project.data.values("age")[:3] == ["'(-inf-45]'", None, "'(-inf-45]'"]
    (run,) = project.runs
    assert run.result.report() == associate(project.data, "Apriori -A -c 2 -C 0.5").report()
    assert (run.name, run.notes, run.steps, run.result.data) == ("Areas", "", project.steps, project.data)
    assert tuple(event for event in run.log_events if isinstance(event, Cycle)) == run.result.model.cycles
    assert (project.record_settings.title, project.record_settings.comments) == ("Cars", ())


def test_class_of_a_run_is_found_by_name(builder, write_file):
    builder.apply_filter("Remove -R 1,2")
    builder.add_run("Apriori -A -c 1 -C 0.5")
    (result,) = apply_steps(builder.to_project(), write_file(APRIL)).results
    assert {consequent[0].partition("=")[0] for _, consequent, _ in result.rules} == {"region"}


def test_class_of_a_supervised_filter_is_found_by_name(builder):
    step = builder.apply_filter("supervised.attribute.Discretize -R 2", class_index=2)
    assert "-R age" in step.named_filter
    assert "-c region" in step.named_filter


def test_filter_chain_may_remove_its_class(builder):
    scheme = 'MultiFilter -F "Remove -R 4" -F "supervised.attribute.Discretize -R 2"'
    original = builder.data
    step = builder.apply_filter(scheme, class_index=3)
    assert step.apply_to(original, Progress())[0].attributes == builder.data.attributes


def test_run_is_repeated_on_its_own_version_of_the_data(builder, write_file):
    builder.apply_filter("Remove -R 1,2")
    version = builder.data, builder.steps
    builder.apply_filter("Remove -R 1")
    builder.add_run("Apriori")
    builder.data, builder.steps = version
    builder.add_run("Apriori")
    project = apply_steps(builder.to_project(), write_file(APRIL))
    assert [list(result.data.indices_by_name) for result in project.results] == [["car"], ["car", "region"]]


def test_stopped_runs_and_runs_on_other_files_are_skipped(builder, write_file):
    builder.apply_filter("Remove -R 1,2")
    other = ProjectBuilder(get_sample_path("weather.nominal"))
    other.add_run("Apriori")
    builder.runs = (Run(run_until_cycle(1, builder.data), steps=builder.steps), *other.runs)
    builder.add_run("Apriori -N 2")
    events = []
    project = apply_steps(builder.to_project(run_indices=(1, 2)), write_file(APRIL), Progress(events.append))
    assert ([len(result.rules) for result in project.results], project.record_settings.run_indices) == (
        [2],
        (0,),
    )
    assert [event.text for event in events if isinstance(event, LogMessage) and "Skipped" in event.text] == [
        "Skipped run 1 (Apriori), because it was stopped.",
        "Skipped run 2 (Apriori), because it was made on other data.",
    ]


def test_exchanged_names_are_repeated(builder, write_file):
    def exchange_names(draft):
        for index, name in ((2, "temporary"), (3, "region"), (2, "car")):
            draft = draft.with_attribute(index, replace(draft.get_attribute(index), name=name))
        return draft

    builder.edit_data(exchange_names)
    assert apply_steps(builder.to_project(), write_file(APRIL)).data.values("region")[:2] == ["no", "no"]


def test_absent_labels_after_the_filters_of_a_run_are_not_repeated(builder, write_file):
    result = associate(builder.data, 'FilteredAssociator -F "Remove -R 1,2" -W Apriori', Progress())
    region, car = result.model.data.columns
    present_data = result.model.data.with_columns([region, remove_label(car, 0)])
    builder.push_change(present_data, make_absent_label_step(result, present_data))
    with pytest.raises(DataError, match=r"filters of FilteredAssociator.*original data only"):
        apply_steps(builder.to_project(), write_file(APRIL))


def test_absent_labels_are_removed_by_name(builder, write_file):
    builder.apply_filter("Remove -R 1,2")
    builder.add_run("Apriori")
    *other_columns, car = builder.data.columns
    present_data = builder.data.with_columns([*other_columns, remove_label(car, car.texts.index("no"))])
    builder.push_change(present_data, make_absent_label_step(builder.runs[0].result, present_data))
    data = apply_steps(builder.to_project(), write_file(APRIL)).data
    assert data.values("car") == [None, None, "yes", "yes", None]


def test_import_choices_are_not_forced_on_an_arff_file(builder, write_file):
    builder.apply_filter("Remove -R 1")
    path = write_file("@relation r\n@attribute a {x}\n@attribute id numeric\n@data\nx,1\n", "april.arff")
    assert list(apply_steps(builder.to_project(), path).data.indices_by_name) == ["a"]


@pytest.mark.parametrize(
    ("add_step", "text", "message"),
    [
        (
            lambda builder: builder.apply_filter("Remove -R 2"),
            APRIL.replace("age", "years"),
            r'step 2 \("Removed age"\) on april.csv\. .*\'age\'',
        ),
        (
            lambda builder: rename_label(builder, "region", "east", "E"),
            APRIL.replace("east", "west"),
            "'region' has no label 'east'",
        ),
        (
            lambda builder: rename_label(builder, "region", "south", "west"),
            APRIL.replace("east", "west"),
            "Two labels are both 'west'",
        ),
        (
            lambda builder: builder.rename_attribute("car", new_name="years"),
            APRIL.replace("age", "years"),
            "already an attribute named 'years'",
        ),
        (
            lambda builder: builder.edit_data(lambda draft: draft.with_cells([(0, 1, "21")])),
            APRIL,
            r"Changed 1 cell of age.*belong to the original data",
        ),
        (
            lambda builder: builder.add_run("HotSpot -c 3 -V 1"),
            APRIL.replace("region", "area"),
            r"run 1 \(HotSpot\) on april.csv\. .*'region'",
        ),
    ],
)
def test_step_that_cannot_be_repeated_stops_with_its_reason(builder, write_file, add_step, text, message):
    add_step(builder)
    with pytest.raises(DataError, match=message):
        apply_steps(builder.to_project(), write_file(text))


def test_project_from_python_repeats_runs_unless_its_data_was_filtered():
    data, path = load_sample("weather.nominal"), get_sample_path("contact-lenses")
    project = apply_steps(Project(data, runs=(Run(associate(data, "Apriori -N 3")),)), path)
    assert project.results[0].report() == associate(load(path), "Apriori -N 3").report()
    with pytest.raises(DataError, match="lacks the filters"):
        apply_steps(Project(apply_filter(data, "Remove -R 1")), path)


def test_stop_during_a_run_cancels_everything(builder, write_file):
    builder.apply_filter("Remove -R 1,2")
    builder.add_run("Apriori")
    cycles = []

    def on_event(event):
        if isinstance(event, Cycle):
            cycles.append(event)
            progress.cancel()

    with pytest.raises(Cancelled):
        apply_steps(builder.to_project(), write_file(APRIL), progress := Progress(on_event))
    assert len(cycles) == 1
