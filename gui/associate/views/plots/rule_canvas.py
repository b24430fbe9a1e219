"""The base class of the matrix, the item graph and the network."""

from typing import Any, override

from PySide6.QtCore import Signal

from assoclab.gui.associate.views.plots.plot_data import ColorMappedRules
from assoclab.gui.associate.views.shared.canvas import Canvas


class RuleCanvas(Canvas):
    """A Canvas of rules, in which the key of a rule's region is its index."""

    rule_clicked = Signal(object)
    """Carries the index of the clicked rule, or None."""

    def __init__(self) -> None:
        super().__init__("")
        self.colored_rules: ColorMappedRules | None = None
        self.selected_index: int | None = None
        self.clicked.connect(self._on_clicked)

    @override
    def show_message(self, message: str) -> None:
        self.colored_rules = None
        self.set_title("")
        super().show_message(message)

    def show_rules(self, colored_rules: ColorMappedRules, title: str) -> None:
        self.show_message("")
        self.colored_rules = colored_rules
        self.set_title(title)
        self.request_repaint()

    def select_rule(self, rule_index: int | None) -> None:
        self.selected_index = rule_index
        self.request_repaint()

    @override
    def request_repaint(self) -> None:
        self.set_legend(self.colored_rules.scale.get_legend_entries() if self.colored_rules else ())
        super().request_repaint()

    @override
    def get_tooltip(self, region: Any) -> str:
        return self.colored_rules.format_tooltip(region) if self.colored_rules else ""

    def activate_region(self, region: Any) -> None:
        """Handle a click on `region`, which is a key of `regions` or None."""
        self.rule_clicked.emit(region if isinstance(region, int) else None)

    def _on_clicked(self, x: float, y: float) -> None:
        self.activate_region(self.find_region_at(x, y))
