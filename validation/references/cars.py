"""The electric car and the automatic one."""

import math
import tomllib
from collections.abc import Mapping, Sequence

import numpy as np

from .clutches import ClutchTrain, Friction, Rotor
from .couplings import Converter, G
from .drivetrain_file import ROOT, parameters
from .motors import Combustion, Inverter, unit
from .ports import energies
from .stepping import Inputs, Machine, Vector

ELECTRIC = "examples/electric_car/electric_car.toml"
AUTOMATIC = "examples/automatic_car/automatic_car.toml"


class ElectricCar(Machine):
    """One motion, which is forward or at rest.

    The state is the time, the velocity, the driver's integral, the motor's lag, and then seven energies.
    """

    def __init__(self) -> None:
        self.p, folder = parameters(ELECTRIC), (ROOT / ELECTRIC).parent
        shared = tomllib.loads((ROOT / ELECTRIC).read_text("utf-8"))["parameters"]
        self.radius, self.regeneration = shared["radius"]["value"], shared["regeneration"]["value"]
        self.lever = shared["ratio"]["value"] / self.radius
        self.cycle = (np.loadtxt(folder / "cycle.csv", delimiter=",", skiprows=1) / [1, 3.6]).T
        nodes = np.loadtxt(folder / "motor.csv", delimiter=",", skiprows=1) * [math.pi / 30, 1, 1]
        speeds, torques = np.unique(nodes[:, 0]), np.unique(nodes[:, 1])
        rows = [np.interp(torques, *nodes[nodes[:, 0] == speed, 1:].T) for speed in speeds]
        grid = {"speed_table": speeds, "torque_table": torques, "efficiency_map": rows, "max_speed": 1200}
        self.motor = Inverter(self.p["motor"] | grid)
        self.rotor_mass = self.p["rotor"]["inertia"] * self.lever**2
        self.mass = self.p["car"]["mass"] + self.p["wheels"]["inertia"] / self.radius**2
        self.moves = False

    def solve(self, y: Vector, u: Inputs) -> dict[str, float]:
        """As if it moved forward. Everything is referred to the road."""
        car, (time, velocity, integral, demand) = self.p["car"], y[:4]
        error = float(np.interp(time, *self.cycle)) - velocity
        asked = self.p["driver"]["gain"] * error + integral
        traction = max(asked, -self.regeneration * unit(velocity / 2))
        torque, slope = self.motor.torque(velocity * self.lever, demand), math.atan(u["car.grade"])
        forces = {"brakes": traction - asked, "air": car["air_drag"] * velocity**2}
        forces["rolling"] = car["rolling_force"] * math.cos(slope) + car["linear_drag"] * velocity
        forces["slope"] = car["mass"] * G * math.sin(slope)
        push, load = torque * self.lever, sum(forces.values())
        passed = self.p["gear"]["efficiency"] ** (1 if push * self.mass + load * self.rotor_mass > 0 else -1)
        acceleration = (passed * push - load) / (self.mass + passed * self.rotor_mass)
        forces["gear"] = (push - self.rotor_mass * acceleration) * (1 - passed)
        return forces | {"error": error, "traction": traction, "torque": torque, "acceleration": acceleration}

    def start(self, u: Inputs) -> Vector:
        return np.zeros(11)

    def guards(self, y: Vector, u: Inputs) -> Sequence[float]:
        return [y[1] if self.moves else -self.solve(y, u)["acceleration"]]

    def settle(self, y: Vector, u: Inputs) -> None:
        y[1] = max(y[1], 0)
        self.moves = y[1] > 0 or self.solve(y, u)["acceleration"] > 0

    def rates(self, y: Vector, u: Inputs) -> list[float]:
        found, driver, speed = self.solve(y, u), self.p["driver"], y[1] * self.lever
        lag = (found["traction"] / self.lever - y[3]) / self.p["motor"]["time_constant"]
        heat = self.motor.loss(speed, found["torque"])
        powers = [found[name] * y[1] for name in ("slope", "gear", "brakes", "rolling", "air")]
        motion = [1, found["acceleration"] * self.moves, driver["gain"] * found["error"] / driver["integral_time"], lag]
        return [*motion, found["torque"] * speed + heat, heat, *powers]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        battery, heat, slope, gear, brakes, rolling, air = y[4:]
        found = self.solve(y, u)
        values = {"speed": 3.6 * y[1], "traction": found["traction"], "motor.shaft.torque": found["torque"]}
        values |= {"battery": battery / 3600, "air": air / 3600, "motor.energy_lost": heat, "gear.energy_lost": gear}
        values |= {"brakes.energy_lost": brakes, "car.energy_lost": rolling + air}
        stored = (self.mass + self.rotor_mass) * y[1] ** 2 / 2
        return values | energies(battery - slope, stored, heat + gear + brakes + rolling + air)


class AutomaticCar(Machine):
    """A ClutchTrain, whose torques and engagements come from the twelve states after its own.

    Those are the time, the throttle's lag, the fuel, the engine's work, its loss, the converter's, and six pressures.
    """

    CLOSED = ("AD", "AC", "AB", "AE", "BE", "CE")

    def __init__(self) -> None:
        self.p, box = parameters(AUTOMATIC), parameters("examples/gearboxes/six_speed.toml")
        self.engine = Combustion(
            {"stall_speed": 40, "max_speed": 650, "time_constant": 0.1, "indicated_efficiency": 0.38} | self.p["engine"]
        )
        self.converter = Converter(**self.p["converter"])
        car, self.lever = self.p["car"], self.p["tyres"]["radius"] / self.p["axle"]["ratio"]
        drums = {"front_drum": "front_carrier", "small_drum": "small_sun", "large_drum": "large_sun"}
        rotors = [Rotor("crank", **self.p["flywheel"]), Rotor("turbine", **self.p["runner"])]
        rotors += [Rotor("output", inertia=car["mass"] * self.lever**2, drag=car["air_drag"] * self.lever**3)]
        rotors += [Rotor(shaft, **box[drum]) for drum, shaft in (drums | {"planets": "rear_carrier"}).items()]
        elements = [
            Friction("A", "front_carrier", "small_sun", 900),
            Friction("B", "front_carrier", "large_sun", 600),
            Friction("C", "ground", "large_sun", 420),
            Friction("D", "ground", "rear_carrier", 1620),
            Friction("E", "turbine", "rear_carrier", 600),
            Friction("lockup", "crank", "turbine", self.p["lockup"]["max_torque"]),
            Friction("road", "ground", "output", 1),  # the brakes and the rolling resistance
        ]
        gears = [
            {"turbine": 71, "front_carrier": -(71 + 37)},
            {"output": 85, "small_sun": -31, "rear_carrier": -(85 - 31)},
            {"output": 85, "large_sun": 38, "rear_carrier": -(85 + 38)},
        ]
        self.train, self.gear, self.ready = ClutchTrain(rotors, elements, gears), 1, 0.0
        self.lags = np.array([0.1] * 5 + [self.p["valve"]["time_constant"]])

    def wanted(self) -> Vector:
        return np.array([*(name in self.CLOSED[self.gear - 1] for name in "ABCDE"), self.gear >= 3], dtype=float)

    def given(self, y: Vector, u: Inputs) -> dict[str, float]:
        """The inputs of the train. An element that has only begun to close must already have a direction."""
        fired, drag = self.engine.torques(y[0], y[-11])
        pump, turbine = self.converter.absorbed(y[0], y[1])
        braking = u["brakes.engagement"] * self.p["brakes"]["max_torque"] / self.p["axle"]["ratio"]
        closed = [*np.maximum(y[-6:], 1e-12 * self.wanted()), braking + self.p["car"]["rolling_force"] * self.lever]
        values = {f"{element.name}.engagement": c for element, c in zip(self.train.elements, closed, strict=True)}
        return values | {"crank.torque": fired - drag - pump, "turbine.torque": -turbine}

    def margins(self, y: Vector, u: Inputs) -> tuple[float, float]:
        """How far the speed is from the next shift up, and down."""
        schedule, velocity = self.p["schedule"], y[2] * self.lever
        ups, downs = [*schedule["upshift_map"], [1e3, 1e3]], [[-1, -1], *schedule["downshift_map"]]
        up, down = (np.interp(u["pedal"], schedule["demand_table"], rows[self.gear - 1]) for rows in (ups, downs))
        return up - velocity, velocity - down

    def start(self, u: Inputs) -> list[float]:
        self.gear, self.ready = 1, 0
        speeds = self.train.start(u)
        return [*speeds, 0, self.engine.demand(speeds[0], u["pedal"]), 0, 0, 0, 0, *self.wanted()]

    def guards(self, y: Vector, u: Inputs) -> Sequence[float]:
        return [*self.train.guards(y[:-12], self.given(y, u)), max(self.ready - y[-12], min(self.margins(y, u)))]

    def settle(self, y: Vector, u: Inputs) -> None:
        up, down = self.margins(y, u)
        if y[-12] >= self.ready and min(up, down) < 0:
            self.gear, self.ready = self.gear + (1 if up < 0 else -1), y[-12] + self.p["schedule"]["dwell"]
        self.train.settle(y[:-12], self.given(y, u))

    def rates(self, y: Vector, u: Inputs) -> list[float]:
        fired, drag = self.engine.torques(y[0], y[-11])
        lag = (self.engine.demand(y[0], u["pedal"]) - y[-11]) / self.engine.values["time_constant"]
        churning = float(np.dot(self.converter.absorbed(y[0], y[1]), y[:2]))
        own = [1, lag, self.engine.fuel(y[0], fired, drag), fired * y[0], drag * y[0], churning]
        return [*self.train.rates(y[:-12], self.given(y, u)), *own, *(self.wanted() - y[-6:]) / self.lags]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        found, (fuel, work, drag, churned) = self.train.outputs(y[:-12], self.given(y, u)), y[-10:-6]
        kept = ("crank.speed", "turbine.speed", "lockup.follower.torque", "lockup.stuck", "lockup.energy_lost")
        values = {name: found[name] for name in kept}
        values |= {"speed": 3.6 * y[2] * self.lever, "schedule.output": self.gear, "fuel": 1000 * fuel}
        values |= {f"box.{name}.energy_lost": found[f"{name}.energy_lost"] for name in "ABCDE"}
        values |= {"converter.energy_lost": churned, "engine.energy_lost": drag}
        return values | energies(work, found["energy.stored"], found["energy.lost"] + drag + churned)
