"""Bodies, springs, clutches, the DC motor, heat, and the users' blocks."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

from validation.machines.drivetrain import Drivetrain, Keys, Law, slip
from validation.machines.expressions import Expression, Op, Value, clip
from validation.machines.network import Element, Kind, Weights


def body(train: Drivetrain, name: str, keys: Keys) -> list[Element]:
    node = keys.get("shaft") or keys["slide"]
    train.carry(
        f"{name}.{'slide' if 'slide' in keys else 'shaft'}", node, keys["mass" if "slide" in keys else "inertia"]
    )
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
