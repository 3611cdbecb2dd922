"""Gears from data sheets, compliant meshes and moving ratios, each in its own FMU.

The springs are soft and well damped, so that a few rows show them winding up.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.interpolate import CubicSpline

from ..case import Case, stairs
from ..meshes import CompliantGear, CompliantMesh, OrbitingWorm, SheetGear, SlippingDifferential
from ..ports import Port

Values = dict[str, Any]

# A phase is its duration, a speed and a load: both ways of turning and of power, at rest, and with no load.
QUADRANTS = [(0.2, 1, -1), (0.2, 0.7, 0.4), (0.2, -0.8, 0.9), (0.2, -0.5, -0.15), (0.2, 0, -0.6), (0.2, 0.6, 0)]
SHEET = {"ratio": 10, "no_load_torque": 0.2}


def quadrants(speed: float, load: float) -> list[tuple[float, ...]]:
    return [(duration, round(speed * turning, 9), round(load * loading, 9)) for duration, turning, loading in QUADRANTS]


def rigid(name: str, purpose: str, settings: Values) -> Case:
    inputs = stairs(["base.speed", "follower.torque"], *quadrants(200, 140))
    machine = SheetGear(settings, settings["ratio"])
    return Case(f"blocks/SimpleGear/{name}", purpose, "SimpleGear", machine, inputs, 0.1, settings)


def compliant(
    folder: str,
    purpose: str,
    settings: Values,
    mesh: CompliantMesh,
    inputs: Sequence[str],
    phases: Sequence[Sequence[float]],
    ratio: float = 1,
) -> Case:
    first, second = (Port(name.partition(".")[0], name.endswith(("force", "velocity"))) for name in inputs[:2])
    machine, block = CompliantGear(mesh, first, second, ratio), folder.partition("/")[0]
    # From rest, so that the first row is no damper's spike.
    signals = stairs(inputs, (0.02, 0, 0, *phases[0][3:]), *phases)
    ports = {second.name: "speed"} if block in ("SimpleGear", "CycloidalDrive") else {}
    return Case(f"blocks/{folder}", purpose, block, machine, signals, 0.02, settings, ports=ports)


def geared(values: Values, ratio: float) -> CompliantMesh:
    return CompliantMesh(values, lambda angle: angle / ratio)


def lagging(ratio: float, *phases: tuple[float, float, float]) -> list[tuple[float, ...]]:
    """A phase is its duration, member 1's speed, and the speed by which member 2 lags a rigid mesh."""
    return [(duration, speed, round(speed / ratio - lag, 9)) for duration, speed, lag in phases]


def faulty() -> Case:
    values: Values = {"ratio": 2.5, "compliant": True, "stiffness": 2e3, "damping_time": 0.02}
    values |= {"friction_model": "constant", "efficiency": 0.9, "teeth": 7}
    values |= {"error_amplitude": 2e-3, "stiffness_ripple": 0.3, "fault_time": 0.31, "fault_ramp": 0.4}
    values |= {"fault_efficiency": 0.7, "fault_softening": 0.6, "fault_width": 2.5, "fault_angle": 1}
    phases = lagging(2.5, (0.1, 14, 0.4), (0.8, 14, 0), (0.3, -9, 0))
    purpose = "A transmission error, a rippling stiffness, and a fault that sets in once a turn"
    return compliant(
        "SimpleGear/faulty", purpose, values, geared(values, 2.5), ["base.speed", "follower.speed"], phases
    )


def harmonic_drive() -> Case:
    values: Values = {"ratio": 80, "stiffness_table": [1.6e4, 2.5e4, 2.9e4], "knee_torques": [7, 25]}
    values |= {"friction_model": "rated", "efficiency": 0.78, "rated_torque": 34, "rated_speed": 105}
    values |= {"no_load_torque": 0.04, "viscous_friction": 1e-4, "reverse_model": "equal_loss", "damping_time": 0.03}
    values |= {"hysteresis_torque": 1.5, "hysteresis_stiffness": 9e3}
    purpose = "Winds through both knees and its hysteresis, in both directions of power"
    inputs, mesh = ["generator.speed", "flexspline.torque"], geared(values, -80)
    return compliant("HarmonicDrive/quadrants", purpose, values, mesh, inputs, quadrants(200, -40), -80)


def cycloidal_drive() -> Case:
    values: Values = {"lobes": 26, "pins": 28, "efficiency": 0.8, "stiffness": 4e4, "backlash": 2e-3}
    values |= {"damping_time": 0.02}
    phases = lagging(-13, (0.2, 130, -0.012), (0.2, -91, 0), (0.3, -65, 0.017), (0.2, 104, 0), (0.2, 0, -0.01))
    purpose = "Crosses its lost motion to both flanks, in both directions of power"
    inputs = ["eccentric.speed", "disc.speed"]
    return compliant("CycloidalDrive/backlash", purpose, values, geared(values, -13), inputs, phases, -13)


def worm_reducer() -> Case:
    values: Values = {"ratio": 50, "right_handed": False, "efficiency": 0.45, "static_efficiency": 0.3}
    values |= {"lead_angle": 4, "stiffness": 1.5e5, "damping_time": 0.03, "no_load_torque": 0.3}
    purpose = "A left-handed unit that locks even as it runs, so that lowering takes torque too"
    inputs, mesh = ["worm.speed", "wheel.torque"], geared(values, -50)
    return compliant("WormReducer/quadrants", purpose, values, mesh, inputs, quadrants(150, -300), -50)


def variable_gear() -> Case:
    values: Values = {"shift_time": 0.08, "stiffness": 3e3, "damping_time": 0.02}
    values |= {"friction_model": "constant", "efficiency": 0.88}
    phases = [(0.2, 30, -20, 0.5), (0.4, 30, -20, 2), (0.4, 30, 12, -0.8), (0.3, -20, 12, 0.6)]
    purpose = "Shifts up, through zero into reverse, and back, under load"
    inputs = ["base.speed", "follower.torque", "speed_ratio"]
    return compliant("VariableGear/through_zero", purpose, values, geared(values, 1), inputs, phases)


def universal_joint() -> Case:
    values: Values = {"bend_angle": 35, "initial_angle": 0.4, "stiffness": 5e3, "damping_time": 0.02}
    values |= {"friction_model": "constant", "efficiency": 0.95}

    def travel(angle: float) -> float:
        """tan(follower) = tan(base) / cos(bend), on the branch that is nearest."""
        turned = math.atan2(math.sin(angle), math.cos(angle) * math.cos(math.radians(35)))
        return angle + math.remainder(turned - angle, math.tau)

    inputs, phases = ["base.speed", "follower.torque"], [(0.7, 10, -40), (0.5, -8, -25)]
    purpose = "A turn under load, and back"
    return compliant("UniversalJoint/bent", purpose, values, CompliantMesh(values, travel), inputs, phases)


def slider_crank() -> Case:
    values: Values = {"crank_radius": 0.06, "rod_length": 0.17, "offset": 0.02, "initial_angle": 0.5}
    values |= {"stiffness": 2e6, "damping_time": 0.02, "friction_model": "constant", "efficiency": 0.9}

    def travel(angle: float) -> float:
        return 0.06 * math.cos(angle) + math.sqrt(0.17**2 - (0.06 * math.sin(angle) - 0.02) ** 2)

    inputs, phases = ["crank.speed", "slider.force"], [(0.8, 9, -1000), (0.4, -7, 600)]
    purpose = "An offset crank passes both dead centres under load"
    return compliant("SliderCrank/offset", purpose, values, CompliantMesh(values, travel), inputs, phases)


def cam() -> Case:
    angles, lifts = [0.3, 1, 1.8, 2.4, 3.5, 5], [0, 0.002, 0.009, 0.012, 0.004, 0]
    values: Values = {"angle_table": angles, "lift_table": lifts, "stiffness": 2e6, "damping_time": 0.02}
    values |= {"friction_model": "constant", "efficiency": 0.9}
    lift = CubicSpline(np.append(angles, angles[0] + math.tau), np.append(lifts, lifts[0]), bc_type="periodic")
    inputs, phases = ["cam.speed", "follower.force"], [(0.9, 9, -500), (0.4, -8, -300)]
    purpose = "More than a turn of an uneven table, and back"
    return compliant("Cam/uneven", purpose, values, CompliantMesh(values, lambda a: float(lift(a))), inputs, phases)


def belt_drive() -> Case:
    values: Values = {"base_radius": 0.06, "follower_radius": 0.15, "strand_stiffness": 4e4, "pretension": 400}
    values |= {"mass_per_length": 0.3, "friction_coefficient": 0.45, "wrap_angle": 160, "damping_time": 0.02}

    def slip_torque(speed: float) -> float:
        """By Euler's ratio of the tensions, less their centrifugal part."""
        ratio, both = math.exp(0.45 * math.radians(160)), 2 * (400 - 0.3 * (0.06 * speed) ** 2)
        return 0.15 * (both * ratio / (1 + ratio) - both / (1 + ratio))

    mesh = CompliantMesh(values | {"stiffness": 2 * 4e4 * 0.15**2}, lambda angle: angle / 2.5, slip_torque=slip_torque)
    phases = lagging(2.5, (0.3, 100, 0.2), (0.2, 400, 0.2), (0.5, 200, -0.25), (0.2, -100, 0.1))
    purpose = "Grips, slips, slips sooner at speed, and slips the other way"
    return compliant("BeltDrive/slipping", purpose, values, mesh, ["base.speed", "follower.speed"], phases, 2.5)


def rope_drum() -> Case:
    values: Values = {"radius": 0.25, "length": 6, "axial_stiffness": 8e5, "damping_time": 0.02}
    values |= {"friction_model": "constant", "efficiency": 0.95}
    mesh = CompliantMesh(
        values | {"stiffness": 8e5 / 6}, lambda angle: 0.25 * angle, True, lambda angle: 6 / (6 - 0.25 * angle)
    )
    phases = lagging(4, (0.2, 8, 0.15), (0.5, 20, 0), (0.2, -12, 0), (0.3, -12, -0.16), (0.2, 4, 0.15))
    purpose = "Takes up a load, stiffens as half of it is wound in, goes slack, and tightens again"
    return compliant("RopeDrum/slack", purpose, values, mesh, ["drum.speed", "rope.velocity"], phases, 4)


def sun_planet_worm() -> Case:
    values: Values = {"ratio": 1.6, "right_handed": False, "efficiency": 0.6, "lead_angle": 35}
    phases = [(1, 40, 10, 6), (1, 40, -10, -5), (1, -15, 25, 4), (1, -30, -5, -7), (1, 20, 20, 6)]
    inputs = stairs(["sun.speed", "carrier.speed", "planet.torque"], *phases)
    purpose = "Both directions of power, and turning as one body"
    return Case("blocks/SunPlanetWorm/lossy", purpose, "SunPlanetWorm", OrbitingWorm(values, -1.6), inputs, 0.5, values)


def limited_slip_differential() -> Case:
    values: Values = {"ratio": 3.7, "bias_ratio": 2.5, "coast_bias_ratio": 1.6, "preload": 30, "max_torque": 90}
    settings = values | {"viscous_friction": 1.5, "friction_model": "constant", "crown_efficiency": 0.93}
    machine = SlippingDifferential(values | {"side_viscous_friction": 1.5, "efficiency": 0.93}, 3.7)
    phases = [(1, 40, 30, 80, 0), (1, 25, 45, 60, 0.5), (1, 35, 35, 70, 0), (1, 40, 32, -50, 0), (1, -20, -8, -40, 2)]
    inputs = stairs(["left.speed", "right.speed", "drive.torque", "engagement"], *phases)
    block, purpose = "LimitedSlipDifferential", "Either side spins, driving and coasting, with and without the clutch"
    return Case(f"blocks/{block}/slipping", purpose, block, machine, inputs, 0.5, settings)


CASES = [
    rigid(
        "data_sheet",
        "A no-load torque, and a reverse efficiency of its own",
        SHEET | {"friction_model": "constant", "efficiency": 0.9, "reverse_model": "given", "reverse_efficiency": 0.85},
    ),
    rigid(
        "map",
        "An efficiency map, within it and beyond its ends",
        SHEET
        | {"friction_model": "map", "speed_table": [110, 150, 180], "torque_table": [30, 60, 130]}
        | {"efficiency_map": [[0.8, 0.86, 0.9], [0.76, 0.84, 0.89], [0.7, 0.8, 0.87]]},
    ),
    *(faulty(), harmonic_drive(), cycloidal_drive(), worm_reducer(), sun_planet_worm(), limited_slip_differential()),
    *(variable_gear(), universal_joint(), slider_crank(), cam(), belt_drive(), rope_drum()),
]
