"""The context menu of the result list."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu

from assoclab.core.associators.base import RuleModel
from assoclab.core.formats.atomic import atomic_write
from assoclab.core.progress import Progress
from assoclab.gui.associate.result_list import ResultList
from assoclab.gui.associate.state.run_record import RunRecord
from assoclab.gui.associate.views.output.view import ReportPanel
from assoclab.gui.jobs.save_manager import get_save_manager
from assoclab.gui.widgets.dialogs import ask_question, choose_file_to_save, open_dialog, open_side_window
from assoclab.gui.widgets.labels import format_menu_text
lazy from assoclab.gui.associate.comparison import ComparisonView
lazy from assoclab.gui.associate.rename_dialog import RenameDialog

_MAX_COMPARISON_ACTIONS = 40


class ResultMenu(QObject):
    """Add a context menu and the Delete and F2 shortcuts to `result_list`. All act on its current record."""

    reapply_requested = Signal(object)
    """Carries the Associator to put in the scheme field."""
    delete_requested = Signal(object)
    """Carries the RunRecords to delete."""
    rename_requested = Signal(object, str, str)
    """Carries the RunRecord, its new name and its new notes."""
    lab_record_requested = Signal()

    def __init__(self, result_list: ResultList, parent: QObject) -> None:
        super().__init__(parent)
        self._result_list = result_list
        result_list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        result_list.customContextMenuRequested.connect(self._on_context_menu_requested)
        result_list.doubleClicked.connect(self._open_rename_dialog)
        for shortcut, callback in (
            (QShortcut(QKeySequence.StandardKey.Delete, result_list), self._delete_current_record),
            (QShortcut(QKeySequence("F2"), result_list), self._open_rename_dialog),
        ):
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
            shortcut.activated.connect(callback)

    def show_menu(self, global_point: QPoint) -> None:
        """Open the menu at `global_point`, if a record is selected."""
        if not (record := self._result_list.current_record):
            return
        menu = QMenu(self._result_list)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def add_action(text: str, callback: Callable[[], object], enabled: bool = True) -> None:
            menu.addAction(text, partial(self._call_if_current, record, callback)).setEnabled(enabled)

        add_action("Rename or add notes...", self._open_rename_dialog)
        menu.addSeparator()
        add_action(
            "View in separate window", partial(self._open_report_window, record), not record.is_running
        )
        add_action("Save result buffer...", partial(self._prompt_save_report, record), not record.is_running)
        add_action("Export lab record...", self.lab_record_requested.emit, record.result is not None)
        menu.addSeparator()
        add_action(
            "Re-apply this model's configuration", partial(self.reapply_requested.emit, record.associator)
        )
        self._add_comparison_actions(menu.addMenu("Compare with..."), record)
        menu.addSeparator()
        add_action("Delete", self._delete_current_record)
        add_action("Delete all...", self._confirm_delete_all, len(self._result_list.records) > 1)
        menu.popup(global_point)

    def _call_if_current(self, record: RunRecord, callback: Callable[[], object]) -> None:
        # A run can fail, which removes its record from the list, while its menu is open.
        if record is self._result_list.current_record:
            callback()

    def _on_context_menu_requested(self, viewport_point: QPoint) -> None:
        self.show_menu(self._result_list.viewport().mapToGlobal(viewport_point))

    def _add_comparison_actions(self, menu: QMenu, record: RunRecord) -> None:
        """Add an action to `menu` for each other run that `record` can be compared with, newest first."""
        others = [
            other
            for other in reversed(self._result_list.records)
            if other is not record and _is_comparable(other)
        ]
        for other in others[:_MAX_COMPARISON_ACTIONS]:
            text = format_menu_text(f"{other.title}: {', '.join(other.changed_options)}")
            menu.addAction(text, partial(self._open_comparison_window, other, record))
        menu.setEnabled(_is_comparable(record) and bool(others))

    def _open_comparison_window(self, *records: RunRecord) -> None:
        earlier, later = sorted(records, key=self._result_list.records.index)
        open_side_window(self._result_list, "Compare results", ComparisonView(earlier, later))

    def _open_rename_dialog(self) -> None:
        if record := self._result_list.current_record:
            dialog = RenameDialog(self._result_list, record)
            dialog.texts_accepted.connect(partial(self.rename_requested.emit, record))
            open_dialog(dialog)

    def _open_report_window(self, record: RunRecord) -> None:
        report_panel = ReportPanel()
        open_side_window(self._result_list, record.title, report_panel)
        report_panel.show_record(record)
        report_panel.pane.setFocus()

    def _prompt_save_report(self, record: RunRecord) -> None:
        file_name = f"{record.associator.get_short_name()}-{record.clock_time.replace(':', '')}.txt"
        name_filters = "Text (*.txt);;All files (*)"
        choose_file_to_save(
            self._result_list,
            "Save result buffer",
            file_name,
            name_filters,
            partial(self._save_report, record),
        )

    def _save_report(self, record: RunRecord, path: Path) -> None:
        """Write the full report of `record` to `path` in the background."""
        chunks = record.result.report_chunks() if record.result else [record.excerpt.text]

        def write_chunks(progress: Progress) -> None:
            with atomic_write(path) as temporary_path, temporary_path.open("w", encoding="utf-8") as file:
                for chunk in chunks:
                    progress.raise_if_cancelled()
                    file.write(chunk)

        get_save_manager().start_save(self._result_list, path, write_chunks)

    def _delete_current_record(self) -> None:
        if self._result_list.current_record:
            self.delete_requested.emit([self._result_list.current_record])

    def _confirm_delete_all(self) -> None:
        choices = {"&Delete all": lambda: self.delete_requested.emit(list(self._result_list.records))}
        ask_question(self._result_list, f"Delete all {len(self._result_list.records)} results?", choices)


def _is_comparable(record: RunRecord) -> bool:
    return record.is_complete and isinstance(record.model, RuleModel)
