"""The vehicle and the tyre."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .couplings import G
from .ports import Port, energies
from .prescribed import Prescribed, Response
from .stepping import Inputs, Machine, Vector


@dataclass
class Car(Machine):
    """The state is the velocity, the position, and the energies supplied and lost."""

    mass: float
    rolling_force: float
    linear_drag: float
    air_drag: float
    initial_velocity: float
    sense = 1.0

    def loads(self, velocity: float, u: Inputs) -> tuple[float, float, float]:
        """The slope's and the air's, backward, and the limit of the rolling resistance."""
        slope, airspeed = math.atan(u["grade"]), velocity - u["wind"]
        air = self.air_drag * airspeed * abs(airspeed)
        return self.mass * G * math.sin(slope), air, self.rolling_force * math.cos(slope)

    def start(self, u: Inputs) -> list[float]:
        return [self.initial_velocity, 0, 0, 0]

    def guards(self, y: Vector, u: Inputs) -> Sequence[float]:
        return [self.sense * y[0]] if self.sense else []

    def settle(self, y: Vector, u: Inputs) -> None:
        if self.sense * y[0] <= 0:
            y[0] = 0
            slope, air, limit = self.loads(0, u)
            push = u["body.force"] - slope - air
            self.sense = math.copysign(1, push) if abs(push) > limit else 0

    def rates(self, y: Vector, u: Inputs) -> list[float]:
        velocity, (slope, air, limit) = y[0], self.loads(y[0], u)
        road = self.sense * limit + self.linear_drag * velocity
        acceleration = (u["body.force"] - slope - air - road) / self.mass if self.sense else 0
        supplied = (u["body.force"] - slope) * velocity - air * u["wind"]
        return [acceleration, velocity, supplied, road * velocity + air * (velocity - u["wind"])]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        values = {"body.velocity": y[0], "body.position": y[1], "power_loss": self.rates(y, u)[3]}
        stored = self.mass * (y[0] ** 2 - self.initial_velocity**2) / 2
        return values | {"stuck": not self.sense} | energies(y[2], stored, y[3])


@dataclass
class Patch(Prescribed):
    """Its own state is the deflection of the carcass."""

    radius: float
    stiffness: float
    damping: float
    stiffness_factor: float
    shape_factor: float
    curvature_factor: float
    ports = Port("wheel"), Port("body", slides=True)

    def magic(self, slip: float, u: Inputs) -> float:
        x, e = self.stiffness_factor * slip, self.curvature_factor
        return u["normal_load"] * u["grip"] * math.sin(self.shape_factor * math.atan((1 - e) * x + e * math.atan(x)))

    def initial(self, u: Inputs) -> Sequence[float]:
        return [0]

    def respond(self, x: Sequence[float], speeds: Sequence[float], u: Inputs) -> Response:
        rim, body = self.radius * speeds[0], speeds[1]
        slip, spring, travel = rim - body, self.stiffness * x[0], abs(body) + 1e-6
        fluidity = max(abs(slip), 1e-6 * travel) / self.magic(min(1, max(1e-6, abs(slip) / travel)), u)
        rolling = (spring + self.damping * slip) / (1 + self.damping * fluidity)
        parked = min(self.magic(1, u), max(-self.magic(1, u), spring + self.damping * slip))
        force = float(np.interp(min(abs(rim), abs(body)), [0.05, 0.1], [parked, rolling]))
        rate = (force - spring) / self.damping
        loss = force * slip - spring * rate
        return Response([-self.radius * force, force], loss, [rate], spring * x[0] / 2, shown={"deflection": x[0]})
