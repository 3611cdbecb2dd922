"""The compliant tooth contact of WormGear and Leadscrew, between two bodies."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from .ports import Port, energies
from .stepping import Inputs, Machine, Vector


class Forces(NamedTuple):
    normal: float
    axial: float
    friction: float
    on_bodies: tuple[float, float]
    power_loss: float


@dataclass(frozen=True)
class Contact:
    """The defaults are WormGear's."""

    worm_radius: float
    wheel_radius: float  # 1 for a nut, whose "speed" is a velocity already
    lead_angle: float
    right_handed: bool
    contact_stiffness: float = 1000
    contact_damping: float = 1000
    coulomb_friction: float = 0.01
    static_friction: float = 0.02
    stick_distance: float = 0.001
    stick_damping: float = 1000
    pressure_angle: float = 5
    stribeck: bool = False
    stribeck_velocity: float = 0.001
    cap_friction: bool = False

    @property
    def wheel_lever(self) -> float:
        """A left hand negates both the wheel's speed and its torque, as a negative radius does."""
        return self.wheel_radius if self.right_handed else -self.wheel_radius

    def velocities(self, worm_speed: float, wheel_speed: float) -> tuple[float, float]:
        """Normal to the flank, and along it."""
        sine, cosine = math.sin(self.lead_angle), math.cos(self.lead_angle)
        worm, wheel = self.worm_radius * worm_speed, self.wheel_lever * wheel_speed
        flank = math.cos(math.radians(self.pressure_angle))
        return flank * (worm * sine - wheel * cosine), worm * cosine + wheel * sine

    def forces(self, speeds: tuple[float, float], spring: float, stick: float, sliding: int) -> Forces:
        """`spring` is k x, `stick` is s / s_b, and `sliding` the direction of sliding or 0."""
        closing, slip = self.velocities(*speeds)
        normal = spring + self.contact_damping * closing
        axial = normal * math.cos(math.radians(self.pressure_angle))
        if sliding:
            surplus = self.static_friction - self.coulomb_friction if self.stribeck else 0
            coefficient = self.coulomb_friction + surplus * math.exp(-3 * abs(slip) / self.stribeck_velocity)
            friction = coefficient * abs(normal) * sliding
        else:
            friction = self.static_friction * abs(normal) * stick + self.stick_damping * slip
            if self.cap_friction:
                friction = math.copysign(min(abs(friction), self.static_friction * abs(normal)), friction)
        sine, cosine = math.sin(self.lead_angle), math.cos(self.lead_angle)
        on_worm = -self.worm_radius * (axial * sine + friction * cosine)
        on_wheel = self.wheel_lever * (axial * cosine - friction * sine)
        power_loss = self.contact_damping * closing**2 + friction * slip
        return Forces(normal, axial, friction, (on_worm, on_wheel), power_loss)


def worm_contact(
    ratio: float = 2,
    worm_diameter: float = 0.005,
    wheel_diameter: float = 0.01,
    right_handed: bool = False,
    **rest: Any,
) -> Contact:
    lead_angle = math.atan(wheel_diameter / (ratio * worm_diameter))
    return Contact(worm_diameter / 2, wheel_diameter / 2, lead_angle, right_handed, **rest)


def screw_contact(lead: float, mean_diameter: float, right_handed: bool, **rest: Any) -> Contact:
    return Contact(mean_diameter / 2, 1, math.atan(lead / (math.pi * mean_diameter)), right_handed, **rest)


@dataclass(frozen=True)
class Body(Port):
    """What one side of the contact moves. The inputs give either its speed or the torque on it."""

    inertia: float = 0
    drag: float = 0


class ContactDrive(Machine):
    """The state is two speeds, two angles, k x, s / s_b, and the energies supplied, lost in contact and in drag."""

    def __init__(self, contact: Contact, worm: Body, wheel: Body, prefix: str = "", reverse_direction: bool = False):
        self.contact, self.bodies, self.prefix = contact, (worm, wheel), prefix
        self.reverse_direction = reverse_direction
        self.stiff = bool(worm.inertia or wheel.inertia)
        self.sliding = 0

    def start(self, u: Inputs) -> list[float]:
        speeds = [u.get(body.speed, 0.0) for body in self.bodies]
        if self.stiff and any(speeds):
            raise ValueError("a drive with inertia starts at rest")
        return speeds + [0.0] * 7

    def settle(self, y: Vector, u: Inputs) -> None:
        if not self.stiff:
            y[:2] = [u[body.speed] for body in self.bodies]
        y[5] = min(1, max(-1, y[5]))
        slip = self.contact.velocities(y[0], y[1])[1]
        self.sliding = int(y[5]) if abs(y[5]) == 1 and y[5] * slip > 0 else 0

    def guards(self, y: Vector, u: Inputs) -> list[float]:
        if self.sliding:
            return [self.sliding * self.contact.velocities(y[0], y[1])[1]]
        return [1 - y[5], 1 + y[5]]

    def balance(self, y: list[float], u: Inputs) -> tuple[Forces, list[float], list[float]]:
        """The contact's forces, and each body's acceleration and torque from outside."""
        forces = self.contact.forces((y[0], y[1]), y[4], y[5], self.sliding)
        accelerations, outside = [], []
        for body, speed, torque in zip(self.bodies, y, forces.on_bodies, strict=False):
            inside = torque - body.drag * speed * abs(speed)
            if body.speed in u:
                accelerations.append(u.get(f"{body.speed}.rate", 0.0))
                outside.append(body.inertia * accelerations[-1] - inside)
            else:
                outside.append(u.get(body.torque, 0.0))
                accelerations.append((inside + outside[-1]) / body.inertia)
        return forces, accelerations, outside

    def rates(self, y: Vector, u: Inputs) -> list[float]:
        state = y.tolist()
        worm, wheel = state[:2]
        forces, accelerations, outside = self.balance(state, u)
        closing, slip = self.contact.velocities(worm, wheel)
        return [
            *accelerations,
            worm,
            wheel,
            self.contact.contact_stiffness * closing,
            0.0 if self.sliding else slip / self.contact.stick_distance,
            outside[0] * worm + outside[1] * wheel,
            forces.power_loss,
            self.bodies[0].drag * abs(worm) ** 3 + self.bodies[1].drag * abs(wheel) ** 3,
        ]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        forces, _, outside = self.balance(y.tolist(), u)
        values: dict[str, float] = {}
        stored = y[4] ** 2 / (2 * self.contact.contact_stiffness)
        for side, body in enumerate(self.bodies):
            values |= {body.torque: -outside[side]} if body.speed in u else {body.speed: y[side]}
            values[body.angle] = y[2 + side]
            stored += body.inertia * y[side] ** 2 / 2
        of_block = {
            "normal_force": forces.normal,
            "axial_force": forces.axial,
            "friction_force": forces.friction,
            "stuck": not self.sliding,
            "power_loss": forces.power_loss,
            "energy_lost": y[7],
        }
        if not self.bodies[1].slides:
            of_block["output_torque"] = forces.on_bodies[self.reverse_direction]
        values |= {self.prefix + name: value for name, value in of_block.items()}
        return values | energies(y[6], stored, y[7] + y[8])
