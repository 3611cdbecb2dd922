"""`gearfmu simulate`: one run, with its summary, its CSV and its plots."""

import fnmatch
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from pathlib import Path

from gearfmu.display import Part, Shown, Table, figure, unit_label
from gearfmu.drivetrain import AnyModel
from gearfmu.drivetrain.interface import is_meter
from gearfmu.errors import InputError, suggestion
from gearfmu.plots import panels
from gearfmu.plots.sheets import Destinations, checked_plots
from gearfmu.progress import progress
from gearfmu.running.archive import Fmu
from gearfmu.running.models import built, unpacked
from gearfmu.running.runner import Run, plan, run
from gearfmu.studies.energy import energy_of, energy_signals, loss_summary
from gearfmu.traces.trace import Columns, Trace, TraceSource
from gearfmu.traces.variables import matching
from gearfmu.traces.writing import check_destination, write_trace

_MOST_ILLUSTRATED = 60  # signals


class Simulation(Trace, Shown):
    """The chosen signals as NumPy arrays by name, and what is known of the run besides."""

    def __init__(self, name: str, result: Run, chosen: list[str], notices: Iterable[str] = ()) -> None:
        trace = result.trace
        super().__init__(trace.time, {signal: trace[signal] for signal in chosen}, trace.units)
        self.name = name
        self.warnings = [*notices, *result.warnings]
        self.coupling_step = result.coupling_step  # of a system of FMUs, and else None
        self.log = result.log  # the FMU's other messages
        self.statistics = {signal: result.statistics[signal] for signal in chosen}  # of the whole run
        self.losses = {  # J, by block
            block or name: result.statistics[signal].final for block, signal in _of_blocks(trace, "energy_lost").items()
        }
        self.energy = energy_of(result.statistics, self.losses, float(trace.time[-1] - trace.time[0]))
        self.stuck = {  # rows of (from, to), by block
            block or name: panels.intervals(trace.time, trace[signal])
            for block, signal in _of_blocks(trace, "stuck").items()
        }

    def summary(self) -> list[Part]:
        rows = []
        for name, of in self.statistics.items():
            peak = of.min if -of.min > of.max else of.max
            rows.append([name, figure(of.final, peak), figure(peak), unit_label(self.units[name])])
        coupled = f", coupled at steps of {self.coupling_step:.6g} s" if self.coupling_step else ""
        return [
            f"{self.name}: {self.time[0]:.12g} s to {self.time[-1]:.12g} s, {len(self.time):,} rows{coupled}",
            Table(["Signal", "Final", "Peak", "Unit"], rows, "<>><"),
            *(self.energy.summary() if self.energy else loss_summary(self.losses)),
        ]

    def _illustration(self) -> Callable[[Path], None] | None:
        return self.plot if len(self.signals) <= _MOST_ILLUSTRATED else None

    def write(self, path: str | Path) -> None:
        """Save as CSV, or by the suffix as Parquet or MAT."""
        write_trace(path, self)

    def plot(self, path: str | Path) -> None:
        """Save a plot: PNG, SVG or an interactive page, by the file's suffix."""
        _check_curve_count(len(self.signals))
        flags = _of_blocks(self, "stuck").values()
        stuck = {block: spans for block, spans in self.stuck.items() if len(spans)}
        names = [name for name in self.signals if name not in flags] or list(self.signals)
        panels.draw(panels.Plot(self.name, panels.by_unit(self, names), stuck), path)


def simulate(
    model: AnyModel,
    input: TraceSource | None = None,
    *,
    settings: Mapping[str, object] | None = None,
    stop_time: float | None = None,
    step: float | None = None,
    start_time: float | None = None,
    signals: str | Iterable[str] | None = None,
    every: int = 1,
    output: str | Path | None = None,
    plot: Destinations = None,
    columns: Mapping[str, str] | None = None,
    ignore_other_columns: bool = False,
    encoding: str | None = None,
    ports: Mapping[str, str] | None = None,
    target: str = "fmi2",
    energy: bool = True,
) -> Simulation:
    """Run a block, a drivetrain file or any exporter's FMU.

    `input` is a file or arrays by name, and `settings` holds parameters and constant inputs. The run spans the
    input, or else what the FMU suggests. With a `step`, inputs are sampled and held; without, every row is followed.
    `signals` are names or patterns such as "*.speed", by default the outputs; of their rows every `every`th is kept.
    `columns` maps a logger's headings to variables. A run that fails raises SimulationError, and writes nothing.
    `.energy` has what each source of a model of ours put in and took out. With `energy` off it has only the net
    supply, and the run shares its build with sweeps and fits.
    """
    plots = checked_plots(plot, [model, input])
    check_destination(output, [model, input])
    if not isinstance(every, Integral) or every < 1:
        raise InputError(f"'every' is {every!r}, but must be a whole number of at least 1.")
    loaded = built(model, settings, ports, target, metered=energy)
    with unpacked(loaded, str(model)) as fmu:
        chosen = choose_signals(fmu, signals)
        _check_curve_count(len(chosen) if plots else 0)
        mapping = Columns(columns or {}, ignore_other_columns, encoding)
        experiment = plan(fmu, loaded.settings, input, mapping, start_time, stop_time, step)
        extra = [name for suffix in ("energy_lost", "stuck") for name in _of_blocks(fmu.outputs, suffix).values()]
        recorded = list(dict.fromkeys(chosen + extra + energy_signals(fmu.outputs)))
        measured = chosen + list(filter(is_meter, recorded))
        with progress("Simulating", experiment.steps or None) as advance:
            result = run(fmu, experiment, recorded, every, advance, measured=measured).checked()
    simulation = Simulation(fmu.name, result, chosen, experiment.notices)
    if output is not None:
        simulation.write(output)
    for path in plots:
        simulation.plot(path)
    return simulation


def choose_signals(fmu: Fmu, patterns: str | Iterable[str] | None) -> list[str]:
    """The variables that names or patterns stand for, by default the outputs. A pattern finds inputs and outputs."""
    known = [name for name, variable in fmu.variables.items() if variable.is_signal and name != "time"]
    known = [name for name in known if not is_meter(name)]
    ports = [name for name in known if fmu.variables[name].causality in ("input", "output")]
    arrays = {name: variable.entries for name, variable in fmu.variables.items() if variable.entries}
    chosen = []
    for pattern in [patterns] if isinstance(patterns, str) else patterns or ():
        exact, folded = matching(pattern, [*known, *arrays]), pattern.casefold().replace("[", "[[]")
        if exact:
            found = list(arrays.get(exact, [exact]))
        else:
            found = [name for name in ports if fnmatch.fnmatchcase(name.casefold(), folded)]
        if not found and pattern != "time":
            raise InputError(f"{fmu.name} has no signal '{pattern}'. {suggestion(pattern, ports or known)}")
        chosen += found
    if not chosen and not fmu.outputs:
        raise InputError(f"{fmu.name} has no outputs that are numbers. Name the variables to record with --signal.")
    return list(dict.fromkeys(chosen)) or [name for name in fmu.outputs if not is_meter(name)]


def _of_blocks(names: Iterable[str], output: str) -> dict[str, str]:
    """For each block that has this output, the variable. A block's own FMU has it under the empty name."""
    return {name.rpartition(".")[0]: name for name in names if name.rpartition(".")[2] == output}


def _check_curve_count(count: int) -> None:
    if count > panels.MAX_CURVES:
        raise InputError(f"A plot holds at most {panels.MAX_CURVES} signals, not {count:,}. Choose some with --signal.")
