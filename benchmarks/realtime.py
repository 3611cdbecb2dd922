"""What a rig depends on: flat memory, and steps that neither allocate nor call the system."""

import shutil
from collections.abc import Iterator

import numpy as np

from benchmarks import master
from benchmarks.cases import FIXED_STEP
from benchmarks.fmus import NATIVE_TARGETS, binary_of, built, scratch, unpacked
from benchmarks.loads import HOIST, hoist_inputs
from benchmarks.master import Binary, Job
from benchmarks.report import Row, Section, Selection, figure, verdict
from gearfmu import export

LONG_RUN_STEPS = 10_000_000
FLAT_KILOBYTES = 100  # A hundredth of a byte a step


def _memory(selection: Selection) -> Iterator[Row]:
    inputs = hoist_inputs("duty")
    for target in selection.among(export.TARGETS):
        path = built(HOIST, target)
        laps = LONG_RUN_STEPS // Job(inputs, []).steps
        result = master.run(binary_of(path), Job(inputs, unpacked(path).outputs, laps=laps))
        early, final = result.early_resident_bytes / 1000, result.final_resident_bytes / 1000
        yield [f"`{target}`", f"{early:,.0f}", f"{final:,.0f}", verdict(final - early <= FLAT_KILOBYTES)]


def _system_calls(binary: Binary, job: Job) -> int:
    """Those between the master's two marks, less its two readings of the CPU clock."""
    log = scratch() / "system-calls"
    master.run(binary, job, ["strace", "-f", "-o", log])
    first, last = (number for number, line in enumerate(log.read_bytes().splitlines()) if b" getppid(" in line)
    return last - first - 1 - 2


def _side_effects(selection: Selection) -> Iterator[Row]:
    inputs = {name: np.tile(values, 50) for name, values in hoist_inputs("duty").items()}
    for target in selection.among(NATIVE_TARGETS):
        path = built(HOIST, target)
        for label, settings in (("error control", {}), ("fixed step", FIXED_STEP)):
            binary, job = binary_of(path), Job(inputs, unpacked(path).outputs, settings)
            result = master.run(binary, job)
            calls = figure(_system_calls(binary, job)) if shutil.which("strace") else "needs strace"
            yield [f"`{target}`", label, figure(result.allocations), calls, figure(result.warnings)]


MEMORY = Section(["Target", "Resident after 100,000 steps, kB", "After 10,000,000, kB", "Flat"], [11, 6], _memory)
SIDE_EFFECTS = Section(["Target", "Solver", "Allocations", "System calls", "Warnings"], [6, 13, 6], _side_effects)
