"""`gearfmu.Instance`: a native model that a Python loop steps, alone or in many copies."""

import contextlib
import math
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gearfmu.drivetrain import AnyModel, load
from gearfmu.drivetrain.settings import settings as all_settings
from gearfmu.drivetrain.toml_file import flattened
from gearfmu.errors import InputError, suggestion
from gearfmu.running.copies import Action, Copies
from gearfmu.running.models import Model, is_fmu
from gearfmu.traces.trace import Floats
from gearfmu.traces.variables import Variable, resolved, settable

MOST_COPIES = 100_000


@dataclass(frozen=True, eq=False)
class SavedState:
    time: float
    is_started: bool
    sizes: Floats
    data: NDArray[np.uint8]  # a row for each copy


class Instance:
    """Set with `run[name] = value`, advance with `step`, and read with `run[name]`.

    What is set before the first step is a start value. With `copies`, each value is an array with an entry for each.
    """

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
        self.copies, self._start_time = copies, float(start_time)
        given = flattened(settings or {})
        own: dict[str, Any] = {} if copies is None else _of_each_copy(model, given, ports)
        firsts = {name: self._checked_length(name, values).tolist()[0] for name, values in own.items()}
        built = Model(model, given | firsts, ports)
        with contextlib.ExitStack() as stack:
            fmu = stack.enter_context(built.opened("fmi2"))
            if not fmu.description.coSimulation.canSerializeFMUstate:
                raise InputError(f"{built.label}: an Instance needs an FMU that can save its state. Use `simulate`.")
            self._variables = fmu.variables
            self._settings: dict[str, Any] = resolved(built.settings, fmu.variables) | own
            self._all = Copies(fmu, int(copies or 1))
            stack.callback(self._all.close)
            self._all.do(Action.MAKE)
            self._is_open = True
            self.reset()
            self._release = weakref.finalize(self, stack.pop_all().close)

    @property
    def time(self) -> float:
        return self._time

    def reset(self) -> None:
        """Go back to the start, with the settings that it was made with."""
        self._copies().call.time = self._time = self._start_time
        self._is_started = False
        self._all.do(Action.PREPARE, InputError)
        for name, value in self._settings.items():
            self[name] = value
        self._all.do(Action.ENTER)

    def step(self, length: float) -> None:
        """Advance by `length` seconds, with the inputs held."""
        if not 0 <= length < math.inf:
            raise InputError(f"step = {length!r} must be finite and at least 0.")
        copies = self._copies()
        if not self._is_started:
            copies.do(Action.START, InputError)
            self._is_started = True
        copies.call.time, copies.call.length = self._time, length
        copies.do(Action.STEP)
        self._time += length

    def __getitem__(self, name: str) -> Any:
        if name not in self._variables:
            raise InputError(f"The model has no variable '{name}'. {suggestion(name, self._variables)}")
        kind = self._aim_at(self._variables[name])
        self._all.do(Action.GET)
        return kind(self._all.values[0]) if self.copies is None else self._all.values.astype(kind)

    def __setitem__(self, name: str, value: Any) -> None:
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
        self._all.do(Action.SET, InputError)

    def save_state(self) -> SavedState:
        copies = self._copies()
        copies.do(Action.MEASURE)
        data = np.zeros((len(copies.values), int(copies.values.max())), np.uint8)
        state = SavedState(self._time, self._is_started, copies.values.copy(), data)
        self._use(state, Action.SAVE)
        return state

    def restore_state(self, state: SavedState) -> None:
        """A state may be restored any number of times, also to another Instance of the same model."""
        if not isinstance(state, SavedState) or len(state.sizes) != len(self._all.values):
            raise InputError("restore_state takes what save_state gave, for the same model and number of copies.")
        self._use(state, Action.RESTORE)
        self._time, self._is_started = state.time, state.is_started

    def close(self) -> None:
        """Free its memory now, and not only when it is dropped."""
        self._is_open = False
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _copies(self) -> Copies:
        if not self._is_open:
            raise InputError("This Instance has been closed.")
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


def _of_each_copy(model: AnyModel, settings: Mapping[str, Any], ports: Mapping[str, str] | None) -> dict[str, Any]:
    """The arrays among the settings, but for tables, which all copies share."""
    arrays = {name: np.array(value) for name, value in settings.items() if np.ndim(value) > 0}
    names: list[str] = []
    if arrays and is_fmu(model):
        with Model(model).opened() as fmu:
            names = list(fmu.variables)
    elif arrays:
        with contextlib.suppress(InputError):  # The settings may supply what the model lacks
            names = [variable.name for variable, _ in all_settings(load(model, {}, ports or {}), lagged=True)]
    tables = {name.partition("[")[0] for name in names if "[" in name}
    return {name: values for name, values in arrays.items() if name not in tables}
