"""The literals of a data set, and the rows that satisfy them.

A *variable* has two literals, each the other's complement. Literal `2 * variable` is "attribute = label", and
literal `2 * variable + 1` is its complement. A *term* is a literal on one side of a rule: `2 * literal` in
the body, and `2 * literal + 1` in the head. Its *condition* is what a counterexample satisfies: a body
literal itself, or the complement of a head literal. So `term ^ 3` has the same condition on the other side.
"""

import enum
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from assoclab.core.array_types import BoolArray, Int64Array
from assoclab.core.data.column import MISSING, ValueArray
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import LimitError
from assoclab.core.jit.kernel import helper
from assoclab.core.mining.index.bitsets import count_words, pack_bitset
from assoclab.core.progress import Progress

MAX_BITSET_BYTES = 1 << 29


class MissingValues(enum.IntEnum):
    """How a missing value is treated. The names are WEKA's."""

    MATCHES_ALL = 0
    """It satisfies no condition, so its row is never a counterexample."""
    MATCHES_NONE = 1
    """It differs from every label."""
    SIGNIFICANT = 2
    """It differs from every label, and has a variable of its own."""


@helper
def get_condition(term: Any) -> Any:
    """Return the literal that the counterexamples of `term` satisfy."""
    return (term >> 1) ^ (term & 1)


@dataclass(frozen=True, eq=False)
class Literals:
    """The variables of `data`. Each array has shape (variable_count,)."""

    data: Dataset
    missing_values: MissingValues
    attributes: Int64Array
    labels: Int64Array
    """The label of each variable's first literal, or MISSING."""
    is_binary: BoolArray
    """Whether the second literal is the attribute's second label, which is not a negation."""

    @classmethod
    def from_dataset(cls, data: Dataset, class_index: int, missing_values: MissingValues) -> Self:
        """Return the variables of `data` in attribute order, with those of `class_index` last."""
        variables: list[tuple[int, int, bool]] = []
        for index in sorted(range(len(data.columns)), key=lambda index: index == class_index):
            column = data.columns[index]
            labels = list(range(len(column.attribute.labels)))
            has_missing_label = missing_values != MissingValues.MATCHES_ALL and column.count_missing() > 0
            if len(labels) == 2 and not has_missing_label:
                variables.append((index, 0, True))
                continue
            if has_missing_label and missing_values == MissingValues.SIGNIFICANT:
                labels.append(MISSING)
            variables += [(index, label, False) for label in labels]
        attribute_indices, label_indices, is_binary = np.array(variables, np.int64).reshape(-1, 3).T.copy()
        return cls(data, missing_values, attribute_indices, label_indices, is_binary.astype(bool))

    def __len__(self) -> int:
        return 2 * len(self.attributes)

    def get_name(self, literal: int) -> str:
        """Return `literal` as "attribute = label" or "not attribute = label"."""
        variable, is_complement = divmod(literal, 2)
        attribute, label = self.data.attributes[self.attributes[variable]], self.labels[variable]
        if self.is_binary[variable]:
            return f"{attribute.name} = {attribute.labels[is_complement]}"
        label_text = "?" if label == MISSING else attribute.labels[label]
        return f"{'not ' if is_complement else ''}{attribute.name} = {label_text}"

    def get_row_mask(self, literals: Iterable[int]) -> BoolArray:
        """Return a mask of the rows that satisfy all `literals`."""
        mask = np.ones(len(self.data), bool)
        for literal in literals:
            mask &= self._match_codes(literal, self.data.columns[self.attributes[literal >> 1]].to_array())
        return mask

    def build_bitsets(self, progress: Progress) -> Int64Array:
        """Return the bitset of each literal's rows. Raise LimitError above MAX_BITSET_BYTES."""
        word_count = count_words(len(self.data))
        if 8 * len(self) * word_count > MAX_BITSET_BYTES:
            raise LimitError(
                f"{len(self.attributes):,} labels in {len(self.data):,} rows need more than the limit of "
                f"{MAX_BITSET_BYTES >> 20} MB. Remove attributes, such as an identifier, or sample the rows."
            )
        bitsets = np.empty((len(self), word_count), np.int64)
        for variable, attribute in enumerate(self.attributes.tolist()):
            progress.raise_if_cancelled()
            codes = self.data.columns[attribute].to_array()
            for literal in (2 * variable, 2 * variable + 1):
                bitsets[literal] = pack_bitset(self._match_codes(literal, codes))
        return bitsets

    def _match_codes(self, literal: int, codes: ValueArray) -> BoolArray:
        label = int(self.labels[literal >> 1])
        if not literal & 1:
            return codes == label
        if self.missing_values == MissingValues.MATCHES_ALL:
            return (codes != label) & (codes != MISSING)
        return codes != label
