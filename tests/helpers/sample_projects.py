"""Builds projects from the bundled samples, and rewrites the parts of project files."""

import json
import zipfile
from dataclasses import replace

from helpers.sample_runs import run_until_cycle

from assoclab.core import associate, load
from assoclab.core.data.edits import Draft
from assoclab.core.filters import Filter
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.lab_record.settings import RecordSection, RecordSettings
from assoclab.core.progress import Progress
from assoclab.core.project.contents import Project, Run
from assoclab.core.project.edit_steps import make_edit_step
from assoclab.core.project.steps import apply_filter_step, make_load_step
from assoclab.resources.samples import SAMPLES

SAMPLE_RUNS = (
    ("contact-lenses", "Apriori -I"),
    ("contact-lenses", "Apriori -A -I -c 1 -C 0.5"),
    ("contact-lenses", "Apriori -Z -R -T 1 -C 1.1 -S 0.5"),
    ("contact-lenses", "Apriori -M 0.9"),
    ("six-baskets", "FPGrowth -S -M 0.3 -C 0.5"),
    ("six-baskets", "AllRules -M 2 -C 2/3"),
    ("groceries-made-up", "FPGrowth -M 0.02 -C 0.5 -N 5"),
    ("weather.numeric", 'FilteredAssociator -F "Discretize -B 2" -W Apriori -- -N 4'),
    ("weather.nominal", "PredictiveApriori -N 8"),
    ("weather.nominal", "Tertius -K 4 -L 2"),
    ("weather.numeric", "HotSpot"),
    ("purchases-made-up", "GeneralizedSequentialPatterns -S 0.3"),
)
"""The stem of a sample and a scheme. Every associator has an entry."""


class ProjectBuilder:
    """Records steps and runs as the window does."""

    def __init__(self, path, **keywords):
        self.data, self.runs = load(path, **keywords), ()
        self.steps = (make_load_step(self.data, path.name, ImportOptions(**keywords)),)

    def push_change(self, data, step):
        self.data, self.steps = data, (*self.steps, step)
        return step

    def apply_filter(self, scheme, class_index=None):
        data_filter = Filter.from_text(scheme)
        return self.push_change(*apply_filter_step(self.data, data_filter, Progress(), class_index))

    def edit_data(self, edit, relation=None):
        """Apply `edit`, a function from a Draft to a Draft, and return its step."""
        draft, relation = edit(Draft.from_dataset(self.data)), relation or self.data.relation
        return self.push_change(draft.to_dataset(relation, Progress()), make_edit_step(draft, relation))

    def rename_attribute(self, name, **changes):
        index = self.data.get_attribute_index(name)
        attribute = replace(self.data.attributes[index], name=changes.pop("new_name", name), **changes)
        return self.edit_data(lambda draft: draft.with_attribute(index, attribute))

    def add_run(self, scheme, **fields):
        self.runs += (Run(associate(self.data, scheme, Progress()), steps=self.steps, **fields),)

    def to_project(self, **settings):
        return Project(self.data, self.steps, self.runs, RecordSettings(**settings))


def get_sample_path(stem):
    return next(entry.path for entry in SAMPLES if entry.path.stem == stem)


def build_complete_project():
    """Return a project that has every associator, kind of step and setting."""
    builder = ProjectBuilder(get_sample_path("weather.numeric"))
    builder.apply_filter("Remove -R 3")
    builder.apply_filter("Discretize -B 3 -R 2")
    builder.rename_attribute("temperature", labels=("cool", "mild", "hot"))
    builder.add_run("Apriori -N 5", name="Fünf <b>", notes="=1+1\n雨", start_time="2027-01-08T09:30:00")
    cycles = builder.runs[0].result.model.cycles
    runs = [replace(builder.runs[0], log_events=(*cycles, "Finished"))]
    for stem, scheme in SAMPLE_RUNS:
        other = ProjectBuilder(get_sample_path(stem))
        other.add_run(scheme)
        runs += other.runs
    runs += [Run(run_until_cycle(count, builder.data), steps=builder.steps) for count in (0, 2)]
    builder.runs = tuple(runs)
    comments = ((RecordSection.CONCLUSION, "Overcast days are for play."),)
    return builder.to_project(title="Lab 4", date="8 January", run_indices=(0, 5), comments=comments)


def rewrite_part(path, part_name, change, compression=zipfile.ZIP_DEFLATED):
    """Replace one part of the zip file `path` with `change(content)`, under a valid checksum."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[part_name] = change(parts[part_name])
    with zipfile.ZipFile(path, "w", compression, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def read_entries(path):
    with zipfile.ZipFile(path) as archive:
        return [json.loads(line) for line in archive.read("objects.jsonl").splitlines()]


def write_entries(path, entries):
    rewrite_part(path, "objects.jsonl", lambda _: "\n".join(map(json.dumps, entries)))
