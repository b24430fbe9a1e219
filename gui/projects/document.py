"""The window's data, results and record settings as one project, and whether they are saved."""

import weakref
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from PySide6.QtCore import QObject, Signal

from assoclab.core.api import Result
from assoclab.core.data.dataset import Dataset
from assoclab.core.lab_record.settings import RecordSettings
from assoclab.core.progress import Progress
from assoclab.core.project.contents import Project
from assoclab.gui.associate.state.run_record import RunRecord
from assoclab.gui.associate.tab import AssociateTab
from assoclab.gui.workspace import Workspace


@dataclass(frozen=True)
class Revision:
    """Identifies the state of a project. Its references are weak, so deleted results are still freed."""

    data: weakref.ref[Dataset] | None = None
    runs: tuple[tuple[weakref.ref[Result], str, str], ...] = ()
    """The result, name and notes of each run."""
    record_settings: RecordSettings = field(default_factory=RecordSettings)
    """The settings without their `run_indices`."""
    recorded_indices: tuple[int, ...] = ()

    @classmethod
    def from_project(cls, project: Project) -> Self:
        settings = project.record_settings
        return cls(
            weakref.ref(project.data),
            tuple((weakref.ref(run.result), run.name, run.notes) for run in project.runs),
            replace(settings, run_indices=()),
            settings.run_indices or (len(project.runs) - 1,),
        )


class PreparedProject(NamedTuple):
    """A project, and a row of the result list for each of its runs."""

    project: Project
    records: list[RunRecord]


def prepare_project(project: Project, progress: Progress) -> PreparedProject:
    """Return `project` ready to be shown. It formats every report, so call it in a job."""
    records = []
    for run in project.runs:
        progress.raise_if_cancelled()
        records.append(RunRecord.from_run(run))
    return PreparedProject(project, records)


class ProjectDocument(QObject):
    changed = Signal()
    """Emitted when the contents, the path or the saved state may have changed."""
    replaced = Signal()
    """Emitted after `show_project`."""

    def __init__(self, workspace: Workspace, associate: AssociateTab, parent: QObject) -> None:
        super().__init__(parent)
        self.path: Path | None = None
        """The project file. Opening other data resets it, so that Save does not replace the file's data."""
        self.generation = 0
        """The number of times that other data has been opened."""
        self._workspace, self._associate = workspace, associate
        self._saved_revision = Revision()
        workspace.opened.connect(self._on_data_opened)
        for signal in (
            workspace.data_changed,
            workspace.saved,
            associate.results_changed,
            associate.lab_record.settings_changed,
        ):
            signal.connect(self.changed)

    @property
    def revision(self) -> Revision:
        return Revision() if self._workspace.data is None else Revision.from_project(self.get_project())

    @property
    def unsaved_result_count(self) -> int:
        return sum(run not in self._saved_revision.runs for run in self.revision.runs)

    @property
    def has_unsaved_record(self) -> bool:
        return self.revision.record_settings != self._saved_revision.record_settings

    @property
    def is_modified(self) -> bool:
        """Whether the work differs from its project file or, if it has none, is in no file at all."""
        if self.path:
            return self.revision != self._saved_revision
        return self._workspace.is_modified or self.unsaved_result_count > 0 or self.has_unsaved_record

    def get_project(self) -> Project:
        """Return an immutable snapshot, which a job may read. The workspace must have data."""
        data = self._workspace.data
        assert data is not None
        return Project(
            data, self._workspace.steps, self._associate.get_runs(), self._associate.lab_record.settings
        )

    def show_project(self, prepared: PreparedProject, path: Path | None, message: str) -> None:
        """Replace all the work by `prepared`, and log `message`. If `path` is None, it counts as unsaved."""
        project = prepared.project
        self._associate.delete_records(list(self._associate.result_list.records))
        self._workspace.restore_dataset(project.data, path, project.steps, message)
        self._associate.restore_records(prepared.records)
        self._associate.lab_record.set_settings(project.record_settings)
        self.path, self._saved_revision = path, self.revision if path else Revision()
        self.changed.emit()
        self.replaced.emit()

    def mark_saved(self, project: Project, path: Path, generation: int) -> None:
        """Record that `project` was written to `path`, unless other data was opened since `generation`."""
        if generation == self.generation:
            self.path, self._saved_revision = path, Revision.from_project(project)
            self._workspace.mark_saved(path, project.data)

    def _on_data_opened(self) -> None:
        self.path = None
        self.generation += 1
        self.changed.emit()
