"""The base class of the By hand view's topics."""

import enum
from typing import ClassVar, override

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from assoclab.core.associators.base import ItemsetModel, Model, RuleModel
from assoclab.core.associators.support_descent import CycleModel
from assoclab.core.explain.document import Text, make_message_document
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.associate.views.by_hand.rule_bar import RuleBar
from assoclab.gui.associate.views.shared.document_view import PageBuilder
from assoclab.gui.widgets.labels import set_accessible_text

NO_ITEMS_MESSAGE = "Choose some items in the field above."
NO_RULE_MESSAGE = "Choose at least one item for the premise and one for the consequent, in the field above."


class TopicGroup(enum.Enum):
    """The values are the headings in the list of topics."""

    RUN = "The run"
    SEARCH = "Finding itemsets"
    RULES = "Rules"
    SUMMARIES = "Summarizing itemsets"
    PRACTICE = "Exercises"


class Topic(QWidget):
    """One topic: its controls, which this widget contains, and the function that builds its page."""

    title: ClassVar[str]
    question: ClassVar[str]
    """The heading above the page."""
    group: ClassVar[TopicGroup] = TopicGroup.RULES
    model_type: ClassVar[type[Model]] = RuleModel
    """The topic is listed for the models that are instances of this class."""
    needs_result: ClassVar[bool] = True
    control_stretch: ClassVar[int] = 0
    """The stretch factor of the controls. That of the heading beside them is 1."""

    changed = Signal()
    """Emitted when the controls have changed, so that the page must be rebuilt."""
    link_activated = Signal(object)
    """Asks for the topic whose `open_link` accepts the link target that it carries."""

    def __init__(self, selection: ResultSelectionModel, rule_bar: RuleBar) -> None:
        super().__init__()
        self.selection, self.rule_bar = selection, rule_bar
        self.page_widget: QWidget | None = None
        """A widget that is shown instead of a document. `create_controls` may set it."""
        self.step_index: int | None = None
        """The step that the user selected, or None for the page's default step."""
        self.create_controls()
        self.clear_state()

    @property
    def model(self) -> RuleModel:
        model = self.selection.get_model(RuleModel)
        assert model
        return model

    @property
    def itemset_model(self) -> ItemsetModel:
        model = self.selection.get_model(ItemsetModel)
        assert model
        return model

    @property
    def uses_rule_bar(self) -> bool:
        """Whether the page is about the rule in `rule_bar`."""
        return False

    @property
    def uses_rule_list(self) -> bool:
        """Whether the page is about the Rules view's list of rules."""
        return False

    def supports_model(self, model: Model) -> bool:
        """Return whether the topic is listed for `model`."""
        return isinstance(model, self.model_type)

    def create_controls(self) -> None:
        """Create the controls and set the layout. A topic without controls has no layout."""

    def clear_state(self) -> None:
        """Release the previous result, which may have been deleted. Also called once, on construction."""

    def reset_controls(self) -> None:
        """Set the controls for a new result. Called before its first page is built."""

    def make_page_builder(self) -> PageBuilder:
        """Read the controls, and return a function that builds the page on a worker thread."""
        raise NotImplementedError

    def refresh_page_widget(self) -> None:
        """Update `page_widget`. Called instead of `make_page_builder` if there is one."""

    def show_figure(self, chart_data: object) -> QWidget | None:
        """Return the figure that draws `chart_data`, from the page on display, or None if there is none."""
        return None

    def accepts_link(self, target: object) -> bool:
        """Return whether this topic displays the link target `target`."""
        return False

    def open_link(self, target: object) -> None:
        """Set the controls to `target`, which `accepts_link` accepted, without emitting `changed`."""

    def create_combo_box(self, accessible_name: str) -> QComboBox:
        """Return a combo box that emits `changed` when the user, and not the program, selects an entry."""
        box = QComboBox()
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        set_accessible_text(box, accessible_name)
        box.activated.connect(self.changed)
        return box


class CycleTopic(Topic):
    """A topic that explains a support descent, and so is listed only for a CycleModel."""

    model_type = CycleModel

    @property
    @override
    def model(self) -> CycleModel:
        model = self.selection.get_model(CycleModel)
        assert model
        return model


def make_message_page(*text: Text) -> PageBuilder:
    """Return a PageBuilder whose page contains only `text`."""
    return lambda start, progress: make_message_document(*text)
