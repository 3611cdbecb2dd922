"""Units as engineers write them, and their conversion. Pint is loaded only once there is something to convert."""

import functools
import re
import unicodedata
from typing import TYPE_CHECKING, Any

from gearfmu.errors import InputError

if TYPE_CHECKING:
    import pint

# What Pint lacks, or would misread: to it Nm is the textile trade's "number metric", and kmph a thousand miles an hour.
_DEFINITIONS = """
newton_meter = newton * meter = Nm
newton_centimeter = newton * centimeter = Ncm
newton_millimeter = newton * millimeter = Nmm
newton_second = newton * second = Ns
newton_meter_second = newton * meter * second = Nms
volt_second = volt * second = Vs
pound_force_foot = force_pound * foot = lbft = ftlb = ftlbs = lbfft = ftlbf
pound_force_inch = force_pound * inch = lbin = inlb = inlbs = lbfin = inlbf
ounce_force_inch = force_ounce * inch = ozin = inoz = ozfin
kilogram_force_meter = force_kilogram * meter = kgfm
kilogram_force_centimeter = force_kilogram * centimeter = kgfcm
kilometers_an_hour = kilometer / hour = kmph = kmh
feet_a_minute = foot / minute = fpm
degrees_a_second = degree / second = dps
pferdestaerke = metric_horsepower = PS
@alias turn = rev = revs
@alias degree = Grad
"""
# The units of a rig, which are known in any letter case. None has a twin as likely as mW has in MW.
_USUAL = """
s ms us μs ns sec secs msec usec second seconds millisecond milliseconds min mins minute minutes h hr hrs hour hours
rad radian radians deg degree degrees rev revs arcmin arcsec rpm krpm rps Hz kHz
m mm cm km meter meters metre metres ft feet in inch mph kph kmph kmh
N kN newton newtons kg kgf lb lbs lbf oz ozf Nm kNm Ncm Nmm lbft ftlb ftlbs lbin inlb inlbs ozin
K kelvin degC degF °C °F celsius fahrenheit V kV volt volts A amp amps ampere amperes ohm ohms
W kW watt watts J kJ Wh kWh hp kPa bar psi percent
"""
_BY_FOLDED = {unit.casefold(): unit for unit in _USUAL.split()} | {"c": "degC", "H": "H", "Ns": "Ns"}
# What a word means where its first meaning is of the wrong kind. Data sheets write a mass for its weight.
_OTHERWISE = {"H": "h", "F": "degF", "g": "standard_gravity", "kg": "kgf", "lb": "lbf", "lbs": "lbf", "oz": "ozf"}
_IDIOMS = [
    (r"(?i)^(?:[1ur]? ?/ ?min|min\^?-1|tr/min)$", "rpm"),
    (r"(?i)^(?:deg(?:rees?)?|grad|°)[ ._]*([CF])(?:elsius|ahrenheit)?$", r"deg\1"),
    (r"°(?![A-Za-z])", "deg"),
    (r"^-$", "1"),
    (r"(?<=[^\W_])-(?=[^\W\d])", "."),  # kN-m
    (r"(?<=/)H$", "h"),  # KM/H
    (r"\b(k?g)([cm]?m)(?=\^?2)", r"\1.\2"),  # kgcm2
    (r"(?i)^(lb|oz)s?[.*· ](ft|in)$", r"\1f.\2"),
    (r"(?i)^(ft|in)[.*· ](lb|oz)s?$", r"\2f.\1"),
]
# Names joined by . * / or spaces, each with a one-digit power: enough for any unit, and no arithmetic for Pint to run.
_WORD = re.compile(r"(?:[^\W\d]|°)+")
_FACTOR = rf"(?:1|%|{_WORD.pattern}(?:(?:\^|\*\*)?-?\d)?)"
_UNIT = re.compile(rf"{_FACTOR}(?:(?:\s*[.*·/]\s*|\s+)\(?{_FACTOR}\)?){{0,7}}")
# Pint would take a prefix on miles an hour, the grad of surveyors for the German degree, and a level for a factor.
_MISREAD = re.compile(r"\b(?:(?!kmph)\w+mph|grad|dB\w*|Np)\b")
_SI_FACTOR = r"(?:1|(?:kg|m|s|A|K|rad|N|Pa|J|W|V|Ohm|H|Hz)\d?)"
_SI = re.compile(rf"(?:{_SI_FACTOR}(?:[./]\(?{_SI_FACTOR}\)?){{0,7}})?")
_NAMED_SI = ("1", "s", "rad", "rad/s", "m", "m/s", "kg", "N", "N.m", "W", "K", "V", "A", "Pa", "Ohm", "H")


@functools.lru_cache(maxsize=1000)
def conversion(written: str, wanted: str) -> tuple[float, float]:
    """The factor and offset that take a value in `written` to `wanted`. With nothing written it is in `wanted`."""
    if not written or written == wanted:
        return 1.0, 0.0
    if wanted == "":
        if written in ("-", "1"):
            return 1.0, 0.0
        raise InputError(f"the FMU gives this variable no unit, so '{written}' cannot be converted. Leave it out.")
    _check_known(written)
    if (pair := _of_one_kind(written, wanted)) is None:
        example = ", such as rad/s, rpm or rev/s" if wanted == "rad/s" else ""
        raise InputError(f"'{written}' is the wrong kind of unit: it must convert to {wanted}{example}.")
    quantity = _registry().Quantity
    size, wanted_size = ((quantity(1.0, unit) - quantity(0.0, unit)).to_root_units().magnitude for unit in pair)
    return float(size / wanted_size), float(quantity(0.0, pair[0]).to(pair[1]).magnitude)


def is_unit(written: str, like: str | None = None) -> bool:
    """Whether it is a unit at all, or one that converts to the unit `like`."""
    return written == like or bool(_readings(written) if like is None else _of_one_kind(written, like))


@functools.lru_cache(maxsize=1000)
def si_unit(written: str, like: str = "") -> str:
    """The SI unit of that kind, in FMI's spelling. Of two meanings, such as C has, it takes one that fits `like`."""
    _check_known(written)
    root = _root((_of_one_kind(written, like) or _readings(written))[0])
    for name in _NAMED_SI:
        if _root(_parsed(name)) == root:
            return name
    powers = _registry().Quantity(1.0, root).to_base_units().unit_items()  # in kg, where Pint's root is the gram
    return ".".join(_registry().get_symbol(name) + ("" if power == 1 else f"{power:g}") for name, power in powers)


def is_si(unit: str) -> bool:
    """Whether it is plainly made of SI units with no prefix, which takes no Pint to tell."""
    return _SI.fullmatch(unit) is not None


def to_si(unit: str) -> tuple[float, float]:
    """The factor and offset that take a model's value to SI. A unit that a user's block made up counts as SI."""
    return (1.0, 0.0) if is_si(unit) or not is_unit(unit) else conversion(unit, si_unit(unit))


def are_of_one_kind(first: str, second: str) -> bool:
    """Of two variables' units. Unlike a value on a data sheet, a mass is then no force."""
    if first == second or not (_readings(first) and _readings(second)):
        return True
    return bool(_root(_readings(first)[0]) == _root(_readings(second)[0]))


def _check_known(written: str) -> None:
    if not _readings(written):
        raise InputError(f"'{written}' is not a known unit. Write it like rpm, rad/s, N.m, deg, degC or ms.")


def _of_one_kind(written: str, wanted: str) -> "tuple[pint.Unit, pint.Unit] | None":
    # A model spells its units properly. Root units keep the radian, so that Hz is not rad/s, nor % an angle.
    targets = [unit for unit in (_parsed(wanted), *_readings(wanted)[:1]) if unit is not None]
    pairs = ((unit, target) for target in targets for unit in _readings(written))
    return next((pair for pair in pairs if _root(pair[0]) == _root(pair[1])), None)


@functools.lru_cache(maxsize=1000)
def _readings(written: str) -> tuple["pint.Unit", ...]:
    """What it may mean, the likeliest first."""
    if len(written) > 40:
        return ()
    literal = unicodedata.normalize("NFKC", re.sub("[º˚]", "°", written))  # ℃, ² and µ have plain twins
    usual = literal = re.sub("[⋅∙•×]", "·", literal).replace("\N{MINUS SIGN}", "-")
    for pattern, meaning in _IDIOMS:
        usual = re.sub(pattern, meaning, usual)
    usual = _WORD.sub(lambda word: _BY_FOLDED.get(word[0]) or _BY_FOLDED.get(word[0].casefold(), word[0]), usual)
    otherwise = _WORD.sub(lambda word: _OTHERWISE.get(word[0], word[0]), usual)
    return tuple(unit for text in (usual, literal, otherwise) if (unit := _parsed(text)) is not None)


@functools.lru_cache(maxsize=1000)
def _parsed(text: str) -> "pint.Unit | None":
    if len(text) > 60 or not _UNIT.fullmatch(text) or _MISREAD.search(text):
        return None
    expression = re.sub(r"(?<=[A-Za-z])(-?\d)", r"**\1", text).replace(".", "*")  # FMI writes kg.m2
    try:
        unit = _registry().parse_units("dimensionless" if text == "1" else expression)
        _root(unit)
    except Exception:  # Pint has no one exception for text that it cannot read
        return None
    return unit


def _root(unit: "pint.Unit | None") -> Any:
    return _registry().Quantity(1.0, unit).to_root_units().units


@functools.cache
def _registry() -> "pint.UnitRegistry[Any]":
    import pint  # half a second, which a trace in SI need not pay

    registry: pint.UnitRegistry[Any] = pint.UnitRegistry(on_redefinition="ignore", system="mks")
    registry.load_definitions(_DEFINITIONS.splitlines())
    return registry
