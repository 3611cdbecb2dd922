"""Those who run the hoist: our FMUs and the two peers, each measured by the same call."""

import functools
import importlib.metadata
import math
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.integrate import ODEintWarning

from benchmarks import c_source, master
from benchmarks.accuracy import error_of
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
    error: float  # Of the one output that the peers have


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


@functools.cache
def cvode_binary() -> Binary:
    folder = Path(str(importlib.metadata.distribution("casadi").locate_file("casadi")))
    libraries = [str(folder / f"libcasadi_{name}.so") for name in ("integrator_cvodes", "sundials_common")]
    flags = ["-shared", "-fPIC", "-O3", "-ffp-contract=on", *libraries, f"-Wl,-rpath,{folder}"]
    names = [
        "motor.torque",
        "drum.torque",
        OUTPUT,
        "tolerance",
        "absolute_share",
        "max_order",
        "events",
        "restart_above",
    ]
    return Binary(compiler.program(c_source("cvode_hoist.c"), flags), {name: names.index(name) for name in names})


def _run_cvode(load: str, settings: Settings, effort: Effort, worst: bool) -> Trial:
    return run_hoist(cvode_binary(), load, settings, effort, worst)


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
LSODA = Peer(
    "slave on LSODA",
    (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7),
    {"absolute_share": [100, 1], "first_step": [STEP, 1e-4, 0]},
    _run_lsoda,
)
