"""The friction of a mesh, from its efficiencies, its no-load torque and its faults."""

import math
from dataclasses import dataclass

import numpy as np

from validation.machines.drivetrain import Drivetrain, Keys
from validation.machines.expressions import ZERO, Expression, Value, bilinear, clip, cos, interpolate, row, sin, where


@dataclass
class Mesh:
    """What its losses depend on. `keys` are its own, without their prefix, and `ratio` is u1 / u2."""

    train: Drivetrain
    keys: Keys
    speed: Expression
    temperature: Expression
    ratio: float
    angle: Value = 0  # of member 1, if a law needs it

    def fault(self) -> tuple[Value, Value, Value]:
        """How much of the fault acts, and the slopes of that over member 1's angle and over time."""
        if "fault_time" not in self.keys:
            return 0, 0, 0
        ramp, width = self.keys["fault_ramp"], self.keys["fault_width"]
        progress = (self.train.time - self.keys["fault_time"]) / ramp
        share, rising = clip(progress, 0, 1), (progress > 0) * (progress < 1) / ramp
        if not width:
            return share, 0, rising
        turns = 1 if self.keys.get("fault_member", 1) == 1 else 1 / self.ratio
        away = (ZERO + turns * self.angle - self.keys["fault_angle"] + math.pi) % (2 * math.pi) - math.pi
        phase = 2 * math.pi / width * clip(away, -width / 2, width / 2)
        window = (1 + cos(phase)) / 2
        return (
            share * window,
            where(abs(away) < width / 2, -share * sin(phase) * math.pi / width * turns, 0),
            rising * window,
        )

    def factor(self) -> Value:
        if "loss_factor_table" not in self.keys:
            return 1
        return interpolate(self.temperature, self.keys["temperature_table"], self.keys["loss_factor_table"])

    def viscous(self) -> Expression:
        return self.speed * float(self.keys.get("viscous_friction", 0)) * self.factor()

    def efficiency(self) -> Value:
        keys, model = self.keys, self.keys["friction_model"]
        if model == "temperature":
            return interpolate(self.temperature, keys["temperature_table"], keys["efficiency_table"])
        if model == "rated":
            idling = keys.get("no_load_torque", 0) + keys.get("viscous_friction", 0) * keys.get("rated_speed", 0)
            return float(1 / (1 / keys["efficiency"] - idling * abs(self.ratio) / keys["rated_torque"]))
        found: Value = 1 if model == "none" else keys["efficiency_input" if model == "input" else "efficiency"]
        return found

    def reverse(self, eta: Value, prefix: str) -> Value:
        model = self.keys.get("reverse_model", "same")
        if model == "given":
            return float(self.keys[f"{prefix}reverse_efficiency"])
        if model == "lead_angle":
            lead = math.tan(math.radians(self.keys["lead_angle"]))
            friction = lead * (1 - eta) / (eta + lead**2)  # tan(rho)
            return (lead - friction) / (1 + lead * friction) / lead
        return eta if model == "same" else 2 - 1 / eta

    def map_row(self, load: Expression) -> Expression:
        return row(abs(load) * abs(self.ratio), [torque for torque in self.keys["torque_table"] if torque])

    def mapped(self, place: Value) -> tuple[Value, Value]:
        keys, speeds = self.keys, self.keys["speed_table"]
        loads, etas = np.array(keys["torque_table"]) / abs(self.ratio), np.array(keys["efficiency_map"])
        nodes = np.column_stack([np.full(len(speeds), keys.get("no_load_torque", 0)), loads * (1 / etas - 1)])
        loads = np.append(0, loads)
        slopes = np.column_stack([np.diff(nodes) / np.diff(loads), 1 / etas[:, -1] - 1])
        places = list(range(len(loads)))
        offset, slope = (bilinear(abs(self.speed), place, speeds, places, t) for t in (nodes - slopes * loads, slopes))
        return offset, slope

    def limit(self, at_rest: bool, driving: bool, map_row: Value = 0) -> tuple[Value, Value]:
        """Dry friction with no load, and what each unit of load adds."""
        keys, idling = self.keys, float(self.keys.get("no_load_torque", 0))
        offset: Value
        eta: Value
        if at_rest and keys.get("breakaway"):
            eta, offset = keys["static_efficiency"], keys.get("starting_torque", idling)
            slope = 1 / eta - 1 if driving else 1 - self.reverse(eta, "static_")
        elif keys["friction_model"] == "map":
            offset, slope = self.mapped(map_row)
        else:
            eta, offset = self.efficiency(), idling
            slope = 1 / eta - 1 if driving else 1 - self.reverse(eta, "")
        return self.factor() * offset, self.factor() * slope + self.fault()[0] * (
            1 / keys.get("fault_efficiency", 1) - 1
        )
