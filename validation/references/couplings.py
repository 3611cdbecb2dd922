"""The converter, the clutches, tabled couplings and notches, the pendulum and the flexible shaft."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.interpolate import make_interp_spline

from .elements import spring_damper
from .ports import Port, energies
from .prescribed import Prescribed, Response
from .stepping import Inputs, Machine, Vector

G = 9.80665
SHAFTS = Port("base"), Port("follower")


@dataclass
class Converter(Prescribed):
    speed_ratio_table: Sequence[float]
    k_factor_table: Sequence[float]
    torque_ratio_table: Sequence[float]
    coast_k_factor_table: Sequence[float] = ()
    ports = Port("impeller"), Port("turbine")

    def capacity(self, ratio: float, k_factors: Sequence[float]) -> float:
        return float(np.interp(ratio, [*self.speed_ratio_table, 1], [*(k**-2 for k in k_factors), 0]))

    def absorbed(self, pump: float, turbine: float) -> tuple[float, float]:
        """The torques into it at both."""
        drive, coast = self.k_factor_table, self.coast_k_factor_table or self.k_factor_table
        if pump * turbine <= 0:
            forward, back = self.capacity(0, drive) * pump * abs(pump), self.capacity(0, coast) * turbine * abs(turbine)
            return forward - back, back - self.torque_ratio_table[0] * forward
        if abs(turbine) > abs(pump):
            back = self.capacity(pump / turbine, coast) * turbine * abs(turbine)
            return -back, back
        ratio = turbine / pump
        forward = self.capacity(ratio, drive) * pump * abs(pump)
        gain = float(np.interp(ratio, [*self.speed_ratio_table, 1], [*self.torque_ratio_table, 1]))
        return forward, -min(gain, 1 / ratio) * forward

    def respond(self, x: Sequence[float], speeds: Sequence[float], u: Inputs) -> Response:
        at_pump, at_turbine = self.absorbed(*speeds)
        return Response([-at_pump, -at_turbine], at_pump * speeds[0] + at_turbine * speeds[1])


@dataclass
class Lining(Prescribed):
    """A FrictionClutch that always slips."""

    values: Mapping[str, Any]
    ports = SHAFTS

    def respond(self, x: Sequence[float], speeds: Sequence[float], u: Inputs) -> Response:
        p, lead = self.values, speeds[0] - speeds[1]
        force = max(0, p["spring_force"] + p["piston_area"] * u["pressure"])
        by_slip = [np.interp(p["initial_temperature"], p["temperature_table"], row) for row in p["friction_map"]]
        mu, outer = float(np.interp(abs(lead), p["slip_table"], by_slip)), p["outer_radius"]
        if p["geometry"] == "band":
            torque = force * outer * math.expm1(math.copysign(mu * math.radians(p["wrap_angle"]), lead))
        else:
            inner = p["inner_radius"]
            radius = (outer + inner) / 2 if p["worn"] else 2 * (outer**3 - inner**3) / (3 * (outer**2 - inner**2))
            wedge = math.sin(math.radians(p.get("half_angle", 90)))
            torque = math.copysign(mu * force * radius * p["faces"] / wedge, lead)
        return Response([-torque, torque], torque * lead)


@dataclass
class Dog(Prescribed):
    """Its own state is the relative angle, which is wrapped as the teeth engage."""

    synchronizer_torque: float
    teeth: int
    backlash: float
    stiffness: float
    damping: float
    max_slip: float
    release_torque: float
    engaged = False
    ports = SHAFTS

    def initial(self, u: Inputs) -> Sequence[float]:
        return [0]

    def respond(self, x: Sequence[float], speeds: Sequence[float], u: Inputs) -> Response:
        slip = speeds[1] - speeds[0]
        if not self.engaged:
            cone = self.synchronizer_torque * u["engagement"] * float(np.sign(slip))
            return Response([cone, -cone], cone * slip, [slip], shown={"engaged": 0})
        spring, damper, stored, _ = spring_damper(self.stiffness, self.damping, self.backlash)(x[0], slip, u)
        return Response([spring + damper, -spring - damper], damper * slip, [slip], stored, shown={"engaged": 1})

    def misfit(self, angle: float) -> float:
        return 0 if self.synchronizer_torque else math.remainder(angle, 2 * math.pi / self.teeth)

    def guards(self, y: Vector, u: Inputs) -> Sequence[float]:
        """Each is signed by the side that it comes from, so that no step can pass over a gap."""
        base, follower = self.speeds(u)
        if self.engaged and u["engagement"] <= 0.5:
            return [self.side * self.respond([y[2]], [base, follower], u).delivered[0] - self.release_torque]
        if not self.engaged and u["engagement"] > 0.5 and abs(follower - base) <= self.max_slip:
            return [np.sign(follower - base) * (self.next_gap - y[2]) - self.backlash / 2]
        return []

    def settle(self, y: Vector, u: Inputs) -> None:
        base, follower = self.speeds(u)
        is_on, pitch = u["engagement"] > 0.5, 2 * math.pi / self.teeth
        response = self.respond([y[2]], [base, follower], u)
        self.side = np.sign(response.delivered[0])
        self.next_gap = pitch * (math.ceil if follower > base else math.floor)(y[2] / pitch)
        if self.engaged and not is_on and abs(response.delivered[0]) <= self.release_torque:
            self.engaged = False
            y[1] += response.stored
        elif not self.engaged and is_on and abs(follower - base) <= self.max_slip:
            self.engaged = abs(self.misfit(y[2])) <= self.backlash / 2
            y[2] = self.misfit(y[2]) if self.engaged else y[2]


Spring = Callable[[float], tuple[float, float]]  # from the twist to the torque and the energy


def tabled_spring(positions: Sequence[float], torques: Sequence[float], period: float = 0) -> Spring:
    """A periodic table must end a period after it began."""
    line = make_interp_spline(positions, torques, k=1)
    area = line.antiderivative()

    def spring(twist: float) -> tuple[float, float]:
        turns, place = divmod(twist - positions[0], period) if period else (0, twist - positions[0])
        return float(line(positions[0] + place)), float(turns * area(positions[-1]) + area(positions[0] + place))

    return spring


def notches(peak: float, width: float, centres: Sequence[float]) -> Spring:
    def spring(twist: float) -> tuple[float, float]:
        distance = min((twist - centre for centre in centres), key=abs) / width
        if abs(distance) >= 0.5:
            return 0, 0
        return peak * math.sin(2 * math.pi * distance), -peak * width / math.pi * math.cos(math.pi * distance) ** 2

    return spring


@dataclass
class Tabled(Prescribed):
    """Its own states are the twist and the hysteresis torque."""

    ports: Sequence[Port]
    spring: Spring
    loop: float
    values: Mapping[str, Any]

    def initial(self, u: Inputs) -> Sequence[float]:
        return [0, 0]

    def respond(self, x: Sequence[float], speeds: Sequence[float], u: Inputs) -> Response:
        p, (twist, held), slip = self.values, x, speeds[1] - speeds[0]
        friction = np.interp(twist, p["position_table"], p["friction_table"], period=p.get("period"))
        dry = u["scale"] * float(np.sign(slip) * (friction + np.interp(abs(slip), p["speed_table"], p["drag_table"])))
        rise = 0 if held * np.sign(slip) >= self.loop else p["hysteresis_stiffness"] * slip
        spring, energy = self.spring(twist)
        torque = spring + held + p["damping"] * slip + dry
        loss = (torque - spring) * slip - held * rise / p["hysteresis_stiffness"]
        stored = energy + held**2 / (2 * p["hysteresis_stiffness"])
        shown = {"stretch" if self.ports[0].slides else "twist": twist}
        return Response([torque, -torque], loss, [slip, rise], stored, shown=shown)


@dataclass
class Swing(Machine):
    mass: float
    arm: float
    initial_angle: float
    initial_speed: float

    def energy(self, angle: float, speed: float) -> float:
        return self.mass * self.arm * (self.arm * speed**2 / 2 - G * math.cos(angle))

    def start(self, u: Inputs) -> list[float]:
        return [self.initial_angle, self.initial_speed, 0]

    def rates(self, y: Vector, u: Inputs) -> list[float]:
        torque = u["shaft.torque"]
        return [y[1], torque / (self.mass * self.arm**2) - G / self.arm * math.sin(y[0]), torque * y[1]]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        stored = self.energy(y[0], y[1]) - self.energy(self.initial_angle, self.initial_speed)
        return {"shaft.angle": y[0] - self.initial_angle, "shaft.speed": y[1]} | energies(y[2], stored, 0)


class Chain(Machine):
    """A FlexibleShaft whose base is held. The state is two energies, then the angles and the speeds of the nodes."""

    def __init__(
        self, length: float, outer_diameter: float, inner_diameter: float, damping_ratio: float, segments: int
    ):
        polar, modulus, density = math.pi * (outer_diameter**4 - inner_diameter**4) / 32, 80e9, 7850
        self.stiffness = segments * modulus * polar / length
        self.damping = 2 * damping_ratio * self.stiffness / (math.pi / length * math.sqrt(modulus / density))
        self.inertias = density * polar * length / segments * np.append(np.ones(segments - 1), 0.5)

    def start(self, u: Inputs) -> Vector:
        return np.zeros(2 + 2 * len(self.inertias))

    def rates(self, y: Vector, u: Inputs) -> Vector:
        angles, speeds = y[2:].reshape(2, -1)
        slips = np.diff(speeds, prepend=0)
        torques = self.stiffness * np.diff(angles, prepend=0) + self.damping * slips
        accelerations = np.diff(torques, append=u["follower.torque"]) / self.inertias
        return np.concatenate(
            [[u["follower.torque"] * speeds[-1], self.damping * slips @ slips], speeds, accelerations]
        )

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        angles, speeds = y[2:].reshape(2, -1)
        stored = (self.stiffness * np.sum(np.diff(angles, prepend=0) ** 2) + self.inertias @ speeds**2) / 2
        values = {"base.torque": self.stiffness * angles[0] + self.damping * speeds[0], "follower.speed": speeds[-1]}
        return values | {"twist": angles[-1]} | energies(y[0], stored, y[1])
