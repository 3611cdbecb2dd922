from gearfmu.language import Block, Parameter, Slide


class Mass(Block):
    """A rigid body that moves with a slide."""

    slide = Slide("The slide that carries it", given="force")

    mass = Parameter(1, "kg", "Mass", above=0)
    initial_velocity = Parameter(0, "m/s", "Velocity at the start; binding if the file gives it, or if it is not 0")

    def equations(self) -> None:
        self.accelerate(self.slide.velocity, self.mass, self.initial_velocity)
