"""What the hoist costs through the workbench: an Instance, its copies, a sweep, and the command."""

import math
import os
import time
from collections.abc import Callable

import numpy as np

import gearfmu
from benchmarks.commands import time_command, time_python
from benchmarks.fmus import scratch
from benchmarks.loads import DRUM_TORQUE, HOIST, OUTPUT, hoist_inputs
from benchmarks.master import STEP, RunFailed

COPIES = 4096
DUTY = HOIST.with_name("input.csv")


def _cpu_seconds(work: Callable[[], object]) -> float:
    """Of all threads, and of the processes that it started."""
    before = time.process_time() + sum(os.times()[2:4])
    work()
    return time.process_time() + sum(os.times()[2:4]) - before


def instance_seconds(copies: int | None = None) -> float:
    """To set the motor's torque, step, and read its speed under the steady load, for each copy."""
    torques = hoist_inputs("steady")["motor.torque"]
    given = torques.tolist() if copies is None else list(np.outer(torques, np.ones(copies)))

    def loop() -> None:
        for torque in given:
            run["motor.torque"] = torque
            run.step(STEP)
            run[OUTPUT]

    best = math.inf
    with gearfmu.Instance(HOIST, {"drum.torque": DRUM_TORQUE}, copies=copies) as run:
        for _ in range(1 if copies else 30):
            run.reset()
            run["motor.torque"] = given[0]
            run.step(0)  # The start is not timed, as under the C master
            best = min(best, _cpu_seconds(loop))
    return best / len(given) / (copies or 1)


def sweep_seconds(signals: str | None) -> float:
    """A step of 1,000 runs of the duty cycle: all of the call, with the FMU in the cache."""
    vary = {"gear.ratio": np.linspace(30, 60, 40), "load.inertia": np.linspace(0.2, 1, 25)}

    def sweep() -> None:
        if not gearfmu.sweep(HOIST, vary, DUTY, step=STEP, signals=signals, jobs=1).passed:
            raise RunFailed("A run of the sweep failed")

    return min(_cpu_seconds(sweep) for _ in range(2)) / (1000 * 2000)


def command_over_numpy() -> float:
    """The first of the runs fills the cache."""
    ours = time_command("simulate", HOIST, "--input", DUTY, "--output", scratch() / "result.csv", runs=6)
    return ours.cpu_seconds / time_python("-c", "import numpy", runs=5).cpu_seconds
