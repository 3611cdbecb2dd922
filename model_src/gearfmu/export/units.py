"""FMI's definitions of units, from their names in Modelica's notation (`N.m.s/rad`, `kg.m2`, `W/(m2.K)`)."""

import math
import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from gearfmu.export.markup import element
from gearfmu.traces.units import is_unit, si_unit, to_si

BASE_UNITS = ("kg", "m", "s", "A", "K", "mol", "cd", "rad")
_DERIVED = {
    "N": "kg.m/s2",
    "Pa": "N/m2",
    "J": "N.m",
    "W": "J/s",
    "Hz": "1/s",
    "C": "A.s",
    "V": "W/A",
    "Ohm": "V/A",
    "ohm": "Ohm",
    "F": "C/V",
    "Wb": "V.s",
    "T": "Wb/m2",
    "H": "Wb/A",
}
_SCALED = {
    "deg": (math.pi / 180, "rad"),
    "rpm": (math.pi / 30, "rad/s"),
    "mm": (1e-3, "m"),
    "min": (60.0, "s"),
    "bar": (1e5, "Pa"),
}
# What importers may offer instead: name, factor and offset
_DISPLAYED = {
    "rad": ("deg", 180 / math.pi, None),
    "rad/s": ("rpm", 30 / math.pi, None),
    "K": ("degC", None, -273.15),
}
_PIECE = re.compile(r"(^|[./])(?:\(([^()]+)\)|([A-Za-z]+)(-?\d+)?|1)")


def unit_definitions(parent: Element, names: Iterable[str]) -> None:
    """Define each unit. One that a user's block made up gets a name but no dimension, as FMI allows."""
    definitions = element(parent, "UnitDefinitions")
    for name in sorted(set(names)):
        unit = element(definitions, "Unit", name=name)
        if (base := base_unit(name)) is not None:
            element(unit, "BaseUnit", **base)
        if name in _DISPLAYED:
            shown, factor, offset = _DISPLAYED[name]
            element(unit, "DisplayUnit", name=shown, factor=factor, offset=offset)


def base_unit(name: str) -> dict[str, float] | None:
    """The attributes of a BaseUnit element: the exponents that are not 0, and a factor that is not 1."""
    try:
        factor, exponents = _parsed(name)
    except KeyError:
        return _by_way_of_si(name)
    attributes: dict[str, float] = {base: power for base, power in zip(BASE_UNITS, exponents, strict=True) if power}
    return attributes if factor == 1 else attributes | {"factor": factor}


def _by_way_of_si(name: str) -> dict[str, float] | None:
    """Of a unit that a drivetrain file declares, such as km/h or degC."""
    if not is_unit(name) or si_unit(name) == name or (base := base_unit(si_unit(name))) is None:
        return None
    factor, offset = to_si(name)
    return base | ({} if factor == 1 else {"factor": factor}) | ({"offset": offset} if offset else {})


def _parsed(name: str) -> tuple[float, list[int]]:
    if name in BASE_UNITS:
        return 1.0, [int(base == name) for base in BASE_UNITS]
    factor, exponents = 1.0, [0] * len(BASE_UNITS)
    pieces = list(_PIECE.finditer(name))
    if not name or "".join(piece[0] for piece in pieces) != name:
        raise KeyError(name)
    for operator, group, symbol, digits in (piece.groups() for piece in pieces):
        if group or symbol:
            scale, meaning = (1.0, group) if group else _meaning(symbol)
            inner_factor, inner = _parsed(meaning)
            power = int(digits or 1) * (-1 if operator == "/" else 1)
            factor *= (scale * inner_factor) ** power
            exponents = [mine + power * theirs for mine, theirs in zip(exponents, inner, strict=True)]
    return factor, exponents


def _meaning(symbol: str) -> tuple[float, str]:
    if symbol in BASE_UNITS:
        return 1.0, symbol
    return _SCALED[symbol] if symbol in _SCALED else (1.0, _DERIVED[symbol])
