"""The mesh of a data sheet: its losses, and a spring between the two members that may wind, ripple, slip or fail.

The ratio and the torque of a changing stiffness are taken from the travel and the stored energy by differences, so
they do not share the blocks' derivatives.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq

from .ports import Port, energies
from .stepping import Inputs, Machine, Vector

Values = Mapping[str, Any]


def slope(function: Callable[[float], float], at: float, step: float = 1e-4) -> float:
    near, far = function(at + step) - function(at - step), function(at + 2 * step) - function(at - 2 * step)
    return (8 * near - far) / (12 * step)


def reverse_efficiency(values: Values, efficiency: float) -> float:
    match values.get("reverse_model", "lead_angle" if "lead_angle" in values else "same"):
        case "given":
            return float(values["reverse_efficiency"])
        case "equal_loss":
            return 2 - 1 / efficiency
        case "lead_angle":
            lead = math.radians(values["lead_angle"])
            friction_angle = math.atan(math.tan(lead) / efficiency) - lead
            return math.tan(lead - friction_angle) / math.tan(lead)
    return efficiency


def dry_loss(values: Values, ratio: float, load: float, way: float, speed: float = 0, at_rest: bool = False) -> float:
    """The size of the friction at member 1 as it turns `way`, under `load` as it feels that."""
    unloaded, efficiency = values.get("no_load_torque", 0), values.get("efficiency", 1)
    if values.get("friction_model") == "map":
        loads = np.array(values["torque_table"]) / abs(ratio)
        by_speed = [
            np.interp(abs(load), [0, *loads], [unloaded, *(loads * (1 / np.array(row) - 1))])
            * max(1, abs(load) / loads[-1])
            for row in values["efficiency_map"]
        ]
        return float(np.interp(abs(speed), values["speed_table"], by_speed))
    if values.get("friction_model") == "rated":
        rated_load = values["rated_torque"] / abs(ratio)
        fixed = unloaded + values.get("viscous_friction", 0) * values.get("rated_speed", 0)
        efficiency = rated_load / (rated_load / efficiency - fixed)
    if at_rest:
        unloaded, efficiency = values.get("starting_torque", unloaded), values.get("static_efficiency", efficiency)
    share = 1 / efficiency - 1 if load * way > 0 else 1 - reverse_efficiency(values, efficiency)
    return float(unloaded + abs(load) * share)


def spring_curve(values: Values, depth: float) -> tuple[float, float, float]:
    """The torque, the energy and the first slope of a spring that may stiffen at knees."""
    slopes = values.get("stiffness_table") or [values["stiffness"]]
    torque = energy = 0.0
    left = abs(depth)
    for stiffness, knee in zip(slopes, [*values.get("knee_torques", ()), math.inf], strict=True):
        wound = min(left, (knee - torque) / stiffness)
        energy += (torque + stiffness * wound / 2) * wound
        torque, left = torque + stiffness * wound, left - wound
    return math.copysign(torque, depth), energy, slopes[0]


class Contact(NamedTuple):
    effort: float  # on member 2
    load: float  # on member 1, less its friction
    winding: float  # the rate of the wind-up
    hysteresis_rate: float
    second_speed: float
    stored: float
    power_loss: float


@dataclass(frozen=True)
class CompliantMesh:
    """`travel` is where a rigid mesh would have member 2, by member 1's angle."""

    values: Values
    travel: Callable[[float], float]
    one_sided: bool = False
    stiffening: Callable[[float], float] = lambda angle: 1.0
    slip_torque: Callable[[float], float] = lambda speed: math.inf

    def fault(self, angle: float, time: float) -> float:
        values = self.values
        if "fault_time" not in values:
            return 0.0
        onset = min(1, max(0, (time - values["fault_time"]) / values["fault_ramp"]))
        away = math.remainder(angle - values["fault_angle"], math.tau) / values["fault_width"]
        return float(onset * math.cos(math.pi * away) ** 2) if abs(away) < 0.5 else 0.0

    def factor(self, angle: float, time: float) -> float:
        ripple = self.values.get("stiffness_ripple", 0) * math.cos(self.values.get("teeth", 0) * angle)
        softening = self.values.get("fault_softening", 0) * self.fault(angle, time)
        return float(self.stiffening(angle) * (1 + ripple) * (1 - softening))

    def lever(self, angle: float) -> float:
        error, teeth = self.values.get("error_amplitude", 0), self.values.get("teeth", 0)
        return slope(lambda angle: self.travel(angle) + error * math.sin(teeth * angle), angle)

    def contact(
        self,
        time: float,
        angle: float,
        wind_up: float,
        hysteresis: float,
        speed: float,
        second_speed: float | None = None,
        effort: float = math.nan,
        scale: float = 1,
    ) -> Contact:
        """Give member 2's speed or, with no gap, the effort on it. `scale` multiplies the ratio."""
        values, lever, factor = self.values, scale * self.lever(angle), self.factor(angle, time)
        half_gap = values.get("backlash", 0) / 2
        depth = wind_up - min(half_gap, max(-math.inf if self.one_sided else -half_gap, wind_up))
        force, energy, first_slope = spring_curve(values, depth)
        force, damping = factor * force, values.get("damping_time", 1e-3) * first_slope
        limit, loop_stiffness = values.get("hysteresis_torque", 0), values.get("hysteresis_stiffness", 1e5)
        held = min(limit, max(-limit, hysteresis))

        if second_speed is None:
            winding = (effort - force - held) / damping
            second_speed = lever * speed - winding
        elif half_gap or self.one_sided:
            winding = lever * speed - second_speed
            effort = force + min(abs(force), max(-abs(force), damping * winding))
        else:
            gripped = force + held + damping * (lever * speed - second_speed)
            effort = min(self.slip_torque(speed), max(-self.slip_torque(speed), gripped))
            winding = (effort - force - held) / damping

        loop_rate = 0.0 if abs(hysteresis) >= limit and held * winding >= 0 else loop_stiffness * winding
        load = lever * effort + slope(lambda angle: self.factor(angle, time), angle, 1e-5) * energy
        by_time = (self.factor(angle, time) - self.factor(angle, time - 1e-7)) / 1e-7 if "fault_time" in values else 0
        storing = force * winding + by_time * energy + held * loop_rate / loop_stiffness
        lost = effort * (lever * speed - second_speed) - storing
        stored = factor * energy + held**2 / (2 * loop_stiffness)
        return Contact(effort, load, winding, loop_rate, second_speed, stored, lost)


class CompliantGear(Machine):
    """A block's own FMU with member 1's speed given.

    The state is the time, both angles, the wind-up in mrad or mm, the hysteresis, a lagged ratio and two energies.
    """

    def __init__(self, mesh: CompliantMesh, first: Port, second: Port, ratio: float = 1):
        self.mesh, self.first, self.second, self.ratio = mesh, first, second, ratio

    def start(self, u: Inputs) -> list[float]:
        return [0, 0, 0, 0, 0, u.get("speed_ratio", 1), 0, 0]

    def balance(self, y: Vector, u: Inputs) -> tuple[Contact, float]:
        """The contact, and the friction at member 1."""
        values, speed = self.mesh.values, u[self.first.speed]
        angle, effort = values.get("initial_angle", 0) + y[1], -u.get(self.second.torque, 0)
        contact = self.mesh.contact(y[0], angle, y[3] / 1e3, y[4], speed, u.get(self.second.speed), effort, y[5])
        dry = dry_loss(values, self.ratio, contact.load, speed, speed)
        dry += self.mesh.fault(angle, y[0]) * abs(contact.load) * (1 / values.get("fault_efficiency", 1) - 1)
        return contact, np.sign(speed) * dry + values.get("viscous_friction", 0) * speed

    def rates(self, y: Vector, u: Inputs) -> list[float]:
        (contact, friction), speed = self.balance(y, u), u[self.first.speed]
        shifting = (u.get("speed_ratio", 1) - y[5]) / self.mesh.values.get("shift_time", 0.1)
        supplied = (contact.load + friction) * speed - contact.effort * contact.second_speed
        motion = [speed, contact.second_speed, 1e3 * contact.winding, contact.hysteresis_rate]
        return [1, *motion, shifting, supplied, contact.power_loss + friction * speed]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        (contact, friction), second = self.balance(y, u), self.second
        values = {self.first.torque: -contact.load - friction, second.angle: y[2], "wind_up": y[3] / 1e3}
        values |= {second.torque: contact.effort} if second.speed in u else {second.speed: contact.second_speed}
        values["power_loss"] = contact.power_loss + friction * u[self.first.speed]
        return values | energies(y[6], contact.stored, y[7])


class SheetGear(Machine):
    """SimpleGear's own FMU with the losses of a data sheet. The state is the energy lost."""

    def __init__(self, values: Values, ratio: float):
        self.values, self.ratio = values, ratio

    def start(self, u: Inputs) -> list[float]:
        return [0]

    def friction(self, load: float, speed: float) -> float:
        dry = dry_loss(self.values, self.ratio, load, speed, speed)
        return float(np.sign(speed) * dry + self.values.get("viscous_friction", 0) * speed)

    def load(self, torque: float, speed: float) -> float:
        """What is left of a torque into member 1 after the friction."""
        return float(brentq(lambda load: load + self.friction(load, speed) - torque, -1e6, 1e6, xtol=1e-13))

    def balance(self, u: Inputs) -> dict[str, float]:
        speed, load = u["base.speed"], -u["follower.torque"] / self.ratio
        friction = self.friction(load, speed)
        return {"base.torque": -load - friction, "follower.speed": speed / self.ratio, "power_loss": friction * speed}

    def rates(self, y: Vector, u: Inputs) -> list[float]:
        return [self.balance(u)["power_loss"]]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        return self.balance(u) | energies(y[0], 0, y[0])


class OrbitingWorm(SheetGear):
    def balance(self, u: Inputs) -> dict[str, float]:
        spin = self.ratio * (u["sun.speed"] - u["carrier.speed"])
        load = self.load(u["planet.torque"], spin)
        torques = {"sun.torque": self.ratio * load, "carrier.torque": -self.ratio * load}
        return torques | {"planet.speed": spin, "power_loss": (u["planet.torque"] - load) * spin}


class SlippingDifferential(SheetGear):
    def balance(self, u: Inputs) -> dict[str, float]:
        values, left, right, torque = self.values, u["left.speed"], u["right.speed"], u["drive.torque"]
        speed = self.ratio * (left + right) / 2
        cage = self.ratio * self.load(torque, speed)
        bias = values["bias_ratio" if cage >= 0 else "coast_bias_ratio"]
        sensed = abs(cage) * bias / (bias + 1) - abs(cage) / (bias + 1)  # The larger side's share less the smaller's
        held = sensed + values["preload"] + values["max_torque"] * min(1, max(0, u["engagement"]))
        to_slower = np.sign(left - right) * held + values["side_viscous_friction"] * (left - right)
        on_left, on_right = (cage - to_slower) / 2, (cage + to_slower) / 2
        lost = torque * speed - on_left * left - on_right * right
        outputs = {"drive.speed": speed, "left.torque": on_left, "right.torque": on_right}
        return outputs | {"locked": left == right, "power_loss": lost}
