"""The solver damps nothing: an undamped vibration keeps its amplitude over 10,000 cycles."""

import math

import numpy as np
import pytest
import tomli_w

import gearfmu
from support.hosts import FULL_SIZE

pytestmark = pytest.mark.usefixtures("optimised")

CYCLES = 10_000


def chain(folder, shafts):
    """Inertias of 1 kg.m2, joined by springs of 1e6 N.m/rad, with a torque input at each end."""
    blocks = {f"j{n}": {"type": "Inertia", "shaft": f"s{n}"} for n in range(shafts)}
    for n in range(shafts - 1):
        blocks[f"k{n}"] = {"type": "SpringDamper", "base": f"s{n}", "follower": f"s{n + 1}", "stiffness": 1e6}
    inputs = {"s0": "torque", f"s{shafts - 1}": "torque"}
    (folder / "chain.toml").write_text(tomli_w.dumps({"inputs": inputs, "blocks": blocks}), "utf-8")
    return folder / "chain.toml"


def amplitudes(folder, shafts, mode, cycles_a_step, speed=0.0, load=0.0, cycles=CYCLES):
    """The amplitude over time, as a share of the first, of one mode on top of a steady speed and load."""
    frequency = 2e3 * math.sin(mode * math.pi / (2 * shafts))
    shape = np.cos(mode * math.pi * (np.arange(shafts) + 0.5) / shafts)
    twisting = np.diff(shape)
    first = 1e-6 / np.abs(twisting).max()  # 1 N.m in the spring that twists most
    settings = {"s0.torque": load, f"s{shafts - 1}.torque": -load}
    settings |= {f"j{n}.initial_speed": speed for n in range(shafts)}
    settings |= {f"k{n}.initial_twist": float(first * twist - load / 1e6) for n, twist in enumerate(twisting)}
    period = 2 * math.pi / frequency
    run = gearfmu.simulate(
        chain(folder, shafts),
        settings=settings,
        step=cycles_a_step * period,
        stop_time=cycles * period,
        every=math.ceil(cycles / cycles_a_step / 100),
        signals=["*.speed", "*.twist"],
    )
    twists = np.column_stack([run[f"k{n}.twist"] + load / 1e6 for n in range(shafts - 1)])
    speeds = np.column_stack([run[f"s{n}.speed"] for n in range(shafts)])
    return np.hypot(twists @ twisting / (twisting @ twisting), speeds @ shape / (shape @ shape) / frequency) / first


@pytest.mark.parametrize("cycles_a_step", [0.023, 0.5, 1, 37.3, CYCLES])
@pytest.mark.parametrize(("speed", "load"), [(0, 0), (314, 1000)], ids=["at rest", "a ripple of 0.1 %"])
def test_two_inertias_keep_ringing(tmp_path, cycles_a_step, speed, load):
    assert amplitudes(tmp_path, 2, 1, cycles_a_step, speed, load) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(("mode", "cycles_a_step"), [(199, 0.37), (60, CYCLES)] if FULL_SIZE else [(199, 0.37)])
def test_two_hundred_shafts_keep_ringing(tmp_path, mode, cycles_a_step):
    """Over a twentieth of the cycles, and to as much less, unless GEARFMU_FULL_TESTS=1."""
    share = 1 if FULL_SIZE else 0.05
    assert amplitudes(tmp_path, 200, mode, cycles_a_step, cycles=share * CYCLES) == pytest.approx(1, abs=share * 1e-2)
