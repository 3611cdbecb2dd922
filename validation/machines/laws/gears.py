"""The gears, and the blocks whose ratio moves."""

import math
from collections.abc import Callable

import numpy as np
from scipy.interpolate import CubicSpline

from validation.machines.drivetrain import Drivetrain, Keys, Law
from validation.machines.expressions import Expression, Value, clip, cos, entry, maximum, row, sin
from validation.machines.laws.mechanics import hold_heat
from validation.machines.laws.meshes import Link, compliant, losses_of, mesh, own_keys
from validation.machines.laws.signals import lagged
from validation.machines.network import Element, Kind, Node, Output, Weights


def against(node: str, carrier: str = "ground") -> Weights:
    return {node: 1, carrier: -1}


def pair(ports: str, ratio: Callable[[Keys], float], **defaults: object) -> Law:
    """One mesh, between the first two ports and about the third."""

    def law(train: Drivetrain, name: str, given: Keys) -> list[Element]:
        keys: Keys = defaults | given
        first, second, carrier = (keys.get(port, "ground") for port in ports.split())
        if "knee_torques" in keys:
            torques = np.array([0, *keys["knee_torques"], 2 * keys["knee_torques"][-1]])
            keys["wind_up_table"] = [0, *np.cumsum(np.diff(torques) / keys["stiffness_table"])]
            keys["spring_table"] = torques.tolist()
        keys |= {"reverse_model": "lead_angle"} if "lead_angle" in keys else {}
        hold_heat(train, keys.get("thermal", name), keys)
        u1 = against(first, "ground" if "planet" in keys else carrier)
        return mesh(train, name, own_keys(train, name, keys, ""), u1, against(second, carrier), ratio(keys))

    return law


def handed(keys: Keys) -> float:
    return float(keys["ratio"] if keys["right_handed"] else -keys["ratio"])


def planetary(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    hold_heat(train, keys.get("thermal", name), keys)
    sun, ring = (against(keys[port], keys["carrier"]) for port in ("sun", "ring"))
    inner, outer = (own_keys(train, name, keys, prefix) for prefix in ("sun_", "ring_"))
    if "sun_no_load_torque" not in keys:
        # Plain meshes in series multiply their efficiencies.
        inner["efficiency"] = inner.get("efficiency", 1) * outer.get("efficiency", 1)
        return mesh(train, name, inner, sun, ring, -keys["ratio"])
    # The planet's spin, as the sun's speed against the carrier would give it.
    start = sum(weight * train.nodes[node].start for node, weight in sun.items() if node != "ground")
    train.nodes[planet := f"{name}.planet"] = Node(train.nominal(sun), start)
    first = mesh(train, name, inner, sun, {planet: 1}, 1)
    return first + mesh(train, name, outer, ring, {planet: 1}, -1 / keys["ratio"], len(first))


def differential(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    hold_heat(train, keys.get("thermal", name), keys)
    left, right, cage = keys["left"], keys["right"], f"{name}.cage"
    train.nodes[cage] = Node(train.nodes[left].speed, (train.nodes[left].start + train.nodes[right].start) / 2)
    crown = mesh(
        train,
        name,
        own_keys(train, name, keys | {"viscous_friction": 0}, "crown_"),
        {keys["drive"]: 1},
        {cage: 1},
        keys["ratio"],
    )
    if "bias_ratio" not in keys:
        side = own_keys(train, name, keys, "side_")
        return crown + mesh(train, name, side, against(left, cage), against(right, cage), -1, len(crown))
    plates = keys["preload"] + clip(train.block_input(name, keys, "engagement"), 0, 1) * keys["max_torque"]

    def limit(at_rest: bool, side: int, load: int) -> tuple[Value, Value]:
        bias = keys["bias_ratio" if load > 0 else "coast_bias_ratio"]
        return plates, (bias - 1) / (bias + 1)

    train.outputs[f"{name}.locked"] = Output({("motion", len(train.elements) + len(crown)): 1}, 1)
    train.outputs[f"{name}.stuck"] = Output({("motion", len(train.elements)): 1}, 1)
    # It slips by half the difference of the sides, and its load is the torque on the cage.
    values, half = [2 * keys["viscous_friction"], 0, 1], {left: 0.5, right: -0.5}
    return [*crown, Element(Kind.MESH, half, values, against(left, cage), limit=limit, heat=crown[0].heat)]


def moving(ports: str, link: Callable[[Drivetrain, str, Keys, Value], Link]) -> Law:
    def law(train: Drivetrain, name: str, given: Keys) -> list[Element]:
        keys: Keys = given | {"compliant": True}
        u1, u2 = ({keys[port]: 1.0} for port in ports.split())
        hold_heat(train, keys.get("thermal", name), keys)
        losses = losses_of(train, name, keys, u1, 1)
        return compliant(train, name, losses, u1, u2, link(train, name, keys, losses.angle))

    return law


def variator(train: Drivetrain, name: str, keys: Keys, _: Value) -> Link:
    size = train.nominal({keys["follower"]: 1}) / train.nominal({keys["base"]: 1})
    ratio = lagged(train, train.block_input(name, keys, "speed_ratio"), keys["shift_time"], size)
    train.publish(f"{name}.actual_ratio", ratio, size)
    return Link(ratio)


def universal_joint(train: Drivetrain, name: str, keys: Keys, angle: Value) -> Link:
    bend = math.radians(keys["bend_angle"])
    return Link(math.cos(bend) / (1 - math.sin(bend) ** 2 * cos(angle) ** 2))


def slider_crank(train: Drivetrain, name: str, keys: Keys, angle: Value) -> Link:
    radius = keys["crank_radius"]
    height = radius * sin(angle) - keys["offset"]
    return Link(-radius * sin(angle) - radius * cos(angle) * height / (keys["rod_length"] ** 2 - height**2) ** 0.5)


def cam(train: Drivetrain, name: str, keys: Keys, angle: Value) -> Link:
    points = keys["angle_table"]
    slope = CubicSpline(points, keys["lift_table"], bc_type="periodic").derivative()
    turned = points[0] + (angle - points[0]) % (points[-1] - points[0])
    piece = row(turned, points[1:-1])
    past, (square, linear, constant) = turned - entry(piece, points), (entry(piece, factors) for factors in slope.c)
    return Link((square * past + linear) * past + constant, one_sided=keys["lifts_off"])


def belt(train: Drivetrain, name: str, keys: Keys, _: Value) -> Link:
    small, large = keys["base_radius"], keys["follower_radius"]
    keys["stiffness"] = 2 * keys["strand_stiffness"] * large**2
    if keys.get("toothed"):
        return Link(small / large)
    tension = maximum(0, keys["pretension"] - keys["mass_per_length"] * train.speed({keys["base"]: small}) ** 2)
    grip = math.tanh(keys["friction_coefficient"] * math.radians(keys["wrap_angle"]) / 2)
    return Link(small / large, slip_limit=2 * large * grip * tension)


def rope(train: Drivetrain, name: str, keys: Keys, angle: Value) -> Link:
    length, radius = keys["length"], keys["radius"]
    keys["stiffness"], hanging = keys["axial_stiffness"] / length, length - radius * angle
    assert isinstance(hanging, Expression)
    return Link(radius, length / hanging, length * radius / hanging**2, one_sided=True)


SHEET = {"compliant": True, "friction_model": "constant"}
LAWS: dict[str, Law] = {
    "SimpleGear": pair("base follower housing", lambda keys: keys["ratio"]),
    "RackPinion": pair("pinion rack housing", lambda keys: 1 / keys["radius"]),
    "HarmonicDrive": pair(
        "generator flexspline circular_spline",
        lambda keys: -keys["ratio"],
        **SHEET | {"friction_model": "rated", "reverse_model": "equal_loss", "teeth": 2},
    ),
    "CycloidalDrive": pair(
        "eccentric disc ring", lambda keys: -keys["lobes"] / (keys["pins"] - keys["lobes"]), **SHEET
    ),
    "WormReducer": pair("worm wheel housing", handed, **SHEET, breakaway=True, reverse_model="equal_loss"),
    "SunPlanetWorm": pair("planet sun carrier", handed, friction_model="constant"),
    "Planetary": planetary,
    **dict.fromkeys(("Differential", "LimitedSlipDifferential"), differential),
    "VariableGear": moving("base follower", variator),
    "UniversalJoint": moving("base follower", universal_joint),
    "SliderCrank": moving("crank slider", slider_crank),
    "Cam": moving("cam follower", cam),
    "BeltDrive": moving("base follower", belt),
    "RopeDrum": moving("drum rope", rope),
}
