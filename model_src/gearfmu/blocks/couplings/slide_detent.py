from gearfmu.blocks.laws.elastic import travel_of
from gearfmu.blocks.laws.tabled import TabledOnSlides
from gearfmu.language import Parameter, Table


class SlideDetent(TabledOnSlides):
    """Notches that pull a slide to their centres, as on a shift rail."""

    peak_force = Parameter(2, "N", "Force that it takes to leave a notch", at_least=0, required=True)
    width = Parameter(0.2, "m", "The whole width of a notch", above=0, required=True)
    notch_positions = Table((0,), "m", "Stretch at the centre of each notch", rising=True)

    def equations(self) -> None:
        velocity = self.follower.velocity - self.base.velocity
        stretch = travel_of(self, "travel", velocity, "m", self.peak_force / self.width, self.initial_stretch)
        spring = self.notched(stretch, self.peak_force, self.width, self.notch_positions)
        self.couple(velocity, spring, self.friction_at(stretch), self.hysteresis_force)
        self.stretch = stretch
