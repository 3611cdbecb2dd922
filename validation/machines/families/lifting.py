"""Hoists, winches, jacks and trackers: worms, screws and ropes under a load that stays."""

from random import Random

from validation.machines.sketch import Sketch


def worm_hoist(dice: Random) -> Sketch:
    m = Sketch(dice, power=(100, 3e4), duration=(1, 8))
    m.shaft("motor", (70, 320))
    rotor, load = m.body("rotor", "motor", (0.05, 0.2)), m.draw((0.003, 0.03))
    m.worm("gear", "motor", "drum", (rotor, load), (100, 1500))
    m.body("load", "drum", load)
    m.friction("bearing", "motor", 0, (0.3, 1))
    m.effort_input("motor")
    m.effort_input("drum")
    m.phase((0.05, 0.15), drum=-m.draw((0.15, 0.4)))
    m.phase((0.2, 0.35), motor=m.draw((1.2, 2)))
    m.phase((0.2, 0.3), motor=0)
    m.phase((0.15, 0.3), motor=-m.draw((0.4, 1)))
    m.phase(0.15, motor=0)
    return m


def worm_winch_with_rope(dice: Random) -> Sketch:
    m = Sketch(dice, power=(300, 1e5), duration=(2, 20))
    m.shaft("motor", (70, 320))
    worm, drum = m.draw((0.01, 0.05)), m.draw((0.002, 0.01))
    m.spring("coupling", "motor", "worm", m.elastic("motor", worm, (50, 300), (0.05, 0.4)))
    m.body("rotor", "worm", worm)
    m.worm("gear", "worm", "drum", (worm, drum), (300, 2000))
    m.body("barrel", "drum", drum)
    m.rack("winding", "drum", "rope", (0.05, 0.4), lossy=False)
    hook, weight = m.draw((0.002, 0.02)), m.draw((0.2, 0.6))
    m.spring("cable", "rope", "hook", m.elastic("rope", hook, (8, 60), m.or_zero((0.005, 0.1))))
    m.body("load", "hook", hook)
    m.speed_input("motor")
    m.effort_input("hook")
    m.phase((0.05, 0.15), hook=-weight)
    for length, speed in ((0.1, 1), (0.25, 1), (0.1, 0), (0.1, 0), (0.1, -0.6), (0.2, -0.6)):
        m.phase((0.7 * length, 1.3 * length), motor=speed)
    return m


def braked_winch(dice: Random) -> Sketch:
    m = Sketch(dice, power=(500, 1e6), duration=(2, 60))
    m.shaft("motor", (70, 320))
    m.body("rotor", "motor", (0.05, 0.2))
    m.clutch("brake", "motor", "ground", (1.5, 3))
    m.stage("first", "motor", "middle", (3, 10))
    m.stage("second", "middle", "drum", (3, 10))
    m.rack("winding", "drum", "rope", (0.1, 0.8), lossy=False)
    hook, weight = m.draw((0.005, 0.04)), m.draw((0.3, 0.8))
    m.spring("cable", "rope", "hook", m.elastic("rope", hook, (8, 100), m.or_zero((0.002, 0.1))), load=weight)
    m.body("load", "hook", hook)
    m.effort_input("motor")
    m.effort_input("hook")
    m.phase(0.1, hook=-weight, brake=1)
    m.phase((0.15, 0.3), motor=weight + m.draw((0.4, 0.8)), brake=0)
    m.phase((0.2, 0.3), motor=0, brake=1)
    m.phase((0.1, 0.2), brake=0.05)
    m.phase(0.25, brake=1)
    return m


def screw_jack(dice: Random) -> Sketch:
    m = Sketch(dice, power=(20, 1e4), duration=(0.5, 10))
    m.shaft("motor", (20, 150))
    rotor, load = m.body("rotor", "motor", (0.02, 0.1)), m.draw((1e-4, 3e-3))
    m.screw("thread", "motor", "platform", (rotor, load), (200, 3000))
    m.body("load", "platform", load)
    m.friction("collar", "motor", (0.02, 0.15))
    voltage = m.motor("drive", "motor", (0.1, 0.4))
    m.effort_input("platform")
    m.phase(0.1, platform=-m.draw((0.1, 0.4)))
    for length, share in ((0.3, 1), (0.2, 0), (0.25, -0.7), (0.15, 0)):
        m.phase((0.7 * length, 1.3 * length), drive=share * voltage)
    return m


def screw_clamp(dice: Random) -> Sketch:
    m = Sketch(dice, power=(5, 2e3), duration=(0.3, 5))
    m.shaft("motor", (200, 900))
    rotor, jaw = m.body("rotor", "motor", (0.03, 0.15)), m.draw((1e-4, 1e-3))
    m.gear("gear", "motor", "spindle", (3, 20))
    m.screw("thread", "spindle", "jaw", (rotor, jaw), (300, 2000))
    m.body("carriage", "jaw", jaw)
    m.stop("work", "jaw", m.elastic("jaw", rotor, (2, 10), (0.02, 0.3)), 2, m.draw((0.15, 0.3)))
    voltage = m.motor("drive", "motor", (0.2, 0.5))
    m.phase(0.55, drive=voltage)
    m.phase((0.1, 0.2), drive=0)
    m.phase(0.3, drive=-voltage)
    return m


def solar_tracker(dice: Random) -> Sketch:
    m = Sketch(dice, power=(10, 300), duration=(60, 3000))
    second = 1 / m.duration
    m.shaft("motor", (150, 400))
    rotor, panel = m.body("rotor", "motor", (0.05 * second, 0.3 * second)), m.draw((2e-4, 2e-3)) * second
    m.stage("first", "motor", "middle", (5, 10))
    m.stage("second", "middle", "worm", (5, 10))
    m.worm("slew", "worm", "tube", (rotor, panel / 10), (40 / second, 200 / second))
    m.body("hub", "tube", panel / 10)
    m.spring("torque_tube", "tube", "panel", m.elastic("tube", panel, (1 / second, 4 / second), (0.05, 0.3)))
    m.body("modules", "panel", panel)
    voltage = m.motor("drive", "motor", (0.1, 0.3))
    m.effort_input("panel")
    for _ in range(3):
        m.phase((second, 5 * second), drive=voltage, panel=dice.uniform(-0.2, 0.1))
        m.phase((0.1, 0.25), drive=0)
        m.phase((0.1, 0.2), panel=dice.uniform(-0.2, 0.2))
    return m


def backstopped_conveyor(dice: Random) -> Sketch:
    m = Sketch(dice, power=(2e3, 2e6), duration=(5, 200))
    m.shaft("motor", (100, 190))
    rotor = m.body("rotor", "motor", (0.02, 0.1))
    m.gear("gear", "motor", "pulley", (10, 60))
    m.add("backstop", "OneWayClutch", base="ground", follower="pulley")
    slope = m.draw((0.3, 0.6))
    m.spring("belt", "pulley", "tail", m.elastic("pulley", rotor, (6, 60), m.or_zero((0.01, 0.2))), load=slope)
    m.body("burden", "tail", (0.03, 0.12))
    m.friction("idlers", "tail", (0.03, 0.15), (0.05, 0.3))
    m.effort_input("motor")
    m.effort_input("tail")
    m.phase(0.1, tail=-slope)
    m.phase((0.2, 0.35), motor=m.draw((1.1, 1.5)))
    m.phase(0.5, motor=0)
    m.phase(0.1, motor=1.2)
    return m


FAMILIES = [
    worm_hoist,
    worm_winch_with_rope,
    braked_winch,
    screw_jack,
    screw_clamp,
    solar_tracker,
    backstopped_conveyor,
]
