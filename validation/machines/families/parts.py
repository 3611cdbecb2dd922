"""Sizes the parts that come with a data sheet, for the families that share them."""

import math
from typing import Any

from validation.machines.drivetrain import GRAVITY
from validation.machines.sketch import Range, Sketch


def engine(m: Sketch, node: str, **keys: Any) -> None:
    speed, torque = m.nodes[node].speed, m.torque(node)
    keys |= {
        "speed_table": [speed * share for share in (0.15, 0.5, 1)],
        "drag_table": [torque * s for s in (0.06, 0.1, 0.17)],
    }
    keys |= {"idle_speed": 0.15 * speed, "idle_band": m.draw((0.05, 0.1)) * speed, "stall_speed": 0.06 * speed}
    keys |= {"max_speed": speed * m.draw((0.8, 1.1)), "time_constant": m.or_zero((3e-4, 3e-3)) * m.duration}
    if "torque_map" not in keys:
        keys |= {"full_load_table": [0.7 * torque, torque, 0.85 * torque]}
        keys |= {"indicated_efficiency": m.draw((0.3, 0.5)), "heating_value": 43e6}
    m.add("engine", "Engine", shaft=node, **keys)


def converter(m: Sketch, impeller: str, turbine: str, stall: Range, gain: Range | float, **keys: Any) -> None:
    """`stall` is the share of the nominal speed at which it takes the nominal torque from a held turbine."""
    factor, gain = m.draw(stall) * m.nodes[impeller].speed / math.sqrt(m.torque(impeller)), m.draw(gain)
    keys |= {"speed_ratio_table": [0, 0.4, 0.8, 0.9], "k_factor_table": [factor * s for s in (1, 1.1, 1.4, 1.7)]}
    keys |= {"coast_k_factor_table": [factor * s * m.draw((1, 1.5)) for s in (1, 1.1, 1.4, 1.7)]}
    keys |= {"torque_ratio_table": [1 + (gain - 1) * share for share in (1, 0.55, 0.1, 0)]}
    m.add("converter", "TorqueConverter", impeller=impeller, turbine=turbine, **keys)


def vehicle(m: Sketch, node: str, run_up: float, **keys: Any) -> float:
    """Returns its weight."""
    speed, force, mass = m.nodes[node].speed, m.torque(node), m.running_up(node, run_up)
    rolling, air = force * m.draw((0.02, 0.1)), force / speed**2 * m.draw((0.03, 0.4))
    keys |= {
        "rolling_force": rolling,
        "air_drag": air,
        "linear_drag": m.dice.uniform(-0.3, 1) * math.sqrt(rolling * air),
    }
    m.add("car", "Vehicle", body=node, mass=mass, initial_velocity=m.nodes[node].start, **keys)
    return mass * GRAVITY


def tyre(m: Sketch, name: str, wheel: str, road: str, load: float, **keys: Any) -> None:
    stiffness = load / m.draw((0.005, 0.05))
    keys = {"normal_load": load, "stiffness": stiffness, "damping": stiffness * m.draw((3e-4, 0.01)), **keys}
    keys |= {
        "stiffness_factor": m.draw((4, 14)),
        "shape_factor": m.draw((1.3, 1.95)),
        "curvature_factor": m.dice.uniform(0, 1),
    }
    m.add(name, "Tyre", wheel=wheel, body=road, radius=m.nodes[road].speed / m.nodes[wheel].speed, **keys)


def on_the_road(m: Sketch, start: float = 0) -> float:
    """A road and a wheel whose nominal force gives a plausible acceleration. Returns the run-up time."""
    run_up = m.draw((0.12, 0.25))
    speed = m.draw((1, 6)) * run_up * m.duration
    m.node("road", speed, start * speed, slide=True)
    m.shaft("wheel", speed / m.draw((0.05, 1.5)), start)
    return run_up


def mains_motor(m: Sketch, node: str, **keys: Any) -> None:
    """Makes the node too, with the synchronous speed as its nominal one."""
    pairs, frequency = m.dice.randint(1, 6), m.dice.choice([50, 60, 400])
    m.shaft(node, 2 * math.pi * frequency / pairs)
    keys |= {"pole_pairs": pairs, "rated_frequency": frequency, "rated_torque": m.torque(node)}
    keys |= {"rated_speed": m.nodes[node].speed * (1 - m.draw((0.02, 0.1))), "breakdown_ratio": m.draw((2, 3.5))}
    m.add("drive", "InductionMotor", shaft=node, **keys)


def dog(m: Sketch, name: str, base: str, follower: str, run_up: float, cone: float, teeth: int, fit: float) -> None:
    """`fit` is the gap's share of a pitch."""
    speed, torque = m.nodes[follower].speed, m.torque(follower)
    keys = {"synchronizer_torque": cone * torque, "max_slip": speed * m.draw((0.02, 0.1)), "teeth": teeth}
    keys |= {"backlash": fit * 2 * math.pi / teeth, "release_torque": torque * m.draw((0.05, 0.3))}
    m.add(
        name, "DogClutch", base=base, follower=follower, **keys, **m.elastic(follower, run_up, (100, 600), (0.2, 0.8))
    )


def hang(m: Sketch, name: str, node: str, share: float, run_up: float, angle: float) -> None:
    """A pendulum of that run-up time, whose weight takes this share of the nominal torque when it is level."""
    moment, inertia = share * abs(m.torque(node)) / GRAVITY, m.running_up(node, run_up)
    keys = {"mass": moment**2 / inertia, "arm": inertia / moment, "initial_angle": angle}
    m.add(name, "Pendulum", shaft=node, initial_speed=m.nodes[node].start, **keys)


def springy(m: Sketch, node: str, run_up: float, cycles: Range | float, damping_ratio: Range | float) -> dict[str, Any]:
    """A compliant mesh's spring, at its second member."""
    law = m.elastic(node, run_up, cycles, damping_ratio)
    return {"stiffness": law["stiffness"], "damping_time": law["damping"] / law["stiffness"]}


def gap_of(m: Sketch, node: str, law: dict[str, Any], wind_ups: float) -> float:
    return float(wind_ups * abs(m.torque(node)) / law["stiffness"])


def sheet(m: Sketch, node: str, efficiency: Range, prefix: str = "") -> dict[str, Any]:
    """Running and static figures, for a mesh whose first member is on that node."""
    eta, idling = m.draw(efficiency), abs(m.torque(node)) * m.or_zero((0.005, 0.1), 0.2)
    keys = {"efficiency": eta, "no_load_torque": idling, "breakaway": m.dice.random() < 0.7}
    keys |= {"static_efficiency": eta * m.draw((0.7, 1)), "starting_torque": idling * m.breakaway()}
    return {"friction_model": "constant", **{prefix + key: value for key, value in keys.items()}}


def efficiency_map(m: Sketch, first: str, second: str) -> dict[str, Any]:
    speeds = [abs(m.nodes[first].speed) * share for share in (0.1, 0.4, 0.9)]
    torques, idling = [abs(m.torque(second)) * share for share in (0.1, 0.3, 0.7)], m.draw((0.003, 0.02))
    etas = [[1 / (1 + idling / load + m.draw((0.02, 0.04)) * pace) for load in (0.1, 0.3, 0.7)] for pace in (2, 1, 1.5)]
    keys = {"speed_table": speeds, "torque_table": torques, "efficiency_map": etas, **m.heat_capacity()}
    return {"friction_model": "map", "no_load_torque": idling * abs(m.torque(first)), **keys}


def fault(m: Sketch) -> dict[str, Any]:
    keys = {"fault_time": m.time_of((0.05, 0.5)), "fault_ramp": m.time_of((1e-4, 0.3))}
    keys |= {"fault_width": m.or_zero((0.02, 3), 0.2), "fault_angle": m.dice.uniform(-3, 6)}
    return keys | {"fault_efficiency": m.draw((0.4, 0.95))}


def follow_steps(m: Sketch, node: str, run_up: float) -> None:
    """A PID takes the node to three places."""
    settling, travel, torque = m.time_of((0.015, 0.04)), m.nodes[node].speed * m.time_of((0.05, 0.2)), m.torque(node)
    m.signal_input("wanted", travel)
    keys = {"gain": m.running_up(node, run_up) / settling**2, "derivative_time": 2 * settling}
    keys |= {"integral_time": m.or_zero((4, 10)) * settling, "lower": -1.5 * torque, "upper": 1.5 * torque}
    m.control("control", "PID", torque, target="wanted", measured=f"{node}.angle", **keys)
    m.add("drive", "TorqueSource", shaft=node, torque="control.output")
    for _ in range(3):
        m.phase((0.25, 0.4), wanted=m.dice.uniform(-1, 1) * travel)


def worm_unit(m: Sketch, worm: str, wheel: str, run_up: float, **keys: Any) -> None:
    ratio, eta, right = m.draw((7, 100)), m.draw((0.4, 0.85)), m.dice.random() < 0.5
    m.follow(wheel, worm, ratio if right else -ratio)
    law = springy(m, wheel, run_up, (50, 400), (0.1, 0.6))
    keys |= {"efficiency": eta, "static_efficiency": eta * m.draw((0.5, 0.9)), "ratio": ratio, "right_handed": right}
    keys |= {"backlash": gap_of(m, wheel, law, m.or_zero((0.3, 5), 0.5)), **m.heat_capacity()}
    m.add("gear", "WormReducer", worm=worm, wheel=wheel, **law, **keys)
