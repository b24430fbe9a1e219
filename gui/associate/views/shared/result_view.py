"""The base class of the views that compute their content from the selected result."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import override

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.jobs.save_manager import get_save_manager
from assoclab.gui.widgets.dialogs import choose_file_to_save


class ResultView(QWidget):
    """A view that releases outdated content immediately, and computes new content only while visible."""

    def __init__(self, selection: ResultSelectionModel) -> None:
        super().__init__()
        self.selection = selection
        self._is_stale = True

    def clear_state(self) -> None:
        """Cancel background jobs and release the previous result, which may have been deleted."""
        raise NotImplementedError

    def refresh_content(self) -> None:
        """Display the current state of `selection`."""
        raise NotImplementedError

    def invalidate_content(self) -> None:
        """Clear the view, and refresh it now if it is visible, or else when it is next shown."""
        self.clear_state()
        self._is_stale = not self.isVisible()
        if not self._is_stale:
            self.refresh_content()

    @override
    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self.invalidate_content()

    def get_empty_message(self, noun: str) -> str:
        """Return the message that explains why there are no `noun` ("rules" or "itemsets") to display."""
        model = self.selection.model
        if model is None:
            return f"The {noun} of a finished run appear here."
        if noun == "rules" and self.selection.has_search_rules:
            return "The search found no rules."
        if model.cancelled:
            return f"This run was stopped before it had {noun}."
        return f"This run found no {noun}."


def prompt_export(
    parent: QWidget, noun: str, formats: Mapping[str, str], write_file: Callable[[Path, Progress], object]
) -> None:
    """Ask for a path, then call `write_file(path, progress)` in the background.

    `noun` names what is exported. `formats` maps each file suffix to the name of its format.
    """

    def start_export(path: Path) -> None:
        get_save_manager().start_save(parent, path, partial(write_file, path))

    patterns = {
        name: [f"*{suffix}" for suffix in formats if formats[suffix] == name] for name in formats.values()
    }
    name_filters = ";;".join(f"{name} ({' '.join(globs)})" for name, globs in patterns.items())
    choose_file_to_save(parent, f"Export {noun}", noun, name_filters, start_export)


def format_visible_count(visible_count: int, total_count: int, noun: str) -> str:
    """Return "4 of 10 rules" for the `noun` "rule", or "10 rules" if all are visible."""
    total_text = format_count(total_count, noun)
    return total_text if visible_count == total_count else f"{visible_count:,} of {total_text}"
