from gearfmu.blocks.laws import Linkage, Mesh, Spring
from gearfmu.language import Parameter, Shaft, Slide, Symbol

LAST_SHARE = 0.01


class RopeDrum(Linkage):
    """A drum and its rope, which only pulls, and stiffens as it is wound in."""

    drum = Shaft("The drum, which winds in as it turns forward")
    rope = Slide("The rope's free end, positive towards the drum")

    radius = Parameter(0.2, "m", "Radius of the drum, to the middle of the rope", above=0, required=True)
    length = Parameter(20, "m", "Free length of the rope at an angle of 0", above=0, required=True)
    axial_stiffness = Parameter(5e6, "N", "Force over strain: the rope's modulus times its metallic area", above=0)
    meshes = (Mesh(compliant=None, slides=True, without=("stiffness", "wind_up_table", "spring_table")),)

    def equations(self) -> None:
        length, radius = self.length, self.radius

        def stiffening(angle: Symbol) -> tuple[Symbol, Symbol]:
            free = length - radius * angle
            self.require(free > LAST_SHARE * length, length, "longer, as the drum has wound in 99 % of the rope")
            return length / free, length * radius / free**2

        spring = Spring(self.axial_stiffness / length, stiffening=stiffening, one_sided=True)
        self.link(self.drum.speed, self.rope.velocity, radius, spring, rated_lever=radius)
