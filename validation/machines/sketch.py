"""Sizes a machine's parts as an engineer would: from its power, each shaft's speed, and the length of the run."""

import math
import random
from typing import Any

from validation.machines.drivetrain import Drivetrain
from validation.machines.laws import LAWS

Range = tuple[float, float]
USERS_BLOCKS = "machine_blocks.py"


def with_law(contact: dict[str, Any], keys: dict[str, Any]) -> dict[str, Any]:
    """A thread's keys. A law of friction takes the place of the constant one."""
    if "friction_model" not in keys:
        return keys | contact
    kept = {key: value for key, value in contact.items() if not key.startswith(("coulomb", "stribeck"))}
    return keys | kept | {"static_friction": 0.15 * contact["static_friction"] / contact["coulomb_friction"]}


class Sketch(Drivetrain):
    """A range is drawn by its logarithm. Torques are shares of the nominal one, and times shares of the duration.

    Only numbers may depend on a draw, so that all the machines of a family are one FMU.
    """

    def __init__(self, dice: random.Random, power: Range, duration: Range) -> None:
        self.dice = dice
        super().__init__(self.draw(power), self.draw(duration))
        self.sample_time = 0.0  # half of the importers keep their steps in time with it
        self.phases: list[tuple[float, dict[str, float]]] = []
        self.ambient = dice.uniform(265, 315)

    def draw(self, limits: Range | float) -> float:
        return limits[0] * (limits[1] / limits[0]) ** self.dice.random() if isinstance(limits, tuple) else limits

    def or_zero(self, limits: Range | float, chance: float = 0.3) -> float:
        return self.draw(limits) * (self.dice.random() >= chance)

    def add(self, name: str, kind: str, **keys: Any) -> None:
        self.include(name, kind, LAWS[kind.rpartition(":")[2]], keys)

    def control(self, name: str, kind: str, size: float, **keys: Any) -> None:
        """A signal block, with the nominal size of its output."""
        self.sizes[name] = abs(size)
        self.add(name, kind, **keys)

    def time_of(self, share: Range | float) -> float:
        return self.draw(share) * self.duration

    def shaft(self, name: str, speed: Range | float, start: float = 0) -> None:
        nominal = self.draw(speed)
        self.node(name, nominal, start * nominal)

    def follow(self, name: str, base: str, ratio: float = 1, slide: bool = False) -> None:
        """A node whose nominal and initial speeds follow from another's, unless it exists."""
        if name != "ground" and name not in self.nodes:
            node = self.nodes[base]
            self.node(name, node.speed / ratio, node.start / ratio, slide or node.slide)

    def running_up(self, node: str, time: float) -> float:
        """The inertia that the nominal torque brings to the nominal speed in this time."""
        return self.power * time * self.duration / self.nodes[node].speed ** 2

    def body(self, name: str, node: str, run_up: Range | float) -> float:
        time, start = self.draw(run_up), self.nodes[node].start
        if self.nodes[node].slide:
            self.add(name, "Mass", slide=node, mass=self.running_up(node, time), initial_velocity=start)
        else:
            self.add(name, "Inertia", shaft=node, inertia=self.running_up(node, time), initial_speed=start)
        return time

    def elastic(
        self, node: str, run_up: float, cycles: Range | float, damping_ratio: Range | float
    ) -> dict[str, float]:
        """A spring on which the inertia of that run-up time rings so many times in the run."""
        inertia, frequency = self.running_up(node, run_up), 2 * math.pi * self.draw(cycles) / self.duration
        return {"stiffness": inertia * frequency**2, "damping": 2 * self.draw(damping_ratio) * inertia * frequency}

    def spring(
        self, name: str, base: str, follower: str, law: dict[str, float], gap: float = 0, load: float = 0
    ) -> None:
        """The gap is in wind-ups under the nominal torque. It starts wound up by the load that it passes on."""
        self.follow(follower, base)
        wind_up = self.torque(follower) / law["stiffness"]
        slide = self.nodes[follower].slide
        keys = {"backlash": gap * abs(wind_up), "initial_stretch" if slide else "initial_twist": -load * wind_up}
        self.add(name, "SlideSpringDamper" if slide else "SpringDamper", base=base, follower=follower, **law, **keys)

    def stop(self, name: str, node: str, law: dict[str, float], behind: float, ahead: float) -> None:
        """Stops that the nominal speed would reach in these times."""
        travel, slide = self.nodes[node].speed * self.duration, self.nodes[node].slide
        lower, upper = sorted((-behind * travel, ahead * travel))
        port = {"slide" if slide else "shaft": node}
        self.add(name, "SlideStop" if slide else "EndStop", **port, lower=lower, upper=upper, **law)

    def breakaway(self) -> float:
        return 1 + self.or_zero((0.05, 0.6))

    def friction(self, name: str, node: str, dry: Range | float, viscous: Range | float = 0, **keys: Any) -> None:
        torque = self.torque(node)
        keys = {"static_ratio": self.breakaway(), **keys}
        keys["viscous_friction"] = self.draw(viscous) * torque / self.nodes[node].speed
        if self.nodes[node].slide:
            self.add(name, "SlideFriction", slide=node, friction_force=abs(torque) * self.draw(dry), **keys)
        else:
            self.add(name, "BearingFriction", shaft=node, friction_torque=abs(torque) * self.draw(dry), **keys)

    def drag(self, name: str, node: str, share: Range | float) -> None:
        self.add(name, "Drag", shaft=node, coefficient=self.draw(share) * self.power / abs(self.nodes[node].speed) ** 3)

    def clutch(self, name: str, base: str, follower: str, capacity: Range | float, **keys: Any) -> None:
        self.follow(follower, base)
        keys |= {"max_torque": self.draw(capacity) * abs(self.torque(base)), "static_ratio": self.breakaway()}
        self.add(name, "Clutch", base=base, follower=follower, **keys)

    def heat_capacity(self, warming: Range | float = (3, 300)) -> dict[str, Any]:
        """A thermal mass that the nominal power would warm by so many kelvin in the run."""
        return {"thermal_mass": self.power * self.duration / self.draw(warming), "initial_temperature": self.ambient}

    def cooling(self, name: str, node: str, rise: Range) -> None:
        """The rise is that under the nominal power."""
        self.add(
            name, "Cooling", thermal=node, conductance=self.power / self.draw(rise), ambient_temperature=self.ambient
        )

    def losses(self, lossy: bool, *meshes: str, loss: Range = (0.005, 0.06)) -> dict[str, Any]:
        efficiencies = {f"{mesh}efficiency": 1 - self.draw(loss) for mesh in meshes if lossy}
        return {"friction_model": "constant" if lossy else "none", **efficiencies, **self.heat_capacity()}

    def gear(self, name: str, base: str, follower: str, ratio: Range | float, lossy: bool = True, **keys: Any) -> None:
        keys = self.losses(lossy, "") | keys | {"ratio": self.draw(ratio)}
        self.follow(follower, base, keys["ratio"])
        keys["viscous_friction"] = lossy * self.or_zero((1e-3, 0.03), 0.5) * self.power / self.nodes[base].speed ** 2
        self.add(name, "SimpleGear", base=base, follower=follower, **keys)

    def stage(self, name: str, sun: str, carrier: str, ratio: Range | float, lossy: bool = True) -> None:
        """A planetary set with its ring on the housing. Either shaft may be the new one."""
        reduction = self.draw(ratio)
        self.follow(carrier, sun, reduction)
        self.follow(sun, carrier, 1 / reduction)
        losses = self.losses(lossy, "sun_", "ring_", loss=(0.003, 0.03))
        self.add(name, "Planetary", sun=sun, ring="ground", carrier=carrier, ratio=reduction - 1, **losses)

    def rack(self, name: str, pinion: str, rack: str, radius: Range, lossy: bool = True) -> None:
        size = self.draw(radius)
        self.follow(rack, pinion, 1 / size, slide=True)
        self.add(name, "RackPinion", pinion=pinion, rack=rack, radius=size, **self.losses(lossy, ""))

    def motor(self, name: str, node: str, droop: Range, lag: Range = (1e-4, 3e-3), **keys: Any) -> float:
        """Returns the voltage for the nominal speed with no load. The nominal torque takes `droop` off that speed."""
        voltage = self.dice.choice([12, 24, 48, 400])
        resistance = self.draw(droop) * voltage**2 / self.power
        keys |= {"resistance": resistance, "inductance": resistance * self.or_zero(lag) * min(self.duration, 3)}
        self.add(name, "DCMotor", shaft=node, torque_constant=voltage / self.nodes[node].speed, **keys)
        return voltage

    def contact(self, screw: str, lead: float, radius: float, run_ups: Range, cycles: Range) -> dict[str, Any]:
        """A thread by the manual's recipe. `run_ups` are those of the two sides, and `cycles` those of the flanks."""
        pressure_angle = self.dice.choice([0, 14.5, 20, 25])
        rim = abs(self.nodes[screw].speed) * radius
        closing = rim * math.sin(lead) * math.cos(math.radians(pressure_angle))
        first, second = (self.power * self.duration * time for time in run_ups)
        normal_mass = 1 / (1 / first + 1 / second) / closing**2
        thread_mass = 1 / (math.cos(lead) ** 2 / first + (math.sin(lead) * math.tan(lead)) ** 2 / second) / rim**2
        stiffness = normal_mass * (2 * math.pi * self.draw(cycles) / self.duration) ** 2
        sliding = self.draw((0.03, 0.14))
        static, distance = sliding * self.breakaway(), self.draw((2e-6, 1e-4))
        return {
            "pressure_angle": pressure_angle,
            "contact_stiffness": stiffness,
            "contact_damping": self.draw((0.3, 1.5)) * math.sqrt(stiffness * normal_mass),
            "coulomb_friction": sliding,
            "static_friction": static,
            "stick_distance": distance,
            "stick_damping": self.draw((1, 3)) * math.sqrt(static * self.power / closing / distance * thread_mass),
            "stribeck": self.dice.random() < 0.4,
            "stribeck_velocity": self.draw((0.01, 0.3)) * rim,
            "right_handed": self.dice.random() < 0.5,
        }

    def worm(self, name: str, worm: str, wheel: str, run_ups: Range, cycles: Range, **keys: Any) -> None:
        ratio, lead = self.draw((10, 80)), math.radians(self.draw((3, 14)))
        radius = 0.012 * abs(self.torque(worm)) ** (1 / 3)
        keys = with_law(self.contact(worm, lead, radius, run_ups, cycles), keys)
        keys |= {"ratio": ratio, "worm_diameter": 2 * radius, "wheel_diameter": 2 * radius * ratio * math.tan(lead)}
        self.follow(wheel, worm, ratio if keys["right_handed"] else -ratio)
        self.add(name, "WormGear", worm=worm, wheel=wheel, **keys)

    def screw(self, name: str, screw: str, nut: str, run_ups: Range, cycles: Range, **keys: Any) -> None:
        lead, radius = math.radians(self.draw((2.5, 12))), 0.006 * abs(self.torque(screw)) ** (1 / 3)
        keys, travel = with_law(self.contact(screw, lead, radius, run_ups, cycles), keys), radius * math.tan(lead)
        self.follow(nut, screw, (1 if keys["right_handed"] else -1) / travel, slide=True)
        self.add(name, "Leadscrew", screw=screw, nut=nut, lead=2 * math.pi * travel, mean_diameter=2 * radius, **keys)

    def users(self, name: str, kind: str, node: str, peak: Range | float, **keys: Any) -> None:
        self.add(name, f"{USERS_BLOCKS}:{kind}", shaft=node, peak=self.draw(peak) * self.torque(node), **keys)

    def phase(self, length: Range | float, **values: float) -> None:
        """Inputs are named by their node or block, or as the file declares them, and keep their last value.

        A torque or speed is a share of the nominal one. A speed is reached at the phase's end, and the rest hold.
        """
        held = dict(self.phases[-1][1]) if self.phases else dict.fromkeys(self.inputs, 0.0)
        for owner, value in values.items():
            (name,) = (name for name in self.inputs if name.partition(".")[0] == owner)
            if owner in self.nodes:
                value *= self.nodes[owner].speed if self.inputs[name] else self.torque(owner)
            held[name] = value
        self.phases.append((self.draw(length) * self.duration, held))

    def hand_over(self, length: Range | float, closing: str, opening: str = "") -> None:
        """A clutch closes in four steps, as another opens."""
        part = self.draw(length) / 4
        for share in (0.25, 0.5, 0.75, 1):
            self.phase(part, **{closing: share}, **({opening: 1 - share} if opening else {}))
