"""Servo axes, actuators and reducers, from a watch's train to a ratio of a million."""

from random import Random

from validation.machines.sketch import Sketch


def servo_with_backlash(dice: Random) -> Sketch:
    m = Sketch(dice, power=(5, 1e4), duration=(0.05, 2))
    m.shaft("motor", (150, 600))
    m.body("rotor", "motor", (0.03, 0.15))
    m.gear("gear", "motor", "output", (5, 160))
    arm = m.draw((0.02, 0.15))
    m.spring("teeth", "output", "arm", m.elastic("output", arm, (10, 100), (0.03, 0.4)), gap=m.draw((0.3, 10)))
    m.body("link", "arm", arm)
    m.friction("seal", "arm", (0.02, 0.15), (0.01, 0.2))
    voltage = m.motor("drive", "motor", (0.2, 0.6))
    for share in (1, 0, -m.draw((0.3, 1)), m.draw((0.1, 0.6)), 0):
        m.phase((0.12, 0.3), drive=share * voltage)
    return m


def rack_axis(dice: Random) -> Sketch:
    m = Sketch(dice, power=(50, 3e4), duration=(0.1, 5))
    m.shaft("motor", (150, 500))
    m.body("rotor", "motor", (0.02, 0.1))
    m.stage("gear", "motor", "pinion", (3, 10))
    m.rack("mesh", "pinion", "rack", (0.015, 0.08))
    table = m.draw((0.03, 0.12))
    law = m.elastic("rack", table, (15, 150), m.or_zero((0.02, 0.3), 0.15))
    m.spring("teeth", "rack", "table", law, gap=m.or_zero((0.3, 8), 0.15))
    m.body("carriage", "table", table)
    m.friction("guide", "table", (0.03, 0.2), (0.01, 0.1))
    m.speed_input("motor")
    for speed in (1, 1, 0, 0, -0.5, 0.2, 0):
        m.phase((0.08, 0.22), motor=speed)
    return m


def gimbal(dice: Random) -> Sketch:
    """Microradians on a flexure, with a mirror behind a second spring."""
    m = Sketch(dice, power=(1e-12, 1e-5), duration=(0.02, 3))
    m.shaft("frame", (1e-5, 1e-2))
    frame = m.body("yoke", "frame", (0.003, 0.03))
    m.spring("flexure", "ground", "frame", m.elastic("frame", frame, (5, 60), m.or_zero((0.001, 0.05))))
    m.spring("mount", "frame", "mirror", m.elastic("frame", frame / 4, (60, 500), m.or_zero((0.001, 0.02))))
    m.body("glass", "mirror", frame / 4)
    m.effort_input("frame")
    for _ in range(3):
        m.phase((0.2, 0.5), frame=dice.uniform(-1, 1))
    return m


def warm_gearmotor(m: Sketch, ratio: tuple[float, float], run_up: tuple[float, float]) -> tuple[float, float]:
    """A motor whose winding heats a gear whose efficiency follows. Returns the voltage and the run-up time."""
    m.shaft("motor", (200, 700))
    voltage = m.motor("drive", "motor", (0.15, 0.4), thermal="winding")
    rotor = m.body("rotor", "motor", run_up)
    worst = m.draw((0.45, 0.8))
    keys = m.heat_capacity((30, 200))
    keys["temperature_table"] = [273.0, 298.0, 333.0]
    keys |= {"efficiency_table": [worst, worst + 0.08, worst + 0.12], "friction_model": "temperature"}
    m.follow("stem", "motor", reduction := m.draw(ratio))
    m.add("gear", "SimpleGear", base="motor", follower="stem", ratio=reduction, thermal="housing", **keys)
    m.add("copper", "ThermalMass", thermal="winding", **m.heat_capacity((50, 400)))
    m.add("mount", "Conductor", base="winding", follower="housing", conductance=m.power / m.draw((20, 80)))
    m.cooling("air", "housing", (30, 120))
    return voltage, rotor


def valve_actuator(dice: Random) -> Sketch:
    m = Sketch(dice, power=(2, 500), duration=(3, 120))
    voltage, rotor = warm_gearmotor(m, (300, 3e4), (0.002, 0.02))
    m.body("disc", "stem", rotor * m.draw((1e-3, 0.1)))
    m.friction("packing", "stem", (0.1, 0.3))
    m.stop("seat", "stem", m.elastic("stem", rotor, (10, 100), m.or_zero((0.01, 0.3))), 0, m.draw((0.15, 0.25)))
    m.phase(0.4, drive=voltage)
    m.phase((0.05, 0.2), drive=0)
    m.phase(0.4, drive=-voltage)
    m.phase(0.08, drive=0)
    return m


def thermal_duty(dice: Random) -> Sketch:
    m = Sketch(dice, power=(20, 2e4), duration=(1000, 86400))
    voltage, _ = warm_gearmotor(m, (10, 300), (0.05 / m.duration, 1 / m.duration))
    m.drag("mixer", "stem", (0.3, 0.8))
    m.friction("gland", "stem", (0.03, 0.1))
    for _ in range(3):
        m.phase((0.1, 0.3), drive=voltage * m.draw((0.6, 1.1)))
        m.phase((0.05, 0.2), drive=0)
    return m


def lossy_reducer(dice: Random) -> Sketch:
    """Four stages with no inertia between them, which hold, lift, come to rest and are driven back."""
    m = Sketch(dice, power=(0.1, 1e5), duration=(0.05, 100))
    m.shaft("motor", (100, 2000))
    m.body("rotor", "motor", (0.05, 0.2))
    m.gear("spur", "motor", "s1", -m.draw((2, 8)))
    m.stage("second", "s1", "s2", (3, 12))
    m.stage("third", "s2", "s3", (3, 12))
    m.gear("last", "s3", "output", (3, 100))
    m.body("load", "output", (1e-4, 0.1))
    m.effort_input("motor")
    m.effort_input("output")
    weight = m.draw((0.3, 0.6))
    m.phase(0.05, motor=weight * dice.uniform(0.96, 1.04), output=-weight)
    m.phase((0.005, 0.015), motor=1.2)
    m.phase(0.4, motor=weight * dice.uniform(0.96, 1))
    m.phase((0.1, 0.2), motor=0.1 * weight)
    m.phase((0.2, 0.3), motor=1.3)
    m.phase(0.1, motor=weight)
    return m


def telescope_drive(dice: Random) -> Sketch:
    """A ratio of up to a million, whose only inertia is at the slow end."""
    m = Sketch(dice, power=(0.01, 100), duration=(1, 3000))
    m.shaft("motor", (50, 600))
    each = m.draw((1e4, 1e6)) ** (1 / 5)
    for number, sun in enumerate(("motor", "s1", "s2", "s3", "s4"), 1):
        m.stage(f"stage{number}", sun, f"s{number}", each, lossy=False)
    tube = m.body("tube", "s5", (0.02, 0.3))
    m.friction("bearing", "s5", (0.05, 0.3), (0.2, 1))
    m.stop("limit", "motor", m.elastic("motor", tube, (10, 100), 0), 10, 10)
    m.effort_input("motor")
    for torque in (1, 0, -m.draw((0.5, 1)), 0.02):
        m.phase((0.15, 0.35), motor=torque)
    return m


def watch_train(dice: Random) -> Sketch:
    """A barrel runs down through three pairs of wheels into a fly."""
    m = Sketch(dice, power=(1e-7, 1e-3), duration=(5, 2e4))
    m.shaft("barrel", (3e-4, 0.1))
    stiffness = m.torque("barrel") / (m.nodes["barrel"].speed * m.duration * m.draw((0.2, 2)))
    m.spring("mainspring", "ground", "barrel", {"stiffness": stiffness, "damping": 0}, load=1)
    for base, follower in (("barrel", "centre"), ("centre", "third"), ("third", "fly")):
        m.gear(f"{follower}_pinion", base, follower, -1 / m.draw((6, 14)))
    m.body("vanes", "fly", (0.02 / m.duration, 1 / m.duration))
    m.drag("air", "fly", (0.4, 0.8))
    m.friction("pivot", "fly", (0.03, 0.15))
    m.effort_input("centre")
    m.phase((0.3, 0.5))
    m.phase((0.05, 0.1), centre=-m.draw((0.05, 0.2)))
    m.phase(0.5, centre=0)
    return m


def stick_slip(dice: Random) -> Sketch:
    """A slow drive through a soft shaft, with a large steady load that a wound spring carries."""
    m = Sketch(dice, power=(1e-4, 1e4), duration=(0.5, 300))
    m.shaft("drive", (0.01, 20), start=1)
    m.shaft("bit", m.nodes["drive"].speed)
    cycles, load = m.draw((10, 100)), m.or_zero((1, 300))
    run_up = m.draw((0.02, 0.5)) / cycles / 6
    m.spring("string", "drive", "bit", m.elastic("bit", run_up, cycles, m.or_zero((0.002, 0.05))), load=load)
    m.body("collar", "bit", run_up)
    m.friction("rock", "bit", 1, static_ratio=m.draw((1.1, 1.8)))
    m.gear("gear", "bit", "table", (2, 300), lossy=False)
    m.body("weight", "table", run_up / 10)
    m.speed_input("drive")
    m.effort_input("table")
    m.phase(0.6, drive=1, table=-load)
    m.phase(0.4, drive=m.draw((0.3, 3)))
    return m


FAMILIES = [
    servo_with_backlash,
    rack_axis,
    gimbal,
    valve_actuator,
    thermal_duty,
    lossy_reducer,
    telescope_drive,
    watch_train,
    stick_slip,
]
