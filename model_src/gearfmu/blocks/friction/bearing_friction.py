from gearfmu.blocks.laws import FrictionBlock
from gearfmu.language import Parameter, Shaft


class BearingFriction(FrictionBlock):
    """Dry and viscous friction between a shaft and the housing."""

    shaft = Shaft("The shaft in the bearing")

    friction_torque = Parameter(0.1, "N.m", "Dry friction while turning", at_least=0)
    viscous_friction = Parameter(0, "N.m.s/rad", "Torque per speed", at_least=0)

    def equations(self) -> None:
        self.rub(self.shaft.speed, self.friction_torque, self.viscous_friction)
