"""Bodies, springs, clutches, rigid gears, threads, the DC motor, heat, and the users' blocks."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

from validation.machines.drivetrain import Drivetrain, Keys, Law, slip
from validation.machines.expressions import Expression, Op, Value, clip, interpolate, lifted
from validation.machines.network import Element, Kind, Node, Output, Terms, Weights


def body(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    node = keys.get("shaft") or keys["slide"]
    mass, port = (keys["mass"], "slide.force") if "mass" in keys else (keys["inertia"], "shaft.torque")
    train.nodes[node].mass += mass
    train.outputs[f"{name}.{port}"] = Output({("acceleration", node): -mass}, abs(train.torque(node)))
    return []


def spring(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    wind_up = train.power / train.nominal(slip(keys)) / keys["stiffness"]
    if "lower" in keys:
        gap = [keys["lower"], keys["upper"], 1]
    else:
        gap = [-keys["backlash"] / 2, keys["backlash"] / 2, keys["backlash"] > 0]
        train.own_output(f"{name}.{'twist' if 'initial_twist' in keys else 'stretch'}", "deflection", wind_up)
    start = keys.get("initial_twist") or keys.get("initial_stretch") or 0
    state = train.state(start, wind_up * (0.1 if gap[2] else 1e-3), grows=not gap[2])
    return [Element(Kind.SPRING, slip(keys), [keys["stiffness"], keys["damping"], *gap], state=state)]


def dry(u: Weights, limit: Value, static_ratio: float = 1, viscous: float = 0) -> Element:
    return Element(Kind.FRICTION, u, [viscous], limit=lambda rests, *_: (limit * static_ratio if rests else limit, 0))


def clutch(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    engagement = clip(train.block_input(name, keys, "engagement"), 0, 1)
    return [dry(slip(keys), keys["max_torque"] * engagement, keys["static_ratio"])]


def bearing(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    limit = keys["friction_force" if "slide" in keys else "friction_torque"]
    return [dry(slip(keys), limit, keys["static_ratio"], keys["viscous_friction"])]


def hold_heat(train: Drivetrain, node: str, keys: Keys) -> list[Element]:
    state = train.states[train.temperature(node)]
    state.capacity += keys["thermal_mass"]
    state.start = keys["initial_temperature"]
    return []


def mesh(train: Drivetrain, name: str, keys: Keys, u: Weights, v: Weights, *prefixes: str) -> Element:
    """u is member 1's speed, and v member 2's times the ratio. Meshes in series multiply their efficiencies."""
    heat = train.temperature(keys.get("thermal", name))
    train.outputs[f"{name}.temperature"] = Output({("state", heat): 1}, 300)
    eta = lifted(1)
    if keys["friction_model"] == "constant":
        eta = lifted(math.prod(keys[f"{prefix}efficiency"] for prefix in prefixes))
    elif keys["friction_model"] == "temperature":
        eta = interpolate(train.kelvin(keys.get("thermal", name)), keys["temperature_table"], keys["efficiency_table"])
    values = [keys.get(f"{prefixes[0]}viscous_friction", 0), 0, keys["friction_model"] != "none"]
    driving, driven = 1 / eta - 1, 1 - eta
    return Element(
        Kind.MESH, u, values, v, heat=heat, limit=lambda _, side, load: (0, driving if side == load else driven)
    )


def gear(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    hold_heat(train, keys.get("thermal", name), keys)
    if "rack" in keys:
        return [mesh(train, name, keys, {keys["pinion"]: 1}, {keys["rack"]: 1 / keys["radius"]}, "")]
    ratio = keys["ratio"]
    if "base" in keys:
        return [mesh(train, name, keys, {keys["base"]: 1}, {keys["follower"]: ratio}, "")]
    if "sun" in keys:
        sun, ring, carrier = keys["sun"], keys["ring"], keys["carrier"]
        return [mesh(train, name, keys, {sun: 1, carrier: -1}, {ring: -ratio, carrier: ratio}, "sun_", "ring_")]
    left, right, cage = train.nodes[keys["left"]], train.nodes[keys["right"]], f"{name}.cage"
    train.nodes[cage] = Node(left.speed, (left.start + right.start) / 2)
    return [
        mesh(train, name, keys, {keys["drive"]: 1}, {cage: ratio}, "crown_"),
        mesh(train, name, keys, {keys["left"]: 1, cage: -1}, {keys["right"]: -1, cage: 1}, "side_"),
    ]


def thread(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    if "worm" in keys:
        screw, nut, r_w, r_g = keys["worm"], keys["wheel"], keys["worm_diameter"] / 2, keys["wheel_diameter"] / 2
        lead = math.atan(r_g / (keys["ratio"] * r_w))
    else:
        screw, nut, r_w, r_g = keys["screw"], keys["nut"], keys["mean_diameter"] / 2, 1
        lead = math.atan(keys["lead"] / (math.pi * keys["mean_diameter"]))
    r_g *= 1 if keys["right_handed"] else -1
    flank = math.cos(math.radians(keys["pressure_angle"]))
    closing = {screw: flank * r_w * math.sin(lead), nut: -flank * r_g * math.cos(lead)}
    sliding = {screw: r_w * math.cos(lead), nut: r_g * math.sin(lead)}
    force = train.power / train.nominal(closing)
    train.own_output(f"{name}.normal_force", "effort", force)
    train.own_output(f"{name}.axial_force", "effort", force, flank)
    train.own_output(f"{name}.friction_force", "second effort", force)
    if "worm" in keys:
        terms: Terms = {("effort", len(train.elements)): -closing[screw]}
        terms["second effort", len(train.elements)] = -sliding[screw]
        train.outputs[f"{name}.output_torque"] = Output(terms, abs(train.torque(screw)))
    state = train.state(0, 0.01 * force / keys["contact_stiffness"])
    train.state(0, keys["stick_distance"])
    names = ("contact_stiffness", "contact_damping", "coulomb_friction", "static_friction", "stick_distance")
    values = [keys[name] for name in (*names, "stick_damping")]
    values += [keys["stribeck"] * keys["stribeck_velocity"], train.nominal(sliding)]
    return [Element(Kind.THREAD, closing, values, sliding, state=state)]


def motor(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    current = abs(train.torque(keys["shaft"])) / keys["torque_constant"]
    voltage, state = train.block_input(name, keys, "voltage"), train.state(0, 0.1 * current)
    if keys["inductance"]:
        train.signals[f"{name}.current"] = Expression(Op.STATE, key=state, nominal=current)
    train.own_output(f"{name}.current", "deflection", current)
    values = [keys["resistance"], keys["inductance"], keys["torque_constant"], 0.00393]
    return [Element(Kind.MOTOR, slip(keys), values, input=voltage, state=state)]


def conductor(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    heat = train.temperature(keys.get("base") or keys["thermal"])
    other = train.temperature(keys["follower"]) if "follower" in keys else None
    values = [keys["conductance"], keys.get("ambient_temperature", 0)]
    return [Element(Kind.CONDUCTOR, {}, values, heat=heat, other_heat=other)]


Pieces = Sequence[tuple[float, float, float]]  # where each begins, its value at 0 and its slope, as shares of the peak


def tabled(keys: Keys) -> Pieces:
    points = list(zip(keys["points"], keys["shares"], strict=True))
    pieces = [(-math.inf, points[0][1], 0.0)]
    for (x, y), (next_x, next_y) in pairwise(points):
        slope = (next_y - y) / (next_x - x)
        pieces.append((x, y - slope * x, slope))
    return [*pieces, (*points[-1], 0.0)]


def curve(over: str, shape: Callable[[Keys], Pieces], supplies: bool = False, sign: float = 1) -> Law:
    """A user's block: a torque against the shaft that is linear, piece by piece, in a sine, the angle or the speed."""

    def law(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
        pieces, peak, order = shape(keys), sign * keys["peak"], keys.get("order", 1)
        values = [("sine", "angle", "speed").index(over), order, keys.get("phase", 0), supplies, len(pieces)]
        values += [value for start, level, slope in pieces for value in (start, peak * level, peak * slope)]
        return [Element(Kind.CURVE, slip(keys), values, state=train.state(0, 1 / order, grows=over == "speed"))]

    return law


LAWS: dict[str, Law] = {
    **dict.fromkeys(("Inertia", "Mass"), body),
    **dict.fromkeys(("SpringDamper", "SlideSpringDamper", "EndStop", "SlideStop"), spring),
    **dict.fromkeys(("BearingFriction", "SlideFriction"), bearing),
    **dict.fromkeys(("SimpleGear", "RackPinion", "Planetary", "Differential"), gear),
    **dict.fromkeys(("WormGear", "Leadscrew"), thread),
    **dict.fromkeys(("Conductor", "Cooling"), conductor),
    "Clutch": clutch,
    "OneWayClutch": lambda train, name, keys: [Element(Kind.FRICTION, slip(keys), [0, 1])],
    "Drag": lambda train, name, keys: [Element(Kind.DRAG, slip(keys), [keys["coefficient"]])],
    "DCMotor": motor,
    "ThermalMass": lambda train, name, keys: hold_heat(train, keys["thermal"], keys),
    "Pump": curve("sine", lambda keys: [(-1, 0, 0), (0, 0, 1)]),
    "Cutter": curve("sine", lambda keys: [(-1, 0, 0), (keys["edge"], 1, 0)]),
    "Press": curve("sine", tabled),
    "Stroke": curve("angle", tabled),
    "Ripple": curve("sine", lambda keys: [(-1, 0, 1)], supplies=True),
    "Characteristic": curve("speed", tabled, supplies=True, sign=-1),
}
