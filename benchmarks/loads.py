"""The hoist's loads, and its motion under each by an independent program."""

import functools
import io
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from benchmarks import ROOT
from benchmarks.master import STEP, Vector
from gearfmu.export import cache
from validation.references.hoist import MODEL, hoist

HOIST = ROOT / MODEL
OUTPUT = "motor.speed"
DRUM_TORQUE = -20.0
_INDEX = np.arange(2000)
_NOISE = np.random.default_rng(2).standard_normal(len(_INDEX))
_DUTY = np.select([_INDEX < 300, _INDEX < 1000, _INDEX < 1100], [1.5, 0.0, -0.5], 0.0)
MOTOR_TORQUES: dict[str, Vector] = {
    "steady": np.full(len(_INDEX), 1.5),
    "duty": _DUTY,
    "ripple": 1.5 + 0.3 * np.sin(10 * np.pi * STEP * _INDEX),
    "noisy-lift": 1.5 + 0.03 * _NOISE,
    "noisy-hold": 0.02 * _NOISE,
    "pwm": np.where(_INDEX % 10 < 5, 3.0, 0.0),
    "jitter": _DUTY,
}


def jittered(steps: int) -> Vector:
    return STEP * np.random.default_rng(3).uniform(0.9, 1.1, steps)


def step_lengths(load: str) -> float | Vector:
    return jittered(len(_INDEX)) if load == "jitter" else STEP


def restless(inputs: Mapping[str, Vector]) -> dict[str, Vector]:
    """The same but for the last digits, which change at every step, so that no solver gains from a held input."""
    random = np.random.default_rng(1)
    return {name: values + 1e-13 * np.abs(values).max() * random.random(len(values)) for name, values in inputs.items()}


def hoist_inputs(load: str) -> dict[str, Vector]:
    return restless({"motor.torque": MOTOR_TORQUES[load], "drum.torque": np.full(len(_INDEX), DRUM_TORQUE)})


def _with_its_imports(file: Path) -> set[Path]:
    names = re.findall(r"(?m)^from \.(\w+) import", file.read_text(encoding="utf-8"))
    return {file}.union(*(_with_its_imports(file.with_stem(name)) for name in names))


@functools.cache
def hoist_reference(load: str) -> dict[str, Vector]:
    """Every output at the end of each step, by Radau with located events. It takes seconds, so it is kept."""
    torque, step = MOTOR_TORQUES[load], step_lengths(load)

    def solve() -> bytes:
        trace, file = hoist(torque, DRUM_TORQUE, step), io.BytesIO()
        np.savez(file, allow_pickle=False, **{name: values[1:] for name, values in trace.items()})
        return file.getvalue()

    sources = [HOIST, *sorted(_with_its_imports(ROOT / "validation" / "references" / "hoist.py"))]
    key = cache.digest(torque.tobytes(), np.append(step, DRUM_TORQUE).tobytes(), *map(Path.read_bytes, sources))
    with np.load(cache.cached(key, ".npz", solve)) as arrays:
        return dict(arrays)
