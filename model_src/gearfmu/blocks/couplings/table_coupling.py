from gearfmu.blocks.laws.tabled import TabledOnShafts
from gearfmu.language import Parameter, Table


class TableCoupling(TabledOnShafts):
    """A spring, friction and drag from tables: a non-linear coupling, or with one end on `ground` a load."""

    spring_table = Table((0,), "N.m", "Torque against the twist at each point", over="position_table")
    period = Parameter(0, "rad", "Twist after which the tables over position repeat; 0 is never", at_least=0)

    def equations(self) -> None:
        speed = self.follower.speed - self.base.speed
        self.twist = self.tabled(speed, "rad", self.initial_twist, self.period, self.hysteresis_torque)
