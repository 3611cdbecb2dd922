from gearfmu.blocks.laws import FrictionBlock
from gearfmu.language import Parameter, Slide


class SlideFriction(FrictionBlock):
    """Dry and viscous friction between a slide and the housing."""

    slide = Slide("The slide in the guide")

    friction_force = Parameter(1, "N", "Dry friction while moving", at_least=0)
    viscous_friction = Parameter(0, "N.s/m", "Force per velocity", at_least=0)

    def equations(self) -> None:
        self.rub(self.slide.velocity, self.friction_force, self.viscous_friction)
