"""The page that the window shows until data is loaded."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import override

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QSizePolicy, QWidget

from assoclab.core.errors import DataError
from assoclab.gui import theme
from assoclab.gui.files.actions import FileActions
from assoclab.gui.widgets.labels import ElidedLabel, PlainLabel, format_menu_text, set_accessible_text
from assoclab.gui.widgets.layouts import (
    LayoutItem,
    make_button,
    make_column,
    make_panel,
    make_row,
    make_scroll_area,
)
from assoclab.gui.window.dataset_lists import DOWNLOAD_TEXT, DatasetPanel, open_datasets_dialog
from assoclab.resources.samples import SAMPLES, Sample
lazy from assoclab.core.datasets.catalog import find_missing_entries

_MAX_CONTENT_WIDTH = 860
_MAX_WIDTH_WITH_DATASETS = 1200
_MAX_RECENT_FILES = 4


class _SampleCard(QPushButton):
    def __init__(self, sample: Sample) -> None:
        super().__init__()
        labels = ElidedLabel(sample.title, role="heading"), ElidedLabel(sample.description, role="muted")
        for label in labels:
            label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._layout = make_column(*labels, margin=theme.MARGIN)
        self._layout.setSpacing(2)
        self.setLayout(self._layout)
        # In a narrow window the descriptions are elided, so that the data sets stay in view.
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        set_accessible_text(self, sample.title, sample.description)

    @override
    def sizeHint(self) -> QSize:
        return self._layout.sizeHint()

    @override
    def minimumSizeHint(self) -> QSize:
        return self._layout.minimumSize()


class WelcomePage(QWidget):
    def __init__(
        self, files: FileActions, on_new_dataset: Callable[[], object], on_show_lab: Callable[[], object]
    ) -> None:
        super().__init__()
        self.open_button = make_button("Open file...", files.choose_and_open, role="primary")
        hint = ElidedLabel("Or drop an ARFF, CSV or Excel file here.", role="muted")
        self.paste_button = make_button("Type or paste transactions...", lambda: files.type_transactions())
        table_button = make_button("Type in a data set...", on_new_dataset)
        actions = make_row(self.open_button, self.paste_button, table_button, hint, grow=hint)
        self.lab_button = make_button("New here? Follow the lab, step by step", on_show_lab, role="link")
        self.sample_cards = {sample.path.stem: _SampleCard(sample) for sample in SAMPLES}
        grid = QGridLayout()
        grid.setSpacing(theme.SPACING)
        for index, (sample, card) in enumerate(zip(SAMPLES, self.sample_cards.values(), strict=True)):
            card.clicked.connect(lambda _=False, path=sample.path: files.open_path(path))
            grid.addWidget(card, *divmod(index, 2))
            grid.setColumnStretch(index % 2, 1)
        self.download_button = make_button(
            DOWNLOAD_TEXT,
            lambda: open_datasets_dialog(self),
            role="link",
            tooltip="vote, supermarket and the others that labs name",
        )
        grid.addWidget(self.download_button, *divmod(len(SAMPLES), 2), Qt.AlignmentFlag.AlignCenter)
        samples = make_column(make_row(PlainLabel("Samples", role="heading"), None, self.lab_button), grid)
        self.datasets = DatasetPanel(files.open_path)
        lists = make_row(samples, self.datasets, grow=samples)
        lists.setSpacing(2 * theme.MARGIN)
        sections: list[LayoutItem] = [_make_heading(), actions, lists]
        if recent_paths := files.get_recent_files()[:_MAX_RECENT_FILES]:
            links = [
                make_button(
                    format_menu_text(path.name, 26),
                    partial(files.open_recent, path),
                    role="link",
                    tooltip=str(path),
                )
                for path in recent_paths
            ]
            sections.append(make_row(PlainLabel("Recent", role="heading"), *links, None))
        content = make_column(*sections)
        content.setSpacing(2 * theme.MARGIN)
        self._content_panel = make_panel(content)
        centering_layout = make_column(None, make_row(self._content_panel), None, margin=theme.MARGIN)
        self.setLayout(make_column(make_scroll_area(make_panel(centering_layout))))
        self.datasets.paths_changed.connect(self._update_layout)
        theme.get_notifier().text_size_changed.connect(self._update_layout)
        self.datasets.update_links()
        self._update_layout()

    @override
    def event(self, event: QEvent) -> bool:
        # The user may return from copying files into a directory of data sets.
        if event.type() == QEvent.Type.WindowActivate:
            self.datasets.update_links()
        return super().event(event)

    def _update_layout(self) -> None:
        has_datasets = bool(self.datasets.paths)
        self.datasets.setVisible(has_datasets)
        # The download dialog reports an invalid catalog.
        with suppress(DataError):
            self.download_button.setHidden(has_datasets and not find_missing_entries())
        max_width = _MAX_WIDTH_WITH_DATASETS if has_datasets else _MAX_CONTENT_WIDTH
        self._content_panel.setMaximumWidth(theme.scale_with_text(max_width))


def _make_heading() -> QWidget:
    logo = QLabel(pixmap=theme.load_icon("assoclab").pixmap(60))
    text_layout = make_column(
        PlainLabel("AssocLab", role="title"),
        ElidedLabel("Find association rules, and see where every number comes from.", role="muted"),
    )
    text_layout.setSpacing(0)
    heading = make_row(logo, text_layout, grow=text_layout)
    heading.setSpacing(theme.MARGIN)
    return make_panel(heading)
