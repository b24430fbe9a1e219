from collections.abc import Callable

import pytest
from helpers.gui_data import write_text_file

from assoclab.core import load
from assoclab.gui.preprocess.tab import PreprocessTab

PETS_ARFF = """@relation pets
@attribute 'name <b>&</b>' string
@attribute kind {cat,dog,'鳥'}
@attribute kilos numeric
@attribute tame {yes,no}
@data
Tom,cat,4,yes
Rex,dog,30.5,yes
Pip,'鳥',?,no
Kit,cat,3,no
Max,dog,12,?
"""


@pytest.fixture
def open_arff_text(driver, tmp_path) -> Callable[[str], PreprocessTab]:
    """A function that opens an ARFF text in the main window, discarding any edits, and returns the tab."""

    def open_arff_text(text) -> PreprocessTab:
        path = write_text_file(tmp_path / "data.arff", text)
        driver.open_dataset(load(path), path)
        return driver.window.preprocess

    return open_arff_text


@pytest.fixture
def tab(open_arff_text) -> PreprocessTab:
    """The Preprocess tab, showing PETS_ARFF."""
    return open_arff_text(PETS_ARFF)
