"""The spin box that selects a page, a cycle or a rule by its number."""

from PySide6.QtWidgets import QSpinBox


def create_number_box(name: str, minimum: int = 1) -> QSpinBox:
    """Return a spin box with `name` as its prefix and its accessible name."""
    box = QSpinBox(prefix=f"{name} ", minimum=minimum)
    box.setAccessibleName(name)
    # Typing 125 must not emit valueChanged for 1 and 12, each of which would start a job.
    box.setKeyboardTracking(False)
    return box
