import numpy as np

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.history import History


def make_8000_byte_column():
    return Column.from_dense(Attribute("x", "numeric"), np.zeros(1000))


def build_history(versions, max_bytes):
    history = History(Dataset("r", versions[0], 1000), "0", max_bytes)
    evictions = [
        history.push(Dataset("r", columns, 1000), str(step)) for step, columns in enumerate(versions[1:], 1)
    ]
    return history, evictions


def undo_all(history):
    undone = []
    while history.can_undo:
        undone.append(history.undo())
    return undone


def test_oldest_versions_are_evicted_but_their_steps_remain():
    history, evictions = build_history([(make_8000_byte_column(),) for _ in range(5)], 20_000)
    assert evictions == [False, False, True, True]
    assert history.steps == ("0", "1", "2", "3", "4")
    assert undo_all(history) == ["4", "3"]
    assert history.steps == ("0", "1", "2")


def test_shared_columns_do_not_count_towards_limit():
    shared = make_8000_byte_column()
    history, _ = build_history([(shared.with_attribute(Attribute(name, "numeric")),) for name in "abcd"], 1)
    assert undo_all(history) == ["3", "2", "1"]


def test_last_step_can_be_undone_even_over_limit():
    history, _ = build_history([(make_8000_byte_column(),) for _ in range(3)], 1)
    assert undo_all(history) == ["2"]
