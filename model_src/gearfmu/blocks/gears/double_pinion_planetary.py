from gearfmu.blocks.laws import Mesh, RigidGear
from gearfmu.language import Parameter, Shaft


class DoublePinionPlanetary(RigidGear):
    """A planetary set with pairs of planets, so that sun and ring turn the same way about the carrier."""

    sun = Shaft("The sun")
    ring = Shaft("The ring")
    carrier = Shaft("The carrier", given="torque")

    ratio = Parameter(3, "1", "Ring teeth over sun teeth", above=1)
    meshes = (Mesh("sun", in_set=True), Mesh("planet", viscous=False, in_set=True), Mesh("ring", in_set=True))

    def equations(self) -> None:
        carrier = self.carrier.speed
        # The planets' spins, were they as large as the sun: their sizes cancel.
        inner, outer = self.inner_shaft("inner_planet"), self.inner_shaft("outer_planet")
        self.mesh(self.sun.speed - carrier, inner, -1, "sun")
        self.mesh(inner, outer, -1, "planet")
        self.mesh(self.ring.speed - carrier, outer, 1 / self.ratio, "ring")
