"""Random values for a sweep: `normal(MEAN,SD)` and `uniform(LOW,HIGH)`."""

import math
import re
from dataclasses import dataclass

import numpy as np

from gearfmu.errors import InputError
from gearfmu.traces.units import conversion
from gearfmu.traces.values import number_and_unit

_CALL = re.compile(r"\s*([A-Za-z_]\w*)\s*\((.*?)(\)?)\s*")
_FORMS = {"normal": "normal(MEAN,SD)", "uniform": "uniform(LOW,HIGH)"}


@dataclass(frozen=True)
class Distribution:
    kind: str
    first: float
    second: float
    unit: str

    def drawn(self, name: str, count: int, seed: int) -> list[object]:
        """Each name has a stream of its own, so that neither more samples nor another name change those before."""
        generator = np.random.default_rng([seed, *name.casefold().encode()])
        numbers = getattr(generator, self.kind)(self.first, self.second, count).tolist()
        return [f"{number!r} {self.unit}" if self.unit else number for number in numbers]


def distribution(name: str, given: object) -> Distribution | None:
    """None if it is not written as one."""
    call = _CALL.fullmatch(given) if isinstance(given, str) else None
    if call is None:
        return None
    kind, arguments = call[1].casefold(), [number_and_unit(text.strip()) for text in call[2].split(",")]

    def refusal(text: str) -> InputError:
        return InputError(f"{name} = {given}: {text}")

    if kind not in _FORMS:
        raise refusal(f"'{call[1]}' is no known distribution. Write {' or '.join(_FORMS.values())}.")
    quantities = [argument for argument in arguments if argument and math.isfinite(argument[0])]
    if not call[3] or len(arguments) != 2 or len(quantities) != 2:
        raise refusal(f"write {_FORMS[kind]}, with two finite numbers, each of which may have a unit.")
    (first, unit), (second, other_unit) = quantities
    if kind == "normal" and other_unit == "%" != unit:
        second, other_unit = abs(first) * second / 100, unit
    if bool(unit) != bool(other_unit):
        raise refusal("give a unit to both numbers, or to neither.")
    try:
        factor, offset = conversion(other_unit, unit)
    except InputError as fault:
        raise refusal(str(fault)) from None
    second = second * factor + (offset if kind == "uniform" else 0)
    if kind == "normal" and second < 0:
        raise refusal("the standard deviation must be at least 0.")
    if kind == "uniform" and not 0 <= second - first < math.inf:
        raise refusal("the low end must come first, and the range be finite.")
    return Distribution(kind, first, second, unit)
