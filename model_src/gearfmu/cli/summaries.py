"""What the commands say on the terminal."""

import itertools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gearfmu.studies.outcomes import Validation, merged_faults

if TYPE_CHECKING:
    from gearfmu.running.archive import Fmu
    from gearfmu.studies.fitting import Fit
    from gearfmu.studies.simulating import Simulation
    from gearfmu.studies.sweeping import Sweep
    from gearfmu.traces.tolerances import Comparison

_ROUND_OFF = 1e-13  # of a signal's peak; shown as 0
_SWEEP_ROWS, _SWEEP_SIGNALS, _SWEEP_FAILURES = 30, 4, 10


def of_fmu(fmu: "Fmu") -> str:
    parts = [
        f"{fmu.name}: FMI {fmu.description.fmiVersion}, from {fmu.description.generationTool or 'an unnamed tool'}"
    ]
    for causality in ("input", "structuralParameter", "parameter", "calculatedParameter", "output"):
        variables = [each for each in fmu.variables.values() if each.causality == causality and not each.entries]
        title = causality.replace("P", " p").capitalize()
        rows = [[each.name, each.start or "", _unit(each.unit), each.description] for each in variables]
        parts += [_table([title, "Start", "Unit", "Meaning"], rows, "<><<")] if rows else []
    return "\n\n".join(parts)


def of_simulation(simulation: "Simulation") -> str:
    time = simulation.time
    rows = []
    for name, of in simulation.statistics.items():
        peak = of.min if -of.min > of.max else of.max
        rows.append([name, _figure(of.final, peak), _figure(peak), _unit(simulation.units[name])])
    parts = [
        f"{simulation.name}: {time[0]:.12g} s to {time[-1]:.12g} s, {len(time):,} rows",
        _table(["Signal", "Final", "Peak", "Unit"], rows, "<>><"),
    ]
    if simulation.losses:
        total = sum(simulation.losses.values())
        losses = sorted(simulation.losses.items(), key=lambda loss: -loss[1])
        rows = [[block, _figure(loss, total), f"{loss / total:.1%}" if total > 0 else ""] for block, loss in losses]
        parts.append(_table(["Block", "Loss [J]", "Share"], rows, "<>>"))
    return "\n\n".join(parts)


def of_comparison(comparison: "Comparison") -> str:
    rows = [
        [_verdict(signal.passed), name, _error(signal.max_error), _error(signal.error_of_peak), str(signal.tolerance)]
        for name, signal in comparison.signals.items()
    ]
    table = _table(["", "Signal", "Largest error", "Of peak", "Tolerance"], rows, "<<>><")
    passed = sum(signal.passed for signal in comparison.signals.values())
    return "\n".join([table, "", *comparison.faults, f"{passed} of {len(rows)} signals passed."])


def of_validation(validation: Validation) -> str:
    outcomes = validation.outcomes
    rows = [[_verdict(each.passed), each.case, each.target, _error(each.error_of_peak)] for each in outcomes]
    lines = [_table(["", "Case", "Target", "Error of peak"], rows, "<<<>"), ""]
    for case, group in itertools.groupby((each for each in outcomes if not each.bad_input), lambda each: each.case):
        runs = list(group)
        lines += [f"{case} [{targets}] Warning: {text}" for text, targets in merged_faults(runs, True).items()]
        lines += [f"{case} [{targets}] {fault}" for fault, targets in merged_faults(runs).items()]
    cases = len({outcome.case for outcome in outcomes})
    passed = len(outcomes) - len(validation.failed)
    return "\n".join([*lines, f"{passed} of {len(outcomes)} runs passed, in {cases} case{'s' * (cases != 1)}."])


def of_sweep(sweep: "Sweep", saved: bool) -> str:
    status = sweep["status"].tolist()
    measures = ["final", "min", "max", "mean"] if len(sweep.signals) == 1 else ["final"]
    names = [
        *sweep.varied,
        *(f"{signal}.{measure}" for signal in sweep.signals[:_SWEEP_SIGNALS] for measure in measures),
    ]
    shown = range(min(len(status), _SWEEP_ROWS))
    rows = [[*(_figure(sweep[name][row].item()) for name in names), status[row].partition(":")[0]] for row in shown]
    lines = [
        _table([*names, "status"], rows, ">" * len(names) + "<"),
        *(["..."] if len(status) > len(rows) else []),
        "",
    ]
    failed = [row for row, text in enumerate(status) if text != "ok"]
    warned = [row for row, text in enumerate(sweep.warnings) if text]
    remarks = [(row, f"warned: {sweep.warnings[row].partition(' | ')[0]}") for row in warned[:_SWEEP_FAILURES]]
    for row, remark in remarks + [(row, status[row]) for row in failed[:_SWEEP_FAILURES]]:
        values = ", ".join(f"{name}={_figure(sweep[name][row].item())}" for name in sweep.varied)
        lines.append(f"{values} {remark}")
    count = f"{len(status) - len(failed):,} of {sweep.planned:,} runs succeeded"
    lines.append(f"{count}, and {len(warned):,} gave warnings." if warned else f"{count}.")
    if not saved:
        lines.append("Choose the columns with --signal, or save the whole table with --output.")
    return "\n".join(lines)


def of_fit(fit: "Fit") -> str:
    rows = [
        [name, _figure(fit.starts[name]), _figure(value), _uncertainty(fit.uncertainties[name]), _unit(fit.units[name])]
        for name, value in fit.values.items()
    ]
    before, after = fit.misfit(fit.before), fit.misfit(fit.after)
    misfits = [[name, f"{before[name]:.3g}", f"{after[name]:.3g}", _unit(fit.measured.units[name])] for name in after]
    parts = [
        _table(["Parameter", "Start", "Fitted", "Uncertainty (1 sigma)", "Unit"], rows, "<>>><"),
        _table(["Signal", "RMS misfit before", "After", "Unit"], misfits, "<>><"),
    ]
    return "\n\n".join(parts + fit.warnings)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], alignments: str) -> str:
    """Plain columns that are never wrapped or cut, so that a log can be searched."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return "\n".join(
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, alignments, widths, strict=True)).rstrip()
        for row in (header, *rows)
    )


def _figure(value: object, scale: float = 0) -> str:
    if not isinstance(value, float):
        return str(value)
    return "" if math.isnan(value) else "0" if abs(value) <= _ROUND_OFF * abs(scale) else f"{value:.6g}"


def _error(value: float) -> str:
    return f"{value:.1e}" if 0 < value < math.inf else "0" if value == 0 else ""


def _uncertainty(value: float) -> str:
    return f"+- {value:.2g}" if math.isfinite(value) else "not determined"


def _unit(unit: str) -> str:
    return "" if unit == "1" else unit


def _verdict(passed: bool) -> str:
    return "pass" if passed else "FAIL"
