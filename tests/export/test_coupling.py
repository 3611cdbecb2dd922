"""The coupled examples, under FMPy's master and ours."""

import numpy as np
import pytest
from fmpy.ssp.simulation import simulate_ssp
from fmpy.ssp.ssd import Parameter, ParameterSet
from scipy.integrate import solve_ivp

import gearfmu
from gearfmu.drivetrain import load
from gearfmu.drivetrain.reading import from_document
from gearfmu.errors import InputError, SimulationError
from gearfmu.export import cached_fmu
from gearfmu.export.ssp import write_ssp
from support.archives import example_ssp
from support.systems import example_system, wave_hoist_ssp, whole_hoist
from validation.references.hoist import hoist


def simulated(ssp, stop, step, parameters=None):
    values = ParameterSet(parameters=[Parameter(name=name, value=value) for name, value in (parameters or {}).items()])
    result = simulate_ssp(ssp, stop_time=stop - step / 2, step_size=step, parameter_set=values)
    result["time"] += step  # FMPy labels a row with the start of its step
    return result


def test_the_cut_hoist_converges_to_the_whole_one_and_fails_at_a_long_step(tmp_path):
    ssp, expected = example_ssp("coupled_hoist", tmp_path), hoist(np.full(20, 1.5))["motor.speed"]
    errors = []
    for step in (2e-5, 1e-5):
        result = gearfmu.simulate(ssp, stop_time=0.02, step=step, every=round(1e-3 / step))
        errors.append(np.abs(result["motor.worm.speed"] - expected).max() / expected.max())
    assert errors[0] / errors[1] == pytest.approx(2, rel=0.25) and errors[1] < 0.01
    with pytest.raises(SimulationError, match=r"diverges at steps of 0.001 s: gear.\w+.torque grows to .* wave ports"):
        gearfmu.simulate(ssp, step=1e-3)


def test_the_hoist_cut_by_a_wave_port_is_right_at_a_millisecond_under_fmpy(tmp_path):
    speeds = simulated(wave_hoist_ssp(tmp_path), 1.2, 1e-3)["drive.motor.speed"]
    expected = whole_hoist()
    assert expected.max() > 100 and np.abs(speeds - expected).max() < 0.015 * expected.max()


def test_wave_ports_in_a_system_need_a_step_and_one_impedance(tmp_path):
    system = example_system("coupled_hoist", tmp_path)
    with pytest.raises(InputError, match="wave ports.* Give --step"):
        gearfmu.simulate(system)
    with pytest.raises(InputError, match="have the impedances (300 and 400|400 and 300)"):
        gearfmu.simulate(system, settings={"drive.drum.impedance": 300}, step=1e-3)
    apart = gearfmu.simulate(system, step=1e-3, stop_time=0.2)["drive.motor.speed"]
    for named in ({}, {"drum.incoming": "load.drum.outgoing"}):  # The drive as the file's own blocks
        train = gearfmu.Drivetrain.read(system.with_name("wave_drive.toml"))
        train.document["inputs"] |= named
        train.add("load", "fmus/fmi2/HoistWeight.fmu", **{"drum.incoming": "drum.outgoing"})
        own = gearfmu.simulate(train, settings={"motor.torque": 1.5}, step=1e-3, stop_time=0.2)["motor.speed"]
        assert own == pytest.approx(apart, rel=1e-9) and own[-1] > 50


def test_a_wave_that_comes_late_through_a_formula_is_pointed_out(tmp_path):
    system = example_system("coupled_hoist", tmp_path)
    train = gearfmu.Drivetrain.read(system)
    train.document["blocks"]["load"]["drum.incoming"] = "1 * drive.drum.outgoing"
    straight, late = (gearfmu.simulate(model, step=1e-3, stop_time=0.01).warnings for model in (system, train))
    assert not straight and late[0].startswith("The wave for load.drum.incoming passes through WaveHoist")


def test_the_conveyor_under_a_separate_controller_is_that_in_one_fmu(tmp_path):
    system = example_system("controlled_conveyor", tmp_path)
    one_fmu = gearfmu.Drivetrain.read(system)
    one_fmu.document["blocks"]["control"]["type"] = "controller.toml"
    apart, whole = (gearfmu.simulate(model, stop_time=0.3) for model in (system, one_fmu))
    for name in ("drum.speed", "conveyor.drive.current", "control.voltage"):
        assert apart[name] == pytest.approx(whole[name], abs=3e-3 * np.abs(whole[name]).max())


def test_the_cut_hoist_lifts_from_its_ssp_archive(tmp_path):
    result = simulated(example_ssp("coupled_hoist", tmp_path), 0.03, 1e-5)[99::100]
    expected = hoist(np.full(30, 1.5))
    for name, reference in {"motor.worm.speed": "motor.speed", "load.drum.angle": "drum.angle"}.items():
        assert result[name] == pytest.approx(expected[reference][1:], abs=0.01 * expected[reference].max())
    assert list(result["gear.gear.stuck"][[0, -1]]) == [True, False]


def assert_swings_grow_only_past(limit, ssp, parameters, speed):
    for share in (0.8, 1.25):
        swings = np.abs(np.diff(simulated(ssp, 60, share * limit, parameters)[speed]))
        first, *_, last = np.array_split(swings, 4)
        assert (last.max() > first.max()) == (share > 1)


def test_the_guides_step_limits_for_a_spring_alone(tmp_path):
    body, spring = (cached_fmu(load(block)) for block in ("Inertia", "SpringDamper"))
    sources = {"spring.base.speed": "body.shaft.speed", "body.shaft.torque": "spring.base.torque"}
    ssp = write_ssp(tmp_path / "alone.ssp", {"body": body, "spring": spring}, sources)
    for stiffness, damping, limit in [(1, 0.1, 0.1 / 1), (0, 2, 1 / 2)]:  # d / k and J / d, with J = 1
        parameters = {"spring.stiffness": stiffness, "spring.damping": damping, "body.initial_speed": 1e-6}
        assert_swings_grow_only_past(limit, ssp, parameters, "body.shaft.speed")


@pytest.mark.parametrize(("near", "far"), [(1, 10), (1, 1), (10, 1)])
def test_the_guides_step_limit_for_a_spring_with_one_inertia(near, far, tmp_path):
    spring, body = {"type": "SpringDamper", "base": "cut", "follower": "own"}, {"type": "Inertia", "shaft": "own"}
    half = from_document({"inputs": {"cut": "speed"}, "blocks": {"spring": spring, "body": body}})
    parts = {"near": cached_fmu(half), "far": cached_fmu(load("Inertia"))}
    sources = {"near.cut.speed": "far.shaft.speed", "far.shaft.torque": "near.cut.torque"}
    stiffness, damping = 1, 0.04
    parameters = {"near.spring.stiffness": stiffness, "near.spring.damping": damping, "near.spring.initial_twist": 1}
    parameters |= {"near.body.inertia": near, "far.inertia": far}
    limit = 2 / 3 * damping / stiffness * (1 + far / near)
    assert_swings_grow_only_past(limit, write_ssp(tmp_path / "half.ssp", parts, sources), parameters, "far.shaft.speed")


def test_the_controlled_conveyor_follows_the_continuous_loop(tmp_path):
    ratio, efficiency, constant = 25, 0.85, 0.06

    def rates(_, state):
        current, speed, integral = state
        voltage = np.clip(6 * (8 - speed) + integral, -24, 24)
        motor_torque, rotor = ratio * constant * current, 5e-5 * ratio**2
        # The belt runs back for an instant, until the current has risen. In between the mesh sticks.
        forward, backward = ((gain * motor_torque - 4) / (gain * rotor + 0.08) for gain in (efficiency, 1 / efficiency))
        acceleration = forward if speed > 1e-9 else backward if speed < -1e-9 else np.clip(0, forward, backward)
        return [(voltage - 1.2 * current - constant * ratio * speed) / 2e-3, acceleration, (voltage - integral) / 0.06]

    loop = solve_ivp(rates, (0, 0.6), [0, 0, 0], max_step=1e-4, dense_output=True).sol
    ssp = example_ssp("controlled_conveyor", tmp_path)
    errors = []
    for step in (1e-3, 2.5e-4):
        result = simulated(ssp, 0.6, step)
        errors.append(np.abs(result["conveyor.drum.speed"] - loop(result["time"])[1]).max() / 8)
        assert result["controller.voltage"].max() == 24
        assert result["conveyor.drum.speed"][-1] == pytest.approx(8, rel=1e-3)
        assert result["conveyor.drive.current"][-1] == pytest.approx(4 / (ratio * efficiency * constant), rel=1e-3)
    assert errors[0] < 0.03 and errors[1] < errors[0] / 3


@pytest.mark.parametrize(
    ("target", "sources", "message"),
    [
        ("fmi2", {"a.shaft.torqe": "a.shaft.speed"}, "no input 'a.shaft.torqe'. Did you mean 'a.shaft.torque'"),
        ("fmi2", {"a.shaft.speed": "a.shaft.torque"}, "no output 'a.shaft.torque'"),
        ("fmi2", {"a.shaft.torque": "a.shaft.speed"}, r"\(rad/s\) cannot feed a.shaft.torque \(N.m\)"),
    ],
)
def test_wrong_wiring_is_refused(target, sources, message, tmp_path):
    with pytest.raises(InputError, match=message):
        write_ssp(tmp_path / "system.ssp", {"a": cached_fmu(load("Inertia"), target)}, sources)
    assert not any(tmp_path.iterdir())
