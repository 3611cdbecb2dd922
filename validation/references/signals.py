"""The signal blocks and the sources, each from the law on its page. A machine that needs the time keeps it in y[0]."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from .stepping import Inputs, Machine, Vector


@dataclass
class Formula(Machine):
    """Outputs that follow from the inputs alone."""

    law: Callable[[Inputs], Mapping[str, float]]

    def start(self, u: Inputs) -> Sequence[float]:
        return [0.0]

    def rates(self, y: Vector, u: Inputs) -> Sequence[float]:
        return [0.0]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        return self.law(u)


@dataclass
class Follower(Machine):
    """A first-order lag, which starts at its input."""

    source: str
    result: str
    time_constant: float
    rate_limit: float = math.inf

    def start(self, u: Inputs) -> Sequence[float]:
        return [u[self.source]]

    def rates(self, y: Vector, u: Inputs) -> Sequence[float]:
        return [np.clip((u[self.source] - y[0]) / self.time_constant, -self.rate_limit, self.rate_limit)]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        return {self.result: y[0]}


@dataclass
class BoundedSum(Machine):
    """Under inputs that are constant in turn, the integral is the free one, clipped at each change."""

    initial_output: float
    lower: float
    upper: float

    def start(self, u: Inputs) -> Sequence[float]:
        return [self.initial_output]

    def settle(self, y: Vector, u: Inputs) -> None:
        y[0] = self.outputs(y, u)["output"]

    def rates(self, y: Vector, u: Inputs) -> Sequence[float]:
        return [u["input"]]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        return {"output": np.clip(y[0], self.lower, self.upper)}


@dataclass
class Controller(Machine):
    """y is the integral and the filtered measurement. The filter's and the tracking's times are the defaults."""

    gain: float
    integral_time: float
    derivative_time: float
    lower: float
    upper: float

    def start(self, u: Inputs) -> Sequence[float]:
        return [0.0, u["measured"]]

    def wanted(self, y: Vector, u: Inputs) -> float:
        return float(self.gain * (u["target"] - u["measured"] - 10 * (u["measured"] - y[1])) + y[0] + u["feedforward"])

    def rates(self, y: Vector, u: Inputs) -> Sequence[float]:
        excess = self.wanted(y, u) - self.outputs(y, u)["output"]
        growth = (self.gain * (u["target"] - u["measured"]) - excess) / self.integral_time
        return [growth, (u["measured"] - y[1]) * 10 / self.derivative_time]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        return {"output": np.clip(self.wanted(y, u), self.lower, self.upper)}


class Logic(Machine):
    """An output that changes only when the inputs do, or at the time `wake`."""

    output = 0.0
    wake = math.inf

    def start(self, u: Inputs) -> Sequence[float]:
        self.output, self.wake = 0.0, math.inf
        self.begin(u)
        return [0.0]

    def begin(self, u: Inputs) -> None:
        raise NotImplementedError

    def rates(self, y: Vector, u: Inputs) -> Sequence[float]:
        return [1.0]

    def guards(self, y: Vector, u: Inputs) -> Sequence[float]:
        return [min(self.wake - y[0], 1.0)]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        return {"output": self.output}


@dataclass
class DelayedSwitch(Logic):
    on_above: float
    off_below: float
    on_delay: float
    off_delay: float

    def begin(self, u: Inputs) -> None:
        self.output = float(u["input"] > self.on_above)

    def settle(self, y: Vector, u: Inputs) -> None:
        if y[0] >= self.wake:
            self.output = 1 - self.output
        has_cause = u["input"] < self.off_below if self.output else u["input"] > self.on_above
        self.wake = min(self.wake, y[0] + (self.off_delay if self.output else self.on_delay)) if has_cause else math.inf


@dataclass
class SampleLine(Logic):
    sample_time: float
    quantum: float
    delay_samples: int
    samples: list[float] = field(default_factory=list)

    def begin(self, u: Inputs) -> None:
        self.samples, self.wake = [], 0.0

    def settle(self, y: Vector, u: Inputs) -> None:
        if y[0] >= self.wake:
            self.samples.append(self.quantum * round(u["input"] / self.quantum))
            self.output = self.samples[max(len(self.samples) - 1 - self.delay_samples, 0)]
            self.wake = len(self.samples) * self.sample_time


@dataclass
class GearChoice(Logic):
    demand_table: Sequence[float]
    upshift_map: Sequence[Sequence[float]]
    downshift_map: Sequence[Sequence[float]]
    dwell: float

    def begin(self, u: Inputs) -> None:
        self.output = 1.0

    def settle(self, y: Vector, u: Inputs) -> None:
        if y[0] < self.wake < math.inf:
            return
        ups, downs = (
            [np.interp(u["demand"], self.demand_table, row) for row in rows]
            for rows in (self.upshift_map, self.downshift_map)
        )
        gear = int(self.output) - 1
        shift = int(u["speed"] > [*ups, math.inf][gear]) - int(u["speed"] < [-math.inf, *downs][gear])
        self.output += shift
        self.wake = y[0] + self.dwell if shift else math.inf
