"""A model under a load, and what it costs and gets wrong there. CASES has those that the targets name."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from benchmarks import gearboxes, master
from benchmarks.accuracy import errors_of
from benchmarks.chains import CHAIN_OUTPUT, chain_file, chain_inputs
from benchmarks.fmus import binary_of, built, unpacked
from benchmarks.loads import HOIST, MOTOR_TORQUES, OUTPUT, hoist_inputs, hoist_reference, step_lengths
from benchmarks.master import STEP, Job
from benchmarks.scenarios import Scenario, scenarios

FIXED_STEP = {"solver.fixed_step": STEP}
CARS = ("electric_car", "automatic_car")
TIGHT = {"solver.tolerance": 1e-10}


@dataclass(frozen=True)
class Case:
    model: str | Path
    job: Job  # With the one output that is read while timing
    load: str | None = None  # Of the hoist, which has peers and an independent reference
    build_settings: Mapping[str, object] = field(default_factory=dict)

    def fmu(self, target: str) -> Path:
        return built(self.model, target, self.build_settings)

    def with_settings(self, settings: Mapping[str, float]) -> "Case":
        return replace(self, job=replace(self.job, settings=settings))

    def timed(self, target: str, worst: bool = False, seconds: float = 0.3) -> master.Result:
        job = replace(self.job, runs=5 if worst else 3, seconds=seconds, each_step=worst)
        return master.run(binary_of(self.fmu(target)), job)

    def errors(self, target: str) -> dict[str, float]:
        """Of every real output, against the independent reference if that has it, or else the FMU at TIGHT."""
        fmu = unpacked(self.fmu(target))
        job = replace(self.job, outputs=fmu.outputs)
        tight = master.run(binary_of(self.fmu("fmi2")), replace(job, settings=TIGHT)).outputs
        reference = {**tight, **(hoist_reference(self.load) if self.load else {})}
        result = master.run(binary_of(self.fmu(target)), job).outputs
        return errors_of(result, reference, {name: fmu.variables[name].unit for name in result})


def case_of(scenario: Scenario) -> Case:
    return Case(scenario.model, Job(scenario.inputs, scenario.outputs[:1]), build_settings=scenario.settings)


def _hoist(load: str) -> Case:
    return Case(HOIST, Job(hoist_inputs(load), [OUTPUT], step=step_lengths(load)), load)


def _example(label: str) -> Case:
    return case_of(next(scenario for scenario in scenarios() if scenario.label == label))


def _car(label: str) -> Case:
    case = _example(label)
    return replace(case, job=replace(case.job, outputs=["speed"]))


def _gearbox(kind: str) -> Case:
    return Case(gearboxes.gearbox_file(kind), Job(gearboxes.gearbox_inputs(kind), ["out.speed"]))


def _chain(shafts: int) -> Case:
    return Case(chain_file(shafts), Job(chain_inputs(shafts), [CHAIN_OUTPUT]))


# Made when called, since an example's inputs need its FMU.
CASES: dict[str, Callable[[], Case]] = {
    **{load: functools.partial(_hoist, load) for load in MOTOR_TORQUES},
    "zf": functools.partial(_example, "zf_6hp26"),
    "prius": functools.partial(_example, "prius"),
    **{car: functools.partial(_car, car) for car in CARS},
    **{f"eight-{kind}": functools.partial(_gearbox, kind) for kind in gearboxes.KINDS},
    **{f"chain{shafts}": functools.partial(_chain, shafts) for shafts in (20, 200)},
}
