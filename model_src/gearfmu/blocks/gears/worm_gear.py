from gearfmu.blocks.laws import ThreadedGear, backlash, with_backlash
from gearfmu.language import Flag, Output, Parameter, Shaft, atan, where


@with_backlash("rad", "The whole gap, at the wheel")
class WormGear(ThreadedGear):
    """A worm and its wheel, with a compliant tooth contact and friction that can lock the gear."""

    worm = Shaft("The worm's shaft")
    wheel = Shaft("The wheel's shaft")

    ratio = Parameter(2, "1", "Worm turns per wheel turn", above=0, required=True)
    wheel_diameter = Parameter(0.01, "m", "Pitch diameter of the wheel", above=0, required=True)
    worm_diameter = Parameter(0.005, "m", "Pitch diameter of the worm", above=0, required=True)
    right_handed = Flag(False, "Whether the thread is right-handed, so that both shafts turn the same way")
    reverse_direction = Flag(False, "Whether output_torque is the wheel's torque, not the worm's")

    output_torque = Output("N.m", "The torque on the worm's shaft, or with reverse_direction on the wheel's")

    def equations(self) -> None:
        worm_radius, wheel_radius = self.worm_diameter / 2, self.wheel_diameter / 2
        lead_angle = atan(wheel_radius / (self.ratio * worm_radius))
        wheel_arm = where(self.right_handed, wheel_radius, -wheel_radius)
        rim_speeds = self.worm.speed * worm_radius, self.wheel.speed * wheel_arm
        on_worm, on_wheel = self.contact(*rim_speeds, lead_angle, backlash(self) * wheel_radius)
        self.output_torque = where(self.reverse_direction, on_wheel * wheel_arm, on_worm * worm_radius)
