from pathlib import Path

import pytest
from helpers.gui_data import CONTACT_LENSES, write_text_file
from helpers.gui_driver import GuiDriver, find_visible_widget
from PySide6.QtWidgets import QFileDialog, QSplitter

from assoclab.core.associators.apriori import Apriori
from assoclab.core.associators.base import Associator
from assoclab.core.filters import Filter
from assoclab.gui import settings
from assoclab.gui.associate.views.rules.view import RulesView
from assoclab.gui.window.main_window import MainWindow

# Written by AssocLab 1.0.0 after a change to every setting, with each splitter's first pane enlarged.
RELEASED_SETTINGS_PATH = Path(__file__).with_name("settings-1.0.0.ini")
RELEASED_DATA_DIRECTORY = "/home/student/labs"


def install_released_settings(data_directory: Path):
    """Copy the 1.0.0 settings into place, with their file paths moved to `data_directory`."""
    text = RELEASED_SETTINGS_PATH.read_text("utf-8")
    settings.get_settings_path().parent.mkdir(parents=True, exist_ok=True)
    write_text_file(
        settings.get_settings_path(), text.replace(RELEASED_DATA_DIRECTORY, data_directory.as_posix())
    )


def measure_first_panes(driver: GuiDriver):
    """Return the size of the first pane of every splitter, in a window too large for fonts to matter."""
    driver.window.resize(2400, 1600)
    driver.open_in_associate(CONTACT_LENSES)
    driver.run_associator()
    return [splitter.sizes()[0] for splitter in driver.window.findChildren(QSplitter)]


def test_window_height_is_persisted_and_options_are_only_in_the_history(driver, window):
    window.resize(window.width(), 640)
    window.associate.scheme_field.set_scheme(Apriori(num_rules=7))
    window.close()
    next_window = MainWindow()
    assert next_window.height() == 640
    driver.show_widget(next_window).files.open_path(CONTACT_LENSES)
    driver.wait_until_idle()
    driver.click_tab(next_window.tabs, "Associate")
    field = next_window.associate.scheme_field
    assert field.scheme == Apriori()
    driver.click(field.menu_button)
    driver.trigger_menu_action("History", "Apriori")
    assert field.scheme == Apriori(num_rules=7)


@pytest.mark.parametrize(
    "value", ['"\\"junk\\""', '"[1, -5]"', '"[\\"\\\\u0000\\"]"', "@Variant(\\xff)", "null", "[" * 5000]
)
def test_corrupt_settings_fall_back_to_the_defaults(driver, value):
    keys = "window associator filter recent folder history\\associator splitters\\associate splitters\\output"
    (path := settings.get_settings_path()).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{key}={value}\n" for key in keys.split()).encode() + b"\xff\x00[broken")
    driver.open_in_associate(CONTACT_LENSES)
    assert len(driver.run_associator().result.rules) == 10
    assert settings.get_last_directory().is_dir()


def test_released_settings_restore_the_geometry_and_the_file_locations(driver, tmp_path):
    install_released_settings(tmp_path)
    window = driver.window
    assert window.height() == 640
    assert window.files.get_recent_files() == [tmp_path / "pets.arff", tmp_path / "shop.csv"]
    driver.click(window.welcome.open_button)
    assert Path(find_visible_widget(QFileDialog).directory().absolutePath()) == tmp_path


def test_released_settings_restore_the_histories_and_not_the_options(driver, tmp_path):
    install_released_settings(tmp_path)
    driver.open_file(CONTACT_LENSES)
    filter_field = driver.window.preprocess.filter_row.field
    assert filter_field.scheme is None
    driver.click(filter_field.menu_button)
    driver.trigger_menu_action("History", "Discretize")
    assert filter_field.scheme == Filter.from_text("unsupervised.attribute.Discretize -B 3")
    driver.click(filter_field.menu_button)
    driver.trigger_menu_action("History", "Remove")
    assert filter_field.scheme == Filter.from_text("Remove -R 1")

    driver.click_tab(driver.window.tabs, "Associate")
    associator_field = driver.window.associate.scheme_field
    assert associator_field.scheme == Apriori()
    driver.click(associator_field.menu_button)
    driver.trigger_menu_action("History", "Apriori")
    assert associator_field.scheme == Associator.from_text("Apriori -I -N 7 -T 1 -C 1.5")
    driver.click(associator_field.menu_button)
    driver.trigger_menu_action("History", "FPGrowth")
    assert associator_field.scheme == Associator.from_text("FPGrowth -N 4")


def test_released_settings_restore_the_rule_columns(driver, tmp_path):
    install_released_settings(tmp_path)
    driver.open_in_associate(CONTACT_LENSES)
    driver.run_associator()
    view: RulesView = driver.show_view("Rules")
    titles = [column.title for column in view.table.array_model.columns]
    assert titles == ["No.", "Premise", "Consequent", "Count", "Lift", "Jaccard"]


def test_released_settings_restore_every_splitter(driver, tmp_path, request):
    default_sizes = measure_first_panes(driver)
    driver.close()
    install_released_settings(tmp_path)
    next_driver = GuiDriver()
    request.addfinalizer(next_driver.close)
    restored_sizes = measure_first_panes(next_driver)
    assert [size > default for size, default in zip(restored_sizes, default_sizes, strict=True)] == [True] * 5
