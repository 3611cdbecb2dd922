"""What comes before the first step: loading an FMU, and the commands that build and check."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import master
from benchmarks.commands import time_command
from benchmarks.fmus import binary_of, scratch
from benchmarks.master import Job
from benchmarks.report import Row, Section, Selection, figure
from benchmarks.scenarios import scenarios
from gearfmu import export

SMALL_TO_LARGE = ("WormGear", "hoist", "zf_6hp26")


def _instantiation(selection: Selection) -> Iterator[Row]:
    for scenario in scenarios(selection):
        for target in selection.among(export.TARGETS) if scenario.label in SMALL_TO_LARGE else ():
            job = Job({name: values[:1] for name, values in scenario.inputs.items()}, scenario.outputs, runs=5)
            results = [master.run(binary_of(scenario.fmu(target)), job) for _ in range(3)]
            first = min(result.load_seconds + result.first_start_seconds for result in results)
            further = min(result.start_seconds for result in results)
            yield [scenario.label, f"`{target}`", figure(1e3 * first), figure(1e3 * further)]


def _commands(selection: Selection) -> Iterator[Row]:
    commands: list[tuple[str, list[str | Path], int, bool]] = [
        ("`gearfmu --help`", ["--help"], 5, False),
        ("`gearfmu list`", ["list"], 3, False),
        ("`gearfmu build`: the catalogue in all targets, empty cache", ["build", "--out", scratch()], 1, True),
        ("`gearfmu validate`: every case in all targets, full cache", ["validate"], 2, False),
    ]
    for label, arguments, runs, empty_cache in commands:
        if selection.has(str(arguments[0]).lstrip("-")):
            times = time_command(*arguments, runs=runs, empty_cache=empty_cache)
            yield [label, figure(times.wall_seconds), figure(times.cpu_seconds)]


INSTANTIATION = Section(
    ["Model", "Target", "Load and first instance, ms", "Further instance, ms"], [12], _instantiation
)
COMMANDS = Section(["Command", "Wall time, s", "CPU time, s"], [58, 6], _commands)
