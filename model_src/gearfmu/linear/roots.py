"""The roots of a StateSpace that swing or grow, told from round-off by the error that each one has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.linalg
import scipy.sparse
import scipy.sparse.csgraph

from gearfmu.linear.statespace import Complexes, Places, StateSpace, downstream, solved
from gearfmu.traces.trace import Floats

_ROUND_OFF = 20 * float(np.finfo(float).eps)
_WORST_ERROR = 1e-6  # of the matrix's norm: that of a double root, with room to spare
_LEAST_SWING = 1e-4  # of a root's size. With less it is critically damped
_THERMAL = 0.25  # a loop of one temperature and two other states has a third


@dataclass(frozen=True)
class Root:
    value: complex  # of a pair, the upper one
    outputs: Complexes
    is_thermal: bool = False

    @property
    def grows(self) -> bool:
        return self.value.real > 0

    @property
    def frequency(self) -> float:
        return abs(self.value) / (2 * np.pi)


def roots_of(model: StateSpace) -> list[Root]:
    """Rising. States that do not act on each other both ways are solved apart, so that they share no round-off."""
    if not model.states:
        return []
    _, labels = scipy.sparse.csgraph.connected_components(model.A, connection="strong")
    sizes, diagonal = np.bincount(labels), model.A.diagonal()
    parts = np.unique(labels[(sizes[labels] > 1) | (diagonal > 0)])
    found = [root for label in parts for root in _roots_of_part(model, np.flatnonzero(labels == label))]
    return sorted(found, key=lambda root: root.frequency)


def with_aliases(roots: list[Root], growing: Sequence[tuple[complex, Complexes]]) -> list[Root]:
    """With the exact roots that grow from sample to sample, if the delays that stand for the samples let none grow."""
    if any(root.grows for root in roots):
        return roots
    return sorted([*roots, *(Root(*root) for root in growing)], key=lambda root: root.frequency)


def _roots_of_part(model: StateSpace, part: Places) -> Iterator[Root]:
    matrix, (scales, _) = scipy.linalg.matrix_balance(model.A[part][:, part].toarray(), permute=False, separate=True)
    values, left, right = scipy.linalg.eig(matrix, left=True)
    values, errors = _refined(scipy.sparse.csr_array(matrix), values, left.conj(), right)
    values = np.where(abs(values.real) > errors, values.real, 0) + 1j * np.where(
        abs(values.imag) > np.maximum(errors, _LEAST_SWING * abs(values)), values.imag, 0
    )
    is_warm, periods = np.array([(model.states[i].is_temperature, model.states[i].period) for i in part]).T
    followers = np.setdiff1d(downstream(model.A, part), part)
    inner, inward = model.A[followers][:, followers], model.A[followers][:, part]
    for number in np.flatnonzero((values.imag > 0) | ((values.imag == 0) & (values.real > 0))):
        value, shares = complex(values[number]), abs(left[:, number] * right[:, number])
        shares = shares / shares.sum() if shares.any() else shares
        if value.real <= 0 and shares @ (periods * abs(value) > 2) > 0.4:
            continue  # It belongs to the approximant of a delay, and not to the train
        vector = np.zeros(len(model.states), complex)
        vector[part] = scales * right[:, number]
        if len(followers):  # One that has the same root swings all but without bound
            shifted = value * (1 + 1e-9) * scipy.sparse.identity(len(followers)) - inner
            vector[followers] = solved(shifted, inward @ vector[part])
        yield Root(value, model.C @ vector, bool(shares @ is_warm > _THERMAL))


def _refined(
    matrix: scipy.sparse.csr_array, values: Complexes, left: Complexes, right: Complexes
) -> tuple[Complexes, Floats]:
    """A step of Newton's method, which gives a slow root the digits that the fast ones took, and what may be left."""
    overlaps, worst = (left * right).sum(axis=0), _WORST_ERROR * abs(matrix).sum(axis=0).max()
    with np.errstate(all="ignore"):
        steps = (left * (matrix @ right - right * values)).sum(axis=0) / overlaps
        errors = 4 * abs(steps) + _ROUND_OFF * (abs(left) * (abs(matrix) @ abs(right))).sum(axis=0) / abs(overlaps)
    return np.where(errors < worst, values + steps, values), np.where(errors < worst, errors, worst)
