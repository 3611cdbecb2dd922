"""A slave's variables. This text is packed with that of base.py, and under the same rule on imports."""

from typing import Any
from xml.etree.ElementTree import Element

from pythonfmu.enums import Fmi2Causality, Fmi2Variability
from pythonfmu.variables import Boolean, Integer, Real, ScalarVariable


class Described(ScalarVariable):  # type: ignore[misc]
    """Adds what pythonfmu's variables lack: a unit, bounds, and a start value with all its digits."""

    def __init__(self, declared: dict[str, Any], **accessors: Any) -> None:
        super().__init__(
            declared["name"],
            # pythonfmu has no member for "independent", but writes out whatever it is given.
            causality=Fmi2Causality.__members__.get(declared["causality"], declared["causality"]),
            variability=Fmi2Variability[declared["variability"]],
            description=declared["description"],
            **accessors,
        )
        self.unit = declared["unit"]
        self.minimum, self.maximum = declared["minimum"], declared["maximum"]
        self.choices = declared["choices"]


class DescribedReal(Described, Real):  # type: ignore[misc]
    def to_xml(self) -> Element:
        element: Element = super().to_xml()
        numbers = {"start": self.start, "min": self.minimum, "max": self.maximum}
        element[0].attrib = {key: repr(number) for key, number in numbers.items() if number is not None}
        element[0].attrib.update({"unit": self.unit} if self.unit else {})
        return element


class DescribedBoolean(Described, Boolean):  # type: ignore[misc]
    pass


class DescribedChoice(Described, Integer):  # type: ignore[misc]
    def to_xml(self) -> Element:
        element: Element = super().to_xml()
        element[0].attrib.update(min="1", max=str(len(self.choices)))
        return element


class DescribedInteger(Described, Integer):  # type: ignore[misc]
    def to_xml(self) -> Element:
        element: Element = super().to_xml()
        element[0].attrib.update(min=f"{self.minimum:.0f}", max=f"{self.maximum:.0f}")
        return element
