"""The controls of the import dialog.

They show the options in effect, whether inferred or explicit. Changing a control makes its option
explicit.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QListWidget, QSpinBox, QWidget

from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.formats.tables.import_plan import DELIMITER_NAMES, ImportPlan
from assoclab.core.formats.tables.preview import Preview
from assoclab.gui import theme
from assoclab.gui.files.encodings import ENCODING_NAMES
from assoclab.gui.files.preview_tables import LAYOUT_NAMES
from assoclab.gui.widgets.labels import set_accessible_text, truncate_text

_TYPES = {
    "": "Automatic",
    "nominal": "Nominal",
    "numeric": "Numeric",
    "string": "String",
    "date": "Date",
    "skip": "Leave out",
}
_DELIMITERS = {delimiter: name.capitalize() for delimiter, name in DELIMITER_NAMES.items()} | {"": "Other"}
_DECIMALS = {".": "Point (1.5)", ",": "Comma (1,5)"}
_AUTOMATIC = "automatic"
_ITEM_SEPARATORS = {
    _AUTOMATIC: "Automatic",
    **{character: name.capitalize() for character, name in DELIMITER_NAMES.items()},
    "/": "Slash",
    "+": "Plus",
    "-": "Hyphen",
    ":": "Colon",
    "\n": "Line break",
    "": "None: a letter an item",
}
# Key columns come first, and a list of thousands of columns would stall the window.
_MAX_LISTED_COLUMNS = 2000
_MAX_LISTED_BASKET_COLUMNS = 4


class ImportForm(QWidget):
    changed = Signal()

    def __init__(self, sheets: Sequence[str], choices: ImportOptions) -> None:
        super().__init__()
        self.options = choices
        self._plan: ImportPlan | None = None
        self._is_updating, self._has_encoding = False, not sheets
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setSpacing(theme.SPACING)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

        self.sheet = _create_combo_box({name: name for name in sheets})
        self.layout_box = _create_combo_box(LAYOUT_NAMES)
        self.delimiter = _create_combo_box(_DELIMITERS)
        self.other_delimiter = QLineEdit(maxLength=1, placeholderText="One character")
        self.header_row = QSpinBox(maximum=99_999)
        self.header_row.setSpecialValueText("None")
        self.header_row.setKeyboardTracking(False)
        self.decimal = _create_combo_box(_DECIMALS)
        self.ignore_case = QCheckBox("I&gnore letter case")
        self.column = _create_combo_box({})
        self.column_type = _create_combo_box(_TYPES)
        self.item = _create_combo_box({})
        self.encoding = _create_combo_box({_AUTOMATIC: "Automatic"} | ENCODING_NAMES)
        self.missing = QLineEdit()
        self.present = QLineEdit(placeholderText="1, true, yes or t")
        self.item_separator = _create_combo_box(_ITEM_SEPARATORS)
        self.fill_down = QCheckBox("&Fill ids down")
        self.keep_returns = QCheckBox("&Keep returns")
        self.transaction = QListWidget()
        self.transaction.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.transaction.setFixedHeight(7 * self.fontMetrics().height())
        self._add_rows()
        self._connect_signals()
        self._form.setRowVisible(self.sheet, bool(sheets))
        self._form.setRowVisible(self.other_delimiter, False)

    def show_preview(self, preview: Preview) -> None:
        """Set the controls from `preview`, without changing the options or emitting `changed`."""
        self._is_updating, self._plan = True, preview.plan
        _select_value(self.sheet, preview.sheet)
        if preview.delimiter and preview.delimiter not in _DELIMITERS:
            self.other_delimiter.setText(preview.delimiter)
        is_custom_delimiter = self.options.delimiter and not self.other_delimiter.isHidden()
        _select_value(self.delimiter, "" if is_custom_delimiter else _get_delimiter_entry(preview.delimiter))
        if preview.plan:
            self._show_plan(preview.plan)
        self._show_words(preview.plan)
        _select_or_add_value(self.encoding, self.options.encoding or preview.encoding)
        layout = preview.plan.layout if preview.plan else self.options.layout
        self._form.setRowVisible(self.encoding, self._has_encoding)
        self._form.setRowVisible(self.present, layout == "onehot")
        self._form.setRowVisible(self.item_separator, layout == "basket")
        self._form.setRowVisible(self.fill_down, layout == "long")
        has_quantities = bool(preview.plan and preview.plan.quantity_column) or self.options.keep_returns
        self._form.setRowVisible(self.keep_returns, layout == "long" and has_quantities)
        self._form.setRowVisible(self.delimiter, bool(preview.delimiter))
        self._form.setRowVisible(self.decimal, layout == "table" and bool(preview.delimiter))
        self._form.setRowVisible(self.column, layout == "table")
        self._form.setRowVisible(self.column_type, layout == "table")
        self._form.setRowVisible(self.item, layout == "long")
        self._form.setRowVisible(self.transaction, layout != "table" and bool(preview.plan))
        self._is_updating = False

    def hide_encoding(self) -> None:
        """Omit the encoding, for text that does not come from a file."""
        self._has_encoding = False

    def select_column(self, name: str) -> None:
        _select_value(self.column, name)

    def _add_rows(self) -> None:
        rows: list[tuple[str, QWidget, str]] = [
            ("&Sheet", self.sheet, "The sheet of the workbook to read."),
            ("&Layout", self.layout_box, "How the file is arranged."),
            ("&Delimiter", self.delimiter, "What stands between the cells of a line."),
            ("Cha&racter", self.other_delimiter, "The character between the cells of a line."),
            ("&Header row", self.header_row, "The row that names the columns. Rows above it are left out."),
            ("Decimal &mark", self.decimal, "The other mark groups the thousands."),
            (
                "&Column",
                self.column,
                "The column whose type is shown. Clicking in the preview picks one too.",
            ),
            (
                "Column &type",
                self.column_type,
                "Automatic is numeric where every value is a number, else nominal.",
            ),
            ("&Item", self.item, "The column that names what was bought."),
            ("Tr&ansaction", self.transaction, ""),
            (
                "&Within a cell",
                self.item_separator,
                "What stands between the items, if one cell holds several.",
            ),
            ("Pr&esent", self.present, "The word that means present. Every other value means absent."),
            ("Missi&ng", self.missing, "Further words that mean a missing value, with commas between them."),
            ("Enc&oding", self.encoding, "Change it if accents or other letters look wrong."),
        ]
        for label, field, tooltip in rows:
            self._form.addRow(label, field)
            set_accessible_text(field, label.replace("&", ""), tooltip)
        for check_box, tooltip in [
            (self.fill_down, "An empty transaction cell takes the id above it."),
            (self.keep_returns, "Rows with a quantity of 0 or less count as purchases."),
            (self.ignore_case, "Milk and milk become one label or item."),
        ]:
            self._form.addRow("", check_box)
            set_accessible_text(check_box, check_box.text().replace("&", ""), tooltip)
        fields = [*(field for _, field, _ in rows), self.fill_down, self.keep_returns, self.ignore_case]
        for previous_field, field in pairwise(fields):
            self.setTabOrder(previous_field, field)

    def _connect_signals(self) -> None:
        self.sheet.currentIndexChanged.connect(lambda: self._change_source(sheet=self.sheet.currentData()))
        self.delimiter.currentIndexChanged.connect(self._on_delimiter_changed)
        self.other_delimiter.textChanged.connect(self._on_delimiter_changed)
        self.layout_box.currentIndexChanged.connect(
            lambda: self._change_layout(self.layout_box.currentData())
        )
        self.header_row.valueChanged.connect(lambda row: self._change_structure(header_row=row))
        self.decimal.currentIndexChanged.connect(
            lambda: self._change_options(decimal=self.decimal.currentData())
        )
        self.ignore_case.toggled.connect(lambda checked: self._change_options(ignore_case=checked))
        self.encoding.currentIndexChanged.connect(
            lambda: self._change_structure(encoding=_get_explicit_value(self.encoding))
        )
        self.item_separator.currentIndexChanged.connect(
            lambda: self._change_options(
                layout="basket", item_separator=_get_explicit_value(self.item_separator)
            )
        )
        self.missing.textChanged.connect(lambda text: self._change_options(missing=_split_words(text)))
        self.present.textChanged.connect(
            lambda text: self._change_options(layout="onehot", present=text.strip() or None)
        )
        self.fill_down.toggled.connect(lambda checked: self._change_options(fill_down=checked))
        self.keep_returns.toggled.connect(lambda checked: self._change_options(keep_returns=checked))
        self.column.currentIndexChanged.connect(self._show_column_type)
        self.column_type.currentIndexChanged.connect(self._on_column_type_changed)
        self.item.currentIndexChanged.connect(self._on_column_roles_changed)
        self.transaction.itemChanged.connect(self._on_column_roles_changed)

    def _show_words(self, plan: ImportPlan | None) -> None:
        """Show the words for missing and present. A field that already means them is left as it was typed."""
        if _split_words(self.missing.text()) != (list(self.options.missing or ()) or None):
            self.missing.setText(", ".join(self.options.missing or ()))
        self.missing.setPlaceholderText(", ".join(["Empty", "?", *(plan.missing if plan else ())]))
        if self.present.text().strip() != (self.options.present or ""):
            self.present.setText(self.options.present or "")

    def _show_plan(self, plan: ImportPlan) -> None:
        _select_or_add_value(self.item_separator, plan.item_separator)
        self.fill_down.setChecked(plan.fill_down)
        self.keep_returns.setChecked(plan.keep_returns)
        _select_value(self.layout_box, plan.layout)
        _select_value(self.decimal, plan.decimal)
        self.ignore_case.setChecked(plan.ignore_case)
        self.header_row.setValue(plan.header_row)
        has_no_names = plan.layout == "basket" and not plan.header_row
        names = plan.column_names[: _MAX_LISTED_BASKET_COLUMNS if has_no_names else _MAX_LISTED_COLUMNS]
        if names != tuple(map(self.column.itemData, range(self.column.count()))):
            self._list_columns(names)
        _select_value(self.item, plan.item)
        for index, name in enumerate(names):
            state = Qt.CheckState.Checked if name in plan.transaction else Qt.CheckState.Unchecked
            self.transaction.item(index).setCheckState(state)
            if has_no_names:
                self.transaction.item(index).setText(f"Column {index + 1}")
        label, tooltip = (
            ("Tr&ansaction", "Rows that agree in all the ticked columns make one basket.")
            if plan.layout == "long"
            else ("Le&ave out", "The ticked columns hold no items.")
        )
        self._form.labelForField(self.transaction).setProperty("text", label)
        set_accessible_text(self.transaction, label.replace("&", ""), tooltip)
        self._show_column_type()

    def _list_columns(self, names: Sequence[str]) -> None:
        for box in (self.column, self.item):
            _fill_combo_box(box, {name: name for name in names})
        self.transaction.clear()
        self.transaction.addItems([_to_single_line(name) for name in names])
        # A row of the default height clips its check box.
        for row in range(len(names)):
            self.transaction.item(row).setSizeHint(QSize(0, self.ignore_case.sizeHint().height()))

    def _show_column_type(self) -> None:
        name, types = self.column.currentData(), self._plan.types if self._plan else {}
        was_updating, self._is_updating = self._is_updating, True
        _select_value(self.column_type, self.options.types.get(name) or types.get(name, ""))
        self._is_updating = was_updating

    def select_layout(self, layout: str) -> None:
        """Apply `layout`, as if it were chosen in the Layout box."""
        self._change_layout(layout)

    def _on_delimiter_changed(self) -> None:
        selected_delimiter = self.delimiter.currentData()
        self._form.setRowVisible(self.other_delimiter, not selected_delimiter)
        if delimiter := selected_delimiter or self.other_delimiter.text().strip("\"'"):
            self._change_source(delimiter=delimiter)

    def _on_column_type_changed(self) -> None:
        types = {**self.options.types, self.column.currentData(): self.column_type.currentData()}
        self._change_options(
            layout="table", types={name: column_type for name, column_type in types.items() if column_type}
        )

    def _on_column_roles_changed(self) -> None:
        if self._is_updating or not self._plan:
            return
        states = (self.transaction.item(row).checkState() for row in range(self.transaction.count()))
        checked_names = [
            name
            for name, state in zip(self._plan.column_names, states, strict=False)
            if state == Qt.CheckState.Checked
        ]
        item = self.item.currentData() if self._plan.layout == "long" else None
        self._change_options(
            layout=self._plan.layout, transaction=[name for name in checked_names if name != item], item=item
        )

    def _change_source(self, **changes: Any) -> None:
        """Apply a new sheet or delimiter, and reset all options that depend on it."""
        self._change_layout(None, header_row=None, decimal=None, **changes)

    def _change_layout(self, layout: str | None, **changes: Any) -> None:
        """Apply `layout` and `changes`, and reset the options that belong to one layout."""
        self._change_structure(
            layout=layout, present=None, item_separator=None, fill_down=None, keep_returns=False, **changes
        )

    def _change_structure(self, **changes: Any) -> None:
        """Apply `changes` that can rename the columns, and reset the options that refer to column names."""
        self._change_options(types={}, transaction=None, item=None, **changes)

    def _change_options(self, **changes: Any) -> None:
        if not self._is_updating:
            self.options = replace(self.options, **changes)
            self.changed.emit()


def _get_delimiter_entry(delimiter: str | None) -> str:
    """Return the combo box value for `delimiter`, which is empty for "Other"."""
    if delimiter is None:
        return ","
    return delimiter if delimiter in _DELIMITERS else ""


def _create_combo_box(texts_by_value: Mapping[str, str]) -> QComboBox:
    box = QComboBox(minimumContentsLength=14)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    _fill_combo_box(box, texts_by_value)
    return box


def _fill_combo_box(box: QComboBox, texts_by_value: Mapping[str, str]) -> None:
    box.clear()
    for value, text in texts_by_value.items():
        box.addItem(_to_single_line(text), value)


def _select_value(box: QComboBox, value: str | None) -> None:
    if (index := box.findData(value)) >= 0:
        box.setCurrentIndex(index)


def _select_or_add_value(box: QComboBox, value: str | None) -> None:
    """Select `value`, which is appended if `box` lacks it. None selects Automatic."""
    if value is not None and box.findData(value) < 0:
        box.addItem(value, value)
    _select_value(box, _AUTOMATIC if value is None else value)


def _get_explicit_value(box: QComboBox) -> str | None:
    return None if box.currentData() == _AUTOMATIC else box.currentData()


def _split_words(text: str) -> list[str] | None:
    return [word.strip() for word in text.split(",") if word.strip()] or None


def _to_single_line(text: str) -> str:
    return truncate_text(" ".join(text.split()))
