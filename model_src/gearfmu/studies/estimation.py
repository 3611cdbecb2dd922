"""Bounded least squares on a model that may refuse some values, and how far its answer can be trusted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.optimize
import scipy.sparse.csgraph
import scipy.stats

from gearfmu.traces.trace import Floats

# Residuals at each of some points of the unit cube, or None where the model refuses it or fails.
Residuals = Callable[[Sequence[Floats]], list[Floats | None]]

INSEPARABLE_CORRELATION = 0.995
_NUDGE = 1e-4  # of the range: well above the solver's own noise
_SAMPLES_EACH = 16
_REFINED_SAMPLES = 2
_LOT = 64


@dataclass(frozen=True)
class Minimum:
    point: Floats
    residuals: Floats
    jacobian: Floats
    converged: bool

    @property
    def cost(self) -> float:
        return float(self.residuals @ self.residuals)


def search(residuals: Residuals, start: Floats) -> Minimum | None:
    """The best of the minima near `start` and near the best points of a coarse sample.

    Friction makes plateaus: from a start at which the gear never moves, no slope leads anywhere.
    """
    sample = scipy.stats.qmc.Halton(len(start), scramble=False).random(_SAMPLES_EACH * len(start) + 1)[1:]
    points = np.vstack([start, sample])
    # In lots, so that the residuals of the whole sample are never held at once.
    lots = (list(points[first : first + _LOT]) for first in range(0, len(points), _LOT))
    costs = [np.inf if found is None else float(found @ found) for lot in lots for found in residuals(lot)]
    best = None
    for index in [0, *(1 + np.argsort(costs[1:])[:_REFINED_SAMPLES])]:
        if costs[index] < np.inf:
            minimum = refine(residuals, points[index])
            if best is None or minimum.cost < (1 - 1e-4) * best.cost:  # on a tie, stay near the user's values
                best = minimum
    return best


def refine(residuals: Residuals, start: Floats) -> Minimum:
    """The minimum near `start`, where the model must run."""
    (first,) = residuals([start])
    assert first is not None

    def values(point: Floats) -> Floats:
        (found,) = residuals([point - 1])
        return np.full(len(first), np.inf) if found is None else found  # SciPy then shortens its step

    # SciPy's first step and its test of the step are relative to the point, so keep that away from zero.
    solved = scipy.optimize.least_squares(
        lambda point: first if np.allclose(point - 1, start, rtol=0, atol=1e-9) else values(point),
        start + 1,
        lambda point: _jacobian(residuals, point - 1, len(first)),
        bounds=(1, 2),
        ftol=1e-7,
        xtol=1e-7,
        gtol=1e-12,
        max_nfev=50 * len(start),
    )
    return Minimum(solved.x - 1, solved.fun, solved.jac, solved.status > 0)


def _jacobian(residuals: Residuals, point: Floats, length: int) -> Floats:
    """Central differences; one-sided at a bound, or beside values that the model refuses."""
    jacobian = np.zeros((length, len(point)))
    nudges = np.eye(len(point)) * _NUDGE
    points = [*np.maximum(point - nudges, 0), *np.minimum(point + nudges, 1)]
    found = residuals(points)
    middle = (point, residuals([point])[0] if any(side is None for side in found) else None)
    sides = [middle if values is None else (side, values) for side, values in zip(points, found, strict=True)]
    for index in range(len(point)):
        (low, below), (high, above) = sides[index], sides[index + len(point)]
        if below is not None and above is not None and high[index] > low[index]:
            jacobian[:, index] = (above - below) / (high[index] - low[index])
    return jacobian


@dataclass(frozen=True)
class Certainty:
    deviations: Floats  # one standard deviation on the unit cube; infinite where the data says nothing
    correlation: Floats
    unseen: list[int]  # parameters that the residuals do not depend on
    inseparable: list[list[int]]  # groups whose members can stand in for each other


def certainty(jacobian: Floats) -> Certainty:
    """From the Jacobian of residuals that are scaled to independent noise of size one."""
    norms = np.linalg.norm(jacobian, axis=0)
    seen = np.flatnonzero(norms > max(1e-6 * norms.max(), 1e-3))
    deviations, correlation = np.full(len(norms), np.inf), np.eye(len(norms))
    if len(seen):
        _, singular, directions = np.linalg.svd(jacobian[:, seen] / norms[seen], full_matrices=False)
        covariance = (directions.T / np.maximum(singular, 1e-9) ** 2) @ directions
        spread = np.sqrt(np.diag(covariance))
        # A column that the others imitate to a thousandth differs from them by the solver's noise alone.
        deviations[seen] = np.where(spread > 1e3, np.inf, spread / norms[seen])
        correlation[np.ix_(seen, seen)] = covariance / np.outer(spread, spread)
    count, labels = scipy.sparse.csgraph.connected_components(np.abs(correlation) > INSEPARABLE_CORRELATION)
    groups = [np.flatnonzero(labels == label).tolist() for label in range(count)]
    unseen = [index for index in range(len(norms)) if index not in seen]
    return Certainty(deviations, correlation, unseen, [group for group in groups if len(group) > 1])


def persistence(residuals: Floats) -> float:
    """How many rows of these residuals are worth one independent row, from the likeness of neighbours."""
    power = float(residuals @ residuals)
    likeness = max(0.0, float(residuals[1:] @ residuals[:-1]) / power) if power else 0.0
    return min((1 + likeness) / max(1 - likeness, 1e-12), len(residuals))
