"""Engines and motors, with converters, tyres and vehicles."""

from random import Random
from typing import Any

from validation.machines.families.parts import (
    converter,
    engine,
    mains_motor,
    on_the_road,
    tyre,
    vehicle,
)
from validation.machines.sketch import Sketch


def converter_car(dice: Random) -> Sketch:
    """It creeps, pulls away, locks up, coasts, brakes to rest and rolls back."""
    m = Sketch(dice, power=(5e3, 2e6), duration=(10, 200))
    m.shaft("crank", (200, 700), start=0.15)
    m.body("flywheel", "crank", (0.01, 0.03))
    engine(m, "crank")
    m.shaft("turbine", m.nodes["crank"].speed)
    m.body("runner", "turbine", (1e-3, 5e-3))
    converter(m, "crank", "turbine", (0.3, 0.5), (1.6, 2.2))
    levels = {"on_above": 0.5 * m.nodes["crank"].speed, "off_below": 0.3 * m.nodes["crank"].speed}
    m.control("locking", "Relay", 1, input="turbine.speed", **levels)
    m.control("piston", "Lag", 1, input="locking.output", time_constant=m.time_of((1e-3, 0.01)))
    m.clutch("lockup", "crank", "turbine", (1.3, 2), engagement="1.1 * piston.output - 0.1")
    m.gear("gear", "turbine", "axle", (4, 30))
    m.rack("wheel", "axle", "road", (0.25, 0.6), lossy=False)
    m.signal_input("slope", 0.1)
    weight = vehicle(
        m, "road", m.draw((0.15, 0.3)), grade="slope", wind=dice.uniform(-0.4, 0.4) * m.nodes["road"].speed
    )
    m.clutch("brake", "axle", "ground", (1.2, 2.5))
    m.phase(0.05, brake=1)
    m.phase(0.05, brake=0)
    m.phase((0.25, 0.4), engine=m.draw((0.6, 1)))
    m.phase(0.1, engine=0)
    m.phase(0.25, brake=1)
    m.phase(0.15, brake=0, slope=m.draw((0.2, 0.6)) * m.torque("road") / weight)
    return m


def cranked_engine(dice: Random) -> Sketch:
    """A starter, an engine from its maps, a dry clutch that heats, and a damper with two stages. It may stall."""
    m = Sketch(dice, power=(500, 1e7), duration=(3, 100))
    m.shaft("crank", (30, 900))
    speed, torque = m.nodes["crank"].speed, m.torque("crank")
    m.body("flywheel", "crank", (0.03, 0.08))
    shares = [[-0.05, 0.5, 0.7], [-0.09, 0.55, 1], [-0.16, 0.3, 0.85]]
    maps = {"throttle_table": [0, 0.4, 1], "torque_map": [[torque * share for share in line] for line in shares]}
    fuel = [[m.power * w * (t + 0.2) / 43e6 / m.draw((0.3, 0.4)) for t in (0, 0.5, 1)] for w in (0.15, 0.5, 1)]
    engine(m, "crank", **maps, torque_table=[0, torque / 2, torque], fuel_map=fuel)
    m.follow("disc", "crank")
    m.follow("load", "crank")
    m.body("plate", "disc", (1e-3, 3e-3))
    load = m.body("burden", "load", (0.05, 0.2))
    m.add("iron", "ThermalMass", thermal="lining", **m.heat_capacity((500, 5000)))
    faces, outer = dice.randint(1, 8), 0.02 * torque ** (1 / 3)
    keys = {
        "outer_radius": outer,
        "inner_radius": outer * m.draw((0.5, 0.85)),
        "faces": faces,
        "worn": dice.random() < 0.5,
    }
    keys |= {"slip_table": [0, 0.05 * speed, speed], "temperature_table": [m.ambient + 10, m.ambient + 150]}
    mus = [[0.35 * m.draw((0.9, 1.1)) * fade for fade in (1, 0.6)] for _ in range(3)]
    force = m.draw((1.5, 2.5)) * torque / (0.35 * faces * 0.85 * outer)
    keys |= {"spring_force": -0.1 * force, "piston_area": force / 1e6, "static_ratio": m.breakaway()}
    m.add(
        "clutch",
        "FrictionClutch",
        base="crank",
        follower="disc",
        thermal="lining",
        geometry="disc",
        friction_map=mus,
        **keys,
    )
    law = m.elastic("load", load / 3, (20, 100), (0.02, 0.2))
    twist = torque / law["stiffness"]
    keys = {
        "position_table": [twist * s for s in (-1, -0.2, 0.2, 1)],
        "spring_table": [torque * s for s in (-1, -0.03, 0.03, 1)],
    }
    keys |= {
        "hysteresis_torque": torque * m.draw((0.01, 0.1)),
        "hysteresis_stiffness": law["stiffness"] * m.draw((1, 20)),
    }
    m.add("damper", "TableCoupling", base="disc", follower="load", damping=law["damping"], **keys)
    m.friction("work", "load", (0.1, 0.5), (0.1, 0.5))
    m.effort_input("crank")
    m.phase(0.06, crank=0.3)
    m.phase((0.1, 0.2), crank=0, engine=m.draw((0.3, 1)))
    for pressure in (0.3, 0.6, 1):
        m.phase((0.05, 0.15), clutch=1e6 * pressure)
    m.phase(0.3, engine=0)
    m.phase(0.1, clutch=0)
    return m


def electric_car(dice: Random) -> Sketch:
    """Parked on a slope, then a start that may spin the wheels, regeneration, and a stop that may lock them."""
    m = Sketch(dice, power=(50, 3e6), duration=(4, 40))
    run_up = on_the_road(m)
    weight = vehicle(m, "road", run_up, grade=dice.uniform(-0.05, 0.05))
    m.body("rim", "wheel", run_up * m.draw((0.02, 0.06)))
    m.signal_input("surface")
    tyre(m, "tyre", "wheel", "road", weight * m.draw((0.4, 1)), grip="1 - surface")
    m.shaft("motor", (300, 1500))
    m.gear("gear", "motor", "wheel", m.nodes["motor"].speed / m.nodes["wheel"].speed)
    m.body("rotor", "motor", run_up * m.draw((0.02, 0.08)))
    speed, torque = m.nodes["motor"].speed, m.torque("motor")
    keys = {"max_torque": torque, "max_power": m.power * m.draw((0.3, 0.7)), "max_speed": speed * m.draw((0.8, 1.3))}
    keys |= {"copper_loss": 0.05 * m.power / torque**2, "iron_loss": 0.01 * torque, "eddy_loss": 0.01 * torque / speed}
    keys |= {"standby_loss": m.or_zero((1e-3, 0.01)) * m.power, "regeneration_ratio": m.draw((0.3, 1))}
    m.add("drive", "MappedMotor", shaft="motor", time_constant=m.or_zero((1e-3, 0.05)), **keys)
    m.clutch("brake", "wheel", "ground", (1.2, 3))
    m.phase(0.08, brake=1)
    m.phase((0.25, 0.35), brake=0, drive=1.2 * torque, surface=m.or_zero((0.2, 0.8)))
    m.phase(0.12, drive=-torque, surface=0)
    m.phase(0.4, drive=0, brake=1)
    m.phase(0.1, brake=0, drive=-0.4 * torque)
    return m


def antilock_brake(dice: Random) -> Sketch:
    """A relay on the slip dumps the pressure, and the weight moves with the deceleration."""
    m = Sketch(dice, power=(1e3, 1e7), duration=(5, 20))
    run_up = on_the_road(m, start=1)
    weight = vehicle(m, "road", run_up)
    m.body("rim", "wheel", run_up * m.draw((0.03, 0.1)))
    grip = min(1, m.torque("road") / weight * m.draw((0.4, 0.8)))
    m.parameters(weight=weight, shift=m.draw((0.005, 0.03)), radius=m.nodes["road"].speed / m.nodes["wheel"].speed)
    load = "weight * (1 - shift * der(road.velocity))"
    m.control("pitching", "Lag", weight, input=load, time_constant=m.draw((0.02, 0.2)), initial_output=weight)
    tyre(m, "tyre", "wheel", "road", weight, grip=grip, normal_load="pitching.output")
    m.report(slip="1 - radius * wheel.speed / road.velocity if road.velocity > 0.4 else 0")
    m.control(
        "skid", "Relay", 1, input="slip", on_above=m.draw((0.2, 0.3)), off_below=0.1, on_delay=m.draw((2e-3, 0.02))
    )
    m.signal_input("pedal")
    m.control("line", "Lag", 1, input="pedal * (1 - skid.output)", time_constant=m.draw((0.02, 0.1)))
    m.clutch("brake", "wheel", "ground", (1, 2), engagement="line.output")
    m.phase(0.05)
    m.phase(0.9, pedal=1)
    return m


def dynamometer(dice: Random) -> Sketch:
    """Two motors from their maps, in all four quadrants."""
    m = Sketch(dice, power=(0.1, 1e7), duration=(0.1, 500))
    m.shaft("motor", (10, 3000))
    speed, torque, rotor = m.nodes["motor"].speed, m.torque("motor"), m.body("rotor", "motor", (0.02, 0.06))
    m.spring("flange", "motor", "brake", m.elastic("motor", rotor / 2, (30, 300), (0.02, 0.3)))
    m.body("armature", "brake", rotor)
    m.add("copper", "ThermalMass", thermal="winding", **m.heat_capacity())
    speeds, torques = [speed * s for s in (0.1, 0.4, 1)], [torque * s for s in (0.1, 0.5, 1.5)]
    keys: dict[str, Any] = {"speed_table": speeds, "torque_table": torques, "regeneration_ratio": m.draw((0.5, 1))}
    keys |= {"envelope_table": [1.5 * torque, 1.4 * torque, 0.8 * torque], "max_speed": speed * m.draw((0.8, 1.2))}
    etas = [[m.draw((0.7, 0.97)) for _ in torques] for _ in speeds]
    m.add(
        "drive",
        "MappedMotor",
        shaft="motor",
        efficiency_map=etas,
        thermal="winding",
        time_constant=m.or_zero((1e-5, 0.01)) * m.duration,
        **keys,
    )
    m.signal_input("wanted", speed)
    gains = {"gain": m.draw((3, 15)) * torque / speed, "integral_time": m.time_of((0.02, 0.1))}
    m.control(
        "control", "PID", torque, target="wanted", measured="brake.speed", lower=-2 * torque, upper=2 * torque, **gains
    )
    losses = [[m.power * m.draw((0.005, 0.1)) for _ in torques] for _ in speeds]
    m.add(
        "load",
        "MappedMotor",
        shaft="brake",
        loss_map=losses,
        torque_demand="control.output",
        time_constant=m.time_of((1e-5, 1e-3)),
        **keys,
    )
    for pace, pull in ((0.6, 0.5), (1.1, -0.4), (-0.5, -0.6), (-0.2, 0.4), (0, 0.3)):
        m.phase((0.12, 0.3), wanted=pace * speed, drive=pull * torque * m.draw((0.5, 2)))
    return m


def pump_on_the_mains(dice: Random) -> Sketch:
    """A start through a fluid coupling, a coast, a reversal by plugging, and braking at no frequency."""
    m = Sketch(dice, power=(50, 2e7), duration=(0.5, 300))
    m.signal_input("mains")
    m.signal_input("share")
    m.add("bars", "ThermalMass", thermal="cage", **m.heat_capacity((20, 200)))
    mains_motor(m, "motor", flux="mains", frequency="share * rated", thermal="cage")
    m.parameters(rated=m.blocks["drive"]["rated_frequency"])
    speed, torque = m.nodes["motor"].speed, m.torque("motor")
    m.body("rotor", "motor", (0.01, 0.05))
    m.follow("pump", "motor")
    m.body("impeller", "pump", (0.02, 0.08))
    converter(m, "motor", "pump", (0.3, 0.7), 1)
    drags = [torque * share for share in (m.draw((0.03, 0.2)), 0.03, 0.25, m.draw((0.5, 1)))]
    m.add(
        "water",
        "TableCoupling",
        base="ground",
        follower="pump",
        speed_table=[0, 0.1 * speed, speed / 2, speed],
        drag_table=drags,
    )
    for mains, share in ((1, 1), (0, 1), (1, -1), (0.7, m.draw((0.1, 0.6))), (1, 0)):
        m.phase((0.12, 0.3), mains=mains, share=share)
    return m


FAMILIES = [converter_car, cranked_engine, electric_car, antilock_brake, dynamometer, pump_on_the_mains]
