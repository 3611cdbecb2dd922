"""`gearfmu response`: how an output follows a small sine at an input."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gearfmu.display import Part, Shown, Table, figure, unit_label
from gearfmu.drivetrain import AnyModel
from gearfmu.errors import InputError
from gearfmu.linear.foreign import Foreign
from gearfmu.linear.roots import Root, roots_of, with_aliases
from gearfmu.linear.statespace import Complexes, StateSpace
from gearfmu.linear.subject import subject_of
from gearfmu.plots import sheets
from gearfmu.plots.panels import with_unit
from gearfmu.traces.trace import Columns, Floats, TraceSource
from gearfmu.traces.writing import check_destination, write_table

MAX_FREQUENCIES = 100_000
_IN_A_DECADE, _MOST_DECADES = 60, 8
_MOST_PEAKS, _HALVINGS = 30, 4
_RIGID = 1e-7  # of the fastest root: round-off may make that much of one that is zero
_SHOWN_ROWS = 20


@dataclass(frozen=True)
class Response(Shown):
    name: str
    time: float
    source: str
    signal: str
    unit: str  # of a gain
    frequencies: Floats  # Hz
    gains: Complexes
    notes: list[str]
    warnings: list[str]

    @property
    def phases(self) -> Floats:
        """In degrees, with no jump of a whole turn from one frequency to the next higher."""
        order = np.argsort(self.frequencies)
        # An undamped resonance turns it by exactly half a turn, which the least damping would make a lag.
        angles = np.angle(self.gains[order] + 0j, deg=True)
        angles[:1] -= 360 * (angles[:1] > 135)
        turns = np.ceil((np.diff(angles, prepend=angles[:1]) - 180) / 360 + 1e-9)
        falls = np.diff(abs(self.gains[order]), 1, prepend=0) < 0
        is_notch = np.isclose(abs(np.diff(angles, prepend=angles[:1])), 180, rtol=0, atol=1e-6) & np.roll(falls, 1)
        phases: Floats = np.empty(len(order))
        phases[order] = angles - 360 * np.cumsum(turns - is_notch)
        return phases

    def summary(self) -> list[Part]:
        columns = self._columns()
        count, sizes = len(self.frequencies), np.pad(abs(self.gains), 1, constant_values=np.inf)
        peaks = np.flatnonzero((sizes[1:-1] > (1 + 1e-9) * sizes[:-2]) & (sizes[1:-1] > (1 + 1e-9) * sizes[2:]))
        shown = np.union1d(np.linspace(0, count - 1, min(count, _SHOWN_ROWS)).round(), peaks[:_SHOWN_ROWS]).astype(int)
        rows = [
            [*(figure(columns[name][row].item()) for name in ("frequency", "magnitude"))]
            + [f"{columns[name][row]:z.2f}" for name in ("decibels", "phase")]
            + ["peak" * (row in peaks and count > _SHOWN_ROWS)]
            for row in shown.tolist()
        ]
        header = ["Frequency [Hz]", with_unit("Gain", self.unit), "Gain [dB]", "Phase [deg]", ""]
        some = f", at {len(rows)} of {count:,} frequencies" * (len(rows) < count)
        return [self._title() + some, Table(header, rows, ">>>><"), "\n".join(self.notes + self.warnings)]

    def write(self, path: str | Path) -> None:
        """Save as CSV, or by the suffix as Parquet or MAT: a row for each frequency."""
        columns = self._columns()
        write_table(path, [list(columns), *np.column_stack(list(columns.values())).tolist()])

    def plot(self, path: str | Path) -> None:
        """Save a Bode plot: PNG, SVG or an interactive page, by the file's suffix."""
        columns, rows = self._columns(), np.argsort(self.frequencies)
        rows = rows[(self.frequencies[rows] > 0) & np.isfinite(columns["decibels"][rows])]
        gain = f"Gain [dB of 1 {self.unit}]" if self.unit else "Gain [dB]"
        frames = []
        for name, label in (("decibels", gain), ("phase", "Phase [deg]")):
            values = columns[name][rows].round(9)
            spread = np.ptp(values) if name == "phase" and len(rows) else 0
            step = 45 * np.ceil(spread / 400) * (spread > 80)
            curve = sheets.Series("", self.frequencies[rows], values, "marked" if len(rows) < 40 else "line")
            frames.append(sheets.Frame("Frequency [Hz]", label, [curve], log_x=len(rows) > 0, y_step=step))
        sheets.draw(sheets.Sheet(self._title(), frames), path)

    def _illustration(self) -> Callable[[Path], None]:
        return self.plot

    def _title(self) -> str:
        return f"{self.name} at {self.time:.9g} s: from {self.source} to {self.signal}"

    def _columns(self) -> dict[str, Floats]:
        with np.errstate(divide="ignore"):
            decibels = 20 * np.log10(abs(self.gains))
        polar = {"magnitude": abs(self.gains), "phase": self.phases, "decibels": decibels}
        return {"frequency": self.frequencies, **polar, "real": self.gains.real, "imaginary": self.gains.imag}


def response(
    model: AnyModel,
    source: str,
    signal: str,
    frequencies: float | Iterable[float] | None = None,
    *,
    at: float | None = None,
    as_is: bool = False,
    settings: Mapping[str, object] | None = None,
    input: TraceSource | None = None,
    start_time: float | None = None,
    output: str | Path | None = None,
    plot: sheets.Destinations = None,
    columns: Mapping[str, str] | None = None,
    ignore_other_columns: bool = False,
    encoding: str | None = None,
    ports: Mapping[str, str] | None = None,
) -> Response:
    """The complex gain from the input `source` to the output `signal`, in their own units, at `frequencies` in Hz.

    By default those span the model's own. The other arguments are as in `modes`.
    """
    plots = sheets.checked_plots(plot, [model, input])
    check_destination(output, [model, input])
    wanted = None if frequencies is None else _checked(frequencies)
    mapping = Columns(columns or {}, ignore_other_columns, encoding)
    with subject_of(model, input, settings, ports, mapping, start_time, at, as_is) as subject:
        (given,), (shown,) = subject.variables("input", [source]), subject.variables("output", [signal])
        found = subject.state_space([given], [shown]).pruned(reachable=True)
        period, roots = max((state.period for state in found.states), default=0.0), roots_of(found)
        if period and not isinstance(subject.source, Foreign):
            roots = with_aliases(roots, subject.train.growing_between_samples([]))
        if wanted is not None and not wanted.all():
            _check_static(found, subject.name)
        wanted, gains = _spanning(found, roots, period) if wanted is None else (wanted, found.gains(wanted))
        notes = list(subject.notes)
    warnings = [
        f"It is UNSTABLE here: a motion of {root.value.imag / (2 * np.pi):.4g} Hz grows, so no sine would settle."
        for root in [root for root in roots if root.grows][:1]
    ]
    if not gains.any():
        warnings.append(
            f"{shown.name} does not follow {given.name} here. An open clutch, a lock or a signal at its limit may lie "
            "between them: change that with --set, or choose another instant with --at."
        )
    if period and wanted.max() > 0.2 / period:
        warnings.append(f"Above {0.2 / period:.4g} Hz, a fifth of the slowest sample rate, the gains are rough.")
    result = Response(
        subject.name, subject.time, given.name, shown.name, _per(shown.unit, given.unit), wanted, gains, notes, warnings
    )
    if output is not None:
        result.write(output)
    for path in plots:
        result.plot(path)
    return result


def _checked(frequencies: float | Iterable[float]) -> Floats:
    try:
        wanted = np.array(list(frequencies) if isinstance(frequencies, Iterable) else [frequencies], float)
    except (TypeError, ValueError):
        wanted = np.empty(0)
    if isinstance(frequencies, str) or wanted.ndim != 1 or not 1 <= len(wanted) <= MAX_FREQUENCIES:
        raise InputError(f"The frequencies must be a list of 1 to {MAX_FREQUENCIES:,} numbers, in Hz.")
    for bad in wanted[~((wanted >= 0) & (wanted < 1e30))][:1]:
        raise InputError(f"A frequency is {bad:g} Hz, but must be finite and at least 0.")
    return wanted


def _check_static(model: StateSpace, name: str) -> None:
    sizes = abs(np.linalg.eigvals(model.A.toarray()))
    if len(sizes) and sizes.min() <= _RIGID * sizes.max():
        raise InputError(
            f"{name} has a motion that nothing holds, or all but nothing, so its gain at 0 Hz is only a limit. "
            "Take a low frequency in its place."
        )


def _spanning(model: StateSpace, roots: list[Root], period: float) -> tuple[Floats, Complexes]:
    """Whole decades round the model's own frequencies, closer where the gain changes sharply; and the gains."""
    own = abs(np.linalg.eigvals(model.A.toarray())) / (2 * np.pi)
    swinging = [root.frequency for root in roots if root.value.imag]
    own = own[own > min([_RIGID * own.max(initial=0), *(each / 1e3 for each in swinging)])]
    own = own if len(own) else np.array([1.0, 10.0])
    top = min(10 * own.max(), 1e3 * max(swinging, default=np.inf), 0.2 / period if period else np.inf)
    high = np.log10(top) if period else np.ceil(np.log10(top))
    low = np.floor(min(max(np.log10(own.min()) - 1, high - _MOST_DECADES), high - 2, *np.log10(swinging) - 1))
    points = [np.logspace(low, high, round(_IN_A_DECADE * (high - low)) + 1)]
    for root in roots[:_MOST_PEAKS]:
        width = max(-root.value.real / abs(root.value), 0.0)
        offsets = width * np.linspace(-3, 3, 13) if width > 1e-4 else np.array([-1e-2, -1e-3, 1e-3, 1e-2])
        points += [root.frequency * (1 + offsets)] * (root.value.imag > 0 and width < 0.05)
    spanning: Floats = np.unique(np.minimum(np.concatenate(points), points[0][-1]))
    gains = model.gains(spanning)
    for _ in range(_HALVINGS):  # to the bottom of each notch
        turns = np.flatnonzero(abs(np.angle(gains[1:] * gains[:-1].conj())) > np.radians(20))[: 4 * _MOST_PEAKS]
        between = np.sqrt(spanning[turns] * spanning[turns + 1])
        spanning, gains = np.insert(spanning, turns + 1, between), np.insert(gains, turns + 1, model.gains(between))
    return spanning, gains


def _per(unit: str, other: str) -> str:
    unit, other = unit_label(unit), unit_label(other)
    return "" if unit == other else f"{unit} per {other}".strip() if other else unit
