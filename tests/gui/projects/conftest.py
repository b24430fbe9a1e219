from collections.abc import Callable, Iterator

import pytest
from helpers.gui_driver import GuiDriver


@pytest.fixture
def start_window() -> Iterator[Callable[[], GuiDriver]]:
    """A function that shows one more main window, as a new start does, and returns its driver."""
    drivers: list[GuiDriver] = []

    def start_driver() -> GuiDriver:
        drivers.append(GuiDriver())
        assert drivers[-1].window.isVisible()
        return drivers[-1]

    yield start_driver
    for driver in drivers:
        driver.close()
