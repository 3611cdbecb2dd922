import ctypes
import math
from pathlib import Path

import numpy as np
import pytest

from support.exchange import Master
from support.importer import (
    BRAKED_WHEEL,
    COUPLED_CLUTCHES,
    DISCARD,
    HOIST,
    NATIVE_TARGETS,
    SPRUNG_FAN,
    Importer,
    unpacked,
)

pytestmark = pytest.mark.parametrize("target", NATIVE_TARGETS)
FAULTS = Path(__file__).parents[1] / "solver" / "faults"

# Parameters, then the inputs that change at each time. Results are compared every 0.05 s.
RUNS = {
    "hoist": (
        HOIST,
        {"drum.torque": -20.0},
        {0.0: {"motor.torque": 1.5}, 0.3: {"motor.torque": 0.0}, 1.0: {"motor.torque": -0.5}, 1.1: {"motor.torque": 0}},
    ),
    "coupled clutches": (
        COUPLED_CLUTCHES,
        {},
        {
            0.0: {"ab.engagement": 1.0, "a.torque": 3.0},
            0.4: {"bc.engagement": 0.9},
            0.9: {"cd.engagement": 1.0, "a.torque": -4.0},
            1.5: {"a.torque": 18.0},
        },
    ),
    "planet": (
        "PlanetPlanet",
        {"friction_model": 3, "viscous_friction": 0.01, "thermal_mass": 2.0, "carrier.speed": 4.0},
        {0.0: {"inner.speed": 50.0, "outer.torque": 6.0}, 0.7: {"outer.torque": -9.0}, 1.2: {"inner.speed": -20.0}},
    ),
}
TIMES = [round(0.05 * count, 2) for count in range(41)]


@pytest.mark.parametrize("run", RUNS)
def test_model_exchange_agrees_with_co_simulation(target, run):
    model, settings, changes = RUNS[run]
    stepped, integrated = [], []
    with Importer(model, target) as slave, Importer(model, target, exchange=True) as fmu:
        master = Master(fmu)
        slave.start(settings | changes[0.0])
        master.start(settings | changes[0.0])
        for time, end in zip(TIMES, TIMES[1:], strict=False):
            if time in changes:
                slave.update(changes[time])
                master.event(changes[time])
            slave.calls.doStep(time, end - time)
            master.advance(end)
            stepped.append(slave.outputs())
            integrated.append(fmu.outputs())
    for name in stepped[0]:
        expected, result = (np.array([row[name] for row in rows], dtype=float) for rows in (stepped, integrated))
        assert np.abs(result - expected).max() <= 1e-3 * np.abs(expected).max(), name


def test_a_clutch_locks_at_the_right_time_and_then_stays_exactly_stuck(target):
    with Importer(COUPLED_CLUTCHES, target, exchange=True) as fmu:
        master = Master(fmu, tolerance=1e-5)
        master.start({"ab.engagement": 1.0})
        master.advance(0.499)  # The slip of 10 rad/s closes at 20 rad/s2.
        assert not fmu["ab.stuck"]
        master.advance(0.501)
        events = master.events
        for count in range(1, 30):
            master.event({"a.torque": 15.0 * math.sin(count)})
            master.advance(0.501 + 0.37 * count)
            assert fmu["ab.stuck"] and fmu["a.speed"] == fmu["b.speed"]
        assert master.events == events
        assert fmu["a.speed"] == pytest.approx(5.0 + sum(7.5 * 0.37 * math.sin(count) for count in range(1, 30)))


def test_an_input_that_rises_between_events_breaks_a_brake_loose_through_an_indicator(target):
    with Importer(BRAKED_WHEEL, target, exchange=True) as fmu:
        master = Master(fmu)
        master.start({"axle.torque": 2.99})
        signs = master.signs()
        fmu["axle.torque"] = 3.01
        assert fmu["brake.stuck"] and (master.signs() != signs).any()
        master.event()
        master.advance(1.0)
        assert fmu["axle.speed"] == pytest.approx((3.01 - 2.0) / 0.5, rel=1e-6)


def fan_states(fmu):
    """The names of the speed's and the twist's state, and of the speed's derivative."""
    derivatives = {v.derivative.name: name for name, v in fmu.variables.items() if v.derivative is not None}
    (speed,) = (name for name in derivatives if fmu.variables[name].unit == "rad/s")
    (twist,) = (name for name in derivatives if "spring" in name and fmu.variables[name].unit == "rad")
    return speed, twist, derivatives[speed]


def slope(fmu, unknown, seeds):
    knowns = [fmu.reference(name) for name in seeds]
    return fmu.calls.getDirectionalDerivative([fmu.reference(unknown)], knowns, list(seeds.values()))[0]


def test_directional_derivatives_match_the_closed_form(target):
    with Importer(SPRUNG_FAN, target, exchange=True) as fmu:
        speed, twist, acceleration = fan_states(fmu)
        fmu.enter()
        assert slope(fmu, acceleration, {speed: 1.0}) == pytest.approx(-(0.7 + 2 * 0.2 * 3.0) / 0.5)
        fmu.calls.exitInitializationMode()
        Master(fmu).settle()
        fmu.update({speed: -5.0, twist: 0.1, "axle.torque": 2.0})
        assert fmu[acceleration] == pytest.approx((2.0 - 40 * 0.1 + 0.7 * 5.0 + 0.2 * 25.0) / 0.5)
        by_speed, by_twist, by_torque = -(0.7 + 2 * 0.2 * 5.0) / 0.5, -40 / 0.5, 1 / 0.5
        assert slope(fmu, acceleration, {twist: 1.0}) == pytest.approx(by_twist)
        assert slope(fmu, acceleration, {speed: 2.0, twist: -0.5, "axle.torque": 3.0}) == pytest.approx(
            2.0 * by_speed - 0.5 * by_twist + 3.0 * by_torque
        )
        assert slope(fmu, "air.power_loss", {speed: 1.0}) == pytest.approx(-3 * 0.2 * 25.0)


def test_directional_derivatives_through_a_rigid_gear(target):
    with Importer("PlanetPlanet", target, exchange=True) as fmu:
        settings = {"friction_model": 2, "efficiency": 0.8, "ratio": 3.0, "inner.speed": 10.0, "outer.torque": 6.0}
        Master(fmu).start(settings)
        assert slope(fmu, "outer.speed", {"carrier.speed": 1.0}) == pytest.approx(4 / 3)
        assert slope(fmu, "outer.speed", {"inner.speed": 1.0}) == pytest.approx(-1 / 3)
        assert slope(fmu, "inner.torque", {"outer.torque": 1.0}) == pytest.approx(-1 / (3 * 0.8))


def test_a_refused_derivative_leaves_no_seed_behind(target):
    with Importer(SPRUNG_FAN, target, exchange=True) as fmu:
        speed, _, acceleration = fan_states(fmu)
        Master(fmu).start()
        with fmu.refusing("fan.inertia"):
            slope(fmu, acceleration, {speed: 1.0, "fan.inertia": 1.0})
        with fmu.refusing("seed", "nan"):
            slope(fmu, acceleration, {speed: 1.0, "axle.torque": math.nan})
        with fmu.refusing("axle.torque", "not an unknown"):
            slope(fmu, "axle.torque", {speed: 1.0})
        assert slope(fmu, acceleration, {"axle.torque": 1.0}) == pytest.approx(2.0)


def test_rollback_across_an_event(target):
    with Importer(COUPLED_CLUTCHES, target, exchange=True) as fmu:
        master = Master(fmu)
        master.start({"ab.engagement": 1.0})
        master.advance(0.25)
        before, saved = fmu.outputs(), fmu.saved_bytes()
        master.advance(1.0)
        fmu.restore_bytes(saved)
        assert fmu.outputs() == before and not fmu["ab.stuck"]
        with Importer(COUPLED_CLUTCHES, target) as slave, slave.refusing("between co-simulation and Model Exchange"):
            slave.restore_bytes(saved)


def test_bad_vectors_and_calls_out_of_order(target):
    with Importer(SPRUNG_FAN, target, exchange=True) as fmu:
        master = Master(fmu)
        count, speed = master.state_count, fan_states(fmu)[0]
        vector = (ctypes.c_double * (count + 1))()
        refusals = [
            (lambda: fmu.calls.getContinuousStates(vector, count + 1), f"needs {count}"),
            (lambda: fmu.calls.setContinuousStates(vector, count - 1), f"needs {count}"),
            (lambda: fmu.calls.getNominalsOfContinuousStates(None, count), "null pointer"),
            (lambda: (fmu.calls.enterEventMode(), master.move(0.0, [math.nan] * count)), "nan"),
            (lambda: fmu.calls.setTime(math.inf), "inf"),
            (master.settle, "continuous-time mode"),
            (lambda: (fmu.calls.enterEventMode(), fmu.calls.completedIntegratorStep()), "event mode"),
            (lambda: (fmu.calls.reset(), fmu.update({speed: 1.0})), "after initialisation"),
        ]
        for call, phrase in refusals:
            fmu.calls.reset()
            master.start()
            with fmu.refusing(phrase):
                call()


@pytest.mark.parametrize("model", [SPRUNG_FAN, HOIST, FAULTS / "massless_fan.toml"], ids=lambda path: path.stem)
def test_a_wild_trial_state_is_discarded_and_the_run_goes_on(target, model):
    with Importer(model, target, exchange=True) as fmu:
        master = Master(fmu)
        master.start({name: 1.5 for name, variable in fmu.variables.items() if variable.causality == "input"})
        master.advance(0.01)
        states, derivatives = master.states(), master.derivatives()
        with fmu.refusing("nan", status=DISCARD):
            master.move(0.01, [*(2 * states[:-1]), math.nan])
        assert list(master.states()) == list(states)
        master.move(0.01, [1e299] * len(states))
        for read in (master.derivatives, fmu.outputs):
            with fmu.refusing(status=DISCARD):
                read()
        master.move(0.01, states)
        assert master.derivatives() == pytest.approx(derivatives, rel=1e-9)
        master.advance(0.02)


def test_the_description_has_the_nominals_of_the_calls_and_indicators_are_of_order_one(target):
    with Importer(HOIST, target, exchange=True) as fmu:
        master = Master(fmu)
        master.start({"motor.torque": 1.5, "drum.torque": -20.0})
        states = [one.variable.derivative for one in fmu.description.derivatives]
        nominals = master.vector(fmu.calls.getNominalsOfContinuousStates, len(states))
        assert [float(state.nominal) for state in states] == pytest.approx(nominals, rel=1e-12, abs=0)
        assert nominals.min() < 1e-4
        description = (unpacked(HOIST, target)[0] / "modelDescription.xml").read_text(encoding="utf-8")
        assert description.count('reinit="true"') == len(states)
        master.advance(0.1)
        assert np.abs(master.vector(fmu.calls.getEventIndicators, len(master.signs()))).max() < 10


def test_each_interface_refuses_the_calls_of_the_other(target):
    with Importer(SPRUNG_FAN, target) as slave, Importer(SPRUNG_FAN, target, exchange=True) as fmu:
        slave.start()
        slave.raw("SetTime", ctypes.c_double(1.0))
        slave.assert_logged("SetTime", "co-simulation")
        fmu.start()
        answers = [ctypes.byref(ctypes.c_double()) for _ in range(4)]
        fmu.raw("DoStep", ctypes.c_double(0.0), ctypes.c_double(0.1), 1, *answers)
        fmu.assert_logged("DoStep", "Model Exchange")


def test_directional_derivatives_are_exact_under_a_huge_load(target):
    with Importer(FAULTS / "wind.toml", target, exchange=True) as fmu:
        Master(fmu).start({"a.torque": 1e8})
        found = slope(fmu, "der(solver.states.a.speed)", {"solver.states.k.travel": 1.0})
        assert found == pytest.approx(-1e10 / 1e8, rel=1e-15)


@pytest.mark.parametrize(
    "block, speed, start",
    [
        ("Clutch", "follower.speed", {"base.speed": 10.0, "follower.speed": 0.0, "engagement": 1.0}),
        ("BearingFriction", "shaft.speed", {"shaft.speed": -10.0}),
    ],
)
def test_a_slip_that_an_input_brings_to_rest_sticks(target, block, speed, start):
    with Importer(block, target, exchange=True) as fmu:
        master = Master(fmu)
        master.start(start)
        signs = master.signs()
        for count in range(1, 11):
            assert (master.signs() == signs).all() and not fmu["stuck"]
            master.advance(0.1 * count)
            fmu[speed] = start[speed] + count
        assert (master.signs() != signs).any() and fmu.calls.completedIntegratorStep()[0]
        master.event()
        assert (fmu["stuck"], fmu[speed.replace("speed", "torque")]) == (True, 0)


def test_a_power_limit_holds_again_after_its_pole_at_rest(target, tmp_path):
    (tmp_path / "limit.toml").write_text(
        """[blocks]
        wheel = { type = "Inertia", shaft = "a", inertia = 1, initial_speed = -20 }
        motor = { type = "TorqueSource", shaft = "a", torque = "min(100, 1000 / max(abs(a.speed), 1e-6))" }
        """
    )
    with Importer(tmp_path / "limit.toml", target, exchange=True) as fmu:
        master = Master(fmu)
        master.start()
        master.advance(2)
        assert fmu["a.speed"] == pytest.approx(math.sqrt(10**2 + 2000 * 1.65), rel=1e-5)


def test_a_damped_flank_lets_a_massless_shaft_go_at_the_top_speed(target, tmp_path):
    (tmp_path / "flank.toml").write_text(
        """[blocks]
        wheel = { type = "Inertia", shaft = "a", inertia = 1 }
        spring = { type = "SpringDamper", base = "ground", follower = "a", stiffness = 1, initial_twist = -1 }
        gap = { type = "SpringDamper", base = "a", follower = "b", stiffness = 100, damping = 2, backlash = 0.5 }
        """
    )
    with Importer(tmp_path / "flank.toml", target, exchange=True) as fmu:
        master = Master(fmu)
        master.start()
        master.advance(2.5)
        assert fmu["b.speed"] == pytest.approx(1, rel=1e-5)


def test_a_flank_that_pushes_a_massless_shaft_along_stays_closed(target, tmp_path):
    (tmp_path / "idle.toml").write_text(
        """[blocks]
        wheel = { type = "Inertia", shaft = "a", inertia = 0.1 }
        motor = { type = "TorqueSource", shaft = "a", torque = "13 + 2 * sin(13 * time)" }
        gap = { type = "SpringDamper", base = "a", follower = "b", stiffness = 8800, damping = 1, backlash = 0.02 }
        """
    )
    with Importer(tmp_path / "idle.toml", target, exchange=True) as fmu:
        master = Master(fmu)
        master.start()
        master.advance(1)
        assert fmu["b.speed"] == pytest.approx(130 + 20 * (1 - math.cos(13)) / 13, rel=1e-5)
        assert master.events < 10


def test_a_massless_shaft_on_a_spring_winds_up_as_its_torque_rises(target, tmp_path):
    class Driver(Master):
        def move(self, time, states):
            super().move(time, states)
            self.fmu["a.torque"] = 10 * math.sin(5 * time)

    (tmp_path / "wound.toml").write_text(
        """inputs = { a = "torque" }
        [blocks]
        spring = { type = "SpringDamper", base = "a", follower = "b", stiffness = 100 }
        wheel = { type = "Inertia", shaft = "b", inertia = 1 }
        """
    )
    with Importer(tmp_path / "wound.toml", target, exchange=True) as fmu:
        master = Driver(fmu)
        master.start()
        for time in (0.2, 0.4, 0.6):
            master.advance(time)
            assert fmu["a.speed"] == pytest.approx(2 - 1.5 * math.cos(5 * time), abs=3.5e-4)
            assert fmu["a.angle"] == pytest.approx(2 * time - 0.3 * math.sin(5 * time), abs=1e-5)
