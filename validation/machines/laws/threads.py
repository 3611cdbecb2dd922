"""The contact of a worm or a screw."""

import math

from validation.machines.drivetrain import Drivetrain, Keys, Law
from validation.machines.expressions import Expression, Value, bilinear, clip, exp, where
from validation.machines.laws.elastic import capped
from validation.machines.laws.signals import bounded
from validation.machines.network import CLEAR, MOVING, UNCLEAR, Element, Kind

FEET_A_MINUTE = 0.00508  # m/s


def sliding_friction(train: Drivetrain, keys: Keys, speed: Expression) -> Value:
    model = keys.get("friction_model", "constant")
    if model == "table":
        tables = keys["sliding_speed_table"], keys["temperature_table"], keys["friction_map"]
        return bilinear(speed, train.kelvin(keys["thermal"]), *tables)
    if model == "agma":
        rate = (speed**2) ** 0.5 / FEET_A_MINUTE  # not `abs`, which is negative in a step that overshoots its event
        return where(rate < 10, 0.124 * exp(-0.074 * rate**0.645), 0.103 * exp(-0.110 * rate**0.45) + 0.012)
    excess = (keys["static_friction"] - keys["coulomb_friction"]) * keys["stribeck"]
    found: Value = keys["coulomb_friction"] + excess * exp(-3 * speed / keys["stribeck_velocity"])
    return found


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
    force, v_n, v_t = train.power / train.nominal(closing), train.speed(closing), train.speed(sliding)

    stiffness, gap = keys["contact_stiffness"], keys.get("backlash", 0) * abs(closing[nut])
    x = train.variable(0, force / stiffness, 0.1 if gap else 0.01)
    train.set_rate(x, v_n)
    depth, damper = x - clip(x, -gap / 2, gap / 2) if gap else x, keys["contact_damping"] * v_n
    damper = capped(damper, stiffness * depth) if gap else damper
    normal = stiffness * depth + damper
    train.stored += stiffness * depth**2 / 2

    travel = train.variable(0, 1, 1)
    _, side = bounded(train, travel, v_t / keys["stick_distance"], -1, 1)
    static = keys["static_friction"] * abs(normal)
    stuck = static * travel + keys["stick_damping"] * v_t
    stuck = clip(stuck, -static, static) if gap or keys.get("cap_friction") else stuck
    friction = where(side, side * abs(normal) * sliding_friction(train, keys, side * v_t), stuck)

    for output, value in {"normal_force": normal, "axial_force": flank * normal, "friction_force": friction}.items():
        train.publish(f"{name}.{output}", value, force)
    if "worm" in keys:
        train.publish(
            f"{name}.output_torque", -closing[screw] * normal - sliding[screw] * friction, train.torque(screw)
        )
    on_edge = (abs(travel) > 1 - 1e-4) * (abs(v_t) < CLEAR * train.nominal(sliding))
    train.publish(f"{name}.stuck", where(on_edge, UNCLEAR, where(side, MOVING, 0)), 1)
    return [
        Element(Kind.LAW, closing, input=normal, loss=damper * v_n),
        Element(Kind.LAW, sliding, input=friction, loss=friction * v_t),
    ]


LAWS: dict[str, Law] = dict.fromkeys(("WormGear", "Leadscrew"), thread)
