"""Fewer points for a picture, without losing a peak."""

import numpy as np
from numpy.typing import NDArray

from gearfmu.traces.trace import Floats


def outline(values: Floats, buckets: int) -> NDArray[np.intp]:
    """The rows to draw: both ends, and the lowest and highest of each of `buckets` runs of rows."""
    count = len(values)
    if count <= 2 * buckets:
        return np.arange(count)
    size = -(-count // buckets)
    table = np.pad(values, (0, -count % size), mode="edge").reshape(-1, size)
    offsets = np.arange(len(table)) * size
    rows = np.concatenate([[0, count - 1], offsets + table.argmin(axis=1), offsets + table.argmax(axis=1)])
    return np.unique(np.minimum(rows, count - 1))
