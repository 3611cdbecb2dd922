"""docs/worm-contact.md: a gear made by its recipe behaves as its data sheet says."""

import contextlib
import io
import tomllib
from math import atan, cos, radians, tan

import numpy as np
import pytest

from gearfmu import simulate
from support.drivetrains import HOIST, ROOT
from support.pages import fenced, page_text

(RECIPE,) = fenced("worm-contact.md", "python")
RATED, RATIO, STIFFNESS, EFFICIENCY, STARTING = 300, 40, 2e5, 0.62, 0.40


def printed(worm_inertia=2e-3, wheel_inertia=0.5):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        exec(RECIPE.replace("= 2e-3, 0.5", f"= {worm_inertia}, {wheel_inertia}"), {})
    return out.getvalue()


def run(motor, drum, stop, inertias=(2e-3, 0.5)):
    """The hoist has the recipe's geometry. Torques are constants, or (times, values)."""
    settings = {"gear": tomllib.loads(printed(*inertias)), "rotor.inertia": inertias[0], "load.inertia": inertias[1]}
    time = np.linspace(0, stop, 2001)
    torques = {
        name: np.interp(time, *given) if isinstance(given, tuple) else np.full_like(time, given)
        for name, given in (("motor.torque", motor), ("drum.torque", drum))
    }
    return simulate(HOIST, {"time": time, **torques}, settings=settings, step=stop / 2000)


def test_the_page_shows_what_the_recipe_prints():
    for name, value in (line.split(" = ") for line in printed().strip().splitlines()[2:]):
        assert f"| `{name}` | {value} |" in page_text("worm-contact.md")


@pytest.mark.parametrize("inertias", [(2e-3, 0.5), (2e-4, 0.5), (2e-2, 0.05), (2e-3, 5)])
@pytest.mark.parametrize("load", [0.1 * RATED, RATED])
def test_a_held_load_comes_to_rest_with_the_data_sheets_wind_up(inertias, load):
    result = run(0, ([0, 0.5], [0, -load]), 2, inertias)
    assert result["gear.stuck"].all()
    assert abs(result["drum.speed"][-100:]).max() < 1e-9
    assert result["motor.angle"][-1] / RATIO - result["drum.angle"][-1] == pytest.approx(load / STIFFNESS, rel=0.02)


def test_it_runs_at_the_data_sheets_efficiency():
    result = run(([0, 0.2, 0.21], [30, 30, RATED / RATIO / EFFICIENCY]), -RATED, 1)
    assert result["motor.speed"][-1] > 100
    efficiency = result["gear.wheel.torque"][-1] / -result["gear.worm.torque"][-1] / RATIO
    assert efficiency == pytest.approx(EFFICIENCY, rel=0.002)


def test_it_starts_at_the_data_sheets_starting_efficiency():
    result = run(([0, 1, 11], [0, 0, 25]), ([0, 0.5], [0, -RATED]), 11)
    breakaway = 2.5 * (result.time[np.argmin(result["gear.stuck"])] - 1)
    assert RATED / RATIO / breakaway == pytest.approx(STARTING, rel=0.005)


def test_a_quick_start_breaks_away_at_the_static_friction_only_with_the_cap():
    model, ramp = ROOT / "tests" / "drivetrain" / "defaults" / "worm_start.toml", 146.6 / 0.5
    inputs = {"time": [0, 0.5, 1, 1.01], "motor.speed": [0, 0, 0, 0.01 * ramp], "wheel.torque": [0, -20, -20, -20]}
    lead, flank, friction = atan(0.05 / (50 * 0.013)), cos(radians(20)), 0.1264
    efficiency = (flank - friction * tan(lead)) / (flank + friction / tan(lead))
    plain, capped = (
        simulate(model, inputs, settings={"gear.cap_friction": cap}, step=1e-5, signals=["motor.torque"])
        for cap in (False, True)
    )
    assert -capped["motor.torque"].min() == pytest.approx(20 / 50 / efficiency, rel=0.02)
    assert plain["motor.torque"].min() < 5 * capped["motor.torque"].min()
