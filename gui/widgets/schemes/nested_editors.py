"""Editors for options whose value is a scheme, or a sequence of schemes."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, override

from PySide6.QtWidgets import QPushButton, QWidget

from assoclab.core.options import Option, Scheme
from assoclab.gui.widgets.layouts import make_button, make_column, make_icon_button, make_panel, make_row
from assoclab.gui.widgets.schemes.chooser import SchemeChooser
from assoclab.gui.widgets.schemes.editors import OptionEditor
from assoclab.gui.widgets.schemes.field import SchemeField, UpstreamFilterGetter
from assoclab.gui.workspace import Workspace


class SchemeEditor(OptionEditor):
    def __init__(
        self, option: Option, workspace: Workspace, get_upstream_filters: UpstreamFilterGetter
    ) -> None:
        assert option.family
        super().__init__(option, SchemeField(option.family, option.default, workspace, get_upstream_filters))
        self.control.changed.connect(self.edited)

    @override
    def get_value(self) -> Scheme:
        return self.control.scheme

    @override
    def set_value(self, value: Scheme) -> None:
        self.control.show_scheme(value)


class ChainEditor(OptionEditor):
    """Edits a sequence of filters, with a row for each step."""

    def __init__(
        self, option: Option, workspace: Workspace, get_upstream_filters: UpstreamFilterGetter
    ) -> None:
        step_layout, add_button = make_column(), make_button("Add...", self._choose_step)
        super().__init__(option, make_panel(make_column(step_layout, make_row(add_button, None))))
        assert option.family
        self._family, self._workspace = option.family, workspace
        self._get_upstream_filters = get_upstream_filters
        self._step_layout, self.add_button = step_layout, add_button
        self.fields: list[SchemeField] = []
        self._step_panels: list[QWidget] = []
        self.setFocusProxy(add_button)

    @override
    def get_value(self) -> tuple[Any, ...]:
        return tuple(field.scheme for field in self.fields)

    @override
    def set_value(self, value: Sequence[Scheme]) -> None:
        for step_panel in self._step_panels:
            step_panel.hide()
            step_panel.deleteLater()
        self.fields, self._step_panels = [], []
        for index, scheme in enumerate(value):
            field = SchemeField(
                self._family, scheme, self._workspace, partial(self._get_filters_before, index)
            )
            field.changed.connect(self.edited)
            up_button = make_icon_button(
                "up", f"Move step {index + 1} up", partial(self._move_step_up, index)
            )
            remove_button = make_icon_button(
                "close", f"Remove step {index + 1}", partial(self._remove_step, index)
            )
            up_button.setEnabled(index > 0)
            remove_button.setEnabled(len(value) > 1)
            self.fields.append(field)
            self._step_panels.append(make_panel(make_row(field, up_button, remove_button, grow=field)))
            self._step_layout.addWidget(self._step_panels[-1])
        self._update_tab_order()

    def _update_tab_order(self) -> None:
        """Put the steps' buttons before Add. Qt appends new widgets to the Tab order, after Cancel."""
        buttons = [
            step_button
            for step_panel in self._step_panels
            for step_button in step_panel.findChildren(QPushButton)
        ]
        for first, second in pairwise([self.add_button, *buttons, self.add_button]):
            self.setTabOrder(first, second)

    def _get_filters_before(self, index: int) -> tuple[Any, ...]:
        return (*self._get_upstream_filters(), *self.get_value()[:index])

    def _choose_step(self) -> None:
        chooser = SchemeChooser(self, self._family.get_members())
        chooser.scheme_type_selected.connect(self._append_step)
        chooser.show_below(self.add_button)

    def _append_step(self, scheme_type: type[Scheme]) -> None:
        # The default chain is a placeholder, which the first added step replaces.
        steps = () if self.get_value() == self.option.default else self.get_value()
        self._commit_chain([*steps, scheme_type()])

    def _move_step_up(self, index: int) -> None:
        chain = list(self.get_value())
        chain.insert(index - 1, chain.pop(index))
        self._commit_chain(chain)

    def _remove_step(self, index: int) -> None:
        self._commit_chain(self.get_value()[:index] + self.get_value()[index + 1 :])

    def _commit_chain(self, chain: Sequence[Scheme]) -> None:
        self.add_button.setFocus()
        self.set_value(chain)
        self.edited.emit()
