"""The statistics of outputs, behind references that the description does not list."""

import pytest

from support.importer import BRAKED_WHEEL, NATIVE_TARGETS, TARGETS, Importer

on_every_target = pytest.mark.parametrize("target", TARGETS)


def statistic(fmu, name, kind=0):
    return 0x40000000 + 4 * fmu.reference(name) + kind


def follow(fmu, name, kind=0):
    fmu.accessor("set", "Real")([statistic(fmu, name, kind)], [0.0])


def statistics(fmu, name):
    return fmu.accessor("get", "Real")([statistic(fmu, name, kind) for kind in range(4)])


@on_every_target
def test_statistics_run_from_their_set_and_are_part_of_a_state(target):
    with Importer(BRAKED_WHEEL, target) as fmu:
        fmu.start({"axle.torque": 4.0})  # The speed is 4 t
        follow(fmu, "axle.speed")
        fmu.step(1.0)
        saved = fmu.saved_bytes()
        follow(fmu, "axle.speed")
        assert statistics(fmu, "axle.speed") == pytest.approx([4, 4, 0, 0])
        fmu.step(1.0)
        assert statistics(fmu, "axle.speed") == pytest.approx([4, 8, 6, 112 / 3])
        fmu.restore_bytes(saved)
        fmu.calls.terminate()
        assert statistics(fmu, "axle.speed") == pytest.approx([0, 4, 2, 16 / 3])
        fmu.calls.reset()
        with fmu.refusing("axle.speed", "no statistics", str(statistic(fmu, "axle.speed"))):
            statistics(fmu, "axle.speed")


@on_every_target
def test_a_boolean_has_statistics_and_they_mix_with_variables_in_one_call(target):
    with Importer(BRAKED_WHEEL, target) as fmu:
        fmu.start({"axle.torque": 4.0})
        fmu.step(0.25)
        # From 1 rad/s the brake stops the wheel in 0.25 s.
        fmu.accessor("set", "Real")([statistic(fmu, "brake.stuck"), fmu.reference("axle.torque")], [0.0, 0.0])
        fmu.step(1.0)
        wanted = [fmu.reference("axle.angle"), *(statistic(fmu, "brake.stuck", kind) for kind in range(4))]
        assert fmu.accessor("get", "Real")(wanted) == pytest.approx([0.25, 0, 1, 0.75, 0.75], rel=1e-5)


@on_every_target
def test_statistics_that_cannot_be(target):
    with Importer(BRAKED_WHEEL, target) as fmu:
        fmu.enter()
        with fmu.refusing("axle.speed", "after initialisation"):
            follow(fmu, "axle.speed")
        for name, kind, phrase in [
            ("axle.speed", 1, "is calculated"),
            ("axle.torque", 0, "no variable"),
            ("wheel.inertia", 0, "no variable"),
            ("time", 0, "no variable"),
        ]:
            fmu.calls.reset()
            fmu.start()
            with fmu.refusing(phrase, str(statistic(fmu, name, kind))):
                follow(fmu, name, kind)
        with fmu.refusing("after an error"):
            follow(fmu, "axle.speed")
        with fmu.refusing("no variable"):
            fmu.accessor("get", "Real")([0x40000000 + 4 * len(fmu.variables)])
        with fmu.refusing("no variable"):
            fmu.accessor("get", "Boolean")([statistic(fmu, "brake.stuck")])


@pytest.mark.parametrize("target", NATIVE_TARGETS)
def test_model_exchange_keeps_no_statistics(target):
    with Importer(BRAKED_WHEEL, target, exchange=True) as fmu:
        fmu.start()
        with fmu.refusing("only in co-simulation"):
            follow(fmu, "axle.speed")
