"""Vehicles, tyres, engines and motors."""

import math

import numpy as np

from validation.machines.drivetrain import GRAVITY, Drivetrain, Keys, Law, slip
from validation.machines.expressions import (
    Expression,
    Value,
    atan,
    bilinear,
    clip,
    interpolate,
    maximum,
    minimum,
    sin,
    where,
)
from validation.machines.laws.mechanics import dry
from validation.machines.laws.signals import lagged
from validation.machines.network import Element, Kind, Output, Vector


def vehicle(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    u = {keys["body"]: 1.0}
    grade, wind, speed = (
        train.block_input(name, keys, "grade", 0),
        train.block_input(name, keys, "wind", 0),
        train.speed(u),
    )
    slant, airspeed = (1 + grade**2) ** 0.5, speed - wind
    slope, air = keys["mass"] * GRAVITY * grade / slant, keys["air_drag"] * airspeed * abs(airspeed)
    train.carry(f"{name}.body", keys["body"], keys["mass"])
    train.supplied -= slope * speed + air * wind
    rolling = dry(u, keys["rolling_force"] / slant, viscous=keys["linear_drag"])
    train.outputs[f"{name}.rolling_loss"] = Output({("loss", len(train.elements)): 1}, train.power)
    train.publish(f"{name}.air_loss", air * airspeed, train.power)
    return [rolling, Element(Kind.LAW, u, input=slope + air, loss=air * airspeed)]


def tyre(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    u, stiffness = {keys["wheel"]: keys["radius"], keys["body"]: -1}, keys["stiffness"]
    rim, speed, sliding = train.speed({keys["wheel"]: keys["radius"]}), train.speed({keys["body"]: 1}), train.speed(u)
    peak = train.block_input(name, keys, "normal_load", 4000) * train.block_input(name, keys, "grip", 1)

    def magic(kappa: Value) -> Expression:
        x = keys["stiffness_factor"] * kappa
        return peak * sin(keys["shape_factor"] * atan(x - keys["curvature_factor"] * (x - atan(x))))

    deflection = train.variable(0, train.torque(keys["body"]) / stiffness)
    damping, reference = (
        max(keys["damping"], 1e-7 * stiffness),
        maximum(abs(speed), 0.05) + 1e-6,
    )  # below that speed it is not used
    creep = maximum(abs(sliding), 1e-6 * reference)
    gripping = stiffness * deflection + damping * sliding
    rolling = gripping / (1 + damping * creep / magic(minimum(creep / reference, 1)))
    parked = clip(gripping, -magic(1), magic(1))
    force = parked + clip(minimum(abs(speed), abs(rim)) / 0.05 - 1, 0, 1) * (rolling - parked)
    rate = (force - stiffness * deflection) / damping
    train.set_rate(deflection, rate)
    train.stored += stiffness * deflection**2 / 2
    train.publish(f"{name}.deflection", deflection)
    return [Element(Kind.LAW, u, input=force, loss=force * (sliding - rate) + damping * rate**2)]


def fading(speed: Expression, keys: Keys) -> Expression:
    return clip((keys["max_speed"] - speed) / (0.02 * keys["max_speed"]), 0, 1)


def engine(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    speed, speeds, stall = train.speed(slip(keys)), keys["speed_table"], keys["stall_speed"]
    demand = clip(
        maximum(train.block_input(name, keys, "throttle"), (keys["idle_speed"] - speed) / keys["idle_band"]), 0, 1
    )
    filling, drag = lagged(train, demand, keys["time_constant"], 1), interpolate(speed, speeds, keys["drag_table"])
    if "torque_map" in keys:
        gross = bilinear(speed, filling, speeds, keys["throttle_table"], keys["torque_map"]) + drag
    else:
        gross = filling * (interpolate(speed, speeds, keys["full_load_table"]) + drag)
    burnt = clip((speed - stall) / (0.1 * stall), 0, 1) * fading(speed, keys) * gross
    train.supplied += burnt * speed
    if "fuel_map" in keys:
        fuel = where(
            burnt > 1e-3 * drag, bilinear(speed, burnt - drag, speeds, keys["torque_table"], keys["fuel_map"]), 0
        )
    else:
        fuel = burnt * speed / (keys["indicated_efficiency"] * keys["heating_value"])
    train.publish(f"{name}.fuel_flow", fuel)
    return [dry(slip(keys), drag), Element(Kind.LAW, slip(keys), input=-burnt)]


def loss_map(keys: Keys) -> Vector:
    if "loss_map" in keys:
        return np.array(keys["loss_map"])
    found: Vector = np.outer(keys["speed_table"], keys["torque_table"]) * (1 / np.array(keys["efficiency_map"]) - 1)
    return found


def mapped_motor(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    speed, size = train.speed(slip(keys)), train.torque(keys["shaft"])
    demand = lagged(train, train.block_input(name, keys, "torque_demand"), keys["time_constant"], size)
    if "envelope_table" in keys:
        envelope = interpolate(abs(speed), keys["speed_table"], keys["envelope_table"])
    else:
        envelope = keys["max_power"] / maximum(abs(speed), keys["max_power"] / keys["max_torque"])
    envelope *= where(speed * demand < 0, keys["regeneration_ratio"], fading(abs(speed), keys))
    torque = clip(demand, -envelope, envelope)
    if "copper_loss" in keys:
        loss = keys["copper_loss"] * torque**2 + keys["iron_loss"] * abs(speed) + keys["eddy_loss"] * speed**2
        loss += keys["standby_loss"]
    else:
        loss = bilinear(abs(speed), abs(torque), keys["speed_table"], keys["torque_table"], loss_map(keys))
    train.supplied += torque * speed + loss
    train.publish(f"{name}.electrical_power", torque * speed + loss, train.power)
    return [Element(Kind.LAW, slip(keys), input=-torque, loss=loss)]


def induction_motor(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    turn, ratio = 2 * math.pi / keys["pole_pairs"], keys["breakdown_ratio"]
    field, flux = (
        turn * train.block_input(name, keys, "frequency", keys["rated_frequency"]),
        train.block_input(name, keys, "flux", 1),
    )
    lag = field - train.speed(slip(keys))
    breakdown: Value = (turn * keys["rated_frequency"] - keys["rated_speed"]) * (ratio + math.sqrt(ratio**2 - 1))
    if "thermal" in keys:
        breakdown *= 1 + 0.00392 * (train.kelvin(keys["thermal"]) - 293.15)
    torque = 2 * ratio * keys["rated_torque"] * flux**2 * lag * breakdown / (lag**2 + breakdown**2)
    train.supplied += torque * field
    train.publish(f"{name}.electrical_power", torque * field, train.power)
    return [Element(Kind.LAW, slip(keys), input=-torque, loss=torque * lag)]


LAWS: dict[str, Law] = {
    "Vehicle": vehicle,
    "Tyre": tyre,
    "Engine": engine,
    "MappedMotor": mapped_motor,
    "InductionMotor": induction_motor,
}
