import random

import pytest
from PySide6.QtGui import QFontMetrics

from assoclab.gui.widgets.tables.chip_layout import arrange_chips, measure_chips


@pytest.fixture
def metrics(qapp):
    return QFontMetrics(qapp.font())


def test_chips_stay_inside_the_cell_and_account_for_every_item(metrics):
    rng = random.Random(1)
    for _ in range(100):
        names = ["x" * rng.randint(1, 60) for _ in range(rng.choice([1, 2, 5, 60]))]
        width, line_count = rng.randint(140, 600), rng.randint(1, 3)
        chips = arrange_chips(names, metrics, width, line_count, set)
        assert all(chip.line < line_count and chip.x + chip.width <= width for chip in chips)
        assert sum(int(chip.text) if chip.is_overflow else 1 for chip in chips) == len(names)


def test_items_that_neighbours_share_are_omitted_first(metrics):
    names = [f"item{number}" for number in range(9)]
    width = measure_chips([*names[-2:], "+7"], metrics)
    chips = arrange_chips(names, metrics, width, 1, lambda: names[:7])
    assert [chip.text for chip in chips] == ["item7", "item8", "+7"]


def test_long_names_keep_their_labels(metrics):
    names = [f"{'a long attribute name ' * 3}={label}" for label in "xy"]
    chips = arrange_chips(names, metrics, measure_chips(names, metrics) // 2, 1, set)
    assert [chip.text[-2:] for chip in chips] == ["=x", "=y"]
