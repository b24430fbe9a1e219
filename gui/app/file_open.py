"""Receives the files that macOS asks the program to open. Other systems pass them as arguments."""

from pathlib import Path
from typing import override

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class FileOpenApplication(QApplication):
    """A subclass, because an event filter on the application would run Python for every widget's events."""

    file_requested = Signal(Path)

    @override
    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_requested.emit(Path(event.file()))
            return True
        return super().event(event)
