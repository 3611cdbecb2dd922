from gearfmu.blocks.laws import ElasticBlock
from gearfmu.blocks.laws.elastic import NEEDS_STIFFNESS
from gearfmu.language import Parameter, Shaft


class EndStop(ElasticBlock):
    """Two compliant stops on the housing that limit a shaft's angle."""

    shaft = Shaft("The shaft that is stopped")

    lower = Parameter(-1, "rad", "Angle at which the lower stop is touched")
    upper = Parameter(1, "rad", "Angle at which the upper stop is touched; at least lower")
    stiffness = Parameter(
        1e5, "N.m/rad", "Torque per angle beyond a stop", above=0, advice=f"{NEEDS_STIFFNESS} stiffness = 1e5"
    )
    damping = Parameter(0, "N.m.s/rad", "Torque per speed beyond a stop", at_least=0)

    def equations(self) -> None:
        self.stop(self.shaft.speed, "rad", self.stiffness, self.damping, self.lower, self.upper)
