from gearfmu.blocks.laws.signals import EffortSource
from gearfmu.language import Input, Slide


class ForceSource(EffortSource):
    """A force that a signal gives. It acts on a slide, and back on its support."""

    slide = Slide("The slide that is driven")
    support = Slide("Takes the reaction; the housing unless it is joined", given=None, optional=True)

    force = Input("N", "Force on the slide")

    def equations(self) -> None:
        self.push(self.slide.velocity - self.support.velocity, self.force)
