from pathlib import Path

import pytest
from helpers.gui_data import write_arff
from PySide6.QtWidgets import QWidget

from assoclab.gui.files.actions import FileActions


@pytest.fixture
def file_actions(driver, workspace) -> FileActions:
    return FileActions(workspace, driver.show_widget(QWidget()))


@pytest.fixture
def pets_path(driver, file_actions, tmp_path) -> Path:
    """The path of a two-row ARFF file that is open in the workspace."""
    path = write_arff(tmp_path, {"kind": "{cat,dog}", "old": "{y,n}"}, [("cat", "y"), ("dog", "n")], "pets")
    file_actions.open_path(path)
    driver.wait_until_idle()
    return path
