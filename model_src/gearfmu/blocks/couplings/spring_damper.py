from gearfmu.blocks.laws import ElasticBlock
from gearfmu.language import Output, Parameter, Shaft


class SpringDamper(ElasticBlock):
    """A compliant shaft or coupling, which may have backlash."""

    base = Shaft("One end")
    follower = Shaft("The other end")

    stiffness = Parameter(1e4, "N.m/rad", "Torque per twist", at_least=0)
    damping = Parameter(0, "N.m.s/rad", "Torque per rate of twist", at_least=0)
    backlash = Parameter(0, "rad", "The whole gap, centred on zero twist", at_least=0)
    initial_twist = Parameter(0, "rad", "Twist at the start")

    twist = Output("rad", "Angle of the follower less that of the base, with the initial twist")

    def equations(self) -> None:
        speed = self.follower.speed - self.base.speed
        self.twist = self.spring(speed, "rad", self.stiffness, self.damping, self.backlash, self.initial_twist)
