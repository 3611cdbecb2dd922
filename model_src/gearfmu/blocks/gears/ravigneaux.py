from gearfmu.blocks.laws import Mesh, RigidGear
from gearfmu.language import Parameter, Shaft


class Ravigneaux(RigidGear):
    """Two suns and one ring on one carrier. The small sun reaches the outer planets through inner ones."""

    small_sun = Shaft("The small sun, which meshes with the inner planets")
    large_sun = Shaft("The large sun, which meshes with the outer planets", given="torque")
    ring = Shaft("The ring", given="torque")
    carrier = Shaft("The carrier")

    small_ratio = Parameter(3, "1", "Ring teeth over the small sun's", above=1)
    large_ratio = Parameter(2, "1", "Ring teeth over the large sun's", above=1)
    meshes = (
        Mesh("small_sun", in_set=True),
        Mesh("large_sun", in_set=True),
        Mesh("planet", viscous=False, in_set=True),
        Mesh("ring", in_set=True),
    )

    def equations(self) -> None:
        carrier = self.carrier.speed
        # The planets' spins, were they as large as the ring: their sizes cancel.
        inner, outer = self.inner_shaft("inner_planet"), self.inner_shaft("outer_planet")
        self.mesh(self.small_sun.speed - carrier, inner, -self.small_ratio, "small_sun")
        self.mesh(self.large_sun.speed - carrier, outer, -self.large_ratio, "large_sun")
        self.mesh(inner, outer, -1, "planet")
        self.mesh(self.ring.speed - carrier, outer, 1, "ring")
