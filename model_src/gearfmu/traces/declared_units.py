"""Units as an FMU defines them for itself, which come before what their names usually mean."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from gearfmu.errors import InputError
from gearfmu.traces.units import conversion, is_unit, si_unit

_BASE_UNITS = ("kg", "m", "s", "A", "K", "mol", "cd", "rad")
Conversion = tuple[float, float]  # a factor, and then an offset


@dataclass(frozen=True)
class DeclaredUnits:
    bases: dict[str, tuple[str, Conversion]] = field(default_factory=dict)  # a unit's SI unit, and the way there
    displayed: dict[tuple[str, str], Conversion] = field(default_factory=dict)  # from a display unit to its unit

    @classmethod
    def of(cls, units: Iterable[Element]) -> "DeclaredUnits":
        declared = cls()
        for unit in units:
            name = unit.get("name", "")
            for base in unit.iterfind("BaseUnit"):
                powers = {symbol: int(base.get(symbol, 0)) for symbol in _BASE_UNITS}
                si = ".".join(symbol + f"{power}" * (power != 1) for symbol, power in powers.items() if power)
                if (way := _conversion(base))[0]:
                    declared.bases[name] = si or "1", way
            for display in unit.iterfind("DisplayUnit"):
                if (way := _conversion(display))[0] and display.get("inverse") not in ("true", "1"):
                    declared.displayed[display.get("name", ""), name] = _undone((1.0, 0.0), way)
        return declared

    def conversion(self, written: str, wanted: str) -> Conversion:
        if (written, wanted) in self.displayed:
            return self.displayed[written, wanted]
        return (1.0, 0.0) if written in ("", wanted) else self.conversion_to(self, written, wanted)

    def conversion_to(self, other: "DeclaredUnits", written: str, wanted: str) -> Conversion:
        """To a unit of another FMU, which may mean something else by the same name."""
        source, target = self._base(written) or other._base(written), other._base(wanted) or self._base(wanted)
        if written and (source or target) and not (source and target and _are_alike(source, target)):
            (source_si, there), (target_si, back) = source or (written, (1, 0)), target or (wanted, (1, 0))
            try:
                factor, offset = conversion(source_si, target_si)
                return _undone((there[0] * factor, there[1] * factor + offset), back)
            except InputError:  # What the names usually mean gives the clearer refusal, if they have a meaning
                if written == wanted and not is_unit(written) and "1" not in (source_si, target_si):
                    raise
        elif source and target:
            return 1.0, 0.0
        return conversion(written, wanted)

    def _base(self, name: str) -> tuple[str, Conversion] | None:
        """Some exporters leave the radian out. By their definition Hz would pass for rad/s."""
        base = self.bases.get(name)
        return None if base and "rad" not in base[0] and is_unit(name) and "rad" in si_unit(name) else base


def powers_of(si: str) -> dict[str, float]:
    """The exponents in one of the SI units of `DeclaredUnits.bases`."""
    return {symbol: int(power or 1) for symbol, power in re.findall(r"([A-Za-z]+)(-?\d*)", si)}


def _are_alike(first: tuple[str, Conversion], second: tuple[str, Conversion]) -> bool:
    """But for the digits that an exporter leaves off."""
    pairs = zip(first[1], second[1], strict=True)
    return first[0] == second[0] and all(math.isclose(a, b, rel_tol=1e-9) for a, b in pairs)


def _conversion(element: Element) -> Conversion:
    return float(element.get("factor", 1)), float(element.get("offset", 0))


def _undone(first: Conversion, second: Conversion) -> Conversion:
    """`first`, and then `second` backwards."""
    return first[0] / second[0], (first[1] - second[1]) / second[0]
