from collections.abc import Mapping

from gearfmu.blocks.laws import FrictionBlock
from gearfmu.language import (
    Choice,
    Flag,
    Input,
    Integer,
    Map,
    Parameter,
    Shaft,
    Table,
    exp,
    interpolate_map,
    maximum,
    radians,
    sin,
    where,
)

FACED = ("disc", "cone")


class FrictionClutch(FrictionBlock):
    """A disc, cone or band clutch from its size and pressure. With the follower on `ground` it is a brake."""

    base = Shaft("One side; of a band, the drum")
    follower = Shaft("The other side")

    pressure = Input("Pa", "Pressure on the piston")

    geometry = Choice(("disc", "cone", "band"), "The kind of clutch; a caliper is a disc")
    outer_radius = Parameter(0.1, "m", "Outer radius of the lining, or the drum's", above=0, required=True)
    inner_radius = Parameter(
        0.07, "m", "Inner radius of the lining", at_least=0, required=True, needs="geometry", serves=FACED
    )
    faces = Integer(2, "Number of faces that rub", at_least=1, needs="geometry", serves=FACED)
    worn = Flag(True, "Whether it has worn in; if not, the pressure is even", needs="geometry", serves=FACED)
    half_angle = Parameter(
        12, "deg", "Half the cone's angle", above=0, at_most=90, required=True, needs="geometry", serves=("cone",)
    )
    wrap_angle = Parameter(
        270, "deg", "Angle that the band wraps", above=0, required=True, needs="geometry", serves=("band",)
    )
    spring_force = Parameter(0, "N", "Clamping force with no pressure; negative for a return spring")
    piston_area = Parameter(0.01, "m2", "Force per pressure; negative if pressure releases it", required=True)
    slip_table = Table((0,), "rad/s", "The points of slip, either way", at_least=0, rising=True)
    temperature_table = Table((300,), "K", "The points of temperature", above=0, rising=True)
    friction_map = Map(
        ((0.3,),), "1", "Coefficient of friction", over="slip_table", across="temperature_table", at_least=0
    )
    initial_temperature = Parameter(300, "K", "Temperature of the lining, if thermal is not joined", above=0)

    @classmethod
    def left_out(cls, given: Mapping[str, object]) -> Mapping[str, str]:
        return {"initial_temperature": "the node at thermal has the temperature"} if "thermal" in given else {}

    def equations(self) -> None:
        is_band, outer, inner = self.geometry.is_("band"), self.outer_radius, self.inner_radius
        self.require(is_band | (inner <= outer), inner, "at most outer_radius")
        slip = self.follower.speed - self.base.speed
        force = maximum(self.spring_force + self.piston_area * self.pressure, 0)
        temperature = self.thermal.temperature if self.thermal.joined else self.initial_temperature
        mu = interpolate_map(abs(slip), temperature, self.slip_table, self.temperature_table, self.friction_map)

        radius = where(self.worn, (outer + inner) / 2, 2 / 3 * (outer**2 + outer * inner + inner**2) / (outer + inner))
        faced = mu * radius * self.faces / where(self.geometry.is_("cone"), sin(radians(self.half_angle)), 1)
        wrap = mu * radians(self.wrap_angle)
        leading = force * where(is_band, outer * (exp(wrap) - 1), faced)
        lagging = force * where(is_band, outer * (1 - exp(-wrap)), faced)
        self.rub(slip, lagging, backward=leading, couples=True)
