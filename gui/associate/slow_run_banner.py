"""A banner that says that the run in progress may not finish, and offers settings that will."""

from functools import partial

from PySide6.QtCore import Signal

from assoclab.core.associators.base import Associator
from assoclab.core.associators.slow_runs import SlowRunWarning
from assoclab.core.progress import ProgressEvent
from assoclab.gui.associate.run_controller import RunController
from assoclab.gui.associate.state.run_record import RunRecord
from assoclab.gui.widgets.banner import Banner, BannerAction


class SlowRunBanner(Banner):
    run_requested = Signal(object, object)
    """Carries the innermost Associator to run, and the RunRecord of the run that was stopped for it."""

    def __init__(self, run_controller: RunController) -> None:
        super().__init__()
        self._runner = run_controller.runner
        self._requested_associator: Associator | None = None
        run_controller.event_received.connect(self._on_event)
        run_controller.finished.connect(self._start_requested_run)
        run_controller.started.connect(self._clear_request)
        self._runner.busy_changed.connect(self.clear_message)

    def _on_event(self, event: ProgressEvent) -> None:
        if isinstance(event, SlowRunWarning):
            actions = [
                BannerAction(setting.title, partial(self._stop_for, setting.associator), setting.flag)
                for setting in event.settings
            ]
            suffix = " You can wait, or start again with a setting that finishes:" if actions else ""
            self.show_message(event.summary + suffix, actions, "warning")

    def _stop_for(self, associator: Associator) -> None:
        self._requested_associator = associator
        self._runner.cancel_job()

    def _clear_request(self) -> None:
        self._requested_associator = None

    def _start_requested_run(self, record: RunRecord) -> None:
        if self._requested_associator:
            self.run_requested.emit(self._requested_associator, record)
