"""The step at which a system's FMUs exchange their values: finding one, and finding that a given one is too long."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gearfmu.drivetrain.interface import is_meter
from gearfmu.running.instance import SPOILT
from gearfmu.running.schedule import MAX_STEPS
from gearfmu.running.systems import System, Wire, common_period
from gearfmu.traces.trace import Floats, Trace

if TYPE_CHECKING:
    from gearfmu.running.runner import Experiment, Run

AGREEMENT = 1e-3  # of each output's peak
MOST_HALVINGS = 12
FEW_STEPS = 250_000  # a run of no more may be halved beyond that
_MOST_FIRST_STEPS = 10**6
_ROUND_OFF = 1e-12
_AT_A_ROW = 0.02  # of the rows' spacing. From this step down, a jump may fall on either side of a row
_GROWTH = 1.8  # from one window to the next. A signal that rises as the square of the time stays below it
_UNLIKE = 3.0  # the ratio of two runs' peaks
_SWINGS = 4.0  # how many times a signal must cover its span to be suspected of chatter
_OTHER_TRAVEL = 1.5  # Chatter at the pace of the steps goes twice as far at half the step
_SAME_TRAVEL = 1.1
_CALMING_HALVINGS = 4
_MOST_CALMING_STEPS = 2 * 10**6
_REMEDY = "Cut the machine at a softer joint, or join it by wave ports."
_LATE = (
    "Values cross between FMUs a step late, which feeds a stiff joint or a fast loop. Take a shorter step, or give "
    "none and it is found."
)
_LOOP = "It does so sooner at a shorter step, as an algebraic loop of high gain does. Put a lag or an inertia in it."

# A run, which also records these variables in its `probe`.
Attempt = Callable[["Experiment", list[str]], "Run"]


def run_system(system: System, experiment: "Experiment", attempt: Attempt) -> "Run":
    if experiment.followed and not experiment.parts:
        return _halved(system, experiment, attempt)
    names = _coupled_signals(system)
    result = attempt(experiment, names)
    if not system.has_waves and system.folder not in SPOILT and (result.failure or _growing(result.probe)):
        result.failure = _divergence(system, experiment, result, attempt) or result.failure
    if not (system.has_waves or result.failure or experiment.followed):
        _check_chatter(system, experiment, result, attempt)
    return result


def _coupled_signals(system: System) -> list[str]:
    return _sources(system, (wire for wire in system.wires if not wire.is_fixed))


def _looped_signals(system: System) -> list[str]:
    """Those that go to a member from which wires lead back. No other can be made to swing by the coupling."""
    wires = [wire for wire in system.wires if not wire.is_fixed]
    reached = {
        member: {wire.sink.member for wire in wires if wire.source.member == member} for member in system.members
    }
    for between in reached:
        for onward in reached.values():
            onward |= reached[between] if between in onward else set()
    return _sources(system, (wire for wire in wires if wire.source.member in reached[wire.sink.member]))


def _sources(system: System, wires: Iterable[Wire]) -> list[str]:
    sources = {str(wire.source) for wire in wires}
    return [name for name, tap in system.read.items() if str(tap) in sources]


def _halved(system: System, experiment: "Experiment", attempt: Attempt) -> "Run":
    names = [name for name in dict.fromkeys([*system.outputs, *_coupled_signals(system)]) if not is_meter(name)]
    runs: list[Run] = []
    for parts in _parts(system, experiment):
        runs = [*runs[-2:], attempt(replace(experiment, parts=parts), names)]
        result = runs[-1]
        if result.failure and (system.folder in SPOILT or _fail_alike(runs)):
            return result
        are_whole = len(runs) > 1 and not (result.failure or runs[-2].failure)
        if are_whole and _misfit(runs[-2], result)[0] <= AGREEMENT and not _hastened(system, runs[-2], result):
            return result
    steps = f"at any step down to {result.coupling_step:.3g} s"
    if len(runs) == 1:
        why = f"cannot be checked at a shorter step than {result.coupling_step:.3g} s, in so long a run. Give --step."
    elif result.failure or runs[-2].failure:
        is_sooner = _span(result) < 0.7 * _span(runs[-2])
        why = f"diverges {steps}. {_LOOP if is_sooner else _REMEDY} {result.failure or runs[-2].failure}"
    elif names := _hastened(system, runs[-2], result):
        why = (
            f"chatters {steps}: {names[0]} swings the faster, the shorter the step. If the loop is algebraic, put a "
            "lag or an inertia in it. Give a switch some room between on and off. If the FMU is meant so, give --step."
        )
    else:
        share, name, time = _misfit(runs[-2], result)
        why = (
            f"does not converge {steps}: between the last two runs {name} differs by {share:.2g} of its peak, at "
            f"{time:.9g} s, where {AGREEMENT:g} is allowed. {_REMEDY} If the motion is chaotic, give --step."
        )
    return replace(result, failure=f"The coupling of {system.name} {why}")


def _parts(system: System, experiment: "Experiment") -> Iterator[int]:
    """Into how many steps to cut that of the results. The first meets those that the members keep."""
    rows = (experiment.stop - experiment.start) / experiment.step
    parts = max(1, round(experiment.step / (common_period(system.members.values(), True) or math.inf)))
    parts = parts if parts * rows <= _MOST_FIRST_STEPS else 1
    finest = 200 * np.spacing(max(abs(experiment.start), abs(experiment.stop)))
    yield parts
    for halvings in range(1, 64):
        is_too_many = parts * rows * 2 > MAX_STEPS or (halvings > MOST_HALVINGS and parts * rows > FEW_STEPS)
        if is_too_many or experiment.step / parts < finest:
            return
        parts *= 2
        yield parts


def _span(run: "Run") -> float:
    return float(run.trace.time[-1] - run.trace.time[0])


def _fail_alike(runs: list["Run"]) -> bool:
    """Whether a member fails for a reason of its own. A coupling that diverges fails sooner or later with the step."""
    if len(runs) < 3 or not all(run.failure for run in runs):
        return False
    spans = list(map(_span, runs))
    return bool(np.ptp(spans) <= 0.02 * max(spans) + (runs[0].coupling_step or 0))


def _shared_rows(first: Trace, second: Trace) -> Iterator[tuple[str, Floats, Floats, Floats]]:
    times, rows, others = np.intersect1d(first.time, second.time, return_indices=True)
    for name in first.signals:
        yield name, times, first[name][rows].astype(float), second[name][others].astype(float)


def _misfit(coarse: "Run", fine: "Run") -> tuple[float, str, float]:
    """The largest difference as a share of its signal's peak, with that signal and the time."""
    assert coarse.probe is not None and fine.probe is not None
    units = fine.probe.units
    peaks = {name: float(np.abs(values.astype(float)).max()) for name, values in fine.probe.signals.items()}
    largest: dict[str, float] = {}
    for name, peak in peaks.items():
        largest[units[name]] = max(largest.get(units[name], 0), peak)
    worst = (0.0, "", 0.0)
    for name, times, before, after in _shared_rows(coarse.probe, fine.probe):
        peak, earlier_peak, kin = peaks[name], np.abs(before).max(), largest[units[name]]
        # What is nothing but round-off, or the coupling's own error, has no peak to agree to.
        if max(peak, earlier_peak) <= _ROUND_OFF * max(kin, 1) or peak <= min(AGREEMENT * kin, 0.7 * earlier_peak):
            continue
        shares = np.abs(after - before) / (peak or earlier_peak)
        if len(times) > 2 and fine.coupling_step and fine.coupling_step <= _AT_A_ROW * np.diff(times).max():
            shares[1:-1][_is_at_jump(before, after, shares)] = 0
        row = np.argmax(shares)
        worst = max(worst, (float(shares[row]), name, float(times[row])))
    return worst


def _is_at_jump(before: Floats, after: Floats, shares: Floats) -> NDArray[np.bool_]:
    """For each inner row, whether the two runs make one jump there, one just before it and the other just after."""
    jump = np.abs(after[2:] - after[:-2])
    is_alone = np.maximum(shares[2:], shares[:-2]) <= AGREEMENT
    is_whole: NDArray[np.bool_] = np.abs(np.abs(after - before)[1:-1] - jump) <= 0.1 * jump
    return is_alone & is_whole


def _swinging(system: System, run: "Run") -> list[str]:
    """The signals in a loop that go to and fro by more than a trifle."""
    if run.probe is None or not run.swings:
        return []
    units, found = run.probe.units, []
    for name in _looped_signals(system):
        travel, span = run.swings[name]
        kin = max(swing.span for other, swing in run.swings.items() if units[other] == units[name])
        least = AGREEMENT * max(kin, np.abs(run.probe[name].astype(float)).max(), _ROUND_OFF / AGREEMENT**2)
        found += [name] * bool(span > least and travel > _SWINGS * span)
    return found


def _hastened(system: System, coarse: "Run", fine: "Run") -> list[str]:
    """The signals that swing as widely at half the step, and faster. Two runs' rows may agree for all that."""
    pairs = ((name, coarse.swings[name], fine.swings[name]) for name in _swinging(system, fine))
    return [name for name, a, b in pairs if b.travel > _OTHER_TRAVEL * a.travel and b.span > 0.7 * a.span]


def _check_chatter(system: System, experiment: "Experiment", result: "Run", attempt: Attempt) -> None:
    """A limit or friction may keep a diverging coupling within bounds. A true swing is alike at a shorter step."""
    names, step = _swinging(system, result), experiment.step
    steps, before, suspect = (experiment.stop - experiment.start) / step, result, None
    for parts in (2**halvings for halvings in range(1, _CALMING_HALVINGS + 1)):
        if not names or parts * steps > (MAX_STEPS if parts == 2 else _MOST_CALMING_STEPS):
            break
        finer = attempt(replace(experiment, parts=parts), names)
        if finer.failure:
            break
        for name in names:
            if result.swings[name].travel > _UNLIKE * finer.swings[name].travel:
                result.failure = (
                    f"The coupling of {system.name} chatters at steps of {step:.9g} s: {name} swings to and fro, and "
                    f"far less at {step / parts:.9g} s. {_LATE} {_REMEDY}"
                )
                return
        suspect = suspect or next(iter(_unlike(names, result, finer, _OTHER_TRAVEL)), None)
        if not _unlike(names, before, finer, _SAME_TRAVEL):
            break
        before = finer
    if suspect:  # It may be noise that an FMU draws at each step
        result.warnings.append(
            f"The coupling of {system.name} may chatter at steps of {step:.9g} s: {suspect} swings to and fro, and "
            f"otherwise at a shorter step. {_LATE}"
        )


def _unlike(names: list[str], first: "Run", second: "Run", ratio: float) -> list[str]:
    travels = {name: (first.swings[name].travel, second.swings[name].travel) for name in names}
    return [name for name, both in travels.items() if max(both) > ratio * min(both)]


def _growing(probe: Trace | None) -> list[str]:
    """The signals whose peaks rise ever faster towards the end, the largest first."""
    found = {}
    for name, values in probe.signals.items() if probe else ():
        sizes = np.nan_to_num(np.abs(values.astype(float)), nan=np.inf, posinf=np.inf)
        for width in {max(2, len(sizes) // share) for share in (4, 16, 64)}:
            if len(sizes) >= 3 * width:
                first, second, last = sizes[-3 * width :].reshape(3, width).max(axis=1)
                if last == sizes.max() and last > _GROWTH * second > _GROWTH**2 * first > 0:
                    found[name] = last
    return sorted(found, key=found.__getitem__, reverse=True)


def _divergence(system: System, experiment: "Experiment", result: "Run", attempt: Attempt) -> str | None:
    """A machine may truly run away. It then does so alike at half the step."""
    step, names = result.coupling_step or experiment.step, _coupled_signals(system)
    if result.failure:  # Again, to see the end closely
        experiment = replace(experiment, stop=min(experiment.stop, result.trace.time[-1] + 2 * experiment.step))
    first = attempt(experiment, names).probe if result.failure else result.probe
    growing = _growing(first)
    if not growing or 2 * (experiment.stop - experiment.start) / step > MAX_STEPS:
        return None
    second = attempt(replace(experiment, parts=2 * (experiment.parts or 1)), names).probe
    assert first is not None and second is not None
    for name, _, before, after in _shared_rows(first.only(growing), second):
        peak, other = np.abs(before).max(), np.abs(after).max()
        if not other / _UNLIKE <= peak <= other * _UNLIKE:
            size = f"{np.nanmax(np.abs(first[name])):.3g} {first.units[name]}".strip()
            return (
                f"The coupling of {system.name} diverges at steps of {step:.9g} s: {name} grows to {size} by "
                f"{first.time[-1]:.9g} s, and quite otherwise at half that step. {_LATE} {_REMEDY} "
                f"{result.failure or ''}"
            ).strip()
    return None
