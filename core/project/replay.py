"""Repeats the steps and runs of a project on another file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import override

from assoclab.core.api import associate
from assoclab.core.associators.support_descent import Cycle
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import AssocLabError, DataError
from assoclab.core.formats import FilePath
from assoclab.core.formats.registry import detect_format
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.lab_record.settings import get_data_name
from assoclab.core.progress import LogMessage, Progress, ProgressEvent, forward_to_logger
from assoclab.core.project.contents import Project, Run
from assoclab.core.project.steps import LoadStep, Step, make_load_step

type _Steps = tuple[Step, ...]


def apply_steps(project: Project, path: FilePath, progress: Progress | None = None) -> Project:
    """Return the project that the import choices, steps and runs of `project` give on the file `path`.

    Attributes and labels are matched by name. Raise DataError if a name is absent, or a step cannot be
    repeated. Runs that were stopped, or made on another file, are skipped with a log message. The notes and
    the record's comments are about the old results, so they are left out.
    """
    path, progress = Path(path), progress or Progress(forward_to_logger)
    replayer = _Replayer(project, path, progress)
    data, steps = replayer.repeat_steps(project.steps, project.data)
    runs: dict[int, Run] = {}
    for index, run in enumerate(project.runs):
        title = f"run {index + 1} ({run.name or run.result.associator.get_short_name()})"
        if run.result.model.cancelled:
            progress.log_message(f"Skipped {title}, because it was stopped.")
        elif not _has_same_source(run, project):
            progress.log_message(f"Skipped {title}, because it was made on other data.")
        else:
            runs[index] = replayer.repeat_run(run, title)
    new_indices = {index: new_index for new_index, index in enumerate(runs)}
    settings = project.record_settings
    run_indices = tuple(new_indices[index] for index in settings.run_indices if index in new_indices)
    settings = replace(settings, run_indices=run_indices, comments=(), date="")
    return Project(data, steps, tuple(runs.values()), settings)


def _has_same_source(run: Run, project: Project) -> bool:
    """Return whether the data of `run` and of `project` come from the same opening of a file."""
    if run.steps:
        return run.steps[:1] == project.steps[:1]
    return run.result.data is project.data


class _Replayer:
    """Repeats lists of steps on one file. The beginning that several lists share is computed once."""

    def __init__(self, project: Project, path: Path, progress: Progress) -> None:
        self._path, self._progress = path, progress
        self._project_steps = project.steps
        self._versions: dict[tuple[int, ...], tuple[Dataset, _Steps]] = {}
        """The new data and its steps, by the ids of the original steps after the first."""

    def repeat_steps(self, steps: _Steps, original_data: Dataset) -> tuple[Dataset, _Steps]:
        """Return the new version of `original_data`, which `steps` made, and the new steps."""
        if not steps and get_data_name(original_data) != original_data.relation:
            raise DataError("The project was saved from Python, so it lacks the filters that made its data.")
        if not self._versions:
            self._versions[()] = self._read_file()
        key: tuple[int, ...] = ()
        for number, step in enumerate(steps[1:], 2):
            data, new_steps = self._versions[key]
            if (key := (*key, id(step))) not in self._versions:
                with self._report_failure(f'step {number} ("{step.sentence}")'):
                    data, new_step = step.apply_to(data, self._progress)
                self._versions[key] = data, (*new_steps, new_step)
        return self._versions[key]

    def repeat_run(self, run: Run, title: str) -> Run:
        data, steps = self.repeat_steps(run.steps or self._project_steps, run.result.data)
        start_time, progress = datetime.now().isoformat(timespec="seconds"), _RunProgress(self._progress)
        with self._report_failure(title):
            associator = run.result.associator.with_names(run.result.data, self._progress)
            result = associate(data, associator, progress)
        self._progress.raise_if_cancelled()
        return Run(result, run.name, "", steps, start_time, tuple(progress.log_events))

    def _read_file(self) -> tuple[Dataset, _Steps]:
        options, skip_bad_rows = ImportOptions(), False
        file_format = detect_format(self._path)
        if self._project_steps and isinstance(first_step := self._project_steps[0], LoadStep):
            options, skip_bad_rows = first_step.options, first_step.skip_bad_rows
        if not file_format.has_import_options:
            # The file declares its own layout and types.
            options = ImportOptions(encoding=options.encoding)
        with self._report_failure("the import choices"):
            data = file_format.open(self._path, self._progress).read(options, self._progress, skip_bad_rows)
        return data, (make_load_step(data, self._path.name, options, skip_bad_rows),)

    @contextmanager
    def _report_failure(self, subject: str) -> Iterator[None]:
        try:
            yield
        except AssocLabError as error:
            raise DataError(f"Cannot repeat {subject} on {self._path.name}. {error}") from error


class _RunProgress(Progress):
    """Passes events to `parent` and is cancelled with it. It retains the events of the run's log."""

    def __init__(self, parent: Progress) -> None:
        self._parent = parent
        self.log_events: list[Cycle | str] = []
        super().__init__(self._on_event)

    # mypy does not recognise @override on a property that has a setter and replaces a plain attribute.
    @property  # type: ignore[explicit-override]
    @override
    def cancelled(self) -> bool:
        return self._parent.cancelled

    @cancelled.setter
    def cancelled(self, is_cancelled: bool) -> None:
        if is_cancelled:
            self._parent.cancel()

    def _on_event(self, event: ProgressEvent) -> None:
        if isinstance(event, Cycle | LogMessage):
            self.log_events.append(event.text if isinstance(event, LogMessage) else event)
        self._parent.send_event(event)
