"""Published cycles and maps, which are not in this repository, and a parked tyre."""

from math import pi

import numpy as np
import pytest

import gearfmu
from gearfmu.errors import InputError
from support.drivetrains import ROOT
from support.hosts import FULL_SIZE
from support.parts import train
from support.runs import block

DATA = ROOT.parent / "shared" / "reference" / "vehicles"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="NREL's cycle and maps are not beside the checkout")


def column(file, name):
    return {"file": str(file), "column": name}


@needs_data
def test_a_corolla_on_udds_has_fastsims_energies():
    car = gearfmu.Drivetrain("Corolla")
    cycle = DATA / "cycle_udds.csv"
    car.add("cycle", "Lookup", x="time", x_table=column(cycle, "time"), values=column(cycle, "velocity"))
    car.add("driver", "VelocitySource", slide="road", velocity="cycle.output")
    car.add("car", "Vehicle", body="road", mass=1553.476, rolling_force=152.396, air_drag=0.46332)
    car.add("tyres", "RackPinion", pinion="axle", rack="road", radius=0.336)
    car.add("wheels", "Inertia", shaft="axle", inertia=3.26)
    power = "driver.slide.force * road.velocity"
    powers = {"air": "car.air_loss", "rolling": "car.rolling_loss"}
    for name, formula in (powers | {"driving": f"max({power}, 0)", "braking": f"max(-{power}, 0)"}).items():
        car.add(name, "Integrator", input=formula)
    result = gearfmu.simulate(car, stop_time=1369, step=1)
    found = [result[f"{name}.output"][-1] / 1000 for name in ("air", "rolling", "driving", "braking")]
    assert found == pytest.approx([1217.55, 1827.29, 5396.92, 2352.08], rel=2e-3)
    assert result["road.position"][-1] == pytest.approx(11990, abs=1)


@needs_data
def test_a_motor_has_the_efficiencies_of_its_file_and_heat_at_stall():
    efficiencies = {"file": str(DATA / "motor_prius_advisor.csv"), "units": ["rpm", "N.m", "1"]}
    limits = {"max_torque": 305, "max_power": "30.9 kW", "time_constant": 0}
    run = train({"shaft": "speed"}, motor=block("MappedMotor", shaft="shaft", efficiency_map=efficiencies, **limits))
    nodes = np.loadtxt(efficiencies["file"], delimiter=",", skiprows=1) * [pi / 30, 1, 1]
    for speed, torque, efficiency in nodes[nodes[:, 0] * nodes[:, 1] < 30900]:
        run.step(1, {"shaft.speed": speed, "motor.torque_demand": torque})
        assert speed * torque / run["motor.electrical_power"] == pytest.approx(efficiency)
    run.step(1, {"shaft.speed": 0, "motor.torque_demand": 400})
    assert run["motor.power_loss"] == pytest.approx(500 * pi / 30 * 305 * (1 / 0.56 - 1))


@needs_data
def test_a_converter_follows_its_file_once_the_row_at_equal_speeds_is_gone(tmp_path):
    def converter(file):
        tables = {
            "speed_ratio": "speed_ratio",
            "torque_ratio": "torque_ratio",
            "k_factor": "k_factor_rad_s_per_sqrt_Nm",
        }
        keys = {f"{key}_table": column(file, name) for key, name in tables.items()}
        return train({"a": "speed", "b": "speed"}, fluid=block("TorqueConverter", impeller="a", turbine="b", **keys))

    with pytest.raises(InputError, match="leave out any row from 1 on"):
        converter(DATA / "converter_advisor.csv")
    lines = (DATA / "converter_advisor.csv").read_text("utf-8").splitlines()[:-1]
    (tmp_path / "converter.csv").write_text("\n".join(lines), "utf-8")
    run = converter(tmp_path / "converter.csv")
    for ratio, gain, rpm, _ in np.loadtxt(lines[1:], delimiter=","):
        run.step(1, {"a.speed": rpm * pi / 30, "b.speed": ratio * rpm * pi / 30})
        assert [run["a.torque"], run["b.torque"]] == pytest.approx([-100, 100 * gain], rel=1e-4)


def test_a_map_from_a_file_that_would_make_power_is_refused(tmp_path):
    (tmp_path / "data.csv").write_text("ratio,k,gain\n0,15,2\n0.8,20,1.3\n", "utf-8")
    car = gearfmu.Drivetrain("Rig", inputs={"a": "speed", "b": "speed"})
    names = {"speed_ratio_table": "ratio", "k_factor_table": "k", "torque_ratio_table": "gain"}
    tables = {key: column(tmp_path / "data.csv", name) for key, name in names.items()}
    car.add("fluid", "TorqueConverter", impeller="a", turbine="b", **tables)
    with pytest.raises(InputError, match=r"fluid.torque_ratio_table\[2\] = 1.3 must be at most 1 over its speed ratio"):
        gearfmu.simulate(car, stop_time=1)


@pytest.mark.parametrize("pawl_stiffness", [None, 3e4] if FULL_SIZE else [None])
def test_a_parked_car_does_not_walk_in_an_hour_of_pulsating_load(pawl_stiffness):
    car = gearfmu.Drivetrain("Parked", solver={"start": "balanced"})
    car.add("body", "Mass", slide="road", mass=400)
    car.add("load", "ForceSource", slide="road", force="1000 + 100 * sin(2 * pi * 2 * time)")
    car.add("tyre", "Tyre", wheel="axle" if pawl_stiffness else "ground", body="road", radius=0.3)
    if pawl_stiffness:  # Now the wheel rocks too
        car.add("wheel", "Inertia", shaft="axle", inertia=1)
        car.add("pawl", "SpringDamper", base="ground", follower="axle", stiffness=pawl_stiffness, damping=30)
    result = gearfmu.simulate(car, stop_time=3600, step=60, signals=["road.position", "tyre.deflection"])
    assert result["tyre.deflection"][0] == pytest.approx(-1000 / 2e5, rel=1e-6)
    assert np.ptp(result["road.position"][1:]) < 1e-7
    assert abs(result["road.position"][-1]) < 100 / 2e5
