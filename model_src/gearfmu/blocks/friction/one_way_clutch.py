from gearfmu.language import Block, Output, Shaft


class OneWayClutch(Block):
    """A freewheel: the follower may overrun the base, but never lag it."""

    base = Shaft("The driving side")
    follower = Shaft("The side that may overrun", given="torque")

    stuck = Output("1", "Whether it is locked", boolean=True)

    def equations(self) -> None:
        self.stuck = self.friction("lock", self.follower.speed - self.base.speed, lower=None, upper=0).stuck
