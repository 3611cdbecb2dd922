"""The Fmi2Slave over a generated model.

This text follows that of variables.py in every packed slave, so it imports nothing else but the standard library
and pythonfmu's classes.
"""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import partial
from math import isnan
from typing import Any, ClassVar, NamedTuple
from xml.etree.ElementTree import Element, SubElement

from pythonfmu.enums import Fmi2Causality, Fmi2Status
from pythonfmu.fmi2slave import Fmi2Slave

from gearfmu.slaves.variables import Described, DescribedBoolean, DescribedChoice, DescribedInteger, DescribedReal

_WARNING, _ERROR = 1, 3
_NEW, _RUNNING, _FAILED = range(3)
# What an importer passes to a slave. Any other keyword sets a variable.
_IMPORTER_KEYWORDS = ("instance_name", "resources", "visible", "logger")


class OutputStatistics(NamedTuple):
    """Of the motion, between the steps too. The integrals are over time."""

    minimum: float
    maximum: float
    integral: float
    integral_of_square: float


class _Branch:
    """The variables below one dotted prefix: `slave.worm.speed` is `slave["worm.speed"]`."""

    def __init__(self, slave: "GearSlave", prefix: str) -> None:
        vars(self).update(_slave=slave, _prefix=prefix)

    def __getattr__(self, name: str) -> Any:
        try:
            return self._slave._child(f"{self._prefix}.{name}")
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __setattr__(self, name: str, value: Any) -> None:
        self._slave[f"{self._prefix}.{name}"] = value


def _saved(holder: Any) -> Any:
    """A copy of the model's memory, in types that JSON has. Its Work follows from the rest."""
    if hasattr(holder, "__slots__"):
        return {slot: _saved(getattr(holder, slot)) for slot in holder.__slots__ if slot != "work"}
    return holder.copy() if isinstance(holder, list) else holder


def _restore(holder: Any, saved: dict[str, Any]) -> None:
    for slot, value in saved.items():
        if isinstance(value, dict):
            _restore(getattr(holder, slot), value)
        else:
            setattr(holder, slot, _saved(value))


class GearSlave(Fmi2Slave):  # type: ignore[misc]
    """A drivetrain as a pythonfmu slave. Variables go by reference, as for any slave, or by name: `slave["ratio"]`.

    A refused value raises ValueError and changes nothing. A model that cannot start or go on raises RuntimeError.
    """

    # Each model's class supplies these.
    model: ClassVar[Any]  # the generated module
    model_name: ClassVar[str]
    model_description: ClassVar[str]
    fingerprint: ClassVar[str]  # of the model's code, to know its saved states by
    declarations: ClassVar[Sequence[dict[str, Any]]]  # in the order of their references

    log_categories = {
        "logStatusWarning": "The step was done, but a fixed step cut event handling short, or a block warns.",
        "logStatusError": "Why a call failed.",
    }

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for declared in cls.declarations:
            name = declared["name"].partition(".")[0]
            if not hasattr(cls, name) and name not in cls._plain_attributes:
                setattr(cls, name, cls._attribute(name))

    # Fmi2Slave keeps these on the instance, so a block of the same name is reached only by `slave["name.x"]`.
    _plain_attributes = (
        *_IMPORTER_KEYWORDS,
        "description",
        *("vars", "log_queue", "guid", "author", "license", "version", "copyright", "modelName", "default_experiment"),
    )

    @staticmethod
    def _attribute(name: str) -> property:
        return property(lambda slave: slave._child(name), lambda slave, value: slave.__setitem__(name, value))

    def __init__(self, **keywords: Any) -> None:
        super().__init__(**{"instance_name": self.model_name, **keywords})
        self.modelName = self.model_name
        self.description = self.model_description
        self._memory = self.model.Instance()
        self.model.model_reset(self._memory)
        self._start_time = 0.0
        self._stage = _NEW
        self._by_name: dict[str, Described] = {}
        self._reals, self._booleans, self._choices = set[int](), set[int](), set[int]()
        self._settable: set[int] = set()
        for declared in self.declarations:
            self._register(declared)
        for name, value in keywords.items():
            if name not in _IMPORTER_KEYWORDS:
                self[name] = value

    def _register(self, declared: dict[str, Any]) -> None:
        variable_class, references, convert = {
            "real": (DescribedReal, self._reals, float),
            "boolean": (DescribedBoolean, self._booleans, bool),
            "choice": (DescribedChoice, self._choices, int),
            "integer": (DescribedInteger, self._choices, int),
        }[declared["kind"]]
        reference = len(self.vars)
        references.add(reference)
        if declared["causality"] in ("input", "parameter"):
            self._settable.add(reference)
        variable = self._by_name[declared["name"]] = variable_class(
            declared,
            getter=lambda: convert(self._read(references, (reference,))[0]),
            setter=partial(self.__setitem__, declared["name"]),
        )
        variable.start = None if declared["start"] is None else convert(declared["start"])
        self.register_variable(variable, nested=False)

    def to_xml(self, model_options: dict[str, str] | None = None) -> Element:
        """pythonfmu's description, with the units and initial unknowns that make it valid."""
        root: Element = super().to_xml(model_options or {})
        units = Element("UnitDefinitions")
        for unit in sorted({self.vars[reference].unit for reference in self._reals} - {""}):
            SubElement(units, "Unit", name=unit)
        root.insert(1, units)
        structure = root[-1]
        initial = SubElement(structure, "InitialUnknowns")
        for reference in sorted(self.vars.keys() - self._settable - {0}):
            SubElement(initial, "Unknown", index=str(reference + 1))
        return root

    # Variables by name

    def variable(self, name: str) -> Any:
        """The registered variable, with its `value_reference`, `unit`, `minimum`, `maximum` and `choices`."""
        if name not in self._by_name:
            nearest = get_close_matches(name, self._by_name, n=1, cutoff=0.0)[0]
            raise KeyError(f"{self.model_name} has no variable '{name}'. Did you mean '{nearest}'?")
        return self._by_name[name]

    def __getitem__(self, name: str) -> Any:
        return self.variable(name).getter()

    def __setitem__(self, name: str, value: Any) -> None:
        variable = self.variable(name)
        if isinstance(value, str):
            if value not in variable.choices:
                rule = f"one of {', '.join(variable.choices)}" if variable.choices else "a number or a Boolean"
                raise ValueError(f"{name} = '{value}' must be {rule}.")
            value = variable.choices.index(value) + 1
        if self.model.model_set(self._memory, variable.value_reference, float(value)):
            raise ValueError(self._memory.message)

    def set_slope(self, name: str, slope: float) -> None:
        """From now on the input moves at this rate over each step, from the value that it has been given."""
        variable = self.variable(name)
        if variable.causality != Fmi2Causality.input:
            raise ValueError(f"{name} is not an input, so it has no slope to set.")
        if self.model.model_set_slope(self._memory, variable.value_reference, float(slope)):
            raise ValueError(self._memory.message)

    def get_derivatives(self, names: Sequence[str]) -> list[float]:
        """Of these outputs, by time."""
        references = [self.variable(name).value_reference for name in names]
        for name, reference in zip(names, references, strict=True):
            if reference in self._settable or not reference:
                raise ValueError(f"{name} is not an output, so it has no derivative to get.")
        self._settle(self.model.model_find_rates(self._memory))
        return [self._memory.work.derivative[reference] for reference in references]

    def start_statistics(self, name: str) -> None:
        """Keep the statistics of an output from now on."""
        variable = self.variable(name)
        if variable.causality != Fmi2Causality.output:
            raise ValueError(f"{name} is not an output, so it has no statistics.")
        if self._stage == _NEW:
            raise RuntimeError(f"The statistics of {name} can start only after exit_initialization_mode or a step.")
        self._settle(self.model.model_follow(self._memory, variable.value_reference))

    def get_statistics(self, name: str) -> OutputStatistics:
        reference = self.variable(name).value_reference
        kept = OutputStatistics(*(self.model.model_statistic(self._memory, reference, kind) for kind in range(4)))
        if isnan(kept.minimum):
            raise ValueError(f"{name} has no statistics. Call start_statistics first.")
        return kept

    def _child(self, name: str) -> Any:
        is_branch = name not in self._by_name and any(other.startswith(f"{name}.") for other in self._by_name)
        return _Branch(self, name) if is_branch else self[name]

    # Variables by reference. These are called at every step, so they go to the model directly.

    def _wrong_reference(self, reference: int) -> Exception:
        if reference not in self.vars:
            return KeyError(f"No variable of {self.model_name} has the value reference {reference}.")
        return TypeError(f"{self.vars[reference].name}, value reference {reference}, is of another type.")

    def _read(self, known: set[int], references: Sequence[int]) -> list[float]:
        memory, model_read = self._memory, self.model.model_read
        values = []
        for reference in references:
            if reference not in known:
                raise self._wrong_reference(reference)
            # What the user has set can be read back even while the parameters contradict each other.
            if reference not in self._settable and model_read(memory, reference) == _ERROR:
                raise RuntimeError(memory.message)
            values.append(memory.values[reference])
        return values

    def _write(self, known: set[int], references: Sequence[int], values: Sequence[float]) -> None:
        if len(references) != len(values):
            raise ValueError(f"{len(values)} values were given for {len(references)} references.")
        memory, model_set = self._memory, self.model.model_set
        for reference, value in zip(references, values):  # noqa: B905 (strict costs more than the check above)
            if reference not in known:
                raise self._wrong_reference(reference)
            if model_set(memory, reference, float(value)):
                raise ValueError(memory.message)

    def get_real(self, vrs: Sequence[int]) -> list[float]:
        return self._read(self._reals, vrs)

    def get_boolean(self, vrs: Sequence[int]) -> list[bool]:
        return [bool(value) for value in self._read(self._booleans, vrs)]

    def get_integer(self, vrs: Sequence[int]) -> list[int]:
        return [int(value) for value in self._read(self._choices, vrs)]

    def set_real(self, vrs: Sequence[int], values: Sequence[float]) -> None:
        self._write(self._reals, vrs, values)

    def set_boolean(self, vrs: Sequence[int], values: Sequence[bool]) -> None:
        self._write(self._booleans, vrs, values)

    def set_integer(self, vrs: Sequence[int], values: Sequence[int]) -> None:
        self._write(self._choices, vrs, values)

    # The run

    def _settle(self, status: int) -> None:
        if status == _ERROR:
            raise RuntimeError(self._memory.message)
        if status == _WARNING:
            self.log(self._memory.message, Fmi2Status.warning)

    def setup_experiment(
        self, start_time: float, stop_time: float | None = None, tolerance: float | None = None
    ) -> None:
        self._start_time = float(start_time)
        self._memory.importer_tolerance = float(tolerance or 0)

    def enter_initialization_mode(self) -> None:
        if self._stage != _NEW:
            cause = "has failed" if self._stage == _FAILED else "has already started"
            raise RuntimeError(f"{self.instance_name} {cause}. Make a new slave, or restore a saved state.")
        self.model.model_begin(self._memory, self._start_time, False)

    def exit_initialization_mode(self) -> None:
        self.enter_initialization_mode()
        self._settle(self.model.model_start(self._memory))
        self._stage = _RUNNING

    def do_step(self, current_time: float, step_size: float) -> bool:
        """Advance the model. In plain Python the first step also initialises it, if nothing has."""
        if self._stage != _RUNNING:
            self._start_time = float(current_time)
            self.exit_initialization_mode()
        if status := self.model.model_step(self._memory, float(current_time), float(step_size)):
            self._stage = _FAILED if status == _ERROR else _RUNNING
            self._settle(status)
        return True

    # Saved states hold the model's memory, where pythonfmu's would hold only the variables.

    def _get_fmu_state(self) -> dict[str, Any]:
        return {
            "fingerprint": self.fingerprint,
            "start_time": self._start_time,
            "stage": self._stage,
            "memory": _saved(self._memory),
        }

    def _set_fmu_state(self, state: dict[str, Any]) -> None:
        if state.get("fingerprint") != self.fingerprint:
            raise ValueError(f"This is not a state of {self.model_name}. It must come from the same model.")
        self._start_time, self._stage = state["start_time"], state["stage"]
        _restore(self._memory, state["memory"])
        self.model.model_resume(self._memory)

    save_state = _get_fmu_state
    restore_state = _set_fmu_state
