"""Sampled values as linear equations.

A delay of one period T is its Padé approximant of order 2. With the held value w and its change p over a period,

    T w' = p        T p' / 12 + p / 2 + w = the new sample        the sample before it = the new one - p

That leaves out aliases, which are what makes a loop with too high a gain alternate. `growing_roots` finds those.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import scipy.linalg

from gearfmu.language.graph import Node
from gearfmu.linear.elimination import Row, row_of
from gearfmu.linear.reduction import Kind, Store, Term
from gearfmu.linear.statespace import Complexes, State, StateSpace

_MOST_TICKS = 1000  # in the time after which all the periods repeat
_MOST_WORK = 3e10  # multiplications
_GROWS = 1 + 1e-6  # in that time


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    owner: str
    period: float
    law: Node  # of its next value
    held: Node  # what stands for it in formulas
    earlier: Node  # and in its own block's laws

    @property
    def new(self) -> Hashable:
        return self, "new"

    @property
    def change(self) -> Hashable:
        return self, "change"

    def stores(self) -> dict[Hashable, Store]:
        names = {self.held: self.name, self.change: f"{self.name} change"}
        return {variable: Store(State(name, period=self.period), Kind.SAMPLE) for variable, name in names.items()}

    def rows(self) -> list[tuple[Row[Term], Term]]:
        held, change, new, earlier, period = self.held, self.change, self.new, self.earlier, self.period
        return [
            (row_of([((earlier, 0), 1), ((new, 0), -1), ((change, 0), 1)]), (earlier, 0)),
            (row_of([((held, 1), period), ((change, 0), -1)]), (held, 1)),
            (row_of([((change, 1), period / 12), ((change, 0), 0.5), ((held, 0), 1), ((new, 0), -1)]), (change, 1)),
        ]

    def freshness(self, source: "Sample") -> float:
        """How much of its reading of another sample is new. On average that is (T - their common tick) / 2 old."""
        return 1 / _ratio(self.period, source.period).denominator


def _ratio(period: float, other: float) -> Fraction:
    return Fraction(period / other).limit_denominator(10**6)


def growing_roots(plant: StateSpace, periods: Sequence[float]) -> list[tuple[complex, Complexes]]:
    """The exact roots that grow from sample to sample, each with the values of the further outputs.

    The inputs of `plant` are the held samples, then the earlier, then the new ones. Its first outputs are their laws.
    """
    count, size = len(periods), len(plant.states)
    ratios = [_ratio(period, min(periods)) for period in periods]
    parts = math.lcm(*(ratio.denominator for ratio in ratios))
    spans = np.array([int(ratio * parts) for ratio in ratios], dtype=object)
    ticks, tick = math.lcm(*spans), min(periods) / parts
    if ticks > _MOST_TICKS or (ticks + 30) * (size + count) ** 3 > _MOST_WORK:
        return []
    held, earlier, new = np.split(plant.D[0], 3, axis=1)
    outputs = np.hstack([plant.C.toarray(), held + earlier])
    rates = np.zeros((size + count, size + count))
    rates[:size] = np.hstack([plant.A.toarray(), plant.B[0][:, :count]])
    balanced, (scales, _) = scipy.linalg.matrix_balance(rates, permute=False, separate=True)
    moving, cycle = scipy.linalg.expm(balanced * tick) * scales[:, None] / scales, np.eye(size + count)
    for number in range(ticks):
        due = np.flatnonzero(number % spans == 0)
        read = outputs[due] @ cycle + np.delete(new[due], due, axis=1) @ np.delete(cycle[size:], due, axis=0)
        cycle[size + due] = np.linalg.lstsq(np.eye(len(due)) - new[np.ix_(due, due)], read, rcond=None)[0]
        cycle = moving @ cycle
    if not np.isfinite(cycle).all():
        return []
    factors, vectors = scipy.linalg.eig(cycle)
    return [
        (complex(np.log(factor)) / (ticks * tick), outputs[count:] @ vector)
        for factor, vector in zip(factors, vectors.T, strict=True)
        if abs(factor) > _GROWS and factor.imag >= 0
    ]
