"""Starts, samples and delays through the FMI calls of every target, against closed forms."""

from pathlib import Path

import pytest
from pytest import approx

from support.exchange import Master
from support.importer import NATIVE_TARGETS, TARGETS, Importer

WINDER = str(Path(__file__).with_name("winder.toml"))
WAYS = [*((target, False) for target in TARGETS), *((target, True) for target in NATIVE_TARGETS)]
BALANCED, STEADY = 2, 3
LOOPS = ("c.speed", "control.output", "d.speed", "relay.output")
AT_4_S = (1 - 0.92**100, 2 * 0.92**100, 0.35 - (4 - 0.35 - 3 * 1.16), 1)


def started(fmu, exchange, values):
    """Returns what advances it to a time."""
    if not exchange:
        fmu.start(values)
        return lambda end: fmu.step(end - fmu.time)
    master = Master(fmu)
    master.start(values)
    return master.advance


@pytest.mark.parametrize(("target", "exchange"), WAYS)
def test_the_importer_may_choose_a_balanced_start(target, exchange):
    """The train accelerates as one, at (100 - 40) / 4, so the rope pulls with 40 + 3 x 15."""
    with Importer(WINDER, target, exchange=exchange) as fmu:
        started(fmu, exchange, {"solver.start": BALANCED})
        assert (abs(fmu["rope.twist"]), fmu["a.angle"], fmu["a.speed"]) == approx((0.085, 0, 0))


@pytest.mark.parametrize(("target", "exchange"), WAYS)
def test_the_importer_may_choose_a_steady_start(target, exchange):
    with Importer(WINDER, target, exchange=exchange) as fmu:
        advance = started(fmu, exchange, {"solver.start": STEADY, "cycles": False, "target": 3})
        for end in (0.1, 0.5):
            advance(end)
            found = abs(fmu["rope.twist"]), fmu["a.angle"], fmu["b.speed"], fmu["c.speed"]
            assert found == approx((0.04, 2.2, 0, 1), abs=1e-6)


@pytest.mark.parametrize("count", [4000, 12, 1])
@pytest.mark.parametrize("target", NATIVE_TARGETS)
def test_samples_and_delays_come_back_with_a_state(target, count):
    with Importer(WINDER, target) as fmu:
        fmu.start()
        for number in range(count):
            if number % 400 < 12:
                saved, time = fmu.saved_bytes(), fmu.time
                fmu.step(0.777)
                fmu.restore_bytes(saved)
                fmu.time = time
            fmu.step(4 / count)
        assert [fmu[name] for name in LOOPS] == approx(AT_4_S, rel=1e-7)


@pytest.mark.parametrize(("target", "exchange"), [("pythonfmu", False), ("fmi2", True), ("fmi3", True)])
def test_they_do_in_the_slave_and_in_model_exchange(target, exchange):
    with Importer(WINDER, target, exchange=exchange) as fmu:
        advance = started(fmu, exchange, {})
        for end in (0.32, 1 / 3, 4):  # At a sample, and within the relay's delay
            saved, time = fmu.saved_bytes(), fmu.time
            advance(time + 0.777)
            fmu.restore_bytes(saved)
            fmu.time = time
            if exchange:
                advance.__self__.event()
            advance(end)
        assert [fmu[name] for name in LOOPS] == approx(AT_4_S, rel=1e-5)
