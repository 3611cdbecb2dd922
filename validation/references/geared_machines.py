"""A hoist, a valve, a robot's joint and a winch: a motor, a compliant mesh that sticks, and a load.

The state of each begins with the time, the motor's angle and speed, and the same of the gear's output.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from .drivetrain_file import quantities
from .elements import stop
from .meshes import dry_loss, spring_curve
from .motors import Kloss
from .signals import DelayedSwitch
from .stepping import Inputs, Machine, Vector

GRAVITY = 9.80665
MOTOR, OUTPUT = 2, 4  # where their speeds are


class Sticking(Machine):
    """Shafts that stick. `ways` has, by the place of its speed, the way that each turns, or 0."""

    ways: dict[int, int]

    def surplus(self, place: int, y: Vector, way: int, at_rest: bool) -> float:
        """The torque that is left to accelerate it, if its friction is that of turning `way`."""
        raise NotImplementedError

    def net_torque(self, place: int, y: Vector) -> float:
        return self.surplus(place, y, self.ways[place], False) if self.ways[place] else 0.0

    def settle(self, y: Vector, u: Inputs) -> None:
        for place, way in self.ways.items():
            if y[place] * way <= 0:
                y[place] = 0
                self.ways[place] = next((way for way in (1, -1) if way * self.surplus(place, y, way, True) > 0), 0)

    def guards(self, y: Vector, u: Inputs) -> list[float]:
        return [
            way * y[place] if way else -side * self.surplus(place, y, side, True)
            for place, way in self.ways.items()
            for side in (1, -1)
        ]


class WormDrive(Sticking):
    """An induction motor on two contactors, and a worm unit with backlash."""

    stiff = True

    def __init__(self, path: str) -> None:
        self.blocks = quantities(path)
        self.gear = self.blocks["gear"] | {"lead_angle": math.degrees(self.blocks["gear"]["lead_angle"])}
        nameplate = ("pole_pairs", "rated_frequency", "rated_speed", "rated_torque", "breakdown_ratio")
        self.motor = Kloss(*(self.blocks["drive"][key] for key in nameplate))
        gap, stiffness = self.gear["backlash"], self.gear["stiffness"]
        self.teeth = stop(-gap / 2, gap / 2, stiffness, self.gear.get("damping_time", 1e-3) * stiffness)
        self.relays: list[DelayedSwitch] = []  # forward, backward, and any others

    def switch_off(self, *names: str) -> None:
        self.relays = [DelayedSwitch(0.5, 0.5, *(self.blocks[n][f"{on}_delay"] for on in ("on", "off"))) for n in names]

    def motor_torque(self, y: Vector) -> float:
        forward, backward = (relay.output for relay in self.relays[:2])
        supply = {"frequency": -50 if backward else 50, "flux": forward + backward}
        return self.motor.respond((), [y[MOTOR]], supply)[0][0]

    def wheel_torque(self, y: Vector, wound: float = 0) -> float:
        ratio = self.gear["ratio"]
        reaction = self.teeth(wound + y[1] / ratio - y[3], y[MOTOR] / ratio - y[OUTPUT], {})
        return reaction.elastic + reaction.dissipative

    def guards(self, y: Vector, u: Inputs) -> list[float]:
        return [*super().guards(y, u), *(relay.guards(y, u)[0] for relay in self.relays)]


class MainsHoist(WormDrive):
    """Then come the hook's position and velocity, the oil's temperature, and the heat of the brake and the gear."""

    def __init__(self) -> None:
        super().__init__("examples/mains_hoist/mains_hoist.toml")
        self.winch, self.mass = self.blocks["winch"], self.blocks["parameters"]["mass"]
        self.stretch = self.mass * GRAVITY * self.winch["length"] / self.winch["axial_stiffness"]
        self.wound = self.gear["backlash"] / 2 + self.rope(np.zeros(7))[1] / self.gear["stiffness"]

    def rope(self, y: Vector) -> tuple[float, float]:
        """Its force, and its torque: the slope by the drum's angle of its energy, EA stretch^2 / (2 free length)."""
        radius, length, rigidity = (self.winch[key] for key in ("radius", "length", "axial_stiffness"))
        stretch = max(0, self.stretch + radius * y[3] - y[5])
        strain = stretch / (length - radius * y[3])
        damper = self.winch["damping_time"] * rigidity / length * (radius * y[OUTPUT] - y[6])
        force = rigidity * strain + np.clip(damper, -rigidity * strain, rigidity * strain)
        return force, radius * (force + rigidity * strain**2 / 2)

    def frictions(self, y: Vector, way: int, at_rest: bool) -> tuple[float, float]:
        """Of the gear, and of the brake."""
        gear, ratio = self.gear, self.gear["ratio"]
        cold = np.interp(y[7], gear["temperature_table"], gear["loss_factor_table"])
        in_gear = dry_loss(gear, ratio, self.wheel_torque(y, self.wound) / ratio, way, at_rest=at_rest)
        return cold * in_gear, self.blocks["brake"]["max_torque"] * (1 - self.relays[2].output)

    def surplus(self, place: int, y: Vector, way: int, at_rest: bool) -> float:
        load = self.wheel_torque(y, self.wound) / self.gear["ratio"]
        return float(self.motor_torque(y) - load - way * sum(self.frictions(y, way, at_rest)))

    def start(self, u: Inputs) -> list[float]:
        self.ways = {MOTOR: 0}
        self.switch_off("up", "down", "magnet")
        return [*np.zeros(7), self.gear["initial_temperature"], 0, 0]

    def settle(self, y: Vector, u: Inputs) -> None:
        up, down, magnet = self.relays
        up.settle(y, {"input": u["command"]})
        down.settle(y, {"input": -u["command"]})
        magnet.settle(y, {"input": up.output + down.output})
        super().settle(y, u)

    def rates(self, y: Vector, u: Inputs) -> list[float]:
        (force, torque), wheel, air = self.rope(y), self.wheel_torque(y, self.wound), self.blocks["air"]
        in_gear, in_brake = (abs(y[MOTOR]) * friction for friction in self.frictions(y, self.ways[MOTOR], False))
        winding = y[MOTOR] / self.gear["ratio"] - y[OUTPUT]
        damper = self.teeth(self.wound + y[1] / self.gear["ratio"] - y[3], winding, u).dissipative
        heat = in_gear + damper * winding - air["conductance"] * (y[7] - air["ambient_temperature"])
        return [
            *(1, y[MOTOR], self.net_torque(MOTOR, y) / self.blocks["rotor"]["inertia"]),
            *(y[OUTPUT], (wheel - torque) / self.blocks["barrel"]["inertia"], y[6], force / self.mass - GRAVITY),
            *(heat / self.gear["thermal_mass"], in_brake, in_gear + damper * winding),
        ]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        return {
            "motor.speed": y[MOTOR],
            "hook.position": y[5],
            "hook.velocity": y[6],
            "drive.shaft.torque": self.motor_torque(y),
            "gear.wheel.torque": self.wheel_torque(y, self.wound),
            "winch.rope.force": self.rope(y)[0],
            "magnet.output": self.relays[2].output,
            "brake.energy_lost": y[8],
            "oil.temperature": y[7],
            "gear.energy_lost": y[9],
        }


class GateValve(WormDrive):
    """Then comes the energy that the valve's friction takes."""

    LIMIT_SWITCH = 2

    def __init__(self) -> None:
        super().__init__("examples/gate_valve/gate_valve.toml")
        self.valve, self.trip = self.blocks["valve"], self.blocks["torque_switch"]["on_above"]

    def at_stem(self, table: str, y: Vector) -> float:
        return float(np.interp(y[3], self.valve["position_table"], self.valve[table]))

    def surplus(self, place: int, y: Vector, way: int, at_rest: bool) -> float:
        wheel, ratio = self.wheel_torque(y), self.gear["ratio"]
        if place == OUTPUT:
            return wheel - self.at_stem("spring_table", y) - way * self.at_stem("friction_table", y)
        friction = dry_loss(self.gear, ratio, wheel / ratio, way, at_rest=at_rest)
        return float(self.motor_torque(y) - wheel / ratio - way * friction)

    def start(self, u: Inputs) -> Vector:
        self.ways, self.is_tripped = {MOTOR: 0, OUTPUT: 0}, False
        self.switch_off("closing", "opening")
        return np.zeros(6)

    def settle(self, y: Vector, u: Inputs) -> None:
        self.is_tripped = u["command"] >= 0 and (self.is_tripped or self.wheel_torque(y) > self.trip)
        self.is_shut = y[3] > self.LIMIT_SWITCH
        self.relays[0].settle(y, {"input": u["command"] > 0 and not self.is_tripped})
        self.relays[1].settle(y, {"input": u["command"] < 0 and self.is_shut})
        super().settle(y, u)

    def guards(self, y: Vector, u: Inputs) -> list[float]:
        trips = 1 if self.is_tripped or u["command"] < 0 else self.trip - self.wheel_torque(y)
        return [*super().guards(y, u), trips, (y[3] - self.LIMIT_SWITCH) * (1 if self.is_shut else -1)]

    def rates(self, y: Vector, u: Inputs) -> list[float]:
        return [
            *(1, y[MOTOR], self.net_torque(MOTOR, y) / self.blocks["rotor"]["inertia"]),
            *(y[OUTPUT], self.net_torque(OUTPUT, y) / self.blocks["nut"]["inertia"]),
            self.at_stem("friction_table", y) * abs(y[OUTPUT]),
        ]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        return {
            "motor.speed": y[MOTOR],
            "stem.angle": y[3],
            "drive.shaft.torque": self.motor_torque(y),
            "gear.wheel.torque": self.wheel_torque(y),
            "torque_switch.output": self.is_tripped,
            "gear.stuck": not self.ways[MOTOR],
            "valve.stuck": not self.ways[OUTPUT],
            "valve.energy_lost": y[5],
        }


class RobotJoint(Sticking):
    """Then come the motor's torque and its loss. The motor stays within its envelope."""

    def __init__(self) -> None:
        self.blocks = quantities("examples/robot_joint/robot_joint.toml")
        self.shared, self.link = self.blocks["parameters"], self.blocks["link"]
        self.gear: dict[str, Any] = self.blocks["gear"] | {"friction_model": "rated", "reverse_model": "equal_loss"}

    def gear_torque(self, y: Vector) -> float:
        """On the link."""
        spring, _, first_slope = spring_curve(self.gear, -y[1] / self.gear["ratio"] - y[3])
        return float(spring + self.gear["damping_time"] * first_slope * (-y[MOTOR] / self.gear["ratio"] - y[OUTPUT]))

    def surplus(self, place: int, y: Vector, way: int, at_rest: bool) -> float:
        load = -self.gear_torque(y) / self.gear["ratio"]
        return float(y[5] - load - way * dry_loss(self.gear, self.gear["ratio"], load, way))

    def start(self, u: Inputs) -> Vector:
        self.ways, self.samples, self.count, self.integral, self.demand = {MOTOR: 0}, 0, 0.0, 0.0, 0.0
        return np.zeros(7)

    def settle(self, y: Vector, u: Inputs) -> None:
        period, quantum = self.shared["period"], math.tau / self.shared["counts"]
        if y[0] >= self.samples * period:
            position, speed = self.blocks["position"], self.blocks["speed"]
            before, self.count = self.count, quantum * round(y[1] / quantum)
            wanted = position["gain"] * (-self.gear["ratio"] * u["target"] - self.count)
            direct = speed["gain"] * (
                np.clip(wanted, position["lower"], position["upper"]) - (self.count - before) / period
            )
            self.integral += period * direct / speed["integral_time"]
            self.demand = np.clip(direct + self.integral, speed["lower"], speed["upper"])
            self.integral += (self.demand - direct - self.integral) * period / (speed["integral_time"] + period)
            self.samples += 1
        super().settle(y, u)

    def guards(self, y: Vector, u: Inputs) -> list[float]:
        return [*super().guards(y, u), self.samples * self.shared["period"] - y[0]]

    def rates(self, y: Vector, u: Inputs) -> list[float]:
        mass, arm, servo = self.shared["payload"], self.link["arm"], self.blocks["servo"]
        return [
            *(1, y[MOTOR], self.net_torque(MOTOR, y) / self.blocks["rotor"]["inertia"]),
            *(y[OUTPUT], (self.gear_torque(y) - mass * GRAVITY * arm * math.sin(y[3])) / (mass * arm**2)),
            *((self.demand - y[5]) / servo["time_constant"], servo["copper_loss"] * y[5] ** 2),
        ]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        return {
            "motor.speed": y[MOTOR],
            "arm.angle": y[3],
            "arm.speed": y[OUTPUT],
            "gear.wind_up": -y[1] / self.gear["ratio"] - y[3],
            "gear.flexspline.torque": self.gear_torque(y),
            "servo.shaft.torque": y[5],
            "servo.energy_lost": y[6],
        }


class Winch(Sticking):
    """The tutorial's, under a constant load, with another efficiency and inertia than its file has."""

    def __init__(self, efficiency: float, inertia: float, load: float) -> None:
        blocks = quantities("examples/tutorial/winch.toml")
        self.gear = blocks["gear"] | {
            "efficiency": efficiency,
            "lead_angle": math.degrees(blocks["gear"]["lead_angle"]),
        }
        self.inertias, self.load = (blocks["rotor"]["inertia"], inertia), load

    def wheel_torque(self, y: Vector) -> float:
        wind_up, winding = y[1:3] / self.gear["ratio"] - y[3:5]
        return float(self.gear["stiffness"] * (wind_up + 1e-3 * winding))

    def surplus(self, place: int, y: Vector, way: int, at_rest: bool) -> float:
        load = self.wheel_torque(y) / self.gear["ratio"]
        return float(self.torque - load - way * dry_loss(self.gear, self.gear["ratio"], load, way, at_rest=at_rest))

    def start(self, u: Inputs) -> Vector:
        self.ways = {MOTOR: 0}
        return np.zeros(5)

    def settle(self, y: Vector, u: Inputs) -> None:
        self.torque = u["motor.torque"]
        super().settle(y, u)

    def rates(self, y: Vector, u: Inputs) -> list[float]:
        motor, drum = self.net_torque(MOTOR, y), self.wheel_torque(y) + self.load
        return [1, y[MOTOR], motor / self.inertias[0], y[OUTPUT], drum / self.inertias[1]]

    def outputs(self, y: Vector, u: Inputs) -> Mapping[str, float]:
        return {"motor.speed": y[MOTOR], "drum.angle": y[3]}
