from gearfmu.blocks.laws.elastic import travel_of
from gearfmu.blocks.laws.tabled import TabledOnShafts
from gearfmu.language import Parameter, Table


class Detent(TabledOnShafts):
    """Notches that pull a shaft to their centres, as on a selector or in a ball torque limiter."""

    peak_torque = Parameter(2, "N.m", "Torque that it takes to leave a notch", at_least=0, required=True)
    width = Parameter(0.2, "rad", "The whole width of a notch", above=0, required=True)
    notch_positions = Table((0,), "rad", "Twist at the centre of each notch", rising=True)

    def equations(self) -> None:
        speed = self.follower.speed - self.base.speed
        self.twist = twist = travel_of(self, "travel", speed, "rad", self.peak_torque / self.width, self.initial_twist)
        spring = self.notched(twist, self.peak_torque, self.width, self.notch_positions)
        self.couple(speed, spring, self.friction_at(twist), self.hysteresis_torque)
