"""The By hand view: a list of topics, and the explanation for the selected one."""

from functools import partial
from typing import override

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from assoclab.core.analysis.rule_selection import RuleSelection
from assoclab.core.associators.base import RuleModel
from assoclab.core.explain.document import Document
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.associate.views.by_hand.figure_pane import FigurePane
from assoclab.gui.associate.views.by_hand.registry import TOPICS
from assoclab.gui.associate.views.by_hand.rule_bar import RuleBar
from assoclab.gui.associate.views.by_hand.rule_topics import RuleTopic, WhyNotTopic
from assoclab.gui.associate.views.by_hand.step_bar import StepBar
from assoclab.gui.associate.views.by_hand.topic import Topic, make_message_page
from assoclab.gui.associate.views.by_hand.topic_list import TopicList
from assoclab.gui.associate.views.shared.document_view import DocumentView
from assoclab.gui.widgets.labels import ElidedLabel
from assoclab.gui.widgets.layouts import make_button, make_column, make_row


class ByHandView(QWidget):
    def __init__(self, selection: ResultSelectionModel) -> None:
        super().__init__()
        self._selection = selection
        self.rule_bar, self.step_bar, self.document_view = RuleBar(selection), StepBar(), DocumentView()
        self.topics: list[Topic] = [topic_class(selection, self.rule_bar) for topic_class in TOPICS]
        self.topic_list = TopicList(self.topics)
        self._initialized_controls: set[QWidget] = set()
        """The controls that have been set for this result. The others are set on first use."""
        self._is_stale = True
        self._build_layout()
        self._update_topic_list()
        self.topic_list.currentRowChanged.connect(self._on_topic_selected)
        self.rule_bar.changed.connect(self._refresh_page)
        self.step_bar.step_changed.connect(self._on_step_changed)
        for topic in self.topics:
            topic.changed.connect(partial(self._on_controls_changed, topic))
            topic.link_activated.connect(self._on_link_activated)
        self.document_view.link_activated.connect(self._on_link_activated)
        self.document_view.document_changed.connect(self._on_document_changed)
        selection.result_changed.connect(self._on_rules_changed)
        selection.rules_changed.connect(self._on_rules_changed)
        selection.visible_rules_changed.connect(self._on_visible_rules_changed)
        selection.selected_rule_changed.connect(self._on_selected_rule_changed)

    def get_topic[T: Topic](self, topic_class: type[T]) -> T:
        return next(topic for topic in self.topics if isinstance(topic, topic_class))

    def open_topic(self, topic_class: type[Topic]) -> None:
        """Select the topic of `topic_class`, and rebuild its page."""
        row = self.topics.index(self.get_topic(topic_class))
        if row == self.topic_list.currentRow():
            self._refresh_page()
        self.topic_list.setCurrentRow(row)

    def explain_selected_rule(self) -> None:
        """Open the "One rule" topic on the selected rule."""
        self._on_selected_rule_changed()
        self.open_topic(RuleTopic)

    @override
    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self._refresh_page()

    @override
    def hideEvent(self, event: QHideEvent) -> None:
        if self.document_view.is_busy and not event.spontaneous():
            self.document_view.clear_document()
            self._is_stale = True

    @property
    def _current_topic(self) -> Topic:
        return self.topics[self.topic_list.currentRow()]

    def _build_layout(self) -> None:
        self._question_label = ElidedLabel(role="heading")
        self._question_label.setMinimumHeight(self.rule_bar.sizeHint().height())
        self.figure_pane = FigurePane(self.document_view)
        heading = make_row(self._question_label, *self.topics, grow=self._question_label)
        page = make_column(heading, self.rule_bar, self.step_bar, self.figure_pane, grow=self.figure_pane)
        self.step_bar.hide()
        for topic in self.topics:
            heading.setStretchFactor(topic, topic.control_stretch)
            if topic.page_widget:
                page.addWidget(topic.page_widget, 1)
                topic.page_widget.hide()
        self.lab_record_button = make_button(
            "Lab record...", self._request_lab_record, tooltip="Save the run and its working as HTML or PDF."
        )
        self.setLayout(make_row(make_column(self.topic_list, self.lab_record_button), page, grow=page))

    def _request_lab_record(self) -> None:
        rule = self.rule_bar.field.rule
        self._selection.lab_record_requested.emit(rule if rule and rule.is_rule else None)

    def _on_rules_changed(self) -> None:
        self._initialized_controls.clear()
        self.document_view.clear_document()
        self.rule_bar.clear_state()
        for topic in self.topics:
            topic.step_index = None
            topic.clear_state()
        self._update_topic_list()
        self._refresh_page()

    def _has_model_for(self, topic: Topic) -> bool:
        model = self._selection.model
        return model is not None and topic.supports_model(model)

    def _update_topic_list(self) -> None:
        """List only the topics that support the selected model, and switch to one of them if necessary."""
        is_empty = self._selection.model is None
        with QSignalBlocker(self.topic_list):
            self.topic_list.show_rows(
                [row for row, topic in enumerate(self.topics) if is_empty or self._has_model_for(topic)]
            )

    def _on_visible_rules_changed(self) -> None:
        if self._current_topic.uses_rule_list:
            self._refresh_page()

    def _on_selected_rule_changed(self) -> None:
        if self.rule_bar in self._initialized_controls and self._selection.selected_index is not None:
            self.rule_bar.show_selected_rule()
            if self._current_topic.uses_rule_bar:
                self._refresh_page()

    def _on_topic_selected(self) -> None:
        # Until the new page arrives, the bar would have the previous topic's steps.
        self.step_bar.setEnabled(False)
        self._refresh_page()

    def _on_controls_changed(self, topic: Topic) -> None:
        topic.step_index = None
        self._refresh_page()

    def _on_step_changed(self, step_index: int) -> None:
        self._current_topic.step_index = step_index
        self._refresh_page()

    def _initialize_controls(self, topic: Topic) -> None:
        has_rules = self._selection.get_model(RuleModel) is not None
        for control, has_model in ((self.rule_bar, has_rules), (topic, self._has_model_for(topic))):
            if has_model and control not in self._initialized_controls:
                self._initialized_controls.add(control)
                control.reset_controls()

    def _refresh_page(self) -> None:
        self._is_stale = not self.isVisible()
        if self._is_stale:
            return
        topic = self._current_topic
        has_supported_model = self._has_model_for(topic)
        is_available = has_supported_model or not topic.needs_result
        self._initialize_controls(topic)
        self.lab_record_button.setEnabled(self._selection.result is not None)
        is_from_search = topic.uses_rule_list and self._selection.has_search_rules
        self._question_label.setText(
            topic.question + (" These are from Find rules about." if is_from_search else "")
        )
        page_widget = topic.page_widget if is_available else None
        # Hide the others first, so that two topics' controls never widen the layout together.
        for other in self.topics:
            if other is not topic:
                other.hide()
            if other.page_widget and other.page_widget is not page_widget:
                other.page_widget.hide()
        topic.setVisible(is_available and topic.layout() is not None)
        self.rule_bar.setVisible(has_supported_model and topic.uses_rule_bar)
        self.figure_pane.setVisible(page_widget is None)
        if page_widget:
            self.document_view.clear_document()
            page_widget.show()
            topic.refresh_page_widget()
        elif is_available:
            self.document_view.show_document(topic.make_page_builder())
        else:
            self.document_view.show_document(
                make_message_page("Press Start, and the run is worked out here.")
            )

    def _on_link_activated(self, target: object) -> None:
        """Open the topic that displays the link target `target`."""
        if isinstance(target, RuleSelection):
            self.rule_bar.set_rule(target)
            self.open_topic(WhyNotTopic if self._has_model_for(self.get_topic(WhyNotTopic)) else RuleTopic)
        elif topic := next((topic for topic in self.topics if topic.accepts_link(target)), None):
            self._initialize_controls(topic)
            topic.open_link(target)
            self.open_topic(type(topic))

    def _on_document_changed(self, document: Document) -> None:
        """Show the step and the figure of `document`. A placeholder leaves the current topic's in view."""
        if document.is_placeholder and self.step_bar.isVisible() and self.step_bar.isEnabled():
            return
        if document.step_count:
            self.step_bar.show_step(document.step_index, document.step_count)
        self.step_bar.setEnabled(True)
        self.step_bar.setVisible(document.step_count > 0)
        self.figure_pane.show_figure(self._current_topic.show_figure(document.chart_data))
