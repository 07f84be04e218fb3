"""The kinds of array that the engine passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Pixels = NDArray[np.uint8]  # (rows, columns, 4): red, green, blue and alpha


def aligned(shape: tuple[int, ...], dtype: str) -> NDArray[Any]:
    """Zeros that start on a line of the cache, and where a SIMD vector may be read from."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    room = np.zeros(size + 128, np.uint8)
    start = -room.ctypes.data % 128
    return room[start : start + size].view(dtype).reshape(shape)
