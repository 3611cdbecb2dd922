"""The wind turbine, as two masses on the slow shaft."""

import math
from collections.abc import Mapping, Sequence

from .drivetrain_file import parameters
from .motors import bilinear
from .ports import energies
from .stepping import Inputs, Machine, Vector

MODEL = "examples/wind_turbine/wind_turbine.toml"
RATED_TORQUE = 4.18e6  # N.m, on the slow shaft


class Turbine(Machine):
    """The state is both speeds, the twist, the pitch, the lags of the generator and the brake, and four energies.

    It starts at a point of balance, and the generator stays inside its envelope.
    """

    def __init__(self) -> None:
        self.p = parameters(MODEL)
        self.ratio, self.shaft = self.p["gearbox"]["ratio"], self.p["main_shaft"]
        self.inertias = self.p["blades"]["inertia"], self.p["armature"]["inertia"] * self.ratio**2

    def start(self, u: Inputs) -> list[float]:
        self.sense, self.is_braking, speed = 1.0, False, self.p["blades"]["initial_speed"]
        twist = RATED_TORQUE / self.shaft["stiffness"]
        y = [speed, speed, twist, self.p["pitch"]["initial_output"], RATED_TORQUE, 12e6, 0, 0, 0, 0]
        self.stored_at_start = self.stored(y)
        return y

    def stored(self, y: Sequence[float] | Vector) -> float:
        kinetic = self.inertias[0] * y[0] ** 2 + self.inertias[1] * y[1] ** 2
        return float(kinetic + self.shaft["stiffness"] * y[2] ** 2) / 2

    def torques(self, y: Vector) -> tuple[float, float]:
        """In the shaft, and the brake's limit."""
        brake = self.p["brake"]
        force = max(0, brake["spring_force"] + brake["piston_area"] * y[5])
        limit = brake["friction_map"][0] * force * (brake["outer_radius"] + brake["inner_radius"]) * self.ratio
        return self.shaft["stiffness"] * y[2] + self.shaft["damping"] * (y[0] - y[1]), limit

    def guards(self, y: Vector, u: Inputs) -> Sequence[float]:
        shaft, limit = self.torques(y)
        keeps_on = self.sense * y[1] if self.sense else 1 - abs(shaft - y[4]) / limit
        return [keeps_on, (y[1] - 70 / self.ratio) * (-1 if self.is_braking else 1)]

    def settle(self, y: Vector, u: Inputs) -> None:
        self.is_braking = y[1] < 70 / self.ratio
        if self.sense * y[1] <= 0:
            y[1] = 0
            shaft, limit = self.torques(y)
            self.sense = math.copysign(1, shaft - y[4]) if abs(shaft - y[4]) > limit else 0

    def rates(self, y: Vector, u: Inputs) -> list[float]:
        air, (shaft, limit) = self.p["aerodynamics"], self.torques(y)
        wind = bilinear(y[0], y[3], air["x_table"], air["y_table"], air["values"])
        brake = self.sense * limit if self.sense else shaft - y[4]
        heat = self.p["generator"]["copper_loss"] * (y[4] / self.ratio) ** 2
        motion = [(wind - shaft) / self.inertias[0], (shaft - y[4] - brake) / self.inertias[1], y[0] - y[1]]
        pitching = math.radians(8) * (1 - u["grid"]) * (y[3] < self.p["pitch"]["upper"])
        pressure = (0 if self.is_braking else 12e6) - y[5]
        lags = [(u["grid"] * RATED_TORQUE - y[4]) / 0.01, pressure / self.p["hydraulics"]["time_constant"]]
        losses = [heat, self.shaft["damping"] * (y[0] - y[1]) ** 2, brake * y[1]]
        return [*motion, pitching, *lags, wind * y[0] - y[4] * y[1] + heat, *losses]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        values = {"rotor.speed": y[0], "fast.speed": y[1] * self.ratio, "shaft_torque": self.torques(y)[0] / 1e6}
        values |= {"pitch.output": y[3], "brake.stuck": not self.sense}
        values |= {"generator.energy_lost": y[7], "main_shaft.energy_lost": y[8], "brake.energy_lost": y[9]}
        return values | energies(y[6], self.stored(y) - self.stored_at_start, y[7:].sum())
