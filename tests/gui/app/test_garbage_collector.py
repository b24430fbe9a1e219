import gc
import weakref

import pytest
from PySide6.QtWidgets import QDialog

from assoclab.gui.app import garbage_collector


class ReferenceCycle:
    def __init__(self):
        self.self_reference = self


@pytest.fixture(autouse=True)
def unfreeze_gc():
    yield
    gc.unfreeze()


def test_collect_frees_cycles_and_freezes_long_lived_objects():
    long_lived_objects, cycle_reference = [[] for _ in range(50_000)], weakref.ref(ReferenceCycle())
    garbage_collector.collect_garbage()
    assert cycle_reference() is None
    assert len(gc.get_objects()) < len(long_lived_objects) / 10


def test_collect_scans_a_backlog_in_one_pass(request):
    backlog, phases = [[] for _ in range(50_000)], []
    gc.callbacks.append(lambda phase, _: phases.append(phase))
    request.addfinalizer(gc.callbacks.pop)
    garbage_collector.collect_garbage()
    assert phases == ["start", "stop"]
    assert gc.get_freeze_count() > len(backlog)


def test_objects_are_not_frozen_while_a_dialog_is_open():
    (dialog := QDialog()).show()
    dialog.payload = ReferenceCycle(), [[] for _ in range(50_000)]
    cycle_reference = weakref.ref(dialog.payload[0])
    garbage_collector.collect_garbage()
    del dialog.payload
    gc.collect()
    assert cycle_reference() is None
