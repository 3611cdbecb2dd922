from gearfmu.blocks.laws.constants import GRAVITY
from gearfmu.language import Block, Parameter, Shaft, sin


class Pendulum(Block):
    """A mass on an arm about a level shaft, under gravity: a robot's link, a flap or an unbalance."""

    shaft = Shaft("The shaft that carries it", given="torque")

    mass = Parameter(10, "kg", "Mass", above=0, required=True)
    arm = Parameter(0.5, "m", "Distance from the axis to the mass", above=0, required=True)
    initial_angle = Parameter(0, "rad", "Angle at the start, from hanging straight down")
    initial_speed = Parameter(0, "rad/s", "Speed at the start; binding if the file gives it, or if it is not 0")

    def equations(self) -> None:
        angle, moment = self.initial_angle + self.shaft.angle, self.mass * GRAVITY * self.arm
        self.accelerate(self.shaft.speed, self.mass * self.arm**2, self.initial_speed, above_zero=True)
        self.resist(self.shaft.speed, moment * sin(angle))
        self.store(2 * moment * sin(angle / 2) ** 2)  # 1 - cos would lose the digits of a small swing
