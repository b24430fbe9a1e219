"""The itemset lattice: a column for each size, with itemsets linked to their subsets and colored by kind."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations, groupby
from string import ascii_uppercase
from typing import Any, Self, override

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QApplication

from assoclab.core.analysis.rule_selection import Itemset
from assoclab.core.associators.base import ItemsetModel
from assoclab.core.errors import LimitError
from assoclab.core.explain.pages.steps import Notation
from assoclab.core.explain.traces.border import find_negative_border, is_possible
from assoclab.core.mining.items import Items
from assoclab.core.mining.patterns import ItemsetKind, Itemsets
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count
from assoclab.gui import theme
from assoclab.gui.associate.views.shared.canvas import (
    CENTER,
    LEFT,
    RIGHT,
    Canvas,
    draw_link,
    draw_text,
    format_short_name,
)

_PADDING = 6
_MARKER_WIDTH = 12
_MAX_ITEMSETS = 130
_MAX_ITEMSETS_PER_SIZE = 50
_MAX_ITEMS = len(ascii_uppercase)
_MAX_COMPLETE_LATTICE_ITEMS = 6
_MAX_UNCROWDED_COLUMN_LENGTH = 24
_MAX_NUMBERED_ROWS = 9
_MARKED_KINDS: tuple[ItemsetKind, ...] = ("closed", "maximal", "non-derivable")
# Legend label: (color in the light theme, color in the dark theme).
_NODE_COLORS = {
    "Maximal": ("#f5c464", "#96640a"),
    "Closed": ("#a9d5f2", "#1f5c8a"),
    "Not closed": ("#e4e7eb", "#3a3f47"),
}


@dataclass(frozen=True, eq=False)
class Lattice:
    """The frequent itemsets of a model, with their kinds, and the infrequent itemsets around them."""

    items: Items
    counts: dict[Itemset, int]
    """The frequent itemsets."""
    kinds: dict[ItemsetKind, set[Itemset]]
    infrequent_counts: dict[Itemset, int]
    """The border and, if there are few items, every itemset beyond it. Empty if they are too many to draw."""
    border: set[Itemset]
    """The infrequent itemsets whose subsets are all frequent."""

    @classmethod
    def from_model(cls, model: ItemsetModel, progress: Progress) -> Self:
        """Return the lattice of `model`. Raise LimitError if it is too large to draw."""
        sizes = model.count_itemsets("all", progress)
        limit_error = LimitError(
            f"There are {sum(sizes):,} frequent itemsets. The lattice is drawn for up to {_MAX_ITEMSETS}, "
            f"of {_MAX_ITEMS} items and with {_MAX_ITEMSETS_PER_SIZE} of a size. Raise the support to see it."
        )
        if sum(sizes) > _MAX_ITEMSETS or max(sizes) > _MAX_ITEMSETS_PER_SIZE:
            raise limit_error
        itemsets = model.list_itemsets("all", progress)
        counts = dict(zip(_list_members(itemsets), itemsets.counts.tolist(), strict=True))
        if len(set(itemsets.members.flat.tolist())) > _MAX_ITEMS:
            raise limit_error
        kinds = {kind: set(_list_members(model.list_itemsets(kind, progress))) for kind in _MARKED_KINDS}
        border, infrequent_counts = _list_border_itemsets(model, counts), {}
        for itemset in (*border, *_list_pruned_itemsets(model, {*counts, *border})):
            progress.raise_if_cancelled()
            infrequent_counts[itemset] = model.items.count_support(itemset)
        return cls(itemsets.items, counts, kinds, infrequent_counts, set(border))

    @property
    def has_row_numbers(self) -> bool:
        """Whether the data has so few rows that a node can list them."""
        return len(self.items.data) <= _MAX_NUMBERED_ROWS

    @property
    def is_crowded(self) -> bool:
        """Whether a column with its infrequent itemsets is too long to take in without scrolling."""
        return max(map(len, self.list_levels(includes_infrequent=True))) > _MAX_UNCROWDED_COLUMN_LENGTH

    def list_levels(self, *, includes_infrequent: bool) -> list[list[Itemset]]:
        """Return the itemsets by size. Size 1 has every item in use, even for class rules."""
        itemsets = {*self.counts, *(self.infrequent_counts if includes_infrequent else ())}
        itemsets |= {(item,) for itemset in itemsets for item in itemset}
        ranks = self.items.display_ranks
        ordered = sorted(itemsets, key=lambda itemset: (len(itemset), sorted(ranks[list(itemset)].tolist())))
        return [list(level) for _, level in groupby(ordered, len)]

    def format_rows(self, itemset: Itemset) -> str:
        """Return the numbers of the rows that contain `itemset`."""
        rows = np.flatnonzero(self.items.get_row_mask(itemset)).tolist()
        return Notation(self.items).format_tidset(frozenset(rows))


def _list_border_itemsets(model: ItemsetModel, frequent: Collection[Itemset]) -> list[Itemset]:
    """Return the border of `frequent`, or nothing for class rules or if it is too large to draw."""
    used_items = np.flatnonzero(model.items.counts).tolist()
    if model.class_index is not None or len(used_items) > _MAX_ITEMS:
        return []
    border = find_negative_border(model.items, frequent, used_items)
    border = [itemset for itemset in border if len(itemset) <= (model.max_size or len(itemset))]
    return border if max(Counter(map(len, border)).values(), default=0) <= _MAX_ITEMSETS_PER_SIZE else []


def _list_pruned_itemsets(model: ItemsetModel, listed: Collection[Itemset]) -> list[Itemset]:
    """Return the itemsets that complete the lattice of `listed`, if it has few items."""
    used_items = np.flatnonzero(model.items.counts).tolist()
    if model.class_index is not None or len(used_items) > _MAX_COMPLETE_LATTICE_ITEMS:
        return []
    return [
        itemset
        for size in range(1, min(len(used_items), model.max_size or len(used_items)) + 1)
        for itemset in combinations(used_items, size)
        if itemset not in listed and is_possible(model.items, itemset)
    ]


class LatticeChart(Canvas):
    itemset_selected = Signal(object)
    """Carries the itemset that the user selected, or None."""

    def __init__(self) -> None:
        super().__init__("Lattice")
        self.lattice: Lattice | None = None
        self.selected_itemset: Itemset | None = None
        self._levels: list[list[Itemset]] = []
        self._count_texts: dict[Itemset, str] = {}
        self._labels: dict[Itemset, str] = {}
        self._fit_font()
        theme.get_notifier().text_size_changed.connect(self._fit_font)
        self.clicked.connect(self._on_clicked)

    @override
    def show_message(self, message: str) -> None:
        self.lattice = None
        super().show_message(message)

    def show_lattice(self, lattice: Lattice, *, includes_infrequent: bool, shows_rows: bool) -> None:
        """Draw `lattice`, with row numbers in place of counts if `shows_rows` and it has few rows.

        If a name exceeds 2 characters, use letters that the first column defines.
        """
        self.show_message("")
        self.lattice, self._levels = lattice, lattice.list_levels(includes_infrequent=includes_infrequent)
        names = {item: format_short_name(lattice.items, item) for (item,) in self._levels[0]}
        uses_letters = any(len(name) > 2 for name in names.values())
        letters = dict(zip(names, ascii_uppercase, strict=False)) if uses_letters else names
        separator = "" if all(len(letter) == 1 for letter in letters.values()) else " "
        self._labels = {
            itemset: separator.join(letter for item, letter in letters.items() if item in itemset)
            for level in self._levels
            for itemset in level
        }
        self._labels |= {
            (item,): f"{letters[item]}   {name}" if uses_letters else name for item, name in names.items()
        }
        self._count_texts = {
            itemset: lattice.format_rows(itemset) if shows_rows and lattice.has_row_numbers else str(count)
            for itemset, count in (lattice.counts | lattice.infrequent_counts).items()
        }
        self._fit_font()
        self.request_repaint()

    def select_itemset(self, itemset: Itemset | None) -> None:
        self.selected_itemset = itemset
        self.request_repaint()

    def move_selection(self, offset: int) -> None:
        """Request the selection of the itemset `offset` positions after the selected one, wrapping around."""
        if self.lattice:
            itemsets = [itemset for itemset in self._labels if itemset in self._count_texts]
            index = itemsets.index(self.selected_itemset) + offset if self.selected_itemset in itemsets else 0
            self.itemset_selected.emit(itemsets[index % len(itemsets)])

    @override
    def request_repaint(self) -> None:
        entries = []
        if self.lattice:
            colors = theme.get_colors()
            entries = [(name, _get_node_color(name)) for name in _NODE_COLORS]
            entries.append(("Non-derivable", QColor(colors.text)))
            if not self.lattice.border.isdisjoint(self._labels):
                entries.append(("Infrequent border", QColor(colors.error)))
        self.set_legend(entries)
        super().request_repaint()

    @override
    def get_tooltip(self, region: Any) -> str:
        assert self.lattice
        text = self.lattice.items.format_itemset(region)
        if (count := self.lattice.infrequent_counts.get(region)) is not None:
            status = "on the border" if region in self.lattice.border else "pruned because a subset is too"
            return f"{text}\n{format_count(count, 'row')}, infrequent, {status}"
        if region not in self.lattice.counts:
            return text
        kinds = [kind for kind, members in self.lattice.kinds.items() if region in members]
        return f"{text}\n{', '.join([format_count(self.lattice.counts[region], 'row'), *kinds])}"

    @override
    def draw_content(self, painter: QPainter, area: QRectF) -> None:
        if not self.lattice:
            return
        self._compute_regions(painter, area)
        focus_items, colors = set(self.hovered_region or self.selected_itemset or ()), theme.get_colors()
        related = {
            itemset
            for itemset in self.regions
            if focus_items and (focus_items <= set(itemset) or focus_items >= set(itemset))
        }
        links = [
            (subset, itemset)
            for itemset in self.regions
            for subset in _list_immediate_subsets(itemset)
            if subset in self.regions
        ]
        for link in sorted(links, key=related.issuperset):
            is_highlighted = related.issuperset(link)
            subset_box, superset_box = (self.regions[itemset] for itemset in link)
            pen = QPen(
                QColor(colors.accent if is_highlighted else colors.border), 1.8 if is_highlighted else 1
            )
            draw_link(
                painter,
                QPointF(subset_box.right(), subset_box.center().y()),
                QPointF(superset_box.left(), superset_box.center().y()),
                pen,
            )
        for itemset in self.regions:
            self._draw_node(painter, itemset, self.lattice)

    def _fit_font(self) -> None:
        """Set a font a little smaller than the application's, and the height that the columns need in it."""
        font = QApplication.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        self.setFont(font)
        if self.lattice:
            self.set_content_height((max(map(len, self._levels)) + 1) * (self.fontMetrics().height() + 1))

    def _compute_regions(self, painter: QPainter, area: QRectF) -> None:
        """Fill `regions` with the box of each itemset, and draw the column headings."""
        measure_width, line_height = self.fontMetrics().horizontalAdvance, self.fontMetrics().height()
        extra_width = _MARKER_WIDTH + 3 * _PADDING + 4
        widths = [
            max(
                measure_width(self._labels[itemset] + self._count_texts.get(itemset, "")) for itemset in level
            )
            + extra_width
            for level in self._levels
        ]
        widths[0] = min(widths[0], area.width() * 0.4)
        gap = max((area.width() - 4 - sum(widths)) / max(len(widths) - 1, 1), 8)
        self.regions, x = {}, 2.0
        for size, (level, width) in enumerate(zip(self._levels, widths, strict=True), 1):
            draw_text(
                painter, QRectF(x, 0, width, line_height), f"Size {size}", CENTER, theme.get_colors().muted
            )
            row_height = (area.height() - line_height - 2) / max(len(level), 1)
            height = min(row_height - 1.5, line_height + 8)
            for index, itemset in enumerate(level):
                self.regions[itemset] = QRectF(
                    x, line_height + 2 + (index + 0.5) * row_height - height / 2, width, height
                )
            x += width + gap

    def _draw_node(self, painter: QPainter, itemset: Itemset, lattice: Lattice) -> None:
        box, colors, kinds = self.regions[itemset], theme.get_colors(), lattice.kinds
        if itemset in kinds["maximal"]:
            kind = "Maximal"
        else:
            kind = "Closed" if itemset in kinds["closed"] else "Not closed"
        is_selected = itemset == self.selected_itemset
        fill, pen, text_color = _get_node_color(kind), QPen(Qt.PenStyle.NoPen), colors.text
        if itemset in lattice.border:
            fill, pen = QColor(colors.error_tint), QPen(QColor(colors.error), 1, Qt.PenStyle.DashLine)
        elif itemset in lattice.infrequent_counts:
            fill, pen = QColor(colors.base), QPen(QColor(colors.disabled), 1, Qt.PenStyle.DotLine)
            text_color = colors.muted
        elif itemset not in lattice.counts:
            fill = QColor(colors.base)
        painter.setPen(QPen(QColor(colors.accent), 2.5) if is_selected else pen)
        painter.setBrush(fill)
        painter.drawRoundedRect(box, 4, 4)
        if itemset in kinds["non-derivable"]:
            painter.fillRect(QRectF(box.left() + _PADDING, box.center().y() - 3, 6, 6), QColor(colors.text))
        text_box = box.adjusted(_PADDING + _MARKER_WIDTH, 0, -_PADDING, 0)
        count_text = self._count_texts.get(itemset, "")
        draw_text(painter, text_box, count_text, RIGHT, text_color)
        text_box.adjust(0, 0, -self.fontMetrics().horizontalAdvance(count_text) - _PADDING, 0)
        draw_text(painter, text_box, self._labels[itemset], LEFT, text_color)

    def _on_clicked(self, x: float, y: float) -> None:
        region = self.find_region_at(x, y)
        self.itemset_selected.emit(region if region in self._count_texts else None)


def _list_members(itemsets: Itemsets) -> list[Itemset]:
    return [itemsets.members[index] for index in range(len(itemsets))]


def _list_immediate_subsets(itemset: Itemset) -> list[Itemset]:
    return list(combinations(itemset, len(itemset) - 1))


def _get_node_color(kind: str) -> QColor:
    light, dark = _NODE_COLORS[kind]
    return QColor(dark if theme.get_colors().dark else light)
