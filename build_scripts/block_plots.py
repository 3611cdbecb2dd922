"""The plot on a block's page: what passes its ports while it runs on the inputs of a validation case."""

from pathlib import Path

from matplotlib.figure import Figure

from gearfmu import files, simulate
from gearfmu.blocks import CATALOGUE
from gearfmu.blocks.laws import ElasticBlock
from gearfmu.blocks.laws.tabled import TabledBlock
from gearfmu.drivetrain import load
from gearfmu.drivetrain.draft import ports_of
from gearfmu.language import Input, Output
from gearfmu.studies.cases import find_cases, read_case
from gearfmu.traces.trace import read_trace

POINTS = 1000
# Where a block has several cases, the first of these that it has shows it best.
TELLING = ("reversal", "quadrants", "backlash", "lossy", "right_hand")


def draw(name: str, cases: Path, path: Path) -> None:
    found = {file.parent.name: file for file in find_cases([cases])}
    case = read_case(next((found[title] for title in TELLING if title in found), next(iter(found.values()))))
    block = CATALOGUE[name]
    ports = {port: declared.domain for port, declared in ports_of(block).items() if not declared.optional}
    model = load(name, case.settings, case.ports)
    inputs = [key for key in block.declared(Input) if not model.leaves_out(key)]
    given = [*inputs, *(f"{port}.{kind}" for port, kind in model.inputs.items())]
    elastic = issubclass(block, ElasticBlock | TabledBlock)  # Its law is in the travel
    signals = [*inputs]
    signals += [f"{port}.{domain.travel if elastic else domain.across}" for port, domain in ports.items()]
    signals += [f"{port}.{domain.through}" for port, domain in ports.items()]
    signals += ["wind_up"] * (hasattr(block, "wind_up") and not model.leaves_out("wind_up"))
    signals += [] if ports else block.declared(Output)
    duration = read_trace(case.reference).time[-1]
    run = simulate(
        name,
        case.input,
        settings=case.settings,
        ports=case.ports,
        stop_time=duration,
        step=duration / POINTS,
        signals=signals,
    )

    units = list(dict.fromkeys(run.units[signal] for signal in signals))
    figure = Figure(figsize=(7.5, 0.7 + 1.15 * len(units)), layout="constrained")
    panels = dict(zip(units, figure.subplots(len(units), sharex=True, squeeze=False)[:, 0], strict=True))
    for signal in signals:
        panel = panels[run.units[signal]]
        style, label = ("-", "--", "-.", ":")[len(panel.lines) % 4], signal + " (given)" * (signal in given)
        panel.plot(run.time[1:], run[signal][1:], style, label=label, linewidth=1.3)
    for unit, panel in panels.items():
        panel.set(ylabel="" if unit == "1" else unit, xlim=(0, duration))
        panel.grid(alpha=0.3)
        panel.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize="small")
    panels[units[-1]].set_xlabel("Time (s)")
    figure.suptitle(f"{name} on the inputs of its case '{case.path.parent.name}'", fontsize="medium")
    with files.replacing(path) as scratch:
        figure.savefig(scratch, dpi=96)
