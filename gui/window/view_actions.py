"""The View menu's entries for the views of a result and for the text size."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from assoclab.gui import settings, theme

# Ctrl+1 and Ctrl+2 are the two tabs.
_VIEW_KEYS = {
    "Output": "Ctrl+3",
    "Rules": "Ctrl+4",
    "Itemsets": "Ctrl+5",
    "Plots": "Ctrl+6",
    "By hand": "Ctrl+7",
}


def restore_text_size() -> None:
    """Apply the text size that was saved in the settings."""
    theme.set_text_percentage(settings.get_value("text-size", 100))


class ViewActions(QObject):
    view_requested = Signal(str)
    """Carries the title of the view."""

    def __init__(self, menu: QMenu) -> None:
        super().__init__(menu)
        menu.addSeparator()
        self._view_actions = [
            menu.addAction(title, QKeySequence(key), partial(self._request_view, title))
            for title, key in _VIEW_KEYS.items()
        ]
        for action in self._view_actions:
            action.setEnabled(False)
        menu.addSeparator()
        self._larger_action = self._add_size_action(menu, "L&arger text", 1, "Ctrl++", "Ctrl+=")
        self._smaller_action = self._add_size_action(menu, "&Smaller text", -1, "Ctrl+-")
        self._normal_action = self._add_size_action(menu, "&Normal text size", 0, "Ctrl+0")
        self._update_size_actions()

    def enable_views(self) -> None:
        for action in self._view_actions:
            action.setEnabled(True)

    def _request_view(self, title: str) -> None:
        self.view_requested.emit(title)

    def _add_size_action(self, menu: QMenu, text: str, step: int, *keys: str) -> QAction:
        action = menu.addAction(text, lambda: self._change_text_size(step))
        action.setShortcuts(list(map(QKeySequence, keys)))
        return action

    def _change_text_size(self, step: int) -> None:
        """Move `step` entries through TEXT_PERCENTAGES, or to the normal size if `step` is 0."""
        index = theme.TEXT_PERCENTAGES.index(theme.get_text_percentage()) + step
        theme.set_text_percentage(theme.TEXT_PERCENTAGES[index] if step else 100)
        settings.set_value("text-size", theme.get_text_percentage())
        self._update_size_actions()

    def _update_size_actions(self) -> None:
        percentage = theme.get_text_percentage()
        self._larger_action.setEnabled(percentage < theme.TEXT_PERCENTAGES[-1])
        self._smaller_action.setEnabled(percentage > theme.TEXT_PERCENTAGES[0])
        self._normal_action.setEnabled(percentage != 100)
