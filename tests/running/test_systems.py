"""Another tool's FMU as a block. The lag is y' = (gain u - y) / tau, with u in N.m and y in rad/s."""

import zipfile
from pathlib import Path

import fmpy
import numpy as np
import pytest
from lxml import etree
from scipy.linalg import expm

import gearfmu
from gearfmu import Drivetrain, InputError, SimulationError
from gearfmu.cli import main
from gearfmu.export.ssp import write_ssp
from gearfmu.running.halving import _misfit
from gearfmu.running.runner import Run
from gearfmu.slaves import slave_class
from gearfmu.traces.trace import Trace
from support.foreign_fmu import WITH_ARRAYS, lag_fmu, step_response, write_csv
from support.hosts import FULL_SIZE

IDLE = {"on": False, "gear": "low"}


def loop(fmu, **keys):
    """The lag turns a wheel of 0.5 kg.m2 towards a target speed."""
    train = Drivetrain(
        "Loop",
        parameters={"strength": 2, "slowness": "50 ms"},
        inputs={"target": {"unit": "rad/s", "start": 1}},
    )
    train.add("wheel", "Inertia", shaft="axle", inertia=0.5)
    train.add("drive", "TorqueSource", shaft="axle", torque="1 * control.y")
    given = {"u": "target - axle.speed", "gain": "strength", "tau": "2 * slowness", **IDLE} | keys
    return train.add("control", fmu, **{key: value for key, value in given.items() if value is not None})


def loop_speed(times, gain=2.0, tau=0.1):
    rates = np.array([[0, 2, 0], [-gain / tau, -1 / tau, gain / tau], [0, 0, 0]])
    return np.array([expm(rates * time)[0, 2] for time in times])


def chain(first, second, **keys):
    """No blocks of ours: the first lag's copy of its input feeds the second."""
    train = Drivetrain("Chain").add("a", first, u=1, on=True, gear="top")
    return train.add("b", second, **{"u": "a.seen.u", "on": "a.seen.on", "gear": "a.seen.gear"} | keys)


@pytest.mark.parametrize(("version", "target"), [(2, "fmi2"), (3, "fmi2"), (2, "fmi3")])
def test_the_master_halves_its_step_until_the_loop_is_right(lags, version, target):
    result = gearfmu.simulate(loop(lags[version]), stop_time=1, target=target)
    assert result.time == pytest.approx(np.linspace(0, 1, 1001))
    assert result["axle.speed"] == pytest.approx(loop_speed(result.time), abs=2e-3)
    assert np.log2(1e-3 / result.coupling_step) in (2, 3, 4)


def test_a_given_step_is_kept_and_the_error_is_of_first_order(lag):
    results = [gearfmu.simulate(loop(lag), stop_time=1, step=step) for step in (0.01, 0.005)]
    errors = [np.abs(result["axle.speed"] - loop_speed(result.time)).max() for result in results]
    assert [result.coupling_step for result in results] == [0.01, 0.005]
    assert errors[0] / errors[1] == pytest.approx(2, rel=0.1)


def test_the_command_says_its_step_and_formulas_of_parameters_stay_live(lag, tmp_path, capsys):
    file, output = loop(lag).write(tmp_path / "loop.toml"), tmp_path / "out.csv"
    options = ["--set", "strength=1", "--set", "control.boost=3", "--signal", "axle.speed", "--output", str(output)]
    assert main(["simulate", str(file), "--stop-time", "0.5", *options]) == 0
    assert "501 rows, coupled at steps of " in capsys.readouterr().out
    time, speed = np.loadtxt(output, delimiter=",", skiprows=1, unpack=True)
    assert speed == pytest.approx(loop_speed(time, gain=3), abs=2e-3)


def test_fmus_of_both_versions_are_wired_with_no_train_between(lags):
    result = gearfmu.simulate(chain(lags[2], lags[3], on="a.seen.on", gear=2), step=0.1)
    assert result["b.y"] == pytest.approx(step_response(result.time))
    assert result["b.seen.on"].all() and set(result["b.seen.gear"]) == {2} and "energy.lost" not in result


def test_a_file_of_fmus_alone_is_listed_and_drawn(lag, tmp_path, capsys):
    assert main(["list", str(chain(lag, lag).write(tmp_path / "chain.toml")), "--plot", str(tmp_path / "a.svg")]) == 0
    assert "Lag2.fmu" in capsys.readouterr().out and "Lag2.fmu" in (tmp_path / "a.svg").read_text(encoding="utf-8")


def test_integers_pass_through_the_train(lags):
    result = gearfmu.simulate(chain(lags[3], lags[2], gear="a.seen.gear - 1"), step=0.1, stop_time=0.2)
    assert list(result["b.seen.gear"]) == [2, 2, 2]


def test_an_integer_gets_the_nearest_number_from_any_source_and_from_the_start(lag):
    train = Drivetrain(inputs={"wish": {"start": 2.7}}).add("a", lag, u=2.6, on=False, gear="wish")
    train.add("b", lag, u=0, on=False, gear="1 * a.seen.u")
    result = gearfmu.simulate(train, step=0.1, stop_time=0.2)
    assert list(result["a.seen.gear"]) == list(result["b.seen.gear"]) == [3, 3, 3]
    result = gearfmu.simulate(train, {"time": [0, 0.5], "wish": [1, 3]}, step=0.1)
    assert list(result["a.seen.gear"]) == [1, 1, 1, 2, 2, 3]


def test_units_convert_and_a_formula_sees_si(lag, tmp_path):
    fast = lag_fmu(tmp_path / "Fast.fmu", changes={'"rad/s"': '"rpm"', '"N.m"': '"rad/s"'})
    train = Drivetrain(outputs={"plain": "2 * a.y"}).add("a", fast, u="30 rpm", **IDLE).add("b", fast, u="a.y", **IDLE)
    result = gearfmu.simulate(train, step=0.5, stop_time=5)
    assert [result[name][-1] for name in ("a.y", "b.seen.u", "plain")] == pytest.approx(
        [np.pi, np.pi**2 / 30, 2 * np.pi**2 / 30]
    )


def test_two_fmus_may_mean_different_things_by_one_name_of_a_unit(tmp_path):
    def lag_in(name, base):
        changes = {'<Unit name="N.m"/>': f'<Unit name="load"><BaseUnit {base}/></Unit>', '"N.m"': '"load"'}
        return lag_fmu(tmp_path / f"{name}.fmu", changes=changes)

    tonnes, kilos, metres = lag_in("A", 'kg="1" factor="1000"'), lag_in("B", 'kg="1"'), lag_in("C", 'm="1"')
    assert gearfmu.simulate(chain(tonnes, kilos), step=1)["b.seen.u"] == pytest.approx(1000)
    ssp = write_ssp(tmp_path / "Odd.ssp", {"a": kilos, "b": metres}, {"b.u": "a.seen.u"})
    with pytest.raises(InputError, match=r"a.seen.u \(load\) cannot feed b.u \(load\)"):
        gearfmu.simulate(ssp)


def test_an_input_of_the_file_reaches_an_fmu_with_no_delay(lag):
    train = Drivetrain(inputs={"push": {"unit": "kN.m"}}).add("a", lag, u="push", **IDLE)
    given = {"time": [0, 0.2, 0.2, 1], "push": [0, 0, 1e-3, 1e-3]}
    result = gearfmu.simulate(train, given, step=0.1)
    assert result["a.y"] == pytest.approx(step_response(np.maximum(result.time - 0.2, 0)))


def test_entries_of_arrays_are_wired(tmp_path):
    fmu = lag_fmu(tmp_path / "Arrays.fmu", 3, changes=WITH_ARRAYS)
    train = Drivetrain(outputs={"sum": "a.doubled[1] + b.doubled[2]"})
    train.add("a", fmu, u=0, count=2, given=[1, 5], wide=2**60 + 1, **IDLE)
    train.add("b", fmu, u=0, wide=0, **IDLE, **{"given[1]": 7, "given[2]": "a.doubled[2]", "given[3]": 9})
    result = gearfmu.simulate(train, step=0.1, stop_time=0.3)
    assert [result[name][-1] for name in ("sum", "b.doubled[1]", "b.doubled[3]")] == [22, 14, 18]
    with pytest.raises(InputError, match=r"b.given\[1\] cannot be a column"):
        gearfmu.simulate(train, {"time": [0, 1], "b.given[1]": [0, 1]})
    assert result["a.seen.wide"][-1] == 2**60 + 1


@pytest.mark.parametrize(
    ("version", "changes", "step"),
    [(2, {}, None), *((3, {"<CoSimulation": '<CoSimulation fixedInternalStepSize="0.05"'}, s) for s in (None, 0.01))],
)
def test_an_fmu_with_a_fixed_step_keeps_it(version, changes, step, tmp_path):
    fmu = lag_fmu(tmp_path / "Sampled.fmu", version, uneven=version == 3, changes=changes)
    result = gearfmu.simulate(loop(fmu, grain=0.05), stop_time=1, step=step)
    speed, y, expected = 0.0, 0.0, [0.0]
    for _ in range(20):  # It samples the speed, and its answer comes a period later
        speed, y = speed + 0.05 * y / 0.5, y + (2 * (1 - speed) - y) * -np.expm1(-0.5)
        expected.append(speed)
    assert np.interp(np.arange(21) * 0.05, result.time, result["axle.speed"]) == pytest.approx(expected, abs=1e-9)
    assert len(set(result["control.y"])) == 21


def test_a_file_that_holds_an_fmu_can_be_a_block_and_can_hide_its_own(lag):
    outer = Drivetrain(expose="declared", outputs={"speed": "inner.axle.speed"}).add("inner", loop(lag), strength=1)
    result = gearfmu.simulate(outer, stop_time=0.5)
    assert result["speed"] == pytest.approx(loop_speed(result.time, gain=1), abs=1e-3)


def test_a_sweep_closes_the_loop(lag, tmp_path):
    file = loop(lag, gain=None).write(tmp_path / "loop.toml")
    vary = {"control.gain": [1, 3], "slowness": [0.05, 0.1]}
    table = gearfmu.sweep(file, vary, stop_time=0.5, signals="axle.speed", jobs=1)
    expected = [loop_speed([0.5], gain, tau)[0] for gain in (1, 3) for tau in (0.1, 0.2)]
    assert table["axle.speed.final"] == pytest.approx(expected, abs=2e-3)
    assert max(table["coupling_step"]) < 1e-3


@pytest.mark.skipif(not FULL_SIZE, reason="A fit halves the step in each of some fifty runs")
def test_validate_and_fit_close_the_loop(lag, tmp_path):
    loop(lag, gain=None).write(tmp_path / "loop.toml")
    times = np.linspace(0, 0.1, 11)
    write_csv(tmp_path / "log.csv", {"time": times, "axle.speed": loop_speed(times, gain=3)})
    case = "model = 'loop.toml'\nreference = 'log.csv'\n[set]\n'control.gain' = {}\n[signals.'axle.speed']\nabs = 5e-4"
    (tmp_path / "case.toml").write_text(case.format(3))
    assert gearfmu.validate(tmp_path, targets="fmi2", jobs=1).passed
    (tmp_path / "case.toml").write_text(case.format(1))
    fit = gearfmu.fit(tmp_path, {"control.gain": (0.5, 5)}, jobs=1)
    assert fit.values == pytest.approx({"control.gain": 3}, rel=3e-3) and "coupled at steps" in fit.warnings[0]


@pytest.mark.parametrize("version", [2, 3])
def test_build_writes_an_ssp_that_runs_as_the_file_does(lags, version, tmp_path):
    train = loop(lags[version], boost=1.5)
    (ssp,) = gearfmu.build(train, tmp_path, step=0.002, progress=lambda line: None)
    assert ssp == tmp_path / "ssp" / "Loop.ssp"
    with zipfile.ZipFile(ssp) as archive:
        root = etree.fromstring(archive.read("SystemStructure.ssd"))
    assert root.get("version") == {2: "1.0", 3: "2.0"}[version]
    if version == 2:
        etree.XMLSchema(file=Path(fmpy.__file__).parent / "ssp/schema/SystemStructureDescription.xsd").assertValid(root)
    assert root.xpath("//*[local-name() = 'FixedStepMaster']/@stepSize") == ["0.002"]
    values = {each.get("name"): each[0].get("value") for each in root.iter("{*}Parameter")}
    assert values == {"boost": "1.5", "gain": "2", "tau": "0.1", "on": "false", "gear": "low"}
    results = [gearfmu.simulate(model, settings={"strength": 1}, step=0.01) for model in (ssp, train)]
    assert list(results[0]["axle.speed"]) == list(results[1]["axle.speed"])


@pytest.mark.parametrize("step", [None, 0.01])
def test_a_member_that_fails_is_named_with_its_log(lag, step):
    with pytest.raises(SimulationError, match=r"Loop stopped at 0.3 s of 1 s: 'control' failed: .*broke at 0.3"):
        gearfmu.simulate(loop(lag, fault="fail", fault_time=0.3), stop_time=1, step=step)


@pytest.mark.parametrize("version", [2, 3])
def test_a_member_may_end_the_run_and_its_warnings_are_shown(lags, version):
    train = chain(lags[version], lags[2], gear=1, fault="warn", fault_time=0.1)
    result = gearfmu.simulate(train, settings={"a.fault": "quit", "a.fault_time": 0.3}, step=0.1)
    assert result.time[-1] == pytest.approx(0.3, abs=0.11)
    assert result.warnings[0].startswith("b: ") and result.warnings[-1].startswith("'a' ended the run itself")


def test_a_member_with_a_fixed_step_ends_the_run_at_the_end_of_that_step(tmp_path):
    fmu = lag_fmu(tmp_path / "Slow.fmu", 3, changes={"<CoSimulation": '<CoSimulation fixedInternalStepSize="0.1"'})
    result = gearfmu.simulate(Drivetrain().add("a", fmu, u=1, fault="quit", fault_time=0.3, **IDLE), step=0.01)
    assert (result.time[-1], result["a.y"][-1]) == pytest.approx((0.3, step_response(0.3)))


@pytest.mark.parametrize("stop_time", [0.4, 20])
def test_a_step_at_which_the_coupling_diverges_fails(lag, stop_time):
    with pytest.raises(SimulationError, match=r"diverges at steps of 0.01 s: control.\w+ grows to .* shorter step"):
        gearfmu.simulate(loop(lag), settings={"strength": 1000}, stop_time=stop_time, step=0.01)


def test_a_step_at_which_the_coupling_chatters_within_a_limit_fails(lag):
    limited = loop(lag, u="clip(target - axle.speed, -0.01, 0.01)")
    options = {"settings": {"strength": 400, "slowness": 0.005}, "stop_time": 4}
    with pytest.raises(SimulationError, match=r"chatters at steps of 0.01 s: control.\w swings .* shorter step"):
        gearfmu.simulate(limited, step=0.01, **options)
    calm = gearfmu.simulate(limited, step=2e-4, **options)
    assert calm["axle.speed"][-1] == pytest.approx(1) and not calm.warnings


def test_a_machine_that_truly_swings_is_not_blamed_on_the_coupling(lag):
    result = gearfmu.simulate(loop(lag), settings={"strength": 200, "slowness": 0.5}, stop_time=2, step=1e-4, every=500)
    assert result["axle.speed"] == pytest.approx(loop_speed(result.time, 200, 1), abs=0.04) and not result.warnings


def test_chatter_between_the_rows_is_not_taken_for_agreement(lag, monkeypatch):
    monkeypatch.setattr("gearfmu.running.halving.MOST_HALVINGS", 8)
    monkeypatch.setattr("gearfmu.running.halving.FEW_STEPS", 1)
    ring = Drivetrain().add("a", lag, gain=0, u="clip(3 * (time - a.seen.u), -1, 1)", **IDLE)
    with pytest.raises(SimulationError, match="chatters at any step down to .* algebraic"):
        gearfmu.simulate(ring, stop_time=0.02)


def test_a_jump_may_fall_on_either_side_of_a_row_once_the_step_is_short():
    def run(step, values):
        trace = Trace(np.arange(5.0), {"on": np.array(values, float)}, {"on": ""})
        return Run(trace, {}, coupling_step=step, probe=trace)

    late, early, pulse = [0, 0, 0, 1, 1], [0, 0, 1, 1, 1], [0, 1, 0, 1, 1]
    cases = [(0.01, early), (0.1, early), (0.01, pulse), (0.01, [0, 1, 1, 1, 1])]
    assert [_misfit(run(2 * step, late), run(step, values))[0] for step, values in cases] == [0, 1, 1, 1]


def test_validate_says_its_step(lag, tmp_path):
    loop(lag).write(tmp_path / "loop.toml")
    write_csv(tmp_path / "log.csv", {"time": [0, 0.1], "axle.speed": loop_speed([0, 0.1])})
    (tmp_path / "case.toml").write_text("model = 'loop.toml'\nreference = 'log.csv'\nstep = 2e-5")
    validation = gearfmu.validate(tmp_path, targets="fmi2", jobs=1)
    assert validation.passed and "Coupling step" in str(validation) and " 2e-05 s" in str(validation)


def test_a_machine_that_truly_runs_away_is_not_blamed_on_the_coupling(lag):
    result = gearfmu.simulate(loop(lag), settings={"strength": -5}, stop_time=2, step=1e-3)
    assert result["axle.speed"][-1] == pytest.approx(loop_speed([2], gain=-5)[0], rel=0.1)


def test_an_algebraic_loop_with_a_gain_above_one_fails(lag):
    def looped(formula):
        return Drivetrain("Ring").add("a", lag, u=formula, **IDLE)

    assert gearfmu.simulate(looped("1 + a.seen.u / 2"), stop_time=0.1)["a.seen.u"] == pytest.approx(2)
    slow = gearfmu.simulate(looped("1 + 0.98 * a.seen.u"), stop_time=0.1, step=0.1)
    assert slow["a.seen.u"] == pytest.approx(50, rel=1e-9)
    with pytest.raises(SimulationError, match="diverges at its start: .*a.seen.u.* algebraic loop"):
        gearfmu.simulate(looped("1 + 2 * a.seen.u"))
    with pytest.raises(
        SimulationError, match=r"diverges at any step down to .* algebraic loop .* a.seen.u is too large"
    ):
        gearfmu.simulate(looped("time + 2 * a.seen.u"), stop_time=0.005)


def test_runs_that_never_agree_fail(lag, monkeypatch):
    monkeypatch.setattr("gearfmu.running.halving.MOST_HALVINGS", 1)
    monkeypatch.setattr("gearfmu.running.halving.FEW_STEPS", 1)
    with pytest.raises(SimulationError, match=r"does not converge at any step down to 0.0005 s: .* differs by"):
        gearfmu.simulate(loop(lag), settings={"strength": 20})


@pytest.mark.parametrize(
    ("keys", "options", "message"),
    [
        ({"u": None}, {}, "the input control.u is not connected"),
        ({"U": 1}, {}, "block 'control': u is connected twice"),
        ({}, {"settings": {"control.u": 1}}, "control.u has a formula"),
        ({}, {"input": {"time": [0, 1], "control.u": [0, 1]}}, "control.u"),
        ({"u": "axle.speed"}, {}, "block 'control': .*axle.speed is in rad/s, which is the wrong kind"),
        ({"u": "3 rpm"}, {}, "block 'control': u = \"3 rpm\""),
        ({"u": "control.yy"}, {}, "'control.yy' is unknown. Did you mean 'control.y'"),
        ({"gain": "axle.speed"}, {}, "block 'control': .*changes during a run"),
        ({"gian": 1}, {}, "block 'control': .*'gian'. Did you mean 'gain'"),
        ({"y": 1}, {}, "block 'control': 'y' cannot be set"),
        ({"type": "Absent.fmu"}, {}, "block 'control': Cannot read .*Absent.fmu"),
    ],
)
def test_bad_input_names_the_component(lag, keys, options, message):
    with pytest.raises(InputError, match=message):
        gearfmu.simulate(loop(lag, **keys), **options)


def test_a_run_may_give_an_open_input_but_a_build_may_not_leave_one(lag, tmp_path):
    train = loop(lag, on=None)
    assert gearfmu.simulate(train, settings={"control.on": True}, step=0.5)["control.seen.on"].all()
    with pytest.raises(InputError, match="block 'control': its input on is not connected"):
        gearfmu.build(train, tmp_path)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("folder", "told"), [("win32", "win32"), (fmpy.platform, "32-bit ARM")])
def test_an_fmu_with_no_binary_for_this_machine(lag, tmp_path, folder, told):
    with zipfile.ZipFile(lag) as whole, zipfile.ZipFile(tmp_path / "Other.fmu", "w") as other:
        other.writestr("modelDescription.xml", whole.read("modelDescription.xml"))
        other.writestr(f"binaries/{folder}/Lag{fmpy.sharedLibraryExtension}", b"\x7fELF".ljust(18, b"\0") + b"(\0")
    for command in (gearfmu.simulate, lambda model: gearfmu.build(model, tmp_path)):
        with pytest.raises(InputError, match=f"'control'.* has no binary for this machine .*{told}"):
            command(loop(tmp_path / "Other.fmu"))


@pytest.mark.parametrize("use", [slave_class, gearfmu.Instance, gearfmu.modes])
def test_what_needs_one_fmu_refuses_a_system(lag, use):
    with pytest.raises(InputError, match="simulate"):
        use(loop(lag))
