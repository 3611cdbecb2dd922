"""The peers of our FMUs on the hoist and the two cars, each measured by the same call."""

import functools
import importlib.metadata
import math
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.integrate import ODEintWarning

from benchmarks import c_source, master
from benchmarks.accuracy import error_of
from benchmarks.cases import CASES, TIGHT
from benchmarks.fmus import binary_of
from benchmarks.loads import OUTPUT, hoist_inputs, hoist_reference, step_lengths
from benchmarks.lsoda_hoist import LsodaHoist
from benchmarks.master import STEP, Binary, Job, RunFailed
from gearfmu.export import compiler

Settings = Mapping[str, float]


@dataclass(frozen=True)
class Effort:
    """At least `runs` runs, and more until `seconds` of CPU time are spent."""

    runs: int
    seconds: float


GLANCE, THOROUGH = Effort(1, 0.004), Effort(3, 0.15)


@dataclass(frozen=True)
class Trial:
    settings: Settings
    seconds: float  # Of the mean step, or of the worst
    error: float  # Of the outputs that the peer has


def run_hoist(binary: Binary, load: str, settings: Settings, effort: Effort = THOROUGH, worst: bool = False) -> Trial:
    """With `worst`, each step has its best time over the runs, and the slowest of those counts."""
    job = Job(
        hoist_inputs(load),
        [OUTPUT],
        settings,
        step_lengths(load),
        runs=effort.runs,
        seconds=effort.seconds,
        each_step=worst,
    )
    result = master.run(binary, job)
    seconds = float(result.each_step_seconds.max() if worst else result.step_seconds)
    return Trial(settings, seconds, error_of(result.outputs[OUTPUT], hoist_reference(load)[OUTPUT]))


@dataclass(frozen=True, eq=False)
class Peer:
    name: str
    tolerances: Sequence[float]  # From loose to tight
    choices: Mapping[str, Sequence[float]]  # Its other settings, the likeliest first
    run: Callable[[str, Settings, Effort, bool], Trial]


_CVODE_TOLERANCES = (1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6, 3e-7, 1e-7, 3e-8, 1e-8, 1e-9)
_CVODE_CHOICES: dict[str, list[float]] = {
    "restart_above": [0.1, 1e9, 1e-6],  # N.m: at a jump of an input, never, or at noise too
    "max_order": [5, 3, 2, 1],
    "events": [1, 0],
    "absolute_share": [1, 0.1, 10, 100],
}


# A restart at each jump of an input, but not at the pedal's ripple, where it would cost five times as much.
_CAR_SETTINGS = {"events": 1, "restart_above": 0.03}
_CVODE_SETTINGS = ("tolerance", "absolute_share", "max_order", "events", "restart_above", "adams")
# The inputs and then the outputs of each model, in the order of its C file.
_CVODE_VARIABLES = {
    "hoist": ["motor.torque", "drum.torque", OUTPUT],
    "electric_car": [
        *("car.grade", "speed", "traction", "motor.shaft.torque", "battery", "air"),
        *(f"{block}.energy_lost" for block in ("motor", "gear", "brakes", "car")),
    ],
    "automatic_car": [
        *("pedal", "brakes.engagement", "speed", "crank.speed", "turbine.speed", "fuel"),
        *(f"{block}.energy_lost" for block in ("engine", "converter", *(f"box.{name}" for name in "ABCDE"), "lockup")),
    ],
}


@functools.cache
def cvode_binary(model: str = "hoist") -> Binary:
    folder = Path(str(importlib.metadata.distribution("casadi").locate_file("casadi")))
    libraries = [str(folder / f"libcasadi_{name}.so") for name in ("integrator_cvodes", "sundials_common")]
    flags = ["-shared", "-fPIC", "-O3", "-ffp-contract=on", *libraries, f"-Wl,-rpath,{folder}"]
    source = "".join(c_source(f"cvode_{part}.c") for part in ("model", model, "driver"))
    names = [*_CVODE_SETTINGS, *_CVODE_VARIABLES[model]]
    return Binary(compiler.program(source, flags), {name: names.index(name) for name in names})


def _run_cvode(load: str, settings: Settings, effort: Effort, worst: bool) -> Trial:
    return run_hoist(cvode_binary(), load, settings, effort, worst)


@functools.cache
def _car_reference(car: str) -> tuple[Job, Mapping[str, master.Vector]]:
    """The job with all the peer's outputs, and those by our FMU at its tightest."""
    case = CASES[car]()
    job = replace(case.job, outputs=[name for name in _CVODE_VARIABLES[car] if name not in case.job.inputs])
    return job, master.run(binary_of(case.fmu("fmi2")), replace(job, settings=TIGHT)).outputs


def _run_car(car: str, settings: Settings, effort: Effort, worst: bool) -> Trial:
    """It is judged on every output that it has, and but for a glance timed with the first alone."""
    binary, (job, reference) = cvode_binary(car), _car_reference(car)
    job = replace(job, settings=_CAR_SETTINGS | dict(settings))
    timed = result = master.run(binary, job)
    if effort is not GLANCE:
        timed = master.run(binary, replace(job, outputs=job.outputs[:1], runs=effort.runs, seconds=effort.seconds))
    error = max(error_of(result.outputs[name], reference[name]) for name in reference)
    return Trial(settings, timed.step_seconds, error)


def _run_lsoda(load: str, settings: Settings, effort: Effort, worst: bool) -> Trial:
    """From Python through the slave's own methods, which spares it the cost of a binary."""
    assert not worst and step_lengths(load) is STEP, "only the C master times single steps, or varies them"
    rows = np.column_stack(list(hoist_inputs(load).values())).tolist()
    best = math.inf
    for _ in range(effort.runs):
        slave, speeds = LsodaHoist(**settings, instance_name="timed"), []
        start = time.process_time()
        with warnings.catch_warnings(action="error", category=ODEintWarning):
            try:
                for index, row in enumerate(rows):
                    slave.set_real([0, 1], row)
                    slave.do_step(index * STEP, STEP)
                    speeds += slave.get_real([2])
            except ODEintWarning as fault:
                raise RunFailed(str(fault)) from None
        best = min(best, (time.process_time() - start) / len(rows))
    return Trial(settings, best, error_of(np.array(speeds), hoist_reference(load)[OUTPUT]))


CVODE = Peer("C on CVODE", _CVODE_TOLERANCES, _CVODE_CHOICES, _run_cvode)
CAR_CVODE = Peer(
    "C on CVODE",
    _CVODE_TOLERANCES[2:],
    {"adams": [0, 1], "max_order": [2, 3, 5, 1], "absolute_share": [1, 10, 0.1]},
    _run_car,
)
LSODA = Peer(
    "slave on LSODA",
    (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7),
    {"absolute_share": [100, 1], "first_step": [STEP, 1e-4, 0]},
    _run_lsoda,
)
