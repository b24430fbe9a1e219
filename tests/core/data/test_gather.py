import numpy as np
import pytest

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.jit.kernel import ForceCompileProgress


@pytest.mark.parametrize("row_count", [0, 1, 64, 65, 1000])
def test_compiled_gather_matches_numpy_indexing(row_count):
    rng = np.random.default_rng(row_count)
    values, rows = np.r_[np.nan, rng.random(99)], rng.integers(0, 100, row_count)
    data = Dataset("numbers", (Column.from_dense(Attribute("x", "numeric"), values),), 100)
    np.testing.assert_array_equal(
        data.take_rows(rows, ForceCompileProgress()).columns[0].to_array(), values[rows]
    )
