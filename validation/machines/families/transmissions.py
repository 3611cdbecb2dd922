"""Clutches, shifts, freewheels and vehicles."""

from random import Random

from validation.machines.sketch import Sketch


def clutch_launch(dice: Random) -> Sketch:
    m = Sketch(dice, power=(1e3, 5e5), duration=(1, 10))
    m.shaft("engine", (150, 500), start=0.5)
    m.shaft("disc", m.nodes["engine"].speed)
    m.body("flywheel", "engine", (0.1, 0.3))
    m.clutch("clutch", "engine", "disc", (1.1, 2), thermal="lining")
    m.add("plate", "ThermalMass", thermal="lining", **m.heat_capacity((100, 600)))
    m.cooling("air", "lining", (500, 5000))
    hub = m.body("hub", "disc", (0.005, 0.03))
    m.spring("damper", "disc", "load", m.elastic("disc", hub, (15, 200), m.or_zero((0.005, 0.2))))
    m.body("machine", "load", (0.2, 0.6))
    m.drag("windage", "load", (0.1, 0.6))
    m.effort_input("engine")
    m.phase(0.05, engine=m.draw((0.5, 0.9)))
    m.hand_over((0.1, 0.4), "clutch")
    m.phase(0.35)
    m.phase(0.15, engine=-0.2)
    m.phase(0.1, clutch=0)
    return m


def dual_clutch_shift(dice: Random) -> Sketch:
    m = Sketch(dice, power=(2e4, 4e5), duration=(2, 12))
    low, step = m.draw((6, 14)), m.draw((1.25, 1.8))
    m.shaft("engine", (250, 600), start=0.4)
    m.body("flywheel", "engine", (0.05, 0.15))
    m.clutch("odd", "engine", "first_shaft", (1.2, 2))
    m.gear("first", "first_shaft", "axle", low)
    m.follow("second_shaft", "axle", step / low)
    m.gear("second", "second_shaft", "axle", low / step)
    m.clutch("even", "engine", "second_shaft", (1.2, 2))
    gears = m.body("gears", "axle", (0.01, 0.03))
    m.spring("half_shafts", "axle", "wheels", m.elastic("axle", gears, (20, 120), (0.02, 0.3)))
    m.body("car", "wheels", (0.6, 1.5))
    m.drag("air", "wheels", (0.02, 0.2))
    m.effort_input("engine")
    m.phase((0.2, 0.3), engine=m.draw((0.5, 0.9)), odd=1)
    m.hand_over((0.04, 0.15), "even", "odd")
    m.phase(0.3)
    m.phase(0.1, engine=-0.15)
    m.hand_over((0.04, 0.15), "odd", "even")
    m.phase(0.15)
    return m


def planetary_shift(dice: Random) -> Sketch:
    """A freewheel holds the ring in low gear, and a clutch locks the set for direct drive."""
    m = Sketch(dice, power=(200, 3e5), duration=(1, 10))
    ratio = m.draw((1.5, 4))
    m.shaft("input", (100, 500))
    m.follow("ring", "input")
    m.follow("output", "input", 1 + ratio)
    losses = m.losses(True, "sun_", "ring_", loss=(0.003, 0.03))
    m.add("set", "Planetary", sun="input", ring="ring", carrier="output", ratio=ratio, **losses)
    m.body("turbine", "input", (0.03, 0.1))
    m.body("drum", "ring", (0.005, 0.03))
    m.body("load", "output", (0.1, 0.3))
    m.add("sprag", "OneWayClutch", base="ground", follower="ring")
    m.clutch("direct", "input", "ring", (1.3, 2.5))
    m.drag("road", "output", (0.02, 0.1))
    m.effort_input("input")
    m.phase((0.2, 0.3), input=m.draw((0.6, 1)))
    m.hand_over((0.05, 0.2), "direct")
    m.phase(0.3)
    m.phase(0.1, input=-0.2)
    m.phase(0.2, input=0.8, direct=0)
    return m


def drive_cycle(dice: Random) -> Sketch:
    m = Sketch(dice, power=(250, 4e5), duration=(40, 1500))
    second = 1 / m.duration
    m.shaft("motor", (300, 1400))
    rotor = m.body("rotor", "motor", (0.3 * second, 1.5 * second))
    m.gear("reducer", "motor", "axle", (6, 14))
    m.spring("half_shafts", "axle", "wheel", m.elastic("axle", rotor, (3 / second, 10 / second), (0.08, 0.4)))
    m.body("wheels", "wheel", (0.1 * second, 0.4 * second))
    m.clutch("brake", "wheel", "ground", (1, 2))
    m.drag("air", "wheel", (0.3, 0.7))
    m.rack("tyre", "wheel", "body", (0.25, 0.5), lossy=False)
    m.body("vehicle", "body", (8 * second, 25 * second))
    m.friction("rolling", "body", (0.03, 0.08))
    m.effort_input("motor")
    for _ in range(2):
        m.phase((0.1, 0.25), motor=m.draw((0.4, 1)), brake=0)
        m.phase((0.05, 0.15), motor=-m.or_zero((0.05, 0.2)) * 40 * second)
        m.phase((0.1, 0.2), motor=0, brake=m.draw((0.4, 1)))
    return m


def limited_slip_axle(dice: Random) -> Sketch:
    m = Sketch(dice, power=(5e3, 3e5), duration=(1, 20))
    ratio = m.draw((2.5, 6))
    m.shaft("shaft", (100, 400), start=m.draw((0.2, 0.5)))
    m.body("engine", "shaft", (0.1, 0.4))
    for side in ("left", "right"):
        m.follow(side, "shaft", ratio)
        m.body(f"{side}_wheel", side, (0.02, 0.1))
        m.drag(f"{side}_road", side, (0.35, 0.6))
    losses = m.losses(True, "crown_") | {"side_efficiency": m.draw((0.4, 0.9))}
    m.add("differential", "Differential", drive="shaft", left="left", right="right", ratio=ratio, **losses)
    m.clutch("brake", "left", "ground", (0.3, 1))
    m.effort_input("shaft")
    m.phase(0.3, shaft=m.draw((0.6, 1)))
    m.phase((0.1, 0.3), brake=1)
    m.phase(0.3, brake=0)
    m.phase(0.15, shaft=-0.1)
    return m


def starter_freewheel(dice: Random) -> Sketch:
    m = Sketch(dice, power=(300, 1e4), duration=(0.5, 4))
    m.shaft("motor", (300, 900))
    m.body("armature", "motor", (0.02, 0.08))
    voltage = m.motor("starter", "motor", (0.3, 0.6))
    m.gear("pinion", "motor", "ring_gear", (10, 25))
    m.follow("crank", "ring_gear")
    m.add("freewheel", "OneWayClutch", base="ring_gear", follower="crank")
    m.body("flywheel", "crank", (0.05, 0.2))
    m.friction("pistons", "crank", (0.1, 0.3), (0.05, 0.2))
    m.users("compression", "Ripple", "crank", (0.3, 0.9), order=dice.choice([1, 2, 3]), phase=0)
    m.effort_input("crank")
    m.phase((0.4, 0.6), starter=voltage)
    m.phase(0.15, crank=m.draw((0.8, 1.5)))
    m.phase(0.3, starter=0, crank=0.4)
    return m


def torque_limiter(dice: Random) -> Sketch:
    m = Sketch(dice, power=(20, 2e5), duration=(0.05, 3))
    m.shaft("motor", (50, 300), start=1)
    m.body("rotor", "motor", (0.3, 2))
    m.clutch("limiter", "motor", "hub", (1.5, 3))
    hub = m.body("flange", "hub", (0.01, 0.05))
    m.spring("shaft", "hub", "tool", m.elastic("hub", hub, (15, 200), m.or_zero((0.005, 0.1))), load=0.5)
    m.body("head", "tool", (0.02, 0.1))
    m.clutch("jam", "tool", "ground", (4, 8))
    m.effort_input("motor")
    m.effort_input("tool")
    m.phase(0.15, motor=0.5, tool=-0.5, limiter=1)
    m.phase((0.1, 0.25), jam=1)
    m.phase(0.6, jam=0, motor=0.9)
    return m


def two_brakes(dice: Random) -> Sketch:
    """Both lock one motion, so the manual's rule splits the load."""
    m = Sketch(dice, power=(100, 1e6), duration=(0.5, 100))
    m.shaft("motor", (50, 300), start=1)
    m.body("rotor", "motor", (0.05, 0.2))
    m.gear("gear", "motor", "drum", (5, 200), lossy=False)
    m.body("load", "drum", (0.02, 0.1))
    m.clutch("service", "motor", "ground", (0.8, 1.2))
    m.clutch("safety", "drum", "ground", (1, 2))
    m.effort_input("drum")
    m.phase(0.1, drum=m.draw((0.1, 0.4)), service=1)
    m.phase(0.3, safety=1)
    m.phase(0.15, drum=m.draw((1.3, 1.75)))
    m.phase(0.15, drum=-m.draw((0.2, 0.7)))
    m.phase(0.15, drum=-m.draw((2, 6)))
    m.phase(0.15, drum=0)
    return m


FAMILIES = [
    clutch_launch,
    dual_clutch_shift,
    planetary_shift,
    drive_cycle,
    limited_slip_axle,
    starter_freewheel,
    torque_limiter,
    two_brakes,
]
