"""Type aliases for NumPy arrays."""

import numpy as np
from numpy.typing import NDArray

type BoolArray = NDArray[np.bool_]
type ByteArray = NDArray[np.uint8]
type FloatArray = NDArray[np.float64]
type IndexArray = NDArray[np.intp]
type Int32Array = NDArray[np.int32]
type Int64Array = NDArray[np.int64]
type ObjectArray = NDArray[np.object_]
