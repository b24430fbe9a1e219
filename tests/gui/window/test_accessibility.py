"""Accessible names, tab order and minimum size of every page and dialog.

The data has names that are long, non-Latin or look like HTML.
"""

from collections.abc import Callable

import pytest
from helpers.gui_data import write_text_file
from helpers.gui_driver import find_visible_widget, find_visible_widgets, get_active_dialog
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QAbstractScrollArea, QComboBox, QDialog, QSpinBox, QWidget

from assoclab.core import load
from assoclab.core.associators.base import Associator
from assoclab.core.filters import Filter
from assoclab.gui.associate.rename_dialog import RenameDialog
from assoclab.gui.associate.state.report_excerpt import ReportExcerpt
from assoclab.gui.associate.state.run_record import RunRecord
from assoclab.gui.preprocess.editor.dialog import EditDialog
from assoclab.gui.preprocess.pattern_dialog import PatternDialog
from assoclab.gui.widgets.dialogs import open_dialog
from assoclab.gui.widgets.schemes.editors import IndicesEditor
from assoclab.gui.widgets.schemes.property_dialog import PropertyDialog
from assoclab.gui.widgets.tables.rows_dialog import show_rows
from assoclab.gui.window.dataset_lists import open_datasets_dialog, open_url_dialog
from assoclab.gui.window.main_window import MainWindow
from assoclab.gui.window.menus import show_about_box

# The client area of a maximised window on a 1920 x 1080 screen at 200% scaling.
MIN_CLIENT_SIZE = QSize(944, 492)
LONG_NAME = "How often in the last twelve months have you bought fresh bread at a market " * 3
UNUSUAL_ARFF = f"""@relation '<i>調査</i> {LONG_NAME}'
@attribute '{LONG_NAME}' {{'{LONG_NAME}1','{LONG_NAME}2'}}
@attribute '<b>x</b> & y' {{'<h1>a','a&b'}}
@attribute 'العمر' numeric
@attribute 年齢層 {{若い,'=1+1'}}
@data
'{LONG_NAME}1','<h1>a',1200000,若い
'{LONG_NAME}2','a&b',9500000,'=1+1'
'{LONG_NAME}2','a&b',?,若い
"""


def open_properties(window: MainWindow, scheme):
    open_dialog(PropertyDialog(window, scheme, window.workspace))


def open_text_file(window: MainWindow, name, text):
    window.files.open_path(write_text_file(window.workspace.path.with_name(name), text))


def open_name_picker(window: MainWindow):
    open_properties(window, Filter.from_text("Remove"))
    editor: IndicesEditor = find_visible_widget(PropertyDialog).form.editors["attributeIndices"]
    editor.pick_button.click()


def trigger_editor_command(window: MainWindow, command):
    window.preprocess.edit_dataset()
    find_visible_widget(EditDialog).commands[command].trigger()


def open_rename_dialog(window: MainWindow):
    associator = window.associate.scheme_field.scheme
    record = RunRecord(window.workspace.data, associator, (), ReportExcerpt.from_text(""), name=LONG_NAME)
    open_dialog(RenameDialog(window, record))


def open_discard_prompt(window: MainWindow):
    window.workspace.open_dataset(window.workspace.data, None, "Typed")
    window.files.confirm_discard(print)


OPENERS: dict[str, Callable[[MainWindow], object]] = {
    "preprocess": lambda window: None,
    "associate": lambda window: window.tabs.setCurrentIndex(1),
    "choose": lambda window: window.preprocess.filter_row.field.open_chooser(),
    "configuration": lambda window: window.preprocess.filter_row.field.open_configuration_dialog(),
    "Apriori": lambda window: open_properties(window, Associator.from_text("Apriori")),
    "FPGrowth": lambda window: open_properties(window, Associator.from_text("FPGrowth")),
    "FilteredAssociator": lambda window: open_properties(window, Associator.from_text("FilteredAssociator")),
    "Discretize": lambda window: open_properties(window, Filter.from_text("Discretize")),
    "MultiFilter": lambda window: open_properties(
        window, Filter.from_text('MultiFilter -F "Remove -R 1" -F Discretize')
    ),
    "picker": open_name_picker,
    "pattern": lambda window: open_dialog(PatternDialog(window, [LONG_NAME], print)),
    "all attributes": lambda window: window.preprocess.chart_panel.all_button.click(),
    "scatter": lambda window: window.preprocess.chart_panel.scatter_button.click(),
    "grid": lambda window: window.preprocess.edit_dataset(),
    "new data set": lambda window: window.preprocess.create_dataset(),
    "add attribute": lambda window: trigger_editor_command(window, "Add attribute..."),
    "rename": lambda window: trigger_editor_command(window, "Rename..."),
    "rows": lambda window: show_rows(window, window.workspace.data, [0, 1], LONG_NAME, [1]),
    "import table": lambda window: open_text_file(window, "t.csv", f"{LONG_NAME},<b>n</b>\nx,1\ny,2\nx,3\n"),
    "import long": lambda window: open_text_file(
        window, "l.csv", "order;item\n1;tea\n1;milk\n2;Tea\n2;jam\n3;milk\n3;tea\n"
    ),
    "load error": lambda window: open_text_file(
        window, f"{LONG_NAME[:150]}.arff", UNUSUAL_ARFF + f"{LONG_NAME},x\n"
    ),
    "unsaved": open_discard_prompt,
    "download": open_datasets_dialog,
    "open URL": lambda window: open_url_dialog(window, print),
    "name and notes": open_rename_dialog,
    "manual": lambda window: window.menu_bar.show_manual("lab.md"),
    "log": lambda window: window.status_bar.show_log(),
    "about": show_about_box,
}


@pytest.fixture(params=OPENERS)
def page(request, driver, window, tmp_path):
    """The dialog or popup that an entry of OPENERS shows, or else the main window."""
    (path := tmp_path / "unusual.arff").write_text(UNUSUAL_ARFF, "utf-8")
    driver.open_dataset(load(path), path)
    OPENERS[request.param](window)
    driver.wait_until_idle()
    return get_active_dialog() or next(iter(find_visible_widgets(QDialog)), window)


def get_tab_stops(page):
    """Return the controls of `page` that the Tab key visits, in order."""
    stops, widget = [], page.nextInFocusChain()
    while widget is not page:
        accepts_tab_focus = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
        if accepts_tab_focus and widget.window() is page and widget.isVisible():
            stops.append(widget)
        widget = widget.nextInFocusChain()
    return stops


def get_accessible_name(widget):
    if isinstance(widget, QComboBox | QSpinBox | QAbstractScrollArea):
        return widget.accessibleName()
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def is_backward_step(source: QWidget, target: QWidget):
    """Return True if `target` is above or left of `source` without starting a new column or line."""
    start, end = (widget.mapTo(source.window(), QPoint()) for widget in (source, target))
    is_above = end.y() + target.height() <= start.y()
    if is_above:
        return end.x() < start.x() + source.width()
    is_same_line = end.y() < start.y() + source.height()
    return is_same_line and end.x() + target.width() <= start.x()


def test_page_has_accessible_names_and_reading_order_and_fits_a_small_screen(page):
    stops = get_tab_stops(page)
    problems = [f"{widget} has no name" for widget in stops if not get_accessible_name(widget)]
    # The tab order is cyclic, so one backward step is allowed.
    steps = zip(stops, stops[1:] + stops[:1], strict=True)
    problems += [
        f"{get_accessible_name(source)} > {get_accessible_name(target)}"
        for source, target in steps
        if is_backward_step(source, target)
    ][1:]
    minimum_size = page.minimumSizeHint().expandedTo(page.minimumSize())
    if minimum_size.boundedTo(MIN_CLIENT_SIZE) != minimum_size:
        problems.append(f"needs {minimum_size}")
    assert stops and not problems, "\n".join(problems)
