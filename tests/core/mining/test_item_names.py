"""Display names, natural order, and the formatting of many item lists."""

import numpy as np
import pytest

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.progress import Progress
from assoclab.core.text_format import make_natural_key


def make_items(**labels_by_name):
    columns = (
        Column.from_dense(Attribute(name, "nominal", labels), [0]) for name, labels in labels_by_name.items()
    )
    return Items.from_dataset(Dataset("names", tuple(columns), 1))


def test_natural_order_compares_numbers_and_ignores_case():
    names = ["0", "9", "10", "9" * 5000, "apple", "I", "I02", "I2", "i3", "I10", "I10a", "Milk"]
    assert sorted(names[1::2] + names[::2], key=make_natural_key) == names


def test_only_a_label_that_means_present_is_omitted():
    items = make_items(I10=("t",), veil=("p",), I2=("1",), play=("yes", "no"))
    assert items.format_itemset(range(5)) == "I2, veil=p, I10, play=yes, play=no"
    assert items.display_ranks.tolist() == [2, 1, 0, 3, 4]
    assert items.get_indices(["I2", "I10=t"]) == (2, 0)
    assert make_items(leite=("sim",), ovos=("sim",)).display_names == ["leite", "ovos"]


@pytest.mark.parametrize("list_count", [30, 60_000])
def test_repeated_lists_are_formatted_like_single_ones(list_count, compiled_kernels):
    names, rng = (
        ["é", "\0\1", "a, b", "", "\ud800", "a name of more than two words"],
        np.random.default_rng(0),
    )
    lists = ItemLists.from_lists(
        [np.flatnonzero(row).tolist() or [0] for row in rng.random((list_count, 6)) < 0.6]
    )
    indices = rng.integers(0, list_count, list_count).astype(np.int32)
    expected = ["→".join(names[item] for item in lists[index]) for index in indices]
    assert lists.take_repeated(indices, Progress()).format_lists(names, "→") == expected
