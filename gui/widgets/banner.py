"""A notice above the content, with buttons that act on it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QWidget

from assoclab.gui import theme
from assoclab.gui.widgets.labels import PlainLabel, format_menu_text, format_tooltip
from assoclab.gui.widgets.layouts import make_button, make_column, make_icon_button, make_panel, make_row

type Tone = Literal["info", "warning", "error"]


class BannerAction(NamedTuple):
    text: str
    callback: Callable[[], object]
    tooltip: str = ""


class Banner(QFrame):
    """A message with a row of buttons. It is hidden until `show_message` is called."""

    def __init__(self, parent: QWidget | None = None, *, closable: bool = True) -> None:
        super().__init__(parent)
        self.label = PlainLabel(wrap=True)
        self.buttons: list[QPushButton] = []
        self._actions: Sequence[BannerAction] = ()
        self._button_row = make_row(None)
        self._button_panel = make_panel(self._button_row)
        self._close_button = make_icon_button("close", "Dismiss", self.hide)
        body = make_column(self.label, self._button_panel)
        layout = make_row(body, self._close_button, grow=body, margin=theme.SPACING)
        layout.setAlignment(self._close_button, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._close_button.setVisible(closable)
        self.hide()

    def show_message(self, text: str, actions: Sequence[BannerAction] = (), tone: Tone = "info") -> None:
        self.label.setText(text)
        self.setAccessibleName(text)
        self._set_actions(actions)
        self.setProperty("tone", tone)
        self.style().unpolish(self)
        self.style().polish(self)
        self.show()

    def clear_message(self) -> None:
        self._set_actions(())
        self.label.clear()
        self.hide()

    def _set_actions(self, actions: Sequence[BannerAction]) -> None:
        """Show a button for each of `actions`. Existing buttons are reused, so that an update between a mouse
        press and its release does not lose the click.
        """
        self._actions = actions
        while len(self.buttons) > len(actions):
            surplus_button = self.buttons.pop()
            surplus_button.hide()
            surplus_button.deleteLater()
        for index, action in enumerate(actions):
            if index == len(self.buttons):
                self.buttons.append(make_button("", partial(self._trigger_action, index)))
                self.buttons[index].setMinimumWidth(60)
                self._button_row.insertWidget(index, self.buttons[index])
                self.setTabOrder(
                    self.buttons[index - 1] if index else self._close_button, self.buttons[index]
                )
            self.buttons[index].setText(format_menu_text(action.text))
            self.buttons[index].setToolTip(format_tooltip(action.tooltip))
            self.buttons[index].show()
        self._button_panel.setVisible(bool(actions))

    def _trigger_action(self, index: int) -> None:
        self._actions[index].callback()
