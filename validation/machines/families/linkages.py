"""Differentials with friction, ratios that move, belts, and threads with gaps."""

import math
from random import Random
from typing import Any

from validation.machines.families.parts import (
    gap_of,
    on_the_road,
    springy,
    tyre,
    vehicle,
)
from validation.machines.sketch import Sketch


def split_grip(dice: Random) -> Sketch:
    """A limited-slip differential, with one wheel on ice."""
    m = Sketch(dice, power=(1e3, 1e6), duration=(4, 30))
    run_up = on_the_road(m, start=m.or_zero((0.1, 0.5)))
    weight = vehicle(m, "road", run_up)
    m.follow("other", "wheel")
    m.signal_input("ice")
    for side, grip in (("wheel", "1 - ice"), ("other", 1)):
        m.body(f"{side}_rim", side, run_up * m.draw((0.02, 0.05)))
        tyre(m, f"{side}_tyre", side, "road", weight * m.draw((0.25, 0.5)), grip=grip)
    ratio, torque = m.draw((2, 6)), m.torque("wheel")
    m.follow("propshaft", "wheel", 1 / ratio)
    m.body("flange", "propshaft", run_up * m.draw((0.02, 0.2)))
    keys = {"bias_ratio": 1 + m.or_zero((0.5, 4)), "coast_bias_ratio": 1 + m.or_zero((0.3, 2))}
    keys |= {"preload": torque * m.or_zero((0.01, 0.2)), "max_torque": torque * m.or_zero((0.1, 1))}
    keys |= {"viscous_friction": m.or_zero((0.1, 3), 0.5) * torque / m.nodes["wheel"].speed, **m.losses(True, "crown_")}
    m.add("axle", "LimitedSlipDifferential", drive="propshaft", left="wheel", right="other", ratio=ratio, **keys)
    m.effort_input("propshaft")
    m.phase(0.1, propshaft=0.5)
    m.phase((0.1, 0.2), propshaft=m.draw((0.5, 1)), ice=1 - m.draw((0.05, 0.4)))
    m.phase((0.1, 0.2), axle=1)
    m.phase((0.1, 0.2), propshaft=-m.draw((0.3, 0.6)), axle=0)
    m.phase(0.2, propshaft=0, ice=0)
    return m


def torsen(dice: Random) -> Sketch:
    m = Sketch(dice, power=(1, 1e6), duration=(0.3, 100))
    m.shaft("cage", (3, 300))
    m.body("case", "cage", (0.01, 0.05))
    ratio, keys = m.draw((1, 4)), {"efficiency": m.draw((0.6, 0.9)), "lead_angle": m.draw((25, 45))}
    m.follow("spin", "cage", 1 / ratio)
    m.body("worms", "spin", (1e-3, 5e-3))
    for side in ("left", "right"):
        m.follow(side, "cage")
        m.body(f"{side}_wheel", side, (0.02, 0.1))
        ports = {"sun": side, "planet": "spin", "carrier": "cage", "right_handed": side == "right"}
        m.add(f"{side}_mesh", "SunPlanetWorm", ratio=ratio, **ports, **keys, **m.heat_capacity())
        m.clutch(f"{side}_road", side, "ground", (0.5, 0.8))
    voltage = m.motor("drive", "cage", (0.2, 0.6))
    for share, left, right in ((1, 0.6, 0.5), (1, 0.1, 1), (1, 1, 0.15), (-0.5, 0.7, 0.4), (0, 1, 1)):
        m.phase((0.12, 0.3), drive=share * voltage, left_road=left * m.draw((0.6, 1)), right_road=right)
    return m


def variator(dice: Random) -> Sketch:
    """A flywheel drives a load through a ratio that passes zero."""
    m = Sketch(dice, power=(0.1, 1e6), duration=(0.3, 300))
    m.shaft("flywheel", (10, 5000), start=1)
    m.body("rotor", "flywheel", (0.5, 3))
    top, load = m.draw((0.01, 3)), m.draw((0.03, 0.15))
    m.shaft("output", m.nodes["flywheel"].speed * top)
    m.body("load", "output", load)
    m.friction("road", "output", (0.03, 0.2), (0.01, 0.1))
    law = springy(m, "output", load, (20, 200), (0.05, 0.5))
    keys = law | m.losses(True, "", loss=(0.03, 0.2)) | {"backlash": gap_of(m, "output", law, m.or_zero((0.3, 3), 0.6))}
    m.add("gear", "VariableGear", base="flywheel", follower="output", shift_time=m.time_of((0.03, 0.1)), **keys)
    m.phase(0.05)
    for share in (1, 0.4, -0.5, 0):
        m.phase((0.15, 0.35), gear=share * top)
    return m


def cardan_shaft(dice: Random) -> Sketch:
    m = Sketch(dice, power=(0.1, 1e7), duration=(0.05, 100))
    turns = m.draw((10, 100))
    m.shaft("motor", 2 * math.pi * turns / m.duration)
    rotor, bend = m.body("rotor", "motor", (0.03, 0.1)), m.draw((2, 40))
    for name, base, follower, run_up in (("front", "motor", "tube", rotor / 100), ("rear", "tube", "axle", rotor / 10)):
        m.follow(follower, base)
        m.body(f"{name}_load", follower, run_up)
        law = springy(m, follower, run_up, (1.5 * turns, 8 * turns), (0.03, 0.3))
        keys = {"bend_angle": bend * m.draw((0.8, 1)), "initial_angle": dice.choice((0, math.pi / 2, 0.4))}
        m.add(name, "UniversalJoint", base=base, follower=follower, **law, **keys, **m.losses(name == "rear", ""))
    m.drag("work", "axle", (0.3, 1))
    voltage = m.motor("drive", "motor", (0.1, 0.4))
    m.phase((0.5, 0.7), drive=voltage)
    m.phase(0.35, drive=0)
    return m


def piston_pump(dice: Random) -> Sketch:
    m = Sketch(dice, power=(0.01, 1e6), duration=(0.05, 100))
    turns, radius = m.draw((4, 40)), m.draw((0.002, 1))
    m.shaft("crank", 2 * math.pi * turns / m.duration, start=0)
    m.body("flywheel", "crank", (0.05, 0.2))
    m.follow("piston", "crank", 1 / radius, slide=True)
    piston = m.body("slug", "piston", (1e-3, 0.02))
    law = springy(m, "piston", piston, (6 * turns, 30 * turns), (0.1, 0.6))
    keys = {"rod_length": radius * m.draw((1.8, 6)), "offset": radius * m.or_zero((0.05, 0.6), 0.5), **law}
    keys |= {"initial_angle": m.or_zero((0.1, 6)), "backlash": gap_of(m, "piston", law, m.or_zero((0.3, 3), 0.6))}
    m.add("rod", "SliderCrank", crank="crank", slider="piston", crank_radius=radius, **keys, **m.losses(True, ""))
    m.friction("rings", "piston", (0.1, 0.6), (0.1, 0.5))
    voltage = m.motor("drive", "crank", (0.15, 0.5))
    m.effort_input("piston")
    m.phase((0.5, 0.7), drive=voltage)
    m.phase(0.35, drive=0, piston=dice.uniform(-1, 1))
    return m


def valve_train(dice: Random) -> Sketch:
    """The follower may float at the top speed."""
    m = Sketch(dice, power=(0.01, 1e5), duration=(0.03, 30))
    turns, lift = m.draw((4, 30)), m.draw((1e-3, 0.1))
    m.shaft("cam", 2 * math.pi * turns / m.duration)
    m.body("lobe", "cam", (1e-3, 0.01))
    m.follow("valve", "cam", 1 / lift, slide=True)
    valve = m.body("stem", "valve", 1 / (2 * math.pi * turns) * m.draw((0.1, 0.4)))
    m.spring(
        "spring",
        "ground",
        "valve",
        m.elastic("valve", valve, (0.7 * turns, 2 * turns), (0.02, 0.1)),
        load=-m.draw((0.1, 0.6)),
    )
    angles = [2 * math.pi * share for share in (0, 0.12, 0.25, m.draw((0.33, 0.45)), 0.55, 0.75, 1)]
    keys: dict[str, Any] = {"angle_table": angles, "lift_table": [lift * s for s in (0, 0.35, 1, 0.6, 0.05, 0, 0)]}
    keys |= springy(m, "valve", valve, (10 * turns, 40 * turns), (0.3, 0.8)) | m.losses(True, "", loss=(0.02, 0.2))
    m.add(
        "tappet",
        "Cam",
        cam="cam",
        follower="valve",
        lifts_off=dice.random() < 0.7,
        initial_angle=m.or_zero((0.1, 9), 0.5),
        **keys,
    )
    m.speed_input("cam")
    for speed in (1, 0.9, 0):
        m.phase((0.25, 0.4), cam=speed)
    return m


def belt_and_chain(dice: Random) -> Sketch:
    """A belt that slips at the start and under a jam, then a slack chain."""
    m = Sketch(dice, power=(0.1, 1e6), duration=(0.2, 100))
    m.shaft("motor", (30, 600))
    rotor, small = m.body("rotor", "motor", (0.01, 0.05)), m.draw((0.005, 0.5))
    for name, base, follower, run_up in (("belt", "motor", "lay", rotor / 2), ("chain", "lay", "drum", 2 * rotor)):
        large = small * m.draw((0.5, 4))
        m.follow(follower, base, large / small)
        m.body(f"{name}_load", follower, run_up)
        law = springy(m, follower, run_up, (20, 150), (0.03, 0.4))
        keys = {"strand_stiffness": law["stiffness"] / (2 * large**2), "damping_time": law["damping_time"]}
        keys |= {"base_radius": small, "follower_radius": large, **m.losses(True, "")}
        if name == "belt":
            tension, rim = m.torque(follower) / large * m.draw((0.8, 2)), small * m.nodes[base].speed
            keys |= {"pretension": tension, "mass_per_length": tension / rim**2 * m.or_zero((0.02, 0.6))}
            keys |= {"friction_coefficient": m.draw((0.25, 0.9)), "wrap_angle": m.draw((120, 180))}
        else:
            keys |= {"toothed": True, "backlash": gap_of(m, follower, law, m.or_zero((0.3, 10)))}
        m.add(name, "BeltDrive", base=base, follower=follower, **keys)
    m.clutch("jam", "drum", "ground", (2, 4))
    voltage = m.motor("drive", "motor", (0.1, 0.3))
    for share, jam in ((1, 0.05), (1, 1), (1, 0.1), (-0.5, 0), (0, 0.1)):
        m.phase((0.12, 0.3), drive=share * voltage, jam=jam)
    return m


def slack_worm(dice: Random) -> Sketch:
    """A gap, and friction over the sliding speed and the temperature."""
    m = Sketch(dice, power=(10, 3e4), duration=(1, 8))
    m.shaft("motor", (70, 320))
    rotor, load = m.body("rotor", "motor", (0.05, 0.2)), m.draw((0.003, 0.03))
    m.add("sump", "ThermalMass", thermal="oil", **m.heat_capacity((100, 1000)))
    mus = [[mu * thinning for thinning in (1, m.draw((0.7, 1)))] for mu in (0.12, 0.08, 0.05, 0.025)]
    keys = {
        "sliding_speed_table": [0, 0.1, 1, 5],
        "temperature_table": [m.ambient + 5, m.ambient + 60],
        "friction_map": mus,
    }
    gap = m.nodes["motor"].speed * m.time_of((1e-4, 3e-3)) / 40
    m.worm(
        "gear", "motor", "drum", (rotor, load), (100, 1500), friction_model="table", thermal="oil", backlash=gap, **keys
    )
    m.body("load", "drum", load)
    m.friction("seal", "drum", (0.02, 0.1))
    voltage = m.motor("drive", "motor", (0.2, 0.5))
    m.effort_input("drum")
    for share in (1, 0, -0.7, 0):
        m.phase((0.15, 0.35), drive=share * voltage, drum=dice.uniform(-0.3, 0.3))
    return m


def agma_jack(dice: Random) -> Sketch:
    m = Sketch(dice, power=(20, 1e4), duration=(0.5, 10))
    m.shaft("motor", (20, 150))
    rotor, load = m.body("rotor", "motor", (0.02, 0.1)), m.draw((1e-4, 3e-3))
    m.screw("thread", "motor", "platform", (rotor, load), (200, 3000), friction_model="agma", cap_friction=True)
    m.body("load", "platform", load)
    voltage = m.motor("drive", "motor", (0.1, 0.4))
    m.effort_input("platform")
    m.phase(0.1, platform=-m.draw((0.1, 0.4)))
    for share in (1, 0, -0.7, 0):
        m.phase((0.15, 0.3), drive=share * voltage)
    return m


FAMILIES = [split_grip, torsen, variator, cardan_shaft, piston_pump, valve_train, belt_and_chain, slack_worm, agma_jack]
