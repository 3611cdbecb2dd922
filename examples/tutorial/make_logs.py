"""Write the tutorial's two logs. There is no rig: they are a reference program, plus seeded noise.

Run from the project's root: python -m examples.tutorial.make_logs
"""

from pathlib import Path

import numpy as np

from validation.references.geared_machines import Winch
from validation.references.stepping import run

TRUTH = {"gear.efficiency": 0.45, "load.inertia": 0.62}
STEP = 0.002
SPEED_NOISE, ANGLE_NOISE = 1.0, 0.0018  # rad/s and rad, one standard deviation
# The load on the drum, and the motor's torque with how long it lasts.
RUNS = {
    "lift": (-20.0, [(1.5, 0.3), (0.0, 0.3), (-0.5, 0.1), (0.0, 0.5)]),
    "check": (-30.0, [(2.2, 0.2), (1.5, 0.3), (0.0, 0.5)]),
}


def log(name: str) -> str:
    load, phases = RUNS[name]
    torque = np.concatenate([np.full(round(seconds / STEP), value) for value, seconds in phases])
    trace = run(Winch(*TRUTH.values(), load), {"motor.torque": torque}, STEP)
    noise = np.random.default_rng(list(RUNS).index(name)).standard_normal((2, len(torque) + 1))
    speed = (trace["motor.speed"] + SPEED_NOISE * noise[0]) * 30 / np.pi
    angle = np.degrees(trace["drum.angle"] + ANGLE_NOISE * noise[1])
    rows = zip(trace["time"], np.append(torque, torque[-1]), speed, angle, strict=True)
    lines = [f"{1000 * t:.0f};{m:.2f};{n:.1f};{phi:.2f};{21.5 + t / 4:.1f}".replace(".", ",") for t, m, n, phi in rows]
    header = "t [ms];M_motor [Nm];n_motor [1/min];phi_drum [deg];T_oil [degC]"
    return "\n".join([f"Winch (simulated): {name}", "", header, *lines, ""])


if __name__ == "__main__":
    for folder in RUNS:
        (Path(__file__).parent / folder / "log.csv").write_text(log(folder), encoding="utf-8", newline="\n")
