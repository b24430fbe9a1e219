"""The record of one run, which is one row of the result list."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from assoclab.core.analysis.comparison import list_changed_options
from assoclab.core.analysis.suggestions import Diagnosis
from assoclab.core.api import Result
from assoclab.core.associators.base import Associator, Model
from assoclab.core.associators.support_descent import Cycle, CycleModel
from assoclab.core.data.dataset import Dataset
from assoclab.core.project.contents import Run
from assoclab.core.project.steps import Step
from assoclab.gui.associate.state.report_excerpt import ReportExcerpt, make_report_excerpt


@dataclass(eq=False)
class RunRecord:
    """A run's inputs, progress and result: everything needed to display it again."""

    data: Dataset
    associator: Associator
    steps: tuple[Step, ...]
    """The history of `data`: how it was opened and changed."""
    excerpt: ReportExcerpt
    start_time: str = field(default_factory=lambda: datetime.now().isoformat(timespec="seconds"))
    """The local time in ISO 8601 form, or "" if it is unknown."""
    name: str = ""
    """The name that the user gave the run, if any."""
    notes: str = ""
    is_running: bool = True
    cycles: list[Cycle] = field(default_factory=list)
    log_events: list[Cycle | str] = field(default_factory=list)
    result: Result | None = None
    """None while the run is in progress, and if it was cancelled before mining began."""
    advice: Diagnosis | None = None
    advice_search_finished: bool = False
    """Whether the background search for `advice` has finished."""

    @classmethod
    def from_run(cls, run: Run) -> Self:
        """Return the record of a project's `run`. It formats the report, so call it in a job."""
        result = run.result
        cycles = list(result.model.cycles) if isinstance(result.model, CycleModel) else []
        return cls(
            result.data,
            result.associator,
            run.steps,
            make_report_excerpt(result),
            run.start_time,
            run.name,
            run.notes,
            is_running=False,
            cycles=cycles,
            log_events=list(run.log_events or cycles),
            result=result,
        )

    def to_run(self) -> Run:
        """Return what a project stores of this record, which must have a result."""
        assert self.result
        return Run(self.result, self.name, self.notes, self.steps, self.start_time, tuple(self.log_events))

    @property
    def clock_time(self) -> str:
        """The start time without its date."""
        return self.start_time.rpartition("T")[2]

    @property
    def title(self) -> str:
        return self.name or self.default_title

    @property
    def default_title(self) -> str:
        return " - ".join(filter(None, (self.clock_time, self.associator.get_short_name())))

    @property
    def changed_options(self) -> list[str]:
        """The options that differ from their defaults, as text."""
        return list_changed_options(self.associator) or ["default options"]

    @property
    def model(self) -> Model | None:
        return self.result.model if self.result else None

    @property
    def is_complete(self) -> bool:
        """Whether the run finished without being cancelled."""
        return self.result is not None and not self.result.model.cancelled

    @property
    def status_text(self) -> str:
        if self.result and self.is_complete:
            return self.result.model.outcome
        return "running" if self.is_running else "stopped"
