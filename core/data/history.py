"""The versions of a data set that Undo and Redo move between."""

from collections.abc import Sequence
from dataclasses import dataclass

from assoclab.core.data.dataset import Dataset

_DEFAULT_MAX_BYTES = 1_000_000_000


@dataclass(frozen=True)
class _Version[S]:
    data: Dataset
    step: S
    replaced_bytes: int = 0
    """The size of the previous version's columns that this version does not share."""


class History[S]:
    """The undo and redo stacks. Each version has a `step`, which describes the change that produced it.

    Versions share their unchanged columns. When the earlier versions need more than `max_bytes`, the
    oldest are evicted, but the last step can always be undone. `earlier_steps` precede the first `step`.
    """

    def __init__(
        self, data: Dataset, step: S, max_bytes: int = _DEFAULT_MAX_BYTES, earlier_steps: Sequence[S] = ()
    ) -> None:
        self._max_bytes = max_bytes
        self._evicted_steps = list(earlier_steps)
        self._undo_stack = [_Version(data, step)]
        self._redo_stack: list[_Version[S]] = []

    @property
    def data(self) -> Dataset:
        return self._undo_stack[-1].data

    @property
    def steps(self) -> tuple[S, ...]:
        """All steps that led to the current data, starting with how it was opened."""
        return (*self._evicted_steps, *(version.step for version in self._undo_stack))

    @property
    def can_undo(self) -> bool:
        return len(self._undo_stack) > 1

    @property
    def can_redo(self) -> bool:
        return bool(self._redo_stack)

    def push(self, data: Dataset, step: S) -> bool:
        """Make `data` the current version. Return True if older versions were evicted."""
        self._undo_stack.append(_Version(data, step, _count_replaced_bytes(self.data, data)))
        self._redo_stack.clear()
        version_count = len(self._undo_stack)
        while len(self._undo_stack) > 2 and self._count_undo_bytes() > self._max_bytes:
            self._evicted_steps.append(self._undo_stack.pop(0).step)
        return len(self._undo_stack) < version_count

    def undo(self) -> S:
        """Restore the previous version, and return the step that was undone."""
        self._redo_stack.append(self._undo_stack.pop())
        return self._redo_stack[-1].step

    def redo(self) -> S:
        """Restore the next version, and return its step."""
        self._undo_stack.append(self._redo_stack.pop())
        return self._undo_stack[-1].step

    def _count_undo_bytes(self) -> int:
        return sum(version.replaced_bytes for version in self._undo_stack[1:])


def _count_replaced_bytes(old: Dataset, new: Dataset) -> int:
    retained_ids = {id(column.stored_values) for column in new.columns}
    replaced_columns = [column for column in old.columns if id(column.stored_values) not in retained_ids]
    return sum(
        column.stored_values.nbytes + (0 if column.rows is None else column.rows.nbytes)
        for column in replaced_columns
    )
