from gearfmu.blocks.laws import Linkage, Mesh, Spring
from gearfmu.language import NEVER, Flag, Parameter, Shaft, maximum, radians, tanh, where


class BeltDrive(Linkage):
    """Two pulleys and an elastic belt, which slips when it is overloaded. With teeth it is a timing belt or a chain."""

    base = Shaft("The first pulley")
    follower = Shaft("The second pulley")

    base_radius = Parameter(0.05, "m", "Pitch radius of the first pulley", above=0, required=True)
    follower_radius = Parameter(0.1, "m", "Pitch radius of the second pulley", above=0, required=True)
    strand_stiffness = Parameter(1e5, "N/m", "Stiffness of each of the two free strands", above=0)
    toothed = Flag(False, "Whether teeth keep it from slipping")
    pretension = Parameter(500, "N", "Tension in each strand at rest", above=0)
    mass_per_length = Parameter(0.1, "kg/m", "Mass of the belt, whose centrifugal force eases its grip", at_least=0)
    friction_coefficient = Parameter(
        0.3, "1", "Of belt on pulley; for a V-belt divided by the sine of half the groove's angle", above=0
    )
    wrap_angle = Parameter(180, "deg", "The smaller of the two angles of wrap", above=0)
    meshes = (Mesh(compliant=None, without=("stiffness", "wind_up_table", "spring_table", "slip_torque")),)

    def equations(self) -> None:
        radius, lever = self.follower_radius, self.base_radius / self.follower_radius
        # The strands' tensions have a fixed sum, and it slips when they reach Euler's ratio.
        grip = maximum(0, self.pretension - self.mass_per_length * (self.base_radius * self.base.speed) ** 2)
        slip_torque = 2 * radius * grip * tanh(self.friction_coefficient * radians(self.wrap_angle) / 2)
        spring = Spring(2 * self.strand_stiffness * radius**2, slip_torque=where(self.toothed, NEVER, slip_torque))
        self.link(self.base.speed, self.follower.speed, lever, spring, rated_lever=lever)
