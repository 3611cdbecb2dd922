"""Trains with too many states for dense matrices, under a load that may feed a vibration."""

import numpy as np
import pytest
import tomli_w

import gearfmu

pytestmark = pytest.mark.usefixtures("optimised")

SHAFTS = 25


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    """At 50 rad/s the loads balance. The first shaft's has the slope `feed`, and the damper at the last one 0.2."""
    blocks = {
        f"j{n}": {"type": "Inertia", "shaft": f"s{n}", "inertia": 1e-3, "initial_speed": 50} for n in range(SHAFTS)
    }
    spring = {"type": "SpringDamper", "stiffness": 1e6, "damping": "damping"}
    blocks |= {f"k{n}": {**spring, "base": f"s{n}", "follower": f"s{n + 1}"} for n in range(SHAFTS - 1)}
    blocks["drive"] = {"type": "TorqueSource", "shaft": "s0", "torque": "push + feed * (s0.speed - 50)"}
    blocks["sink"] = {
        "type": "TorqueSource",
        "shaft": f"s{SHAFTS // 2}",
        "torque": f"-0.2 * (s{SHAFTS // 2}.speed - 50)",
    }
    path = tmp_path_factory.mktemp("chain") / "chain.toml"
    path.write_text(tomli_w.dumps({"parameters": {"feed": 0.1, "damping": 10, "push": 1}, "blocks": blocks}), "utf-8")
    return path


def test_one_that_is_stable_runs_for_a_year_in_one_step(chain):
    run = gearfmu.simulate(chain, step=3e7, stop_time=3e7, signals=["s0.speed"])
    assert run["s0.speed"][-1] == pytest.approx(50 + 1 / (0.2 - 0.1), rel=1e-4)


def test_a_vibration_that_grows_slowly_is_not_damped(chain):
    """The sink is at the node of the first mode, which the feed just outweighs its dampers in."""
    difference = np.diff(np.eye(SHAFTS), axis=0)
    springs = difference.T @ difference
    damping = 0.5 * springs + np.diag([-0.1 if n == 0 else 0.2 * (n == SHAFTS // 2) for n in range(SHAFTS)])
    matrix = np.block([[np.zeros_like(springs), np.eye(SHAFTS)], [-1e9 * springs, -1e3 * damping]])
    growth = np.linalg.eigvals(matrix).real.max()
    assert 0.01 < growth < 0.1
    settings = {"damping": 0.5, "push": 1e-3}
    run = gearfmu.simulate(chain, settings=settings, step=10, stop_time=20, signals=["*.speed", "*.twist"])
    speeds = np.column_stack([run[f"s{n}.speed"] - run[f"s{SHAFTS // 2}.speed"] for n in range(SHAFTS)])
    twists = np.column_stack([run[f"k{n}.twist"] for n in range(SHAFTS - 1)])
    twists[:, : SHAFTS // 2] += 2e-3 / 1e6
    energy = 1e-3 * (speeds**2).sum(axis=1) + 1e6 * (twists**2).sum(axis=1)
    assert energy[2] / energy[1] == pytest.approx(np.exp(2 * 10 * growth), rel=0.01)
