"""Runs an FMU under the C master, and reads back what it measured."""

import functools
import os
import subprocess
import sysconfig
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks import c_source
from gearfmu.export import compiler

Vector = NDArray[np.float64]
STEP = 1e-3
IDLE_STEPS = 2000  # Of a model with no inputs


class RunFailed(Exception):
    """The FMU returned an error, or crashed. The message is its log."""


@dataclass(frozen=True)
class Binary:
    """What a master needs of an FMU."""

    library: Path
    references: Mapping[str, int]
    version: int = 2
    guid: str = ""
    resources: str = ""
    booleans: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Job:
    """A run is `laps` times through `inputs`, which has a value for each step. `settings` are real parameters."""

    inputs: Mapping[str, Vector]
    outputs: Sequence[str]
    settings: Mapping[str, float] = field(default_factory=dict)
    step: float | Vector = STEP  # One length, or one for each step
    laps: int = 1
    runs: int = 1
    seconds: float = 0  # Of CPU time, for further runs
    each_step: bool = False

    @property
    def steps(self) -> int:
        return len(next(iter(self.inputs.values()), range(IDLE_STEPS)))


@dataclass(frozen=True)
class Result:
    """Times are the best over the runs. Counts are those of one run."""

    load_seconds: float
    first_start_seconds: float
    start_seconds: float  # To instantiate and initialise
    step_seconds: float
    instance_bytes: float
    allocations: float
    warnings: float
    early_resident_bytes: float  # After a hundredth of the laps
    final_resident_bytes: float
    each_step_seconds: Vector
    outputs: Mapping[str, Vector]  # The reals, at the end of each step of the last lap


@functools.cache
def master_program() -> Path:
    return compiler.program(c_source("master.c"), ["-rdynamic", "-ldl", "-lm"])


def run(binary: Binary, job: Job, wrapper: Sequence[str | Path] = ()) -> Result:
    """`wrapper` is a command to run the master under, such as a profiler."""
    reals = [name for name in job.outputs if name not in binary.booleans]
    groups = [job.settings, job.inputs, reals, [name for name in job.outputs if name in binary.booleans]]
    head = [binary.version, job.steps, job.laps, job.runs, job.seconds, job.each_step, *map(len, groups)]
    head += [binary.references[name] for group in groups for name in group] + list(job.settings.values())
    lengths = np.broadcast_to(job.step, job.steps)
    times = np.append(0, np.cumsum(lengths)) if np.ndim(job.step) else job.step * np.arange(job.steps + 1)
    with tempfile.TemporaryDirectory() as scratch:
        job_file, result_file = Path(scratch, "job"), Path(scratch, "result")
        np.concatenate([head, times, lengths, np.transpose(list(job.inputs.values())).ravel()]).tofile(job_file)
        done = subprocess.run(
            [*wrapper, master_program(), binary.library, binary.guid, binary.resources, job_file, result_file],
            env=_this_python() | os.environ,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RunFailed(done.stderr.strip() or f"The master ended with status {done.returncode}")
        figures, each_step, outputs = np.split(np.fromfile(result_file), [9, 9 + job.steps])
    columns = dict(zip(reals, outputs.reshape(job.steps, -1).T, strict=True))
    return Result(*figures, each_step_seconds=each_step, outputs=columns)  # type: ignore[misc]


def _this_python() -> dict[str, str]:
    """A pythonfmu FMU is to run on the same interpreter as its peer, if that has a shared library."""
    library = Path(sysconfig.get_config_var("LIBDIR"), sysconfig.get_config_var("INSTSONAME"))
    return {"GEARFMU_LIBPYTHON": str(library)} if ".so" in library.suffixes and library.is_file() else {}
