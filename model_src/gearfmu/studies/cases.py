"""Cases: a model, its inputs, and the reference that it must meet."""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

from gearfmu.drivetrain.toml_file import flattened, read_toml
from gearfmu.errors import InputError, suggestion
from gearfmu.running.archive import Fmu
from gearfmu.running.models import Model, read_settings
from gearfmu.running.runner import Experiment, plan
from gearfmu.traces.tolerances import Tolerance
from gearfmu.traces.trace import Columns, Trace, read_trace
from gearfmu.traces.variables import matching

FILE_NAME = "case.toml"
_KINDS: dict[str, type] = {
    **dict.fromkeys(["model", "reference", "input", "source", "set_file", "encoding"], str),
    **dict.fromkeys(["step", "start_time"], float),
    **dict.fromkeys(["set", "signals", "ports", "columns"], dict),
    "ignore_other_columns": bool,
}
_IN_WORDS = {str: "text in quotes", float: "a number", dict: "a table", bool: "true or false"}


@dataclass(frozen=True)
class Case:
    path: Path
    model: str
    reference: Path
    input: Path | None
    step: float | None
    start_time: float | None
    source: str
    settings: Mapping[str, object]
    ports: Mapping[str, str]
    tolerances: Mapping[str, Tolerance]
    columns: Columns

    def load_model(self, more_settings: Mapping[str, object] | None = None) -> Model:
        return Model(self.model, {**self.settings, **(more_settings or {})}, self.ports, self.path.parent)

    def bind(self, fmu: Fmu, settings: Mapping[str, object]) -> tuple[Experiment, Trace, dict[str, Tolerance]]:
        """Read the traces for this FMU: the run to make, the reference, and the tolerances by its column names."""
        # A rig's log holds inputs and measurements side by side. Its inputs drive, and the rest is compared.
        one_log = self.input is not None and self.input.resolve() == self.reference.resolve()
        reference = read_trace(self.reference, fmu.variables, self.columns)
        if one_log or self.columns.ignore_others:
            reference = reference.only(name for name in reference.signals if not fmu.variables[name].is_drivable)
        if not reference.signals:
            raise InputError(f"{self.reference} has no column to compare. Add one for an output of {fmu.name}.")
        columns = dataclasses.replace(self.columns, ignore_others=True) if one_log else self.columns
        experiment = plan(
            fmu, settings, self.input, columns, self.start_time, reference.time[-1], self.step, reference.time
        )
        if reference.time[0] < experiment.start:
            raise InputError(
                f"{self.reference} begins at {reference.time[0]:g} s, before the run starts at "
                f"{experiment.start:g} s. Leave start_time out of {self.path}."
            )
        for name in self.columns.targets:
            if name.casefold() != "time" and matching(name, [*reference, *experiment.inputs]) is None:
                raise InputError(f"{self.path}: [columns] maps a heading to '{name}', but no trace has that heading.")
        tolerances = {}
        for name, tolerance in self.tolerances.items():
            found = matching(name, reference.signals)
            if found is None:
                raise InputError(
                    f"{self.path}: [signals] names '{name}', which is no column of {self.reference.name}. "
                    f"{suggestion(name, reference.signals)}"
                )
            tolerances[found] = tolerance
        return experiment, reference, tolerances


def find_cases(paths: Iterable[str | Path]) -> list[Path]:
    """The case files below each path, in order. A path may also be a case file."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(
                f"There is no folder or file '{path}'. Give a folder that has a {FILE_NAME} in or below it."
            )
        below = [path] if path.is_file() else []
        for folder, folders, names in os.walk(path):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            below += [Path(folder, name) for name in sorted(names) if name.casefold() == FILE_NAME]
        if not below:
            raise InputError(f"No case was found: there is no {FILE_NAME} in or below '{path}'.")
        for case in below:
            found.setdefault(case.resolve(), case)
    return list(found.values())


def read_case(path: Path) -> Case:
    """Read a case file. Raises all its faults at once."""
    faults: list[str] = []
    table = _checked(read_toml(path), _KINDS, "", faults)
    faults += [f"the key '{key}' is missing." for key in ("model", "reference") if key not in table]
    if table.get("step") is not None and not 0 < table["step"] < float("inf"):
        faults.append(f"'step' is {table['step']:g}, but must be finite and above 0.")
    tolerances = _tolerances(table.get("signals") or {}, faults)
    texts = {key: flattened(table.get(key) or {}) for key in ("ports", "columns")}
    for key, entries in texts.items():
        faults += [f"[{key}] '{name}' must be text in quotes." for name, v in entries.items() if not isinstance(v, str)]
    if faults:
        raise InputError(*(f"{path}: {fault}" for fault in faults))

    def beside(key: str) -> Path:
        return path.parent / PureWindowsPath(table[key].strip()).as_posix()  # either kind of slash

    return Case(
        path=path,
        model=table["model"].strip().replace("\\", "/"),
        reference=beside("reference"),
        input=beside("input") if "input" in table else None,
        step=table.get("step"),
        start_time=table.get("start_time"),
        source=table.get("source", ""),
        settings=(read_settings(beside("set_file")) if "set_file" in table else {}) | flattened(table.get("set", {})),
        ports={name: str(kind) for name, kind in texts["ports"].items()},
        tolerances=tolerances,
        columns=Columns(
            {key: str(name) for key, name in texts["columns"].items()},
            table.get("ignore_other_columns", False),
            table.get("encoding"),
            shared="input" in table and beside("input").resolve() != beside("reference").resolve(),
        ),
    )


def _checked(table: Mapping[str, Any], kinds: Mapping[str, type], place: str, faults: list[str]) -> dict[str, Any]:
    """The table under its keys' proper spelling, with None for a value of the wrong kind."""
    checked: dict[str, Any] = {}
    for written, value in table.items():
        key = matching(written, kinds)
        if key is None:
            faults.append(f"{place}unknown key '{written}'. {suggestion(written, kinds)}")
            continue
        if key in checked:
            faults.append(f"{place}'{key}' is given twice.")
        if kinds[key] is float and type(value) is int:
            value = float(value) if abs(value) < 1e308 else float("inf")
        checked[key] = value if isinstance(value, kinds[key]) else None
        if checked[key] is None:
            unquote = " without quotes" if isinstance(value, str) else ""
            faults.append(f"{place}'{written}' is {value!r:.60}, but must be {_IN_WORDS[kinds[key]]}{unquote}.")
    return checked


def _tolerances(table: Mapping[str, Any], faults: list[str], prefix: str = "") -> dict[str, Tolerance]:
    tolerances: dict[str, Tolerance] = {}
    for key, entry in table.items():
        name = prefix + key
        if not isinstance(entry, dict):
            faults.append(
                f"'{name}' under [signals] must be a table, such as [signals.\"motor.speed\"] with abs = 0.1."
            )
        elif entry and all(isinstance(value, dict) for value in entry.values()):  # a dotted name without quotes
            tolerances |= _tolerances(entry, faults, f"{name}.")
        else:
            place = f'[signals."{name}"]: '
            limits = _checked(entry, dict.fromkeys(["abs", "rel", "time"], float), place, faults)
            try:
                tolerances[name] = Tolerance(**{limit: value or 0.0 for limit, value in limits.items()})
            except InputError as fault:
                faults.append(f"{place}{fault}")
    return tolerances
