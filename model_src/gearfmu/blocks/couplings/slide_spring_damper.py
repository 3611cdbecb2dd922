from gearfmu.blocks.laws import ElasticBlock
from gearfmu.language import Output, Parameter, Slide


class SlideSpringDamper(ElasticBlock):
    """A spring and damper between two slides, which may have backlash."""

    base = Slide("One end")
    follower = Slide("The other end")

    stiffness = Parameter(1e6, "N/m", "Force per stretch", at_least=0)
    damping = Parameter(0, "N.s/m", "Force per rate of stretch", at_least=0)
    backlash = Parameter(0, "m", "The whole gap, centred on zero stretch", at_least=0)
    initial_stretch = Parameter(0, "m", "Stretch at the start")

    stretch = Output("m", "Position of the follower less that of the base, with the initial stretch")

    def equations(self) -> None:
        velocity = self.follower.velocity - self.base.velocity
        self.stretch = self.spring(velocity, "m", self.stiffness, self.damping, self.backlash, self.initial_stretch)
