from gearfmu.blocks.laws import Mesh, RigidGear
from gearfmu.language import Parameter, Shaft


class CompoundPlanetary(RigidGear):
    """A planetary set with stepped planets: one step meshes with the sun, the other with the ring."""

    sun = Shaft("The sun")
    ring = Shaft("The ring")
    carrier = Shaft("The carrier", given="torque")

    sun_ratio = Parameter(2, "1", "Teeth of the planet's first step over sun teeth", above=0)
    ring_ratio = Parameter(2, "1", "Ring teeth over teeth of the planet's second step", above=1)
    meshes = (Mesh("sun", in_set=True), Mesh("ring", in_set=True))

    def equations(self) -> None:
        carrier = self.carrier.speed
        planet = self.inner_shaft("planet")  # its spin on the carrier
        self.mesh(self.sun.speed - carrier, planet, -self.sun_ratio, "sun")
        self.mesh(self.ring.speed - carrier, planet, 1 / self.ring_ratio, "ring")
