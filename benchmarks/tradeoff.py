"""The plot of error against cost, for our FMUs and the peers."""

from collections.abc import Iterator
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.cases import FIXED_STEP
from benchmarks.contenders import CVODE, LSODA, Effort, Trial, run_hoist
from benchmarks.floor import floors
from benchmarks.fmus import SLAVE_TARGET, binary_of, built
from benchmarks.loads import HOIST
from benchmarks.report import PAGE
from benchmarks.search import ERROR_LIMIT, PLOTTED_LOADS, front, kept
from gearfmu import files

PLOT = PAGE.parent / "images" / "performance.png"
TOLERANCES = (1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9)
EFFORT = Effort(2, 0.05)
SMALLEST_ERROR = 1e-9  # The reference is no better


def _points(trials: list[Trial]) -> Iterator[list[float]]:
    yield [floors(trial.seconds) for trial in trials]
    yield [max(trial.error, SMALLEST_ERROR) for trial in trials]


def _panel(axes: Axes, load: str) -> None:
    for target, peer, colour, peer_colour in (("fmi2", CVODE, "C0", "C1"), (SLAVE_TARGET, LSODA, "C2", "C3")):
        binary = binary_of(built(HOIST, target))
        ours = [run_hoist(binary, load, {"solver.tolerance": tolerance}, EFFORT) for tolerance in TOLERANCES]
        axes.plot(*_points(ours), ".-", color=colour, label=f"gearfmu, {target}")
        for settings, marker in (({}, "o"), (FIXED_STEP, "s")):
            axes.plot(*_points([run_hoist(binary, load, settings, EFFORT)]), marker, color=colour, mfc="none", ms=9)
        theirs = [peer.run(load, trial.settings, EFFORT, False) for trial in kept(peer, load)]
        axes.plot(*_points(front(theirs)), ".--", color=peer_colour, label=peer.name)
    for label, marker in (("default settings", "o"), ("fixed step of 1 ms", "s")):
        axes.plot([], [], marker, color="0.3", mfc="none", ms=9, label=label)
    axes.axhline(ERROR_LIMIT, color="0.3", linewidth=0.8, linestyle=":")
    axes.set(title=load, xscale="log", yscale="log", xlabel="Cost, floors a step")
    axes.grid(alpha=0.3)


def draw(path: Path) -> None:
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    panels = figure.subplots(1, len(PLOTTED_LOADS), sharex=True, sharey=True)
    for axes, load in zip(panels, PLOTTED_LOADS, strict=True):
        _panel(axes, load)
    panels[0].set_ylabel("Error of motor.speed, over its peak")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False)
    with files.replacing(path) as scratch:
        figure.savefig(scratch, dpi=100)
