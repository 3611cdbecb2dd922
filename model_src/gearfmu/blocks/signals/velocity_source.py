from gearfmu.blocks.laws.signals import MotionSource
from gearfmu.language import Input, Slide


class VelocitySource(MotionSource):
    """Moves a slide at the velocity that a signal gives, whatever force that takes."""

    slide = Slide("The slide that is driven", given="force")
    support = Slide("Takes the reaction; the housing unless it is joined", given=None, optional=True)

    velocity = Input("m/s", "Velocity of the slide against its support")

    def equations(self) -> None:
        self.impose(self.slide.velocity - self.support.velocity, self.velocity)
