"""Gears as data sheets describe them: losses, springs, gaps, errors and faults."""

import math
from random import Random
from typing import Any

from validation.machines.families.parts import (
    efficiency_map,
    fault,
    follow_steps,
    gap_of,
    hang,
    mains_motor,
    sheet,
    springy,
    worm_unit,
)
from validation.machines.sketch import Sketch


def data_sheet_winch(dice: Random) -> Sketch:
    """Its reverse efficiency is its own, and it breaks away."""
    m = Sketch(dice, power=(1e-3, 1e6), duration=(0.1, 300))
    m.shaft("motor", (10, 1000))
    rotor, ratio = m.body("rotor", "motor", (0.03, 0.15)), m.draw((2, 1000)) * dice.choice((-1, 1))
    back = m.draw((0.3, 0.95))
    keys: dict[str, Any] = sheet(m, "motor", (0.6, 0.98)) | {"reverse_model": "given", "reverse_efficiency": back}
    m.gear("gear", "motor", "drum", ratio, static_reverse_efficiency=back * m.draw((0.3, 1)), **keys)
    m.body("barrel", "drum", rotor / 10)
    m.spring("rope", "drum", "hook", m.elastic("drum", rotor / 3, (10, 80), m.or_zero((0.01, 0.2))))
    m.body("load", "hook", rotor / 3)
    m.clutch("brake", "motor", "ground", (1, 2))
    m.effort_input("motor")
    m.effort_input("hook")
    weight = m.draw((0.2, 0.5))
    m.phase(0.1, hook=-weight, brake=1)
    for share, brake in ((m.draw((1.2, 3.5)), 0), (0.9, 0), (0.1, 0), (1.1, m.or_zero((0.1, 1))), (-0.5, 0)):
        m.phase((0.1, 0.25), motor=share * weight, brake=brake)
    return m


def cold_gearmotor(dice: Random) -> Sketch:
    """A rated point, oil that thins as it warms, and a housing on a torque arm."""
    m = Sketch(dice, power=(1, 1e6), duration=(1, 3000))
    m.shaft("motor", (50, 500))
    rotor, ratio = m.body("rotor", "motor", (0.01, 0.05)), m.draw((3, 200))
    m.follow("output", "motor", ratio)
    m.follow("case", "output")
    m.body("casting", "case", rotor / 20)
    m.spring("arm", "ground", "case", m.elastic("case", rotor / 20, (100, 1000), (0.1, 0.5)))
    keys: dict[str, Any] = {"friction_model": "rated", "efficiency": m.draw((0.6, 0.85)), "reverse_model": "equal_loss"}
    keys |= {"rated_torque": m.torque("output"), "rated_speed": m.nodes["motor"].speed, **m.heat_capacity((100, 1000))}
    keys |= {"no_load_torque": m.torque("motor") * m.draw((0.01, 0.1))}
    keys |= {
        "temperature_table": [m.ambient + rise for rise in (2, 8, 30)],
        "loss_factor_table": [m.draw((1.2, 2)), 1, 0.8],
    }
    m.gear("gear", "motor", "output", ratio, housing="case", thermal="oil", **keys)
    m.cooling("fins", "oil", (100, 1000))
    m.body("load", "output", rotor / 2)
    voltage = m.motor("drive", "motor", (0.1, 0.3))
    m.effort_input("output")
    for share, load in ((1, -0.7), (0, -0.1), (1, 0.6), (-0.5, 0.3), (0, 0)):
        m.phase((0.12, 0.3), drive=share * voltage, output=load * m.draw((0.3, 1.2)))
    return m


def mapped_stages(dice: Random) -> Sketch:
    """A rigid and a compliant stage, each with a map of efficiencies."""
    m = Sketch(dice, power=(0.01, 1e7), duration=(0.1, 500))
    m.shaft("motor", (10, 1500))
    rotor, ratios = m.body("rotor", "motor", (0.02, 0.1)), [m.draw((0.2, 10)) * dice.choice((-1, 1)) for _ in range(2)]
    m.follow("middle", "motor", ratios[0])
    m.follow("output", "middle", ratios[1])
    m.add(
        "first", "SimpleGear", base="motor", follower="middle", ratio=ratios[0], **efficiency_map(m, "motor", "middle")
    )
    m.body("wheels", "middle", rotor / 5)
    keys = efficiency_map(m, "middle", "output") | springy(m, "output", rotor / 2, (20, 150), (0.02, 0.3))
    m.add("second", "SimpleGear", base="middle", follower="output", ratio=ratios[1], compliant=True, **keys)
    m.body("load", "output", rotor)
    voltage = m.motor("drive", "motor", (0.3, 0.8))
    m.effort_input("output")
    for share, load in ((1, -0.2), (1, 0.5), (-0.6, 0.8), (0, 0)):
        m.phase((0.15, 0.35), drive=share * voltage, output=load * m.draw((0.3, 1.2)))
    return m


def failing_rack(dice: Random) -> Sketch:
    """An efficiency that is a signal, and a pinion with a rough place that sets in."""
    m = Sketch(dice, power=(0.1, 1e5), duration=(0.1, 100))
    m.shaft("pinion", m.draw((20, 200)) / m.duration)
    m.shaft("motor", m.nodes["pinion"].speed * m.draw((2, 30)))
    m.body("rotor", "motor", (0.03, 0.1))
    m.parameters(best=m.draw((0.8, 0.98)), pace=m.nodes["motor"].speed)
    keys: dict[str, Any] = {"friction_model": "input", "efficiency_input": "best - 0.3 * exp(-abs(motor.speed) / pace)"}
    keys |= fault(m) | {"fault_member": 2} | m.heat_capacity()
    m.add(
        "gear",
        "SimpleGear",
        base="motor",
        follower="pinion",
        ratio=m.nodes["motor"].speed / m.nodes["pinion"].speed,
        **keys,
    )
    radius = m.draw((0.01, 0.2))
    m.follow("table", "pinion", 1 / radius, slide=True)
    m.add("rack", "RackPinion", pinion="pinion", rack="table", radius=radius, **m.losses(True, ""), **fault(m))
    m.body("carriage", "table", (0.005, 0.03))
    voltage = m.motor("drive", "motor", (0.2, 0.5))
    m.effort_input("table")
    for share, load in ((1, -0.4), (0.7, 0.3), (-0.8, 0.3), (0, 0)):
        m.phase((0.15, 0.35), drive=share * voltage, table=load * m.draw((0.3, 1.2)))
    return m


def gear_whine(dice: Random) -> Sketch:
    """A run-up through the mesh's resonance, with an error, a ripple, a gap and a tooth that cracks."""
    m = Sketch(dice, power=(1e-3, 1e7), duration=(0.02, 30))
    teeth, cycles = dice.randint(9, 60), m.draw((60, 400))
    m.shaft("pinion", 2 * math.pi * cycles / teeth / m.duration * m.draw((1.1, 2)), start=0.2)
    ratio, wheel = -m.draw((1, 6)), m.draw((1e-3, 0.02))
    m.follow("wheel", "pinion", ratio)
    m.body("blank", "wheel", wheel)
    law = springy(m, "wheel", wheel, cycles, (0.03, 0.2))
    keys: dict[str, Any] = {"teeth": teeth, "error_amplitude": gap_of(m, "wheel", law, m.or_zero((1e-3, 0.1), 0.2))}
    keys |= {"stiffness_ripple": m.or_zero((0.01, 0.25)), "backlash": gap_of(m, "wheel", law, m.or_zero((0.5, 10)))}
    keys |= fault(m) | {"fault_member": dice.randint(1, 2), "fault_softening": m.draw((0.05, 0.6))}
    m.gear("gear", "pinion", "wheel", ratio, compliant=True, **law, **keys)
    m.speed_input("pinion")
    m.effort_input("wheel")
    m.phase(0.7, pinion=1, wheel=-m.draw((0.5, 1)))
    m.phase(0.3, pinion=0.9)
    return m


def harmonic_joint(dice: Random) -> Sketch:
    m = Sketch(dice, power=(0.5, 5e3), duration=(0.5, 20))
    ratio = m.draw((30, 160))
    m.shaft("motor", ratio * m.draw((1, 5)) / m.duration)
    m.follow("link", "motor", -ratio)
    rotor, link = m.body("rotor", "motor", (0.01, 0.03)), m.draw((0.005, 0.03))
    hang(m, "arm", "link", m.draw((0.1, 0.5)), link, dice.uniform(-3, 3))
    law, torque = springy(m, "link", link, (15, 100), (0.02, 0.2)), abs(m.torque("link"))
    keys = {
        "error_amplitude": gap_of(m, "link", law, m.or_zero((0.01, 0.2))),
        "knee_torques": [0.2 * torque, 0.7 * torque],
    }
    stiffness = law.pop("stiffness")
    keys |= {"stiffness_table": [stiffness * share for share in (1, 1.6, 1.8)], "efficiency": m.draw((0.6, 0.85))}
    keys |= {"rated_torque": torque, "no_load_torque": m.torque("motor") * m.draw((0.02, 0.12))}
    keys |= {
        "hysteresis_torque": torque * m.or_zero((0.005, 0.05)),
        "hysteresis_stiffness": stiffness * m.draw((0.1, 2)),
    }
    m.add(
        "gear", "HarmonicDrive", generator="motor", flexspline="link", ratio=ratio, **law, **keys, **m.heat_capacity()
    )
    follow_steps(m, "motor", rotor + link)
    return m


def cycloidal_turntable(dice: Random) -> Sketch:
    m = Sketch(dice, power=(5, 5e4), duration=(0.2, 30))
    m.shaft("motor", (50, 400))
    lobes, rotor, table = dice.randint(9, 120), m.body("rotor", "motor", (0.01, 0.03)), m.draw((0.005, 0.04))
    pins = lobes + dice.randint(1, 2)
    m.follow("table", "motor", -lobes / (pins - lobes))
    m.body("load", "table", table)
    m.friction("seal", "table", (0.02, 0.1))
    law = springy(m, "table", table, (20, 150), (0.05, 0.4))
    keys = sheet(m, "motor", (0.7, 0.9)) | {"backlash": gap_of(m, "table", law, m.or_zero((0.1, 3), 0.15))}
    m.add(
        "gear",
        "CycloidalDrive",
        eccentric="motor",
        disc="table",
        lobes=lobes,
        pins=pins,
        **law,
        **keys,
        **m.heat_capacity(),
    )
    follow_steps(m, "motor", rotor + table)
    return m


def mains_hoist(dice: Random) -> Sketch:
    """An induction motor, a brake that comes late, a worm that may lock, and a rope."""
    m = Sketch(dice, power=(100, 1e5), duration=(2, 30))
    m.signal_input("command")
    mains_motor(m, "motor", flux="abs(command)", frequency="command * rated")
    m.parameters(rated=m.blocks["drive"]["rated_frequency"])
    rotor = m.body("rotor", "motor", (0.02, 0.08))
    delays = {"on_delay": m.time_of((1e-3, 0.02)), "off_delay": m.time_of((1e-3, 0.03))}
    m.control("magnet", "Relay", 1, input="abs(command)", on_above=0.5, **delays)
    m.clutch("brake", "motor", "ground", (0.5, 2), engagement="1 - magnet.output")
    worm_unit(m, "motor", "drum", rotor / 30, lead_angle=m.draw((2, 20)))
    m.body("barrel", "drum", rotor / 30)
    radius, hook, rising = m.draw((0.05, 0.5)), rotor * m.draw((0.02, 0.2)), math.copysign(1, m.nodes["drum"].speed)
    m.follow("hook", "drum", 1 / radius, slide=True)
    law, length = springy(m, "hook", hook, (10, 60), (0.005, 0.1)), abs(m.nodes["hook"].speed) * m.time_of((0.6, 3))
    keys = {"length": length, "axial_stiffness": law["stiffness"] * length, "damping_time": law["damping_time"]}
    m.add("rope", "RopeDrum", drum="drum", rope="hook", radius=radius, **keys, **m.losses(True, ""))
    m.body("load", "hook", hook)
    m.effort_input("hook")
    m.phase(0.1, hook=-rising * m.draw((0.1, 0.3)))
    for command in (1, 0, -1, 0):
        m.phase((0.15, 0.3), command=rising * command)
    return m


def worm_damper(dice: Random) -> Sketch:
    """A worm with neither a lead angle nor a reverse efficiency, into a stop and under gusts."""
    m = Sketch(dice, power=(0.1, 1e4), duration=(0.5, 100))
    m.shaft("motor", (100, 900))
    rotor = m.body("rotor", "motor", (0.02, 0.08))
    idling = m.torque("motor") * m.or_zero((0.01, 0.1))
    worm_unit(m, "motor", "flap", rotor / 10, no_load_torque=idling, starting_torque=idling * m.breakaway())
    m.body("blade", "flap", rotor / 10)
    m.stop("seat", "flap", m.elastic("flap", rotor, (5, 20), (0.05, 0.3)), 1, m.draw((0.1, 0.3)))
    voltage = m.motor("drive", "motor", (0.3, 0.7))
    m.effort_input("flap")
    for share in (1, 0, -0.6, 0, 0):
        m.phase((0.12, 0.3), drive=share * voltage, flap=dice.uniform(-0.4, 0.4))
    return m


def torque_limiter(dice: Random) -> Sketch:
    """A mesh with a clutch in series runs into a stop."""
    m = Sketch(dice, power=(1e-3, 1e6), duration=(0.05, 100))
    m.shaft("motor", (10, 1000))
    rotor, ratio = m.body("rotor", "motor", (0.03, 0.1)), m.draw((1, 50))
    m.follow("tool", "motor", ratio)
    law = springy(m, "tool", rotor / 5, (20, 200), m.or_zero((0.01, 0.5), 0.2))
    m.gear("gear", "motor", "tool", ratio, compliant=True, slip_torque=m.torque("tool") * m.draw((0.3, 1)), **law)
    m.body("chuck", "tool", rotor / 5)
    m.stop("work", "tool", m.elastic("tool", rotor / 5, (10, 50), (0.05, 0.5)), m.draw((0.02, 0.2)), m.draw((0.1, 0.2)))
    voltage = m.motor("drive", "motor", (0.2, 0.5))
    for share in (1, 0, -1):
        m.phase((0.25, 0.4), drive=share * voltage)
    return m


def power_split(dice: Random) -> Sketch:
    """A planetary set with all three shafts free, a data sheet for each mesh, and a sun mesh from a spring's table."""
    m = Sketch(dice, power=(1, 1e7), duration=(0.2, 200))
    m.shaft("sun", (10, 1000))
    ratio, rotor = m.draw((1.5, 8)), m.body("rotor", "sun", (0.03, 0.1))
    m.follow("ring", "sun", ratio)
    m.follow("carrier", "sun", 1 + ratio)
    m.body("annulus", "ring", (0.03, 0.2))
    m.body("load", "carrier", (0.03, 0.2))
    law, torque = springy(m, "sun", rotor / 3, (20, 150), (0.05, 0.4)), m.torque("sun")
    keys = sheet(m, "sun", (0.93, 0.99), "sun_") | sheet(m, "ring", (0.95, 0.995), "ring_") | m.heat_capacity()
    keys |= {"sun_wind_up_table": [0, gap_of(m, "sun", law, 0.2), gap_of(m, "sun", law, 0.5)]}
    keys |= {"sun_spring_table": [0, 0.2 * torque, torque * m.draw((0.3, 1.5))], "sun_compliant": True}
    keys |= {"sun_damping_time": law["damping_time"], "sun_backlash": gap_of(m, "sun", law, m.or_zero((0.3, 5), 0.5))}
    m.add("set", "Planetary", sun="sun", ring="ring", carrier="carrier", ratio=ratio, **keys)
    m.clutch("band", "ring", "ground", (1, 3))
    m.drag("work", "carrier", (0.3, 1))
    voltage = m.motor("drive", "sun", (0.5, 1))
    m.effort_input("ring")
    for share, band, push in ((1, 1, 0), (0.7, 0, 0.8), (-0.5, 0, -0.3), (0, 1, 0)):
        m.phase((0.15, 0.35), drive=share * voltage, band=band, ring=push)
    return m


FAMILIES = [
    data_sheet_winch,
    cold_gearmotor,
    mapped_stages,
    failing_rack,
    gear_whine,
    harmonic_joint,
    cycloidal_turntable,
    mains_hoist,
    worm_damper,
    torque_limiter,
    power_split,
]
