"""What a project holds. Importing this module is cheap."""

from dataclasses import dataclass, field

from assoclab.core.data.dataset import Dataset
from assoclab.core.lab_record.settings import RecordedRun, RecordSettings
from assoclab.core.project.steps import Step, list_sentences
lazy from assoclab.core.api import Result
lazy from assoclab.core.associators.support_descent import Cycle


@dataclass(frozen=True)
class Run:
    """A result, and what the result list knows about it."""

    result: Result
    name: str = ""
    """The name that the user gave the result, if any."""
    notes: str = ""
    steps: tuple[Step, ...] = ()
    """The steps that made `result.data`."""
    start_time: str = ""
    """The local time in ISO 8601 form, or "" if it is unknown."""
    log_events: tuple[Cycle | str, ...] = ()

    def to_recorded_run(self) -> RecordedRun:
        return RecordedRun(self.result, self.name, self.notes, list_sentences(self.steps))


@dataclass(frozen=True)
class Project:
    data: Dataset
    steps: tuple[Step, ...] = ()
    """The steps that made `data`."""
    runs: tuple[Run, ...] = ()
    """Oldest first."""
    record_settings: RecordSettings = field(default_factory=RecordSettings)

    @property
    def results(self) -> list[Result]:
        return [run.result for run in self.runs]
