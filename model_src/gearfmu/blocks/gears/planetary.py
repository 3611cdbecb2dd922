from gearfmu.blocks.laws import Mesh, RigidGear
from gearfmu.language import Parameter, Shaft


class Planetary(RigidGear):
    """A sun, a ring, and planets on a carrier between them."""

    sun = Shaft("The sun")
    ring = Shaft("The ring")
    carrier = Shaft("The carrier", given="torque")

    ratio = Parameter(2, "1", "Ring teeth over sun teeth", above=1)
    meshes = (Mesh("sun", in_set=True), Mesh("ring", in_set=True))

    def equations(self) -> None:
        carrier = self.carrier.speed
        planet = self.inner_shaft("planet")  # its spin, were it as large as the sun: its size cancels
        self.mesh(self.sun.speed - carrier, planet, -1, "sun")
        self.mesh(self.ring.speed - carrier, planet, 1 / self.ratio, "ring")
