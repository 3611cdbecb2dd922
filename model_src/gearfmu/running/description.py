"""From modelDescription.xml to the variables as the workbench needs them."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from gearfmu.traces.declared_units import DeclaredUnits
from gearfmu.traces.variables import Variable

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


def read_extras(folder: Path) -> Extras:
    root = ElementTree.parse(folder / "modelDescription.xml").getroot()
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
