"""Machines under relays, schedules, profiles, and formulas with kinks and jumps."""

import math
from random import Random

from validation.machines.sketch import Sketch


def on_off_drive(dice: Random) -> Sketch:
    """A relay's limit cycle, which strikes a shaft that rings."""
    m = Sketch(dice, power=(1e-4, 1e6), duration=(0.01, 3000))
    m.shaft("motor", (0.1, 3000), start=m.or_zero((0.5, 1.3), 0.5))
    speed, rotor = m.nodes["motor"].speed, m.body("rotor", "motor", (0.02, 0.1))
    m.spring("shaft", "motor", "fan", m.elastic("motor", rotor / 4, (30, 300), (0.03, 0.3)))
    m.body("wheel", "fan", rotor / 4)
    m.drag("air", "fan", (0.2, 0.6))
    m.friction("bearing", "motor", (0.02, 0.2))
    keys = {"on_above": speed, "off_below": speed * (1 - m.draw((0.03, 0.3)))}
    keys |= {"on_delay": m.or_zero((1e-4, 0.02)) * m.duration, "off_delay": m.or_zero((1e-4, 0.02)) * m.duration}
    m.control("fast", "Relay", 1, input="motor.speed", **keys)
    m.signal_input("supply")
    m.parameters(push=m.torque("motor") * m.draw((1, 2)))
    m.add("drive", "TorqueSource", shaft="motor", torque="push * supply * (not fast.output)")
    m.phase((0.6, 0.8), supply=1)
    m.phase(0.3, supply=m.or_zero((0.1, 1)))
    return m


def torque_switch(dice: Random) -> Sketch:
    """A worm drives a valve into its seat until a switch trips. A command to open resets it."""
    m = Sketch(dice, power=(10, 1e4), duration=(1, 30))
    m.shaft("motor", (70, 320))
    rotor, disc = m.body("rotor", "motor", (0.01, 0.04)), m.draw((1e-3, 5e-3))
    m.worm("gear", "motor", "stem", (rotor, disc), (200, 1500))
    m.body("disc", "stem", disc)
    m.stop("seat", "stem", m.elastic("stem", rotor, (1, 4), (0.02, 0.2)), 2, m.draw((0.1, 0.25)))
    m.signal_input("command")
    keys = {"on_above": abs(m.torque("stem")) * m.draw((0.1, 0.4)), "on_delay": m.or_zero((1e-3, 0.02)) * m.duration}
    m.control("trip", "Relay", 1, input="abs(seat.shaft.torque)", reset="command < 0", latching=True, **keys)
    m.parameters(mains=m.motor("drive", "motor", (0.15, 0.4), voltage="0 if trip.output else mains * command"))
    for length, command in ((0.55, 1), (0.05, 0), ((0.25, 0.4), -1)):
        m.phase(length, command=command)
    return m


def derated_brake(dice: Random) -> Sketch:
    """A brake that fades as it warms, and a thermostat's fan."""
    m = Sketch(dice, power=(1, 1e7), duration=(5, 2e4))
    m.shaft("wheel", (5, 300), start=m.draw((0.3, 1)))
    m.body("vehicle", "wheel", (0.03, 0.15))
    m.drag("air", "wheel", (0.1, 0.5))
    m.add("disc", "ThermalMass", thermal="lining", **m.heat_capacity((500, 3000)))
    m.cooling("still", "lining", (300, 2000))
    points = [m.ambient + rise for rise in (10, 40, 70, 150)]
    m.control("fade", "Lookup", 1, x="lining.temperature", x_table=points, values=[0.9, 1, m.draw((0.6, 0.9)), 0.4])
    m.parameters(limit=m.nodes["wheel"].speed * m.draw((0.4, 0.8)), blast=m.power / m.draw((15, 60)), outside=m.ambient)
    m.signal_input("parked")
    demand = "fade.output * max(parked, 5 * (wheel.speed / limit - 1))"
    m.clutch("brake", "wheel", "ground", (1.2, 3), thermal="lining", engagement=demand)
    hot = m.ambient + m.draw((30, 80))
    keys = {"on_above": hot, "off_below": hot - m.draw((3, 15)), "off_delay": m.or_zero((1e-3, 0.03)) * m.duration}
    m.control("thermostat", "Relay", 1, input="lining.temperature", **keys)
    m.add("fan", "HeatSource", thermal="lining", heat_flow="thermostat.output * blast * (outside - lining.temperature)")
    m.effort_input("wheel")
    m.phase((0.5, 0.7), wheel=m.draw((0.6, 1)))
    m.phase(0.25, parked=1)
    m.phase(0.1, parked=0)
    return m


def scheduled_gearbox(dice: Random) -> Sketch:
    m = Sketch(dice, power=(1e3, 1e6), duration=(5, 200))
    m.shaft("crank", (150, 700), start=0.3)
    speed, torque, step = m.nodes["crank"].speed, m.torque("crank"), m.draw((1.3, 1.8))
    m.body("flywheel", "crank", (0.003, 0.015))
    m.signal_input("pedal")
    shares = [[0.3, 1], [0, 1.1], [-0.15, 1], [-0.3, -0.2]]
    axes = {"x_table": [speed * share for share in (0.1, 0.3, 1, 1.2)], "y_table": [0, 1]}
    values = [[torque * share for share in line] for line in shares]
    m.control("map", "Lookup", torque, x="crank.speed", y="pedal", values=values, **axes)
    m.add("engine", "TorqueSource", shaft="crank", torque="map.output")
    m.shaft("axle", speed / 3, start=0.3 / step**2)
    m.body("car", "axle", (0.15, 0.3))
    m.friction("road", "axle", (0.03, 0.1))
    ups = [[speed / 3 * share / step**power for share in (0.45, 0.85)] for power in (2, 1)]
    downs = [[m.draw((0.5, 0.8)) * value for value in line] for line in ups]
    keys = {"upshift_map": ups, "downshift_map": downs, "dwell": m.or_zero((0.01, 0.2)) * m.duration}
    m.control("gear", "ShiftSchedule", 1, speed="axle.speed", demand="pedal", demand_table=[0.2, 0.9], **keys)
    for number in (1, 2, 3):
        ratio, shaft = 3 * step ** (3 - number), f"lay{number}"
        m.follow(shaft, "axle", 1 / ratio)
        m.gear(f"pair{number}", shaft, "axle", ratio, lossy=False)
        filling = {"time_constant": m.time_of((1e-3, 3e-3)), "rate_limit": 1 / m.time_of((0.01, 0.03))}
        m.control(f"valve{number}", "Lag", 1, input=f"gear.output == {number}", **filling)
        m.clutch(f"clutch{number}", "crank", shaft, (1.5, 2.5), engagement=f"1.2 * valve{number}.output - 0.2")
    m.effort_input("axle")
    m.phase((0.25, 0.35), pedal=m.draw((0.4, 0.8)))
    m.phase((0.1, 0.2), pedal=0.1)
    m.phase((0.1, 0.2), pedal=1)
    m.phase(0.3, pedal=0, axle=-m.draw((0.2, 0.5)))
    return m


def indexer(dice: Random) -> Sketch:
    """A profile, in ramps or in steps and perhaps repeated, moves a table through backlash."""
    m = Sketch(dice, power=(1e-6, 1e5), duration=(0.01, 1000))
    m.shaft("cam", (1e-3, 300))
    m.body("hub", "cam", (1e-3, 0.01))
    speed, table, cycle = m.nodes["cam"].speed, m.draw((0.003, 0.03)), m.time_of((0.1, 0.5))
    times = [0, *sorted(cycle * dice.random() for _ in range(4)), cycle]
    keys = {"x_table": times, "values": [0, speed, speed, -speed * m.draw((0.01, 1)), 0, 0]}
    m.control(
        "profile", "Lookup", speed, x="time", period=m.or_zero((1, 1.5)) * cycle, hold=dice.random() < 0.5, **keys
    )
    m.add("drive", "SpeedSource", shaft="cam", speed="profile.output", time_constant=m.time_of((1e-6, 0.01)))
    m.spring("rollers", "cam", "table", m.elastic("cam", table, (20, 150), (0.1, 0.5)), gap=m.or_zero((0.3, 5)))
    m.body("dial", "table", table)
    m.friction("bearing", "table", (0.05, 0.4), (0.01, 0.1))
    m.effort_input("table")
    m.phase(0.5)
    m.phase(0.5, table=dice.uniform(-0.5, 0.5))
    return m


def shaker(dice: Random) -> Sketch:
    """A sweep through a resonance, on a moving bed."""
    m = Sketch(dice, power=(1e-3, 1e5), duration=(0.05, 300))
    m.node("bed", speed := m.draw((1e-3, 2)), slide=True)
    cycles, sample = m.draw((10, 200)), m.draw((1e-4, 3e-3))
    m.follow("head", "bed")
    m.body("frame", "bed", 10 * sample)
    m.spring("feet", "ground", "bed", m.elastic("bed", 10 * sample, cycles / 3, (0.05, 0.3)))
    m.spring("fixture", "head", "part", m.elastic("head", sample, cycles, m.or_zero((0.002, 0.1), 0.2)))
    m.body("specimen", "part", sample)
    m.parameters(level=speed, sweep=2 * math.pi * cycles / m.duration**2, fading=m.time_of((0.01, 0.3)))
    m.parameters(end=m.time_of((0.7, 0.95)))
    motion = "level * tanh(time / fading) * sin(sweep * time**2) if time < end else 0"
    m.add("coil", "VelocitySource", slide="head", support="bed", velocity=motion, time_constant=m.time_of((1e-6, 1e-3)))
    m.report(shaken="der(part.velocity)")
    m.effort_input("part")
    m.phase(1, part=-m.or_zero((0.01, 1)))
    return m


def punch(dice: Random) -> Sketch:
    """Loads that are formulas: a narrow stroke once a turn, and pulses in time."""
    m = Sketch(dice, power=(1e-3, 1e7), duration=(0.1, 600))
    m.shaft("crank", 2 * math.pi * m.draw((3, 100)) / m.duration, start=1)
    speed, torque, width = m.nodes["crank"].speed, m.torque("crank"), m.draw((0.003, 0.5))
    m.body("flywheel", "crank", (0.2, 1))
    m.parameters(idle=speed, slope=torque / speed / m.draw((0.05, 0.3)), most=1.5 * torque)
    m.add("motor", "TorqueSource", shaft="crank", torque="min(most, slope * (idle - crank.speed))")
    m.parameters(width=width, peak=m.draw((0.5, 3)) * torque / width, begin=dice.uniform(0.5, 5))
    m.report(phase="(crank.angle - begin) % (2 * pi)", strokes="floor((crank.angle - begin) / (2 * pi))")
    m.add("blank", "TorqueSource", shaft="crank", torque="-peak * (1 - 0.7 * phase / width) if phase < width else 0")
    m.spring("belt", "crank", "feed", m.elastic("crank", 0.02, (20, 300), m.or_zero((0.01, 0.2))))
    m.body("rolls", "feed", 0.02)
    m.parameters(beat=m.time_of((0.02, 0.3)), duty=m.draw((1e-3, 0.5)), tug=torque * m.draw((0.1, 2)))
    pulses = "-tug * (0.1 < time / beat % 1 <= 0.1 + duty and (strokes >= 1 or time > 3 * beat))"
    m.add("strip", "TorqueSource", shaft="feed", torque=pulses)
    m.effort_input("feed")
    m.phase(1, feed=-m.or_zero((0.01, 0.3)))
    return m


def preloaded_flap(dice: Random) -> Sketch:
    """Springs and dampers that are formulas: a jump at the centre, a dead band, and a damper that acts one way."""
    m = Sketch(dice, power=(1e-9, 1e5), duration=(0.01, 100))
    m.shaft("hinge", (1e-3, 100), start=m.draw((0.5, 1.5)))
    torque, flap, cycles = m.torque("hinge"), m.body("flap", "hinge", (0.005, 0.03)), m.draw((3, 15))
    law = m.elastic("hinge", flap, cycles, (0.005, 0.04))
    swing = m.nodes["hinge"].speed * m.duration / (2 * math.pi * cycles)
    m.parameters(k=law["stiffness"], d=law["damping"], play=swing * m.draw((0.01, 0.5)), swing=swing)
    m.parameters(preload=law["stiffness"] * swing * m.draw((0.003, 0.1)))
    m.report(depth="hinge.angle - clip(hinge.angle, -play, play)")
    m.add("spring", "TorqueSource", shaft="hinge", torque="-k * depth - preload * sign(hinge.angle - play / 2)")
    damper = "-d * max(hinge.speed, 0) * interpolate(abs(hinge.angle) / swing, [0.1, 0.4, 0.6], [0.2, 1, 3])"
    m.add("damper", "TorqueSource", shaft="hinge", torque=damper)
    m.effort_input("hinge")
    for _ in range(2):
        m.phase((0.4, 0.6), hinge=dice.uniform(-0.2, 0.2) * law["stiffness"] * swing / torque)
    return m


FAMILIES = [on_off_drive, torque_switch, derated_brake, scheduled_gearbox, indexer, shaker, punch, preloaded_flap]
