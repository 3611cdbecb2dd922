"""A Model Exchange master on SciPy's LSODA. FMPy has no variable-step solver on ARM."""

import ctypes
import math

import numpy as np
from scipy.integrate import LSODA


class Master:
    """Integrates an Importer's instance, and locates its events as the standard describes."""

    def __init__(self, fmu, tolerance=1e-8):
        self.fmu, self.calls, self.tolerance = fmu, fmu.calls, tolerance
        self.state_count = fmu.description.numberOfContinuousStates
        self.events = 0
        self.next_event = math.inf

    def vector(self, getter, size):
        values = (ctypes.c_double * size)()
        getter(values, size)
        return np.array(values)

    def states(self):
        return self.vector(self.calls.getContinuousStates, self.state_count)

    def derivatives(self):
        getter = self.calls.getContinuousStateDerivatives if self.fmu.is_fmi3 else self.calls.getDerivatives
        return self.vector(getter, self.state_count)

    def signs(self):
        return self.vector(self.calls.getEventIndicators, self.fmu.description.numberOfEventIndicators) > 0

    def move(self, time, states):
        self.fmu.time = time
        self.calls.setTime(time)
        self.calls.setContinuousStates((ctypes.c_double * self.state_count)(*states), self.state_count)

    def settle(self):
        update = self.calls.updateDiscreteStates if self.fmu.is_fmi3 else self.calls.newDiscreteStates
        while (outcome := update())[0]:
            pass
        self.next_event = outcome[5] if outcome[4] else math.inf
        self.calls.enterContinuousTimeMode()

    def start(self, values=None):
        self.fmu.start(values)
        self.settle()

    def event(self, inputs=None):
        self.calls.enterEventMode()
        self.fmu.update(inputs or {})
        self.settle()

    def advance(self, end):
        while self.fmu.time < end:
            if self._integrate(min(end, self.next_event)) or self.fmu.time >= self.next_event:
                self.events += 1
                assert self.events < 1000, f"The events do not end, at {self.fmu.time} s"
                self.event()

    def _integrate(self, end):
        """Go on to `end`, or to an event before it. Returns whether there is one."""

        def slope(time, states):
            self.move(time, states)
            return self.derivatives()

        if end - self.fmu.time < 1e-12:  # LSODA refuses so short a span
            self.move(end, self.states())
            return False
        signs = self.signs()
        nominals = self.vector(self.calls.getNominalsOfContinuousStates, self.state_count)
        solver = LSODA(slope, self.fmu.time, self.states(), end, rtol=self.tolerance, atol=self.tolerance * nominals)
        while solver.status == "running":
            assert solver.step() is None
            self.move(solver.t, solver.y)
            crossed = (self.signs() != signs).any()
            if crossed:
                self._locate(solver.dense_output(), solver.t_old, solver.t, signs)
            if self.calls.completedIntegratorStep()[0] or crossed:
                return True
        return False

    def _locate(self, path, before, after, signs):
        while before < (middle := (before + after) / 2) < after:
            self.move(middle, path(middle))
            before, after = (middle, after) if (self.signs() == signs).all() else (before, middle)
        self.move(after, path(after))
