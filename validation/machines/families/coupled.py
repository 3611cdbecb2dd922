"""Bands, cones and dogs, tabled springs and loads, detents, pendulums and long shafts."""

import math
from random import Random
from typing import Any

from validation.machines.families.parts import (
    dog,
    hang,
)
from validation.machines.sketch import Sketch


def free_fall_winch(dice: Random) -> Sketch:
    """A cone lifts. A band, which a spring closes, holds far more one way than the other."""
    m = Sketch(dice, power=(100, 1e6), duration=(1, 100))
    m.shaft("engine", (2, 100), start=1)
    m.shaft("drum", m.nodes["engine"].speed)
    speed, torque = m.nodes["drum"].speed, m.torque("drum")
    m.body("barrel", "drum", (0.03, 0.1))
    radius, angle, mu, wrap = 0.02 * torque ** (1 / 3), m.draw((8, 20)), m.draw((0.1, 0.4)), m.draw((180, 330))
    keys: dict[str, Any] = {"outer_radius": radius, "slip_table": [0, speed], "temperature_table": [300, 500]}
    keys |= {
        "friction_map": [[mu, mu / 2], [mu * m.draw((0.7, 1.2)), mu / 2]],
        "initial_temperature": m.draw((280, 380)),
    }
    keys |= {"static_ratio": m.breakaway()}
    push = m.draw((1.6, 3)) * torque * math.sin(math.radians(angle)) / (mu * 0.9 * radius)
    cone = {"geometry": "cone", "inner_radius": 0.8 * radius, "faces": 1, "worn": False, "half_angle": angle}
    m.add(
        "cone", "FrictionClutch", base="engine", follower="drum", spring_force=0, piston_area=push / 6e5, **cone, **keys
    )
    pull = m.draw((1.5, 3)) * torque / radius / (math.exp(mu * math.radians(wrap)) - 1)
    band = {"geometry": "band", "wrap_angle": wrap, "spring_force": pull, "piston_area": -pull / 5e5}
    m.add("band", "FrictionClutch", base="ground", follower="drum", **band, **keys)
    m.speed_input("engine")
    m.effort_input("drum")
    m.phase(0.1, engine=1, drum=-m.draw((0.3, 0.7)))
    m.phase((0.15, 0.3), cone=6e5, band=6e5)
    m.phase((0.1, 0.2), cone=0, band=0)
    m.phase((0.1, 0.2), band=4.7e5)
    m.phase(0.2, band=0)
    m.phase(0.1, drum=m.draw((0.2, 1.5)))
    return m


def synchromesh(dice: Random) -> Sketch:
    m = Sketch(dice, power=(1e3, 5e5), duration=(0.5, 10))
    m.shaft("output", (20, 300), start=0.5)
    m.body("car", "output", (1, 3))
    m.drag("road", "output", (0.1, 0.5))
    m.shaft("input", 2 * m.nodes["output"].speed, start=m.draw((0.1, 1)))
    layshaft = m.body("layshaft", "input", (0.01, 0.05))
    m.friction("churning", "input", (0.005, 0.02), (0.005, 0.03))
    for name, ratio in (("low", m.draw((2, 3))), ("high", m.draw((1, 1.6)))):
        m.gear(f"{name}_pair", "input", f"{name}_wheel", ratio, lossy=False)
        dog(m, name, f"{name}_wheel", "output", layshaft, m.draw((0.3, 1)), 30, m.draw((0.01, 0.2)))
    m.effort_input("input")
    for gear in ("low", "high"):
        m.phase((0.03, 0.06), **{gear: 0.4})
        m.phase((0.1, 0.15), **{gear: 1})
        m.phase((0.1, 0.15), input=m.draw((0.5, 1)))
        m.phase(0.05, **{gear: 0})
        m.phase(0.1, input=0)
    return m


def crash_gear(dice: Random) -> Sketch:
    """Plain dogs, which go in only if a gap comes by while the speeds are near."""
    m = Sketch(dice, power=(1, 1e6), duration=(0.1, 30))
    m.shaft("motor", m.draw((30, 300)) / m.duration, start=m.draw((0.2, 0.5)))
    m.shaft("drum", m.nodes["motor"].speed, start=0.8)
    rotor = m.body("rotor", "motor", (0.3, 0.6))
    m.body("barrel", "drum", (0.3, 1))
    m.friction("bearing", "drum", (0.1, 0.3), (0.05, 0.3))
    dog(m, "dogs", "motor", "drum", rotor / 2, 0, dice.randint(3, 8), m.draw((0.05, 0.4)))
    m.effort_input("motor")
    m.phase(0.03, motor=0.5)
    m.phase((0.4, 0.5), dogs=1)
    m.phase(0.15, motor=-1)
    m.phase(0.1, dogs=0)
    m.phase(0.2, motor=0.2)
    return m


def selector(dice: Random) -> Sketch:
    """A hand moves a rail over its notches through a spring, and a lever behind it has notches of its own."""
    m = Sketch(dice, power=(1e-6, 1e3), duration=(0.05, 20))
    m.node("hand", speed := m.draw((1e-3, 1)), slide=True)
    rail, force, pitch = m.draw((1e-4, 2e-3)), m.torque("hand"), speed * m.time_of((0.05, 0.1))
    stiffness = force / pitch * m.draw((1, 10))
    mass = m.running_up("hand", rail)
    m.spring(
        "cable", "hand", "rail", {"stiffness": stiffness, "damping": m.draw((0.1, 1)) * math.sqrt(stiffness * mass)}
    )
    m.body("fork", "rail", rail)
    keys = {
        "peak_force": force,
        "width": pitch * m.draw((0.05, 0.99)),
        "notch_positions": [-pitch, 0, pitch, 2 * pitch],
    }
    rubbing = {"speed_table": [0, speed], "drag_table": [force * m.draw((0.02, 0.2))] * 2}
    m.add("balls", "SlideDetent", base="ground", follower="rail", **keys, **rubbing)
    radius = m.draw((3, 10)) * pitch
    m.shaft("lever", speed / radius)
    m.add("link", "RackPinion", pinion="lever", rack="rail", radius=radius, **m.losses(False))
    notches: dict[str, Any] = {"notch_positions": [0.6 * pitch / radius], "width": pitch / radius * m.draw((0.01, 0.5))}
    m.add(
        "switch",
        "Detent",
        base="ground",
        follower="lever",
        peak_torque=force * radius * m.draw((0.1, 1)),
        damping=m.or_zero((0.01, 0.1)) * m.power / (speed / radius) ** 2,
        **notches,
    )
    m.parameters(pace=speed, turn=m.time_of((0.25, 0.35)))
    m.add(
        "arm",
        "VelocitySource",
        slide="hand",
        velocity="pace * sin(pi * time / turn)",
        time_constant=m.time_of((1e-4, 1e-2)),
    )
    m.effort_input("rail")
    m.phase(0.6)
    m.phase(0.4, rail=-m.draw((0.1, 3)))
    return m


def cogging_mill(dice: Random) -> Sketch:
    """A spring and a friction that repeat, with a load that is scaled. It ends in a notch, or held by friction."""
    m = Sketch(dice, power=(1e-4, 1e6), duration=(0.05, 300))
    period = 2 * math.pi / dice.randint(1, 48)
    m.shaft("motor", period * m.draw((20, 150)) / m.duration)
    torque = m.torque("motor")
    m.body("rotor", "motor", (0.03, 0.15))
    voltage = m.motor("drive", "motor", (0.2, 0.5))
    points = [period * share for share in (-0.2, 0.1, 0.1 + m.draw((0.003, 0.2)), 0.4, m.draw((0.5, 0.79)))]
    cogs = [torque * m.draw((0.01, 0.2)) * side for side in (-1, 1, 1, -1, -1)]
    grinding = [torque * share for share in (0.02, 0.02, m.draw((0.2, 1.5)), 0.05, 0.02)]
    keys = {"position_table": points, "spring_table": cogs, "friction_table": grinding, "period": period}
    m.signal_input("feed")
    m.add(
        "stones",
        "TableCoupling",
        base="ground",
        follower="motor",
        scale="feed",
        initial_twist=dice.uniform(-9, 9),
        **keys,
    )
    for share, feed in ((1, 0.3), (1, 1), (-0.6, 0), (0, 1)):
        m.phase((0.15, 0.35), drive=share * voltage, feed=feed)
    return m


def shunting(dice: Random) -> Sketch:
    """Wagons meet on a ring spring with slack and much hysteresis."""
    m = Sketch(dice, power=(1, 1e7), duration=(0.5, 60))
    m.node("wagon", speed := m.draw((0.1, 5)), speed * m.draw((0.3, 1)), slide=True)
    m.node("rake", speed, slide=True)
    wagon, force = m.body("first", "wagon", (0.01, 0.04)), m.torque("wagon")
    m.body("others", "rake", (0.01, 0.2))
    law = m.elastic("wagon", wagon, (10, 60), m.or_zero((0.01, 0.1)))
    stroke, slack = force / law["stiffness"], m.draw((0.1, 5))
    points = [stroke * s for s in (-slack - 2, -slack - 1, -slack, slack, slack + 1)]
    keys: dict[str, Any] = {"position_table": points, "spring_table": [force * s for s in (-4, -1, 0, 0, 1)]}
    keys |= {
        "hysteresis_force": force * m.draw((0.05, 0.5)),
        "hysteresis_stiffness": law["stiffness"] * m.draw((0.5, 50)),
    }
    m.add("buffer", "SlideTableCoupling", base="wagon", follower="rake", damping=law["damping"], **keys)
    m.friction("shoes", "rake", (0.05, 0.3))
    m.effort_input("wagon")
    for share in (0, 0.6, -0.8, 0):
        m.phase((0.15, 0.35), wagon=share)
    return m


def unbalance(dice: Random) -> Sketch:
    """A motor throws a weight over the top, if it can, and lets it swing out."""
    m = Sketch(dice, power=(1e-3, 1e6), duration=(2, 200))
    m.shaft("axle", m.draw((30, 300)) / m.duration)
    hang(m, "weight", "axle", m.draw((0.3, 3)), m.draw((0.03, 0.2)), dice.uniform(-3, 3))
    m.friction("bearing", "axle", m.or_zero((0.005, 0.1)), m.or_zero((0.05, 0.5)))
    m.effort_input("axle")
    m.phase(0.2)
    m.phase((0.1, 0.2), axle=m.draw((0.5, 1.5)))
    m.phase(0.6, axle=0)
    return m


def drill_string(dice: Random) -> Sketch:
    """Waves in a long tube, whose bit has friction that falls with speed."""
    m = Sketch(dice, power=(10, 1e6), duration=(0.05, 100))
    modulus, density, bore = m.draw((26e9, 80e9)), m.draw((2700, 7850)), m.or_zero((0.5, 0.9))
    length = math.sqrt(modulus / density) * m.duration / (4 * m.draw((5, 40)))
    m.shaft("top", (3, 300))
    m.follow("bit", "top")
    speed, torque, tube = m.nodes["top"].speed, m.torque("top"), m.draw((0.003, 0.03))
    diameter = (32 * m.running_up("top", tube) / (math.pi * density * length * (1 - bore**4))) ** 0.25
    keys = {"length": length, "outer_diameter": diameter, "inner_diameter": bore * diameter, "shear_modulus": modulus}
    keys |= {"density": density, "damping_ratio": m.or_zero((0.003, 0.05), 0.15), "segments": 5, "initial_speed": 0}
    m.add("pipe", "FlexibleShaft", base="top", follower="bit", **keys)
    m.body("table", "top", tube * m.draw((0.5, 3)))
    m.body("collars", "bit", tube * m.draw((0.1, 1)))
    cutting = m.draw((0.1, 0.5)) * torque
    rock = {
        "speed_table": [0, 0.1 * speed, speed],
        "drag_table": [cutting * m.draw((1.1, 1.8)), cutting, 1.1 * cutting],
    }
    m.add("rock", "TableCoupling", base="ground", follower="bit", **rock)
    voltage = m.motor("drive", "top", (0.1, 0.4))
    for share in (1, m.draw((0.2, 0.6)), 0):
        m.phase((0.25, 0.4), drive=share * voltage)
    return m


FAMILIES = [free_fall_winch, synchromesh, crash_gear, selector, cogging_mill, shunting, unbalance, drill_string]
