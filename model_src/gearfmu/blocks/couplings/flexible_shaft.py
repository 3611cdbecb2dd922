from itertools import pairwise
from math import pi

from gearfmu.blocks.laws.elastic import travel_of
from gearfmu.language import Count, LossyBlock, Output, Parameter, Shaft, sqrt


class FlexibleShaft(LossyBlock):
    """A long round shaft or tube, from its size and material: a chain of springs and inertias."""

    base = Shaft("One end")
    follower = Shaft("The other end", given="torque")

    length = Parameter(2, "m", "Length", above=0, required=True)
    outer_diameter = Parameter(0.05, "m", "Outer diameter", above=0, required=True)
    inner_diameter = Parameter(0, "m", "Bore; below outer_diameter", at_least=0)
    shear_modulus = Parameter(80e9, "Pa", "Shear modulus", above=0)
    density = Parameter(7850, "kg/m3", "Density", above=0)
    damping_ratio = Parameter(0.01, "1", "Damping ratio of the first mode with both ends free", at_least=0)
    segments = Count(8, "Number of springs, fixed at build time", at_least=1, at_most=200)
    initial_speed = Parameter(0, "rad/s", "Speed at the start; binding if the file gives it, or if it is not 0")

    twist = Output("rad", "Angle of the follower less that of the base")

    def equations(self) -> None:
        self.require(self.inner_diameter < self.outer_diameter, self.inner_diameter, "below outer_diameter")
        polar_moment = pi / 32 * (self.outer_diameter**4 - self.inner_diameter**4)
        wave_speed = sqrt(self.shear_modulus / self.density)
        stiffness = self.segments * self.shear_modulus * polar_moment / self.length
        damping = 2 * self.damping_ratio * stiffness * self.length / (pi * wave_speed)
        inertia = self.density * polar_moment * self.length / self.segments

        inner = [self.inner_shaft(f"node_{number}") for number in range(1, self.segments)]
        for end in (self.base.speed, self.follower.speed):
            self.accelerate(end, inertia / 2, self.initial_speed, above_zero=True)
        for node in inner:
            self.accelerate(node, inertia, self.initial_speed, above_zero=True)

        self.twist = self.power_loss = 0.0
        for number, (near, far) in enumerate(pairwise([self.base.speed, *inner, self.follower.speed]), 1):
            speed = far - near
            twist = travel_of(self, f"twist_{number}", speed, "rad", stiffness)
            self.resist(speed, stiffness * twist + damping * speed, firm=True)
            self.store(0.5 * stiffness * twist * twist)
            self.twist += twist
            self.power_loss += damping * speed * speed
