"""A seed's machine: its file, its settings, and the importer's steps with their inputs."""

import math
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from validation.machines.families import FAMILIES, FAMILY_BY_SEED
from validation.machines.network import Vector
from validation.machines.sketch import Sketch

SHORTEST_STEP, LONGEST_STEP = 1e-5, 60.0
MOST_STEPS, MOST_ROWS = 20_000, 300
BUILT_IN = ("delay_samples", "compliant", "segments")


@dataclass
class Machine:
    seed: int
    family: str
    sketch: Sketch
    step: float  # before jitter. A change of input ends a step early
    jitter: float
    times: Vector  # the start, and the end of each step
    inputs: Vector  # a column for each of sketch.inputs: at the start, and what is set for each step
    rows: NDArray[np.int64]  # the times at which outputs are compared
    slopes: Vector  # for each of those, the inputs that led up to it, with a speed input's acceleration

    def settings(self) -> dict[str, float]:
        """Every number in the machine's file, by its name in the FMU."""
        found = dict(self.sketch.shared)
        for block, keys in self.sketch.blocks.items():
            for key, value in keys.items():
                if isinstance(value, list):
                    for place, entry in np.ndenumerate(value):
                        found[f"{block}.{key}[{','.join(str(index + 1) for index in place)}]"] = float(entry)
                elif not isinstance(value, str) and not key.endswith(BUILT_IN):
                    found[f"{block}.{key}"] = value
        return found

    def document(self) -> dict[str, Any]:
        sketch = self.sketch
        tables = {"parameters": sketch.shared, "inputs": sketch.given, "outputs": sketch.reported}
        return {"name": self.family, **tables, "blocks": sketch.blocks}


def family_of(seed: int) -> str:
    return FAMILY_BY_SEED[seed % len(FAMILY_BY_SEED)]


def draw(seed: int) -> Machine:
    dice = Random(seed)
    sketch = FAMILIES[family_of(seed)](dice)
    duration = sum(length for length, _ in sketch.phases)
    # Drawn from a wider range and clipped, so that the ends themselves are common.
    shortest, longest = max(SHORTEST_STEP, duration / MOST_STEPS), min(LONGEST_STEP, duration)
    step = min(longest, max(shortest, sketch.draw((shortest / 2, longest * 2))))
    jitter = sketch.or_zero((1e-3, 0.5), chance=0.5)
    if sketch.sample_time and dice.random() < 0.5:
        ratio = min(step, *(length for length, _ in sketch.phases)) / sketch.sample_time
        step, jitter = sketch.sample_time * (math.floor(ratio) or 1 / math.ceil(1 / ratio)), 0

    ramps = np.array(list(sketch.inputs.values()), dtype=bool)
    first = np.array(list(sketch.phases[0][1].values()))
    first[ramps] = [sketch.nodes[name.partition(".")[0]].start for name, ramp in sketch.inputs.items() if ramp]
    times, inputs, slopes, rows = [np.zeros(1)], [first[None]], [np.where(ramps, 0, first)], [0]
    stride = math.ceil(duration / step / MOST_ROWS)
    for length, values in sketch.phases:
        count = max(1, round(length / step))
        ends = np.cumsum([min(step, length) * (1 + jitter * dice.uniform(-1, 1)) for _ in range(count)])
        before, target = inputs[-1][-1], np.array(list(values.values()))
        slope = np.where(ramps, (target - before) / ends[-1], target)
        times.append(times[-1][-1] + ends)
        inputs.append(np.where(ramps, target - np.outer(ends[-1] - ends, slope), target))
        kept = sorted({*range(1, count, stride), count})
        slopes += [slope] * len(kept)
        rows += [rows[-1] + number for number in kept]
    columns = np.concatenate(times), np.concatenate(inputs), np.array(rows), np.array(slopes)
    return Machine(seed, family_of(seed), sketch, step, jitter, *columns)
