"""A mesh, rigid or compliant, with its losses."""

from dataclasses import dataclass

import numpy as np

from validation.machines.drivetrain import Drivetrain, Keys
from validation.machines.expressions import ZERO, Expression, Op, Value, clip, cos, maximum, sign, sin, sized, where
from validation.machines.laws.elastic import capped, hysteresis, tabled_spring
from validation.machines.laws.losses import Mesh
from validation.machines.laws.signals import bounded
from validation.machines.network import ELEMENT_FIGURES, Element, Kind, Output, Weights


def own_keys(train: Drivetrain, name: str, keys: Keys, prefix: str) -> Keys:
    found = keys | {key.removeprefix(prefix): value for key, value in keys.items() if key.startswith(prefix)}
    found["prefix"] = prefix
    if keys["friction_model"] == "input":
        found["efficiency_input"] = train.block_input(name, keys, f"{prefix}efficiency_input")
    return found


def losses_of(train: Drivetrain, name: str, keys: Keys, u: Weights, ratio: float) -> Mesh:
    node = keys.get("thermal", name)
    train.outputs[f"{name}.temperature"] = Output({("state", train.temperature(node)): 1}, 300)
    turning = keys.get("compliant") or "fault_time" in keys
    angle = train.angle(u) + keys.get("initial_angle", 0) if turning else 0
    return Mesh(train, keys, train.speed(u), train.kelvin(node), ratio, angle)


def is_lossy(keys: Keys) -> bool:
    return bool(keys["friction_model"] != "none" or keys.get("no_load_torque") or "fault_efficiency" in keys)


def mesh(
    train: Drivetrain, name: str, keys: Keys, u1: Weights, u2: Weights, ratio: float, first: int = 0
) -> list[Element]:
    """`keys` are its own. `first` counts the block's elements before these."""
    losses = losses_of(train, name, keys, u1, ratio)
    if keys.get("compliant"):
        return compliant(train, name, losses, u1, u2, Link(1 / ratio))
    place = train.memory(0)
    if keys["friction_model"] == "map":
        figure = (len(train.elements) + first) * len(ELEMENT_FIGURES) + ELEMENT_FIGURES.index("second effort")
        wanted = losses.map_row(Expression(Op.FIGURE, key=figure, nominal=train.power / train.nominal(u1)))
        train.when(wanted - place, {place: wanted})
    v, heat = {node: ratio * weight for node, weight in u2.items()}, int(losses.temperature.key)
    rigid = Element(Kind.MESH, u1, [0, 0, is_lossy(keys)], v, input=losses.viscous(), heat=heat)
    rigid.limit = lambda at_rest, side, load: losses.limit(at_rest, side == load, place)
    return [rigid]


@dataclass
class Link:
    """What a block adds to the compliant mesh."""

    n: Value
    stiffening: Value = 1
    stiffening_slope: Value = 0  # over member 1's angle
    one_sided: bool = False
    slip_limit: Value | None = None


def spring_law(keys: Keys, z: Expression) -> tuple[Expression, Expression, float]:
    """The effort, its integral, and its first slope."""
    if "spring_table" not in keys:
        return keys["stiffness"] * z, keys["stiffness"] * z**2 / 2, keys["stiffness"]
    points, efforts = keys["wind_up_table"], keys["spring_table"]
    effort, energy = tabled_spring(abs(z), points, efforts)
    return sign(z) * effort, energy, float(np.diff(efforts)[0] / np.diff(points)[0])


def compliant(train: Drivetrain, name: str, losses: Mesh, u1: Weights, u2: Weights, link: Link) -> list[Element]:
    keys, torque = losses.keys, train.power / train.nominal(u2)
    teeth, ripple, gap = keys.get("teeth", 0), keys.get("stiffness_ripple", 0), keys.get("backlash", 0)
    phase, softening = teeth * losses.angle, keys.get("fault_softening", 0)
    n = link.n + keys.get("error_amplitude", 0) * teeth * cos(phase)
    fault, fault_slope, fault_rate = losses.fault()
    rippled, sound = 1 + ripple * cos(phase), 1 - softening * fault
    m = rippled * sound * link.stiffening
    m_slope = -ripple * teeth * sin(phase) * sound - rippled * softening * fault_slope
    m_slope = m_slope * link.stiffening + rippled * sound * link.stiffening_slope

    first_slope = spring_law(keys, ZERO)[2]
    x = train.variable(0, torque / first_slope, 0.1 if gap or link.one_sided else 1e-3)
    train.states[int(x.key)].grows = not gap and not link.one_sided
    train.publish(f"{name}.{keys.get('prefix', '')}wind_up", x, x.nominal)
    z = maximum(x - gap / 2, 0) if link.one_sided else x - clip(x, -gap / 2, gap / 2) if gap else x
    f, energy, _ = spring_law(keys, z)
    closing = sized(n * train.speed(u1) - train.speed(u2), train.nominal(u2))
    damping = keys["damping_time"] * first_slope

    limit = keys.get("slip_torque") if link.slip_limit is None else link.slip_limit
    if limit is not None and (gap or ripple or keys.get("hysteresis_torque")):
        raise ValueError("The reference lets only a plain spring slip.")
    if limit is not None and not damping:
        assert isinstance(limit, float)
        rate, _ = bounded(train, x, closing, -limit / first_slope, limit / first_slope)
    else:
        free = m * f + damping * closing
        rate = closing if limit is None else closing - (free - clip(free, -limit, limit)) / damping
        train.set_rate(x, rate)
    damper = capped(damping * rate, m * f) if gap or link.one_sided else damping * rate
    held, rubbing = hysteresis(train, keys, rate)
    effort = sized(m * f + damper + held, torque)
    load = sized(n * effort + m_slope * energy, train.power / train.nominal(u1))
    train.stored += m * energy

    loss = damper * rate + effort * (closing - rate) + rubbing + rippled * softening * fault_rate * energy
    place = losses.map_row(load) if keys["friction_model"] == "map" else ZERO

    def friction(at_rest: bool, side: int, unused_load: int) -> tuple[Value, Value]:
        (offset, driving), (_, driven) = (losses.limit(at_rest, drives, place) for drives in (True, False))
        return offset + abs(load) * where(load > 0, *(driving, driven)[::side]), 0

    heat = int(losses.temperature.key)
    return [
        Element(Kind.FRICTION, u1, [0, 0, 1], input=losses.viscous(), limit=friction, heat=heat),
        Element(Kind.LAW, u1, input=load, loss=loss, heat=heat),
        Element(Kind.LAW, u2, input=-effort),
    ]
