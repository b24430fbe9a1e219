"""Offers the work that an earlier process left unsaved. It shows only the time, not the contents."""

import time

from PySide6.QtWidgets import QWidget

from assoclab.gui import theme
from assoclab.gui.projects.actions import ProjectActions
from assoclab.gui.projects.autosave import Autosaver
from assoclab.gui.projects.recovery_slot import RecoverySlot, acquire_orphaned_slot
from assoclab.gui.widgets.banner import Banner, BannerAction
from assoclab.gui.widgets.layouts import make_column


class RecoveryBanner(QWidget):
    """Offers one slot at a time, newest first. It holds the lock, so no other window offers that slot."""

    def __init__(self, projects: ProjectActions, autosaver: Autosaver) -> None:
        super().__init__()
        self._projects, self._autosaver = projects, autosaver
        self._slot: RecoverySlot | None = None
        self.banner = Banner(closable=False)
        layout = make_column(self.banner)
        layout.setContentsMargins(theme.MARGIN, theme.SPACING, theme.MARGIN, theme.SPACING)
        self.setLayout(layout)
        self._offer_next_slot()

    def dismiss_offer(self) -> None:
        """Hide the banner, and leave the slot for a later start."""
        if self._slot:
            self._slot.release_lock()
        self._slot = None
        self.hide()

    def _offer_next_slot(self) -> None:
        self._slot = slot = acquire_orphaned_slot()
        if slot is None:
            self.hide()
        else:
            local_time = time.localtime(slot.modified_time)
            when = f"{local_time.tm_mday} {time.strftime('%B %Y at %H:%M', local_time)}"
            actions = [
                BannerAction("Recover", lambda: self._recover_slot(slot), "Open the data and the results"),
                BannerAction("Discard", self._discard_slot, "Delete the work without opening it"),
                BannerAction("Not now", self.dismiss_offer, "Ask again at the next start"),
            ]
            self.banner.show_message(f"AssocLab was interrupted, and kept unsaved work from {when}.", actions)

    def _recover_slot(self, slot: RecoverySlot) -> None:
        def on_recovered() -> None:
            # The offer can be dismissed while the project is being read.
            if slot.acquire_lock():
                self._autosaver.adopt_slot(slot)
            if slot is self._slot:
                self._offer_next_slot()

        self._projects.recover_project(slot.project_path, on_recovered)

    def _discard_slot(self) -> None:
        if self._slot:
            self._slot.delete_files()
        self._offer_next_slot()
