"""Runs a system with modes through SciPy, one solution for each stretch of unchanged inputs and modes."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import solve_ivp
from scipy.optimize import approx_fprime

Vector = NDArray[np.float64]
Inputs = Mapping[str, float]
Trace = dict[str, Vector]

TOLERANCE = 1e-10
# A guard is exactly zero just after its mode begins. The margin keeps that instant from being found again.
GUARD_MARGIN = 1e-11
# SciPy's root may lie a rounding error short of the crossing, where the old modes would be chosen again.
PAST_EVENT = 2e-15


class Machine:
    """Differential equations in a state `y` under inputs `u`. A subclass keeps its own modes."""

    stiff = False

    def start(self, u: Inputs) -> Sequence[float] | Vector:
        """The state at time 0."""
        raise NotImplementedError

    def rates(self, y: Vector, u: Inputs) -> Sequence[float] | Vector:
        raise NotImplementedError

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        """By the names of the FMU's variables."""
        raise NotImplementedError

    def guards(self, y: Vector, u: Inputs) -> Sequence[float]:
        """Values that stay positive for as long as the present modes hold."""
        return ()

    def settle(self, y: Vector, u: Inputs) -> None:
        """Choose the modes, and correct `y` in place, after the inputs changed or a guard crossed zero."""


def run(machine: Machine, held: Mapping[str, Vector], step: float | Vector, tolerance: float = TOLERANCE) -> Trace:
    """The outputs after initialisation and at the end of each step; `held` has each input's value in each step."""
    table = np.column_stack(list(held.values()))
    times: Vector = np.append(0, np.cumsum(step)) if np.ndim(step) else step * np.arange(len(table) + 1.0)
    changes = 1 + np.flatnonzero((table[1:] != table[:-1]).any(axis=1))
    u = dict(zip(held, table[0].tolist(), strict=True))
    y = np.array(machine.start(u), dtype=float)
    machine.settle(y, u)
    rows = [machine.outputs(y, u)]
    for first, last in pairwise([0, *changes, len(table)]):
        u = dict(zip(held, table[first].tolist(), strict=True))
        time = times[first]
        while len(rows) <= last:
            machine.settle(y, u)
            solution = until_event(machine, y, u, (time, times[last]), tolerance)
            time = min(times[last], solution.t[-1] + PAST_EVENT * (1 + solution.t[-1]))
            y = solution.sol(time)
            due = times[len(rows) : last + 1]
            rows += [machine.outputs(solution.sol(instant), u) for instant in due[due <= time]]
    return {"time": times} | {name: np.array([row[name] for row in rows], dtype=float) for name in rows[0]}


def until_event(machine: Machine, y: Vector, u: Inputs, span: tuple[float, float], tolerance: float) -> Any:
    def event(index: int) -> Callable[[float, Vector], float]:
        def guard(_: float, y: Vector) -> float:
            return machine.guards(y, u)[index] + GUARD_MARGIN

        vars(guard).update(terminal=True, direction=-1)
        return guard

    def jacobian(_: float, y: Vector) -> Any:
        # Radau's own differences overflow on states that nothing depends on, such as angles and energies.
        return approx_fprime(y, lambda y: np.array(machine.rates(y, u)), 1e-9 * (1 + np.abs(y)))

    solution = solve_ivp(
        lambda _, y: machine.rates(y, u),
        span,
        y,
        events=[event(index) for index in range(len(machine.guards(y, u)))],
        dense_output=True,
        rtol=tolerance,
        atol=tolerance,
        **({"method": "Radau", "jac": jacobian} if machine.stiff else {"method": "DOP853"}),
    )
    if not solution.success:
        raise ArithmeticError(f"at {solution.t[-1]} s: {solution.message}")
    return solution


def ramped(held: Mapping[str, Vector], name: str, step: float) -> Trace:
    """Inputs for a train with inertia, whose speed input `name` moves to each new value over the step.

    `name` then holds only the speed at the start, and `name.rate` the acceleration in each step.
    """
    speed = held[name]
    rate = np.round(np.diff(speed, prepend=speed[0]) / step, 9)
    return {**held, name: np.full_like(speed, speed[0]), f"{name}.rate": rate}
