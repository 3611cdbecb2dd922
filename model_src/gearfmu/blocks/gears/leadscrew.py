from math import pi

from gearfmu.blocks.laws import ThreadedGear, backlash, with_backlash
from gearfmu.language import Flag, Parameter, Shaft, Slide, atan, where


@with_backlash("m", "The whole gap, at the nut")
class Leadscrew(ThreadedGear):
    """A screw and its nut, with the worm gear's contact and friction."""

    screw = Shaft("The screw's shaft")
    nut = Slide("The nut")

    lead = Parameter(0.004, "m", "Travel of the nut per turn of the screw", above=0, required=True)
    mean_diameter = Parameter(0.018, "m", "Mean diameter of the thread", above=0, required=True)
    right_handed = Flag(True, "Whether the thread is right-handed, so that a positive turn moves the nut forward")

    def equations(self) -> None:
        lead_angle = atan(self.lead / (pi * self.mean_diameter))
        hand = where(self.right_handed, 1, -1)
        self.contact(self.screw.speed * (self.mean_diameter / 2), self.nut.velocity * hand, lead_angle, backlash(self))
