from gearfmu.blocks.laws import FrictionBlock
from gearfmu.language import Input, Parameter, Shaft, clip


class Clutch(FrictionBlock):
    """A friction clutch that sticks exactly. With one side on `ground` it is a brake."""

    base = Shaft("One side")
    follower = Shaft("The other side")

    engagement = Input("1", "How far it is closed, clipped to 0..1")

    max_torque = Parameter(100, "N.m", "Slipping torque when fully closed", at_least=0)

    def equations(self) -> None:
        self.rub(self.follower.speed - self.base.speed, self.max_torque * clip(self.engagement, 0, 1), couples=True)
