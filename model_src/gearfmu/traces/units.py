"""Units as people write them in a header, and their conversion."""

import functools
import re
from typing import TYPE_CHECKING, Any

from gearfmu.errors import InputError

if TYPE_CHECKING:
    import pint

# Spellings that Pint lacks or misreads, and those whose letter case a spreadsheet may have changed.
_SPELLINGS = {
    **{unit: unit for unit in ["s", "ms", "us", "min", "h", "rad", "rad/s", "deg", "m", "mm", "m/s", "mm/s"]},
    **{unit.casefold(): unit for unit in ["N", "kN", "K", "degC", "degF", "V", "A", "W", "kW", "J"]},
    **dict.fromkeys(["rpm", "1/min", "/min", "min-1", "min^-1", "min⁻¹", "u/min", "r/min", "rev/min"], "rpm"),
    **dict.fromkeys(["nm", "n.m", "n*m", "n m", "n-m"], "N*m"),
    **dict.fromkeys(["c", "°c", "ºc", "deg c"], "degC"),
    **dict.fromkeys(["-", "1"], "dimensionless"),
    **dict.fromkeys(["ncm", "n-cm"], "N*cm"),
    **dict.fromkeys(["nmm", "n-mm"], "N*mm"),
    **{  # Data sheets write a pound or an ounce for its weight, in either order.
        joint.join(pair): f"{force}*{length}"
        for force, length in [("lbf", "ft"), ("lbf", "in"), ("ozf", "in")]
        for written in (force, force.removesuffix("f"))
        for pair in [(written, length), (length, written)]
        for joint in "-.·* "
    },
    "knm": "kN*m",
    "rev/s": "rps",
    "°": "deg",
    "°/s": "deg/s",
}
# Names joined by . * / or spaces, each with a one-digit power: enough for any unit, and no arithmetic for Pint to run.
_FACTOR = r"(?:1|%|(?:[^\W\d]|°)+(?:(?:\^|\*\*)?-?\d)?)"
_UNIT = re.compile(rf"{_FACTOR}(?:(?:\s*[.*·/]\s*|\s+)\(?{_FACTOR}\)?){{0,7}}")


def conversion(written: str, wanted: str | None) -> tuple[float, float]:
    """The factor and offset that take a value in `written` to `wanted`, or to SI if that is None."""
    if not written or written == wanted:
        return 1.0, 0.0
    if wanted == "":
        if written in ("-", "1"):
            return 1.0, 0.0
        raise InputError(f"the FMU gives this variable no unit, so '{written}' cannot be converted. Leave it out.")
    readings = _readings(written)
    if not readings:
        raise InputError(f"'{written}' is not a known unit. Write it like rpm, rad/s, N.m, deg, degC or ms.")
    target = _root(readings[0]) if wanted is None else _parsed(wanted)
    for unit in readings:
        # Root units keep the radian, so that Hz is not taken for rad/s, nor % for an angle.
        if target is not None and _root(unit) == _root(target):
            quantity = _registry().Quantity
            factor = (quantity(1.0, unit) - quantity(0.0, unit)).to_root_units() / (
                quantity(1.0, target) - quantity(0.0, target)
            ).to_root_units()
            return float(factor.magnitude), float(quantity(0.0, unit).to(target).magnitude)
    example = ", such as rad/s, rpm or rev/s" if wanted == "rad/s" else ""
    raise InputError(f"'{written}' is the wrong kind of unit: it must convert to {wanted}{example}.")


def si_unit(written: str) -> str:
    """The SI unit that `conversion(written, None)` leads to, in FMI's spelling."""
    root = _root(_readings(written)[0])
    usual = ("1", "s", "rad", "rad/s", "m", "m/s", "N", "N.m", "W", "K", "V", "A")
    return next((unit for unit in usual if _root(_readings(unit)[0]) == root), f"{root:~C}")


def _readings(written: str) -> list["pint.Unit"]:
    spellings = (_SPELLINGS.get(written.casefold()), written)
    return [unit for text in spellings if text and (unit := _parsed(text)) is not None]


def _parsed(text: str) -> "pint.Unit | None":
    if len(text) > 40 or not _UNIT.fullmatch(text):
        return None
    expression = re.sub(r"(?<=[A-Za-z])(-?\d)", r"**\1", text).replace(".", "*")  # FMI writes kg.m2
    try:
        return _registry().parse_units("dimensionless" if text == "1" else expression)
    except Exception:  # Pint's parser has no one exception for text that it cannot read
        return None


def _root(unit: "pint.Unit") -> Any:
    return _registry().Quantity(1.0, unit).to_root_units().units


@functools.cache
def _registry() -> "pint.UnitRegistry[Any]":
    import pint  # half a second, which a trace in SI need not pay

    registry: pint.UnitRegistry[Any] = pint.UnitRegistry(on_redefinition="ignore")
    registry.define("Nm = newton * meter")  # otherwise the textile trade's "number metric"
    return registry
