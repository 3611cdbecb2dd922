"""From linear equations with locks, massless shafts and idle states to a StateSpace in the states that are free.

A variable that has no rate, or the rate of one that has, is solved for wherever a row holds it. A row that is left with
states alone ties those: it fixes one of them, and its derivative joins the rows.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import scipy.sparse

from gearfmu.linear.elimination import Elimination, Row, largest, row_of
from gearfmu.linear.statespace import State, StateSpace

Term = tuple[Hashable, int]  # a variable, and how often it is differentiated
SAME_MOTION = 1e-10  # locks whose weights agree to this hold the same motion, as in the solver


class Kind(IntEnum):
    """Of those that a row ties, the state that comes first here is the one to be fixed."""

    SAMPLE = 0
    TRAVEL = 1  # a block's state, or an integral
    BODY = 2  # a speed or a temperature
    SOURCE = 3


@dataclass(frozen=True)
class Store:
    """A variable that has a rate."""

    state: State
    kind: Kind
    mass: float = 1.0


class Reduction:
    def __init__(self, stores: Mapping[Hashable, Store], inputs: Sequence[Hashable]) -> None:
        self.stores, self.inputs = stores, {given: place for place, given in enumerate(inputs)}
        self.unresisted: set[Hashable] = set()  # inputs that act where nothing can balance them
        self._rows: Elimination[Term] = Elimination()
        self._waiting: list[Row[Term]] = []

    def lock(self, row: Row[Term]) -> Hashable | None:
        """Hold a sum of speeds at zero. Returns the one that this fixes, or None if other locks hold the motion.

        That is the lightest, so that inertias are only ever added to each other, and none is lost in round-off.
        """
        row = self._rows.reduced(row, SAME_MOTION)

        def lightness(term: Term) -> tuple[bool, float]:
            store = self.stores.get(term[0])
            return not store, abs(row[term][0]) / math.sqrt(store.mass if store else 1)

        open_speeds = [t for t in row if t[0] not in self.inputs and (self._is_open(t) or self._kind(t) is Kind.BODY)]
        if not open_speeds:
            return None
        speed, _ = fixed = max(open_speeds, key=lightness)
        self._rows.solve(fixed, row)
        if speed in self.stores:
            self.add(_differentiated(row), (speed, 1))
        return speed

    def add(self, row: Row[Term], wanted: Term) -> None:
        """A row, and what it is meant to be solved for."""
        row = self._rows.reduced(row)
        if wanted in row:
            self._rows.solve(wanted, row)
        else:
            self._waiting.append(row)

    def state_space(self, outputs: Sequence[Row[Term]]) -> StateSpace:
        self._solve_the_rest()
        self._rows.finish()
        self._drop_constants()
        states = [variable for variable in self.stores if (variable, 0) not in self._rows.solved]
        places = {variable: place for place, variable in enumerate(states)}
        rates = [row_of([((variable, 1), 1.0)]) for variable in states]
        tables = [[self._rows.factors(row) for row in rows] for rows in (rates, outputs)]
        orders = 1 + max((n for rows in tables for row in rows for v, n in row if v in self.inputs), default=0)
        matrices = []
        for rows in tables:
            by_states = scipy.sparse.lil_array((len(rows), len(states)))
            by_inputs = np.zeros((orders, len(rows), len(self.inputs)))
            for number, row in enumerate(rows):
                for (variable, order), factor in row.items():  # What no row has fixed stays as it is
                    if variable in self.inputs:
                        by_inputs[order, number, self.inputs[variable]] = factor
                    elif variable in places and not order:
                        by_states[number, places[variable]] = factor
            matrices += [by_states.tocsr(), list(by_inputs)]
        return StateSpace([self.stores[variable].state for variable in states], *matrices)

    def _is_open(self, term: Term) -> bool:
        return term[0] not in self.inputs and (term[1] > 0 or term[0] not in self.stores)

    def _kind(self, term: Term) -> Kind | None:
        return self.stores[term[0]].kind if term[0] in self.stores and not term[1] else None

    def _solve_the_rest(self) -> None:
        while self._waiting:
            row = self._rows.reduced(self._waiting.pop(0))
            if unknowns := list(filter(self._is_open, row)):
                self._rows.solve(largest(row, unknowns), row)
            elif kinds := {term: kind for term in row if (kind := self._kind(term)) is not None}:
                first = min(kinds.values())
                self._rows.solve(largest(row, (term for term in kinds if kinds[term] is first)), row)
                self._waiting.append(_differentiated(row))
            else:
                self.unresisted.update(variable for variable, _ in row)

    def _drop_constants(self) -> None:
        """A sum of travels that never changes is no state: the twists round a loop, or one across a locked clutch."""
        is_done = False
        while not is_done:
            is_done, rates = True, Elimination[Term]()
            for variable, store in self.stores.items():
                if store.kind > Kind.TRAVEL or (variable, 0) in self._rows.solved:
                    continue
                rate = self._rows.reduced(row_of([((variable, 1), 1.0)]))
                rate = {term: entry for term, entry in rate.items() if not self._is_open(term)}
                row = rates.reduced(rate | {(variable, 1): (-1.0, 1.0)})
                if causes := [term for term in row if not self._is_open(term)]:
                    rates.solve(largest(row, causes), row)
                else:
                    constant = {(other, 0): entry for (other, _), entry in row.items()}
                    self._rows.solve((variable, 0), constant)
                    is_done = False


def _differentiated(row: Row[Term]) -> Row[Term]:
    return {(variable, order + 1): entry for (variable, order), entry in row.items()}
