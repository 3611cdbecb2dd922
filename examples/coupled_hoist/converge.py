"""The error of each kind of joint between FMUs against the master's step: python converge.py [PLOT.png]

Each is the largest error of a speed, as a share of its peak, against the same machine in one FMU.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from make_ssp import HERE, make_ssp

import gearfmu

CONVEYOR = HERE.parent / "controlled_conveyor"
DRUM_INERTIA = 0.5
# The hoist lifts, stops by itself and holds, is lowered, and holds again.
DUTY = {"time": [0, 0.3, 0.3, 1, 1, 1.1, 1.1, 1.4], "torque": [1.5, 1.5, 0, 0, -0.5, -0.5, 0, 0]}
ROWS = 1e-3  # s between the times that are compared


def error(whole, cut):
    """Each is a result's time and speed. NaN if the coupling diverges."""
    try:
        time, speed = cut()
    except gearfmu.SimulationError:
        return np.nan
    return np.abs(speed - np.interp(time, *whole)).max() / np.abs(whole[1]).max()


def speed_of(model, signal, step, driven=None, **options):
    given = driven and {"time": DUTY["time"], driven: DUTY["torque"]}
    result = gearfmu.simulate(model, given, step=step, signals=signal, every=max(1, round(ROWS / step)), **options)
    return result.time, result[signal]


def built(system, parts, folder):
    """A copy of a system's file, with the FMUs that it names."""
    folder = shutil.copytree(system.parent, Path(folder, system.stem), ignore=shutil.ignore_patterns("fmus"))
    gearfmu.build([folder / part for part in parts], folder / "fmus", "fmi2")
    return folder / system.name


def whole_hoist():
    hoist = HERE.parent / "hoist" / "hoist.toml"
    return speed_of(hoist, "motor.speed", ROWS, "motor.torque", settings={"drum.torque": -20})


def by_torque_and_speed(whole, ssp, step):
    return error(whole, lambda: speed_of(ssp, "motor.worm.speed", step, "motor.drive.torque"))


def by_waves(whole, system, step, share):
    """The joint gets this share of the drum's inertia."""
    impedance = share * DRUM_INERTIA / step
    settings = {"drive.drum.impedance": impedance, "load.drum.impedance": impedance, "load.step": step}
    return error(whole, lambda: speed_of(system, "drive.motor.speed", step, "torque", settings=settings))


def by_signals(system, steps):
    one_fmu = gearfmu.Drivetrain.read(system)
    one_fmu.document["blocks"]["control"]["type"] = "controller.toml"
    whole = speed_of(one_fmu, "drum.speed", ROWS, stop_time=0.6)
    return {step: error(whole, lambda s=step: speed_of(system, "drum.speed", s, stop_time=0.6)) for step in steps}


def measure(folder):
    whole, ssp = whole_hoist(), make_ssp(folder)
    waves = built(HERE / "wave_system.toml", ["wave_drive.toml", "wave_load.toml"], folder)
    conveyor = built(CONVEYOR / "system.toml", ["controller.toml"], folder)
    steps = [1e-6, 2e-6, 5e-6, 1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3]
    errors = {"hoist, torque and speed": {step: by_torque_and_speed(whole, ssp, step) for step in steps[:8]}}
    for share in (0.1, 0.8):
        errors[f"hoist, waves, {share:.0%} lent"] = {step: by_waves(whole, waves, step, share) for step in steps[5:]}
    return errors | {"conveyor, signals only": by_signals(conveyor, steps[3:])}


def plot(errors, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8.5, 4), layout="constrained")
    axes = figure.subplots()
    for joint, found in errors.items():
        axes.loglog(list(found), 100 * np.array(list(found.values())), "o-", label=joint)
    axes.set(xlabel="master's step (s)", ylabel="largest error of the speed (% of its peak)")
    axes.grid()
    figure.legend(loc="outside right upper")
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        errors = measure(scratch)
    for joint, found in errors.items():
        print(f"{joint}:", ", ".join(f"{100 * share:.2g} % at {step:g} s" for step, share in found.items()))
    if sys.argv[1:]:
        plot(errors, sys.argv[1])
