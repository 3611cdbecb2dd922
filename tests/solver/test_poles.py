"""A load that passes through infinity ends the run, and one that only seems to, or starts next to it, does not."""

import contextlib
import re

import numpy as np
import pytest
import tomli_w
from fmpy.fmi1 import FMICallException
from scipy.integrate import solve_ivp
from scipy.special import sici

from support.importer import Importer
from support.runs import Run, Stopped, block, system_with


def driven_by(formula):
    blocks = {"rotor": block("Inertia", shaft="a", inertia=1), "load": block("TorqueSource", shaft="a", torque=formula)}
    return Run(system_with(blocks))


@pytest.mark.parametrize("step", [0.013, 0.5, 3])
@pytest.mark.parametrize("formula", ["1 / (1 - time)", "tan(time)", "1e-3 / (1.7 - time) + 5"])
def test_a_pole_is_an_error_that_names_its_formula(formula, step):
    with pytest.raises(Stopped, match=r"load.*not finite"):
        driven_by(formula).step(step, count=round(3 / step))


def test_a_divisor_may_pass_zero_with_its_numerator():
    assert driven_by("sin(time - 1.3) / (time - 1.3)").step(3)["a.speed"] == pytest.approx(sici(1.7)[0] + sici(1.3)[0])


def launches(formula, step, duration):
    """The speed after each of two launches, with a stop between them."""
    blocks = {
        "rotor": block("Inertia", shaft="a", inertia=10),
        "motor": block("TorqueSource", shaft="a", torque=f"on * {formula}"),
        "brake": block("Clutch", base="a", follower="ground", max_torque=1000, engagement="1 - on"),
    }
    run = Run(system_with(blocks, inputs={"on": {"start": 1}}))
    speeds = [run.step(step, {"on": on}, count=round(duration / step))["a.speed"] for on in (1, 0, 1)]
    return speeds[::2]


@pytest.mark.parametrize("step", [0.1, 10])
@pytest.mark.parametrize(
    ("formula", "speed"),
    [
        ("min(300, 1e5 / max(a.speed, 1e-6))", ((1e5 / 300) ** 2 + 2e4 * (20 - 1e5 / 9000)) ** 0.5),
        ("1e4 / (abs(a.speed) + 1e-6)", 200),
    ],
)
def test_a_launch_from_next_to_a_pole_is_as_exact_as_any(formula, speed, step):
    assert launches(formula, step, 20) == pytest.approx([speed, speed], rel=1e-6)


def test_a_converter_follows_its_tables_from_rest_beside_a_shaft_that_spins():
    ratios, factors, gains = [0, 0.2, 0.6, 0.9], np.array([15.1, 15.7, 18, 23.8]), [2, 1.77, 1.32, 1]
    tables = {"speed_ratio_table": ratios, "k_factor_table": list(factors), "torque_ratio_table": gains}
    blocks = {
        "flywheel": block("Inertia", shaft="engine", inertia=100, initial_speed=500),
        "clutch": block("Clutch", base="engine", follower="a", max_torque=100, engagement=1),
        "impeller": block("Inertia", shaft="a", inertia=0.2),
        "converter": block("TorqueConverter", impeller="a", turbine="b", **tables),
        "turbine": block("Inertia", shaft="b", inertia=1),
    }

    def rates(_, speeds):
        ratio = speeds[1] / speeds[0] if speeds[0] else 0
        taken = np.interp(ratio, ratios, factors**-2.0) * speeds[0] ** 2
        return (100 - taken) / 0.2, taken * np.interp(ratio, ratios, gains)

    expected = solve_ivp(rates, (0, 1), [0, 0], rtol=1e-11, atol=1e-11).y[:, -1]
    run = Run(system_with(blocks)).step(0.01, count=100)
    assert [run["a.speed"], run["b.speed"]] == pytest.approx(expected, rel=1e-6)


def test_a_fixed_step_sets_out_from_the_zero_of_a_root():
    blocks = {
        "wheel": block("Inertia", shaft="a", inertia=1, initial_speed=20),
        "motor": block("TorqueSource", shaft="a", torque="40 + 10 * sqrt(abs(a.speed)) if time > 1 else 0"),
        "bearing": block("BearingFriction", shaft="a", friction_torque=30),
    }
    run = Run(system_with(blocks), {"solver.fixed_step": 1e-3}).step(0.01, count=200)
    root = run["a.speed"] ** 0.5
    assert 0.2 * (root - np.log(1 + root)) == pytest.approx(1, rel=1e-3)  # The time since the launch


def cylinder_on_its_stop(root):
    """A valve fills a cylinder through an orifice, until the piston rests on its stop at the supply's pressure."""
    flow = f"1e-7 * {root.format('max(2e7 - chamber.output, 0)')} - 1e-3 * rod.velocity"
    blocks = {
        "chamber": block("Integrator", initial_output=1e6, input=f"1.4e9 / (2e-4 + 1e-3 * rod.position) * ({flow})"),
        "piston": block("ForceSource", slide="rod", force="1e-3 * chamber.output - 1000"),
        "load": block("Mass", slide="rod", mass=100),
        "seal": block("SlideFriction", slide="rod", friction_force=210, viscous_friction=3000),
        "stop": block("SlideStop", slide="rod", lower=-0.01, upper=0.3, stiffness=1e8, damping=3.1e5),
    }
    return {"name": "Cylinder", "blocks": blocks}


def test_a_root_that_comes_to_rest_at_zero_is_named_with_a_remedy_that_works(tmp_path):
    def run(root):
        path = tmp_path / f"cylinder{len(root)}.toml"
        path.write_text(tomli_w.dumps(cylinder_on_its_stop(root)), "utf-8")
        with Importer(path, "fmi2") as fmu, contextlib.suppress(FMICallException):
            fmu.start()
            fmu.step(5 / 37, 15)
            return fmu["chamber.output"], fmu["rod.position"]
        return fmu.log[-1][1]

    assert re.search(r"'chamber.input.*at the 0 of a root. Write sqrt\(x\) as", run("sqrt({})"))
    assert run("{0} / sqrt(abs({0}) + 20)") == pytest.approx((2e7, 0.3 + 19000 / 1e8), rel=1e-5)
