"""Derivatives in co-simulation: of outputs by time, and directional ones. And the importer's tolerance."""

import math

import numpy as np
import pytest

from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from gearfmu.export import description
from gearfmu.export.identity import Identity
from support.importer import BRAKED_WHEEL, HOIST, NATIVE_TARGETS, SPRUNG_FAN, TARGETS, Importer

BETWEEN_SPRINGS = BRAKED_WHEEL.with_name("between_springs.toml")


@pytest.mark.parametrize("target", TARGETS)
def test_output_derivatives_match_the_closed_form(target):
    with Importer(BRAKED_WHEEL, target) as fmu:
        assert fmu.description.coSimulation.maxOutputDerivativeOrder == 1
        fmu.start({"axle.torque": 4.0})
        assert (fmu.rate("axle.speed"), fmu.rate("axle.angle")) == pytest.approx((4, 0))
        fmu.step(0.5, 3)
        names = (
            "axle.speed",
            "axle.angle",
            "brake.power_loss",
            "brake.energy_lost",
            "energy.stored",
            "energy.supplied",
        )
        assert list(map(fmu.rate, names)) == pytest.approx([4, 6, 2 * 4, 2 * 6, 0.5 * 6 * 4, 4 * 6])


@pytest.mark.parametrize(
    ("model", "start"),
    [
        (HOIST, {"motor.torque": 1.5, "drum.torque": -20.0}),
        (SPRUNG_FAN, {"axle.torque": 1.0}),
        (BETWEEN_SPRINGS, {"axle.torque": 30.0}),
        ("PlanetPlanet", {"friction_model": 3, "thermal_mass": 2.0, "inner.speed": 50.0, "outer.torque": 6.0}),
    ],
    ids=lambda value: getattr(value, "stem", None),
)
def test_every_output_moves_at_its_derivative_and_asking_changes_nothing(model, start):
    with Importer(model, "fmi2") as fmu, Importer(model, "fmi2") as plain:
        names = [name for name, v in fmu.variables.items() if v.causality == "output" and v.type == "Real"]
        step, rows = 1e-5, []
        for each in (fmu, plain):
            each.start(start | {"solver.tolerance": 1e-11})
            each.step(1e-3, 100)
        for _ in range(3):
            for each in (fmu, plain):
                each.step(step)
            rows.append(([fmu[name] for name in names], [fmu.rate(name) for name in names]))
        differences = (np.array(rows[2][0]) - rows[0][0]) / (2 * step)
        assert dict(zip(names, rows[1][1], strict=True)) == pytest.approx(
            dict(zip(names, differences, strict=True)), rel=1e-4, abs=1e-4
        )
        assert fmu.outputs() == pytest.approx(plain.outputs(), rel=1e-12)


@pytest.mark.parametrize("target", TARGETS)
def test_with_input_derivatives_the_error_under_a_sine_is_of_second_order(target):
    def error(step):
        def update(_, time, *flags):  # FMI 3 has the importer extrapolate
            fmu["axle.torque"] = 10 + math.sin(fmu.time) + (time - fmu.time) * math.cos(fmu.time)

        fmu = Importer(BRAKED_WHEEL, target)
        listed = {"intermediateUpdate": update, "requiredIntermediateVariables": [fmu.reference("axle.torque")]}
        with fmu.instantiate(**listed if fmu.is_fmi3 else {}):
            fmu.start({"axle.torque": 10.0})
            for _ in range(round(2 / step)):
                fmu["axle.torque"] = 10 + math.sin(fmu.time)
                if not fmu.is_fmi3:
                    fmu.calls.setRealInputDerivatives([fmu.reference("axle.torque")], [1], [math.cos(fmu.time)])
                fmu.step(step)
            assert fmu.rate("wheel.shaft.torque") == pytest.approx(-math.cos(2 - step))
            return abs(fmu["axle.speed"] - (8 * 2 + 1 - math.cos(2)) / 0.5)

    assert np.log2(error(0.1) / error(0.05)) == pytest.approx(2, abs=0.05)


def slope(fmu, unknown, known):
    return fmu.calls.getDirectionalDerivative([fmu.reference(unknown)], [fmu.reference(known)], [1.0])[0]


@pytest.mark.parametrize("target", NATIVE_TARGETS)
def test_directional_derivatives_at_a_communication_point(target):
    with Importer(SPRUNG_FAN, target) as fmu:
        fmu.start({"axle.torque": 2.0})
        fmu.step(0.3)
        speed, acceleration = "solver.states.axle.speed", "der(solver.states.axle.speed)"
        assert slope(fmu, acceleration, speed) == pytest.approx(-(0.7 + 0.4 * abs(fmu["axle.speed"])) / 0.5)
        assert slope(fmu, acceleration, "axle.torque") == pytest.approx(2)
        assert (slope(fmu, "fan.shaft.torque", "axle.torque"), slope(fmu, "axle.speed", "axle.torque")) == (-1, 0)


def test_a_directional_derivative_by_differences_leaves_the_run_as_it_was():
    with Importer(BETWEEN_SPRINGS, "fmi3") as fmu, Importer(BETWEEN_SPRINGS, "fmi3") as plain:
        for each in (fmu, plain):
            each.start({"axle.torque": 30.0})
            each.step(0.1)
        hard = 10 + 300 * fmu["middle.angle"] ** 2
        assert slope(fmu, "middle.speed", "solver.states.axle.speed") == pytest.approx(40 / (40 + hard), rel=1e-5)
        for each in (fmu, plain):
            each.step(0.1)
        assert fmu.outputs() == pytest.approx(plain.outputs(), rel=1e-7)


@pytest.mark.parametrize("target", TARGETS)
def test_the_tighter_of_the_two_tolerances_rules(target):
    def speed(own, importers):
        with Importer(SPRUNG_FAN, target) as fmu:
            fmu.start({"solver.tolerance": own}, tolerance=importers)
            fmu.step(0.5)
            return fmu["axle.speed"]

    assert speed(1e-3, 1e-8) == speed(1e-8, 1e-3) == speed(1e-8, None) == speed(1e-8, 0.0) != speed(1e-3, None)


def test_the_default_experiment_does_not_overrule_a_tolerance_that_is_built_in():
    interface = assemble(load(SPRUNG_FAN, {"solver.tolerance": 1e-4})).interface
    assert b'tolerance="0.0001"' in description.model_description(interface, Identity.of("Model", "fmi2"))
