from gearfmu.blocks.laws import Mesh, RigidGear
from gearfmu.language import Parameter, Shaft


class RingPlanet(RigidGear):
    """A ring and a planet that a carrier takes round inside it."""

    ring = Shaft("The ring")
    planet = Shaft("The planet", given="torque")
    carrier = Shaft("The carrier")

    ratio = Parameter(2, "1", "Ring teeth over planet teeth", above=1)
    meshes = (Mesh(),)

    def equations(self) -> None:
        carrier = self.carrier.speed
        self.mesh(self.ring.speed - carrier, self.planet.speed - carrier, 1 / self.ratio)
