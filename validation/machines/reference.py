"""What each output of a machine must be, how closely, and where nothing can be asked of it."""

import functools
import os
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from validation.machines.cache import cache_folder
from validation.machines.engine import Motion, simulate
from validation.machines.engine.program import Program
from validation.machines.machine import Machine
from validation.machines.network import FLAGS, MOVING, Vector

TOLERANCE = 1e-10
# Further runs err on purpose, by this share of what each step changes. Where that moves an output by a tenth of
# what a solver is allowed, the motion is sensitive.
DISTURBED_RUNS, NOISE, SENSITIVE = 3, 1e-8, 1e-5
# Three runs find that a motion is sensitive, but often not how far that reaches. Such a motion gets more.
FURTHER_RUNS = 9
# An output that stays below this share of its nominal value is judged against that share, so it may err by 1e-11 of
# nominal. A loss is no difference of large terms, and may err by 1e-13.
ROUND_OFF_FLOOR, LOSS_FLOOR = 1e-7, 1e-9
# A row that is this share of the run from a change of mode may fall on either side of its jump.
EDGE = 1e-6


@dataclass
class Reference:
    """Each table has a row for each of the machine's `rows`, and a column for each output."""

    values: Vector
    scales: Vector  # each output's peak over the whole motion, or its floor
    sensitive: NDArray[np.bool_]
    on_edge: NDArray[np.bool_]
    events: Vector


def step_limit(motion: Motion, times: Vector) -> float:
    """A long implicit step damps a vibration that is still too small to see. This step follows any that grows."""
    roots = np.linalg.eigvals(motion.jacobians)
    lasting = np.minimum(motion.event_distance, times[-1])[:, None] * np.abs(roots) > 10
    growing = lasting & (roots.imag > 0) & (roots.real > 1e-4 * np.abs(roots))
    growth = (roots.real * np.diff(times, prepend=0)[:, None])[growing].sum()
    return 3 / np.abs(roots[growing]).max() if growth > 3 else np.inf


def compute(machine: Machine) -> Reference:
    times = machine.times[machine.rows]
    run = functools.partial(simulate, machine.sketch, times, machine.slopes)
    exact = run(TOLERANCE)
    if (limit := step_limit(exact, times)) < np.inf:
        exact = run(TOLERANCE, longest_step=limit)
    outputs, duration = machine.sketch.outputs, machine.times[-1]
    flags = np.array([name.endswith(FLAGS) for name in outputs])
    integrals = np.array([output.integral for output in outputs.values()])
    program = Program(machine.sketch)
    sizes = [output.nominal or program.registers[program.register(output.value)].nominal for output in outputs.values()]
    nominal = np.array([size or 1 for size in sizes]) * np.where(integrals, duration, 1)
    floors = np.array([LOSS_FLOOR if name.endswith(("loss", "lost")) else ROUND_OFF_FLOOR for name in outputs])
    scales = np.where(flags, 1, np.maximum(exact.peaks, floors * nominal))

    smooth = integrals | np.array(
        [name.endswith((".twist", ".stretch", "wind_up", ".temperature")) for name in outputs]
    )
    on_edge = np.outer(exact.event_distance < EDGE * duration, ~smooth)
    on_edge[0] = False
    on_edge |= flags & (exact.outputs > 0) & (exact.outputs < MOVING)
    values = np.where(flags, exact.outputs == 0, exact.outputs)
    moved = np.zeros_like(on_edge)
    for seed in range(DISTURBED_RUNS + FURTHER_RUNS):
        if seed < DISTURBED_RUNS or moved.any():
            other = run(10 * TOLERANCE, NOISE, seed, limit).outputs
            moved |= (np.abs(np.where(flags, other == 0, other) - values) > SENSITIVE * scales) & ~on_edge
    # From the first such row to the last, since two motions that have parted still cross.
    sensitive = np.logical_or.accumulate(moved) & np.logical_or.accumulate(moved[::-1])[::-1]
    sensitive[:, flags] = moved[:, flags] | sensitive[:, ~flags].any(axis=1, keepdims=True)
    return Reference(values, scales, sensitive, on_edge, np.array(exact.events))


def reference(machine: Machine) -> Reference:
    file = cache_folder() / f"{machine.seed}.npz"
    if not file.exists():
        unfinished = file.with_name(f"{machine.seed}-{os.getpid()}.npz")
        np.savez_compressed(unfinished, **vars(compute(machine)))
        unfinished.replace(file)
    with np.load(file) as kept:
        return Reference(*(kept[field.name] for field in fields(Reference)))
