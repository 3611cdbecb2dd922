"""The error of a run, as a share of each output's peak."""

from collections.abc import Mapping

import numpy as np

from benchmarks.master import Vector

ROUNDING = 1e-9  # An output below this share of the largest with its unit is zero but for rounding
LEAST_PEAK = 1e-9  # So is one below this in its own unit


def error_of(result: Vector, reference: Vector, least_peak: float = 0) -> float:
    """The largest difference, over the reference's peak. A result that is not finite is infinitely wrong."""
    difference = np.nan_to_num(np.abs(result - reference), nan=np.inf, posinf=np.inf).max()
    return float(difference / (max(np.abs(reference).max(), least_peak) or 1))


def errors_of(
    result: Mapping[str, Vector], reference: Mapping[str, Vector], units: Mapping[str, str]
) -> dict[str, float]:
    """Of every output in `result`."""
    largest: dict[str, float] = {}
    for name in result:
        largest[units[name]] = max(largest.get(units[name], 0), np.abs(reference[name]).max())
    return {
        name: error_of(result[name], reference[name], max(ROUNDING * largest[units[name]], LEAST_PEAK))
        for name in result
    }
