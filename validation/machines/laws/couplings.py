"""Converters, clutches from their geometry, tabled couplings, and bodies with laws of their own."""

import math

import numpy as np

from validation.machines.drivetrain import GRAVITY, Drivetrain, Keys, Law, slip
from validation.machines.expressions import (
    ZERO,
    Expression,
    Value,
    bilinear,
    clip,
    cos,
    exp,
    floor,
    interpolate,
    maximum,
    sin,
    where,
)
from validation.machines.laws.elastic import capped, hysteresis, tabled_spring
from validation.machines.laws.mechanics import dry
from validation.machines.network import Element, Kind, Node

SHEDDING_TIME = 1e-3  # over which the energy that is left in a dog clutch's teeth turns into heat, evenly


def converter(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    ports = [{keys[port]: 1.0} for port in ("impeller", "turbine")]
    pump, turbine = map(train.speed, ports)
    ratios, gains = [*keys["speed_ratio_table"], 1], [*keys["torque_ratio_table"], 1]
    keys = {"coast_k_factor_table": keys["k_factor_table"]} | keys
    driving, coasting = ([*np.array(keys[key]) ** -2.0, 0] for key in ("k_factor_table", "coast_k_factor_table"))
    pumped, turned = pump * abs(pump), turbine * abs(turbine)
    together, drives = (pump * turbine) > 0, abs(pump) > abs(turbine)
    ratio = where(together, where(drives, turbine / pump, pump / turbine), 0)
    taken = interpolate(ratio, ratios, driving) * pumped
    gain = interpolate(ratio, ratios, gains)
    delivered = where(gain * ratio > 1, 1 / ratio, gain) * taken
    returned = interpolate(ratio, ratios, coasting) * turned
    on_pump = where(together, where(drives, taken, -returned), taken - returned)
    on_turbine = where(together, where(drives, -delivered, returned), returned - delivered)
    return [
        Element(Kind.LAW, ports[0], input=on_pump, loss=on_pump * pump + on_turbine * turbine),
        Element(Kind.LAW, ports[1], input=on_turbine),
    ]


def friction_clutch(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    force = maximum(0, keys["spring_force"] + keys["piston_area"] * train.block_input(name, keys, "pressure"))
    speed, tables = abs(train.speed(slip(keys))), (keys["slip_table"], keys["temperature_table"], keys["friction_map"])
    temperature = train.kelvin(keys["thermal"]) if "thermal" in keys else keys["initial_temperature"]
    mu, outer = bilinear(speed, temperature, *tables), keys["outer_radius"]
    if keys["geometry"] == "band":
        wrap = math.radians(keys["wrap_angle"])
        limits = {-1: force * outer * (exp(mu * wrap) - 1), 1: force * outer * (1 - exp(-mu * wrap))}
    else:
        inner = keys["inner_radius"]
        radius = (outer + inner) / 2 if keys["worn"] else 2 / 3 * (outer**3 - inner**3) / (outer**2 - inner**2)
        wedge = math.sin(math.radians(keys["half_angle"])) if keys["geometry"] == "cone" else 1
        limits = dict.fromkeys((-1, 1), mu * force * radius * keys["faces"] / wedge)
    ratio = keys["static_ratio"]
    return [
        Element(Kind.FRICTION, slip(keys), limit=lambda rests, side, _: (limits[side] * (ratio if rests else 1), 0))
    ]


def dog_clutch(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    u, stiffness, gap, cone = slip(keys), keys["stiffness"], keys["backlash"], keys["synchronizer_torque"]
    engagement, speed = train.block_input(name, keys, "engagement"), train.speed(u)
    engaged, power, cold = train.memory(0), train.memory(0, train.power), train.memory(0)
    shedding = where(train.due(cold), 0, power)
    left = shedding * (cold - train.time)
    twist = train.variable(0, train.power / train.nominal(u) / stiffness, 0.1)
    train.set_rate(twist, engaged * speed)
    depth = twist - clip(twist, -gap / 2, gap / 2)
    damper = capped(keys["damping"] * speed, stiffness * depth)
    torque, energy = stiffness * depth + damper, stiffness * depth**2 / 2
    train.stored += energy + left

    pitch = 2 * math.pi / keys["teeth"]
    offset = ZERO if cone else (train.angle(u) + pitch / 2) % pitch - pitch / 2
    ready = (abs(speed) < keys["max_slip"]) * (1 if cone else abs(offset) < gap / 2)
    train.when((1 - engaged) * (engagement > 0.5) * ready, {engaged: 1, twist: offset})
    free = (1 - (engagement > 0.5)) * (abs(torque) < keys["release_torque"])
    train.when(
        engaged * free, {engaged: 0, twist: 0, power: (left + energy) / SHEDDING_TIME, cold: train.time + SHEDDING_TIME}
    )
    train.publish(f"{name}.engaged", engaged, 1)
    synchroniser = dry(u, cone * clip(engagement, 0, 1) * (1 - engaged))
    return [synchroniser, Element(Kind.LAW, u, input=torque, loss=damper * speed + shedding)]


def coupling(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    u, effort = slip(keys), "force" if train.nodes[keys["follower"]].slide else "torque"
    travel = "stretch" if effort == "force" else "twist"
    x, v = train.angle(u) + keys.get(f"initial_{travel}", 0), train.speed(u)
    train.publish(f"{name}.{travel}", x)
    spring, energy, seat = notches(x, keys, effort) if "width" in keys else tabled(x, keys)
    train.stored += energy
    held, rubbing = hysteresis(train, keys, v, effort)
    drag = interpolate(abs(v), keys["speed_table"], keys["drag_table"]) if "drag_table" in keys else 0
    friction = dry(
        u, (seat + drag) * maximum(0, train.block_input(name, keys, "scale", 1)), viscous=keys.get("damping", 0)
    )
    return [friction, Element(Kind.LAW, u, input=spring + held, loss=rubbing)]


def tabled(x: Expression, keys: Keys) -> tuple[Value, Value, Value]:
    """The spring's effort and energy, and the dry friction."""
    points, period = keys.get("position_table", [0, 1]), keys.get("period", 0)
    efforts, frictions = (keys.get(key, [0] * len(points)) for key in ("spring_table", "friction_table"))
    if points[0] + period > points[-1]:
        points, efforts, frictions = [*points, points[0] + period], [*efforts, efforts[0]], [*frictions, frictions[0]]
    laps = floor((x - points[0]) / period) if period else ZERO
    within = x - laps * period
    effort, energy = tabled_spring(within, points, efforts)
    seat = interpolate(within, points, frictions) if any(frictions) else 0
    return effort, energy + laps * float(np.trapezoid(efforts, points)), seat


def notches(x: Expression, keys: Keys, effort: str) -> tuple[Value, Value, Value]:
    peak, width = keys[f"peak_{effort}"], keys["width"]
    phases = [2 * math.pi / width * clip(x - centre, -width / 2, width / 2) for centre in keys["notch_positions"]]
    energy = -peak * width / (2 * math.pi) * sum((cos(phase) for phase in phases), ZERO)
    return peak * sum((sin(phase) for phase in phases), ZERO), energy, 0


def pendulum(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    angle, weight = train.angle(slip(keys)) + keys["initial_angle"], keys["mass"] * GRAVITY * keys["arm"]
    train.carry(f"{name}.shaft", keys["shaft"], keys["mass"] * keys["arm"] ** 2)
    train.stored += weight * (1 - cos(angle))
    return [Element(Kind.LAW, slip(keys), input=weight * sin(angle))]


def flexible_shaft(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    count, length, base = keys["segments"], keys["length"], train.nodes[keys["base"]]
    polar = math.pi * (keys["outer_diameter"] ** 4 - keys["inner_diameter"] ** 4) / 32
    stiffness, inertia = count * keys["shear_modulus"] * polar / length, keys["density"] * polar * length / count
    damping = (
        2 * keys["damping_ratio"] * stiffness * length / (math.pi * (keys["shear_modulus"] / keys["density"]) ** 0.5)
    )
    nodes = [keys["base"], *(f"{name}.{number}" for number in range(1, count)), keys["follower"]]
    train.nodes |= {node: Node(base.speed, keys["initial_speed"], mass=inertia) for node in nodes[1:-1]}
    for port in ("base", "follower"):
        train.carry(f"{name}.{port}", keys[port], inertia / 2)
    wind_up = abs(train.torque(keys["base"])) / stiffness
    states = [train.variable(0, wind_up) for _ in range(count)]
    train.publish(f"{name}.twist", sum(states, ZERO), count * wind_up)
    return [
        Element(Kind.SPRING, {nodes[n + 1]: 1, nodes[n]: -1}, [stiffness, damping], state=int(state.key))
        for n, state in enumerate(states)
    ]


LAWS: dict[str, Law] = {
    "TorqueConverter": converter,
    "FrictionClutch": friction_clutch,
    "DogClutch": dog_clutch,
    **dict.fromkeys(("TableCoupling", "SlideTableCoupling", "Detent", "SlideDetent"), coupling),
    "Pendulum": pendulum,
    "FlexibleShaft": flexible_shaft,
}
