"""The own FMUs of the couplings, clutches, vehicles and machines that come from data sheets."""

from typing import Any

from ..case import Case, Signal, stairs
from ..couplings import Chain, Converter, Dog, Lining, Swing, Tabled, notches, tabled_spring
from ..motors import Combustion, Inverter, Kloss
from ..ports import Port
from ..road import Car, Patch
from .small_blocks import SHAFTS, SLIDES, block

Values = dict[str, Any]


def converter() -> Case:
    values: Values = {
        "speed_ratio_table": [0, 0.3, 0.6, 0.85],
        "k_factor_table": [13, 13.5, 15.5, 20],
        "torque_ratio_table": [2.2, 1.8, 1.4, 1.15],
        "coast_k_factor_table": [18, 19, 22, 30],
    }
    inputs: dict[str, Signal] = {
        "impeller.speed": [(0, 200), (2, 200), (4, -250), (5, -250)],
        "turbine.speed": [(0, -80), (2, 300), (3, 150), (4, -100), (5, -330)],
    }
    purpose = "Held back, driving, coasting, and both reversed"
    return block("TorqueConverter", "quadrants", purpose, Converter(**values), inputs, 0.05, **values)


def lining(name: str, **geometry: Any) -> Case:
    values = geometry | {"outer_radius": 0.12, "spring_force": -150, "piston_area": 0.004, "initial_temperature": 380}
    values |= {"slip_table": [0, 20, 60], "temperature_table": [300, 500]}
    values |= {"friction_map": [[0.4, 0.3], [0.33, 0.27], [0.3, 0.2]]}
    inputs: dict[str, Signal] = {
        "base.speed": [(0, 90), (1, 90), (3, -70)],
        "follower.speed": [(0, 11), (3, 11)],
        "pressure": [(0, 0), (1, 3e5), (3, 3e5)],
    }
    purpose = "Applied against a return spring, and then slipping from forward to backward"
    return block("FrictionClutch", name, purpose, Lining(values), inputs, 0.05, **values)


def dog(name: str, cone: float) -> Case:
    values: Values = {"synchronizer_torque": cone, "teeth": 8, "backlash": 0.06, "stiffness": 300, "damping": 2}
    values |= {"max_slip": 3, "release_torque": 12}
    phases = [(0.2, 20, 0.3), (0.1, 26, 1), (0.1, 12.3, 1), (0.2, 11.3, 1), (0.1, 10, 0), (0.4, 8.9, 0)]
    inputs = stairs(["base.speed", "follower.speed", "engagement"], *[(span, 10, *rest) for span, *rest in phases])
    purpose = "Too fast to engage, then engaged, wound up, and pulled out as the torque falls"
    return block("DogClutch", name, purpose, Dog(**values), inputs, 0.01, **values)


def tabled(model: str, ports: tuple[Port, Port], name: str, **spring: Any) -> Case:
    word = "force" if ports[0].slides else "torque"
    values: Values = {"position_table": [-0.4, 0, 0.3, 0.6], "friction_table": [0.3, 0.1, 0.6, 0.3]}
    values |= {"speed_table": [0, 0.5, 1], "drag_table": [0.2, 0.1, 0.5], "damping": 0.1}
    values |= {f"hysteresis_{word}": 0.7, "hysteresis_stiffness": 9} | spring
    if "width" in spring:
        law = notches(spring[f"peak_{word}"], spring["width"], spring["notch_positions"])
    else:
        law = tabled_spring(values["position_table"], spring["spring_table"], spring.get("period", 0))
    phases = [(1.2, 0.3, 1.1, 1), (1.4, 0.3, -0.9, 1), (0.2, 0.3, 0.3, 1), (1.2, -0.1, 0.3, 2)]
    inputs = stairs([*(port.speed for port in ports), "scale"], *phases)
    purpose = "To and fro, past both ends of its tables, with friction, drag and hysteresis"
    return block(model, name, purpose, Tabled(ports, law, 0.7, values), inputs, 0.04, **values)


def pendulum() -> Case:
    values = {"mass": 3, "arm": 0.8, "initial_angle": 2.2, "initial_speed": -1}
    inputs = stairs(["shaft.torque"], (3, 0), (2, 14), (1, -30))
    return block(
        "Pendulum", "swinging", "A wide swing, then driven over the top", Swing(**values), inputs, 0.05, **values
    )


def shaft() -> Case:
    values: Values = {"length": 30, "outer_diameter": 0.2, "inner_diameter": 0.12, "damping_ratio": 0.05, "segments": 6}
    inputs = stairs(["base.speed", "follower.torque"], (0.005, 0, 0), (0.06, 0, 5000), (0.035, 0, 0))
    purpose = "A pulse of torque runs along a tube, and returns from its held base"
    return block("FlexibleShaft", "wave", purpose, Chain(**values), inputs, 0.001, **values)


def vehicle() -> Case:
    values = {"mass": 1200, "rolling_force": 170, "linear_drag": -1.2, "air_drag": 0.45, "initial_velocity": 4}
    phases = [(15, 2400, 0, 0), (10, 900, 0.06, -9), (15, -1500, 0.06, 5), (10, 0, 0.06, 5), (30, 0, -0.01, 0)]
    inputs = stairs(["body.force", "grade", "wind"], *phases)
    inputs["body.force"] = [*inputs["body.force"][:-2], (50, 500), (60, 500), (60, -150), (80, -150)]
    purpose = "Driven, uphill in wind, rolling back, and held by its rolling resistance"
    return block("Vehicle", "hill", purpose, Car(**values), inputs, 1, **values)


def tyre() -> Case:
    values = {"radius": 0.32, "stiffness": 1.5e5, "damping": 900}
    values |= {"stiffness_factor": 9, "shape_factor": 1.7, "curvature_factor": 0.6}
    rolling = [(0.1, 33, 10, 4500, 1), (0.1, 50, 10, 4500, 1), (0.1, 29, 10, 3000, 0.7), (0.1, 0, 10, 3000, 0.7)]
    slow = [(0.1, 0, 0, 4500, 1), (0.3, 0, -0.2, 4500, 1), (0.1, -0.25, -0.06, 4500, 1), (0.1, -20, -6, 4500, 1)]
    inputs = stairs(["wheel.speed", "body.velocity", "normal_load", "grip"], *rolling, *slow)
    purpose = "Driving, spinning, braking, locked, parked, dragged, and rolling backward"
    return block("Tyre", "quadrants", purpose, Patch(**values), inputs, 0.01, **values)


def engine(name: str, **curves: Any) -> Case:
    values = {"speed_table": [90, 250, 550], "drag_table": [10, 18, 33], "idle_speed": 85, "idle_band": 20}
    values |= {"stall_speed": 45, "max_speed": 600, "time_constant": 0.15} | curves
    inputs: dict[str, Signal] = {
        "shaft.speed": [(0, 70), (0.4, -9), (1, 110), (2.52, 590), (3, 605), (4, 250)],
        "throttle": [(0, 0.1), (1.2, 0.1), (1.2, 1.2), (3.2, 1.2), (3.2, 0.4), (4, 0.4)],
    }
    purpose = "Stalled, cranked, idling, at full load into the limiter, and at part load"
    return block("Engine", name, purpose, Combustion(values), inputs, 0.04, **values)


def motor(name: str, **data: Any) -> Case:
    values = {"time_constant": 0.05, "max_speed": 900, "regeneration_ratio": 0.7} | data
    inputs: dict[str, Signal] = {
        "shaft.speed": [(0, 0), (1.4, 880), (1.6, 920), (3.2, -500), (4, -100)],
        "torque_demand": [(0, 260), (1.6, 260), (1.6, -260), (3.2, -260), (3.2, 60), (4, 60)],
    }
    purpose = "Along its envelope in all four quadrants"
    return block("MappedMotor", name, purpose, Inverter(values), inputs, 0.04, **values)


def induction() -> Case:
    values: Values = {"pole_pairs": 3, "rated_frequency": 60, "rated_speed": 121, "rated_torque": 90}
    values["breakdown_ratio"] = 2.8
    inputs: dict[str, Signal] = {
        "shaft.speed": [(0, -40), (3, 200), (4, 60)],
        "frequency": [(0, 60), (3, 60), (3, 0), (3.5, 0), (3.5, -25), (4, -25)],
        "flux": [(0, 1), (3, 1), (3, 0.8), (4, 0.8)],
    }
    purpose = "From plugging through both breakdowns to generating, then braking with no frequency and a reversed one"
    return block("InductionMotor", "quadrants", purpose, Kloss(**values), inputs, 0.025, **values)


NOTCHES: Values = {"width": 0.3, "notch_positions": [-0.35, 0, 0.55]}
CASES = [
    converter(),
    lining("band", geometry="band", wrap_angle=300),
    lining("cone", geometry="cone", inner_radius=0.1, faces=1, worn=True, half_angle=9),
    lining("disc", geometry="disc", inner_radius=0.08, faces=6, worn=False),
    dog("plain", 0),
    dog("synchronised", 15),
    tabled("TableCoupling", SHAFTS, "progressive", spring_table=[-3, 0, 1, 6]),
    tabled("SlideTableCoupling", SLIDES, "periodic", spring_table=[1, 5, -3, 1], period=1),
    tabled("Detent", SHAFTS, "notches", peak_torque=4, **NOTCHES),
    tabled("SlideDetent", SLIDES, "notches", peak_force=5, **NOTCHES),
    pendulum(),
    shaft(),
    vehicle(),
    tyre(),
    engine("curve", full_load_table=[120, 190, 160], indicated_efficiency=0.36),
    engine(
        "maps",
        throttle_table=[0, 0.3, 1],
        torque_map=[[-10, 80, 120], [-18, 90, 190], [-33, 40, 160]],
        torque_table=[0, 100, 200],
        fuel_map=[[1e-4, 7e-4, 15e-4], [3e-4, 18e-4, 35e-4], [11e-4, 45e-4, 85e-4]],
    ),
    motor("quadrants", max_torque=220, max_power=7e4, copper_loss=0.08, iron_loss=0.6, eddy_loss=1e-3, standby_loss=40),
    motor(
        "maps",
        speed_table=[50, 300, 800],
        envelope_table=[230, 220, 90],
        torque_table=[10, 100, 200],
        efficiency_map=[[0.8, 0.82, 0.72], [0.86, 0.95, 0.93], [0.8, 0.94, 0.94]],
    ),
    induction(),
]
