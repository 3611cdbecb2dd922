from gearfmu.blocks.laws.tabled import TabledOnSlides
from gearfmu.language import Parameter, Table


class SlideTableCoupling(TabledOnSlides):
    """A spring, friction and drag from tables between two slides, or with one end on `ground` a load."""

    spring_table = Table((0,), "N", "Force against the stretch at each point", over="position_table")
    period = Parameter(0, "m", "Stretch after which the tables over position repeat; 0 is never", at_least=0)

    def equations(self) -> None:
        velocity = self.follower.velocity - self.base.velocity
        self.stretch = self.tabled(velocity, "m", self.initial_stretch, self.period, self.hysteresis_force)
