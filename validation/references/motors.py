"""The engine, the mapped motor and the induction motor."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .ports import Port
from .prescribed import Prescribed, Response
from .stepping import Inputs

SHAFT = (Port("shaft"),)


def unit(value: float) -> float:
    return min(1, max(0, value))


def bilinear(x: float, y: float, xs: Sequence[float], ys: Sequence[float], rows: Any) -> float:
    return float(np.interp(x, xs, [np.interp(y, ys, row) for row in rows]))


@dataclass
class Combustion(Prescribed):
    """Its own state is the lagging throttle."""

    values: Mapping[str, Any]
    ports = SHAFT

    def demand(self, speed: float, throttle: float) -> float:
        return unit(max(throttle, (self.values["idle_speed"] - speed) / self.values["idle_band"]))

    def torques(self, speed: float, opening: float) -> tuple[float, float]:
        """Of the combustion, and of the drag."""
        p = self.values
        drag = float(np.interp(speed, p["speed_table"], p["drag_table"]))
        if "torque_map" in p:
            fired = bilinear(speed, opening, p["speed_table"], p["throttle_table"], p["torque_map"]) + drag
        else:
            fired = opening * (float(np.interp(speed, p["speed_table"], p["full_load_table"])) + drag)
        return unit(10 * (speed / p["stall_speed"] - 1)) * unit(50 * (1 - speed / p["max_speed"])) * fired, drag

    def fuel(self, speed: float, fired: float, drag: float) -> float:
        p = self.values
        if "fuel_map" not in p:
            return fired * speed / (float(p["indicated_efficiency"]) * 43e6)
        return bilinear(speed, fired - drag, p["speed_table"], p["torque_table"], p["fuel_map"]) if fired > 0 else 0

    def initial(self, u: Inputs) -> Sequence[float]:
        return [self.demand(u["shaft.speed"], u["throttle"])]

    def respond(self, x: Sequence[float], speeds: Sequence[float], u: Inputs) -> Response:
        (speed,), (opening,) = speeds, x
        fired, drag = self.torques(speed, opening)
        rate = (self.demand(speed, u["throttle"]) - opening) / self.values["time_constant"]
        shown = {"fuel_flow": self.fuel(speed, fired, drag)}
        return Response([fired - math.copysign(drag, speed)], drag * abs(speed), [rate], 0, fired * speed, shown)


@dataclass
class Inverter(Prescribed):
    """Its own state is the lagging demand."""

    values: Mapping[str, Any]
    ports = SHAFT

    def torque(self, speed: float, demand: float) -> float:
        p, size = self.values, abs(speed)
        if "envelope_table" in p:
            limit = float(np.interp(size, p["speed_table"], p["envelope_table"]))
        else:
            limit = p["max_torque"] if p["max_torque"] * size <= p["max_power"] else p["max_power"] / size
        limit *= p.get("regeneration_ratio", 1) if demand * speed < 0 else unit(50 * (1 - size / p["max_speed"]))
        return math.copysign(min(abs(demand), limit), demand)

    def loss(self, speed: float, torque: float) -> float:
        p = self.values
        if "efficiency_map" in p:
            nodes = np.outer(p["speed_table"], p["torque_table"]) * (1 / np.array(p["efficiency_map"]) - 1)
            return bilinear(abs(speed), abs(torque), p["speed_table"], p["torque_table"], nodes)
        terms = {"copper_loss": torque**2, "iron_loss": abs(speed), "eddy_loss": speed**2, "standby_loss": 1}
        return float(sum(p.get(key, 0) * factor for key, factor in terms.items()))

    def initial(self, u: Inputs) -> Sequence[float]:
        return [u["torque_demand"]]

    def respond(self, x: Sequence[float], speeds: Sequence[float], u: Inputs) -> Response:
        torque = self.torque(speeds[0], x[0])
        loss, rate = self.loss(speeds[0], torque), (u["torque_demand"] - x[0]) / self.values["time_constant"]
        power = torque * speeds[0] + loss
        return Response([torque], loss, [rate], 0, power, {"electrical_power": power})


@dataclass
class Kloss(Prescribed):
    pole_pairs: int
    rated_frequency: float
    rated_speed: float
    rated_torque: float
    breakdown_ratio: float
    ports = SHAFT

    def respond(self, x: Sequence[float], speeds: Sequence[float], u: Inputs) -> Response:
        per_hertz = 2 * math.pi / self.pole_pairs
        slip, rated_slip = per_hertz * u["frequency"] - speeds[0], per_hertz * self.rated_frequency - self.rated_speed
        # Kloss's curve is 1 / cosh of the logarithm of the slip, about that of the breakdown.
        from_breakdown = math.log(abs(slip) / rated_slip) - math.acosh(self.breakdown_ratio) if slip else 700
        peak = self.breakdown_ratio * self.rated_torque * u["flux"] ** 2
        torque = math.copysign(peak / math.cosh(from_breakdown), slip)
        power = torque * per_hertz * u["frequency"]
        return Response([torque], torque * slip, (), 0, power, {"electrical_power": power})
