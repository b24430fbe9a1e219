"""The list of views, and the tab widget that shows those that support the selected result."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from PySide6.QtWidgets import QTabWidget, QWidget

from assoclab.core.associators.base import ItemsetModel, Model, RuleModel
from assoclab.core.associators.pattern_table import PatternModel, TreeModel
from assoclab.core.associators.support_descent import CycleModel
from assoclab.gui import theme
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.associate.views.output.view import OutputView
from assoclab.gui.widgets.layouts import make_column, make_panel
lazy from assoclab.gui.associate.views.by_hand.view import ByHandView
lazy from assoclab.gui.associate.views.itemsets.view import ItemsetsView
lazy from assoclab.gui.associate.views.patterns.table_view import PatternsView
lazy from assoclab.gui.associate.views.patterns.tree_view import TreeView
lazy from assoclab.gui.associate.views.plots.view import PlotsView
lazy from assoclab.gui.associate.views.rules.view import RulesView


@dataclass(frozen=True)
class ViewDefinition:
    """One tab of `ViewTabs`."""

    title: str
    create_widget: Callable[[ResultSelectionModel], QWidget]
    """Called when the tab is first shown. A lambda defers the view's lazy import until then."""
    model_type: type[Model]
    """The tab is shown for the models that are instances of this class."""


VIEWS = (
    ViewDefinition("Output", lambda _: OutputView(), Model),
    ViewDefinition("Rules", lambda selection: RulesView(selection), RuleModel),
    ViewDefinition("Itemsets", lambda selection: ItemsetsView(selection), ItemsetModel),
    ViewDefinition("Plots", lambda selection: PlotsView(selection), RuleModel),
    ViewDefinition("By hand", lambda selection: ByHandView(selection), RuleModel),
    ViewDefinition("Tree", lambda selection: TreeView(selection), TreeModel),
    ViewDefinition("Patterns", lambda selection: PatternsView(selection), PatternModel),
)
_TAB_INDICES = {view.title: index for index, view in enumerate(VIEWS)}


class ViewTabs(QTabWidget):
    """One tab for each entry of `VIEWS`. While no result is selected, the same tabs stay visible."""

    def __init__(self, selection: ResultSelectionModel) -> None:
        super().__init__()
        self._selection = selection
        self._widgets: dict[str, QWidget] = {}
        self._page_layouts = [make_column() for _ in VIEWS]
        self.tabBar().setAccessibleName("Views")
        for view, layout in zip(VIEWS, self._page_layouts, strict=True):
            layout.setContentsMargins(0, theme.SPACING, 0, 0)
            self.addTab(make_panel(layout), view.title)
        self.output = cast(OutputView, self.get_view("Output"))
        self.currentChanged.connect(self._on_current_changed)
        self._show_supported_tabs(CycleModel)
        selection.result_changed.connect(self._on_result_changed)
        selection.explanation_requested.connect(self._explain_selected_rule)

    def get_view(self, title: str) -> QWidget:
        """Return the widget of the view named `title`, creating it on first use."""
        if title not in self._widgets:
            index = _TAB_INDICES[title]
            self._widgets[title] = VIEWS[index].create_widget(self._selection)
            self._page_layouts[index].addWidget(self._widgets[title])
        return self._widgets[title]

    def show_view(self, title: str) -> QWidget:
        """Switch to the tab named `title` and return its widget."""
        self.setCurrentIndex(_TAB_INDICES[title])
        return self.get_view(title)

    def _on_current_changed(self, index: int) -> None:
        self.get_view(VIEWS[index].title).show()

    def _on_result_changed(self) -> None:
        if model := self._selection.model:
            self._show_supported_tabs(type(model))

    def _show_supported_tabs(self, model_type: type[Model]) -> None:
        supported = [issubclass(model_type, view.model_type) for view in VIEWS]
        # Switch first: hiding the current tab makes Qt select, and so create, the next one.
        if not supported[self.currentIndex()]:
            self.show_view("Output")
        for index, is_supported in enumerate(supported):
            if self.isTabVisible(index) != is_supported:
                self.setTabVisible(index, is_supported)

    def _explain_selected_rule(self) -> None:
        cast(ByHandView, self.show_view("By hand")).explain_selected_rule()
