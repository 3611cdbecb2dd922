"""Seeded random drivetrains with their inputs, and the checks that each must pass."""

import random
from dataclasses import dataclass

from gearfmu import codegen
from gearfmu.errors import InputError
from support.random_topologies import SheetSketch, Sketch
from support.runs import Run, Stopped, system_of

INTERVAL = 0.2  # inputs change at multiples of this
INTERVALS = 6
PLAIN_TRAINS = 500  # later seeds have signals and the blocks from data sheets


@dataclass
class Train:
    sketch: Sketch
    system: object
    inputs: dict  # by name: the value in each interval, or for a speed at each interval's ends

    def motion(self, steps_per_interval, settings=None, model=None):
        """Speeds of the shafts with inertia at the end of each interval, their peak, and the energy imbalance."""
        run = Run(self.system, {name: values[0] for name, values in self.inputs.items()} | (settings or {}), model)
        names = [f"{shaft}.speed" for shaft in self.sketch.heavy]
        speeds, peak, imbalance, energy = [], 0.0, 0.0, 0.0
        for interval in range(INTERVALS):
            for done in range(1, steps_per_interval + 1):
                share = done / steps_per_interval
                values = {
                    name: v[interval] * (1 - share) + v[interval + 1] * share
                    if name.endswith(".speed")
                    else v[interval]
                    for name, v in self.inputs.items()
                }
                run.step(INTERVAL / steps_per_interval, values)
                peak = max(peak, *(abs(run[name]) for name in names))
                supplied, stored, lost = (run[f"energy.{kind}"] for kind in ("supplied", "stored", "lost"))
                imbalance = max(imbalance, abs(supplied - stored - lost))
                energy = max(energy, abs(supplied), abs(stored), abs(lost))
            speeds += [run[name] for name in names]
        return speeds, peak, imbalance / max(energy, 1e-9)

    def errors(self, model=None):
        """How far the motion at 0.2 s steps is from that at 1 ms, over its peak, and the worse energy imbalance."""
        model = model or codegen.load(self.system)
        (fine, peak, fine_imbalance), (coarse, _, coarse_imbalance) = (self.motion(n, model=model) for n in (200, 1))
        difference = max(abs(a - b) for a, b in zip(fine, coarse, strict=True))
        return difference / max(peak, 1e-6), max(fine_imbalance, coarse_imbalance)


def random_train(seed):
    """The first train from this seed that is valid input: one with too many speed inputs, say, is drawn again."""
    chance = random.Random(seed)
    while True:
        sketch = (Sketch if seed < PLAIN_TRAINS else SheetSketch)(chance)
        try:
            system = system_of(sketch.inputs, **sketch.blocks)
            train = Train(sketch, system, _inputs(system, chance))
            codegen.check_start(system)
            _refuse_forced_freewheel(train)
        except InputError:
            continue
        return train


def _inputs(system, chance):
    draws = {
        "torque": lambda: chance.choice((0, 1, 1, 1)) * chance.uniform(-20, 20),
        "speed": lambda: chance.choice((0, 1, 1)) * chance.uniform(-20, 20),
        "engagement": lambda: chance.choice((0, 1, 1, chance.random())),
    }
    names = [variable.name for variable in system.interface.variables if variable.causality == "input"]
    names = [name for name in names if name.split(".")[1] in draws]
    return {name: [draws[name.split(".")[1]]() for _ in range(INTERVALS + 1)] for name in names}


def _refuse_forced_freewheel(train):
    """A speed input that drives a freewheel backward through rigid gears is bad input, not a case for the solver."""
    speeds = [name for name in train.inputs if name.endswith(".speed")]
    for speed in (1, -1) if speeds else ():
        try:
            Run(train.system, dict.fromkeys(speeds, speed))
        except Stopped as stop:
            if "freewheel forbids" in str(stop):
                raise InputError(str(stop)) from stop
