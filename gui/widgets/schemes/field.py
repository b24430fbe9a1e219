"""The Choose button and the option string of a filter or an associator."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, override

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QMenu, QPushButton, QSizePolicy, QWidget

from assoclab.core.errors import OptionError
from assoclab.core.options import Scheme
from assoclab.gui import settings, theme
from assoclab.gui.widgets.dialogs import open_dialog
from assoclab.gui.widgets.labels import format_menu_text, format_tooltip, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_row
from assoclab.gui.widgets.schemes.chooser import SchemeChooser
from assoclab.gui.workspace import Workspace
lazy from assoclab.core.filters import Filter
lazy from assoclab.gui.widgets.schemes.configuration_dialog import ConfigurationDialog
lazy from assoclab.gui.widgets.schemes.property_dialog import PropertyDialog  # circular: it nests fields

type UpstreamFilterGetter = Callable[[], Sequence[Filter]]
"""Returns the filters that are applied to the data before it reaches a nested scheme."""

_MAX_HISTORY_LENGTH = 10


class _SchemeButton(QPushButton):
    """A button that shows the scheme's name in bold, followed by its options, elided to fit."""

    def __init__(self) -> None:
        super().__init__()
        self.scheme_text = ""
        self.setAutoDefault(False)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        theme.set_role(self, "field")

    @override
    def sizeHint(self) -> QSize:
        return QSize(260, super().sizeHint().height())

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        name, _, options = self.scheme_text.partition(" ")
        area = self.rect().adjusted(9, 0, -9, 0)
        bold_font = QFont(self.font())
        bold_font.setWeight(QFont.Weight.DemiBold)
        with QPainter(self) as painter:
            for font, text in ((bold_font, f"{name}  "), (self.font(), options)):
                metrics = QFontMetrics(font)
                painter.setFont(font)
                elided_text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
                painter.drawText(
                    area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, elided_text
                )
                area.adjust(metrics.horizontalAdvance(text), 0, 0, 0)


class SchemeField(QWidget):
    """Selects a member of `family`, and opens the dialogs that edit its options."""

    changed = Signal()

    def __init__(
        self,
        family: type[Scheme],
        scheme: Scheme | None,
        workspace: Workspace,
        get_upstream_filters: UpstreamFilterGetter = tuple,
    ) -> None:
        super().__init__()
        self.scheme: Any = scheme
        """An instance of `family`. It is None only until the first selection, if it was None initially."""
        self._family, self._workspace, self._get_upstream_filters = family, workspace, get_upstream_filters
        self._history_key = f"history/{family.noun}"
        self.choose_button = make_button("Choose", self.open_chooser)
        self.text_button = _SchemeButton()
        self.menu_button = make_button(
            "", lambda: self._show_menu(self.menu_button, self.menu_button.rect().bottomLeft())
        )
        self.menu_button.setIcon(theme.load_icon("more"))
        set_accessible_text(self.choose_button, f"Choose {family.noun}")
        set_accessible_text(
            self.menu_button, f"More for this {family.noun}", "Copy, enter or recall a configuration"
        )
        self.text_button.clicked.connect(self.open_property_dialog)
        self.text_button.customContextMenuRequested.connect(partial(self._show_menu, self.text_button))
        self.setLayout(
            make_row(self.choose_button, self.text_button, self.menu_button, grow=self.text_button)
        )
        self.setFocusProxy(self.choose_button)
        self.show_scheme(scheme)

    def set_scheme(self, scheme: Scheme) -> None:
        """Show `scheme`, add it to the saved history and emit `changed`."""
        self.show_scheme(scheme)
        new_text = scheme.format_text()
        older_texts = [text for text in self._load_history() if text != new_text]
        settings.set_value(self._history_key, [new_text, *older_texts][:_MAX_HISTORY_LENGTH])
        self.changed.emit()

    def open_chooser(self) -> None:
        chooser = SchemeChooser(self, self._family.get_members())
        chooser.scheme_type_selected.connect(self._on_scheme_type_selected)
        chooser.show_below(self.choose_button)

    def open_property_dialog(self) -> None:
        if self.scheme is None:
            self.open_chooser()
            return
        dialog = PropertyDialog(self, self.scheme, self._workspace, self._get_upstream_filters())
        dialog.scheme_accepted.connect(self.set_scheme)
        open_dialog(dialog)

    def open_configuration_dialog(self) -> None:
        dialog = ConfigurationDialog(self, self._family, self.scheme)
        dialog.scheme_accepted.connect(self.set_scheme)
        open_dialog(dialog)

    def show_scheme(self, scheme: Scheme | None) -> None:
        """Show `scheme` without emitting `changed` or adding it to the history."""
        self.scheme = scheme
        text = scheme.format_title() if scheme else "None"
        self.text_button.scheme_text = text
        self.text_button.setAccessibleName(f"Properties of {text}")
        self.text_button.setToolTip(format_tooltip(f"{text}\nClick to change the options."))
        self.text_button.update()

    def _on_scheme_type_selected(self, scheme_type: type[Scheme]) -> None:
        scheme, data = scheme_type(), self._workspace.data
        if isinstance(scheme, Filter) and scheme.needs_configuration:
            if data is not None and not self._get_upstream_filters():
                scheme = scheme.suggest_options(data)
            self.set_scheme(scheme)
            self.open_property_dialog()
        else:
            self.set_scheme(scheme)

    def _load_history(self) -> list[str]:
        """Return the recently used option strings of this family, newest first."""
        # Version 1.0 also stored the current option string, under the noun of the family.
        texts = [
            *settings.get_value(self._history_key, list[str]()),
            settings.get_value(self._family.noun, ""),
        ]
        return [text for text in dict.fromkeys(texts) if text][:_MAX_HISTORY_LENGTH]

    def _show_menu(self, widget: QWidget, point: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Show properties...", self.open_property_dialog)
        copy_action = menu.addAction("Copy configuration to clipboard", self._copy_configuration)
        copy_action.setEnabled(self.scheme is not None)
        menu.addAction("Enter configuration...", self.open_configuration_dialog)
        history_menu = menu.addMenu("History")
        for text in self._load_history():
            try:
                scheme = self._family.from_text(text)
            except OptionError:
                continue
            history_menu.addAction(
                format_menu_text(scheme.format_short_text(), 100), partial(self.set_scheme, scheme)
            )
        history_menu.setEnabled(not history_menu.isEmpty())
        menu.popup(widget.mapToGlobal(point))

    def _copy_configuration(self) -> None:
        QApplication.clipboard().setText(self.scheme.format_text().strip())
