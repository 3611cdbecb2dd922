"""From modelDescription.xml to the variables as the workbench needs them."""

import contextlib
import io
import itertools
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, Self
from xml.etree import ElementTree

from gearfmu.errors import InputError
from gearfmu.traces.declared_units import DeclaredUnits
from gearfmu.traces.variables import Variable, resolved

with contextlib.redirect_stdout(io.StringIO()):  # on ARM, importing FMPy prints a notice
    import fmpy as fmpy
    import fmpy.simulation

MAX_DESCRIPTION_BYTES = 256 * 2**20
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
MOST_ENTRIES = 10_000  # a larger array can be set whole, but not recorded or driven
_STATISTICS = "gearfmu statistics"
_TRUE = ("true", "1")


@dataclass(frozen=True)
class Extras:
    """What FMPy does not read."""

    relative: dict[str, bool]  # by variable, where it says so itself
    updated: set[str]  # the variables that may be set within a step
    units: DeclaredUnits
    keeps_statistics: bool


@dataclass(frozen=True)
class Described:
    """What an FMU says of itself."""

    description: Any  # FMPy's ModelDescription
    extras: Extras
    variables: dict[str, Variable]

    @property
    def version(self) -> int:
        return int(self.description.fmiVersion[0])

    @property
    def is_ours(self) -> bool:
        return str(self.description.generationTool).startswith("gearfmu ")

    @property
    def constant_step(self) -> bool:
        return not self.description.coSimulation.canHandleVariableCommunicationStepSize

    @property
    def wave_ports(self) -> list[str]:
        """What comes before `incoming`, `outgoing` and `impedance` in the names of each."""
        ports = [name.removesuffix("incoming") for name in self.variables if name.endswith("incoming")]
        return [port for port in ports if {f"{port}outgoing", f"{port}impedance"} <= self.variables.keys()]

    def needs_source(self, name: str) -> bool:
        """Whether it is an input that a system must give. One of our FMUs may have been built with its value."""
        variable = self.variables[name]
        is_given = self.is_ours and variable.start not in ("0", "false")
        return variable.causality == "input" and variable.is_signal and not is_given

    def default(self, name: str) -> float | None:
        """Of the default experiment."""
        value = getattr(self.description.defaultExperiment, name, None)
        return None if value is None else float(value)

    def shaped(self, settings: Mapping[str, object]) -> Self:
        """With its arrays of the sizes that the structural parameters among `settings` give them."""
        if self.version == 2 or not settings:
            return self
        structural = {name.casefold() for name, variable in self.variables.items() if variable.is_structural}
        values = resolved({name: settings[name] for name in settings if name.casefold() in structural}, self.variables)
        sizes = {self.variables[name].reference: value for name, value in values.items() if isinstance(value, int)}
        return replace(self, variables=variables_of(self.description, self.extras, sizes)) if sizes else self

    def check_runnable(self, label: str) -> None:
        if self.description.fmiVersion == "1.0":
            raise InputError(f"{label} is an FMI 1.0 FMU. Export it for FMI 2 or 3.")
        if self.description.coSimulation is None:
            raise InputError(f"{label} is not for co-simulation. Export it with a solver, as a co-simulation FMU.")


def read_described(fmu: Path | IO[bytes], xml: Path | IO[bytes], label: str) -> Described:
    """`fmu` is its folder or its archive, and `xml` the description in that."""
    try:
        extras = _read_extras(ElementTree.parse(xml).getroot())
        description = fmpy.read_model_description(fmu, validate=False)
        return Described(description, extras, variables_of(description, extras, {}))
    except Exception as error:  # FMPy raises whatever its parser runs into
        raise InputError(f"{label} is not an FMU: its modelDescription.xml cannot be read ({error}).") from None


def read_archived(archive: Path | IO[bytes]) -> Described:
    """Of a co-simulation FMU, which stays packed."""
    label = str(archive)
    try:
        with zipfile.ZipFile(archive) as zipped:
            check_description(zipped.infolist(), label)
            xml = io.BytesIO(zipped.read("modelDescription.xml"))
    except OSError as error:
        raise InputError(f"Cannot read {label}: {error.strerror or error}.") from None
    except ZIP_FAULTS as error:
        raise InputError(f"{label} is not an FMU: it is not a whole, readable ZIP archive ({error}).") from None
    described = read_described(archive, xml, label)
    described.check_runnable(label)
    return described


def check_description(entries: list[zipfile.ZipInfo], label: str) -> None:
    sizes = [entry.file_size for entry in entries if entry.filename == "modelDescription.xml"]
    if not sizes:
        raise InputError(f"{label} is not an FMU: it has no modelDescription.xml at its top level.")
    if max(sizes) > MAX_DESCRIPTION_BYTES:
        raise InputError(f"{label} has a modelDescription.xml beyond the limit of {MAX_DESCRIPTION_BYTES >> 20} MiB.")


def _read_extras(root: ElementTree.Element) -> Extras:
    relative, updated = {}, set()
    for element in root.iterfind("ModelVariables/*"):
        typed = element.find("Real")
        said = (element if typed is None else typed).get("relativeQuantity")
        for name in (each.get("name", "") for each in (element, *element.iterfind("Alias"))):
            if said is not None:
                relative[name] = said in _TRUE
            if element.get("intermediateUpdate") in _TRUE:
                updated.add(name)
    marks = [tool.get("name") for tool in root.iterfind("VendorAnnotations/Tool")]
    marks += [annotation.get("type") for annotation in root.iterfind("Annotations/Annotation")]
    return Extras(relative, updated, DeclaredUnits.of(root.iterfind("UnitDefinitions/Unit")), _STATISTICS in marks)


def variables_of(description: Any, extras: Extras, sizes: Mapping[int, int]) -> dict[str, Variable]:
    """By name; an array is followed by its entries. `sizes` are values of structural parameters, by reference."""
    variables = {}
    for declared in description.modelVariables:
        variable = variables[declared.name] = _variable(declared, description, extras)
        shape = [
            sizes.get(of.valueReference, size) for of, size in zip(declared.dimensions, declared.shape, strict=True)
        ]
        if shape and replace(variable, scalar=True).is_signal and math.prod(shape) <= MOST_ENTRIES:
            entries = {entry.name: entry for entry in _entries(variable, shape)}
            variables |= {variable.name: replace(variable, entries=tuple(entries))} | entries
    return variables


def _variable(variable: Any, description: Any, extras: Extras) -> Variable:
    declared, is_fmi2, abilities = variable.declaredType, description.fmiVersion == "2.0", description.coSimulation
    moves = abilities is not None and variable.causality == "input" and variable.variability == "continuous"
    if is_fmi2:
        moves = moves and abilities.canInterpolateInputs and variable.type == "Real"
    else:
        moves = moves and abilities.providesIntermediateUpdate and variable.name in extras.updated
    exact = variable.variability != "constant" and variable.initial in ("approx", "exact")
    return Variable(
        name=variable.name,
        reference=variable.valueReference,
        type=("Integer" if is_fmi2 else "Int64") if variable.type == "Enumeration" else variable.type,
        causality=variable.causality,
        variability=variable.variability,
        unit=variable.unit or (declared and declared.unit) or "",
        description=variable.description or "",
        start=variable.start,
        scalar=not variable.dimensions,
        settable=variable.causality == "input" or exact,
        choices={item.name: int(item.value) for item in declared.items} if declared else {},
        relative=extras.relative.get(variable.name, bool(declared and declared.relativeQuantity)),
        units=extras.units,
        interpolated=bool(moves),
    )


def _entries(array: Variable, shape: list[int]) -> Iterator[Variable]:
    """Counted from 1, and in FMI's order: the last index changes fastest."""
    size, starts = math.prod(shape), (array.start or "").split()
    for place, indices in enumerate(itertools.product(*(range(1, length + 1) for length in shape))):
        start = starts[place % len(starts)] if len(starts) in (1, size) else None
        name = f"{array.name}[{','.join(map(str, indices))}]"
        yield replace(array, name=name, start=start, scalar=True, place=place, array_size=size)
