"""Every block and example, each with inputs that change at every step."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks import ROOT
from benchmarks.fmus import built, unpacked
from benchmarks.loads import HOIST
from benchmarks.master import STEP, Vector
from benchmarks.report import EVERYTHING, Selection
from gearfmu.blocks import CATALOGUE
from gearfmu.running.models import is_fmu
from gearfmu.running.schedule import Schedule
from gearfmu.traces.trace import read_trace
from validation.references.drivetrain_file import parameters

BLOCK_STEPS = 2000
# The mean and the amplitude of an input, by its unit. Most change sign, so that meshes and friction reverse.
SIGNAL_WAVE = (0.5, 0.5)  # for a signal of any other unit, or none
WAVES = {
    "rad/s": (10, 50),
    "N.m": (1, 5),
    "m/s": (0.05, 0.5),
    "N": (20, 100),
    "W": (10, 20),
    "K": (300, 20),
    "V": (3, 12),
    "1": (0.5, 0.7),
}
# A freewheel with no inertia cannot be pulled the other way, and a road must have some grip.
OWN_WAVES = {("OneWayClutch", "follower.torque"): (-6, 5), ("Tyre", "grip"): (0.8, 0.3)}


@dataclass(frozen=True)
class Scenario:
    label: str
    model: str | Path
    settings: Mapping[str, object] = field(default_factory=dict)
    table: Path | None = None

    def fmu(self, target: str) -> Path:
        return built(self.model, target, self.settings)

    @cached_property
    def outputs(self) -> list[str]:
        """The first is the one to read alone: the first that is not an angle, which would be too easy."""
        fmu = unpacked(self.fmu("fmi2"))
        return sorted(fmu.outputs, key=lambda name: fmu.variables[name].unit in ("rad", "m", ""))

    @cached_property
    def inputs(self) -> dict[str, Vector]:
        variables = unpacked(self.fmu("fmi2")).variables
        if self.table:
            trace = read_trace(self.table, variables)
            schedule = Schedule(0, trace.time[-1], STEP, trace, variables, uneven=False)
            time = schedule.times[:-1]
            return {
                name: self.allowed(name, values * (1 + 0.02 * _wave(time, index) * (variables[name].unit != "1")))
                for index, (name, values) in enumerate(schedule.inputs(time).items())
            }
        inputs: dict[str, Vector] = {}
        for name, variable in variables.items():
            if variable.causality == "input" and variable.is_real:
                mean, amplitude = OWN_WAVES.get((str(self.model), name)) or WAVES.get(variable.unit, SIGNAL_WAVE)
                wave = _wave(STEP * np.arange(BLOCK_STEPS, dtype=float), len(inputs))
                inputs[name] = self.allowed(name, mean + amplitude * wave)
        return inputs

    def allowed(self, name: str, values: Vector) -> Vector:
        """Within the input's bounds, and whole if it is discrete."""
        declared = next(each for each in unpacked(self.fmu("fmi2")).description.modelVariables if each.name == name)
        values = values.round() if declared.variability == "discrete" else values
        return values.clip(float(declared.min or "-inf"), float(declared.max or "inf"))


def _wave(time: Vector, index: int) -> Vector:
    return np.sin(2 * np.pi * (1.3 + 0.9 * index) * time)


def _blocks() -> Iterator[Scenario]:
    yield Scenario("WormGear", "WormGear")
    yield Scenario("WormGear, the hoist's", "WormGear", parameters(str(HOIST))["gear"])
    yield Scenario("PlanetPlanet", "PlanetPlanet")
    for model in ("constant", "temperature"):
        yield Scenario(f"PlanetPlanet, {model}", "PlanetPlanet", {"friction_model": model})
    for name, block in sorted(CATALOGUE.items()):
        if name not in ("WormGear", "PlanetPlanet"):
            yield Scenario(name, name, {"friction_model": "constant"} if hasattr(block, "friction_model") else {})


def _examples() -> Iterator[Scenario]:
    for path in sorted((ROOT / "examples").glob("*/*.toml")):
        blocks = tomllib.loads(path.read_text(encoding="utf-8")).get("blocks", {}).values()
        if blocks and not any(is_fmu(block["type"]) for block in blocks):
            main, table = path.stem == path.parent.name, path.with_name("input.csv")
            label = path.stem if main else f"{path.parent.name}/{path.stem}"
            yield Scenario(label, path, table=table if main and table.is_file() else None)


def scenarios(selection: Selection = EVERYTHING) -> list[Scenario]:
    return [scenario for scenario in (*_examples(), *_blocks()) if selection.has(scenario.label)]
