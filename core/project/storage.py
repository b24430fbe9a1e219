"""Saves and opens project files."""

from collections.abc import Iterable
from pathlib import Path

# A file can name only the classes that are already imported.
import assoclab.core.project.absent_labels
import assoclab.core.project.edit_steps  # noqa: F401
from assoclab.core.api import Result
from assoclab.core.associators.base import Associator
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError
from assoclab.core.formats import FilePath
from assoclab.core.formats.archive.container import read_archive, write_archive
from assoclab.core.formats.archive.datasets import DATA_ROOT
from assoclab.core.formats.registry import PROJECT_SUFFIX
from assoclab.core.progress import Progress
from assoclab.core.project.contents import Project, Run
lazy from assoclab.core.project.validation import VALIDATORS

_PROJECT_ROOT = "project"


def save_project(
    path: FilePath, data: Dataset, results: Iterable[Result | Run] = (), *, progress: Progress | None = None
) -> None:
    """Write `data` and `results`, each with the data that it ran on, to `path`, which ends in .assoclab.

    A member of `Project.runs` is stored with its name, notes and steps. If saving fails, an existing file
    is left unchanged.
    """
    if not isinstance(data, Dataset):
        raise TypeError(f"data must be a Dataset, got {type(data).__name__}.")
    entries = list(results) if isinstance(results, Iterable) else [results]
    for entry in entries:
        if not isinstance(entry, Result | Run):
            raise TypeError(f"results must hold results of associate(), got {type(entry).__name__}.")
    check_project_path(path := Path(path))
    runs = tuple(Run(entry) if isinstance(entry, Result) else entry for entry in entries)
    steps = next((run.steps for run in runs if run.result.data is data and run.steps), ())
    write_project(Project(data, steps, runs), path, progress or Progress())


def check_project_path(path: Path) -> None:
    """Raise DataError unless `path` ends in PROJECT_SUFFIX, so that a project never replaces a data file."""
    if path.suffix.lower() != PROJECT_SUFFIX:
        raise DataError(f"Cannot save {path.name}: the name of a project must end in {PROJECT_SUFFIX}.")


def write_project(project: Project, path: Path, progress: Progress) -> None:
    """Write `project` to `path` atomically."""
    write_archive(path, {DATA_ROOT: project.data, _PROJECT_ROOT: project}, progress)


def load_project(path: FilePath, progress: Progress | None = None) -> Project:
    """Return the project in `path`, with its `data` and `results`. Nothing is mined again.

    Raise DataError if the file is damaged, is from a newer version, or unpacks past the limit.
    """
    # This imports every associator's module, and with it the class of its model.
    Associator.get_members()
    return read_archive(Path(path), _PROJECT_ROOT, Project, VALIDATORS, progress or Progress())
