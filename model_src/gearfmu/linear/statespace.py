"""x' = A x + B u and y = C x + D u, where u may also enter by its derivatives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse
import scipy.sparse.csgraph
import scipy.sparse.linalg
from numpy.typing import NDArray

from gearfmu.traces.trace import Floats

Complexes = NDArray[np.complex128]
Places = NDArray[np.intp]


@dataclass(frozen=True)
class State:
    name: str
    is_temperature: bool = False
    period: float = 0.0  # of one that stands for a sample's delay


@dataclass(frozen=True)
class StateSpace:
    states: Sequence[State]
    A: scipy.sparse.csr_array
    B: list[Floats]  # for u, u', and so on
    C: scipy.sparse.csr_array
    D: list[Floats]  # as many

    def pruned(self, reachable: bool) -> "StateSpace":
        """Without the states that no output follows, nor, if they must be `reachable`, those that follow no input."""
        kept = downstream(self.A.T, np.unique(self.C.nonzero()[1]))
        if reachable:
            kept = np.intersect1d(kept, downstream(self.A, np.flatnonzero(np.hstack(self.B).any(axis=1))))
        states = [self.states[place] for place in kept]
        return StateSpace(states, self.A[kept][:, kept], [b[kept] for b in self.B], self.C[:, kept], self.D)

    def of_outputs(self, places: Places) -> "StateSpace":
        return replace(self, C=self.C[places], D=[through[places] for through in self.D])

    def shifted(self) -> "StateSpace":
        """With one B: each state less the part of it that jumps with the inputs. Only D keeps their derivatives."""
        inward, through = list(self.B), list(self.D)
        while len(inward) > 1:
            jump, order = inward.pop(), len(inward) - 1
            inward[order] = _sum(inward[order], self.A, jump)
            through[order] = _sum(through[order], self.C, jump)
        return replace(self, B=inward, D=through)

    def gains(self, frequencies: Floats) -> Complexes:
        """From the first input to the first output, at these frequencies in Hz. Infinite at an undamped root."""
        identity, gains = scipy.sparse.identity(len(self.states), format="csc"), []
        for s in 2j * np.pi * frequencies:
            inward, through = (s ** np.arange(len(each)) @ np.array(each)[:, :, 0] for each in (self.B, self.D))
            try:
                states = solved(s * identity - self.A, inward) if self.states else inward
                gains.append((self.C @ states + through)[0])
            except RuntimeError:
                gains.append(np.inf)
        return np.array(gains, complex)


def solved(matrix: scipy.sparse.csr_array, given: Complexes) -> Complexes:
    """Refined, so that an answer which is far smaller than the others has its digits too."""
    factors = scipy.sparse.linalg.splu(scipy.sparse.csc_array(matrix, dtype=complex))
    answer: Complexes = factors.solve(given)
    for _ in range(2):
        answer += factors.solve(given - matrix @ answer)
    return answer


def downstream(matrix: scipy.sparse.csr_array, sources: Places) -> Places:
    """These states, and all whose rates follow them through others."""
    if not len(sources):
        return sources
    distances = scipy.sparse.csgraph.dijkstra(abs(matrix.T), indices=sources, unweighted=True, min_only=True)
    return np.flatnonzero(np.isfinite(distances))


def _sum(term: Floats, matrix: scipy.sparse.csr_array, factor: Floats) -> Floats:
    total = term + matrix @ factor
    return np.where(np.abs(total) > 1e-12 * (abs(matrix) @ np.abs(factor)), total, 0.0)
