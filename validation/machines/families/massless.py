"""Shafts that have no inertia, and whose speed no gear fixes."""

from random import Random

from validation.machines.sketch import Sketch


def driven_joint(dice: Random, damped: bool = False) -> tuple[Sketch, float]:
    """A rotor, and a spring from it to the massless shaft `joint`. Returns the rotor's run-up time too."""
    m = Sketch(dice, power=(0.01, 1e6), duration=(0.02, 100))
    m.shaft("motor", (3, 1000))
    rotor = m.body("rotor", "motor", (0.03, 0.2))
    m.spring("first", "motor", "joint", m.elastic("motor", rotor, (5, 150), (0.01, 0.3) if damped else 0))
    m.nodes["joint"].floating = True
    m.effort_input("motor")
    return m, rotor


def springs_in_series(dice: Random, damped: bool = False) -> Sketch:
    m, rotor = driven_joint(dice, damped)
    m.spring("second", "joint", "load", m.elastic("joint", rotor, (5, 150), 0))
    m.body("wheel", "load", (0.03, 0.3))
    m.friction("bearing", "load", m.or_zero((0.02, 0.2)), m.or_zero((0.05, 0.5)))
    for torque in (1, 0, -m.draw((0.3, 1))):
        m.phase((0.2, 0.45), motor=torque)
    return m


def coupling_and_shaft(dice: Random) -> Sketch:
    return springs_in_series(dice, damped=True)


def massless_fan(dice: Random) -> Sketch:
    m, _ = driven_joint(dice)
    m.drag("fan", "joint", (0.5, 2))
    for torque in (1, m.draw((0.1, 0.5)), -m.draw((0.5, 1))):
        m.phase((0.25, 0.45), motor=torque)
    return m


def massless_friction(dice: Random) -> Sketch:
    m, _ = driven_joint(dice)
    m.friction("pad", "joint", (0.3, 0.7), static_ratio=1)
    for torque in (1, 0, -m.draw((0.8, 1.2)), m.draw((0.05, 0.2))):
        m.phase((0.15, 0.35), motor=torque)
    return m


def massless_gearbox(dice: Random) -> Sketch:
    """Lossy gears with no inertia, between a speed input and a spring."""
    m = Sketch(dice, power=(1, 1e5), duration=(0.05, 30))
    m.shaft("motor", (100, 1000))
    m.stage("first", "motor", "middle", (3, 10))
    m.gear("second", "middle", "output", (3, 1000))
    load = m.draw((0.03, 0.2))
    m.spring("shaft", "output", "load", m.elastic("output", load, (5, 80), m.or_zero((0.005, 0.2))))
    m.body("wheel", "load", load)
    m.drag("process", "load", (0.3, 1))
    m.speed_input("motor")
    for speed in (1, 1, 0.3, -0.5, -0.5):
        m.phase((0.12, 0.3), motor=speed)
    return m


FAMILIES = [springs_in_series, coupling_and_shaft, massless_fan, massless_friction, massless_gearbox]
