from gearfmu.blocks.laws import Mesh, RigidGear
from gearfmu.language import Parameter, Shaft


class SunPlanet(RigidGear):
    """A sun and a planet that a carrier takes round it."""

    sun = Shaft("The sun")
    planet = Shaft("The planet", given="torque")
    carrier = Shaft("The carrier")

    ratio = Parameter(2, "1", "Planet teeth over sun teeth", above=0)
    meshes = (Mesh(),)

    def equations(self) -> None:
        carrier = self.carrier.speed
        self.mesh(self.sun.speed - carrier, self.planet.speed - carrier, -self.ratio)
