"""`gearfmu.Instance`: a native model that a Python loop steps, alone or in many copies."""

import contextlib
import math
import sys
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gearfmu.drivetrain import AnyModel, load
from gearfmu.drivetrain.toml_file import flattened
from gearfmu.errors import InputError, SimulationError, suggestion
from gearfmu.running.archive import Fmu
from gearfmu.running.copies import MOST_BATCHED, Action, Copies
from gearfmu.running.models import Model, built, is_fmu, unpacked
from gearfmu.traces.trace import Floats
from gearfmu.traces.values import argument
from gearfmu.traces.variables import Variable, resolved, settable

MOST_COPIES = 100_000
_STEPS_IN_BATCH = 1000  # Then it is made anew, so that a variable that was read once is not computed for ever


@dataclass(frozen=True, eq=False)
class SavedState:
    time: float
    rounded_off: float
    is_started: bool
    sizes: Floats
    data: NDArray[np.uint8]  # a row for each copy


class Instance:
    """Set with `run[name] = value`, advance with `step`, and read with `run[name]`.

    What is set before the first step is a start value. With `copies`, each value is an array with an entry for each.
    """

    # A call into C costs more than a step. So the inputs and outputs that a loop uses join a batch, which goes with
    # the step. A value that the FMU might refuse is set at once.
    _given: Any
    _wanted: Any

    def __init__(
        self,
        model: AnyModel,
        settings: Mapping[str, object] | None = None,
        *,
        copies: int | None = None,
        ports: Mapping[str, str] | None = None,
        start_time: float = 0.0,
    ) -> None:
        if copies is not None and not (isinstance(copies, Integral) and 1 <= copies <= MOST_COPIES):
            raise InputError(f"copies = {copies!r} must be a whole number from 1 to {MOST_COPIES:,}.")
        self.copies, self._start_time = copies, argument("start_time", start_time, "s")
        given = flattened(settings or {})
        own: dict[str, Any] = {} if copies is None else _of_each_copy(model, given, ports)
        firsts = {name: self._checked_length(name, values).tolist()[0] for name, values in own.items()}
        loaded = built(model, given | firsts, ports, "fmi2")
        with contextlib.ExitStack() as stack:
            fmu = stack.enter_context(unpacked(loaded, str(model)))
            if not fmu.description.coSimulation.canSerializeFMUstate:
                raise InputError(f"{model}: an Instance needs an FMU that can save its state. Use `simulate`.")
            self._variables = fmu.variables
            self._settings: dict[str, Any] = resolved(loaded.settings, fmu.variables) | own
            self._all = Copies(fmu, int(copies or 1))
            stack.callback(self._all.close)
            self._call, self._step = self._all.call, self._all.step
            self._given, self._wanted = (
                rows[:, 0].data if copies is None else rows for rows in (self._all.given, self._all.wanted)
            )
            self._batchable = _batchable(fmu)
            self._given_rows: dict[str, tuple[int, float, float]] = {}  # and the bounds
            self._wanted_rows: dict[str, int] = {}
            self._is_current = False  # Whether nothing is waiting to be set, and `_wanted` is up to date
            self._steps_left = 0  # Until the batch is made anew. With 0 there is none
            self._all.do(Action.MAKE)
            self._is_open = True
            self.reset()
            self._release = weakref.finalize(self, stack.pop_all().close)

    @property
    def time(self) -> float:
        return self._time

    def reset(self) -> None:
        """Go back to the start, with the settings that it was made with."""
        self._end_batch()
        self._copies().call.time = self._time = self._start_time
        self._rounded_off, self._is_started = 0.0, False
        self._all.do(Action.PREPARE, InputError)
        for name, value in self._settings.items():
            self[name] = value
        self._all.do(Action.ENTER)

    def step(self, length: float) -> None:
        """Advance by `length` seconds, with the inputs held."""
        if not 0.0 <= length < math.inf:
            raise InputError(f"step = {length!r} must be finite and at least 0.")
        steps_left = self._steps_left
        if steps_left <= 1:
            copies, steps_left = self._copies(), _STEPS_IN_BATCH
            self._end_batch()
            if not self._is_started:
                copies.do(Action.START, InputError)
                self._is_started = True
        call = self._call
        call.time, call.length = self._time, length
        self._is_current = False
        if status := self._step():
            self._end_batch()
            self._all.report(status)
        else:
            self._steps_left, self._is_current = steps_left - 1, True
        length += self._rounded_off  # Kahan's sum, or after a late start the clock would drift
        self._time += length
        self._rounded_off = length - (self._time - call.time)

    def __getitem__(self, name: str) -> Any:
        row = self._wanted_rows.get(name)
        if row is None or not self._is_current:
            if name not in self._batchable or not self._steps_left or len(self._wanted_rows) == MOST_BATCHED:
                return self._get_alone(name)
            if row is None:
                row = self._wanted_rows[name] = self._all.add_wanted(self._variables[name].reference)
            self._exchange()
        return self._wanted[row] if self.copies is None else self._wanted[row].copy()

    def __setitem__(self, name: str, value: Any) -> None:
        place = self._given_rows.get(name)
        if place is not None or (place := self._join_given(name)):
            row, low, high = place
            if low < value < high if isinstance(value, float) else self._is_within(value, low, high):
                self._given[row] = value
                self._is_current = False
                return
        self._set_alone(name, value)

    def _is_within(self, values: Any, low: float, high: float) -> bool:
        if type(values) is int:
            return low < values < high
        is_array = isinstance(values, np.ndarray | np.generic) and values.shape in ((), (self.copies,))
        return bool(is_array and values.dtype.kind in "iuf" and low < float(values.min()) <= float(values.max()) < high)

    def _join_given(self, name: str) -> tuple[int, float, float] | None:
        bounds = self._batchable.get(name)
        if not bounds or not self._steps_left or len(self._given_rows) == MOST_BATCHED:
            return None
        self._given_rows[name] = self._all.add_given(self._variables[name].reference), *bounds
        return self._given_rows[name]

    def _exchange(self) -> None:
        try:
            self._all.do(Action.EXCHANGE)
        except SimulationError:
            self._end_batch()
            raise
        self._is_current = True

    def _end_batch(self) -> None:
        self._given_rows.clear()
        self._wanted_rows.clear()
        self._call.given_count = self._call.wanted_count = self._steps_left = 0

    def _get_alone(self, name: str) -> Any:
        if name not in self._variables:
            raise InputError(f"The model has no variable '{name}'. {suggestion(name, self._variables)}")
        kind = self._aim_at(self._variables[name])
        self._all.do(Action.GET)
        return kind(self._all.values[0]) if self.copies is None else self._all.values.astype(kind)

    def _set_alone(self, name: str, value: Any) -> None:
        variable = settable(name, self._variables)
        if self._is_started and not variable.is_drivable:
            raise InputError(f"{name} is a parameter that is not tunable, so it can be set only before the first step.")
        if type(value) is float and variable.is_real and math.isfinite(value) and variable.unit != "K":
            self._all.values[:] = value
        elif np.ndim(value) == 0:
            self._all.values[:] = variable.value(value)
        else:
            values = self._checked_length(name, value)
            is_plain = (
                values.dtype.kind in "biuf" and variable.unit != "K" and variable.allows(values.astype(float)).all()
            )
            self._all.values[:] = values if is_plain else [variable.value(entry) for entry in values]
        self._aim_at(variable)
        self._is_current = False
        self._all.do(Action.SET, InputError)

    def save_state(self) -> SavedState:
        copies = self._copies()
        copies.do(Action.MEASURE)
        data = np.zeros((len(copies.values), int(copies.values.max())), np.uint8)
        state = SavedState(self._time, self._rounded_off, self._is_started, copies.values.copy(), data)
        self._use(state, Action.SAVE)
        return state

    def restore_state(self, state: SavedState) -> None:
        """A state may be restored any number of times, also to another Instance of the same model."""
        if not isinstance(state, SavedState) or len(state.sizes) != len(self._all.values):
            raise InputError("restore_state takes what save_state gave, for the same model and number of copies.")
        self._end_batch()
        self._use(state, Action.RESTORE)
        self._time, self._rounded_off, self._is_started = state.time, state.rounded_off, state.is_started

    def close(self) -> None:
        """Free its memory now, and not only when it is dropped."""
        self._is_open = False
        self._end_batch()
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _copies(self) -> Copies:
        """For a call outside the batch, which must find all set that was waiting."""
        if not self._is_open:
            raise InputError("This Instance has been closed.")
        if self._given_rows and not self._is_current:
            self._exchange()
        return self._all

    def _aim_at(self, variable: Variable) -> Any:
        """Returns the Python type of its values."""
        copies = self._copies()
        if not variable.is_signal or variable.array_size > 1:
            raise InputError(f"{variable.name} is text or of an array, but an Instance has only numbers and Booleans.")
        copies.aim_at(variable.reference, variable.type)
        return float if variable.is_real else bool if variable.type == "Boolean" else int

    def _use(self, state: SavedState, action: Action) -> None:
        copies = self._copies()
        copies.values[:] = state.sizes
        copies.call.states, copies.call.state_bytes = state.data.ctypes.data, state.data.shape[1]
        copies.do(action, InputError)

    def _checked_length(self, name: str, value: Any) -> NDArray[Any]:
        values = np.asarray(value)
        if values.shape != (self.copies,):
            rule = "one value" if self.copies is None else f"one value, or one for each of the {self.copies} copies"
            raise InputError(f"{name} has the shape {values.shape}, but must be {rule}.")
        return values


def _batchable(fmu: Fmu) -> dict[str, tuple[float, float] | None]:
    """The reals that may be read with a step, and for an input the bounds within which it is never refused.

    Only of our FMUs is that known. A temperature has checks of its own.
    """
    found: dict[str, tuple[float, float] | None] = {}
    for declared in fmu.description.modelVariables if fmu.is_ours else ():
        variable = fmu.variables[declared.name]
        if variable.is_real and variable.is_signal:
            is_plain_input = variable.causality == "input" and variable.unit != "K"
            bounds = float(declared.min or -sys.float_info.max), float(declared.max or sys.float_info.max)
            found[variable.name] = bounds if is_plain_input else None
    return found


def _of_each_copy(model: AnyModel, settings: Mapping[str, Any], ports: Mapping[str, str] | None) -> dict[str, Any]:
    """The arrays among the settings, but for tables, which all copies share."""
    arrays = {name: np.array(value) for name, value in settings.items() if np.ndim(value) > 0}
    names: list[str] = []
    if arrays and is_fmu(model):
        with Model(model).opened() as fmu:
            names = list(fmu.variables)
    elif arrays:
        from gearfmu.drivetrain.settings import settings as all_settings  # Late, as it loads the catalogue

        with contextlib.suppress(InputError):  # The settings may supply what the model lacks
            names = [variable.name for variable, _ in all_settings(load(model, {}, ports or {}), lagged=True)]
    tables = {name.partition("[")[0] for name in names if "[" in name}
    return {name: values for name, values in arrays.items() if name not in tables}
