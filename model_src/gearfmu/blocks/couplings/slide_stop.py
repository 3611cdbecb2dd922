from gearfmu.blocks.laws import ElasticBlock
from gearfmu.blocks.laws.elastic import NEEDS_STIFFNESS
from gearfmu.language import Parameter, Slide


class SlideStop(ElasticBlock):
    """Two compliant stops on the housing that limit a slide's position."""

    slide = Slide("The slide that is stopped")

    lower = Parameter(-0.1, "m", "Position at which the lower stop is touched")
    upper = Parameter(0.1, "m", "Position at which the upper stop is touched; at least lower")
    stiffness = Parameter(
        1e7, "N/m", "Force per travel beyond a stop", above=0, advice=f"{NEEDS_STIFFNESS} stiffness = 1e7"
    )
    damping = Parameter(0, "N.s/m", "Force per velocity beyond a stop", at_least=0)

    def equations(self) -> None:
        self.stop(self.slide.velocity, "m", self.stiffness, self.damping, self.lower, self.upper)
