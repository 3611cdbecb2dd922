"""Loads that follow an angle or a speed, as users' blocks, and small ripples on large means."""

import math
from random import Random

from validation.machines.sketch import Sketch


def turning(dice: Random, power: tuple[float, float], speed: tuple[float, float], turns: tuple[float, float]) -> Sketch:
    """A machine whose shaft `crank` starts at its nominal speed, and makes so many turns."""
    m = Sketch(dice, power, duration=(1, 1))
    m.shaft("crank", speed, start=1)
    m.duration = 2 * math.pi * m.draw(turns) / m.nodes["crank"].speed
    return m


def crank_press(dice: Random) -> Sketch:
    m = turning(dice, power=(500, 5e5), speed=(2, 40), turns=(4, 60))
    m.follow("motor", "crank", 1 / (ratio := m.draw((4, 30))))
    m.gear("gear", "motor", "crank", ratio)
    turn = 2 * math.pi / m.nodes["crank"].speed / m.duration
    m.body("flywheel", "motor", (3 * turn, 15 * turn))
    m.body("ram", "crank", (0.05 * turn, 0.3 * turn))
    voltage = m.motor("drive", "motor", (0.05, 0.2))
    first, width = dice.uniform(0.2, 0.7), m.draw((0.02, 0.25))
    table = {"points": [first + width * share for share in (0, 0.3, 0.5, 0.8, 1)], "shares": [0, 0.7, 1, 0.4, 0]}
    m.users("die", "Press", "crank", (0.5 / width, 2 / width), order=1, phase=dice.uniform(0, 6), **table)
    m.phase(0.6, drive=voltage)
    m.phase(0.4, drive=voltage * m.draw((0.6, 1.2)))
    return m


def piston_pump(dice: Random) -> Sketch:
    m = turning(dice, power=(5, 2e5), speed=(20, 320), turns=(5, 200))
    m.follow("motor", "crank")
    turn = 2 * math.pi / m.nodes["crank"].speed / m.duration
    crank = m.body("crankshaft", "crank", (turn, 5 * turn))
    law = m.elastic("crank", crank, (0.3 / turn, 4 / turn), m.or_zero((0.01, 0.2)))
    m.spring("coupling", "motor", "crank", law)
    m.users("piston", "Pump", "crank", (1, 3), order=dice.choice([1, 2, 3]), phase=dice.uniform(0, 6))
    m.speed_input("motor")
    m.phase(0.4, motor=1)
    m.phase(0.3, motor=m.draw((0.5, 1.3)))
    m.phase(0.3)
    return m


def rotary_cutter(dice: Random) -> Sketch:
    m = turning(dice, power=(20, 1e5), speed=(10, 600), turns=(5, 200))
    turn, sector = 2 * math.pi / m.nodes["crank"].speed / m.duration, m.draw((0.15, 1.5))
    m.body("drum", "crank", (4 * turn, 100 * turn))
    keys = {"order": dice.choice([1, 2, 4]), "phase": dice.uniform(0, 6), "edge": math.cos(sector / 2)}
    m.users("knife", "Cutter", "crank", (1.5 / sector, 4 / sector), **keys)
    m.drag("windage", "crank", (0.2, 0.5))
    m.effort_input("crank")
    m.phase(0.5, crank=1)
    m.phase(0.5, crank=m.draw((0.8, 1.5)))
    return m


def fly_press(dice: Random) -> Sketch:
    """A free flywheel meets one narrow load."""
    m = turning(dice, power=(10, 1e5), speed=(10, 400), turns=(2, 100))
    m.body("flywheel", "crank", 1)
    travel = m.nodes["crank"].speed * m.duration
    first, width = travel * dice.uniform(0.1, 0.7), m.draw((0.02, 0.5))
    table = {"points": [first + width * share for share in (0, 0.2, 0.5, 0.6, 1)], "shares": [0, 0.5, 1, 0.9, 0]}
    m.users("blank", "Stroke", "crank", m.draw((0.005, 0.4)) * travel / width, order=1, phase=0, **table)
    m.friction("bearing", "crank", m.or_zero((0.003, 0.05), 0.5))
    m.phase(1)
    return m


def rippled_shaft(dice: Random) -> Sketch:
    """An order near a resonance, whose response is about 0.1 % to 1 % of the mean torque."""
    m = turning(dice, power=(1e3, 1e8), speed=(30, 1000), turns=(10, 150))
    order, damping = dice.choice([1, 2, 6]), m.or_zero((0.001, 0.02))
    cycles = order * m.nodes["crank"].speed * m.duration / (2 * math.pi)
    first, second = m.body("turbine", "crank", (0.3, 3)), m.draw((0.3, 3))
    law = m.elastic("crank", first * second / (first + second), cycles * dice.choice([1, 0.98, 0.6, 1.3]), damping)
    m.spring("shaft", "crank", "generator", law, load=1)
    m.body("rotor", "generator", second)
    m.users("order", "Ripple", "crank", (2e-5, 1e-3), order=order, phase=dice.uniform(0, 6))
    m.effort_input("crank")
    m.effort_input("generator")
    m.phase(1, crank=1, generator=-1)
    return m


def ringing_line(dice: Random) -> Sketch:
    """Three rotors under full load, which changes by 0.1 %."""
    m = Sketch(dice, power=(1e3, 1e9), duration=(0.1, 30))
    m.shaft("turbine", (30, 1000), start=1)
    run_up = m.body("blades", "turbine", (0.3, 3))
    for name, base, follower in (("first", "turbine", "middle"), ("second", "middle", "generator")):
        m.spring(name, base, follower, m.elastic(base, run_up, (20, 400), m.or_zero((1e-4, 0.01), 0.5)), load=1)
        m.body(f"{follower}_rotor", follower, (run_up / 2, run_up * 2))
    m.effort_input("turbine")
    m.effort_input("generator")
    m.phase((0.05, 0.2), turbine=1, generator=-1)
    m.phase((0.3, 0.5), generator=-1.001)
    m.phase(0.4, turbine=1.001)
    return m


def wind_turbine(dice: Random) -> Sketch:
    m = Sketch(dice, power=(5e4, 1.5e7), duration=(30, 300))
    second = 1 / m.duration
    m.shaft("hub", (0.8, 4), start=m.draw((0.6, 0.9)))
    m.body("blades", "hub", (5 * second, 12 * second))
    speeds = [m.nodes["hub"].speed * share for share in (0, 0.5, 0.85, 1.1, 1.6)]
    m.users("wind", "Characteristic", "hub", (0.8, 1.1), points=speeds, shares=[0.1, 0.8, 1.1, 0.9, 0])
    m.users("tower_shadow", "Ripple", "hub", (1e-3, 0.05), order=3, phase=dice.uniform(0, 6))
    generator = m.draw((0.6, 1.5)) * second
    law = m.elastic("hub", generator, (0.8 / second, 2.5 / second), (0.005, 0.08))
    m.spring("main_shaft", "hub", "carrier", law, load=0.6)
    m.stage("planets", "sun", "carrier", (4, 7))
    m.gear("spur", "sun", "generator", -1 / m.draw((8, 20)))
    m.body("rotor", "generator", generator)
    m.drag("converter", "generator", (0.6, 0.9))
    m.clutch("brake", "generator", "ground", (1.8, 3))
    m.effort_input("hub")
    m.phase(0.3)
    m.phase((0.1, 0.3), hub=dice.uniform(-0.3, 0.4))
    m.phase(0.2, hub=0)
    m.phase(0.3, brake=1)
    return m


FAMILIES = [crank_press, piston_pump, rotary_cutter, fly_press, rippled_shaft, ringing_line, wind_turbine]
