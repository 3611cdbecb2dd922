"""The examples of docs/{signs,drivetrains,own-blocks}.md, and the harmonic drive against closed forms."""

import shlex
import shutil

import numpy as np
import pytest

from gearfmu import simulate
from gearfmu.cli import main
from gearfmu.errors import InputError
from support.drivetrains import ROOT, hoist_text, written
from support.pages import fenced

FOLDER = ROOT / "examples" / "harmonic_drive"
DRIVE = f"{FOLDER / 'harmonic_drive.py'}:HarmonicDrive"


def run_commands(page):
    (commands,) = fenced(page, "sh")
    for command in commands.splitlines():
        assert main(shlex.split(command)[1:]) == 0


@pytest.mark.parametrize(
    ("model", "settings", "expected"),
    [
        ("Drag", {"coefficient": 0.01, "shaft.speed": 10}, {"shaft.torque": -1}),
        ("SimpleGear", {"ratio": 4, "base.speed": 8, "follower.torque": -20}, {"follower.speed": 2, "base.torque": -5}),
        (
            "SimpleGear",
            {"ratio": -4, "base.speed": 8, "follower.torque": 20},
            {"follower.speed": -2, "base.torque": -5},
        ),
    ],
)
def test_the_examples_of_signs(model, settings, expected):
    result = simulate(model, settings=settings, stop_time=0.01)
    assert {name: result[name][-1] for name in expected} == pytest.approx(expected)


def test_the_winch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written(tmp_path, fenced("drivetrains.md", "toml")[0], "winch.toml")
    run_commands("drivetrains.md")
    assert (tmp_path / "fmus" / "fmi2" / "Winch.fmu").is_file()
    gain = 1 + 4 * 0.97 * 0.99  # Carrier torque per sun torque, with the ring held
    result = simulate("winch.toml", settings={"motor.torque": 5, "drum.torque": -20}, stop_time=1)
    assert result["drum.speed"][-1] == pytest.approx((5 * gain - 20) / (0.5 + 2e-3 * 5 * gain))


def test_the_crane_and_the_python_of_the_page_on_signals(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written(tmp_path, fenced("signals.md", "toml")[0], "crane.toml")
    run_commands("signals.md")
    assert ">control.output<" in (tmp_path / "crane.svg").read_text("utf-8")
    result = simulate("crane.toml", settings={"mass": 200}, stop_time=2)
    assert (result["drum.speed"][-1], result["drive.torque"][-1]) == pytest.approx((np.pi, 200 * 9.81 * 0.08))
    exec(fenced("signals.md", "python")[0], names := {})
    assert names["result"]["motor.speed"][-1] == pytest.approx(50) and (tmp_path / "winch.toml").is_file()


def test_odd_names_reach_the_results(tmp_path):
    shaft, block = 'вал <1> & "%s" */', "5 % d'eau {x}"
    changes = [('"drum"', f"'{shaft}'"), ("\ndrum =", f"\n'{shaft}' ="), ("blocks.gear", f'blocks."{block}"')]
    odd = simulate(written(tmp_path, hoist_text(*changes)), settings={"motor.torque": 1}, stop_time=0.01)
    plain = simulate(written(tmp_path, hoist_text()), settings={"motor.torque": 1}, stop_time=0.01)
    assert odd[f"{shaft}.speed"][-1] == plain["drum.speed"][-1] > 0
    assert odd[f"{block}.power_loss"][-1] == plain["gear.power_loss"][-1] > 0


def test_the_tutorial_shows_the_example_and_its_commands_work(tmp_path, monkeypatch):
    assert fenced("own-blocks.md", "python")[0] == (FOLDER / "harmonic_drive.py").read_text("utf-8")
    assert fenced("own-blocks.md", "toml")[0] in (FOLDER / "joint.toml").read_text("utf-8")
    monkeypatch.chdir(shutil.copytree(FOLDER, tmp_path / "copy"))
    run_commands("own-blocks.md")
    assert {path.name for path in tmp_path.rglob("*.fmu")} == {"HarmonicDrive.fmu", "Joint.fmu"}


def test_the_harmonic_drive_winds_up_by_its_law():
    result = simulate(DRIVE, settings={"generator.speed": 1.5, "circular_spline.speed": 0.5, "flexspline.speed": 0.5})
    time = result.time[1:]
    twist = 0.01 * time
    torque = 3e4 * twist * (1 + 1e5 * twist**2) + 30 * 0.01
    assert result["flexspline.torque"][1:] == pytest.approx(-torque)
    assert result["generator.torque"][1:] == pytest.approx(-torque / 100 - 0.05)
    assert result["circular_spline.torque"][1:] == pytest.approx(torque * 1.01 + 0.05)
    assert result["energy_lost"][1:] == pytest.approx((30 * 0.01**2 + 0.05) * time)


def test_the_joint_accelerates_as_one_body_and_balances_its_energy():
    result = simulate(FOLDER / "joint.toml", settings={"motor.torque": 0.55}, stop_time=0.5)
    assert result["arm.speed"][-1] == pytest.approx(-0.5 * 120 * 0.5 / (2 + 120**2 * 1e-4), rel=1e-4)
    balance = result["energy.supplied"] - result["energy.stored"] - result["energy.lost"]
    assert abs(balance).max() < 1e-5 * result["energy.supplied"][-1]


def test_friction_holds_the_joints_motor_while_its_link_rings():
    result = simulate(FOLDER / "joint.toml", settings={"arm.torque": 2, "gear.hardening": 0}, stop_time=0.3)
    decay = 30 / (2 * 2)
    ring, time = np.sqrt(3e4 / 2 - decay**2), result.time
    angle = 2 / 3e4 * (1 - np.exp(-decay * time) * (np.cos(ring * time) + decay / ring * np.sin(ring * time)))
    assert result["arm.angle"] == pytest.approx(angle, abs=1e-4 * angle.max())
    assert abs(result["motor.angle"]).max() < 1e-12


def test_a_rigid_gear_built_on_the_mesh_law(tmp_path):
    path = written(tmp_path, fenced("own-blocks.md", "python")[-1], "cycloidal.py")
    settings = {"friction_model": "constant", "efficiency": 0.8, "eccentric.speed": 58, "disc.torque": 116}
    result = simulate(f"{path}:Cycloidal", settings=settings, stop_time=0.01)
    assert (result["disc.speed"][-1], result["eccentric.torque"][-1]) == pytest.approx((-2, -116 / 29 / 0.8))


def test_a_slip_in_the_equations_is_named_with_its_line(tmp_path):
    source = (FOLDER / "harmonic_drive.py").read_text("utf-8")
    path = written(tmp_path, source.replace("self.damping * winding", "max(winding, 0)"), "slip.py")
    line = source[: source.index("self.damping * winding")].count("\n") + 1
    with pytest.raises(InputError, match=rf"slip\.py, line {line}: .*maximum"):
        simulate(f"{path}:HarmonicDrive")
