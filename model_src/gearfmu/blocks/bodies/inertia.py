from gearfmu.language import Block, Parameter, Shaft


class Inertia(Block):
    """A rigid body that turns with a shaft."""

    shaft = Shaft("The shaft that carries it", given="torque")

    inertia = Parameter(1, "kg.m2", "Moment of inertia", above=0)
    initial_speed = Parameter(0, "rad/s", "Speed at the start; binding if the file gives it, or if it is not 0")

    def equations(self) -> None:
        self.accelerate(self.shaft.speed, self.inertia, self.initial_speed)
