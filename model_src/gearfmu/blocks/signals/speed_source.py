from gearfmu.blocks.laws.signals import MotionSource
from gearfmu.language import Input, Shaft


class SpeedSource(MotionSource):
    """Moves a shaft at the speed that a signal gives, whatever torque that takes."""

    shaft = Shaft("The shaft that is driven", given="torque")
    support = Shaft("Takes the reaction; the housing unless it is joined", given=None, optional=True)

    speed = Input("rad/s", "Speed of the shaft against its support")

    def equations(self) -> None:
        self.impose(self.shaft.speed - self.support.speed, self.speed)
