"""The popup list of schemes that the Choose button opens."""

from collections.abc import Sequence
from itertools import groupby
from typing import override

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from assoclab.core.options import Scheme
from assoclab.gui import theme
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_column, resize_within_screen

_MIN_WIDTH = 440
_MAX_WIDTH = 760
# A longer list would not fit the screen with a summary under each name, so it shows only the current one.
_MAX_SCHEMES_WITH_SUMMARIES = 12
_SUMMARY_ROLE = Qt.ItemDataRole.AccessibleDescriptionRole
_INDENT = "    "
_ITEM_PADDING = 7
_LIST_NAVIGATION_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def _get_sort_key(scheme_type: type[Scheme]) -> tuple[bool, str, str]:
    """Return a key that sorts by package, WEKA's first, and then by name."""
    package = scheme_type.get_package()
    return not package.startswith("weka."), package, scheme_type.get_short_name().lower()


class _SummaryDelegate(QStyledItemDelegate):
    """Draws a scheme's summary on a second line, under its name."""

    @override
    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        extra_height = option.fontMetrics.height() + 2 if index.data(_SUMMARY_ROLE) else 0
        return super().sizeHint(option, index) + QSize(0, extra_height)

    @override
    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        option.displayAlignment = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop
        super().paint(painter, option, index)
        if summary := index.data(_SUMMARY_ROLE):
            metrics = option.fontMetrics
            box = option.rect.adjusted(_ITEM_PADDING + metrics.horizontalAdvance(_INDENT), 0, 0, -4)
            text = metrics.elidedText(summary, Qt.TextElideMode.ElideRight, box.width())
            painter.setPen(QColor(theme.get_colors().muted))
            painter.drawText(box, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom, text)


class SchemeChooser(QFrame):
    """Lists `scheme_types` grouped by WEKA package, as lab sheets name them. Typing filters the list."""

    scheme_type_selected = Signal(object)
    """The selected Scheme subclass."""

    def __init__(self, parent: QWidget, scheme_types: Sequence[type[Scheme]]) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        theme.set_role(self, "card")
        self._scheme_types = sorted(scheme_types, key=_get_sort_key)
        self._row_scheme_types: list[type[Scheme] | None] = []
        """The scheme in each row of the list, or None for a package heading."""
        self.search_field = QLineEdit(placeholderText="Search")
        self.list_widget = QListWidget()
        self.list_widget.setObjectName("choices")
        self._summary_label = PlainLabel(role="muted", wrap=True)
        self._summary_label.setFixedHeight(2 * self.fontMetrics().lineSpacing())
        self._summary_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._lists_summaries = len(scheme_types) <= _MAX_SCHEMES_WITH_SUMMARIES
        if self._lists_summaries:
            self.list_widget.setItemDelegate(_SummaryDelegate(self))
        set_accessible_text(self.search_field, "Search")
        set_accessible_text(self.list_widget, "Choices")
        self.setLayout(
            make_column(self.search_field, self.list_widget, self._summary_label, margin=theme.SPACING)
        )
        self.list_widget.setMouseTracking(True)
        self.list_widget.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list_widget.itemEntered.connect(self._on_item_hovered)
        self.list_widget.currentRowChanged.connect(self._show_summary)
        self.list_widget.itemClicked.connect(self._select_item)
        self.list_widget.itemActivated.connect(self._select_item)
        self.search_field.textChanged.connect(self._populate_list)
        self.search_field.returnPressed.connect(lambda: self._select_item(self.list_widget.currentItem()))
        self.search_field.installEventFilter(self)
        self._populate_list("")

    def show_below(self, anchor: QWidget) -> None:
        self.ensurePolished()
        extra_height = self.sizeHint().height() - self.list_widget.sizeHint().height()
        list_height = sum(map(self.list_widget.sizeHintForRow, range(self.list_widget.count())))
        width = _MIN_WIDTH
        for scheme_type in self._scheme_types if self._lists_summaries else ():
            text_width = self.fontMetrics().horizontalAdvance(_INDENT + scheme_type.get_description()[0])
            width = max(width, text_width + 2 * (theme.MARGIN + _ITEM_PADDING))
        width = min(width, theme.scale_with_text(_MAX_WIDTH))
        resize_within_screen(self, width, extra_height + list_height + 8)
        corner = anchor.mapToGlobal(anchor.rect().bottomLeft())
        screen_area = anchor.screen().availableGeometry()
        self.move(
            min(corner.x(), screen_area.right() - self.width()),
            min(corner.y() + 2, screen_area.bottom() - self.height()),
        )
        self.show()
        self.search_field.setFocus()

    @override
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in _LIST_NAVIGATION_KEYS:
            return QApplication.sendEvent(self.list_widget, event)
        return False

    def _populate_list(self, query: str) -> None:
        """List the schemes whose name contains every word of `query`, or else whose description does."""

        def is_match(text: str) -> bool:
            return all(word in text.lower() for word in query.lower().split())

        matches = [scheme_type for scheme_type in self._scheme_types if is_match(scheme_type.weka_name)]
        matches = matches or [
            scheme_type
            for scheme_type in self._scheme_types
            if is_match(" ".join(scheme_type.get_description()))
        ]
        self.list_widget.clear()
        self._row_scheme_types = []
        for package, scheme_types in groupby(matches, lambda scheme_type: scheme_type.get_package()):
            QListWidgetItem(package, self.list_widget).setFlags(Qt.ItemFlag.NoItemFlags)
            self._row_scheme_types.append(None)
            for scheme_type in scheme_types:
                item = QListWidgetItem(_INDENT + scheme_type.get_short_name(), self.list_widget)
                item.setData(_SUMMARY_ROLE, scheme_type.get_description()[0])
                self._row_scheme_types.append(scheme_type)
        self._summary_label.setHidden(self._lists_summaries and bool(matches))
        if matches:
            # Preselect an exact name match. Among equals prefer an unsupervised filter, the usual kind.
            name = query.strip().lower()
            best = min(
                matches, key=lambda match: (match.get_short_name().lower() != name, match.is_supervised())
            )
            self.list_widget.setCurrentRow(self._row_scheme_types.index(best))
        else:
            self._summary_label.setText("Nothing matches.")

    def _on_item_hovered(self, item: QListWidgetItem) -> None:
        if self._row_scheme_types[self.list_widget.row(item)]:
            self.list_widget.setCurrentItem(item)

    def _show_summary(self, row: int) -> None:
        scheme_type = self._row_scheme_types[row] if row >= 0 else None
        self._summary_label.setText(scheme_type.get_description()[0] if scheme_type else "")

    def _select_item(self, item: QListWidgetItem | None) -> None:
        if item is None or not self.isVisible():
            return
        if scheme_type := self._row_scheme_types[self.list_widget.row(item)]:
            self.close()
            self.scheme_type_selected.emit(scheme_type)
