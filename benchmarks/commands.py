"""Times whole `gearfmu` commands, as a user would type them."""

import math
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks import ROOT
from benchmarks.master import RunFailed

# With bytecode, as pip leaves a package. OpenBLAS's idle threads would add to the CPU time of NumPy's start.
_AS_INSTALLED = {"PYTHONDONTWRITEBYTECODE": "", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Times:
    cpu_seconds: float  # Of all its processes and threads
    wall_seconds: float


def time_command(*arguments: str | Path, runs: int = 3, empty_cache: bool = False) -> Times:
    return time_python("-m", "gearfmu", *arguments, runs=runs, empty_cache=empty_cache)


def time_python(*arguments: str | Path, runs: int = 3, empty_cache: bool = False) -> Times:
    """The best of `runs`. With `empty_cache` no earlier model is reused, though Zig keeps its C runtime."""
    cpu = wall = math.inf
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | _AS_INSTALLED | ({"GEARFMU_CACHE": cache} if empty_cache else {})
            cpu_before, wall_before = _children_seconds(), time.perf_counter()
            command = [sys.executable, *map(str, arguments)]
            done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
            cpu, wall = min(cpu, _children_seconds() - cpu_before), min(wall, time.perf_counter() - wall_before)
        if done.returncode:
            raise RunFailed(f"python {' '.join(command[1:4])}: {(done.stderr or done.stdout).strip()[-1000:]}")
    return Times(cpu, wall)


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
